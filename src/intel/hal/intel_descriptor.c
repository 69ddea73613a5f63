/* Gen12 surface and sampler states, and the formats that the hardware handles. */
#include "intel/hal/intel_device.h"

#define SURFACE_BUFFER 4u
#define SURFACE_SCRATCH 6u
#define SURFACE_NULL 7u
#define SURFACE_L1_WRITE_BACK (2u << 16)
#define SURFACE_SELECT_RGBA (4u << 25 | 5u << 22 | 6u << 19 | 7u << 16)

#define FORMAT_RAW 511
#define FORMAT_BGRA8_UNORM 192
#define NO_FORMAT UINT16_MAX

/* The hardware's number for a format, or NO_FORMAT. */
static uint32_t
surface_format(util_format format)
{
   enum {
      X = NO_FORMAT
   };
   /* In the order of util_format_number: unorm, snorm, uscaled, sscaled, uint, sint, float. */
   static const uint16_t numbers[][UTIL_NUMBER_FLOAT + 1] = {
      [UTIL_LAYOUT_NONE] = {X, X, X, X, X, X, X},
      [UTIL_LAYOUT_8] = {320, 321, 330, 329, 323, 322, X},
      [UTIL_LAYOUT_8_8] = {262, 263, 285, 284, 265, 264, X},
      [UTIL_LAYOUT_8_8_8] = {403, 404, 406, 405, 456, 457, X},
      [UTIL_LAYOUT_8_8_8_8] = {199, 201, 245, 244, 203, 202, X},
      [UTIL_LAYOUT_16] = {266, 267, 287, 286, 269, 268, 270},
      [UTIL_LAYOUT_16_16] = {204, 205, 247, 246, 207, 206, 208},
      [UTIL_LAYOUT_16_16_16] = {412, 413, 415, 414, 432, 433, 411},
      [UTIL_LAYOUT_16_16_16_16] = {128, 129, 148, 147, 131, 130, 132},
      [UTIL_LAYOUT_32] = {X, X, X, X, 215, 214, 216},
      [UTIL_LAYOUT_32_32] = {X, X, X, X, 135, 134, 133},
      [UTIL_LAYOUT_32_32_32] = {X, X, X, X, 66, 65, 64},
      [UTIL_LAYOUT_32_32_32_32] = {X, X, X, X, 2, 1, 0},
      [UTIL_LAYOUT_10_10_10_2] = {194, 435, 436, 437, 196, 438, X},
      [UTIL_LAYOUT_11_11_10] = {X, X, X, X, X, X, 211},
   };
   if (format & UTIL_FORMAT_BGR)
      return format == (UTIL_FORMAT(8_8_8_8, UNORM) | UTIL_FORMAT_BGR) ? FORMAT_BGRA8_UNORM : X;

   size_t layout = util_format_get_layout(format), number = util_format_get_number(format);
   return layout < ARRAY_SIZE(numbers) && number <= UTIL_NUMBER_FLOAT ? numbers[layout][number] : X;
}

uint32_t
intel_format_uses(const hal_gpu *gpu, util_format format)
{
   util_format_number number = util_format_get_number(format);
   bool packed = util_format_channel_bits(format, 0) % 8 != 0;
   bool has_sign = number == UTIL_NUMBER_SNORM || number == UTIL_NUMBER_SINT;
   bool vertex_only =
      number == UTIL_NUMBER_USCALED || number == UTIL_NUMBER_SSCALED || (packed && has_sign);
   bool whole_pixels = util_is_power_of_two(util_format_bytes(format));

   uint32_t uses = !vertex_only && whole_pixels ? HAL_FORMAT_COLOR_TARGET : 0;
   if (surface_format(format) == NO_FORMAT)
      return uses;
   uses |= HAL_FORMAT_VERTEX;
   if (!vertex_only && (whole_pixels || util_format_get_layout(format) == UTIL_LAYOUT_32_32_32))
      uses |= HAL_FORMAT_TEXEL_LOAD;
   bool data_port_reads = intel_is_dg2(gpu) || !(packed || (format & UTIL_FORMAT_BGR));
   if (!vertex_only && whole_pixels && data_port_reads)
      uses |= HAL_FORMAT_TEXEL_STORE;
   return uses;
}

typedef struct buffer_surface {
   uint64_t address;
   uint32_t type, format;
   uint32_t elements, stride;
   uint32_t exact_size;
} buffer_surface;

