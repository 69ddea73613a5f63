/* Draws: choosing the variant, and placing what it reads in the batch. */
#include "gallium/drivers/tepui/tgal_private.h"

#define CONSTANT_ALIGNMENT 64
#define LARGEST_ELEMENT 16

static_assert((int)PIPE_FACTOR_SRC_ALPHA_SATURATE == SHADER_BLEND_SOURCE_ALPHA_SATURATE &&
                 (int)PIPE_BLEND_MAX == SHADER_BLEND_MAX &&
                 (int)PIPE_TRIANGLE_FAN == HAL_TOPOLOGY_TRIANGLE_FAN &&
                 (int)PIPE_WRAP_EDGE == HAL_WRAP_EDGE && (int)PIPE_SWIZZLE_ONE == HAL_SWIZZLE_ONE,
              "these need no conversion");

static shader_blend_equation
convert_equation(pipe_blend_equation equation)
{
   return (shader_blend_equation){(uint8_t)equation.src, (uint8_t)equation.dst,
                                  (uint8_t)equation.op};
}

static void
describe_pipeline(const tgal_context *context, shader_graphics_state *state)
{
   const pipe_blend_state *blend = &context->blend;
   const uint32_t samples = context->framebuffer.samples;
   *state = (shader_graphics_state){
      .samples = (uint8_t)samples,
      .alpha_to_coverage = blend->alpha_to_coverage,
      .points = context->state.raster.topology == HAL_TOPOLOGY_POINTS,
      .dropped_samples = (uint8_t)(~blend->sample_mask & util_mask(samples)),
   };
   for (uint32_t i = 0; i < context->num_elements; i++) {
      const pipe_vertex_element *element = &context->elements[i];
      state->attributes[i] = (shader_vertex_attribute){0, element->stride, element->format,
                                                       (uint8_t)i, element->per_instance};
   }
   for (unsigned i = 0; i < PIPE_MAX_COLOR_TARGETS; i++) {
      const pipe_resource *target = context->framebuffer.colors[i].resource;
      if (!target)
         continue;
      state->color_formats[i] = target->info.format;
      state->color_write_masks[i] = blend->write_mask;
      if (blend->enabled) {
         hal_set_blend(
            state, i,
            (shader_blend){convert_equation(blend->color), convert_equation(blend->alpha)});
      }
   }
}

static bool
choose_variant(tgal_context *context)
{
   shader_graphics_state state;
   describe_pipeline(context, &state);
   util_error error;
   const tgal_variant *variant =
      tgal_program_variant((tgal_program *)context->program, &state, &error);
   if (!variant)
      return tgal_fail(context, &error);
   context->state.program = (hal_program){&variant->vertex, &variant->fragment, &variant->state};
   return true;
}

static void
upload_constants(tgal_context *context, hal_cmd *cmd)
{
   if (context->constant_size <= sizeof(context->root.push_constants))
      return;
   const uint32_t size = (uint32_t)util_align(context->constant_size, CONSTANT_ALIGNMENT);
   uint64_t address = 0;
   hal_cmd_upload(cmd, context->constants, size, &address);
   hal_write_dynamic_buffer_descriptor(&cmd->device->gpu, address, size,
                                       context->root.dynamic_buffers[0]);
   context->batch->weight += size;
}

static bool
write_texture(tgal_context *context, const pipe_texture_state *texture, uint8_t *out)
{
   hal_device *device = context->screen->device;
   const tgal_resource *resource = tgal_resource_of(texture->view.resource);
   tgal_use_memory(context, resource->memory);

   hal_view view = hal_view_of(hal_image_plane(&resource->image, false));
   view.dimension =
      resource->base.info.target == PIPE_TEXTURE_CUBE ? HAL_DIMENSION_CUBE : HAL_DIMENSION_2D;
   view.arrayed = false;
   view.first_level = texture->view.first_level;
   view.levels = texture->view.num_levels;
   memcpy(view.swizzle, texture->view.swizzle, sizeof(view.swizzle));
   hal_write_image_descriptor(&device->gpu, SHADER_DESCRIPTOR_SAMPLED_IMAGE, &view, out);

   const pipe_sampler_state *from = &texture->sampler;
   const hal_sampler sampler = {
      .linear_magnify = from->linear_magnify,
      .linear_minify = from->linear_minify,
      .linear_mip = from->linear_mip,
      .separate_faces = from->separate_faces,
      .wrap = {(hal_wrap)from->wrap[0], (hal_wrap)from->wrap[1], HAL_WRAP_EDGE},
      .max_lod = HAL_MAX_IMAGE_LEVELS,
   };
   util_error error;
   out += device->gpu.target->descriptor_sizes[SHADER_DESCRIPTOR_SAMPLED_IMAGE];
   return hal_write_sampler_descriptor(device, &sampler, out, &error) || tgal_fail(context, &error);
}

