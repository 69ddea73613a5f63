/* Runs scripts one after another, each on a logical device of its own. */
#pragma once

#include "tepui/tepui.h"
#include "tools/run/device.h"

typedef enum runner_verdict {
   RUNNER_PASS,
   RUNNER_FAIL,
   RUNNER_SKIP,
} runner_verdict;

typedef struct runner {
   util_job *job;
   tepui_context *context; /* for GLSL */
   bool verbose;
   const char *image_path; /* for the framebuffer as a PNG; or NULL */
   run_gpu gpu;            /* opened by the first script that needs it */
} runner;

/* The reason for a failure or a skip lasts until the next call. */
runner_verdict runner_run(runner *r, const char *path, const char **reason);
void runner_finish(runner *r);
