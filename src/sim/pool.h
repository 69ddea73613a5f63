/* Spreads numbered tasks, such as workgroups, over threads without making results depend on timing.
 *
 * Tasks start in order. One that is about to do something whose order shows, such as an atomic,
 * first waits for its turn. If tasks fail, the lowest-numbered failure is the one that counts.
 */
#pragma once

#include "util/macros.h"

#define SIM_MAX_WORKERS 32

typedef struct sim_pool sim_pool;

/* Returns false to fail; a worker takes no further task after that. */
typedef bool sim_task(void *context, unsigned worker, uint64_t index);

sim_pool *sim_pool_create(void);
void sim_pool_destroy(sim_pool *pool);

/* Runs tasks 0 to count - 1 on at most `max_workers` threads, of which the caller is worker 0.
 * Returns the worker whose failure counts, or -1.
 */
int sim_pool_run(sim_pool *pool, unsigned max_workers, uint64_t count, sim_task *task,
                 void *context);

/* Blocks until every task before this worker's has ended. */
void sim_pool_wait_for_turn(sim_pool *pool, unsigned worker);

/* Whether a task before this worker's has failed, which makes finishing it pointless. */
bool sim_pool_abandoned(sim_pool *pool, unsigned worker);
