/* Moves and converts a wave's worth of elements at once: sim/format.h, a quad at a time. None of
 * these takes a block format.
 */
#pragma once

#include "sim/gfx/surface.h"

/* Either the four components of each lane, or the four words of its packed element. */
typedef struct sim_texels {
   uint32_t channels[4][SIM_MAX_LANES];
} sim_texels;

/* Elements have `size` bytes. A NULL one reads as zero, and is not written. */
void sim_texels_read(uint8_t *const *elements, unsigned size, unsigned quads, sim_texels *packed);
void sim_texels_write(uint8_t *const *elements, unsigned size, unsigned quads,
                      const sim_texels *packed);

void sim_texels_unpack(const sim_format *format, const sim_texels *packed, unsigned quads,
                       sim_texels *components);
/* A NULL component packs as zero bits. Only the words that the format has are written. */
void sim_texels_pack(const sim_format *format, const uint32_t *const components[4], unsigned quads,
                     sim_texels *packed);
