/* Records copies, blits, resolves and clears of images, one aspect at a time. */
#include "hal/hal_meta.h"
#include "vulkan/tvk_cmd.h"
#include "vulkan/tvk_image.h"

static VkImageAspectFlags
take_aspect(uint64_t *aspects)
{
   return 1u << util_take_bit(aspects);
}

/* Of a layer and a slice, one is always zero; of their counts, one is always one. */
static hal_image_place
image_place(VkImage image, VkImageAspectFlags aspect, const VkImageSubresourceLayers *subresource,
            VkOffset3D offset)
{
   return (hal_image_place){
      tvk_image_plane(image, aspect),
      subresource->mipLevel,
      {(uint32_t)offset.x, (uint32_t)offset.y, (uint32_t)offset.z + subresource->baseArrayLayer}};
}

static void
region_size(VkExtent3D extent, const VkImageSubresourceLayers *subresource, uint32_t size[3])
{
   size[0] = extent.width;
   size[1] = extent.height;
   size[2] = MAX2(extent.depth, subresource->layerCount);
}

static hal_buffer_place
buffer_place(VkBuffer buffer, const VkBufferImageCopy *region, util_format format)
{
   const uint32_t block = util_format_block_size(format);
   const uint64_t width = MAX2(region->bufferRowLength, region->imageExtent.width);
   const uint64_t height = MAX2(region->bufferImageHeight, region->imageExtent.height);
   const uint64_t row_pitch = DIV_ROUND_UP(width, block) * util_format_bytes(format);
   return (hal_buffer_place){buffer->address + region->bufferOffset, row_pitch,
                             row_pitch * DIV_ROUND_UP(height, block)};
}

static void
copy_with_buffer(VkCommandBuffer cmd, VkBuffer buffer, VkImage image,
                 const VkBufferImageCopy *region, bool to_image)
{
   const VkImageSubresourceLayers *subresource = &region->imageSubresource;
   const hal_image_place texels =
      image_place(image, subresource->aspectMask, subresource, region->imageOffset);
   const hal_buffer_place memory = buffer_place(buffer, region, texels.surface->shape.format);
   uint32_t size[3];
   region_size(region->imageExtent, subresource, size);
   if (to_image)
      hal_cmd_copy_to_image(&cmd->stream, &texels, &memory, size);
   else
      hal_cmd_copy_from_image(&cmd->stream, &memory, &texels, size);
}

void
tvk_CmdCopyBufferToImage(VkCommandBuffer cmd, VkBuffer buffer, VkImage image, VkImageLayout layout,
                         uint32_t count, const VkBufferImageCopy *regions)
{
   for (uint32_t i = 0; i < count; i++)
      copy_with_buffer(cmd, buffer, image, &regions[i], true);
}

void
tvk_CmdCopyImageToBuffer(VkCommandBuffer cmd, VkImage image, VkImageLayout layout, VkBuffer buffer,
                         uint32_t count, const VkBufferImageCopy *regions)
{
   for (uint32_t i = 0; i < count; i++)
      copy_with_buffer(cmd, buffer, image, &regions[i], false);
}

void
tvk_CmdCopyImage(VkCommandBuffer cmd, VkImage source, VkImageLayout source_layout,
                 VkImage destination, VkImageLayout destination_layout, uint32_t count,
                 const VkImageCopy *regions)
{
   for (const VkImageCopy *region = regions; region < regions + count; region++) {
      uint32_t size[3];
      region_size(region->extent, &region->srcSubresource, size);
      for (uint64_t aspects = region->srcSubresource.aspectMask; aspects;) {
         const VkImageAspectFlags aspect = take_aspect(&aspects);
         const hal_image_place to =
            image_place(destination, aspect, &region->dstSubresource, region->dstOffset);
         const hal_image_place from =
            image_place(source, aspect, &region->srcSubresource, region->srcOffset);
         hal_cmd_copy_image(&cmd->stream, &to, &from, size);
      }
   }
}

