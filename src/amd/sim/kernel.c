/* The amdgpu ioctls for buffers, addresses and contexts. */
#include "amd/sim/kernel.h"

#include <errno.h>
#include <stdlib.h>

#include "amd/sim/navi21.h"

#define MAX_LISTED_BOS (128u << 10)

/* Newer than Debian 12's header. */
#define CREATE_DISCARDABLE (1u << 12)
#define PAGE_NOALLOC (1u << 9)

#define CREATE_FLAGS                                                                               \
   (AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_NO_CPU_ACCESS |                      \
    AMDGPU_GEM_CREATE_CPU_GTT_USWC | AMDGPU_GEM_CREATE_VRAM_CLEARED |                              \
    AMDGPU_GEM_CREATE_VM_ALWAYS_VALID | AMDGPU_GEM_CREATE_EXPLICIT_SYNC | CREATE_DISCARDABLE)
#define SPARSE_MAP_FLAGS (AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_PRT)
#define MAP_FLAGS                                                                                  \
   (AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |                  \
    AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_MASK | PAGE_NOALLOC)

static int
create_bo(sim_device *device, int fd, union drm_amdgpu_gem_create *request)
{
   const struct drm_amdgpu_gem_create_in in = request->in;
   const uint64_t domains = AMDGPU_GEM_DOMAIN_CPU | AMDGPU_GEM_DOMAIN_GTT | AMDGPU_GEM_DOMAIN_VRAM;
   if (!in.bo_size || (in.domains & ~domains) || (in.domain_flags & ~(uint64_t)CREATE_FLAGS))
      return -EINVAL;

   /* A buffer is smaller than its heap. One that video memory refuses is tried in the host's. */
   sim_bo *bo = in.bo_size < AMDSIM_GTT_SIZE ? sim_bo_create(&device->heap, fd, in.bo_size) : NULL;
   if (!bo)
      return -ENOMEM;
   bo->always_resident = in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID;
   bo->vendor[AMDSIM_BO_DOMAINS] = in.domains;
   bo->vendor[AMDSIM_BO_FLAGS] = in.domain_flags;

   uint32_t handle = sim_handles_add(&device->bos, bo);
   if (!handle) {
      sim_bo_release(bo);
      return -ENOMEM;
   }
   *request = (union drm_amdgpu_gem_create){.out.handle = handle};
   return 0;
}

