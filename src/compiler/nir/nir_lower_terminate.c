/* A terminated lane is demoted, so that it writes nothing more. Where it could do harm by running
 * on as a helper, it also jumps to the end of the shader.
 */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_rebuild.h"

static bool
is_variable(const nir_shader *shader, nir_value value)
{
   return nir_instr_of(shader, value)->op != NIR_OP_CONST;
}

/* An access starts with its buffer, or with its image and its sampler. */
static bool
indexes_descriptors(const nir_shader *shader, const nir_instr *instr)
{
   for (unsigned i = 0; i < MIN2(instr->num_srcs, 2u); i++) {
      const nir_instr *source = nir_instr_of(shader, nir_srcs(shader, instr)[i]);
      if (source->op == NIR_OP_RESOURCE && is_variable(shader, source->src[0]))
         return true;
   }
   return false;
}

/* The shader may count on dead lanes not looping, voting or following an address or an index. */
static bool
needs_lanes_gone(const nir_shader *shader, const nir_instr *instr)
{
   if (indexes_descriptors(shader, instr))
      return true;

   switch (instr->op) {
   case NIR_OP_END_LOOP:
   case NIR_OP_LOAD_GLOBAL: return true;
   case NIR_OP_LOAD_BUFFER: return is_variable(shader, instr->src[1]);
   case NIR_OP_LOAD_ROOT: return is_variable(shader, instr->src[0]);
   case NIR_OP_IS_HELPER: return false;
   default:
      return nir_op_has(instr->op, NIR_PROP_CONVERGENT) &&
             !nir_op_has(instr->op, NIR_PROP_HELPERS | NIR_PROP_EFFECT);
   }
}

static void
add_breaks(nir_shader *shader, uint32_t last_harm)
{
   nir_rebuilder r;
   nir_rebuild_begin(&r, shader, 0);
   nir_block body = nir_begin_block(r.b);
   uint32_t i = 1;
   while (i < r.old.instrs.count && nir_rebuild_old(&r, i)->op != NIR_OP_STORE_OUTPUT) {
      const nir_instr *instr = nir_rebuild_old(&r, i);
      if (instr->op != NIR_OP_TERMINATE || !nir_rebuild_wants(&r, i)) {
         i = nir_rebuild_step(&r, i);
         continue;
      }
      nir_value condition = nir_rebuild_map(&r, instr->src[0]);
      nir_demote(r.b, condition);
      if (i++ < last_harm)
         nir_break_if(r.b, body, condition, NULL, 0);
   }
   nir_end_block(r.b, NULL, 0, NULL);
   nir_rebuild_rest(&r, i);
   nir_rebuild_end(&r);

   /* The outputs' values now leave the block, and are undefined on the new edges. */
   shader->has_regs = true;
   nir_lower_regs_to_ssa(shader);
}

void
nir_lower_terminate(nir_shader *shader)
{
   if (!shader->has_op[NIR_OP_TERMINATE])
      return;

   nir_instr *instrs = shader->code.instrs.data;
   uint32_t first_terminate = 0;
   uint32_t last_harm = 0;
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (instrs[i].op == NIR_OP_TERMINATE && !first_terminate)
         first_terminate = i;
      else if (first_terminate && needs_lanes_gone(shader, &instrs[i]))
         last_harm = i;
   }
   if (last_harm) {
      add_breaks(shader, last_harm);
      return;
   }

   for (uint32_t i = first_terminate; i < shader->code.instrs.count; i++) {
      if (instrs[i].op == NIR_OP_TERMINATE)
         instrs[i].op = NIR_OP_DEMOTE;
   }
   shader->has_op[NIR_OP_TERMINATE] = false;
   shader->has_op[NIR_OP_DEMOTE] = true;
}
