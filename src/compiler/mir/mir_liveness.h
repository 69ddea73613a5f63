/* What liveness knows, for the other passes of the allocator.
 *
 * Only temps that cross a block's boundary are in sets. They are numbered densely on each graph, in
 * the order in which they are found, so that a set has few words however many temps there are.
 */
#pragma once

#include "compiler/mir/mir_allocate.h"
#include "compiler/mir/mir_edit.h"
#include "compiler/mir/mir_set.h"

/* An instruction that would like a source and a definition to share registers. */
typedef struct mir_link {
   mir_instr *instr;
   uint32_t src;   /* for a phi: which source */
   bool back_edge; /* and whether it comes round a loop */
} mir_link;

typedef struct mir_live_block {
   mir_set in[MIR_GRAPH_COUNT];            /* without the block's phis */
   mir_set out[MIR_GRAPH_COUNT];           /* with the sources of its successors' phis */
   UTIL_VEC(mir_link) phi_uses;            /* those sources */
   uint32_t demand[MIR_MAX_FILES];         /* the most that any point in it needs */
   uint32_t entry_pressure[MIR_MAX_FILES]; /* the units of `in` */
   uint32_t loop_end;                      /* of a header: the block after its loop; otherwise 0 */
   bool on_graph[MIR_GRAPH_COUNT];
} mir_live_block;

typedef struct mir_live_temp {
   uint32_t member;   /* its number in sets, or 0 */
   uint8_t footprint; /* its size, rounded up to its alignment */
   uint8_t file : 2;
   bool awaits_kill : 1; /* state of the scheduler */
   bool is_live, in_set; /* state of the walk */
} mir_live_temp;

struct mir_liveness {
   mir_shader *shader;
   util_arena *arena;
   mir_live_block *blocks;
   UTIL_VEC(mir_live_temp) temps;
   UTIL_VEC(uint32_t) members[MIR_GRAPH_COUNT]; /* the temp that each number stands for */
   mir_set_builder builders[MIR_GRAPH_COUNT];
   UTIL_VEC(mir_link) links; /* from the end of the shader to its start */

   uint32_t demand[MIR_MAX_FILES];
   uint8_t largest_footprint[MIR_MAX_FILES];
   bool has_edge_blocks; /* the spiller split edges, and laid the blocks out among the others */
};

static inline bool
mir_is_live_in(const mir_liveness *live, uint32_t block, mir_graph graph, uint32_t temp)
{
   uint32_t member = live->temps.data[temp].member;
   return member && mir_set_contains(live->blocks[block].in[graph], member);
}

static inline bool
mir_is_pseudo_copy(const mir_instr *instr)
{
   return instr->op == MIR_OP_COPY || instr->op == MIR_OP_COLLECT || instr->op == MIR_OP_SPLIT;
}

/* Like mir_new_temp, for passes that run after the analysis. */
mir_operand mir_liveness_new_temp(mir_liveness *live, unsigned file, unsigned size);

/* The units to keep spare during an instruction, because its fixed operands cut up the file. */
unsigned mir_fixed_slack(const mir_liveness *live, const mir_instr *instr, unsigned file);

/* Repeats the analysis after code was added. A temp may now have several definitions, so the set
 * at each loop header is taken on trust: it must hold all that is live there.
 */
void mir_refresh_liveness(mir_liveness *live);

/* Puts a block on each critical linear edge, straight after its predecessor. */
void mir_open_edge_blocks(mir_liveness *live);

/* Removes those that stayed empty, and moves the rest to the end. It leaves liveness unusable. */
void mir_close_edge_blocks(mir_liveness *live);
