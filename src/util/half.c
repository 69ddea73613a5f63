#include "util/half.h"

#include <math.h>

#include "util/macros.h"

#define HALF_INFINITY 0x7c00u

float
util_half_to_float(uint16_t half)
{
   uint32_t sign = (uint32_t)(half & 0x8000u) << 16;
   uint32_t magnitude = half & 0x7fffu;
   if (magnitude >= HALF_INFINITY)
      return util_bits_float(sign | 0x7f800000u | (magnitude & 0x3ffu) << 13);
   if (magnitude < 0x400u)
      return util_bits_float(sign | util_float_bits((float)magnitude * 0x1p-24f));
   return util_bits_float(sign | ((magnitude << 13) + ((127u - 15u) << 23)));
}

static uint16_t
round_to_half(double value, bool to_even)
{
   uint64_t bits;
   memcpy(&bits, &value, sizeof(bits));
   uint32_t sign = (uint32_t)(bits >> 48) & 0x8000u;
   if (isnan(value))
      return (uint16_t)(sign | 0x7e00u | ((bits >> 42) & 0x3ffu));
   if (isinf(value))
      return (uint16_t)(sign | HALF_INFINITY);

   int exponent = (int)((bits >> 52) & 0x7ff) - 1023;
   if (exponent > 15)
      return (uint16_t)(sign | (to_even ? HALF_INFINITY : HALF_INFINITY - 1));
   if (exponent < -25)
      return (uint16_t)sign;

   /* The leading one is left in, and so adds one to the exponent field. */
   uint64_t significand = (bits & util_mask(52)) | UINT64_C(1) << 52;
   unsigned dropped = 42 + (exponent < -14 ? (unsigned)(-14 - exponent) : 0);
   uint32_t half = (uint32_t)(significand >> dropped) + ((uint32_t)MAX2(exponent + 14, 0) << 10);

   uint64_t rest = significand & util_mask(dropped);
   uint64_t tie = UINT64_C(1) << (dropped - 1);
   if (to_even && (rest > tie || (rest == tie && (half & 1))))
      half++;
   return (uint16_t)(sign | half);
}

uint16_t
util_half_round_even(double value)
{
   return round_to_half(value, true);
}

uint16_t
util_half_round_zero(double value)
{
   return round_to_half(value, false);
}
