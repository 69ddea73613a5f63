/* Features used together, in the ways that renderers combine them. */
#include "vulkan/scene.h"

static recipe *
depth_recipe(scene *s, const char *vertex, const char *fragment)
{
   recipe *r = recipe_create(s, vertex, fragment);
   r->tests.depthTestEnable = r->tests.depthWriteEnable = true;
   r->tests.depthCompareOp = VK_COMPARE_OP_LESS;
   return r;
}

static VkImageView
level_view(scene *s, const picture *p, VkImageAspectFlags aspect, uint32_t level)
{
   return picture_view(s, p,
                       (VkImageViewCreateInfo){.viewType = VK_IMAGE_VIEW_TYPE_2D,
                                               .subresourceRange = {aspect, level, 1}});
}

TEST(technique, alpha_covers_depth_where_no_target_stores_alpha)
{
   scene *s = scene_open(0);
   const picture *samples = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {4, 1}, .samples = 4);
   const picture *depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {4, 1});
   const picture *red = PICTURE(s, VK_FORMAT_R32_SFLOAT, .extent = {4, 1}, .samples = 4);
   recipe *r = depth_recipe(s, NULL, "void main() { color = vec4(int(gl_FragCoord.x) % 2); }");
   r->multisample.alphaToCoverageEnable = true;
   for (unsigned variant = 0; variant < 3; variant++) {
      BEGIN(s, {{variant ? red : NULL}}, {samples, depth});
      r->blends[0].colorWriteMask = variant == 1 ? 0xf : 0;
      recipe_bind(s, r);
      scene_rect(s, 0, 0, 4, 1, 'w', 2);
      scene_end(s);
      EXPECT_PICTURE(s, depth, DEPTH, "8282");
   }
   scene_close(s);
}

TEST(technique, an_input_attachment_is_read_in_the_layer_that_is_drawn)
{
   scene *s = scene_open(0);
   const picture *from = PICTURE(s, RGBA8, .extent = {2, 1}, .arrayLayers = 3);
   const picture *to = PICTURE(s, RGBA8, .extent = {2, 1}, .arrayLayers = 3);
   picture_paint(s, from, "rg by mc");
   const VkAttachmentDescription kept = {0, RGBA8, 1, .initialLayout = GENERAL,
                                         .finalLayout = GENERAL};
   const VkAttachmentReference references[] = {{0, GENERAL}, {1, GENERAL}};
   CLIENT_CREATE(s->c, RenderPass, &s->targets.pass, STRUCTURE(RENDER_PASS_CREATE_INFO), NULL, 0, 2,
                 (VkAttachmentDescription[]){kept, kept}, 1,
                 &(VkSubpassDescription){0, 0, 1, &references[0], 1, &references[1]});
   VkFramebuffer framebuffer;
   CLIENT_CREATE(s->c, Framebuffer, &framebuffer, STRUCTURE(FRAMEBUFFER_CREATE_INFO), NULL, 0,
                 s->targets.pass, 2, (VkImageView[]){from->view, to->view}, 2, 1, 3);
   s->targets =
      (scene_targets){.num_colors = 1, .samples = 1, .size = {2, 1}, .pass = s->targets.pass};
   const VkRenderPassBeginInfo begin = {
      STRUCTURE(RENDER_PASS_BEGIN_INFO), NULL, s->targets.pass, framebuffer, {.extent = {2, 1}}};
   vkCmdBeginRenderPass(s->cmd, &begin, VK_SUBPASS_CONTENTS_INLINE);
   scene_set_viewport(s);
   scene_bind(s, (scene_resources){.input = from->view});
   scene_use(s, "void main() { gl_Position = at(corner()); gl_Layer = gl_InstanceIndex; }",
             "layout(binding = 3, input_attachment_index = 0) uniform subpassInput t;"
             "void main() { color = subpassLoad(t); }");
   scene_push(s, (scene_constants){{0, 0, 2, 1}});
   vkCmdDraw(s->cmd, 4, 3, 0, 0);
   vkCmdEndRenderPass(s->cmd);
   if (!s->is_lavapipe) /* 22.3 always reads the first layer */
      EXPECT_PICTURE(s, to, COLOR, "rg by mc");
   scene_close(s);
}

