/* Fails each call of a kind in turn. A workload may be refused, but must not crash, leak, get a
 * wrong result or leave a wrong entry in the cache.
 *
 * FAULT_STRIDE=N takes every Nth call. FAULT_CALL=N takes only that one, to look into a failure.
 */
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness/test.h"
#include "harness/test_folder.h"
#include "sim/host.h"
#include "stress/inject.h"
#include "stress/workload.h"
#include "util/file.h"

/* It is odd, which gives the Vulkan workload its longer way. */
#define NUMBER 7

typedef struct cache_file {
   const char *path, *bytes;
   size_t size;
} cache_file;

typedef UTIL_VEC(cache_file) cache_files;

static cache_files
read_cache(const char *folder)
{
   util_arena *arena = &test_job()->arena;
   cache_files files = {0};
   glob_t found = {0};
   glob(test_folder_path(folder, "[0-9a-f]*"), 0, NULL, &found);
   for (size_t i = 0; i < found.gl_pathc; i++) {
      cache_file file = {util_memdup(arena, found.gl_pathv[i], strlen(found.gl_pathv[i]) + 1)};
      util_error error;
      file.bytes = util_file_read(arena, file.path, &file.size, &error);
      EXPECT(file.bytes);
      util_vec_push(arena, &files, file);
   }
   globfree(&found);
   return files;
}

/* After a refusal an application may go on to other shaders, whose entries have other names. */
static void
check_cache(const char *folder, cache_files good, workload_report *report)
{
   cache_files left = read_cache(folder);
   for (uint32_t i = 0; i < left.count; i++) {
      const cache_file *file = &left.data[i];
      const cache_file *same = good.data, *end = good.data + good.count;
      while (same < end && strcmp(same->path, file->path) != 0)
         same++;
      if (same < end && same->size == file->size && !memcmp(same->bytes, file->bytes, file->size))
         continue;
      if (same < end || !report->refused)
         workload_problem(report, "it left a wrong cache entry");
      unlink(file->path);
   }
}

typedef struct sweep {
   const workload *workload;
   const char *folder;
   cache_files good;
   bool warm; /* the cache is full when a trial starts */
   uint32_t trials, refusals, failures;
} sweep;

/* Returns the number of calls that might have failed. */
static uint32_t
run_trial(sweep *s, inject_plan plan)
{
   for (uint32_t i = 0; i < s->good.count && !s->warm; i++)
      unlink(s->good.data[i].path);
   inject_begin(plan);
   workload_report report = workload_run_alone(s->workload, NUMBER);
   inject_outcome outcome = inject_end();

   if (outcome.leaked)
      workload_problem(&report, "it leaked %s", outcome.leaked);
   if (outcome.fault)
      workload_problem(&report, "the simulator said: %s", outcome.fault);
   if (report.refused && !plan.call)
      workload_problem(&report, "it was refused for no reason");
   check_cache(s->folder, s->good, &report);
   if (report.problem.kind != UTIL_OK) {
      printf("call %u%s, %s cache: %s (%s)\n", plan.call, plan.lasting ? " and later" : "",
             s->warm ? "warm" : "cold", report.problem.message, report.refusal.message);
   }
   s->trials += plan.call != 0;
   s->refusals += report.refused;
   s->failures += report.problem.kind != UTIL_OK;
   return outcome.calls;
}

static void
fail_in_turn(sweep *s, inject_plan plan)
{
   uint32_t calls = run_trial(s, plan);
   uint32_t stride = (uint32_t)MAX2(sim_setting("FAULT_STRIDE", 1), 1);
   uint32_t only = (uint32_t)sim_setting("FAULT_CALL", 0);
   EXPECT(calls > 0);
   for (plan.call = only ? only : DIV_ROUND_UP(MIN2(stride, calls), 2); plan.call <= calls;
        plan.call += only ? calls : stride)
      run_trial(s, plan);
}

static void
test_faults(const workload *w, inject_kind kind)
{
   sweep s = {w, test_folder_create()};
   setenv("TEPUI_CACHE", "1", true);
   setenv("TEPUI_CACHE_DIR", s.folder, true);
   w->prepare();
   EXPECT_STRING(workload_run_alone(w, NUMBER).problem.message, "");
   s.good = read_cache(s.folder);
   EXPECT_EQ(s.good.count > 0, w != &workload_api);

   fail_in_turn(&s, (inject_plan){kind, .error = ENOMEM});
   if (kind != INJECT_ARENA)
      fail_in_turn(&s, (inject_plan){kind, .error = EIO, .lasting = true});
   if (kind != INJECT_KERNEL && s.good.count) {
      run_trial(&s, (inject_plan){kind});
      s.warm = true;
      fail_in_turn(&s, (inject_plan){kind});
   }
   test_folder_remove(s.folder);
   printf("%u faults, of which %u were reported\n", s.trials, s.refusals);
   EXPECT_EQ(s.failures, 0);
}

#define FAULT_TEST(api, name, kind)                                                                \
   TEST(faults, api##_##name)                                                                      \
   {                                                                                               \
      test_faults(&workload_##api, kind);                                                          \
   }

FAULT_TEST(api, memory, INJECT_MEMORY)
FAULT_TEST(api, arena, INJECT_ARENA)
FAULT_TEST(vulkan, memory, INJECT_MEMORY)
FAULT_TEST(vulkan, arena, INJECT_ARENA)
FAULT_TEST(vulkan, kernel, INJECT_KERNEL)
FAULT_TEST(gles, memory, INJECT_MEMORY)
FAULT_TEST(gles, arena, INJECT_ARENA)
FAULT_TEST(gles, kernel, INJECT_KERNEL)
