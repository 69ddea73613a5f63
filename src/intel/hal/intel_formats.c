/* The hardware's numbers for formats, and what each unit can do with them. */
#include "intel/hal/intel_device.h"

#define X INTEL_NO_FORMAT

/* In the order of util_format_number: unorm, snorm, uscaled, sscaled, uint, sint, float, sRGB. */
typedef struct format_row {
   util_format channels; /* a layout, with the flags for its order */
   uint16_t numbers[UTIL_NUMBER_SRGB + 1];
} format_row;

static const format_row rows[] = {
   {UTIL_LAYOUT_8_8_8_8, {199, 201, 245, 244, 203, 202, X, 200}},
   {UTIL_LAYOUT_8_8_8_8 | UTIL_FORMAT_BGR, {192, X, X, X, X, X, X, 193}},
   {UTIL_LAYOUT_32_32_32_32, {X, X, X, X, 2, 1, 0, X}},
   {UTIL_LAYOUT_32_32_32, {X, X, X, X, 66, 65, 64, X}},
   {UTIL_LAYOUT_32_32, {X, X, X, X, 135, 134, 133, X}},
   {UTIL_LAYOUT_32, {X, X, X, X, 215, 214, 216, X}},
   {UTIL_LAYOUT_16_16_16_16, {128, 129, 148, 147, 131, 130, 132, X}},
   {UTIL_LAYOUT_16_16_16, {412, 413, 415, 414, 432, 433, 411, X}},
   {UTIL_LAYOUT_16_16, {204, 205, 247, 246, 207, 206, 208, X}},
   {UTIL_LAYOUT_16, {266, 267, 287, 286, 269, 268, 270, X}},
   {UTIL_LAYOUT_8_8_8, {403, 404, 406, 405, 456, 457, X, X}},
   {UTIL_LAYOUT_8_8, {262, 263, 285, 284, 265, 264, X, X}},
   {UTIL_LAYOUT_8, {320, 321, 330, 329, 323, 322, X, X}},
   {UTIL_LAYOUT_10_10_10_2, {194, 435, 436, 437, 196, 438, X, X}},
   {UTIL_LAYOUT_10_10_10_2 | UTIL_FORMAT_BGR, {209, X, X, X, X, X, X, X}},
   {UTIL_LAYOUT_11_11_10, {X, X, X, X, X, X, 211, X}},
   {UTIL_LAYOUT_5_6_5 | UTIL_FORMAT_BGR, {256, X, X, X, X, X, X, X}},
   {UTIL_LAYOUT_5_5_5_1 | UTIL_FORMAT_BGR, {258, X, X, X, X, X, X, X}},
   {UTIL_LAYOUT_4_4_4_4 | UTIL_FORMAT_BGR, {260, X, X, X, X, X, X, X}},
   {UTIL_LAYOUT_4_4_4_4 | UTIL_FORMAT_BGR | UTIL_FORMAT_ALPHA_FIRST, {293, X, X, X, X, X, X, X}},
   {UTIL_LAYOUT_9_9_9_E5, {X, X, X, X, X, X, 237, X}},
   {UTIL_LAYOUT_BC1_RGB, {401, X, X, X, X, X, X, 384}},
   {UTIL_LAYOUT_BC1, {390, X, X, X, X, X, X, 395}},
   {UTIL_LAYOUT_BC2, {391, X, X, X, X, X, X, 396}},
   {UTIL_LAYOUT_BC3, {392, X, X, X, X, X, X, 397}},
   {UTIL_LAYOUT_BC4, {393, 409, X, X, X, X, X, X}},
   {UTIL_LAYOUT_BC5, {394, 410, X, X, X, X, X, X}},
   {UTIL_LAYOUT_BC6_UNSIGNED, {X, X, X, X, X, X, 420, X}},
   {UTIL_LAYOUT_BC6_SIGNED, {X, X, X, X, X, X, 417, X}},
   {UTIL_LAYOUT_BC7, {418, X, X, X, X, X, X, 419}},
};

uint32_t
intel_surface_format(util_format format)
{
   util_format channels =
      util_format_get_layout(format) | (format & (UTIL_FORMAT_BGR | UTIL_FORMAT_ALPHA_FIRST));
   util_format_number number = util_format_get_number(format);
   for (const format_row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
      if (row->channels == channels && number <= UTIL_NUMBER_SRGB)
         return row->numbers[number];
   }
   return INTEL_NO_FORMAT;
}

uint32_t
intel_format_uses(const hal_gpu *gpu, util_format format)
{
   util_format_number number = util_format_get_number(format);
   unsigned bytes = util_format_bytes(format);
   bool packed = util_format_channel_bits(format, 0) % 8 != 0;
   bool has_sign = number == UTIL_NUMBER_SNORM || number == UTIL_NUMBER_SINT;
   bool vertex_only =
      number == UTIL_NUMBER_USCALED || number == UTIL_NUMBER_SSCALED || (packed && has_sign);

   /* A view's channel selects can exchange red and blue for the sampler. */
   if (intel_surface_format(format) == INTEL_NO_FORMAT) {
      bool has_twin = packed && intel_surface_format(format ^ UTIL_FORMAT_BGR) != INTEL_NO_FORMAT;
      return has_twin && !vertex_only ? HAL_FORMAT_SAMPLED : 0;
   }
   if (vertex_only || !util_is_power_of_two(bytes))
      return HAL_FORMAT_VERTEX | (!vertex_only && bytes == 12 ? HAL_FORMAT_TEXEL_LOAD : 0);

   uint32_t uses = HAL_FORMAT_SAMPLED | HAL_FORMAT_COLOR_TARGET | HAL_FORMAT_DEPTH_STENCIL_TARGET;
   if (packed && bytes == 2)
      return uses;
   if (number == UTIL_NUMBER_SRGB)
      return uses | HAL_FORMAT_TEXEL_LOAD;
   bool data_port_reads = intel_is_dg2(gpu) || !(packed || (format & UTIL_FORMAT_BGR));
   return uses | HAL_FORMAT_VERTEX | HAL_FORMAT_TEXEL_LOAD |
          (data_port_reads ? HAL_FORMAT_TEXEL_STORE | HAL_FORMAT_STORAGE : 0);
}