TEST(technique, views_with_samples_are_resolved_within_the_render_area)
{
   scene *s = scene_open(0);
   const picture *samples = PICTURE(s, RGBA8, .extent = {4, 1}, .arrayLayers = 3, .samples = 4);
   const picture *tested =
      PICTURE(s, DEPTH_STENCIL, .extent = {4, 1}, .arrayLayers = 3, .samples = 4);
   const picture *color = PICTURE(s, RGBA8, .extent = {4, 1}, .arrayLayers = 3);
   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {4, 1}, .arrayLayers = 3);
   BEGIN(s, {{color, .clear = &(VkClearValue){scene_color('w')}}},
         {depth, .clear = &(VkClearValue){.depthStencil = {0, 5}}});
   scene_end(s);
   const VkRect2D area = {{1, 0}, {3, 1}};
   BEGIN(s, {{samples, color}}, {tested, depth}, area, .view_mask = 3);
   vkCmdSetScissor(s->cmd, 0, 1, &area);
   recipe_bind(
      s,
      depth_recipe(s, "void main() { gl_Position = at(corner() + vec2(gl_ViewIndex, 0)); }", NULL));
   scene_rect(s, 0, 0, 2, 1, 'g', 3);
   scene_end(s);
   EXPECT_PICTURE(s, color, COLOR, "wg.. wgg. wwww");
   EXPECT_PICTURE(s, depth, DEPTH, "0388 0338 0000");
   EXPECT_PICTURE(s, depth, STENCIL, "5000 5000 5555");
   scene_close(s);
}

TEST(technique, each_level_is_drawn_from_the_one_before)
{
   scene *s = scene_open(0);
   const VkFormat formats[] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_D32_SFLOAT};
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      const picture *p = PICTURE(s, formats[i], .extent = {70, 37}, .mipLevels = 7);
      float texels[37][70] = {[31][63] = 0.5f};
      picture_write(s, p, p->aspects, 0, texels, sizeof(texels));
      recipe *r = depth_recipe(s, NULL,
                               "layout(binding = 0) uniform sampler2D t;"
                               "void main() {"
                               "   vec2 at = floor(gl_FragCoord.xy) * 2 + 1;"
                               "   vec4 four = textureGather(t, at / textureSize(t, 0));"
                               "   gl_FragDepth = max(max(four.x, four.y), max(four.z, four.w));"
                               "   color = vec4(gl_FragDepth);"
                               "}");
      for (uint32_t level = 1; level < p->info.mipLevels; level++) {
         const VkExtent3D size = picture_level_size(p, level);
         scene_rendering rendering = {.area = {.extent = {size.width, size.height}}};
         *(i ? &rendering.depth_stencil : &rendering.colors[0]) =
            (scene_attachment){p, .view = level_view(s, p, 0, level)};
         scene_bind(s, (scene_resources){level_view(s, p, 0, level - 1)});
         scene_begin(s, rendering);
         vkCmdSetScissor(s->cmd, 0, 1, &rendering.area);
         recipe_bind(s, r);
         scene_fill(s, 'w');
         scene_end(s);
      }
      EXPECT(*(const float *)picture_read(s, p, p->aspects, 6, sizeof(float)) == 0.5f);
   }
   scene_close(s);
}

TEST(technique, depth_is_sampled_while_it_is_tested_and_stencil_is_written)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {3, 1});
   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {3, 1});
   BEGIN(s, {{color}}, {depth});
   recipe_bind(s, depth_recipe(s, NULL, NULL));
   scene_rect(s, 0, 0, 1, 1, 'r', 1);
   scene_rect(s, 1, 0, 2, 1, 'r', 6);
   scene_end(s);

   scene_bind(s, (scene_resources){level_view(s, depth, DEPTH, 0)});
   BEGIN(s, {{color, .keep = true}}, {depth, .keep = true});
   recipe *r = depth_recipe(
      s, NULL,
      "layout(binding = 0) uniform sampler2D t;"
      "void main() { color = vec4(0, 1, texelFetch(t, ivec2(gl_FragCoord.xy), 0).x == 1, 1); }");
   r->tests.depthWriteEnable = false;
   r->tests.stencilTestEnable = true;
   r->tests.front = r->tests.back =
      (VkStencilOpState){0, VK_STENCIL_OP_REPLACE, 0, VK_COMPARE_OP_ALWAYS, 0xff, 0xff, 9};
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 3, 1, 'w', 4);
   scene_end(s);
   EXPECT_PICTURE(s, color, COLOR, "rgc");
   EXPECT_PICTURE(s, depth, STENCIL, "099");
   scene_close(s);
}

