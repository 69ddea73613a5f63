/* Puts values into the formats of attributes, texels and pixels. Nothing here has to round. */
#include <math.h>

#include "generator/gen_pipeline.h"
#include "util/half.h"

double
gen_format_scale(util_format format)
{
   unsigned bits = util_format_channel_bits(format, 0);
   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_UNORM: return (double)util_mask(bits);
   case UTIL_NUMBER_SNORM: return (double)util_mask(bits - 1);
   case UTIL_NUMBER_FLOAT: return 16;
   default: return 1;
   }
}

int64_t
gen_encode_channel(util_format format, unsigned channel, uint32_t value)
{
   if (util_format_is_integer(format))
      return value;
   if (util_format_get_number(format) != UTIL_NUMBER_FLOAT)
      return llround(util_bits_float(value) * gen_format_scale(format));
   return util_format_channel_bits(format, channel) == 16
             ? util_half_round_even(util_bits_float(value))
             : value;
}

void
gen_encode(util_format format, const uint32_t values[4], uint8_t *out)
{
   uint32_t words[4] = {0};
   for (unsigned channel = 0, at = 0; channel < util_format_channels(format); channel++) {
      unsigned bits = util_format_channel_bits(format, channel);
      uint64_t number = (uint64_t)gen_encode_channel(format, channel, values[channel]);
      words[at / 32] |= (uint32_t)(number & util_mask(bits)) << at % 32;
      at += bits;
   }
   memcpy(out, words, util_format_bytes(format));
}
