/* State that the parts of the spiller share.
 *
 * A position counts instructions in layout order, with one more at the end of each block for the
 * sources of phis. Until slots are assigned, a spill or fill names its temp in place of a slot.
 */
#pragma once

#include "compiler/mir/mir_liveness.h"

/* A temp's rank is the position of its next use, and the highest is evicted first. */
#define MIR_RANK_PINNED 0
#define MIR_RANK_FAR 0x80000000u /* added when that use is outside the current loop */

typedef struct mir_spilled_temp {
   mir_instr *def; /* the original one */
   uint32_t def_position;
   uint32_t first_use, next_use, end_use; /* indices of `uses` */
   uint32_t voter, votes;                 /* how many of a block's predecessors hold it */
   uint16_t place;                        /* 1 + its index among the residents, or 0 */
   bool is_filled;
   bool is_memory_only; /* edges write its slot, and no register gets its definition */
} mir_spilled_temp;

typedef struct mir_temp_list {
   const uint32_t *data;
   uint32_t count;
} mir_temp_list;

typedef struct mir_spilled_block {
   uint32_t position;
   uint32_t loop_demand;      /* of a header: the most in its loop */
   mir_temp_list entry, exit; /* the residents; at the entry without phis */
   mir_instr **phis;
   uint32_t num_phis;
} mir_spilled_block;

typedef struct mir_spiller {
   mir_shader *shader;
   mir_liveness *live;
   util_arena *arena;
   unsigned file, limit;
   mir_graph graph;

   UTIL_VEC(mir_spilled_temp) temps;
   mir_spilled_block *blocks; /* with one more, for its position */
   uint32_t *uses;            /* positions, grouped by temp */
   UTIL_VEC(uint32_t) loops;  /* the headers round the current block, outermost first */

   uint32_t residents[MIR_MAX_FILE_REGS], ranks[MIR_MAX_FILE_REGS];
   unsigned num_residents, pressure;
   mir_instr_vec out;
} mir_spiller;

static inline bool
mir_is_spiller_temp(const mir_spiller *s, mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP && operand.file == s->file;
}

static inline unsigned
mir_footprint(const mir_spiller *s, uint32_t id)
{
   return s->live->temps.data[id].footprint;
}

/* mir_residents.c */
void mir_find_uses(mir_spiller *s);
/* The position may not go back from one call to the next. */
uint32_t mir_rank(mir_spiller *s, uint32_t id, uint32_t position);
void mir_admit(mir_spiller *s, uint32_t id, uint32_t rank);
void mir_evict(mir_spiller *s, uint32_t id);
void mir_evict_all(mir_spiller *s);
void mir_make_room(mir_spiller *s, unsigned units);
/* Does nothing to a temp that is not resident. */
void mir_set_rank(mir_spiller *s, uint32_t id, uint32_t rank);
/* Pins a temp, first adding a fill to `out` if it is not resident. */
void mir_require(mir_spiller *s, uint32_t id, const mir_instr *beside);
mir_instr *mir_new_spill(mir_spiller *s, uint32_t id, uint32_t slot_owner);
mir_temp_list mir_list_residents(mir_spiller *s);

/* mir_spill_edges.c: adds the code for the edge from predecessor `slot`. It changes the residents.
 */
void mir_spill_edge(mir_spiller *s, uint32_t succ, uint32_t slot);

/* mir_slots.c */
void mir_assign_slots(mir_liveness *live, unsigned file);
