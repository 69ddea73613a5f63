/* Host access to resources, and blits.
 *
 * Writing never waits for earlier draws. A buffer that they use gets new memory if little of it
 * must be kept; otherwise, and for any texture, the data is staged and the GPU copies it in its
 * turn.
 */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal_private.h"

#define STAGING_ALIGNMENT 16

/* ---- Buffers ---- */

static bool
is_in_use(tgal_context *context, const tgal_memory *memory)
{
   bool in_batch = context->batch && memory->last_batch_id == context->batch->id;
   if (memory->references > 1 && !in_batch)
      tgal_retire(context->screen);
   return memory->references > 1;
}

static bool
rename_buffer(tgal_context *context, tgal_resource *buffer)
{
   util_error error;
   tgal_memory *memory =
      tgal_buffer_memory_create(context->screen, buffer->base.info.width, &error);
   if (!memory)
      return tgal_fail(context, &error);
   memcpy(memory->map, buffer->memory->map, buffer->written_end);
   tgal_memory_release(context->screen, buffer->memory);
   buffer->memory = memory;
   tgal_add_weight(context, buffer->base.info.width);
   return true;
}

static bool
stage_range(tgal_context *context, pipe_transfer *transfer)
{
   uint8_t *staged = malloc(transfer->rect.width);
   if (!staged)
      return tgal_out_of_memory(&context->base.error);
   if (!(transfer->flags & PIPE_MAP_DISCARD_RANGE))
      memcpy(staged, transfer->data, transfer->rect.width);
   transfer->driver = transfer->data = staged;
   return true;
}

static bool
map_buffer(tgal_context *context, tgal_resource *buffer, pipe_transfer *transfer)
{
   const uint32_t flags = transfer->flags, start = transfer->rect.x;
   const bool discards = flags & PIPE_MAP_DISCARD_RESOURCE;
   if (buffer->memory->gpu_writes && !discards && !(flags & PIPE_MAP_DISCARD_RANGE)) {
      if (is_in_use(context, buffer->memory) && !tgal_finish(context))
         return false;
      buffer->memory->gpu_writes = false;
   }

   /* Even an unsynchronised write must not be overtaken by one that was staged before it. */
   const bool may_collide =
      discards || (start < buffer->written_end &&
                   (!(flags & PIPE_MAP_UNSYNCHRONIZED) || buffer->memory->gpu_writes));
   const bool collides =
      (flags & PIPE_MAP_WRITE) && may_collide && is_in_use(context, buffer->memory);
   if (discards)
      buffer->written_end = 0;
   const bool renames = collides && (discards || !buffer->memory->bo);
   if (renames && !rename_buffer(context, buffer))
      return false;

   if (flags & PIPE_MAP_WRITE)
      buffer->written_end = MAX2(buffer->written_end, start + transfer->rect.width);
   transfer->data = buffer->memory->map + start;
   return !collides || renames || stage_range(context, transfer);
}

static void
unmap_buffer(tgal_context *context, tgal_resource *buffer, pipe_transfer *transfer)
{
   hal_cmd *cmd = transfer->driver ? tgal_leave_pass(context) : NULL;
   if (cmd) {
      tgal_use_memory(context, buffer->memory);
      buffer->memory->gpu_writes = true;
      hal_cmd_update(cmd, buffer->memory->address + transfer->rect.x, transfer->data,
                     transfer->rect.width);
      tgal_add_weight(context, transfer->rect.width);
   }
   free(transfer->driver);
}

/* ---- Textures ---- */

static hal_image_place
find_place(tgal_context *context, const pipe_surface *surface, pipe_rect rect, bool stencil)
{
   const tgal_resource *texture = tgal_resource_of(surface->resource);
   tgal_use_memory(context, texture->memory);
   return (hal_image_place){
      hal_image_plane(&texture->image, stencil), surface->level, {rect.x, rect.y, surface->layer}};
}

