/* The i915 ioctls for buffers and contexts. */
#include "intel/sim/kernel.h"

#include <errno.h>
#include <stdlib.h>

#include "intel/sim/gpus.h"

#define LOCAL_PAGE_SIZE 0x10000u
#define MAX_EXTENSIONS 512

static int
create_bo(sim_device *device, int fd, __u64 *size, __u32 *handle, uint64_t page_size)
{
   if (!*size)
      return -EINVAL;
   if (*size > INTELSIM_MEMORY_SIZE)
      return -E2BIG;
   sim_bo *bo = sim_bo_create(&device->heap, fd, util_align(*size, page_size));
   if (!bo)
      return -ENOMEM;
   bo->vendor[INTELSIM_BO_PAGE_SIZE] = page_size;
   *size = bo->size;
   *handle = sim_handles_add(&device->bos, bo);
   if (!*handle)
      sim_bo_release(bo);
   return *handle ? 0 : -ENOMEM;
}

static int
create_placed_bo(sim_device *device, int fd, struct drm_i915_gem_create_ext *request)
{
   const intelsim_kernel *kernel = device->vendor;
   const struct drm_i915_gem_create_ext_memory_regions *list =
      sim_user_pointer(request->extensions);
   if (list && (list->base.name != I915_GEM_CREATE_EXT_MEMORY_REGIONS ||
                list->base.next_extension || list->pad || !list->num_regions))
      return -EINVAL;

   unsigned classes = 0;
   for (uint32_t i = 0; list && i < list->num_regions; i++) {
      const struct drm_i915_gem_memory_class_instance *regions = sim_user_pointer(list->regions);
      unsigned class = regions[i].memory_class;
      if (class > (unsigned)kernel->dg2 || regions[i].memory_instance || (classes >> class & 1))
         return -EINVAL;
      classes |= 1u << class;
   }
   /* A buffer that must be visible to the host has to be able to fall back on system memory. */
   const unsigned local = 1 << I915_MEMORY_CLASS_DEVICE, system = 1 << I915_MEMORY_CLASS_SYSTEM;
   if (request->flags &&
       (request->flags != I915_GEM_CREATE_EXT_FLAG_NEEDS_CPU_ACCESS || classes != (local | system)))
      return -EINVAL;
   return create_bo(device, fd, &request->size, &request->handle,
                    classes & local ? LOCAL_PAGE_SIZE : SIM_PAGE_SIZE);
}

static int
get_mmap_offset(const sim_device *device, struct drm_i915_gem_mmap_offset *request)
{
   const intelsim_kernel *kernel = device->vendor;
   const sim_bo *bo = sim_handles_get(&device->bos, request->handle);
   if (request->flags > I915_MMAP_OFFSET_FIXED || request->extensions)
      return -EINVAL;
   if (!bo)
      return -ENOENT;
   /* On a discrete card the placement decides the caching mode. */
   if ((request->flags == I915_MMAP_OFFSET_FIXED) != kernel->dg2)
      return -ENODEV;
   request->offset = bo->offset;
   return 0;
}

static int
wait_for_bo(sim_device *device, struct drm_i915_gem_wait *request)
{
   const sim_bo *bo = sim_handles_get(&device->bos, request->bo_handle);
   if (request->flags)
      return -EINVAL;
   if (!bo)
      return -ENOENT;
   int64_t now = sim_now_ns();
   bool forever = request->timeout_ns < 0 || request->timeout_ns > INT64_MAX - now;
   int64_t deadline = forever ? -1 : now + request->timeout_ns;
   bool idle = sim_queue_wait(device, bo->last_use, deadline);
   int64_t left = deadline - sim_now_ns();
   if (!forever)
      request->timeout_ns = MAX2(left, 0);
   return idle ? 0 : -ETIME;
}

static int
is_bo_busy(const sim_device *device, struct drm_i915_gem_busy *request)
{
   const sim_bo *bo = sim_handles_get(&device->bos, request->handle);
   if (!bo)
      return -ENOENT;
   request->busy = bo->last_use > device->finished;
   return 0;
}

/* There are no caches, so the mode has no effect. */
static int
set_caching(const sim_device *device, const uint32_t *handle)
{
   const intelsim_kernel *kernel = device->vendor;
   if (kernel->dg2)
      return -ENODEV;
   return sim_handles_get(&device->bos, *handle) ? 0 : -ENOENT;
}

intelsim_context *
intelsim_find_context(const intelsim_kernel *kernel, uint32_t id)
{
   return id ? sim_handles_get(&kernel->contexts, id) : kernel->default_context;
}

static intelsim_context *
new_context(void)
{
   intelsim_context *context = calloc(1, sizeof(*context));
   if (context)
      context->references = 1;
   return context;
}

void
intelsim_context_release(void *object)
{
   intelsim_context *context = object;
   if (--context->references)
      return;
   for (unsigned i = 0; i < INTELSIM_MAX_ENGINES; i++)
      free(context->states[i]);
   free(context);
}

