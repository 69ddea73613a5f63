/* Draws, from the vertex buffers to the rasteriser. An optional feature is tested where offered. */
#include "vulkan/scene.h"

/* Colours are numbered as in a picture's text. */
#define NUMBERED_COLOR                                                                             \
   "layout(location = 0) flat in int n;"                                                           \
   "void main() { color = vec4(bvec3(n & ivec3(1, 2, 4)), 1); }"

#define NUMBERED_POINT(x, y, number)                                                               \
   "layout(location = 0) flat out int n;"                                                          \
   "void main() { gl_PointSize = 1; gl_Position = at(vec2(" x ", " y ") + 0.5); n = " number "; }"

static const picture *
begin(scene *s, uint32_t width, uint32_t height)
{
   const picture *p = PICTURE(s, RGBA8, .extent = {width, height});
   BEGIN(s, {{p}});
   return p;
}

#define END_AND_EXPECT(s, p, text)                                                                 \
   do {                                                                                            \
      scene_end(s);                                                                                \
      EXPECT_PICTURE(s, p, COLOR, text);                                                           \
   } while (0)

static recipe *
points(scene *s, const char *vertex)
{
   recipe *r = recipe_create(s, vertex, NUMBERED_COLOR);
   r->assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
   return r;
}

TEST(draw, obeys_the_viewport_the_scissor_and_culling)
{
   scene *s = scene_open(0);
   const picture *p = begin(s, 8, 4);
   recipe *r = recipe_create(s, NULL, NULL);
   recipe_bind(s, r);
   scene_rect(s, 0, 0, 2, 1, 'r', 0);
   vkCmdSetViewport(s->cmd, 0, 1, &(VkViewport){4, 4, 4, -4, 0, 1});
   scene_rect(s, 0, 0, 4, 1, 'g', 0);
   scene_set_viewport(s);
   vkCmdSetScissor(s->cmd, 0, 1, &(VkRect2D){{7, 1}, {100, 2}});
   scene_fill(s, 'b');
   vkCmdSetScissor(s->cmd, 0, 1, &(VkRect2D){{1, 1}, {0, 0}});
   scene_fill(s, 'w');

   scene_set_viewport(s);
   r->raster.cullMode = VK_CULL_MODE_BACK_BIT;
   for (int row = 1; row <= 2; row++) {
      r->raster.frontFace = row == 1 ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE;
      recipe_bind(s, r);
      scene_rect(s, 0, (float)row, 1, (float)row + 1, 'y', 0);
      scene_rect(s, 2, (float)row, 1, (float)row + 1, 'c', 0);
   }
   scene_use(s, NULL, "void main() { color = vec4(gl_FrontFacing, !gl_FrontFacing, 0, 1); }");
   scene_rect(s, 0, 3, 1, 4, 'w', 0);
   scene_rect(s, 2, 3, 1, 4, 'w', 0);
   END_AND_EXPECT(s, p, "rr...... y......b .c.....b gr..gg..");
   scene_close(s);
}

TEST(draw, reaches_every_pixel_of_a_large_target)
{
   enum {
      WIDTH = 301,
      HEIGHT = 139
   };
   scene *s = scene_open(0);
   for (VkImageTiling tiling = 0; tiling <= VK_IMAGE_TILING_LINEAR; tiling++) {
      const picture *p =
         PICTURE(s, VK_FORMAT_R32_UINT, .extent = {WIDTH, HEIGHT}, .tiling = tiling);
      BEGIN(s, {{p}});
      scene_use(
         s, NULL,
         "layout(location = 0) out uint n;"
         "void main() { n = uint(gl_FragCoord.y) * uint(p.size.x) + uint(gl_FragCoord.x); }");
      scene_fill(s, 'w');
      scene_end(s);
      const uint32_t *texels = picture_read(s, p, COLOR, 0, sizeof(uint32_t[HEIGHT][WIDTH]));
      for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
         EXPECT_EQ(texels[i], i);
      if (tiling != VK_IMAGE_TILING_LINEAR)
         continue;

      VkSubresourceLayout layout;
      vkGetImageSubresourceLayout(s->c->device, p->image, &(VkImageSubresource){COLOR}, &layout);
      for (size_t y = 0; y < HEIGHT; y++)
         EXPECT(!memcmp(p->memory + layout.offset + y * layout.rowPitch, texels + y * WIDTH,
                        sizeof(uint32_t[WIDTH])));
   }
   scene_close(s);
}

