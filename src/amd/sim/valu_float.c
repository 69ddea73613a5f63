/* Vector floating-point operations.
 *
 * Halves are computed as floats and rounded afterwards. A float has more than twice their
 * precision, so rounding twice changes nothing, except in a fused multiply-add.
 *
 * Reciprocals, roots and transcendentals are the host's, which are closer than the hardware's.
 */
#include <float.h>

#include "amd/sim/valu.h"
#include "util/half.h"

#define LARGEST_FRACTION_16 0x1.ffcp-1f
#define LARGEST_FRACTION_32 0x1.fffffep-1f
#define LARGEST_FRACTION_64 0x1.fffffffffffffp-1

/* A NaN loses to any number, and minus zero is less than plus zero. */
static ALWAYS_INLINE float
minimum(float a, float b)
{
   float of_equals = util_bits_float(util_float_bits(a) | util_float_bits(b));
   return a == b ? of_equals : a < b || isnan(b) ? a : b;
}

static ALWAYS_INLINE float
maximum(float a, float b)
{
   return -minimum(-a, -b);
}

static double
minimum_64(double a, double b)
{
   return a < b || isnan(b) || (a == b && signbit(a)) ? a : b;
}

static float
median(float a, float b, float c)
{
   if (isnan(a) || isnan(b) || isnan(c))
      return minimum(minimum(a, b), c);
   return maximum(minimum(a, b), minimum(maximum(a, b), c));
}

/* Rounds to odd, which keeps what the later rounding to a half needs to know. */
static ALWAYS_INLINE float
fused_for_half(float a, float b, float c)
{
   const uint64_t dropped = util_mask(DBL_MANT_DIG - FLT_MANT_DIG);
   uint64_t bits = valu_double_bits((double)a * b + c);
   uint64_t sticky = ((bits & dropped) + dropped) & (dropped + 1);
   return (float)valu_bits_double((bits & ~dropped) | sticky);
}

static ALWAYS_INLINE double
limit(double value, double lowest, double highest)
{
   return isnan(value) ? 0 : MIN2(MAX2(value, lowest), highest);
}

static ALWAYS_INLINE int32_t
to_i32(double value)
{
   return (int32_t)limit(value, INT32_MIN, INT32_MAX);
}

static ALWAYS_INLINE uint32_t
to_u32(double value)
{
   return (uint32_t)limit(value, 0, UINT32_MAX);
}

static uint32_t
to_unorm16(double value)
{
   return (uint32_t)rint(limit(value, 0, 1) * UINT16_MAX);
}

static uint32_t
to_snorm16(double value)
{
   return (uint16_t)(int32_t)rint(limit(value, -1, 1) * INT16_MAX);
}

static uint32_t
replace_byte(uint32_t word, uint32_t index, float value)
{
   unsigned shift = 8 * (index & 3);
   return (word & ~(0xffu << shift)) | (uint32_t)rint(limit(value, 0, UINT8_MAX)) << shift;
}

/* A tiny negative number would otherwise round up to one. */
#define FRACTION(value, floored, largest)                                                          \
   ((value) - (floored) > (largest) ? (largest) : (value) - (floored))

static double
mantissa(double value)
{
   int unused;
   return isfinite(value) ? frexp(value, &unused) : value;
}

static int
exponent(double value)
{
   int power = 0;
   if (isfinite(value))
      frexp(value, &power);
   return power;
}

/* The argument is in turns. Folding it first makes the zeros exact. */
static double
sine(double turns)
{
   double angle = turns == 0 ? turns : turns - round(turns);
   if (fabs(angle) > 0.25)
      angle = copysign(0.5, angle) - angle;
   return sin(2 * M_PI * angle);
}

static double
cosine(double turns)
{
   return sin(2 * M_PI * (0.25 - fabs(turns - round(turns))));
}

static float
legacy_product(float a, float b)
{
   return a == 0 || b == 0 ? 0 : a * b;
}

static float
lighting_product(float a, float b, float c)
{
   return b > -FLT_MAX && c > 0 ? legacy_product(a, b) : -FLT_MAX;
}

