/* The memory and the error path of one compile.
 *
 * Code that runs in a job owns nothing but arena memory, so a failure at any depth can jump
 * straight back to util_job_run. A job belongs to one thread at a time.
 */
#pragma once

#include <pthread.h>
#include <setjmp.h>

#include "util/arena.h"
#include "util/error.h"

struct util_job {
   util_arena arena;   /* lives until the job is reset */
   util_arena scratch; /* a pass saves a mark on entry and restores it on exit */
   util_error error;
   jmp_buf *on_failure;
   util_job *next_idle;
};

util_job *util_job_create(void); /* NULL when out of memory */
void util_job_destroy(util_job *job);
void util_job_reset(util_job *job);

/* Calls `work`. Returns false, with job->error set, if that failed. Calls may nest. */
bool util_job_run(util_job *job, void (*work)(util_job *job, void *data), void *data);

_Noreturn void util_job_fail(util_job *job, util_error_kind kind, const char *format, ...)
   PRINTFLIKE(3, 4);

/* Idle jobs, kept because mapping fresh pages costs more than compiling a small shader. */
typedef struct util_job_pool {
   pthread_mutex_t lock;
   util_job *idle;
} util_job_pool;

void util_job_pool_init(util_job_pool *pool);
void util_job_pool_finish(util_job_pool *pool);
util_job *util_job_pool_take(util_job_pool *pool); /* NULL when out of memory */
void util_job_pool_give(util_job_pool *pool, util_job *job);
