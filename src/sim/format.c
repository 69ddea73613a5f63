#include "sim/format.h"

#include <math.h>

#include "sim/host.h"
#include "sim/srgb.h"
#include "util/half.h"

/* The 10 and 11-bit floats are halves without a sign and with fewer fraction bits. */
static unsigned
half_shift(unsigned bits)
{
   return bits == 16 ? 0 : 15 - bits;
}

uint32_t
sim_unpack_component(uint32_t raw, unsigned bits, sim_number number)
{
   int32_t extended = (int32_t)util_sign_extend(raw, bits);
   switch (number) {
   case SIM_UNORM: return util_float_bits((float)raw / (float)util_mask(bits));
   case SIM_SNORM: return util_float_bits(fmaxf((float)extended / (float)util_mask(bits - 1), -1));
   case SIM_USCALED: return util_float_bits((float)raw);
   case SIM_SSCALED: return util_float_bits((float)extended);
   case SIM_SINT: return (uint32_t)extended;
   case SIM_SRGB: return util_float_bits(sim_srgb_tables()->linear[raw & 0xff]);
   case SIM_FLOAT:
      if (bits == 32)
         return raw;
      return util_float_bits(util_half_to_float((uint16_t)(raw << half_shift(bits))));
   default: return raw;
   }
}

static uint32_t
round_into(double value, double lowest, double highest)
{
   return isnan(value) ? 0 : (uint32_t)(int64_t)rint(fmin(fmax(value, lowest), highest));
}

uint32_t
sim_pack_component(uint32_t value, unsigned bits, sim_number number)
{
   double real = util_bits_float(value);
   double unsigned_max = (double)util_mask(bits), signed_max = (double)util_mask(bits - 1);
   switch (number) {
   case SIM_UNORM: return round_into(real * unsigned_max, 0, unsigned_max);
   case SIM_SNORM: return round_into(real * signed_max, -signed_max, signed_max);
   case SIM_USCALED: return round_into(real, 0, unsigned_max);
   case SIM_SSCALED: return round_into(real, -signed_max - 1, signed_max);
   case SIM_SRGB: return sim_srgb_encode(sim_srgb_tables(), util_bits_float(value));
   case SIM_UINT: return round_into(value, 0, unsigned_max);
   case SIM_SINT: return round_into((int32_t)value, -signed_max - 1, signed_max);
   default:
      if (bits == 32)
         return value;
      return bits < 16 && real < 0 ? 0 : util_half_round_zero(real) >> half_shift(bits);
   }
}

#define SHARED_MANTISSA_BITS 9
#define SHARED_EXPONENT_BIAS 15
#define SHARED_MAX 65408.0f

static void
unpack_shared_exponent(uint32_t word, uint32_t components[4])
{
   int exponent = (int)(word >> 3 * SHARED_MANTISSA_BITS) - SHARED_EXPONENT_BIAS;
   for (unsigned i = 0; i < 3; i++) {
      float mantissa = (float)sim_bits(word, i * SHARED_MANTISSA_BITS, SHARED_MANTISSA_BITS);
      components[i] = util_float_bits(ldexpf(mantissa, exponent - SHARED_MANTISSA_BITS));
   }
   components[3] = util_float_bits(1);
}

static uint32_t
shared_mantissa(float value, int exponent)
{
   return (uint32_t)floor(ldexp(value, SHARED_MANTISSA_BITS - exponent) + 0.5);
}

static uint32_t
pack_shared_exponent(const uint32_t components[4])
{
   float values[3], largest = 0;
   for (unsigned i = 0; i < 3; i++) {
      float value = util_bits_float(components[i]);
      values[i] = value > 0 ? MIN2(value, SHARED_MAX) : 0;
      largest = MAX2(largest, values[i]);
   }

   int exponent = -SHARED_EXPONENT_BIAS;
   if (largest > 0)
      exponent = MAX2(exponent, ilogbf(largest) + 1);
   if (shared_mantissa(largest, exponent) >> SHARED_MANTISSA_BITS)
      exponent++;

   uint32_t word = (uint32_t)(exponent + SHARED_EXPONENT_BIAS) << 3 * SHARED_MANTISSA_BITS;
   for (unsigned i = 0; i < 3; i++)
      word |= shared_mantissa(values[i], exponent) << i * SHARED_MANTISSA_BITS;
   return word;
}

void
sim_format_unpack(const sim_format *format, const uint32_t element[4], uint32_t components[4])
{
   if (format->encoding == SIM_SHARED_EXPONENT) {
      unpack_shared_exponent(element[0], components);
      return;
   }

   for (unsigned i = 0, at = 0; i < 4; at += format->bits[i++]) {
      unsigned bits = format->bits[i];
      if (bits) {
         uint32_t raw = sim_bits(element[at / 32], at % 32, bits);
         components[i] = sim_unpack_component(raw, bits, sim_component_number(format, i));
      } else {
         components[i] = i == 3 ? sim_format_one(format) : 0;
      }
   }
}

void
sim_format_pack(const sim_format *format, const uint32_t components[4], uint32_t element[4])
{
   memset(element, 0, 4 * sizeof(*element));
   if (format->encoding == SIM_SHARED_EXPONENT) {
      element[0] = pack_shared_exponent(components);
      return;
   }

   for (unsigned i = 0, at = 0; i < 4 && format->bits[i]; at += format->bits[i++]) {
      uint32_t raw =
         sim_pack_component(components[i], format->bits[i], sim_component_number(format, i));
      element[at / 32] |= sim_bits(raw, 0, format->bits[i]) << at % 32;
   }
}
