#include "sim/srgb.h"

#include <math.h>
#include <pthread.h>

static sim_srgb tables;

static float
to_linear(double code)
{
   double value = code / UINT8_MAX;
   return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static void
fill_tables(void)
{
   for (unsigned code = 0; code <= UINT8_MAX; code++) {
      tables.linear[code] = to_linear(code);
      tables.next_code_from[code] = to_linear(code + 0.5);
   }
   for (unsigned step = 0, code = 0; step < SIM_SRGB_STEPS; step++) {
      code += (float)step / SIM_SRGB_STEPS >= tables.next_code_from[code];
      tables.code_at_step[step] = (uint8_t)code;
   }
}

const sim_srgb *
sim_srgb_tables(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, fill_tables);
   return &tables;
}
