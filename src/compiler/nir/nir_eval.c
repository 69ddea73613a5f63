/* What each ALU opcode computes. Constant folding and the interpreter both ask here.
 *
 * Results do not depend on the host: a NaN that arithmetic makes is always the positive quiet one,
 * and what NIR leaves undefined gets a fixed value. Denormals are kept.
 */
#include <math.h>

#include "compiler/nir/nir.h"
#include "util/half.h"

__extension__ typedef unsigned __int128 wide_uint;
__extension__ typedef __int128 wide_int;

static double
decode(uint64_t value, unsigned bits)
{
   return bits == 16 ? util_half_to_float((uint16_t)value) : util_bits_float((uint32_t)value);
}

/* A double has more than twice a float's precision, so a sum, product, quotient or root that is
 * rounded to a double first still ends as the correctly rounded float.
 */
static uint64_t
encode(double value, unsigned bits)
{
   if (isnan(value))
      return bits == 16 ? 0x7e00 : 0x7fc00000;
   return bits == 16 ? util_half_round_even(value) : util_float_bits((float)value);
}

static double
minimum(double x, double y)
{
   if (x == y)
      return signbit(x) ? x : y;
   return x < y || isnan(y) ? x : y;
}

/* Reducing by symmetry first makes whole quarter turns exact. */
static double
sine_of_turns(double turns)
{
   double angle = turns - rint(turns);
   if (fabs(angle) > 0.25)
      angle = copysign(0.5, angle) - angle;
   return sin(angle * 2 * M_PI);
}

/* Rounding must not carry the fraction of a tiny negative number up to one. */
static uint64_t
fraction(double x, unsigned bits)
{
   uint64_t result = encode(x - floor(x), bits);
   return result - (result == encode(1.0, bits));
}

static uint64_t
float_to_signed(double x, unsigned bits)
{
   double limit = ldexp(1.0, (int)bits - 1);
   if (x >= limit)
      return util_mask(bits - 1);
   if (x <= -limit)
      return ~util_mask(bits - 1);
   return isnan(x) ? 0 : (uint64_t)(int64_t)x;
}

static uint64_t
float_to_unsigned(double x, unsigned bits)
{
   if (x >= ldexp(1.0, (int)bits))
      return UINT64_MAX;
   return x > 0 ? (uint64_t)x : 0;
}

