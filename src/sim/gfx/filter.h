/* What the parts of the texture unit share. sample.c chooses levels and mixes them, filter.c
 * filters within one level, cube.c knows the faces, and fetch.c reads single texels.
 */
#pragma once

#include "sim/gfx/texture.h"

#define SIM_CUBE_FACES 6

/* A request's coordinates, after those of a cube have become s, t and a face. */
typedef struct sim_lookup {
   const sim_texture *texture;
   const sim_sampler *sampler;
   const sim_sample_request *request;
   unsigned axes; /* that are filtered */
   float coords[3][SIM_MAX_LANES];
   uint32_t layer[SIM_MAX_LANES]; /* in the surface; of a cube, that of the face */
   uint32_t face[SIM_MAX_LANES];
} sim_lookup;

/* Filters or gathers within one level of the view. The result has the format's components, or for a
 * gather the four texels, and is valid in `lanes` only.
 */
bool sim_filter_level(const sim_lookup *lookup, uint32_t level, bool linear, uint64_t lanes,
                      sim_texels *result);

/* The rows or the columns of each lane's element, which taps share. */
typedef struct sim_lane_parts {
   sim_address_part lanes[SIM_MAX_LANES];
} sim_lane_parts;

/* These take texel coordinates, which may be out of range. z is a slice, or a layer of the
 * surface.
 */
void sim_find_columns(const sim_surface *surface, const sim_level *level, const uint32_t *x,
                      unsigned quads, sim_lane_parts *columns);
void sim_find_rows(const sim_surface *surface, const sim_level *level, const uint32_t *y,
                   const uint32_t *z, unsigned quads, sim_lane_parts *rows);

typedef struct sim_tap {
   const uint32_t *x, *y;
   const sim_lane_parts *columns, *rows;
} sim_tap;

/* These read `lanes`, and give the other lanes of their quads a zeroed element. The first takes
 * only elements of four bytes.
 */
bool sim_read_words(const sim_surface *surface, sim_tap tap, uint64_t lanes, unsigned quads,
                    uint32_t *words);
bool sim_read_tap(const sim_surface *surface, sim_tap tap, uint64_t lanes, unsigned quads,
                  sim_texels *components);

void sim_apply_swizzle(const sim_texture *texture, const sim_texels *components, unsigned quads,
                       sim_texels *result);

/* A direction as one face sees it: s and t run from -major to major across the face. */
typedef struct sim_face_vector {
   float s, t, major;
} sim_face_vector;

unsigned sim_cube_face(const float direction[3]);
sim_face_vector sim_cube_project(unsigned face, const float direction[3]);
void sim_cube_direction(unsigned face, sim_face_vector vector, float direction[3]);

/* Moves a texel that lies just beyond an edge of its face onto the neighbouring face. */
void sim_cube_cross_edge(uint32_t size, uint32_t *face, uint32_t *x, uint32_t *y);
