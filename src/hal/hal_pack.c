/* Turns a clear value into the bits of a pixel, by Vulkan's rules of conversion. */
#include "hal/hal_private.h"
#include "util/half.h"

#define HALF_BITS 15 /* without the sign */
#define SHARED_FRACTION_BITS 9
#define SHARED_EXPONENT_BIAS 15
#define SHARED_LARGEST 65408.0f

/* A NaN gives `low`. */
static float
clamp(float value, float low, float high)
{
   return fminf(fmaxf(value, low), high);
}

static float
encode_srgb(float linear)
{
   return linear <= 0.0031308f ? linear * 12.92f : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

static uint32_t
pack_normalized(float value, float low, unsigned bits)
{
   return isnan(value) ? 0 : (uint32_t)lrintf(clamp(value, low, 1) * (float)util_mask(bits));
}

/* The 11-bit and 10-bit floats are a half without its sign and its last bits. */
static uint32_t
pack_float(float value, unsigned bits)
{
   if (bits == 32)
      return util_float_bits(value);
   if (bits == 16)
      return util_half_round_even(value);
   return value < 0 ? 0 : (uint32_t)util_half_round_even(fabsf(value)) >> (HALF_BITS - bits);
}

static uint32_t
pack_channel(util_format format, const hal_clear_value *value, unsigned component, unsigned bits)
{
   const float number = value->f[component];
   const int64_t highest = (int64_t)util_mask(bits - 1);
   switch (util_format_get_number(format)) {
   case UTIL_NUMBER_SRGB:
      return pack_normalized(component < 3 ? encode_srgb(number) : number, 0, bits);
   case UTIL_NUMBER_UNORM: return pack_normalized(number, 0, bits);
   case UTIL_NUMBER_SNORM: return pack_normalized(number, -1, bits - 1);
   case UTIL_NUMBER_UINT: return (uint32_t)MIN2(value->u[component], util_mask(bits));
   case UTIL_NUMBER_SINT: return (uint32_t)MAX2(MIN2(value->i[component], highest), -highest - 1);
   default: return pack_float(number, bits);
   }
}

static uint32_t
pack_shared_exponent(const float color[3])
{
   float clamped[3], largest = ldexpf(1, -SHARED_EXPONENT_BIAS - 1);
   for (unsigned i = 0; i < 3; i++) {
      clamped[i] = clamp(color[i], 0, SHARED_LARGEST);
      largest = fmaxf(largest, clamped[i]);
   }
   int exponent = ilogbf(largest) + 1;
   if (lroundf(ldexpf(largest, SHARED_FRACTION_BITS - exponent)) >> SHARED_FRACTION_BITS)
      exponent++;

   uint32_t word = (uint32_t)(exponent + SHARED_EXPONENT_BIAS) << 3 * SHARED_FRACTION_BITS;
   for (unsigned i = 0; i < 3; i++)
      word |= (uint32_t)lroundf(ldexpf(clamped[i], SHARED_FRACTION_BITS - exponent))
              << i * SHARED_FRACTION_BITS;
   return word;
}

void
hal_pack_pixel(util_format format, const hal_clear_value *value, uint32_t words[4])
{
   memset(words, 0, 4 * sizeof(*words));
   if (util_format_get_layout(format) == UTIL_LAYOUT_9_9_9_E5) {
      words[0] = pack_shared_exponent(value->f);
      return;
   }
   for (unsigned component = 0; component < 4; component++) {
      const unsigned channel = util_format_stored_channel(format, component);
      const unsigned bits = util_format_channel_bits(format, channel);
      unsigned below = 0;
      for (unsigned i = 0; i < channel; i++)
         below += util_format_channel_bits(format, i);
      if (bits)
         words[below / 32] |=
            (pack_channel(format, value, component, bits) & (uint32_t)util_mask(bits))
            << below % 32;
   }
}
