/* Blending and logic operations, as arithmetic on a fragment's colour and the tile's. */
#include "asahi/compiler/agx_nir.h"

#define ALPHA 3

static nir_value
clamp_to_format(nir_builder *b, nir_value value, util_format format)
{
   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_FLOAT: return value;
   case UTIL_NUMBER_SNORM:
      value = nir_fmax(b, value, nir_imm_float(b, -1, 32));
      return nir_fmin(b, value, nir_imm_float(b, 1, 32));
   default: return nir_fsat(b, value);
   }
}

/* What the shader left unwritten is undefined, and counts as (0, 0, 0, 1). */
static nir_value
shader_channel(nir_builder *b, const nir_value color[4], unsigned channel, util_format format)
{
   return nir_is_none(color[channel]) ? nir_imm_float(b, channel == ALPHA, 32)
                                      : clamp_to_format(b, color[channel], format);
}

/* Small normalised formats wait in the tile as halves, which nothing has clamped. */
static nir_value
tile_channel(nir_builder *b, const agx_blend *blend, unsigned channel)
{
   if (channel >= util_format_channels(blend->format))
      return nir_imm_float(b, channel == ALPHA, 32);
   nir_value value = blend->target[channel];
   return agx_tile_format(blend->format) == AGX_FORMAT_F16
             ? clamp_to_format(b, value, blend->format)
             : value;
}

static nir_value
constant_channel(nir_builder *b, unsigned channel, util_format format)
{
   nir_value value = nir_load_root(b, offsetof(shader_root, blend_constants) + 4 * channel, 32);
   return clamp_to_format(b, value, format);
}

static nir_value
one_minus(nir_builder *b, nir_value value)
{
   return nir_fadd_imm(b, nir_fneg(b, value), 1);
}

static nir_value
plain_factor(nir_builder *b, const agx_blend *blend, shader_blend_factor factor, unsigned channel)
{
   util_format format = blend->format;
   switch (factor) {
   case SHADER_BLEND_SOURCE_COLOR: return shader_channel(b, blend->source, channel, format);
   case SHADER_BLEND_SOURCE_ALPHA: return shader_channel(b, blend->source, ALPHA, format);
   case SHADER_BLEND_SECOND_COLOR: return shader_channel(b, blend->second, channel, format);
   case SHADER_BLEND_SECOND_ALPHA: return shader_channel(b, blend->second, ALPHA, format);
   case SHADER_BLEND_TARGET_COLOR: return tile_channel(b, blend, channel);
   case SHADER_BLEND_TARGET_ALPHA: return tile_channel(b, blend, ALPHA);
   case SHADER_BLEND_CONSTANT_COLOR: return constant_channel(b, channel, format);
   case SHADER_BLEND_CONSTANT_ALPHA: return constant_channel(b, ALPHA, format);
   default: {
      nir_value room = one_minus(b, tile_channel(b, blend, ALPHA));
      return nir_fmin(b, shader_channel(b, blend->source, ALPHA, format), room);
   }
   }
}

/* Each factor that is one minus another follows it in the enumeration. NIR_NONE stands for zero,
 * so that an infinite colour does not become a NaN.
 */
static nir_value
weigh(nir_builder *b, const agx_blend *blend, nir_value value, shader_blend_factor factor,
      unsigned channel)
{
   if (factor == SHADER_BLEND_ZERO)
      return NIR_NONE;
   if (factor == SHADER_BLEND_ONE ||
       (factor == SHADER_BLEND_SOURCE_ALPHA_SATURATE && channel == ALPHA))
      return value;
   bool is_inverse = factor % 2 == (factor <= SHADER_BLEND_SOURCE_ALPHA_SATURATE);
   nir_value weight = plain_factor(b, blend, factor - is_inverse, channel);
   if (is_inverse)
      weight = one_minus(b, weight);
   if (util_format_get_number(blend->format) == UTIL_NUMBER_SNORM)
      weight = clamp_to_format(b, weight, blend->format);
   return nir_fmul(b, value, weight);
}

nir_value
agx_blend_channel(nir_builder *b, const agx_blend *blend, shader_blend_equation equation,
                  unsigned channel)
{
   nir_value source = shader_channel(b, blend->source, channel, blend->format);
   nir_value target = tile_channel(b, blend, channel);
   if (equation.op == SHADER_BLEND_MIN)
      return nir_fmin(b, source, target);
   if (equation.op == SHADER_BLEND_MAX)
      return nir_fmax(b, source, target);

   source = weigh(b, blend, source, equation.source, channel);
   target = weigh(b, blend, target, equation.target, channel);
   if (equation.op == SHADER_BLEND_SUBTRACT && !nir_is_none(target))
      target = nir_fneg(b, target);
   if (equation.op == SHADER_BLEND_REVERSE_SUBTRACT && !nir_is_none(source))
      source = nir_fneg(b, source);
   if (nir_is_none(source))
      return nir_is_none(target) ? nir_imm_float(b, 0, 32) : target;
   return nir_is_none(target) ? source : nir_fadd(b, source, target);
}

static nir_value
combine_bits(nir_builder *b, unsigned cases, nir_value source, nir_value target)
{
   nir_value result = nir_imm_int(b, 0, nir_bit_size(b, source));
   for (unsigned i = 0; i < 4; i++) {
      if (!(cases >> i & 1))
         continue;
      nir_value x = i & 2 ? nir_inot(b, source) : source;
      nir_value y = i & 1 ? nir_inot(b, target) : target;
      result = nir_ior(b, result, nir_iand(b, x, y));
   }
   return result;
}

static nir_value
keep_low_bits(nir_builder *b, nir_value value, unsigned bits, bool is_signed)
{
   unsigned rest = nir_bit_size(b, value) - bits;
   return is_signed ? nir_ishr_imm(b, nir_ishl_imm(b, value, rest), rest)
                    : nir_iand_imm(b, value, util_mask(bits));
}

static nir_value
quantize(nir_builder *b, nir_value value, double scale)
{
   return nir_f2i(b, nir_fround_even(b, nir_fmul_imm(b, value, scale)), 32);
}

nir_value
agx_combine_channel(nir_builder *b, const agx_blend *blend, unsigned cases, unsigned channel)
{
   unsigned bits = util_format_channel_bits(blend->format, channel);
   if (util_format_is_integer(blend->format)) {
      nir_value result = combine_bits(b, cases, blend->source[channel], blend->target[channel]);
      return keep_low_bits(b, result, bits,
                           util_format_get_number(blend->format) == UTIL_NUMBER_SINT);
   }

   bool is_signed = util_format_get_number(blend->format) == UTIL_NUMBER_SNORM;
   double scale = (double)util_mask(bits - is_signed);
   nir_value source = quantize(b, shader_channel(b, blend->source, channel, blend->format), scale);
   nir_value target = quantize(b, tile_channel(b, blend, channel), scale);
   nir_value result = keep_low_bits(b, combine_bits(b, cases, source, target), bits, is_signed);
   return nir_fmul_imm(b, nir_i2f(b, result, 32), 1 / scale);
}
