/* What the rasteriser hands to a vendor: quads of one primitive, and the means to interpolate.
 *
 * Clipping never makes new varyings. A piece of a clipped primitive still points at the vertices
 * that the shader wrote, and its barycentrics refer to those:
 *
 *    value = v[0] + i * (v[1] - v[0]) + j * (v[2] - v[0])
 *
 * A line has v[2] = v[0] and j = 0. A point has three equal vertices, and its i and j are the point
 * coordinates, from (0, 0) at the top left: so the values (0, 1, 0) give s, and (0, 0, 1) give t.
 *
 * Lanes 4n to 4n + 3 are quad n: top left, top right, bottom left, bottom right. Arrays of lanes
 * hold floats as 32-bit words, so that a register can be passed as it is.
 */
#pragma once

#include "sim/gfx/surface.h"

#define SIM_MAX_QUADS (SIM_MAX_LANES / 4)
#define SIM_MAX_DISTANCES 8

typedef struct sim_vertex {
   float position[4];
   float point_size;
   uint32_t layer, viewport;
   float distances[SIM_MAX_DISTANCES];
   uint32_t varyings[]; /* in any order that the vendor likes */
} sim_vertex;

/* a * x + b * y + c, in window coordinates. */
typedef struct sim_plane {
   double a, b, c;
} sim_plane;

typedef enum sim_shape {
   SIM_SHAPE_POINT,
   SIM_SHAPE_LINE,
   SIM_SHAPE_POLYGON
} sim_shape;

typedef struct sim_primitive {
   const sim_vertex *vertices[3];
   const sim_vertex *provoking;
   sim_shape shape;
   bool front_facing; /* points and lines are, unless they are a polygon's */
   uint32_t id;       /* from 0 in each instance */
   uint32_t layer, viewport;
   float min_depth, max_depth; /* the viewport's */

   sim_plane depth; /* with the bias, not clamped */
   sim_plane inverse_w;
   sim_plane perspective[2]; /* i / w and j / w */
   sim_plane linear[2];      /* i and j without perspective */
} sim_primitive;

/* The plane of a value with these `values` at the three vertices. With `perspective` it is that of
 * value / w, to be divided by `inverse_w`.
 */
sim_plane sim_primitive_plane(const sim_primitive *primitive, const float values[3],
                              bool perspective);

/* No two quads of a batch overlap, all are in one tile, and each starts with a covered sample. */
typedef struct sim_fragments {
   const sim_primitive *primitive;
   uint32_t quad_count;
   uint16_t x[SIM_MAX_QUADS], y[SIM_MAX_QUADS]; /* each quad's top left pixel; even */

   uint8_t coverage[SIM_MAX_LANES]; /* a bit for each live sample; 0 in a helper lane */
   uint8_t
      rasterized[SIM_MAX_LANES]; /* the samples inside the primitive, before any mask or test */

   uint32_t samples;
   uint32_t sample; /* with per_sample, the only one in `coverage`; otherwise 0 */
   uint8_t sample_positions[SIM_MAX_SAMPLES][2];
} sim_fragments;

/* The lanes with a live sample. */
uint64_t sim_fragments_lanes(const sim_fragments *fragments);
/* The number of live samples, for occlusion queries. */
uint32_t sim_fragments_count(const sim_fragments *fragments);

/* Kills every lane that is not in `lanes`. */
void sim_fragments_keep(sim_fragments *fragments, uint64_t lanes);
/* Kills the samples that are not in each lane's integer mask. */
void sim_fragments_mask(sim_fragments *fragments, const uint32_t *masks);
void sim_fragments_alpha_to_coverage(sim_fragments *fragments, const uint32_t *alpha);
/* Drops the quads that have no live sample, as after an early test. Returns how many are left. */
uint32_t sim_fragments_compact(sim_fragments *fragments);

typedef enum sim_location {
   SIM_AT_CENTRE,
   SIM_AT_CENTROID, /* the centre if all samples or none are inside, otherwise the first inside */
   SIM_AT_SAMPLE,   /* sim_fragments::sample */
} sim_location;

/* Where in its pixel each lane is evaluated, from the pixel's corner. A vendor may fill this
 * itself, to interpolate at an offset.
 */
typedef struct sim_positions {
   float x[SIM_MAX_LANES], y[SIM_MAX_LANES];
} sim_positions;

void sim_fragments_positions(const sim_fragments *fragments, sim_location location,
                             sim_positions *positions);

/* These write 4 * quad_count floats, helper lanes included. NULL `positions` are the centres. */
void sim_fragments_evaluate(const sim_fragments *fragments, const sim_plane *plane,
                            const sim_positions *positions, uint32_t *values);
void sim_fragments_barycentrics(const sim_fragments *fragments, bool perspective,
                                const sim_positions *positions, uint32_t *i, uint32_t *j);
/* Clamped to the viewport's range. */
void sim_fragments_depth(const sim_fragments *fragments, const sim_positions *positions,
                         uint32_t *depth);
