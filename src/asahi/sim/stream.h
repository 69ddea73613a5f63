/* The two kinds of command. Each returns false with the submission's fault filled in. */
#pragma once

#include "asahi/sim/launch.h"
#include "asahi/sim/uapi.h"

bool agxsim_run_compute(agxsim_submission *submission, const asahi_compute *command);
bool agxsim_run_render(agxsim_submission *submission, const asahi_render *command);