static ALWAYS_INLINE float
dot_halves(uint64_t a, uint64_t b, float sum)
{
   sum += util_bits_float((uint32_t)a) * util_bits_float((uint32_t)b);
   return sum + util_bits_float((uint32_t)(a >> 32)) * util_bits_float((uint32_t)(b >> 32));
}

typedef struct cube_face {
   float id, s, t, major;
} cube_face;

static cube_face
find_face(float x, float y, float z)
{
   if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
      return z < 0 ? (cube_face){5, -x, -y, z} : (cube_face){4, x, -y, z};
   if (fabsf(y) >= fabsf(x))
      return y < 0 ? (cube_face){3, x, -z, y} : (cube_face){2, x, z, y};
   return x < 0 ? (cube_face){1, z, -y, x} : (cube_face){0, -z, -y, x};
}

/* Division is a sequence: v_div_scale moves both operands to where Newton's steps are safe, and
 * flags a quotient that this changes; v_div_fmas undoes that; v_div_fixup handles special values.
 */
typedef struct division_limits {
   int scale, largest_gap, tiny_exponent, hopeless_gap;
   double smallest_normal;
} division_limits;

static const division_limits limits_16 = {.hopeless_gap = -25};
static const division_limits limits_32 = {64, 96, -103, -150, FLT_MIN};
static const division_limits limits_64 = {128, 768, -969, -1075, DBL_MIN};

static double
scale_for_division(const division_limits *limits, double value, double divisor, double dividend,
                   uint32_t *flag)
{
   *flag = 0;
   if (divisor == 0 || dividend == 0)
      return NAN;
   if (!isfinite(divisor) || !isfinite(dividend))
      return value;

   double up = ldexp(value, limits->scale), down = ldexp(value, -limits->scale);
   bool huge_divisor = fabs(divisor) > 1 / limits->smallest_normal;
   if (exponent(dividend) - exponent(divisor) >= limits->largest_gap) {
      *flag = 1;
      return value == divisor ? up : value;
   }
   if (fabs(divisor) < limits->smallest_normal)
      return up;
   if (fabs(dividend / divisor) < limits->smallest_normal) {
      *flag = 1;
      if (huge_divisor)
         return value == divisor ? down : value;
      return value == dividend ? up : value;
   }
   if (huge_divisor)
      return down;
   return exponent(dividend) <= limits->tiny_exponent ? up : value;
}

/* The estimate in `c` shows which way the quotient was scaled. It is rounded once, after that. */
static long double
unscale_quotient(const division_limits *limits, double a, double b, double c)
{
   return ldexpl(fmal(a, b, c), fabs(c) >= 1 ? limits->scale : -limits->scale);
}

static double
fix_quotient(const division_limits *limits, double quotient, double divisor, double dividend)
{
   if (!isfinite(divisor) || !isfinite(dividend) || divisor == 0 || dividend == 0)
      return dividend / divisor;
   if (exponent(dividend) - exponent(divisor) < limits->hopeless_gap)
      quotient = 0;
   else if (isnan(quotient)) /* the steps overflowed */
      quotient = INFINITY;
   return (divisor < 0) != (dividend < 0) ? -fabs(quotient) : fabs(quotient);
}

#define WAS_SCALED (x->low[3][i])

/* clang-format off */
KERNEL(convert, a)
FLOAT_KERNEL(add, fa + fb)
FLOAT_KERNEL(sub, fa - fb)
FLOAT_KERNEL(subrev, fb - fa)
FLOAT_KERNEL(mul, fa * fb)
FLOAT_KERNEL(fused, fmaf(fa, fb, fc))
FLOAT_KERNEL(fused_16, fused_for_half(fa, fb, fc))
FLOAT_KERNEL(dot2, dot_halves(wa, wb, fc))
RARE_FLOAT_KERNEL(mul_legacy, legacy_product(fa, fb))
RARE_FLOAT_KERNEL(fused_legacy, fa == 0 || fb == 0 ? fc + 0.0f : fmaf(fa, fb, fc))
RARE_FLOAT_KERNEL(mul_lighting, lighting_product(fa, fb, fc))
FLOAT_KERNEL(min, minimum(fa, fb))
FLOAT_KERNEL(max, maximum(fa, fb))
FLOAT_KERNEL(min3, minimum(minimum(fa, fb), fc))
FLOAT_KERNEL(max3, maximum(maximum(fa, fb), fc))
RARE_FLOAT_KERNEL(med3, median(fa, fb, fc))