void
tvk_CmdResolveImage(VkCommandBuffer cmd, VkImage source, VkImageLayout source_layout,
                    VkImage destination, VkImageLayout destination_layout, uint32_t count,
                    const VkImageResolve *regions)
{
   const VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT;
   for (const VkImageResolve *region = regions; region < regions + count; region++) {
      uint32_t size[3];
      region_size(region->extent, &region->srcSubresource, size);
      const hal_image_place to =
         image_place(destination, color, &region->dstSubresource, region->dstOffset);
      const hal_image_place from =
         image_place(source, color, &region->srcSubresource, region->srcOffset);
      hal_cmd_resolve(&cmd->stream, &to, &from, size, source->hal.shape.format);
   }
}

static hal_blit_box
blit_box(VkImage image, VkImageAspectFlags aspect, const VkImageSubresourceLayers *subresource,
         const VkOffset3D offsets[2])
{
   hal_blit_box box = {tvk_image_plane(image, aspect), subresource->mipLevel};
   const bool sliced = image->hal.shape.dimension == HAL_DIMENSION_3D;
   for (uint32_t i = 0; i < 2; i++) {
      box.corners[i][0] = offsets[i].x;
      box.corners[i][1] = offsets[i].y;
      box.corners[i][2] = sliced
                             ? offsets[i].z
                             : (int32_t)(subresource->baseArrayLayer + i * subresource->layerCount);
   }
   return box;
}

void
tvk_CmdBlitImage(VkCommandBuffer cmd, VkImage source, VkImageLayout source_layout,
                 VkImage destination, VkImageLayout destination_layout, uint32_t count,
                 const VkImageBlit *regions, VkFilter filter)
{
   for (const VkImageBlit *region = regions; region < regions + count; region++) {
      for (uint64_t aspects = region->srcSubresource.aspectMask; aspects;) {
         const VkImageAspectFlags aspect = take_aspect(&aspects);
         const hal_blit_box to =
            blit_box(destination, aspect, &region->dstSubresource, region->dstOffsets);
         const hal_blit_box from =
            blit_box(source, aspect, &region->srcSubresource, region->srcOffsets);
         hal_cmd_blit(&cmd->stream, &to, &from, filter == VK_FILTER_LINEAR);
      }
   }
}

static void
clear_range(VkCommandBuffer cmd, const hal_surface *surface, const VkImageSubresourceRange *range,
            const hal_clear_value *value)
{
   const hal_image_shape *shape = &surface->shape;
   const uint32_t levels = tvk_range_count(range->baseMipLevel, range->levelCount, shape->levels);
   for (uint32_t level = range->baseMipLevel; level < range->baseMipLevel + levels; level++) {
      const uint32_t layers =
         shape->dimension == HAL_DIMENSION_3D
            ? hal_level_layers(shape, level)
            : tvk_range_count(range->baseArrayLayer, range->layerCount, shape->layers);
      hal_cmd_clear_image(&cmd->stream, surface, level, range->baseArrayLayer, layers, value);
   }
}

void
tvk_CmdClearColorImage(VkCommandBuffer cmd, VkImage image, VkImageLayout layout,
                       const VkClearColorValue *color, uint32_t count,
                       const VkImageSubresourceRange *ranges)
{
   hal_clear_value value;
   memcpy(&value, color, sizeof(value));
   for (uint32_t i = 0; i < count; i++)
      clear_range(cmd, hal_image_plane(&image->hal, false), &ranges[i], &value);
}

void
tvk_CmdClearDepthStencilImage(VkCommandBuffer cmd, VkImage image, VkImageLayout layout,
                              const VkClearDepthStencilValue *value, uint32_t count,
                              const VkImageSubresourceRange *ranges)
{
   for (const VkImageSubresourceRange *range = ranges; range < ranges + count; range++) {
      if (range->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
         clear_range(cmd, hal_image_plane(&image->hal, false), range,
                     &(hal_clear_value){.f = {value->depth}});
      if (range->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)
         clear_range(cmd, hal_image_plane(&image->hal, true), range,
                     &(hal_clear_value){.u = {value->stencil & UINT8_MAX}});
   }
}
