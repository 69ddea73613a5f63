/* Render passes and dynamic renderings: loads, subpasses, layers, views and secondaries. */
#include "vulkan/scene.h"

#define READ_INPUT                                                                                 \
   "layout(binding = 3, input_attachment_index = 0) uniform subpassInput t;"                       \
   "void main() { color = vec4(subpassLoad(t).gbr, 1); }"

static void
clear_rect(scene *s, VkImageAspectFlags aspects, VkClearValue value, VkClearRect rect)
{
   vkCmdClearAttachments(s->cmd, 1, &(VkClearAttachment){aspects, 0, value}, 1, &rect);
}

TEST(pass, changes_only_its_render_area)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {5, 3});
   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {5, 3});
   BEGIN(s, {{color, .clear = &(VkClearValue){scene_color('b')}}}, {depth});
   scene_end(s);
   BEGIN(s, {{color}}, {depth, .clear = &(VkClearValue){.depthStencil = {0.25f, 7}}},
         .area = {{1, 1}, {3, 2}});
   scene_use(s, NULL, NULL);
   vkCmdSetScissor(s->cmd, 0, 1, &(VkRect2D){{1, 1}, {3, 2}});
   clear_rect(s, COLOR, (VkClearValue){scene_color('y')}, (VkClearRect){{{1, 2}, {2, 1}}, 0, 1});
   clear_rect(s, STENCIL, (VkClearValue){.depthStencil = {0, 3}},
              (VkClearRect){{{1, 1}, {1, 2}}, 0, 1});
   clear_rect(s, DEPTH, (VkClearValue){.depthStencil = {0.5f}},
              (VkClearRect){{{3, 1}, {1, 2}}, 0, 1});
   scene_rect(s, 2, 0, 3, 3, 'g', 0);
   scene_end(s);
   BEGIN(s, {{color, .keep = true}}, {depth, .keep = true});
   scene_rect(s, 4, 0, 5, 1, 'r', 0);
   scene_end(s);
   EXPECT_PICTURE(s, color, COLOR, "bbbbr b.g.b byg.b");
   EXPECT_PICTURE(s, depth, DEPTH, "88888 82248 82248");
   EXPECT_PICTURE(s, depth, STENCIL, "00000 03770 03770");
   scene_close(s);
}

TEST(pass, is_suspended_and_resumed)
{
   scene *s = scene_open(0);
   const picture *samples = PICTURE(s, RGBA8, .extent = {3, 1}, .samples = 4);
   const picture *p = PICTURE(s, RGBA8, .extent = {3, 1});
   BEGIN(s, {{samples, p}}, .flags = VK_RENDERING_SUSPENDING_BIT);
   scene_use(s, NULL, NULL);
   scene_rect(s, 0, 0, 1, 1, 'r', 0);
   CLIENT_FUNCTION(s->c, vkCmdEndRenderingKHR)(s->cmd);
   BEGIN(s, {{samples, p}}, .flags = VK_RENDERING_RESUMING_BIT);
   scene_rect(s, 1, 0, 2, 1, 'g', 0);
   scene_end(s);
   EXPECT_PICTURE(s, p, COLOR, "rg.");
   scene_close(s);
}

static void
fill_view(scene *s, const picture *p, VkImageViewType type, uint32_t level, uint32_t layer)
{
   VkImageView view = picture_view(
      s, p,
      (VkImageViewCreateInfo){.viewType = type, .subresourceRange = {COLOR, level, 1, layer, 1}});
   const VkExtent3D size = picture_level_size(p, level);
   const VkRect2D area = {.extent = {size.width, size.height}};
   BEGIN(s, {{p, .view = view}}, .area = area);
   vkCmdSetScissor(s->cmd, 0, 1, &area);
   scene_use(s, NULL, "layout(location = 0) out uint n; void main() { n = uint(p.rect.w); }");
   scene_rect(s, 0, 0, 256, (float)(256 + level * 16 + layer), 'w', 0);
   scene_end(s);
}

