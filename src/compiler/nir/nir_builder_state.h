/* What the builder's own files share. */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "util/bitset.h"

typedef enum nir_scope_kind {
   NIR_SCOPE_TOP,
   NIR_SCOPE_IF,
   NIR_SCOPE_CONSTANT_IF, /* no markers: one arm is emitted in line */
   NIR_SCOPE_ENDED_IF,    /* its first arm never ends, so its second follows the end_if */
   NIR_SCOPE_BLOCK,
   NIR_SCOPE_LOOP,
} nir_scope_kind;

/* Running totals, whose differences describe the code between two points. */
typedef struct nir_tally {
   uint32_t instrs; /* not counting nops, constants and undefs */
   uint32_t cost;   /* of running them when their results are not wanted */
} nir_tally;

typedef struct nir_scope {
   nir_scope_kind kind;
   uint32_t marker, else_marker; /* 0 if none was emitted */
   nir_tally before;
   uint32_t outermost_target; /* the least depth that a break inside goes to */

   /* What is learnt about a register holds while the scope at depth `owner` keeps its serial. */
   uint32_t owner, serial;

   nir_value condition;
   bool in_else, reachable_on_entry, first_arm_ends;
   const nir_value *first_arm_args;

   uint32_t last_break; /* an index into `breaks`, plus one */
} nir_scope;

typedef struct nir_break_link {
   uint32_t position;
   uint32_t previous; /* the break before it to the same block, as last_break */
   uint32_t cost;     /* the tally just after it */
} nir_break_link;

typedef struct nir_known_reg {
   nir_value value;
   uint32_t owner, serial;
   uint32_t loops_begun;
   bool pending; /* its store is not emitted yet */
} nir_known_reg;

struct nir_builder_state {
   /* Value numbering: open addressing over positions. */
   uint32_t *table;
   uint32_t table_mask, table_room;
   uint32_t *first_user; /* for each value; arithmetic looks here before the table */
   /* An earlier result is reused only if it comes after these positions. */
   uint32_t last_write[NIR_SPACE_COUNT], last_mask_change;
   UTIL_VEC(uint64_t) out_of_scope;

   nir_tally tally;
   uint32_t last_instr, last_effect;

   UTIL_VEC(nir_scope) scopes;
   UTIL_VEC(nir_break_link) breaks;
   uint32_t serials, loops_begun;

   UTIL_VEC(nir_known_reg) regs;
   UTIL_VEC(nir_reg) pending_regs;

   const struct nir_rebuilder *rebuilder;
};

static inline nir_instr *
nir_builder_at(nir_builder *b, uint32_t position)
{
   return &b->shader->code.instrs.data[position];
}

static inline bool
nir_in_scope(const nir_builder *b, nir_value value)
{
   const nir_builder_state *state = b->state;
   unsigned op = nir_def(b, value)->op;
   return value.id / 64 >= state->out_of_scope.count ||
          !util_bitset_test(state->out_of_scope.data, value.id) || op == NIR_OP_CONST ||
          op == NIR_OP_UNDEF;
}

/* Adds an instruction as it is, with `count` sources, and counts it. */
uint32_t nir_builder_append(nir_builder *b, nir_instr instr, const nir_value *srcs, unsigned count);

/* Emits the register stores that were put off; control flow is about to depend on them. */
void nir_builder_flush_regs(nir_builder *b);

/* Generated from nir_algebraic.py. Each opcode's function, if any, gives NIR_NONE if no rule
 * applies. */
typedef nir_value nir_rules_fn(nir_builder *b, const nir_instr *instr);
extern nir_rules_fn *const nir_rules[NIR_OP_COUNT];

/* The same for what is not arithmetic. */
nir_value nir_fold_intrinsic(nir_builder *b, const nir_instr *instr, const nir_value *srcs);
