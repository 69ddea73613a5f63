/* Runs scripts on devices, and prints a verdict for each script. */
#pragma once

#include "tools/cli.h"
#include "tools/run/outcome.h"

typedef struct run_batch {
   char *const *paths;
   const run_device *devices;
   uint32_t num_paths, num_devices;
   const char *image_path, *junit_path; /* or NULL */
   bool verbose, checks, profiles;
} run_batch;

cli_status run_batch_execute(const run_batch *batch);