FLOAT_KERNEL(round_zero, truncf(fa))
FLOAT_KERNEL(round_up, ceilf(fa))
FLOAT_KERNEL(round_down, floorf(fa))
RARE_FLOAT_KERNEL(round_even, roundevenf(fa))
FLOAT_KERNEL(fract, FRACTION(fa, floorf(fa), LARGEST_FRACTION_32))
RARE_FLOAT_KERNEL(fract_16, FRACTION(fa, floorf(fa), LARGEST_FRACTION_16))
RARE_FLOAT_KERNEL(scale, ldexpf(fa, sb))
RARE_FLOAT_KERNEL(get_mantissa, mantissa(fa))
RARE_KERNEL(get_exponent, exponent(fa))

FLOAT_KERNEL(reciprocal, 1 / fa)
FLOAT_KERNEL(root, sqrtf(fa))
FLOAT_KERNEL(reciprocal_root, (float)(1 / sqrt(fa)))
RARE_FLOAT_KERNEL(power, exp2f(fa))
RARE_FLOAT_KERNEL(logarithm, log2f(fa))
RARE_FLOAT_KERNEL(sin_turns, sine(fa))
RARE_FLOAT_KERNEL(cos_turns, cosine(fa))
RARE_FLOAT_KERNEL(cube_id, find_face(fa, fb, fc).id)
RARE_FLOAT_KERNEL(cube_s, find_face(fa, fb, fc).s)
RARE_FLOAT_KERNEL(cube_t, find_face(fa, fb, fc).t)
RARE_FLOAT_KERNEL(cube_major, 2 * find_face(fa, fb, fc).major)

FLOAT_KERNEL(from_signed, (float)sa)
FLOAT_KERNEL(from_unsigned, (float)a)
FLOAT_KERNEL(from_byte0, (float)(sa & 0xff))
FLOAT_KERNEL(from_byte1, (float)(sa >> 8 & 0xff))
FLOAT_KERNEL(from_byte2, (float)(sa >> 16 & 0xff))
FLOAT_KERNEL(from_byte3, (float)(sa >> 24 & 0xff))
RARE_FLOAT_KERNEL(from_sixteenths, (double)util_sign_extend(a, 4) / 16)
KERNEL(as_i32, to_i32(fa))
KERNEL(as_u32, to_u32(fa))
RARE_KERNEL(as_i32_nearest, to_i32(floor(fa + 0.5)))
RARE_KERNEL(as_i32_floor, to_i32(floorf(fa)))
RARE_KERNEL(as_i16, (int32_t)limit(fa, INT16_MIN, INT16_MAX))
RARE_KERNEL(as_u16, limit(fa, 0, UINT16_MAX))
RARE_KERNEL(as_snorm, to_snorm16(fa))
RARE_KERNEL(as_unorm, to_unorm16(fa))
RARE_KERNEL(pack_snorm, to_snorm16(fa) | to_snorm16(fb) << 16)
RARE_KERNEL(pack_unorm, to_unorm16(fa) | to_unorm16(fb) << 16)
RARE_KERNEL(pack_byte, replace_byte(c, b, fa))
RARE_KERNEL(pack_truncated, util_half_round_zero(fa) | (uint32_t)util_half_round_zero(fb) << 16)
KERNEL(pack_halves, a | b << 16)

