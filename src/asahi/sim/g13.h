/* The simulated Apple M1 GPU. */
#pragma once

#include "sim/device.h"

extern const sim_gpu agxsim_g13;
