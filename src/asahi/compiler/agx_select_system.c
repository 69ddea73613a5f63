/* Selects what special registers hold. */
#include "asahi/compiler/agx_select.h"

static void
read_special(agx_selector *s, uint32_t special)
{
   AGX_ALU(s, AGX_OP_GET_SR, 0, special, agx_result(s));
}

static void
select_is_helper(agx_selector *s)
{
   mir_operand not_helper = AGX_ALU(s, AGX_OP_GET_SR, 0, AGX_SR_NOT_HELPER, agx_temp(s, 2));
   AGX_ALU(s, AGX_OP_ICMPSEL, 0, AGX_COND_EQ, agx_result(s), not_helper, mir_const(0, 2),
           mir_const(1, 1), mir_const(0, 1));
}

bool
agx_select_system(agx_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_WORKGROUP_ID: read_special(s, AGX_SR_WORKGROUP_ID + instr->imm); break;
   case NIR_OP_LOCAL_ID: read_special(s, AGX_SR_LOCAL_ID + instr->imm); break;
   case NIR_OP_LOCAL_INDEX: read_special(s, AGX_SR_LOCAL_INDEX); break;
   case NIR_OP_SUBGROUP_ID: read_special(s, AGX_SR_SUBGROUP); break;
   case NIR_OP_AGX_SPECIAL: read_special(s, instr->imm); break;
   case NIR_OP_AGX_COVERAGE: read_special(s, AGX_SR_COVERAGE); break;
   case NIR_OP_IS_HELPER: select_is_helper(s); break;
   default: return false;
   }
   return true;
}
