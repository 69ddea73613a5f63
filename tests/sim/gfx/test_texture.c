/* Addressing, filtering and block formats. Expectations are worked out from Vulkan's rules. */
#include "expect.h"
#include "sim/gfx/blocks.h"
#include "sim/gfx/texture.h"

static void *
allocate(size_t size)
{
   return util_zalloc(&test_job()->arena, size);
}

/* One float in each texel, which is x + 10 * y + 100 * z + 1000 * level. */
static sim_texture *
make_texture(sim_dimension dimension, uint32_t width, uint32_t height, uint32_t depth,
             uint32_t levels)
{
   sim_texture *texture = allocate(sizeof(*texture));
   float *texels = allocate(sizeof(float) * width * height * depth * levels), *at = texels;
   *texture = (sim_texture){
      .surface = {(uint8_t *)texels, .format = {{32}, 4, SIM_FLOAT}, .samples = 1},
      .dimension = dimension,
      .level_count = levels,
      .layer_count = depth,
      .swizzle = {SIM_SWIZZLE_X, SIM_SWIZZLE_Y, SIM_SWIZZLE_Z, SIM_SWIZZLE_W},
   };
   for (uint32_t level = 0; level < levels; level++) {
      uint32_t w = MAX2(width >> level, 1), h = MAX2(height >> level, 1);
      texture->surface.levels[level] = (sim_level){
         w,
         h,
         depth,
         .offset = 4 * (uint64_t)(at - texels),
         .row_pitch = 4 * w,
         .layer_pitch = 4 * w * h,
      };
      for (uint32_t i = 0; i < w * h * depth; i++) {
         uint32_t value = i % w + 10 * (i / w % h) + 100 * (i / w / h) + 1000 * level;
         *at++ = (float)value;
      }
   }
   texture->surface.size = 4 * (uint64_t)(at - texels);
   return texture;
}

static const uint32_t *
quad(float a, float b, float c, float d)
{
   return memcpy(allocate(16), (float[]){a, b, c, d}, 16);
}

static const uint32_t *
all(float value)
{
   return quad(value, value, value, value);
}

static sim_sampler
make_sampler(bool linear, sim_wrap wrap)
{
   return (sim_sampler){linear, linear, .wrap = {wrap, wrap, wrap}, .max_lod = 16,
                        .border = {util_float_bits(-8), util_float_bits(5)}};
}

/* Any one lane and channel of a quad's result. */
static float
sample(const sim_texture *texture, const sim_sampler *sampler, sim_sample_request request,
       unsigned lane, unsigned channel)
{
   sim_texels result;
   request.lanes = request.lanes ? request.lanes : 0xf;
   EXPECT(sim_texture_sample(texture, sampler, &request, &result));
   return util_bits_float(result.channels[channel][lane]);
}

static float
sample_at(const sim_texture *texture, const sim_sampler *sampler, float x, float y, float z)
{
   return sample(texture, sampler, (sim_sample_request){.coords = {all(x), all(y), all(z)}}, 0, 0);
}

TEST(surface, a_pattern_interleaves_coordinates_within_tiles)
{
   sim_tiling tiling;
   sim_tiling_init(&tiling, &(sim_tile_pattern){2, 2, 0, 7, .x = {4, 16, [8] = 8}, .y = {8, 32},
                                                .sample = {64}});
   static uint8_t memory[1 << 15];
   sim_surface surface = {memory, sizeof(memory), {{32}, 4}, 2};
   sim_level level = {
      .tiling = &tiling, .offset = 512, .row_pitch = 1024, .layer_rows = 8, .x0 = 1};
   EXPECT_EQ(sim_surface_element(&surface, &level, 2, 1, 0, 1) - memory, 512 + 20 + 8 + 64);
   EXPECT_EQ(sim_surface_element(&surface, &level, 4, 6, 1, 0) - memory, 512 + 3072 + 128 + 4 + 32);
   EXPECT_EQ(sim_surface_element(&surface, &level, 255, 1, 0, 0) - memory, 512 + 64 * 128);
   EXPECT(!sim_surface_element(&surface, &level, 0, 0, 16, 0));
}

