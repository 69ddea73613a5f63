/* The asahi kernel interface: what the GPU is, its buffers, and whether it is lost. */
#include <unistd.h>

#include "asahi/hal/agx_image.h"
#include "asahi/hal/agx_render.h"

#define USC_RANGE (UINT64_C(1) << 32)
#define KERNEL_RANGE (UINT64_C(32) << 30)

static bool
get_parameters(const hal_gpu *gpu, int fd, agx_kernel_parameters *parameters, util_error *error)
{
   agx_kernel_get_parameters request = {.pointer = (uintptr_t)parameters,
                                        .size = sizeof(*parameters)};
   return hal_call_kernel(gpu, fd, AGX_IOCTL_GET_PARAMS, "AGX_IOCTL_GET_PARAMS", &request, error);
}

static uint64_t
kernel_start(const agx_kernel_parameters *parameters)
{
   return parameters->address_end - MAX2(parameters->min_kernel_size, KERNEL_RANGE);
}

static bool
agx_describe(hal_gpu *gpu, int fd, unsigned kernel_minor_version, util_error *error)
{
   agx_kernel_parameters parameters = {0};
   if (!get_parameters(gpu, fd, &parameters, error))
      return false;
   /* Chips with several clusters need other code to keep them coherent. */
   if (parameters.generation != 13 || parameters.variant != 'G')
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED, "%s: Apple G%u%c is not a G13G (M1)",
                            gpu->path, parameters.generation, (char)parameters.variant);

   gpu->name = "Apple M1";
   gpu->target = &agx_target_g13;
   gpu->pci_device = (uint16_t)parameters.chip;
   gpu->integrated = true;
   gpu->system_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;

   /* Nothing lies in the first 4 GiB, so an address that has lost its high word faults. */
   uint64_t usc_base = util_align(MAX2(parameters.address_start, 1), USC_RANGE);
   uint64_t rest = usc_base + USC_RANGE;
   gpu->addresses[HAL_ZONE_NEAR] = (util_range){usc_base, USC_RANGE};
   gpu->addresses[HAL_ZONE_ANY] = (util_range){rest, kernel_start(&parameters) - rest};
   gpu->page_size = AGX_PAGE_SIZE;
   gpu->max_buffer_range = INT32_MAX;
   gpu->code_alignment = AGX_CODE_ALIGNMENT;
   gpu->code_prefetch = 0x800;
   gpu->compute_units = (uint32_t)__builtin_popcountll(parameters.core_masks[0]);
   gpu->features = HAL_FEATURE_POLYGON_MODES | HAL_FEATURE_WIDE_LINES | HAL_FEATURE_LARGE_POINTS |
                   HAL_FEATURE_LOGIC_OP | HAL_FEATURE_CLIP_DISTANCE | HAL_FEATURE_DEPTH_CLAMP |
                   HAL_FEATURE_DEPTH_BIAS_CLAMP | HAL_FEATURE_CUBE_ARRAYS | HAL_FEATURE_ANISOTROPY |
                   HAL_FEATURE_VERTEX_STORES | HAL_FEATURE_SAMPLE_SHADING |
                   HAL_FEATURE_DUAL_SOURCE_BLEND | HAL_FEATURE_ALPHA_TO_ONE |
                   HAL_FEATURE_INDIRECT_COUNT | HAL_FEATURE_LAST_VERTEX_PROVOKES |
                   HAL_FEATURE_BRESENHAM_LINES | HAL_FEATURE_LAYER_OUTPUT | HAL_FEATURE_MIN_LOD;
   gpu->sample_counts = 1 | 2 | 4;
   gpu->occlusion_counters = 1;
   gpu->timestamp_bits = 64;
   gpu->timestamp_period = 1e9f / (float)parameters.timestamp_hz;
   return true;
}

static bool
create_queue(agx_device *device, util_error *error)
{
   hal_device *base = &device->base;
   agx_kernel_vm_create vm = {kernel_start(&device->parameters), device->parameters.address_end};
   if (!hal_ioctl(base, AGX_IOCTL_VM_CREATE, &vm, error))
      return false;
   device->vm = vm.vm;

   agx_kernel_queue_create queue = {.vm = vm.vm,
                                    .priority = AGX_PRIORITY_MEDIUM,
                                    .usc_base = base->gpu.addresses[HAL_ZONE_NEAR].start};
   bool created = hal_ioctl(base, AGX_IOCTL_QUEUE_CREATE, &queue, error);
   device->queue = queue.queue;
   return created;
}

/* A fetch obeys its sampler's limits on the level, and beyond the edge reads its border. */
static bool
create_sampler_heap(agx_device *device, util_error *error)
{
   const hal_sampler fetches = {.wrap = {HAL_WRAP_BORDER, HAL_WRAP_BORDER, HAL_WRAP_BORDER},
                                .max_lod = INFINITY};
   agx_sampler_descriptor unused;
   return hal_block_create(&device->base, HAL_HEAP_UPLOAD, sizeof(device->samplers),
                           &device->sampler_heap, error) &&
          agx_write_sampler_descriptor(&device->base, &fetches, &unused, error);
}

static bool
agx_device_init(hal_device *base, util_error *error)
{
   agx_device *device = agx_device_from_hal(base);
   hal_cmd_init(&device->idle, base);
   pthread_mutex_init(&device->sampler_lock, NULL);
   if (!get_parameters(&base->gpu, base->fd, &device->parameters, error) ||
       !create_queue(device, error) || !create_sampler_heap(device, error) ||
       !hal_block_create(base, HAL_HEAP_CODE, AGX_MAX_HELPER_BYTES, &device->stack_helper, error) ||
       !hal_block_create(base, HAL_HEAP_SIGNALS, sizeof(uint32_t), &device->commands_run, error))
      return false;
   agx_write_stack_helper(device->stack_helper.map);
   memset(device->commands_run.map, 0, sizeof(uint32_t));
   return hal_timeline_create(base, 0, &device->commands_retired, error);
}