static bool
upload_textures(tgal_context *context, hal_cmd *cmd)
{
   if (!context->num_textures)
      return true;
   const size_t size =
      cmd->device->gpu.target->descriptor_sizes[SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER];
   uint8_t *set =
      hal_cmd_allocate_descriptors(cmd, context->num_textures * size, context->root.set_addresses);
   for (uint32_t i = 0; set && i < context->num_textures; i++) {
      if (!write_texture(context, &context->textures[i], set + i * size))
         return false;
   }
   return true;
}

/* Its memory is looked up for each draw, since it may have been renamed. */
static hal_buffer_range
use_buffer(tgal_context *context, const pipe_buffer_range *range)
{
   tgal_memory *memory = tgal_resource_of(range->resource)->memory;
   tgal_use_memory(context, memory);
   return (hal_buffer_range){memory->address + range->offset, range->size};
}

static void
set_topology(tgal_context *context, pipe_primitive primitive)
{
   hal_raster *raster = &context->state.raster;
   if ((raster->topology == HAL_TOPOLOGY_POINTS) != (primitive == PIPE_POINTS))
      context->dirty |= TGAL_DIRTY_VARIANT;
   raster->topology = (uint8_t)primitive;
   raster->bresenham_lines = context->framebuffer.samples == 1 &&
                             (context->screen->device->gpu.features & HAL_FEATURE_BRESENHAM_LINES);
}

void
tgal_draw(pipe_context *pipe, const pipe_draw_info *info)
{
   tgal_context *context = (tgal_context *)pipe;
   set_topology(context, info->primitive);
   hal_cmd *cmd = tgal_enter_pass(context);
   if (!cmd || ((context->dirty & TGAL_DIRTY_VARIANT) && !choose_variant(context)) ||
       ((context->dirty & TGAL_DIRTY_TEXTURES) && !upload_textures(context, cmd)))
      return;
   if (context->dirty & TGAL_DIRTY_CONSTANTS)
      upload_constants(context, cmd);
   context->dirty = 0;

   tgal_use_program(context, (tgal_program *)context->program);
   for (uint32_t i = 0; i < context->num_elements; i++) {
      if (context->elements[i].data.resource)
         context->state.vertex_buffers[i] = use_buffer(context, &context->elements[i].data);
   }
   hal_draw draw = {.index_size = info->index_size,
                    .count = info->count,
                    .instances = info->instances,
                    .first_vertex = (uint32_t)info->first_vertex};
   if (info->indices.resource)
      draw.indices = use_buffer(context, &info->indices);
   else if (info->index_size)
      draw.indices = tgal_upload_range(context, &info->indices);

   hal_cmd_draw(cmd, &context->state, &context->root, &draw);
   tgal_add_weight(context, TGAL_DRAW_WEIGHT);
}

hal_buffer_range
tgal_upload_range(tgal_context *context, const pipe_buffer_range *range)
{
   hal_buffer_range copy = {.size = range->size};
   hal_cmd *cmd = tgal_stream(context);
   void *map = cmd ? hal_cmd_allocate(cmd, MAX2(range->size, LARGEST_ELEMENT), LARGEST_ELEMENT,
                                      &copy.address)
                   : NULL;
   if (map && range->size) {
      memcpy(map, range->host, range->size);
      context->batch->weight += range->size;
   }
   return copy;
}
