/* GFX10.3 buffer and sampler descriptors, and the formats that the hardware handles. */
#include "amd/hal/amd_device.h"

/* Where a component of a loaded value comes from. */
enum {
   SELECT_ZERO = 0,
   SELECT_ONE = 1,
   SELECT_FIRST_CHANNEL = 4
};

#define BUFFER_FORMAT(format) ((uint32_t)(format) << 12)
#define BUFFER_RESOURCE_LEVEL (1u << 24) /* always set on GFX10 */
#define BUFFER_CHECK_ELEMENTS (0u << 28)
#define BUFFER_CHECK_BYTES (3u << 28)

/* The hardware numbers a layout's formats in a row, leaving out those that it lacks. Zero is none.
 */
static uint32_t
buffer_format(util_format format)
{
   static const struct {
      uint8_t first;
      uint8_t first_number, last_number; /* util_format_number */
   } rows[] = {
      [UTIL_LAYOUT_8] = {1, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT},
      [UTIL_LAYOUT_16] = {7, UTIL_NUMBER_UNORM, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_8_8] = {14, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT},
      [UTIL_LAYOUT_32] = {20, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_16_16] = {23, UTIL_NUMBER_UNORM, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_11_11_10] = {36, UTIL_NUMBER_FLOAT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_10_10_10_2] = {50, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT},
      [UTIL_LAYOUT_8_8_8_8] = {56, UTIL_NUMBER_UNORM, UTIL_NUMBER_SINT},
      [UTIL_LAYOUT_32_32] = {62, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_16_16_16_16] = {65, UTIL_NUMBER_UNORM, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_32_32_32] = {72, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
      [UTIL_LAYOUT_32_32_32_32] = {75, UTIL_NUMBER_UINT, UTIL_NUMBER_FLOAT},
   };
   size_t layout = util_format_get_layout(format);
   uint32_t number = util_format_get_number(format);
   if (layout >= ARRAY_SIZE(rows) || !rows[layout].first || number < rows[layout].first_number ||
       number > rows[layout].last_number)
      return 0;
   return rows[layout].first + number - rows[layout].first_number;
}

uint32_t
amd_format_uses(const hal_gpu *gpu, util_format format)
{
   util_format_number number = util_format_get_number(format);
   bool scaled = number == UTIL_NUMBER_USCALED || number == UTIL_NUMBER_SSCALED;
   bool whole_pixels = util_is_power_of_two(util_format_bytes(format));

   uint32_t uses = !scaled && whole_pixels ? HAL_FORMAT_COLOR_TARGET : 0;
   /* The compiler fetches three small channels one by one. */
   util_format_layout layout = util_format_get_layout(format);
   if (layout == UTIL_LAYOUT_8_8_8 || layout == UTIL_LAYOUT_16_16_16)
      uses |= HAL_FORMAT_VERTEX;
   if (buffer_format(format)) {
      uses |= HAL_FORMAT_VERTEX;
      if (!scaled)
         uses |= HAL_FORMAT_TEXEL_LOAD;
      if (!scaled && whole_pixels)
         uses |= HAL_FORMAT_TEXEL_STORE;
   }
   return uses;
}

static uint32_t
component_selects(util_format format)
{
   uint32_t selects = 0;
   for (unsigned i = 0; i < 4; i++) {
      unsigned channel = (format & UTIL_FORMAT_BGR) && i < 3 ? 2 - i : i;
      unsigned missing = i == 3 ? SELECT_ONE : SELECT_ZERO;
      bool present = util_format_channel_bits(format, channel) != 0;
      selects |= (present ? SELECT_FIRST_CHANNEL + channel : missing) << (3 * i);
   }
   return selects;
}

static void
write_buffer(uint64_t address, uint32_t stride, uint32_t records, uint32_t flags, void *out)
{
   const uint32_t words[AMD_BUFFER_DESCRIPTOR_BYTES / 4] = {
      (uint32_t)address,
      ((uint32_t)(address >> 32) & 0xffff) | stride << 16,
      records,
      flags | BUFFER_RESOURCE_LEVEL,
   };
   memcpy(out, words, sizeof(words));
}

void
amd_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out)
{
   /* Raw access ignores the format, but a descriptor without one is unbound. */
   uint32_t flags = component_selects(UTIL_FORMAT(32_32_32_32, FLOAT)) |
                    BUFFER_FORMAT(buffer_format(UTIL_FORMAT(32, FLOAT))) | BUFFER_CHECK_BYTES;
   write_buffer(address, 0, size, flags, out);
}

void
amd_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                  util_format format, void *out)
{
   uint32_t flags =
      component_selects(format) | BUFFER_FORMAT(buffer_format(format)) | BUFFER_CHECK_ELEMENTS;
   write_buffer(address, util_format_bytes(format), elements, flags, out);
}

bool
amd_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                             util_error *error)
{
   static const uint32_t wraps[] = {
      [HAL_WRAP_REPEAT] = 0,      [HAL_WRAP_MIRROR] = 1, [HAL_WRAP_EDGE] = 2,
      [HAL_WRAP_MIRROR_EDGE] = 3, [HAL_WRAP_BORDER] = 6,
   };
   static const uint32_t borders[] = {
      [HAL_BORDER_TRANSPARENT] = 0, [HAL_BORDER_BLACK] = 1, [HAL_BORDER_WHITE] = 2};

   /* Without truncation, the nearest texel is chosen after rounding the coordinate. */
   bool truncate = !sampler->linear_magnify && !sampler->linear_minify;
   const uint32_t words[AMD_SAMPLER_DESCRIPTOR_BYTES / 4] = {
      wraps[sampler->wrap[0]] | wraps[sampler->wrap[1]] << 3 | wraps[sampler->wrap[2]] << 6 |
         sampler->compare << 12 | (uint32_t)sampler->unnormalized << 15 | (uint32_t)truncate << 27,
      hal_fixed_point(sampler->min_lod, 0, 15, 12, 8) |
         hal_fixed_point(sampler->max_lod, 0, 15, 12, 8) << 12,
      hal_fixed_point(sampler->lod_bias, -16, 16, 14, 8) | (uint32_t)sampler->linear_magnify << 20 |
         (uint32_t)sampler->linear_minify << 22 | (sampler->linear_mip ? 2u : 1u) << 26,
      borders[sampler->border] << 30,
   };
   memcpy(out, words, sizeof(words));
   return true;
}
