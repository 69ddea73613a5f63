/* Draws: puts a caller's state in the plain form that back ends expect, finds what has changed, and
 * repeats the draw for each view and each indirect record.
 */
#include "hal/hal_private.h"

#define VERTEX_DESCRIPTOR_BYTES (SHADER_BUFFER_DESCRIPTOR_WORDS * sizeof(uint32_t))

static_assert(sizeof(hal_raster) == 12 + 4 * sizeof(float) &&
                 sizeof(hal_depth_stencil) == 20 + 2 * sizeof(float),
              "padding would be compared too");

static bool
reads_source_alpha(shader_blend_factor factor)
{
   return factor == SHADER_BLEND_SOURCE_ALPHA || factor == SHADER_BLEND_ONE_MINUS_SOURCE_ALPHA ||
          factor == SHADER_BLEND_SOURCE_ALPHA_SATURATE;
}

static shader_blend_equation
plain_equation(shader_blend_equation equation)
{
   if (equation.op == SHADER_BLEND_MIN || equation.op == SHADER_BLEND_MAX)
      equation.source = equation.target = SHADER_BLEND_ONE;
   return equation;
}

static bool
reads_second_source(shader_blend_equation equation)
{
   return MAX2(equation.source, equation.target) >= SHADER_BLEND_SECOND_COLOR;
}

void
hal_set_blend(shader_graphics_state *state, unsigned target, shader_blend blend)
{
   if (util_format_is_integer(state->color_formats[target]))
      return;
   blend.color = plain_equation(blend.color);
   blend.alpha = plain_equation(blend.alpha);
   state->blends[target] = blend;
   state->blend_enables |= 1 << target;
   if (reads_source_alpha(blend.color.source) || reads_source_alpha(blend.color.target))
      state->blend_reads_alpha |= 1 << target;
   state->dual_source_blend |= reads_second_source(blend.color) || reads_second_source(blend.alpha);
}

/* The vertex shader runs even if no pixel can be touched, since it may store. */
static void
clip_scissor(hal_draw_state *state, hal_rect area)
{
   const hal_rect scissor = state->scissor;
   const int64_t left = MAX2(scissor.x, area.x), top = MAX2(scissor.y, area.y);
   const int64_t right = MIN2((int64_t)scissor.x + scissor.width, (int64_t)area.x + area.width);
   const int64_t bottom = MIN2((int64_t)scissor.y + scissor.height, (int64_t)area.y + area.height);
   state->raster.discard |= right <= left || bottom <= top;
   state->scissor = state->raster.discard
                       ? area
                       : (hal_rect){(int32_t)left, (int32_t)top, (uint32_t)(right - left),
                                    (uint32_t)(bottom - top)};
}

static void
drop_absent_tests(hal_depth_stencil *tests, const hal_pass *pass)
{
   const bool has_depth = hal_pass_has(pass, HAL_ATTACHMENT_DEPTH);
   tests->depth_test &= has_depth;
   tests->depth_write &= tests->depth_test;
   tests->bounds_test &= has_depth;
   tests->stencil_test &= hal_pass_has(pass, HAL_ATTACHMENT_STENCIL);
}

static uint32_t
find_changes(const hal_cmd *cmd, const hal_draw_state *state)
{
#define PART(member, flag)                                                                         \
   {                                                                                               \
      offsetof(hal_draw_state, member), sizeof(state->member), flag                                \
   }
   static const struct {
      uint16_t offset, size, flag;
   } parts[] = {
      PART(program, HAL_DIRTY_PROGRAM),
      PART(raster, HAL_DIRTY_RASTER),
      PART(depth_stencil, HAL_DIRTY_DEPTH_STENCIL),
      PART(viewport, HAL_DIRTY_VIEWPORT),
      PART(scissor, HAL_DIRTY_SCISSOR),
      PART(blend_constants, HAL_DIRTY_BLEND_CONSTANTS),
      PART(occlusion_counters, HAL_DIRTY_OCCLUSION),
      PART(vertex_buffers, HAL_DIRTY_VERTEX_BUFFERS),
   };
#undef PART
   if (!cmd->has_drawn)
      return HAL_DIRTY_ALL;

   uint32_t dirty = 0;
   for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
      if (memcmp((const char *)state + parts[i].offset, (const char *)&cmd->drawn + parts[i].offset,
                 parts[i].size) != 0)
         dirty |= parts[i].flag;
   }
   return dirty;
}

