/* Filters within one level: wrapping, borders, cube seams, comparison and weighting.
 *
 * A tap is one corner of the footprint, and bit n of its number says which end of axis n it takes.
 * Weights have 8 bits, as in hardware, so a lookup at a texel's centre gives that texel exactly.
 */
#include "sim/gfx/filter.h"

#include <math.h>

#include "sim/gfx/quad.h"

#define WEIGHT_STEPS 256
#define MAX_TEXEL_COORDINATE 0x1p30f

/* The two texels that each lane takes along one axis. */
typedef struct axis_taps {
   uint32_t index[2][SIM_MAX_LANES];
   float weight[2][SIM_MAX_LANES];
   uint64_t outside[2]; /* lanes in the border, or beyond a seamless face */
} axis_taps;

typedef struct footprint {
   const sim_lookup *lookup;
   const sim_level *level;
   uint64_t lanes;
   unsigned quads;
   bool linear, seamless;
   axis_taps axes[3];
   sim_lane_parts columns[2], rows[4]; /* by a tap's lowest bit, and by its others */
} footprint;

static quad_int
modulo(quad_int value, int32_t period)
{
   if (util_is_power_of_two((uint64_t)period))
      return value & (period - 1);
   quad_int rest = value % period;
   return rest + (period & (rest < 0));
}

/* The result is still out of range for a border texel. */
static quad_int
wrap_index(quad_int index, int32_t size, sim_wrap wrap)
{
   quad_int mirrored_once = index ^ (index < 0);
   switch (wrap) {
   case SIM_WRAP_REPEAT: return modulo(index, size);
   case SIM_WRAP_MIRROR:
      index = modulo(index, 2 * size);
      return quad_select_int(index < size, index, 2 * size - 1 - index);
   case SIM_WRAP_EDGE: return quad_clamp_int(index, 0, size - 1);
   case SIM_WRAP_MIRROR_ONCE_EDGE: return quad_clamp_int(mirrored_once, 0, size - 1);
   case SIM_WRAP_MIRROR_ONCE_BORDER: return mirrored_once;
   default: return index;
   }
}

static sim_wrap
wrap_mode(const footprint *f, unsigned axis)
{
   sim_wrap wrap = f->seamless ? SIM_WRAP_HALF_BORDER : f->lookup->sampler->wrap[axis];
   return wrap == SIM_WRAP_HALF_BORDER && !f->linear ? SIM_WRAP_EDGE : wrap;
}

static ALWAYS_INLINE void
place_tap(axis_taps *taps, unsigned end, unsigned quad, quad_int index, int32_t size, sim_wrap wrap)
{
   if (quad_bits((index < 0) | (index >= size))) {
      index = wrap_index(index, size, wrap);
      taps->outside[end] |= (uint64_t)quad_bits((index < 0) | (index >= size)) << 4 * quad;
   }
   quad_store(taps->index[end], quad, (quad_float)index);
}

static void
place_axis(footprint *f, unsigned axis, uint32_t extent)
{
   const sim_lookup *lookup = f->lookup;
   const uint32_t *offsets = lookup->request->offsets[axis];
   axis_taps *taps = &f->axes[axis];
   int32_t size = (int32_t)MAX2(extent, 1);
   sim_wrap wrap = wrap_mode(f, axis);
   float scale = lookup->sampler->unnormalized ? 1 : (float)size;
   float low = wrap == SIM_WRAP_HALF_BORDER ? 0 : -MAX_TEXEL_COORDINATE;
   float high = wrap == SIM_WRAP_HALF_BORDER ? (float)size : MAX_TEXEL_COORDINATE;

   taps->outside[0] = taps->outside[1] = 0;
   for (unsigned q = 0; q < f->quads; q++) {
      quad_float at = quad_load(lookup->coords[axis], q) * scale;
      if (offsets)
         at += quad_to_float((quad_int)quad_load(offsets, q));
      at = quad_clamp(at, low, high);
      if (!f->linear) {
         place_tap(taps, 0, q, quad_floor(at), size, wrap);
         continue;
      }

      at += 0.5f / WEIGHT_STEPS - 0.5f;
      quad_int first = quad_floor(at);
      quad_int steps = quad_floor((at - quad_to_float(first)) * WEIGHT_STEPS);
      quad_float weight = quad_to_float(steps) * (1.0f / WEIGHT_STEPS);
      quad_store(taps->weight[0], q, 1 - weight);
      quad_store(taps->weight[1], q, weight);
      place_tap(taps, 0, q, first, size, wrap);
      place_tap(taps, 1, q, first + 1, size, wrap);
   }
}

