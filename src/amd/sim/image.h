/* Image instructions. An instruction's DIM says which coordinates there are, and its descriptor's
 * type says which of them count.
 */
#pragma once

#include "amd/sim/access.h"

enum {
   IMAGE_LOAD = 0x00,
   IMAGE_STORE = 0x08,
   WITH_MIP = 1,
   IMAGE_GET_RESINFO = 0x0e,
   IMAGE_FIRST_ATOMIC = 0x0f,
   IMAGE_SAMPLE = 0x20,
   IMAGE_GATHER = 0x40,
   IMAGE_GET_LOD = 0x60,
};

enum {
   IMAGE_SRC_DATA,
   IMAGE_SRC_VIEW,
   IMAGE_SRC_SAMPLER
};

/* Coordinates come in this order. A cube's face is its layer. */
static const struct dim_info {
   uint8_t axes;
   bool has_layer, has_sample;
} dims[] = {
   [DIM_1D] = {1},
   [DIM_2D] = {2},
   [DIM_3D] = {3},
   [DIM_CUBE] = {2, true},
   [DIM_1D_ARRAY] = {1, true},
   [DIM_2D_ARRAY] = {2, true},
   [DIM_2D_MSAA] = {2, false, true},
   [DIM_2D_MSAA_ARRAY] = {2, true, true},
};

typedef void amdsim_image_operation(amdsim_wave *wave, const amdsim_instr *instr);
amdsim_image_operation amdsim_image_load, amdsim_image_store, amdsim_image_atomic;
amdsim_image_operation amdsim_image_resinfo, amdsim_image_sample;
