/* DRM synchronisation objects, binary and timeline, and sync files.
 *
 * Functions that take a device need its lock. All return 0 or a negative errno.
 */
#pragma once

#include "sim/device.h"

int sim_syncobj_ioctl(sim_device *device, unsigned long request, void *argument);
void sim_syncobj_free(void *syncobj);

/* The fence at `point`, or the latest for point 0. With DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT in
 * `flags` it waits a few seconds for one to appear, and drops the lock meanwhile.
 */
int sim_syncobj_find_fence(sim_device *device, uint32_t handle, uint64_t point, uint32_t flags,
                           uint64_t *fence);

/* Point 0 replaces whatever the object held. */
int sim_syncobj_set_fence(sim_device *device, uint32_t handle, uint64_t point, uint64_t fence);

/* SYNC_IOC_MERGE. Gives ENOTTY if `fd` is not one of our sync files. */
int sim_sync_file_merge(int fd, void *argument);