TEST(sample, every_wrap_mode)
{
   /* Texels -4 to 6 of three, in the order of sim_wrap. */
   static const char *const rows[] = {"20120120120", "22100122100", "00000122222", "bbbb012bbbb",
                                      "00000122222", "22100122222", "b210012bbbb"};
   sim_texture *texture = make_texture(SIM_1D, 3, 1, 1, 1);
   for (sim_wrap wrap = 0; wrap < ARRAY_SIZE(rows); wrap++) {
      sim_sampler sampler = make_sampler(false, wrap);
      char got[12] = {0};
      for (int i = 0; i < 11; i++) {
         float texel = sample_at(texture, &sampler, ((float)i - 3.5f) / 3, 9, 9);
         got[i] = (char)(texel == -8 ? 'b' : '0' + (int)texel);
      }
      EXPECT_STRING(got, rows[wrap]);
   }
}

TEST(sample, linear_filtering_weighs_texels_and_borders)
{
   sim_texture *flat = make_texture(SIM_2D, 4, 4, 1, 1), *solid = make_texture(SIM_3D, 4, 4, 2, 1);
   sim_sampler sampler = make_sampler(true, SIM_WRAP_REPEAT);
   EXPECT_NEAR(sample_at(flat, &sampler, 1.75f / 4, 0.5f, 0), 16.25, 0);
   EXPECT_NEAR(sample_at(flat, &sampler, 0, 0.125f, 0), 1.5, 0);
   EXPECT_NEAR(sample_at(solid, &sampler, 1.75f / 4, 0.5f, 0.625f), 91.25, 0);
   EXPECT(isfinite(sample_at(solid, &sampler, NAN, INFINITY, -1e30f)));

   sampler = make_sampler(true, SIM_WRAP_HALF_BORDER);
   EXPECT_NEAR(sample_at(flat, &sampler, 7, 0.125f, 0), (3 - 8) / 2.0, 0);
   EXPECT_NEAR(sample(flat, &sampler, (sim_sample_request){0}, 0, 1), 0, 0);
   sampler.unnormalized = true;
   sampler.reduction = SIM_REDUCE_MAX;
   EXPECT_NEAR(sample_at(flat, &sampler, 1.75f, 2.5f, 0), 22, 0);
}

TEST(sample, bytes_filter_alike_inside_and_beside_the_border)
{
   sim_texture *texture = make_texture(SIM_2D, 2, 2, 1, 1);
   texture->surface.format = (sim_format){{8, 8, 8, 8}, 4, SIM_UNORM};
   memcpy(texture->surface.data, (uint32_t[]){0xff000010, 0xff000020, 0xff004000, 0xff800000}, 16);
   sim_sampler sampler = make_sampler(true, SIM_WRAP_BORDER);
   sim_sample_request request = {.coords = {quad(0.375f, 0, 0, 0), all(0.5f)}};
   static const float codes[4] = {10, 24, 16, 255};
   for (request.lanes = 1; request.lanes <= 3; request.lanes += 2) {
      for (unsigned i = 0; i < 4; i++)
         EXPECT_NEAR(sample(texture, &sampler, request, 0, i), codes[i] / 255, 1e-7);
   }
}

TEST(sample, layers_round_and_clamp_within_the_view)
{
   sim_texture *texture = make_texture(SIM_2D, 2, 2, 5, 1);
   texture->first_layer = 1;
   texture->layer_count = 3;
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   sim_sample_request request = {.layer = quad(-3, 0.5f, 0.6f, 9),
                                 .offsets = {NULL, (uint32_t[]){0, 0, 1, 5}}};
   static const float want[4] = {100, 100, 210, 310};
   for (unsigned lane = 0; lane < 4; lane++)
      EXPECT_NEAR(sample(texture, &sampler, request, lane, 0), want[lane], 0);
}

