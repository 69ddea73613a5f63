/* Integer division and remainder from multiplications.
 *
 * A constant divisor becomes a multiplication by its scaled reciprocal (Granlund and Montgomery,
 * 1994; Robison, 2005). Any other goes through the float reciprocal, refined in integers
 * (Rodeheffer, 2008); the results are exact as long as frcp is within one and a half ulps.
 */
#include "compiler/nir/nir_expand.h"

__extension__ typedef unsigned __int128 wide_uint;

/* Below this, a float product is nearer to (x + 1/2) / y than any integer is. */
#define FLOAT_DIVIDEND_LIMIT (1u << 20)

/* x has 32 or 64 bits and is at most `bound`. */
static nir_value
udiv_by_constant(nir_builder *b, nir_value x, uint64_t bound, uint64_t divisor)
{
   unsigned bits = nir_bit_size(b, x), log = util_log2(divisor);
   if (util_is_power_of_two(divisor))
      return nir_ushr_imm(b, x, log);
   if (divisor > bound)
      return nir_imm_int(b, 0, bits);
   if (divisor > bound / 2)
      return nir_b2i(b, nir_uge(b, x, nir_imm_int(b, divisor, bits)), bits);

   /* A reciprocal rounded up is exact while its excess, times x, stays below one unit. */
   for (unsigned shift = 0; shift <= log; shift++) {
      wide_uint unit = (wide_uint)1 << (bits + shift), factor = unit / divisor + 1;
      if ((factor * divisor - unit) * bound < unit)
         return nir_ushr_imm(b, nir_umul_high(b, x, nir_imm_int(b, (uint64_t)factor, bits)), shift);
   }

   unsigned zeros = (unsigned)__builtin_ctzll(divisor);
   if (zeros)
      return udiv_by_constant(b, nir_ushr_imm(b, x, zeros), bound >> zeros, divisor >> zeros);

   /* Then the reciprocal rounded down is exact for x + 1. Saturating does no harm: a divisor of the
    * largest x would have been handled above.
    */
   nir_value one = nir_imm_int(b, 1, bits);
   nir_value next = bound < util_mask(bits) ? nir_iadd(b, x, one) : nir_uadd_sat(b, x, one);
   uint64_t factor = (uint64_t)(((wide_uint)1 << (bits + log)) / divisor);
   return nir_ushr_imm(b, nir_umul_high(b, next, nir_imm_int(b, factor, bits)), log);
}

/* x has 32 or 64 bits, and is sign-extended from `used_bits`. */
static nir_value
idiv_by_positive(nir_builder *b, nir_value x, unsigned used_bits, uint64_t divisor)
{
   unsigned bits = nir_bit_size(b, x), log = util_log2(divisor);
   if (divisor == 1)
      return x;
   if (util_is_power_of_two(divisor)) {
      nir_value bias = nir_ushr_imm(b, log == 1 ? x : nir_sign_mask(b, x), bits - log);
      return nir_ishr_imm(b, nir_iadd(b, x, bias), log);
   }

   unsigned shift = 0;
   wide_uint unit = (wide_uint)1 << bits;
   while ((wide_uint)(divisor - (uint64_t)(unit % divisor)) << (used_bits - 1) > unit) {
      unit *= 2;
      shift++;
   }
   uint64_t factor = (uint64_t)(unit / divisor) + 1;
   nir_value product = nir_imul_high(b, x, nir_imm_int(b, factor, bits));
   if (factor >> (bits - 1)) /* it was read as negative */
      product = nir_iadd(b, product, x);
   nir_value floor = nir_ishr_imm(b, product, shift);
   return nir_iadd(b, floor, nir_ushr_imm(b, x, bits - 1));
}

static nir_value
remainder_from(nir_builder *b, nir_value x, nir_value y, nir_value quotient)
{
   return nir_isub(b, x, nir_imul(b, quotient, y));
}

/* Less than two below 2^bits / y, and never above it. */
static nir_value
scaled_reciprocal(nir_builder *b, nir_value y)
{
   unsigned bits = nir_bit_size(b, y);
   nir_value real = nir_u2f(b, nir_resize(b, NIR_OP_U2U, y, 32), 32);
   if (bits == 64) {
      nir_value high = nir_u2f(b, nir_unpack_high(b, y), 32);
      real = nir_ffma(b, high, nir_imm_float(b, 0x1p32, 32), real);
   }

   /* The scale is short by more than all the rounding errors together. */
   double scale = (bits == 64 ? 0x1p64 : 0x1p32) * (1 - 0x1p-20);
   nir_value estimate = nir_f2u(b, nir_fmul_imm(b, nir_frcp(b, real), scale), bits);

   /* Each Newton step doubles the 19 good bits. */
   nir_value minus_y = nir_ineg(b, y);
   for (unsigned step = 0; step < bits / 32; step++) {
      nir_value error = nir_imul(b, minus_y, estimate);
      estimate = nir_iadd(b, estimate, nir_umul_high(b, estimate, error));
   }
   return estimate;
}

static nir_value
divide_by_reciprocal(nir_builder *b, nir_value x, nir_value y, bool want_remainder)
{
   nir_value quotient = nir_umul_high(b, x, scaled_reciprocal(b, y));
   nir_value rest = remainder_from(b, x, y, quotient);

   /* The quotient is at most two short. Where rest < y, rest - y wraps to more than rest. */
   for (unsigned step = 0; step < 2; step++) {
      nir_value is_short = nir_uge(b, rest, y);
      quotient = nir_iadd(b, quotient, nir_b2i(b, is_short, nir_bit_size(b, x)));
      rest = nir_umin(b, rest, nir_isub(b, rest, y));
   }
   return want_remainder ? rest : quotient;
}

