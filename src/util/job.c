#include "util/job.h"

#include <stdlib.h>

/* What an idle job keeps of each arena. */
#define IDLE_BYTES ((size_t)16 << 20)

util_job *
util_job_create(void)
{
   util_job *job = calloc(1, sizeof(*job));
   if (job)
      job->arena.job = job->scratch.job = job;
   return job;
}

void
util_job_destroy(util_job *job)
{
   if (!job)
      return;
   util_arena_reset(&job->arena, 0);
   util_arena_reset(&job->scratch, 0);
   free(job);
}

void
util_job_reset(util_job *job)
{
   util_arena_reset(&job->arena, IDLE_BYTES);
   util_arena_reset(&job->scratch, IDLE_BYTES);
   job->error.kind = UTIL_OK;
   job->error.message[0] = '\0';
}

bool
util_job_run(util_job *job, void (*work)(util_job *job, void *data), void *data)
{
   jmp_buf here;
   jmp_buf *outer = job->on_failure;
   if (setjmp(here)) {
      job->on_failure = outer;
      return false;
   }
   job->on_failure = &here;
   work(job, data);
   job->on_failure = outer;
   return true;
}

void
util_job_fail(util_job *job, util_error_kind kind, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   util_error_vset(&job->error, kind, format, args);
   va_end(args);

   assert(job->on_failure && "a job is used only inside util_job_run");
   longjmp(*job->on_failure, 1);
}

void
util_job_pool_init(util_job_pool *pool)
{
   pthread_mutex_init(&pool->lock, NULL);
   pool->idle = NULL;
}

void
util_job_pool_finish(util_job_pool *pool)
{
   while (pool->idle) {
      util_job *job = pool->idle;
      pool->idle = job->next_idle;
      util_job_destroy(job);
   }
   pthread_mutex_destroy(&pool->lock);
}

util_job *
util_job_pool_take(util_job_pool *pool)
{
   pthread_mutex_lock(&pool->lock);
   util_job *job = pool->idle;
   if (job)
      pool->idle = job->next_idle;
   pthread_mutex_unlock(&pool->lock);
   return job ? job : util_job_create();
}

void
util_job_pool_give(util_job_pool *pool, util_job *job)
{
   util_job_reset(job);
   pthread_mutex_lock(&pool->lock);
   job->next_idle = pool->idle;
   pool->idle = job;
   pthread_mutex_unlock(&pool->lock);
}
