/* Vulkan's formats in the compiler's terms, and what each can be used for. */
#include "vulkan/tvk_image.h"

/* Vulkan numbers the formats of one layout in a row, in util_format_number's order. */
typedef struct format_row {
   VkFormat first, last;
   util_format format; /* of the first */
} format_row;

#define BGR_FORMAT(layout, number) (UTIL_FORMAT(layout, number) | UTIL_FORMAT_BGR)
#define ONE_FORMAT(name, format)                                                                   \
   {                                                                                               \
      VK_FORMAT_##name, VK_FORMAT_##name, format                                                   \
   }

static const format_row rows[] = {
   {VK_FORMAT_R8_UNORM, VK_FORMAT_R8_SINT, UTIL_FORMAT(8, UNORM)},
   {VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8_SINT, UTIL_FORMAT(8_8, UNORM)},
   {VK_FORMAT_R8G8B8_UNORM, VK_FORMAT_R8G8B8_SINT, UTIL_FORMAT(8_8_8, UNORM)},
   {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SINT, UTIL_FORMAT(8_8_8_8, UNORM)},
   {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SINT, BGR_FORMAT(8_8_8_8, UNORM)},
   {VK_FORMAT_A8B8G8R8_UNORM_PACK32, VK_FORMAT_A8B8G8R8_SINT_PACK32, UTIL_FORMAT(8_8_8_8, UNORM)},
   {VK_FORMAT_R16_UNORM, VK_FORMAT_R16_SFLOAT, UTIL_FORMAT(16, UNORM)},
   {VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16_SFLOAT, UTIL_FORMAT(16_16, UNORM)},
   {VK_FORMAT_R16G16B16_UNORM, VK_FORMAT_R16G16B16_SFLOAT, UTIL_FORMAT(16_16_16, UNORM)},
   {VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, UTIL_FORMAT(16_16_16_16, UNORM)},
   {VK_FORMAT_R32_UINT, VK_FORMAT_R32_SFLOAT, UTIL_FORMAT(32, UINT)},
   {VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32_SFLOAT, UTIL_FORMAT(32_32, UINT)},
   {VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32_SFLOAT, UTIL_FORMAT(32_32_32, UINT)},
   {VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SFLOAT, UTIL_FORMAT(32_32_32_32, UINT)},
   {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_A2B10G10R10_SINT_PACK32,
    UTIL_FORMAT(10_10_10_2, UNORM)},
   {VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_FORMAT_A2R10G10B10_SINT_PACK32,
    BGR_FORMAT(10_10_10_2, UNORM)},
   ONE_FORMAT(R8G8B8A8_SRGB, UTIL_FORMAT(8_8_8_8, SRGB)),
   ONE_FORMAT(B8G8R8A8_SRGB, BGR_FORMAT(8_8_8_8, SRGB)),
   ONE_FORMAT(A8B8G8R8_SRGB_PACK32, UTIL_FORMAT(8_8_8_8, SRGB)),
   ONE_FORMAT(B10G11R11_UFLOAT_PACK32, UTIL_FORMAT(11_11_10, FLOAT)),
   ONE_FORMAT(B5G6R5_UNORM_PACK16, UTIL_FORMAT(5_6_5, UNORM)),
   ONE_FORMAT(R5G6B5_UNORM_PACK16, BGR_FORMAT(5_6_5, UNORM)),
   ONE_FORMAT(A1R5G5B5_UNORM_PACK16, BGR_FORMAT(5_5_5_1, UNORM)),
   ONE_FORMAT(B4G4R4A4_UNORM_PACK16, UTIL_FORMAT(4_4_4_4, UNORM) | UTIL_FORMAT_ALPHA_FIRST),
   ONE_FORMAT(E5B9G9R9_UFLOAT_PACK32, UTIL_FORMAT(9_9_9_E5, FLOAT)),
   ONE_FORMAT(D16_UNORM, UTIL_FORMAT_D16),
   ONE_FORMAT(D32_SFLOAT, UTIL_FORMAT_D32),
   ONE_FORMAT(S8_UINT, UTIL_FORMAT_S8),
   ONE_FORMAT(D16_UNORM_S8_UINT, UTIL_FORMAT_D16_S8),
   ONE_FORMAT(D32_SFLOAT_S8_UINT, UTIL_FORMAT_D32_S8),
   ONE_FORMAT(BC1_RGB_UNORM_BLOCK, UTIL_FORMAT(BC1_RGB, UNORM)),
   ONE_FORMAT(BC1_RGB_SRGB_BLOCK, UTIL_FORMAT(BC1_RGB, SRGB)),
   ONE_FORMAT(BC1_RGBA_UNORM_BLOCK, UTIL_FORMAT(BC1, UNORM)),
   ONE_FORMAT(BC1_RGBA_SRGB_BLOCK, UTIL_FORMAT(BC1, SRGB)),
   ONE_FORMAT(BC2_UNORM_BLOCK, UTIL_FORMAT(BC2, UNORM)),
   ONE_FORMAT(BC2_SRGB_BLOCK, UTIL_FORMAT(BC2, SRGB)),
   ONE_FORMAT(BC3_UNORM_BLOCK, UTIL_FORMAT(BC3, UNORM)),
   ONE_FORMAT(BC3_SRGB_BLOCK, UTIL_FORMAT(BC3, SRGB)),
   ONE_FORMAT(BC7_UNORM_BLOCK, UTIL_FORMAT(BC7, UNORM)),
   ONE_FORMAT(BC7_SRGB_BLOCK, UTIL_FORMAT(BC7, SRGB)),
   {VK_FORMAT_BC4_UNORM_BLOCK, VK_FORMAT_BC4_SNORM_BLOCK, UTIL_FORMAT(BC4, UNORM)},
   {VK_FORMAT_BC5_UNORM_BLOCK, VK_FORMAT_BC5_SNORM_BLOCK, UTIL_FORMAT(BC5, UNORM)},
   ONE_FORMAT(BC6H_UFLOAT_BLOCK, UTIL_FORMAT(BC6_UNSIGNED, FLOAT)),
   ONE_FORMAT(BC6H_SFLOAT_BLOCK, UTIL_FORMAT(BC6_SIGNED, FLOAT)),
};

