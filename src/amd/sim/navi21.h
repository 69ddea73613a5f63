/* The simulated Radeon RX 6800 (navi21, gfx1030) and its amdgpu kernel driver. */
#pragma once

#include "sim/device.h"

extern const sim_gpu amdsim_navi21;
