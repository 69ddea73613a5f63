/* Values for specialisation constants, from `--spec ID=VALUE`. */
#pragma once

#include "tools/cli.h"

typedef struct spec_values {
   UTIL_VEC(uint32_t) ids;
   UTIL_VEC(const char *) texts;
} spec_values;

/* A later value for an id replaces an earlier one. */
void spec_values_add(const cli_command *command, spec_values *values, const char *argument);

/* Reads each value as the type that the module gives its constant. */
bool spec_values_apply(const spec_values *values, const tepui_module *module,
                       tepui_compile_options *options, util_error *error);
