/* Records bindings, compute work, buffer transfers, barriers and secondary command buffers. */
#include "vulkan/tvk_cmd.h"

#include "vulkan/tvk_descriptor.h"
#include "vulkan/tvk_pipeline.h"

struct tvk_step {
   tvk_step *next;
   tvk_step_fn *take;
   uint64_t arguments[];
};

void *
tvk_cmd_alloc(VkCommandBuffer cmd, size_t size)
{
   void *memory = tvk_alloc(&cmd->device->allocator, size, VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
   if (!memory)
      util_error_set(&cmd->stream.error, UTIL_ERROR_MEMORY, "out of memory");
   return memory;
}

void
tvk_cmd_step(VkCommandBuffer cmd, tvk_step_fn *step, void *arguments, size_t size)
{
   if (!cmd->continues_pass) {
      step(&cmd->stream, arguments);
      return;
   }
   tvk_step *kept = tvk_cmd_alloc(cmd, sizeof(*kept) + size);
   if (!kept)
      return;
   *kept = (tvk_step){.take = step};
   memcpy(kept->arguments, arguments, size);
   *(cmd->last_step ? &cmd->last_step->next : &cmd->first_step) = kept;
   cmd->last_step = kept;
}

void
tvk_cmd_free_steps(VkCommandBuffer cmd)
{
   while (cmd->first_step) {
      tvk_step *step = cmd->first_step;
      cmd->first_step = step->next;
      tvk_free(&cmd->device->allocator, step);
   }
   cmd->last_step = NULL;
}

void
tvk_CmdExecuteCommands(VkCommandBuffer cmd, uint32_t count, const VkCommandBuffer *secondaries)
{
   for (uint32_t i = 0; i < count; i++) {
      for (tvk_step *step = secondaries[i]->first_step; step; step = step->next)
         step->take(&cmd->stream, step->arguments);
      hal_cmd_append(&cmd->stream, &secondaries[i]->stream);
   }
}

void
tvk_CmdBindPipeline(VkCommandBuffer cmd, VkPipelineBindPoint point, VkPipeline pipeline)
{
   if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
      cmd->compute_pipeline = pipeline;
   else
      tvk_bind_graphics_pipeline(cmd, pipeline);
}

void
tvk_CmdBindDescriptorSets(VkCommandBuffer cmd, VkPipelineBindPoint point, VkPipelineLayout layout,
                          uint32_t first_set, uint32_t count, const VkDescriptorSet *sets,
                          uint32_t num_offsets, const uint32_t *offsets)
{
   shader_root *root =
      point == VK_PIPELINE_BIND_POINT_COMPUTE ? &cmd->compute_root : &cmd->graphics_root;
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
   if (stages & VK_SHADER_STAGE_ALL_GRAPHICS)
      memcpy((char *)cmd->graphics_root.push_constants + offset, values, size);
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

/* Transfers and passes finish before the stream goes on, so only dispatches can need a wait. They
 * also read indirect arguments, for their workgroup count.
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
tvk_wait_for_stages(hal_cmd *stream, VkPipelineStageFlags stages)
{
   hal_cmd_barrier(stream, stage_barrier(stages));
}

static uint32_t
access_barrier(VkAccessFlags source, VkAccessFlags destination)
{
   const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
   const VkAccessFlags shaders = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                 VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_INPUT_ATTACHMENT_READ_BIT |
                                 VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_INDEX_READ_BIT;
   const VkAccessFlags host = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT;
   return (source & VK_ACCESS_HOST_WRITE_BIT ? HAL_BARRIER_FROM_HOST : 0) |
          (destination & (any | shaders) ? HAL_BARRIER_TO_SHADERS : 0) |
          (destination & (any | VK_ACCESS_INDIRECT_COMMAND_READ_BIT) ? HAL_BARRIER_TO_INDIRECT
                                                                     : 0) |
          (destination & host ? HAL_BARRIER_TO_HOST : 0);
}

uint32_t
tvk_barrier_flags(VkPipelineStageFlags source_stages, VkPipelineStageFlags destination_stages,
                  VkAccessFlags source, VkAccessFlags destination)
{
   /* "Any access" takes in the host's only where the host is among the stages. */
   if ((source_stages & VK_PIPELINE_STAGE_HOST_BIT) && (source & VK_ACCESS_MEMORY_WRITE_BIT))
      source |= VK_ACCESS_HOST_WRITE_BIT;
   if ((destination_stages & VK_PIPELINE_STAGE_HOST_BIT) && destination)
      destination |= VK_ACCESS_HOST_READ_BIT;
   return stage_barrier(source_stages) | access_barrier(source, destination);
}

static void
barrier_step(hal_cmd *stream, void *flags)
{
   hal_cmd_barrier(stream, *(const uint32_t *)flags);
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
   for (uint32_t i = 0; i < num_images; i++) {
      source |= images[i].srcAccessMask;
      destination |= images[i].dstAccessMask;
   }
   uint32_t flags = tvk_barrier_flags(source_stages, destination_stages, source, destination);
   tvk_cmd_step(cmd, barrier_step, &flags, sizeof(flags));
}
