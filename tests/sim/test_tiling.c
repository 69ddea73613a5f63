/* The simulator's image layouts against AMD's, and the hardware layer's against the simulator's. */
#include "amd/hal/amd_layout.h"
#include "amd/sim/tiling.h"
#include "harness/test.h"

static uint64_t
find_offset(const amdsim_layout *layout, unsigned level, const uint32_t at[AXIS_COUNT])
{
   const amdsim_level *place = &layout->levels[level];
   const uint32_t moved[AXIS_COUNT] = {at[0] + place->tail_x, at[1] + place->tail_y, at[2], at[3]};
   uint64_t block = (uint64_t)(moved[1] >> layout->log_block[1]) * place->pitch +
                    (moved[0] >> layout->log_block[0]);
   uint64_t offset = (at[2] >> layout->log_block[2]) * layout->slice_bytes + place->offset +
                     (block << layout->log_block_bytes);
   for (unsigned axis = 0; axis < AXIS_COUNT; axis++) {
      for (unsigned bit = 0; bit < AMDSIM_SWIZZLE_BITS; bit++)
         offset ^= moved[axis] >> bit & 1 ? layout->flips[axis][bit] : 0;
   }
   return offset;
}

/* The offsets are what AMD's address library answers for a navi21. */
static const struct known_place {
   amdsim_shape shape;
   unsigned level;
   uint32_t at[AXIS_COUNT];
   uint64_t offset;
} known_places[] = {
   {{0, 0, 0, 7, false, 215, 2}, 1, {103, 0, 8, 0}, 0x4567},
   {{0, 0, 0, 9, true, 391, 770}, 2, {72, 113, 7, 0}, 0x407348},
   {{0, 2, 0, 5, false, 2037, 12}, 2, {236, 0, 86, 0}, 0xacb9b0},
   {{0, 2, 0, 6, true, 17, 3}, 5, {0, 0, 3, 0}, 0x1b00},
   {{0, 4, 0, 6, true, 504, 2153}, 4, {13, 61, 1, 0}, 0x16790d0},
   {{0, 4, 0, 9, false, 1, 1160}, 6, {0, 11, 7, 0}, 0x3f8300},
   {{21, 1, 0, 10, false, 6, 800}, 8, {0, 1, 43, 0}, 0x8bc910},
   {{21, 1, 0, 12, true, 992, 2952}, 1, {294, 836, 8, 0}, 0x146f640},
   {{21, 3, 0, 5, false, 1, 48}, 4, {0, 1, 68, 0}, 0x198710},
   {{21, 3, 0, 10, true, 464, 4015}, 1, {48, 1270, 51, 0}, 0x3ad2dd90},
   {{22, 0, 0, 7, false, 208, 502}, 4, {5, 12, 87, 0}, 0xe9d8a5},
   {{22, 2, 0, 8, false, 997, 1464}, 3, {29, 99, 29, 0}, 0xdf22b74},
   {{22, 4, 0, 9, false, 3, 268}, 5, {0, 4, 9, 0}, 0x14d000},
   {{24, 0, 0, 7, true, 248, 2209}, 1, {123, 682, 5, 0}, 0x72d2cd},
   {{24, 0, 0, 8, false, 251, 293}, 5, {6, 0, 4, 0}, 0x108014},
   {{24, 0, 1, 1, false, 563, 162}, 0, {225, 52, 97, 0}, 0x1e6ef42},
   {{24, 0, 2, 1, false, 1420, 4}, 0, {1375, 3, 36, 3}, 0x1bad37f},
   {{24, 0, 3, 1, false, 2330, 994}, 0, {1500, 631, 6, 4}, 0x79b12d4},
   {{24, 1, 0, 6, true, 30, 3}, 4, {0, 0, 4, 0}, 0x40800},
   {{24, 1, 0, 7, false, 140, 13}, 5, {3, 0, 45, 0}, 0x87000a},
   {{24, 1, 2, 1, false, 51, 362}, 0, {32, 38, 1, 0}, 0x64840},
   {{24, 1, 3, 1, false, 348, 1247}, 0, {172, 32, 43, 7}, 0x142a5e0e},
   {{24, 2, 0, 2, true, 228, 1}, 1, {48, 0, 5, 0}, 0xf0e00},
   {{24, 2, 0, 4, false, 1889, 1}, 2, {289, 0, 73, 0}, 0x8490d04},
   {{24, 2, 1, 1, false, 790, 2016}, 0, {632, 1702, 10, 0}, 0x8d2d440},
   {{24, 2, 2, 1, false, 181, 15}, 0, {168, 9, 32, 3}, 0x623c2c},
   {{24, 2, 3, 1, false, 49, 846}, 0, {26, 418, 53, 1}, 0x5d81b84},
   {{25, 1, 0, 4, true, 360, 10}, 3, {40, 0, 4, 0}, 0x11980},
   {{25, 1, 0, 9, false, 25, 932}, 6, {0, 2, 3, 0}, 0x2d1420},
   {{25, 3, 0, 3, true, 258, 44}, 2, {47, 1, 19, 0}, 0x2919f8},
   {{25, 3, 0, 4, false, 839, 2}, 3, {53, 0, 3, 0}, 0x2a2088},
   {{26, 0, 0, 7, false, 3418, 82}, 1, {463, 5, 34, 0}, 0x3e3a177},
   {{26, 2, 0, 8, false, 195, 240}, 6, {1, 1, 16, 0}, 0x600814},
   {{26, 4, 0, 9, false, 25, 362}, 7, {0, 0, 45, 0}, 0x21c0300},
   {{27, 0, 0, 6, false, 2039, 31}, 1, {27, 3, 118, 0}, 0x7640e3b},
   {{27, 0, 1, 1, false, 29, 1}, 0, {25, 0, 140, 0}, 0x8c0409},
   {{27, 0, 2, 1, false, 27, 35}, 0, {21, 0, 54, 0}, 0x360405},
   {{27, 0, 3, 1, false, 89, 2913}, 0, {60, 525, 42, 6}, 0x79460dc},
   {{27, 1, 0, 10, false, 1458, 4}, 7, {5, 0, 60, 0}, 0x30c020a},
   {{27, 1, 1, 1, false, 690, 7}, 0, {433, 2, 121, 1}, 0x2d98d22},
   {{27, 1, 2, 1, false, 316, 4}, 0, {139, 1, 26, 0}, 0x4fa096},
   {{27, 1, 3, 1, false, 1690, 420}, 0, {1615, 48, 95, 6}, 0x463c698e},
   {{27, 2, 0, 8, false, 1, 1416}, 5, {0, 1, 34, 0}, 0x3308810},
   {{27, 2, 1, 1, false, 55, 1}, 0, {22, 0, 159, 0}, 0x9f8c48},
   {{27, 2, 2, 1, false, 43, 1}, 0, {34, 0, 83, 1}, 0x534408},
   {{27, 2, 3, 1, false, 49, 3843}, 0, {48, 374, 44, 4}, 0x150384a0},
   {{27, 3, 0, 6, false, 61, 284}, 4, {2, 6, 1, 0}, 0xb94a0},
   {{27, 3, 1, 1, false, 1144, 1}, 0, {368, 0, 138, 1}, 0x9b94f00},
   {{27, 3, 2, 1, false, 95, 823}, 0, {31, 306, 28, 2}, 0x5c220e8},
   {{27, 3, 3, 1, false, 367, 2}, 0, {282, 0, 1, 0}, 0x142120},
   {{27, 4, 0, 9, false, 133, 924}, 7, {0, 3, 13, 0}, 0x37409a0},
   {{27, 4, 1, 1, false, 1183, 1}, 0, {607, 0, 2, 1}, 0x5cf850},
   {{27, 4, 2, 1, false, 592, 1}, 0, {492, 0, 1, 3}, 0x22f300},
   {{27, 4, 3, 1, false, 352, 28}, 0, {239, 11, 20, 3}, 0x1c6b0f0},
};

