/* Line numbers for a script's SPIR-V assembly, so that reports and profiles can point into it. */
#pragma once

#include "tools/run/shaders.h"

/* `text` is what `spirv` was assembled from. A module with lines of its own is returned as it is.
 */
run_spirv run_add_assembly_lines(util_job *job, run_spirv spirv, const char *path,
                                 const script_source *source, const char *text);
