/* Addressing, vertex and fragment shaders, and images: GLSL in, a listing out. */
#include "asahi/compiler/agx_compiler.h"
#include "asahi/compiler/agx_tile.h"
#include "harness/test_pipeline.h"

typedef struct compiled {
   const char *code; /* the listing, or the error */
   compiler_shader_info info;
   agx_shader_info agx;
} compiled;

static compiled
compile(shader_stage stage, const char *text, const shader_graphics_state *state)
{
   compiler_binary binary;
   if (!test_compile_glsl(&agx_target_g13, stage, text, state, NULL, &binary))
      return (compiled){test_job()->error.message};
   util_text listing = util_text_create(&test_job()->arena);
   agx_target_g13.disassemble(test_job(), binary.image, binary.info.stats.code_size, 32, &listing);
   return (compiled){util_text_string(&listing), binary.info, agx_get_shader_info(&binary.info)};
}

#define COMPUTE(text) compile(SHADER_STAGE_COMPUTE, "layout(local_size_x = 64) in;\n" text, NULL)
#define FRAGMENT(text, state)                                                                      \
   compile(SHADER_STAGE_FRAGMENT,                                                                  \
           "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;\n" text, state)
#define BUFFER "layout(binding = 0) buffer B { uint a[]; };\n"

TEST(memory, only_the_root_words_that_are_read_are_pushed_addresses_first)
{
   compiled c = COMPUTE(BUFFER "layout(push_constant) uniform P { uint p[8]; };\n"
                               "void main() { a[gl_LocalInvocationIndex] = p[5]; }");
   EXPECT_EQ(c.agx.num_pushed_words, 4);
   EXPECT_EQ(c.agx.pushed_words[0], SHADER_ROOT_WORD(set_addresses));
   EXPECT_EQ(c.agx.pushed_words[3], 5);
   EXPECT(!c.info.reads_root_memory);
}

TEST(memory, indexed_push_constants_come_from_the_root_in_memory)
{
   compiled c = COMPUTE(BUFFER "layout(push_constant) uniform P { uint p[8]; };\n"
                               "void main() { a[gl_LocalInvocationIndex] = p[a[0]]; }");
   EXPECT(c.info.reads_root_memory);
}

TEST(memory, a_uniform_read_under_a_condition_is_made_safe_for_the_preamble)
{
   compiled c = COMPUTE(BUFFER "layout(binding = 1) uniform U { uvec4 pad[100]; uint u; };\n"
                               "void main() { if (gl_LocalInvocationIndex == 3) a[0] = u; }");
   EXPECT_IN_ORDER(c.code, "device_store", "stop", "cmpsel", "device_load", "uniform_store");
   EXPECT(strstr(c.code, "device_load") > strstr(c.code, "stop"));
}

TEST(memory, an_atomic_returns_only_what_is_read)
{
   EXPECT_CONTAINS(COMPUTE(BUFFER "void main() { atomicAdd(a[1], 2); }").code, "atomic add, 0, u");
   EXPECT_CONTAINS(COMPUTE(BUFFER "void main() { a[0] = atomicMax(a[1], 2); }").code,
                   "atomic umax, 0, r");
}

static compiled
fetch(util_format format, uint32_t stride)
{
   shader_graphics_state state = {
      .attributes = {{.offset = 4, .stride = stride, .format = format}}};
   return compile(SHADER_STAGE_VERTEX,
                  "layout(location = 0) in vec4 p; void main() { gl_Position = p; }", &state);
}

TEST(vertex, an_attribute_is_one_load_that_converts_if_it_can)
{
   compiled c = fetch(UTIL_FORMAT(8_8_8_8, UNORM), 12);
   EXPECT_IN_ORDER(c.code, "r5, 12", "device_load 0, u8norm, xyzw", "st_var_final");
   EXPECT_EQ(count_in(c.code, "convert"), 0);
   EXPECT(c.agx.registers >= 14);
   EXPECT_EQ(count_in(fetch(UTIL_FORMAT(10_10_10_2, SNORM), 8).code, "convert s32_to_f"), 4);
   EXPECT_IN_ORDER(fetch(UTIL_FORMAT(16_16, FLOAT), 8).code, "f16, xy,", "1065353216");
}

TEST(vertex, a_stride_that_misaligns_channels_is_refused)
{
   EXPECT_CONTAINS(fetch(UTIL_FORMAT(32, FLOAT), 6).code, "is not supported on g13");
}

