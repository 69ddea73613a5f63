#include "client.h"

#include <errno.h>
#include <sys/mman.h>

int
client_ioctl(int fd, unsigned long request, void *argument)
{
   return sim_drm_ops.ioctl(fd, request, argument) ? -errno : 0;
}

uint32_t
client_create_context(int fd)
{
   union drm_amdgpu_ctx context = {.in.op = AMDGPU_CTX_OP_ALLOC_CTX};
   return client_ioctl(fd, DRM_IOCTL_AMDGPU_CTX, &context) ? 0 : context.out.alloc.ctx_id;
}

client_buffer
client_create_buffer(int fd, size_t size, bool resident)
{
   union drm_amdgpu_gem_create create = {
      .in = {size, 0, AMDGPU_GEM_DOMAIN_GTT, resident ? AMDGPU_GEM_CREATE_VM_ALWAYS_VALID : 0},
   };
   if (client_ioctl(fd, DRM_IOCTL_AMDGPU_GEM_CREATE, &create))
      return (client_buffer){0};
   union drm_amdgpu_gem_mmap place = {.in.handle = create.out.handle};
   if (client_ioctl(fd, DRM_IOCTL_AMDGPU_GEM_MMAP, &place))
      return (client_buffer){0};

   void *words = sim_drm_ops.mmap(fd, place.out.addr_ptr, size);
   return (client_buffer){create.out.handle, size, words == MAP_FAILED ? NULL : words};
}

int
client_map(int fd, client_buffer buffer, uint64_t address, uint32_t flags)
{
   struct drm_amdgpu_gem_va mapping = {
      .handle = buffer.handle,
      .operation = AMDGPU_VA_OP_MAP,
      .flags = flags,
      .va_address = address,
      .map_size = util_align(buffer.size, 4096),
   };
   return client_ioctl(fd, DRM_IOCTL_AMDGPU_GEM_VA, &mapping);
}

int
client_submit(int fd, client_job job)
{
   struct drm_amdgpu_cs_chunk_ib ib = {
      .va_start = job.address, .ib_bytes = job.dwords * 4, .ip_type = job.ring_type};
   const uint32_t point_dwords = sizeof(job.wait) / 4;
   struct drm_amdgpu_cs_chunk chunks[] = {
      {AMDGPU_CHUNK_ID_IB, sizeof(ib) / 4, (uintptr_t)&ib},
      {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, job.wait.handle ? point_dwords : 0,
       (uintptr_t)&job.wait},
      {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, job.signal.handle ? point_dwords : 0,
       (uintptr_t)&job.signal},
   };
   uint64_t pointers[] = {(uintptr_t)&chunks[0], (uintptr_t)&chunks[1], (uintptr_t)&chunks[2]};
   union drm_amdgpu_cs cs = {
      .in = {.ctx_id = job.context,
             .num_chunks = ARRAY_SIZE(chunks),
             .chunks = (uintptr_t)pointers},
   };
   return client_ioctl(fd, DRM_IOCTL_AMDGPU_CS, &cs);
}

int
client_wait_idle(int fd, uint32_t context)
{
   union drm_amdgpu_wait_cs wait = {
      .in = {.handle = UINT64_MAX, .timeout = UINT64_MAX, .ctx_id = context},
   };
   return client_ioctl(fd, DRM_IOCTL_AMDGPU_WAIT_CS, &wait);
}
