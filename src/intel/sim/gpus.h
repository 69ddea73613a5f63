/* The simulated Tiger Lake GT2 (tgl) and Arc A770 (dg2), with their i915 kernel driver. */
#pragma once

#include "sim/device.h"

extern const sim_gpu intelsim_tgl, intelsim_dg2;
