/* The driver's objects.
 *
 * A context records into one batch at a time. A batch holds a reference to all the memory and the
 * programs that it uses, until the screen's timeline shows that it has run. Memory is therefore in
 * use exactly if it has more references than its resource's.
 */
#pragma once

#include "gallium/drivers/tepui/tgal.h"
#include "hal/hal_meta.h"
#include "util/driver_options.h"

/* See tgal_batch.weight. */
#define TGAL_DRAW_WEIGHT 2048

typedef struct tgal_batch tgal_batch;
typedef struct tgal_variant tgal_variant;

typedef struct tgal_screen {
   pipe_screen base;
   hal_device *device;
   hal_timeline timeline;
   util_job_pool jobs;
   util_driver_options options;
   uint32_t compiler_flags;
   shader_binding bindings[2];
   shader_layout layout; /* of every program */
   atomic_uint_fast64_t last_batch_id;

   pthread_mutex_t lock;        /* guards the rest, and submission */
   uint64_t submitted;          /* the timeline's last point */
   tgal_batch *oldest, *newest; /* that have been submitted and not retired */
   tgal_batch *idle;
} tgal_screen;

/* It is a buffer object of its own, or else a block that the GPU cannot write. */
typedef struct tgal_memory {
   atomic_uint references;
   atomic_uint_fast64_t last_batch_id; /* that took a reference */
   hal_bo *bo;
   hal_block block;
   uint64_t address;
   uint8_t *map;
   bool gpu_writes; /* a batch may have a staged write to it */
} tgal_memory;

typedef struct tgal_resource {
   pipe_resource base;
   tgal_memory *memory;  /* a buffer's is replaced when it is renamed */
   uint32_t written_end; /* of a buffer: nothing can depend on the bytes from here on */
   hal_image image;
} tgal_resource;

/* A program compiled for one pipeline state. */
struct tgal_variant {
   tgal_variant *next;
   shader_graphics_state state;
   hal_shader vertex, fragment;
};

typedef struct tgal_program {
   pipe_program base;
   pipe_program_info info;
   atomic_uint_fast64_t last_batch_id;
   pthread_mutex_t lock; /* guards the list; a variant never changes */
   tgal_variant *variants;
   uint32_t words[]; /* both modules */
} tgal_program;

typedef struct tgal_pointers {
   void **data;
   uint32_t count, capacity;
} tgal_pointers;

struct tgal_batch {
   tgal_batch *next;
   uint64_t id;    /* new for each use */
   uint64_t point; /* on the timeline, once it is submitted */
   hal_cmd cmd;
   tgal_pointers memories, programs;
   uint64_t weight; /* about how many bytes it keeps from being reused */
};

typedef enum tgal_dirty {
   TGAL_DIRTY_VARIANT = 1 << 0,
   TGAL_DIRTY_CONSTANTS = 1 << 1,
   TGAL_DIRTY_TEXTURES = 1 << 2,
} tgal_dirty;

typedef struct tgal_context {
   pipe_context base;
   tgal_screen *screen;
   tgal_batch *batch; /* NULL until there is something to record */

   uint32_t dirty; /* tgal_dirty */
   pipe_framebuffer_state framebuffer;
   hal_clear pending_clear; /* of whole attachments; it becomes the next pass's load */
   pipe_blend_state blend;
   pipe_program *program;
   pipe_texture_state textures[PIPE_MAX_TEXTURES];
   pipe_vertex_element elements[PIPE_MAX_VERTEX_ELEMENTS];
   uint32_t num_textures, num_elements, constant_size;
   hal_draw_state state;
   shader_root root;
   uint8_t constants[PIPE_MAX_CONSTANT_BYTES]; /* if they do not fit in the root */
} tgal_context;

static inline tgal_resource *
tgal_resource_of(pipe_resource *resource)
{
   return (tgal_resource *)resource;
}

static inline bool
tgal_out_of_memory(util_error *error)
{
   return util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
}

/* Keeps the first error for the front end. Returns false. */
static inline bool
tgal_fail(tgal_context *context, const util_error *error)
{
   if (context->base.error.kind == UTIL_OK)
      context->base.error = *error;
   return false;
}

/* tgal_batch.c */
/* The stream of the current batch, which is started if need be; NULL on failure. */
hal_cmd *tgal_stream(tgal_context *context);
/* For a context that has a batch. A failure fails its stream. */
void tgal_use_memory(tgal_context *context, tgal_memory *memory);
void tgal_use_program(tgal_context *context, tgal_program *program);
/* Submits the batch if it has grown large. */
void tgal_add_weight(tgal_context *context, uint64_t weight);
void tgal_flush(pipe_context *pipe, pipe_fence **fence);
/* Flushes, and waits for all that any context has submitted. */
bool tgal_finish(tgal_context *context);
/* Lets go of what finished batches hold. */
void tgal_retire(tgal_screen *screen);
void tgal_destroy_batches(tgal_screen *screen);
bool tgal_fence_wait(pipe_screen *screen, pipe_fence *fence, uint64_t timeout);
void tgal_fence_destroy(pipe_screen *screen, pipe_fence *fence);

/* tgal_resource.c */
tgal_memory *tgal_buffer_memory_create(tgal_screen *screen, uint32_t size, util_error *error);
void tgal_memory_release(tgal_screen *screen, tgal_memory *memory);
pipe_resource *tgal_resource_create(pipe_screen *screen, const pipe_resource_info *info,
                                    util_error *error);
void tgal_resource_destroy(pipe_resource *resource);

/* tgal_transfer.c */
bool tgal_transfer_map(pipe_context *pipe, pipe_transfer *transfer);
void tgal_transfer_unmap(pipe_context *pipe, pipe_transfer *transfer);
void tgal_blit(pipe_context *pipe, const pipe_blit_info *info);

/* tgal_program.c */
void tgal_init_layout(tgal_screen *screen);
pipe_program *tgal_program_create(pipe_screen *screen, const pipe_program_info *info,
                                  util_error *error);
void tgal_program_destroy(pipe_program *program);
/* Finds or compiles it. NULL on failure. */
const tgal_variant *tgal_program_variant(tgal_program *program, const shader_graphics_state *state,
                                         util_error *error);

/* tgal_pass.c */
/* Each returns the stream, inside the framebuffer's pass or outside any; NULL on failure. */
hal_cmd *tgal_enter_pass(tgal_context *context);
hal_cmd *tgal_leave_pass(tgal_context *context);
void tgal_set_framebuffer(pipe_context *pipe, const pipe_framebuffer_state *state);
void tgal_clear(pipe_context *pipe, const pipe_clear_info *info);

/* tgal_draw.c */
void tgal_draw(pipe_context *pipe, const pipe_draw_info *info);
/* Copies a range of host memory into the batch. */
hal_buffer_range tgal_upload_range(tgal_context *context, const pipe_buffer_range *range);

/* tgal_context.c */
pipe_context *tgal_context_create(pipe_screen *screen, util_error *error);
