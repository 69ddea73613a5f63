/* Image instructions. Addresses are constants here, so that their values and order can be read back
 * from the listing.
 */
#include <stdlib.h>

#include "amd/pipeline.h"

static const char *
compile(const char *type, const char *statement)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text,
                    "#extension GL_ARB_sparse_texture_clamp : enable\n"
                    "layout(location = 0) out vec4 o; layout(binding = 0%s) uniform %s t;\n"
                    "void main() { %s; }",
                    strstr(type, "image") ? ", r32ui" : "", type, statement);
   return compile_glsl(SHADER_STAGE_FRAGMENT, util_text_string(&text), NULL, NULL).code;
}

/* What the last move before `end` put in a VGPR, as the listing spells it; "?" if nothing did. */
static void
append_constant(util_text *out, const char *code, const char *end, unsigned long vgpr)
{
   util_text move = util_text_create(&test_job()->arena);
   util_text_printf(&move, "v_mov_b32_e32 v%lu, ", vgpr);
   const char *value = "?\n";
   for (const char *at = code; (at = strstr(at, util_text_string(&move))) && at < end;)
      value = at += move.chars.count;
   util_text_printf(out, " %.*s", (int)strcspn(value, "\n"), value);
}

/* The image instruction's name, its address words, and what follows its operands. */
static const char *
access_of(const char *type, const char *statement)
{
   const char *code = compile(type, statement), *instr = strstr(code, "image_");
   if (!instr)
      return code;

   util_text out = util_text_create(&test_job()->arena);
   util_text_printf(&out, "%.*s", (int)strcspn(instr, " "), instr);
   const char *at = strstr(instr, ", "), *end = strstr(at, ", s[");
   while ((at = strchr(at, 'v')) && at < end) {
      char *next;
      unsigned long first = strtoul(at + 1 + (at[1] == '['), &next, 10);
      unsigned long last = *next == ':' ? strtoul(next + 1, &next, 10) : first;
      while (first <= last)
         append_constant(&out, code, instr, first++);
      at = next;
   }
   const char *flags = strstr(end, " dmask");
   util_text_printf(&out, "%.*s", (int)strcspn(flags, "\n"), flags);
   return util_text_string(&out);
}

TEST(images, a_sample_has_offset_bias_reference_coordinates_then_level)
{
   EXPECT_STRING(
      access_of("sampler2DShadow",
                "o.x = textureOffsetClampARB(t, vec3(1, 2, 4), ivec2(-1, 2), -1.0, 0.5)"),
      "image_sample_c_b_cl_o 0x23f 0.5 4.0 1.0 2.0 -1.0 dmask:0x1 dim:SQ_RSRC_IMG_2D");
   EXPECT_STRING(
      access_of("sampler2D", "o = textureGrad(t, vec2(1, 2), vec2(-1, -2), vec2(4, -4))"),
      "image_sample_d -1.0 -2.0 4.0 -4.0 1.0 2.0 dmask:0xf dim:SQ_RSRC_IMG_2D");
   EXPECT_STRING(access_of("sampler3D", "o = textureLod(t, vec3(1, 2, 4), 0.5)"),
                 "image_sample_l 1.0 2.0 4.0 0.5 dmask:0xf dim:SQ_RSRC_IMG_3D");
}

TEST(images, level_zero_and_unread_channels_cost_nothing)
{
   EXPECT_STRING(access_of("sampler2D", "o.xy = textureLod(t, vec2(1, 2), 0).wy"),
                 "image_sample_lz 1.0 2.0 dmask:0xa dim:SQ_RSRC_IMG_2D");
   EXPECT_STRING(access_of("sampler1D", "o = texelFetch(t, 7, 0)"),
                 "image_load 7 dmask:0xf dim:SQ_RSRC_IMG_1D unorm");
}

TEST(images, a_layer_is_rounded_to_even)
{
   EXPECT_STRING(access_of("sampler2DArray", "o = texture(t, vec3(1, 2, 3.5))"),
                 "image_sample 1.0 2.0 4.0 dmask:0xf dim:SQ_RSRC_IMG_2D_ARRAY");
}

