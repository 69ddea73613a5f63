/* Subgroup operations in terms of simpler ones. Back ends call these from their own lowering. */
#pragma once

#include "compiler/nir/nir_builder.h"

/* What a reduction with this ALU opcode gives for no lanes. */
uint64_t nir_reduction_identity(nir_op op, unsigned bit_size);

/* Whether this is a reduction or a scan of anything but floats and 32-bit integers. */
static inline bool
nir_is_unusual_reduction(const nir_instr *instr)
{
   bool is_reduction = instr->op == NIR_OP_REDUCE || instr->op == NIR_OP_INCLUSIVE_SCAN ||
                       instr->op == NIR_OP_EXCLUSIVE_SCAN;
   return is_reduction && instr->bit_size != 32 && !nir_op_has(instr->imm, NIR_PROP_FLOAT);
}

/* A nir_lower_fn that replaces those. */
bool nir_lower_reduction(nir_builder *b, const nir_instr *old, const nir_value *src,
                         nir_value *dst);

/* Any reduction or scan, as a loop over the active lanes. */
nir_value nir_reduce_lane_by_lane(nir_builder *b, const nir_instr *old, nir_value x);

/* A shuffle for hardware whose own stays within aligned groups of `span` lanes. The lanes that read
 * from another group are served by a loop, one source lane at a time.
 */
nir_value nir_build_wide_shuffle(nir_builder *b, nir_value x, nir_value lane, unsigned span);

/* A shuffle in a compute shader by way of shared memory, which has a word from `base` on for each
 * lane of each subgroup. The target must keep one subgroup's accesses in order.
 */
nir_value nir_build_shuffle_in_memory(nir_builder *b, nir_value x, nir_value lane, uint32_t base);
