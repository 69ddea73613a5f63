/* Verdicts as JUnit's XML, which CI systems show. */
#pragma once

#include "tools/cli.h"
#include "tools/run/outcome.h"

/* `outcomes` has each device's for the first script, then for the second, and so on. */
cli_status junit_write(const char *path, char *const *scripts, uint32_t num_scripts,
                       const run_device *devices, uint32_t num_devices,
                       const run_outcome *outcomes);
