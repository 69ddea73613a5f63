/* The formats of images, and of the pixels that applications hand over. */
#pragma once

#include "gallium/frontends/gles/gles_context.h"

/* Colours of eight bits or fewer are all stored in eight, and three channels in four. */
typedef struct gles_format {
   GLenum base; /* such as GL_RGB */
   GLenum type; /* of the pixels that are nearest to what is stored */
   util_format storage;
   uint8_t depth_bits, stencil_bits;
} gles_format;

/* Both return NULL if there is none. */
const gles_format *gles_texture_format(GLenum format, GLenum type);
const gles_format *gles_renderbuffer_format(GLenum internal_format);

/* Of a texture's internal format, which may have a size; or 0 if it is none. */
GLenum gles_base_format(GLenum internal_format);
/* Whether pixels of this type may specify an image of that internal format. */
bool gles_type_suits(GLenum internal_format, GLenum type);

bool gles_is_pixel_format(GLenum format);
bool gles_is_pixel_type(GLenum type);

/* As a colour attachment. They are all 0 if it cannot be one. */
void gles_format_color_bits(const gles_format *format, uint8_t bits[4]);
void gles_format_swizzle(const gles_format *format, uint8_t swizzle[4]);

/* One level of one face of a texture, or a renderbuffer. */
typedef struct gles_image {
   const gles_format *format; /* NULL until it is specified */
   uint32_t width, height;
   pipe_surface surface; /* holds a reference; there is none while a size is 0 */
} gles_image;

/* Rows in host memory. */
typedef struct gles_pixels {
   const uint8_t *data;
   size_t stride;
   GLenum type;
} gles_pixels;

/* Applies the unpacking state to what the application passed. */
gles_pixels gles_unpack(const gles_state *state, const gles_format *format, GLenum type,
                        uint32_t width, const void *data);

/* The pixels have the image's base format. */
void gles_image_write(gles_context *gl, const gles_image *image, pipe_rect rect,
                      const gles_pixels *pixels);
