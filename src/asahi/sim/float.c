/* Floating-point arithmetic and conversions, computed in double precision.
 *
 * Single precision flushes denormals, half precision keeps them, and every NaN that is produced
 * is the default one. A single-precision operation with a half-precision destination rounds twice.
 */
#include <float.h>
#include <math.h>

#include "asahi/sim/wave.h"
#include "util/half.h"

enum {
   FLOOR = 0x00,
   SQRT_FACTOR = 0x01,
   SLOPE_X = 0x04,
   SLOPE_Y = 0x06,
   RCP = 0x08,
   RSQRT = 0x09,
   SIN_FOLD = 0x0a,
   LOG2 = 0x0c,
   EXP2 = 0x0d,
   SIN_FACTOR = 0x0e,
   CEIL = 0x10,
   TRUNC = 0x20,
   RINT = 0x30,
};

enum {
   IN_HALF,
   IN_SINGLE
};
enum {
   TO_ZERO,
   TO_EVEN
};

static ALWAYS_INLINE double
flushed(double value)
{
   return fabs(value) < FLT_MIN ? copysign(0, value) : value;
}

double
agxsim_float_value(uint32_t bits, unsigned halves)
{
   return halves == 1 ? util_half_to_float((uint16_t)bits) : flushed(util_bits_float(bits));
}

uint32_t
agxsim_float_bits(double value, unsigned halves)
{
   if (halves == 1)
      return isnan(value) ? 0x7e00 : util_half_round_even(value);
   return isnan(value) ? 0x7fc00000 : util_float_bits((float)flushed(value));
}

static void
read_float(const agxsim_wave *wave, agxsim_operand src, double row[restrict LANES])
{
   agxsim_row bits;
   agxsim_read_single(wave, src, bits);
   FOR_LANES (lane)
      row[lane] = util_bits_float(bits[lane]);
}

VECTORISED static void
write_float(agxsim_wave *wave, const agxsim_instr *instr, double *restrict row, unsigned precision)
{
   if (precision == IN_SINGLE) {
      FOR_LANES (lane)
         row[lane] = (float)flushed(row[lane]);
   }
   if (instr->saturate) {
      FOR_LANES (lane)
         row[lane] = row[lane] > 0 ? MIN2(row[lane], 1) : 0;
   }

   agxsim_row bits;
   if (instr->dst.halves == 1) {
      FOR_LANES (lane)
         bits[lane] = agxsim_float_bits(row[lane], 1);
   } else {
      FOR_LANES (lane)
         bits[lane] = agxsim_float_bits(row[lane], 2);
   }
   agxsim_write(wave, instr->dst, bits);
}

/* An inexact sum is rounded to odd, so that rounding it again to a float is still correct. */
static ALWAYS_INLINE double
add_to_odd(double a, double b)
{
   double sum = a + b, b_part = sum - a;
   double error = (a - (sum - b_part)) + (b - b_part);
   if (error > 0 || error < 0) {
      uint64_t bits;
      memcpy(&bits, &sum, sizeof(bits));
      bits = (bits - ((error < 0) != (sum < 0))) | 1;
      memcpy(&sum, &bits, sizeof(bits));
   }
   return sum;
}

/* Addition is decoded with a factor of one, and multiplication with an addend of minus zero. The
 * product of two floats is exact in double precision.
 */
static void
run_exact_fma(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_float_row a, b, c;
   read_float(wave, instr->src[0], a);
   read_float(wave, instr->src[1], b);
   read_float(wave, instr->src[2], c);
   FOR_LANES (lane)
      a[lane] = add_to_odd(a[lane] * b[lane], c[lane]);
   write_float(wave, instr, a, instr->op);
}

/* The same for a 32-bit result, which is most of what shaders do. A result that was rounded
 * up to the least normal number should have been flushed, so that case is done again.
 */
