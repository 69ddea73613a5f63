/* What a vendor's simulator calls so that a user's shader can be checked and profiled.
 *
 * A watch follows one workgroup, or one vertex or pixel wave, on one worker. There is one only for
 * a shader that the driver has described through util/shader_checks.h's debug calls.
 */
#pragma once

#include "util/shader_checks.h"

typedef struct sim_debugger sim_debugger;
typedef struct sim_device sim_device;

/* For sim_device. The first returns 0 or a negative errno. */
int sim_debugger_ioctl(sim_device *device, unsigned long request, void *argument);
void sim_debugger_destroy(sim_debugger *debugger);

/* No GPU's instructions are shorter. */
#define SIM_CODE_UNIT 2

typedef struct sim_tally {
   uint64_t instructions, lanes;
} sim_tally;

typedef struct sim_watch {
   uint64_t code;
   uint64_t tallied_bytes; /* 0 without a profile */
   sim_tally *tallies;
} sim_watch;

/* `launch` tells the device's dispatches and draws apart. `id` is the workgroup's; it is read only
 * once the shader runs. Returns NULL if the shader at `entry` is not watched.
 */
sim_watch *sim_debugger_watch(sim_debugger *debugger, unsigned worker, uint64_t entry,
                              uint64_t launch, const uint32_t id[3]);

static inline sim_watch *
sim_watch_begin(sim_debugger *debugger, unsigned worker, uint64_t entry, uint64_t launch,
                const uint32_t id[3])
{
   return debugger ? sim_debugger_watch(debugger, worker, entry, launch, id) : NULL;
}

/* No wave of the workgroup can go on: each has ended, or waits at a barrier. */
void sim_watch_settle(sim_watch *watch);

static inline bool
sim_is_profiling(const sim_watch *watch)
{
   return watch && watch->tallied_bytes;
}

static inline void
sim_watch_count(sim_watch *watch, uint64_t pc, uint64_t active_lanes)
{
   if (pc - watch->code < watch->tallied_bytes) {
      sim_tally *tally = &watch->tallies[(pc - watch->code) / SIM_CODE_UNIT];
      tally->instructions++;
      tally->lanes += (unsigned)__builtin_popcountll(active_lanes);
   }
}

static inline bool
sim_is_probe(const sim_watch *watch, uint64_t address)
{
   return watch && address >> CHECK_OPERAND_BITS == CHECK_PROBE_TAG;
}

/* The operands of an atomic, for up to 32 lanes from `first_lane` on. */
typedef struct sim_probe {
   unsigned wave, first_lane;
   uint32_t lanes;
   const uint64_t *address;
   const uint32_t *value, *expected;
   uint32_t *result;
} sim_probe;

/* Runs in place of the atomic. */
void sim_watch_probe(sim_watch *watch, const sim_probe *probe);
