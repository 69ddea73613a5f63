/* The hardware layer for Apple's G13 on the asahi kernel driver. */
#pragma once

#include "hal/hal_backend.h"

extern const hal_backend agx_hal_backend;
