/* Conversions that back ends make to the inputs and outputs of graphics stages. */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "compiler/pipeline_state.h"

/* A 16-bit varying may be a float to interpolate or any bits to hand on. It travels as a 32-bit
 * float, with its own fraction repeated in the low bits, where it is less than half a unit in the
 * last place. That copy survives the flushing of a denormal and the quieting of a NaN. The sign
 * is copied too, since a conversion may give one NaN for all.
 */
#define NIR_HALF_FRACTION 0x3ff
#define NIR_HALF_EXPONENT 0x7c00
#define NIR_HALF_SIGN 0x8000u

static inline nir_value
nir_widen_varying(nir_builder *b, nir_value half)
{
   nir_value copy = nir_iand_imm(b, nir_i2i(b, half, 32), NIR_HALF_SIGN << 16 | NIR_HALF_FRACTION);
   return nir_ior(b, nir_f2f(b, half, 32), copy);
}

static inline nir_value
nir_narrow_flat_varying(nir_builder *b, nir_value word)
{
   nir_value fraction = nir_iand_imm(b, nir_u2u(b, word, 16), NIR_HALF_FRACTION);
   nir_value exponent = nir_iand_imm(b, nir_f2f(b, word, 16), NIR_HALF_EXPONENT);
   nir_value sign = nir_iand_imm(b, nir_unpack_high(b, word), NIR_HALF_SIGN);
   return nir_ior(b, nir_ior(b, sign, exponent), fraction);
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

/* What is read from a channel that the format lacks. */
static inline nir_value
nir_missing_channel(nir_builder *b, util_format format, unsigned channel, unsigned bit_size)
{
   return util_format_is_integer(format) ? nir_imm_int(b, channel == 3, bit_size)
                                         : nir_imm_float(b, channel == 3, bit_size);
}

/* A channel that was fetched in 32 bits, at the size of the shader's input. */
static inline nir_value
nir_fit_attribute(nir_builder *b, nir_value value, util_format format, unsigned bit_size)
{
   return nir_resize(b, util_format_is_integer(format) ? NIR_OP_U2U : NIR_OP_F2F, value, bit_size);
}

/* Immediates of quad_swizzle: a derivative is the value at `to` less that at `from`. */
typedef struct nir_derivative_lanes {
   unsigned from, to;
} nir_derivative_lanes;

#define NIR_QUAD(a, b, c, d) ((a) | (b) << 2 | (c) << 4 | (d) << 6)

/* The lanes of a quad are its top left, top right, bottom left and bottom right pixels. */
static inline nir_derivative_lanes
nir_lanes_of_derivative(nir_op op)
{
   switch (op) {
   case NIR_OP_DDX_FINE: return (nir_derivative_lanes){NIR_QUAD(0, 0, 2, 2), NIR_QUAD(1, 1, 3, 3)};
   case NIR_OP_DDY_FINE: return (nir_derivative_lanes){NIR_QUAD(0, 1, 0, 1), NIR_QUAD(2, 3, 2, 3)};
   case NIR_OP_DDX_COARSE:
      return (nir_derivative_lanes){NIR_QUAD(0, 0, 0, 0), NIR_QUAD(1, 1, 1, 1)};
   default: return (nir_derivative_lanes){NIR_QUAD(0, 0, 0, 0), NIR_QUAD(2, 2, 2, 2)};
   }
}

static inline bool
nir_shades_samples(const nir_shader *shader, const shader_graphics_state *state)
{
   return state->samples > 1 && (shader->info.sample_shading || state->sample_shading);
}

/* One coordinate of a sample's standard location, in sixteenths of a pixel. */
static inline nir_value
nir_sample_location(nir_builder *b, unsigned samples, nir_value sample, unsigned axis)
{
   /* For 1, 2, 4 and 8 samples: one digit for each, from the right. */
   static const uint32_t locations[4][2] = {
      {0x8, 0x8}, {0x4c, 0x4c}, {0xa2e6, 0xea62}, {0xfb135d79, 0x1f7d39b5}};
   if (samples > 8)
      util_job_fail(b->shader->job, UTIL_ERROR_UNSUPPORTED, "a pixel has at most 8 samples");

   nir_value shift = nir_ishl_imm(b, sample, 2);
   nir_value table = nir_imm_int(b, locations[util_log2(samples)][axis], 32);
   return nir_iand_imm(b, nir_ushr(b, table, shift), 15);
}
