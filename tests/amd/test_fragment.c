/* Fragment inputs, helper lanes, discards and exports. */
#include "amd/pipeline.h"

#define HEAD "layout(location = 3) in vec2 uv; layout(location = 0) out vec4 color;\n"
#define TEXTURE HEAD "layout(binding = 0) uniform sampler2D t;\n"
#define BUFFER "layout(binding = 1) buffer B { uint data[]; };\n"
#define SOLID HEAD "void main() { color = uv.xyxy; }"

static compiled
compile(const char *text)
{
   return compile_glsl(SHADER_STAGE_FRAGMENT, text, NULL, NULL);
}

static compiled
compile_for(const char *text, shader_graphics_state state)
{
   memset(state.color_write_masks, 0xf, sizeof(state.color_write_masks));
   return compile_glsl(SHADER_STAGE_FRAGMENT, text, &state, NULL);
}

TEST(fragment, inputs_are_numbered_by_slot)
{
   compiled c = compile(HEAD "layout(location = 1) flat in float f;\n"
                             "layout(location = 7) noperspective in float n;\n"
                             "void main() { color = vec4(uv.y, f, n, gl_PointCoord.x); }");
   EXPECT_CONTAINS(c.code, "s_mov_b32 m0, s0\n");
   EXPECT_CONTAINS(c.code, "p0, attr0.x");
   EXPECT_IN_ORDER(c.code, "v0, attr1.y", "v1, attr1.y");
   EXPECT_IN_ORDER(c.code, "v2, attr2.x", "v3, attr2.x");
   EXPECT(!memcmp(c.amd.ps.input_slots, (uint8_t[]){1, 3, 7, AMD_SLOT_POINT_COORD}, 4));
   EXPECT_EQ(c.amd.ps.flat_inputs, 1);
   EXPECT_EQ(c.amd.ps.spi_ps_in_control, 4);
   EXPECT_EQ(c.amd.ps.spi_ps_input_ena, 0x22);
   EXPECT_EQ(count_in(c.code, "exec"), 0);
}

TEST(fragment, w_is_inverted_and_brings_perspective_barycentrics)
{
   compiled c = compile(HEAD "void main() { color = vec4(gl_FragCoord.w); }");
   EXPECT_EQ(c.amd.ps.spi_ps_input_ena, 0x802);
   EXPECT_IN_ORDER(c.code, "v_rcp_f32_e32 v", ", v2\n");
}

TEST(fragment, sample_shading_moves_the_position_and_narrows_the_mask)
{
   compiled c = compile_for(
      HEAD "void main() { color = vec4(gl_SamplePosition.x, gl_SampleMaskIn[0], 0, 0); }",
      (shader_graphics_state){.color_formats = {UTIL_FORMAT(32_32, FLOAT)}, .samples = 4});
   EXPECT(c.amd.ps.shades_samples);
   EXPECT_EQ(c.amd.ps.spi_baryc_cntl, 2 << 16 | 1 << 24);
   EXPECT_EQ(c.amd.ps.spi_ps_input_ena, 0x6102);
   EXPECT_IN_ORDER(c.code, "v_bfe_u32", "v3, 8, 4");
}

TEST(fragment, helpers_run_from_the_start_to_the_last_implicit_sample)
{
   compiled c = compile(TEXTURE "void main() { color = sqrt(texture(t, texture(t, uv).xy)); }");
   EXPECT_IN_ORDER(c.code, "s_mov_b64 s[102:103], exec\ns_wqm_b64 exec, exec\n", "v_interp",
                   "image_sample", "image_sample", "s_mov_b64 exec, s[102:103]", "v_sqrt",
                   "exp mrt0", "done vm");
   EXPECT_EQ(
      count_in(compile(TEXTURE "void main() { color = textureLod(t, uv, 1); }").code, "s_wqm"), 0);
}

TEST(fragment, derivatives_subtract_lanes_of_the_quad)
{
   EXPECT_IN_ORDER(compile(HEAD "void main() { color.x = dFdyFine(uv.x); }").code, "s_wqm_b64",
                   "v_mov_b32_dpp", "quad_perm:[0,1,0,1]", "v_sub_f32_dpp", "quad_perm:[2,3,2,3]");
   const char *code = compile(HEAD "void main() { color.x = fwidthCoarse(uv.x); }").code;
   EXPECT_EQ(count_in(code, "quad_perm:[0,0,0,0]"), 1);
   EXPECT_IN_ORDER(code, "quad_perm:[1,1,1,1]", "quad_perm:[2,2,2,2]");
}

TEST(fragment, a_discard_leaves_the_quad_whole_and_ends_an_empty_wave)
{
   compiled c = compile(TEXTURE "void main() { if (uv.x < 0) discard; color = texture(t, uv); }");
   EXPECT_IN_ORDER(c.code, "s_andn2_b64 s[102:103], s[102:103]", "s_cbranch_scc0", "image_sample",
                   "s_mov_b64 exec, s[102:103]", "exp mrt0", "s_endpgm", "s_mov_b64 exec, 0\n",
                   "exp null off, off, off, off done vm\ns_endpgm\n");
   EXPECT_EQ(c.amd.ps.db_shader_control, 1 << 4 | 1 << 6);
}