TEST(tiling, elements_are_where_amds_library_puts_them)
{
   for (size_t i = 0; i < ARRAY_SIZE(known_places); i++) {
      const struct known_place *known = &known_places[i];
      amdsim_layout layout;
      EXPECT(amdsim_lay_out(&known->shape, &layout));
      EXPECT_EQ(find_offset(&layout, known->level, known->at), known->offset);
   }
}

static uint32_t
random_below(uint32_t *seed, uint32_t limit)
{
   *seed = *seed * 1664525 + 1013904223;
   return (*seed >> 8) % limit;
}

static hal_surface
random_surface(uint32_t *seed, util_format format)
{
   hal_surface surface = {.shape = {.format = format, .layers = 1, .samples = 1}};
   hal_image_shape *shape = &surface.shape;
   shape->dimension = (uint8_t)(util_format_is_color(format) ? 1 + random_below(seed, 2) : 1);
   for (unsigned axis = 0; axis < 3; axis++)
      shape->size[axis] =
         axis > shape->dimension ? 1 : 1 + random_below(seed, 2u << random_below(seed, 11));
   shape->levels =
      1 + random_below(seed, 1 + util_log2(shape->size[0] | shape->size[1] | shape->size[2]));
   if (shape->dimension == HAL_DIMENSION_2D) {
      shape->layers = 1 + random_below(seed, 40);
      shape->samples = shape->levels == 1 && !util_format_is_compressed(format) ? 4 : 1;
   }
   amd_lay_out_surface(NULL, &surface);
   return surface;
}

