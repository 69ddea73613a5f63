/* Inputs, outputs and images. The interpreter cannot run these, so the tests read the NIR. */
#include "spirv/spirv_test.h"

static const char *
vertex(const char *source)
{
   return spirv_test_print(spirv_test_glsl(SHADER_STAGE_VERTEX, source));
}

static const char *
fragment(const char *source)
{
   return spirv_test_print(spirv_test_glsl(SHADER_STAGE_FRAGMENT, source));
}

static unsigned
occurrences(const char *text, const char *part)
{
   unsigned count = 0;
   for (text = strstr(text, part); text; text = strstr(text + 1, part))
      count++;
   return count;
}

TEST(graphics, only_written_components_are_stored_and_only_once)
{
   EXPECT_STRING(vertex("layout(location = 1) in mat3x2 m;"
                        "layout(location = 2, component = 1) out vec2 pair[2];"
                        "void main() { pair[1].y = 0; pair[1].y = m[2].y; }"),
                 "shader vert\n"
                 "%0 = load_input.32 13\n"
                 "store_output 14, %0\n");
}

TEST(graphics, wide_scalars_take_two_components)
{
   const char *text = vertex("layout(location = 4) in i64vec3 wide; layout(location = 0) out int x;"
                             "void main() { x = int(wide.z >> 32) + int(wide.z); }");
   EXPECT_CONTAINS(text, "load_input.32 20\n");
   EXPECT_CONTAINS(text, "load_input.32 21\n");
}

TEST(graphics, cull_distances_follow_clip_distances)
{
   EXPECT_STRING(vertex("out float gl_ClipDistance[3], gl_CullDistance[1];"
                        "void main() { gl_CullDistance[0] = 0; gl_ClipDistance[1] = 0; }"),
                 "shader vert\n"
                 "num_clip_distances 3\n"
                 "num_cull_distances 1\n"
                 "store_output 137, 0\n"
                 "store_output 139, 0\n");
   EXPECT_CONTAINS(
      fragment("in float gl_ClipDistance[3], gl_CullDistance[1];"
               "void main() { gl_FragDepth = gl_CullDistance[0] + gl_ClipDistance[0]; }"),
      "load_interpolated.32 139");
}

TEST(graphics, members_have_their_own_interpolation_and_location)
{
   const char *text =
      fragment("layout(location = 2) in Block { flat float a; noperspective centroid "
               "float b; layout(location = 7) sample float c; };"
               "layout(location = 0, index = 1) out vec3 color;"
               "void main() { color = vec3(a, b, c); }");
   EXPECT_CONTAINS(text, "sample_shading 1\n");
   EXPECT_CONTAINS(text, "%0 = load_input.32 8\n");
   EXPECT_CONTAINS(text,
                   "%1 = barycentric centroid no_perspective\n%2 = load_interpolated.32 12, %1");
   EXPECT_CONTAINS(text, "%3 = barycentric sample\n%4 = load_interpolated.32 28, %3");
   EXPECT_CONTAINS(text, "store_output 168, %0\n");
}

TEST(graphics, lone_discard_needs_no_branch)
{
   const char *text = fragment("layout(location = 0) out float x;"
                               "void main() { if (gl_FrontFacing) discard; x = 0; }");
   EXPECT_STRING(text, "shader frag\n"
                       "%0 = front_facing\n"
                       "terminate %0\n"
                       "store_output 0, 0\n");
}

TEST(graphics, value_made_beside_a_discard_is_usable_afterwards)
{
   compiler_stage module = spirv_test_glsl(
      SHADER_STAGE_FRAGMENT,
      "layout(binding = 0) buffer Data { float d; }; layout(location = 0) out float x;"
      "void main() { float y; if (gl_FrontFacing) { d = 1; discard; } else { y = d; } x = y; }");
   EXPECT_EQ(occurrences(spirv_test_print(spirv_test_optimize(module)), "load_buffer"), 1);
}

TEST(graphics, image_operands_reach_their_sources)
{
   const char *text = fragment(spirv_test_sample(SHADER_STAGE_FRAGMENT));
   EXPECT_CONTAINS(text, "resource non_uniform sampled_image set=0 binding=0 count=0");
   EXPECT_CONTAINS(text, "image_sample non_uniform 2d");
   EXPECT_EQ(occurrences(text, "image_gather 2d"), 4);
   EXPECT_CONTAINS(text, "offset_x=6, offset_y=7");
   EXPECT_CONTAINS(text, "image_sample_grad cube arrayed");
   EXPECT_CONTAINS(text, "image_fetch 2d arrayed multisampled");
   EXPECT_CONTAINS(text, "d0=2, d1=1\n");
}

TEST(graphics, sparse_fetch_finds_every_texel_resident)
{
   const char *text = fragment(
      "layout(binding = 0) uniform sampler2D map; layout(location = 0) out vec4 color;"
      "void main() { if (!sparseTexelsResidentARB("
      "   sparseTexelFetchOffsetARB(map, ivec2(1, 2), 3, ivec2(4, -1), color))) discard; }");
   EXPECT_CONTAINS(text, "x=5, y=1, lod=3\n");
   EXPECT_EQ(occurrences(text, "terminate"), 0);
}
