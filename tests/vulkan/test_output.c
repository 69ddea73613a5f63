/* What happens to fragments: depth, stencil, blending, multisampling and their counting. */
#include <stdlib.h>

#include "vulkan/scene.h"

static recipe *
depth_writer(scene *s, const char *fragment, VkCompareOp compare)
{
   recipe *r = recipe_create(s, NULL, fragment);
   r->tests.depthTestEnable = r->tests.depthWriteEnable = true;
   r->tests.depthCompareOp = compare;
   return r;
}

TEST(depth, has_every_comparison)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {3, 8});
   const picture *depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {3, 8});
   BEGIN(s, {{color}}, {depth, .clear = &(VkClearValue){.depthStencil = {0.5f}}});
   recipe *r = depth_writer(s, NULL, 0);
   for (int op = 0; op <= VK_COMPARE_OP_ALWAYS; op++) {
      r->tests.depthCompareOp = op;
      r->tests.depthWriteEnable = op != VK_COMPARE_OP_NOT_EQUAL;
      recipe_bind(s, r);
      for (int x = 0; x < 3; x++)
         scene_rect(s, (float)x, (float)op, (float)x + 1, (float)op + 1, 'g', (float)x + 3);
   }
   scene_end(s);
   EXPECT_PICTURE(s, color, COLOR, "... g.. .g. gg. ..g g.g .gg ggg");
   EXPECT_PICTURE(s, depth, DEPTH, "444 344 444 344 445 444 445 345");
   scene_close(s);
}

TEST(depth, comes_from_the_viewport_or_the_shader_and_not_from_discarded_pixels)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {4, 4});
   const picture *depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {4, 4});
   BEGIN(s, {{color}}, {depth});
   recipe_bind(
      s, depth_writer(s, "void main() { color = p.color; gl_FragDepth = gl_FragCoord.z + 0.25; }",
                      VK_COMPARE_OP_LESS));
   scene_rect(s, 0, 0, 2, 1, 'r', 1);
   scene_rect(s, 1, 0, 3, 1, 'g', 2);
   recipe_bind(s,
               depth_writer(s, "void main() { if (gl_FragCoord.x < 2) discard; color = p.color; }",
                            VK_COMPARE_OP_LESS));
   scene_rect(s, 0, 1, 4, 2, 'b', 5);
   recipe_bind(s, depth_writer(s,
                               "layout(early_fragment_tests) in;"
                               "void main() { if (gl_FragCoord.x < 2) discard; color = p.color; }",
                               VK_COMPARE_OP_LESS));
   scene_rect(s, 0, 2, 4, 3, 'y', 6);

   recipe *only_depth = depth_writer(s, NULL, VK_COMPARE_OP_LESS);
   only_depth->stages[1].module = VK_NULL_HANDLE;
   only_depth->blends[0].colorWriteMask = 0;
   recipe_bind(s, only_depth);
   vkCmdSetViewport(s->cmd, 0, 1, &(VkViewport){0, 0, 4, 4, 0.75f, 0.25f});
   scene_rect(s, 0, 3, 2, 4, 'w', 2);
   scene_rect(s, 2, 3, 4, 4, 'w', 9);
   scene_end(s);
   EXPECT_PICTURE(s, color, COLOR, "rrg. ..bb ..yy ....");
   EXPECT_PICTURE(s, depth, DEPTH, "3348 8855 6666 5588");
   scene_close(s);
}