static uint64_t
eval_float(nir_op op, unsigned bits, unsigned src_bits, const uint64_t src[3])
{
   double x = decode(src[0], src_bits), y = decode(src[1], src_bits);
   int exponent = 0;

   switch (op) {
   case NIR_OP_FADD: return encode(x + y, bits);
   case NIR_OP_FMUL: return encode(x * y, bits);
   case NIR_OP_FMIN: return encode(minimum(x, y), bits);
   case NIR_OP_FMAX: return encode(-minimum(-x, -y), bits);
   case NIR_OP_FFMA:
      /* With halves, the sum is inexact only where the product is too small to matter. */
      if (bits == 16)
         return encode(x * y + decode(src[2], 16), 16);
      return encode(fmaf((float)x, (float)y, util_bits_float((uint32_t)src[2])), 32);
   case NIR_OP_FNEG: return src[0] ^ UINT64_C(1) << (bits - 1);
   case NIR_OP_FABS: return src[0] & util_mask(bits - 1);
   case NIR_OP_FSIGN: return encode(x == 0 ? 0.0 : x < 0 ? -1.0 : 1.0, bits);
   case NIR_OP_FFLOOR: return encode(floor(x), bits);
   case NIR_OP_FCEIL: return encode(ceil(x), bits);
   case NIR_OP_FTRUNC: return encode(trunc(x), bits);
   case NIR_OP_FROUND_EVEN: return encode(rint(x), bits);
   case NIR_OP_FFRACT: return fraction(x, bits);
   case NIR_OP_FSAT: return encode(x > 0 ? MIN2(x, 1.0) : 0.0, bits);
   case NIR_OP_FRCP: return encode(1.0 / x, bits);
   case NIR_OP_FRSQ: return encode(1.0 / sqrt(x), bits);
   case NIR_OP_FSQRT: return encode(sqrt(x), bits);
   case NIR_OP_FEXP2: return encode(exp2(x), bits);
   case NIR_OP_FLOG2: return encode(log2(x), bits);
   case NIR_OP_FSIN: return encode(sin(x), bits);
   case NIR_OP_FCOS: return encode(cos(x), bits);
   case NIR_OP_FSIN_TURNS: return encode(sine_of_turns(x), bits);
   case NIR_OP_FCOS_TURNS: return encode(sine_of_turns(0.25 - fabs(x - rint(x))), bits);
   case NIR_OP_FLDEXP: return encode(ldexp(x, (int)util_sign_extend(src[1], 32)), bits);
   case NIR_OP_FFREXP_SIGNIFICAND: return encode(frexp(x, &exponent), bits);
   case NIR_OP_FFREXP_EXPONENT:
      if (isfinite(x))
         (void)frexp(x, &exponent);
      return (uint64_t)exponent;
   case NIR_OP_FEQ: return x == y;
   case NIR_OP_FNEU: return x != y;
   case NIR_OP_FLT: return x < y;
   case NIR_OP_FGE: return x >= y;
   case NIR_OP_F2F: return encode(x, bits);
   case NIR_OP_F2F_RTZ: return bits == 16 && !isnan(x) ? util_half_round_zero(x) : encode(x, bits);
   case NIR_OP_F2I: return float_to_signed(x, bits);
   case NIR_OP_F2U: return float_to_unsigned(x, bits);
   default: assert(!"an ALU opcode without a definition"); return 0;
   }
}

/* Dividing by -1 is kept from C, where the most negative dividend overflows. */
static uint64_t
eval_signed_division(nir_op op, int64_t x, int64_t y)
{
   if (y == 0)
      return 0;
   if (op == NIR_OP_IDIV)
      return y == -1 ? -(uint64_t)x : (uint64_t)(x / y);

   int64_t rest = y == -1 ? 0 : x % y;
   bool takes_other_sign = op == NIR_OP_IMOD && rest != 0 && (rest < 0) != (y < 0);
   return (uint64_t)(takes_other_sign ? rest + y : rest);
}

static uint64_t
clamp_signed(wide_int value, unsigned bits)
{
   wide_int most = util_mask(bits - 1);
   return (uint64_t)(value > most ? most : value < -most - 1 ? -most - 1 : value);
}

static uint64_t
reverse_bits(uint64_t x, unsigned bits)
{
   uint64_t reversed = 0;
   while (x)
      reversed |= UINT64_C(1) << (bits - 1 - util_take_bit(&x));
   return reversed;
}

static uint64_t
find_msb(uint64_t x)
{
   return x ? util_log2(x) : UINT64_MAX;
}

static uint64_t
dot_product(const uint64_t src[3], unsigned width, bool x_signed, bool y_signed)
{
   uint64_t sum = src[2];
   for (unsigned shift = 0; shift < 32; shift += width) {
      uint64_t x = (src[0] >> shift) & util_mask(width), y = (src[1] >> shift) & util_mask(width);
      sum += (x_signed ? (uint64_t)util_sign_extend(x, width) : x) *
             (y_signed ? (uint64_t)util_sign_extend(y, width) : y);
   }
   return sum;
}