static const uint32_t *
tap_y(const footprint *f, unsigned tap)
{
   static const uint32_t zeros[SIM_MAX_LANES];
   return f->lookup->axes > 1 ? f->axes[1].index[tap >> 1 & 1] : zeros;
}

static void
find_addresses(footprint *f)
{
   const sim_lookup *lookup = f->lookup;
   const sim_surface *surface = &lookup->texture->surface;
   for (unsigned end = 0; end <= f->linear; end++)
      sim_find_columns(surface, f->level, f->axes[0].index[end], f->quads, &f->columns[end]);

   unsigned taps = f->linear ? 1u << lookup->axes : 1;
   for (unsigned tap = 0; tap < taps; tap += 2) {
      const uint32_t *z = lookup->axes > 2 ? f->axes[2].index[tap >> 2] : lookup->layer;
      sim_find_rows(surface, f->level, tap_y(f, tap), z, f->quads, &f->rows[tap / 2]);
   }
}

static sim_tap
find_tap(const footprint *f, unsigned tap)
{
   return (sim_tap){f->axes[0].index[tap & 1], tap_y(f, tap), &f->columns[tap & 1],
                    &f->rows[tap / 2]};
}

static uint64_t
tap_outside(const footprint *f, unsigned tap)
{
   uint64_t outside = 0;
   for (unsigned axis = 0; axis < f->lookup->axes; axis++)
      outside |= f->axes[axis].outside[tap >> axis & 1];
   return outside & f->lanes;
}

static bool
has_component(const sim_format *format, unsigned component)
{
   switch (format->encoding) {
   case SIM_PLAIN: return format->bits[component];
   case SIM_BC4: return component < 1;
   case SIM_BC5: return component < 2;
   case SIM_SHARED_EXPONENT:
   case SIM_BC6_UNSIGNED:
   case SIM_BC6_SIGNED: return component < 3;
   default: return true;
   }
}

static void
put_border(const footprint *f, uint64_t lanes, sim_texels *texels)
{
   for (unsigned i = 0; i < 4; i++) {
      if (!has_component(&f->lookup->texture->surface.format, i))
         continue;
      for (uint64_t rest = lanes; rest;)
         texels->channels[i][util_take_bit(&rest)] = f->lookup->sampler->border[i];
   }
}

static void
compare_texels(const footprint *f, sim_texels *texels)
{
   const sim_lookup *lookup = f->lookup;
   bool normalized = lookup->texture->surface.format.number == SIM_UNORM;
   for (unsigned q = 0; q < f->quads; q++) {
      quad_float reference = quad_load(lookup->request->reference, q);
      if (normalized)
         reference = quad_clamp(reference, 0, 1);
      quad_int passes =
         quad_compare(lookup->sampler->compare, reference, quad_load(texels->channels[0], q));
      quad_store(texels->channels[0], q, quad_select(passes, quad_splat(1), quad_splat(0)));
   }
}

