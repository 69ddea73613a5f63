/* Checks a shader against the rules in nir.h and nir_opcodes.py. */
#pragma once

#include "compiler/nir/nir.h"

/* Fails through the job, naming `after_pass`, the instruction and the rule. */
void nir_validate(const nir_shader *shader, const char *after_pass);
