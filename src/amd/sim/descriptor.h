/* Image and sampler descriptors, decoded for the texture unit. */
#pragma once

#include "amd/sim/instruction.h"
#include "sim/gfx/texture.h"

#define AMDSIM_CACHED_VIEWS 16

/* The types of descriptors less eight, and the DIM field of instructions. */
typedef enum amdsim_dim {
   DIM_1D,
   DIM_2D,
   DIM_3D,
   DIM_CUBE,
   DIM_1D_ARRAY,
   DIM_2D_ARRAY,
   DIM_2D_MSAA,
   DIM_2D_MSAA_ARRAY,
} amdsim_dim;

typedef struct amdsim_view {
   uint32_t words[8];
   uint64_t launch; /* the one in which it was decoded: the address space may change after it */
   unsigned access;
   amdsim_dim dim;
   sim_texture texture;
} amdsim_view;

/* Bad descriptors fault the wave. The view is NULL for a null descriptor, and lasts until the
 * next call.
 */
const amdsim_view *amdsim_read_view(amdsim_wave *wave, const uint32_t words[8], unsigned access);
sim_sampler amdsim_read_sampler(amdsim_wave *wave, const uint32_t words[4],
                                const amdsim_view *view);
