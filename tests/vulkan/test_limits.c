/* Drawing at the limits that the driver advertises. */
#include <stdlib.h>

#include "util/text.h"
#include "vulkan/scene.h"

static util_text
new_text(void)
{
   return util_text_create(&test_job()->arena);
}

TEST(limits, all_colour_attachments_hold_the_widest_format_with_four_samples)
{
   scene *s = scene_open(0);
   const VkFormat format = VK_FORMAT_R32G32B32A32_SFLOAT;
   const uint32_t count = MIN2(s->limits.maxColorAttachments, SCENE_MAX_COLORS);
   scene_rendering rendering = {0};
   for (uint32_t i = 0; i < count; i++) {
      rendering.colors[i].picture = PICTURE(s, format, .extent = {35, 2}, .samples = 4);
      rendering.colors[i].resolve = PICTURE(s, format, .extent = {35, 2});
   }
   util_text source = new_text();
   util_text_printf(
      &source,
      "layout(location = 0) out vec4 c[%u];"
      "void main() { for (int i = 0; i < c.length(); i++) c[i] = vec4(0, 1, 2, 3) + 4 * i; }",
      count);
   scene_begin(s, rendering);
   scene_use(s, NULL, util_text_string(&source));
   scene_rect(s, 1, 0, 35, 2, 'w', 0);
   scene_end(s);
   for (uint32_t i = 0; i < count; i++) {
      const float *got =
         picture_read(s, rendering.colors[i].resolve, COLOR, 0, sizeof(float[70][4]));
      for (uint32_t c = 0; c < 4; c++)
         EXPECT(got[c] == (c == 3) && got[69 * 4 + c] == (float)(4 * i + c));
   }
   scene_close(s);
}

/* The wide ones leave Apple's tile buffer no room for the rest. */
TEST(limits, attachments_after_wide_ones_are_blended_masked_and_tested_by_sample)
{
   scene *s = scene_open(0);
   const VkFormat wide = VK_FORMAT_R32G32B32A32_SFLOAT;
   const picture *blended = PICTURE(s, RGBA8, .extent = {5, 1});
   const picture *encoded = PICTURE(s, VK_FORMAT_R8G8B8A8_SRGB, .extent = {5, 1});
   const picture *whole = PICTURE(s, VK_FORMAT_R8G8B8A8_SINT, .extent = {5, 1});
   const picture *results[] = {blended, encoded, whole};
   const VkClearValue integers = {.color.int32 = {-1, -2, -3, -4}};
   scene_rendering rendering = {
      .depth_stencil = {PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {5, 1}, .samples = 4)}};
   for (uint32_t i = 0; i < 5; i++) {
      const picture *result = i < 2 ? NULL : results[i - 2];
      const VkFormat format = result ? result->info.format : i ? VK_FORMAT_R32G32_SFLOAT : wide;
      rendering.colors[i].picture = PICTURE(s, format, .extent = {5, 1}, .samples = 4);
   }
   rendering.colors[4].clear = &integers;

   scene_begin(s, rendering);
   recipe *r = recipe_create(s, NULL,
                             "layout(location = 2) out vec4 c[2]; layout(location = 4) out ivec4 n;"
                             "void main() { if (gl_FragCoord.x > 4) discard;"
                             "   c[0] = c[1] = p.color * 0.4; n = ivec4(-100, 5, 6, 7); }");
   r->tests.depthTestEnable = r->tests.depthWriteEnable = true;
   r->tests.depthCompareOp = VK_COMPARE_OP_LESS;
   for (uint32_t i = 0; i < 5; i++) {
      r->blends[i] = (VkPipelineColorBlendAttachmentState){
         .blendEnable = i == 2 || i == 3,
         .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
         .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
         .colorWriteMask = i < 2 ? 0 : VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT,
      };
   }
   recipe_bind(s, r);
   scene_rect(s, 1, 0, 5, 1, 'w', 4);
   scene_rect(s, 2.5f, 0, 5, 1, 'r', 2);
   scene_rect(s, 1, 0, 5, 1, 'w', 6);
   scene_end(s);

   const uint8_t expected[3][5][4] = {
      {{0, 0, 0, 255}, {102, 102, 0, 255}, {153, 102, 0, 255}, {204, 102, 0, 255}, {0, 0, 0, 255}},
      {{0, 0, 0, 255}, {170, 170, 0, 255}, {203, 170, 0, 255}, {231, 170, 0, 255}, {0, 0, 0, 255}},
      {{255, 254, 253, 252},
       {156, 5, 253, 252},
       {156, 5, 253, 252},
       {156, 5, 253, 252},
       {255, 254, 253, 252}},
   };
   for (uint32_t i = 0; i < 3; i++) {
      const VkImageResolve all = {
         {COLOR, .layerCount = 1}, .dstSubresource = {COLOR, .layerCount = 1}, .extent = {5, 1, 1}};
      vkCmdResolveImage(s->cmd, rendering.colors[2 + i].picture->image, GENERAL, results[i]->image,
                        GENERAL, 1, &all);
      const uint8_t *got = picture_read(s, results[i], COLOR, 0, sizeof(expected[i]));
      const int tolerance = results[i] == encoded ? 3 : results[i] == blended; /* for the resolve */
      for (uint32_t byte = 0; byte < sizeof(expected[i]); byte++)
         EXPECT(abs(got[byte] - expected[i][byte / 4][byte % 4]) <= tolerance);
   }
   scene_close(s);
}

