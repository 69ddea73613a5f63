/* What the depth and colour units share: finding a batch's pixels in a target. */
#pragma once

#include "sim/gfx/output.h"
#include "sim/gfx/texels.h"

/* The lanes in which `sample` is live. */
uint64_t sim_lanes_with_sample(const sim_fragments *fragments, uint32_t sample);

/* Finds the elements of `lanes`, and takes out those beyond the target's extent. The other
 * elements are NULL. Fails if one lies beyond the mapped memory.
 */
bool sim_target_locate(const sim_target *target, const sim_fragments *fragments, uint32_t sample,
                       uint64_t *lanes, uint8_t *elements[SIM_MAX_LANES]);
