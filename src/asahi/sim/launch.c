/* Starts the waves of each workgroup and lets them take turns. */
#include <stdio.h>
#include <sys/mman.h>

#include "asahi/sim/wave.h"

#define SLICE 1024

typedef struct grid {
   agxsim_submission *submission;
   agxsim_launch *launch;
   agxsim_role role;
} grid;

agxsim_group *
agxsim_claim_worker(const agxsim_submission *submission, unsigned worker)
{
   agxsim_group **place = &submission->engine->groups[worker];
   if (!*place)
      *place = sim_workspace_create(sizeof(**place));
   agxsim_group *group = *place;
   if (group) {
      group->submission = submission;
      group->worker = worker;
      group->has_turn = false;
      group->last_read = group->last_written = (sim_mapping){0};
   }
   return group;
}

agxsim_wave *
agxsim_start_alone(agxsim_group *group, agxsim_launch *launch, unsigned lanes)
{
   group->launch = launch;
   group->executed = 0;
   group->wave_count = 1;
   group->statistics.waves++;
   agxsim_wave_start(group->waves, group, AGXSIM_MAIN, 0, lanes);
   return group->waves;
}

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

   group->launch = launch;
   group->executed = 0;
   group->wave_count = DIV_ROUND_UP(threads, LANES);
   if (g->role == AGXSIM_MAIN) {
      group->statistics.waves += group->wave_count;
      agxsim_poison(group->local, launch->local_size / 2, AGXSIM_POISON_LOCAL);
   }
   for (unsigned i = 0; i < group->wave_count; i++)
      agxsim_wave_start(&group->waves[i], group, g->role, i, MIN2(threads - i * LANES, LANES));
}

/* A barrier waits only for waves that have not ended. */
static void
take_turns(agxsim_group *group)
{
   for (;;) {
      bool running = false, waiting = false;
      for (unsigned i = 0; i < group->wave_count; i++) {
         agxsim_wave_run(&group->waves[i], SLICE);
         running |= group->waves[i].state == WAVE_RUNNING;
         waiting |= group->waves[i].state == WAVE_WAITING;
      }
      if (!running && group->watch)
         sim_watch_settle(group->watch);
      bool may_abandon = group->launch->stage == AGXSIM_COMPUTE;
      if (running ? may_abandon && sim_pool_abandoned(group->submission->pool, group->worker)
                  : !waiting)
         return;
      for (unsigned i = 0; !running && i < group->wave_count; i++) {
         if (group->waves[i].state == WAVE_WAITING)
            group->waves[i].state = WAVE_RUNNING;
      }
   }
}

/* Dispatches, and the two stages of each draw, get numbers of their own. */
static sim_watch *
begin_watch(const agxsim_group *group)
{
   const agxsim_submission *submission = group->submission;
   agxsim_stage stage = group->launch->stage;
   if (!submission->debugger || group->waves[0].role != AGXSIM_MAIN || stage > AGXSIM_FRAGMENT)
      return NULL;
   uint64_t number = stage == AGXSIM_COMPUTE ? submission->engine->launches : group->draw->number;
   return sim_watch_begin(submission->debugger, group->worker,
                          group->launch->programs[AGXSIM_MAIN].entry,
                          number * AGXSIM_STAGE_COUNT + stage, group->id);
}

bool
agxsim_run_waves(agxsim_group *group)
{
   const bool has_stack = group->waves[0].role == AGXSIM_MAIN ? group->launch->stack_class
                                                              : group->launch->preshader_has_stack;
   group->watch = begin_watch(group);
   if (setjmp(group->on_fault))
      return false;
   if (has_stack)
      agxsim_allocate_stacks(group);
   take_turns(group);
   if (has_stack)
      agxsim_free_stacks(group);
   return true;
}

static bool
run_group(void *context, unsigned worker, uint64_t index)
{
   const grid *g = context;
   agxsim_group *group = agxsim_claim_worker(g->submission, worker);
   if (!group)
      return false;
   start_group(g, group, index);
   return agxsim_run_waves(group);
}

void
agxsim_collect_statistics(agxsim_submission *submission)
{
   agxsim_statistics *total = &submission->statistics;
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (!submission->engine->groups[i])
         continue;
      agxsim_statistics *part = &submission->engine->groups[i]->statistics;
      total->waves += part->waves;
      total->partial_renders += part->partial_renders;
      for (unsigned unit = 0; unit < AGXSIM_UNIT_COUNT; unit++)
         total->instructions[unit] += part->instructions[unit];
      *part = (agxsim_statistics){0};
   }
}

static bool
run_grid(agxsim_submission *submission, agxsim_launch *launch, agxsim_role role, uint64_t count)
{
   /* The helper program keeps its books by core, so each worker must then be a core of its own. */
   unsigned workers = launch->stack_class ? AGXSIM_CORES : SIM_MAX_WORKERS;
   grid g = {submission, launch, role};
   int failed = sim_pool_run(submission->pool, workers, count, run_group, &g);

   agxsim_group **groups = submission->engine->groups;
   agxsim_collect_statistics(submission);
   if (failed >= 0) {
      snprintf(submission->fault, sizeof(submission->fault), "%s",
               groups[failed] ? groups[failed]->fault : "the host is out of memory");
   }
   return failed < 0;
}

bool
agxsim_run_preshader(agxsim_submission *submission, agxsim_launch *launch)
{
   return !launch->programs[AGXSIM_PRESHADER].entry ||
          run_grid(submission, launch, AGXSIM_PRESHADER, 1);
}

bool
agxsim_run_launch(agxsim_submission *submission, agxsim_launch *launch)
{
   uint64_t count = (uint64_t)launch->groups[0] * launch->groups[1] * launch->groups[2];
   submission->statistics.dispatches++;
   submission->engine->launches++;
   return !count || (agxsim_run_preshader(submission, launch) &&
                     run_grid(submission, launch, AGXSIM_MAIN, count));
}

void
agxsim_engine_finish(agxsim_engine *engine)
{
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (engine->groups[i])
         munmap(engine->groups[i], sizeof(*engine->groups[i]));
   }
   if (engine->renderer)
      sim_renderer_destroy(engine->renderer);
}