TEST(depth, is_clamped_and_bounded)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {4, 1});
   const picture *depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {4, 1});
   recipe *r = depth_writer(s, NULL, VK_COMPARE_OP_ALWAYS);
   r->raster.depthClampEnable = s->c->features.depthClamp;
   BEGIN(s, {{color}}, {depth});
   vkCmdSetViewport(s->cmd, 0, 1, &(VkViewport){0, 0, 4, 1, 0.25f, 0.75f});
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 1, 1, 'r', r->raster.depthClampEnable ? -3 : 0);
   scene_rect(s, 1, 0, 2, 1, 'r', 4);
   scene_rect(s, 2, 0, 3, 1, 'r', r->raster.depthClampEnable ? 11 : 8);

   if (client_has_extension(s->c, "VK_EXT_depth_clip_enable")) {
      const VkPipelineRasterizationDepthClipStateCreateInfoEXT clip = {
         STRUCTURE(PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT),
         .depthClipEnable = true};
      r->raster.pNext = &clip;
      recipe_bind(s, r);
      scene_rect(s, 3, 0, 4, 1, 'r', 11);
      r->raster.pNext = NULL;
   }
   r->tests.depthWriteEnable = false;
   r->tests.depthBoundsTestEnable = s->c->features.depthBounds;
   r->dynamic[r->num_dynamic++] = VK_DYNAMIC_STATE_DEPTH_BOUNDS;
   recipe_bind(s, r);
   vkCmdSetDepthBounds(s->cmd, 0.4f, 0.8f);
   scene_fill(s, 'g');
   scene_end(s);
   EXPECT_PICTURE(s, depth, DEPTH, "2468");
   EXPECT_PICTURE(s, color, COLOR, s->c->features.depthBounds ? "rgg." : "gggg");
   scene_close(s);
}

TEST(depth, is_biased_by_a_constant_and_by_its_slope)
{
   scene *s = scene_open(0);
   const picture *depth = PICTURE(s, VK_FORMAT_D16_UNORM, .extent = {4, 4});
   BEGIN(s, .depth_stencil = {depth});
   recipe *r = recipe_create(
      s, "void main() { gl_Position = at(corner()); gl_Position.z = corner().x / 8; }", NULL);
   r->stages[1].module = VK_NULL_HANDLE;
   r->tests.depthTestEnable = r->tests.depthWriteEnable = r->raster.depthBiasEnable = true;
   r->tests.depthCompareOp = VK_COMPARE_OP_ALWAYS;
   r->dynamic[r->num_dynamic++] = VK_DYNAMIC_STATE_DEPTH_BIAS;
   recipe_bind(s, r);
   const float clamp = s->c->features.depthBiasClamp ? 0.0625f : 0;
   const float biases[4][3] = {{0, 0, 0}, {100, 0, 0}, {0, 0, 2}, {0, clamp, 2}};
   for (int y = 0; y < 4; y++) {
      vkCmdSetDepthBias(s->cmd, biases[y][0], biases[y][1], biases[y][2]);
      scene_rect(s, 0, (float)y, 4, (float)y + 1, 'w', 0);
   }
   scene_end(s);
   const uint16_t *got = picture_read(s, depth, DEPTH, 0, sizeof(uint16_t[4][4]));
   EXPECT(abs(got[0] - 4096) <= 1);
   EXPECT(got[4] - got[0] >= 99 && got[4] - got[0] <= 201); /* the unit may be one or two steps */
   EXPECT(abs(got[8] - got[0] - 16384) <= 2);
   EXPECT(abs(got[12] - got[0] - (clamp > 0 ? 4096 : 16384)) <= 2);
   scene_close(s);
}

