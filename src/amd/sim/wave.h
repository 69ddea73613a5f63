/* A running wave, and the workgroup around it.
 *
 * Vector work is done on rows of 32 lanes, as on the hardware: a wave64 runs each instruction on
 * its low half and then on its high half.
 *
 * A memory instruction takes effect at once. What the hardware would still have in flight is only
 * remembered, to catch code that does not wait for it.
 */
#pragma once

#include <inttypes.h>
#include <setjmp.h>

#include "amd/sim/descriptor.h"
#include "amd/sim/exports.h"
#include "amd/sim/surface.h"

#define ROW_LANES 32
#define MAX_VGPRS 256
#define MAX_WAVES 32
#define MAX_LDS_SIZE 65536
#define MAX_IN_FLIGHT 63 /* a wave stalls rather than let a counter overflow */
#define MAX_EXPORTS_IN_FLIGHT 7
#define MAX_USER_SGPRS 32
#define DECODED_INSTRUCTIONS 16384

/* What has not been written reads as one of these. All are NaNs, and bad as addresses. */
#define POISON_SGPR 0x7fd5bad5u
#define POISON_VGPR 0x7fd7bad7u
#define POISON_LDS 0x7fd1bad1u
#define POISON_SCRATCH 0x7fdcbadcu

#define FOR_LANES(lane) for (unsigned lane = 0; (lane) < ROW_LANES; (lane)++)

/* Fields of the MODE register. */
enum {
   MODE_ROUND_32 = 0,
   MODE_ROUND_16_64 = 2,
   MODE_DENORMALS_32 = 4,
   MODE_DENORMALS_16_64 = 6,
   MODE_DX10_CLAMP = 8,
   MODE_IEEE = 9,
   MODE_BITS = 10,
};

typedef uint32_t amdsim_row[ROW_LANES];

/* What a vector ALU operation works on. */
typedef struct valu_lanes {
   /* The upper words of 64-bit values, or the upper values of packed pairs, are in `high`. */
   amdsim_row low[4], high[3];
   amdsim_row result, result_high;
   amdsim_row flag; /* 0 or 1: a comparison's outcome or a carry */
   unsigned first_lane, condition;
   bool clamp;
} valu_lanes;

typedef struct amdsim_access {
   uint64_t pc, lanes;
   uint16_t first_vgpr;
   uint8_t vgprs;
   bool writes_lds, uses_sampler;
} amdsim_access;

/* Accesses that finish in order, oldest first. */
typedef struct amdsim_access_queue {
   amdsim_access entries[MAX_IN_FLIGHT];
   unsigned count;
} amdsim_access_queue;

/* An export that may not have read its registers yet. */
typedef struct amdsim_pending_export {
   uint64_t pc, lanes;
   uint8_t kind; /* only those of one kind finish in order */
   uint8_t vgpr_count, vgprs[4];
} amdsim_pending_export;

typedef enum amdsim_stage {
   STAGE_COMPUTE,
   STAGE_VERTEX,
   STAGE_PIXEL
} amdsim_stage;

/* What all waves of a dispatch, or of one stage of a draw, share. It does not change. */
typedef struct amdsim_launch {
   uint64_t number;
   amdsim_stage stage;
   const amdsim_interface *interface; /* NULL for compute */
   uint32_t mode;
   unsigned user_sgprs;
   uint32_t user_data[MAX_USER_SGPRS];
   uint64_t border_colors;
   const sim_vm *vm;
   sim_pool *pool;
   sim_debugger *debugger;
   uint64_t entry, budget;
   unsigned wave_size;
   bool spans_two_cus;     /* WGP mode */
   unsigned private_vgprs; /* those above are shared by the two halves of a wave64 */
   unsigned vgprs, lds_size;
   uint32_t scratch_size; /* bytes for each wave */
} amdsim_launch;

typedef struct amdsim_group amdsim_group;

typedef enum wave_state {
   WAVE_RUNNING,
   WAVE_AT_BARRIER,
   WAVE_ENDED
} wave_state;

