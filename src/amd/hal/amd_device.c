/* The amdgpu kernel interface: what the GPU is, its buffers, and whether it is lost. */
#include "amd/hal/amd_device.h"
#include "amd/hal/amd_layout.h"

#include <amdgpu_drm.h>

#define MIN_KERNEL_MINOR_VERSION 40
#define NAVI21_FIRST_REVISION 0x28
#define NAVI21_END_REVISION 0x32

/* Nothing lies below this, so an address that has lost its high word faults. */
#define LOWEST_ADDRESS (UINT64_C(1) << 32)

#define GRAPHICS_FEATURES                                                                          \
   (HAL_FEATURE_POLYGON_MODES | HAL_FEATURE_WIDE_LINES | HAL_FEATURE_LARGE_POINTS |                \
    HAL_FEATURE_LOGIC_OP | HAL_FEATURE_CLIP_DISTANCE | HAL_FEATURE_CULL_DISTANCE |                 \
    HAL_FEATURE_DEPTH_CLAMP | HAL_FEATURE_DEPTH_BIAS_CLAMP | HAL_FEATURE_DEPTH_BOUNDS |            \
    HAL_FEATURE_CUBE_ARRAYS | HAL_FEATURE_ANISOTROPY | HAL_FEATURE_GATHER_OFFSETS |                \
    HAL_FEATURE_VERTEX_STORES | HAL_FEATURE_SAMPLE_SHADING | HAL_FEATURE_DUAL_SOURCE_BLEND |       \
    HAL_FEATURE_ALPHA_TO_ONE | HAL_FEATURE_INDIRECT_COUNT | HAL_FEATURE_LAST_VERTEX_PROVOKES |     \
    HAL_FEATURE_BRESENHAM_LINES | HAL_FEATURE_LAYER_OUTPUT | HAL_FEATURE_MIN_LOD)

static bool
query_info(const hal_gpu *gpu, int fd, uint32_t query, void *answer, uint32_t size,
           util_error *error)
{
   struct drm_amdgpu_info info = {
      .return_pointer = (uintptr_t)answer, .return_size = size, .query = query};
   return hal_call_kernel(gpu, fd, DRM_IOCTL_AMDGPU_INFO, "DRM_IOCTL_AMDGPU_INFO", &info, error);
}

static bool
amd_describe(hal_gpu *gpu, int fd, unsigned kernel_minor_version, util_error *error)
{
   if (kernel_minor_version < MIN_KERNEL_MINOR_VERSION)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED, "%s: amdgpu 3.%u is older than 3.%u",
                            gpu->path, kernel_minor_version, MIN_KERNEL_MINOR_VERSION);

   struct drm_amdgpu_info_device chip = {0};
   struct drm_amdgpu_memory_info memory = {0};
   if (!query_info(gpu, fd, AMDGPU_INFO_DEV_INFO, &chip, sizeof(chip), error) ||
       !query_info(gpu, fd, AMDGPU_INFO_MEMORY, &memory, sizeof(memory), error))
      return false;
   if (chip.family != AMDGPU_FAMILY_NV || chip.external_rev < NAVI21_FIRST_REVISION ||
       chip.external_rev >= NAVI21_END_REVISION)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                            "%s: AMD GPU %04x is not a gfx1030 (Navi 21)", gpu->path,
                            gpu->pci_device);

   gpu->name = "AMD Navi 21";
   gpu->target = &amd_target_gfx1030;
   gpu->local_memory = memory.vram.total_heap_size;
   gpu->mappable_local_memory = memory.cpu_accessible_vram.total_heap_size;
   gpu->system_memory = memory.gtt.total_heap_size;
   uint64_t start = MAX2(chip.virtual_address_offset, LOWEST_ADDRESS);
   gpu->addresses[HAL_ZONE_ANY] = (util_range){start, chip.virtual_address_max - start};
   gpu->page_size = MAX2(chip.virtual_address_alignment, 4096);
   gpu->bo_alignment = AMD_MAX_SURFACE_ALIGNMENT;
   gpu->max_buffer_range = UINT32_MAX & ~3u;
   gpu->code_alignment = AMD_CODE_ALIGNMENT;
   gpu->code_prefetch = 4 * 64; /* the rest of a cache line, and three more */
   gpu->compute_units = chip.cu_active_number;
   gpu->features = HAL_FEATURE_INT64_ATOMICS | HAL_FEATURE_FLOAT32_DENORMALS |
                   HAL_FEATURE_FAST_DOT_4X8 | GRAPHICS_FEATURES;
   gpu->sample_counts = 1 | 4;
   gpu->occlusion_counters = chip.num_rb_pipes;
   gpu->timestamp_bits = 64;
   gpu->timestamp_period = 1e6f / (float)chip.gpu_counter_freq; /* which is in kHz */
   return true;
}

static bool
amd_device_init(hal_device *base, util_error *error)
{
   amd_device *device = amd_device_from_hal(base);
   hal_cmd_init(&device->preamble, base);
   return true;
}

static void
amd_device_finish(hal_device *base)
{
   amd_device *device = amd_device_from_hal(base);
   union drm_amdgpu_ctx context = {.in = {.op = AMDGPU_CTX_OP_FREE_CTX, .ctx_id = device->context}};
   if (device->context)
      hal_ioctl(base, DRM_IOCTL_AMDGPU_CTX, &context, NULL);

   hal_cmd_finish(&device->preamble);
}

