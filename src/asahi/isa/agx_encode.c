/* From an instruction to its bytes. */
#include "asahi/isa/agx_layout.h"

#define FLOAT_BIAS 127
#define FLOAT_FRACTION_BITS 23

int
agx_small_float(uint32_t bits)
{
   int sign = (int)(bits >> 31) << 7;
   if (bits << 1 == 0)
      return sign;

   /* Codes below 16 count 64ths. The others are normal, with an exponent from -2 to 4. */
   int exponent = (int)(bits >> FLOAT_FRACTION_BITS & 0xff) - FLOAT_BIAS;
   if (exponent < -6 || exponent > 4)
      return -1;
   uint32_t significand = (bits & ((1u << FLOAT_FRACTION_BITS) - 1)) | 1u << FLOAT_FRACTION_BITS;
   int dropped = FLOAT_FRACTION_BITS - MIN2(4, exponent + 6);
   if (significand & ((1u << dropped) - 1))
      return -1;
   return sign | (MAX2(exponent + 2, 0) * 16 + (int)(significand >> dropped));
}

unsigned
agx_encode(const mir_instr *instr, uint8_t *out)
{
   const agx_op_info *info = &agx_op_infos[instr->op];
   uint64_t words[2];
   agx_pack_parts(instr, words);
   words[0] |= agx_layouts[instr->op].bits;

   unsigned size = info->short_size;
   if (size < info->long_size && (size == 8 ? words[1] : words[0] >> size * 8)) {
      words[0] |= AGX_LONG_BIT;
      size = info->long_size;
   }
   memcpy(out, words, sizeof(words));
   return size;
}
