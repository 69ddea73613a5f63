/* The passes that tidy up after instruction selection, once registers are assigned. */
#pragma once

#include "amd/compiler/amd_program.h"

/* imm[0] of p_reduce, p_inclusive_scan and p_exclusive_scan. imm[1] is the operation's identity. */
#define AMD_REDUCTION(op, cluster_size) ((uint32_t)(op) | (uint32_t)(cluster_size) << 16)

/* The whole-wave VGPRs that one of those needs. */
unsigned amd_reduction_vgprs(unsigned op);
void amd_lower_reductions(amd_program *program);

/* Shortens the changes to EXEC around code that turned out to be empty, and moves short-lived lane
 * masks to VCC.
 */
void amd_optimize_masks(amd_program *program);