VECTORISED static void
run_single_fma(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row a, b, c;
   agxsim_read_single(wave, instr->src[0], a);
   agxsim_read_single(wave, instr->src[1], b);
   agxsim_read_single(wave, instr->src[2], c);
   uint32_t is_least = 0;
   FOR_LANES (lane) {
      uint32_t bits = util_float_bits(
         fmaf(util_bits_float(a[lane]), util_bits_float(b[lane]), util_bits_float(c[lane])));
      is_least |= (bits & 0x7fffffff) == 0x00800000;
      a[lane] = (int32_t)(bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : agxsim_flush(bits);
   }
   if (is_least) {
      run_exact_fma(wave, instr);
      return;
   }
   if (instr->saturate) {
      FOR_LANES (lane)
         a[lane] = a[lane] > 0x7f800000 ? 0 : MIN2(a[lane], 0x3f800000);
   }
   agxsim_write(wave, instr->dst, a);
}

static void
decode_fma(agxsim_decoder *d, unsigned precision)
{
   enum {
      MULTIPLY = 1,
      ADD,
      FMA
   };
   static const char *const names[][4] = {{0, "fmul16", "fadd16", "fmadd16"},
                                          {0, "fmul32", "fadd32", "fmadd32"}};
   agxsim_instr *instr = d->instr;
   unsigned form = d->bytes[0] >> 4 & 3, halves = precision == IN_HALF ? 1 : 2;
   agxsim_begin_either(d, names[precision][form], run_single_fma, form == FMA ? 6 : 4, 15);
   instr->op = precision;
   instr->saturate = agxsim_take(d, 6, 1);
   agxsim_take_dst(d, halves);
   agxsim_take_float_src(d, 0, halves);
   agxsim_take_float_src(d, 1, halves);
   if (form == FMA) {
      agxsim_take_float_src(d, 2, halves);
   } else if (form == ADD) {
      instr->src[2] = instr->src[1];
      instr->src[1] = (agxsim_operand){.value = 0x30};
   } else {
      instr->src[2] = (agxsim_operand){.value = 0x80};
   }
   if (instr->dst.halves == 1)
      instr->run = run_exact_fma;
}

/* Only what Mesa makes of three of these is known: x * SQRT_FACTOR(x) is the square root, and with
 * t = SIN_FOLD(x) for x from 0 to 4 quarter turns, t * SIN_FACTOR(t) is the sine.
 */
static double
unary(unsigned op, double x)
{
   switch (op) {
   case FLOOR: return floor(x);
   case CEIL: return ceil(x);
   case TRUNC: return trunc(x);
   case RINT: return rint(x);
   case RCP: return 1 / x;
   case RSQRT: return 1 / sqrt(x);
   case SQRT_FACTOR: return x == 0 || x == INFINITY ? 1 : 1 / sqrt(x);
   case LOG2: return log2(x);
   case EXP2: return exp2(x);
   case SIN_FOLD: return x < 0 || x > 4 ? NAN : x <= 1 ? x : x <= 3 ? 2 - x : x - 4;
   default: return fabs(x) > 1 ? NAN : x == 0 ? M_PI_2 : sin(M_PI_2 * x) / x;
   }
}

static void
run_unary(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_float_row row;
   read_float(wave, instr->src[0], row);
   FOR_ACTIVE_LANES (lane, wave)
      row[lane] = unary(instr->op, row[lane]);
   write_float(wave, instr, row, IN_SINGLE);
}

/* Honeykrisp uses the one pair for fine and for coarse derivatives, so they are fine. */
static void
run_slope(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_float_row values, slopes;
   unsigned step = instr->op == SLOPE_X ? 1 : 2;
   read_float(wave, instr->src[0], values);
   FOR_LANES (lane)
      slopes[lane] = values[lane | step] - values[lane & ~step];
   write_float(wave, instr, slopes, IN_SINGLE);
}

static void
decode_unary(agxsim_decoder *d)
{
   static const char *const names[64] = {
      [FLOOR] = "floor",  [SQRT_FACTOR] = "rsqrt_special", [RCP] = "rcp",   [RSQRT] = "rsqrt",
      [LOG2] = "log2",    [SIN_FOLD] = "sin_pt_1",         [EXP2] = "exp2", [CEIL] = "ceil",
      [TRUNC] = "trunc",  [SIN_FACTOR] = "sin_pt_2",       [RINT] = "rint", [SLOPE_X] = "dfdx",
      [SLOPE_Y] = "dfdy",
   };
   agxsim_instr *instr = d->instr;
   agxsim_begin_either(d, instr->name, run_unary, 4, 15);
   instr->op = agxsim_take(d, 28, 6);
   if (!names[instr->op])
      agxsim_fault(d->wave, "is float function %u, which is not simulated", instr->op);
   instr->name = names[instr->op];
   if (instr->op == SLOPE_X || instr->op == SLOPE_Y)
      instr->run = run_slope;
   instr->saturate = agxsim_take(d, 6, 1);
   agxsim_take_dst(d, 2);
   agxsim_take_float_src(d, 0, 2);
}

/* `op` is whether the integer is signed, and `mask` its width. */
VECTORISED static void
run_to_integer(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_float_row values;
   agxsim_row row;
   read_float(wave, instr->src[1], values);
   double high = (double)util_mask(instr->mask - instr->op), low = instr->op ? -high - 1 : 0;
   FOR_LANES (lane)
      row[lane] = isnan(values[lane]) ? 0 : (uint32_t)(int64_t)MAX2(low, MIN2(values[lane], high));
   agxsim_write(wave, instr->dst, row);
}

VECTORISED static void
run_to_float(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_row row;
   agxsim_read(wave, instr->src[1], row);
   FOR_LANES (lane) {
      uint64_t bits = row[lane] & util_mask(instr->mask);
      int64_t value = instr->op ? util_sign_extend(bits, instr->mask) : (int64_t)bits;
      row[lane] = agxsim_float_bits((double)value, instr->dst.halves);
   }
   agxsim_write(wave, instr->dst, row);
}

static void
decode_convert(agxsim_decoder *d)
{
   static const struct {
      uint8_t bits;
      bool to_float;
   } modes[32] = {{8, true}, {0, false}, {16, false}, {16, true}, {32, false}, {32, true}};
   unsigned mode = agxsim_take(d, 17, 5);
   bool to_float = modes[mode].to_float;
   agxsim_begin(d, "convert", to_float ? run_to_float : run_to_integer, 6);
   d->instr->op = agxsim_take(d, 16, 1);
   d->instr->mask = modes[mode].bits;
   if (!modes[mode].bits)
      agxsim_fault(d->wave, "has the unknown mode %u", 2 * mode + d->instr->op);
   agxsim_expect(d, 26, 2, to_float ? TO_EVEN : TO_ZERO);
   agxsim_take_dst(d, 2);
   if (agxsim_take_src(d, 1, 2)->file == FILE_IMMEDIATE && !to_float)
      agxsim_fault(d->wave, "converts an immediate, whose value as a float is unknown");
}

bool
agxsim_decode_float(agxsim_decoder *d)
{
   switch (d->bytes[0] & 0x3f) {
   case 0x16:
   case 0x26:
   case 0x36: decode_fma(d, IN_HALF); return true;
   case 0x1a:
   case 0x2a:
   case 0x3a: decode_fma(d, IN_SINGLE); return true;
   case 0x0a: decode_unary(d); return true;
   case 0x3e: decode_convert(d); return true;
   default: return false;
   }
}
