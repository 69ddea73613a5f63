/* The numbers of the formats of typed buffers, images and colour targets. */
#include "amd/sim/surface.h"

#define FIRST_IMAGE_FORMAT 128
#define FIRST_BLOCK_FORMAT 169

/* Each layout has consecutive ids, one for each kind of number from `first` to `last`. Colour
 * targets number the layout alone, and take the kind from a field of its own.
 */
static const struct layout {
   uint8_t first_id, color_id, bits[4];
   sim_number first, last;
} layouts[] = {
   {1, 1, {8}, SIM_UNORM, SIM_SINT},
   {7, 2, {16}, SIM_UNORM, SIM_FLOAT},
   {14, 3, {8, 8}, SIM_UNORM, SIM_SINT},
   {20, 4, {32}, SIM_UINT, SIM_FLOAT},
   {23, 5, {16, 16}, SIM_UNORM, SIM_FLOAT},
   {36, 6, {11, 11, 10}, SIM_FLOAT, SIM_FLOAT},
   {43, 7, {10, 11, 11}, SIM_FLOAT, SIM_FLOAT},
   {44, 8, {2, 10, 10, 10}, SIM_UNORM, SIM_SINT},
   {50, 9, {10, 10, 10, 2}, SIM_UNORM, SIM_SINT},
   {56, 10, {8, 8, 8, 8}, SIM_UNORM, SIM_SINT},
   {62, 11, {32, 32}, SIM_UINT, SIM_FLOAT},
   {65, 12, {16, 16, 16, 16}, SIM_UNORM, SIM_FLOAT},
   {72, 0, {32, 32, 32}, SIM_UINT, SIM_FLOAT},
   {75, 14, {32, 32, 32, 32}, SIM_UINT, SIM_FLOAT},
   {128, 1, {8}, SIM_SRGB, SIM_SRGB},
   {129, 3, {8, 8}, SIM_SRGB, SIM_SRGB},
   {130, 10, {8, 8, 8, 8}, SIM_SRGB, SIM_SRGB},
   {132, 24, {9, 9, 9, 5}, SIM_FLOAT, SIM_FLOAT},
   {133, 16, {5, 6, 5}, SIM_UNORM, SIM_UNORM},
   {134, 17, {5, 5, 5, 1}, SIM_UNORM, SIM_UNORM},
   {135, 18, {1, 5, 5, 5}, SIM_UNORM, SIM_UNORM},
   {136, 19, {4, 4, 4, 4}, SIM_UNORM, SIM_UNORM},
   {137, 0, {4, 4}, SIM_UNORM, SIM_UNORM},
};

static const sim_format block_formats[] = {
   {{0}, 8, SIM_UNORM, SIM_BC1},           {{0}, 8, SIM_SRGB, SIM_BC1},
   {{0}, 16, SIM_UNORM, SIM_BC2},          {{0}, 16, SIM_SRGB, SIM_BC2},
   {{0}, 16, SIM_UNORM, SIM_BC3},          {{0}, 16, SIM_SRGB, SIM_BC3},
   {{0}, 8, SIM_UNORM, SIM_BC4},           {{0}, 8, SIM_SNORM, SIM_BC4},
   {{0}, 16, SIM_UNORM, SIM_BC5},          {{0}, 16, SIM_SNORM, SIM_BC5},
   {{0}, 16, SIM_FLOAT, SIM_BC6_UNSIGNED}, {{0}, 16, SIM_FLOAT, SIM_BC6_SIGNED},
   {{0}, 16, SIM_UNORM, SIM_BC7},          {{0}, 16, SIM_SRGB, SIM_BC7},
};

static sim_format
make_format(const struct layout *layout, sim_number number)
{
   const uint8_t *bits = layout->bits;
   return (sim_format){
      .bits = {bits[0], bits[1], bits[2], bits[3]},
      .size = (uint8_t)((bits[0] + bits[1] + bits[2] + bits[3]) / 8),
      .number = number,
      .encoding = bits[0] == 9 ? SIM_SHARED_EXPONENT : SIM_PLAIN,
   };
}

bool
amdsim_find_image_format(unsigned id, sim_format *format)
{
   if (id - FIRST_BLOCK_FORMAT < ARRAY_SIZE(block_formats)) {
      *format = block_formats[id - FIRST_BLOCK_FORMAT];
      return true;
   }
   for (const struct layout *layout = layouts; layout < layouts + ARRAY_SIZE(layouts); layout++) {
      if (id - layout->first_id <= layout->last - layout->first) {
         *format = make_format(layout, layout->first + (id - layout->first_id));
         return true;
      }
   }
   return false;
}

bool
amdsim_find_buffer_format(unsigned id, sim_format *format)
{
   return id < FIRST_IMAGE_FORMAT && amdsim_find_image_format(id, format);
}

bool
amdsim_find_color_format(unsigned id, unsigned number_type, sim_format *format)
{
   static const sim_number numbers[8] = {SIM_UNORM, SIM_SNORM, SIM_USCALED, SIM_SSCALED,
                                         SIM_UINT,  SIM_SINT,  SIM_SRGB,    SIM_FLOAT};
   sim_number number = numbers[number_type];
   for (const struct layout *layout = layouts; layout < layouts + ARRAY_SIZE(layouts); layout++) {
      if (id && layout->color_id == id && number >= layout->first && number <= layout->last) {
         *format = make_format(layout, number);
         return true;
      }
   }
   return false;
}
