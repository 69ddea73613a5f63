/* The hardware layer for Gen12 and Gen12.5 on the i915 kernel driver. */
#pragma once

#include "hal/hal_backend.h"

extern const hal_backend intel_hal_backend;
