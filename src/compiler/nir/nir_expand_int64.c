/* 64-bit integer operations and conversions, from 32-bit halves. */
#include "compiler/nir/nir_expand.h"

typedef struct halves {
   nir_value low, high;
} halves;

static halves
split(nir_builder *b, nir_value x)
{
   if (nir_is_none(x) || nir_bit_size(b, x) != 64)
      return (halves){x, x};
   nir_value low = nir_u2u(b, x, 32);
   nir_value high = nir_unpack_high(b, x);
   return (halves){low, high};
}

static nir_value
on_each_half(nir_builder *b, nir_op op, halves x, halves y, halves z)
{
   nir_value low = nir_alu(b, op, 32, x.low, y.low, z.low);
   nir_value high = nir_alu(b, op, 32, x.high, y.high, z.high);
   return nir_pack(b, low, high);
}

static nir_value
add(nir_builder *b, halves x, halves y)
{
   nir_value low = nir_iadd(b, x.low, y.low);
   nir_value carry = nir_b2i(b, nir_ult(b, low, x.low), 32);
   return nir_pack(b, low, nir_iadd(b, nir_iadd(b, x.high, y.high), carry));
}

static nir_value
subtract(nir_builder *b, halves x, halves y)
{
   nir_value low = nir_isub(b, x.low, y.low);
   nir_value borrow = nir_b2i(b, nir_ult(b, x.low, y.low), 32);
   return nir_pack(b, low, nir_isub(b, nir_isub(b, x.high, y.high), borrow));
}

static bool
is_sign_extended(const nir_builder *b, halves x)
{
   if (nir_is_const(b, x.low) && nir_is_const(b, x.high))
      return nir_const_value(b, x.high) == (nir_const_value(b, x.low) >> 31) * UINT32_MAX;
   const nir_instr *high = nir_def(b, x.high);
   return high->op == NIR_OP_ISHR && nir_same(high->src[0], x.low) &&
          nir_is_const(b, high->src[1]) && nir_const_value(b, high->src[1]) == 31;
}

static nir_value
multiply(nir_builder *b, halves x, halves y)
{
   nir_value low = nir_imul(b, x.low, y.low);
   if (is_sign_extended(b, x) && is_sign_extended(b, y))
      return nir_pack(b, low, nir_imul_high(b, x.low, y.low));

   nir_value high = nir_umul_high(b, x.low, y.low);
   high = nir_iadd(b, high, nir_imul(b, x.low, y.high));
   high = nir_iadd(b, high, nir_imul(b, x.high, y.low));
   return nir_pack(b, low, high);
}

/* `op` is the comparison that the whole is asked for. */
static nir_value
compare(nir_builder *b, nir_op op, halves x, halves y)
{
   bool less = op == NIR_OP_ILT || op == NIR_OP_ULT;
   nir_value by_low = less ? nir_ult(b, x.low, y.low) : nir_uge(b, x.low, y.low);
   nir_value by_high = nir_alu(b, op, 1, x.high, y.high, NIR_NONE);
   if (less)
      return nir_ior(b, by_high, nir_iand(b, nir_ieq(b, x.high, y.high), by_low));
   return nir_iand(b, by_high, nir_ior(b, nir_ine(b, x.high, y.high), by_low));
}

static nir_value
combine_comparisons(nir_builder *b, nir_op op, nir_op combine, halves x, halves y)
{
   nir_value low = nir_alu(b, op, 1, x.low, y.low, NIR_NONE);
   nir_value high = nir_alu(b, op, 1, x.high, y.high, NIR_NONE);
   return nir_alu(b, combine, 1, low, high, NIR_NONE);
}

static nir_value
shift32(nir_builder *b, nir_op op, nir_value x, nir_value count)
{
   return nir_alu(b, op, 32, x, count, NIR_NONE);
}

/* x shifted by 32 - count % 32, which is all of it for a count of zero. */
static nir_value
shift_by_rest(nir_builder *b, nir_op op, nir_value x, nir_value count)
{
   if (nir_is_const(b, count)) {
      unsigned amount = nir_const_value(b, count) % 32;
      return amount ? shift32(b, op, x, nir_imm_int(b, 32 - amount, 32)) : nir_imm_int(b, 0, 32);
   }
   nir_value by_one = shift32(b, op, x, nir_imm_int(b, 1, 32));
   return shift32(b, op, by_one, nir_inot(b, count));
}

/* Bits cross from the giving half into the taking one. */
static nir_value
shift(nir_builder *b, nir_op op, halves x, nir_value count)
{
   bool left = op == NIR_OP_ISHL;
   nir_value giving = left ? x.low : x.high, taking = left ? x.high : x.low;
   nir_value fill = op == NIR_OP_ISHR ? nir_sign_mask(b, x.high) : nir_imm_int(b, 0, 32);

   nir_value crossing = shift_by_rest(b, left ? NIR_OP_USHR : NIR_OP_ISHL, giving, count);
   nir_value staying = shift32(b, left ? NIR_OP_ISHL : NIR_OP_USHR, taking, count);
   nir_value shifted = shift32(b, op, giving, count);

   nir_value far = nir_ine_imm(b, nir_iand_imm(b, count, 32), 0);
   taking = nir_select(b, far, shifted, nir_ior(b, staying, crossing));
   giving = nir_select(b, far, fill, shifted);
   return left ? nir_pack(b, giving, taking) : nir_pack(b, taking, giving);
}

/* Setting bit 5 adds 32 to a position, and leaves -1 as it is. */
static nir_value
find_bit(nir_builder *b, nir_op op, nir_op choose, halves x)
{
   nir_value low = nir_alu(b, op, 32, x.low, NIR_NONE, NIR_NONE);
   nir_value high = nir_alu(b, op, 32, x.high, NIR_NONE, NIR_NONE);
   return nir_alu(b, choose, 32, low, nir_ior_imm(b, high, 32), NIR_NONE);
}

