/* The parts of nir_expand_alu.
 *
 * An expansion emits through the builder, which expands again whatever else the target lacks. That
 * ends because each one uses only smaller sizes or opcodes nearer to the base that every target
 * must have: pack, unpack_high and u2u; and at 32 bits iadd, isub, imul, logic, shifts,
 * comparisons, select, conversions, and float arithmetic without a formula in nir_expand_alu.c.
 *
 * Each returns NIR_NONE for an opcode that is not its own.
 */
#pragma once

#include "compiler/nir/nir_builder.h"

nir_value nir_expand_division(nir_builder *b, nir_op op, nir_value x, nir_value y);
nir_value nir_expand_int64(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3]);
nir_value nir_expand_by_widening(nir_builder *b, nir_op op, unsigned bit_size,
                                 const nir_value src[3]);

/* All ones if x is negative. */
static inline nir_value
nir_sign_mask(nir_builder *b, nir_value x)
{
   return nir_ishr_imm(b, x, nir_bit_size(b, x) - 1);
}

/* -x where the mask is all ones, x where it is zero. */
static inline nir_value
nir_negate_by_mask(nir_builder *b, nir_value x, nir_value mask)
{
   return nir_isub(b, nir_ixor(b, x, mask), mask);
}