/* The result may have bits above its size. */
static uint64_t
eval(nir_op op, unsigned bits, unsigned src_bits, const uint64_t src[3])
{
   uint64_t x = src[0], y = src[1], z = src[2];
   int64_t sx = util_sign_extend(x, src_bits), sy = util_sign_extend(y, src_bits);

   switch (op) {
   /* Straight to a float, since a double could round 64 bits a first time. A half overflows long
    * before a float rounds.
    */
   case NIR_OP_I2F: return encode((float)sx, bits);
   case NIR_OP_U2F: return encode((float)x, bits);
   case NIR_OP_B2F: return encode((double)x, bits);
   case NIR_OP_I2I: return (uint64_t)sx;
   case NIR_OP_U2U:
   case NIR_OP_B2I: return x;
   case NIR_OP_PACK: return x | y << (bits / 2);
   case NIR_OP_UNPACK_HIGH: return x >> (src_bits / 2);

   case NIR_OP_IADD: return x + y;
   case NIR_OP_ISUB: return x - y;
   case NIR_OP_IMUL: return x * y;
   case NIR_OP_IAND: return x & y;
   case NIR_OP_IOR: return x | y;
   case NIR_OP_IXOR: return x ^ y;
   case NIR_OP_IMIN: return sx < sy ? x : y;
   case NIR_OP_IMAX: return sx < sy ? y : x;
   case NIR_OP_UMIN: return MIN2(x, y);
   case NIR_OP_UMAX: return MAX2(x, y);
   case NIR_OP_UADD_SAT: return y > util_mask(bits) - x ? UINT64_MAX : x + y;
   case NIR_OP_USUB_SAT: return x > y ? x - y : 0;
   case NIR_OP_IADD_SAT: return clamp_signed((wide_int)sx + sy, bits);
   case NIR_OP_IMUL_HIGH: return (uint64_t)(((wide_int)sx * sy) >> bits);
   case NIR_OP_UMUL_HIGH: return (uint64_t)(((wide_uint)x * y) >> bits);
   case NIR_OP_UDIV: return y ? x / y : 0;
   case NIR_OP_UMOD: return y ? x % y : 0;
   case NIR_OP_IDIV:
   case NIR_OP_IREM:
   case NIR_OP_IMOD: return eval_signed_division(op, sx, sy);

   case NIR_OP_INOT: return ~x;
   case NIR_OP_IABS: return sx < 0 ? -x : x;
   case NIR_OP_ISIGN: return sx < 0 ? UINT64_MAX : sx > 0;
   case NIR_OP_BIT_REVERSE: return reverse_bits(x, bits);
   case NIR_OP_ISHL: return x << (y & (bits - 1));
   case NIR_OP_ISHR: return (uint64_t)(sx >> (y & (bits - 1)));
   case NIR_OP_USHR: return x >> (y & (bits - 1));
   case NIR_OP_BIT_COUNT: return (uint64_t)__builtin_popcountll(x);
   case NIR_OP_FIND_LSB: return find_msb(x & -x);
   case NIR_OP_UFIND_MSB: return find_msb(x);
   case NIR_OP_IFIND_MSB: return find_msb((uint64_t)(sx < 0 ? ~sx : sx));
   case NIR_OP_UBFE: return (x >> (y & 31)) & util_mask(z & 31);
   case NIR_OP_IBFE:
      return z & 31 ? (uint64_t)util_sign_extend((uint64_t)(sx >> (y & 31)), z & 31) : 0;
   case NIR_OP_BIT_SELECT: return (x & y) | (~x & z);

   case NIR_OP_IEQ: return x == y;
   case NIR_OP_INE: return x != y;
   case NIR_OP_ILT: return sx < sy;
   case NIR_OP_IGE: return sx >= sy;
   case NIR_OP_ULT: return x < y;
   case NIR_OP_UGE: return x >= y;
   case NIR_OP_SELECT: return x ? y : z;

   case NIR_OP_UDOT_4X8: return dot_product(src, 8, false, false);
   case NIR_OP_SDOT_4X8: return dot_product(src, 8, true, true);
   case NIR_OP_SUDOT_4X8: return dot_product(src, 8, true, false);
   case NIR_OP_UDOT_2X16: return dot_product(src, 16, false, false);
   case NIR_OP_SDOT_2X16: return dot_product(src, 16, true, true);
   default: return eval_float(op, bits, src_bits, src);
   }
}

uint64_t
nir_eval(nir_op op, unsigned bit_size, unsigned src_bits, const uint64_t src[3])
{
   return eval(op, bit_size, src_bits, src) & util_mask(bit_size);
}