/* The queue and the address space go when the file is closed. */
static void
agx_device_finish(hal_device *base)
{
   agx_device *device = agx_device_from_hal(base);
   hal_cmd_finish(&device->idle);
   hal_block_destroy(base, &device->sampler_heap);
   pthread_mutex_destroy(&device->sampler_lock);
   hal_block_destroy(base, &device->stack_helper);
   hal_block_destroy(base, &device->commands_run);
   hal_timeline_destroy(base, device->commands_retired);
}

/* The timeline is read first, since both counts may be rising. */
static bool
agx_device_check_lost(hal_device *base)
{
   agx_device *device = agx_device_from_hal(base);
   uint64_t retired;
   if (!hal_timeline_read(base, device->commands_retired, &retired, NULL))
      return true;
   uint32_t run = atomic_load((atomic_uint *)device->commands_run.map);
   return (int32_t)((uint32_t)retired - run) > 0;
}

static bool
change_binding(hal_device *device, agx_kernel_binding binding, util_error *error)
{
   agx_kernel_vm_bind bind = {.vm = agx_device_from_hal(device)->vm,
                              .count = 1,
                              .stride = sizeof(binding),
                              .bindings = (uintptr_t)&binding};
   return hal_ioctl(device, AGX_IOCTL_VM_BIND, &bind, error);
}

static bool
agx_bo_unbind(hal_device *device, const hal_bo *bo)
{
   agx_kernel_bind_object unbind = {.operation = AGX_OBJECT_UNBIND, .object = bo->vendor_handle};
   if (bo->vendor_handle)
      hal_ioctl(device, AGX_IOCTL_GEM_BIND_OBJECT, &unbind, NULL);
   return change_binding(
      device, (agx_kernel_binding){AGX_BIND_REMOVE, .size = bo->size, .address = bo->address},
      NULL);
}

/* The kernel clears all new memory. */
static bool
agx_bo_create(hal_device *device, hal_bo *bo, uint32_t flags, util_error *error)
{
   bool signals = flags & HAL_MEMORY_GPU_UNCACHED;
   agx_kernel_gem_create create = {
      .size = bo->size,
      .flags = (flags & HAL_MEMORY_HOST_CACHED ? AGX_GEM_WRITE_BACK : 0) |
               (signals ? 0 : AGX_GEM_PRIVATE),
      .vm = signals ? 0 : agx_device_from_hal(device)->vm,
   };
   if (!hal_ioctl(device, AGX_IOCTL_GEM_CREATE, &create, error))
      return false;
   bo->handle = create.handle;

   uint32_t access = AGX_BIND_READ | (flags & HAL_MEMORY_GPU_READ_ONLY ? 0 : AGX_BIND_WRITE);
   return change_binding(device, (agx_kernel_binding){access, bo->handle, 0, bo->size, bo->address},
                         error);
}

static bool
agx_bo_map_offset(hal_device *device, const hal_bo *bo, uint64_t *offset, util_error *error)
{
   agx_kernel_map_offset map = {.handle = bo->handle};
   if (!hal_ioctl(device, AGX_IOCTL_GEM_MMAP_OFFSET, &map, error))
      return false;
   *offset = map.offset;
   return true;
}

static const hal_graphics_backend graphics = {
   .clears_on_load = agx_clears_on_load,
   .lay_out_surface = agx_lay_out_surface,
   .expose_blocks = agx_expose_blocks,
   .write_sampled_descriptor = agx_write_sampled_descriptor,
   .write_storage_descriptor = agx_write_storage_descriptor,
   .write_vertex_descriptor = agx_write_vertex_descriptor,
   .begin_pass = agx_begin_pass,
   .end_pass = agx_end_pass,
   .draw = agx_draw,
};

const hal_backend agx_hal_backend = {
   .kernel_driver = "asahi",
   .kernel_major_version = 0,
   .pci_vendor = 0x106b,
   .platform_prefix = "apple,agx",
   .device_size = sizeof(agx_device),
   .describe = agx_describe,
   .device_init = agx_device_init,
   .device_finish = agx_device_finish,
   .device_check_lost = agx_device_check_lost,
   .bo_create = agx_bo_create,
   .bo_unbind = agx_bo_unbind,
   .bo_map_offset = agx_bo_map_offset,
   .write_buffer_descriptor = agx_write_buffer_descriptor,
   .write_dynamic_buffer_descriptor = agx_write_buffer_descriptor,
   .write_texel_buffer_descriptor = agx_write_texel_buffer_descriptor,
   .write_sampler_descriptor = agx_write_sampler_descriptor,
   .release_sampler_descriptor = agx_release_sampler_descriptor,
   .format_uses = agx_format_uses,
   .submit = agx_submit,
   .cmd_end = agx_cmd_end,
   .cmd_before_append = agx_cmd_close_launches,
   .cmd_dispatch = agx_cmd_dispatch,
   .cmd_copy = hal_copy_with_shader,
   .cmd_fill = hal_fill_with_shader,
   .cmd_copy_if = hal_copy_if_with_shader,
   .cmd_write_word = agx_cmd_write_word,
   .cmd_write_timestamp = agx_cmd_end_segment,
   .graphics = &graphics,
};
