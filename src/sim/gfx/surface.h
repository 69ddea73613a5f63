/* Where the elements of an image lie in memory. A vendor describes its layout with these tables;
 * the texture, depth and colour units do the addressing.
 *
 * An element is a texel, or a block of a compressed format. That at (x, y, z, sample) of a level,
 * where z is a layer or a slice, is found like this:
 *
 *    X = x + x0      Y = y + y0 + z * layer_rows + sample * sample_rows      Z = z + z0
 *
 *    linear:  offset + Z * layer_pitch + Y * row_pitch + X * format.size
 *    tiled:   offset + (Z >> depth_log2) * layer_pitch + (Y >> height_log2) * row_pitch
 *                    + ((X >> width_log2) << size_log2) + (pattern(X, Y, Z, sample) ^ pattern_xor)
 */
#pragma once

#include "sim/format.h"

#define SIM_MAX_LANES 64
#define SIM_MAX_LEVELS 16
#define SIM_MAX_SAMPLES 8
#define SIM_PATTERN_BITS 16

/* Bit n of a coordinate flips the bits x[n], y[n]... of the byte offset within a tile. Bits beyond
 * the tile's extent may take part. Morton order with 4-byte elements is x = {4, 16, 64...},
 * y = {8, 32, 128...}. Interleaved samples are a pattern too, with the extent counted in pixels.
 */
typedef struct sim_tile_pattern {
   uint8_t width_log2, height_log2, depth_log2; /* in elements */
   uint8_t size_log2;                           /* in bytes */
   uint32_t x[SIM_PATTERN_BITS], y[SIM_PATTERN_BITS], z[SIM_PATTERN_BITS], sample[3];
} sim_tile_pattern;

/* A pattern as look-up tables, by the low and the high byte of each coordinate. It takes a few
 * microseconds to make, so keep one for each tiling mode and element size.
 */
typedef struct sim_tiling {
   uint8_t width_log2, height_log2, depth_log2, size_log2;
   uint32_t x[2][256], y[2][256], z[2][256], sample[SIM_MAX_SAMPLES];
} sim_tiling;

void sim_tiling_init(sim_tiling *tiling, const sim_tile_pattern *pattern);

typedef struct sim_level {
   uint32_t width, height; /* in texels, at least 1 */
   uint32_t depth;         /* slices of a 3D texture; unused otherwise */

   const sim_tiling *tiling; /* NULL for linear */
   uint64_t offset;
   uint64_t row_pitch, layer_pitch; /* bytes from one row, or layer, of tiles to the next */
   int32_t x0, y0, z0;              /* in elements; negative for a tile buffer's window */
   uint32_t layer_rows, sample_rows;
   uint32_t pattern_xor;
} sim_level;

typedef struct sim_surface {
   uint8_t *data;
   uint64_t size; /* of the memory that is mapped at `data`; an access beyond it fails */
   sim_format format;
   uint32_t samples;                 /* 1, 2, 4 or 8 */
   sim_level levels[SIM_MAX_LEVELS]; /* only those in use need be filled */
} sim_surface;

static ALWAYS_INLINE uint32_t
sim_pattern_lookup(const uint32_t table[2][256], uint32_t coordinate)
{
   return table[0][coordinate & 0xff] ^ table[1][coordinate >> 8 & 0xff];
}

/* What a row or a column adds to an address. Neighbouring elements share these. */
typedef struct sim_address_part {
   uint64_t offset;
   uint32_t pattern;
} sim_address_part;

static ALWAYS_INLINE sim_address_part
sim_level_row(const sim_level *level, uint32_t y, uint32_t z, uint32_t sample)
{
   const sim_tiling *tiling = level->tiling;
   y += (uint32_t)level->y0 + z * level->layer_rows + sample * level->sample_rows;
   z += (uint32_t)level->z0;
   if (!tiling)
      return (sim_address_part){level->offset + z * level->layer_pitch + y * level->row_pitch};

   return (sim_address_part){
      level->offset + (z >> tiling->depth_log2) * level->layer_pitch +
         (y >> tiling->height_log2) * level->row_pitch,
      sim_pattern_lookup(tiling->y, y) ^ sim_pattern_lookup(tiling->z, z) ^ tiling->sample[sample] ^
         level->pattern_xor,
   };
}

static ALWAYS_INLINE sim_address_part
sim_level_column(const sim_level *level, uint32_t x, uint32_t element_size)
{
   const sim_tiling *tiling = level->tiling;
   x += (uint32_t)level->x0;
   if (!tiling)
      return (sim_address_part){(uint64_t)x * element_size};
   return (sim_address_part){(uint64_t)(x >> tiling->width_log2) << tiling->size_log2,
                             sim_pattern_lookup(tiling->x, x)};
}

static ALWAYS_INLINE uint64_t
sim_address_join(sim_address_part row, sim_address_part column)
{
   return row.offset + column.offset + (row.pattern ^ column.pattern);
}

/* An element is mapped if it starts before this offset. */
static inline uint64_t
sim_surface_limit(const sim_surface *surface)
{
   return surface->size < surface->format.size ? 0 : surface->size - surface->format.size + 1;
}

/* NULL if the element lies beyond the mapped memory. The level's extent is not checked. */
static ALWAYS_INLINE uint8_t *
sim_surface_element(const sim_surface *surface, const sim_level *level, uint32_t x, uint32_t y,
                    uint32_t z, uint32_t sample)
{
   uint64_t at = sim_address_join(sim_level_row(level, y, z, sample),
                                  sim_level_column(level, x, surface->format.size));
   return at < sim_surface_limit(surface) ? surface->data + at : NULL;
}

/* Picks a component, or a constant. */
typedef enum sim_swizzle {
   SIM_SWIZZLE_X,
   SIM_SWIZZLE_Y,
   SIM_SWIZZLE_Z,
   SIM_SWIZZLE_W,
   SIM_SWIZZLE_ZERO,
   SIM_SWIZZLE_ONE,
} sim_swizzle;

/* In Vulkan's order: bit 0 passes if less, bit 1 if equal, bit 2 if greater. */
typedef enum sim_compare {
   SIM_COMPARE_NEVER,
   SIM_COMPARE_LESS,
   SIM_COMPARE_EQUAL,
   SIM_COMPARE_LESS_EQUAL,
   SIM_COMPARE_GREATER,
   SIM_COMPARE_NOT_EQUAL,
   SIM_COMPARE_GREATER_EQUAL,
   SIM_COMPARE_ALWAYS,
} sim_compare;
