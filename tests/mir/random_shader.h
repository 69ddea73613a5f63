/* Seeded random MIR that keeps the contract of mir.h. */
#pragma once

#include "targets.h"
#include "util/random.h"

mir_shader *test_random_shader(util_job *job, const test_target *target, util_random *random);