TEST(pass, draws_into_any_level_layer_or_slice)
{
   scene *s = scene_open(0);
   const picture *pictures[] = {
      PICTURE(s, VK_FORMAT_R32_UINT, .extent = {140, 37}, .mipLevels = 5, .arrayLayers = 2),
      PICTURE(s, VK_FORMAT_R32_UINT, .extent = {20, 12, 5}, .mipLevels = 2,
              .flags = VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT),
      PICTURE(s, VK_FORMAT_R32_UINT, .extent = {70}, .mipLevels = 2, .arrayLayers = 2),
   };
   for (size_t k = 0; k < ARRAY_SIZE(pictures); k++) {
      const picture *p = pictures[k];
      for (uint32_t level = 0; level < p->info.mipLevels; level++) {
         for (uint32_t z = 0; z < picture_level_size(p, level).depth * p->info.arrayLayers; z++)
            fill_view(s, p, k == 2 ? VK_IMAGE_VIEW_TYPE_1D : VK_IMAGE_VIEW_TYPE_2D, level, z);
      }
      for (uint32_t level = 0; level < p->info.mipLevels; level++) {
         const VkExtent3D size = picture_level_size(p, level);
         const size_t count = picture_level_texels(p, level);
         const uint32_t *got = picture_read(s, p, COLOR, level, count * sizeof(uint32_t));
         for (uint32_t i = 0; i < count; i++)
            EXPECT_EQ(got[i], 256 + level * 16 + i / (size.width * size.height));
      }
   }
   scene_close(s);
}

TEST(pass, clears_and_draws_layers)
{
   scene *s = scene_open(0);
   const picture *color = PICTURE(s, RGBA8, .extent = {3, 1}, .arrayLayers = 4);
   const picture *depth = PICTURE(s, DEPTH_STENCIL, .extent = {3, 1}, .arrayLayers = 4);
   BEGIN(s, {{color}}, {depth});
   clear_rect(s, COLOR, (VkClearValue){scene_color('r')}, (VkClearRect){{{0}, {1, 1}}, 1, 2});
   clear_rect(s, DEPTH | STENCIL, (VkClearValue){.depthStencil = {0.5f, 6}},
              (VkClearRect){{{1}, {1, 1}}, 3, 1});
   scene_use(s, NULL, NULL);
   scene_rect(s, 1, 0, 2, 1, 'g', 0);
   const bool routes = s->c->features_1_2.shaderOutputLayer;
   if (routes) {
      scene_use(s, "void main() { gl_Position = at(corner()); gl_Layer = 2; }", NULL);
      scene_rect(s, 2, 0, 3, 1, 'b', 0);
   }
   scene_end(s);
   EXPECT_PICTURE(s, color, COLOR, routes ? ".g. r.. r.b ..." : ".g. r.. r.. ...");
   EXPECT_PICTURE(s, depth, DEPTH, "888 888 888 848");
   EXPECT_PICTURE(s, depth, STENCIL, "000 000 000 060");
   scene_close(s);
}