TEST(sample, the_level_follows_derivatives_bias_and_clamps)
{
   sim_texture *texture = make_texture(SIM_2D, 16, 16, 1, 5);
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   sampler.mip_filter = SIM_MIP_LINEAR;
   sim_sample_request request = {1, {quad(0, 0.125f, 0, 0.125f), quad(0, 0, 0.25f, 0.25f)}};
   EXPECT_NEAR(sample(texture, &sampler, request, 0, 0), 2000, 0);
   request.lod = all(0.5f);
   sampler.lod_bias = -1.25f;
   EXPECT_NEAR(sample(texture, &sampler, request, 0, 0), 1250, 0);
   request.min_lod = all(3);
   EXPECT_NEAR(sample(texture, &sampler, request, 0, 0), 3000, 0);
   sampler.max_lod = 0.5f;
   EXPECT_NEAR(sample(texture, &sampler, request, 0, 0), 500, 0);

   sim_texels lods;
   sim_texture_query_lod(texture, &sampler, &request, &lods);
   EXPECT_NEAR(util_bits_float(lods.channels[0][0]), 0.5, 0);
   EXPECT_NEAR(util_bits_float(lods.channels[1][0]), 1.25, 0);
}

TEST(sample, each_lane_has_its_own_level_and_filter)
{
   sim_texture *texture = make_texture(SIM_1D, 16, 1, 1, 5);
   texture->first_level = 1;
   texture->level_count = 3;
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   sampler.linear_magnify = true;
   sampler.mip_filter = SIM_MIP_NEAREST;
   sim_sample_request requests[2] = {
      {.coords = {all(0.5f)}, .lod_mode = SIM_LOD_EXPLICIT, .lod = quad(0, 0.5f, 0.6f, 9)},
      {.coords = {all(0.5f)}, .lod_mode = SIM_LOD_GRADIENTS, .ddy = {quad(0.1f, 0.15f, 0.25f, 9)}},
   };
   static const float want[4] = {1003.5f, 1004, 2002, 3001};
   for (unsigned i = 0; i < 8; i++)
      EXPECT_NEAR(sample(texture, &sampler, requests[i / 4], i % 4, 0), want[i % 4], 0);
}

TEST(sample, comparison_comes_before_filtering_and_gathering)
{
   sim_texture *texture = make_texture(SIM_2D, 2, 2, 1, 1);
   sim_sampler sampler = make_sampler(true, SIM_WRAP_EDGE);
   sampler.compare = SIM_COMPARE_LESS;
   sim_sample_request request = {.coords = {all(0.5f), all(0.5f)}, .reference = all(10)};
   EXPECT_NEAR(sample(texture, &sampler, request, 0, 0), 0.25, 0);

   static const float texels[4] = {10, 11, 1, 0};
   request.gather = true;
   for (unsigned i = 0; i < 4; i++)
      EXPECT_NEAR(sample(texture, &sampler, request, 0, i), i == 1, 0);
   request.reference = NULL;
   request.gather_channel = 2;
   texture->swizzle[2] = SIM_SWIZZLE_X;
   for (unsigned i = 0; i < 4; i++)
      EXPECT_NEAR(sample(texture, &sampler, request, 0, i), texels[i], 0);
}

TEST(cube, a_direction_picks_face_and_texel)
{
   static const float cases[][4] = {
      {2, 1, -1, 1},     {-2, -1, -1, 110}, {1, 2, -1, 201},
      {-1, -2, -1, 310}, {1, 1, 2, 401},    {1, -1, -2, 510},
   };
   sim_texture *texture = make_texture(SIM_CUBE, 2, 2, 12, 1);
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++)
      EXPECT_NEAR(sample_at(texture, &sampler, cases[i][0], cases[i][1], cases[i][2]), cases[i][3],
                  0);

   sim_sample_request request = {
      .coords = {all(0.75f), all(0.25f), all(3)}, .layer = all(1), .face_coords = true};
   EXPECT_NEAR(sample(texture, &sampler, request, 0, 0), 901, 0);
}

