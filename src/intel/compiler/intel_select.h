/* Instruction selection: one forward walk over NIR.
 *
 * A value that lanes agree on is a scalar, computed at SIMD1 without a mask. It may be in lanes all
 * the same, since phis at merges always are. A 64-bit value is two separate words. A boolean is 0
 * or -1, and is put in a flag when it is needed there.
 *
 * Values are emitted where they stand. A user may look through one and do its work again in a
 * better way; liveness then drops the original.
 */
#pragma once

#include "compiler/nir/nir.h"
#include "intel/compiler/intel_program.h"

#define INTEL_NUM_FLAGS 4

typedef struct intel_value {
   /* A `mov` from here gives the value: it may have modifiers, or a type that has to be extended.
    */
   intel_arg words[2];
   /* Of one that is not 64 bits, the second word may be a plain copy, made in this scope. */
   uint32_t scope;
} intel_value;

typedef struct intel_flag_state {
   nir_value value;
   bool per_lane; /* if not, only its first bit is set */
   uint32_t last_use;
   mir_instr *writer;
} intel_flag_state;

typedef struct intel_selector {
   util_job *job;
   const nir_shader *nir;
   intel_program *program;
   const uint32_t *uses;
   nir_value current;
   uint32_t block_start; /* the position at which the current block began */
   intel_value *values;

   intel_flag_state flags[INTEL_NUM_FLAGS];
   unsigned num_flags; /* in a fragment shader f1.1 is left out, for the live pixels */
   uint32_t flag_clock;

   intel_arg lane_ids;
   struct intel_flow *flow;
   struct intel_abi *abi; /* for intel_select_begin to make, in the job's scratch arena */
} intel_selector;

static inline const nir_instr *
intel_nir(const intel_selector *s, nir_value value)
{
   return nir_instr_of(s->nir, value);
}

static inline bool
intel_is_divergent(const intel_selector *s, nir_value value)
{
   return intel_nir(s, value)->flags & NIR_FLAG_DIVERGENT;
}

static inline intel_type
intel_unsigned_type(unsigned bit_size)
{
   return bit_size == 8 ? INTEL_TYPE_UB : bit_size == 16 ? INTEL_TYPE_UW : INTEL_TYPE_UD;
}

static inline intel_type
intel_float_type(unsigned bit_size)
{
   return bit_size == 16 ? INTEL_TYPE_HF : INTEL_TYPE_F;
}

/* intel_select.c */

void intel_select(intel_program *program, const nir_shader *nir, const uint32_t *uses);
_Noreturn void intel_fail_unsupported(const intel_selector *s, const nir_instr *instr);

/* intel_values.c */

/* The value's bits, with no modifiers. The type is no wider than the value, except that UD may be
 * asked of a narrow one whose upper bits do not matter. Constants come as immediates.
 */
intel_arg intel_get(intel_selector *s, nir_value value, intel_type type);
/* Word 0 or 1 of a 64-bit value or a handle, as UD. */
intel_arg intel_get_word(intel_selector *s, nir_value value, unsigned word);

/* `x` holds the value in its low bits, and may be a constant or in the payload. */
void intel_define_word(intel_selector *s, nir_value value, unsigned word, intel_arg x);

static inline void
intel_define(intel_selector *s, nir_value value, intel_arg x)
{
   intel_define_word(s, value, 0, x);
}

/* intel_select_bool.c */

typedef struct intel_predication {
   uint8_t flag;
   bool invert;
} intel_predication;

/* Puts a boolean in a flag, for each active lane. It stays until two more flags have been taken. */
intel_predication intel_get_flag(intel_selector *s, nir_value condition);
/* A flag to write, with a bit for each lane. */
unsigned intel_take_flag(intel_selector *s);

/* intel_select_subgroup.c */

/* The value in the first active lane, as a scalar. A scalar is returned as it is. */
intel_arg intel_first_lane(intel_selector *s, intel_arg x);
/* 0 to width - 1, as UW in the uniform file. */
intel_arg intel_lane_ids(intel_selector *s);

/* intel_select_flow.c */

/* Whether selection is inside any `if`, block or loop. */
bool intel_is_in_control_flow(const intel_selector *s);

/* The ABI and the messages. */

/* As compiler_target.lower. */
bool intel_lower_nir(nir_builder *b, intel_gen gen, const compiler_backend_input *input,
                     const nir_instr *old, const nir_value *src, nir_value *dst);
/* The widest that the stage's ABI allows for this shader. */
unsigned intel_max_width(const nir_shader *shader, const compiler_backend_input *input);
void intel_select_begin(intel_selector *s);
/* Takes all but arithmetic, control flow and subgroup operations, and returns whether it knows the
 * instruction. Derivatives, subgroup_id and num_subgroups are among its own.
 */
bool intel_select_intrinsic(intel_selector *s, const nir_instr *instr);
/* Ends the thread. intel_generate moves the payloads of a send with `eot` to r112 and above. */
void intel_select_end(intel_selector *s);
