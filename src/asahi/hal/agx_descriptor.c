/* G13 buffer, texture and sampler descriptors, and the formats that the hardware handles. */
#include "asahi/hal/agx_device.h"
#include "util/half.h"

#define DIMENSION_2D 2
#define SWIZZLE_ONE 4
#define SWIZZLE_ZERO 5
#define NO_CHANNELS 0xff

static_assert(sizeof(agx_storage_descriptor) <= HAL_MAX_DESCRIPTOR_WORDS * sizeof(uint32_t),
              "a buffer view holds one");

static uint32_t
channels_code(util_format format)
{
   switch (util_format_get_layout(format)) {
   case UTIL_LAYOUT_8: return 0x00;
   case UTIL_LAYOUT_16: return 0x09;
   case UTIL_LAYOUT_8_8: return 0x0a;
   case UTIL_LAYOUT_32: return 0x21;
   case UTIL_LAYOUT_16_16: return 0x23;
   case UTIL_LAYOUT_11_11_10: return 0x25;
   case UTIL_LAYOUT_10_10_10_2: return 0x26;
   case UTIL_LAYOUT_8_8_8_8: return 0x28;
   case UTIL_LAYOUT_32_32: return 0x31;
   case UTIL_LAYOUT_16_16_16_16: return 0x32;
   case UTIL_LAYOUT_32_32_32_32: return 0x38;
   default: return NO_CHANNELS;
   }
}

/* Shaders fetch vertices themselves, so those need no format of the hardware's. */
uint32_t
agx_format_uses(const hal_gpu *gpu, util_format format)
{
   util_format_number number = util_format_get_number(format);
   bool scaled = number == UTIL_NUMBER_USCALED || number == UTIL_NUMBER_SSCALED;
   bool packed = util_format_channel_bits(format, 0) % 8 != 0;
   bool has_sign = number == UTIL_NUMBER_SNORM || number == UTIL_NUMBER_SINT;
   bool texels = channels_code(format) != NO_CHANNELS && !scaled && !(packed && has_sign);
   if (number == UTIL_NUMBER_SRGB)
      return texels ? HAL_FORMAT_COLOR_TARGET : 0;

   bool vertices = !packed || util_format_get_layout(format) == UTIL_LAYOUT_10_10_10_2;
   return (vertices ? HAL_FORMAT_VERTEX : 0) |
          (texels ? HAL_FORMAT_TEXEL_LOAD | HAL_FORMAT_TEXEL_STORE | HAL_FORMAT_COLOR_TARGET : 0);
}

void
agx_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out)
{
   const agx_buffer_descriptor buffer = {address, size};
   memcpy(out, &buffer, sizeof(buffer));
}

/* Fields cross words. The bits from `start` on are zero so far. */
static void
set_field(uint32_t words[6], unsigned start, uint64_t value)
{
   for (unsigned word = start / 32, shift = start % 32; value; word++, shift = 0) {
      words[word] |= (uint32_t)(value << shift);
      value >>= 32 - shift;
   }
}

static uint32_t
format_fields(util_format format)
{
   static const uint32_t types[] = {
      [UTIL_NUMBER_UNORM] = 0, [UTIL_NUMBER_SNORM] = 1, [UTIL_NUMBER_UINT] = 2,
      [UTIL_NUMBER_SINT] = 3,  [UTIL_NUMBER_FLOAT] = 4, [UTIL_NUMBER_SRGB] = 0,
   };
   return DIMENSION_2D | channels_code(format) << 6 | types[util_format_get_number(format)] << 13;
}

void
agx_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                  util_format format, void *out)
{
   agx_storage_descriptor texels = {
      .image = {.texture = {format_fields(format)},
                .size = {(uint16_t)elements, (uint16_t)(elements >> 16)},
                .depth = 1,
                .levels = 1,
                .samples = 1},
      .writer = {format_fields(format)},
      .address = address,
      .tiles_per_row = AGX_TEXEL_BUFFER_WIDTH,
   };
   uint32_t *texture = texels.image.texture, *writer = texels.writer;

   for (unsigned i = 0; i < 4; i++) {
      unsigned channel = (format & UTIL_FORMAT_BGR) && i < 3 ? 2 - i : i;
      unsigned missing = i == 3 ? SWIZZLE_ONE : SWIZZLE_ZERO;
      bool present = util_format_channel_bits(format, channel) != 0;
      set_field(texture, 16 + 3 * i, present ? channel : missing);
      set_field(writer, 16 + 2 * i, present ? channel : 0);
   }

   uint32_t last_row = (MAX2(elements, 1) - 1) / AGX_TEXEL_BUFFER_WIDTH;
   uint32_t stride = AGX_TEXEL_BUFFER_WIDTH * util_format_bytes(format);
   set_field(texture, 28, AGX_TEXEL_BUFFER_WIDTH - 1);
   set_field(texture, 42, last_row);
   set_field(texture, 66, address >> 4);
   set_field(texture, 110, stride / 16 - 1);
   set_field(writer, 24, AGX_TEXEL_BUFFER_WIDTH - 1);
   set_field(writer, 38, last_row);
   set_field(writer, 64, address >> 4);
   set_field(writer, 104, stride - 4);
   memcpy(out, &texels, sizeof(texels));
}

/* There are no images to sample, so the sampler heap holds only the sampler for fetches. */
bool
agx_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                             util_error *error)
{
   const agx_sampler_descriptor descriptor = {.lod_bias = util_half_round_even(sampler->lod_bias)};
   memcpy(out, &descriptor, sizeof(descriptor));
   return true;
}

/* A fetch obeys its limits on the level, and beyond the edge reads its transparent border. */
uint64_t
agx_fetch_sampler(void)
{
   const uint64_t highest_level = 14 << 6, nearest_mip = 1, border = 3;
   return highest_level << 10 | nearest_mip << 27 | border << 29 | border << 32 | border << 35;
}
