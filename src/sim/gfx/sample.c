/* Sampling: from a request to a level of detail for each lane, and from that to the levels that
 * filter.c reads. Lanes that agree on level and filter are filtered together.
 */
#include <math.h>

#include "sim/gfx/filter.h"
#include "sim/gfx/quad.h"

#define MAX_LOD_BIAS 16
#define LOD_STEPS 256
#define MAX_LAYER 0x1p20f

/* How each lane reads the mip chain. */
typedef struct level_choice {
   uint32_t level[SIM_MAX_LANES];
   float next_weight[SIM_MAX_LANES]; /* of the level after that */
   uint64_t linear, mixed;           /* lanes; `mixed` ones read both levels */
} level_choice;

static float
operand(const uint32_t *lanes, unsigned lane)
{
   return lanes ? util_bits_float(lanes[lane]) : 0;
}

static unsigned
given_face(const sim_sample_request *request, unsigned lane)
{
   float face = operand(request->coords[2], lane);
   return face > 0 ? (unsigned)MIN2(face + 0.5f, SIM_CUBE_FACES - 1) : 0;
}

static void
cube_direction(const sim_sample_request *request, unsigned lane, float direction[3])
{
   for (unsigned i = 0; i < 3; i++)
      direction[i] = operand(request->coords[i], lane);
   if (request->face_coords) {
      sim_face_vector vector = {2 * direction[0] - 1, 2 * direction[1] - 1, 1};
      sim_cube_direction(given_face(request, lane), vector, direction);
   }
}

static void
choose_faces(sim_lookup *lookup, unsigned quads)
{
   for (unsigned lane = 0; lane < 4 * quads; lane++) {
      if (lookup->request->face_coords) {
         lookup->face[lane] = given_face(lookup->request, lane);
      } else {
         float direction[3];
         cube_direction(lookup->request, lane, direction);
         lookup->face[lane] = sim_cube_face(direction);
         sim_face_vector vector = sim_cube_project(lookup->face[lane], direction);
         lookup->coords[0][lane] = 0.5f * vector.s / vector.major + 0.5f;
         lookup->coords[1][lane] = 0.5f * vector.t / vector.major + 0.5f;
      }
      lookup->layer[lane] += lookup->face[lane];
   }
}

static void
open_lookup(sim_lookup *lookup, const sim_texture *texture, const sim_sampler *sampler,
            const sim_sample_request *request, unsigned quads)
{
   lookup->texture = texture;
   lookup->sampler = sampler;
   lookup->request = request;
   lookup->axes = texture->dimension == SIM_3D                       ? 3
                  : texture->dimension == SIM_1D && !request->gather ? 1
                                                                     : 2;

   uint32_t stride = texture->dimension == SIM_CUBE ? SIM_CUBE_FACES : 1;
   float last = MIN2((float)(MAX2(texture->layer_count / stride, 1) - 1), MAX_LAYER);
   for (unsigned q = 0; q < quads; q++) {
      for (unsigned axis = 0; axis < lookup->axes; axis++)
         quad_store(lookup->coords[axis], q, quad_load_or(request->coords[axis], q, 0));
      quad_int layer = quad_round_even(quad_clamp(quad_load_or(request->layer, q, 0), 0, last));
      quad_store(lookup->layer, q, (quad_float)((quad_word)layer * stride + texture->first_layer));
   }
   if (texture->dimension == SIM_CUBE)
      choose_faces(lookup, quads);
}

/* The change of each coordinate towards the next pixel in x (`step` 1) or in y (`step` 2). */
static void
flat_gradient(const sim_lookup *lookup, unsigned lane, unsigned step, float gradient[3])
{
   const sim_sample_request *request = lookup->request;
   const uint32_t *const *given = step == 1 ? request->ddx : request->ddy;
   unsigned first = lane & ~3u;
   for (unsigned axis = 0; axis < lookup->axes; axis++) {
      gradient[axis] = request->lod_mode == SIM_LOD_GRADIENTS
                          ? operand(given[axis], lane)
                          : lookup->coords[axis][first + step] - lookup->coords[axis][first];
   }
}

