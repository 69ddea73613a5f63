/* The state of the simulated i915 driver. Ioctl handlers run under the device's lock and return 0
 * or a negative errno.
 */
#pragma once

#include <i915_drm.h>

#include "intel/sim/streamer.h"

#define INTELSIM_MAX_ENGINES 64
#define INTELSIM_MEMORY_SIZE (UINT64_C(16) << 30)
#define INTELSIM_BO_PAGE_SIZE 0 /* an index into sim_bo::vendor */

typedef struct intelsim_context {
   uint32_t references; /* its handle and its unfinished jobs */
   bool lost;           /* only the job thread writes it */
   bool has_engine_map, unrecoverable;
   bool in_use; /* its engines and address space can no longer change */
   unsigned engine_count;
   intelsim_state *states[INTELSIM_MAX_ENGINES]; /* each is made on first use */
} intelsim_context;

typedef struct intelsim_kernel {
   bool dg2;
   intelsim_context *default_context;
   sim_handles contexts, address_spaces;
   intelsim_engine *engine;
} intelsim_kernel;

/* NULL for an id that names nothing. */
intelsim_context *intelsim_find_context(const intelsim_kernel *kernel, uint32_t id);
void intelsim_context_release(void *context);

int intelsim_ioctl_getparam(const sim_device *device, const struct drm_i915_getparam *request);
int intelsim_ioctl_query(const sim_device *device, const struct drm_i915_query *request);
int intelsim_ioctl_execbuffer(sim_device *device, const struct drm_i915_gem_execbuffer2 *request);
