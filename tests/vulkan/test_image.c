/* Images' layouts in memory, and the commands that copy, clear and blit them. */
#include <stdlib.h>

#include "vulkan/scene.h"

#define MAX_LEVELS 15

typedef struct texel_kind {
   VkFormat format;
   VkImageAspectFlags aspect;
   uint32_t bytes, block;
} texel_kind;

static size_t
level_bytes(const picture *p, const texel_kind *kind, uint32_t level)
{
   const VkExtent3D size = picture_level_size(p, level);
   return (size_t)DIV_ROUND_UP(size.width, kind->block) * DIV_ROUND_UP(size.height, kind->block) *
          size.depth * p->info.arrayLayers * kind->bytes;
}

/* As a float, any word of it lies between 0 and 1. */
static uint8_t *
noise(size_t size, uint32_t seed)
{
   uint8_t *bytes = util_new(&test_job()->arena, uint8_t, size);
   for (size_t i = 0; i < size; i++) {
      seed = seed * 1664525 + 1013904223;
      bytes[i] = i % 4 == 3 ? (seed >> 24) % 62 + 1 : seed >> 24;
   }
   return bytes;
}

/* Every level is written before any is read, so two that overlap cannot both be right. */
static void
expect_to_keep_all_levels(scene *s, const texel_kind *kind, VkImageCreateInfo info)
{
   const size_t objects = s->c->objects.count;
   info.format = kind->format;
   info.mipLevels =
      util_log2(MAX2(MAX2(info.extent.width, info.extent.height), info.extent.depth)) + 1;
   const picture *p = picture_create(s, info);
   const uint8_t *levels[MAX_LEVELS];
   for (uint32_t level = 0; level < info.mipLevels; level++) {
      levels[level] = noise(level_bytes(p, kind, level), level);
      picture_write(s, p, kind->aspect, level, levels[level], level_bytes(p, kind, level));
   }
   for (uint32_t level = 0; level < info.mipLevels; level++) {
      const size_t size = level_bytes(p, kind, level);
      if (memcmp(picture_read(s, p, kind->aspect, level, size), levels[level], size) != 0)
         FAIL("format %d, %u x %u x %u, %u layers: level %u has changed", kind->format,
              info.extent.width, info.extent.height, info.extent.depth, info.arrayLayers, level);
   }
   scene_release(s, objects);
}

TEST(image, keeps_the_levels_and_layers_of_colour_apart)
{
   static const texel_kind kinds[] = {
      {VK_FORMAT_R8_UINT, COLOR, 1, 1},
      {VK_FORMAT_R16_UINT, COLOR, 2, 1},
      {VK_FORMAT_R32_UINT, COLOR, 4, 1},
      {VK_FORMAT_R32G32_UINT, COLOR, 8, 1},
      {VK_FORMAT_R32G32B32A32_UINT, COLOR, 16, 1},
   };
   scene *s = scene_open(CLIENT_UNVALIDATED);
   for (const texel_kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
      const uint32_t width = 270 >> util_log2(kind->bytes) / 2;
      expect_to_keep_all_levels(s, kind,
                                (VkImageCreateInfo){.extent = {width, 19}, .arrayLayers = 2});
      expect_to_keep_all_levels(s, kind, (VkImageCreateInfo){.extent = {5, width}});
      expect_to_keep_all_levels(s, kind, (VkImageCreateInfo){.extent = {width}, .arrayLayers = 3});
      expect_to_keep_all_levels(s, kind, (VkImageCreateInfo){.extent = {35, 6, 19}});
   }
   scene_close(s);
}

TEST(image, keeps_those_of_depth_stencil_and_blocks_apart)
{
   static const texel_kind kinds[] = {
      {VK_FORMAT_D16_UNORM, DEPTH, 2, 1},
      {DEPTH_STENCIL, DEPTH, 4, 1},
      {DEPTH_STENCIL, STENCIL, 1, 1},
      {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, COLOR, 8, 4},
      {VK_FORMAT_BC7_UNORM_BLOCK, COLOR, 16, 4},
   };
   scene *s = scene_open(CLIENT_UNVALIDATED);
   for (const texel_kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
      const uint32_t width = 150 * kind->block + 1;
      expect_to_keep_all_levels(s, kind,
                                (VkImageCreateInfo){.extent = {width, 22}, .arrayLayers = 2});
      expect_to_keep_all_levels(s, kind, (VkImageCreateInfo){.extent = {20, width}});
      if (kind->aspect == COLOR)
         expect_to_keep_all_levels(s, kind, (VkImageCreateInfo){.extent = {44, 20, 5}});
   }
   scene_close(s);
}

static VkImageSubresourceLayers
layers(uint32_t level, uint32_t first, uint32_t count)
{
   return (VkImageSubresourceLayers){COLOR, level, first, count};
}

