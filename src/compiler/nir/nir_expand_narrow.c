/* 8 and 16-bit operations, done in 32 bits.
 *
 * The results are the same but for ffma, which is rounded twice; Vulkan allows that.
 */
#include "compiler/nir/nir_expand.h"

static nir_op
widening_for(nir_op op)
{
   switch (op) {
   case NIR_OP_I2F:
   case NIR_OP_I2I:
   case NIR_OP_IMIN:
   case NIR_OP_IMAX:
   case NIR_OP_IADD_SAT:
   case NIR_OP_IMUL_HIGH:
   case NIR_OP_IABS:
   case NIR_OP_ISIGN:
   case NIR_OP_ISHR:
   case NIR_OP_IFIND_MSB:
   case NIR_OP_ILT:
   case NIR_OP_IGE: return NIR_OP_I2I;
   case NIR_OP_U2F: return NIR_OP_U2U;
   default: return nir_op_has(op, NIR_PROP_FLOAT) ? NIR_OP_F2F : NIR_OP_U2U;
   }
}

static bool
gives_float(nir_op op)
{
   return op == NIR_OP_B2F ||
          (nir_op_has(op, NIR_PROP_FLOAT) && op != NIR_OP_F2I && op != NIR_OP_F2U);
}

/* The sources are wide already; `bits` is the size that they had. */
static nir_value
compute_wide(nir_builder *b, nir_op op, unsigned bits, const nir_value src[3])
{
   nir_value x = src[0], y = src[1];
   switch (op) {
   case NIR_OP_I2I: return x;
   case NIR_OP_ISHL:
   case NIR_OP_ISHR:
   case NIR_OP_USHR: return nir_alu(b, op, 32, x, nir_iand_imm(b, y, bits - 1), NIR_NONE);
   case NIR_OP_IMUL_HIGH:
   case NIR_OP_UMUL_HIGH: return nir_ushr_imm(b, nir_imul(b, x, y), bits);
   case NIR_OP_BIT_REVERSE: return nir_ushr_imm(b, nir_bit_reverse(b, x), 32 - bits);
   case NIR_OP_UADD_SAT: {
      nir_value sum = nir_iadd(b, x, y);
      return nir_umin(b, sum, nir_imm_int(b, util_mask(bits), 32));
   }
   case NIR_OP_IADD_SAT: {
      nir_value sum = nir_iadd(b, x, y);
      sum = nir_imax(b, sum, nir_imm_int(b, ~util_mask(bits - 1), 32));
      return nir_imin(b, sum, nir_imm_int(b, util_mask(bits - 1), 32));
   }
   default: return nir_alu(b, op, nir_op_infos[op].size == 1 ? 1 : 32, x, y, src[2]);
   }
}

nir_value
nir_expand_by_widening(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3])
{
   if (op == NIR_OP_U2U || op == NIR_OP_PACK || op == NIR_OP_UNPACK_HIGH)
      return NIR_NONE;
   if (op == NIR_OP_F2F || op == NIR_OP_F2F_RTZ)
      return src[0]; /* from 16 bits to 16 */

   /* Rounding each step to a half is the point, so the conversions must not cancel. */
   bool was_exact = b->exact;
   b->exact = true;
   nir_value wide[3] = {0};
   for (unsigned i = 0; i < nir_op_infos[op].num_srcs; i++) {
      bool is_boolean = nir_bit_size(b, src[i]) == 1;
      wide[i] = is_boolean ? src[i] : nir_resize(b, widening_for(op), src[i], 32);
   }
   nir_value result = compute_wide(b, op, nir_bit_size(b, src[0]), wide);
   result = nir_resize(b, gives_float(op) ? NIR_OP_F2F : NIR_OP_U2U, result, bit_size);
   b->exact = was_exact;
   return result;
}
