/* What both API drivers need when they ask for a compile. */
#pragma once

#include "hal/hal.h"
#include "util/hash.h"

bool hal_has_subgroup_size(const hal_gpu *gpu, uint32_t size);

/* The key of a cache entry. It covers all that the compiler's output depends on, apart from the
 * build. `modules` has the hash of each stage's SPIR-V.
 */
util_hash hal_request_key(const hal_gpu *gpu, const compiler_request *request,
                          const util_hash *modules);
