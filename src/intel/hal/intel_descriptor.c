/* Buffers' surface states, and sampler states. */
#include "intel/hal/intel_device.h"

#define SURFACE_BUFFER 4u
#define SURFACE_SCRATCH 6u
#define SURFACE_SELECT_RGBA (4u << 25 | 5u << 22 | 6u << 19 | 7u << 16)

#define FORMAT_RAW 511
#define FILTER_ANISOTROPIC 2u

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
   uint32_t type = surface.elements ? surface.type : INTEL_SURFACE_NULL;
   uint32_t last = MAX2(surface.elements, 1) - 1;
   const uint32_t words[INTEL_SURFACE_WORDS] = {
      [0] =
         type << 29 | surface.format << 18 | vertical_alignment << 16 | horizontal_alignment << 14,
      [1] = intel_mocs(gpu) << 24,
      [2] = (last & 0x7f) | (last >> 7 & 0x3fff) << 16,
      [3] = (last >> 21) << 21 | (surface.stride - 1),
      [5] = dg2 ? INTEL_SURFACE_L1_WRITE_BACK : 0,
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
                 (buffer_surface){address, SURFACE_BUFFER, intel_surface_format(format), elements,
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
   const uint32_t clamp_lod_first = 2u << 27, seamless_cubes = !sampler->separate_faces;
   const uint32_t round_to_minify = 0x15u << 13, round_to_magnify = 0x15u << 14;

   /* The hardware names the outcomes that fail, with its operands the other way round. */
   uint32_t fails = ~sampler->compare;
   uint32_t mirrored = (fails & HAL_COMPARE_EQUAL) | (fails & HAL_COMPARE_LESS) << 2 |
                       (fails & HAL_COMPARE_GREATER) >> 2;
   const size_t color_size = sizeof(((intel_fixed_state *)0)->border_colors[0][0]);
   uint32_t color = sampler->integer_border * (HAL_BORDER_WHITE + 1) + sampler->border;
   uint32_t border = (uint32_t)(INTEL_FIXED_STATE_ADDRESS +
                                offsetof(intel_fixed_state, border_colors) + color * color_size);

   /* Anisotropy takes the place of linear filtering, with the elliptical algorithm. */
   bool elliptical = sampler->anisotropy > 1;
   uint32_t linear = elliptical ? FILTER_ANISOTROPIC : 1;
   const uint32_t words[INTEL_SURFACE_WORDS] = {
      elliptical | hal_fixed_point(sampler->lod_bias, -16, 15.996f, 13, 8) << 1 |
         (sampler->linear_minify ? linear : 0) << 14 |
         (sampler->linear_magnify ? linear : 0) << 17 | (sampler->linear_mip ? 3u : 1u) << 20 |
         clamp_lod_first,
      seamless_cubes | (mirrored + 1) % 8 << 1 |
         hal_fixed_point(sampler->max_lod, 0, 14, 12, 8) << 8 |
         hal_fixed_point(sampler->min_lod, 0, 14, 12, 8) << 20,
      border,
      wraps[sampler->wrap[2]] | wraps[sampler->wrap[1]] << 3 | wraps[sampler->wrap[0]] << 6 |
         (uint32_t)sampler->unnormalized << 10 | (sampler->linear_minify ? round_to_minify : 0) |
         (sampler->linear_magnify ? round_to_magnify : 0) |
         (elliptical ? sampler->anisotropy / 2 - 1 : 0) << 19,
   };
   memcpy(out, words, sizeof(words));
   return true;
}
