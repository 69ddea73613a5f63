/* Formats, and the depth, stencil and colour units, on a target of one quad. */
#include "expect.h"
#include "sim/gfx/output.h"
#include "sim/gfx/texels.h"

#define RGBA                                                                                       \
   {                                                                                               \
      SIM_SWIZZLE_X, SIM_SWIZZLE_Y, SIM_SWIZZLE_Z, SIM_SWIZZLE_W                                   \
   }

static const sim_format rgba8 = {{8, 8, 8, 8}, 4, SIM_UNORM};
static const sim_format d16 = {{16}, 2, SIM_UNORM}, d24 = {{24}, 4, SIM_UNORM};
static const sim_format d32 = {{32}, 4, SIM_FLOAT}, s8 = {{8}, 1, SIM_UINT};

/* Its depth is x / 4. */
static const sim_primitive ramp = {.front_facing = true, .max_depth = 1, .depth = {.a = 0.25}};

/* 2x2 pixels; each sample follows the one before as two more rows. */
static sim_target
make_target(const sim_format *format, void *data, uint32_t samples)
{
   sim_surface *surface = util_znew(&test_job()->arena, sim_surface, 1);
   *surface = (sim_surface){data, 4u * samples * format->size, *format, samples};
   surface->levels[0] = (sim_level){2, 2, .row_pitch = 2u * format->size, .sample_rows = 2};
   return (sim_target){surface};
}

static sim_fragments
whole_quad(void)
{
   return (sim_fragments){&ramp, 1, .coverage = {1, 1, 1, 1}, .samples = 1};
}

typedef struct color {
   uint32_t lanes[4][4];
   const uint32_t *channels[4];
} color;

static const uint32_t *const *
make_color(float red, float green, float blue, float alpha)
{
   float values[4] = {red, green, blue, alpha};
   color *c = util_new(&test_job()->arena, color, 1);
   for (unsigned i = 0; i < 4; i++) {
      for (unsigned lane = 0; lane < 4; lane++)
         c->lanes[i][lane] = util_float_bits(values[i]);
      c->channels[i] = c->lanes[i];
   }
   return c->channels;
}

TEST(format, known_codes_convert_both_ways)
{
   static const struct {
      sim_format format;
      uint32_t code;
      float values[4];
   } cases[] = {
      {{{8, 8, 8, 8}, 4, SIM_UNORM}, 0xff663300, {0, 0.2f, 0.4f, 1}},
      {{{8, 8, 8, 8}, 4, SIM_SRGB}, 0x33ff800a, {0.00303527f, 0.2158605f, 1, 0.2f}},
      {{{8, 8}, 2, SIM_SNORM}, 0x7f81, {-1, 1, 0, 1}},
      {{{5, 6, 5}, 2, SIM_UNORM}, 0xfaa0, {0, 1 / 3.0f, 1, 1}},
      {{{10, 10, 10, 2}, 4, SIM_SSCALED}, 0x80000bff, {-1, 2, 0, -2}},
      {{{16, 16}, 4, SIM_FLOAT}, 0xc1003800, {0.5f, -2.5f, 0, 1}},
      {{{11, 11, 10}, 4, SIM_FLOAT}, 0x702103c0, {1, 3, 0.5f, 1}},
      {{{9, 9, 9, 5}, 4, SIM_FLOAT, SIM_SHARED_EXPONENT}, 0x88810180, {3, 1, 0.25f, 1}},
   };
   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      const float *want = cases[i].values;
      sim_texels packed = {.channels[0][2] = cases[i].code}, values;
      sim_texels_unpack(&cases[i].format, &packed, 1, &values);
      for (unsigned c = 0; c < 4; c++)
         EXPECT_NEAR(util_bits_float(values.channels[c][2]), want[c], 1e-7);
      sim_texels_pack(&cases[i].format, make_color(want[0], want[1], want[2], want[3]), 1, &packed);
      EXPECT_EQ(packed.channels[0][1], cases[i].code);
   }
}

TEST(format, srgb_rounds_to_the_nearest_code)
{
   for (unsigned i = 0; i <= 20000; i++) {
      float linear = (float)i / 20000;
      double exact = linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
      EXPECT_NEAR(sim_pack_component(util_float_bits(linear), 8, SIM_SRGB), 255 * exact, 0.5001);
   }
}

TEST(color, clamps_swizzles_and_skips_helpers)
{
   uint32_t pixels[4] = {1, 2, 3, 4};
   sim_color_target state = {make_target(&rgba8, pixels, 1),
                             {SIM_SWIZZLE_Z, SIM_SWIZZLE_Y, SIM_SWIZZLE_X, SIM_SWIZZLE_W},
                             0xf};
   sim_fragments fragments = whole_quad();
   sim_fragments_keep(&fragments, 0xb);
   EXPECT(sim_write_color(&state, &fragments, make_color(7, NAN, 0.2f, -1), NULL));
   EXPECT_EQ(pixels[3], 0x00ff0033);
   EXPECT_EQ(pixels[2], 3);

   state.write_mask = 0x1;
   EXPECT(sim_write_color(&state, &fragments, make_color(0.4f, 1, 1, 1), NULL));
   EXPECT_EQ(pixels[3], 0x00660033);
}