TEST(stencil, has_every_operation_for_each_face_and_outcome)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, DEPTH_STENCIL, .extent = {8, 4});
   BEGIN(s, .depth_stencil = {p, .clear = &(VkClearValue){.depthStencil = {0.5f, 5}}});
   recipe *r = depth_writer(s, NULL, VK_COMPARE_OP_LESS);
   r->stages[1].module = VK_NULL_HANDLE;
   r->raster.frontFace = VK_FRONT_FACE_CLOCKWISE;
   r->tests.stencilTestEnable = true;
   r->dynamic[r->num_dynamic++] = VK_DYNAMIC_STATE_STENCIL_REFERENCE;
   r->dynamic[r->num_dynamic++] = VK_DYNAMIC_STATE_STENCIL_WRITE_MASK;
   vkCmdSetStencilWriteMask(s->cmd, VK_STENCIL_FACE_FRONT_BIT, 0xf);
   vkCmdSetStencilWriteMask(s->cmd, VK_STENCIL_FACE_BACK_BIT, 0x3);
   vkCmdSetStencilReference(s->cmd, VK_STENCIL_FACE_BACK_BIT, 2);
   for (int op = 0; op < 8; op++) {
      r->tests.front = (VkStencilOpState){(op + 1) % 8, op, (op + 2) % 8, VK_COMPARE_OP_LESS, 0x7};
      r->tests.back = (VkStencilOpState){.passOp = op, .compareOp = VK_COMPARE_OP_ALWAYS};
      recipe_bind(s, r);
      const float x = (float)op;
      vkCmdSetStencilReference(s->cmd, VK_STENCIL_FACE_FRONT_BIT, 9);
      scene_rect(s, x, 0, x + 1, 1, 'w', 2);
      scene_rect(s, x, 1, x + 1, 2, 'w', 6);
      vkCmdSetStencilReference(s->cmd, VK_STENCIL_FACE_FRONT_BIT, 7);
      scene_rect(s, x, 2, x + 1, 3, 'w', 2);
      scene_rect(s, x + 1, 3, x, 4, 'w', 1);
   }
   scene_end(s);
   EXPECT_PICTURE(s, p, STENCIL, "50964a64 964a6450 0764a645 54664664");
   EXPECT_PICTURE(s, p, DEPTH, "22222222 44444444 44444444 11111111");
   scene_close(s);
}

static const float source[4] = {0.75f, 0.5f, 0.25f, 0.625f}, target[4] = {0.2f, 0.4f, 0.8f, 0.6f};
static const float constant[4] = {0.125f, 0.875f, 0.5f, 0.25f}, second[4] = {0.5f, 0.25f, 1, 0.75f};

/* Factors come in pairs, a number and one minus it. */
static float
blend_factor(unsigned factor, unsigned channel)
{
   if (factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE)
      return channel == 3 ? 1 : MIN2(source[3], 1 - target[3]);
   const float numbers[] = {0,           source[channel], target[channel],
                            source[3],   target[3],       constant[channel],
                            constant[3], second[channel], second[3]};
   factor -= factor > VK_BLEND_FACTOR_SRC_ALPHA_SATURATE;
   return factor % 2 ? 1 - numbers[factor / 2] : numbers[factor / 2];
}

static float
blend(unsigned from, unsigned to, unsigned op, unsigned i)
{
   const float a = source[i] * blend_factor(from, i), b = target[i] * blend_factor(to, i);
   const float results[] = {a + b, a - b, b - a, MIN2(source[i], target[i]),
                            MAX2(source[i], target[i])};
   return MIN2(MAX2(results[op], 0), 1);
}

static VkPipelineColorBlendAttachmentState
blend_case(unsigned i, unsigned factors)
{
   return (VkPipelineColorBlendAttachmentState){
      true, i % factors, (i + 3) % 14, i % 3, (i + 5) % factors, (i + 9) % 14, i % 5, 0xf};
}

TEST(blend, has_every_factor_and_operation)
{
   scene *s = scene_open(0);
   const bool dual = s->c->features.dualSrcBlend;
   const unsigned count =
      1 + (dual ? VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA : VK_BLEND_FACTOR_SRC_ALPHA_SATURATE);
   const picture *p = PICTURE(s, RGBA8, .extent = {count, 1});
   BEGIN(s, {{p, .clear = &(VkClearValue){{{target[0], target[1], target[2], target[3]}}}}});
   recipe *r = recipe_create(
      s, NULL,
      dual ? "layout(location = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;"
             "void main() { a = p.color; b = vec4(0.5, 0.25, 1, 0.75); }"
           : NULL);
   r->dynamic[r->num_dynamic++] = VK_DYNAMIC_STATE_BLEND_CONSTANTS;
   vkCmdSetBlendConstants(s->cmd, constant);
   for (unsigned i = 0; i < count; i++) {
      r->blends[0] = blend_case(i, count);
      recipe_bind(s, r);
      scene_push(s, (scene_constants){{(float)i, 0, (float)i + 1, 1},
                                      {{source[0], source[1], source[2], source[3]}}});
      vkCmdDraw(s->cmd, 4, 1, 0, 0);
   }
   scene_end(s);

   const uint8_t *got = picture_read(s, p, COLOR, 0, count * sizeof(uint32_t));
   for (unsigned i = 0; i < count * 4; i++) {
      const VkPipelineColorBlendAttachmentState b = blend_case(i / 4, count);
      const float want =
         i % 4 < 3 ? blend(b.srcColorBlendFactor, b.dstColorBlendFactor, b.colorBlendOp, i % 4)
                   : blend(b.srcAlphaBlendFactor, b.dstAlphaBlendFactor, b.alphaBlendOp, 3);
      if (abs(got[i] - (int)(want * 255 + 0.5f)) > 2)
         FAIL("case %u, channel %u is %u, not %.1f", i / 4, i % 4, got[i], want * 255);
   }
   scene_close(s);
}

