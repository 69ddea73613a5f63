/* The asahi ioctls other than submission. Unknown flags and non-zero padding are refused. */
#include "asahi/sim/kernel.h"

#include <errno.h>
#include <stdlib.h>

#include "asahi/sim/g13.h"

#define APPLE_VENDOR_ID 0x106b
#define CHIP_ID 0x8103
#define VM_START UINT64_C(0x4000)
#define VM_END UINT64_C(0x7fffff8000)
#define KERNEL_MIN_SIZE UINT64_C(0x20000000)
#define TIMESTAMP_RANGE (UINT64_C(64) << 20) /* on Linux, for all processes together */
#define MAX_USER_PRIORITY 1

bool
agxsim_read_structure(void *to, size_t size, const void *from, size_t given)
{
   memset(to, 0, size);
   memcpy(to, from, MIN2(size, given));
   for (size_t i = size; i < given; i++) {
      if (((const uint8_t *)from)[i])
         return false;
   }
   return true;
}

/* Soft faults are not offered, so that every stray access is reported. */
static int
get_params(sim_device *device, void *argument)
{
   static const asahi_params params = {
      .generation = 13,
      .variant = 'G',
      .revision = 0x11,
      .chip = CHIP_ID,
      .dies = 1,
      .clusters = 1,
      .cores_per_cluster = AGXSIM_CORES,
      .max_khz = 1278000,
      .core_masks = {(1u << AGXSIM_CORES) - 1},
      .vm_start = VM_START,
      .vm_end = VM_END,
      .vm_kernel_min_size = KERNEL_MIN_SIZE,
      .max_commands = AGXSIM_MAX_COMMANDS,
      .max_attachments = AGXSIM_MAX_ATTACHMENTS,
      .timestamp_hz = SIM_NS_PER_SECOND,
   };
   const asahi_get_params *request = argument;
   if (request->group || request->pad)
      return -EINVAL;
   if (!request->pointer)
      return -EFAULT;
   memcpy(sim_user_pointer(request->pointer), &params, MIN2(request->size, sizeof(params)));
   return 0;
}

static int
get_time(sim_device *device, void *argument)
{
   asahi_get_time *request = argument;
   request->time = (uint64_t)sim_now_ns();
   return request->flags ? -EINVAL : 0;
}

static bool
is_vm(const sim_device *device, uint32_t id)
{
   const agxsim_kernel *kernel = device->vendor;
   return id && id == kernel->vm;
}

static int
create_vm(sim_device *device, void *argument)
{
   agxsim_kernel *kernel = device->vendor;
   asahi_vm_create *request = argument;
   uint64_t start = request->kernel_start, end = request->kernel_end;
   if (request->pad || start < VM_START || end > VM_END || end < start ||
       end - start < KERNEL_MIN_SIZE || (start | end) % ASAHI_PAGE_SIZE)
      return -EINVAL;
   if (kernel->vm) {
      sim_report("g13: a second address space on one descriptor is not simulated");
      return -ENOSPC;
   }
   kernel->kernel_start = start;
   kernel->kernel_end = end;
   request->vm = kernel->vm = ++kernel->last_vm;
   return 0;
}

static int
destroy_vm(sim_device *device, void *argument)
{
   agxsim_kernel *kernel = device->vendor;
   const asahi_destroy *request = argument;
   if (request->pad)
      return -EINVAL;
   if (!is_vm(device, request->id))
      return -ENOENT;
   kernel->vm = 0;
   return sim_vm_clear(&device->vm, 0, VM_END);
}

