/* Answers the queries about a physical device, and lays out its memory types. */
#include "vulkan/tvk_device.h"

static uint32_t
add_heap(VkPhysicalDeviceMemoryProperties *memory, uint64_t size, VkMemoryHeapFlags flags)
{
   memory->memoryHeaps[memory->memoryHeapCount] = (VkMemoryHeap){size, flags};
   return memory->memoryHeapCount++;
}

static void
add_type(VkPhysicalDeviceMemoryProperties *memory, uint32_t heap, VkMemoryPropertyFlags flags)
{
   memory->memoryTypes[memory->memoryTypeCount++] = (VkMemoryType){flags, heap};
}

static void
describe_memory(const hal_gpu *gpu, VkPhysicalDeviceMemoryProperties *memory)
{
   const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
   const VkMemoryPropertyFlags host =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

   if (!gpu->local_memory) {
      uint32_t heap = add_heap(memory, gpu->system_memory, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
      add_type(memory, heap, local | host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
      return;
   }

   /* Without a resizable BAR, the host sees only a window of the GPU's memory. */
   bool windowed = gpu->mappable_local_memory < gpu->local_memory / 10 * 9;
   uint64_t window = windowed ? gpu->mappable_local_memory : 0;
   uint32_t local_heap =
      add_heap(memory, gpu->local_memory - window, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
   uint32_t system_heap = add_heap(memory, gpu->system_memory, 0);
   uint32_t mappable_heap =
      windowed ? add_heap(memory, window, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) : local_heap;

   add_type(memory, local_heap, local);
   add_type(memory, system_heap, host);
   add_type(memory, mappable_heap, local | host);
   add_type(memory, system_heap, host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
}

uint32_t
tvk_memory_type_flags(VkPhysicalDevice physical, uint32_t type)
{
   VkMemoryPropertyFlags flags = physical->memory.memoryTypes[type].propertyFlags;
   return (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT ? HAL_MEMORY_LOCAL : 0) |
          (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT ? HAL_MEMORY_MAPPABLE : 0) |
          (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT ? HAL_MEMORY_HOST_CACHED : 0) |
          (physical->instance->options.zero_memory ? HAL_MEMORY_ZEROED : 0);
}

void
tvk_physical_device_init(VkPhysicalDevice physical, VkInstance instance, const hal_gpu *gpu)
{
   set_loader_magic_value(physical);
   physical->instance = instance;
   physical->gpu = *gpu;
   physical->has_build_id = util_hash_build_id(&physical->build);
   tvk_init_features(gpu, &physical->features);
   tvk_init_properties(physical);
   describe_memory(gpu, &physical->memory);
}

static void
fill_chain(void *chain, const void *flat, const tvk_member *members, size_t count)
{
   for (VkBaseOutStructure *structure = chain; structure; structure = structure->pNext) {
      for (const tvk_member *member = members; member < members + count; member++) {
         if (member->structure == structure->sType)
            memcpy((char *)structure + member->offset, (const char *)flat + member->flat_offset,
                   member->size);
      }
   }
}

void
tvk_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
   fill_chain(features, &physical->features, tvk_features_members,
              ARRAY_SIZE(tvk_features_members));
}

void
tvk_GetPhysicalDeviceFeatures(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *features)
{
   VkPhysicalDeviceFeatures2 chain = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
   tvk_GetPhysicalDeviceFeatures2(physical, &chain);
   *features = chain.features;
}

void
tvk_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
   fill_chain(properties, &physical->properties, tvk_properties_members,
              ARRAY_SIZE(tvk_properties_members));
}

void
tvk_GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
   VkPhysicalDeviceProperties2 chain = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
   tvk_GetPhysicalDeviceProperties2(physical, &chain);
   *properties = chain.properties;
}

void
tvk_GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                      VkPhysicalDeviceMemoryProperties *memory)
{
   *memory = physical->memory;
}

void
tvk_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                       VkPhysicalDeviceMemoryProperties2 *memory)
{
   memory->memoryProperties = physical->memory;
}

static VkQueueFamilyProperties
describe_queue_family(const hal_gpu *gpu)
{
   return (VkQueueFamilyProperties){
      .queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
      .queueCount = 1,
      .timestampValidBits = gpu->timestamp_bits,
      .minImageTransferGranularity = {1, 1, 1},
   };
}

void
tvk_GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice physical, uint32_t *count,
                                           VkQueueFamilyProperties *families)
{
   VkResult result;
   if (tvk_list_size(1, count, families, &result))
      families[0] = describe_queue_family(&physical->gpu);
}

void
tvk_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice physical, uint32_t *count,
                                            VkQueueFamilyProperties2 *families)
{
   VkResult result;
   if (tvk_list_size(1, count, families, &result))
      families[0].queueFamilyProperties = describe_queue_family(&physical->gpu);
}

/* Nothing can be imported or exported. */

void
tvk_GetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice physical,
                                              const VkPhysicalDeviceExternalBufferInfo *info,
                                              VkExternalBufferProperties *properties)
{
   properties->externalMemoryProperties =
      (VkExternalMemoryProperties){.compatibleHandleTypes = info->handleType};
}

void
tvk_GetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice physical,
                                             const VkPhysicalDeviceExternalFenceInfo *info,
                                             VkExternalFenceProperties *properties)
{
   *properties = (VkExternalFenceProperties){properties->sType, properties->pNext};
}

void
tvk_GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice physical,
                                                 const VkPhysicalDeviceExternalSemaphoreInfo *info,
                                                 VkExternalSemaphoreProperties *properties)
{
   *properties = (VkExternalSemaphoreProperties){properties->sType, properties->pNext};
}
