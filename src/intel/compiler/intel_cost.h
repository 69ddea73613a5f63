/* Gen12 code as the cost model sees it. */
#pragma once

#include "compiler/analysis/cost.h"

extern const cost_model intel_cost_model_tgl, intel_cost_model_dg2;
