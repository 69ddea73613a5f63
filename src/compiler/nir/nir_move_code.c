/* The last pass over NIR: sinking, then hoisting into the registers that are left. */
#include "compiler/nir/nir_motion.h"
#include "compiler/nir/nir_passes.h"

/* Straight code that is shorter than this seldom runs out of registers. */
#define MIN_STRAIGHT_INSTRS 128

void
nir_move_code(nir_shader *shader)
{
   if (!shader->has_op[NIR_OP_IF] && !shader->has_op[NIR_OP_LOOP] &&
       shader->code.instrs.count < MIN_STRAIGHT_INSTRS)
      return;

   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   nir_analyze_divergence(shader);
   const uint32_t *uses = nir_count_uses(shader);
   nir_pressure pressure = nir_estimate_pressure(shader, uses);

   shader->had[NIR_SUNK] = nir_sink(shader, uses, &pressure);
   if (shader->had[NIR_SUNK] && shader->has_op[NIR_OP_LOOP]) {
      util_arena_restore(scratch, mark);
      uses = nir_count_uses(shader);
      pressure = nir_estimate_pressure(shader, uses);
   }
   shader->had[NIR_HOISTED] = nir_hoist(shader, uses, &pressure);
   util_arena_restore(scratch, mark);
}