util_format
tvk_format(VkFormat format)
{
   const unsigned next_number = UTIL_FORMAT(NONE, SNORM) - UTIL_FORMAT(NONE, UNORM);
   for (const format_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
      if (format >= row->first && format <= row->last)
         return (util_format)(row->format + (format - row->first) * next_number);
   }
   return UTIL_FORMAT_NONE;
}

static bool
has_atomics(util_format format)
{
   return format == UTIL_FORMAT(32, UINT) || format == UTIL_FORMAT(32, SINT);
}

static VkFormatFeatureFlags
buffer_features(util_format format, uint32_t uses)
{
   return (uses & HAL_FORMAT_VERTEX ? VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT : 0) |
          (uses & HAL_FORMAT_TEXEL_LOAD ? VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT : 0) |
          (uses & HAL_FORMAT_TEXEL_STORE ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT : 0) |
          (has_atomics(format) ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT : 0);
}

static VkFormatFeatureFlags
attachment_features(util_format format, uint32_t uses)
{
   if (uses & HAL_FORMAT_DEPTH_STENCIL_TARGET)
      return VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
   if (!(uses & HAL_FORMAT_COLOR_TARGET))
      return 0;
   return VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT |
          (util_format_is_integer(format) ? 0 : VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT);
}

static VkFormatFeatureFlags
image_features(const hal_gpu *gpu, util_format format, VkImageTiling tiling)
{
   const uint32_t uses = hal_format_uses(gpu, format);
   const bool plain = util_format_is_color(format) && !util_format_is_compressed(format);
   if (tiling != VK_IMAGE_TILING_OPTIMAL && !(tiling == VK_IMAGE_TILING_LINEAR && plain))
      return 0;
   if (!(uses & HAL_FORMAT_SAMPLED))
      return 0;

   return VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_BLIT_SRC_BIT |
          VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT |
          (util_format_is_integer(format) ? 0 : VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) |
          (uses & HAL_FORMAT_STORAGE ? VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT : 0) |
          (has_atomics(format) ? VK_FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT : 0) |
          attachment_features(format, uses);
}