TEST(blend, is_independent_for_each_target_and_skips_gaps)
{
   scene *s = scene_open(0);
   const picture *p[3];
   for (unsigned i = 0; i < 3; i++)
      p[i] = PICTURE(s, i == 2 ? VK_FORMAT_B8G8R8A8_UNORM : RGBA8, .extent = {2, 1});
   const VkClearValue red = {scene_color('r')};
   BEGIN(s, {{p[0], .clear = &red}, {NULL}, {p[1], .clear = &red}, {p[2], .clear = &red}});
   recipe *r = recipe_create(s, NULL,
                             "layout(location = 0) out vec4 a; layout(location = 2) out vec4 b[2];"
                             "void main() { a = b[0] = b[1] = p.color; }");
   r->blends[1].colorWriteMask = 0;
   r->blends[2] = (VkPipelineColorBlendAttachmentState){true, 1, 1, 0, 1, 1, 0, 0xf};
   r->blends[3].colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT;
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 1, 1, 'c', 0);
   scene_end(s);
   EXPECT_PICTURE(s, p[0], COLOR, "cr");
   EXPECT_PICTURE(s, p[1], COLOR, "wr");
   EXPECT_PICTURE(s, p[2], COLOR, "gb");
   scene_close(s);
}

TEST(blend, has_every_logic_operation)
{
   scene *s = scene_open(0);
   if (s->c->features.logicOp) {
      const picture *p = PICTURE(s, VK_FORMAT_R8_UINT, .extent = {16, 1});
      BEGIN(s, {{p, .clear = &(VkClearValue){{.uint32 = {0x55}}}}});
      recipe *r =
         recipe_create(s, NULL, "layout(location = 0) out uint n; void main() { n = 0x33; }");
      r->blend.logicOpEnable = true;
      for (int op = 0; op < 16; op++) {
         r->blend.logicOp = op;
         recipe_bind(s, r);
         scene_rect(s, (float)op, 0, (float)op + 1, 1, 'w', 0);
      }
      scene_end(s);
      const uint8_t *got = picture_read(s, p, COLOR, 0, 16);
      for (int op = 0; op < 16; op++)
         EXPECT_EQ(got[op], op * 0x11);
   }
   scene_close(s);
}

/* For each pixel, a bit for each sample in which the first channel is not zero. */
static const uint32_t *
read_coverage(scene *s, const picture *p, VkImageAspectFlags aspect)
{
   const uint32_t count = p->info.extent.width;
   client_buffer masks = client_buffer_create(s->c, count * sizeof(uint32_t));
   VkImageView view = picture_view(
      s, p,
      (VkImageViewCreateInfo){.viewType = VK_IMAGE_VIEW_TYPE_2D, .subresourceRange = {aspect}});
   scene_bind(s, (scene_resources){view, .buffer = masks.buffer});
   scene_dispatch(
      s, count,
      aspect == STENCIL
         ? "layout(binding = 0) uniform usampler2DMS t; layout(binding = 2) buffer B { uint n[]; };"
         : "layout(binding = 0) uniform sampler2DMS t; layout(binding = 2) buffer B { uint n[]; };",
      "n[i] = 0; for (int k = 0; k < textureSamples(t); k++)"
      "   n[i] |= uint(texelFetch(t, ivec2(i, 0), k).x != 0) << k;");
   scene_run(s);
   return masks.words;
}

