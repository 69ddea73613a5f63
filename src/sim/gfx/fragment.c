#include "sim/gfx/fragment.h"

#include "sim/gfx/quad.h"

sim_plane
sim_primitive_plane(const sim_primitive *primitive, const float values[3], bool perspective)
{
   const sim_plane *weights = perspective ? primitive->perspective : primitive->linear;
   sim_plane one = perspective ? primitive->inverse_w : (sim_plane){0, 0, 1};
   double first = values[0], along_i = values[1] - first, along_j = values[2] - first;
   return (sim_plane){
      first * one.a + along_i * weights[0].a + along_j * weights[1].a,
      first * one.b + along_i * weights[0].b + along_j * weights[1].b,
      first * one.c + along_i * weights[0].c + along_j * weights[1].c,
   };
}

static uint32_t
quad_coverage(const sim_fragments *fragments, unsigned quad)
{
   uint32_t bytes;
   memcpy(&bytes, &fragments->coverage[4 * quad], sizeof(bytes));
   return bytes;
}

uint64_t
sim_fragments_lanes(const sim_fragments *fragments)
{
   uint64_t lanes = 0;
   for (unsigned q = 0; q < fragments->quad_count; q++) {
      quad_word own_byte = {0xff, 0xff00, 0xff0000, 0xff000000};
      lanes |= (uint64_t)quad_bits((own_byte & quad_coverage(fragments, q)) != 0) << 4 * q;
   }
   return lanes;
}

uint32_t
sim_fragments_count(const sim_fragments *fragments)
{
   uint32_t count = 0;
   for (unsigned q = 0; q < fragments->quad_count; q++)
      count += (uint32_t)__builtin_popcount(quad_coverage(fragments, q));
   return count;
}

void
sim_fragments_keep(sim_fragments *fragments, uint64_t lanes)
{
   uint64_t killed = ~lanes & util_mask(4 * fragments->quad_count);
   while (killed)
      fragments->coverage[util_take_bit(&killed)] = 0;
}

void
sim_fragments_mask(sim_fragments *fragments, const uint32_t *masks)
{
   for (unsigned lane = 0; lane < 4 * fragments->quad_count; lane++)
      fragments->coverage[lane] &= (uint8_t)masks[lane];
}

void
sim_fragments_alpha_to_coverage(sim_fragments *fragments, const uint32_t *alpha)
{
   for (unsigned q = 0; q < fragments->quad_count; q++) {
      quad_float share = quad_clamp(quad_load(alpha, q), 0, 1);
      quad_int kept = quad_floor(share * (float)fragments->samples + 0.5f);
      for (unsigned i = 0; i < 4; i++)
         fragments->coverage[4 * q + i] &= (uint8_t)util_mask((unsigned)kept[i]);
   }
}

uint32_t
sim_fragments_compact(sim_fragments *fragments)
{
   uint32_t kept = 0;
   for (unsigned q = 0; q < fragments->quad_count; q++) {
      if (!quad_coverage(fragments, q))
         continue;
      fragments->x[kept] = fragments->x[q];
      fragments->y[kept] = fragments->y[q];
      memmove(&fragments->coverage[4 * kept], &fragments->coverage[4 * q], 4);
      memmove(&fragments->rasterized[4 * kept], &fragments->rasterized[4 * q], 4);
      kept++;
   }
   return fragments->quad_count = kept;
}

void
sim_fragments_positions(const sim_fragments *fragments, sim_location location,
                        sim_positions *positions)
{
   static const uint8_t centre[2] = {8, 8};
   for (unsigned lane = 0; lane < 4 * fragments->quad_count; lane++) {
      unsigned inside = fragments->rasterized[lane];
      const uint8_t *at = centre;
      if (location == SIM_AT_SAMPLE)
         at = fragments->sample_positions[fragments->sample];
      else if (location == SIM_AT_CENTROID && inside && inside != util_mask(fragments->samples))
         at = fragments->sample_positions[__builtin_ctz(inside)];
      positions->x[lane] = (float)at[0] / 16;
      positions->y[lane] = (float)at[1] / 16;
   }
}

/* The large terms, which cancel, are summed in double precision. */
static ALWAYS_INLINE quad_float
evaluate(const sim_fragments *fragments, sim_plane plane, const sim_positions *positions,
         unsigned quad)
{
   quad_float x = {0, 1, 0, 1}, y = {0, 0, 1, 1};
   if (positions) {
      x += quad_load(positions->x, quad) - 0.5f;
      y += quad_load(positions->y, quad) - 0.5f;
   }
   double first = plane.a * (fragments->x[quad] + 0.5) + plane.b * (fragments->y[quad] + 0.5);
   return (float)(first + plane.c) + ((float)plane.a * x + (float)plane.b * y);
}

void
sim_fragments_evaluate(const sim_fragments *fragments, const sim_plane *plane,
                       const sim_positions *positions, uint32_t *values)
{
   sim_plane copy = *plane;
   for (unsigned q = 0; q < fragments->quad_count; q++)
      quad_store(values, q, evaluate(fragments, copy, positions, q));
}

void
sim_fragments_barycentrics(const sim_fragments *fragments, bool perspective,
                           const sim_positions *positions, uint32_t *i, uint32_t *j)
{
   const sim_primitive *primitive = fragments->primitive;
   if (!perspective) {
      sim_fragments_evaluate(fragments, &primitive->linear[0], positions, i);
      sim_fragments_evaluate(fragments, &primitive->linear[1], positions, j);
      return;
   }

   sim_plane one = primitive->inverse_w;
   sim_plane along_i = primitive->perspective[0], along_j = primitive->perspective[1];
   for (unsigned q = 0; q < fragments->quad_count; q++) {
      quad_float inverse_w = evaluate(fragments, one, positions, q);
      quad_store(i, q, evaluate(fragments, along_i, positions, q) / inverse_w);
      quad_store(j, q, evaluate(fragments, along_j, positions, q) / inverse_w);
   }
}

void
sim_fragments_depth(const sim_fragments *fragments, const sim_positions *positions, uint32_t *depth)
{
   sim_plane plane = fragments->primitive->depth;
   float low = fragments->primitive->min_depth, high = fragments->primitive->max_depth;
   for (unsigned q = 0; q < fragments->quad_count; q++)
      quad_store(depth, q, quad_clamp(evaluate(fragments, plane, positions, q), low, high));
}
