/* Judges a simulator's image layouts by a stock driver that has VK_EXT_host_image_copy: the driver
 * tiles images of many shapes on the host, and a shader then fetches every texel of them.
 *
 * No driver in Debian 12 has the extension, so this is no test of the suite. Nor do its headers,
 * so the little that is needed is declared here.
 */
#include <stdio.h>

#include "vulkan/scene.h"

#define SHAPES_OF_EACH_KIND 40
#define USAGE_HOST_TRANSFER 0x400000
#define TYPE_HOST_REGION 1000270002
#define TYPE_HOST_COPY 1000270005

typedef struct host_region {
   uint32_t type;
   const void *next, *data;
   uint32_t row_length, image_height;
   VkImageSubresourceLayers subresource;
   VkOffset3D offset;
   VkExtent3D extent;
} host_region;

typedef struct host_copy {
   uint32_t type;
   const void *next;
   uint32_t flags;
   VkImage image;
   VkImageLayout layout;
   uint32_t count;
   const host_region *regions;
} host_copy;

typedef struct kind {
   VkFormat format;
   uint32_t bytes, block;
} kind;

static const kind kinds[] = {
   {VK_FORMAT_R8_UINT, 1, 1},
   {VK_FORMAT_R16_UINT, 2, 1},
   {VK_FORMAT_R32_UINT, 4, 1},
   {VK_FORMAT_R32G32_UINT, 8, 1},
   {VK_FORMAT_R32G32B32A32_UINT, 16, 1},
   {VK_FORMAT_BC4_UNORM_BLOCK, 8, 4},
   {VK_FORMAT_BC5_UNORM_BLOCK, 16, 4},
};

/* An element's first byte, which is also the whole of a BC4 or BC5 block's red. */
#define MARK(index, level) ((((index) + 77u * (level)) * 2654435761u) >> 24)
#define AS_TEXT(code) #code
#define EXPANDED_AS_TEXT(code) AS_TEXT(code)

static uint32_t
next_random(uint32_t *state, uint32_t limit)
{
   *state = *state * 1664525 + 1013904223;
   return (*state >> 8) % limit;
}

/* Returns the number of elements. */
static uint32_t
write_level(scene *s, const picture *p, const kind *k, uint32_t level)
{
   const VkExtent3D size = picture_level_size(p, level);
   const uint32_t count = DIV_ROUND_UP(size.width, k->block) * DIV_ROUND_UP(size.height, k->block) *
                          size.depth * p->info.arrayLayers;
   util_arena_mark mark = util_arena_save(&test_job()->arena);
   uint8_t *data = util_znew(&test_job()->arena, uint8_t, (size_t)count * k->bytes);
   for (uint32_t i = 0; i < count; i++)
      data[(size_t)i * k->bytes] = (uint8_t)MARK(i, level);

   const host_region region = {TYPE_HOST_REGION, .data = data,
                               .subresource = {COLOR, level, 0, p->info.arrayLayers},
                               .extent = size};
   const host_copy copy = {TYPE_HOST_COPY, .image = p->image, GENERAL, 1, &region};
   PFN_vkVoidFunction function = vkGetDeviceProcAddr(s->c->device, "vkCopyMemoryToImageEXT");
   if (!function)
      FAIL("the driver lacks VK_EXT_host_image_copy");
   EXPECT_OK(((VkResult(*)(VkDevice, const host_copy *))function)(s->c->device, &copy));
   util_arena_restore(&test_job()->arena, mark);
   return count;
}

/* Counts the elements that are right. */
static void
fetch_all(scene *s, const picture *p, const kind *k)
{
   char declarations[256], body[1024];
   snprintf(declarations, sizeof(declarations),
            "layout(binding = %d) uniform %ssampler%s t;\n"
            "layout(binding = %d) buffer B { uint right; };\n",
            BINDING_TEXTURE, k->block > 1 ? "" : "u",
            p->info.imageType == VK_IMAGE_TYPE_3D ? "3D" : "2DArray", BINDING_BUFFER);
   snprintf(body, sizeof(body),
            "const ivec3 block = ivec3(%u, %u, 1); uint count = 0;\n"
            "for (int level = 0; level < textureQueryLevels(t); level++) {\n"
            "   uvec3 size = (textureSize(t, level) + block - 1) / block;\n"
            "   for (uint n = i; n < size.x * size.y * size.z; n += 64) {\n"
            "      ivec3 at = ivec3(n %% size.x, n / size.x %% size.y, n / size.x / size.y);\n"
            "      float red = float(texelFetch(t, at * block, level).x) * %u;\n"
            "      count += uint(uint(round(red)) == " EXPANDED_AS_TEXT(
               MARK(n, level)) ");\n"
                               "   }\n"
                               "}\n"
                               "atomicAdd(right, count);",
            k->block, k->block, k->block > 1 ? 255 : 1);
   scene_dispatch(s, 64, declarations, body);
}

static void
try_shape(scene *s, const kind *k, VkImageCreateInfo info)
{
   const size_t keep = s->c->objects.count;
   info.usage = VK_IMAGE_USAGE_SAMPLED_BIT | USAGE_HOST_TRANSFER;
   const picture *p = picture_create(s, info);
   scene_run(s);
   uint32_t count = 0;
   for (uint32_t level = 0; level < p->info.mipLevels; level++)
      count += write_level(s, p, k, level);

   client_buffer right = SCENE_ARRAY(s, uint32_t, 0);
   scene_bind(s, (scene_resources){.texture = p->view, .buffer = right.buffer});
   fetch_all(s, p, k);
   scene_run(s);
   if (right.words[0] != count) {
      FAIL("format %d, %u x %u x %u, %u levels: %u of %u elements are right", k->format,
           info.extent.width, info.extent.height, info.extent.depth, info.mipLevels, right.words[0],
           count);
   }
   scene_release(s, keep);
}

TEST(layout, shaders_find_what_the_host_has_tiled)
{
   scene *s = scene_open(CLIENT_UNVALIDATED);
   uint32_t state = 1;
   for (unsigned i = 0; i < SHAPES_OF_EACH_KIND * ARRAY_SIZE(kinds); i++) {
      const kind *k = &kinds[i % ARRAY_SIZE(kinds)];
      const bool is_3d = next_random(&state, 4) == 0;
      uint32_t sizes[3] = {0};
      for (unsigned axis = 0; axis < 2u + is_3d; axis++) {
         uint32_t limit = (is_3d ? 48 : 640 * k->block) >> 2 * next_random(&state, 3);
         sizes[axis] = 1 + next_random(&state, limit);
      }
      const uint32_t levels = util_log2(MAX2(MAX2(sizes[0], sizes[1]), sizes[2])) + 1;
      try_shape(s, k,
                (VkImageCreateInfo){.format = k->format,
                                    .extent = {sizes[0], sizes[1], sizes[2]},
                                    .mipLevels = 1 + next_random(&state, levels),
                                    .arrayLayers = is_3d ? 1 : 2});
   }
   scene_close(s);
}
