/* The PM4 packets and GFX10.3 registers that the hardware layer writes. */
#pragma once

#include "hal/hal_backend.h"

enum amd_pm4_opcode {
   PM4_SET_BASE = 0x11,
   PM4_CLEAR_STATE = 0x12,
   PM4_INDEX_BUFFER_SIZE = 0x13,
   PM4_DISPATCH_DIRECT = 0x15,
   PM4_DISPATCH_INDIRECT = 0x16,
   PM4_COND_EXEC = 0x22,
   PM4_DRAW_INDIRECT = 0x24,
   PM4_DRAW_INDEX_INDIRECT = 0x25,
   PM4_INDEX_BASE = 0x26,
   PM4_DRAW_INDEX_2 = 0x27,
   PM4_CONTEXT_CONTROL = 0x28,
   PM4_DRAW_INDIRECT_MULTI = 0x2c,
   PM4_DRAW_INDEX_AUTO = 0x2d,
   PM4_NUM_INSTANCES = 0x2f,
   PM4_WRITE_DATA = 0x37,
   PM4_DRAW_INDEX_INDIRECT_MULTI = 0x38,
   PM4_WAIT_REG_MEM = 0x3c,
   PM4_INDIRECT_BUFFER = 0x3f,
   PM4_COPY_DATA = 0x40,
   PM4_PFP_SYNC_ME = 0x42,
   PM4_EVENT_WRITE = 0x46,
   PM4_RELEASE_MEM = 0x49,
   PM4_DMA_DATA = 0x50,
   PM4_ACQUIRE_MEM = 0x58,
   PM4_SET_CONTEXT_REG = 0x69,
   PM4_SET_SH_REG = 0x76,
   PM4_SET_UCONFIG_REG = 0x79,
   PM4_SET_UCONFIG_REG_INDEX = 0x7a,
   PM4_SET_SH_REG_INDEX = 0x9b,
};

/* The header of a type 3 packet with `count` more words. */
#define PM4_HEADER(opcode, count) (3u << 30 | (uint32_t)((count)-1) << 16 | (uint32_t)(opcode) << 8)
#define PM4_HEADER_OPCODE(header) ((header) >> 8 & 0xff)
#define PM4_HEADER_COUNT(header) (((header) >> 16 & 0x3fff) + 1)
#define PM4_FOR_COMPUTE (1u << 1)
#define PM4_ONE_WORD_NOP 0xffff1000u

/* Two words of a packet. */
#define PM4_ADDRESS(address) (uint32_t)(address), (uint32_t)((address) >> 32)

#define amd_emit_flagged(cmd, opcode, flags, ...)                                                  \
   do {                                                                                            \
      uint32_t packet[] = {0, __VA_ARGS__};                                                        \
      packet[0] = PM4_HEADER(opcode, ARRAY_SIZE(packet) - 1) | (flags);                            \
      hal_cmd_emit(cmd, packet, ARRAY_SIZE(packet));                                               \
   } while (0)

#define amd_emit(cmd, opcode, ...) amd_emit_flagged(cmd, opcode, 0, __VA_ARGS__)

#define AMD_CONTEXT_REGS 0x28000
#define AMD_SH_REG_INDEX(reg) (((reg)-0xb000) / 4)
#define AMD_CONTEXT_REG_INDEX(reg) (((reg)-AMD_CONTEXT_REGS) / 4)
#define AMD_UCONFIG_REG_INDEX(reg) (((reg)-0x30000) / 4)

/* These set consecutive registers. */
#define amd_set_sh_regs(cmd, reg, ...)                                                             \
   amd_emit(cmd, PM4_SET_SH_REG, AMD_SH_REG_INDEX(reg), __VA_ARGS__)
#define amd_set_uconfig_regs(cmd, reg, ...)                                                        \
   amd_emit(cmd, PM4_SET_UCONFIG_REG, AMD_UCONFIG_REG_INDEX(reg), __VA_ARGS__)
#define amd_set_context_regs(cmd, reg, ...)                                                        \
   amd_emit(cmd, PM4_SET_CONTEXT_REG, AMD_CONTEXT_REG_INDEX(reg), __VA_ARGS__)
/* For shader or context registers; there may be none. */
void amd_set_reg_array(hal_cmd *cmd, uint32_t reg, const uint32_t *values, uint32_t count);

