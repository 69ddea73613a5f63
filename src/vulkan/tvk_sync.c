/* Fences, semaphores and events, as the host and the command stream see them. */
#include "vulkan/tvk_sync.h"

#include "vulkan/tvk_cmd.h"

/* The block's first word is 1 when the event is set. */
struct VkEvent_T {
   hal_block block;
};

VkResult
tvk_wait(VkDevice device, const hal_point *points, uint32_t count, hal_wait_mode mode,
         uint64_t timeout)
{
   util_error error;
   switch (hal_wait(device->hal, points, count, mode, timeout, &error)) {
   case HAL_WAIT_DONE: return VK_SUCCESS;
   case HAL_WAIT_TIMED_OUT: return VK_TIMEOUT;
   case HAL_WAIT_LOST: return tvk_device_lost(device, NULL);
   default:
      return error.kind == UTIL_ERROR_MEMORY ? VK_ERROR_OUT_OF_HOST_MEMORY
                                             : tvk_device_lost(device, &error);
   }
}

static hal_point *
allocate_points(VkDevice device, uint32_t count)
{
   return tvk_alloc(&device->allocator, MAX2(count, 1) * sizeof(hal_point),
                    VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
}

VkResult
tvk_CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                const VkAllocationCallbacks *allocator, VkFence *out)
{
   VkFence fence = tvk_new_object(device, allocator, sizeof(*fence));
   if (!fence)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   util_error error;
   if (!hal_timeline_create(device->hal, 0, &fence->signaled.timeline, &error)) {
      tvk_free_object(device, allocator, fence);
      return tvk_fail_to_create(device, "vkCreateFence", &error);
   }
   fence->signaled.value = info->flags & VK_FENCE_CREATE_SIGNALED_BIT ? 0 : 1;
   *out = fence;
   return VK_SUCCESS;
}

void
tvk_DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *allocator)
{
   if (!fence)
      return;
   hal_timeline_destroy(device->hal, fence->signaled.timeline);
   tvk_free_object(device, allocator, fence);
}

VkResult
tvk_ResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
   for (uint32_t i = 0; i < count; i++)
      fences[i]->signaled.value++;
   return VK_SUCCESS;
}

VkResult
tvk_GetFenceStatus(VkDevice device, VkFence fence)
{
   VkResult result = tvk_wait(device, &fence->signaled, 1, HAL_WAIT_ALL, 0);
   return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult
tvk_WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                  uint64_t timeout)
{
   hal_point *points = allocate_points(device, count);
   if (!points)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   for (uint32_t i = 0; i < count; i++)
      points[i] = fences[i]->signaled;
   VkResult result = tvk_wait(device, points, count, all ? HAL_WAIT_ALL : HAL_WAIT_ANY, timeout);
   tvk_free(&device->allocator, points);
   return result;
}

VkResult
tvk_CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                    const VkAllocationCallbacks *allocator, VkSemaphore *out)
{
   VkSemaphore semaphore = tvk_new_object(device, allocator, sizeof(*semaphore));
   if (!semaphore)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const VkSemaphoreTypeCreateInfo *type = tvk_find(info->pNext, SEMAPHORE_TYPE_CREATE_INFO);
   semaphore->binary = !type || type->semaphoreType == VK_SEMAPHORE_TYPE_BINARY;
   util_error error;
   if (!hal_timeline_create(device->hal, semaphore->binary ? 0 : type->initialValue,
                            &semaphore->timeline, &error)) {
      tvk_free_object(device, allocator, semaphore);
      return tvk_fail_to_create(device, "vkCreateSemaphore", &error);
   }
   *out = semaphore;
   return VK_SUCCESS;
}

void
tvk_DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks *allocator)
{
   if (!semaphore)
      return;
   hal_timeline_destroy(device->hal, semaphore->timeline);
   tvk_free_object(device, allocator, semaphore);
}

VkResult
tvk_GetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
   util_error error;
   if (!hal_timeline_read(device->hal, semaphore->timeline, value, &error))
      return tvk_device_lost(device, &error);
   return hal_device_check_lost(device->hal) ? tvk_device_lost(device, NULL) : VK_SUCCESS;
}

