/* Records compute work, transfers and barriers. State for the graphics bind point is dropped, since
 * nothing can be drawn with it.
 */
#include "vulkan/tvk_cmd.h"

#include "vulkan/tvk_descriptor.h"
#include "vulkan/tvk_pipeline.h"

void
tvk_cmd_refuse(VkCommandBuffer cmd, const char *command)
{
   if (cmd->stream.error.kind == UTIL_OK)
      util_error_set(&cmd->stream.error, UTIL_ERROR_UNSUPPORTED, "%s: " TVK_NO_DRAWING, command);
}

void
tvk_CmdExecuteCommands(VkCommandBuffer cmd, uint32_t count, const VkCommandBuffer *secondaries)
{
   for (uint32_t i = 0; i < count; i++)
      hal_cmd_append(&cmd->stream, &secondaries[i]->stream);
}

void
tvk_CmdBindPipeline(VkCommandBuffer cmd, VkPipelineBindPoint point, VkPipeline pipeline)
{
   if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
      cmd->compute_pipeline = pipeline;
}

void
tvk_CmdBindDescriptorSets(VkCommandBuffer cmd, VkPipelineBindPoint point, VkPipelineLayout layout,
                          uint32_t first_set, uint32_t count, const VkDescriptorSet *sets,
                          uint32_t num_offsets, const uint32_t *offsets)
{
   if (point != VK_PIPELINE_BIND_POINT_COMPUTE)
      return;

   shader_root *root = &cmd->compute_root;
   for (uint32_t i = 0; i < count; i++) {
      VkDescriptorSet set = sets[i];
      root->set_addresses[first_set + i] = set->address;

      uint32_t first = layout->shader_layout.sets[first_set + i].first_dynamic_buffer;
      for (uint32_t j = 0; j < set->layout->num_dynamic_buffers; j++) {
         const tvk_dynamic_buffer *buffer = &set->dynamic_buffers[j];
         hal_write_dynamic_buffer_descriptor(&cmd->device->hal->gpu, buffer->address + *offsets++,
                                             buffer->size, root->dynamic_buffers[first + j]);
      }
   }
}

void
tvk_CmdPushConstants(VkCommandBuffer cmd, VkPipelineLayout layout, VkShaderStageFlags stages,
                     uint32_t offset, uint32_t size, const void *values)
{
   if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
      memcpy((char *)cmd->compute_root.push_constants + offset, values, size);
}

static void
dispatch(VkCommandBuffer cmd, const uint32_t base[3], const hal_grid *grid)
{
   shader_root *root = &cmd->compute_root;
   memcpy(root->base_workgroup, base, sizeof(root->base_workgroup));
   hal_cmd_dispatch(&cmd->stream, &cmd->compute_pipeline->shaders[0], root, grid);
}

void
tvk_CmdDispatchBase(VkCommandBuffer cmd, uint32_t base_x, uint32_t base_y, uint32_t base_z,
                    uint32_t x, uint32_t y, uint32_t z)
{
   dispatch(cmd, (uint32_t[3]){base_x, base_y, base_z}, &(hal_grid){.size = {x, y, z}});
}

void
tvk_CmdDispatch(VkCommandBuffer cmd, uint32_t x, uint32_t y, uint32_t z)
{
   tvk_CmdDispatchBase(cmd, 0, 0, 0, x, y, z);
}

void
tvk_CmdDispatchIndirect(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset)
{
   dispatch(cmd, (uint32_t[3]){0}, &(hal_grid){.indirect_address = buffer->address + offset});
}

void
tvk_CmdCopyBuffer(VkCommandBuffer cmd, VkBuffer source, VkBuffer destination, uint32_t count,
                  const VkBufferCopy *regions)
{
   for (uint32_t i = 0; i < count; i++)
      hal_cmd_copy(&cmd->stream, destination->address + regions[i].dstOffset,
                   source->address + regions[i].srcOffset, regions[i].size);
}

void
tvk_CmdUpdateBuffer(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                    const void *data)
{
   hal_cmd_update(&cmd->stream, buffer->address + offset, data, size);
}

void
tvk_CmdFillBuffer(VkCommandBuffer cmd, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                  uint32_t value)
{
   uint64_t whole_words = tvk_buffer_range(buffer, offset, size) & ~UINT64_C(3);
   hal_cmd_fill(&cmd->stream, buffer->address + offset, whole_words, value);
}

/* Transfers finish before the stream goes on, so shaders are all that can need a wait. They also
 * read indirect arguments, for their workgroup count.
 */
static uint32_t
stage_barrier(VkPipelineStageFlags stages)
{
   const VkPipelineStageFlags without_shaders = VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT |
                                                VK_PIPELINE_STAGE_TRANSFER_BIT |
                                                VK_PIPELINE_STAGE_HOST_BIT;
   return stages & ~without_shaders ? HAL_BARRIER_WAIT_SHADERS : 0;
}

void
tvk_cmd_wait_for_stages(VkCommandBuffer cmd, VkPipelineStageFlags stages)
{
   hal_cmd_barrier(&cmd->stream, stage_barrier(stages));
}

static uint32_t
access_barrier(VkAccessFlags source, VkAccessFlags destination)
{
   const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
   const VkAccessFlags shaders =
      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT;
   const VkAccessFlags host = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
   return (source & VK_ACCESS_HOST_WRITE_BIT ? HAL_BARRIER_FROM_HOST : 0) |
          (destination & (any | shaders) ? HAL_BARRIER_TO_SHADERS : 0) |
          (destination & (any | VK_ACCESS_INDIRECT_COMMAND_READ_BIT) ? HAL_BARRIER_TO_INDIRECT
                                                                     : 0) |
          (destination & host ? HAL_BARRIER_TO_HOST : 0);
}

void
tvk_CmdPipelineBarrier(VkCommandBuffer cmd, VkPipelineStageFlags source_stages,
                       VkPipelineStageFlags destination_stages, VkDependencyFlags dependency,
                       uint32_t num_memory, const VkMemoryBarrier *memory, uint32_t num_buffers,
                       const VkBufferMemoryBarrier *buffers, uint32_t num_images,
                       const VkImageMemoryBarrier *images)
{
   VkAccessFlags source = 0, destination = 0;
   for (uint32_t i = 0; i < num_memory; i++) {
      source |= memory[i].srcAccessMask;
      destination |= memory[i].dstAccessMask;
   }
   for (uint32_t i = 0; i < num_buffers; i++) {
      source |= buffers[i].srcAccessMask;
      destination |= buffers[i].dstAccessMask;
   }

   /* "Any access" takes in the host's only where the host is among the stages. */
   if ((source_stages & VK_PIPELINE_STAGE_HOST_BIT) && (source & VK_ACCESS_MEMORY_WRITE_BIT))
      source |= VK_ACCESS_HOST_WRITE_BIT;
   if ((destination_stages & VK_PIPELINE_STAGE_HOST_BIT) && destination)
      destination |= VK_ACCESS_HOST_READ_BIT;
   hal_cmd_barrier(&cmd->stream,
                   stage_barrier(source_stages) | access_barrier(source, destination));
}
