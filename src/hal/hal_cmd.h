/* Recording commands. A stream belongs to one thread at a time.
 *
 * Recording calls return nothing: the first failure is kept, and hal_cmd_end reports it. Memory
 * that a transfer, a pass, a write or a timestamp changes is up to date before the next command
 * starts. Dispatches overlap all that follows them, up to a barrier.
 */
#pragma once

#include "hal/hal_draw.h"

typedef struct hal_chunk hal_chunk;

/* Memory of one heap that lives until the stream is reset. */
typedef struct hal_chunks {
   hal_chunk *newest;
   uint64_t used; /* of the newest */
} hal_chunks;

typedef struct hal_late_write hal_late_write;

struct hal_cmd {
   hal_device *device;
   util_error error;

   /* The vendor's commands, in host memory until the stream ends. */
   uint32_t *words;
   size_t num_words, capacity;

   hal_chunks chunks[HAL_HEAP_COUNT];

   const hal_shader *compute_shader; /* the one that the hardware is set up for, or NULL */
   uint32_t scratch_size; /* the most that a shader needs, where the kernel has to be told */

   bool in_pass;
   hal_pass pass;
   hal_draw_state drawn; /* what the hardware is set up for, if `has_drawn` */
   bool has_drawn;
   uint64_t vertex_table;       /* the descriptors of drawn.vertex_buffers */
   uint64_t occlusion_query;    /* the active one, or 0 */
   hal_late_write *late_writes; /* that wait for the end of the pass */
   size_t num_late_writes, late_write_capacity;

   uint64_t vendor[64]; /* the back end's own, zeroed when the stream is reset */

   /* Where the GPU starts, once the stream has ended. An empty stream has no words. */
   uint64_t entry_address;
   uint32_t entry_words;
};

void hal_cmd_init(hal_cmd *cmd, hal_device *device);
/* Empties the stream and keeps some of its memory. */
void hal_cmd_reset(hal_cmd *cmd);
void hal_cmd_finish(hal_cmd *cmd);

/* Makes the stream ready to submit, any number of times. On failure cmd->error says why. */
bool hal_cmd_end(hal_cmd *cmd);

/* Records the commands of `other`, which must not be reset while `cmd` is in use. */
void hal_cmd_append(hal_cmd *cmd, const hal_cmd *other);

/* Mapped memory that lives until the stream is reset: for constants and vertices, for a
 * descriptor set, and for the GPU to write. NULL, with the stream failed, if there is none.
 */
void *hal_cmd_allocate(hal_cmd *cmd, size_t size, uint32_t alignment, uint64_t *address);
void *hal_cmd_allocate_descriptors(hal_cmd *cmd, size_t size, uint64_t *address);
void *hal_cmd_allocate_writable(hal_cmd *cmd, size_t size, uint64_t *address);
/* `address` may point into `data`, and is set before the copy. */
void hal_cmd_upload(hal_cmd *cmd, const void *data, size_t size, uint64_t *address);

typedef struct hal_grid {
   uint32_t size[3];          /* in workgroups */
   uint64_t indirect_address; /* if not zero, the size is read from here when the command runs */
} hal_grid;

/* Fills in the root's own, scratch and workgroup count addresses. The rest is the caller's. */
void hal_cmd_dispatch(hal_cmd *cmd, const hal_shader *shader, shader_root *root,
                      const hal_grid *grid);

typedef enum hal_barrier_flags {
   HAL_BARRIER_WAIT_SHADERS = 1 << 0,
   /* Who writes before the barrier, or reads after it, behind a cache or ahead of the stream. */
   HAL_BARRIER_FROM_HOST = 1 << 1,
   HAL_BARRIER_TO_SHADERS = 1 << 2, /* and to their textures, vertices and indices */
   HAL_BARRIER_TO_INDIRECT = 1 << 3,
   HAL_BARRIER_TO_HOST = 1 << 4,
} hal_barrier_flags;

/* Inside a pass, this ends it and starts it again. */
void hal_cmd_barrier(hal_cmd *cmd, uint32_t flags);

/* Both take any address and size. */
void hal_cmd_copy(hal_cmd *cmd, uint64_t destination, uint64_t source, uint64_t size);
void hal_cmd_update(hal_cmd *cmd, uint64_t destination, const void *data, size_t size);

/* From here on, addresses and sizes are multiples of four, and a timestamp's address of eight. */
void hal_cmd_fill(hal_cmd *cmd, uint64_t destination, uint64_t size, uint32_t value);
/* A copy of a few words, made only if the word at `condition` is not zero. */
void hal_cmd_copy_if(hal_cmd *cmd, uint64_t condition, uint64_t destination, uint64_t source,
                     uint32_t size);
/* Inside a pass, these two wait for its end. */
void hal_cmd_write_word(hal_cmd *cmd, uint64_t address, uint32_t value);
void hal_cmd_write_timestamp(hal_cmd *cmd, uint64_t address);
/* Stops the stream until the word, in HAL_HEAP_SIGNALS, has this value. */
void hal_cmd_wait_word(hal_cmd *cmd, uint64_t address, uint32_t value);