TEST(fragment, stores_are_kept_from_helpers_and_force_late_tests)
{
   compiled c = compile(TEXTURE BUFFER "void main() { data[0] = 1; color = texture(t, uv); }");
   EXPECT_IN_ORDER(c.code, "s_wqm_b64", "s[102:103]", "exec", "buffer_store_dword", "exec",
                   "image_sample");
   EXPECT_EQ(c.amd.ps.db_shader_control, 1 << 9 | 1 << 10);

   c = compile(BUFFER "layout(early_fragment_tests) in; void main() { data[0] = 1; }");
   EXPECT_EQ(count_in(c.code, "exec"), 0);
   EXPECT_EQ(c.amd.ps.db_shader_control, 1 << 4 | 1 << 10 | 1 << 12);
}

TEST(fragment, a_discard_with_no_outputs_still_has_an_export_format)
{
   compiled c = compile(HEAD "void main() { if (uv.x < 0) discard; }");
   EXPECT_EQ(count_in(c.code, "exp null off, off, off, off done vm"), 2);
   EXPECT_EQ(c.amd.ps.spi_shader_col_format, 1);
   EXPECT_EQ(c.amd.ps.cb_shader_mask, 0);
}

static compiled
export_to(util_format format, uint8_t reads_alpha)
{
   return compile_for(
      SOLID, (shader_graphics_state){.color_formats = {format}, .blend_reads_alpha = reads_alpha});
}

TEST(fragment, the_target_decides_the_export_format)
{
   compiled c = export_to(UTIL_FORMAT(8_8_8_8, SRGB), 0);
   EXPECT_IN_ORDER(c.code, "v_cvt_pkrtz_f16_f32", "done compr vm");
   EXPECT_EQ(c.amd.ps.spi_shader_col_format, 4);
   EXPECT_EQ(export_to(UTIL_FORMAT(16_16_16_16, UNORM), 0).amd.ps.spi_shader_col_format, 9);
   EXPECT_EQ(export_to(UTIL_FORMAT(32_32, FLOAT), 0).amd.ps.spi_shader_col_format, 2);
   EXPECT_CONTAINS(export_to(UTIL_FORMAT(32, FLOAT), 0).code, ", off, off, off done vm");

   c = export_to(UTIL_FORMAT(32, FLOAT), 1);
   EXPECT_EQ(c.amd.ps.spi_shader_col_format, 3);
   EXPECT_EQ(c.amd.ps.cb_shader_mask, 9);
}

TEST(fragment, products_go_straight_into_halves_unless_the_target_could_hold_infinity)
{
   const char *text = HEAD "void main() { color.xy = vec2(uv.x * uv.y, uv.x + abs(uv.y)); }";
   shader_graphics_state state = {.color_formats = {UTIL_FORMAT(8_8, UNORM)}};
   EXPECT_IN_ORDER(compile_for(text, state).code, "v_fma_mixlo_f16", ", neg(0)\n",
                   "v_fma_mixhi_f16", ", 1.0, ");
   state.color_formats[0] = UTIL_FORMAT(16_16, FLOAT);
   EXPECT_EQ(count_in(compile_for(text, state).code, "v_fma_mix"), 0);
}

TEST(fragment, narrow_integers_are_clamped_to_their_channel)
{
   compiled c =
      compile_for("layout(location = 0) flat in uvec4 i; layout(location = 0) out uvec4 o;\n"
                  "void main() { o = i; }",
                  (shader_graphics_state){.color_formats = {UTIL_FORMAT(10_10_10_2, UINT)}});
   EXPECT_EQ(count_in(c.code, "0x3ff"), 3);
   EXPECT_IN_ORDER(c.code, ", 3, ", "v_cvt_pk_u16_u32");
   EXPECT_EQ(c.amd.ps.spi_shader_col_format, 7);
}

TEST(fragment, colour_exports_close_up_behind_the_depth_export)
{
   compiled c = compile("layout(location = 2) out vec4 o;\n"
                        "void main() { o = vec4(1); gl_FragDepth = 0.5; gl_SampleMask[0] = 2; }");
   EXPECT_IN_ORDER(c.code, "exp mrtz v", ", off, v", ", off\n", "exp mrt0", "done vm");
   EXPECT_EQ(c.amd.ps.spi_shader_z_format, 9);
   EXPECT_EQ(c.amd.ps.spi_shader_col_format, 9);
   EXPECT_EQ(c.amd.ps.cb_shader_mask, 0xf00);
   EXPECT_EQ(c.amd.ps.db_shader_control, 1 | 1 << 4 | 1 << 8);
}

TEST(fragment, the_second_source_is_exported_in_the_first_targets_format)
{
   compiled c = compile_for(HEAD "layout(location = 0, index = 1) out vec4 second;\n"
                                 "void main() { color = vec4(1); second = uv.xxyy; }",
                            (shader_graphics_state){.color_formats = {UTIL_FORMAT(8_8_8_8, UNORM)},
                                                    .dual_source_blend = true});
   EXPECT_IN_ORDER(c.code, "exp mrt0", "compr\n", "exp mrt1", "done compr vm");
   EXPECT_EQ(c.amd.ps.spi_shader_col_format, 0x44);
}