TEST(image, is_copied_in_part_with_a_buffers_pitches)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, VK_FORMAT_R8_UINT, .extent = {4, 2}, .arrayLayers = 3);
   picture_write(s, p, COLOR, 0, "........................", 24);
   vkCmdCopyBufferToImage(s->cmd, scene_buffer(s, "0123456789abcdefghij", 20).buffer, p->image,
                          GENERAL, 1,
                          &(VkBufferImageCopy){1, 3, 3, layers(0, 1, 2), {1}, {2, 2, 1}});
   EXPECT(!memcmp(picture_read(s, p, COLOR, 0, 24), ".........12..45..ab..de.", 24));

   client_buffer out = scene_buffer(s, "----------------", 17);
   vkCmdCopyImageToBuffer(s->cmd, p->image, GENERAL, out.buffer, 1,
                          &(VkBufferImageCopy){3, 5, 0, layers(0, 1, 2), {1, 1}, {3, 1, 1}});
   scene_run(s);
   EXPECT_STRING((const char *)out.bytes, "---45.--de.-----");
   scene_close(s);
}

/* Debian's RADV copies only the first layer to a 3D image, and does not blit to stencil. */
TEST(image_edge, is_copied_between_layers_slices_and_formats)
{
   scene *s = scene_open(0);
   const picture *array = PICTURE(s, RGBA8, .extent = {3, 1}, .arrayLayers = 3);
   const picture *volume = PICTURE(s, VK_FORMAT_R32_UINT, .extent = {3, 1, 3});
   picture_paint(s, array, "rgb ymc w..");
   picture_paint(s, volume, "... ... ...");
   vkCmdCopyImage(s->cmd, array->image, GENERAL, volume->image, GENERAL, 1,
                  &(VkImageCopy){layers(0, 0, 2), {1}, layers(0, 0, 1), {0, 0, 1}, {2, 1, 2}});
   EXPECT_PICTURE(s, volume, COLOR, "... gb. mc.");
   vkCmdCopyImage(s->cmd, volume->image, GENERAL, array->image, GENERAL, 1,
                  &(VkImageCopy){layers(0, 0, 1), {0, 0, 1}, layers(0, 1, 2), {2}, {1, 1, 2}});
   EXPECT_PICTURE(s, array, COLOR, "rgb ymg w.m");

   const picture *blocks = PICTURE(s, VK_FORMAT_BC4_UNORM_BLOCK, .extent = {22, 8}, .mipLevels = 2);
   const picture *plain = PICTURE(s, VK_FORMAT_R32G32_UINT, .extent = {2, 1});
   picture_write(s, blocks, COLOR, 1, (uint32_t[]){1, 2, 3, 4, 5, 6}, 24);
   vkCmdCopyImage(s->cmd, blocks->image, GENERAL, plain->image, GENERAL, 1,
                  &(VkImageCopy){layers(1, 0, 1), {4}, layers(0, 0, 1), {0}, {7, 4, 1}});
   EXPECT_WORDS(picture_read(s, plain, COLOR, 0, 16), 3, 4, 5, 6);
   vkCmdCopyImage(s->cmd, plain->image, GENERAL, blocks->image, GENERAL, 1,
                  &(VkImageCopy){layers(0, 0, 1), {1}, layers(1, 0, 1), {4}, {1, 1, 1}});
   EXPECT_WORDS(picture_read(s, blocks, COLOR, 1, 24), 1, 2, 5, 6, 5, 6);
   scene_close(s);
}

static void
clear(scene *s, const picture *p, char name, VkImageSubresourceRange range)
{
   const VkClearColorValue color = scene_color(name);
   vkCmdClearColorImage(s->cmd, p->image, GENERAL, &color, 1, &range);
   scene_sync(s);
}

