#include "client.h"

#include <errno.h>

int
client_ioctl(int fd, unsigned long request, void *argument)
{
   return sim_drm_ops.ioctl(fd, request, argument) ? -errno : 0;
}

client_buffer
client_create_buffer(int fd, size_t size, uint64_t address)
{
   struct drm_i915_gem_create create = {.size = size};
   if (client_ioctl(fd, DRM_IOCTL_I915_GEM_CREATE, &create))
      return (client_buffer){0};

   struct drm_i915_gem_mmap_offset map = {.handle = create.handle, .flags = I915_MMAP_OFFSET_WB};
   if (client_ioctl(fd, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map) == -ENODEV) {
      map.flags = I915_MMAP_OFFSET_FIXED;
      client_ioctl(fd, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map);
   }
   return (client_buffer){
      {.handle = create.handle, .offset = address, .flags = EXEC_OBJECT_PINNED},
      map.offset ? sim_drm_ops.mmap(fd, map.offset, size) : NULL,
   };
}

int
client_run(int fd, const struct drm_i915_gem_exec_object2 *objects, uint32_t count, uint32_t offset)
{
   struct drm_i915_gem_execbuffer2 request = {
      .buffers_ptr = (uintptr_t)objects,
      .buffer_count = count,
      .batch_start_offset = offset,
   };
   struct drm_i915_gem_wait wait = {.bo_handle = objects[count - 1].handle, .timeout_ns = -1};
   int error = client_ioctl(fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &request);
   return error ? error : client_ioctl(fd, DRM_IOCTL_I915_GEM_WAIT, &wait);
}

bool
client_is_lost(int fd)
{
   struct drm_i915_reset_stats stats = {0};
   return client_ioctl(fd, DRM_IOCTL_I915_GET_RESET_STATS, &stats) || stats.batch_active;
}
