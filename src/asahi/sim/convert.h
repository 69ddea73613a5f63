/* The formats that loads, stores and the tile buffer convert from and to, a row at a time. */
#pragma once

#include "asahi/sim/instruction.h"
#include "sim/format.h"

typedef enum agxsim_format {
   FORMAT_8,
   FORMAT_16,
   FORMAT_32,
   FORMAT_HALF,
   FORMAT_UNORM8,
   FORMAT_SNORM8,
   FORMAT_UNORM16,
   FORMAT_SNORM16,
   /* These hold all of their channels in one word. */
   FORMAT_RGB10A2,
   FORMAT_SRGBA8 = 10,
   FORMAT_RG11B10F = 12,
   FORMAT_RGB9E5,
} agxsim_format;

static inline bool
agxsim_format_is_packed(agxsim_format format)
{
   return format >= FORMAT_RGB10A2;
}

/* The bytes of an element, or 0 if the format is unknown. */
unsigned agxsim_format_size(unsigned format);

/* Turns elements into a channel's values, for registers of one or two halves. */
void agxsim_unpack_row(agxsim_format format, unsigned channel, unsigned halves, agxsim_row row);

/* Reads the channels of a store into `rows`, as elements. Returns the mask of the rows that hold
 * any, which for a packed format is the first alone.
 */
unsigned agxsim_pack_rows(const agxsim_wave *wave, const agxsim_instr *instr, agxsim_row rows[4]);

/* From 16 bits to 32 as the number's kind asks, and floats back again. */
void agxsim_widen_row(sim_number number, agxsim_row row);
void agxsim_narrow_row(agxsim_row row);
