/* The float constants that a source field can name without a literal word. */
#include "amd/isa/amd_isa.h"

/* Fields 240 to 247 are 0.5, 1, 2 and 4, each followed by its negative. 248 is 1 / (2 pi). */
static unsigned
float_code(uint32_t bits, unsigned sign_bit, unsigned fraction_bits, uint32_t half,
           uint32_t inverse_two_pi)
{
   uint32_t above_half = (bits & ~(1u << sign_bit)) - half;
   if (!(above_half & ~(3u << fraction_bits)))
      return 240 + 2 * (above_half >> fraction_bits) + (bits >> sign_bit);
   return bits == inverse_two_pi ? 248 : AMD_REG_LITERAL;
}

unsigned
amd_float_constant_code(uint32_t bits, amd_type type)
{
   switch (type) {
   case AMD_TYPE_B32:
   case AMD_TYPE_F32:
   case AMD_TYPE_B16X2: return float_code(bits, 31, 23, 0x3f000000, 0x3e22f983);
   case AMD_TYPE_F16: return float_code(bits & 0xffff, 15, 10, 0x3800, 0x3118);
   case AMD_TYPE_F16X2: return float_code(bits, 15, 10, 0x3800, 0x3118);
   default: return AMD_REG_LITERAL;
   }
}
