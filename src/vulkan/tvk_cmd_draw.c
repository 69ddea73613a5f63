/* Records draws, and keeps the state that they use. There is one viewport. */
#include "vulkan/tvk_cmd.h"
#include "vulkan/tvk_pipeline.h"

void
tvk_bind_graphics_pipeline(VkCommandBuffer cmd, VkPipeline pipeline)
{
#define PART(name, member)                                                                         \
   {                                                                                               \
      VK_DYNAMIC_STATE_##name, offsetof(hal_draw_state, member), sizeof(cmd->draw_state.member)    \
   }
   static const struct {
      uint16_t state, offset, size;
   } parts[] = {
      PART(VIEWPORT, viewport),
      PART(SCISSOR, scissor),
      PART(LINE_WIDTH, raster.line_width),
      PART(DEPTH_BIAS, raster.bias_constant),
      PART(DEPTH_BIAS, raster.bias_slope),
      PART(DEPTH_BIAS, raster.bias_clamp),
      PART(BLEND_CONSTANTS, blend_constants),
      PART(DEPTH_BOUNDS, depth_stencil.min_bound),
      PART(DEPTH_BOUNDS, depth_stencil.max_bound),
      PART(STENCIL_COMPARE_MASK, depth_stencil.front.compare_mask),
      PART(STENCIL_COMPARE_MASK, depth_stencil.back.compare_mask),
      PART(STENCIL_WRITE_MASK, depth_stencil.front.write_mask),
      PART(STENCIL_WRITE_MASK, depth_stencil.back.write_mask),
      PART(STENCIL_REFERENCE, depth_stencil.front.reference),
      PART(STENCIL_REFERENCE, depth_stencil.back.reference),
   };
#undef PART
   hal_draw_state state = pipeline->fixed.draw;
   state.program =
      (hal_program){&pipeline->shaders[0], pipeline->num_shaders > 1 ? &pipeline->shaders[1] : NULL,
                    &pipeline->fixed.compiled};
   memcpy(state.vertex_buffers, cmd->draw_state.vertex_buffers, sizeof(state.vertex_buffers));
   for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
      if (pipeline->fixed.dynamic >> parts[i].state & 1)
         memcpy((char *)&state + parts[i].offset, (char *)&cmd->draw_state + parts[i].offset,
                parts[i].size);
   }
   cmd->draw_state = state;
}

void
tvk_CmdSetViewport(VkCommandBuffer cmd, uint32_t first, uint32_t count, const VkViewport *viewports)
{
   cmd->draw_state.viewport = tvk_viewport(viewports[0]);
}

void
tvk_CmdSetScissor(VkCommandBuffer cmd, uint32_t first, uint32_t count, const VkRect2D *scissors)
{
   cmd->draw_state.scissor = tvk_rect(scissors[0]);
}

void
tvk_CmdSetLineWidth(VkCommandBuffer cmd, float width)
{
   cmd->draw_state.raster.line_width = width;
}

void
tvk_CmdSetDepthBias(VkCommandBuffer cmd, float constant, float clamp, float slope)
{
   cmd->draw_state.raster.bias_constant = constant;
   cmd->draw_state.raster.bias_clamp = clamp;
   cmd->draw_state.raster.bias_slope = slope;
}

void
tvk_CmdSetBlendConstants(VkCommandBuffer cmd, const float constants[4])
{
   memcpy(cmd->draw_state.blend_constants, constants, sizeof(cmd->draw_state.blend_constants));
}

void
tvk_CmdSetDepthBounds(VkCommandBuffer cmd, float low, float high)
{
   cmd->draw_state.depth_stencil.min_bound = low;
   cmd->draw_state.depth_stencil.max_bound = high;
}

static void
set_faces(VkStencilFaceFlags faces, uint8_t *front, uint8_t *back, uint32_t value)
{
   if (faces & VK_STENCIL_FACE_FRONT_BIT)
      *front = (uint8_t)value;
   if (faces & VK_STENCIL_FACE_BACK_BIT)
      *back = (uint8_t)value;
}

void
tvk_CmdSetStencilCompareMask(VkCommandBuffer cmd, VkStencilFaceFlags faces, uint32_t mask)
{
   hal_depth_stencil *tests = &cmd->draw_state.depth_stencil;
   set_faces(faces, &tests->front.compare_mask, &tests->back.compare_mask, mask);
}

