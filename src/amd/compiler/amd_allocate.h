/* Register allocation for RDNA2. */
#pragma once

#include "amd/compiler/amd_program.h"

/* Leaves no phi, copy, collect, split, spill or fill. Spilling adds to the program's scratch size
 * and to its whole-wave VGPRs, above those that it had.
 */
void amd_allocate(amd_program *program);

/* Where spills go. A VGPR's slot is a word of scratch memory. An SGPR's is a lane of a whole-wave
 * VGPR; beyond `num_lane_vgprs` of those, it is a lane of a word of scratch memory.
 */
typedef struct amd_spill_layout {
   uint32_t first_wave_vgpr, num_lane_vgprs;
   uint32_t vgpr_offset, sgpr_offset; /* in bytes of scratch memory */
} amd_spill_layout;

/* SGPRs in memory use the low lanes only, and two more whole-wave VGPRs on their way. */
#define AMD_SGPRS_PER_SCRATCH_WORD 32
#define AMD_STAGING_VGPRS 2

/* Turns copies, spills and fills into machine instructions, which keep SCC, VCC, M0 and EXEC. */
void amd_lower_copies(amd_program *program, const amd_spill_layout *layout);