static void
upload_vertex_table(hal_cmd *cmd, const hal_draw_state *state)
{
   hal_vertex_buffer buffers[SHADER_MAX_VERTEX_BUFFERS] = {0};
   uint32_t count = 0;
   for (unsigned i = 0; i < SHADER_MAX_VERTEX_ATTRIBUTES; i++) {
      const shader_vertex_attribute *attribute = &state->program.state->attributes[i];
      if (attribute->format == UTIL_FORMAT_NONE)
         continue;
      hal_vertex_buffer *buffer = &buffers[attribute->buffer];
      buffer->address = state->vertex_buffers[attribute->buffer].address;
      buffer->size = (uint32_t)MIN2(state->vertex_buffers[attribute->buffer].size, UINT32_MAX);
      buffer->stride = attribute->stride;
      buffer->extent =
         MAX2(buffer->extent, attribute->offset + util_format_bytes(attribute->format));
      count = MAX2(count, attribute->buffer + 1u);
   }
   if (!count)
      return;

   uint8_t *table = hal_cmd_allocate(cmd, count * VERTEX_DESCRIPTOR_BYTES, VERTEX_DESCRIPTOR_BYTES,
                                     &cmd->vertex_table);
   for (uint32_t i = 0; table && i < count; i++)
      hal_graphics(cmd)->write_vertex_descriptor(&buffers[i], table + i * VERTEX_DESCRIPTOR_BYTES);
}

void
hal_cmd_draw_layer(hal_cmd *cmd, hal_draw_state *state, shader_root *root, const hal_draw *draw)
{
   if (!cmd->in_pass || cmd->error.kind != UTIL_OK)
      return;

   clip_scissor(state, cmd->pass.area);
   drop_absent_tests(&state->depth_stencil, &cmd->pass);
   /* OpenGL never offsets the depth of points and lines, and Vulkan need not. */
   state->raster.depth_bias &= state->raster.topology >= HAL_TOPOLOGY_TRIANGLES;
   const uint32_t dirty = find_changes(cmd, state);
   if ((dirty & (HAL_DIRTY_PROGRAM | HAL_DIRTY_VERTEX_BUFFERS)) &&
       hal_graphics(cmd)->write_vertex_descriptor)
      upload_vertex_table(cmd, state);
   cmd->drawn = *state;
   cmd->has_drawn = true;

   root->vertex_buffers_address = cmd->vertex_table;
   root->first_vertex = draw->first_vertex;
   root->base_instance = draw->first_instance;
   memcpy(root->blend_constants, state->blend_constants, sizeof(root->blend_constants));
   hal_graphics(cmd)->draw(cmd, state, dirty, root, draw);
}

static void
draw_records(hal_cmd *cmd, hal_draw_state *state, shader_root *root, const hal_draw *draw)
{
   hal_draw one = *draw;
   const bool splits = draw->indirect_address && !draw->count_address;
   if (!draw->count_address)
      one.max_draws = 1;
   for (uint32_t i = 0; i < (splits ? draw->max_draws : 1); i++) {
      root->draw_index = i;
      hal_cmd_draw_layer(cmd, state, root, &one);
      one.indirect_address += draw->stride;
   }
}

void
hal_cmd_draw(hal_cmd *cmd, const hal_draw_state *state, shader_root *root, const hal_draw *draw)
{
   if (draw->indirect_address ? !draw->max_draws : !draw->count || !draw->instances)
      return;

   hal_draw_state own = *state;
   own.occlusion_counters =
      cmd->occlusion_query ? cmd->occlusion_query + HAL_OCCLUSION_COUNTERS_OFFSET : 0;
   for (uint64_t views = MAX2(cmd->pass.view_mask, 1); views;) {
      root->view_index = util_take_bit(&views);
      draw_records(cmd, &own, root, draw);
   }
}
