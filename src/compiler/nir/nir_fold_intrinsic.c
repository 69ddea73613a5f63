/* Results of instructions other than arithmetic that are known at compile time. */
#include "compiler/nir/nir_builder_state.h"

static nir_value
fold_system_value(nir_builder *b, const nir_instr *instr)
{
   const nir_shader_info *info = &b->shader->info;
   uint32_t invocations = nir_count_invocations(b->shader);
   bool is_compute = info->stage == SHADER_STAGE_COMPUTE;
   uint32_t subgroups =
      info->subgroup_size && is_compute ? DIV_ROUND_UP(invocations, info->subgroup_size) : 0;

   switch (instr->op) {
   case NIR_OP_SUBGROUP_SIZE:
      return info->subgroup_size ? nir_imm_int(b, info->subgroup_size, 32) : NIR_NONE;
   case NIR_OP_NUM_SUBGROUPS: return subgroups ? nir_imm_int(b, subgroups, 32) : NIR_NONE;
   case NIR_OP_SUBGROUP_ID: return subgroups == 1 ? nir_imm_int(b, 0, 32) : NIR_NONE;
   default: return NIR_NONE;
   }
}

static nir_value
fold_table_load(nir_builder *b, const nir_instr *instr, nir_value index)
{
   const nir_var_info *var = &b->shader->vars.data[instr->imm];
   if (!var->constants || !nir_is_const(b, index))
      return NIR_NONE;

   uint64_t element = nir_const_value(b, index);
   return element < var->length ? nir_imm_int(b, var->constants[element], instr->bit_size)
                                : nir_undef(b, instr->bit_size);
}

static nir_value
fold_shuffle(nir_builder *b, nir_value x, nir_value lane)
{
   const nir_instr *def = nir_def(b, lane);
   if (nir_is_const(b, x) || def->op == NIR_OP_LANE_ID)
      return x;
   if (def->op == NIR_OP_IXOR && nir_def(b, def->src[0])->op == NIR_OP_LANE_ID &&
       nir_is_const(b, def->src[1]))
      return nir_shuffle_xor(b, x, (uint32_t)nir_const_value(b, def->src[1]));
   return NIR_NONE;
}

nir_value
nir_fold_intrinsic(nir_builder *b, const nir_instr *instr, const nir_value *srcs)
{
   switch (instr->op) {
   case NIR_OP_LOAD_VAR: return fold_table_load(b, instr, srcs[0]);

   case NIR_OP_VOTE_ANY:
   case NIR_OP_VOTE_ALL:
   case NIR_OP_READ_FIRST_LANE:
   case NIR_OP_READ_LANE:
   case NIR_OP_QUAD_SWIZZLE: return nir_is_const(b, srcs[0]) ? srcs[0] : NIR_NONE;
   case NIR_OP_SHUFFLE: return fold_shuffle(b, srcs[0], srcs[1]);
   case NIR_OP_SHUFFLE_XOR: return nir_is_const(b, srcs[0]) || !instr->imm ? srcs[0] : NIR_NONE;
   case NIR_OP_REDUCE: return instr->aux == 1 ? srcs[0] : NIR_NONE;

   default: return fold_system_value(b, instr);
   }
}
