#include "sim/format.h"

#include <math.h>

#include "sim/host.h"
#include "util/half.h"

/* The 10 and 11-bit floats are halves without a sign and with fewer fraction bits. */
static unsigned
half_shift(unsigned bits)
{
   return bits == 16 ? 0 : 15 - bits;
}

static uint32_t
unpack_component(uint32_t raw, unsigned bits, sim_number number)
{
   int32_t extended = (int32_t)util_sign_extend(raw, bits);
   switch (number) {
   case SIM_UNORM: return util_float_bits((float)raw / (float)util_mask(bits));
   case SIM_SNORM: return util_float_bits(fmaxf((float)extended / (float)util_mask(bits - 1), -1));
   case SIM_USCALED: return util_float_bits((float)raw);
   case SIM_SSCALED: return util_float_bits((float)extended);
   case SIM_SINT: return (uint32_t)extended;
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

static uint32_t
pack_component(uint32_t value, unsigned bits, sim_number number)
{
   double real = util_bits_float(value);
   double unsigned_max = (double)util_mask(bits), signed_max = (double)util_mask(bits - 1);
   switch (number) {
   case SIM_UNORM: return round_into(real * unsigned_max, 0, unsigned_max);
   case SIM_SNORM: return round_into(real * signed_max, -signed_max, signed_max);
   case SIM_USCALED: return round_into(real, 0, unsigned_max);
   case SIM_SSCALED: return round_into(real, -signed_max - 1, signed_max);
   case SIM_UINT: return round_into(value, 0, unsigned_max);
   case SIM_SINT: return round_into((int32_t)value, -signed_max - 1, signed_max);
   default:
      if (bits == 32)
         return value;
      return bits < 16 && real < 0 ? 0 : util_half_round_zero(real) >> half_shift(bits);
   }
}

void
sim_format_unpack(const sim_format *format, const uint32_t element[4], uint32_t components[4])
{
   for (unsigned i = 0, at = 0; i < 4; at += format->bits[i++]) {
      unsigned bits = format->bits[i];
      if (bits) {
         uint32_t raw = sim_bits(element[at / 32], at % 32, bits);
         components[i] = unpack_component(raw, bits, format->number);
      } else {
         components[i] = i == 3 ? sim_format_one(format) : 0;
      }
   }
}

void
sim_format_pack(const sim_format *format, const uint32_t components[4], uint32_t element[4])
{
   memset(element, 0, 4 * sizeof(*element));
   for (unsigned i = 0, at = 0; i < 4 && format->bits[i]; at += format->bits[i++]) {
      uint32_t raw = pack_component(components[i], format->bits[i], format->number);
      element[at / 32] |= sim_bits(raw, 0, format->bits[i]) << at % 32;
   }
}