TEST(image, is_cleared_by_level_layer_and_aspect)
{
   const VkImageSubresourceRange all = {COLOR, 0, VK_REMAINING_MIP_LEVELS, 0,
                                        VK_REMAINING_ARRAY_LAYERS};
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {2, 1}, .mipLevels = 2, .arrayLayers = 3);
   clear(s, p, 'r', all);
   clear(s, p, 'g', (VkImageSubresourceRange){COLOR, 0, 1, 1, 1});
   clear(s, p, 'b', (VkImageSubresourceRange){COLOR, 1, 1, 1, VK_REMAINING_ARRAY_LAYERS});
   EXPECT_PICTURE(s, p, COLOR, "rr gg rr");
   EXPECT_WORDS(picture_read(s, p, COLOR, 1, 12), 0xff0000ff, 0xffff0000, 0xffff0000);

   const picture *volume = PICTURE(s, RGBA8, .extent = {2, 1, 2}, .mipLevels = 2);
   clear(s, volume, 'y', all);
   EXPECT_PICTURE(s, volume, COLOR, "yy yy");

   const picture *samples = PICTURE(s, RGBA8, .extent = {2, 1}, .arrayLayers = 3, .samples = 4);
   clear(s, samples, 'c', all);
   clear(s, samples, 'm', (VkImageSubresourceRange){COLOR, 0, 1, 2, 1});
   vkCmdResolveImage(s->cmd, samples->image, GENERAL, p->image, GENERAL, 1,
                     &(VkImageResolve){layers(0, 1, 2), {0}, layers(0, 0, 2), {0}, {2, 1, 1}});
   EXPECT_PICTURE(s, p, COLOR, "cc mm rr");

   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {2, 1}, .arrayLayers = 2);
   const VkImageSubresourceRange ranges[] = {
      {DEPTH | STENCIL, 0, 1, 0, 2}, {DEPTH, 0, 1, 0, 1}, {STENCIL, 0, 1, 1, 1}};
   for (uint32_t i = 0; i < 3; i++) {
      vkCmdClearDepthStencilImage(s->cmd, depth->image, GENERAL,
                                  &(VkClearDepthStencilValue){(float)(i + 1) / 8, i + 10}, 1,
                                  &ranges[i]);
      scene_sync(s);
   }
   EXPECT_PICTURE(s, depth, DEPTH, "22 11");
   EXPECT_PICTURE(s, depth, STENCIL, "aa cc");
   scene_close(s);
}

static void
blit(scene *s, const picture *to, const picture *from, VkFilter filter, VkImageBlit region)
{
   vkCmdBlitImage(s->cmd, from->image, GENERAL, to->image, GENERAL, 1, &region, filter);
   scene_sync(s);
}

TEST(image, is_blitted_with_scaling_mirroring_and_conversion)
{
   scene *s = scene_open(0);
   const VkImageSubresourceLayers two = layers(0, 0, 2), one = layers(0, 0, 1);
   const picture *from = PICTURE(s, VK_FORMAT_B8G8R8A8_UNORM, .extent = {3, 2}, .arrayLayers = 2);
   const picture *to = PICTURE(s, RGBA8, .extent = {5, 2}, .arrayLayers = 2);
   picture_paint(s, from, "wrg wbw wyc wm.");
   picture_paint(s, to, "..... ..... ..... .....");
   blit(s, to, from, VK_FILTER_NEAREST,
        (VkImageBlit){two, {{1, 2}, {3, 0, 1}}, two, {{5, 0}, {1, 2, 1}}});
   EXPECT_PICTURE(s, to, COLOR, ".wwrr .ggbb ...mm .yycc");

   const picture *volume = PICTURE(s, RGBA8, .extent = {1, 1, 2});
   const picture *deeper = PICTURE(s, RGBA8, .extent = {1, 1, 4});
   picture_paint(s, volume, "r g");
   blit(s, deeper, volume, VK_FILTER_NEAREST,
        (VkImageBlit){one, {{0, 0, 2}, {1, 1, 0}}, one, {{0}, {1, 1, 4}}});
   EXPECT_PICTURE(s, deeper, COLOR, "g g r r");

   const picture *levels = PICTURE(s, VK_FORMAT_R8_UNORM, .extent = {4}, .mipLevels = 2);
   picture_write(s, levels, COLOR, 0, (uint8_t[]){0, 100, 200, 240}, 4);
   blit(s, levels, levels, VK_FILTER_LINEAR,
        (VkImageBlit){one, {{0}, {4, 1, 1}}, layers(1, 0, 1), {{0}, {2, 1, 1}}});
   const uint8_t *halved = picture_read(s, levels, COLOR, 1, 2);
   EXPECT(abs(halved[0] - 50) <= 1 && abs(halved[1] - 220) <= 1);
   scene_close(s);
}

TEST(image_edge, is_blitted_in_depth_and_stencil)
{
   scene *s = scene_open(0);
   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {2, 1});
   const picture *wider = PICTURE(s, DEPTH_STENCIL, .extent = {4, 1});
   picture_write(s, depth, DEPTH, 0, (float[]){0.25f, 0.75f}, 8);
   picture_write(s, depth, STENCIL, 0, (uint8_t[]){3, 12, 0, 0}, 4);
   const VkImageSubresourceLayers both = {DEPTH | STENCIL, 0, 0, 1};
   blit(s, wider, depth, VK_FILTER_NEAREST,
        (VkImageBlit){both, {{2}, {0, 1, 1}}, both, {{0}, {4, 1, 1}}});
   EXPECT_PICTURE(s, wider, DEPTH, "6622");
   EXPECT_PICTURE(s, wider, STENCIL, "cc33");
   scene_close(s);
}
