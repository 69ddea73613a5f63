/* Samplers, and the refusal of images. No image exists, so the commands that take one are never
 * validly called; they give empty answers.
 */
#include "vulkan/tvk_cmd.h"

static VkResult
refuse(VkDevice device, const char *command)
{
   return tvk_fail(device->instance, VK_ERROR_FEATURE_NOT_PRESENT, "%s: " TVK_NO_DRAWING, command);
}

static hal_border
convert_border(VkBorderColor color)
{
   switch (color) {
   case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
   case VK_BORDER_COLOR_INT_OPAQUE_BLACK: return HAL_BORDER_BLACK;
   case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
   case VK_BORDER_COLOR_INT_OPAQUE_WHITE: return HAL_BORDER_WHITE;
   default: return HAL_BORDER_TRANSPARENT;
   }
}

static hal_wrap
convert_wrap(VkSamplerAddressMode mode)
{
   switch (mode) {
   case VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT: return HAL_WRAP_MIRROR;
   case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE: return HAL_WRAP_EDGE;
   case VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER: return HAL_WRAP_BORDER;
   case VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE: return HAL_WRAP_MIRROR_EDGE;
   default: return HAL_WRAP_REPEAT;
   }
}

static_assert((int)VK_COMPARE_OP_LESS == HAL_COMPARE_LESS &&
                 (int)VK_COMPARE_OP_EQUAL == HAL_COMPARE_EQUAL &&
                 (int)VK_COMPARE_OP_GREATER == HAL_COMPARE_GREATER,
              "Vulkan's comparisons are sets of outcomes too");

VkResult
tvk_CreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
                  const VkAllocationCallbacks *allocator, VkSampler *out)
{
   VkSampler sampler = tvk_new_object(device, allocator, sizeof(*sampler));
   if (!sampler)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const hal_sampler state = {
      .linear_magnify = info->magFilter == VK_FILTER_LINEAR,
      .linear_minify = info->minFilter == VK_FILTER_LINEAR,
      .linear_mip = info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR,
      .unnormalized = info->unnormalizedCoordinates,
      .wrap = {convert_wrap(info->addressModeU), convert_wrap(info->addressModeV),
               convert_wrap(info->addressModeW)},
      .border = convert_border(info->borderColor),
      .compare = info->compareEnable ? info->compareOp : VK_COMPARE_OP_NEVER,
      .lod_bias = info->mipLodBias,
      .min_lod = info->minLod,
      .max_lod = info->maxLod,
   };
   util_error error;
   if (!hal_write_sampler_descriptor(device->hal, &state, sampler->descriptor, &error)) {
      tvk_free_object(device, allocator, sampler);
      return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkCreateSampler: %s",
                      error.message);
   }
   *out = sampler;
   return VK_SUCCESS;
}

void
tvk_DestroySampler(VkDevice device, VkSampler sampler, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, sampler);
}

VkResult
tvk_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                           VkImageType type, VkImageTiling tiling,
                                           VkImageUsageFlags usage, VkImageCreateFlags flags,
                                           VkImageFormatProperties *properties)
{
   *properties = (VkImageFormatProperties){0};
   return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

VkResult
tvk_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                            const VkPhysicalDeviceImageFormatInfo2 *info,
                                            VkImageFormatProperties2 *properties)
{
   properties->imageFormatProperties = (VkImageFormatProperties){0};
   return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

VkResult
tvk_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                const VkAllocationCallbacks *allocator, VkImage *image)
{
   return refuse(device, "vkCreateImage");
}

VkResult
tvk_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                    const VkAllocationCallbacks *allocator, VkImageView *view)
{
   return refuse(device, "vkCreateImageView");
}

VkResult
tvk_CreateSamplerYcbcrConversion(VkDevice device, const VkSamplerYcbcrConversionCreateInfo *info,
                                 const VkAllocationCallbacks *allocator,
                                 VkSamplerYcbcrConversion *conversion)
{
   return refuse(device, "vkCreateSamplerYcbcrConversion");
}

VkResult
tvk_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
   return refuse(device, "vkBindImageMemory");
}

VkResult
tvk_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
   return refuse(device, "vkBindImageMemory2");
}

void
tvk_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
}

void
tvk_DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks *allocator)
{
}

void
tvk_DestroySamplerYcbcrConversion(VkDevice device, VkSamplerYcbcrConversion conversion,
                                  const VkAllocationCallbacks *allocator)
{
}

void
tvk_GetImageSubresourceLayout(VkDevice device, VkImage image, const VkImageSubresource *subresource,
                              VkSubresourceLayout *layout)
{
   *layout = (VkSubresourceLayout){0};
}

void
tvk_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *requirements)
{
   *requirements = (VkMemoryRequirements){0};
}

void
tvk_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                VkMemoryRequirements2 *requirements)
{
   requirements->memoryRequirements = (VkMemoryRequirements){0};
}

void
tvk_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                     VkMemoryRequirements2 *requirements)
{
   requirements->memoryRequirements = (VkMemoryRequirements){0};
}

void
tvk_GetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                                 VkImageType type, VkSampleCountFlagBits samples,
                                                 VkImageUsageFlags usage, VkImageTiling tiling,
                                                 uint32_t *count,
                                                 VkSparseImageFormatProperties *list)
{
   *count = 0;
}

void
tvk_GetPhysicalDeviceSparseImageFormatProperties2(
   VkPhysicalDevice physical, const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
   VkSparseImageFormatProperties2 *list)
{
   *count = 0;
}

void
tvk_GetImageSparseMemoryRequirements(VkDevice device, VkImage image, uint32_t *count,
                                     VkSparseImageMemoryRequirements *list)
{
   *count = 0;
}

void
tvk_GetImageSparseMemoryRequirements2(VkDevice device,
                                      const VkImageSparseMemoryRequirementsInfo2 *info,
                                      uint32_t *count, VkSparseImageMemoryRequirements2 *list)
{
   *count = 0;
}

void
tvk_GetDeviceImageSparseMemoryRequirements(VkDevice device,
                                           const VkDeviceImageMemoryRequirements *info,
                                           uint32_t *count, VkSparseImageMemoryRequirements2 *list)
{
   *count = 0;
}
