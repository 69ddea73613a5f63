/* Hoisting and clustering of loads, between liveness and spilling. */
#pragma once

#include "compiler/mir/mir_allocate.h"

typedef enum mir_motion {
   MIR_MOTION_ALU,     /* follows the loads that need it, if it is MIR_INSTR_PURE */
   MIR_MOTION_LOAD,    /* goes up, but not past a store to its memory */
   MIR_MOTION_STORE,   /* stays, and others may pass */
   MIR_MOTION_BARRIER, /* nothing passes; an ALU instruction that is not pure is one too */
} mir_motion;

typedef struct mir_traits {
   uint8_t motion; /* mir_motion */
   uint8_t memory; /* a bit for each kind that it may touch; none for a load of constant data */
} mir_traits;

/* Raises no file's demand above its limit. `describe` is called for the target's own opcodes. */
void mir_schedule(mir_liveness *live, const unsigned limits[MIR_MAX_FILES],
                  mir_traits (*describe)(const mir_instr *instr));
