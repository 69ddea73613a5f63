/* A context is a stream of work on a screen, used by one thread at a time.
 *
 * Calls take effect in order: the driver finds the hazards between them, and batches what it can.
 * Contexts that share a buffer take turns in all their calls.
 * Another context sees their results once they are flushed, and it has set the resource again.
 *
 * The front end has checked every argument. Calls that return nothing can still run out of memory,
 * fail to compile or lose the device: the driver then drops the work, and fills `error` unless it
 * holds one already. The front end reports that and clears it.
 */
#pragma once

#include "gallium/include/pipe_screen.h"

typedef enum pipe_aspect {
   PIPE_ASPECT_COLOR,
   PIPE_ASPECT_DEPTH,
   PIPE_ASPECT_STENCIL,
} pipe_aspect;

typedef enum pipe_map_flags {
   PIPE_MAP_READ = 1 << 0,
   PIPE_MAP_WRITE = 1 << 1,
   /* These let a write go ahead while earlier work still uses the resource. */
   PIPE_MAP_DISCARD_RANGE = 1 << 2,    /* the mapped part need not be kept: it can be staged */
   PIPE_MAP_DISCARD_RESOURCE = 1 << 3, /* nothing need be kept: a buffer can be renamed */
   PIPE_MAP_UNSYNCHRONIZED = 1 << 4,   /* that work does not use what will be written */
} pipe_map_flags;

/* Host access to part of a resource with one sample. A texture is mapped either to READ, or to
 * WRITE with DISCARD_RANGE, and is unmapped before any other call. Any context may unmap a buffer.
 */
typedef struct pipe_transfer {
   pipe_surface surface;
   pipe_rect rect;     /* not empty; for a buffer, x and width are in bytes */
   pipe_aspect aspect; /* of a texture: depth is 16 bits or a float, and stencil is a byte */
   uint32_t flags;     /* pipe_map_flags */

   /* The driver fills in the rest. */
   uint8_t *data;
   size_t stride; /* between rows, in bytes */
   void *driver;
} pipe_transfer;

/* Ignores all state but the framebuffer, which has each aspect that is to be written. */
typedef struct pipe_clear_info {
   pipe_rect rect;                   /* not empty, and inside the framebuffer */
   uint8_t color_mask, stencil_mask; /* the channels and the bits to write */
   bool clears_depth;
   float color[4], depth;
   uint8_t stencil;
} pipe_clear_info;

/* Ignores all state. With equal formats, sizes and samples it copies the bits of every aspect.
 * Otherwise both are colour targets, and it converts, and either scales or resolves to one sample.
 * The surfaces may be of one resource, but are not the same one.
 */
typedef struct pipe_blit_info {
   pipe_surface dst, src;
   pipe_rect dst_rect, src_rect; /* not empty, and inside their surfaces */
   bool linear;
} pipe_blit_info;

struct pipe_context {
   pipe_screen *screen;
   util_error error;

   /* Flushes, and waits for the work. */
   void (*destroy)(pipe_context *pipe);

   /* The front end calls these only when something may have changed, and each before it draws. */
   void (*set_framebuffer)(pipe_context *pipe, const pipe_framebuffer_state *state);
   void (*set_viewport)(pipe_context *pipe, const pipe_viewport_state *state);
   void (*set_rasterizer)(pipe_context *pipe, const pipe_rasterizer_state *state);
   void (*set_depth_stencil)(pipe_context *pipe, const pipe_depth_stencil_state *state);
   void (*set_blend)(pipe_context *pipe, const pipe_blend_state *state);
   void (*set_program)(pipe_context *pipe, pipe_program *program);
   /* As many bytes and textures as the program has, which may be none. Every view has a resource.
    */
   void (*set_constants)(pipe_context *pipe, const void *data, uint32_t size);
   void (*set_textures)(pipe_context *pipe, const pipe_texture_state *textures, uint32_t count);
   /* Element i feeds location i. Elements in host memory are set just before each draw. */
   void (*set_vertex_elements)(pipe_context *pipe, const pipe_vertex_element *elements,
                               uint32_t count);

   void (*draw)(pipe_context *pipe, const pipe_draw_info *info);
   void (*clear)(pipe_context *pipe, const pipe_clear_info *info);
   void (*blit)(pipe_context *pipe, const pipe_blit_info *info);

   /* False, with `error` set, on failure. The caller keeps the resource alive until it unmaps. */
   bool (*transfer_map)(pipe_context *pipe, pipe_transfer *transfer);
   void (*transfer_unmap)(pipe_context *pipe, pipe_transfer *transfer);

   /* Submits what has been batched. If `fence` is not NULL, it receives a fence for all of the
    * context's work so far, or NULL on failure.
    */
   void (*flush)(pipe_context *pipe, pipe_fence **fence);
};
