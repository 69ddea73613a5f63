/* The texture unit: filtering, fetches and stores for a whole wave, by Vulkan's equations.
 *
 * Operands are arrays of 32-bit words with one word for each lane, so that a register can be passed
 * as it is. They hold floats or integers as stated; a NULL operand reads as zero. Lanes 4n to
 * 4n + 3 form a quad: top left, top right, bottom left, bottom right. Arrays must be readable to
 * the end of the last quad that has an active lane.
 *
 * Functions that return bool fail if an active lane reached beyond the surface's mapped memory.
 */
#pragma once

#include "sim/gfx/texels.h"

typedef enum sim_dimension {
   SIM_1D,
   SIM_2D,
   SIM_3D,
   SIM_CUBE
} sim_dimension;

typedef struct sim_texture {
   sim_surface surface;
   sim_dimension dimension;
   uint32_t first_level, level_count; /* the view, within surface.levels; counts are at least 1 */
   uint32_t first_layer, layer_count; /* a cube has six; a 3D texture takes no count */
   float min_lod;                     /* the view's clamp, counted from first_level */
   sim_swizzle swizzle[4];            /* result[i] is the format's component swizzle[i] */
} sim_texture;

typedef enum sim_wrap {
   SIM_WRAP_REPEAT,
   SIM_WRAP_MIRROR,
   SIM_WRAP_EDGE,
   SIM_WRAP_BORDER,
   SIM_WRAP_HALF_BORDER, /* GL_CLAMP */
   SIM_WRAP_MIRROR_ONCE_EDGE,
   SIM_WRAP_MIRROR_ONCE_BORDER,
} sim_wrap;

typedef enum sim_mip_filter {
   SIM_MIP_NONE,
   SIM_MIP_NEAREST,
   SIM_MIP_LINEAR
} sim_mip_filter;
typedef enum sim_reduction {
   SIM_REDUCE_AVERAGE,
   SIM_REDUCE_MIN,
   SIM_REDUCE_MAX
} sim_reduction;

/* Filtering is always isotropic. */
typedef struct sim_sampler {
   bool linear_magnify, linear_minify;
   sim_mip_filter mip_filter;
   sim_reduction reduction;
   sim_wrap wrap[3];
   bool unnormalized;
   bool seamless_cube; /* then a cube ignores `wrap` */
   float lod_bias, min_lod, max_lod;
   sim_compare compare; /* passes if `reference` compares so with the texel */
   /* Stands in for the format's components, before the swizzle. Absent ones stay (0, 0, 0, 1). */
   uint32_t border[4];
} sim_sampler;

typedef enum sim_lod_mode {
   SIM_LOD_IMPLICIT,  /* from the coordinates of the whole quad; `lod` is a bias */
   SIM_LOD_EXPLICIT,  /* `lod`; the sampler's bias is still added */
   SIM_LOD_GRADIENTS, /* from `ddx` and `ddy`; `lod` is a bias */
} sim_lod_mode;

typedef struct sim_sample_request {
   uint64_t lanes;
   const uint32_t *coords[3]; /* floats; for a cube, a direction */
   const uint32_t *layer;     /* float, rounded and clamped here; for a cube array, the cube */
   /* A cube's coords are instead s and t, from 0 to 1, and the face as a float from 0 to 5. Its
    * gradients are then those of s and t.
    */
   bool face_coords;

   sim_lod_mode lod_mode;
   const uint32_t *lod;             /* float */
   const uint32_t *min_lod;         /* float; NULL for no clamp */
   const uint32_t *ddx[3], *ddy[3]; /* floats */
   const uint32_t *offsets[3];      /* signed integers, in texels */
   const uint32_t *reference;       /* float; NULL for no comparison, whose result is component 0 */

   /* Returns result channel `gather_channel` of the four texels, in Vulkan's order, from the level
    * nearest to the level of detail.
    */
   bool gather;
   uint8_t gather_channel;
} sim_sample_request;

/* Results are floats, or integers for an integer format. Inactive lanes may get any value. */
bool sim_texture_sample(const sim_texture *texture, const sim_sampler *sampler,
                        const sim_sample_request *request, sim_texels *result);

/* Channel 0 is the level that would be read, and channel 1 the level of detail before clamping. */
void sim_texture_query_lod(const sim_texture *texture, const sim_sampler *sampler,
                           const sim_sample_request *request, sim_texels *result);

/* Integers, counted within the view. z is the slice, the layer, or 6 * cube + face. */
typedef struct sim_texel_request {
   uint64_t lanes;
   const uint32_t *x, *y, *z, *level, *sample;
} sim_texel_request;

/* A texel outside the view reads as zero in every component that the format has. */
bool sim_texture_fetch(const sim_texture *texture, const sim_texel_request *request,
                       sim_texels *result);

/* Undoes the swizzle: channel i goes to component swizzle[i]. Texels outside the view are dropped,
 * and lanes write in order. The format is not a compressed one.
 */
bool sim_texture_store(const sim_texture *texture, const sim_texel_request *request,
                       const uint32_t *const channels[4]);

/* For atomics: each lane's element, or NULL if it is inactive or outside the view. */
bool sim_texture_locate(const sim_texture *texture, const sim_texel_request *request,
                        uint8_t *elements[SIM_MAX_LANES]);
