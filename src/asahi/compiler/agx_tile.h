/* How colour targets lie in the tile buffer. Fragment shaders and a pass's own programs share it.
 *
 * A sample holds each target's channels as red, green, blue and alpha, whatever the image's order.
 */
#pragma once

#include "asahi/isa/agx_isa.h"
#include "compiler/pipeline_state.h"

#define AGX_ALL_SAMPLES 0xff
#define AGX_MAX_SAMPLE_BYTES 64
#define AGX_MAX_TILE_BYTES 32767
#define AGX_MIN_TILE_PIXELS (16 * 16)

typedef struct agx_tile_layout {
   uint8_t offsets[SHADER_MAX_COLOR_TARGETS]; /* within a sample */
   uint8_t sample_bytes, samples;
   uint8_t width, height;
   uint8_t spilled; /* one bit for each target that does not fit, and stays in its image */
} agx_tile_layout;

/* Channels that fill no whole bytes, and have no packed form here, take 16 bits each. */
static inline agx_format
agx_tile_format(util_format format)
{
   unsigned bits = util_format_channel_bits(format, 0);
   if (bits == 32 || util_format_is_integer(format))
      return bits == 32 ? AGX_FORMAT_I32 : bits == 8 ? AGX_FORMAT_I8 : AGX_FORMAT_I16;
   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_SRGB: return AGX_FORMAT_SRGBA8;
   case UTIL_NUMBER_SNORM: return bits == 8 ? AGX_FORMAT_SNORM8 : AGX_FORMAT_SNORM16;
   case UTIL_NUMBER_FLOAT: return bits == 11 ? AGX_FORMAT_RG11B10F : AGX_FORMAT_F16;
   default:
      return bits == 8    ? AGX_FORMAT_UNORM8
             : bits == 10 ? AGX_FORMAT_RGB10A2
             : bits == 16 ? AGX_FORMAT_UNORM16
                          : AGX_FORMAT_F16;
   }
}

/* Such a format is loaded and stored whole. */
static inline bool
agx_format_is_packed(agx_format format)
{
   return format >= AGX_FORMAT_RGB10A2;
}

static inline unsigned
agx_format_bytes(agx_format format)
{
   if (format == AGX_FORMAT_I32 || agx_format_is_packed(format))
      return 4;
   return format == AGX_FORMAT_I8 || format == AGX_FORMAT_UNORM8 || format == AGX_FORMAT_SNORM8 ? 1
                                                                                                : 2;
}

/* The widest elements come first, which needs no padding. */
static inline agx_tile_layout
agx_lay_out_tile(const uint16_t formats[SHADER_MAX_COLOR_TARGETS], unsigned samples)
{
   agx_tile_layout layout = {.samples = (uint8_t)MAX2(samples, 1)};
   const unsigned room =
      MIN2(AGX_MAX_SAMPLE_BYTES, AGX_MAX_TILE_BYTES / AGX_MIN_TILE_PIXELS / layout.samples / 8 * 8);
   unsigned end = 0;
   for (unsigned bytes = 4; bytes; bytes /= 2) {
      for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
         if (!formats[i] || agx_format_bytes(agx_tile_format(formats[i])) != bytes)
            continue;
         bool is_packed = agx_format_is_packed(agx_tile_format(formats[i]));
         unsigned size = bytes * (is_packed ? 1 : util_format_channels(formats[i]));
         layout.offsets[i] = (uint8_t)end;
         if (end + size <= room)
            end += size;
         else
            layout.spilled |= 1 << i;
      }
   }
   layout.sample_bytes = (uint8_t)util_align(MAX2(end, samples > 1), 8);

   unsigned pixel = (unsigned)layout.sample_bytes * layout.samples;
   layout.width = pixel * 32 * 16 <= AGX_MAX_TILE_BYTES ? 32 : 16;
   layout.height = pixel * 32 * 32 <= AGX_MAX_TILE_BYTES ? 32 : 16;
   return layout;
}
