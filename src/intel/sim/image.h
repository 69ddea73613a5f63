/* Surface formats, and how the hardware lays images out in memory. */
#pragma once

#include "sim/gfx/texture.h"
#include "sim/memory.h"

#define SURFACE_STATE_DWORDS 16

typedef enum intelsim_surface_type {
   SURFACE_1D,
   SURFACE_2D,
   SURFACE_3D,
   SURFACE_CUBE,
   SURFACE_BUFFER,
   SURFACE_SCRATCH = 6,
   SURFACE_NULL,
} intelsim_surface_type;

typedef struct intelsim_format {
   sim_format format;
   sim_swizzle order[4]; /* where red, green, blue and alpha are among its components */
} intelsim_format;

/* Fails for a format that is not simulated. */
bool intelsim_find_format(uint32_t id, intelsim_format *format);

/* A surface state, or a depth or stencil buffer, decoded. It points into itself. */
typedef struct intelsim_image {
   uint32_t state[SURFACE_STATE_DWORDS];
   intelsim_surface_type type;
   uint64_t address;
   bool is_array;
   bool has_control_surface; /* which says how its samples are compressed */
   sim_swizzle order[4];
   sim_texture texture;
   /* As a render target. */
   uint32_t target_level, first_target_layer, last_target_layer;
   sim_tiling tiling;
} intelsim_image;

/* These return NULL, or what is wrong. The first reads `image->state`; the second takes
 * 3DSTATE_DEPTH_BUFFER or 3DSTATE_STENCIL_BUFFER.
 */
const char *intelsim_decode_surface(intelsim_image *image, bool dg2);
const char *intelsim_decode_depth_buffer(intelsim_image *image, const uint32_t *dwords,
                                         bool is_stencil, unsigned samples, bool dg2);
const char *intelsim_map_image(intelsim_image *image, const sim_vm *vm);

/* The hardware counts its comparisons from ALWAYS. */
static inline sim_compare
intelsim_compare(unsigned code)
{
   return (code + SIM_COMPARE_ALWAYS) % 8;
}
