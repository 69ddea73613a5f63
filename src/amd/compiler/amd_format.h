/* The hardware's numbers for the formats of typed buffers and images. Zero is none. */
#pragma once

#include "util/format.h"

#define AMD_FIRST_IMAGE_ONLY_FORMAT 128

/* A layout's formats are numbered in a row, leaving out those that the hardware lacks. */
static inline uint32_t
amd_image_format(util_format format)
{
   static const struct amd_format_row {
      uint8_t first;
      uint8_t first_number, last_number; /* util_format_number */
      uint8_t srgb;
   } rows[] = {
      [UTIL_LAYOUT_8] = {1, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT, 128},
      [UTIL_LAYOUT_16] = {7, UTIL_NUMBER_UNORM, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_8_8] = {14, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT, 129},
      [UTIL_LAYOUT_32] = {20, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_16_16] = {23, UTIL_NUMBER_UNORM, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_11_11_10] = {36, UTIL_NUMBER_FLOAT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_10_10_10_2] = {50, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT},
      [UTIL_LAYOUT_8_8_8_8] = {56, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT, 130},
      [UTIL_LAYOUT_32_32] = {62, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_16_16_16_16] = {65, UTIL_NUMBER_UNORM, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_32_32_32] = {72, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_32_32_32_32] = {75, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_9_9_9_E5] = {132, UTIL_NUMBER_FLOAT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_5_6_5] = {133, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM},
      [UTIL_LAYOUT_5_5_5_1] = {134, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM},
      [UTIL_LAYOUT_4_4_4_4] = {136, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM},
      [UTIL_LAYOUT_BC1_RGB] = {169, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM, 170},
      [UTIL_LAYOUT_BC1] = {169, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM, 170},
      [UTIL_LAYOUT_BC2] = {171, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM, 172},
      [UTIL_LAYOUT_BC3] = {173, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM, 174},
      [UTIL_LAYOUT_BC4] = {175, UTIL_NUMBER_UNORM, UTIL_NUMBER_SNORM},
      [UTIL_LAYOUT_BC5] = {177, UTIL_NUMBER_UNORM, UTIL_NUMBER_SNORM},
      [UTIL_LAYOUT_BC6_UNSIGNED] = {179, UTIL_NUMBER_FLOAT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_BC6_SIGNED] = {180, UTIL_NUMBER_FLOAT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_BC7] = {181, UTIL_NUMBER_UNORM, UTIL_NUMBER_UNORM, 182},
   };
   size_t layout = util_format_get_layout(format);
   uint32_t number = util_format_get_number(format);
   if (layout >= ARRAY_SIZE(rows))
      return 0;

   const struct amd_format_row *row = &rows[layout];
   if (number == UTIL_NUMBER_SRGB)
      return row->srgb;
   bool exists = row->first && number >= row->first_number && number <= row->last_number;
   return exists ? row->first + number - row->first_number : 0;
}

static inline uint32_t
amd_buffer_format(util_format format)
{
   uint32_t id = amd_image_format(format);
   return id < AMD_FIRST_IMAGE_ONLY_FORMAT ? id : 0;
}

/* The first `channels` of a format whose channels have 8 or 16 bits. */
static inline util_format
amd_first_channels(util_format format, unsigned channels)
{
   unsigned one = util_format_channel_bits(format, 0) == 8 ? UTIL_LAYOUT_8 : UTIL_LAYOUT_16;
   return (util_format)(format - util_format_get_layout(format) + one + channels - 1);
}

/* Three small channels have no format of their own, and are fetched one by one. */
static inline bool
amd_is_vertex_format(util_format format)
{
   util_format_layout layout = util_format_get_layout(format);
   bool in_parts = layout == UTIL_LAYOUT_8_8_8 || layout == UTIL_LAYOUT_16_16_16;
   return amd_buffer_format(in_parts ? amd_first_channels(format, 1) : format) != 0;
}
