#include "amd/sim/dispatch.h"

#include <stdio.h>
#include <stdlib.h>

struct amdsim_engine {
   uint64_t budget;
};

amdsim_engine *
amdsim_engine_create(void)
{
   return calloc(1, sizeof(amdsim_engine));
}

void
amdsim_engine_destroy(amdsim_engine *engine)
{
   free(engine);
}

bool
amdsim_dispatch(amdsim_submission *submission, const amdsim_registers *registers,
                const uint32_t size[3], uint32_t initiator)
{
   snprintf(submission->fault, sizeof(submission->fault), "shaders are not simulated");
   return false;
}
