/* Vertex fetch and exports. */
#include "amd/pipeline.h"

#define PASS_ON "layout(location = 0) in vec4 a; void main() { gl_Position = a; }"

static compiled
compile(const char *text, shader_graphics_state state)
{
   return compile_glsl(SHADER_STAGE_VERTEX, text, &state, NULL);
}

static compiled
fetch(util_format format, uint32_t offset, uint32_t stride)
{
   return compile(PASS_ON, (shader_graphics_state){.attributes = {{offset, stride, format}}});
}

TEST(vertex, words_are_fetched_together_and_a_missing_w_is_one)
{
   compiled c = fetch(UTIL_FORMAT(32_32_32, FLOAT), 12, 24);
   EXPECT_IN_ORDER(c.code, "buffer_load_dwordx3", "idxen offset:12", ", 1.0\n", "exp pos0", "done");
   EXPECT_EQ(c.amd.vs.spi_vs_out_config, 1 << 7);
   EXPECT_EQ(c.amd.vs.spi_shader_pos_format, 4);

   /* The address of the buffers, then the three words of an indirect draw. */
   EXPECT_EQ(c.amd.num_user_sgprs, 5);
   EXPECT_EQ(c.amd.user_sgpr_root_words[2], SHADER_ROOT_WORD(first_vertex));
   EXPECT_EQ(c.amd.user_sgpr_root_words[4], SHADER_ROOT_WORD(draw_index));
}

TEST(vertex, small_channels_are_fetched_whole_only_if_the_buffer_is_known_to_be_aligned)
{
   util_format color = UTIL_FORMAT(8_8_8_8, UNORM);
   EXPECT_EQ(count_in(fetch(color, 4, 8).code, "format:1 "), 4);

   shader_graphics_state state = {.attributes = {{4, 8, color}, {0, 8, UTIL_FORMAT(32, FLOAT)}}};
   EXPECT_IN_ORDER(compile(PASS_ON, state).code, "tbuffer_load_format_xyzw",
                   "format:56 idxen offset:4");
   EXPECT_CONTAINS(fetch(UTIL_FORMAT(10_10_10_2, SNORM), 0, 4).code, "format:51 ");
   EXPECT_CONTAINS(fetch(UTIL_FORMAT(11_11_10, FLOAT), 0, 4).code, "format:36 ");
   EXPECT_CONTAINS(fetch(UTIL_FORMAT(5_6_5, UNORM), 0, 4).code, "cannot fetch");
}

TEST(vertex, blue_first_formats_are_swapped)
{
   compiled c = fetch(UTIL_FORMAT(10_10_10_2, UNORM) | UTIL_FORMAT_BGR, 0, 4);
   EXPECT_IN_ORDER(c.code, "tbuffer_load_format_xyzw v[0:3]", "exp pos0 v2, v1, v0, v3");
}

TEST(vertex, an_offset_beyond_the_stride_leaves_the_index_for_the_bounds_check)
{
   EXPECT_CONTAINS(fetch(UTIL_FORMAT(32, FLOAT), 44, 8).code, "idxen offset:44\n");
}

TEST(vertex, instanced_attributes_ask_for_the_instance_id)
{
   shader_graphics_state state = {.attributes = {{0, 16, UTIL_FORMAT(32, FLOAT), 3, true}}};
   compiled c = compile(PASS_ON, state);
   EXPECT_EQ(c.amd.rsrc1 >> 24 & 3, 3);
   EXPECT_CONTAINS(c.code, "s[0:1], 0x30");
   EXPECT_CONTAINS(c.code, "s3, v3");
}

TEST(vertex, positions_come_first_and_only_the_last_is_done)
{
   compiled c = compile("layout(location = 5) out vec2 uv;\n"
                        "out float gl_ClipDistance[2]; out float gl_CullDistance[3];\n"
                        "void main() { gl_Position = vec4(1); gl_PointSize = 2; uv = vec2(4);\n"
                        "  gl_ClipDistance = float[](1, 2); gl_CullDistance = float[](1, 2, 3); }",
                        (shader_graphics_state){.points = true});
   EXPECT_IN_ORDER(c.code, "exp pos0", "exp pos1", "exp pos2", "exp pos3", "off, off, off done",
                   "exp param0", "off, off\n");
   EXPECT_EQ(count_in(c.code, "done"), 1);
   EXPECT_EQ(count_in(c.code, "s_waitcnt"), 0);
   EXPECT_EQ(c.amd.vs.spi_shader_pos_format, 0x4444);
   EXPECT_EQ(c.amd.vs.pa_cl_vs_out_cntl, 0x03 | 0x1f << 8 | 1 << 16 | 0xf << 21);
   EXPECT_EQ(c.amd.vs.slot_params[5], 0);
   EXPECT_EQ(c.amd.vs.slot_params[4], 0xff);
}

TEST(vertex, multiview_sends_the_view_to_its_layer)
{
   compiled c =
      compile("void main() { gl_Position = vec4(1); }", (shader_graphics_state){.view_mask = 3});
   EXPECT_EQ(c.amd.user_sgpr_root_words[0], SHADER_ROOT_WORD(view_index));
   EXPECT_IN_ORDER(c.code, ", s0\n", "exp pos1 off, off, v", "off done");
   EXPECT_EQ(c.amd.vs.pa_cl_vs_out_cntl, 1 << 18 | 1 << 21 | 1 << 24);
}
