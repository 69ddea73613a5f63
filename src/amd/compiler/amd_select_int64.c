/* The 64-bit integer operations that are cheap on pairs of registers. NIR expands the others. */
#include "amd/compiler/amd_select_ops.h"

static mir_operand
add_or_subtract(amd_selector *s, const mir_operand x[2], const mir_operand y[2], bool subtract)
{
   if (!subtract && (amd_is_imm(x[0], 0) || amd_is_imm(y[0], 0))) {
      mir_operand high = amd_add(s, x[1], y[1]);
      return amd_pair(s, amd_is_imm(x[0], 0) ? y[0] : x[0], high);
   }

   if (amd_is_vgpr(x[0]) || amd_is_vgpr(x[1]) || amd_is_vgpr(y[0]) || amd_is_vgpr(y[1])) {
      unsigned first_op = subtract ? AMD_OP_V_SUB_CO_U32 : AMD_OP_V_ADD_CO_U32;
      unsigned second_op = subtract ? AMD_OP_V_SUB_CO_CI_U32 : AMD_OP_V_ADD_CO_CI_U32;
      const mir_instr *low = amd_emit_valu(s, first_op, (mir_operand[]){x[0], y[0]}, 0, 0);
      mir_operand high = amd_valu3(s, second_op, x[1], y[1], low->operands[1]);
      return amd_pair(s, low->operands[0], high);
   }

   mir_operand low = amd_salu(s, subtract ? AMD_OP_S_SUB_U32 : AMD_OP_S_ADD_U32, x[0], y[0]);
   mir_operand high = amd_salu(s, subtract ? AMD_OP_S_SUBB_U32 : AMD_OP_S_ADDC_U32, x[1], y[1]);
   return amd_pair(s, low, high);
}

mir_operand
amd_add64(amd_selector *s, mir_operand x, mir_operand low, mir_operand high)
{
   mir_operand halves[] = {amd_half_of(s, x, 0), amd_half_of(s, x, 1)};
   return add_or_subtract(s, halves, (mir_operand[]){low, high}, false);
}

static mir_operand
add_product(amd_selector *s, mir_operand sum, mir_operand x, mir_operand y)
{
   if (amd_is_imm(x, 0) || amd_is_imm(y, 0))
      return sum;
   return amd_add(s, sum, amd_binary(s, AMD_OP_S_MUL_I32, AMD_OP_V_MUL_LO_U32, x, y));
}

static mir_operand
multiply(amd_selector *s, const mir_operand x[2], const mir_operand y[2])
{
   mir_operand low, high;
   if (amd_is_vgpr(x[0]) || amd_is_vgpr(y[0])) {
      mir_operand halves[2];
      amd_split(s, amd_valu3(s, AMD_OP_V_MAD_U64_U32, x[0], y[0], mir_const(0, 2)), 1, halves);
      low = halves[0];
      high = halves[1];
   } else {
      low = amd_salu(s, AMD_OP_S_MUL_I32, x[0], y[0]);
      high = amd_salu(s, AMD_OP_S_MUL_HI_U32, x[0], y[0]);
   }
   high = add_product(s, high, x[0], y[1]);
   high = add_product(s, high, x[1], y[0]);
   return amd_pair(s, low, high);
}

static mir_operand
logic_on_half(amd_selector *s, unsigned op, mir_operand x, mir_operand y)
{
   uint32_t neutral = op == NIR_OP_IAND ? UINT32_MAX : 0;
   if (amd_is_imm(x, neutral) || amd_is_imm(y, neutral))
      return amd_is_imm(x, neutral) ? y : x;
   if (op == NIR_OP_IXOR)
      return amd_binary(s, AMD_OP_S_XOR_B32, AMD_OP_V_XOR_B32, x, y);
   if (amd_is_imm(x, ~neutral) || amd_is_imm(y, ~neutral))
      return amd_imm(~neutral);
   if (op == NIR_OP_IAND)
      return amd_binary(s, AMD_OP_S_AND_B32, AMD_OP_V_AND_B32, x, y);
   return amd_binary(s, AMD_OP_S_OR_B32, AMD_OP_V_OR_B32, x, y);
}

static mir_operand
logic(amd_selector *s, unsigned op, const mir_operand x[2], const mir_operand y[2])
{
   mir_operand low = logic_on_half(s, op, x[0], y[0]);
   mir_operand high = logic_on_half(s, op, x[1], y[1]);
   return amd_pair(s, low, high);
}

/* A pair of SGPRs that was not put together from halves, as a ballot is. */
static bool
is_whole_scalar(const amd_selector *s, nir_value value)
{
   mir_operand home = s->values[value.id].home;
   const mir_instr *def = mir_look_through(s->mir, home, s->mask_epoch);
   return home.kind == MIR_OPERAND_TEMP && !amd_is_vgpr(home) &&
          (!def || def->op != MIR_OP_COLLECT);
}

