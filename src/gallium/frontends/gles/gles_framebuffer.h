/* Framebuffer objects and renderbuffers. */
#pragma once

#include "gallium/frontends/gles/gles_texture.h"

struct gles_renderbuffer {
   gles_object object;
   GLenum internal_format;
   gles_image image;
};

typedef enum gles_attachment_point {
   GLES_ATTACHMENT_COLOR,
   GLES_ATTACHMENT_DEPTH,
   GLES_ATTACHMENT_STENCIL,
   GLES_ATTACHMENT_POINTS,
} gles_attachment_point;

typedef struct gles_attachment {
   gles_object *object; /* a texture or a renderbuffer, or NULL */
   const gles_image *image;
   unsigned face, level;
} gles_attachment;

struct gles_framebuffer {
   gles_object object;
   gles_attachment attachments[GLES_ATTACHMENT_POINTS];
};

/* Describes the bound framebuffer, or else the drawable. The target holds no references. */
void gles_find_target(const gles_context *gl, const gles_drawable *drawable, gles_target *target);
/* These report a target that is incomplete; the second also one without colour. */
bool gles_check_target(gles_context *gl, const gles_target *target);
bool gles_find_read_target(gles_context *gl, gles_target *target);

/* Removes a texture or a renderbuffer from the bound framebuffer. */
void gles_detach(gles_context *gl, const void *object);

/* Reads a rectangle, which is inside the target and not empty, as four bytes a pixel. */
bool gles_read_rgba(gles_context *gl, const gles_target *target, pipe_rect rect, uint8_t *out,
                    size_t stride);