TEST(cube, seams_and_corners_mix_their_faces)
{
   sim_texture *texture = make_texture(SIM_CUBE, 2, 2, 6, 1);
   sim_sampler sampler = make_sampler(true, SIM_WRAP_EDGE);
   EXPECT_NEAR(sample_at(texture, &sampler, 1, 0.5f, 1), 401, 0);
   sampler.seamless_cube = true;
   EXPECT_NEAR(sample_at(texture, &sampler, 1, 0.5f, 1), (401 + 0) / 2.0, 0);
   EXPECT_NEAR(sample_at(texture, &sampler, -1, -1, -0.5f), (110 + 310) / 2.0, 0);
   EXPECT_NEAR(sample_at(texture, &sampler, 1, 1, 1), (401 + 0 + 211) / 3.0, 1e-4);
}

TEST(cube, the_level_is_steady_across_an_edge)
{
   sim_texture *texture = make_texture(SIM_CUBE, 64, 64, 6, 1);
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   /* Four texels apart, two on either side of the edge between +z and +x. */
   sim_sample_request requests[2] = {
      {1, {quad(0.9375f, 1, 0.9375f, 1), all(0), quad(1, 0.9375f, 1, 0.9375f)}},
      {1,
       {quad(62.0f / 64, 2.0f / 64, 62.0f / 64, 2.0f / 64), all(0.5f), quad(4, 0, 4, 0)},
       .face_coords = true},
   };
   for (unsigned i = 0; i < 2; i++) {
      sim_texels lods;
      sim_texture_query_lod(texture, &sampler, &requests[i], &lods);
      EXPECT_NEAR(util_bits_float(lods.channels[1][0]), 2, 0.1);
   }
}

TEST(fetch, texels_outside_the_view_read_as_zero_and_are_not_stored)
{
   sim_texture *texture = make_texture(SIM_2D, 4, 4, 2, 2);
   sim_texel_request request = {0xf, (uint32_t[]){1, 2, 1, 1}, (uint32_t[]){1, 0, 0, 0},
                                (uint32_t[]){1, 0, 2, 0}, (uint32_t[]){1, 1, 0, 2}};
   sim_texels texels;
   EXPECT(sim_texture_fetch(texture, &request, &texels));
   EXPECT_NEAR(util_bits_float(texels.channels[0][0]), 1111, 0);
   EXPECT(sim_texture_store(texture, &request, (const uint32_t *[4]){all(7)}));
   EXPECT(sim_texture_fetch(texture, &request, &texels));
   for (unsigned lane = 0; lane < 4; lane++) {
      EXPECT_NEAR(util_bits_float(texels.channels[0][lane]), lane ? 0 : 7, 0);
      EXPECT_NEAR(util_bits_float(texels.channels[3][lane]), 1, 0);
   }
}

TEST(fetch, only_an_active_lane_beyond_the_memory_fails)
{
   sim_texture *texture = make_texture(SIM_1D, 4, 1, 1, 1);
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   texture->surface.size--;
   sim_texel_request fetch = {0x7, (uint32_t[]){0, 1, 2, 3}};
   sim_sample_request request = {0x7, {quad(0, 0, 0, 1)}};
   sim_texels texels;
   EXPECT(sim_texture_fetch(texture, &fetch, &texels));
   EXPECT(sim_texture_sample(texture, &sampler, &request, &texels));
   fetch.lanes = request.lanes = 0xf;
   EXPECT(!sim_texture_fetch(texture, &fetch, &texels));
   EXPECT(!sim_texture_sample(texture, &sampler, &request, &texels));
}

