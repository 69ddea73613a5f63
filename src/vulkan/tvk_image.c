/* Images, their memory and their views. */
#include "vulkan/tvk_image.h"
#include "vulkan/tvk_wsi.h"

static_assert((int)VK_IMAGE_TYPE_1D == HAL_DIMENSION_1D &&
                 (int)VK_IMAGE_TYPE_3D == HAL_DIMENSION_3D,
              "image types need no conversion");

static bool
lay_out(VkDevice device, const VkImageCreateInfo *info, hal_image *image, util_error *error)
{
   const hal_image_shape shape = {
      .size = {info->extent.width, info->extent.height, info->extent.depth},
      .levels = info->mipLevels,
      .layers = info->arrayLayers,
      .samples = info->samples,
      .format = tvk_format(info->format),
      .dimension = (uint8_t)info->imageType,
      .linear = info->tiling == VK_IMAGE_TILING_LINEAR,
   };
   if (info->flags & ~TVK_IMAGE_FLAGS)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED, "flags 0x%x are not supported",
                            info->flags & ~TVK_IMAGE_FLAGS);
   /* A mutable image may be stored to in another format. */
   if ((info->usage & VK_IMAGE_USAGE_STORAGE_BIT) &&
       !(info->flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) &&
       !(hal_format_uses(&device->hal->gpu, shape.format) & HAL_FORMAT_STORAGE))
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                            "a storage image cannot have this format");
   return hal_image_init(&device->hal->gpu, &shape, image, error);
}

VkResult
tvk_CreateImage(VkDevice device, const VkImageCreateInfo *info,
                const VkAllocationCallbacks *allocator, VkImage *out)
{
   hal_image layout = {0};
   util_error error;
   if (!lay_out(device, info, &layout, &error))
      return tvk_fail(device->instance, VK_ERROR_FEATURE_NOT_PRESENT,
                      "vkCreateImage: format %d: %s", info->format, error.message);
   if (layout.size > TVK_MAX_ALLOCATION_SIZE)
      return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                      "vkCreateImage: the image is larger than maxResourceSize");

   VkImage image = tvk_new_object(device, allocator, sizeof(*image));
   if (!image)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   image->hal = layout;
   *out = image;
   return VK_SUCCESS;
}

void
tvk_DestroyImage(VkDevice device, VkImage image, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, image);
}

/* Memory is aligned to the largest power of two that it holds. */
static void
describe_requirements(VkDevice device, const hal_image *image, VkMemoryRequirements2 *out)
{
   tvk_describe_requirements(device, image->size, MAX2(image->alignment, TVK_BUFFER_ALIGNMENT),
                             out);
}

void
tvk_GetImageMemoryRequirements(VkDevice device, VkImage image, VkMemoryRequirements *out)
{
   VkMemoryRequirements2 requirements = {0};
   describe_requirements(device, &image->hal, &requirements);
   *out = requirements.memoryRequirements;
}

void
tvk_GetImageMemoryRequirements2(VkDevice device, const VkImageMemoryRequirementsInfo2 *info,
                                VkMemoryRequirements2 *requirements)
{
   describe_requirements(device, &info->image->hal, requirements);
}

void
tvk_GetDeviceImageMemoryRequirements(VkDevice device, const VkDeviceImageMemoryRequirements *info,
                                     VkMemoryRequirements2 *requirements)
{
   hal_image layout = {0};
   util_error error;
   if (!lay_out(device, info->pCreateInfo, &layout, &error))
      tvk_warn(device->instance, "vkGetDeviceImageMemoryRequirements: %s", error.message);
   describe_requirements(device, &layout, requirements);
}

VkResult
tvk_BindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory, VkDeviceSize offset)
{
   hal_image_bind(&image->hal, memory->bo->address + offset);
   return VK_SUCCESS;
}

VkResult
tvk_BindImageMemory2(VkDevice device, uint32_t count, const VkBindImageMemoryInfo *infos)
{
   for (uint32_t i = 0; i < count; i++) {
      const VkBindImageMemorySwapchainInfoKHR *alias =
         tvk_find(infos[i].pNext, BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR);
      VkDeviceMemory memory =
         alias ? tvk_swapchain_memory(alias->swapchain, alias->imageIndex) : infos[i].memory;
      tvk_BindImageMemory(device, infos[i].image, memory, alias ? 0 : infos[i].memoryOffset);
   }
   return VK_SUCCESS;
}

/* A linear image has one subresource. */
void
tvk_GetImageSubresourceLayout(VkDevice device, VkImage image, const VkImageSubresource *subresource,
                              VkSubresourceLayout *layout)
{
   const hal_surface *surface = &image->hal.planes[0];
   *layout = (VkSubresourceLayout){.size = surface->size,
                                   .rowPitch = surface->row_pitch,
                                   .arrayPitch = surface->size,
                                   .depthPitch = surface->size};
}

