/* Timelines, on the sync objects that every DRM driver has.
 *
 * The kernel gives point 0 another meaning (the latest fence), so it is never passed on.
 */
#include <drm.h>
#include <errno.h>
#include <stdlib.h>

#include "hal/hal_backend.h"
#include "util/clock.h"

/* A lost device reaches no further points, so a wait looks up this often, in nanoseconds. */
#define LOSS_CHECK_INTERVAL 200000000

bool
hal_timeline_create(hal_device *device, uint64_t value, hal_timeline *timeline, util_error *error)
{
   struct drm_syncobj_create create = {0};
   if (!hal_ioctl(device, DRM_IOCTL_SYNCOBJ_CREATE, &create, error))
      return false;

   hal_point start = {{create.handle}, value};
   if (!hal_timeline_signal(device, start, error)) {
      hal_timeline_destroy(device, start.timeline);
      return false;
   }
   *timeline = start.timeline;
   return true;
}

void
hal_timeline_destroy(hal_device *device, hal_timeline timeline)
{
   struct drm_syncobj_destroy destroy = {.handle = timeline.handle};
   if (timeline.handle)
      hal_ioctl(device, DRM_IOCTL_SYNCOBJ_DESTROY, &destroy, NULL);
}

bool
hal_timeline_read(hal_device *device, hal_timeline timeline, uint64_t *value, util_error *error)
{
   struct drm_syncobj_timeline_array query = {
      .handles = (uintptr_t)&timeline.handle,
      .points = (uintptr_t)value,
      .count_handles = 1,
   };
   return hal_ioctl(device, DRM_IOCTL_SYNCOBJ_QUERY, &query, error);
}

bool
hal_timeline_signal(hal_device *device, hal_point point, util_error *error)
{
   struct drm_syncobj_timeline_array signal = {
      .handles = (uintptr_t)&point.timeline.handle,
      .points = (uintptr_t)&point.value,
      .count_handles = 1,
   };
   return !point.value || hal_ioctl(device, DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL, &signal, error);
}

static hal_wait_result
wait_in_kernel(hal_device *device, struct drm_syncobj_timeline_wait *wait, uint64_t timeout,
               util_error *error)
{
   uint64_t start = util_now_ns();
   for (uint64_t elapsed = 0;;) {
      uint64_t slice_end = MIN2(timeout, elapsed + LOSS_CHECK_INTERVAL);
      wait->timeout_nsec = timeout ? (int64_t)(start + slice_end) : 0;
      bool done = hal_ioctl(device, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, wait, error);
      bool failed = !done && errno != ETIME;

      /* The kernel signals the fences of work that it had to kill. */
      if (hal_device_check_lost(device))
         return HAL_WAIT_LOST;
      if (done || failed)
         return done ? HAL_WAIT_DONE : HAL_WAIT_FAILED;
      elapsed = util_now_ns() - start;
      if (elapsed >= timeout)
         return HAL_WAIT_TIMED_OUT;
   }
}

hal_wait_result
hal_wait(hal_device *device, const hal_point *points, uint32_t count, hal_wait_mode mode,
         uint64_t timeout, util_error *error)
{
   static const uint32_t mode_flags[] = {
      [HAL_WAIT_ALL] = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL,
      [HAL_WAIT_ANY] = 0,
      [HAL_WAIT_ALL_SUBMITTED] =
         DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE,
   };
   if (device->lost)
      return HAL_WAIT_LOST;
   if (!count)
      return HAL_WAIT_DONE;

   uint64_t *values = malloc(count * (sizeof(uint64_t) + sizeof(uint32_t)));
   if (!values) {
      hal_out_of_memory(error);
      return HAL_WAIT_FAILED;
   }
   uint32_t *handles = (uint32_t *)(values + count);
   uint32_t pending = 0;
   for (uint32_t i = 0; i < count; i++) {
      values[pending] = points[i].value;
      handles[pending] = points[i].timeline.handle;
      pending += points[i].value != 0;
   }

   struct drm_syncobj_timeline_wait wait = {
      .handles = (uintptr_t)handles,
      .points = (uintptr_t)values,
      .count_handles = pending,
      .flags = mode_flags[mode] | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT,
   };
   bool reached = mode == HAL_WAIT_ANY ? pending < count : pending == 0;
   hal_wait_result result = reached ? HAL_WAIT_DONE : wait_in_kernel(device, &wait, timeout, error);
   free(values);
   return result;
}