static int
apply_bind(sim_device *device, const asahi_bind *bind)
{
   const agxsim_kernel *kernel = device->vendor;
   uint64_t address = bind->address, size = bind->size;
   if ((address | size | bind->offset) % ASAHI_PAGE_SIZE || !size || address < VM_START ||
       address > VM_END || size > VM_END - address ||
       (address < kernel->kernel_end && address + size > kernel->kernel_start))
      return -EINVAL;
   if (bind->flags & ASAHI_BIND_UNBIND) {
      bool plain = bind->flags == ASAHI_BIND_UNBIND && !bind->handle && !bind->offset;
      return plain ? sim_vm_clear(&device->vm, address, size) : -EINVAL;
   }

   unsigned access = (bind->flags & ASAHI_BIND_READ ? SIM_READ : 0) |
                     (bind->flags & ASAHI_BIND_WRITE ? SIM_WRITE : 0);
   uint64_t step = bind->flags & ASAHI_BIND_SINGLE_PAGE ? ASAHI_PAGE_SIZE : size;
   sim_bo *bo = sim_handles_get(&device->bos, bind->handle);
   if (!bo)
      return -ENOENT;
   if (!access || bind->flags >= 2 * ASAHI_BIND_SINGLE_PAGE || bind->offset > bo->size ||
       step > bo->size - bind->offset)
      return -EINVAL;

   int error = sim_vm_clear(&device->vm, address, size);
   for (uint64_t done = 0; !error && done < size; done += step)
      error = sim_vm_map(&device->vm, address + done, step, bo, bind->offset, access);
   return error;
}

static int
bind_vm(sim_device *device, void *argument)
{
   const asahi_vm_bind *request = argument;
   const uint8_t *binds = sim_user_pointer(request->binds);
   if (request->pad || !request->stride)
      return -EINVAL;
   if (!is_vm(device, request->vm))
      return -ENOENT;
   if (request->count && !binds)
      return -EFAULT;

   int error = 0;
   for (size_t i = 0; !error && i < request->count; i++) {
      asahi_bind bind;
      bool ok =
         agxsim_read_structure(&bind, sizeof(bind), binds + i * request->stride, request->stride);
      error = ok ? apply_bind(device, &bind) : -EINVAL;
   }
   return error;
}

static int
create_bo(sim_device *device, int fd, asahi_gem_create *request)
{
   bool private = request->flags & ASAHI_GEM_VM_PRIVATE;
   if (request->pad || request->flags & ~(ASAHI_GEM_WRITEBACK | ASAHI_GEM_VM_PRIVATE) ||
       !request->size || request->size > VM_END || (!private && request->vm))
      return -EINVAL;
   if (private && !is_vm(device, request->vm))
      return -ENOENT;

   sim_bo *bo = sim_bo_create(&device->heap, fd, util_align(request->size, ASAHI_PAGE_SIZE));
   if (!bo)
      return -ENOMEM;
   bo->always_resident = true;
   request->handle = sim_handles_add(&device->bos, bo);
   if (!request->handle)
      sim_bo_release(bo);
   return request->handle ? 0 : -ENOMEM;
}

static int
get_mmap_offset(sim_device *device, void *argument)
{
   asahi_mmap_offset *request = argument;
   const sim_bo *bo = sim_handles_get(&device->bos, request->handle);
   if (request->flags)
      return -EINVAL;
   if (!bo)
      return -ENOENT;
   request->offset = bo->offset;
   return 0;
}

static void
free_object(void *pointer)
{
   agxsim_object *object = pointer;
   sim_bo_release(object->bo);
   free(object);
}

static int
unbind_object(agxsim_kernel *kernel, const asahi_bind_object *request)
{
   if (request->flags || request->handle || request->offset || request->size)
      return -EINVAL;
   agxsim_object *object = sim_handles_take(&kernel->objects, request->object);
   if (!object)
      return -ENOENT;
   kernel->object_bytes -= object->size;
   free_object(object);
   return 0;
}

static int
bind_object(sim_device *device, void *argument)
{
   agxsim_kernel *kernel = device->vendor;
   asahi_bind_object *request = argument;
   if (request->pad || request->vm || request->unbind > 1)
      return -EINVAL;
   if (request->unbind)
      return unbind_object(kernel, request);

   sim_bo *bo = sim_handles_get(&device->bos, request->handle);
   if (!bo)
      return -ENOENT;
   if (request->flags != ASAHI_OBJECT_TIMESTAMPS || !request->size ||
       (request->offset | request->size) % ASAHI_PAGE_SIZE || request->offset > bo->size ||
       request->size > bo->size - request->offset)
      return -EINVAL;
   if (request->size > TIMESTAMP_RANGE - kernel->object_bytes)
      return -ENOSPC;

   agxsim_object *object = malloc(sizeof(*object));
   request->object = object ? sim_handles_add(&kernel->objects, object) : 0;
   if (!request->object) {
      free(object);
      return -ENOMEM;
   }
   *object = (agxsim_object){bo, request->offset, request->size};
   kernel->object_bytes += request->size;
   bo->references++;
   return 0;
}

