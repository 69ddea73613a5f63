/* Random shaders through the spiller and the allocator, judged by the checker.
 * TEPUI_MIR_SEEDS sets how many; a failure prints the shader.
 */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/mir/mir_allocate.h"
#include "compiler/mir/mir_check.h"
#include "compiler/mir/mir_print.h"
#include "harness/test.h"
#include "random_shader.h"

typedef struct trial {
   const test_target *target;
   bool spill;
   uint32_t seed;
   mir_shader *shader;
   uint32_t num_split, num_spilled;
} trial;

static unsigned
choose_limit(const trial *t, mir_liveness *live, unsigned file, util_random *random)
{
   const mir_file *desc = &t->target->mir.files[file];
   unsigned limit = mir_demand(live, file);
   if (t->spill && util_random_below(random, 4)) {
      unsigned least = mir_least_demand(live, file);
      limit = least + util_random_below(random, util_random_below(random, limit - least + 1) + 1);
   }
   return MIN2((unsigned)util_align(limit, desc->max_alignment), desc->num_regs);
}

static void
schedule(mir_liveness *live, util_job *job, unsigned spare)
{
   unsigned limits[MIR_MAX_FILES];
   for (unsigned file = 0; file < MIR_MAX_FILES; file++)
      limits[file] = mir_demand(live, file) + spare;
   mir_schedule(live, limits, test_describe);
   for (unsigned file = 0; file < MIR_MAX_FILES; file++) {
      if (mir_demand(live, file) > limits[file])
         util_job_fail(job, UTIL_ERROR_INTERNAL, "scheduling overfilled file %u", file);
   }
}

static void
run_trial(util_job *job, void *data)
{
   trial *t = data;
   util_random random = {t->seed};
   mir_shader *shader = t->shader = test_random_shader(job, t->target, &random);
   const mir_snapshot *before = mir_take_snapshot(shader);
   mir_liveness *live = mir_analyze_liveness(shader);
   if (t->seed % 2)
      schedule(live, job, t->seed % 3 * 4);

   unsigned limits[MIR_MAX_FILES] = {0}, num_files = t->target->mir.num_files, spills = 0;
   bool fits[MIR_MAX_FILES] = {0};
   for (unsigned i = 0; i < num_files; i++) {
      unsigned file = (i + t->seed) % num_files;
      limits[file] = choose_limit(t, live, file, &random);
      fits[file] = mir_demand(live, file) <= limits[file];
      mir_spill(live, file, limits[file]);
   }
   mir_assign(live, limits);
   mir_check_allocation(before, shader);

   for (unsigned file = 0; file < num_files; file++) {
      if (shader->files[file].high_water > limits[file] ||
          (fits[file] && shader->files[file].spills))
         util_job_fail(job, UTIL_ERROR_INTERNAL, "file %u took more than it needs", file);
      spills += shader->files[file].spills;
   }
   t->num_split += shader->splits > 0;
   t->num_spilled += spills > 0;
}

static void
fuzz(const test_target *target, bool spill)
{
   const char *setting = getenv("TEPUI_MIR_SEEDS");
   uint32_t count = setting ? (uint32_t)strtoul(setting, NULL, 10) : 1000;
   util_job *job = test_job();
   trial t = {target, spill};

   for (t.seed = 0; t.seed < count; t.seed++) {
      util_arena_restore(&job->arena, (util_arena_mark){0});
      util_arena_restore(&job->scratch, (util_arena_mark){0});
      if (!util_job_run(job, run_trial, &t)) {
         util_text text = util_text_create(&job->arena);
         mir_print(t.shader, &text);
         (void)fputs(util_text_string(&text), stderr);
         FAIL("seed %u: %s", t.seed, job->error.message);
      }
   }
   /* Or the shaders are too easy to prove anything. */
   EXPECT(t.num_split > count / 5);
   EXPECT(!spill || t.num_spilled > count / 3);
}

TEST(fuzz, amd_like_at_exactly_its_demand)
{
   fuzz(&test_amd_like, false);
}

TEST(fuzz, intel_like_at_exactly_its_demand)
{
   fuzz(&test_intel_like, false);
}

TEST(fuzz, agx_like_at_exactly_its_demand)
{
   fuzz(&test_agx_like, false);
}

TEST(fuzz, amd_like_with_spills)
{
   fuzz(&test_amd_like, true);
}

TEST(fuzz, intel_like_with_spills)
{
   fuzz(&test_intel_like, true);
}

TEST(fuzz, agx_like_with_spills)
{
   fuzz(&test_agx_like, true);
}
