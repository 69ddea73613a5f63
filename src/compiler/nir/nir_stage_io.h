/* Conversions that back ends make to the inputs and outputs of graphics stages. */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "util/format.h"

/* A 16-bit varying may be a float to interpolate or any bits to hand on. It travels as a 32-bit
 * float, with its own fraction repeated in the low bits, where it is less than half a unit in the
 * last place. That copy survives the flushing of a denormal and the quieting of a NaN.
 */
#define NIR_HALF_FRACTION 0x3ff

static inline nir_value
nir_widen_varying(nir_builder *b, nir_value half)
{
   nir_value fraction = nir_iand_imm(b, nir_u2u(b, half, 32), NIR_HALF_FRACTION);
   return nir_ior(b, nir_f2f(b, half, 32), fraction);
}

static inline nir_value
nir_narrow_flat_varying(nir_builder *b, nir_value word)
{
   nir_value fraction = nir_iand_imm(b, nir_u2u(b, word, 16), NIR_HALF_FRACTION);
   nir_value rest = nir_iand_imm(b, nir_f2f(b, word, 16), ~NIR_HALF_FRACTION);
   return nir_ior(b, rest, fraction);
}

/* A channel for an integer format, in 32 bits. It is clamped to `bits`, unless that is 0. */
static inline nir_value
nir_fit_integer(nir_builder *b, nir_value value, util_format format, unsigned bits)
{
   if (util_format_get_number(format) == UTIL_NUMBER_UINT) {
      value = nir_u2u(b, value, 32);
      return bits ? nir_umin(b, value, nir_imm_int(b, util_mask(bits), 32)) : value;
   }
   value = nir_i2i(b, value, 32);
   if (!bits)
      return value;
   value = nir_imin(b, value, nir_imm_int(b, util_mask(bits - 1), 32));
   return nir_imax(b, value, nir_imm_int(b, ~util_mask(bits - 1), 32));
}

/* Which of a format's channels holds a component. */
static inline unsigned
nir_stored_channel(util_format format, unsigned component)
{
   return (format & UTIL_FORMAT_BGR) && component % 2 == 0 ? 2 - component : component;
}

/* What is read from a channel that the format lacks. */
static inline nir_value
nir_missing_channel(nir_builder *b, util_format format, unsigned channel, unsigned bit_size)
{
   return util_format_is_integer(format) ? nir_imm_int(b, channel == 3, bit_size)
                                         : nir_imm_float(b, channel == 3, bit_size);
}