TEST(pass, repeats_draws_clears_and_queries_for_each_view)
{
   scene *s = scene_open(0);
   VkQueryPool pool;
   CLIENT_CREATE(s->c, QueryPool, &pool, STRUCTURE(QUERY_POOL_CREATE_INFO),
                 .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 3);
   vkCmdResetQueryPool(s->cmd, pool, 0, 3);
   const picture *p = PICTURE(s, RGBA8, .extent = {5, 1}, .arrayLayers = 4);
   picture_paint(s, p, "wwwww wwwww wwwww wwwww");
   BEGIN(s, {{p}}, .view_mask = 0xd);
   clear_rect(s, COLOR, (VkClearValue){scene_color('c')}, (VkClearRect){{{4}, {1, 1}}, 0, 1});
   scene_use(s, "void main() { gl_Position = at(corner() + vec2(gl_ViewIndex, 0)); }",
             "void main() { color = vec4(bvec3(gl_ViewIndex + 1 & ivec3(1, 2, 4)), 1); }");
   vkCmdBeginQuery(s->cmd, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   scene_rect(s, 0, 0, 1, 1, 'w', 0);
   vkCmdEndQuery(s->cmd, pool, 0);
   scene_end(s);
   EXPECT_PICTURE(s, p, COLOR, "r...c wwwww ..y.c ...bc");

   uint32_t counts[3] = {0};
   const VkResult result =
      vkGetQueryPoolResults(s->c->device, pool, 0, 3, sizeof(counts), counts, sizeof(*counts), 0);
   EXPECT_EQ(counts[0] + counts[1] + counts[2], 3);
   EXPECT(result == VK_SUCCESS || s->is_lavapipe); /* which leaves later views' unavailable */
   scene_close(s);
}

static VkAttachmentDescription
describe(const picture *p, VkAttachmentStoreOp store)
{
   return (VkAttachmentDescription){0,
                                    p->info.format,
                                    p->info.samples,
                                    VK_ATTACHMENT_LOAD_OP_CLEAR,
                                    store,
                                    VK_ATTACHMENT_LOAD_OP_CLEAR,
                                    store,
                                    GENERAL,
                                    GENERAL};
}

static VkSubpassDependency
input_dependency(uint32_t from, uint32_t to, VkDependencyFlags flags)
{
   return (VkSubpassDependency){
      from,
      to,
      VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT,
      VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
      VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
      VK_ACCESS_INPUT_ATTACHMENT_READ_BIT,
      VK_DEPENDENCY_BY_REGION_BIT | flags};
}

#define REFERENCE(n) (&(VkAttachmentReference){n, GENERAL})

/* Colours are cleared to blue, and depths to one half. */
static void
begin_pass(scene *s, VkRenderPass pass, const picture *const *pictures, uint32_t count,
           bool imageless, VkSubpassContents contents)
{
   VkImageView views[4];
   VkClearValue clears[4];
   VkFramebufferAttachmentImageInfo images[4];
   const VkExtent3D size = pictures[0]->info.extent;
   for (uint32_t i = 0; i < count; i++) {
      const VkImageCreateInfo *info = &pictures[i]->info;
      views[i] = pictures[i]->view;
      clears[i] = pictures[i]->aspects == COLOR ? (VkClearValue){scene_color('b')}
                                                : (VkClearValue){.depthStencil = {0.5f}};
      images[i] = (VkFramebufferAttachmentImageInfo){STRUCTURE(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO),
                                                     NULL,
                                                     0,
                                                     info->usage,
                                                     size.width,
                                                     size.height,
                                                     info->arrayLayers,
                                                     1,
                                                     &info->format};
   }
   const VkFramebufferAttachmentsCreateInfo promised = {
      STRUCTURE(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO), NULL, count, images};
   const VkRenderPassAttachmentBeginInfo given = {STRUCTURE(RENDER_PASS_ATTACHMENT_BEGIN_INFO),
                                                  NULL, count, views};
   VkFramebuffer framebuffer;
   CLIENT_CREATE(s->c, Framebuffer, &framebuffer, STRUCTURE(FRAMEBUFFER_CREATE_INFO),
                 imageless ? &promised : NULL, imageless ? VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT : 0,
                 pass, count, imageless ? NULL : views, size.width, size.height, 1);
   s->targets = (scene_targets){.num_colors = 1,
                                .samples = pictures[0]->info.samples,
                                .size = {size.width, size.height},
                                .pass = pass};
   scene_set_viewport(s);
   const VkRenderPassBeginInfo info = {STRUCTURE(RENDER_PASS_BEGIN_INFO),
                                       imageless ? &given : NULL,
                                       pass,
                                       framebuffer,
                                       {.extent = s->targets.size},
                                       count,
                                       clears};
   vkCmdBeginRenderPass(s->cmd, &info, contents);
}

static void
next_subpass(scene *s)
{
   vkCmdNextSubpass(s->cmd, VK_SUBPASS_CONTENTS_INLINE);
   s->targets.subpass++;
   s->targets.samples = 1;
}

TEST(pass, hands_resolved_colour_and_depth_to_later_subpasses)
{
   scene *s = scene_open(0);
   const picture *p[] = {
      PICTURE(s, RGBA8, .extent = {4, 1}, .samples = 4),
      PICTURE(s, VK_FORMAT_D32_SFLOAT, .extent = {4, 1}, .samples = 4),
      PICTURE(s, RGBA8, .extent = {4, 1}),
      PICTURE(s, RGBA8, .extent = {4, 1}),
   };
   const VkAttachmentStoreOp drop = VK_ATTACHMENT_STORE_OP_DONT_CARE;
   VkAttachmentDescription attachments[] = {describe(p[0], drop), describe(p[1], drop),
                                            describe(p[2], drop), describe(p[3], 0)};
   attachments[2].loadOp = attachments[2].stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
   const VkSubpassDescription subpasses[] = {
      {0, 0, 0, NULL, 1, REFERENCE(0), REFERENCE(2), REFERENCE(1)},
      {0, 0, 1, REFERENCE(2), 1, REFERENCE(3), NULL, NULL, 1, &(uint32_t){1}},
      {0, 0, 1, REFERENCE(1), 1, REFERENCE(3)},
   };
   const VkSubpassDependency dependencies[] = {input_dependency(0, 1, 0), input_dependency(0, 2, 0),
                                               input_dependency(1, 2, 0)};
   VkRenderPass pass;
   CLIENT_CREATE(s->c, RenderPass, &pass, STRUCTURE(RENDER_PASS_CREATE_INFO), NULL, 0, 4,
                 attachments, 3, subpasses, 3, dependencies);

   for (unsigned imageless = 0; imageless < 2; imageless++) {
      begin_pass(s, pass, p, 4, imageless, VK_SUBPASS_CONTENTS_INLINE);
      recipe *r = recipe_create(s, NULL, NULL);
      r->tests.depthTestEnable = r->tests.depthWriteEnable = true;
      r->tests.depthCompareOp = VK_COMPARE_OP_LESS;
      recipe_bind(s, r);
      scene_rect(s, 0, 0, 1, 1, imageless ? 'y' : 'r', 0);
      scene_rect(s, 2, 0, 3, 1, 'r', 0);
      next_subpass(s);
      scene_bind(s, (scene_resources){.input = p[2]->view});
      scene_use(s, NULL, READ_INPUT);
      scene_rect(s, 0, 0, 2, 1, 'w', 0);
      next_subpass(s);
      scene_bind(s, (scene_resources){.input = p[1]->view});
      scene_use(s, NULL,
                "layout(binding = 3, input_attachment_index = 0) uniform subpassInputMS t;"
                "void main() { color = vec4(1, subpassLoad(t, 2).x * 2, 0, 1); }");
      scene_rect(s, 2, 0, 4, 1, 'w', 0);
      vkCmdEndRenderPass(s->cmd);
      EXPECT_PICTURE(s, p[3], COLOR, imageless ? "mgry" : "bgry");
   }
   scene_close(s);
}

TEST(pass, clears_the_aspect_that_it_does_not_resolve)
{
   scene *s = scene_open(0);
   const picture *p[] = {PICTURE(s, DEPTH_STENCIL, .extent = {2, 1}, .samples = 4),
                         PICTURE(s, DEPTH_STENCIL, .extent = {2, 1})};
   VkAttachmentDescription2 attachments[2];
   VkAttachmentReference2 references[2];
   for (uint32_t i = 0; i < 2; i++) {
      attachments[i] = (VkAttachmentDescription2){
         STRUCTURE(ATTACHMENT_DESCRIPTION_2),
         .format = DEPTH_STENCIL,
         .samples = p[i]->info.samples,
         .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
         .initialLayout = GENERAL,
         .finalLayout = GENERAL,
      };
      references[i] = (VkAttachmentReference2){STRUCTURE(ATTACHMENT_REFERENCE_2), NULL, i, GENERAL};
   }

   /* lavapipe lacks independentResolveNone. */
   for (VkImageAspectFlags resolved = DEPTH; resolved <= STENCIL && !s->is_lavapipe;
        resolved <<= 1) {
      const VkSubpassDescriptionDepthStencilResolve resolve = {
         STRUCTURE(SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE), NULL,
         resolved == DEPTH ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT : VK_RESOLVE_MODE_NONE,
         resolved == DEPTH ? VK_RESOLVE_MODE_NONE : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
         &references[1]};
      const VkSubpassDescription2 subpass = {STRUCTURE(SUBPASS_DESCRIPTION_2), &resolve,
                                             .pDepthStencilAttachment = &references[0]};
      const VkRenderPassCreateInfo2 info = {
         STRUCTURE(RENDER_PASS_CREATE_INFO_2), NULL, 0, 2, attachments, 1, &subpass};
      VkRenderPass pass;
      EXPECT_OK(vkCreateRenderPass2(s->c->device, &info, NULL, &pass));
      client_own(s->c, (void (*)(void))vkDestroyRenderPass, pass);

      begin_pass(s, pass, p, 2, false, VK_SUBPASS_CONTENTS_INLINE);
      clear_rect(s, DEPTH | STENCIL, (VkClearValue){.depthStencil = {0.25f, 7}},
                 (VkClearRect){{{1}, {1, 1}}, 0, 1});
      vkCmdEndRenderPass(s->cmd);
      EXPECT_PICTURE(s, p[1], DEPTH, resolved == DEPTH ? "42" : "44");
      EXPECT_PICTURE(s, p[1], STENCIL, resolved == DEPTH ? "00" : "07");
   }
   scene_close(s);
}

TEST(pass, reads_its_own_attachment_after_a_barrier_in_a_secondary)
{
   scene *s = scene_open(0);
   VkQueryPool pool;
   CLIENT_CREATE(s->c, QueryPool, &pool, STRUCTURE(QUERY_POOL_CREATE_INFO),
                 .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1);
   vkCmdResetQueryPool(s->cmd, pool, 0, 1);
   const picture *p = PICTURE(s, RGBA8, .extent = {4, 1});
   const VkAttachmentDescription attachment = describe(p, 0);
   const VkSubpassDependency own = input_dependency(0, 0, 0);
   VkRenderPass pass;
   CLIENT_CREATE(s->c, RenderPass, &pass, STRUCTURE(RENDER_PASS_CREATE_INFO), NULL, 0, 1,
                 &attachment, 1, &(VkSubpassDescription){0, 0, 1, REFERENCE(0), 1, REFERENCE(0)}, 1,
                 &own);
   begin_pass(s, pass, &p, 1, false, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);

   VkCommandBuffer primary = s->cmd;
   s->cmd = client_begin_secondary(s->c);
   EXPECT_OK(vkResetCommandBuffer(s->cmd, 0));
   const VkCommandBufferBeginInfo begin = {
      STRUCTURE(COMMAND_BUFFER_BEGIN_INFO), NULL,
      VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
      &(VkCommandBufferInheritanceInfo){STRUCTURE(COMMAND_BUFFER_INHERITANCE_INFO), NULL, pass}};
   EXPECT_OK(vkBeginCommandBuffer(s->cmd, &begin));
   scene_set_viewport(s);
   scene_bind(s, (scene_resources){.input = p->view});
   scene_use(s, NULL, READ_INPUT);
   vkCmdBeginQuery(s->cmd, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
   for (int right = 3; right > 0; right--) {
      const VkMemoryBarrier barrier = {STRUCTURE(MEMORY_BARRIER), NULL, own.srcAccessMask,
                                       own.dstAccessMask};
      vkCmdPipelineBarrier(s->cmd, own.srcStageMask, own.dstStageMask, own.dependencyFlags, 1,
                           &barrier, 0, NULL, 0, NULL);
      scene_rect(s, 0, 0, (float)right, 1, 'w', 0);
   }
   vkCmdEndQuery(s->cmd, pool, 0);
   clear_rect(s, COLOR, (VkClearValue){scene_color('y')}, (VkClearRect){{{3}, {1, 1}}, 0, 1});
   EXPECT_OK(vkEndCommandBuffer(s->cmd));
   vkCmdExecuteCommands(primary, 1, &s->cmd);
   s->cmd = primary;
   vkCmdEndRenderPass(s->cmd);
   EXPECT_PICTURE(s, p, COLOR, "brgy");

   uint32_t count;
   EXPECT_OK(vkGetQueryPoolResults(s->c->device, pool, 0, 1, 4, &count, 4, 0));
   EXPECT_EQ(count, 6);
   scene_close(s);
}

TEST(pass, runs_whole_in_a_secondary_between_dispatches)
{
   scene *s = scene_open(0);
   const picture *p = PICTURE(s, RGBA8, .extent = {4, 1});
   const char *image = "layout(binding = 1, rgba8) uniform image2D t;";
   scene_bind(s, (scene_resources){.image = p->view});
   scene_dispatch(s, 4, image, "imageStore(t, ivec2(i, 0), vec4(1, 0, 0, 1));");

   VkCommandBuffer primary = s->cmd;
   s->cmd = client_begin_secondary(s->c);
   BEGIN(s, {{p, .keep = true}});
   scene_use(s, NULL, NULL);
   scene_rect(s, 1, 0, 3, 1, 'g', 0);
   scene_end(s);
   EXPECT_OK(vkEndCommandBuffer(s->cmd));
   vkCmdExecuteCommands(primary, 1, &s->cmd);
   s->cmd = primary;

   scene_bind(s, (scene_resources){.image = p->view});
   scene_dispatch(s, 2, image,
                  "imageStore(t, ivec2(i, 0), imageLoad(t, ivec2(i, 0)) + vec4(0, 0, 1, 0));");
   EXPECT_PICTURE(s, p, COLOR, "mcgr");
   scene_close(s);
}

TEST(pass, clears_each_view_in_the_first_subpass_that_has_it)
{
   scene *s = scene_open(0);
   const picture *p[] = {PICTURE(s, RGBA8, .extent = {3, 1}, .arrayLayers = 2),
                         PICTURE(s, RGBA8, .extent = {3, 1}, .arrayLayers = 2)};
   const VkAttachmentDescription attachments[] = {describe(p[0], 0), describe(p[1], 0)};
   const VkSubpassDescription subpasses[] = {{0, 0, 0, NULL, 1, REFERENCE(0)},
                                             {0, 0, 0, NULL, 1, REFERENCE(0)},
                                             {0, 0, 1, REFERENCE(0), 1, REFERENCE(1)}};
   const VkSubpassDependency dependencies[] = {input_dependency(0, 1, 0),
                                               input_dependency(1, 2, 0)};
   const VkRenderPassMultiviewCreateInfo views = {STRUCTURE(RENDER_PASS_MULTIVIEW_CREATE_INFO),
                                                  NULL, 3, (uint32_t[]){2, 3, 3}};
   VkRenderPass pass;
   CLIENT_CREATE(s->c, RenderPass, &pass, STRUCTURE(RENDER_PASS_CREATE_INFO), &views, 0, 2,
                 attachments, 3, subpasses, 2, dependencies);
   begin_pass(s, pass, p, 2, false, VK_SUBPASS_CONTENTS_INLINE);
   scene_use(s, NULL, NULL);
   scene_rect(s, 0, 0, 1, 1, 'r', 0);
   next_subpass(s);
   scene_use(s, NULL, NULL);
   scene_rect(s, 1, 0, 2, 1, 'g', 0);
   next_subpass(s);
   scene_bind(s, (scene_resources){.input = p[0]->view});
   scene_use(s, NULL, READ_INPUT);
   scene_fill(s, 'w');
   vkCmdEndRenderPass(s->cmd);
   EXPECT_PICTURE(s, p[0], COLOR, "bgb rgb");
   EXPECT_PICTURE(s, p[1], COLOR, "grg brg");
   scene_close(s);
}

TEST(pass, waits_for_an_event_and_takes_timestamps_inside)
{
   scene *s = scene_open(0);
   VkQueryPool pool;
   CLIENT_CREATE(s->c, QueryPool, &pool, STRUCTURE(QUERY_POOL_CREATE_INFO),
                 .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2);
   VkEvent event;
   CLIENT_CREATE(s->c, Event, &event, STRUCTURE(EVENT_CREATE_INFO));
   vkCmdResetQueryPool(s->cmd, pool, 0, 2);
   vkCmdSetEvent(s->cmd, event, VK_PIPELINE_STAGE_TRANSFER_BIT);

   const picture *p = PICTURE(s, RGBA8, .extent = {3, 1});
   const VkAttachmentDescription attachment = describe(p, 0);
   VkRenderPass pass;
   CLIENT_CREATE(s->c, RenderPass, &pass, STRUCTURE(RENDER_PASS_CREATE_INFO), NULL, 0, 1,
                 &attachment, 1, &(VkSubpassDescription){0, 0, 0, NULL, 1, REFERENCE(0)});
   begin_pass(s, pass, &p, 1, false, VK_SUBPASS_CONTENTS_INLINE);
   vkCmdWriteTimestamp(s->cmd, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
   scene_use(s, NULL, NULL);
   scene_rect(s, 0, 0, 1, 1, 'r', 0);
   vkCmdWaitEvents(s->cmd, 1, &event, VK_PIPELINE_STAGE_TRANSFER_BIT,
                   VK_PIPELINE_STAGE_VERTEX_SHADER_BIT, 0, NULL, 0, NULL, 0, NULL);
   scene_rect(s, 1, 0, 2, 1, 'g', 0);
   vkCmdWriteTimestamp(s->cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
   vkCmdEndRenderPass(s->cmd);
   EXPECT_PICTURE(s, p, COLOR, "rgb");

   uint64_t times[2];
   EXPECT_OK(vkGetQueryPoolResults(s->c->device, pool, 0, 2, sizeof(times), times, sizeof(*times),
                                   VK_QUERY_RESULT_64_BIT));
   EXPECT(times[0] && times[0] <= times[1]);
   scene_close(s);
}
