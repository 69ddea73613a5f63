/* Vulkan's formats in the compiler's terms, and what each can be used for. */
#include "vulkan/tvk_device.h"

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

static VkFormatFeatureFlags
buffer_features(VkFormat format, uint32_t uses)
{
   bool atomic = format == VK_FORMAT_R32_UINT || format == VK_FORMAT_R32_SINT;
   return (uses & HAL_FORMAT_VERTEX ? VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT : 0) |
          (uses & HAL_FORMAT_TEXEL_LOAD ? VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT : 0) |
          (uses & HAL_FORMAT_TEXEL_STORE ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT : 0) |
          (atomic ? VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT : 0);
}

/* No image can be created. These say what a render pass, and so a pipeline, may name. */
static VkFormatFeatureFlags
attachment_features(VkFormat format, uint32_t uses)
{
   if (format == VK_FORMAT_D16_UNORM || format == VK_FORMAT_D32_SFLOAT ||
       format == VK_FORMAT_D32_SFLOAT_S8_UINT)
      return VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
   if (!(uses & HAL_FORMAT_COLOR_TARGET))
      return 0;
   bool blends = !util_format_is_integer(tvk_format(format));
   return VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT |
          (blends ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT : 0);
}

void
tvk_GetPhysicalDeviceFormatProperties(VkPhysicalDevice physical, VkFormat format,
                                      VkFormatProperties *properties)
{
   uint32_t uses = hal_format_uses(&physical->gpu, tvk_format(format));
   *properties = (VkFormatProperties){
      .optimalTilingFeatures = attachment_features(format, uses),
      .bufferFeatures = buffer_features(format, uses),
   };
}

void
tvk_GetPhysicalDeviceFormatProperties2(VkPhysicalDevice physical, VkFormat format,
                                       VkFormatProperties2 *properties)
{
   tvk_GetPhysicalDeviceFormatProperties(physical, format, &properties->formatProperties);
}