TEST(vertex, outputs_follow_the_position_and_only_the_last_is_final)
{
   compiled c = compile(SHADER_STAGE_VERTEX,
                        "layout(location = 3) out vec2 t; void main() { gl_Position = vec4(1);"
                        "t = vec2(gl_InstanceIndex); gl_PointSize = 2; }",
                        NULL);
   EXPECT_EQ(c.agx.vs.slot_outputs[3], 4);
   EXPECT(c.agx.vs.writes_point_size);
   EXPECT_EQ(c.agx.vs.num_outputs, 7);
   EXPECT_EQ(count_in(c.code, "st_var "), 6);
   EXPECT_EQ(count_in(strstr(c.code, "st_var_final"), "st_var"), 1);
   EXPECT_CONTAINS(compile(SHADER_STAGE_VERTEX, "void main() {}", NULL).code, "no_var");
}

TEST(fragment, a_varying_is_one_iteration_and_the_tile_is_written_after_its_wait)
{
   compiled c = FRAGMENT("void main() { color = v; }", NULL);
   EXPECT_STRING(c.code, "   iterproj r2_r3_r4_r5, cf2, cf0, center, 0\n   wait_pix 12\n"
                         "   st_tile r2_r3_r4_r5, i32, xyzw, 0, 255\n   stop\n");
   EXPECT_EQ(c.agx.fs.slot_shading[0], AGX_SHADING_PERSPECTIVE);
   EXPECT(!c.agx.fs.tests_in_shader);
}

TEST(fragment, a_flat_varying_is_its_planes_constant)
{
   compiled c =
      FRAGMENT("layout(location = 1) flat in float f; void main() { color.x = f; }", NULL);
   EXPECT_IN_ORDER(c.code, "ldcf r2_r3_r4, cf2", "st_tile");
   EXPECT_EQ(c.agx.fs.slot_shading[1], AGX_SHADING_FLAT);
}

TEST(fragment, tests_start_once_after_the_last_discard)
{
   compiled c = FRAGMENT("void main() { if (v.x < 0) discard; color = v; }", NULL);
   EXPECT_IN_ORDER(c.code, "sample_mask r", "wait_pix 1\n   sample_mask 255, 255", "st_tile");
   EXPECT(c.agx.fs.tests_in_shader);

   c = FRAGMENT("void main() { if (v.x < 0) discard; gl_FragDepth = v.y; }", NULL);
   EXPECT_IN_ORDER(c.code, "sample_mask r", "wait_pix 1\n   zs_emit 255");
   EXPECT_EQ(count_in(c.code, "sample_mask"), 1);
}

TEST(fragment, helper_lanes_store_nothing)
{
   EXPECT_IN_ORDER(FRAGMENT(BUFFER "void main() { a[0] = 1; }", NULL).code, "sr63", "if_icmp",
                   "device_store", "sample_mask 255, 255");
}

TEST(fragment, targets_are_packed_in_the_tile_in_their_formats)
{
   shader_graphics_state state = {
      .color_formats = {UTIL_FORMAT(8_8_8_8, UNORM), UTIL_FORMAT(16_16, FLOAT)},
      .color_write_masks = {0x5, 0xf},
      .samples = 1};
   compiled c =
      FRAGMENT("layout(location = 1) out vec4 more; void main() { color = more = v; }", &state);
   EXPECT_IN_ORDER(c.code, "u8norm, xz, 4, 255", "f16, xy, 0, 255");
   EXPECT(c.agx.fs.is_translucent);
}

TEST(fragment, the_tile_shrinks_until_its_pixels_fit)
{
   const uint16_t one[SHADER_MAX_COLOR_TARGETS] = {UTIL_FORMAT(32_32_32_32, FLOAT)};
   const uint16_t two[SHADER_MAX_COLOR_TARGETS] = {one[0], one[0]};
   EXPECT_EQ(agx_lay_out_tile(one, 1).height, 32);
   EXPECT_EQ(agx_lay_out_tile(two, 1).height, 16);
   EXPECT_EQ(agx_lay_out_tile(one, 4).width, 16);
   EXPECT_EQ(agx_lay_out_tile(two, 4).spilled, 0x2);
}

