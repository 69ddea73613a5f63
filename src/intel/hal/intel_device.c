/* The i915 kernel interface: what the GPU is, its buffers, and whether it is lost. */
#include "intel/hal/intel_device.h"

#include <i915_drm.h>
#include <inttypes.h>
#include <stdlib.h>

#define NEAR_ZONE_END (UINT64_C(0xfffff) << 12) /* the most that a base address's size can say */
#define FIRST_FAR_ADDRESS (UINT64_C(1) << 32)
#define END_OF_ADDRESSES (UINT64_C(1) << 47) /* higher ones would need sign extension */

#define GRAPHICS_FEATURES                                                                          \
   (HAL_FEATURE_POLYGON_MODES | HAL_FEATURE_WIDE_LINES | HAL_FEATURE_LARGE_POINTS |                \
    HAL_FEATURE_LOGIC_OP | HAL_FEATURE_CLIP_DISTANCE | HAL_FEATURE_CULL_DISTANCE |                 \
    HAL_FEATURE_DEPTH_CLAMP | HAL_FEATURE_DEPTH_BIAS_CLAMP | HAL_FEATURE_DEPTH_BOUNDS |            \
    HAL_FEATURE_CUBE_ARRAYS | HAL_FEATURE_ANISOTROPY | HAL_FEATURE_GATHER_OFFSETS |                \
    HAL_FEATURE_VERTEX_STORES | HAL_FEATURE_SAMPLE_SHADING | HAL_FEATURE_DUAL_SOURCE_BLEND |       \
    HAL_FEATURE_ALPHA_TO_ONE | HAL_FEATURE_INDIRECT_COUNT | HAL_FEATURE_LAST_VERTEX_PROVOKES |     \
    HAL_FEATURE_BRESENHAM_LINES | HAL_FEATURE_LAYER_OUTPUT)

static const uint16_t tgl_ids[] = {0x9a40, 0x9a49, 0x9a59, 0x9a60, 0x9a68, 0x9a70,
                                   0x9a78, 0x9ac0, 0x9ac9, 0x9ad9, 0x9af8};

static bool
is_tgl_id(uint16_t id)
{
   for (size_t i = 0; i < ARRAY_SIZE(tgl_ids); i++) {
      if (tgl_ids[i] == id)
         return true;
   }
   return false;
}

/* The data centre cards that follow these have errata of their own. */
static bool
is_dg2_id(uint16_t id)
{
   return (id >= 0x5690 && id <= 0x5697) || (id >= 0x56a0 && id <= 0x56a6) ||
          (id >= 0x56b0 && id <= 0x56b3) || (id >= 0x56ba && id <= 0x56bf);
}

static bool
identify(hal_gpu *gpu, util_error *error)
{
   uint16_t id = gpu->pci_device;
   if (is_tgl_id(id)) {
      gpu->name = "Intel Tiger Lake";
      gpu->target = &intel_target_tgl;
      gpu->integrated = true;
   } else if (is_dg2_id(id)) {
      gpu->name = "Intel DG2";
      gpu->target = &intel_target_dg2;
   }
   return gpu->target ||
          util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                         "%s: Intel GPU %04x is neither Tiger Lake nor DG2", gpu->path, id);
}

static bool
get_parameter(const hal_gpu *gpu, int fd, int parameter, int *value, util_error *error)
{
   drm_i915_getparam_t request = {.param = parameter};
   request.value = value;
   return hal_call_kernel(gpu, fd, DRM_IOCTL_I915_GETPARAM, "DRM_IOCTL_I915_GETPARAM", &request,
                          error);
}

static bool
query_item(const hal_gpu *gpu, int fd, struct drm_i915_query_item *item, util_error *error)
{
   struct drm_i915_query request = {.num_items = 1, .items_ptr = (uintptr_t)item};
   if (!hal_call_kernel(gpu, fd, DRM_IOCTL_I915_QUERY, "DRM_IOCTL_I915_QUERY", &request, error))
      return false;
   return item->length > 0 ||
          util_error_set(error, UTIL_ERROR_UNSUPPORTED, "%s: the kernel refuses i915 query %u",
                         gpu->path, (unsigned)item->query_id);
}

/* The first call measures the answer, which the caller frees. */
static void *
query(const hal_gpu *gpu, int fd, uint64_t id, util_error *error)
{
   struct drm_i915_query_item item = {.query_id = id};
   if (!query_item(gpu, fd, &item, error))
      return NULL;
   void *answer = calloc(1, (size_t)item.length);
   item.data_ptr = (uintptr_t)answer;
   if (answer ? query_item(gpu, fd, &item, error) : hal_out_of_memory(error))
      return answer;
   free(answer);
   return NULL;
}

static bool
count_execution_units(hal_gpu *gpu, int fd, util_error *error)
{
   struct drm_i915_query_topology_info *info = query(gpu, fd, DRM_I915_QUERY_TOPOLOGY_INFO, error);
   if (!info)
      return false;
   size_t bytes = (size_t)info->max_slices * info->max_subslices * info->eu_stride;
   for (size_t i = 0; i < bytes; i++)
      gpu->compute_units += (uint32_t)__builtin_popcount(info->data[info->eu_offset + i]);
   free(info);
   return true;
}

