/* Register allocation, as a back end uses it: analyse, spill each file to a limit, then assign.
 *
 * The steps share memory in the job's scratch arena, which the caller releases after the last.
 * A limit is a number of units from the start of a file, and a multiple of its largest alignment.
 */
#pragma once

#include "compiler/mir/mir.h"

typedef struct mir_liveness mir_liveness;

/* Also drops what is dead, and adds the copies that tied, fixed and phi sources need. */
mir_liveness *mir_analyze_liveness(mir_shader *shader);

/* The least limit that a file needs without spilling. */
unsigned mir_demand(const mir_liveness *live, unsigned file);

/* The least limit to which a file can be spilled. */
unsigned mir_least_demand(const mir_liveness *live, unsigned file);

/* A limit lowered to a test's cap, if that is not 0, but not below what can be spilled to. */
unsigned mir_cap_limit(const mir_liveness *live, unsigned file, unsigned limit, unsigned cap);

/* Lowers a file's demand to the limit. It does nothing if the demand fits already. */
void mir_spill(mir_liveness *live, unsigned file, unsigned limit);

/* Gives every temp operand its register. It cannot fail if each file's demand fits its limit.
 * Phis, collects and splits become parallel copies, or nothing.
 */
void mir_assign(mir_liveness *live, const unsigned limits[MIR_MAX_FILES]);
