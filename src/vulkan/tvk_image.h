/* Images and their views. Layouts mean nothing here: an image is stored in one way for all uses. */
#pragma once

#include "hal/hal_image.h"
#include "vulkan/tvk_device.h"

/* Those that are supported. None changes how an image is stored. */
#define TVK_IMAGE_FLAGS                                                                            \
   ((VkImageCreateFlags)(VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |                                      \
                         VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT | VK_IMAGE_CREATE_ALIAS_BIT |         \
                         VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |                                 \
                         VK_IMAGE_CREATE_EXTENDED_USAGE_BIT))

struct VkImage_T {
   hal_image hal;
};

struct VkImageView_T {
   VkImage image;
   hal_view view; /* of the depth, if it has both aspects */
   /* Each is written only if the format and the shape allow that use. */
   uint32_t sampled[HAL_MAX_DESCRIPTOR_WORDS];
   uint32_t storage[HAL_MAX_DESCRIPTOR_WORDS];
   uint32_t input[HAL_MAX_DESCRIPTOR_WORDS];
};

static inline const hal_surface *
tvk_image_plane(VkImage image, VkImageAspectFlags aspects)
{
   return hal_image_plane(&image->hal, aspects == VK_IMAGE_ASPECT_STENCIL_BIT);
}

/* How many levels or layers a range has. Vulkan has one value for the rest of either. */
static inline uint32_t
tvk_range_count(uint32_t first, uint32_t count, uint32_t total)
{
   return count == VK_REMAINING_MIP_LEVELS ? total - first : count;
}
