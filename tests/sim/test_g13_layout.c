/* The hardware layer's image layouts against the simulator's, for which
 * tests/vulkan/host_copy.c is the outside judge.
 */
#include "asahi/hal/agx_image.h"
#include "asahi/sim/image.h"
#include "harness/test.h"

#define SHAPES 3000

static const util_format formats[] = {
   UTIL_FORMAT(8, UINT),     UTIL_FORMAT(16, UINT),          UTIL_FORMAT(32, UINT),
   UTIL_FORMAT(32_32, UINT), UTIL_FORMAT(32_32_32_32, UINT), UTIL_FORMAT(BC1, UNORM),
   UTIL_FORMAT(BC7, UNORM),
};

static uint32_t
next_random(uint32_t *state)
{
   *state = *state * 1664525 + 1013904223;
   return *state >> 8;
}

static uint32_t
random_size(uint32_t *state, unsigned max_bits)
{
   unsigned bits = next_random(state) % (max_bits + 1);
   return next_random(state) % (1u << bits) + 1;
}

static hal_surface
random_surface(uint32_t *state)
{
   hal_surface surface = {.shape = {.size = {1, 1, 1}, .layers = 2, .levels = 1, .samples = 1}};
   hal_image_shape *shape = &surface.shape;
   unsigned kind = next_random(state) % 4;
   shape->format = formats[next_random(state) % ARRAY_SIZE(formats)];
   shape->dimension = kind == 0 ? HAL_DIMENSION_3D : HAL_DIMENSION_2D;
   for (unsigned axis = 0; axis <= shape->dimension; axis++)
      shape->size[axis] = random_size(state, kind == 0 ? 11 : 14);
   if (kind == 1 && !util_format_is_compressed(shape->format))
      shape->samples = 2u << next_random(state) % 2;
   else
      shape->levels = util_log2(MAX2(MAX2(shape->size[0], shape->size[1]), shape->size[2])) + 1;
   agx_lay_out_surface(NULL, &surface);
   return surface;
}

static sim_surface
simulate(agxsim_tilings *tilings, const hal_image_shape *shape)
{
   sim_surface surface = {
      .format = {.size = (uint8_t)util_format_bytes(shape->format),
                 .encoding = util_format_is_compressed(shape->format) ? SIM_BC1 : SIM_PLAIN},
      .samples = shape->samples,
   };
   agxsim_extent extent = {shape->size[0], shape->size[1], shape->size[2], shape->levels > 1, true};
   agxsim_lay_out(tilings, extent, &surface);
   return surface;
}

static uint64_t
offset_of(const sim_surface *surface, uint32_t level, uint32_t x, uint32_t y)
{
   return sim_address_join(sim_level_row(&surface->levels[level], y, 0, 0),
                           sim_level_column(&surface->levels[level], x, surface->format.size));
}

TEST(layout, every_level_is_where_the_simulator_has_it)
{
   agxsim_tilings *tilings = util_znew(&test_job()->arena, agxsim_tilings, 1);
   for (uint32_t i = 0, state = 1; i < SHAPES; i++) {
      hal_surface ours = random_surface(&state);
      sim_surface theirs = simulate(tilings, &ours.shape);
      for (uint32_t n = 0; n < ours.shape.levels; n++) {
         agx_level level = agx_find_level(&ours, n);
         const sim_level *expected = &theirs.levels[n];
         EXPECT_EQ(level.offset, expected->offset);
         EXPECT_EQ(level.tile_shifts[0], expected->tiling->width_log2);
         EXPECT_EQ(level.tile_shifts[1], expected->tiling->height_log2);
         EXPECT_EQ(level.tiles_per_row, expected->row_pitch >> expected->tiling->size_log2);
         EXPECT_EQ(ours.layer_stride, expected->layer_pitch);
      }
   }
}

TEST(layout, a_compressed_level_exposed_as_an_image_has_its_blocks_in_the_same_places)
{
   agxsim_tilings *tilings = util_znew(&test_job()->arena, agxsim_tilings, 1);
   for (uint32_t i = 0, state = 2; i < SHAPES; i++) {
      hal_surface whole = random_surface(&state);
      if (!util_format_is_compressed(whole.shape.format))
         continue;
      sim_surface sampled = simulate(tilings, &whole.shape);
      for (uint32_t n = 0; n < whole.shape.levels; n++) {
         const uint32_t width = DIV_ROUND_UP(hal_level_size(&whole.shape, 0, n), 4);
         const uint32_t height = DIV_ROUND_UP(hal_level_size(&whole.shape, 1, n), 4);
         hal_surface part = {
            {{width, height, 1}, 1, 1, 1, util_format_raw(whole.shape.format), HAL_DIMENSION_2D}};
         agx_expose_blocks(NULL, &whole, n, 0, &part, (uint32_t[2]){0});
         sim_surface copied = simulate(tilings, &part.shape);
         for (unsigned k = 0; k < 8; k++) {
            uint32_t x = k ? next_random(&state) % width : width - 1;
            uint32_t y = k ? next_random(&state) % height : height - 1;
            EXPECT_EQ(part.address + offset_of(&copied, 0, x, y), offset_of(&sampled, n, x, y));
         }
      }
   }
}
