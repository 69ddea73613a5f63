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
   UTIL_LAYOUT_9_9_9_E5, /* with a shared exponent */
   /* Blocks of 4 x 4 pixels. */
   UTIL_LAYOUT_BC1_RGB, /* the blocks of BC1, with alpha always one */
   UTIL_LAYOUT_BC1,
   UTIL_LAYOUT_BC2,
   UTIL_LAYOUT_BC3,
   UTIL_LAYOUT_BC4,
   UTIL_LAYOUT_BC5,
   UTIL_LAYOUT_BC6_UNSIGNED,
   UTIL_LAYOUT_BC6_SIGNED,
   UTIL_LAYOUT_BC7,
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
#define UTIL_FORMAT_BGR 0x1000         /* the first and third channels are blue and red */
#define UTIL_FORMAT_ALPHA_FIRST 0x2000 /* alpha comes before the three colours */
#define UTIL_FORMAT_DEPTH 0x4000
#define UTIL_FORMAT_STENCIL 0x8000 /* with DEPTH, the layout is the depth's alone */
#define UTIL_FORMAT(layout, number) (UTIL_LAYOUT_##layout | UTIL_NUMBER_##number << 8)

#define UTIL_FORMAT_D16 (UTIL_FORMAT(16, UNORM) | UTIL_FORMAT_DEPTH)
#define UTIL_FORMAT_D32 (UTIL_FORMAT(32, FLOAT) | UTIL_FORMAT_DEPTH)
#define UTIL_FORMAT_S8 (UTIL_FORMAT(8, UINT) | UTIL_FORMAT_STENCIL)
#define UTIL_FORMAT_D16_S8 (UTIL_FORMAT_D16 | UTIL_FORMAT_STENCIL)
#define UTIL_FORMAT_D32_S8 (UTIL_FORMAT_D32 | UTIL_FORMAT_STENCIL)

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

static inline bool
util_format_is_color(util_format format)
{
   return !(format & (UTIL_FORMAT_DEPTH | UTIL_FORMAT_STENCIL));
}

static inline bool
util_format_is_compressed(util_format format)
{
   return util_format_get_layout(format) >= UTIL_LAYOUT_BC1_RGB;
}

/* The width and height of a block, in pixels. */
static inline unsigned
util_format_block_size(util_format format)
{
   return util_format_is_compressed(format) ? 4 : 1;
}

typedef struct util_layout_info {
   uint8_t bytes;
   uint8_t bits[4];
} util_layout_info;

static inline const util_layout_info *
util_format_layout_info(util_format format)
{
   static const util_layout_info infos[] = {
      [UTIL_LAYOUT_8] = {1, {8}},
      [UTIL_LAYOUT_8_8] = {2, {8, 8}},
      [UTIL_LAYOUT_8_8_8] = {3, {8, 8, 8}},
      [UTIL_LAYOUT_8_8_8_8] = {4, {8, 8, 8, 8}},
      [UTIL_LAYOUT_16] = {2, {16}},
      [UTIL_LAYOUT_16_16] = {4, {16, 16}},
      [UTIL_LAYOUT_16_16_16] = {6, {16, 16, 16}},
      [UTIL_LAYOUT_16_16_16_16] = {8, {16, 16, 16, 16}},
      [UTIL_LAYOUT_32] = {4, {32}},
      [UTIL_LAYOUT_32_32] = {8, {32, 32}},
      [UTIL_LAYOUT_32_32_32] = {12, {32, 32, 32}},
      [UTIL_LAYOUT_32_32_32_32] = {16, {32, 32, 32, 32}},
      [UTIL_LAYOUT_10_10_10_2] = {4, {10, 10, 10, 2}},
      [UTIL_LAYOUT_11_11_10] = {4, {11, 11, 10}},
      [UTIL_LAYOUT_5_6_5] = {2, {5, 6, 5}},
      [UTIL_LAYOUT_5_5_5_1] = {2, {5, 5, 5, 1}},
      [UTIL_LAYOUT_4_4_4_4] = {2, {4, 4, 4, 4}},
      [UTIL_LAYOUT_9_9_9_E5] = {4, {9, 9, 9}},
      [UTIL_LAYOUT_BC1_RGB] = {8, {5, 6, 5}},
      [UTIL_LAYOUT_BC1] = {8, {5, 6, 5, 1}},
      [UTIL_LAYOUT_BC2] = {16, {5, 6, 5, 4}},
      [UTIL_LAYOUT_BC3] = {16, {5, 6, 5, 8}},
      [UTIL_LAYOUT_BC4] = {8, {8}},
      [UTIL_LAYOUT_BC5] = {16, {8, 8}},
      [UTIL_LAYOUT_BC6_UNSIGNED] = {16, {16, 16, 16}},
      [UTIL_LAYOUT_BC6_SIGNED] = {16, {16, 16, 16}},
      [UTIL_LAYOUT_BC7] = {16, {8, 8, 8, 8}},
   };
   return &infos[util_format_get_layout(format)];
}

/* Zero for a channel that the format lacks. A compressed format gives its end points' width. */
static inline unsigned
util_format_channel_bits(util_format format, unsigned channel)
{
   return util_format_layout_info(format)->bits[channel];
}

static inline unsigned
util_format_channels(util_format format)
{
   unsigned channels = 0;
   while (channels < 4 && util_format_channel_bits(format, channels))
      channels++;
   return channels;
}

/* Of a pixel, or of a compressed block. */
static inline unsigned
util_format_bytes(util_format format)
{
   return util_format_layout_info(format)->bytes;
}

/* Which channel holds red, green, blue or alpha. The format may lack it. */
static inline unsigned
util_format_stored_channel(util_format format, unsigned component)
{
   unsigned channel = (format & UTIL_FORMAT_BGR) && component % 2 == 0 ? 2 - component : component;
   return format & UTIL_FORMAT_ALPHA_FIRST ? (channel + 1) % 4 : channel;
}

/* The unsigned integer format whose pixel has the size of this one's pixel or block, which is a
 * power of two.
 */
static inline util_format
util_format_raw(util_format format)
{
   static const util_format by_size[] = {UTIL_FORMAT(8, UINT), UTIL_FORMAT(16, UINT),
                                         UTIL_FORMAT(32, UINT), UTIL_FORMAT(32_32, UINT),
                                         UTIL_FORMAT(32_32_32_32, UINT)};
   return by_size[util_log2(util_format_bytes(format))];
}