TEST(color, every_blend_factor)
{
   static const sim_format rgba32 = {{32, 32, 32, 32}, 16, SIM_FLOAT};
   /* What multiplies red, and alpha, in the order of sim_blend_factor. */
   static const float factors[][2] = {
      {0, 0},   {1, 1},   {2, 3},     {-1, -2}, {5, 7},     {-4, -6}, {3, 3},
      {-2, -2}, {7, 7},   {-6, -6},   {11, 13}, {-10, -12}, {13, 13}, {-12, -12},
      {-6, 1},  {17, 19}, {-16, -18}, {19, 19}, {-18, -18},
   };
   for (sim_blend_factor factor = 0; factor < ARRAY_SIZE(factors); factor++) {
      float pixels[4][4] = {{5, 0, 0, 7}};
      sim_color_target state = {
         make_target(&rgba32, pixels, 1),
         RGBA,
         0xf,
         true,
         .color = {SIM_BLEND_SUBTRACT, factor, SIM_BLEND_ONE},
         .alpha = {SIM_BLEND_REVERSE_SUBTRACT, SIM_BLEND_ONE, factor},
         .constant = {11, 0, 0, 13},
      };
      sim_fragments fragments = whole_quad();
      EXPECT(sim_write_color(&state, &fragments, make_color(2, 0, 0, 3), make_color(17, 0, 0, 19)));
      EXPECT_NEAR(pixels[0][0], 2 * factors[factor][0] - 5, 0);
      EXPECT_NEAR(pixels[0][3], 7 * factors[factor][1] - 3, 0);
   }
}

TEST(color, a_normalized_target_clamps_before_blending)
{
   uint32_t pixels[4] = {0x663300ff};
   sim_color_target state = {
      make_target(&rgba8, pixels, 1),
      RGBA,
      0xf,
      true,
      .color = {SIM_BLEND_ADD, SIM_BLEND_SRC_ALPHA, SIM_BLEND_INV_SRC_ALPHA},
      .alpha = {SIM_BLEND_MAX},
   };
   sim_fragments fragments = whole_quad();
   EXPECT(sim_write_color(&state, &fragments, make_color(-3, 5, 0.2f, 0.2f), NULL));
   EXPECT_EQ(pixels[0], 0x663333cc);
}

TEST(color, a_logic_operation_is_its_truth_table)
{
   for (uint8_t table = 0; table < 16; table++) {
      uint32_t pixels[4] = {0xaaaaaaaa};
      sim_color_target state = {make_target(&rgba8, pixels, 1), RGBA, 0x3, .logic = true,
                                .logic_table = table};
      sim_fragments fragments = whole_quad();
      EXPECT(sim_write_color(&state, &fragments, make_color(0.8f, 0.8f, 0.8f, 0.8f), NULL));
      EXPECT_EQ(pixels[0], 0xaaaa0000 | table * 0x1111u);
   }
}

TEST(color, alpha_becomes_coverage_and_resolves_to_a_mean)
{
   uint32_t samples[4][4] = {{0}}, resolved[4] = {0};
   sim_color_target state = {make_target(&rgba8, samples, 4), RGBA, 0xf};
   sim_fragments fragments = {&ramp, 1, .coverage = {0xf, 0xe}, .samples = 4};
   const uint32_t *const *value = make_color(0.8f, 0, 0, 0.75f);
   sim_fragments_alpha_to_coverage(&fragments, value[3]);
   EXPECT_EQ(sim_fragments_count(&fragments), 5);
   EXPECT(sim_write_color(&state, &fragments, value, NULL));

   sim_target to = make_target(&rgba8, resolved, 1);
   EXPECT(sim_resolve_color(&state.target, &to, &fragments));
   EXPECT_EQ(resolved[0] & 0xff, 153);
   EXPECT_EQ(resolved[1] & 0xff, 102);
}

TEST(color, pixels_beyond_the_extent_drop_and_beyond_the_memory_fail)
{
   uint32_t pixels[4] = {0};
   sim_surface surface = {(uint8_t *)pixels, 12, rgba8, 1, {{1, 2, .row_pitch = 8}}};
   sim_color_target state = {{&surface}, RGBA, 0xf};
   sim_fragments fragments = whole_quad();
   EXPECT(sim_write_color(&state, &fragments, make_color(1, 0, 0, 0), NULL));
   EXPECT(pixels[0] && !pixels[1] && pixels[2]);
   surface.levels[0].width = 2;
   EXPECT(!sim_write_color(&state, &fragments, make_color(1, 0, 0, 0), NULL));
   EXPECT_EQ(pixels[3], 0);
}

