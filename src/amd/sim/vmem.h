/* Vector memory instructions. Their sources are laid out the same way in every encoding. */
#pragma once

#include "amd/sim/access.h"

enum {
   VMEM_ADDRESS, /* VGPRs: an address, or an index and an offset */
   VMEM_DATA,
   VMEM_BASE, /* SGPRs: a buffer's descriptor, or a base address */
   VMEM_OFFSET,
};

typedef enum vmem_space {
   SPACE_BUFFER = 1 << 0,
   SPACE_TYPED_BUFFER = 1 << 1,
   SPACE_GLOBAL = 1 << 2,
   SPACE_SCRATCH = 1 << 3,
} vmem_space;

void amdsim_execute_vmem(amdsim_wave *wave, const amdsim_instr *instr);