/* For a tap that lies on another face in the `crossing` lanes. */
static bool
read_across_seams(const footprint *f, sim_tap tap, uint64_t crossing, sim_texels *texels)
{
   const sim_lookup *lookup = f->lookup;
   const sim_surface *surface = &lookup->texture->surface;
   uint32_t x[SIM_MAX_LANES], y[SIM_MAX_LANES], z[SIM_MAX_LANES];
   memcpy(x, tap.x, f->quads * sizeof(quad_word));
   memcpy(y, tap.y, f->quads * sizeof(quad_word));
   memcpy(z, lookup->layer, f->quads * sizeof(quad_word));
   while (crossing) {
      unsigned lane = util_take_bit(&crossing);
      uint32_t face = lookup->face[lane];
      sim_cube_cross_edge(f->level->width, &face, &x[lane], &y[lane]);
      z[lane] += face - lookup->face[lane];
   }

   sim_lane_parts columns, rows;
   sim_find_columns(surface, f->level, x, f->quads, &columns);
   sim_find_rows(surface, f->level, y, z, f->quads, &rows);
   return sim_read_tap(surface, (sim_tap){x, y, &columns, &rows}, f->lanes, f->quads, texels);
}

static bool
read_tap(const footprint *f, unsigned tap, sim_texels *texels)
{
   const sim_lookup *lookup = f->lookup;
   uint64_t outside = tap_outside(f, tap), border = f->seamless ? 0 : outside;
   bool mapped = outside && f->seamless ? read_across_seams(f, find_tap(f, tap), outside, texels)
                                        : sim_read_tap(&lookup->texture->surface, find_tap(f, tap),
                                                       f->lanes & ~border, f->quads, texels);
   if (!mapped)
      return false;
   if (border)
      put_border(f, border, texels);
   if (lookup->request->reference)
      compare_texels(f, texels);
   return true;
}

/* A cube has no texel beyond a corner, so the other three taps share that one's weight. */
static void
share_corner_weights(const footprint *f, unsigned tap, float *weights)
{
   for (unsigned corner = 0; corner < 4; corner++) {
      uint64_t lanes = f->axes[0].outside[corner & 1] & f->axes[1].outside[corner >> 1] & f->lanes;
      while (lanes) {
         unsigned lane = util_take_bit(&lanes);
         float lost = f->axes[0].weight[corner & 1][lane] * f->axes[1].weight[corner >> 1][lane];
         weights[lane] = corner == tap ? 0 : weights[lane] + lost / 3;
      }
   }
}

/* Returns whether any lane gives the tap a weight. */
static bool
weigh_tap(const footprint *f, unsigned tap, float *weights)
{
   for (unsigned q = 0; q < f->quads; q++) {
      quad_float weight = quad_load(f->axes[0].weight[tap & 1], q);
      for (unsigned axis = 1; axis < f->lookup->axes; axis++)
         weight *= quad_load(f->axes[axis].weight[tap >> axis & 1], q);
      quad_store(weights, q, weight);
   }
   if (f->seamless)
      share_corner_weights(f, tap, weights);

   quad_int any = {0};
   for (unsigned q = 0; q < f->quads; q++)
      any |= quad_load(weights, q) > 0;
   return quad_bits(any);
}

/* A texel without weight has no effect, even if it is infinite. */
static void
accumulate(sim_reduction reduction, const float *weights, const uint32_t *texels, unsigned quads,
           uint32_t *totals)
{
   for (unsigned q = 0; q < quads; q++) {
      quad_float weight = quad_load(weights, q), texel = quad_load(texels, q);
      quad_float total = quad_load(totals, q);
      quad_float next = reduction == SIM_REDUCE_AVERAGE ? total + weight * texel
                        : reduction == SIM_REDUCE_MIN   ? quad_min(total, texel)
                                                        : quad_max(total, texel);
      quad_store(totals, q, quad_select(weight > 0, next, total));
   }
}

