/* What shaders read from images and write to them: views, samplers and every kind of access. */
#include <math.h>

#include "util/half.h"
#include "util/text.h"
#include "vulkan/scene.h"

#define NUMBERS VK_FORMAT_R16_SFLOAT
#define MAX_RESULTS 16

/* A texel holds x + 4y + 16z + 100 times its level, with each coordinate taken modulo 4 or, for z,
 * 16. The image is filled by copies, which other tests check.
 */
static const picture *
numbered(scene *s, VkImageCreateInfo info)
{
   info.format = info.format ? info.format : NUMBERS;
   const picture *p = picture_create(s, info);
   for (uint32_t level = 0; level < p->info.mipLevels; level++) {
      const VkExtent3D size = picture_level_size(p, level);
      const size_t count = picture_level_texels(p, level);
      uint16_t *texels = util_new(&test_job()->arena, uint16_t, count);
      for (uint32_t i = 0; i < count; i++) {
         const uint32_t x = i % size.width, y = i / size.width % size.height,
                        z = i / size.width / size.height;
         const uint32_t number = x % 4 + y % 4 * 4 + z % 16 * 16 + level * 100;
         texels[i] = info.format == NUMBERS ? util_half_round_even(number) : (uint16_t)number;
      }
      picture_write(s, p, p->aspects, level, texels, count * sizeof(*texels));
   }
   return p;
}

#define NUMBERED(s, ...) numbered(s, (VkImageCreateInfo){.extent = __VA_ARGS__})

/* Evaluates expressions, given as a list with commas, in one pixel's fragment shader. There `t` is
 * the texture, of the given type, and `xy` the pixel's position less one half, which is zero.
 */
static void
expect_values(int line, scene *s, const char *type, VkImageView view, VkSampler sampler,
              const char *expressions, const float *want, size_t count)
{
   client_buffer results = client_buffer_create(s->c, MAX_RESULTS * sizeof(float));
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(
      &text,
      "layout(binding = 0) uniform %s t; layout(binding = 2) buffer B { float r[%zu]; };"
      "void main() { vec2 xy = gl_FragCoord.xy - 0.5; r = float[](%s); }",
      type, count, expressions);
   scene_bind(s, (scene_resources){view, .sampler = sampler, .buffer = results.buffer});
   BEGIN(s, .area = {.extent = {1, 1}});
   scene_use(s, NULL, util_text_string(&text));
   scene_fill(s, 'w');
   scene_end(s);
   scene_run(s);
   for (size_t i = 0; i < count; i++) {
      const float got = util_bits_float(results.words[i]);
      if (!(fabsf(got - want[i]) <= 0.02f + fabsf(want[i]) / 200))
         test_fail(__FILE__, line, "value %zu is %g, not %g", i, got, want[i]);
   }
}

