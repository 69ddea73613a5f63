/* Gen12 has no interlocks on its general registers: each instruction says what it waits for. */
#pragma once

#include "intel/isa/intel_isa.h"

#define INTEL_NUM_TOKENS 16
#define INTEL_MAX_WAITS (INTEL_NUM_TOKENS + 1)

typedef struct intel_scoreboard intel_scoreboard;

/* It lives in the job's scratch arena. */
intel_scoreboard *intel_scoreboard_create(util_job *job, intel_gen gen, uint32_t num_instrs);

/* Is shown the instructions in order, and fills in their `swsb`. What that cannot hold goes to
 * `waits`, for as many sync.nop before the instruction; their number is returned.
 *
 * A sync.nop that it is shown asks to wait for all outstanding results, and is not to be emitted.
 */
unsigned intel_annotate(intel_scoreboard *board, uint32_t index, intel_instr *instr,
                        intel_swsb waits[INTEL_MAX_WAITS]);

/* Whether any instruction so far has. */
bool intel_has_used_accumulator(const intel_scoreboard *board);
