/* The data formats of typed buffer accesses. */
#include <math.h>

#include "amd/sim/access.h"
#include "util/half.h"

/* Each layout has consecutive ids, one for each kind of number from `first` to `last`. */
static const struct layout {
   uint8_t first_id, bits[4];
   amdsim_number first, last;
} layouts[] = {
   {1, {8}, UNORM, SINT},
   {7, {16}, UNORM, FLOAT},
   {14, {8, 8}, UNORM, SINT},
   {20, {32}, UINT, FLOAT},
   {23, {16, 16}, UNORM, FLOAT},
   {36, {11, 11, 10}, FLOAT, FLOAT},
   {43, {10, 11, 11}, FLOAT, FLOAT},
   {44, {2, 10, 10, 10}, UNORM, SINT},
   {50, {10, 10, 10, 2}, UNORM, SINT},
   {56, {8, 8, 8, 8}, UNORM, SINT},
   {62, {32, 32}, UINT, FLOAT},
   {65, {16, 16, 16, 16}, UNORM, FLOAT},
   {72, {32, 32, 32}, UINT, FLOAT},
   {75, {32, 32, 32, 32}, UINT, FLOAT},
};

bool
amdsim_find_format(unsigned id, amdsim_format *format)
{
   for (const struct layout *layout = layouts; layout < layouts + ARRAY_SIZE(layouts); layout++) {
      if (id - layout->first_id > layout->last - layout->first)
         continue;
      const uint8_t *bits = layout->bits;
      *format = (amdsim_format){
         .bits = {bits[0], bits[1], bits[2], bits[3]},
         .size = (uint8_t)((bits[0] + bits[1] + bits[2] + bits[3]) / 8),
         .number = layout->first + (id - layout->first_id),
      };
      return true;
   }
   return false;
}

/* The 10 and 11-bit floats are halves without a sign and with fewer fraction bits. */
static unsigned
half_shift(unsigned bits)
{
   return bits == 16 ? 0 : 15 - bits;
}

static uint32_t
unpack_component(uint32_t raw, unsigned bits, amdsim_number number)
{
   int32_t extended = (int32_t)util_sign_extend(raw, bits);
   switch (number) {
   case UNORM: return util_float_bits((float)raw / (float)util_mask(bits));
   case SNORM: return util_float_bits(fmaxf((float)extended / (float)util_mask(bits - 1), -1));
   case USCALED: return util_float_bits((float)raw);
   case SSCALED: return util_float_bits((float)extended);
   case SINT: return (uint32_t)extended;
   case FLOAT:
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
pack_component(uint32_t value, unsigned bits, amdsim_number number)
{
   double real = util_bits_float(value);
   double unsigned_max = (double)util_mask(bits), signed_max = (double)util_mask(bits - 1);
   switch (number) {
   case UNORM: return round_into(real * unsigned_max, 0, unsigned_max);
   case SNORM: return round_into(real * signed_max, -signed_max, signed_max);
   case USCALED: return round_into(real, 0, unsigned_max);
   case SSCALED: return round_into(real, -signed_max - 1, signed_max);
   case UINT: return round_into(value, 0, unsigned_max);
   case SINT: return round_into((int32_t)value, -signed_max - 1, signed_max);
   default:
      if (bits == 32)
         return value;
      return bits < 16 && real < 0 ? 0 : util_half_round_zero(real) >> half_shift(bits);
   }
}

void
amdsim_unpack(const amdsim_format *format, const uint32_t element[4], uint32_t components[4])
{
   for (unsigned i = 0, at = 0; i < 4; at += format->bits[i++]) {
      unsigned bits = format->bits[i];
      if (bits) {
         uint32_t raw = sim_bits(element[at / 32], at % 32, bits);
         components[i] = unpack_component(raw, bits, format->number);
      } else {
         components[i] = i == 3 ? amdsim_format_one(format) : 0;
      }
   }
}

void
amdsim_pack(const amdsim_format *format, const uint32_t components[4], uint32_t element[4])
{
   memset(element, 0, 4 * sizeof(*element));
   for (unsigned i = 0, at = 0; i < 4 && format->bits[i]; at += format->bits[i++]) {
      uint32_t raw = pack_component(components[i], format->bits[i], format->number);
      element[at / 32] |= sim_bits(raw, 0, format->bits[i]) << at % 32;
   }
}
