/* What a simulator has to know of a shader that it checks or profiles. */
#pragma once

#include "compiler/spirv/spirv.h"

/* The result is in the job's arena, and lacks only the address. */
const check_shader *compiler_describe_checks(util_job *job, const compiler_stage *stage,
                                             const spirv_checks *checks,
                                             const compiler_binary *binary);
