#include "sim/pool.h"

#include <sched.h>
#include <stdlib.h>

#include "sim/host.h"

#define NO_TASK UINT64_MAX

typedef struct pool_worker {
   sim_pool *pool;
   pthread_t thread;
   uint64_t task; /* the one that it is running */
} pool_worker;

struct sim_pool {
   pthread_mutex_t lock;
   pthread_cond_t work_added, task_ended;
   pool_worker workers[SIM_MAX_WORKERS];
   unsigned size, started; /* both count worker 0, which has no thread of its own */
   bool closing;

   sim_task *task;
   void *context;
   unsigned allowed_workers;
   uint64_t next, count;
   uint64_t failed_task;
   int failed_worker;
};

sim_pool *
sim_pool_create(void)
{
   sim_pool *pool = calloc(1, sizeof(*pool));
   if (!pool)
      return NULL;
   pthread_mutex_init(&pool->lock, NULL);
   pthread_cond_init(&pool->work_added, NULL);
   pthread_cond_init(&pool->task_ended, NULL);
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++)
      pool->workers[i] = (pool_worker){.pool = pool, .task = NO_TASK};

   cpu_set_t cpus;
   int cpu_count = sched_getaffinity(0, sizeof(cpus), &cpus) ? 1 : CPU_COUNT(&cpus);
   uint64_t wanted = sim_setting("TEPUI_SIM_THREADS", (uint64_t)cpu_count);
   pool->size = (unsigned)MIN2(MAX2(wanted, 1), SIM_MAX_WORKERS);
   pool->started = 1;
   return pool;
}

void
sim_pool_destroy(sim_pool *pool)
{
   if (!pool)
      return;
   pthread_mutex_lock(&pool->lock);
   pool->closing = true;
   pthread_cond_broadcast(&pool->work_added);
   pthread_mutex_unlock(&pool->lock);
   for (unsigned i = 1; i < pool->started; i++)
      pthread_join(pool->workers[i].thread, NULL);

   pthread_cond_destroy(&pool->task_ended);
   pthread_cond_destroy(&pool->work_added);
   pthread_mutex_destroy(&pool->lock);
   free(pool);
}

/* Called with the lock held, which it drops around each task. */
static void
take_tasks(sim_pool *pool, unsigned worker)
{
   while (worker < pool->allowed_workers && pool->next < pool->count) {
      uint64_t index = pool->workers[worker].task = pool->next++;
      pthread_mutex_unlock(&pool->lock);
      bool succeeded = pool->task(pool->context, worker, index);
      pthread_mutex_lock(&pool->lock);

      if (!succeeded && index < pool->failed_task) {
         pool->failed_task = index;
         pool->failed_worker = (int)worker;
         pool->next = pool->count;
      }
      pool->workers[worker].task = NO_TASK;
      pthread_cond_broadcast(&pool->task_ended);
   }
}

static void *
serve(void *argument)
{
   pool_worker *worker = argument;
   sim_pool *pool = worker->pool;
   pthread_mutex_lock(&pool->lock);
   while (!pool->closing) {
      take_tasks(pool, (unsigned)(worker - pool->workers));
      if (!pool->closing)
         pthread_cond_wait(&pool->work_added, &pool->lock);
   }
   pthread_mutex_unlock(&pool->lock);
   return NULL;
}

static void
wait_for_tasks_before(sim_pool *pool, uint64_t index)
{
   for (unsigned i = 0; i < pool->started; i++) {
      while (pool->workers[i].task < index)
         pthread_cond_wait(&pool->task_ended, &pool->lock);
   }
}

int
sim_pool_run(sim_pool *pool, unsigned max_workers, uint64_t count, sim_task *task, void *context)
{
   pthread_mutex_lock(&pool->lock);
   pool->task = task;
   pool->context = context;
   pool->allowed_workers = (unsigned)MIN2(MIN2(max_workers, pool->size), count);
   pool->next = 0;
   pool->count = count;
   pool->failed_task = NO_TASK;
   pool->failed_worker = -1;

   while (pool->started < pool->allowed_workers) {
      pool_worker *worker = &pool->workers[pool->started];
      if (!sim_start_thread(&worker->thread, serve, worker))
         break;
      pool->started++;
   }
   if (pool->allowed_workers > 1)
      pthread_cond_broadcast(&pool->work_added);

   take_tasks(pool, 0);
   wait_for_tasks_before(pool, NO_TASK);
   int failed_worker = pool->failed_worker;
   pthread_mutex_unlock(&pool->lock);
   return failed_worker;
}

void
sim_pool_wait_for_turn(sim_pool *pool, unsigned worker)
{
   pthread_mutex_lock(&pool->lock);
   wait_for_tasks_before(pool, pool->workers[worker].task);
   pthread_mutex_unlock(&pool->lock);
}

bool
sim_pool_abandoned(sim_pool *pool, unsigned worker)
{
   pthread_mutex_lock(&pool->lock);
   bool abandoned = pool->failed_task < pool->workers[worker].task;
   pthread_mutex_unlock(&pool->lock);
   return abandoned;
}
