/* MIR as text, for tests and error messages. docs/register-allocation.md gives the notation. */
#pragma once

#include "compiler/mir/mir.h"

void mir_print_instr(const mir_shader *shader, const mir_instr *instr, util_text *out);
void mir_print(const mir_shader *shader, util_text *out);
