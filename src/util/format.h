/* Formats of vertex attributes and pixels, described by what they hold. */
#pragma once

#include "util/macros.h"

/* Channel widths, from the lowest bits up. */
typedef enum util_format_layout {
   UTIL_LAYOUT_NONE,
   UTIL_LAYOUT_8,
   UTIL_LAYOUT_8_8,
   UTIL_LAYOUT_8_8_8,
   UTIL_LAYOUT_8_8_8_8,
   UTIL_LAYOUT_16,
   UTIL_LAYOUT_16_16,
   UTIL_LAYOUT_16_16_16,
   UTIL_LAYOUT_16_16_16_16,
   UTIL_LAYOUT_32,
   UTIL_LAYOUT_32_32,
   UTIL_LAYOUT_32_32_32,
   UTIL_LAYOUT_32_32_32_32,
   UTIL_LAYOUT_10_10_10_2,
   UTIL_LAYOUT_11_11_10,
   UTIL_LAYOUT_5_6_5,
   UTIL_LAYOUT_5_5_5_1,
   UTIL_LAYOUT_4_4_4_4,
} util_format_layout;

typedef enum util_format_number {
   UTIL_NUMBER_UNORM,
   UTIL_NUMBER_SNORM,
   UTIL_NUMBER_USCALED,
   UTIL_NUMBER_SSCALED,
   UTIL_NUMBER_UINT,
   UTIL_NUMBER_SINT,
   UTIL_NUMBER_FLOAT,
   UTIL_NUMBER_SRGB,
} util_format_number;

typedef uint16_t util_format;

#define UTIL_FORMAT_NONE 0
#define UTIL_FORMAT_BGR 0x1000 /* the first and third channels are blue and red */
#define UTIL_FORMAT(layout, number) (UTIL_LAYOUT_##layout | UTIL_NUMBER_##number << 8)

static inline util_format_layout
util_format_get_layout(util_format format)
{
   return (util_format_layout)(format & 0xff);
}

static inline util_format_number
util_format_get_number(util_format format)
{
   return (util_format_number)((format >> 8) & 0xf);
}

static inline bool
util_format_is_integer(util_format format)
{
   util_format_number number = util_format_get_number(format);
   return number == UTIL_NUMBER_UINT || number == UTIL_NUMBER_SINT;
}

/* Zero for a channel that the format lacks. */
static inline unsigned
util_format_channel_bits(util_format format, unsigned channel)
{
   static const uint8_t bits[][4] = {
      {0},       {8},          {8, 8},           {8, 8, 8},        {8, 8, 8, 8},
      {16},      {16, 16},     {16, 16, 16},     {16, 16, 16, 16}, {32},
      {32, 32},  {32, 32, 32}, {32, 32, 32, 32}, {10, 10, 10, 2},  {11, 11, 10},
      {5, 6, 5}, {5, 5, 5, 1}, {4, 4, 4, 4},
   };
   return bits[util_format_get_layout(format)][channel];
}

static inline unsigned
util_format_channels(util_format format)
{
   unsigned channels = 0;
   while (channels < 4 && util_format_channel_bits(format, channels))
      channels++;
   return channels;
}

static inline unsigned
util_format_bytes(util_format format)
{
   unsigned bits = 0;
   for (unsigned channel = 0; channel < 4; channel++)
      bits += util_format_channel_bits(format, channel);
   return bits / 8;
}
