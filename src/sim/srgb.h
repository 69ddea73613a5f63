/* Converts between linear values and 8-bit sRGB codes, rounding to the nearest code. */
#pragma once

#include "util/macros.h"

/* So fine that no step holds the start of more than one code. */
#define SIM_SRGB_STEPS 4096

typedef struct sim_srgb {
   float linear[256];
   float next_code_from[256];
   uint8_t code_at_step[SIM_SRGB_STEPS];
} sim_srgb;

const sim_srgb *sim_srgb_tables(void);

static inline uint32_t
sim_srgb_encode(const sim_srgb *tables, float value)
{
   if (!(value > 0))
      return 0;
   if (value >= 1)
      return UINT8_MAX;
   uint32_t code = tables->code_at_step[(int)(value * SIM_SRGB_STEPS)];
   return code + (value >= tables->next_code_from[code]);
}