/* Differences are taken between directions, since a quad may span faces. */
static void
cube_gradient(const sim_lookup *lookup, unsigned lane, unsigned step, float gradient[3])
{
   const sim_sample_request *request = lookup->request;
   float direction[3], change[3];
   if (request->lod_mode == SIM_LOD_GRADIENTS) {
      for (unsigned i = 0; i < 3; i++)
         change[i] = operand(step == 1 ? request->ddx[i] : request->ddy[i], lane);
   } else {
      cube_direction(request, lane & ~3u, direction);
      cube_direction(request, (lane & ~3u) + step, change);
      for (unsigned i = 0; i < 3; i++)
         change[i] -= direction[i];
   }

   cube_direction(request, lane, direction);
   sim_face_vector at = sim_cube_project(lookup->face[lane], direction);
   sim_face_vector by = sim_cube_project(lookup->face[lane], change);
   gradient[0] = 0.5f * (by.s - at.s / at.major * by.major) / at.major;
   gradient[1] = 0.5f * (by.t - at.t / at.major * by.major) / at.major;
}

static float
lod_from_gradients(const sim_lookup *lookup, unsigned lane)
{
   const sim_texture *texture = lookup->texture;
   const sim_sample_request *request = lookup->request;
   const sim_level *base = &texture->surface.levels[texture->first_level];
   uint32_t extent[3] = {base->width, base->height, base->depth};
   bool already_on_face = request->face_coords && request->lod_mode == SIM_LOD_GRADIENTS;

   float longest = 0;
   for (unsigned step = 1; step <= 2; step++) {
      float gradient[3] = {0}, squared = 0;
      if (texture->dimension == SIM_CUBE && !already_on_face)
         cube_gradient(lookup, lane, step, gradient);
      else
         flat_gradient(lookup, lane, step, gradient);
      for (unsigned axis = 0; axis < lookup->axes; axis++) {
         float texels = gradient[axis] * (lookup->sampler->unnormalized ? 1 : (float)extent[axis]);
         squared += texels * texels;
      }
      longest = squared > longest ? squared : longest;
   }
   return 0.5f * log2f(longest);
}

/* With the biases, and not clamped. */
static quad_float
quad_lod(const sim_lookup *lookup, unsigned quad)
{
   const sim_sample_request *request = lookup->request;
   quad_float given = quad_load_or(request->lod, quad, 0);
   quad_float bias = quad_splat(lookup->sampler->lod_bias), lod;
   if (request->lod_mode == SIM_LOD_EXPLICIT)
      return given + quad_clamp(bias, -MAX_LOD_BIAS, MAX_LOD_BIAS);

   lod = quad_splat(lod_from_gradients(lookup, 4 * quad));
   if (request->lod_mode == SIM_LOD_GRADIENTS) {
      for (unsigned i = 1; i < 4; i++)
         lod[i] = lod_from_gradients(lookup, 4 * quad + i);
   }
   return lod + quad_clamp(bias + given, -MAX_LOD_BIAS, MAX_LOD_BIAS);
}

static quad_float
clamp_lod(const sim_lookup *lookup, quad_float lod, unsigned quad)
{
   quad_float lowest = quad_load_or(lookup->request->min_lod, quad, -INFINITY);
   return quad_clamp(quad_max(lod, lowest), lookup->sampler->min_lod, lookup->sampler->max_lod);
}

/* The level to read, which has a fraction only if two are mixed. */
static quad_float
level_for(const sim_lookup *lookup, quad_float clamped_lod)
{
   const sim_texture *texture = lookup->texture;
   sim_mip_filter filter = lookup->sampler->mip_filter;
   quad_float level = filter == SIM_MIP_NONE ? quad_splat(0) : clamped_lod;
   level = quad_clamp(level, MAX2(texture->min_lod, 0), (float)(texture->level_count - 1));
   if (filter == SIM_MIP_LINEAR && !lookup->request->gather &&
       !sim_format_is_integer(&texture->surface.format))
      return quad_to_float(quad_round_even(level * LOD_STEPS)) / LOD_STEPS;
   return quad_to_float(-quad_floor(0.5f - level));
}

static void
choose_levels(const sim_lookup *lookup, unsigned quads, level_choice *choice)
{
   const sim_sampler *sampler = lookup->sampler;
   uint64_t minified = 0;
   choice->mixed = 0;
   for (unsigned q = 0; q < quads; q++) {
      quad_float lod = clamp_lod(lookup, quad_lod(lookup, q), q);
      quad_float level = level_for(lookup, lod);
      quad_int first = quad_floor(level);
      quad_float weight = level - quad_to_float(first);
      quad_store(choice->level, q, (quad_float)first);
      quad_store(choice->next_weight, q, weight);
      minified |= (uint64_t)quad_bits(lod > 0) << 4 * q;
      choice->mixed |= (uint64_t)quad_bits(weight > 0) << 4 * q;
   }

   choice->linear =
      (sampler->linear_minify ? minified : 0) | (sampler->linear_magnify ? ~minified : 0);
   if (sim_format_is_integer(&lookup->texture->surface.format))
      choice->linear = 0;
}

