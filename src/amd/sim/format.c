/* The data formats of typed buffer accesses. */
#include "amd/sim/access.h"

/* Each layout has consecutive ids, one for each kind of number from `first` to `last`. */
static const struct layout {
   uint8_t first_id, bits[4];
   sim_number first, last;
} layouts[] = {
   {1, {8}, SIM_UNORM, SIM_SINT},
   {7, {16}, SIM_UNORM, SIM_FLOAT},
   {14, {8, 8}, SIM_UNORM, SIM_SINT},
   {20, {32}, SIM_UINT, SIM_FLOAT},
   {23, {16, 16}, SIM_UNORM, SIM_FLOAT},
   {36, {11, 11, 10}, SIM_FLOAT, SIM_FLOAT},
   {43, {10, 11, 11}, SIM_FLOAT, SIM_FLOAT},
   {44, {2, 10, 10, 10}, SIM_UNORM, SIM_SINT},
   {50, {10, 10, 10, 2}, SIM_UNORM, SIM_SINT},
   {56, {8, 8, 8, 8}, SIM_UNORM, SIM_SINT},
   {62, {32, 32}, SIM_UINT, SIM_FLOAT},
   {65, {16, 16, 16, 16}, SIM_UNORM, SIM_FLOAT},
   {72, {32, 32, 32}, SIM_UINT, SIM_FLOAT},
   {75, {32, 32, 32, 32}, SIM_UINT, SIM_FLOAT},
};

bool
amdsim_find_format(unsigned id, sim_format *format)
{
   for (const struct layout *layout = layouts; layout < layouts + ARRAY_SIZE(layouts); layout++) {
      if (id - layout->first_id > layout->last - layout->first)
         continue;
      const uint8_t *bits = layout->bits;
      *format = (sim_format){
         .bits = {bits[0], bits[1], bits[2], bits[3]},
         .size = (uint8_t)((bits[0] + bits[1] + bits[2] + bits[3]) / 8),
         .number = layout->first + (id - layout->first_id),
      };
      return true;
   }
   return false;
}
