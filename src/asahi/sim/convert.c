/* Conversions between memory formats and registers. Those of 8-bit colours are the hot ones. */
#include "asahi/sim/wave.h"
#include "sim/gfx/texels.h"
#include "util/half.h"

static const sim_format formats[16] = {
   [FORMAT_8] = {{8}, 1, SIM_UINT},
   [FORMAT_16] = {{16}, 2, SIM_UINT},
   [FORMAT_32] = {{32}, 4, SIM_UINT},
   [FORMAT_HALF] = {{16}, 2, SIM_FLOAT},
   [FORMAT_UNORM8] = {{8}, 1, SIM_UNORM},
   [FORMAT_SNORM8] = {{8}, 1, SIM_SNORM},
   [FORMAT_UNORM16] = {{16}, 2, SIM_UNORM},
   [FORMAT_SNORM16] = {{16}, 2, SIM_SNORM},
   [FORMAT_RGB10A2] = {{10, 10, 10, 2}, 4, SIM_UNORM},
   [FORMAT_SRGBA8] = {{8, 8, 8, 8}, 4, SIM_SRGB},
   [FORMAT_RG11B10F] = {{11, 11, 10}, 4, SIM_FLOAT},
   [FORMAT_RGB9E5] = {{9, 9, 9, 5}, 4, SIM_FLOAT, SIM_SHARED_EXPONENT},
};

unsigned
agxsim_format_size(unsigned format)
{
   return formats[format].size;
}

void
agxsim_widen_row(sim_number number, agxsim_row row)
{
   for (unsigned lane = 0; number != SIM_UINT && lane < LANES; lane++) {
      row[lane] = number == SIM_SINT ? (uint32_t)util_sign_extend(row[lane], 16)
                                     : util_float_bits(util_half_to_float((uint16_t)row[lane]));
   }
}

void
agxsim_narrow_row(agxsim_row row)
{
   FOR_LANES (lane)
      row[lane] = util_half_round_even(util_bits_float(row[lane]));
}

VECTORISED static void
unpack_unorm8(uint32_t *restrict row)
{
   FOR_LANES (lane)
      row[lane] = util_float_bits((float)(int32_t)row[lane] / 255);
}

/* Adding 2^23 rounds to an integer, which is then the fraction's low bits. */
VECTORISED static void
pack_unorm8(uint32_t *restrict row)
{
   FOR_LANES (lane) {
      float value = util_bits_float(row[lane]);
      value = value > 0 ? value : 0;
      value = value < 1 ? value : 1;
      row[lane] = util_float_bits(value * 255 + 0x1p23f) & 0xff;
   }
}

void
agxsim_unpack_row(agxsim_format format, unsigned channel, unsigned halves, agxsim_row row)
{
   if (format <= FORMAT_32 || (format == FORMAT_HALF && halves == 1))
      return;
   if (format == FORMAT_UNORM8) {
      unpack_unorm8(row);
   } else {
      sim_texels packed, components;
      memcpy(packed.channels[0], row, sizeof(agxsim_row));
      sim_texels_unpack(&formats[format], &packed, LANES / 4, &components);
      memcpy(row, components.channels[agxsim_format_is_packed(format) ? channel : 0],
             sizeof(agxsim_row));
   }
   if (halves == 1)
      agxsim_narrow_row(row);
}

/* `count` rows become the elements in the first. */
static void
pack_elements(agxsim_format format, agxsim_row *rows, unsigned count)
{
   const uint32_t *components[4] = {NULL};
   for (unsigned i = 0; i < count; i++)
      components[i] = rows[i];
   sim_texels packed;
   sim_texels_pack(&formats[format], components, LANES / 4, &packed);
   memcpy(rows[0], packed.channels[0], sizeof(agxsim_row));
}

unsigned
agxsim_pack_rows(const agxsim_wave *wave, const agxsim_instr *instr, agxsim_row rows[4])
{
   agxsim_format format = instr->format;
   agxsim_operand data = instr->dst;
   bool converts = format > FORMAT_32 && !(format == FORMAT_HALF && data.halves == 1);
   for (uint64_t mask = instr->mask; mask; data.value += data.halves) {
      agxsim_row *row = &rows[util_take_bit(&mask)];
      agxsim_read(wave, data, *row);
      if (converts && data.halves == 1)
         agxsim_widen_row(SIM_FLOAT, *row);
      if (format == FORMAT_UNORM8)
         pack_unorm8(*row);
      else if (converts && !agxsim_format_is_packed(format))
         pack_elements(format, row, 1);
   }
   if (!agxsim_format_is_packed(format))
      return instr->mask;
   pack_elements(format, rows, (unsigned)__builtin_popcount(instr->mask));
   return 1;
}
