/* Float operations. Products are exact in a double and sums are rounded to odd, so one more
 * rounding gives the right result for either size in any mode.
 */
#include <math.h>

#include "intel/sim/alu.h"
#include "util/half.h"

enum {
   ROUND_EVEN,
   ROUND_UP,
   ROUND_DOWN,
   ROUND_ZERO
};

static double
add_to_odd(double a, double b)
{
   double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
   if (likely(!(fabs(error) > 0)))
      return sum;
   uint64_t bits;
   memcpy(&bits, &sum, sizeof(bits));
   bits = (bits - ((error < 0) != (sum < 0))) | 1;
   memcpy(&sum, &bits, sizeof(sum));
   return sum;
}

static void
compute_math(unsigned function, unsigned count, const double *a, double *r)
{
   switch (function) {
   case MATH_INV: EACH(r[i] = 1 / a[i]); break;
   case MATH_LOG: EACH(r[i] = log2(a[i])); break;
   case MATH_EXP: EACH(r[i] = exp2(a[i])); break;
   case MATH_SQRT: EACH(r[i] = sqrt(a[i])); break;
   case MATH_RSQ: EACH(r[i] = 1 / sqrt(a[i])); break;
   case MATH_SIN: EACH(r[i] = sin(a[i])); break;
   default: EACH(r[i] = cos(a[i]));
   }
}

void
intelsim_compute_floats(const eu_instr *instr, const eu_values *restrict src,
                        const double *restrict accumulator, double *restrict r)
{
   const double *a = src[0].f, *b = src[1].f, *c = src[2].f;
   unsigned count = instr->size;
   switch (instr->opcode) {
   case OP_ADD: EACH(r[i] = add_to_odd(a[i], b[i])); break;
   case OP_MUL: EACH(r[i] = a[i] * b[i]); break;
   case OP_MAD: EACH(r[i] = add_to_odd(a[i], b[i] * c[i])); break;
   case OP_MAC: EACH(r[i] = add_to_odd(accumulator[i], a[i] * b[i])); break;
   case OP_FRC: EACH(r[i] = add_to_odd(a[i], -floor(a[i]))); break;
   case OP_RNDU: EACH(r[i] = ceil(a[i])); break;
   case OP_RNDD: EACH(r[i] = floor(a[i])); break;
   case OP_RNDE: EACH(r[i] = rint(a[i])); break;
   case OP_RNDZ: EACH(r[i] = trunc(a[i])); break;
   case OP_MATH: compute_math(instr->function, count, a, r); break;
   default: EACH(r[i] = a[i]);
   }
}

static uint32_t
flush_denormal(uint32_t bits, eu_type type)
{
   uint32_t exponent = type == TYPE_F ? 0x7f800000 : 0x7c00;
   return bits & exponent ? bits : bits & (type == TYPE_F ? 0x80000000 : 0x8000);
}

void
intelsim_widen_floats(eu_values *values, unsigned count, eu_type type, bool flush)
{
   if (flush)
      EACH(values->i[i] = flush_denormal((uint32_t)values->i[i], type));
   if (type == TYPE_F)
      EACH(values->f[i] = util_bits_float((uint32_t)values->i[i]));
   else
      EACH(values->f[i] = util_half_to_float((uint16_t)values->i[i]));
}

/* Rounds to nearest, then steps to the neighbour if the mode wants the other one. */
static uint32_t
round_directed(double value, eu_type type, unsigned mode)
{
   uint32_t bits = type == TYPE_F ? util_float_bits((float)value) : util_half_round_even(value);
   double nearest = type == TYPE_F ? util_bits_float(bits) : util_half_to_float((uint16_t)bits);
   bool away = mode == (signbit(value) ? ROUND_DOWN : ROUND_UP);
   return away ? bits + (fabs(nearest) < fabs(value)) : bits - (fabs(nearest) > fabs(value));
}

void
intelsim_round_floats(eu_values *values, unsigned count, eu_type type, uint32_t control, bool flush)
{
   unsigned mode = sim_bits(control, 4, 2);
   if (mode != ROUND_EVEN)
      EACH(values->i[i] = round_directed(values->f[i], type, mode));
   else if (type == TYPE_F)
      EACH(values->i[i] = util_float_bits((float)values->f[i]));
   else
      EACH(values->i[i] = util_half_round_even(values->f[i]));
   if (flush)
      EACH(values->i[i] = flush_denormal((uint32_t)values->i[i], type));
}
