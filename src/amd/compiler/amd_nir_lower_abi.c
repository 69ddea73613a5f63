/* Lowers the system values of compute and vertex shaders. */
#include "amd/compiler/amd_nir.h"

#include "compiler/nir/nir_lower_system_values.h"

bool
amd_lower_abi(nir_builder *b, const nir_instr *old, const nir_value *src, nir_value *dst)
{
   const compiler_backend_input *input = b->data;
   nir_value value = nir_lower_system_value(b, old, input->flags & COMPILER_DISPATCH_BASE);
   if (nir_is_none(value))
      return false;
   *dst = value;
   return true;
}

bool
amd_needs_lowering(const nir_shader *shader, const compiler_backend_input *input)
{
   const bool *has = shader->has_op;
   for (unsigned op = NIR_OP_IMAGE_SAMPLE; op <= NIR_OP_IMAGE_ATOMIC; op++) {
      if (has[op])
         return true;
   }
   return shader->info.stage != SHADER_STAGE_COMPUTE || has[NIR_OP_NUM_WORKGROUPS] ||
          has[NIR_OP_LOCAL_INDEX] || has[NIR_OP_SUBGROUP_ID] ||
          (has[NIR_OP_WORKGROUP_ID] && (input->flags & COMPILER_DISPATCH_BASE));
}