static int
set_engines(intelsim_context *context, const struct drm_i915_gem_context_param *param)
{
   const struct i915_context_param_engines *map = sim_user_pointer(param->value);
   size_t count = (param->size - sizeof(*map)) / sizeof(map->engines[0]);
   if (context->has_engine_map || param->size < sizeof(*map) || count > INTELSIM_MAX_ENGINES ||
       map->extensions)
      return -EINVAL;
   for (size_t i = 0; i < count; i++) {
      if (map->engines[i].engine_class != I915_ENGINE_CLASS_RENDER ||
          map->engines[i].engine_instance)
         return -ENOENT;
   }
   context->has_engine_map = true;
   context->engine_count = (unsigned)count;
   return 0;
}

static int
set_context_param(const intelsim_kernel *kernel, intelsim_context *context,
                  const struct drm_i915_gem_context_param *param)
{
   if (!context)
      return -ENOENT;
   bool is_engines = param->param == I915_CONTEXT_PARAM_ENGINES;
   if ((param->size && !is_engines) ||
       (context->in_use && (is_engines || param->param == I915_CONTEXT_PARAM_VM)))
      return -EINVAL;

   switch (param->param) {
   case I915_CONTEXT_PARAM_ENGINES: return set_engines(context, param);
   case I915_CONTEXT_PARAM_VM:
      return sim_handles_get(&kernel->address_spaces, (uint32_t)param->value) ? 0 : -ENOENT;
   case I915_CONTEXT_PARAM_PRIORITY: return (int64_t)param->value > 0 ? -EPERM : 0;
   case I915_CONTEXT_PARAM_RECOVERABLE: context->unrecoverable = !param->value; return 0;
   case I915_CONTEXT_PARAM_PERSISTENCE: return 0;
   case I915_CONTEXT_PARAM_PROTECTED_CONTENT: return param->value ? -ENODEV : 0;
   default: return -EINVAL;
   }
}

static int
get_context_param(const intelsim_kernel *kernel, struct drm_i915_gem_context_param *param)
{
   if (!intelsim_find_context(kernel, param->ctx_id))
      return -ENOENT;
   if (param->param != I915_CONTEXT_PARAM_GTT_SIZE)
      return -EINVAL;
   param->value = UINT64_C(1) << SIM_ADDRESS_BITS;
   return 0;
}

/* The older request is the first two words of the newer. */
static int
create_context(intelsim_kernel *kernel, struct drm_i915_gem_context_create_ext *request)
{
   if (request->flags & I915_CONTEXT_CREATE_FLAGS_UNKNOWN)
      return -EINVAL;
   intelsim_context *context = new_context();
   if (!context)
      return -ENOMEM;

   int error = 0;
   uint64_t next =
      request->flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS ? request->extensions : 0;
   for (unsigned i = 0; next && !error; i++) {
      const struct drm_i915_gem_context_create_ext_setparam *extension = sim_user_pointer(next);
      if (i == MAX_EXTENSIONS || extension->base.name != I915_CONTEXT_CREATE_EXT_SETPARAM)
         error = -EINVAL;
      else
         error = set_context_param(kernel, context, &extension->param);
      next = extension->base.next_extension;
   }
   if (!error) {
      request->ctx_id = sim_handles_add(&kernel->contexts, context);
      error = request->ctx_id ? 0 : -ENOMEM;
   }
   if (error)
      intelsim_context_release(context);
   return error;
}

static int
destroy_context(intelsim_kernel *kernel, const struct drm_i915_gem_context_destroy *request)
{
   if (request->pad)
      return -EINVAL;
   intelsim_context *context = sim_handles_take(&kernel->contexts, request->ctx_id);
   if (!context)
      return -ENOENT;
   intelsim_context_release(context);
   return 0;
}

static int
get_reset_stats(const intelsim_kernel *kernel, struct drm_i915_reset_stats *request)
{
   const intelsim_context *context = intelsim_find_context(kernel, request->ctx_id);
   if (request->flags || request->pad)
      return -EINVAL;
   if (!context)
      return -ENOENT;
   *request = (struct drm_i915_reset_stats){.ctx_id = request->ctx_id};
   request->batch_active = context->lost;
   return 0;
}

static int
read_register(struct drm_i915_reg_read *request)
{
   if ((request->offset & ~(uint64_t)I915_REG_READ_8B_WA) != INTELSIM_TIMESTAMP)
      return -EINVAL;
   request->val = intelsim_timestamp();
   return 0;
}

/* A job reaches only the buffers that it lists, so an address space is no more than its name. */
static int
create_address_space(intelsim_kernel *kernel, struct drm_i915_gem_vm_control *request)
{
   request->vm_id = sim_handles_add(&kernel->address_spaces, kernel);
   return request->vm_id ? 0 : -ENOMEM;
}