TEST(limits, all_attributes_reach_all_varyings)
{
   scene *s = scene_open(0);
   const uint32_t attributes =
      MIN2(s->limits.maxVertexInputAttributes, s->limits.maxVertexInputBindings);
   const uint32_t varyings =
      MIN2(s->limits.maxVertexOutputComponents, s->limits.maxFragmentInputComponents) / 4 -
      2; /* built-ins count */
   VkVertexInputBindingDescription *bindings =
      util_new(&test_job()->arena, VkVertexInputBindingDescription, attributes);
   VkVertexInputAttributeDescription *inputs =
      util_new(&test_job()->arena, VkVertexInputAttributeDescription, attributes);
   const client_buffer data = client_buffer_create(s->c, attributes * sizeof(float[4]));
   for (uint32_t i = 0; i < attributes * 4; i++)
      data.words[i] = util_float_bits((float)i);
   for (uint32_t i = 0; i < attributes; i++) {
      bindings[i] = (VkVertexInputBindingDescription){i, 16, VK_VERTEX_INPUT_RATE_INSTANCE};
      inputs[i] = (VkVertexInputAttributeDescription){i, i, VK_FORMAT_R32G32B32A32_SFLOAT};
      vkCmdBindVertexBuffers(s->cmd, i, 1, &data.buffer, &(VkDeviceSize){i * sizeof(float[4])});
   }

   util_text vertex = new_text(), fragment = new_text();
   util_text_printf(&vertex,
                    "const int A = %u, V = %u; layout(location = 0) in vec4 a[A]; layout(location "
                    "= 0) out vec4 v[V];"
                    "void main() { gl_Position = at(corner()); v[0] = vec4(0);"
                    "   for (int i = 1; i < V; i++) v[i] = a[i %% A] + 1000 * i;"
                    "   for (int i = 0; i < A; i++) v[0] += a[i]; }",
                    attributes, varyings);
   util_text_printf(&fragment,
                    "const int A = %u, V = %u; layout(location = 0) in vec4 v[V];"
                    "void main() { const vec4 k = vec4(0, 1, 2, 3); bool right = distance(v[0], (k "
                    "+ 2 * (A - 1)) * A) < 0.1;"
                    "   for (int i = 1; i < V; i++) right = right && distance(v[i], k + i %% A * 4 "
                    "+ 1000 * i) < 0.1;"
                    "   color = vec4(!right, right, 0, 1); }",
                    attributes, varyings);
   const picture *p = PICTURE(s, RGBA8, .extent = {2, 2});
   BEGIN(s, {{p}});
   recipe *r = recipe_create(s, util_text_string(&vertex), util_text_string(&fragment));
   r->input.vertexBindingDescriptionCount = r->input.vertexAttributeDescriptionCount = attributes;
   r->input.pVertexBindingDescriptions = bindings;
   r->input.pVertexAttributeDescriptions = inputs;
   recipe_bind(s, r);
   scene_fill(s, 'w');
   scene_end(s);
   EXPECT_PICTURE(s, p, COLOR, "gg gg");
   scene_close(s);
}