static bool
read_texture(tgal_context *context, pipe_transfer *transfer, const hal_image_place *place)
{
   hal_device *device = context->screen->device;
   const uint32_t size[3] = {transfer->rect.width, transfer->rect.height, 1};
   hal_buffer_place rows = {0, transfer->stride, transfer->stride * size[1]};
   hal_block *block = malloc(sizeof(*block));
   if (!block)
      return tgal_out_of_memory(&context->base.error);

   if (hal_block_create(device, HAL_HEAP_SIGNALS, rows.layer_pitch, block, &context->base.error)) {
      rows.address = block->address;
      hal_cmd_copy_from_image(&context->batch->cmd, &rows, place, size);
      transfer->driver = block;
      transfer->data = block->map;
      if (tgal_finish(context))
         return true;
      hal_block_destroy(device, block);
   }
   free(block);
   return false;
}

/* A write's copy is recorded at once, since nothing is submitted before the unmapping. */
static bool
map_texture(tgal_context *context, pipe_transfer *transfer)
{
   hal_cmd *cmd = tgal_leave_pass(context);
   if (!cmd)
      return false;
   const hal_image_place place = find_place(context, &transfer->surface, transfer->rect,
                                            transfer->aspect == PIPE_ASPECT_STENCIL);
   transfer->stride = (size_t)transfer->rect.width * util_format_bytes(place.surface->shape.format);
   if (transfer->flags & PIPE_MAP_READ)
      return read_texture(context, transfer, &place);

   const uint32_t size[3] = {transfer->rect.width, transfer->rect.height, 1};
   hal_buffer_place rows = {0, transfer->stride, transfer->stride * size[1]};
   transfer->data = hal_cmd_allocate(cmd, rows.layer_pitch, STAGING_ALIGNMENT, &rows.address);
   if (!transfer->data) {
      tgal_flush(&context->base, NULL); /* which reports the stream's failure */
      return false;
   }
   hal_cmd_copy_to_image(cmd, &place, &rows, size);
   return true;
}

bool
tgal_transfer_map(pipe_context *pipe, pipe_transfer *transfer)
{
   tgal_context *context = (tgal_context *)pipe;
   pipe_resource *resource = transfer->surface.resource;
   transfer->driver = NULL;
   return resource->info.target == PIPE_BUFFER
             ? map_buffer(context, tgal_resource_of(resource), transfer)
             : map_texture(context, transfer);
}

void
tgal_transfer_unmap(pipe_context *pipe, pipe_transfer *transfer)
{
   tgal_context *context = (tgal_context *)pipe;
   pipe_resource *resource = transfer->surface.resource;
   if (resource->info.target == PIPE_BUFFER) {
      unmap_buffer(context, tgal_resource_of(resource), transfer);
   } else if (transfer->flags & PIPE_MAP_READ) {
      hal_block_destroy(context->screen->device, transfer->driver);
      free(transfer->driver);
   } else {
      tgal_add_weight(context, transfer->stride * transfer->rect.height);
   }
}

/* ---- Blits ---- */

static hal_blit_box
blit_box(const hal_image_place *place, pipe_rect rect)
{
   const int32_t x = (int32_t)rect.x, y = (int32_t)rect.y, layer = (int32_t)place->offset[2];
   return (hal_blit_box){
      place->surface,
      place->level,
      {{x, y, layer}, {x + (int32_t)rect.width, y + (int32_t)rect.height, layer + 1}}};
}

void
tgal_blit(pipe_context *pipe, const pipe_blit_info *info)
{
   tgal_context *context = (tgal_context *)pipe;
   hal_cmd *cmd = tgal_leave_pass(context);
   const hal_image *target = &tgal_resource_of(info->dst.resource)->image;
   const hal_image *source = &tgal_resource_of(info->src.resource)->image;
   const uint32_t size[3] = {info->src_rect.width, info->src_rect.height, 1};
   const bool scales = size[0] != info->dst_rect.width || size[1] != info->dst_rect.height;

   for (uint32_t plane = 0; cmd && plane < target->num_planes; plane++) {
      const hal_image_place to = find_place(context, &info->dst, info->dst_rect, plane);
      const hal_image_place from = find_place(context, &info->src, info->src_rect, plane);
      if (source->shape.samples > target->shape.samples) {
         hal_cmd_resolve(cmd, &to, &from, size, source->shape.format);
      } else if (!scales && source->shape.format == target->shape.format) {
         hal_cmd_copy_image(cmd, &to, &from, size);
      } else {
         const hal_blit_box to_box = blit_box(&to, info->dst_rect);
         const hal_blit_box from_box = blit_box(&from, info->src_rect);
         hal_cmd_blit(cmd, &to_box, &from_box, info->linear);
      }
   }
}
