/* How much more two threads compile than one, on one device. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

#define MAX_THREADS 2

/* Each thread has its own setups, since a compile marks the module that it is given. */
typedef struct worker {
   pthread_t thread;
   bench_setup *setups;
   size_t count;
} worker;

static void *
compile_all(void *data)
{
   const worker *w = data;
   for (size_t i = 0; i < w->count; i++) {
      VkPipeline pipeline;
      bench_timing unused;
      if (bench_compile(&w->setups[i], 0, &pipeline, &unused) != VK_SUCCESS)
         bench_die("cannot compile ", w->setups[i].job->name);
      vkDestroyPipeline(w->setups[i].device->handle, pipeline, NULL);
   }
   return NULL;
}

static double
seconds_now(void)
{
   struct timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double
pipelines_a_second(worker *workers, unsigned threads)
{
   double start = seconds_now();
   for (unsigned i = 0; i < threads; i++) {
      if (pthread_create(&workers[i].thread, NULL, compile_all, &workers[i]) != 0)
         bench_die("cannot start a thread", "");
   }
   for (unsigned i = 0; i < threads; i++)
      pthread_join(workers[i].thread, NULL);
   return (double)(workers[0].count * threads) / (seconds_now() - start);
}

static worker
prepare_worker(const bench_device *device, const char *corpus, const bench_job *jobs, size_t count)
{
   worker w = {.setups = calloc(count + 1, sizeof(bench_setup)), .count = count};
   if (!w.setups)
      bench_die("out of memory", "");
   for (size_t i = 0; i < count; i++) {
      w.setups[i] = (bench_setup){.device = device, .job = &jobs[i]};
      if (bench_prepare(&w.setups[i], corpus))
         bench_die("cannot prepare ", jobs[i].name);
   }
   return w;
}

typedef struct round_rates {
   double of[MAX_THREADS];
} round_rates;

static int
compare_gains(const void *a, const void *b)
{
   const round_rates *x = a, *y = b;
   double first = x->of[1] / x->of[0], second = y->of[1] / y->of[0];
   return (first > second) - (first < second);
}

/* Prints the round with the median gain. A virtual machine's speed drifts, so rates from different
 * rounds cannot be compared.
 */
void
bench_print_throughput(FILE *csv, const bench_device *device, const char *corpus,
                       const bench_job *jobs, size_t count, unsigned repeats)
{
   worker workers[MAX_THREADS];
   round_rates *rounds = calloc(repeats, sizeof(*rounds));
   if (!rounds)
      bench_die("out of memory", "");
   for (unsigned i = 0; i < MAX_THREADS; i++)
      workers[i] = prepare_worker(device, corpus, jobs, count);
   for (unsigned round = 0; round < repeats; round++) {
      for (unsigned i = 0; i < MAX_THREADS; i++)
         rounds[round].of[i] = pipelines_a_second(workers, i + 1);
   }
   qsort(rounds, repeats, sizeof(*rounds), compare_gains);

   fprintf(csv, "threads,pipelines_a_second\n");
   for (unsigned i = 0; i < MAX_THREADS; i++) {
      fprintf(csv, "%u,%.1f\n", i + 1, rounds[repeats / 2].of[i]);
      for (size_t k = 0; k < count; k++)
         bench_release(&workers[i].setups[k]);
      free(workers[i].setups);
   }
   free(rounds);
}