static bool
scalar_logic(amd_selector *s, const nir_instr *instr, unsigned op, mir_operand *result)
{
   nir_value x = instr->src[0], y = instr->src[instr->num_srcs - 1];
   if (!is_whole_scalar(s, x) || !is_whole_scalar(s, y))
      return false;
   *result = amd_salu(s, op, amd_get(s, x), amd_get(s, y));
   return true;
}

static mir_operand
shift(amd_selector *s, const nir_instr *instr, unsigned scalar_op, unsigned vector_op)
{
   mir_operand x = amd_get(s, instr->src[0]), count = amd_get(s, instr->src[1]);
   if (amd_is_imm(count, 32) && instr->op == NIR_OP_ISHL)
      return amd_pair(s, amd_imm(0), amd_half_of(s, x, 0));
   if (amd_is_imm(count, 32) && instr->op == NIR_OP_USHR)
      return amd_pair(s, amd_half_of(s, x, 1), amd_imm(0));
   if (amd_is_vgpr(x) || amd_is_vgpr(count))
      return amd_valu2(s, vector_op, count, x);
   return amd_salu(s, scalar_op, x, count);
}

static mir_operand
count_or_find_bits(amd_selector *s, const nir_instr *instr, const mir_operand x[2])
{
   bool counts = instr->op == NIR_OP_BIT_COUNT;
   if (!amd_in_vgpr(s, instr->src[0])) {
      unsigned op = counts ? AMD_OP_S_BCNT1_I32_B64 : AMD_OP_S_FF1_I32_B64;
      return amd_salu1(s, op, amd_get(s, instr->src[0]));
   }
   if (counts) {
      mir_operand low = amd_valu2(s, AMD_OP_V_BCNT_U32_B32, x[0], amd_imm(0));
      return amd_valu2(s, AMD_OP_V_BCNT_U32_B32, x[1], low);
   }

   /* A half with no bits gives -1, which the "or" keeps and the minimum passes over. */
   mir_operand low = amd_valu1(s, AMD_OP_V_FFBL_B32, x[0]);
   mir_operand high = amd_valu1(s, AMD_OP_V_FFBL_B32, x[1]);
   high = amd_valu2(s, AMD_OP_V_OR_B32, amd_imm(32), high);
   return amd_valu2(s, AMD_OP_V_MIN_U32, low, high);
}

static mir_operand
select_int64(amd_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_ISHL: return shift(s, instr, AMD_OP_S_LSHL_B64, AMD_OP_V_LSHLREV_B64);
   case NIR_OP_ISHR: return shift(s, instr, AMD_OP_S_ASHR_I64, AMD_OP_V_ASHRREV_I64);
   case NIR_OP_USHR: return shift(s, instr, AMD_OP_S_LSHR_B64, AMD_OP_V_LSHRREV_B64);
   default: break;
   }

   mir_operand x[2], y[2], whole;
   for (unsigned i = 0; i < 2; i++) {
      x[i] = amd_get_half(s, instr->src[0], i);
      y[i] = instr->num_srcs > 1 ? amd_get_half(s, instr->src[1], i) : amd_imm(UINT32_MAX);
   }

   switch (instr->op) {
   case NIR_OP_IADD: return add_or_subtract(s, x, y, false);
   case NIR_OP_ISUB: return add_or_subtract(s, x, y, true);
   case NIR_OP_IMUL: return multiply(s, x, y);
   case NIR_OP_IAND:
      return scalar_logic(s, instr, AMD_OP_S_AND_B64, &whole) ? whole : logic(s, NIR_OP_IAND, x, y);
   case NIR_OP_IOR:
      return scalar_logic(s, instr, AMD_OP_S_OR_B64, &whole) ? whole : logic(s, NIR_OP_IOR, x, y);
   case NIR_OP_IXOR:
      return scalar_logic(s, instr, AMD_OP_S_XOR_B64, &whole) ? whole : logic(s, NIR_OP_IXOR, x, y);
   case NIR_OP_INOT:
      return scalar_logic(s, instr, AMD_OP_S_NOT_B64, &whole) ? whole : logic(s, NIR_OP_IXOR, x, y);
   case NIR_OP_BIT_COUNT:
   case NIR_OP_FIND_LSB: return count_or_find_bits(s, instr, x);
   default: amd_fail_unsupported(s, instr);
   }
}

void
amd_select_int64(amd_selector *s, const nir_instr *instr)
{
   amd_define(s, s->current, select_int64(s, instr));
}
