#include "sim/gfx/target.h"

#include "sim/gfx/quad.h"

uint64_t
sim_lanes_with_sample(const sim_fragments *fragments, uint32_t sample)
{
   quad_word own_bit = (quad_word){1, 1 << 8, 1 << 16, 1 << 24} << sample;
   uint64_t lanes = 0;
   for (unsigned q = 0; q < fragments->quad_count; q++) {
      uint32_t bytes;
      memcpy(&bytes, &fragments->coverage[4 * q], sizeof(bytes));
      lanes |= (uint64_t)quad_bits((own_bit & bytes) != 0) << 4 * q;
   }
   return lanes;
}

/* The lanes of the quad at (x, y) that lie within the level. */
static unsigned
lanes_inside(const sim_level *level, uint32_t x, uint32_t y)
{
   unsigned columns = x + 1 < level->width ? 0xf : x < level->width ? 0x5 : 0;
   unsigned rows = y + 1 < level->height ? 0xf : y < level->height ? 0x3 : 0;
   return columns & rows;
}

bool
sim_target_locate(const sim_target *target, const sim_fragments *fragments, uint32_t sample,
                  uint64_t *lanes, uint8_t *elements[SIM_MAX_LANES])
{
   const sim_surface *surface = target->surface;
   const sim_level level = surface->levels[target->level];
   uint8_t *data = surface->data;
   uint64_t limit = sim_surface_limit(surface), wanted = *lanes, found = 0;
   uint32_t size = surface->format.size;
   uint32_t layer = (uint32_t)MIN2((uint64_t)target->first_layer + fragments->primitive->layer,
                                   MAX2(target->first_layer, target->last_layer));
   if (sample >= surface->samples)
      sample = 0;

   sim_address_part rows[2] = {{0}};
   uint32_t rows_y = UINT32_MAX;
   for (unsigned q = 0; q < fragments->quad_count; q++) {
      uint32_t x = fragments->x[q], y = fragments->y[q];
      unsigned live = (unsigned)(wanted >> 4 * q) & lanes_inside(&level, x, y);
      found |= (uint64_t)live << 4 * q;
      if (y != rows_y) {
         rows[0] = sim_level_row(&level, y, layer, sample);
         rows[1] = sim_level_row(&level, y + 1, layer, sample);
         rows_y = y;
      }

      sim_address_part columns[2] = {sim_level_column(&level, x, size),
                                     sim_level_column(&level, x + 1, size)};
#pragma GCC unroll 4
      for (unsigned i = 0; i < 4; i++) {
         uint64_t at = sim_address_join(rows[i / 2], columns[i % 2]);
         bool is_live = live >> i & 1;
         if (unlikely(at >= limit && is_live))
            return false;
         elements[4 * q + i] = is_live ? data + at : NULL;
      }
   }
   *lanes = found;
   return true;
}