static float
decoded(sim_encoding encoding, sim_number number, const uint8_t *block, unsigned texel,
        unsigned component)
{
   uint32_t components[4];
   sim_block_decode(&(sim_format){.number = number, .encoding = encoding}, block, texel,
                    components);
   return util_bits_float(components[component]);
}

TEST(blocks, the_order_of_the_ends_picks_the_mode)
{
   static const uint8_t opaque[8] = {0x00, 0xf8, 0, 0, 0xe4}, clear[8] = {0, 0, 0x00, 0xf8, 0xe4};
   EXPECT_NEAR(decoded(SIM_BC1, SIM_UNORM, opaque, 2, 0), 2 / 3.0, 1e-6);
   EXPECT_NEAR(decoded(SIM_BC1, SIM_UNORM, opaque, 3, 3), 1, 0);
   EXPECT_NEAR(decoded(SIM_BC1, SIM_UNORM, clear, 2, 0), 0.5, 0.002);
   EXPECT_NEAR(decoded(SIM_BC1, SIM_UNORM, clear, 3, 3), 0, 0);

   static const uint8_t ramp[8] = {0x81, 0x7f, 0x32};
   EXPECT_NEAR(decoded(SIM_BC4, SIM_UNORM, ramp, 0, 0), (6 * 129 + 127) / 7.0 / 255, 1e-6);
   EXPECT_NEAR(decoded(SIM_BC4, SIM_SNORM, ramp, 0, 0), -0.6, 1e-6);
   EXPECT_NEAR(decoded(SIM_BC4, SIM_SNORM, ramp, 1, 0), -1, 0);
}

TEST(blocks, a_texture_finds_the_block_and_its_texel)
{
   uint8_t blocks[2][8] = {{0}, {0xff, 0, 0, 0, 0, 0x40}};
   sim_texture texture = {
      .surface = {blocks[0], sizeof(blocks), {.size = 8, .encoding = SIM_BC4}, 1, {{8, 4}}},
      .dimension = SIM_2D,
      .level_count = 1,
      .layer_count = 1,
   };
   sim_sampler sampler = make_sampler(false, SIM_WRAP_EDGE);
   sampler.unnormalized = true;
   EXPECT_NEAR(sample_at(&texture, &sampler, 1, 2, 0), 0, 0);
   EXPECT_NEAR(sample_at(&texture, &sampler, 5, 2, 0), 1, 0);
   EXPECT_NEAR(sample_at(&texture, &sampler, 6, 2, 0), 0, 0);
}

/* Of 4,096 arbitrary blocks, which have every mode, the reserved ones too. */
static uint64_t
digest(sim_encoding encoding)
{
   uint32_t random = 1;
   uint64_t hash = 0;
   for (unsigned i = 0; i < 4096; i++) {
      uint8_t block[16];
      for (unsigned k = 0; k < sizeof(block); k++) {
         random = random * 1664525 + 1013904223;
         block[k] = random >> 24;
      }
      if (encoding == SIM_BC7)
         block[0] = (uint8_t)((block[0] << 1 | 1) << i % 9);

      for (unsigned k = 0; k < 16 * 4; k++) {
         float value = decoded(encoding, SIM_UNORM, block, k / 4, k % 4);
         hash *= 1000003;
         hash += encoding == SIM_BC7 ? (uint32_t)lrintf(value * 255) : util_float_bits(value);
      }
   }
   return hash;
}

/* The digests are of what llvmpipe, in Mesa 22.3.6, makes of the same blocks. */
TEST(blocks, bc6_and_bc7_match_another_decoder_exactly)
{
   EXPECT_EQ(digest(SIM_BC6_UNSIGNED), 0x58f642b0d8f2c000);
   EXPECT_EQ(digest(SIM_BC6_SIGNED), 0xd659c5bac3574000);
   EXPECT_EQ(digest(SIM_BC7), 0xbb77c62ee094024f);
}
