/* What the i915 driver tells about itself and the GPU. */
#include <errno.h>

#include "intel/sim/kernel.h"

#define EUS_PER_SUBSLICE 16
#define MAX_ANSWER 512

static unsigned
count_subslices(const intelsim_kernel *kernel)
{
   return kernel->dg2 ? 32 : 6;
}

int
intelsim_ioctl_getparam(const sim_device *device, const struct drm_i915_getparam *request)
{
   int subslices = (int)count_subslices(device->vendor), value;
   switch (request->param) {
   case I915_PARAM_CHIPSET_ID: value = device->gpu->identity.pci_device; break;
   case I915_PARAM_REVISION: value = device->gpu->pci_revision; break;
   case I915_PARAM_CS_TIMESTAMP_FREQUENCY: value = INTELSIM_TIMESTAMP_HZ; break;
   case I915_PARAM_SUBSLICE_TOTAL: value = subslices; break;
   case I915_PARAM_EU_TOTAL: value = subslices * EUS_PER_SUBSLICE; break;
   case I915_PARAM_MMAP_GTT_VERSION: value = 4; break;
   case I915_PARAM_HAS_LLC: value = !((const intelsim_kernel *)device->vendor)->dg2; break;
   case I915_PARAM_MMAP_VERSION:
   case I915_PARAM_HAS_CONTEXT_ISOLATION:
   case I915_PARAM_HAS_EXECBUF2:
   case I915_PARAM_HAS_EXEC_ASYNC:
   case I915_PARAM_HAS_EXEC_BATCH_FIRST:
   case I915_PARAM_HAS_EXEC_CAPTURE:
   case I915_PARAM_HAS_EXEC_FENCE_ARRAY:
   case I915_PARAM_HAS_EXEC_HANDLE_LUT:
   case I915_PARAM_HAS_EXEC_NO_RELOC:
   case I915_PARAM_HAS_EXEC_SOFTPIN:
   case I915_PARAM_HAS_EXEC_TIMELINE_FENCES:
   case I915_PARAM_HAS_WAIT_TIMEOUT: value = 1; break;
   default: return -EINVAL;
   }
   *request->value = value;
   return 0;
}

/* Both GPUs show one slice that holds all their subslices. */
static size_t
describe_topology(const intelsim_kernel *kernel, struct drm_i915_query_topology_info *info)
{
   unsigned subslices = count_subslices(kernel), mask_size = DIV_ROUND_UP(subslices, 8);
   uint64_t mask = util_mask(subslices);
   info->max_slices = 1;
   info->max_subslices = (uint16_t)subslices;
   info->max_eus_per_subslice = EUS_PER_SUBSLICE;
   info->subslice_offset = 1;
   info->subslice_stride = (uint16_t)mask_size;
   info->eu_offset = (uint16_t)(1 + mask_size);
   info->eu_stride = EUS_PER_SUBSLICE / 8;

   size_t eu_size = (size_t)subslices * info->eu_stride;
   info->data[0] = 1;
   memcpy(&info->data[info->subslice_offset], &mask, mask_size);
   memset(&info->data[info->eu_offset], 0xff, eu_size);
   return sizeof(*info) + info->eu_offset + eu_size;
}

static size_t
describe_engines(struct drm_i915_query_engine_info *info)
{
   info->num_engines = 1;
   info->engines[0].engine.engine_class = I915_ENGINE_CLASS_RENDER;
   return sizeof(*info) + sizeof(info->engines[0]);
}

static size_t
describe_memory(const intelsim_kernel *kernel, struct drm_i915_query_memory_regions *info)
{
   info->num_regions = kernel->dg2 ? 2 : 1;
   for (unsigned i = 0; i < info->num_regions; i++) {
      struct drm_i915_memory_region_info *region = &info->regions[i];
      region->region.memory_class = i ? I915_MEMORY_CLASS_DEVICE : I915_MEMORY_CLASS_SYSTEM;
      region->probed_size = region->unallocated_size = INTELSIM_MEMORY_SIZE;
      region->probed_cpu_visible_size = region->unallocated_cpu_visible_size = INTELSIM_MEMORY_SIZE;
   }
   return sizeof(*info) + info->num_regions * sizeof(info->regions[0]);
}

/* Returns the answer's size, or 0 for a question that has none. */
static size_t
answer(const intelsim_kernel *kernel, uint64_t question, void *zeroed)
{
   switch (question) {
   case DRM_I915_QUERY_TOPOLOGY_INFO: return describe_topology(kernel, zeroed);
   case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
      return kernel->dg2 ? describe_topology(kernel, zeroed) : 0;
   case DRM_I915_QUERY_ENGINE_INFO: return describe_engines(zeroed);
   case DRM_I915_QUERY_MEMORY_REGIONS: return describe_memory(kernel, zeroed);
   default: return 0;
   }
}

/* The lists of engines and of regions start with a count and reserved words, all zero on entry. */
static bool
has_clear_header(const struct drm_i915_query_item *item)
{
   static const uint8_t zeros[sizeof(struct drm_i915_query_memory_regions)];
   return (item->query_id != DRM_I915_QUERY_MEMORY_REGIONS &&
           item->query_id != DRM_I915_QUERY_ENGINE_INFO) ||
          memcmp(sim_user_pointer(item->data_ptr), zeros, sizeof(zeros)) == 0;
}

int
intelsim_ioctl_query(const sim_device *device, const struct drm_i915_query *request)
{
   if (request->flags)
      return -EINVAL;
   struct drm_i915_query_item *items = sim_user_pointer(request->items_ptr);
   for (uint32_t i = 0; i < request->num_items; i++) {
      _Alignas(uint64_t) uint8_t buffer[MAX_ANSWER] = {0};
      int32_t size = (int32_t)answer(device->vendor, items[i].query_id, buffer);
      if (!size || items[i].flags ||
          (items[i].length && (items[i].length < size || !has_clear_header(&items[i]))))
         size = -EINVAL;
      else if (items[i].length)
         memcpy(sim_user_pointer(items[i].data_ptr), buffer, (size_t)size);
      items[i].length = size;
   }
   return 0;
}
