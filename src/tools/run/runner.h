/* Runs scripts one after another, each on a logical device of its own. */
#pragma once

#include "tepui/tepui.h"
#include "tools/run/channel.h"
#include "tools/run/outcome.h"
#include "tools/run/results.h"
#include "util/text.h"

typedef struct runner {
   util_job *job;
   tepui_context *context; /* for GLSL */
   bool verbose;
   const char *image_path; /* for the framebuffer as a PNG; or NULL */
   bool compares;          /* a script's results between devices */
   run_channel reports, profile;

   /* What the devices so far have made of the current script. The caller clears them. */
   run_results results;
   util_text profile_text;
   util_text report_text; /* each place once */
} runner;

/* `gpu` is all zeros at first, and is opened by the first script that needs it. */
void runner_run(runner *r, const char *path, const run_device *device, run_gpu *gpu,
                run_outcome *outcome);