TEST(fragment, a_masked_packed_target_is_read_one_sample_at_a_time)
{
   shader_graphics_state state = {
      .color_formats = {UTIL_FORMAT(8_8_8_8, SRGB)}, .color_write_masks = {0x7}, .samples = 4};
   compiled c = FRAGMENT("void main() { color = v; }", &state);
   EXPECT_EQ(count_in(c.code, "ld_tile"), 4);
   EXPECT_IN_ORDER(c.code, "wait_pix 12", "srgba8, xyzw, 0, 1", "srgba8, xyzw, 0, 8");
   EXPECT(c.agx.fs.is_translucent && !c.agx.fs.tests_in_shader);
}

TEST(fragment, sample_shading_is_a_loop)
{
   shader_graphics_state state = {
      .color_formats = {UTIL_FORMAT(8_8_8_8, UNORM)}, .color_write_masks = {0xf}, .samples = 4};
   compiled c = FRAGMENT("void main() { color = v * gl_SampleID; }", &state);
   EXPECT_IN_ORDER(c.code, "iterproj", "sample, r", "st_tile", "jmp_exec_any");
   EXPECT(!c.agx.fs.is_translucent);
}

TEST(fragment, a_discard_after_early_tests_only_masks_the_store)
{
   compiled c = FRAGMENT("layout(early_fragment_tests) in;\n"
                         "void main() { if (v.x < 0) discard; color = v; }",
                         NULL);
   EXPECT_EQ(count_in(c.code, "sample_mask"), 1);
   EXPECT_IN_ORDER(c.code, "sample_mask 255, 255", "iterproj", "st_tile", "xyzw, 0, r");
}

#define SAMPLE(type, expression)                                                                   \
   FRAGMENT("layout(binding = 0) uniform " type " t; void main() { color = vec4(" expression       \
            "); }",                                                                                \
            NULL)

TEST(images, each_way_to_find_the_level_has_its_mode)
{
   EXPECT_IN_ORDER(SAMPLE("sampler2D", "texture(t, v.xy).y").code, "none, y,", "auto_lod_bias");
   EXPECT_IN_ORDER(SAMPLE("sampler3D", "textureLod(t, v.xyz, v.w)").code, "tex_3d", "lod_min");
   EXPECT_IN_ORDER(SAMPLE("sampler1D", "textureGrad(t, v.x, v.y, v.z)").code, "tex_2d", "lod_grad");
   EXPECT_IN_ORDER(SAMPLE("sampler2D", "textureGather(t, v.xy, 2).x").code, "gather_b, xyzw");
   EXPECT_CONTAINS(SAMPLE("sampler2D", "textureQueryLod(t, v.xy).y").code, "query_lod");
   EXPECT_IN_ORDER(SAMPLE("samplerCube", "textureGrad(t, v.xyz, v.yzw, v.xzw)").code, "log2",
                   "tex_cube", "lod_min");
}

TEST(images, a_layer_is_clamped_and_rounded_and_the_reference_precedes_the_offsets)
{
   EXPECT_IN_ORDER(SAMPLE("sampler2DArrayShadow", "textureOffset(t, v, ivec2(-1, 2))").code, "rint",
                   ", 47\n", "tex_2d_array");
}

TEST(images, fetches_use_the_first_sampler_and_sizes_use_no_texture_instruction)
{
   compiled c = SAMPLE("sampler2DMSArray", "texelFetch(t, ivec3(v), 1)");
   EXPECT_IN_ORDER(c.code, "texture_load", "ss0, tex_2d_ms_array");
   EXPECT(c.agx.fetches_texels && !c.agx.samples);
   EXPECT_IN_ORDER(SAMPLE("samplerBuffer", "texelFetch(t, int(v.x))").code, "texture_load",
                   "tex_2d");
   EXPECT_EQ(count_in(SAMPLE("sampler2D", "textureSize(t, 1).y").code, "texture_"), 0);
}

TEST(images, a_write_is_fenced_only_if_the_shader_also_reads)
{
#define IMAGE "layout(binding = 0, r32ui) uniform uimage2D i; void main() { ivec2 at = ivec2(3);"
   EXPECT_EQ(count_in(COMPUTE(IMAGE "imageStore(i, at, uvec4(1)); }").code, "barrier"), 0);
   EXPECT_IN_ORDER(COMPUTE(IMAGE "imageStore(i, at, imageLoad(i, at) + 1); }").code, "writable",
                   "image_write", "memory_barrier");
   EXPECT_CONTAINS(COMPUTE(IMAGE "imageAtomicOr(i, at, 1); }").code, "atomic or");
}
