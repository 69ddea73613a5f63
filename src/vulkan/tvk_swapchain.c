/* Swapchains, made of the driver's own images, buffers and commands.
 *
 * Presenting has the GPU copy the tiled image to a buffer, waits for that, and hands the bytes to
 * src/wsi. So an image that the application has not acquired is always idle.
 */
#include "vulkan/tvk_sync.h"
#include "vulkan/tvk_wsi.h"

typedef struct swapchain_image {
   VkImage image;
   VkDeviceMemory memory;
   VkCommandBuffer copy; /* to the swapchain's buffer */
   bool acquired;
} swapchain_image;

struct VkSwapchainKHR_T {
   wsi_window *window;
   wsi_frame frame; /* the buffer's bytes */
   VkResult status; /* what acquiring and presenting return */

   VkBuffer buffer;
   VkDeviceMemory buffer_memory;
   VkCommandPool pool;

   uint32_t next_image, num_images;
   swapchain_image images[];
};

/* Takes the first type that has the `preferred` properties, or else those `required`. */
static VkResult
allocate(VkDevice device, const VkMemoryRequirements *needs, VkMemoryPropertyFlags required,
         VkMemoryPropertyFlags preferred, const VkAllocationCallbacks *allocator,
         VkDeviceMemory *memory)
{
   const VkPhysicalDeviceMemoryProperties *types = &device->physical->memory;
   const VkMemoryPropertyFlags choices[] = {required | preferred, required};
   for (unsigned choice = 0; choice < ARRAY_SIZE(choices); choice++) {
      for (uint32_t i = 0; i < types->memoryTypeCount; i++) {
         if (!(needs->memoryTypeBits >> i & 1) ||
             (choices[choice] & ~types->memoryTypes[i].propertyFlags))
            continue;
         VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs->size, i};
         return tvk_AllocateMemory(device, &info, allocator, memory);
      }
   }
   return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static VkResult
create_buffer(VkDevice device, VkSwapchainKHR chain, const VkAllocationCallbacks *allocator)
{
   VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = (VkDeviceSize)chain->frame.stride * chain->frame.size.height,
      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
   };
   VkResult result = tvk_CreateBuffer(device, &info, allocator, &chain->buffer);
   if (result != VK_SUCCESS)
      return result;

   VkMemoryRequirements needs;
   tvk_GetBufferMemoryRequirements(device, chain->buffer, &needs);
   result = allocate(device, &needs,
                     VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                     VK_MEMORY_PROPERTY_HOST_CACHED_BIT, allocator, &chain->buffer_memory);
   if (result == VK_SUCCESS)
      result = tvk_BindBufferMemory(device, chain->buffer, chain->buffer_memory, 0);

   void *bytes = NULL;
   if (result == VK_SUCCESS)
      result = tvk_MapMemory(device, chain->buffer_memory, 0, VK_WHOLE_SIZE, 0, &bytes);
   chain->frame.top_row = bytes;
   return result;
}

static VkResult
create_image(VkDevice device, const VkSwapchainCreateInfoKHR *wanted,
             const VkAllocationCallbacks *allocator, swapchain_image *made)
{
   VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = wanted->imageFormat,
      .extent = {wanted->imageExtent.width, wanted->imageExtent.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = wanted->imageUsage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
   };
   VkResult result = tvk_CreateImage(device, &info, allocator, &made->image);
   if (result != VK_SUCCESS)
      return result;

   VkMemoryRequirements needs;
   tvk_GetImageMemoryRequirements(device, made->image, &needs);
   result =
      allocate(device, &needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, allocator, &made->memory);
   return result == VK_SUCCESS ? tvk_BindImageMemory(device, made->image, made->memory, 0) : result;
}

static void
record_barrier(VkCommandBuffer cmd, VkPipelineStageFlags next_stage, VkAccessFlags next_access)
{
   VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              next_access};
   tvk_CmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, next_stage, 0, 1, &barrier, 0,
                          NULL, 0, NULL);
}

static VkResult
record_copy(VkDevice device, VkSwapchainKHR chain, swapchain_image *image)
{
   VkCommandBufferAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = chain->pool,
      .commandBufferCount = 1,
   };
   VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   VkResult result = tvk_AllocateCommandBuffers(device, &info, &image->copy);
   if (result == VK_SUCCESS)
      result = tvk_BeginCommandBuffer(image->copy, &begin);
   if (result != VK_SUCCESS)
      return result;

   VkBufferImageCopy region = {
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .imageExtent = {chain->frame.size.width, chain->frame.size.height, 1},
   };
   record_barrier(image->copy, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
   tvk_CmdCopyImageToBuffer(image->copy, image->image, VK_IMAGE_LAYOUT_GENERAL, chain->buffer, 1,
                            &region);
   record_barrier(image->copy, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
   return tvk_EndCommandBuffer(image->copy);
}

static VkResult
create_parts(VkDevice device, VkSwapchainKHR chain, const VkSwapchainCreateInfoKHR *info,
             const VkAllocationCallbacks *allocator)
{
   util_error error;
   chain->window = wsi_window_create(&info->surface->native, &error);
   if (!chain->window)
      return tvk_fail_surface(device->instance, "vkCreateSwapchainKHR", &error);

   VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
   VkResult result = tvk_CreateCommandPool(device, &pool, allocator, &chain->pool);
   if (result == VK_SUCCESS)
      result = create_buffer(device, chain, allocator);
   for (uint32_t i = 0; i < chain->num_images && result == VK_SUCCESS; i++) {
      result = create_image(device, info, allocator, &chain->images[i]);
      if (result == VK_SUCCESS)
         result = record_copy(device, chain, &chain->images[i]);
   }
   return result;
}

VkResult
tvk_CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                       const VkAllocationCallbacks *allocator, VkSwapchainKHR *out)
{
   VkSwapchainKHR chain = tvk_new_object(
      device, allocator, sizeof(*chain) + info->minImageCount * sizeof(swapchain_image));
   if (!chain)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   chain->num_images = info->minImageCount;
   chain->frame = (wsi_frame){
      .stride = (ptrdiff_t)info->imageExtent.width * WSI_PIXEL_BYTES,
      .size = {info->imageExtent.width, info->imageExtent.height},
      .translucent = info->compositeAlpha != VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
      .paced = info->presentMode == VK_PRESENT_MODE_FIFO_KHR,
   };

   VkResult result = create_parts(device, chain, info, allocator);
   if (result == VK_SUCCESS)
      *out = chain;
   else
      tvk_DestroySwapchainKHR(device, chain, allocator);
   return result;
}

