/* The interpreter's fragments and images, against values worked out by hand. */
#include "compiler/nir/nir_interpret.h"
#include "nir/nir_test.h"

#define POSITION_W (SHADER_SLOT_POSITION * 4 + 3)
#define PROLOGUE                                                                                   \
   "shader frag\n%out = resource 0\n%x = frag_coord 0\n%y = frag_coord 1\n"                        \
   "%lane = lane_id\n%offset = ishl.32 %lane, 2\n%first = ieq %lane, 0\n"                          \
   "%image = resource sampled_image set=0 binding=1 0\n"                                           \
   "%sampler = resource sampler set=0 binding=1 0\n"

/* The top left quad of a triangle with corners (0, 0), (4, 0) and (0, 2). Its last lane is outside.
 * The corners' varying is 0, 8 and 0, and their w is 1, 2 and 1.
 */
typedef struct quad {
   nir_invocation lanes[4];
   uint32_t words[4];
} quad;

/* The image has 4 x 2 texels numbered from 0, and then a level of two, numbered from 8. */
static quad
shade(const char *text, bool linear)
{
   uint32_t vertices[3][NIR_IO_WORDS] = {{0}, {util_float_bits(8)}}, texels[10 * 4] = {0};
   for (unsigned i = 0; i < 3; i++)
      vertices[i][POSITION_W] = util_float_bits(i == 1 ? 2 : 1);
   for (size_t i = 0; i < ARRAY_SIZE(texels) / 4; i++)
      texels[i * 4] = util_float_bits((float)i);
   nir_triangle triangle = {{vertices[0], vertices[1], vertices[2]}, {{0, 0}, {4, 0}, {0, 2}}};

   quad q = {0};
   for (uint32_t i = 0; i < 4; i++)
      q.lanes[i] =
         (nir_invocation){.triangle = &triangle, .position = {i % 2, i / 2}, .is_helper = i == 3};
   nir_dispatch_buffer buffer = {.data = (uint8_t *)q.words, .size = sizeof(q.words)};
   nir_dispatch_image image = {.binding = 1,
                               .size = {4, 2, 1},
                               .layers = 1,
                               .levels = 2,
                               .texels = texels,
                               .linear = linear,
                               .linear_mip = linear};
   nir_dispatch dispatch = {.subgroup_size = 8,
                            .buffers = &buffer,
                            .num_buffers = 1,
                            .images = &image,
                            .num_images = 1,
                            .budget = 1000};
   nir_interpret_stage(nir_test_parse(text, NULL), &dispatch, q.lanes, 4);
   return q;
}

#define EXPECT_OUTPUT(q, lane, location, value)                                                    \
   EXPECT_EQ((q).lanes[lane].outputs[location], util_float_bits(value))

TEST(interpret_graphics, interpolates_with_and_without_perspective)
{
   quad q = shade(PROLOGUE "%a = barycentric center no_perspective\n%b = barycentric center\n"
                           "%linear = load_interpolated.32 0, %a\n"
                           "%smooth = load_interpolated.32 0, %b\n%w = frag_coord 3\n"
                           "store_output 0, %linear\nstore_output 1, %smooth\nstore_output 2, %w",
                  false);
   EXPECT_OUTPUT(q, 1, 0, 3);
   EXPECT_OUTPUT(q, 1, 1, 24.0f / 13);
   EXPECT_OUTPUT(q, 1, 2, 13.0f / 16);
}

TEST(interpret_graphics, a_demoted_lane_feeds_derivatives_but_stores_nothing)
{
   quad q = shade(PROLOGUE "demote %first\n%xy = fmul.32 %x, %y\n"
                           "%fine = ddx_fine.32 %xy\n%coarse = ddx_coarse.32 %xy\n"
                           "store_buffer align=4 %out, %offset, 9\n"
                           "store_output 0, %fine\nstore_output 1, %coarse",
                  false);
   EXPECT_OUTPUT(q, 1, 0, 0.5f);
   EXPECT_OUTPUT(q, 2, 0, 1.5f);
   EXPECT_OUTPUT(q, 2, 1, 0.5f);
   for (unsigned i = 0; i < 4; i++) {
      EXPECT_EQ(q.lanes[i].is_helper, i % 3 == 0);
      EXPECT_EQ(q.words[i], i % 3 ? 9 : 0);
   }
}

TEST(interpret_graphics, a_terminated_lane_leaves_its_subgroup)
{
   quad q = shade(PROLOGUE "terminate %first\n%least = reduce.32 umin, %lane\n"
                           "store_output 0, %least",
                  false);
   EXPECT(q.lanes[0].is_helper);
   EXPECT_EQ(q.lanes[2].outputs[0], 1);
}

#define SAMPLE(name, op, operands)                                                                 \
   "%" name ", %" name "1, %" name "2, %" name "3 = " op                                           \
   " 2d image=%image, sampler=%sampler, " operands "\n"

TEST(interpret_graphics, samples_wrap_filter_and_choose_levels)
{
   static const char text[] = PROLOGUE
      "%u = fmul.32 %x, 0.5\n" SAMPLE("a", "image_sample_lod", "x=1.3125, y=0.625, lod=0.0")
         SAMPLE("b", "image_sample_lod", "x=0.375, y=0.25, lod=0.25")
            SAMPLE("c", "image_sample", "x=%u, y=0.5")
               SAMPLE("d", "image_gather",
                      "x=0.25, y=0.5") "store_output 0, %a\nstore_output 1, %b\nstore_output 2, "
                                       "%c\nstore_output 3, %d\nstore_output 4, %d2";
   quad nearest = shade(text, false), linear = shade(text, true);
   EXPECT_OUTPUT(nearest, 0, 0, 5);
   EXPECT_OUTPUT(linear, 0, 0, 3.75f);
   EXPECT_OUTPUT(nearest, 0, 1, 1);
   EXPECT_OUTPUT(linear, 0, 1, 0.75f * 1 + 0.25f * 8.25f);
   EXPECT_OUTPUT(nearest, 1, 2, 9);
   EXPECT_OUTPUT(nearest, 0, 3, 4);
   EXPECT_OUTPUT(nearest, 0, 4, 1);
}
