/* The queue. The kernel refuses to wait for a point that nothing submitted will reach, which Vulkan
 * allows. Such a batch is held back, with all after it, for a thread that starts on first need.
 */
#include <signal.h>
#include <stdlib.h>

#include "vulkan/tvk_cmd.h"
#include "vulkan/tvk_sync.h"

/* Made with malloc, since the thread that frees it may not call the application's allocator. */
struct tvk_batch {
   tvk_batch *next;
   hal_submission submission;
   hal_point points[]; /* the waits, then the signals; the streams follow */
};

VkResult
tvk_queue_init(VkQueue queue, VkDevice device)
{
   util_error error;
   if (!hal_timeline_create(device->hal, 0, &queue->idle.timeline, &error))
      return tvk_fail_to_create(device, "vkCreateDevice", &error);
   set_loader_magic_value(queue);
   queue->device = device;
   pthread_mutex_init(&queue->lock, NULL);
   pthread_cond_init(&queue->changed, NULL);
   return VK_SUCCESS;
}

void
tvk_queue_finish(VkQueue queue)
{
   hal_device *hal = queue->device->hal;
   if (queue->has_thread) {
      hal->lost = true; /* ends any wait for a point that will now never come */
      pthread_mutex_lock(&queue->lock);
      queue->stopping = true;
      pthread_cond_signal(&queue->changed);
      pthread_mutex_unlock(&queue->lock);
      pthread_join(queue->thread, NULL);
   }
   pthread_cond_destroy(&queue->changed);
   pthread_mutex_destroy(&queue->lock);
   hal_timeline_destroy(hal, queue->idle.timeline);
}

/* Returns VK_TIMEOUT, having done nothing, if the batch must still be held. */
static VkResult
submit_when_ready(VkDevice device, const tvk_batch *batch, uint64_t timeout)
{
   const hal_submission *submission = &batch->submission;
   VkResult result =
      tvk_wait(device, submission->waits, submission->num_waits, HAL_WAIT_ALL_SUBMITTED, timeout);
   util_error error;
   if (result == VK_SUCCESS && !hal_submit(device->hal, submission, &error))
      return tvk_device_lost(device, &error);
   return result;
}

static void *
submit_held_batches(void *data)
{
   VkQueue queue = data;
   pthread_mutex_lock(&queue->lock);
   while (queue->first_held || !queue->stopping) {
      tvk_batch *batch = queue->first_held;
      if (!batch) {
         pthread_cond_wait(&queue->changed, &queue->lock);
         continue;
      }

      /* The batch stays listed meanwhile, so that no later one overtakes it. */
      pthread_mutex_unlock(&queue->lock);
      if (submit_when_ready(queue->device, batch, UINT64_MAX) != VK_SUCCESS)
         tvk_device_lost(queue->device, NULL);
      pthread_mutex_lock(&queue->lock);
      queue->first_held = batch->next;
      free(batch);
   }
   pthread_mutex_unlock(&queue->lock);
   return NULL;
}

/* The application's signals are not for this thread to take. */
static bool
start_thread(VkQueue queue)
{
   sigset_t all, saved;
   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   queue->has_thread = pthread_create(&queue->thread, NULL, submit_held_batches, queue) == 0;
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   return queue->has_thread;
}

/* Takes over the batch. */
static VkResult
submit_or_hold(VkQueue queue, tvk_batch *batch)
{
   pthread_mutex_lock(&queue->lock);
   bool behind_others = queue->first_held != NULL;
   pthread_mutex_unlock(&queue->lock);

   VkResult result = behind_others ? VK_TIMEOUT : submit_when_ready(queue->device, batch, 0);
   if (result == VK_TIMEOUT && !queue->has_thread && !start_thread(queue))
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
   if (result != VK_TIMEOUT) {
      free(batch);
      return result;
   }

   pthread_mutex_lock(&queue->lock);
   *(queue->first_held ? &queue->last_held->next : &queue->first_held) = batch;
   queue->last_held = batch;
   pthread_cond_signal(&queue->changed);
   pthread_mutex_unlock(&queue->lock);
   return VK_SUCCESS;
}

