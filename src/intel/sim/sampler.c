/* The sampler, as far as buffers need it: their size. */
#include "intel/sim/message.h"

#define SAMPLER_RESINFO 10

void
intelsim_sampler(eu_message *m)
{
   unsigned mode = sim_bits(m->descriptor, 17, 2); /* the registers that a component takes */
   if (sim_bits(m->descriptor, 12, 5) != SAMPLER_RESINFO || (mode != 1 && mode != 2) ||
       sim_bits(m->descriptor, 19, 1) || m->descriptor >> 29 || m->channels > 8 * mode)
      intelsim_fault(m->thread, "sampler message 0x%08x is not simulated", m->descriptor);
   intelsim_expect_lengths(m, mode, 4 * mode);

   eu_space space = intelsim_indexed_surface(m);
   if (space.kind != SPACE_BUFFER)
      intelsim_fault(m->thread, "the sampler needs a surface");
   FOR_CHANNELS(i, m->enabled)
   {
      for (size_t component = 0; component < 4; component++) {
         eu_set_dword(m->response, component * 8 * mode + i,
                      component ? 0 : (uint32_t)(space.size / space.pitch));
      }
   }
}
