/* Turns the address, shape and format that a descriptor or a target names into a sim_surface. */
#pragma once

#include "amd/sim/tiling.h"
#include "sim/gfx/surface.h"
#include "sim/memory.h"

#define AMDSIM_TILED_MODES 8 /* the simulated ones differ in their low three bits */

/* The look-up tables made so far, by mode, element size, and samples or (last) being 3D. */
typedef struct amdsim_tilings {
   sim_tiling tables[AMDSIM_TILED_MODES][5][5];
} amdsim_tilings;

typedef struct amdsim_image {
   uint64_t address; /* the bits below a block's size are folded into each element's address */
   sim_format format;
   unsigned mode, levels, log_samples;
   bool is_3d;
   uint32_t width, height, depth; /* of level 0, in texels */
} amdsim_image;

/* Returns NULL, or what is wrong with the image. */
const char *amdsim_find_surface(amdsim_tilings *tilings, const sim_vm *vm, unsigned access,
                                const amdsim_image *image, sim_surface *surface);

/* These return false for a number that is no such format, or is not simulated. */
bool amdsim_find_buffer_format(unsigned id, sim_format *format);
bool amdsim_find_image_format(unsigned id, sim_format *format);
bool amdsim_find_color_format(unsigned id, unsigned number_type, sim_format *format);
