/* The small integers by which ioctls name kernel objects. Zero names nothing. */
#pragma once

#include <stdint.h>

typedef struct sim_handles {
   void **objects; /* indexed by handle - 1 */
   uint32_t count, capacity;
   uint32_t first_free; /* no slot below this one is free */
} sim_handles;

/* Returns 0 when out of memory. */
uint32_t sim_handles_add(sim_handles *table, void *object);
/* These return NULL for a handle that names nothing. */
void *sim_handles_get(const sim_handles *table, uint32_t handle);
void *sim_handles_take(sim_handles *table, uint32_t handle);
void sim_handles_finish(sim_handles *table, void (*release)(void *object));
