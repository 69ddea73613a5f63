#include "sim/trace.h"

#include <stdio.h>

void
sim_trace_work(const char *kind)
{
   sim_report("work: %s", kind);
}

void
sim_trace_flush(const char *names)
{
   sim_report("flush: %s", names);
}

void
sim_trace_flush_bits(uint64_t bits, const sim_flush_name *names)
{
   char line[SIM_MESSAGE_SIZE];
   size_t length = 0;
   for (; names->name && length < sizeof(line); names++) {
      if (bits >> names->bit & 1)
         length += (size_t)snprintf(line + length, sizeof(line) - length, " %s", names->name);
   }
   if (length)
      sim_trace_flush(line + 1);
}
