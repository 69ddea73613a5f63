/* With TEPUI_SIM_TRACE=1, a line for each piece of work and for the waits and flushes between.
 * A simulator has no caches, so this is how one driver's flushes are compared with another's.
 */
#pragma once

#include "sim/host.h"

typedef struct sim_flush_name {
   uint8_t bit;
   const char *name; /* NULL ends a list */
} sim_flush_name;

static inline bool
sim_is_tracing(void)
{
   return sim_setting("TEPUI_SIM_TRACE", 0);
}

/* `kind` is "dispatch", "draw" or "copy". */
void sim_trace_work(const char *kind);
void sim_trace_flush(const char *names);
/* One line with the names of the bits that are set, or none if no such bit has a name. */
void sim_trace_flush_bits(uint64_t bits, const sim_flush_name *names);