static uint8_t
convert_swizzle(VkComponentSwizzle swizzle, hal_swizzle identity)
{
   switch (swizzle) {
   case VK_COMPONENT_SWIZZLE_IDENTITY: return identity;
   case VK_COMPONENT_SWIZZLE_ZERO: return HAL_SWIZZLE_ZERO;
   case VK_COMPONENT_SWIZZLE_ONE: return HAL_SWIZZLE_ONE;
   default: return (uint8_t)(swizzle - VK_COMPONENT_SWIZZLE_R);
   }
}

static hal_view
convert_view(const VkImageViewCreateInfo *info)
{
   static const uint8_t dimensions[] = {
      [VK_IMAGE_VIEW_TYPE_1D] = HAL_DIMENSION_1D,
      [VK_IMAGE_VIEW_TYPE_2D] = HAL_DIMENSION_2D,
      [VK_IMAGE_VIEW_TYPE_3D] = HAL_DIMENSION_3D,
      [VK_IMAGE_VIEW_TYPE_CUBE] = HAL_DIMENSION_CUBE,
      [VK_IMAGE_VIEW_TYPE_1D_ARRAY] = HAL_DIMENSION_1D,
      [VK_IMAGE_VIEW_TYPE_2D_ARRAY] = HAL_DIMENSION_2D,
      [VK_IMAGE_VIEW_TYPE_CUBE_ARRAY] = HAL_DIMENSION_CUBE,
   };
   const VkImageSubresourceRange *range = &info->subresourceRange;
   const hal_image_shape *shape = &info->image->hal.shape;
   const VkComponentSwizzle swizzles[] = {info->components.r, info->components.g,
                                          info->components.b, info->components.a};

   hal_view view = hal_view_of(tvk_image_plane(info->image, range->aspectMask));
   if (util_format_is_color(shape->format))
      view.format = tvk_format(info->format);
   view.dimension = dimensions[info->viewType];
   view.arrayed = info->viewType >= VK_IMAGE_VIEW_TYPE_1D_ARRAY;
   for (unsigned i = 0; i < 4; i++)
      view.swizzle[i] = convert_swizzle(swizzles[i], i);
   view.first_level = range->baseMipLevel;
   view.levels = tvk_range_count(range->baseMipLevel, range->levelCount, shape->levels);
   view.first_layer = range->baseArrayLayer;
   if (view.dimension != HAL_DIMENSION_3D)
      view.layers = tvk_range_count(range->baseArrayLayer, range->layerCount,
                                    hal_level_layers(shape, view.first_level));
   return view;
}

static void
write_descriptors(const hal_gpu *gpu, VkImageView view)
{
   hal_view own = view->view;
   const hal_image_shape *shape = &own.surface.shape;
   const uint32_t uses =
      hal_format_uses(gpu, util_format_is_color(shape->format) ? own.format : shape->format);
   const bool sliced = shape->dimension == HAL_DIMENSION_3D && own.dimension != HAL_DIMENSION_3D;
   if (sliced || !(uses & HAL_FORMAT_SAMPLED))
      return;

   hal_write_image_descriptor(gpu, SHADER_DESCRIPTOR_SAMPLED_IMAGE, &own, view->sampled);
   own.levels = 1;
   if ((uses & HAL_FORMAT_STORAGE) && shape->samples == 1)
      hal_write_image_descriptor(gpu, SHADER_DESCRIPTOR_STORAGE_IMAGE, &own, view->storage);
   if (shape->dimension != HAL_DIMENSION_3D) {
      own.dimension = shape->dimension;
      own.arrayed = true;
      hal_write_image_descriptor(gpu, SHADER_DESCRIPTOR_INPUT_ATTACHMENT, &own, view->input);
   }
}

VkResult
tvk_CreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
                    const VkAllocationCallbacks *allocator, VkImageView *out)
{
   const hal_view converted = convert_view(info);
   if (util_format_bytes(converted.format) != util_format_bytes(converted.surface.shape.format))
      return tvk_fail(device->instance, VK_ERROR_FORMAT_NOT_SUPPORTED,
                      "vkCreateImageView: the image cannot be seen in format %d", info->format);

   VkImageView view = tvk_new_object(device, allocator, sizeof(*view));
   if (!view)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   view->image = info->image;
   view->view = converted;
   write_descriptors(&device->hal->gpu, view);
   *out = view;
   return VK_SUCCESS;
}

void
tvk_DestroyImageView(VkDevice device, VkImageView view, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, view);
}

/* No image is sparse. */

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
