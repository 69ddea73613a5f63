/* A static estimate of what machine code costs, from the code alone. A vendor only describes one
 * decoded instruction; docs/cost-model.md has the model and its figures.
 */
#pragma once

#include "compiler/compiler.h"

#define COST_MAX_REGISTERS 1040
#define COST_MAX_RANGES 20
#define COST_MAX_QUEUES 16
/* Nothing in the code says how often a loop runs. */
#define COST_LOOP_TRIPS 8

typedef enum cost_unit {
   COST_UNIT_ALU,
   COST_UNIT_COMPLEX, /* transcendentals, and whatever else has a pipe beside the ALU */
   COST_UNIT_SCALAR,
   COST_UNIT_CONTROL, /* branches, waits and barriers */
   COST_UNIT_SHARED,  /* workgroup memory */
   COST_UNIT_MEMORY,
   COST_UNIT_SAMPLER,
   COST_UNIT_VARYING, /* the inputs and outputs of a graphics stage */
   COST_UNIT_COUNT,
} cost_unit;

typedef enum cost_flow {
   COST_FLOW_NEXT,
   COST_FLOW_BRANCH, /* to the target or to the next instruction */
   COST_FLOW_JUMP,
   COST_FLOW_END,
} cost_flow;

/* In cycles. Where SIMD units share a unit, `busy` is for one that gets only its share. */
typedef struct cost_timing {
   cost_unit unit;
   uint32_t issue;   /* until the subgroup's next instruction can start */
   uint32_t busy;    /* until the unit can take another */
   uint32_t latency; /* until the results can be read */
} cost_timing;

/* Registers, in a numbering of the vendor's choice. */
typedef struct cost_range {
   uint16_t first, count;
   bool is_written;
} cost_range;

typedef struct cost_instr {
   uint32_t size; /* in bytes */
   cost_timing timing;
   cost_range ranges[COST_MAX_RANGES];
   uint32_t num_ranges;

   /* Accesses finish in order within a queue. A wait may leave the newest few in flight. */
   uint16_t joins, awaits; /* a bit for each queue */
   uint8_t leaves[COST_MAX_QUEUES];

   cost_flow flow;
   uint32_t target; /* an offset in the code */
} cost_instr;

struct cost_model {
   /* Fills a zeroed `instr`. False if there is no known instruction at that offset. */
   bool (*describe)(const compiler_binary *binary, uint32_t offset, cost_instr *instr);
   /* Appends its text, without a newline. */
   void (*print)(const compiler_binary *binary, uint32_t offset, util_text *out);
   uint32_t alu_lanes;      /* that one SIMD unit computes in a cycle */
   uint32_t simds;          /* that share compiler_stats.waves */
   bool has_decimal_labels; /* else a label is L and its offset in hexadecimal */

   /* What compiler_stats.registers counts. */
   const char *register_name;
   uint32_t max_registers, register_bytes;
   bool lanes_share_registers; /* the bytes are for a subgroup, not for each lane */

   /* compiler_stats.waves for other registers or shared memory; NULL if it never changes. */
   uint32_t (*count_waves)(const compiler_shader_info *info);
   uint32_t max_waves; /* 0 likewise */
};

static inline void
cost_touch(cost_instr *instr, unsigned first, unsigned count, bool is_written)
{
   assert(instr->num_ranges < COST_MAX_RANGES && first + count <= COST_MAX_REGISTERS);
   instr->ranges[instr->num_ranges++] = (cost_range){(uint16_t)first, (uint16_t)count, is_written};
}

static inline void
cost_await(cost_instr *instr, unsigned queue, unsigned leaves)
{
   instr->awaits |= 1u << queue;
   instr->leaves[queue] = (uint8_t)leaves;
}

#define COST_NO_BLOCK UINT32_MAX

typedef struct cost_block {
   uint32_t first, end; /* its steps */
   uint32_t next;       /* the block that it falls into, or COST_NO_BLOCK */
   uint32_t taken;      /* likewise where it branches */
   uint32_t loop_depth;
   bool is_reached; /* from the first instruction, which a preamble is not */
} cost_block;

/* One instruction. Its cycles include the trips of the loops around it. */
typedef struct cost_step {
   uint32_t offset;
   cost_unit unit;
   cost_flow flow;
   uint32_t target;
   uint64_t issue, busy;
   uint64_t stall; /* that others spend waiting for it */
} cost_step;

typedef struct cost_estimate {
   UTIL_VEC(cost_step) steps;
   UTIL_VEC(cost_block) blocks;

   uint64_t latency; /* cycles for one subgroup, alone on its SIMD unit */
   /* These are cycles of a full SIMD unit for each `alu_lanes` invocations. */
   uint64_t inverse_throughput; /* the largest of the rest */
   uint64_t busy[COST_UNIT_COUNT];
   uint64_t exposed_latency; /* the latency, spread over the subgroups that fit */
} cost_estimate;

/* The result is in the job's arena. */
cost_estimate cost_estimate_code(util_job *job, const cost_model *model,
                                 const compiler_binary *binary);

/* Fills the statistics `latency` and `inverse_throughput`. Without memory they stay 0. */
void cost_add_statistics(const cost_model *model, compiler_binary *binary);

/* Cuts the steps into blocks, and finds the loops. */
void cost_find_blocks(util_job *job, cost_estimate *estimate);
