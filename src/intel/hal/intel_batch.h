/* The render command streamer's commands and registers that the hardware layer uses. */
#pragma once

#include "hal/hal_backend.h"

#define MI_COMMAND(opcode) ((uint32_t)(opcode) << 23)
#define GFX_COMMAND(pipeline, opcode, subopcode)                                                   \
   (3u << 29 | (pipeline) << 27 | (opcode) << 24 | (subopcode) << 16)

#define MI_NOOP MI_COMMAND(0)
#define MI_BATCH_BUFFER_END MI_COMMAND(10)
#define MI_PREDICATE MI_COMMAND(12)
#define MI_SEMAPHORE_WAIT MI_COMMAND(28)
#define MI_STORE_DATA_IMM MI_COMMAND(32)
#define MI_LOAD_REGISTER_IMM MI_COMMAND(34)
#define MI_LOAD_REGISTER_MEM MI_COMMAND(41)
#define MI_COPY_MEM_MEM MI_COMMAND(46)
#define STATE_BASE_ADDRESS GFX_COMMAND(0, 1, 1)
#define STATE_COMPUTE_MODE GFX_COMMAND(0, 1, 5)
#define PIPELINE_SELECT GFX_COMMAND(1, 1, 4)
#define MEDIA_VFE_STATE GFX_COMMAND(2, 0, 0)
#define MEDIA_CURBE_LOAD GFX_COMMAND(2, 0, 1)
#define MEDIA_INTERFACE_DESCRIPTOR_LOAD GFX_COMMAND(2, 0, 2)
#define MEDIA_STATE_FLUSH GFX_COMMAND(2, 0, 4)
#define GPGPU_WALKER GFX_COMMAND(2, 1, 5)
#define CFE_STATE GFX_COMMAND(2, 2, 0)
#define COMPUTE_WALKER GFX_COMMAND(2, 2, 8)
#define PIPE_CONTROL GFX_COMMAND(3, 2, 0)

#define SEMAPHORE_EQUAL (4u << 12)
#define SEMAPHORE_POLL (1u << 15)
#define STORE_CONFIRM_WRITE (1u << 10)
#define WALKER_INDIRECT (1u << 10)

#define SELECT_3D 0
#define SELECT_GPGPU 2
#define SELECT_SAMPLER_CLOCK_GATE (1u << 4)
#define SELECT_WRITE_MASK (0x13u << 8)
#define SELECT_NOT_SYSTOLIC (0x80u << 8) /* on Gen12.5: the mask of a bit that stays clear */

/* In PIPE_CONTROL's header. */
#define PIPE_FLUSH_HDC (1u << 9)
#define PIPE_INVALIDATE_L3_READ_ONLY (1u << 10) /* where vertices and indices are cached */
#define PIPE_FLUSH_UNTYPED (1u << 11)           /* Gen12.5's L1 data cache */

/* In its second word. */
#define PIPE_FLUSH_DEPTH (1u << 0)
#define PIPE_STALL_SCOREBOARD (1u << 1)
#define PIPE_INVALIDATE_STATE (1u << 2)
#define PIPE_INVALIDATE_CONSTANTS (1u << 3)
#define PIPE_INVALIDATE_VERTICES (1u << 4)
#define PIPE_FLUSH_L3_DATA (1u << 5)
#define PIPE_FORGET_POINTERS (1u << 9)
#define PIPE_INVALIDATE_TEXTURES (1u << 10)
#define PIPE_INVALIDATE_INSTRUCTIONS (1u << 11)
#define PIPE_FLUSH_RENDER_TARGETS (1u << 12)
#define PIPE_STALL_DEPTH (1u << 13)
#define PIPE_WRITE_IMMEDIATE (1u << 14)
#define PIPE_WRITE_SAMPLE_COUNT (2u << 14)
#define PIPE_WRITE_TIMESTAMP (3u << 14)
#define PIPE_STALL_PIXELS (1u << 17) /* on Gen12.5 */
#define PIPE_STALL_STREAMER (1u << 20)
#define PIPE_FLUSH_TILES (1u << 28)

/* The upper half of some words says which bits of the lower half to change. */
#define SET_BITS(bits) ((bits) << 16 | (bits))
#define CLEAR_BITS(bits) ((bits) << 16)

#define REG_DISPATCH_SIZE 0x2500 /* three words */
#define REG_L3_ALLOCATION 0xb134
#define L3_WAYS(urb, shared) ((urb) << 1 | (uint32_t)(shared) << 25)
#define L3_ALL_WAYS (1u << 9)

#define BATCH_ADDRESS(address) (uint32_t)(address), (uint32_t)((uint64_t)(address) >> 32)

/* Fills in the header's length. */
static inline void
intel_emit_command(hal_cmd *cmd, uint32_t *words, size_t count)
{
   words[0] |= (uint32_t)count - 2;
   hal_cmd_emit(cmd, words, count);
}

/* A header, and at least one more word. */
#define intel_emit(cmd, ...)                                                                       \
   intel_emit_command(cmd, (uint32_t[]){__VA_ARGS__}, ARRAY_SIZE(((uint32_t[]){__VA_ARGS__})))
