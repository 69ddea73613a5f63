/* The allocation checker. It shares no analysis with the allocator: it compares a copy of the
 * shader from before liveness with the shader after assignment.
 */
#pragma once

#include "compiler/mir/mir.h"

typedef struct mir_snapshot mir_snapshot;

/* The copy lives in the job's scratch arena. */
const mir_snapshot *mir_take_snapshot(const mir_shader *shader);

/* Fails the job, naming the block and the instruction, unless every source finds its value on
 * every path, every constraint holds, and the high-water marks and slot counts cover all uses.
 */
void mir_check_allocation(const mir_snapshot *before, const mir_shader *shader);
