/* The registers that a command stream may write, by byte address. */
#pragma once

#include "util/macros.h"

enum {
   AMDSIM_SH_BASE = 0xb000,
   AMDSIM_SH_END = 0xc000,
   AMDSIM_CONTEXT_BASE = 0x28000,
   AMDSIM_CONTEXT_END = 0x29000,
   AMDSIM_UCONFIG_BASE = 0x30000,
   AMDSIM_UCONFIG_END = 0x40000,

   COMPUTE_FIRST = 0xb800,
   COMPUTE_START_X = 0xb810,
   COMPUTE_NUM_THREAD_X = 0xb81c,
   COMPUTE_PIPELINESTAT_ENABLE = 0xb828,
   COMPUTE_PGM_LO = 0xb830,
   COMPUTE_PGM_HI = 0xb834,
   COMPUTE_PGM_RSRC1 = 0xb848,
   COMPUTE_PGM_RSRC2 = 0xb84c,
   COMPUTE_TMPRING_SIZE = 0xb860,
   COMPUTE_PGM_RSRC3 = 0xb8a0,
   COMPUTE_USER_DATA_0 = 0xb900,
   COMPUTE_END = 0xb940,
};

/* Other processes run between two submissions, so each starts with nothing written. */
typedef struct amdsim_registers {
   uint32_t values[(COMPUTE_END - COMPUTE_FIRST) / 4];
   bool written[(COMPUTE_END - COMPUTE_FIRST) / 4];
} amdsim_registers;

/* Returns false for a register that is neither simulated nor known to be safe to ignore. */
bool amdsim_register_write(amdsim_registers *registers, uint32_t address, uint32_t value);

/* Returns false, and leaves `value` alone, if the register has not been written. */
bool amdsim_register_read(const amdsim_registers *registers, uint32_t address, uint32_t *value);
