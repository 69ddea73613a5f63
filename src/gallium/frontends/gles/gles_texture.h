/* Textures.
 *
 * An application gives images one at a time, and they need not fit together until they are
 * sampled. So a texture guesses its resource from level 0. An image that does not fit in it lives
 * in a resource of its own, or stays in an earlier guess, and is moved once the texture is
 * complete.
 */
#pragma once

#include "gallium/frontends/gles/gles_format.h"

#define GLES_MAX_LEVELS 15
#define GLES_CUBE_FACES 6

struct gles_texture {
   gles_object object;
   gles_texture_target target; /* once it exists */
   GLenum min_filter, mag_filter, wrap[2];
   gles_image images[GLES_CUBE_FACES][GLES_MAX_LEVELS];
   pipe_resource *resource;

   /* What sampling it takes, if `is_prepared`. An incomplete texture has no resource here. */
   bool is_prepared;
   pipe_texture_state prepared;
};

extern const gles_object_kind gles_texture_kind;

static inline unsigned
gles_texture_faces(const gles_texture *texture)
{
   return texture->target == GLES_TEXTURE_CUBE ? GLES_CUBE_FACES : 1;
}

static inline uint32_t
gles_minify(uint32_t size, unsigned level)
{
   return MAX2(size >> level, 1);
}

/* How many levels there are, down to 1 x 1, of an image that is not empty. */
static inline unsigned
gles_image_levels(const gles_image *image)
{
   return util_log2(MAX2(image->width, image->height)) + 1;
}

/* The texture that a binding point names, or else an error. */
gles_texture *gles_bound_texture(gles_context *gl, GLenum target);

/* Reads the name of a 2D texture or a cube face, or reports an error. */
bool gles_parse_image_target(gles_context *gl, GLenum name, gles_texture_target *target,
                             unsigned *face);
bool gles_check_level(gles_context *gl, GLint level);

/* Gives an image a format, a size and undefined contents. */
bool gles_texture_define(gles_context *gl, gles_texture *texture, unsigned face, unsigned level,
                         const gles_format *format, uint32_t width, uint32_t height);

/* Whether the first levels of all faces fit together. */
bool gles_texture_is_complete(const gles_texture *texture, unsigned levels);

/* Makes the resource hold `levels` levels, and moves the first `filled` into it. Those must be
 * complete.
 */
bool gles_texture_gather(gles_context *gl, gles_texture *texture, unsigned levels, unsigned filled);

/* An incomplete texture is sampled as opaque black. */
bool gles_texture_prepare(gles_context *gl, gles_texture *texture, pipe_texture_state *state);
