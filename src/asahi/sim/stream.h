/* The compute data master (CDM), which walks a control stream. */
#pragma once

#include "asahi/sim/launch.h"
#include "asahi/sim/uapi.h"

/* Returns false with the submission's fault filled in. */
bool agxsim_run_compute(agxsim_submission *submission, const asahi_compute *command);