void
agxsim_queue_release(void *queue)
{
   if (!--((agxsim_queue *)queue)->references)
      free(queue);
}

static int
create_queue(sim_device *device, void *argument)
{
   agxsim_kernel *kernel = device->vendor;
   asahi_queue_create *request = argument;
   if (request->flags || request->priority > MAX_USER_PRIORITY || (uint32_t)request->usc_base)
      return -EINVAL;
   if (!is_vm(device, request->vm))
      return -ENOENT;

   agxsim_queue *queue = malloc(sizeof(*queue));
   request->queue = queue ? sim_handles_add(&kernel->queues, queue) : 0;
   if (!request->queue) {
      free(queue);
      return -ENOMEM;
   }
   *queue = (agxsim_queue){.usc_base = request->usc_base, .references = 1};
   return 0;
}

static int
destroy_queue(sim_device *device, void *argument)
{
   agxsim_kernel *kernel = device->vendor;
   const asahi_destroy *request = argument;
   if (request->pad)
      return -EINVAL;
   agxsim_queue *queue = sim_handles_take(&kernel->queues, request->id);
   if (!queue)
      return -ENOENT;
   agxsim_queue_release(queue);
   return 0;
}

static int
handle_ioctl(sim_device *device, int fd, unsigned long request, void *argument)
{
   static const struct {
      size_t size;
      bool answers;
      int (*handle)(sim_device *device, void *argument);
   } ioctls[] = {
      [ASAHI_GET_PARAMS] = {sizeof(asahi_get_params), false, get_params},
      [ASAHI_GET_TIME] = {sizeof(asahi_get_time), true, get_time},
      [ASAHI_VM_CREATE] = {sizeof(asahi_vm_create), true, create_vm},
      [ASAHI_VM_DESTROY] = {sizeof(asahi_destroy), false, destroy_vm},
      [ASAHI_VM_BIND] = {sizeof(asahi_vm_bind), false, bind_vm},
      [ASAHI_GEM_CREATE] = {sizeof(asahi_gem_create), true, NULL},
      [ASAHI_GEM_MMAP_OFFSET] = {sizeof(asahi_mmap_offset), true, get_mmap_offset},
      [ASAHI_GEM_BIND_OBJECT] = {sizeof(asahi_bind_object), true, bind_object},
      [ASAHI_QUEUE_CREATE] = {sizeof(asahi_queue_create), true, create_queue},
      [ASAHI_QUEUE_DESTROY] = {sizeof(asahi_destroy), false, destroy_queue},
      [ASAHI_SUBMIT] = {sizeof(asahi_submit), false, agxsim_ioctl_submit},
   };
   unsigned number = _IOC_NR(request) - DRM_COMMAND_BASE;
   if (number >= ARRAY_SIZE(ioctls))
      return -ENOTTY;

   /* Linux copies only what the request's size and direction name. */
   unsigned direction = _IOC_WRITE | (ioctls[number].answers ? _IOC_READ : 0);
   if (_IOC_SIZE(request) < ioctls[number].size || (_IOC_DIR(request) & direction) != direction)
      return -EINVAL;
   return number == ASAHI_GEM_CREATE ? create_bo(device, fd, argument)
                                     : ioctls[number].handle(device, argument);
}

static void *
create_kernel(void)
{
   agxsim_kernel *kernel = calloc(1, sizeof(*kernel));
   if (kernel)
      kernel->engine.budget = sim_instruction_budget();
   return kernel;
}

static void
destroy_kernel(void *vendor)
{
   agxsim_kernel *kernel = vendor;
   sim_handles_finish(&kernel->queues, agxsim_queue_release);
   sim_handles_finish(&kernel->objects, free_object);
   agxsim_engine_finish(&kernel->engine);
   free(kernel);
}

const sim_gpu agxsim_g13 = {
   .identity = {"g13", APPLE_VENDOR_ID, CHIP_ID, "apple,agx-t8103"},
   .driver_name = "asahi",
   .driver_description = "Apple AGX Graphics",
   .create = create_kernel,
   .destroy = destroy_kernel,
   .ioctl = handle_ioctl,
};
