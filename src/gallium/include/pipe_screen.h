/* A screen is one GPU as an API front end sees it. Any thread may call it. */
#pragma once

#include "gallium/include/pipe_state.h"
#include "util/disk_cache.h"
#include "util/error.h"

typedef struct pipe_context pipe_context;
typedef struct pipe_fence pipe_fence;

typedef struct pipe_caps {
   uint32_t max_texture_size; /* also of cube faces, framebuffers and viewports */
   uint32_t max_vertex_stride;
   uint32_t subpixel_bits;
   float max_point_size, max_line_width;
} pipe_caps;

struct pipe_screen {
   const char *name; /* of the GPU */
   pipe_caps caps;
   util_disk_cache *disk_cache; /* or NULL; front ends may keep their own results in it */

   /* All that was made from the screen is gone by then. */
   void (*destroy)(pipe_screen *screen);
   bool wants_positions; /* modules should have line numbers */

   /* Whether a format serves all of `bind`, a set of pipe_bind. */
   bool (*supports_format)(pipe_screen *screen, util_format format, uint32_t samples,
                           uint32_t bind);

   /* These return NULL on failure. A resource or program starts with one reference. */
   pipe_context *(*context_create)(pipe_screen *screen, util_error *error);
   pipe_resource *(*resource_create)(pipe_screen *screen, const pipe_resource_info *info,
                                     util_error *error);
   /* Copies the modules. */
   pipe_program *(*program_create)(pipe_screen *screen, const pipe_program_info *info,
                                   util_error *error);

   /* Only pipe_resource_assign and pipe_program_assign call these. */
   void (*resource_destroy)(pipe_resource *resource);
   void (*program_destroy)(pipe_program *program);

   /* False if `timeout` nanoseconds pass first. Work that was lost counts as done. */
   bool (*fence_wait)(pipe_screen *screen, pipe_fence *fence, uint64_t timeout);
   void (*fence_destroy)(pipe_screen *screen, pipe_fence *fence);
};

/* Makes *holder refer to `resource`, and lets go of what it referred to. Either may be NULL. */
static inline void
pipe_resource_assign(pipe_resource **holder, pipe_resource *resource)
{
   pipe_resource *old = *holder;
   if (old == resource)
      return;
   if (resource)
      atomic_fetch_add(&resource->references, 1);
   *holder = resource;
   if (old && atomic_fetch_sub(&old->references, 1) == 1)
      old->screen->resource_destroy(old);
}

static inline void
pipe_program_assign(pipe_program **holder, pipe_program *program)
{
   pipe_program *old = *holder;
   if (old == program)
      return;
   if (program)
      atomic_fetch_add(&program->references, 1);
   *holder = program;
   if (old && atomic_fetch_sub(&old->references, 1) == 1)
      old->screen->program_destroy(old);
}
