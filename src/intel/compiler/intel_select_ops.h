/* What the files that select arithmetic, subgroup operations and control flow share. */
#pragma once

#include "intel/compiler/intel_select.h"

/* What a source may have, for its user to apply at no cost. */
typedef enum intel_accepts {
   INTEL_ACCEPTS_MODIFIERS = 1 << 0,
   INTEL_ACCEPTS_ZERO_EXTENSION = 1 << 1,
   INTEL_ACCEPTS_SIGN_EXTENSION = 1 << 2,
   INTEL_ACCEPTS_EXTENSION = INTEL_ACCEPTS_ZERO_EXTENSION | INTEL_ACCEPTS_SIGN_EXTENSION,
} intel_accepts;

/* As intel_get, but the result may have modifiers, or a narrower type than the one asked for. */
intel_arg intel_get_source(intel_selector *s, nir_value value, intel_type type, unsigned accepts);

static inline intel_arg
intel_get_float(intel_selector *s, nir_value value)
{
   intel_type type = intel_float_type(intel_nir(s, value)->bit_size);
   return intel_get_source(s, value, type, INTEL_ACCEPTS_MODIFIERS);
}

static inline intel_type
intel_signed_type(unsigned bit_size)
{
   return bit_size == 8 ? INTEL_TYPE_B : bit_size == 16 ? INTEL_TYPE_W : INTEL_TYPE_D;
}

static inline unsigned
intel_num_words(const nir_instr *instr)
{
   return instr->bit_size == 64 ? 2 : 1;
}

static inline bool
intel_get_constant(const intel_selector *s, nir_value value, uint32_t *bits)
{
   const nir_instr *instr = intel_nir(s, value);
   *bits = instr->src[0].id;
   return instr->op == NIR_OP_CONST;
}

/* The instruction behind a value, if it has this opcode and no other user. */
static inline const nir_instr *
intel_match_only_use(const intel_selector *s, nir_value value, nir_op op)
{
   const nir_instr *instr = intel_nir(s, value);
   return instr->op == op && s->uses[value.id] == 1 ? instr : NULL;
}

intel_arg intel_negate(intel_arg x);

void intel_select_float(intel_selector *s, const nir_instr *instr);
void intel_select_int(intel_selector *s, const nir_instr *instr);
void intel_select_resize(intel_selector *s, const nir_instr *instr);
void intel_select_pack(intel_selector *s, const nir_instr *instr);

void intel_select_comparison(intel_selector *s, const nir_instr *instr);
void intel_select_select(intel_selector *s, const nir_instr *instr);
/* A boolean that is no NIR value's. */
intel_arg intel_compare(intel_selector *s, intel_condition condition, intel_arg x, intel_arg y);
/* Sets the bits of the active lanes to the condition, or its opposite, and keeps the others. */
void intel_write_flag(intel_selector *s, unsigned flag, nir_value condition, bool invert);
/* The same for a condition that holds everywhere, or nowhere. */
void intel_write_constant_flag(intel_selector *s, unsigned flag, bool value);
/* As intel_get_flag, for the branch that will end the current block. */
intel_predication intel_get_branch_flag(intel_selector *s, nir_value condition);

bool intel_select_subgroup(intel_selector *s, const nir_instr *instr);
/* A region can repeat one lane of each quad or of each pair, as derivatives do. Returns whether the
 * instruction is such a swizzle. The region reads other lanes, so it must be used in its block.
 */
bool intel_get_quad_region(intel_selector *s, const nir_instr *instr, intel_arg *region);
void intel_select_reduction(intel_selector *s, const nir_instr *instr);
/* For each lane, the dword of `vector` whose index is `lane`, which must be below the width. */
intel_arg intel_index_dwords(intel_selector *s, intel_arg vector, intel_arg lane);

void intel_flow_begin(intel_selector *s);
/* Returns the position of the last instruction that it dealt with. */
uint32_t intel_select_marker(intel_selector *s, const nir_instr *instr);
/* Makes sure that the current block has lanes, even if all are caught in a loop. */
void intel_flow_end(intel_selector *s);