VkResult
tvk_SignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo *info)
{
   util_error error;
   if (!hal_timeline_signal(device->hal, (hal_point){info->semaphore->timeline, info->value},
                            &error))
      return tvk_fail_to_create(device, "vkSignalSemaphore", &error);
   return VK_SUCCESS;
}

VkResult
tvk_WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
   hal_point *points = allocate_points(device, info->semaphoreCount);
   if (!points)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   for (uint32_t i = 0; i < info->semaphoreCount; i++)
      points[i] = (hal_point){info->pSemaphores[i]->timeline, info->pValues[i]};
   hal_wait_mode mode = info->flags & VK_SEMAPHORE_WAIT_ANY_BIT ? HAL_WAIT_ANY : HAL_WAIT_ALL;
   VkResult result = tvk_wait(device, points, info->semaphoreCount, mode, timeout);
   tvk_free(&device->allocator, points);
   return result;
}

static atomic_uint *
event_word(VkEvent event)
{
   return (atomic_uint *)event->block.map;
}

VkResult
tvk_CreateEvent(VkDevice device, const VkEventCreateInfo *info,
                const VkAllocationCallbacks *allocator, VkEvent *out)
{
   VkEvent event = tvk_new_object(device, allocator, sizeof(*event));
   if (!event)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   util_error error;
   if (!hal_block_create(device->hal, HAL_HEAP_SIGNALS, sizeof(uint32_t), &event->block, &error)) {
      tvk_free_object(device, allocator, event);
      return tvk_fail_to_create(device, "vkCreateEvent", &error);
   }
   *out = event;
   return tvk_ResetEvent(device, event);
}

void
tvk_DestroyEvent(VkDevice device, VkEvent event, const VkAllocationCallbacks *allocator)
{
   if (!event)
      return;
   hal_block_destroy(device->hal, &event->block);
   tvk_free_object(device, allocator, event);
}

VkResult
tvk_GetEventStatus(VkDevice device, VkEvent event)
{
   if (atomic_load(event_word(event)))
      return VK_EVENT_SET;
   return hal_device_check_lost(device->hal) ? tvk_device_lost(device, NULL) : VK_EVENT_RESET;
}

VkResult
tvk_SetEvent(VkDevice device, VkEvent event)
{
   atomic_store(event_word(event), 1);
   return VK_SUCCESS;
}

VkResult
tvk_ResetEvent(VkDevice device, VkEvent event)
{
   atomic_store(event_word(event), 0);
   return VK_SUCCESS;
}

void
tvk_CmdSetEvent(VkCommandBuffer cmd, VkEvent event, VkPipelineStageFlags stages)
{
   tvk_wait_for_stages(&cmd->stream, stages);
   hal_cmd_write_word(&cmd->stream, event->block.address, 1);
}

void
tvk_CmdResetEvent(VkCommandBuffer cmd, VkEvent event, VkPipelineStageFlags stages)
{
   tvk_wait_for_stages(&cmd->stream, stages);
   hal_cmd_write_word(&cmd->stream, event->block.address, 0);
}

static void
wait_step(hal_cmd *stream, void *address)
{
   hal_cmd_wait_word(stream, *(const uint64_t *)address, 1);
}

void
tvk_CmdWaitEvents(VkCommandBuffer cmd, uint32_t count, const VkEvent *events,
                  VkPipelineStageFlags source_stages, VkPipelineStageFlags destination_stages,
                  uint32_t num_memory, const VkMemoryBarrier *memory, uint32_t num_buffers,
                  const VkBufferMemoryBarrier *buffers, uint32_t num_images,
                  const VkImageMemoryBarrier *images)
{
   for (uint32_t i = 0; i < count; i++)
      tvk_cmd_step(cmd, wait_step, &events[i]->block.address, sizeof(uint64_t));

   /* Setting each event waited for the source stages, so only the caches are left. */
   tvk_CmdPipelineBarrier(cmd, source_stages & VK_PIPELINE_STAGE_HOST_BIT, destination_stages, 0,
                          num_memory, memory, num_buffers, buffers, num_images, images);
}