TEST(multisample, has_the_standard_locations_and_resolves_every_aspect)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {4, 1}, .samples = 4);
   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {4, 1}, .samples = 4);
   const picture *flat_color = PICTURE(s, RGBA8, .extent = {4, 1});
   const picture *flat_depth = PICTURE(s, DEPTH_STENCIL, .extent = {4, 1});
   BEGIN(s, {{color, flat_color}},
         {depth, flat_depth, .clear = &(VkClearValue){.depthStencil = {0}}});
   recipe *r = depth_writer(s, NULL, VK_COMPARE_OP_ALWAYS);
   r->tests.stencilTestEnable = true;
   r->tests.front = r->tests.back = (VkStencilOpState){.passOp = VK_STENCIL_OP_REPLACE,
                                                       .compareOp = VK_COMPARE_OP_ALWAYS,
                                                       .writeMask = 255,
                                                       .reference = 9};
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 0.5f, 1, 'r', 3);
   scene_rect(s, 1, 0.75f, 2, 1, 'r', 3);
   scene_rect(s, 3, 0, 4, 1, 'r', 3);
   scene_end(s);
   EXPECT_PICTURE(s, flat_color, COLOR, "??.r");
   const uint8_t *mixed = picture_read(s, flat_color, COLOR, 0, 16);
   EXPECT(abs(mixed[0] - 128) <= 1 && abs(mixed[4] - 64) <= 1);
   EXPECT_PICTURE(s, flat_depth, DEPTH, "3003");
   EXPECT_PICTURE(s, flat_depth, STENCIL, "9009");

   const picture *originals[] = {color, depth, depth};
   for (unsigned i = 0; i < 3; i++) {
      const picture *from = originals[i],
                    *to = PICTURE(s, from->info.format, .extent = {4, 1}, .samples = 4);
      const VkImageSubresourceLayers all = {1u << i, 0, 0, 1};
      EXPECT_WORDS(read_coverage(s, from, all.aspectMask), 0x5, 0x8, 0, 0xf);
      vkCmdCopyImage(s->cmd, from->image, GENERAL, to->image, GENERAL, 1,
                     &(VkImageCopy){all, .dstSubresource = all, .extent = from->info.extent});
      scene_sync(s);
      EXPECT_WORDS(read_coverage(s, to, all.aspectMask), 0x5, 0x8, 0, 0xf);
   }

   const VkImageSubresourceLayers all = {COLOR, 0, 0, 1};
   vkCmdResolveImage(s->cmd, color->image, GENERAL, flat_color->image, GENERAL, 1,
                     &(VkImageResolve){all, {2}, all, {0}, {2, 1, 1}});
   EXPECT_PICTURE(s, flat_color, COLOR, ".r.r");
   scene_close(s);
}

TEST(multisample, keeps_only_the_samples_that_masks_and_alpha_cover)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {6, 1}, .samples = 4);
   BEGIN(s, {{p}});
   recipe *r = recipe_create(s, NULL, NULL);
   r->multisample.pSampleMask = &(VkSampleMask){0x16};
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 1, 1, 'r', 0);
   scene_use(
      s, NULL,
      "void main() { color = p.color; gl_SampleMask[0] = gl_SampleMaskIn[0] == 5 ? 3 : 0; }");
   scene_rect(s, 1, 0, 1.5f, 1, 'r', 0);
   r->multisample.pSampleMask = NULL;
   r->multisample.alphaToCoverageEnable = true;
   recipe_bind(s, r);
   for (int i = 0; i < 3; i++) {
      scene_push(s,
                 (scene_constants){{(float)i + 2, 0, (float)i + 3, 1}, {{1, 0, 0, (float)i / 2}}});
      vkCmdDraw(s->cmd, 4, 1, 0, 0);
   }
   scene_end(s);
   const uint32_t *masks = read_coverage(s, p, COLOR);
   EXPECT_WORDS(masks, 0x6, 0x1, 0);
   EXPECT_EQ(__builtin_popcount(masks[3]), 2);
   EXPECT_WORDS(masks + 4, 0xf, 0);
   scene_close(s);
}

