/* Turns a pass into the kernel's render command. Fields whose meaning is unknown have the values
 * that Honeykrisp gives them.
 */
#include "asahi/hal/agx_image.h"
#include "asahi/hal/agx_render.h"
#include "hal/hal_meta.h"

#define STREAM_CHUNK_WORDS 1024
#define LINK_WORDS 2
#define TERMINATE_WORDS 8
#define BLOCK_BARRIER (1u << 29)
#define BLOCK_LINK (4u << 29)
#define BLOCK_TERMINATE (6u << 29)
#define BARRIER_INVALIDATES_SHADER_CACHE (1u << 3)

#define ZLS_LOAD_STENCIL (1u << 14)
#define ZLS_LOAD_DEPTH (1u << 15)
#define ZLS_STORE_SHIFT 4 /* from a load's bit to the store's */
#define ZLS_16_BIT_DEPTH (2u << 25)
#define PPP_CONTROL 0x202u
#define STENCIL_CLEAR_UNKNOWN 0x300u
#define TAN_60 1.732051f

static uint32_t *
allocate_chunk(hal_cmd *cmd, uint64_t *address)
{
   agx_render_of(cmd)->stream_room = STREAM_CHUNK_WORDS - LINK_WORDS;
   return hal_cmd_allocate(cmd, STREAM_CHUNK_WORDS * sizeof(uint32_t) + AGX_STREAM_OVERREAD,
                           AGX_STREAM_ALIGNMENT, address);
}

void
agx_render_emit(hal_cmd *cmd, const uint32_t *words, uint32_t count)
{
   agx_render *render = agx_render_of(cmd);
   if (render->stream_next && count > render->stream_room) {
      uint64_t address = 0;
      uint32_t *link = render->stream_next;
      render->stream_next = allocate_chunk(cmd, &address);
      link[0] = BLOCK_LINK | (uint32_t)(address >> 32);
      link[1] = (uint32_t)address;
   }
   if (!render->stream_next)
      return;
   memcpy(render->stream_next, words, count * sizeof(*words));
   render->stream_next += count;
   render->stream_room -= count;
}

uint32_t
agx_table_add(hal_cmd *cmd, agx_table *table, const void *entry, size_t size)
{
   if (table->count == table->capacity) {
      uint32_t capacity = MAX2(4 * table->capacity, 4);
      uint8_t *grown = hal_cmd_allocate(cmd, capacity * size, 64, &table->address);
      if (!grown)
         return 0;
      if (table->count)
         memcpy(grown, table->map, table->count * size);
      table->map = grown;
      table->capacity = capacity;
   }
   memcpy(table->map + table->count * size, entry, size);
   return table->count++;
}

/* The hardware finds an array's layers from its width and height, but a deep 3D image has more
 * levels than those give, and on rare occasions they take another page.
 */
hal_view
agx_target_view(hal_cmd *cmd, unsigned target, bool arrayed)
{
   hal_view view = cmd->pass.attachments[target].view;
   view.dimension = HAL_DIMENSION_2D;
   view.layers = cmd->pass.layers;
   view.arrayed = arrayed;

   hal_surface array = view.surface;
   array.shape.size[2] = 1;
   agx_lay_out_surface(&cmd->device->gpu, &array);
   if (view.layers > 1 && array.layer_stride != view.surface.layer_stride &&
       cmd->error.kind == UTIL_OK)
      util_error_set(&cmd->error, UTIL_ERROR_UNSUPPORTED,
                     "g13 draws to only one slice at a time of a 3D image of this shape");
   return view;
}

static agx_tile_layout
lay_out_tile(const hal_pass *pass)
{
   uint16_t formats[HAL_ATTACHMENT_COUNT];
   bool has_attachments = false;
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      formats[i] = pass->attachments[i].view.format;
      has_attachments |= formats[i] != 0;
   }
   return agx_lay_out_tile(formats, has_attachments ? pass->samples : 1);
}

/* No tile program touches a spilled target. */
bool
agx_clears_on_load(const hal_pass *pass, unsigned attachment)
{
   return !(lay_out_tile(pass).spilled >> attachment & 1);
}

static void
describe_spilled_targets(hal_cmd *cmd, agx_render *render)
{
   agx_storage_descriptor descriptors[SHADER_MAX_COLOR_TARGETS] = {0};
   for (uint64_t targets = render->tile.spilled; targets;) {
      unsigned i = util_take_bit(&targets);
      const hal_view view = agx_target_view(cmd, i, true);
      agx_write_storage_descriptor(&cmd->device->gpu, &view, &descriptors[i]);
   }
   hal_cmd_upload(cmd, descriptors, sizeof(descriptors), &render->spilled_targets);
}