/* Reads the last two texels along one axis, or of the last two layers. */
static const uint32_t *
read_far_end(scene *s, const picture *p)
{
   const VkExtent3D size = p->info.extent;
   const VkExtent3D part = {MIN2(size.width, 2), MIN2(size.height, 2), MIN2(size.depth, 2)};
   const uint32_t layers = MIN2(p->info.arrayLayers, 2);
   const VkBufferImageCopy region = {
      .imageSubresource = {p->aspects, 0, p->info.arrayLayers - layers, layers},
      .imageOffset = {(int32_t)(size.width - part.width), (int32_t)(size.height - part.height),
                      (int32_t)(size.depth - part.depth)},
      .imageExtent = part};
   const client_buffer out = client_buffer_create(s->c, 2 * sizeof(uint32_t));
   vkCmdCopyImageToBuffer(s->cmd, p->image, GENERAL, out.buffer, 1, &region);
   scene_run(s);
   return out.words;
}

TEST(limits, the_widest_and_tallest_targets_are_drawn_to_their_ends)
{
   scene *s = scene_open(0);
   for (unsigned tall = 0; tall < 2; tall++) {
      const uint32_t width = tall ? 1 : s->limits.maxFramebufferWidth;
      const uint32_t height = tall ? s->limits.maxFramebufferHeight : 1;
      const picture *p = PICTURE(s, RGBA8, .extent = {width, height});
      BEGIN(s, {{p, .keep = true}});
      scene_use(s, NULL, NULL);
      vkCmdClearAttachments(s->cmd, 1, &(VkClearAttachment){COLOR, 0, {scene_color('g')}}, 1,
                            &(VkClearRect){{.extent = {width, height}}, 0, 1});
      scene_rect(s, (float)width - 1, (float)height - 1, (float)width, (float)height, 'r', 0);
      scene_end(s);
      EXPECT_WORDS(read_far_end(s, p), 0xff00ff00, 0xff0000ff);
   }
   scene_close(s);
}

TEST(limits, the_last_layer_and_the_last_slice_are_drawn_to)
{
   scene *s = scene_open(0);
   const uint32_t layers = s->limits.maxImageArrayLayers,
                  slices = MIN2(s->limits.maxImageDimension3D, layers);
   const picture *pictures[] = {
      PICTURE(s, RGBA8, .extent = {1, 1}, .arrayLayers = layers),
      PICTURE(s, RGBA8, .extent = {1, 1, slices}, .flags = VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT),
   };
   for (unsigned i = 0; i < 2; i++) {
      for (uint32_t back = 1; back <= 2; back++) {
         const VkImageViewCreateInfo view = {
            .viewType = VK_IMAGE_VIEW_TYPE_2D,
            .subresourceRange = {COLOR, 0, 1, (i ? slices : layers) - back, 1}};
         BEGIN(s, {{pictures[i], .view = picture_view(s, pictures[i], view)}});
         scene_use(s, NULL, NULL);
         scene_fill(s, back == 1 ? 'r' : 'g');
         scene_end(s);
      }
      EXPECT_WORDS(read_far_end(s, pictures[i]), 0xff00ff00, 0xff0000ff);
   }
   scene_close(s);
}
