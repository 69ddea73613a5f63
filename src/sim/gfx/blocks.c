/* BC1 to BC5, and the conversion of every block format's codes to floats. */
#include "sim/gfx/blocks.h"

#define HALF_BLOCK 8

static uint64_t
read_half_block(const uint8_t *block)
{
   uint64_t bits;
   memcpy(&bits, block, sizeof(bits));
   return bits;
}

/* Repeats the high bits, to make a byte. */
static uint32_t
widen(uint32_t code, unsigned bits)
{
   return code << (8 - bits) | code >> (2 * bits - 8);
}

/* Two 5:6:5 colours and two bits for each texel. Only BC1 has the mode with a transparent code. */
static void
decode_color(const uint8_t *block, unsigned texel, bool is_bc1, uint32_t rgba[4])
{
   static const uint8_t shifts[3] = {11, 5, 0}, widths[3] = {5, 6, 5};
   uint64_t bits = read_half_block(block);
   uint32_t ends[2] = {bits & 0xffff, bits >> 16 & 0xffff};
   unsigned code = bits >> (32 + 2 * texel) & 3;
   unsigned steps = is_bc1 && ends[0] <= ends[1] ? 2 : 3;
   if (code > steps) {
      memset(rgba, 0, 4 * sizeof(*rgba));
      return;
   }

   unsigned along = code == 1 ? steps : code ? code - 1 : 0;
   for (unsigned i = 0; i < 3; i++) {
      uint32_t from = widen(ends[0] >> shifts[i] & util_mask(widths[i]), widths[i]);
      uint32_t to = widen(ends[1] >> shifts[i] & util_mask(widths[i]), widths[i]);
      rgba[i] = (from * (steps - along) + to * along + steps / 2) / steps;
   }
   rgba[3] = UINT8_MAX;
}

/* Two bytes and three bits for each texel. */
static float
decode_ramp(const uint8_t *block, unsigned texel, bool is_signed)
{
   int highest = is_signed ? INT8_MAX : UINT8_MAX, lowest = is_signed ? -INT8_MAX : 0;
   int from = is_signed ? (int)util_sign_extend(block[0], 8) : block[0];
   int to = is_signed ? (int)util_sign_extend(block[1], 8) : block[1];
   int code = (int)(read_half_block(block) >> (16 + 3 * texel) & 7);
   int steps = from > to ? 7 : 5;
   if (code > steps)
      return code == 7 ? 1 : (float)lowest / (float)highest;

   int along = code == 1 ? steps : code ? code - 1 : 0;
   int sum = MAX2(from, lowest) * (steps - along) + MAX2(to, lowest) * along;
   return (float)sum / (float)(steps * highest);
}

static void
bytes_to_floats(const sim_format *format, uint32_t components[4])
{
   for (unsigned i = 0; i < 4; i++)
      components[i] = sim_unpack_component(components[i], 8, sim_component_number(format, i));
}

void
sim_block_decode(const sim_format *format, const uint8_t *block, unsigned texel,
                 uint32_t components[4])
{
   bool is_signed = format->number == SIM_SNORM;
   components[1] = components[2] = 0;
   components[3] = util_float_bits(1);

   switch (format->encoding) {
   case SIM_BC1:
      decode_color(block, texel, true, components);
      bytes_to_floats(format, components);
      break;
   case SIM_BC2:
      decode_color(block + HALF_BLOCK, texel, false, components);
      components[3] = widen(read_half_block(block) >> 4 * texel & 0xf, 4);
      bytes_to_floats(format, components);
      break;
   case SIM_BC3:
      decode_color(block + HALF_BLOCK, texel, false, components);
      bytes_to_floats(format, components);
      components[3] = util_float_bits(decode_ramp(block, texel, false));
      break;
   case SIM_BC5:
      components[1] = util_float_bits(decode_ramp(block + HALF_BLOCK, texel, is_signed));
      FALLTHROUGH;
   case SIM_BC4: components[0] = util_float_bits(decode_ramp(block, texel, is_signed)); break;
   case SIM_BC7:
      sim_bc7_decode(block, texel, components);
      bytes_to_floats(format, components);
      break;
   default:
      sim_bc6_decode(block, format->encoding == SIM_BC6_SIGNED, texel, components);
      for (unsigned i = 0; i < 3; i++)
         components[i] = sim_unpack_component(components[i], 16, SIM_FLOAT);
      break;
   }
}