TEST(images, a_gather_names_its_component_and_gives_four_texels)
{
   EXPECT_STRING(access_of("sampler2D", "o.x = textureGather(t, vec2(1, 2), 2).y"),
                 "image_gather4_lz 1.0 2.0 dmask:0x4 dim:SQ_RSRC_IMG_2D");
   EXPECT_STRING(
      access_of("sampler2DShadow", "o = textureGatherOffset(t, vec2(1, 2), 4, ivec2(3, 0))"),
      "image_gather4_c_lz_o 3 4.0 1.0 2.0 dmask:0x1 dim:SQ_RSRC_IMG_2D");
}

TEST(images, a_fetch_adds_its_offset_and_ends_with_the_level_or_sample)
{
   EXPECT_STRING(
      access_of("sampler2DArray", "o = texelFetchOffset(t, ivec3(10, 20, 3), 4, ivec2(1, -1))"),
      "image_load_mip 11 19 3 4 dmask:0xf dim:SQ_RSRC_IMG_2D_ARRAY unorm");
   EXPECT_STRING(access_of("sampler2DMS", "o = texelFetch(t, ivec2(1, 2), 0)"),
                 "image_load 1 2 0 dmask:0xf dim:SQ_RSRC_IMG_2D_MSAA unorm");
}

TEST(images, a_cube_direction_becomes_a_face_and_a_place_on_it)
{
   const char *code = compile("samplerCubeArray", "o = texture(t, gl_FragCoord)");
   EXPECT_IN_ORDER(code, "v_cubema_f32", "v_rcp_f32_e64", "|", "image_sample",
                   "dim:SQ_RSRC_IMG_CUBE");
   EXPECT_IN_ORDER(code, "v_rndne_f32", "0x41000000");
   EXPECT_EQ(count_in(code, "0x3fc00000"), 2);
   EXPECT_CONTAINS(
      compile("samplerCube",
              "o = textureGrad(t, gl_FragCoord.xyz, gl_FragCoord.yzx, gl_FragCoord.zxy)"),
      "image_sample_d ");
}

TEST(images, storage_access)
{
   EXPECT_STRING(access_of("uimageCubeArray", "imageStore(t, ivec3(1, 2, 9), uvec4(5))"),
                 "image_store 1 2 9 dmask:0xf dim:SQ_RSRC_IMG_2D_ARRAY unorm");
   EXPECT_STRING(access_of("coherent uimage2D", "o.x = imageLoad(t, ivec2(1, 2)).x"),
                 "image_load 1 2 dmask:0x1 dim:SQ_RSRC_IMG_2D unorm glc dlc");
   EXPECT_STRING(access_of("uimage2D", "imageAtomicMax(t, ivec2(1, 2), 5u)"),
                 "image_atomic_umax 1 2 dmask:0x1 dim:SQ_RSRC_IMG_2D unorm");
   EXPECT_IN_ORDER(compile("uimage1D", "o.x = imageAtomicCompSwap(t, 1, 5u, 6u)"), ", 6\n", ", 5\n",
                   "image_atomic_cmpswap", "dmask:0x3", "glc");
}

TEST(images, texel_buffers_are_indexed)
{
   EXPECT_IN_ORDER(compile("samplerBuffer", "o.x = texelFetch(t, 3).y"), "buffer_load_format_xy ",
                   "idxen");
   EXPECT_IN_ORDER(compile("uimageBuffer", "imageStore(t, 3, uvec4(1))"),
                   "buffer_store_format_xyzw", "idxen");
   EXPECT_IN_ORDER(compile("uimageBuffer", "o.x = imageAtomicAdd(t, 3, 1u)"), "buffer_atomic_add",
                   "idxen glc");
}

TEST(images, queries_read_the_descriptor)
{
   const char *code = compile("sampler2D", "o.x = textureSize(t, 2).y");
   EXPECT_EQ(count_in(code, "image_"), 0);
   EXPECT_CONTAINS(code, "0xe000e"); /* the height: 14 bits at bit 14 */
   EXPECT_CONTAINS(code, "0x4000c"); /* the base level: 4 bits at bit 12 */
   EXPECT_STRING(access_of("sampler2DArray", "o.xy = textureQueryLod(t, vec2(1, 2))"),
                 "image_get_lod 1.0 2.0 dmask:0x3 dim:SQ_RSRC_IMG_2D");
}
