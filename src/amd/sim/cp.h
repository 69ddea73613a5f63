/* The command processor: runs PM4 packets one after another, each to its end. */
#pragma once

#include "amd/sim/dispatch.h"

typedef struct amdsim_ib {
   uint64_t address;
   uint32_t dwords;
} amdsim_ib;

/* Returns false after a fault, with its message in the submission. */
bool amdsim_cp_run(amdsim_submission *submission, bool compute_ring, const amdsim_ib *ibs,
                   unsigned count);