/* On DG2 a subslice may be left able to compute but not to draw. The kernel shows one slice. */
static bool
find_drawing_units(hal_gpu *gpu, int fd, util_error *error)
{
   uint64_t id =
      intel_is_dg2(gpu) ? DRM_I915_QUERY_GEOMETRY_SUBSLICES : DRM_I915_QUERY_TOPOLOGY_INFO;
   struct drm_i915_query_topology_info *info = query(gpu, fd, id, error);
   if (!info)
      return false;
   memcpy(&gpu->drawing_units, &info->data[info->subslice_offset],
          MIN2(info->subslice_stride, sizeof(gpu->drawing_units)));
   free(info);
   return intel_knows_fusing(gpu) || util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                                                    "%s: no known %s has the subslices 0x%" PRIx64,
                                                    gpu->path, gpu->name, gpu->drawing_units);
}

static bool
measure_memory(hal_gpu *gpu, int fd, util_error *error)
{
   struct drm_i915_query_memory_regions *info =
      query(gpu, fd, DRM_I915_QUERY_MEMORY_REGIONS, error);
   if (!info)
      return false;
   for (uint32_t i = 0; i < info->num_regions; i++) {
      const struct drm_i915_memory_region_info *region = &info->regions[i];
      if (region->region.memory_class == I915_MEMORY_CLASS_SYSTEM) {
         gpu->system_memory = region->probed_size / 4 * 3; /* the host needs some too */
      } else if (region->region.memory_class == I915_MEMORY_CLASS_DEVICE) {
         /* A kernel that does not say works only if all of it can be mapped. */
         uint64_t visible = region->probed_cpu_visible_size;
         gpu->local_memory = region->probed_size;
         gpu->mappable_local_memory = visible ? visible : region->probed_size;
      }
   }
   free(info);
   return true;
}

static util_range
between(uint64_t start, uint64_t end)
{
   return (util_range){start, end - start};
}

static bool
intel_describe(hal_gpu *gpu, int fd, unsigned kernel_minor_version, util_error *error)
{
   int has_timelines = 0, frequency = 0;
   if (!identify(gpu, error) ||
       !get_parameter(gpu, fd, I915_PARAM_HAS_EXEC_TIMELINE_FENCES, &has_timelines, error) ||
       !get_parameter(gpu, fd, I915_PARAM_CS_TIMESTAMP_FREQUENCY, &frequency, error) ||
       !count_execution_units(gpu, fd, error) || !find_drawing_units(gpu, fd, error) ||
       !measure_memory(gpu, fd, error))
      return false;
   if (!has_timelines)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                            "%s: the kernel's submissions take no timelines", gpu->path);

   gpu->addresses[HAL_ZONE_DESCRIPTORS] =
      between(INTEL_FIXED_STATE_ADDRESS, INTEL_DESCRIPTOR_HEAP_BYTES);
   gpu->addresses[HAL_ZONE_NEAR] = between(INTEL_DESCRIPTOR_HEAP_BYTES, NEAR_ZONE_END);
   gpu->addresses[HAL_ZONE_ANY] = between(FIRST_FAR_ADDRESS, END_OF_ADDRESSES);
   /* DG2's own memory has 64 KiB pages, and cannot share a page table with the host's. */
   gpu->page_size = intel_is_dg2(gpu) ? 64 << 10 : 4 << 10;
   gpu->bo_alignment = intel_is_dg2(gpu) ? 2 << 20 : 0;
   gpu->uniform_read_size = 16; /* a block read drops a unit that is partly outside */
   gpu->max_buffer_range = 1u << 30;
   gpu->code_alignment = INTEL_CODE_ALIGNMENT;
   gpu->code_prefetch = 2048; /* also covers what the command streamer reads ahead */
   gpu->features = HAL_FEATURE_FLOAT32_DENORMALS | HAL_FEATURE_FAST_DOT_4X8 | GRAPHICS_FEATURES;
   gpu->sample_counts = 1 | 4;
   gpu->occlusion_counters = 1;
   gpu->max_workgroup_subgroups = intel_is_dg2(gpu) ? 0 : 64;
   gpu->timestamp_bits = 36;
   gpu->timestamp_period = 1e9f / (float)frequency;
   return true;
}

static bool
intel_device_init(hal_device *base, util_error *error)
{
   intel_device *device = intel_device_from_hal(base);
   hal_cmd_init(&device->preamble, base);
   hal_cmd_init(&device->idle, base);

   intel_fixed_state state = {0};
   for (unsigned integers = 0; integers < 2; integers++) {
      uint32_t one = integers ? 1 : util_float_bits(1);
      state.border_colors[integers][HAL_BORDER_BLACK][3] = one;
      for (unsigned i = 0; i < 4; i++)
         state.border_colors[integers][HAL_BORDER_WHITE][i] = one;
   }
   if (intel_is_dg2(&base->gpu))
      intel_write_slice_tables(&base->gpu, &state);
   if (!hal_block_create(base, HAL_HEAP_DESCRIPTORS, sizeof(state), &device->fixed_state, error))
      return false;
   assert(device->fixed_state.address == INTEL_FIXED_STATE_ADDRESS && "the heap was empty");
   memcpy(device->fixed_state.map, &state, sizeof(state));
   return hal_block_create(base, HAL_HEAP_SIGNALS, sizeof(uint64_t), &device->sync_word, error);
}

