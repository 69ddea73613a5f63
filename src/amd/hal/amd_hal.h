/* The hardware layer for RDNA2 on the amdgpu kernel driver. */
#pragma once

#include "hal/hal_backend.h"

extern const hal_backend amd_hal_backend;