static bool
filter_linear(const footprint *f, sim_texels *result)
{
   sim_reduction reduction = f->lookup->sampler->reduction;
   float start = reduction == SIM_REDUCE_AVERAGE ? 0
                 : reduction == SIM_REDUCE_MIN   ? INFINITY
                                                 : -INFINITY;
   for (unsigned i = 0; i < 4; i++) {
      for (unsigned q = 0; q < f->quads; q++)
         quad_store(result->channels[i], q, quad_splat(start));
   }

   for (unsigned tap = 0; tap < 1u << f->lookup->axes; tap++) {
      float weights[SIM_MAX_LANES];
      sim_texels texels;
      if (!weigh_tap(f, tap, weights))
         continue;
      if (!read_tap(f, tap, &texels))
         return false;
      for (unsigned i = 0; i < 4; i++)
         accumulate(reduction, weights, texels.channels[i], f->quads, result->channels[i]);
   }
   return true;
}

static bool
is_plain_bilinear(const footprint *f)
{
   static const uint8_t bytes[4] = {8, 8, 8, 8};
   const sim_lookup *lookup = f->lookup;
   const sim_format *format = &lookup->texture->surface.format;
   return format->number == SIM_UNORM && format->size == sizeof(bytes) &&
          !memcmp(format->bits, bytes, sizeof(bytes)) && lookup->axes == 2 &&
          lookup->sampler->reduction == SIM_REDUCE_AVERAGE && !lookup->request->reference &&
          !tap_outside(f, 0) && !tap_outside(f, 3);
}

/* The commonest filter weighs the codes themselves, and converts once. */
static bool
filter_plain_bilinear(const footprint *f, sim_texels *result)
{
   uint32_t words[4][SIM_MAX_LANES];
   for (unsigned tap = 0; tap < 4; tap++) {
      if (!sim_read_words(&f->lookup->texture->surface, find_tap(f, tap), f->lanes, f->quads,
                          words[tap]))
         return false;
   }

   for (unsigned q = 0; q < f->quads; q++) {
      quad_float totals[4] = {{0}};
#pragma GCC unroll 4
      for (unsigned tap = 0; tap < 4; tap++) {
         quad_word word = (quad_word)quad_load(words[tap], q);
         quad_float weight =
            quad_load(f->axes[0].weight[tap & 1], q) * quad_load(f->axes[1].weight[tap >> 1], q);
#pragma GCC unroll 4
         for (unsigned i = 0; i < 4; i++)
            totals[i] += weight * quad_to_float((quad_int)(word >> 8 * i & UINT8_MAX));
      }
      for (unsigned i = 0; i < 4; i++)
         quad_store(result->channels[i], q, totals[i] / UINT8_MAX);
   }
   return true;
}

static bool
gather(const footprint *f, sim_texels *result)
{
   static const uint8_t taps[4] = {2, 3, 1, 0};
   const sim_sample_request *request = f->lookup->request;
   for (unsigned i = 0; i < 4; i++) {
      sim_texels components, swizzled;
      if (!read_tap(f, taps[i], &components))
         return false;
      sim_apply_swizzle(f->lookup->texture, &components, f->quads, &swizzled);
      const uint32_t *chosen = request->reference ? components.channels[0]
                                                  : swizzled.channels[request->gather_channel & 3];
      memcpy(result->channels[i], chosen, f->quads * sizeof(quad_word));
   }
   return true;
}

bool
sim_filter_level(const sim_lookup *lookup, uint32_t level, bool linear, uint64_t lanes,
                 sim_texels *result)
{
   const sim_texture *texture = lookup->texture;
   footprint f;
   f.lookup = lookup;
   f.level = &texture->surface.levels[texture->first_level + level];
   f.lanes = lanes;
   f.quads = quad_count_for(lanes);
   f.linear = linear || lookup->request->gather;
   f.seamless = texture->dimension == SIM_CUBE && lookup->sampler->seamless_cube;

   uint32_t extent[3] = {f.level->width, f.level->height, f.level->depth};
   for (unsigned axis = 0; axis < lookup->axes; axis++)
      place_axis(&f, axis, extent[axis]);
   find_addresses(&f);

   if (lookup->request->gather)
      return gather(&f, result);
   if (!linear)
      return read_tap(&f, 0, result);
   return is_plain_bilinear(&f) ? filter_plain_bilinear(&f, result) : filter_linear(&f, result);
}
