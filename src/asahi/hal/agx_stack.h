/* Memory for shaders' stacks. The hardware asks a program of ours, the helper, for each subgroup's.
 */
#pragma once

#include "asahi/hal/agx_kernel.h"
#include "hal/hal_backend.h"

/* A pool has stacks of 8 << class words a lane. */
#define AGX_STACK_CLASSES 13

#define AGX_STACKS_PER_CORE 128
#define AGX_STACK_BLOCKS 4

/* A pool starts with one of these for each core, by its number. */
typedef struct agx_core_stacks {
   uint32_t in_use; /* the first so many */
   uint32_t reserved[3];
   uint32_t blocks[AGX_STACKS_PER_CORE][AGX_STACK_BLOCKS]; /* as stack_map takes them */
} agx_core_stacks;

#define AGX_MAX_HELPER_BYTES 512

/* Writes the helper, whose argument is a pool's address. */
void agx_write_stack_helper(uint8_t code[AGX_MAX_HELPER_BYTES]);

unsigned agx_stack_class(uint32_t bytes);

/* Makes the device's pool for stacks of this many bytes a lane, if it has none. It may fail the
 * stream.
 */
void agx_reserve_stacks(hal_cmd *cmd, shader_stage stage, uint32_t bytes);

/* What a command says of the pool that was reserved; zeros if `bytes` is 0. */
agx_kernel_helper agx_stack_helper(hal_device *device, shader_stage stage, uint32_t bytes);