static int
get_mmap_offset(const sim_device *device, union drm_amdgpu_gem_mmap *request)
{
   const sim_bo *bo = sim_handles_get(&device->bos, request->in.handle);
   if (!bo)
      return -ENOENT;
   if (bo->vendor[AMDSIM_BO_FLAGS] & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
      return -EPERM;
   request->out.addr_ptr = bo->offset;
   return 0;
}

static int
wait_for_bo(sim_device *device, union drm_amdgpu_gem_wait_idle *request)
{
   const sim_bo *bo = sim_handles_get(&device->bos, request->in.handle);
   if (!bo)
      return -ENOENT;
   uint32_t domain = (uint32_t)bo->vendor[AMDSIM_BO_DOMAINS];
   bool idle = sim_queue_wait(device, bo->last_use, (int64_t)request->in.timeout);
   request->out = (struct drm_amdgpu_gem_wait_idle_out){.status = !idle, .domain = domain};
   return 0;
}

static bool
is_usable_range(uint64_t address, uint64_t size)
{
   uint64_t end = address >= AMDSIM_VA_HIGH_START ? AMDSIM_VA_HIGH_END : AMDSIM_VA_LOW_END;
   return address >= AMDSIM_VA_LOW_START && address < end && size <= end - address;
}

static int
change_mapping(sim_device *device, const struct drm_amdgpu_gem_va *request)
{
   uint32_t flags = request->flags & AMDGPU_VM_PAGE_PRT ? SPARSE_MAP_FLAGS : MAP_FLAGS;
   if (!is_usable_range(request->va_address, request->map_size) || (request->flags & ~flags) ||
       request->operation < AMDGPU_VA_OP_MAP || request->operation > AMDGPU_VA_OP_REPLACE)
      return -EINVAL;
   uint64_t address = sim_address(request->va_address);

   /* The unbound pages of a sparse buffer stay unmapped, so touching one is reported. */
   if (request->operation == AMDGPU_VA_OP_CLEAR || (request->flags & AMDGPU_VM_PAGE_PRT))
      return sim_vm_clear(&device->vm, address, request->map_size);

   sim_bo *bo = sim_handles_get(&device->bos, request->handle);
   if (!bo)
      return -ENOENT;
   if (request->operation == AMDGPU_VA_OP_UNMAP)
      return sim_vm_unmap(&device->vm, address, bo);
   if (request->operation == AMDGPU_VA_OP_REPLACE) {
      int error = sim_vm_clear(&device->vm, address, request->map_size);
      if (error)
         return error;
   }

   unsigned access = (request->flags & AMDGPU_VM_PAGE_READABLE ? SIM_READ : 0) |
                     (request->flags & AMDGPU_VM_PAGE_WRITEABLE ? SIM_WRITE : 0) |
                     (request->flags & AMDGPU_VM_PAGE_EXECUTABLE ? SIM_EXECUTE : 0);
   return sim_vm_map(&device->vm, address, request->map_size, bo, request->offset_in_bo, access);
}

void
amdsim_context_release(void *context)
{
   if (!--((amdsim_context *)context)->references)
      free(context);
}

static int
create_context(amdsim_kernel *kernel, union drm_amdgpu_ctx_out *out)
{
   amdsim_context *context = calloc(1, sizeof(*context));
   out->alloc.ctx_id = context ? sim_handles_add(&kernel->contexts, context) : 0;
   if (!out->alloc.ctx_id) {
      free(context);
      return -ENOMEM;
   }
   context->references = 1;
   return 0;
}

static int
context_operation(amdsim_kernel *kernel, union drm_amdgpu_ctx *request)
{
   const struct drm_amdgpu_ctx_in in = request->in;
   union drm_amdgpu_ctx_out *out = &request->out;
   if (in.flags && in.op != AMDGPU_CTX_OP_SET_STABLE_PSTATE)
      return -EINVAL;
   memset(out, 0, sizeof(*out));
   if (in.op == AMDGPU_CTX_OP_ALLOC_CTX)
      return create_context(kernel, out);

   const amdsim_context *context = sim_handles_get(&kernel->contexts, in.ctx_id);
   if (!context)
      return -EINVAL;
   bool lost = context->lost_at_fence;

   switch (in.op) {
   case AMDGPU_CTX_OP_FREE_CTX:
      amdsim_context_release(sim_handles_take(&kernel->contexts, in.ctx_id));
      return 0;
   case AMDGPU_CTX_OP_QUERY_STATE:
      out->state.reset_status = lost ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET;
      return 0;
   case AMDGPU_CTX_OP_QUERY_STATE2:
      /* The least that Linux says: when killing the waves ends a hang, nobody is called guilty. */
      out->state.flags = lost ? AMDGPU_CTX_QUERY2_FLAGS_RESET : 0;
      return 0;
   case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
   case AMDGPU_CTX_OP_SET_STABLE_PSTATE: return 0; /* there are no clocks to hold */
   default: return -EINVAL;
   }
}

int
amdsim_read_bo_list(const sim_device *device, const struct drm_amdgpu_bo_list_in *request,
                    amdsim_bo_list **list)
{
   if (request->bo_number > MAX_LISTED_BOS ||
       (request->bo_number && request->bo_info_size < sizeof(uint32_t)))
      return -EINVAL;
   amdsim_bo_list *read = malloc(sizeof(*read) + request->bo_number * sizeof(uint32_t));
   if (!read)
      return -ENOMEM;

   const uint8_t *entries = sim_user_pointer(request->bo_info_ptr);
   read->count = request->bo_number;
   for (size_t i = 0; i < read->count; i++) {
      memcpy(&read->handles[i], entries + i * request->bo_info_size, sizeof(uint32_t));
      if (!sim_handles_get(&device->bos, read->handles[i])) {
         free(read);
         return -ENOENT;
      }
   }
   *list = read;
   return 0;
}

static int
bo_list_operation(sim_device *device, union drm_amdgpu_bo_list *request)
{
   amdsim_kernel *kernel = device->vendor;
   if (request->in.operation == AMDGPU_BO_LIST_OP_DESTROY) {
      free(sim_handles_take(&kernel->bo_lists, request->in.list_handle));
      return 0;
   }
   if (request->in.operation != AMDGPU_BO_LIST_OP_CREATE)
      return -ENOTTY;

   amdsim_bo_list *list;
   int error = amdsim_read_bo_list(device, &request->in, &list);
   if (error)
      return error;
   request->out = (struct drm_amdgpu_bo_list_out){sim_handles_add(&kernel->bo_lists, list)};
   if (!request->out.list_handle) {
      free(list);
      return -ENOMEM;
   }
   return 0;
}

static int
amdgpu_ioctl(sim_device *device, int fd, unsigned long request, void *argument)
{
   switch (_IOC_NR(request) - DRM_COMMAND_BASE) {
   case DRM_AMDGPU_GEM_CREATE: return create_bo(device, fd, argument);
   case DRM_AMDGPU_GEM_MMAP: return get_mmap_offset(device, argument);
   case DRM_AMDGPU_GEM_WAIT_IDLE: return wait_for_bo(device, argument);
   case DRM_AMDGPU_GEM_VA: return change_mapping(device, argument);
   case DRM_AMDGPU_CTX: return context_operation(device->vendor, argument);
   case DRM_AMDGPU_BO_LIST: return bo_list_operation(device, argument);
   case DRM_AMDGPU_INFO: return amdsim_ioctl_info(device, argument);
   case DRM_AMDGPU_CS: return amdsim_ioctl_cs(device, argument);
   case DRM_AMDGPU_WAIT_CS: return amdsim_ioctl_wait_cs(device, argument);
   default: return -ENOTTY;
   }
}

static void *
create_kernel(void)
{
   amdsim_kernel *kernel = calloc(1, sizeof(*kernel));
   if (!kernel)
      return NULL;
   kernel->engine = amdsim_engine_create();
   if (!kernel->engine) {
      free(kernel);
      return NULL;
   }
   return kernel;
}

static void
destroy_kernel(void *vendor)
{
   amdsim_kernel *kernel = vendor;
   amdsim_engine_destroy(kernel->engine);
   sim_handles_finish(&kernel->contexts, amdsim_context_release);
   sim_handles_finish(&kernel->bo_lists, free);
   free(kernel);
}

const sim_gpu amdsim_navi21 = {
   .identity = {"gfx1030", 0x1002, AMDSIM_PCI_DEVICE},
   .pci_revision = AMDSIM_PCI_REVISION,
   .driver_name = "amdgpu",
   .driver_description = "AMD GPU",
   .driver_major = 3,
   .driver_minor = 54,
   .create = create_kernel,
   .destroy = destroy_kernel,
   .ioctl = amdgpu_ioctl,
};
