/* Samplers, kept as their descriptors. */
#include "vulkan/tvk_device.h"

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

static bool
has_integer_border(VkBorderColor color)
{
   return color == VK_BORDER_COLOR_INT_TRANSPARENT_BLACK ||
          color == VK_BORDER_COLOR_INT_OPAQUE_BLACK || color == VK_BORDER_COLOR_INT_OPAQUE_WHITE;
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
      .integer_border = has_integer_border(info->borderColor),
      .anisotropy =
         info->anisotropyEnable && info->maxAnisotropy >= 2 ? (uint32_t)info->maxAnisotropy : 0,
      .compares = info->compareEnable,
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
   if (sampler)
      hal_release_sampler_descriptor(device->hal, sampler->descriptor);
   tvk_free_object(device, allocator, sampler);
}

VkResult
tvk_CreateSamplerYcbcrConversion(VkDevice device, const VkSamplerYcbcrConversionCreateInfo *info,
                                 const VkAllocationCallbacks *allocator,
                                 VkSamplerYcbcrConversion *conversion)
{
   return tvk_fail(device->instance, VK_ERROR_FEATURE_NOT_PRESENT,
                   "vkCreateSamplerYcbcrConversion: there are no YCbCr formats");
}

void
tvk_DestroySamplerYcbcrConversion(VkDevice device, VkSamplerYcbcrConversion conversion,
                                  const VkAllocationCallbacks *allocator)
{
}
