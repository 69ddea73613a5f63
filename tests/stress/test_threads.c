/* Eight threads compile and submit at once. bin/stress runs this under ThreadSanitizer. */
#include <stdlib.h>

#include "harness/test.h"
#include "harness/test_folder.h"
#include "stress/workload.h"

#define THREADS 8
#define ROUNDS 3

typedef struct worker {
   pthread_t thread;
   pthread_barrier_t *start;
   const workload *workload;
   void *shared;
   uint32_t index;
   workload_report report;
} worker;

/* All threads want the same shaders at first, and then each its own. */
static void *
work(void *data)
{
   worker *w = data;
   pthread_barrier_wait(w->start);
   for (uint32_t round = 0; round < ROUNDS; round++)
      w->workload->run(w->shared, round * w->index, &w->report);
   return NULL;
}

static void
test_threads(const workload *w)
{
   const char *folder = test_folder_create();
   setenv("TEPUI_CACHE", "1", true);
   setenv("TEPUI_CACHE_DIR", folder, true);
   w->prepare();
   void *shared = w->open(&(workload_report){0});
   EXPECT(shared);

   pthread_barrier_t start;
   pthread_barrier_init(&start, NULL, THREADS);
   worker workers[THREADS];
   for (uint32_t i = 0; i < THREADS; i++) {
      workers[i] = (worker){.start = &start, .workload = w, .shared = shared, .index = i};
      EXPECT_EQ(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
   }
   for (uint32_t i = 0; i < THREADS; i++)
      pthread_join(workers[i].thread, NULL);
   pthread_barrier_destroy(&start);
   w->close(shared);
   test_folder_remove(folder);

   for (uint32_t i = 0; i < THREADS; i++) {
      EXPECT_STRING(workers[i].report.refusal.message, "");
      EXPECT_STRING(workers[i].report.problem.message, "");
   }
}

TEST(threads, api)
{
   test_threads(&workload_api);
}

TEST(threads, vulkan)
{
   test_threads(&workload_vulkan);
}

TEST(threads, gles)
{
   test_threads(&workload_gles);
}
