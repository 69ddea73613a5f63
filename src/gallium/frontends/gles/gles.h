/* OpenGL ES as a window-system binding such as EGL sees it. */
#pragma once

#include "gallium/include/pipe_context.h"

typedef struct gles_context gles_context;

/* What a window or pbuffer offers as framebuffer 0. Its owner keeps it alive while it is current.
 * Row 0 is the bottom one.
 */
typedef struct gles_drawable {
   uint32_t width, height;
   pipe_resource *color;         /* 8 bits a channel, RGBA or BGRA; NULL if a size is 0 */
   pipe_resource *depth_stencil; /* or NULL */
   /* What the application is told. It cannot see an aspect or an alpha channel with no bits. */
   uint8_t alpha_bits, depth_bits, stencil_bits;
   /* Called before the first command that draws to it after gles_drawable_changed, and perhaps at
    * other times. It may give the drawable other resources.
    */
   void (*will_draw)(void *owner);
   void *owner;
} gles_drawable;

typedef struct gles_context_info {
   gles_context *share; /* of the same screen, or NULL */
   bool debug;
} gles_context_info;

/* The context is OpenGL ES 2.0. Returns NULL on failure. */
gles_context *gles_context_create(pipe_screen *screen, const gles_context_info *info,
                                  util_error *error);
/* No thread has it current. */
void gles_context_destroy(gles_context *gl);

/* Flushes the calling thread's context, and replaces it. `gl` may be NULL, and so may both
 * drawables.
 */
void gles_make_current(gles_context *gl, const gles_drawable *draw, const gles_drawable *read);

/* To be called when a current drawable has been shown, or given other resources. */
void gles_drawable_changed(gles_context *gl);

/* For presenting, flushing and fences. Its state belongs to the front end. */
pipe_context *gles_context_pipe(gles_context *gl);

typedef void (*gles_function)(void);

/* A function that acts on the calling thread's context, or NULL for a name that we lack. */
gles_function gles_get_proc_address(const char *name);