DOUBLE_KERNEL(add_64, da + db)
DOUBLE_KERNEL(mul_64, da * db)
DOUBLE_KERNEL(fused_64, fma(da, db, dc))
DOUBLE_KERNEL(min_64, minimum_64(da, db))
DOUBLE_KERNEL(max_64, -minimum_64(-da, -db))
DOUBLE_KERNEL(round_zero_64, trunc(da))
DOUBLE_KERNEL(round_up_64, ceil(da))
DOUBLE_KERNEL(round_down_64, floor(da))
DOUBLE_KERNEL(round_even_64, roundeven(da))
DOUBLE_KERNEL(fract_64, FRACTION(da, floor(da), LARGEST_FRACTION_64))
DOUBLE_KERNEL(scale_64, ldexp(da, sb))
DOUBLE_KERNEL(get_mantissa_64, mantissa(da))
RARE_KERNEL(get_exponent_64, exponent(da))
DOUBLE_KERNEL(reciprocal_64, 1 / da)
DOUBLE_KERNEL(root_64, sqrt(da))
DOUBLE_KERNEL(reciprocal_root_64, 1 / sqrt(da))
DOUBLE_KERNEL(from_signed_64, sa)
DOUBLE_KERNEL(from_unsigned_64, a)
DOUBLE_KERNEL(widen, fa)
RARE_FLOAT_KERNEL(narrow, da)
RARE_KERNEL(as_i32_64, to_i32(da))
RARE_KERNEL(as_u32_64, to_u32(da))

RARE_FLOAT_KERNEL(div_scale, scale_for_division(&limits_32, fa, fb, fc, &x->flag[i]))
DOUBLE_KERNEL(div_scale_64, scale_for_division(&limits_64, da, db, dc, &x->flag[i]))
RARE_FLOAT_KERNEL(div_fmas,
                  WAS_SCALED ? unscale_quotient(&limits_32, fa, fb, fc) : fmaf(fa, fb, fc))
DOUBLE_KERNEL(div_fmas_64, WAS_SCALED ? unscale_quotient(&limits_64, da, db, dc) : fma(da, db, dc))
RARE_FLOAT_KERNEL(div_fixup_16, fix_quotient(&limits_16, fa, fb, fc))
RARE_FLOAT_KERNEL(div_fixup, fix_quotient(&limits_32, fa, fb, fc))
DOUBLE_KERNEL(div_fixup_64, fix_quotient(&limits_64, da, db, dc))
/* clang-format on */