/* The index of the last element is spread over the width, height and depth. */
static void
write_surface(const hal_gpu *gpu, buffer_surface surface, void *out)
{
   bool dg2 = intel_is_dg2(gpu);
   const uint32_t vertical_alignment = 1, horizontal_alignment = dg2 ? 3 : 1;
   uint32_t type = surface.elements ? surface.type : SURFACE_NULL;
   uint32_t last = MAX2(surface.elements, 1) - 1;
   const uint32_t words[INTEL_SURFACE_WORDS] = {
      [0] =
         type << 29 | surface.format << 18 | vertical_alignment << 16 | horizontal_alignment << 14,
      [1] = intel_mocs(gpu) << 24,
      [2] = (last & 0x7f) | (last >> 7 & 0x3fff) << 16,
      [3] = (last >> 21) << 21 | (surface.stride - 1),
      [5] = dg2 ? SURFACE_L1_WRITE_BACK : 0,
      [7] = SURFACE_SELECT_RGBA,
      [8] = (uint32_t)surface.address,
      [9] = (uint32_t)(surface.address >> 32),
      [INTEL_DESCRIPTOR_SIZE_WORD] = surface.exact_size,
   };
   memcpy(out, words, sizeof(words));
}

void
intel_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out)
{
   uint32_t bytes = (uint32_t)util_align(MIN2(size, gpu->max_buffer_range), 4);
   write_surface(gpu, (buffer_surface){address, SURFACE_BUFFER, FORMAT_RAW, bytes, 1, size}, out);
}

void
intel_write_dynamic_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size,
                                      void *out)
{
   const intel_dynamic_buffer buffer = {address, size};
   memcpy(out, &buffer, sizeof(buffer));
}

void
intel_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                    util_format format, void *out)
{
   write_surface(gpu,
                 (buffer_surface){address, SURFACE_BUFFER, surface_format(format), elements,
                                  util_format_bytes(format), elements},
                 out);
}

void
intel_write_scratch_surface(const hal_gpu *gpu, uint64_t address, uint32_t threads,
                            uint32_t bytes_per_thread, void *out)
{
   write_surface(
      gpu, (buffer_surface){address, SURFACE_SCRATCH, FORMAT_RAW, threads, bytes_per_thread}, out);
}

bool
intel_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                               util_error *error)
{
   static const uint32_t wraps[] = {
      [HAL_WRAP_REPEAT] = 0, [HAL_WRAP_MIRROR] = 1,      [HAL_WRAP_EDGE] = 2,
      [HAL_WRAP_BORDER] = 4, [HAL_WRAP_MIRROR_EDGE] = 5,
   };
   const uint32_t clamp_lod_first = 2u << 27, seamless_cubes = 1;
   const uint32_t round_to_minify = 0x15u << 13, round_to_magnify = 0x15u << 14;

   /* The hardware names the outcomes that fail, with its operands the other way round. */
   uint32_t fails = ~sampler->compare;
   uint32_t mirrored = (fails & HAL_COMPARE_EQUAL) | (fails & HAL_COMPARE_LESS) << 2 |
                       (fails & HAL_COMPARE_GREATER) >> 2;
   uint32_t border = INTEL_FIXED_STATE_ADDRESS + offsetof(intel_fixed_state, border_colors) +
                     sampler->border * sizeof(((intel_fixed_state *)0)->border_colors[0]);

   const uint32_t words[INTEL_SURFACE_WORDS] = {
      hal_fixed_point(sampler->lod_bias, -16, 15.996f, 13, 8) << 1 |
         (uint32_t)sampler->linear_minify << 14 | (uint32_t)sampler->linear_magnify << 17 |
         (sampler->linear_mip ? 3u : 1u) << 20 | clamp_lod_first,
      seamless_cubes | (mirrored + 1) % 8 << 1 |
         hal_fixed_point(sampler->max_lod, 0, 14, 12, 8) << 8 |
         hal_fixed_point(sampler->min_lod, 0, 14, 12, 8) << 20,
      border,
      wraps[sampler->wrap[2]] | wraps[sampler->wrap[1]] << 3 | wraps[sampler->wrap[0]] << 6 |
         (uint32_t)sampler->unnormalized << 10 | (sampler->linear_minify ? round_to_minify : 0) |
         (sampler->linear_magnify ? round_to_magnify : 0),
   };
   memcpy(out, words, sizeof(words));
   return true;
}
