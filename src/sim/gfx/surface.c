#include "sim/gfx/surface.h"

/* table[n] is the exclusive or of flips[bit] over the bits that are set in n. */
static void
fill_table(uint32_t *table, const uint32_t *flips, unsigned bits)
{
   table[0] = 0;
   for (unsigned bit = 0; bit < bits; bit++) {
      for (unsigned i = 0; i < 1u << bit; i++)
         table[i + (1u << bit)] = table[i] ^ flips[bit];
   }
}

void
sim_tiling_init(sim_tiling *tiling, const sim_tile_pattern *pattern)
{
   tiling->width_log2 = pattern->width_log2;
   tiling->height_log2 = pattern->height_log2;
   tiling->depth_log2 = pattern->depth_log2;
   tiling->size_log2 = pattern->size_log2;
   for (unsigned byte = 0; byte < 2; byte++) {
      fill_table(tiling->x[byte], pattern->x + 8 * byte, 8);
      fill_table(tiling->y[byte], pattern->y + 8 * byte, 8);
      fill_table(tiling->z[byte], pattern->z + 8 * byte, 8);
   }
   fill_table(tiling->sample, pattern->sample, ARRAY_SIZE(pattern->sample));
}