void
tvk_GetPhysicalDeviceFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                      VkFormatProperties *properties)
{
   const hal_gpu *gpu = &physical->gpu;
   const util_format own = tvk_format(format);
   *properties = (VkFormatProperties){
      .linearTilingFeatures = image_features(gpu, own, VK_IMAGE_TILING_LINEAR),
      .optimalTilingFeatures = image_features(gpu, own, VK_IMAGE_TILING_OPTIMAL),
      .bufferFeatures = buffer_features(own, hal_format_uses(gpu, own)),
   };
}

void
tvk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format,
                                       VkFormatProperties2 *properties)
{
   tvk_GetPhysicalDeviceFormatProperties(physical, format, &properties->formatProperties);
}

#define ATTACHMENT_FEATURES                                                                        \
   (VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)

static bool
allows_usage(VkFormatFeatureFlags features, VkImageUsageFlags usage)
{
   static const struct {
      VkImageUsageFlags usage;
      VkFormatFeatureFlags needs_one_of;
   } rules[] = {
      {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT},
      {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT},
      {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, ATTACHMENT_FEATURES},
   };
   for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
      if ((usage & rules[i].usage) && !(features & rules[i].needs_one_of))
         return false;
   }
   return true;
}

VkResult
tvk_GetPhysicalDeviceImageFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                           VkImageType type, VkImageTiling tiling,
                                           VkImageUsageFlags usage, VkImageCreateFlags flags,
                                           VkImageFormatProperties *properties)
{
   const hal_gpu *gpu = &physical->gpu;
   const bool linear = tiling == VK_IMAGE_TILING_LINEAR, is_3d = type == VK_IMAGE_TYPE_3D;
   const bool cube = flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
   const hal_image_shape smallest = {{1, 1, 1}, 1, 1, 1, tvk_format(format), (uint8_t)type, linear};
   const VkFormatFeatureFlags features = image_features(gpu, smallest.format, tiling);
   hal_image image;
   util_error error;
   *properties = (VkImageFormatProperties){0};
   if (!features || (flags & ~TVK_IMAGE_FLAGS) || (linear && cube) ||
       !(allows_usage(features, usage) || (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT)) ||
       !hal_image_init(gpu, &smallest, &image, &error))
      return VK_ERROR_FORMAT_NOT_SUPPORTED;

   const uint32_t size = is_3d ? HAL_MAX_IMAGE_SIZE_3D : HAL_MAX_IMAGE_SIZE;
   const bool multisamples = type == VK_IMAGE_TYPE_2D && !linear && !cube &&
                             (features & ATTACHMENT_FEATURES) &&
                             !(usage & VK_IMAGE_USAGE_STORAGE_BIT);
   *properties = (VkImageFormatProperties){
      .maxExtent = {size, type == VK_IMAGE_TYPE_1D ? 1 : size, is_3d ? size : 1},
      .maxMipLevels = linear ? 1 : util_log2(size) + 1,
      .maxArrayLayers = linear || is_3d ? 1 : HAL_MAX_IMAGE_LAYERS,
      .sampleCounts = multisamples ? gpu->sample_counts : VK_SAMPLE_COUNT_1_BIT,
      .maxResourceSize = TVK_MAX_ALLOCATION_SIZE,
   };
   return VK_SUCCESS;
}

VkResult
tvk_GetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice physical,
                                            const VkPhysicalDeviceImageFormatInfo2 *info,
                                            VkImageFormatProperties2 *properties)
{
   const VkPhysicalDeviceExternalImageFormatInfo *external =
      tvk_find(info->pNext, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
   const VkImageStencilUsageCreateInfo *stencil =
      tvk_find(info->pNext, IMAGE_STENCIL_USAGE_CREATE_INFO);
   if (external && external->handleType) {
      properties->imageFormatProperties = (VkImageFormatProperties){0};
      return VK_ERROR_FORMAT_NOT_SUPPORTED;
   }
   return tvk_GetPhysicalDeviceImageFormatProperties(
      physical, info->format, info->type, info->tiling,
      info->usage | (stencil ? stencil->stencilUsage : 0), info->flags,
      &properties->imageFormatProperties);
}