/* The firmware keeps its own copy of some registers, and is told which by an index. */
#define amd_set_uconfig_reg_indexed(cmd, reg, index, value)                                        \
   amd_emit(cmd, PM4_SET_UCONFIG_REG_INDEX, AMD_UCONFIG_REG_INDEX(reg) | (index) << 28, value)
/* A mask of compute units, from which the firmware takes those that the kernel has reserved. */
#define amd_set_unit_mask(cmd, reg, value)                                                         \
   amd_emit(cmd, PM4_SET_SH_REG_INDEX, AMD_SH_REG_INDEX(reg) | 3u << 28, value)

enum amd_register {
   COMPUTE_START_X = 0xb810,
   COMPUTE_NUM_THREAD_X = 0xb81c,
   COMPUTE_PGM_LO = 0xb830,
   COMPUTE_PGM_RSRC1 = 0xb848,
   COMPUTE_RESOURCE_LIMITS = 0xb854,
   COMPUTE_STATIC_THREAD_MGMT_SE0 = 0xb858,
   COMPUTE_TMPRING_SIZE = 0xb860,
   COMPUTE_STATIC_THREAD_MGMT_SE2 = 0xb864,
   COMPUTE_USER_ACCUM_0 = 0xb890,
   COMPUTE_PGM_RSRC3 = 0xb8a0,
   COMPUTE_USER_DATA_0 = 0xb900,
   COMPUTE_DISPATCH_TUNNEL = 0xb9f4,
   CP_COHER_START_DELAY = 0x301ec,
};

#define DISPATCH_SHADER_EN (1u << 0)
#define DISPATCH_START_AT_000 (1u << 2)
#define DISPATCH_ANY_ORDER (1u << 6)
#define DISPATCH_WAVE32 (1u << 15)

#define RESOURCE_LIMITS_SIMD_DEST_CNTL (1u << 22)
#define RESOURCE_LIMITS_GROUPS_PER_CU(count) (((count)-1u) << 24)

#define TMPRING_MAX_WAVES 0xfffu
#define TMPRING_MAX_WAVE_KIB 0x1fffu
#define TMPRING_SIZE(waves, kib_per_wave) ((waves) | (kib_per_wave) << 12)

#define SET_BASE_INDIRECT_ARGUMENTS 1
#define CONTEXT_CONTROL_UPDATE (1u << 31)
#define EVENT_CS_PARTIAL_FLUSH (0x07u | 4u << 8)
#define EVENT_FLUSH_TARGETS (0x14u | 5u << 8) /* CACHE_FLUSH_AND_INV_TS_EVENT */
#define EVENT_ZPASS_DONE (0x15u | 1u << 8)
#define EVENT_VGT_FLUSH 0x24u
#define EVENT_NOTHING 0x26u /* SQ_NON_EVENT */
#define RELEASE_WORD_WHEN_WRITTEN (3u << 24 | 1u << 29)

#define INDIRECT_BUFFER_CHAIN (1u << 20)
#define INDIRECT_BUFFER_VALID (1u << 23)

/* WRITE_DATA and COPY_DATA */
#define DATA_FROM_TIMESTAMP 9u
#define DATA_TO_MEMORY (5u << 8)
#define DATA_64_BITS (1u << 16)
#define DATA_CONFIRM_WRITE (1u << 20)

#define WAIT_EQUAL 3u
#define WAIT_ON_MEMORY (1u << 4)

#define DMA_TO_L2 (3u << 20)
#define DMA_FROM_PACKET (2u << 29)
#define DMA_FROM_L2 (3u << 29)
#define DMA_SYNC (1u << 31)
#define DMA_MAX_BYTES ((1u << 26) - 32)
#define DMA_PACKET_WORDS 7

/* GCR_CNTL: the instruction, metadata, scalar, vector, shader array and device caches. */
#define GCR_GLI_INVALIDATE (1u << 0)
#define GCR_GLM_WRITE_BACK (1u << 4)
#define GCR_GLM_INVALIDATE (1u << 5)
#define GCR_GLK_INVALIDATE (1u << 7)
#define GCR_GLV_INVALIDATE (1u << 8)
#define GCR_GL1_INVALIDATE (1u << 9)
#define GCR_GL2_INVALIDATE (1u << 14)
#define GCR_GL2_WRITE_BACK (1u << 15)
