/* How the hardware layer lays surfaces out. The hardware finds every level and layer from the
 * swizzle mode and the size of level 0, so a driver only has to choose the mode and leave room.
 */
#pragma once

#include "hal/hal_backend.h"

typedef enum amd_swizzle_mode {
   AMD_SW_LINEAR = 0,
   AMD_SW_4KB_S_X = 21,
   AMD_SW_4KB_D_X = 22,
   AMD_SW_64KB_Z_X = 24,
   AMD_SW_64KB_S_X = 25,
   AMD_SW_64KB_D_X = 26,
   AMD_SW_64KB_R_X = 27,
} amd_swizzle_mode;

#define AMD_MAX_SURFACE_ALIGNMENT 65536

static inline amd_swizzle_mode
amd_surface_mode(const hal_surface *surface)
{
   return surface->vendor[0];
}

/* Descriptors and registers hold addresses in units of 256 bytes. */
static inline uint64_t
amd_surface_base(const hal_surface *surface)
{
   return surface->address >> 8;
}

void amd_lay_out_surface(const hal_gpu *gpu, hal_surface *surface);
void amd_expose_blocks(const hal_gpu *gpu, const hal_surface *surface, uint32_t level,
                       uint32_t layer, hal_surface *out, uint32_t origin[2]);
