/* The passes that a shader under TEPUI_CHECK needs, in the order in which they run.
 *
 * The front end says what to check in terms of probes and shadows. A value's shadow is 32 bits that
 * are zero if the value is defined. What else they mean is the front end's business: where shadows
 * meet, the largest wins.
 */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "util/shader_checks.h"

/* The immediate of set_shadow: when the shadow that it sets can be other than zero. */
typedef enum nir_shadow_kind {
   NIR_SHADOW_NEVER,
   NIR_SHADOW_IF_IT_WAS,
   NIR_SHADOW_ANY_TIME,
} nir_shadow_kind;

/* Removes the shadows of values that are always defined, so that loops can be counted again. */
void nir_prune_shadows(nir_shader *shader);

/* Computes the other shadows beside their values. Private arrays must not be in memory yet. */
void nir_lower_shadows(nir_shader *shader);

/* Turns probes into the atomics that util/shader_checks.h describes. */
void nir_lower_probes(nir_shader *shader, const check_site *sites);

static inline nir_value
nir_probe(nir_builder *b, uint32_t site, nir_value condition, const nir_value operands[4])
{
   if (nir_is_const(b, condition) && !nir_const_value(b, condition))
      return nir_imm_int(b, 0, 32);

   nir_value srcs[5] = {condition};
   for (unsigned i = 0; i < 4; i++)
      srcs[i + 1] = nir_is_none(operands[i]) ? nir_imm_int(b, 0, 32) : operands[i];
   nir_instr probe = {
      .op = NIR_OP_PROBE, .bit_size = 32, .num_srcs = 5, .num_results = 1, .imm = site};
   return nir_emit(b, &probe, srcs);
}
