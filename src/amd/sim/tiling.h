/* Where the elements of an image are: the swizzle modes and mip chains of a navi21, whose
 * GB_ADDR_CONFIG gives 16 pipes and 16 packers.
 *
 * An image is a stack of slices, each holding all levels, the smallest first. A level is rows of
 * blocks. Within a block each address bit is the exclusive or of some bits of x, y, z and the
 * sample, so each coordinate's share can be looked up alone. Small levels share the first block.
 */
#pragma once

#include "util/macros.h"

#define AMDSIM_MAX_LEVELS 16
#define AMDSIM_SWIZZLE_BITS 9 /* of a coordinate: no higher one moves an element in its block */
#define AMDSIM_SWIZZLE_LINEAR 0

typedef enum amdsim_axis {
   AXIS_X,
   AXIS_Y,
   AXIS_Z,
   AXIS_SAMPLE,
   AXIS_COUNT
} amdsim_axis;

typedef struct amdsim_shape {
   unsigned mode; /* SW_MODE */
   unsigned log_bytes, log_samples, levels;
   bool is_3d;
   uint32_t width, height; /* of level 0, in elements */
} amdsim_shape;

typedef struct amdsim_level {
   uint64_t offset;         /* in a slice */
   uint32_t pitch;          /* in blocks */
   uint32_t tail_x, tail_y; /* where it starts in the shared block */
} amdsim_level;

/* A linear image's blocks are 256 bytes of one row. */
typedef struct amdsim_layout {
   unsigned log_block_bytes, log_block[3];
   uint16_t flips[AXIS_COUNT][AMDSIM_SWIZZLE_BITS]; /* the address bits that each bit changes */
   uint64_t slice_bytes;                            /* a slice is one block deep */
   amdsim_level levels[AMDSIM_MAX_LEVELS];
} amdsim_layout;

/* Returns false if the mode is not simulated, or does not exist for such an image. */
bool amdsim_lay_out(const amdsim_shape *shape, amdsim_layout *layout);
