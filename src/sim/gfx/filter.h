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
   uint32_t layer[SIM_MAX_LANES]; /* in the surface; of a cube, that of its first face */
   uint32_t face[SIM_MAX_LANES];
} sim_lookup;

/* Filters or gathers within one level of the view. The result has the format's components, or for a
 * gather the four texels, and is valid in `lanes` only.
 */
bool sim_filter_level(const sim_lookup *lookup, uint32_t level, bool linear, uint64_t lanes,
                      sim_texels *result);

/* Texel coordinates within a level; z is a slice, or a layer of the surface. */
typedef struct sim_texel_coords {
   const uint32_t *x, *y, *z;
} sim_texel_coords;

/* Reads the components of `lanes`. The other lanes of their quads get those of a zeroed texel. */
bool sim_read_level(const sim_surface *surface, const sim_level *level, sim_texel_coords at,
                    uint64_t lanes, unsigned quads, sim_texels *components);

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