void
tvk_CmdSetStencilWriteMask(VkCommandBuffer cmd, VkStencilFaceFlags faces, uint32_t mask)
{
   hal_depth_stencil *tests = &cmd->draw_state.depth_stencil;
   set_faces(faces, &tests->front.write_mask, &tests->back.write_mask, mask);
}

void
tvk_CmdSetStencilReference(VkCommandBuffer cmd, VkStencilFaceFlags faces, uint32_t reference)
{
   hal_depth_stencil *tests = &cmd->draw_state.depth_stencil;
   set_faces(faces, &tests->front.reference, &tests->back.reference, reference);
}

static hal_buffer_range
rest_of(VkBuffer buffer, VkDeviceSize offset)
{
   return (hal_buffer_range){buffer->address + offset, buffer->size - MIN2(offset, buffer->size)};
}

void
tvk_CmdBindVertexBuffers(VkCommandBuffer cmd, uint32_t first, uint32_t count,
                         const VkBuffer *buffers, const VkDeviceSize *offsets)
{
   for (uint32_t i = 0; i < count; i++)
      cmd->draw_state.vertex_buffers[first + i] = rest_of(buffers[i], offsets[i]);
}

void
tvk_CmdBindIndexBuffer(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset, VkIndexType type)
{
   cmd->indices = rest_of(buffer, offset);
   cmd->index_size = type == VK_INDEX_TYPE_UINT16 ? sizeof(uint16_t) : sizeof(uint32_t);
}

typedef struct draw_arguments {
   hal_draw_state state;
   shader_root root;
   hal_draw draw;
} draw_arguments;

static void
draw_step(hal_cmd *stream, void *data)
{
   const draw_arguments *arguments = data;
   shader_root root = arguments->root; /* several threads may be running this secondary */
   hal_cmd_draw(stream, &arguments->state, &root, &arguments->draw);
}

static void
record_draw(VkCommandBuffer cmd, bool indexed, hal_draw draw)
{
   if (indexed) {
      draw.indices = cmd->indices;
      draw.index_size = cmd->index_size;
   }
   if (cmd->continues_pass)
      tvk_cmd_step(cmd, draw_step, &(draw_arguments){cmd->draw_state, cmd->graphics_root, draw},
                   sizeof(draw_arguments));
   else
      hal_cmd_draw(&cmd->stream, &cmd->draw_state, &cmd->graphics_root, &draw);
}

void
tvk_CmdDraw(VkCommandBuffer cmd, uint32_t count, uint32_t instances, uint32_t first_vertex,
            uint32_t first_instance)
{
   record_draw(cmd, false,
               (hal_draw){.count = count,
                          .instances = instances,
                          .first_vertex = first_vertex,
                          .first_instance = first_instance});
}

void
tvk_CmdDrawIndexed(VkCommandBuffer cmd, uint32_t count, uint32_t instances, uint32_t first_index,
                   int32_t vertex_offset, uint32_t first_instance)
{
   record_draw(cmd, true,
               (hal_draw){.count = count,
                          .instances = instances,
                          .first_index = first_index,
                          .first_vertex = (uint32_t)vertex_offset,
                          .first_instance = first_instance});
}

static void
draw_indirect(VkCommandBuffer cmd, bool indexed, uint64_t address, uint64_t count_address,
              uint32_t max_draws, uint32_t stride)
{
   record_draw(cmd, indexed,
               (hal_draw){.indirect_address = address,
                          .max_draws = max_draws,
                          .stride = stride,
                          .count_address = count_address});
}

void
tvk_CmdDrawIndirect(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset, uint32_t count,
                    uint32_t stride)
{
   draw_indirect(cmd, false, buffer->address + offset, 0, count, stride);
}

void
tvk_CmdDrawIndexedIndirect(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset,
                           uint32_t count, uint32_t stride)
{
   draw_indirect(cmd, true, buffer->address + offset, 0, count, stride);
}

void
tvk_CmdDrawIndirectCount(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset,
                         VkBuffer count_buffer, VkDeviceSize count_offset, uint32_t max_count,
                         uint32_t stride)
{
   draw_indirect(cmd, false, buffer->address + offset, count_buffer->address + count_offset,
                 max_count, stride);
}

void
tvk_CmdDrawIndexedIndirectCount(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset,
                                VkBuffer count_buffer, VkDeviceSize count_offset,
                                uint32_t max_count, uint32_t stride)
{
   draw_indirect(cmd, true, buffer->address + offset, count_buffer->address + count_offset,
                 max_count, stride);
}
