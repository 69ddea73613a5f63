/* G13 code as the cost model sees it. */
#pragma once

#include "compiler/analysis/cost.h"

extern const cost_model agx_cost_model;