/* Filters each of `lanes` in its chosen level plus `step`. */
static bool
filter_groups(const sim_lookup *lookup, const level_choice *choice, uint64_t lanes, uint32_t step,
              sim_texels *result)
{
   for (bool first = true; lanes; first = false) {
      /* The first group is that of the last lane, so that it fills every quad of the result. */
      unsigned leader = util_log2(lanes), quads = leader / 4 + 1;
      uint32_t level = choice->level[leader];
      bool linear = choice->linear >> leader & 1;
      uint64_t group = 0;
      for (unsigned q = 0; q < quads; q++)
         group |= (uint64_t)quad_bits((quad_word)quad_load(choice->level, q) == level) << 4 * q;
      group &= lanes & (linear ? choice->linear : ~choice->linear);
      lanes &= ~group;

      sim_texels part;
      if (!sim_filter_level(lookup, level + step, linear, group, first ? result : &part))
         return false;
      for (unsigned i = 0; i < 4 && !first; i++) {
         for (unsigned q = 0; q < quads; q++) {
            quad_float kept = quad_load(result->channels[i], q);
            quad_store(result->channels[i], q,
                       quad_select(quad_mask(group, q), quad_load(part.channels[i], q), kept));
         }
      }
   }
   return true;
}

static bool
filter_mips(const sim_lookup *lookup, unsigned quads, sim_texels *result)
{
   level_choice choice;
   choose_levels(lookup, quads, &choice);
   uint64_t mixed = choice.mixed & lookup->request->lanes;
   sim_texels next;
   if (!filter_groups(lookup, &choice, lookup->request->lanes, 0, result) ||
       !filter_groups(lookup, &choice, mixed, 1, &next))
      return false;

   sim_reduction reduction = lookup->sampler->reduction;
   for (unsigned q = 0; q < quad_count_for(mixed); q++) {
      quad_float weight = quad_load(choice.next_weight, q);
      for (unsigned i = 0; i < 4; i++) {
         quad_float a = quad_load(result->channels[i], q), b = quad_load(next.channels[i], q);
         quad_float both = reduction == SIM_REDUCE_AVERAGE ? a * (1 - weight) + b * weight
                           : reduction == SIM_REDUCE_MIN   ? quad_min(a, b)
                                                           : quad_max(a, b);
         quad_store(result->channels[i], q, quad_select(quad_mask(mixed, q), both, a));
      }
   }
   return true;
}

static bool
filter(const sim_lookup *lookup, unsigned quads, sim_texels *result)
{
   const sim_texture *texture = lookup->texture;
   const sim_sampler *sampler = lookup->sampler;
   if (texture->level_count > 1 || sampler->linear_minify != sampler->linear_magnify)
      return filter_mips(lookup, quads, result);

   bool linear = sampler->linear_minify && !sim_format_is_integer(&texture->surface.format);
   return sim_filter_level(lookup, 0, linear, lookup->request->lanes, result);
}

bool
sim_texture_sample(const sim_texture *texture, const sim_sampler *sampler,
                   const sim_sample_request *request, sim_texels *result)
{
   unsigned quads = quad_count_for(request->lanes);
   sim_lookup lookup;
   open_lookup(&lookup, texture, sampler, request, quads);
   if (request->gather)
      return filter(&lookup, quads, result);

   sim_texels components;
   if (!filter(&lookup, quads, &components))
      return false;
   sim_apply_swizzle(texture, &components, quads, result);
   return true;
}

void
sim_texture_query_lod(const sim_texture *texture, const sim_sampler *sampler,
                      const sim_sample_request *request, sim_texels *result)
{
   unsigned quads = quad_count_for(request->lanes);
   sim_lookup lookup;
   open_lookup(&lookup, texture, sampler, request, quads);
   for (unsigned q = 0; q < quads; q++) {
      quad_float lod = quad_lod(&lookup, q);
      quad_store(result->channels[0], q, level_for(&lookup, clamp_lod(&lookup, lod, q)));
      quad_store(result->channels[1], q, lod);
      quad_store(result->channels[2], q, quad_splat(0));
      quad_store(result->channels[3], q, quad_splat(0));
   }
}