struct amdsim_wave {
   _Alignas(64) amdsim_row vgprs[MAX_VGPRS][2];
   uint32_t sgprs[REG_SCALAR_END];

   amdsim_group *group;
   unsigned index, size;
   wave_state state;
   uint64_t pc, next_pc;
   const amdsim_instr *instr; /* the one at pc, or NULL while that is being fetched */
   bool scc;
   uint32_t mode;

   uint32_t flat_scratch[2];
   uint32_t scratch_offset;
   bool scratch_ready;

   amdsim_register_set in_flight; /* destinations of everything below */
   amdsim_access_queue vmem_loads, lds_accesses;
   amdsim_pending_export exports[MAX_EXPORTS_IN_FLIGHT];
   unsigned export_count;
   uint64_t smem_pc[REG_SCALAR_END];
};

/* A thread's workspace, holding the workgroup that it runs. A vertex or pixel wave is alone in
 * its group.
 */
struct amdsim_group {
   valu_lanes lanes;
   amdsim_row data[4]; /* on its way to or from memory */
   amdsim_launch launch;
   unsigned worker;
   uint32_t id[3]; /* or the first vertex and the instance, or the first pixel */
   unsigned wave_count;
   bool has_turn;
   sim_watch *watch; /* or NULL */
   uint64_t executed;
   uint64_t scratch_ring; /* as the first wave to use scratch saw it, or 0 */
   sim_mapping code, last_read, last_written;

   amdsim_statistics statistics;
   jmp_buf on_fault;
   char fault[SIM_MESSAGE_SIZE];

   const sim_primitive *primitive;
   _Alignas(64) amdsim_exports exports;
   amdsim_view views[AMDSIM_CACHED_VIEWS];
   amdsim_tilings tilings;

   amdsim_wave waves[MAX_WAVES];
   uint32_t lds[MAX_LDS_SIZE / 4];
   /* Indexed by address, and valid when the words match: changed code needs no invalidation. */
   amdsim_instr decoded[DECODED_INSTRUCTIONS];
};

/* Runs at most `limit` instructions; fewer if the wave ends or reaches a barrier. */
void amdsim_wave_run(amdsim_wave *wave, unsigned limit);

/* Ends the workgroup. The message is put after the place and the bytes of the instruction. */
_Noreturn void amdsim_fault(amdsim_wave *wave, const char *format, ...) PRINTFLIKE(2, 3);

/* Any size, any alignment, across mappings. */
void amdsim_read_memory(amdsim_wave *wave, uint64_t address, void *data, size_t size);
void amdsim_write_memory(amdsim_wave *wave, uint64_t address, const void *data, size_t size);
/* Holds the workgroup until all before it have ended, so that what follows has a fixed order. */
void amdsim_take_turn(amdsim_wave *wave);

/* Wait counters: note an access, retire accesses, and check a use. */
void amdsim_issue_vmem_load(amdsim_wave *wave, const amdsim_operand *dst);
void amdsim_issue_lds(amdsim_wave *wave, const amdsim_operand *dst, bool writes_lds);
void amdsim_issue_smem(amdsim_wave *wave, const amdsim_operand *dst);
void amdsim_issue_export(amdsim_wave *wave, const amdsim_instr *instr, unsigned kind);
void amdsim_wait_expcnt(amdsim_wave *wave, unsigned count);
void amdsim_wait_vmcnt(amdsim_wave *wave, unsigned count);
void amdsim_wait_lgkmcnt(amdsim_wave *wave, unsigned count);
void amdsim_wait_vm_vsrc(amdsim_wave *wave);
void amdsim_check_operands(amdsim_wave *wave, const amdsim_instr *instr);
void amdsim_check_sgprs(amdsim_wave *wave, unsigned first, unsigned count, const char *verb);
void amdsim_check_vgpr(amdsim_wave *wave, unsigned vgpr, uint64_t lanes, const char *verb);
void amdsim_check_barrier(amdsim_wave *wave);
/* EXEC must be what it was for every export in flight. */
void amdsim_check_export_lanes(amdsim_wave *wave);

