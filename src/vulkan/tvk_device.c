/* Logical devices. Creating one opens the GPU and leaves the rest until it is needed. */
#include "vulkan/tvk_device.h"

static VkResult
enable_features(VkPhysicalDevice physical, const void *chain, tvk_features *enabled)
{
   for (const VkBaseInStructure *structure = chain; structure; structure = structure->pNext) {
      for (size_t i = 0; i < ARRAY_SIZE(tvk_features_members); i++) {
         const tvk_member *member = &tvk_features_members[i];
         if (member->structure != structure->sType ||
             !*(const VkBool32 *)((const char *)structure + member->offset))
            continue;
         if (!*(const VkBool32 *)((const char *)&physical->features + member->flat_offset))
            return tvk_fail(physical->instance, VK_ERROR_FEATURE_NOT_PRESENT,
                            "vkCreateDevice: the feature %s is not supported", member->name);
         *(VkBool32 *)((char *)enabled + member->flat_offset) = VK_TRUE;
      }
   }
   return VK_SUCCESS;
}

static VkResult
read_create_info(VkDevice device, const VkDeviceCreateInfo *info)
{
   VkPhysicalDeviceFeatures2 chain = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                      (void *)info->pNext};
   if (info->pEnabledFeatures)
      chain.features = *info->pEnabledFeatures;
   tvk_features enabled = {0};
   VkResult result = enable_features(device->physical, &chain, &enabled);
   if (result != VK_SUCCESS)
      return result;

   const util_driver_options *options = &device->instance->options;
   if (enabled.robustBufferAccess || options->robust_buffers)
      device->compiler_flags |= COMPILER_ROBUST_BUFFERS;
   if (device->instance->validate)
      device->compiler_flags |= COMPILER_VALIDATE;

   device->extensions = device->instance->extensions;
   return tvk_enable_extensions(device->instance, tvk_device_extensions(&device->physical->gpu),
                                info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                &device->extensions);
}

static VkResult
open_gpu(VkDevice device)
{
   util_error error;
   device->hal = hal_device_open(&device->physical->gpu, &error);
   if (!device->hal)
      return tvk_fail(device->instance, VK_ERROR_INITIALIZATION_FAILED, "vkCreateDevice: %s",
                      error.message);

   VkResult result = tvk_queue_init(&device->queue, device);
   if (result != VK_SUCCESS)
      hal_device_close(device->hal);
   return result;
}

VkResult
tvk_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                 const VkAllocationCallbacks *allocator, VkDevice *out)
{
   allocator = allocator ? allocator : &physical->instance->allocator;
   VkDevice device = tvk_zalloc(allocator, sizeof(*device), VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!device)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   set_loader_magic_value(device);
   device->instance = physical->instance;
   device->physical = physical;
   device->allocator = *allocator;

   VkResult result = read_create_info(device, info);
   if (result == VK_SUCCESS)
      result = open_gpu(device);
   if (result != VK_SUCCESS) {
      tvk_free(allocator, device);
      return result;
   }

   util_job_pool_init(&device->jobs);
   device->caching = util_caches_enabled() && physical->has_build_id && !device->hal->checks;
   uint64_t disk_bytes = (uint64_t)device->instance->options.disk_cache_mb << 20;
   if (device->caching && disk_bytes)
      device->disk_cache = util_disk_cache_open(NULL, &physical->build, disk_bytes);
   *out = device;
   return VK_SUCCESS;
}

void
tvk_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
   if (!device)
      return;
   tvk_queue_finish(&device->queue);
   hal_device_close(device->hal);
   util_job_pool_finish(&device->jobs);
   util_disk_cache_close(device->disk_cache);
   tvk_free(&device->allocator, device);
}

void
tvk_GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
   *queue = &device->queue;
}

void
tvk_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
   *queue = info->flags ? VK_NULL_HANDLE : &device->queue;
}

void
tvk_GetDeviceGroupPeerMemoryFeatures(VkDevice device, uint32_t heap, uint32_t local_index,
                                     uint32_t remote_index, VkPeerMemoryFeatureFlags *features)
{
   /* A group has one device, which is its own only peer. */
   *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
               VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}