static nir_value
divide_unsigned(nir_builder *b, nir_value x, uint64_t bound, nir_value y, bool want_remainder)
{
   bound = MIN2(bound, nir_upper_bound(b->shader, x));
   if (nir_bit_size(b, x) == 64 && MAX2(bound, nir_upper_bound(b->shader, y)) <= UINT32_MAX) {
      nir_value x32 = nir_u2u(b, x, 32);
      nir_value y32 = nir_u2u(b, y, 32);
      return nir_u2u(b, divide_unsigned(b, x32, bound, y32, want_remainder), 64);
   }

   nir_value quotient;
   if (nir_is_const(b, y)) {
      uint64_t divisor = nir_const_value(b, y);
      if (want_remainder && util_is_power_of_two(divisor))
         return nir_iand_imm(b, x, divisor - 1);
      quotient = udiv_by_constant(b, x, bound, divisor);
   } else if (b->shader->options->divides && nir_bit_size(b, x) == 32) {
      return want_remainder ? nir_umod(b, x, y) : nir_udiv(b, x, y);
   } else if (bound < FLOAT_DIVIDEND_LIMIT && nir_bit_size(b, x) == 32) {
      nir_value centre = nir_fadd_imm(b, nir_u2f(b, x, 32), 0.5);
      quotient = nir_f2u(b, nir_fdiv(b, centre, nir_u2f(b, y, 32)), 32);
   } else {
      return divide_by_reciprocal(b, x, y, want_remainder);
   }
   return want_remainder ? remainder_from(b, x, y, quotient) : quotient;
}

static bool
is_non_negative(const nir_builder *b, nir_value x)
{
   return nir_upper_bound(b->shader, x) <= util_mask(nir_bit_size(b, x) - 1);
}

static nir_value
divide_signed(nir_builder *b, nir_value x, unsigned used_bits, nir_value y, bool want_remainder)
{
   if (nir_is_const(b, y)) {
      int64_t divisor = util_sign_extend(nir_const_value(b, y), nir_bit_size(b, y));
      uint64_t magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
      nir_value quotient = idiv_by_positive(b, x, used_bits, magnitude);
      if (want_remainder)
         return remainder_from(b, x, nir_imm_int(b, magnitude, nir_bit_size(b, y)), quotient);
      return divisor < 0 ? nir_ineg(b, quotient) : quotient;
   }

   nir_value x_size = is_non_negative(b, x) ? x : nir_iabs(b, x);
   nir_value y_size = is_non_negative(b, y) ? y : nir_iabs(b, y);
   nir_value size =
      divide_unsigned(b, x_size, UINT64_C(1) << (used_bits - 1), y_size, want_remainder);
   nir_value sign = nir_sign_mask(b, want_remainder ? x : nir_ixor(b, x, y));
   return nir_negate_by_mask(b, size, sign);
}

static nir_value
signed_modulo(nir_builder *b, nir_value x, unsigned used_bits, nir_value y)
{
   nir_value zero = nir_imm_int(b, 0, nir_bit_size(b, x));
   bool positive = is_non_negative(b, y);
   if (positive && nir_is_const(b, y) && util_is_power_of_two(nir_const_value(b, y)))
      return nir_iand_imm(b, x, nir_const_value(b, y) - 1);

   nir_value rest = divide_signed(b, x, used_bits, y, true);
   nir_value moved = nir_iadd(b, rest, y);
   if (positive) /* as an unsigned number, a negative remainder is the larger */
      return nir_umin(b, rest, moved);

   nir_value signs_differ = nir_ilt(b, nir_ixor(b, x, y), zero);
   nir_value moves = nir_iand(b, signs_differ, nir_ine(b, rest, zero));
   return nir_select(b, moves, moved, rest);
}

nir_value
nir_expand_division(nir_builder *b, nir_op op, nir_value x, nir_value y)
{
   bool is_signed = op == NIR_OP_IDIV || op == NIR_OP_IREM || op == NIR_OP_IMOD;
   if (!is_signed && op != NIR_OP_UDIV && op != NIR_OP_UMOD)
      return NIR_NONE;

   unsigned bits = nir_bit_size(b, x);
   if (nir_is_const(b, y) && nir_const_value(b, y) == 0)
      return y;

   is_signed &= !is_non_negative(b, x) || !is_non_negative(b, y);
   bool want_remainder = op != NIR_OP_UDIV && op != NIR_OP_IDIV;
   x = nir_resize(b, is_signed ? NIR_OP_I2I : NIR_OP_U2U, x, MAX2(bits, 32));
   y = nir_resize(b, is_signed ? NIR_OP_I2I : NIR_OP_U2U, y, MAX2(bits, 32));

   bool was_exact = b->exact;
   b->exact = true;
   nir_value result = !is_signed ? divide_unsigned(b, x, util_mask(bits), y, want_remainder)
                      : op == NIR_OP_IMOD ? signed_modulo(b, x, bits, y)
                                          : divide_signed(b, x, bits, y, want_remainder);
   b->exact = was_exact;
   return nir_resize(b, NIR_OP_U2U, result, bits);
}
