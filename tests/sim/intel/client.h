/* The least that a driver must do to use a simulated i915 device. Failures give -errno. */
#pragma once

#include <i915_drm.h>

#include "sim/sim.h"
#include "util/macros.h"

typedef struct client_buffer {
   struct drm_i915_gem_exec_object2 object;
   uint32_t *words; /* NULL if it could not be made */
} client_buffer;

int client_ioctl(int fd, unsigned long request, void *argument);
client_buffer client_create_buffer(int fd, size_t size, uint64_t address);
/* Runs the batch at `offset` in the last buffer, in the default context, and waits for it. */
int client_run(int fd, const struct drm_i915_gem_exec_object2 *objects, uint32_t count,
               uint32_t offset);
bool client_is_lost(int fd);
