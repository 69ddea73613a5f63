/* Finds the samples of one tile that a piece covers, and hands them over as quads.
 *
 * A convex piece covers one span of each row of samples. Its ends are solved from the edge
 * equations in integers, so coverage is exact and costs nothing per pixel.
 */
#include "sim/gfx/renderer.h"

#define SIXTEENTH (SIM_SUBPIXELS / 16)
#define EVEN_BITS 0x55555555u

/* For each sample and row of the tile, a bit for each column. */
typedef struct tile_coverage {
   uint32_t rows[SIM_MAX_SAMPLES][SIM_TILE_SIZE];
} tile_coverage;

typedef struct scan {
   const sim_piece *piece;
   sim_rect tile, area;        /* the area is what the piece's bounds leave of the tile */
   int32_t first_row, end_row; /* even, and counted within the tile */
   unsigned edge_count;
   sim_edge edges[4]; /* those that cross the area */
} scan;

void
sim_standard_samples(sim_raster_state *state, uint32_t samples)
{
   /* The pattern for n samples starts at entry n - 1. */
   static const uint8_t positions[][2] = {
      {8, 8},  {12, 12}, {4, 4}, {6, 2},  {14, 6}, {2, 10},  {10, 14}, {9, 5},
      {7, 11}, {13, 9},  {5, 3}, {3, 13}, {1, 7},  {11, 15}, {15, 1},
   };
   assert(util_is_power_of_two(samples) && samples <= SIM_MAX_SAMPLES);
   state->samples = samples;
   memcpy(state->sample_positions, positions[samples - 1], samples * sizeof(positions[0]));
}

/* Of `width` pixels, those where an edge equation that starts at `value` is not negative. */
static uint32_t
span(int64_t value, int64_t step, int64_t width)
{
   int64_t last = value + step * (width - 1);
   if (value >= 0)
      return last >= 0 ? UINT32_MAX : (uint32_t)util_mask((unsigned)(value / -step + 1));
   return last < 0 ? 0 : ~(uint32_t)util_mask((unsigned)((step - 1 - value) / step));
}

static void
cover_sample(const scan *s, const uint8_t position[2], uint32_t *rows)
{
   sim_rect area = s->area;
   int32_t top = area.y0 - s->tile.y0, bottom = area.y1 - s->tile.y0;
   unsigned left = (unsigned)(area.x0 - s->tile.x0), width = (unsigned)(area.x1 - area.x0);
   uint32_t columns = (uint32_t)util_mask(width) << left;
   for (int32_t row = s->first_row; row < s->end_row; row++)
      rows[row] = row >= top && row < bottom ? columns : 0;

   int64_t x = (int64_t)area.x0 * SIM_SUBPIXELS + position[0] * SIXTEENTH;
   int64_t y = (int64_t)area.y0 * SIM_SUBPIXELS + position[1] * SIXTEENTH;
   for (unsigned i = 0; i < s->edge_count; i++) {
      sim_edge edge = s->edges[i];
      int64_t value = edge.a * x + edge.b * y + edge.c;
      for (int32_t row = top; row < bottom; row++, value += edge.b * SIM_SUBPIXELS)
         rows[row] &= span(value, edge.a * SIM_SUBPIXELS, width) << left;
   }
}

static void
cover(const scan *s, tile_coverage *coverage)
{
   static const uint8_t centre[2] = {8, 8};
   const sim_raster_state *state = &s->piece->draw->raster;
   for (uint32_t sample = 0; sample < state->samples; sample++) {
      cover_sample(s, s->piece->centre_coverage ? centre : state->sample_positions[sample],
                   coverage->rows[sample]);
   }
}

/* A byte of samples for each pixel of the quad. */
static ALWAYS_INLINE uint32_t
quad_samples(const tile_coverage *coverage, uint32_t samples, int32_t row, unsigned column)
{
   static const uint32_t pair_as_bytes[4] = {0x0000, 0x0001, 0x0100, 0x0101};
   uint32_t bytes = 0;
   for (uint32_t sample = 0; sample < samples; sample++) {
      const uint32_t *rows = &coverage->rows[sample][row];
      bytes |= (pair_as_bytes[rows[0] >> column & 3] | pair_as_bytes[rows[1] >> column & 3] << 16)
               << sample;
   }
   return bytes;
}

static bool
shade(const sim_draw *draw, sim_fragments *fragments, unsigned quads, unsigned worker)
{
   fragments->quad_count = quads;
   return draw->shade_fragments(draw->context, worker, fragments);
}

/* Shades the quads that cover one of `wanted` samples. */
static bool
emit_quads(const scan *s, const tile_coverage *coverage, uint32_t wanted, sim_fragments *fragments,
           unsigned worker)
{
   const sim_draw *draw = s->piece->draw;
   uint32_t samples = draw->raster.samples;
   unsigned quads = 0;
   for (int32_t row = s->first_row; row < s->end_row; row += 2) {
      uint32_t columns = 0;
      for (uint64_t rest = wanted; rest;) {
         const uint32_t *rows = &coverage->rows[util_take_bit(&rest)][row];
         columns |= rows[0] | rows[1];
      }

      for (uint64_t starts = (columns | columns >> 1) & EVEN_BITS; starts;) {
         unsigned column = util_take_bit(&starts);
         uint32_t inside = quad_samples(coverage, samples, row, column);
         uint32_t live = inside & wanted * 0x01010101u;
         fragments->x[quads] = (uint16_t)(s->tile.x0 + (int32_t)column);
         fragments->y[quads] = (uint16_t)(s->tile.y0 + row);
         memcpy(&fragments->rasterized[4 * quads], &inside, sizeof(inside));
         memcpy(&fragments->coverage[4 * quads], &live, sizeof(live));
         if (++quads == draw->max_quads) {
            if (!shade(draw, fragments, quads, worker))
               return false;
            quads = 0;
         }
      }
   }
   return !quads || shade(draw, fragments, quads, worker);
}

bool
sim_rasterize(const sim_piece *piece, sim_rect tile, unsigned worker)
{
   const sim_raster_state *state = &piece->draw->raster;
   scan s = {.piece = piece, .tile = tile, .area = sim_rect_intersect(tile, piece->bounds)};
   s.first_row = (s.area.y0 - tile.y0) & ~1;
   s.end_row = (s.area.y1 - tile.y0 + 1) & ~1;
   for (unsigned i = 0; i < piece->edge_count; i++) {
      if (sim_edge_lowest(&piece->edges[i], s.area) < 0)
         s.edges[s.edge_count++] = piece->edges[i];
   }

   tile_coverage coverage;
   cover(&s, &coverage);

   sim_fragments fragments = {.primitive = &piece->primitive, .samples = state->samples};
   memcpy(fragments.sample_positions, state->sample_positions, sizeof(state->sample_positions));
   uint64_t wanted = state->sample_mask & util_mask(state->samples);
   if (!state->per_sample)
      return emit_quads(&s, &coverage, (uint32_t)wanted, &fragments, worker);

   while (wanted) {
      fragments.sample = util_take_bit(&wanted);
      if (!emit_quads(&s, &coverage, 1u << fragments.sample, &fragments, worker))
         return false;
   }
   return true;
}