TEST(multisample, needs_both_the_shaders_mask_and_its_alpha)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {4, 1}, .samples = 4);
   BEGIN(s, {{p}});
   recipe *r = recipe_create(s, NULL,
                             "void main() { int x = int(gl_FragCoord.x);"
                             "gl_SampleMask[0] = x == 2 ? 9 : 15;"
                             "color = vec4(1, 0, 0, x / 2.0); }");
   r->multisample.alphaToCoverageEnable = true;
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 4, 1, 'r', 0);
   scene_end(s);
   const uint32_t *masks = read_coverage(s, p, COLOR);
   EXPECT_EQ(masks[0], 0);
   EXPECT_EQ(__builtin_popcount(masks[1]), 2);
   EXPECT_WORDS(masks + 2, 0x9, 0xf);
   scene_close(s);
}

TEST(multisample, resolves_every_sample_count_and_may_force_alpha_to_one)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {2, 1});
   for (uint32_t samples = 2; samples <= s->limits.framebufferColorSampleCounts; samples *= 2) {
      if (!(samples & s->limits.framebufferColorSampleCounts))
         continue;
      BEGIN(s, {{PICTURE(s, RGBA8, .extent = {2, 1}, .samples = samples), p}});
      recipe *r = recipe_create(s, NULL, NULL);
      r->multisample.alphaToOneEnable = s->c->features.alphaToOne;
      recipe_bind(s, r);
      scene_push(s, (scene_constants){{0, 0, 1.5f, 1}, {{1, 0, 0, 0}}});
      vkCmdDraw(s->cmd, 4, 1, 0, 0);
      scene_end(s);
      const uint8_t *got = picture_read(s, p, COLOR, 0, 8);
      EXPECT(got[0] == 255 && abs(got[4] - 128) <= 1);
      EXPECT_EQ(got[3], r->multisample.alphaToOneEnable ? 255 : 0);
   }
   scene_close(s);
}

#define PIXEL_VARYING(qualifier)                                                                   \
   "layout(location = 0) " qualifier " out vec2 v;"                                                \
   "void main() { v = corner(); gl_Position = at(v); }"

TEST(multisample, interpolates_at_centroids_and_shades_each_sample)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {5, 1}, .samples = 4);
   BEGIN(s, {{p}});
   scene_use(s, PIXEL_VARYING("centroid"),
             "layout(location = 0) centroid in vec2 v; void main() { color = vec4(v.x < 0.45); }");
   scene_rect(s, 0, 0, 0.45f, 1, 'r', 0);
   const bool shades = s->c->features.sampleRateShading;
   if (shades) {
      scene_use(s, NULL,
                "void main() { color = vec4(gl_SampleID == 1 || gl_SamplePosition.y > 0.8); }");
      scene_rect(s, 1, 0, 2, 1, 'r', 0);
      scene_use(s, PIXEL_VARYING("sample"),
                "layout(location = 0) sample in vec2 v; void main() { color = vec4(v.y < 0.5); }");
      scene_rect(s, 2, 0, 3, 1, 'r', 0);
      scene_use(
         s, PIXEL_VARYING(""),
         "layout(location = 0) in vec2 v; void main() { color = vec4("
         "distance(interpolateAtSample(v, 2), vec2(3.125, 0.625)) < 0.01 &&"
         "distance(interpolateAtOffset(v, vec2(0.25, -0.125)), vec2(3.75, 0.375)) < 0.01); }");
      scene_rect(s, 3, 0, 4, 1, 'r', 0);
      recipe *r = recipe_create(s, NULL, "void main() { color = vec4(gl_SampleMaskIn[0] == 4); }");
      r->multisample.sampleShadingEnable = true;
      r->multisample.minSampleShading = 1;
      recipe_bind(s, r);
      scene_rect(s, 4, 0, 5, 1, 'r', 0);
   }
   scene_end(s);
   EXPECT_WORDS(read_coverage(s, p, COLOR), 0x5, shades * 0xa, shades * 0x3, shades * 0xf,
                shades * 0x4);
   scene_close(s);
}