static amdsim_layout
simulated_layout(const hal_surface *surface)
{
   const hal_image_shape *shape = &surface->shape;
   unsigned block = util_format_block_size(shape->format);
   amdsim_layout layout;
   EXPECT(amdsim_lay_out(
      &(amdsim_shape){amd_surface_mode(surface), util_log2(util_format_bytes(shape->format)),
                      util_log2(shape->samples), shape->levels,
                      shape->dimension == HAL_DIMENSION_3D, DIV_ROUND_UP(shape->size[0], block),
                      DIV_ROUND_UP(shape->size[1], block)},
      &layout));
   return layout;
}

TEST(tiling, the_driver_leaves_exactly_the_room_that_the_hardware_uses)
{
   static const util_format formats[] = {UTIL_FORMAT(8, UNORM),
                                         UTIL_FORMAT(16, UNORM),
                                         UTIL_FORMAT(32, FLOAT),
                                         UTIL_FORMAT(32_32, FLOAT),
                                         UTIL_FORMAT(32_32_32_32, FLOAT),
                                         UTIL_FORMAT(BC1, UNORM),
                                         UTIL_FORMAT_D16,
                                         UTIL_FORMAT_D32,
                                         UTIL_FORMAT_S8};
   for (uint32_t i = 0, seed = 1; i < 20000; i++) {
      hal_surface surface = random_surface(&seed, formats[i % ARRAY_SIZE(formats)]);
      amdsim_layout layout = simulated_layout(&surface);
      uint32_t slices =
         DIV_ROUND_UP(hal_level_layers(&surface.shape, 0), 1u << layout.log_block[2]);
      EXPECT_EQ(surface.size, slices * layout.slice_bytes);
      EXPECT_EQ(surface.alignment, 1u << layout.log_block_bytes);
   }
}

TEST(tiling, exposed_blocks_are_those_of_the_compressed_level)
{
   for (uint32_t i = 0, seed = 2; i < 20000; i++) {
      hal_surface surface =
         random_surface(&seed, i % 2 ? UTIL_FORMAT(BC1, UNORM) : UTIL_FORMAT(BC7, UNORM));
      uint32_t level = random_below(&seed, surface.shape.levels);
      uint32_t at[AXIS_COUNT] = {[AXIS_Z] =
                                    random_below(&seed, hal_level_layers(&surface.shape, level))};
      hal_surface exposed = surface;
      exposed.shape = (hal_image_shape){
         {1, 1, 1}, 1, 1, 1, util_format_raw(surface.shape.format), HAL_DIMENSION_2D};
      uint32_t there[AXIS_COUNT] = {0};
      amd_expose_blocks(NULL, &surface, level, at[AXIS_Z], &exposed, there);
      for (unsigned axis = 0; axis < 2; axis++) {
         at[axis] =
            random_below(&seed, DIV_ROUND_UP(hal_level_size(&surface.shape, axis, level), 4));
         there[axis] += at[axis];
         EXPECT(there[axis] < exposed.shape.size[axis]);
      }

      amdsim_layout whole = simulated_layout(&surface), part = simulated_layout(&exposed);
      uint64_t flips = exposed.address % surface.alignment;
      EXPECT_EQ((exposed.address - flips + find_offset(&part, 0, there)) ^ flips,
                find_offset(&whole, level, at));
   }
}