static void
intel_device_finish(hal_device *base)
{
   intel_device *device = intel_device_from_hal(base);
   struct drm_i915_gem_context_destroy context = {.ctx_id = device->context};
   if (device->context)
      hal_ioctl(base, DRM_IOCTL_I915_GEM_CONTEXT_DESTROY, &context, NULL);
   hal_cmd_finish(&device->preamble);
   hal_cmd_finish(&device->idle);
   hal_block_destroy(base, &device->fixed_state);
   hal_block_destroy(base, &device->sync_word);
}

static bool
intel_device_check_lost(hal_device *base)
{
   struct drm_i915_reset_stats stats = {.ctx_id = intel_device_from_hal(base)->context};
   return stats.ctx_id && (!hal_ioctl(base, DRM_IOCTL_I915_GET_RESET_STATS, &stats, NULL) ||
                           stats.batch_active || stats.batch_pending);
}

/* The kernel clears all new memory. It binds a buffer when a submission names its address. */
static bool
intel_bo_create(hal_device *device, hal_bo *bo, uint32_t flags, util_error *error)
{
   const hal_gpu *gpu = &device->gpu;
   if (!gpu->local_memory || !(flags & HAL_MEMORY_LOCAL)) {
      struct drm_i915_gem_create create = {.size = bo->size};
      bool created = hal_ioctl(device, DRM_IOCTL_I915_GEM_CREATE, &create, error);
      bo->handle = create.handle;
      return created;
   }

   /* What the host maps must be free to move to system memory when the window is full. */
   bool mappable = flags & HAL_MEMORY_MAPPABLE;
   bool windowed = gpu->mappable_local_memory < gpu->local_memory;
   const struct drm_i915_gem_memory_class_instance places[] = {{I915_MEMORY_CLASS_DEVICE},
                                                               {I915_MEMORY_CLASS_SYSTEM}};
   struct drm_i915_gem_create_ext_memory_regions regions = {
      .base.name = I915_GEM_CREATE_EXT_MEMORY_REGIONS,
      .num_regions = mappable ? 2 : 1,
      .regions = (uintptr_t)places,
   };
   struct drm_i915_gem_create_ext create = {
      .size = bo->size,
      .flags = mappable && windowed ? I915_GEM_CREATE_EXT_FLAG_NEEDS_CPU_ACCESS : 0,
      .extensions = (uintptr_t)&regions,
   };
   bool created = hal_ioctl(device, DRM_IOCTL_I915_GEM_CREATE_EXT, &create, error);
   bo->handle = create.handle;
   return created;
}

/* Tiger Lake shares the host's last cache. On DG2 the kernel chooses the caching. */
static bool
intel_bo_map_offset(hal_device *device, const hal_bo *bo, uint64_t *offset, util_error *error)
{
   struct drm_i915_gem_mmap_offset map = {
      .handle = bo->handle,
      .flags = device->gpu.integrated ? I915_MMAP_OFFSET_WB : I915_MMAP_OFFSET_FIXED,
   };
   if (!hal_ioctl(device, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map, error))
      return false;
   *offset = map.offset;
   return true;
}

const hal_backend intel_hal_backend = {
   .kernel_driver = "i915",
   .kernel_major_version = 1,
   .pci_vendor = 0x8086,
   .device_size = sizeof(intel_device),
   .describe = intel_describe,
   .device_init = intel_device_init,
   .device_finish = intel_device_finish,
   .device_check_lost = intel_device_check_lost,
   .bo_create = intel_bo_create,
   .bo_map_offset = intel_bo_map_offset,
   .write_buffer_descriptor = intel_write_buffer_descriptor,
   .write_dynamic_buffer_descriptor = intel_write_dynamic_buffer_descriptor,
   .write_texel_buffer_descriptor = intel_write_texel_buffer_descriptor,
   .write_sampler_descriptor = intel_write_sampler_descriptor,
   .format_uses = intel_format_uses,
   .submit = intel_submit,
   .cmd_end = intel_cmd_end,
   .cmd_bind_compute = intel_cmd_bind_compute,
   .cmd_dispatch = intel_cmd_dispatch,
   .cmd_barrier = intel_cmd_barrier,
   .cmd_copy = hal_copy_with_shader,
   .cmd_fill = hal_fill_with_shader,
   .cmd_copy_if = hal_copy_if_with_shader,
   .cmd_write_word = intel_cmd_write_word,
   .cmd_write_timestamp = intel_cmd_write_timestamp,
   .cmd_wait_word = intel_cmd_wait_word,
   .graphics = &intel_graphics_backend,
};
