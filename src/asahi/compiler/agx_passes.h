/* The passes of the G13 back end before and after selection. */
#pragma once

#include "asahi/compiler/agx_select.h"

/* Ends a fragment shader with its tests and stores, if it needs more than one of each. */
void agx_lower_samples(nir_shader *shader, const compiler_backend_input *input);

/* Leaves only the subgroup operations that agx_select_subgroup has. */
void agx_lower_subgroups(nir_shader *shader);

/* Assigns registers to the main program or the preamble. The preamble cannot spill: if it does not
 * fit, this returns false.
 */
bool agx_allocate(agx_program *program, mir_shader *mir);

/* Turns parallel copies into moves, and returns their number. */
uint32_t agx_lower_copies(mir_shader *mir);

/* Adds the instructions that keep the nesting counter, the jumps, and the linear edges. */
void agx_lower_flow(mir_shader *mir, const agx_flow *flow);