const valu_op amdsim_float_ops[] = {
   {VOP1 + 0x03, "v_cvt_i32_f64", as_i32_64, B32, {F64}},
   {VOP1 + 0x04, "v_cvt_f64_i32", from_signed_64, F64, {B32}},
   {VOP1 + 0x05, "v_cvt_f32_i32", from_signed, F32, {B32}},
   {VOP1 + 0x06, "v_cvt_f32_u32", from_unsigned, F32, {B32}},
   {VOP1 + 0x07, "v_cvt_u32_f32", as_u32, B32, {F32}},
   {VOP1 + 0x08, "v_cvt_i32_f32", as_i32, B32, {F32}},
   {VOP1 + 0x0a, "v_cvt_f16_f32", convert, F16, {F32}},
   {VOP1 + 0x0b, "v_cvt_f32_f16", convert, F32, {F16}},
   {VOP1 + 0x0c, "v_cvt_rpi_i32_f32", as_i32_nearest, B32, {F32}},
   {VOP1 + 0x0d, "v_cvt_flr_i32_f32", as_i32_floor, B32, {F32}},
   {VOP1 + 0x0e, "v_cvt_off_f32_i4", from_sixteenths, F32, {B32}},
   {VOP1 + 0x0f, "v_cvt_f32_f64", narrow, F32, {F64}},
   {VOP1 + 0x10, "v_cvt_f64_f32", widen, F64, {F32}},
   {VOP1 + 0x11, "v_cvt_f32_ubyte0", from_byte0, F32, {B32}},
   {VOP1 + 0x12, "v_cvt_f32_ubyte1", from_byte1, F32, {B32}},
   {VOP1 + 0x13, "v_cvt_f32_ubyte2", from_byte2, F32, {B32}},
   {VOP1 + 0x14, "v_cvt_f32_ubyte3", from_byte3, F32, {B32}},
   {VOP1 + 0x15, "v_cvt_u32_f64", as_u32_64, B32, {F64}},
   {VOP1 + 0x16, "v_cvt_f64_u32", from_unsigned_64, F64, {B32}},
   {VOP1 + 0x17, "v_trunc_f64", round_zero_64, F64, {F64}},
   {VOP1 + 0x18, "v_ceil_f64", round_up_64, F64, {F64}},
   {VOP1 + 0x19, "v_rndne_f64", round_even_64, F64, {F64}},
   {VOP1 + 0x1a, "v_floor_f64", round_down_64, F64, {F64}},
   {VOP1 + 0x20, "v_fract_f32", fract, F32, {F32}},
   {VOP1 + 0x21, "v_trunc_f32", round_zero, F32, {F32}},
   {VOP1 + 0x22, "v_ceil_f32", round_up, F32, {F32}},
   {VOP1 + 0x23, "v_rndne_f32", round_even, F32, {F32}},
   {VOP1 + 0x24, "v_floor_f32", round_down, F32, {F32}},
   {VOP1 + 0x25, "v_exp_f32", power, F32, {F32}, FLUSHES_DENORMALS},
   {VOP1 + 0x27, "v_log_f32", logarithm, F32, {F32}, FLUSHES_DENORMALS},
   {VOP1 + 0x2a, "v_rcp_f32", reciprocal, F32, {F32}, FLUSHES_DENORMALS},
   {VOP1 + 0x2b, "v_rcp_iflag_f32", reciprocal, F32, {F32}, FLUSHES_DENORMALS},
   {VOP1 + 0x2e, "v_rsq_f32", reciprocal_root, F32, {F32}, FLUSHES_DENORMALS},
   {VOP1 + 0x2f, "v_rcp_f64", reciprocal_64, F64, {F64}},
   {VOP1 + 0x31, "v_rsq_f64", reciprocal_root_64, F64, {F64}},
   {VOP1 + 0x33, "v_sqrt_f32", root, F32, {F32}, FLUSHES_DENORMALS},
   {VOP1 + 0x34, "v_sqrt_f64", root_64, F64, {F64}},
   {VOP1 + 0x35, "v_sin_f32", sin_turns, F32, {F32}},
   {VOP1 + 0x36, "v_cos_f32", cos_turns, F32, {F32}},
   {VOP1 + 0x3c, "v_frexp_exp_i32_f64", get_exponent_64, B32, {F64}},
   {VOP1 + 0x3d, "v_frexp_mant_f64", get_mantissa_64, F64, {F64}},
   {VOP1 + 0x3e, "v_fract_f64", fract_64, F64, {F64}},
   {VOP1 + 0x3f, "v_frexp_exp_i32_f32", get_exponent, B32, {F32}},
   {VOP1 + 0x40, "v_frexp_mant_f32", get_mantissa, F32, {F32}},
   {VOP1 + 0x50, "v_cvt_f16_u16", from_signed, F16, {U16}},
   {VOP1 + 0x51, "v_cvt_f16_i16", from_signed, F16, {I16}},
   {VOP1 + 0x52, "v_cvt_u16_f16", as_u16, U16, {F16}},
   {VOP1 + 0x53, "v_cvt_i16_f16", as_i16, U16, {F16}},
   {VOP1 + 0x54, "v_rcp_f16", reciprocal, F16, {F16}},
   {VOP1 + 0x55, "v_sqrt_f16", root, F16, {F16}},
   {VOP1 + 0x56, "v_rsq_f16", reciprocal_root, F16, {F16}},
   {VOP1 + 0x57, "v_log_f16", logarithm, F16, {F16}},
   {VOP1 + 0x58, "v_exp_f16", power, F16, {F16}},
   {VOP1 + 0x59, "v_frexp_mant_f16", get_mantissa, F16, {F16}},
   {VOP1 + 0x5a, "v_frexp_exp_i16_f16", get_exponent, U16, {F16}},
   {VOP1 + 0x5b, "v_floor_f16", round_down, F16, {F16}},
   {VOP1 + 0x5c, "v_ceil_f16", round_up, F16, {F16}},
   {VOP1 + 0x5d, "v_trunc_f16", round_zero, F16, {F16}},
   {VOP1 + 0x5e, "v_rndne_f16", round_even, F16, {F16}},
   {VOP1 + 0x5f, "v_fract_f16", fract_16, F16, {F16}},
   {VOP1 + 0x60, "v_sin_f16", sin_turns, F16, {F16}},
   {VOP1 + 0x61, "v_cos_f16", cos_turns, F16, {F16}},
   {VOP1 + 0x63, "v_cvt_norm_i16_f16", as_snorm, U16, {F16}},
   {VOP1 + 0x64, "v_cvt_norm_u16_f16", as_unorm, U16, {F16}},
   {VOP2 + 0x02, "v_dot2c_f32_f16", dot2, F32, {V2F16, V2F16, F32}, ACCUMULATES},
   {VOP2 + 0x03, "v_add_f32", add, F32, {F32, F32}},
   {VOP2 + 0x04, "v_sub_f32", sub, F32, {F32, F32}},
   {VOP2 + 0x05, "v_subrev_f32", subrev, F32, {F32, F32}},
   {VOP2 + 0x06, "v_fmac_legacy_f32", fused_legacy, F32, {F32, F32, F32}, ACCUMULATES},
   {VOP2 + 0x07, "v_mul_legacy_f32", mul_legacy, F32, {F32, F32}},
   {VOP2 + 0x08, "v_mul_f32", mul, F32, {F32, F32}},
   {VOP2 + 0x0f, "v_min_f32", min, F32, {F32, F32}},
   {VOP2 + 0x10, "v_max_f32", max, F32, {F32, F32}},
   {VOP2 + 0x2b, "v_fmac_f32", fused, F32, {F32, F32, F32}, ACCUMULATES},
   {VOP2 + 0x2c, "v_fmamk_f32", fused, F32, {F32, F32, F32}, LITERAL_FACTOR},
   {VOP2 + 0x2d, "v_fmaak_f32", fused, F32, {F32, F32, F32}, LITERAL_ADDEND},
   {VOP2 + 0x2f, "v_cvt_pkrtz_f16_f32", pack_truncated, H32, {F32, F32}},
   {VOP2 + 0x32, "v_add_f16", add, F16, {F16, F16}},
   {VOP2 + 0x33, "v_sub_f16", sub, F16, {F16, F16}},
   {VOP2 + 0x34, "v_subrev_f16", subrev, F16, {F16, F16}},
   {VOP2 + 0x35, "v_mul_f16", mul, F16, {F16, F16}},
   {VOP2 + 0x36, "v_fmac_f16", fused_16, F16, {F16, F16, F16}, ACCUMULATES},
   {VOP2 + 0x37, "v_fmamk_f16", fused_16, F16, {F16, F16, F16}, LITERAL_FACTOR},
   {VOP2 + 0x38, "v_fmaak_f16", fused_16, F16, {F16, F16, F16}, LITERAL_ADDEND},
   {VOP2 + 0x39, "v_max_f16", max, F16, {F16, F16}},
   {VOP2 + 0x3a, "v_min_f16", min, F16, {F16, F16}},
   {VOP2 + 0x3b, "v_ldexp_f16", scale, F16, {F16, I16}},
   {VOP2 + 0x3c, "v_pk_fmac_f16", fused_16, V2F16, {V2F16, V2F16, V2F16}, ACCUMULATES},
   {0x140, "v_fma_legacy_f32", fused_legacy, F32, {F32, F32, F32}},
   {0x144, "v_cubeid_f32", cube_id, F32, {F32, F32, F32}},
   {0x145, "v_cubesc_f32", cube_s, F32, {F32, F32, F32}},
   {0x146, "v_cubetc_f32", cube_t, F32, {F32, F32, F32}},
   {0x147, "v_cubema_f32", cube_major, F32, {F32, F32, F32}},
   {0x14b, "v_fma_f32", fused, F32, {F32, F32, F32}},
   {0x14c, "v_fma_f64", fused_64, F64, {F64, F64, F64}},
   {0x150, "v_mullit_f32", mul_lighting, F32, {F32, F32, F32}},
   {0x151, "v_min3_f32", min3, F32, {F32, F32, F32}},
   {0x154, "v_max3_f32", max3, F32, {F32, F32, F32}},
   {0x157, "v_med3_f32", med3, F32, {F32, F32, F32}},
   {0x15e, "v_cvt_pk_u8_f32", pack_byte, B32, {F32, B32, B32}},
   {0x15f, "v_div_fixup_f32", div_fixup, F32, {F32, F32, F32}},
   {0x160, "v_div_fixup_f64", div_fixup_64, F64, {F64, F64, F64}},
   {0x164, "v_add_f64", add_64, F64, {F64, F64}},
   {0x165, "v_mul_f64", mul_64, F64, {F64, F64}},
   {0x166, "v_min_f64", min_64, F64, {F64, F64}},
   {0x167, "v_max_f64", max_64, F64, {F64, F64}},
   {0x168, "v_ldexp_f64", scale_64, F64, {F64, B32}},
   {0x16d, "v_div_scale_f32", div_scale, F32, {F32, F32, F32}, WRITES_FLAG},
   {0x16e, "v_div_scale_f64", div_scale_64, F64, {F64, F64, F64}, WRITES_FLAG},
   {0x16f, "v_div_fmas_f32", div_fmas, F32, {F32, F32, F32}, READS_VCC | KEEPS_DENORMALS},
   {0x170, "v_div_fmas_f64", div_fmas_64, F64, {F64, F64, F64}, READS_VCC | KEEPS_DENORMALS},
   {0x311, "v_pack_b32_f16", pack_halves, H32, {H16, H16}},
   {0x312, "v_cvt_pknorm_i16_f16", pack_snorm, B32, {F16, F16}},
   {0x313, "v_cvt_pknorm_u16_f16", pack_unorm, B32, {F16, F16}},
   {0x34b, "v_fma_f16", fused_16, F16, {F16, F16, F16}},
   {0x351, "v_min3_f16", min3, F16, {F16, F16, F16}},
   {0x354, "v_max3_f16", max3, F16, {F16, F16, F16}},
   {0x357, "v_med3_f16", med3, F16, {F16, F16, F16}},
   {0x35f, "v_div_fixup_f16", div_fixup_16, F16, {F16, F16, F16}},
   {0x362, "v_ldexp_f32", scale, F32, {F32, B32}},
   {0x368, "v_cvt_pknorm_i16_f32", pack_snorm, B32, {F32, F32}},
   {0x369, "v_cvt_pknorm_u16_f32", pack_unorm, B32, {F32, F32}},
   {VOP3P + 0x0e, "v_pk_fma_f16", fused_16, V2F16, {V2F16, V2F16, V2F16}},
   {VOP3P + 0x0f, "v_pk_add_f16", add, V2F16, {V2F16, V2F16}},
   {VOP3P + 0x10, "v_pk_mul_f16", mul, V2F16, {V2F16, V2F16}},
   {VOP3P + 0x11, "v_pk_min_f16", min, V2F16, {V2F16, V2F16}},
   {VOP3P + 0x12, "v_pk_max_f16", max, V2F16, {V2F16, V2F16}},
   {VOP3P + 0x13, "v_dot2_f32_f16", dot2, F32, {V2F16, V2F16, F32}},
   {VOP3P + 0x20, "v_fma_mix_f32", fused, F32, {F32, F32, F32}, MIXED},
   {VOP3P + 0x21, "v_fma_mixlo_f16", fused, F16, {F32, F32, F32}, MIXED},
   {VOP3P + 0x22, "v_fma_mixhi_f16", fused, F16, {F32, F32, F32}, MIXED | WRITES_HIGH},
   {0},
};