/* When a vertex or pixel wave has ended. */
void amdsim_check_exports(amdsim_wave *wave);

static inline uint64_t
amdsim_read_mask(const amdsim_wave *wave, unsigned reg)
{
   return wave->sgprs[reg] | (wave->size == 64 ? (uint64_t)wave->sgprs[reg + 1] << 32 : 0);
}

static inline uint64_t
amdsim_exec(const amdsim_wave *wave)
{
   return amdsim_read_mask(wave, REG_EXEC);
}

static inline unsigned
amdsim_halves(const amdsim_wave *wave)
{
   return wave->size / ROW_LANES;
}

static inline uint32_t
amdsim_active_lanes(const amdsim_wave *wave, unsigned half)
{
   return wave->sgprs[REG_EXEC + half];
}

/* An operand that is not a VGPR. One that is absent reads as zero. */
static inline uint64_t
amdsim_read_scalar(const amdsim_wave *wave, const amdsim_operand *operand)
{
   if (operand->kind == OPERAND_SGPR) {
      const uint32_t *words = &wave->sgprs[operand->reg];
      return words[0] | (operand->dwords > 1 ? (uint64_t)words[1] << 32 : 0);
   }
   if (likely(operand->kind != OPERAND_STATUS))
      return operand->constant;
   if (operand->reg == REG_SCC)
      return wave->scc;
   return !amdsim_read_mask(wave, operand->reg == REG_VCCZ ? REG_VCC : REG_EXEC);
}

static inline void
amdsim_write_scalar(amdsim_wave *wave, const amdsim_operand *operand, uint64_t value)
{
   if (operand->kind != OPERAND_SGPR)
      return;
   wave->sgprs[operand->reg] = (uint32_t)value;
   if (operand->dwords > 1)
      wave->sgprs[operand->reg + 1] = (uint32_t)(value >> 32);
}

static inline uint32_t *
amdsim_vgpr(amdsim_wave *wave, unsigned vgpr, unsigned half)
{
   return wave->vgprs[vgpr][vgpr < wave->group->launch.private_vgprs ? half : 0];
}

/* memcpy's narrower stores would stall the wide loads that follow, and GCC makes one of a loop. */
static ALWAYS_INLINE void
amdsim_copy_row(uint32_t *restrict to, const uint32_t *restrict from)
{
   typedef uint32_t eight_lanes __attribute__((vector_size(32), aligned(4), may_alias));
   const eight_lanes *source = (const eight_lanes *)from;
   eight_lanes *target = (eight_lanes *)to;
   target[0] = source[0];
   target[1] = source[1];
   target[2] = source[2];
   target[3] = source[3];
}

static ALWAYS_INLINE void
amdsim_write_row(uint32_t *restrict row, const uint32_t *restrict values, uint32_t lanes)
{
   if (lanes == UINT32_MAX) {
      amdsim_copy_row(row, values);
      return;
   }
   FOR_LANES (lane) {
      uint32_t written = 0u - (lanes >> lane & 1);
      row[lane] = (values[lane] & written) | (row[lane] & ~written);
   }
}

/* The low `bits` bits in reverse order. */
static inline uint64_t
amdsim_reverse_bits(uint64_t value, unsigned bits)
{
   const uint64_t odd = 0x5555555555555555, pairs = 0x3333333333333333,
                  nibbles = 0x0f0f0f0f0f0f0f0f;
   value = (value & odd) << 1 | (value >> 1 & odd);
   value = (value & pairs) << 2 | (value >> 2 & pairs);
   value = (value & nibbles) << 4 | (value >> 4 & nibbles);
   return __builtin_bswap64(value) >> (64 - bits);
}

/* Both give -1 for zero, as the instructions do. */
static inline uint32_t
amdsim_leading_zeros(uint64_t value, unsigned bits)
{
   return value ? bits - 1 - util_log2(value) : UINT32_MAX;
}

static inline uint32_t
amdsim_trailing_zeros(uint64_t value)
{
   return value ? (uint32_t)__builtin_ctzll(value) : UINT32_MAX;
}
