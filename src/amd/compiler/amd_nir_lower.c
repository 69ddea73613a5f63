/* The entry to the back end's NIR lowering, and the guards on a fragment shader's stores. */
#include "amd/compiler/amd_nir.h"

#include "compiler/nir/nir_lower_system_values.h"

bool
amd_lower(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
          const nir_value *src, nir_value *dst)
{
   nir_value value = nir_lower_system_value(b, old, input->flags & COMPILER_DISPATCH_BASE);
   if (nir_is_none(value))
      return amd_lower_graphics(b, input, old, src, dst) || amd_lower_image(b, old, src, dst);
   *dst = value;
   return true;
}

static bool
guard_store(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   if (!amd_writes_memory(old->op))
      return false;

   nir_begin_if(b, nir_inot(b, nir_is_helper(b)));
   nir_value result = nir_emit(b, old, src);
   nir_begin_else(b, &result, old->num_results);
   nir_value nothing = old->num_results ? nir_undef(b, old->bit_size) : NIR_NONE;
   nir_end_if(b, &nothing, old->num_results, dst);
   return true;
}

void
amd_guard_stores(nir_shader *shader)
{
   if (shader->info.stage != SHADER_STAGE_FRAGMENT)
      return;

   bool writes = false, has_helpers = shader->has_op[NIR_OP_DEMOTE];
   for (unsigned op = 0; op < NIR_OP_COUNT; op++) {
      writes |= shader->has_op[op] && amd_writes_memory(op);
      has_helpers |= shader->has_op[op] && nir_op_has(op, NIR_PROP_HELPERS);
   }
   if (writes && has_helpers)
      nir_rebuild(shader, guard_store, NULL);
}
