/* The entry to the back end's NIR lowering, and the system values of compute shaders. */
#include "asahi/compiler/agx_nir.h"
#include "compiler/nir/nir_lower_system_values.h"

static nir_value
lower_system_value(nir_builder *b, const compiler_backend_input *input, const nir_instr *old)
{
   const nir_shader_info *info = &b->shader->info;
   const uint32_t *size = info->workgroup_size;
   switch (old->op) {
   case NIR_OP_NUM_WORKGROUPS: {
      nir_value address = nir_load_root(b, offsetof(shader_root, num_workgroups_address), 64);
      nir_value first = agx_nir_load(b, address, nir_imm_int(b, 0, 32), AGX_FORMAT_I32, 32, 3,
                                     NIR_FLAG_READ_ONLY | NIR_FLAG_CAN_SPECULATE);
      return nir_nth(first, old->imm);
   }
   /* The hardware has these two, so they are expanded only where that makes them simpler. */
   case NIR_OP_LOCAL_INDEX:
      if (size[1] * size[2] > 1)
         return NIR_NONE;
      break;
   case NIR_OP_SUBGROUP_ID:
      if (nir_count_invocations(b->shader) > info->subgroup_size)
         return NIR_NONE;
      break;
   default: break;
   }
   return nir_lower_system_value(b, old, input->flags & COMPILER_DISPATCH_BASE);
}

void
agx_nir_end_guard(nir_builder *b, const nir_instr *old, nir_value *dst)
{
   nir_begin_else(b, dst, old->num_results);
   nir_value zero = old->num_results ? nir_imm_int(b, 0, old->bit_size) : NIR_NONE;
   nir_end_if(b, &zero, old->num_results, dst);
}

bool
agx_lower(nir_builder *b, const compiler_backend_input *input, const nir_instr *old,
          const nir_value *src, nir_value *dst)
{
   nir_value value = lower_system_value(b, input, old);
   if (!nir_is_none(value)) {
      *dst = value;
      return true;
   }

   /* Helper lanes would write memory like any others. */
   bool is_guarded = b->shader->info.stage == SHADER_STAGE_FRAGMENT &&
                     nir_op_has(old->op, NIR_PROP_EFFECT) &&
                     nir_op_infos[old->op].space == NIR_SPACE_DEVICE;
   if (is_guarded)
      nir_begin_if(b, nir_inot(b, nir_is_helper(b)));
   bool lowered = agx_lower_memory(b, input, old, src, dst) ||
                  agx_lower_graphics(b, input, old, src, dst) ||
                  agx_lower_image(b, input, old, src, dst);
   if (is_guarded)
      agx_nir_end_guard(b, old, dst);
   return lowered;
}