TEST(technique, an_srgb_view_of_a_linear_image_is_cleared_blended_and_resolved)
{
   scene *s = scene_open(0);
   const VkImageCreateFlags flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
   const VkImageUsageFlags usage =
      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
   picture *p[2];
   for (unsigned i = 0; i < 2; i++) {
      p[i] =
         PICTURE(s, RGBA8, .extent = {2, 1}, .flags = flags, .usage = usage, .samples = i ? 1 : 4);
      p[i]->info.format = VK_FORMAT_R8G8B8A8_SRGB;
      p[i]->view = level_view(s, p[i], 0, 0);
   }
   BEGIN(s, {{p[0], p[1], .clear = &(VkClearValue){{{0.5f, 0, 0, 1}}}}});
   recipe *r = recipe_create(s, NULL, NULL);
   r->blends[0] = (VkPipelineColorBlendAttachmentState){
      true, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
      .colorWriteMask = 0xf};
   recipe_bind(s, r);
   scene_push(s, (scene_constants){{1, 0, 2, 1}, {{0.25f, 1, 0, 1}}});
   vkCmdDraw(s->cmd, 4, 1, 0, 0);
   scene_end(s);

   /* The codes of 0.5 and 0.75. */
   const uint8_t *got = picture_read(s, p[1], COLOR, 0, sizeof(uint8_t[2][4]));
   EXPECT(got[0] == 187 || got[0] == 188);
   EXPECT(got[4] >= 224 && got[4] <= 226);
   scene_close(s);
}

TEST(technique, each_sample_reads_its_own_and_writes_its_own_depth)
{
   scene *s = scene_open(0);
   const picture *first = PICTURE(s, VK_FORMAT_R8_UINT, .extent = {2, 1}, .samples = 4);
   const picture *depth = PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {2, 1}, .samples = 4);
   BEGIN(s, {{first}});
   scene_use(s, NULL,
             "layout(location = 0) out uint id;"
             "void main() { id = gl_SampleMaskIn[0] + uint(gl_FragCoord.x) * 16 + gl_SampleID; }");
   scene_fill(s, 'w');
   scene_end(s);

   scene_bind(s, (scene_resources){first->view});
   BEGIN(s, .depth_stencil = {depth});
   recipe_bind(s, depth_recipe(s, NULL,
                               "layout(binding = 0) uniform usampler2DMS t;"
                               "void main() {"
                               "   uint id = texelFetch(t, ivec2(gl_FragCoord.xy), gl_SampleID).x;"
                               "   if (id == 6) discard;"
                               "   gl_FragDepth = id / 64.0;"
                               "}"));
   scene_fill(s, 'w');
   scene_end(s);

   const client_buffer read = client_buffer_create(s->c, sizeof(uint32_t[8]));
   scene_bind(s, (scene_resources){depth->view, .buffer = read.buffer});
   scene_dispatch(s, 8,
                  "layout(binding = 0) uniform sampler2DMS t;"
                  "layout(binding = 2) buffer B { uint data[]; };",
                  "data[i] = uint(texelFetch(t, ivec2(i / 4, 0), int(i % 4)).x * 64);");
   scene_run(s);
   EXPECT_WORDS(read.words, 1, 3, 64, 11, 17, 19, 22, 27);
   scene_close(s);
}

TEST(technique, a_stencil_image_alone_masks_and_is_resolved)
{
   scene *s = scene_open(0);
   const picture *samples = PICTURE(s, VK_FORMAT_S8_UINT, .extent = {3, 1}, .samples = 4);
   const picture *stencil = PICTURE(s, VK_FORMAT_S8_UINT, .extent = {3, 1});
   BEGIN(s, .depth_stencil = {samples, stencil});
   recipe *r = depth_recipe(s, NULL, "void main() { if (gl_FragCoord.x > 2) discard; }");
   r->tests.depthCompareOp = VK_COMPARE_OP_NEVER;
   r->tests.stencilTestEnable = true;
   r->tests.front = r->tests.back =
      (VkStencilOpState){0, VK_STENCIL_OP_INCREMENT_AND_WRAP, 0, VK_COMPARE_OP_ALWAYS, 0xff, 0xff};
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 3, 1, 'w', 0);
   scene_rect(s, 1, 0, 3, 1, 'w', 0);
   scene_end(s);
   EXPECT_PICTURE(s, stencil, STENCIL, "120");
   scene_close(s);
}

TEST(technique, the_fragment_shader_sees_the_clip_distances_of_each_layer)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {4, 1}, .arrayLayers = 2);
   BEGIN(s, {{p}});
   scene_use(s,
             "out float gl_ClipDistance[2];"
             "void main() { gl_Position = at(corner()); gl_Layer = gl_InstanceIndex;"
             "   gl_ClipDistance[gl_InstanceIndex] = corner().x - 1;"
             "   gl_ClipDistance[1 - gl_InstanceIndex] = 7; }",
             "in float gl_ClipDistance[2];"
             "void main() { color = vec4(gl_ClipDistance[0] > 2, gl_ClipDistance[1] > 2, 1, 1); }");
   scene_push(s, (scene_constants){{0, 0, 4, 1}});
   vkCmdDraw(s->cmd, 4, 2, 0, 0);
   scene_end(s);
   EXPECT_PICTURE(s, p, COLOR, ".ccw .mmw");
   scene_close(s);
}