TEST(draw, gives_shaders_the_parameters_of_direct_and_indirect_draws)
{
   scene *s = scene_open(0);
   const picture *p = begin(s, 8, 6);
   recipe_bind(
      s, points(s, NUMBERED_POINT("gl_VertexIndex", "gl_InstanceIndex",
                                  "gl_BaseVertexARB + gl_BaseInstanceARB + gl_DrawIDARB & 7")));
   vkCmdDraw(s->cmd, 2, 2, 1, 0);
   vkCmdDraw(s->cmd, 0, 2, 0, 0);
   vkCmdDraw(s->cmd, 2, 0, 0, 0);
   vkCmdBindIndexBuffer(s->cmd, SCENE_ARRAY(s, uint16_t, 0, 0, 9, 6, 8).buffer, 2,
                        VK_INDEX_TYPE_UINT16);
   vkCmdDrawIndexed(s->cmd, 2, 1, 2, -2, 1);

   client_buffer plain = SCENE_ARRAY(s, uint32_t, 9, 2, 1, 0, 2, 9, 1, 2, 3, 2, 9, 0, 1, 0, 0);
   vkCmdDrawIndirect(s->cmd, plain.buffer, 4, 3, 20);
   vkCmdBindIndexBuffer(s->cmd, SCENE_ARRAY(s, uint32_t, 70000, 70002, 5).buffer, 0,
                        VK_INDEX_TYPE_UINT32);
   client_buffer indexed = SCENE_ARRAY(s, int32_t, 2, 1, 0, -69999, 4, 1, 1, 2, 1, 4);
   vkCmdDrawIndexedIndirect(s->cmd, indexed.buffer, 0, 2, 20);
   vkCmdDraw(s->cmd, 1, 1, 7, 5);
   END_AND_EXPECT(s, p, ".rr..... .rr.w.w. gg.c.... ...c.... .m.m..c. .......b");
   scene_close(s);
}

TEST(draw, takes_indirect_arguments_and_their_count_from_the_gpu)
{
   scene *s = scene_open(0);
   client_buffer arguments = client_buffer_create(s->c, 128);
   scene_bind(s, (scene_resources){.buffer = arguments.buffer});
   scene_dispatch(s, 4, "layout(binding = 2) buffer B { uvec4 draws[4]; uint count; };",
                  "draws[i] = uvec4(1, 1, i, 0); count = 3;");
   const picture *p = begin(s, 4, 3);
   recipe_bind(s, points(s, NUMBERED_POINT("gl_VertexIndex", "p.rect.y", "gl_DrawIDARB + 1")));
   vkCmdDrawIndirect(s->cmd, arguments.buffer, 0, 4, 16);
   const bool counts = s->c->features_1_2.drawIndirectCount;
   for (uint32_t row = 1; counts && row <= 2; row++) {
      scene_push(s, (scene_constants){{0, (float)row}});
      vkCmdDrawIndirectCount(s->cmd, arguments.buffer, 0, arguments.buffer, 64, 4 / row, 16);
   }
   END_AND_EXPECT(s, p, counts ? "rgyb rgy. rg.." : "rgyb .... ....");
   scene_close(s);
}

static void
feed_points(scene *s)
{
   recipe *r =
      points(s, "layout(location = 0) in float x; layout(location = 3) in ivec2 row;"
                "layout(location = 5) in int shade;" NUMBERED_POINT("x", "row.x", "row.y + shade"));
   const VkVertexInputBindingDescription bindings[] = {
      {0, 8, VK_VERTEX_INPUT_RATE_VERTEX}, {2, 2, VK_VERTEX_INPUT_RATE_INSTANCE}, {7, 0}};
   const VkVertexInputAttributeDescription attributes[] = {
      {0, 0, VK_FORMAT_R32_SFLOAT, 4}, {3, 2, VK_FORMAT_R8G8_SINT}, {5, 7, VK_FORMAT_R16_SINT, 2}};
   r->input.vertexBindingDescriptionCount = r->input.vertexAttributeDescriptionCount = 3;
   r->input.pVertexBindingDescriptions = bindings;
   r->input.pVertexAttributeDescriptions = attributes;
   recipe_bind(s, r);
}

