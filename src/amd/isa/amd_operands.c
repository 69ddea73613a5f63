/* Facts about operands that are not in the table: inline floats, and the sizes of image vectors. */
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

unsigned
amd_image_address_size(amd_op op, uint32_t flags)
{
   static const struct {
      uint8_t coordinates, gradients;
   } dims[] = {
      [AMD_DIM_1D] = {1, 2},       [AMD_DIM_2D] = {2, 4},
      [AMD_DIM_3D] = {3, 6},       [AMD_DIM_CUBE] = {3, 4},
      [AMD_DIM_1D_ARRAY] = {2, 2}, [AMD_DIM_2D_ARRAY] = {3, 4},
      [AMD_DIM_2D_MSAA] = {3, 4},  [AMD_DIM_2D_MSAA_ARRAY] = {4, 4},
   };
   const amd_op_info *info = &amd_op_infos[op];
   unsigned dim = flags >> 4 & 7;
   unsigned packable =
      info->has_level + (op == AMD_OP_IMAGE_GET_RESINFO ? 0 : dims[dim].coordinates);
   return info->addresses + (info->gradients ? dims[dim].gradients : 0) +
          (flags & AMD_IMAGE_A16 ? DIV_ROUND_UP(packable, 2) : packable);
}

unsigned
amd_image_data_size(amd_op op, uint32_t flags)
{
   unsigned channels = (unsigned)__builtin_popcount(flags & AMD_IMAGE_DMASK);
   channels = amd_op_has(op, AMD_PROP_GATHER) ? 4 : MAX2(channels, 1);
   return flags & AMD_IMAGE_D16 ? DIV_ROUND_UP(channels, 2) : channels;
}