#define EXPECT_VALUES(s, type, view, sampler, expressions, ...)                                    \
   expect_values(__LINE__, s, type, view, sampler, expressions, (const float[]){__VA_ARGS__},      \
                 sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

#define SAMPLER(s, ...) scene_sampler(s, (VkSamplerCreateInfo){__VA_ARGS__})
#define VIEW(s, p, type, ...)                                                                      \
   picture_view(s, p, (VkImageViewCreateInfo){.viewType = VK_IMAGE_VIEW_TYPE_##type, __VA_ARGS__})
#define LINEAR .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR

TEST(sampling, filters_wraps_and_offsets)
{
   scene *s = scene_open(0);
   VkImageView view = NUMBERED(s, {4, 4})->view;
   EXPECT_VALUES(
      s, "sampler2D", view, SAMPLER(s, LINEAR),
      "texture(t, vec2(0.25, 0.5)).x, texture(t, vec2(0, 0.125)).x,"
      "textureOffset(t, vec2(0.125), ivec2(-2, 1)).x, textureProj(t, vec3(1.25, 0.25, 2)).x,"
      "texelFetchOffset(t, ivec2(1), 0, ivec2(1, 2)).x, texture(t, xy).y, texture(t, xy).w",
      6.5f, 1.5f, 6, 2, 14, 0, 1);

   static const float wrapped[5][2] = {{2, 5}, {1, 6}, {0, 7}, {1, 1}, {1, 7}};
   for (unsigned mode = 0; mode < 4u + s->c->features_1_2.samplerMirrorClampToEdge; mode++) {
      VkSampler sampler =
         SAMPLER(s, .addressModeU = mode, .borderColor = VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE);
      EXPECT_VALUES(s, "sampler2D", view, sampler,
                    "texture(t, vec2(-0.3, 0.1)).x, texture(t, vec2(1.3, 1.3)).x", wrapped[mode][0],
                    wrapped[mode][1]);
   }
   const VkSamplerAddressMode edge = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   EXPECT_VALUES(s, "sampler2D", view,
                 SAMPLER(s, LINEAR, .addressModeU = edge, .addressModeV = edge,
                         .unnormalizedCoordinates = true),
                 "textureLod(t, vec2(2, 1.5), 0).x", 5.5f);
   scene_close(s);
}

TEST(sampling, has_float_and_integer_borders_and_swizzles)
{
   scene *s = scene_open(0);
   const picture *p =
      PICTURE(s, RGBA8, .extent = {1, 1}, .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT);
   picture_write(s, p, COLOR, 0, (uint8_t[]){51, 102, 153, 204}, 4);
   VkImageView integers = VIEW(s, p, 2D, .format = VK_FORMAT_R8G8B8A8_UINT);
   for (VkBorderColor border = 0; border <= VK_BORDER_COLOR_INT_OPAQUE_WHITE; border++) {
      VkSampler sampler =
         SAMPLER(s, .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, .borderColor = border);
      EXPECT_VALUES(s, border % 2 ? "usampler2D" : "sampler2D", border % 2 ? integers : p->view,
                    sampler, "texture(t, xy + 2).y, texture(t, xy + 2).w, texture(t, xy).y",
                    border >= 4, border >= 2, border % 2 ? 102 : 0.4f);
   }
   const VkComponentMapping swizzle = {VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_ONE,
                                       VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_ZERO};
   const char *all = "texture(t, xy).x, texture(t, xy).y, texture(t, xy).z, texture(t, xy).w";
   EXPECT_VALUES(s, "sampler2D", VIEW(s, p, 2D, .components = swizzle), NULL, all, 0.8f, 1, 0.2f,
                 0);
   const VkImageViewUsageCreateInfo sampled = {STRUCTURE(IMAGE_VIEW_USAGE_CREATE_INFO), NULL,
                                               VK_IMAGE_USAGE_SAMPLED_BIT};
   EXPECT_VALUES(
      s, "sampler2D",
      VIEW(s, p, 2D, .pNext = &sampled, .format = VK_FORMAT_B8G8R8A8_UNORM, .components = swizzle),
      NULL, all, 0.8f, 1, 0.6f, 0);
   scene_close(s);
}

TEST(sampling, chooses_and_blends_levels)
{
   scene *s = scene_open(0);
   const picture *p = NUMBERED(s, {64, 32}, .mipLevels = 7);
   EXPECT_VALUES(
      s, "sampler2D", p->view, NULL,
      "texture(t, xy / 16).x, texture(t, xy / vec2(16, 64), 1).x, textureLod(t, xy, 5.2).x,"
      "textureGrad(t, xy, vec2(0.25, 0), vec2(0, 0.01)).x, texelFetch(t, ivec2(3, 1), 4).x,"
      "textureQueryLod(t, xy / vec2(16, 64)).y, textureQueryLevels(t), textureSize(t, 3).x, "
      "textureSize(t, 6).y",
      200, 300, 500, 400, 407, 2, 7, 8, 1);
   EXPECT_VALUES(s, "sampler2D", VIEW(s, p, 2D, .subresourceRange = {COLOR, 2, 3}), NULL,
                 "textureLod(t, xy, 0).x, textureLod(t, xy, 9).x, texelFetch(t, ivec2(1), 1).x,"
                 "textureQueryLevels(t), textureSize(t, 0).x",
                 200, 400, 305, 3, 16);
   VkSampler limited = SAMPLER(s, .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR, .mipLodBias = 0.5f,
                               .minLod = 1, .maxLod = 4);
   EXPECT_VALUES(s, "sampler2D", p->view, limited,
                 "textureLod(t, xy, 0).x, textureLod(t, xy, 2).x, textureLod(t, xy, 6).x, "
                 "texture(t, xy / vec2(16, 64)).x",
                 100, 250, 400, 250);
   if (s->c->features.shaderResourceMinLod) {
      EXPECT_VALUES(s, "sampler2D", p->view, NULL,
                    "textureClampARB(t, xy / 64, 3).x, textureClampARB(t, xy / 4, 3).x,"
                    "textureGradClampARB(t, xy, vec2(0.001), vec2(0), 2).x,"
                    "textureOffsetClampARB(t, xy / 16, ivec2(1, 0), 3).x",
                    300, 400, 200, 301);
   }
   if (s->c->features.samplerAnisotropy) {
      VkSampler sampler =
         SAMPLER(s, LINEAR, .anisotropyEnable = true, .maxAnisotropy = 8, .maxLod = 9);
      EXPECT_VALUES(s, "sampler2D", VIEW(s, p, 2D, .subresourceRange = {COLOR, 6}), sampler,
                    "texture(t, xy * vec2(4, 1)).x", 600);
   }
   scene_close(s);
}

TEST(sampling, reads_arrays_and_volumes)
{
   scene *s = scene_open(0);
   const picture *line = NUMBERED(s, {8}, .mipLevels = 2, .arrayLayers = 3);
   EXPECT_VALUES(s, "sampler1DArray", line->view, NULL,
                 "texture(t, vec2(0.3, 1.6)).x, texelFetch(t, ivec2(3, 1), 1).x, textureSize(t, "
                 "1).x, textureSize(t, 1).y",
                 34, 119, 4, 3);
   EXPECT_VALUES(s, "sampler1D", VIEW(s, line, 1D, .subresourceRange = {COLOR, 0, 0, 2, 1}),
                 SAMPLER(s, LINEAR), "texture(t, 0.25).x, textureOffset(t, 0.0625, 3).x", 33.5f,
                 35);

   const picture *array = NUMBERED(s, {8, 8}, .mipLevels = 2, .arrayLayers = 5);
   EXPECT_VALUES(
      s, "sampler2DArray", VIEW(s, array, 2D_ARRAY, .subresourceRange = {COLOR, 0, 0, 1, 3}), NULL,
      "texture(t, vec3(0, 0, -1)).x, texture(t, vec3(0, 0, 0.6)).x, texture(t, vec3(0, 0, 7)).x,"
      "texelFetch(t, ivec3(1, 2, 1), 1).x, textureSize(t, 0).z",
      16, 32, 48, 141, 3);
   EXPECT_VALUES(s, "sampler2D", VIEW(s, array, 2D, .subresourceRange = {COLOR, 1, 1, 4, 1}), NULL,
                 "texture(t, vec2(0.3)).x, texelFetch(t, ivec2(2, 0), 0).x", 169, 166);

   const picture *volume = NUMBERED(s, {4, 4, 8}, .mipLevels = 3);
   EXPECT_VALUES(
      s, "sampler3D", volume->view, SAMPLER(s, LINEAR, .maxLod = 9),
      "texture(t, vec3(0.125, 0.375, 0.25)).x, textureLod(t, vec3(0.25, 0.25, 0.875), 1).x,"
      "texelFetch(t, ivec3(0, 0, 1), 2).x, textureSize(t, 1).z,"
      "textureGrad(t, vec3(0.25, 0.25, 0.125), vec3(0, 0, 0.25), vec3(0)).x,"
      "textureGrad(t, vec3(xy + 0.25, 0.375), vec3(xy, 0), vec3(xy, 0.25)).x,"
      "textureOffset(t, vec3(0.125, 0.125, 0.0625), ivec3(1, 0, 2)).x",
      28, 148, 216, 4, 100, 116, 33);
   scene_close(s);
}

TEST(sampling, reads_cubes_across_their_seams)
{
   scene *s = scene_open(0);
   const picture *p = NUMBERED(s, {4, 4}, .mipLevels = 2, .arrayLayers = 13,
                               .flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT);
   VkImageView cube = VIEW(s, p, CUBE, .subresourceRange = {COLOR, 0, 0, 0, 6});
   EXPECT_VALUES(
      s, "samplerCube", cube, NULL,
      "texture(t, vec3(4, 3, 1)).x, texture(t, vec3(-4, 3, 1)).x, texture(t, vec3(3, 4, 1)).x,"
      "texture(t, vec3(3, -4, 1)).x, texture(t, vec3(3, 1, 4)).x, texture(t, vec3(3, 1, -4)).x,"
      "textureLod(t, vec3(4, 3, 1), 1).x, textureGrad(t, vec3(4, 3, 1), vec3(0, 4, 0), vec3(0)).x,"
      "textureSize(t, 1).x",
      1, 18, 43, 55, 71, 84, 100, 100, 2);
   EXPECT_VALUES(s, "samplerCube", cube, SAMPLER(s, LINEAR), "texture(t, vec3(1, 0.25, 1)).x",
                 (4 + 71) / 2.0f);
   if (s->c->features.imageCubeArray) {
      EXPECT_VALUES(s, "samplerCubeArray",
                    VIEW(s, p, CUBE_ARRAY, .subresourceRange = {COLOR, 0, 0, 1, 12}), NULL,
                    "texture(t, vec4(4, 3, 1, 0)).x, texture(t, vec4(-4, 3, 1, 1)).x,"
                    "texture(t, vec4(-4, 3, 1, 5)).x, texture(t, vec4(-4, 3, 1, -1)).x,"
                    "textureSize(t, 0).z",
                    17, 130, 130, 34, 2);
   }
   scene_close(s);
}

TEST(sampling, gathers_and_compares)
{
   scene *s = scene_open(0);
   VkImageView view = NUMBERED(s, {4, 4})->view;
   EXPECT_VALUES(
      s, "sampler2D", view, NULL,
      "textureGather(t, vec2(0.5)).x, textureGather(t, vec2(0.5)).y, textureGather(t, vec2(0.5)).z,"
      "textureGather(t, vec2(0.5)).w, textureGather(t, vec2(0.5), 3).x",
      9, 10, 6, 5, 1);
   EXPECT_VALUES(s, "usampler2D", NUMBERED(s, {4, 4}, .format = VK_FORMAT_R16_UINT)->view, NULL,
                 "textureGather(t, vec2(0.5)).x, textureGather(t, vec2(0.5)).z", 9, 6);
   if (s->c->features.shaderImageGatherExtended) {
      EXPECT_VALUES(s, "sampler2D", view, NULL,
                    "textureGatherOffset(t, vec2(0.5), ivec2(xy) + ivec2(-7, 1)).w,"
                    "textureGatherOffsets(t, vec2(0.5), ivec2[](ivec2(1), ivec2(-1, 0), ivec2(0), "
                    "ivec2(2))).y",
                    10, 4);
   }

   const picture *depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {2, 1});
   picture_write(s, depth, DEPTH, 0, (float[]){0.25f, 0.75f}, 8);
   for (VkCompareOp op = 0; op <= VK_COMPARE_OP_ALWAYS; op++) {
      EXPECT_VALUES(
         s, "sampler2DShadow", depth->view, SAMPLER(s, .compareEnable = true, .compareOp = op),
         "texture(t, vec3(xy, 0.125)), texture(t, vec3(xy, 0.25)), textureLod(t, vec3(xy, 0.5), 0)",
         op & 1, op >> 1 & 1, op >> 2);
   }
   EXPECT_VALUES(s, "sampler2DShadow", depth->view,
                 SAMPLER(s, LINEAR, .compareEnable = true, .compareOp = VK_COMPARE_OP_LESS),
                 "texture(t, vec3(0.375, 0.5, 0.5)), textureGather(t, vec2(0.5), 0.5).x, "
                 "textureGather(t, vec2(0.5), 0.5).y",
                 0.25f, 0, 1);
   scene_close(s);
}

typedef struct storage_case {
   const char *type, *position; /* of texel i, in which the layer or slice is z */
   VkImageViewType view;
   VkImageCreateInfo info;
} storage_case;

TEST(storage, loads_stores_and_adds_in_one_level_of_every_type)
{
   const storage_case cases[] = {
      {"1DArray", "ivec2(x, z)", VK_IMAGE_VIEW_TYPE_1D_ARRAY, {.extent = {70}, .arrayLayers = 3}},
      {"2D", "ivec2(x, y)", VK_IMAGE_VIEW_TYPE_2D, {.extent = {280, 20}}},
      {"2DArray",
       "ivec3(x, y, z)",
       VK_IMAGE_VIEW_TYPE_2D_ARRAY,
       {.extent = {20, 10}, .arrayLayers = 3}},
      {"3D", "ivec3(x, y, z)", VK_IMAGE_VIEW_TYPE_3D, {.extent = {20, 10, 12}}},
      {"Cube",
       "ivec3(x, y, z)",
       VK_IMAGE_VIEW_TYPE_CUBE,
       {.extent = {8, 8}, .arrayLayers = 6, .flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT}},
   };
   scene *s = scene_open(0);
   for (const storage_case *k = cases; k < cases + ARRAY_SIZE(cases); k++) {
      VkImageCreateInfo info = k->info;
      info.format = VK_FORMAT_R32_UINT;
      info.mipLevels = 2;
      const picture *p = picture_create(s, info);
      const uint32_t count = (uint32_t)picture_level_texels(p, 1);
      uint32_t *numbers = util_new(&test_job()->arena, uint32_t, count);
      for (uint32_t i = 0; i < count; i++)
         numbers[i] = i;
      picture_write(s, p, COLOR, 1, numbers, count * sizeof(*numbers));

      util_text image = util_text_create(&test_job()->arena),
                body = util_text_create(&test_job()->arena);
      util_text_printf(&image, "layout(binding = 1, r32ui) uniform coherent uimage%s t;", k->type);
      util_text_printf(&body,
                       "uint w = imageSize(t).x, h = %u, x = i %% w, y = i / w %% h, z = i / w / h;"
                       "imageStore(t, %s, imageLoad(t, %s) * 3); memoryBarrierImage();"
                       "imageAtomicAdd(t, %s, 7);",
                       picture_level_size(p, 1).height, k->position, k->position, k->position);
      scene_bind(s, (scene_resources){.image = picture_view(
                                         s, p,
                                         (VkImageViewCreateInfo){.viewType = k->view,
                                                                 .subresourceRange = {COLOR, 1}})});
      scene_dispatch(s, count, util_text_string(&image), util_text_string(&body));
      const uint32_t *got = picture_read(s, p, COLOR, 1, count * sizeof(*got));
      for (uint32_t i = 0; i < count; i++) {
         if (got[i] != i * 3 + 7)
            FAIL("%s: texel %u is %u", k->type, i, got[i]);
      }
   }
   scene_close(s);
}

TEST(sampling, indexes_an_array_of_textures_differently_in_each_pixel)
{
   scene *s = scene_open(0);
   if (s->c->features_1_2.shaderSampledImageArrayNonUniformIndexing) {
      VkSampler sampler = SAMPLER(s, 0);
      VkDescriptorImageInfo images[3];
      for (unsigned i = 0; i < 3; i++) {
         const picture *p = PICTURE(s, RGBA8, .extent = {1, 1});
         picture_paint(s, p, (const char *[]){"r", "g", "b"}[i]);
         images[i] = (VkDescriptorImageInfo){.imageView = p->view, .imageLayout = GENERAL};
      }
      const VkDescriptorSetLayoutBinding bindings[] = {
         {0, VK_DESCRIPTOR_TYPE_SAMPLER, 1, VK_SHADER_STAGE_ALL, &sampler},
         {1, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, 3, VK_SHADER_STAGE_ALL}};
      VkDescriptorSetLayout layout = client_set_layout(s->c, bindings, 2);
      CLIENT_CREATE(s->c, PipelineLayout, &s->layout, STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO), NULL,
                    0, 1, &layout, 1,
                    &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(scene_constants)});
      VkDescriptorSet set = client_set(s->c, layout);
      vkUpdateDescriptorSets(s->c->device, 1,
                             &(VkWriteDescriptorSet){STRUCTURE(WRITE_DESCRIPTOR_SET), NULL, set, 1,
                                                     0, 3, bindings[1].descriptorType, images},
                             0, NULL);
      vkCmdBindDescriptorSets(s->cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, s->layout, 0, 1, &set, 0,
                              NULL);

      const picture *target = PICTURE(s, RGBA8, .extent = {4, 2});
      BEGIN(s, {{target}});
      scene_use(
         s, NULL,
         "#extension GL_EXT_nonuniform_qualifier : enable\n"
         "layout(binding = 0) uniform sampler near; layout(binding = 1) uniform texture2D t[];"
         "void main() { int i = int(gl_FragCoord.x + gl_FragCoord.y) % 3;"
         "   color = textureLod(nonuniformEXT(sampler2D(t[i], near)), vec2(0), 0); }");
      scene_fill(s, 'w');
      scene_end(s);
      EXPECT_PICTURE(s, target, COLOR, "gbrg brgb");
   }
   scene_close(s);
}