static void
bind_vertices(scene *s, uint32_t binding, client_buffer buffer, VkDeviceSize offset)
{
   vkCmdBindVertexBuffers(s->cmd, binding, 1, &buffer.buffer, &offset);
}

TEST(draw, fetches_attributes_by_vertex_by_instance_and_with_no_stride)
{
   for (uint32_t flags = 0; flags <= CLIENT_ROBUST; flags++) {
      scene *s = scene_open(flags);
      const picture *p = begin(s, 4, 3);
      bind_vertices(s, 0, SCENE_ARRAY(s, float, 9, 9, 9, 9, 0, 9, 2), 4);
      bind_vertices(s, 2, SCENE_ARRAY(s, int8_t, 9, 9, 0, 0, 2, 1), 0);
      bind_vertices(s, 7, SCENE_ARRAY(s, int16_t, 9, 1), 0);
      feed_points(s);
      vkCmdDraw(s->cmd, 2, 2, 1, 1);
      bind_vertices(s, 2, SCENE_ARRAY(s, int8_t, 1, 3), 0);
      vkCmdDraw(s->cmd, 1, 1, 2, 0);
      END_AND_EXPECT(s, p, "r.r. ..b. g.g.");
      scene_close(s);
   }
}

TEST(draw, keeps_a_robust_fetch_inside_its_buffer)
{
   scene *s = scene_open(CLIENT_ROBUST);
   const picture *p = begin(s, 4, 1);
   bind_vertices(s, 0, SCENE_ARRAY(s, float, 0, 0), 0);
   bind_vertices(s, 2, SCENE_ARRAY(s, int8_t, 0, 0), 0);
   bind_vertices(s, 7, SCENE_ARRAY(s, int16_t, 0, 2), 0);
   feed_points(s);
   vkCmdBindIndexBuffer(s->cmd, SCENE_ARRAY(s, uint32_t, 1, 0x1000000).buffer, 0,
                        VK_INDEX_TYPE_UINT32);
   vkCmdDrawIndexed(s->cmd, 2, 1, 0, 0, 0);
   END_AND_EXPECT(s, p, "g...");
   scene_close(s);
}

TEST(draw, robustly_fetches_zeros_from_a_buffer_too_small_for_one_element)
{
   scene *s = scene_open(CLIENT_ROBUST);
   const picture *p = begin(s, 1, 1);
   recipe *r = points(
      s, "layout(location = 0) in ivec4 a;" NUMBERED_POINT("0", "0", "a.xyz == ivec3(0) ? 2 : 1"));
   r->input.vertexBindingDescriptionCount = r->input.vertexAttributeDescriptionCount = 1;
   r->input.pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = 32};
   r->input.pVertexAttributeDescriptions =
      &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32A32_SINT, .offset = 16};
   recipe_bind(s, r);
   bind_vertices(s, 0, SCENE_ARRAY(s, int32_t, 0, 0, 0, 0, 0), 0);
   vkCmdDraw(s->cmd, 1, 1, 0, 0);
   END_AND_EXPECT(s, p, "g");
   scene_close(s);
}

/* The corners of two squares of 4 x 4 pixels, with no diagonal through a pixel's centre. */
#define SQUARES                                                                                    \
   "layout(location = 0) flat out int n;"                                                          \
   "void main() { n = gl_VertexIndex + 1;"                                                         \
   "   gl_Position = at(vec2(gl_VertexIndex / 2 * 4, gl_VertexIndex % 2 * 2)); }"

