/* Texture, writer and sampler descriptors, and where the texels of an image lie. */
#pragma once

#include "asahi/sim/instruction.h"
#include "sim/gfx/texture.h"

/* Of a descriptor, and of an instruction that uses one. */
typedef enum agxsim_dimension {
   DIM_1D,
   DIM_1D_ARRAY,
   DIM_2D,
   DIM_2D_ARRAY,
   DIM_2D_MS,
   DIM_3D,
   DIM_CUBE,
   DIM_CUBE_ARRAY,
   DIM_2D_MS_ARRAY,
} agxsim_dimension;

typedef struct agxsim_image {
   uint8_t descriptor[AGXSIM_DESCRIPTOR_BYTES];
   bool is_writer; /* the pixel back end's form of descriptor */
   bool is_null;
   agxsim_dimension dimension;
   uint8_t sources[4]; /* of a writer: the channel that each of the format's components takes */
   uint64_t launch;    /* in which it was decoded; memory may be mapped otherwise in another */
   sim_texture texture;
} agxsim_image;

/* Morton tiles, made when first needed: by the sizes of a sample and of a pixel, by the tile's
 * height, and by whether it is twice as wide.
 */
typedef struct agxsim_tilings {
   struct {
      bool is_made;
      sim_tiling tiling;
   } of[5][3][8][2];
} agxsim_tilings;

typedef struct agxsim_extent {
   uint32_t width, height, depth; /* the depth is 1 unless it shrinks with the level */
   bool is_mipmapped, has_whole_pages;
} agxsim_extent;

/* Fills in every level of a tiled surface, whose format and samples are set. */
void agxsim_lay_out(agxsim_tilings *tilings, agxsim_extent extent, sim_surface *surface);

/* The result lasts until the worker's next call. */
const agxsim_image *agxsim_find_image(agxsim_wave *wave,
                                      const uint8_t descriptor[AGXSIM_DESCRIPTOR_BYTES],
                                      bool is_writer);

/* `one` is that of the texture's format, for the border. */
sim_sampler agxsim_decode_sampler(agxsim_wave *wave, uint64_t descriptor, uint32_t one);

/* The descriptor that an instruction names, in a lane: src[0] is a heap, if `op` says so, and
 * src[1] an offset into that or the number of a state register.
 */
const agxsim_image *agxsim_image_of(agxsim_wave *wave, const agxsim_instr *instr, unsigned lane,
                                    bool is_writer);
