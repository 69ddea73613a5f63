/* What the files that select arithmetic, subgroup operations and control flow share. */
#pragma once

#include "asahi/compiler/agx_select.h"

/* A comparison, as selects, ballots and branches take it. */
typedef struct agx_condition {
   mir_operand a, b;
   uint32_t modifiers;
   uint8_t cond; /* agx_cond */
   bool is_float;
} agx_condition;

/* The condition under which a boolean is true. */
agx_condition agx_condition_of(agx_selector *s, nir_value value);

/* Sets `dst`, of one or two units, to x or y, which may be operands of any kind. */
void agx_emit_pick(agx_selector *s, mir_operand dst, agx_condition c, mir_operand x, mir_operand y);

/* An integer source that may be narrower than the value, for an instruction that adds zeros. */
mir_operand agx_narrow_source(agx_selector *s, nir_value value);

/* The same for source `index` of an instruction that can also extend a sign. */
mir_operand agx_extended_source(agx_selector *s, nir_value value, unsigned index,
                                uint32_t *modifiers);

/* Source `index` of a float instruction. It has 16 bits if the value has, and may have if not. */
mir_operand agx_float_source(agx_selector *s, nir_value value, unsigned index, uint32_t *modifiers);

static inline mir_operand
agx_small(unsigned value)
{
   return mir_const(value, 1);
}

static inline mir_operand
agx_emit_bitop(agx_selector *s, mir_operand dst, unsigned truth, mir_operand a, mir_operand b)
{
   return AGX_ALU(s, AGX_OP_BITOP, 0, truth & AGX_TRUTH_ALL, dst, a, b);
}

/* These select s->current. The first three return false if it is not theirs. */
bool agx_select_choice(agx_selector *s, const nir_instr *instr);
bool agx_select_sum(agx_selector *s, const nir_instr *instr);
bool agx_select_subgroup(agx_selector *s, const nir_instr *instr);
void agx_select_bits(agx_selector *s, const nir_instr *instr);
void agx_select_float(agx_selector *s, const nir_instr *instr);

void agx_flow_begin(agx_selector *s);
bool agx_flow_is_reachable(const agx_selector *s);

/* Returns the position of the last instruction that it has dealt with. */
uint32_t agx_select_marker(agx_selector *s, const nir_instr *marker);