static void
expect_primitives(scene *s, recipe *r, VkPrimitiveTopology topology, const char *indices,
                  const char *text)
{
   uint16_t numbers[16];
   const uint32_t count = (uint32_t)strlen(indices);
   for (uint32_t i = 0; i < count; i++)
      numbers[i] = indices[i] == ' ' ? UINT16_MAX : (uint16_t)(indices[i] - '0');

   const picture *p = begin(s, 8, 2);
   r->assembly.topology = topology;
   r->assembly.primitiveRestartEnable = strchr(indices, ' ') != NULL;
   recipe_bind(s, r);
   vkCmdBindIndexBuffer(s->cmd, scene_buffer(s, numbers, count * sizeof(*numbers)).buffer, 0,
                        VK_INDEX_TYPE_UINT16);
   vkCmdDrawIndexed(s->cmd, count, 1, 0, 0, 0);
   END_AND_EXPECT(s, p, text);
}

TEST(draw, assembles_lists_strips_and_fans_with_their_provoking_vertices)
{
   scene *s = scene_open(0);
   recipe *r = recipe_create(s, SQUARES, NUMBERED_COLOR);
   expect_primitives(s, r, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, "0125341", "rrr....c r....ccc");
   expect_primitives(s, r, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, "012345", "rrrgyyyb rgggybbb");
   expect_primitives(s, r, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, "012 345", "rrr....b r....bbb");
   expect_primitives(s, r, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN, "2013 345", "rrrg...m rggg.mmm");

   if (client_has_extension(s->c, "VK_EXT_provoking_vertex")) {
      const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT last = {
         STRUCTURE(PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT), NULL,
         VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
      r->raster.pNext = &last;
      expect_primitives(s, r, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, "012345", "yyybmmmc ybbbmccc");
      expect_primitives(s, r, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN, "2013", "gggb.... gbbb....");
   }
   scene_close(s);
}

/* Its vertices are the rectangle's top left and top right. */
static void
draw_line(scene *s, float y, char color)
{
   scene_push(s, (scene_constants){{-1, y, 9, y}, scene_color(color)});
   vkCmdDraw(s->cmd, 2, 1, 0, 0);
}

TEST(draw, draws_lines_of_each_width_and_mode)
{
   scene *s = scene_open(0);
   const picture *p = begin(s, 4, 7);
   recipe *r = recipe_create(s, NULL, NULL);
   r->assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
   r->dynamic[r->num_dynamic++] = VK_DYNAMIC_STATE_LINE_WIDTH;
   recipe_bind(s, r);
   vkCmdSetLineWidth(s->cmd, 1);
   draw_line(s, 0.5f, 'r');

   const VkPipelineRasterizationLineStateCreateInfoEXT bresenham = {
      STRUCTURE(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT), NULL,
      VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT};
   r->raster.pNext = client_has_extension(s->c, "VK_EXT_line_rasterization") ? &bresenham : NULL;
   r->assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
   recipe_bind(s, r);
   draw_line(s, 1.4f, 'g');
   const bool wide = s->c->features.wideLines;
   vkCmdSetLineWidth(s->cmd, wide ? 3 : 1);
   draw_line(s, 4.5f, 'b');
   END_AND_EXPECT(
      s, p, wide ? "rrrr gggg .... bbbb bbbb bbbb ...." : "rrrr gggg .... .... bbbb .... ....");
   scene_close(s);
}

TEST(draw, draws_large_points_and_polygons_as_their_edges_or_corners)
{
   scene *s = scene_open(0);
   if (s->c->features.largePoints) {
      const picture *p = begin(s, 6, 4);
      recipe *r =
         recipe_create(s, "void main() { gl_Position = at(vec2(3, 2)); gl_PointSize = 4; }",
                       "void main() { color = vec4(step(0.5, gl_PointCoord), 1, 1); }");
      r->assembly.topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
      recipe_bind(s, r);
      vkCmdDraw(s->cmd, 1, 1, 0, 0);
      END_AND_EXPECT(s, p, ".bbmm. .bbmm. .ccww. .ccww.");
   }
   if (s->c->features.fillModeNonSolid) {
      const picture *p = begin(s, 4, 4);
      recipe *r =
         recipe_create(s, "void main() { gl_Position = at(corner()); gl_PointSize = 1; }", NULL);
      r->raster.polygonMode = VK_POLYGON_MODE_LINE;
      recipe_bind(s, r);
      scene_push(s, (scene_constants){{0.5f, 0.5f, 20.5f, 20.5f}, scene_color('g')});
      vkCmdDraw(s->cmd, 3, 1, 0, 0);
      r->raster.polygonMode = VK_POLYGON_MODE_POINT;
      recipe_bind(s, r);
      scene_rect(s, 0.5f, 0.5f, 2.5f, 2.5f, 'r', 0);
      END_AND_EXPECT(s, p, "rgrg g... r.r. g...");
   }
   scene_close(s);
}

TEST(draw, clamps_a_point_to_the_advertised_size)
{
   scene *s = scene_open(0);
   if (s->c->features.largePoints) {
      const uint32_t radius = (uint32_t)(s->limits.pointSizeRange[1] / 2);
      const picture *p = begin(s, radius + 8, 1);
      recipe_bind(s, points(s, "layout(location = 0) flat out int n;"
                               "void main() { gl_Position = at(vec2(1.25, 0.5)); n = 2;"
                               "   gl_PointSize = 1e5; }"));
      vkCmdDraw(s->cmd, 1, 1, 0, 0);
      scene_end(s);
      const size_t covered = strspn(picture_text(s, p, COLOR), "g");
      EXPECT(covered > radius && covered <= radius + 2);
   }
   scene_close(s);
}

TEST(draw, clips_and_culls_by_distance)
{
   scene *s = scene_open(0);
   if (s->c->features.shaderClipDistance) {
      const picture *p = begin(s, 4, 3);
      scene_use(s,
                "out float gl_ClipDistance[6];"
                "void main() { gl_Position = at(corner());"
                "   for (int i = 0; i < 6; i++) gl_ClipDistance[i] = 1;"
                "   gl_ClipDistance[0] = corner().x - 1; gl_ClipDistance[5] = 2 - corner().y; }",
                "in float gl_ClipDistance[6];"
                "void main() { color = vec4(1, gl_ClipDistance[0] > 2, 0, 1); }");
      scene_fill(s, 'w');
      END_AND_EXPECT(s, p, ".rry .rry ....");
   }
   if (s->c->features.shaderCullDistance) {
      const picture *p = begin(s, 4, 1);
      scene_use(s,
                "out float gl_CullDistance[1];"
                "void main() { gl_Position = at(corner()); gl_CullDistance[0] = corner().x - 3; }",
                NULL);
      scene_rect(s, 0, 0, 2, 1, 'r', 0);
      scene_rect(s, 2, 0, 4, 1, 'g', 0);
      END_AND_EXPECT(s, p, "..gg");
   }
   scene_close(s);
}

TEST(draw, lets_shaders_store_with_no_attachment_and_no_rasteriser)
{
   scene *s = scene_open(0);
   client_buffer counts = SCENE_ARRAY(s, uint32_t, 0, 0, 0, 0);
   scene_bind(s, (scene_resources){.buffer = counts.buffer});
   BEGIN(s, .area = {.extent = {40, 40}});
   scene_use(s, NULL,
             "layout(binding = 2) buffer B { uint n[]; }; layout(location = 0) out vec4 unused;"
             "void main() { if (dFdx(gl_FragCoord.x) == 1) atomicAdd(n[0], 1); }");
   scene_rect(s, 1, 1, 38, 6, 'w', 0);

   const bool stores = s->c->features.vertexPipelineStoresAndAtomics;
   if (stores) {
      recipe *r = recipe_create(s,
                                "layout(binding = 2) buffer B { uint n[]; };"
                                "void main() { n[gl_VertexIndex] = 7; gl_Position = vec4(0); }",
                                NULL);
      r->raster.rasterizerDiscardEnable = true;
      r->stages[1].module = VK_NULL_HANDLE;
      recipe_bind(s, r);
      vkCmdDraw(s->cmd, 3, 1, 1, 0);
   }
   scene_end(s);
   scene_run(s);
   EXPECT_WORDS(counts.words, 37 * 5, stores * 7, stores * 7, stores * 7);
   scene_close(s);
}
