/* The table of `tepui run --profile`. */
#pragma once

#include "util/job.h"
#include "util/text.h"

/* `rows` are what a simulator writes to TEPUI_PROFILE; they are cut up in place. */
void run_format_profile(util_job *job, char *rows, const char *script_path, const char *device,
                        util_text *out);