static tvk_batch *
create_batch(VkQueue queue, const VkSubmitInfo *info, VkFence fence)
{
   uint32_t num_signals = info->signalSemaphoreCount + (fence ? 2 : 1);
   size_t num_points = (size_t)info->waitSemaphoreCount + num_signals;
   tvk_batch *batch = malloc(sizeof(*batch) + num_points * sizeof(hal_point) +
                             info->commandBufferCount * sizeof(hal_cmd *));
   if (!batch)
      return NULL;

   const VkTimelineSemaphoreSubmitInfo *values =
      tvk_find(info->pNext, TIMELINE_SEMAPHORE_SUBMIT_INFO);
   hal_point *point = batch->points;
   for (uint32_t i = 0; i < info->waitSemaphoreCount; i++) {
      VkSemaphore semaphore = info->pWaitSemaphores[i];
      uint64_t value = semaphore->binary ? semaphore->signals : values->pWaitSemaphoreValues[i];
      *point++ = (hal_point){semaphore->timeline, value};
   }
   for (uint32_t i = 0; i < info->signalSemaphoreCount; i++) {
      VkSemaphore semaphore = info->pSignalSemaphores[i];
      uint64_t value = semaphore->binary ? ++semaphore->signals : values->pSignalSemaphoreValues[i];
      *point++ = (hal_point){semaphore->timeline, value};
   }
   /* In this order, so that whoever sees one point reached sees those before it too. */
   if (fence)
      *point++ = fence->signaled;
   *point++ = (hal_point){queue->idle.timeline, queue->idle.value + 1};

   hal_cmd **streams = (hal_cmd **)point;
   for (uint32_t i = 0; i < info->commandBufferCount; i++)
      streams[i] = &info->pCommandBuffers[i]->stream;

   batch->next = NULL;
   batch->submission = (hal_submission){
      .waits = batch->points,
      .num_waits = info->waitSemaphoreCount,
      .cmds = streams,
      .num_cmds = info->commandBufferCount,
      .signals = batch->points + info->waitSemaphoreCount,
      .num_signals = num_signals,
   };
   return batch;
}

static VkResult
check_recorded(VkQueue queue, uint32_t count, const VkSubmitInfo *infos)
{
   for (const VkSubmitInfo *info = infos; info < infos + count; info++) {
      for (uint32_t i = 0; i < info->commandBufferCount; i++) {
         const util_error *error = &info->pCommandBuffers[i]->stream.error;
         if (error->kind != UTIL_OK)
            return tvk_fail(queue->device->instance, VK_ERROR_UNKNOWN,
                            "vkQueueSubmit: a command buffer failed to record: %s", error->message);
      }
   }
   return VK_SUCCESS;
}

VkResult
tvk_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
   static const VkSubmitInfo nothing = {VK_STRUCTURE_TYPE_SUBMIT_INFO};
   if (queue->device->hal->lost)
      return tvk_device_lost(queue->device, NULL);
   if (!count) {
      infos = &nothing;
      count = fence ? 1 : 0;
   }

   VkResult result = check_recorded(queue, count, infos);
   for (uint32_t i = 0; i < count && result == VK_SUCCESS; i++) {
      tvk_batch *batch = create_batch(queue, &infos[i], i + 1 == count ? fence : VK_NULL_HANDLE);
      if (!batch && i == 0)
         return VK_ERROR_OUT_OF_HOST_MEMORY;

      /* Once anything has changed, Vulkan allows no failure but the loss of the device. */
      if (!batch || submit_or_hold(queue, batch) != VK_SUCCESS)
         return tvk_device_lost(queue->device, &(util_error){UTIL_ERROR_MEMORY, "out of memory"});
      queue->idle.value++;
   }
   return result;
}

VkResult
tvk_QueueWaitIdle(VkQueue queue)
{
   return tvk_wait(queue->device, &queue->idle, 1, HAL_WAIT_ALL, UINT64_MAX);
}

VkResult
tvk_DeviceWaitIdle(VkDevice device)
{
   return tvk_QueueWaitIdle(&device->queue);
}

VkResult
tvk_QueueBindSparse(VkQueue queue, uint32_t count, const VkBindSparseInfo *infos, VkFence fence)
{
   return tvk_fail(queue->device->instance, VK_ERROR_FEATURE_NOT_PRESENT,
                   "vkQueueBindSparse: sparse memory is not supported");
}