TEST(occlusion, counts_the_samples_of_draws_alone_and_across_passes)
{
   scene *s = scene_open(0);
   VkQueryPool pool;
   CLIENT_CREATE(s->c, QueryPool, &pool, STRUCTURE(QUERY_POOL_CREATE_INFO),
                 .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 4);
   const picture *depth = PICTURE(s, VK_FORMAT_D16_UNORM, .extent = {70, 40});
   const picture *samples = PICTURE(s, RGBA8, .extent = {4, 4}, .samples = 4);
   client_buffer copied = client_buffer_create(s->c, 32);
   recipe *r = depth_writer(s, "void main() { if (gl_FragCoord.x > 60) discard; color = p.color; }",
                            VK_COMPARE_OP_LESS);
   for (unsigned round = 0; round < 2; round++) {
      vkCmdResetQueryPool(s->cmd, pool, 0, 4);
      BEGIN(s, .depth_stencil = {depth});
      recipe_bind(s, r);
      scene_rect(s, 0, 0, 70, 10, 'w', 2);
      vkCmdBeginQuery(s->cmd, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
      scene_rect(s, 0, 0, 70, 40, 'w', 4);
      vkCmdEndQuery(s->cmd, pool, 0);
      vkCmdBeginQuery(s->cmd, pool, 1, VK_QUERY_CONTROL_PRECISE_BIT);
      scene_rect(s, 0, 0, 70, 40, 'w', 6);
      vkCmdEndQuery(s->cmd, pool, 1);
      scene_end(s);

      vkCmdBeginQuery(s->cmd, pool, 2, VK_QUERY_CONTROL_PRECISE_BIT);
      for (unsigned pass = 0; pass < 2; pass++) {
         BEGIN(s, {{samples, .clear = &(VkClearValue){scene_color('r')}}},
               .area = {{1, 1}, {3, 3}});
         recipe_bind(s, r);
         scene_rect(s, 1, 1, 2.5f, 2, 'w', 0);
         scene_end(s);
      }
      vkCmdEndQuery(s->cmd, pool, 2);
      vkCmdCopyQueryPoolResults(s->cmd, pool, 0, 3, copied.buffer, 0, 8,
                                VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
      scene_run(s);
      EXPECT_WORDS(copied.words, 60 * 30, 1, 0, 1, 12, 1);
      uint64_t result;
      EXPECT_OK(
         vkGetQueryPoolResults(s->c->device, pool, 2, 1, 8, &result, 8, VK_QUERY_RESULT_64_BIT));
      EXPECT_EQ(result, 12);
   }
   scene_close(s);
}

TEST(occlusion, counts_with_no_fragment_shader_and_no_test)
{
   scene *s = scene_open(0);
   VkQueryPool pool;
   CLIENT_CREATE(s->c, QueryPool, &pool, STRUCTURE(QUERY_POOL_CREATE_INFO),
                 .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1);
   const picture *depth = PICTURE(s, VK_FORMAT_D16_UNORM, .extent = {8, 8});
   recipe *r = recipe_create(s, NULL, NULL);
   r->stages[1].module = VK_NULL_HANDLE;
   vkCmdResetQueryPool(s->cmd, pool, 0, 1);
   BEGIN(s, .depth_stencil = {depth});
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 8, 8, 'w', 0);
   vkCmdBeginQuery(s->cmd, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   scene_rect(s, 0, 0, 5, 3, 'w', 0);
   vkCmdEndQuery(s->cmd, pool, 0);
   scene_end(s);
   scene_run(s);
   uint32_t result;
   EXPECT_OK(vkGetQueryPoolResults(s->c->device, pool, 0, 1, 4, &result, 4, 0));
   EXPECT_EQ(result, 15);
   scene_close(s);
}
