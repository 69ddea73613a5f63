/* A script's shader sections as SPIR-V. */
#pragma once

#include "tepui/tepui.h"
#include "tools/run/script.h"

typedef struct run_spirv {
   const uint32_t *words;
   size_t num_words;
} run_spirv;

/* Empty if the script has no such stage. Fails through the job. */
run_spirv run_build_spirv(util_job *job, tepui_context *context, const script *s,
                          shader_stage stage, bool with_lines);

bool run_spirv_has_entry_point(run_spirv spirv, const char *name);