static int
destroy_address_space(intelsim_kernel *kernel, const struct drm_i915_gem_vm_control *request)
{
   return sim_handles_take(&kernel->address_spaces, request->vm_id) ? 0 : -ENOENT;
}

static int
i915_ioctl(sim_device *device, int fd, unsigned long request, void *argument)
{
   intelsim_kernel *kernel = device->vendor;
   struct drm_i915_gem_create *create = argument;
   struct drm_i915_gem_context_param *param = argument;

   switch (_IOC_NR(request) - DRM_COMMAND_BASE) {
   case DRM_I915_GETPARAM: return intelsim_ioctl_getparam(device, argument);
   case DRM_I915_QUERY: return intelsim_ioctl_query(device, argument);
   case DRM_I915_GEM_EXECBUFFER2: return intelsim_ioctl_execbuffer(device, argument);
   case DRM_I915_GEM_CREATE:
      return create_bo(device, fd, &create->size, &create->handle, SIM_PAGE_SIZE);
   case DRM_I915_GEM_CREATE_EXT: return create_placed_bo(device, fd, argument);
   case DRM_I915_GEM_MMAP_GTT: /* its number with a larger structure is MMAP_OFFSET */
      return request == DRM_IOCTL_I915_GEM_MMAP_OFFSET ? get_mmap_offset(device, argument)
                                                       : -ENODEV;
   case DRM_I915_GEM_WAIT: return wait_for_bo(device, argument);
   case DRM_I915_GEM_BUSY: return is_bo_busy(device, argument);
   case DRM_I915_GEM_SET_CACHING:
   case DRM_I915_GEM_SET_DOMAIN: return set_caching(device, argument);
   case DRM_I915_GEM_GET_TILING:
   case DRM_I915_GEM_SET_TILING: return -EOPNOTSUPP; /* as on any GPU without fence registers */
   case DRM_I915_GEM_USERPTR: return -ENODEV;
   case DRM_I915_GEM_GET_APERTURE:
      *(struct drm_i915_gem_get_aperture *)argument =
         (struct drm_i915_gem_get_aperture){UINT64_C(4) << 30, UINT64_C(4) << 30};
      return 0;
   case DRM_I915_GEM_CONTEXT_CREATE: return create_context(kernel, argument);
   case DRM_I915_GEM_CONTEXT_DESTROY: return destroy_context(kernel, argument);
   case DRM_I915_GEM_CONTEXT_GETPARAM: return get_context_param(kernel, param);
   case DRM_I915_GEM_CONTEXT_SETPARAM:
      return set_context_param(kernel, intelsim_find_context(kernel, param->ctx_id), param);
   case DRM_I915_GET_RESET_STATS: return get_reset_stats(kernel, argument);
   case DRM_I915_REG_READ: return read_register(argument);
   case DRM_I915_GEM_VM_CREATE: return create_address_space(kernel, argument);
   case DRM_I915_GEM_VM_DESTROY: return destroy_address_space(kernel, argument);
   case DRM_I915_PERF_OPEN:
   case DRM_I915_PERF_REMOVE_CONFIG: return -ENODEV;
   default: return -ENOTTY;
   }
}

static void
forget_address_space(void *object)
{
   (void)object;
}

static void
destroy_kernel(void *vendor)
{
   intelsim_kernel *kernel = vendor;
   if (kernel->engine)
      intelsim_engine_destroy(kernel->engine);
   if (kernel->default_context)
      intelsim_context_release(kernel->default_context);
   sim_handles_finish(&kernel->contexts, intelsim_context_release);
   sim_handles_finish(&kernel->address_spaces, forget_address_space);
   free(kernel);
}

static intelsim_kernel *
create_kernel(bool dg2)
{
   intelsim_kernel *kernel = calloc(1, sizeof(*kernel));
   if (!kernel)
      return NULL;
   kernel->dg2 = dg2;
   kernel->default_context = new_context();
   kernel->engine = intelsim_engine_create();
   if (!kernel->default_context || !kernel->engine) {
      destroy_kernel(kernel);
      return NULL;
   }
   return kernel;
}

static void *
create_tgl(void)
{
   return create_kernel(false);
}

static void *
create_dg2(void)
{
   return create_kernel(true);
}

#define I915_GPU(target, pci_device, revision)                                                     \
   {                                                                                               \
      .identity = {#target, 0x8086, pci_device}, .pci_revision = (revision),                       \
      .driver_name = "i915", .driver_description = "Intel Graphics", .driver_major = 1,            \
      .driver_minor = 6, .create = create_##target, .destroy = destroy_kernel,                     \
      .ioctl = i915_ioctl,                                                                         \
   }

const sim_gpu intelsim_tgl = I915_GPU(tgl, 0x9a49, 1);
const sim_gpu intelsim_dg2 = I915_GPU(dg2, 0x56a0, 8);