void
tvk_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR chain,
                        const VkAllocationCallbacks *allocator)
{
   if (!chain)
      return;
   tvk_DestroyCommandPool(device, chain->pool, allocator);
   for (uint32_t i = 0; i < chain->num_images; i++) {
      tvk_DestroyImage(device, chain->images[i].image, allocator);
      tvk_FreeMemory(device, chain->images[i].memory, allocator);
   }
   tvk_DestroyBuffer(device, chain->buffer, allocator);
   tvk_FreeMemory(device, chain->buffer_memory, allocator);
   wsi_window_destroy(chain->window);
   tvk_free_object(device, allocator, chain);
}

VkResult
tvk_GetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR chain, uint32_t *count, VkImage *images)
{
   VkResult result;
   uint32_t size = tvk_list_size(chain->num_images, count, images, &result);
   for (uint32_t i = 0; i < size; i++)
      images[i] = chain->images[i].image;
   return result;
}

VkDeviceMemory
tvk_swapchain_memory(VkSwapchainKHR chain, uint32_t image_index)
{
   return chain->images[image_index].memory;
}

/* From the host, since the queue may be another thread's. */
static VkResult
signal_now(VkDevice device, VkSemaphore semaphore, VkFence fence)
{
   util_error error;
   if (semaphore && !hal_timeline_signal(
                       device->hal, (hal_point){semaphore->timeline, ++semaphore->signals}, &error))
      return tvk_device_lost(device, &error);
   if (fence && !hal_timeline_signal(device->hal, fence->signaled, &error))
      return tvk_device_lost(device, &error);
   return VK_SUCCESS;
}

VkResult
tvk_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR chain, uint64_t timeout,
                        VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
   if (chain->status < VK_SUCCESS)
      return chain->status;

   for (uint32_t tried = 0; tried < chain->num_images; tried++) {
      uint32_t candidate = chain->next_image;
      chain->next_image = (candidate + 1) % chain->num_images;
      if (chain->images[candidate].acquired)
         continue;

      VkResult result = signal_now(device, semaphore, fence);
      if (result != VK_SUCCESS)
         return result;
      chain->images[candidate].acquired = true;
      *index = candidate;
      return chain->status;
   }
   /* Only the caller, which has the swapchain to itself meanwhile, could give one back. */
   return timeout ? VK_TIMEOUT : VK_NOT_READY;
}

VkResult
tvk_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
   return tvk_AcquireNextImageKHR(device, info->swapchain, info->timeout, info->semaphore,
                                  info->fence, index);
}

static VkResult
show(VkDevice device, VkSwapchainKHR chain)
{
   util_error error;
   wsi_size size;
   if (!wsi_window_present(chain->window, &chain->frame, &size, &error))
      return tvk_fail_surface(device->instance, "vkQueuePresentKHR", &error);
   bool fits = !size.width ||
               (size.width == chain->frame.size.width && size.height == chain->frame.size.height);
   return fits ? VK_SUCCESS : VK_SUBOPTIMAL_KHR;
}

/* The queue runs in order, so only the first swapchain's copy need wait for the semaphores. */
static VkResult
present(VkQueue queue, const VkPresentInfoKHR *info, uint32_t which)
{
   VkSwapchainKHR chain = info->pSwapchains[which];
   swapchain_image *image = &chain->images[info->pImageIndices[which]];
   VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .waitSemaphoreCount = which == 0 ? info->waitSemaphoreCount : 0,
      .pWaitSemaphores = info->pWaitSemaphores,
      .commandBufferCount = 1,
      .pCommandBuffers = &image->copy,
   };
   VkResult result = tvk_QueueSubmit(queue, 1, &submit, VK_NULL_HANDLE);
   if (result == VK_SUCCESS)
      result = tvk_QueueWaitIdle(queue);
   if (result != VK_SUCCESS)
      return result;

   image->acquired = false;
   chain->status = show(queue->device, chain);
   return chain->status;
}

VkResult
tvk_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
   VkResult worst = VK_SUCCESS;
   for (uint32_t i = 0; i < info->swapchainCount; i++) {
      VkResult result = present(queue, info, i);
      if (info->pResults)
         info->pResults[i] = result;
      if (result == VK_ERROR_DEVICE_LOST || (result != VK_SUCCESS && worst >= VK_SUCCESS))
         worst = result;
   }
   return worst;
}