TEST(depth, each_comparison_passes_its_lanes)
{
   for (sim_compare compare = SIM_COMPARE_NEVER; compare <= SIM_COMPARE_ALWAYS; compare++) {
      uint16_t stored[4] = {0x8001, 0x8000, 0x7fff};
      sim_depth_stencil state = {make_target(&d16, stored, 1), .depth_compare = compare};
      sim_fragments fragments = whole_quad();
      fragments.coverage[3] = 0;
      EXPECT(sim_test_depth_stencil(&state, &fragments, make_color(0.5f, 0, 0, 0)[0], NULL));
      EXPECT_EQ(sim_fragments_lanes(&fragments), compare);
      EXPECT_EQ(sim_fragments_compact(&fragments), compare != SIM_COMPARE_NEVER);
      EXPECT_EQ(stored[0], 0x8001);
   }
}

TEST(depth, only_passing_samples_within_bounds_are_written)
{
   uint32_t stored[4] = {0xabc00000, 0x00100000, 0x00ffffff, 0x00800000};
   sim_depth_stencil state = {make_target(&d24, stored, 1), .depth_compare = SIM_COMPARE_LESS,
                              .depth_write = true, .bounds_test = true, .max_bound = 0.9f};
   sim_fragments fragments = whole_quad();
   EXPECT(sim_test_depth_stencil(&state, &fragments, NULL, NULL));
   EXPECT_EQ(sim_fragments_lanes(&fragments), 0x9);
   EXPECT_EQ(stored[0], 0xab200000);
   EXPECT_EQ(stored[1], 0x00100000);
   EXPECT_EQ(stored[2], 0x00ffffff);
   EXPECT_EQ(stored[3], 0x00600000);
}

TEST(depth, is_taken_at_each_sample)
{
   float stored[2][4] = {{0}};
   sim_depth_stencil state = {make_target(&d32, stored, 2), .depth_compare = SIM_COMPARE_ALWAYS,
                              .depth_write = true};
   sim_fragments fragments = {&ramp, 1, .coverage = {0, 3}, .samples = 2,
                              .sample_positions = {{12, 12}, {4, 4}}};
   EXPECT(sim_test_depth_stencil(&state, &fragments, NULL, NULL));
   EXPECT_NEAR(stored[0][1], 1.75 / 4, 0);
   EXPECT_NEAR(stored[1][1], 1.25 / 4, 0);
}

TEST(stencil, every_operation)
{
   static const uint8_t results[][3] = {
      {0, 7, 255}, {0, 0, 0},     {9, 9, 9}, {1, 8, 255},
      {0, 6, 254}, {255, 248, 0}, {1, 8, 0}, {255, 6, 254},
   };
   for (sim_stencil_op op = 0; op < ARRAY_SIZE(results); op++) {
      uint8_t stored[4] = {0, 7, 255};
      sim_depth_stencil state = {
         .stencil = make_target(&s8, stored, 1),
         .stencil_test = true,
         .front = {SIM_COMPARE_ALWAYS, .pass = op, .reference = 9, .write_mask = 0xff},
      };
      sim_fragments fragments = whole_quad();
      EXPECT(sim_test_depth_stencil(&state, &fragments, NULL, NULL));
      for (unsigned i = 0; i < 3; i++)
         EXPECT_EQ(stored[i], results[op][i]);
   }
}

TEST(stencil, the_outcome_picks_the_operation_of_the_face)
{
   uint8_t stencil[4] = {0xf2, 0xf3, 0xf3, 0xf3};
   float depth[4] = {1, 0, 1, 1};
   sim_depth_stencil state = {
      make_target(&d32, depth, 1),
      make_target(&s8, stencil, 1),
      SIM_COMPARE_LESS,
      true,
      .stencil_test = true,
      .back = {SIM_COMPARE_EQUAL, SIM_STENCIL_ZERO, SIM_STENCIL_INVERT, SIM_STENCIL_INCREMENT_WRAP,
               .reference = 3, .compare_mask = 0x0f, .write_mask = 0x3f},
   };
   sim_primitive back = ramp;
   back.front_facing = false;
   sim_fragments fragments = {&back, 1, .coverage = {1, 1, 1, 0}, .samples = 1};
   EXPECT(sim_test_depth_stencil(&state, &fragments, NULL, NULL));
   EXPECT_EQ(sim_fragments_lanes(&fragments), 0x4);
   EXPECT(!memcmp(stencil, (uint8_t[]){0xc0, 0xcc, 0xf4, 0xf3}, sizeof(stencil)));
   EXPECT(depth[0] == 1 && depth[2] == 0.125f);
}