/* The top 32 bits round as the whole would, once the lowest of them records any bit below. */
static nir_value
unsigned_to_float(nir_builder *b, nir_value x)
{
   nir_value dropped = nir_iadd_imm(b, nir_ufind_msb(b, nir_unpack_high(b, x)), 1);
   nir_value top = nir_ushr(b, x, dropped);
   nir_value inexact = nir_b2i(b, nir_ine(b, nir_ishl(b, top, dropped), x), 32);
   nir_value sticky = nir_ior(b, nir_u2u(b, top, 32), inexact);
   return nir_fldexp(b, nir_u2f(b, sticky, 32), dropped);
}

static nir_value
signed_to_float(nir_builder *b, nir_value x)
{
   nir_value size = unsigned_to_float(b, nir_iabs(b, x));
   return nir_ior(b, size, nir_iand_imm(b, nir_unpack_high(b, x), 0x80000000));
}

static nir_value
float_to_unsigned(nir_builder *b, nir_value x)
{
   bool was_exact = b->exact;
   b->exact = true;
   nir_value high = nir_ftrunc(b, nir_fmul_imm(b, x, 0x1p-32));
   nir_value low = nir_ffma(b, high, nir_imm_float(b, -0x1p32, 32), x);
   low = nir_f2u(b, low, 32);
   high = nir_f2u(b, high, 32);
   b->exact = was_exact;
   return nir_pack(b, low, high);
}

static nir_value
float_to_signed(nir_builder *b, nir_value x)
{
   nir_value size = float_to_unsigned(b, nir_fabs(b, x));
   nir_value sign = nir_sign_mask(b, x);
   return nir_negate_by_mask(b, size, nir_pack(b, sign, sign));
}

static nir_value
convert(nir_builder *b, nir_op op, unsigned bit_size, nir_value x)
{
   switch (op) {
   case NIR_OP_I2I:
      if (bit_size < 64)
         return nir_u2u(b, x, bit_size);
      if (nir_bit_size(b, x) == 64)
         return x;
      x = nir_resize(b, NIR_OP_I2I, x, 32);
      return nir_pack(b, x, nir_sign_mask(b, x));
   case NIR_OP_B2I: return nir_u2u(b, nir_b2i(b, x, 32), 64);
   /* Where a float has rounded, a half overflows; so rounding twice does no harm. */
   case NIR_OP_U2F: return nir_resize(b, NIR_OP_F2F, unsigned_to_float(b, x), bit_size);
   case NIR_OP_I2F: return nir_resize(b, NIR_OP_F2F, signed_to_float(b, x), bit_size);
   case NIR_OP_F2U: return float_to_unsigned(b, nir_resize(b, NIR_OP_F2F, x, 32));
   case NIR_OP_F2I: return float_to_signed(b, nir_resize(b, NIR_OP_F2F, x, 32));
   default: return NIR_NONE;
   }
}

static nir_value
expand_unary(nir_builder *b, nir_op op, unsigned bit_size, nir_value whole)
{
   halves x = split(b, whole), none = {0};
   switch (op) {
   case NIR_OP_INOT: return on_each_half(b, op, x, none, none);
   case NIR_OP_BIT_REVERSE: return on_each_half(b, op, (halves){x.high, x.low}, none, none);
   case NIR_OP_FIND_LSB: return find_bit(b, op, NIR_OP_UMIN, x);
   case NIR_OP_UFIND_MSB: return find_bit(b, op, NIR_OP_IMAX, x);
   case NIR_OP_BIT_COUNT: {
      nir_value low = nir_bit_count(b, x.low);
      return nir_iadd(b, nir_bit_count(b, x.high), low);
   }
   case NIR_OP_IABS: {
      nir_value sign = nir_sign_mask(b, x.high);
      return nir_negate_by_mask(b, whole, nir_pack(b, sign, sign));
   }
   case NIR_OP_ISIGN: {
      nir_value sign = nir_sign_mask(b, x.high);
      nir_value any = nir_b2i(b, nir_ine_imm(b, whole, 0), 32);
      return nir_pack(b, nir_ior(b, sign, any), sign);
   }
   default: return convert(b, op, bit_size, whole);
   }
}

nir_value
nir_expand_int64(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3])
{
   if (nir_op_infos[op].num_srcs == 1)
      return expand_unary(b, op, bit_size, src[0]);

   halves x = split(b, src[0]);
   halves y = split(b, src[1]);
   halves z = split(b, src[2]);
   switch (op) {
   case NIR_OP_IADD: return add(b, x, y);
   case NIR_OP_ISUB: return subtract(b, x, y);
   case NIR_OP_IMUL: return multiply(b, x, y);
   case NIR_OP_IAND:
   case NIR_OP_IOR:
   case NIR_OP_IXOR:
   case NIR_OP_BIT_SELECT:
   case NIR_OP_SELECT: return on_each_half(b, op, x, y, z);
   case NIR_OP_IEQ: return combine_comparisons(b, op, NIR_OP_IAND, x, y);
   case NIR_OP_INE: return combine_comparisons(b, op, NIR_OP_IOR, x, y);
   case NIR_OP_ILT:
   case NIR_OP_IGE:
   case NIR_OP_ULT:
   case NIR_OP_UGE: return compare(b, op, x, y);
   case NIR_OP_ISHL:
   case NIR_OP_ISHR:
   case NIR_OP_USHR: return shift(b, op, x, src[1]);
   default: return NIR_NONE;
   }
}