static bool
amd_device_check_lost(hal_device *base)
{
   uint32_t id = amd_device_from_hal(base)->context;
   if (!id)
      return false;

   /* When the kernel ends a hang by killing waves or resetting the ring, it calls no context
    * guilty. It also drops others' work that was on the ring. So any reset may have harmed this
    * context.
    */
   const uint64_t harm = AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY |
                         AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST;
   union drm_amdgpu_ctx context = {.in = {.op = AMDGPU_CTX_OP_QUERY_STATE2, .ctx_id = id}};
   return !hal_ioctl(base, DRM_IOCTL_AMDGPU_CTX, &context, NULL) ||
          (context.out.state.flags & harm) != 0;
}

static uint64_t
creation_flags(uint32_t flags)
{
   /* The kernel always clears system memory. */
   uint64_t creation = AMDGPU_GEM_CREATE_EXPLICIT_SYNC;
   creation |= flags & HAL_MEMORY_MAPPABLE ? AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED
                                           : AMDGPU_GEM_CREATE_NO_CPU_ACCESS;
   if (!(flags & HAL_MEMORY_HOST_CACHED))
      creation |= AMDGPU_GEM_CREATE_CPU_GTT_USWC;
   if ((flags & HAL_MEMORY_ZEROED) && (flags & HAL_MEMORY_LOCAL))
      creation |= AMDGPU_GEM_CREATE_VRAM_CLEARED;
   return creation;
}

static bool
amd_bo_create(hal_device *device, hal_bo *bo, uint32_t flags, util_error *error)
{
   union drm_amdgpu_gem_create create = {
      .in = {.bo_size = bo->size,
             .alignment = bo->size < AMD_MAX_SURFACE_ALIGNMENT ? device->gpu.page_size
                                                               : AMD_MAX_SURFACE_ALIGNMENT,
             .domains = flags & HAL_MEMORY_LOCAL ? AMDGPU_GEM_DOMAIN_VRAM : AMDGPU_GEM_DOMAIN_GTT,
             .domain_flags = creation_flags(flags)}};
   if (!hal_ioctl(device, DRM_IOCTL_AMDGPU_GEM_CREATE, &create, error))
      return false;
   bo->handle = create.out.handle;

   /* The command processor fetches with the same permission as shaders do. */
   struct drm_amdgpu_gem_va bind = {
      .handle = bo->handle,
      .operation = AMDGPU_VA_OP_MAP,
      .flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE |
               (flags & HAL_MEMORY_GPU_READ_ONLY ? 0 : AMDGPU_VM_PAGE_WRITEABLE) |
               (flags & HAL_MEMORY_GPU_UNCACHED ? AMDGPU_VM_MTYPE_UC : 0),
      .va_address = bo->address,
      .map_size = bo->size,
   };
   return hal_ioctl(device, DRM_IOCTL_AMDGPU_GEM_VA, &bind, error);
}

static bool
amd_bo_unbind(hal_device *device, const hal_bo *bo)
{
   struct drm_amdgpu_gem_va unbind = {
      .handle = bo->handle,
      .operation = AMDGPU_VA_OP_UNMAP,
      .va_address = bo->address,
      .map_size = bo->size,
   };
   return hal_ioctl(device, DRM_IOCTL_AMDGPU_GEM_VA, &unbind, NULL);
}

static bool
amd_bo_map_offset(hal_device *device, const hal_bo *bo, uint64_t *offset, util_error *error)
{
   union drm_amdgpu_gem_mmap map = {.in = {.handle = bo->handle}};
   if (!hal_ioctl(device, DRM_IOCTL_AMDGPU_GEM_MMAP, &map, error))
      return false;
   *offset = map.out.addr_ptr;
   return true;
}

const hal_backend amd_hal_backend = {
   .kernel_driver = "amdgpu",
   .kernel_major_version = 3,
   .pci_vendor = 0x1002,
   .device_size = sizeof(amd_device),
   .describe = amd_describe,
   .device_init = amd_device_init,
   .device_finish = amd_device_finish,
   .device_check_lost = amd_device_check_lost,
   .bo_create = amd_bo_create,
   .bo_unbind = amd_bo_unbind,
   .bo_map_offset = amd_bo_map_offset,
   .write_buffer_descriptor = amd_write_buffer_descriptor,
   .write_dynamic_buffer_descriptor = amd_write_buffer_descriptor,
   .write_texel_buffer_descriptor = amd_write_texel_buffer_descriptor,
   .write_sampler_descriptor = amd_write_sampler_descriptor,
   .format_uses = amd_format_uses,
   .submit = amd_submit,
   .cmd_end = amd_cmd_end,
   .cmd_bind_compute = amd_cmd_bind_compute,
   .cmd_dispatch = amd_cmd_dispatch,
   .cmd_barrier = amd_cmd_barrier,
   .cmd_copy = amd_cmd_copy,
   .cmd_fill = amd_cmd_fill,
   .cmd_copy_if = amd_cmd_copy_if,
   .cmd_write_word = amd_cmd_write_word,
   .cmd_write_timestamp = amd_cmd_write_timestamp,
   .cmd_wait_word = amd_cmd_wait_word,
   .graphics = &amd_graphics_backend,
};
