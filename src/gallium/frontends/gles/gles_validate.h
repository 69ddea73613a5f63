/* From OpenGL's state to Gallium's. */
#pragma once

#include "gallium/frontends/gles/gles_context.h"

/* These give Gallium's name for OpenGL's, or GLES_NO_SUCH. */
#define GLES_NO_SUCH (-1)
int gles_blend_factor(GLenum factor);
int gles_blend_op(GLenum equation);
int gles_stencil_op(GLenum op);

/* Brings gl->target and the pipe's framebuffer up to date. Reports an incomplete framebuffer. */
bool gles_validate_target(gles_context *gl);

/* Does the same for all state but the vertices. False if nothing is to be drawn. */
bool gles_validate(gles_context *gl);

/* The part of a box that lies in [0, width) x [0, height). It may be empty. */
pipe_rect gles_clip_box(const GLint box[4], uint32_t width, uint32_t height);

/* These go by gl->target. */
pipe_rect gles_scissored_area(const gles_context *gl);
uint8_t gles_color_write_mask(const gles_context *gl);