/* Whole tiles are stored, so the framebuffer takes in all of every attachment. */
void
agx_begin_pass(hal_cmd *cmd)
{
   const hal_pass *pass = &cmd->pass;
   agx_render *render = agx_render_of(cmd);
   *render = (agx_render){.width = (uint32_t)pass->area.x + pass->area.width,
                          .height = (uint32_t)pass->area.y + pass->area.height,
                          .tile = lay_out_tile(pass)};
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      const hal_view *view = &pass->attachments[i].view;
      if (!view->format)
         continue;
      render->has_attachments = true;
      render->width =
         MAX2(render->width, hal_level_size(&view->surface.shape, 0, view->first_level));
      render->height =
         MAX2(render->height, hal_level_size(&view->surface.shape, 1, view->first_level));
   }
   render->stream_next = allocate_chunk(cmd, &render->stream_address);
   agx_render_emit(cmd, &(uint32_t){BLOCK_BARRIER | BARRIER_INVALIDATES_SHADER_CACHE}, 1);
   agx_emit_first_ppp(cmd);
   if (render->tile.spilled)
      describe_spilled_targets(cmd, render);
}

/* A level is laid out as an image of its own size would be, which is all that this unit knows. */
static void
describe_depth_or_stencil(const hal_attachment *attachment, uint32_t load_bit,
                          agx_kernel_render *command, agx_kernel_zls_buffer *buffer)
{
   const hal_view *view = &attachment->view;
   const hal_surface *surface = &view->surface;
   if (!view->format)
      return;
   buffer->address = surface->address + view->first_layer * surface->layer_stride +
                     agx_find_level(surface, view->first_level).offset;
   buffer->layer_stride = (uint32_t)(surface->layer_stride / AGX_PAGE_SIZE - 1) << 14 | 1;
   command->zls_size = (hal_level_size(&surface->shape, 0, view->first_level) - 1) |
                       (hal_level_size(&surface->shape, 1, view->first_level) - 1) << 15;
   command->zls_control |= (attachment->load == HAL_LOAD_KEEP ? load_bit : 0) |
                           (attachment->discard ? 0 : load_bit << ZLS_STORE_SHIFT);
}

static void
describe_tests(const hal_pass *pass, agx_kernel_render *command)
{
   const hal_attachment *depth = &pass->attachments[HAL_ATTACHMENT_DEPTH];
   const hal_attachment *stencil = &pass->attachments[HAL_ATTACHMENT_STENCIL];
   describe_depth_or_stencil(depth, ZLS_LOAD_DEPTH, command, &command->depth);
   describe_depth_or_stencil(stencil, ZLS_LOAD_STENCIL, command, &command->stencil);
   command->clear_stencil = STENCIL_CLEAR_UNKNOWN | (uint8_t)stencil->clear.u[0];
   command->clear_depth = depth->clear.u[0];
   if (util_format_bytes(depth->view.format) == 2) {
      command->flags |= AGX_RENDER_ABSOLUTE_DEPTH_BIAS;
      command->zls_control |= ZLS_16_BIT_DEPTH;
      command->clear_depth = (uint32_t)lrintf(fminf(fmaxf(depth->clear.f[0], 0), 1) * UINT16_MAX);
   }
}

static agx_kernel_render
describe_pass(hal_cmd *cmd)
{
   static const uint32_t sample_positions[] = {[1] = 0x88, [2] = 0x44cc, [4] = 0xeaa26e26};
   const agx_render *render = agx_render_of(cmd);
   agx_device *device = agx_device_from_hal(cmd->device);
   return (agx_kernel_render){
      .flags = render->vertex_stack ? AGX_RENDER_VERTEX_STACKS : 0,
      .zls_size = (render->width - 1) | (render->height - 1) << 15,
      .stream = render->stream_address,
      .vertex_helper = agx_stack_helper(cmd->device, SHADER_STAGE_VERTEX, render->vertex_stack),
      .fragment_helper =
         agx_stack_helper(cmd->device, SHADER_STAGE_FRAGMENT, render->fragment_stack),
      .scissors = render->scissors.address,
      .depth_biases = render->depth_biases.address,
      .occlusion_counters = render->occlusion_base,
      .sample_positions = sample_positions[render->tile.samples],
      .sampler_heap = device->sampler_heap.address,
      .ppp_control = PPP_CONTROL,
      .width = (uint16_t)render->width,
      .height = (uint16_t)render->height,
      .layers = (uint16_t)cmd->pass.layers,
      .num_samplers = AGX_MAX_SAMPLERS,
      .tile_width = render->tile.width,
      .tile_height = render->tile.height,
      .samples = render->tile.samples,
      .sample_bytes = render->tile.sample_bytes,
      .merge_limits = {TAN_60 / (float)render->width, TAN_60 / (float)render->height},
   };
}

/* A tile that nothing draws to is skipped, unless a clear has to reach memory. */
void
agx_end_pass(hal_cmd *cmd)
{
   bool clears = false;
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      const hal_attachment *attachment = &cmd->pass.attachments[i];
      clears |=
         attachment->view.format && attachment->load == HAL_LOAD_CLEAR && !attachment->discard;
   }
   if (cmd->error.kind != UTIL_OK || (!clears && !agx_render_of(cmd)->has_drawn))
      return;

   agx_render_emit(cmd, (uint32_t[TERMINATE_WORDS]){BLOCK_TERMINATE}, TERMINATE_WORDS);
   agx_kernel_render command = describe_pass(cmd);
   command.flags |= clears ? AGX_RENDER_EMPTY_TILES : 0;
   describe_tests(&cmd->pass, &command);
   agx_write_tile_programs(cmd, &command);
   agx_cmd_add_render(cmd, &command);
}
