/* Starts the waves of each workgroup and lets them take turns. */
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

#include "asahi/sim/wave.h"

#define SLICE 1024

typedef struct grid {
   agxsim_submission *submission;
   agxsim_launch *launch;
   agxsim_role role;
} grid;

static void
start_group(const grid *g, agxsim_group *group, uint64_t index)
{
   agxsim_launch *launch = g->launch;
   unsigned threads = 1;
   for (unsigned axis = 0; axis < 3; axis++) {
      group->id[axis] = (uint32_t)(index % launch->groups[axis]);
      index /= launch->groups[axis];
      uint64_t left = launch->threads[axis] - (uint64_t)group->id[axis] * launch->group_size[axis];
      group->size[axis] = g->role == AGXSIM_MAIN ? MIN2(left, launch->group_size[axis]) : 1;
      threads *= group->size[axis];
   }

   group->submission = g->submission;
   group->launch = launch;
   group->has_turn = false;
   group->executed = 0;
   group->last_read = group->last_written = (sim_mapping){0};
   group->wave_count = DIV_ROUND_UP(threads, LANES);
   if (g->role == AGXSIM_MAIN)
      group->statistics.waves += group->wave_count;
   agxsim_poison(group->local, launch->local_size / 2, AGXSIM_POISON_LOCAL);
   for (unsigned i = 0; i < group->wave_count; i++)
      agxsim_wave_start(&group->waves[i], group, g->role, i, MIN2(threads - i * LANES, LANES));
}

/* A barrier waits only for waves that have not ended. */
static void
run_waves(agxsim_group *group)
{
   for (;;) {
      bool running = false, waiting = false;
      for (unsigned i = 0; i < group->wave_count; i++) {
         agxsim_wave_run(&group->waves[i], SLICE);
         running |= group->waves[i].state == WAVE_RUNNING;
         waiting |= group->waves[i].state == WAVE_WAITING;
      }
      if (running ? sim_pool_abandoned(group->submission->pool, group->worker) : !waiting)
         return;
      for (unsigned i = 0; !running && i < group->wave_count; i++) {
         if (group->waves[i].state == WAVE_WAITING)
            group->waves[i].state = WAVE_RUNNING;
      }
   }
}

static bool
run_guarded(agxsim_group *group, bool has_stack)
{
   if (setjmp(group->on_fault))
      return false;
   if (has_stack)
      agxsim_allocate_stacks(group);
   run_waves(group);
   if (has_stack)
      agxsim_free_stacks(group);
   return true;
}

static bool
run_group(void *context, unsigned worker, uint64_t index)
{
   const grid *g = context;
   agxsim_group **group = &g->submission->engine->groups[worker];
   if (!*group) {
      *group = calloc(1, sizeof(**group));
      if (!*group)
         return false;
      (*group)->worker = worker;
      /* The thread inherited whatever rounding and denormal mode the program had set. */
      fesetenv(FE_DFL_ENV);
   }
   start_group(g, *group, index);
   bool has_stack =
      g->role == AGXSIM_MAIN ? g->launch->stack_class : g->launch->preshader_has_stack;
   return run_guarded(*group, has_stack);
}

static void
collect_statistics(agxsim_statistics *total, agxsim_statistics *part)
{
   total->waves += part->waves;
   for (unsigned unit = 0; unit < AGXSIM_UNIT_COUNT; unit++)
      total->instructions[unit] += part->instructions[unit];
   *part = (agxsim_statistics){0};
}

static bool
run_grid(agxsim_submission *submission, agxsim_launch *launch, agxsim_role role, uint64_t count)
{
   /* The helper program keeps its books by core, so each worker must then be a core of its own. */
   unsigned workers = launch->stack_class ? AGXSIM_CORES : SIM_MAX_WORKERS;
   grid g = {submission, launch, role};
   int failed = sim_pool_run(submission->pool, workers, count, run_group, &g);

   agxsim_group **groups = submission->engine->groups;
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (groups[i])
         collect_statistics(&submission->statistics, &groups[i]->statistics);
   }
   if (failed >= 0) {
      snprintf(submission->fault, sizeof(submission->fault), "%s",
               groups[failed] ? groups[failed]->fault : "the host is out of memory");
   }
   return failed < 0;
}

bool
agxsim_run_launch(agxsim_submission *submission, agxsim_launch *launch)
{
   uint64_t count = (uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2];
   submission->statistics.dispatches++;
   submission->engine->launches++;
   if (!count)
      return true;
   if (launch->programs[AGXSIM_PRESHADER].entry &&
       !run_grid(submission, launch, AGXSIM_PRESHADER, 1))
      return false;
   return run_grid(submission, launch, AGXSIM_MAIN, count);
}

void
agxsim_engine_finish(agxsim_engine *engine)
{
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++)
      free(engine->groups[i]);
}
