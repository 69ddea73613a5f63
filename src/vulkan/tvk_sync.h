/* Fences and semaphores. Each is a timeline: a fence or a binary semaphore moves on to a new point
 * for each use, so none is ever reset in the kernel.
 */
#pragma once

#include "vulkan/tvk_device.h"

struct VkFence_T {
   hal_point signaled;
};

struct VkSemaphore_T {
   hal_timeline timeline;
   bool binary;
   uint64_t signals; /* submitted so far, if binary */
};

/* VK_SUCCESS, VK_TIMEOUT or a failure. */
VkResult tvk_wait(VkDevice device, const hal_point *points, uint32_t count, hal_wait_mode mode,
                  uint64_t timeout);
