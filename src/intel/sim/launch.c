/* Starts hardware threads and takes them in turns. */
#include "intel/sim/launch.h"

#include <stdlib.h>
#include <sys/mman.h>

#define SLICE 4096 /* instructions that a thread runs before the next has its turn */

intelsim_engine *
intelsim_engine_create(void)
{
   intelsim_engine *engine = calloc(1, sizeof(*engine));
   if (engine)
      engine->budget = sim_instruction_budget();
   return engine;
}

void
intelsim_engine_destroy(intelsim_engine *engine)
{
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (engine->groups[i])
         munmap(engine->groups[i], sizeof(eu_group));
   }
   if (engine->renderer)
      sim_renderer_destroy(engine->renderer);
   free(engine);
}

eu_launch
intelsim_new_launch(intelsim_streamer *s, intelsim_stage stage)
{
   return (eu_launch){
      .stage = stage,
      .dg2 = s->dg2,
      .errata = s->errata,
      .vm = s->vm,
      .pool = s->device->pool,
      .debugger = s->device->debugger,
      .heaps = s->state->heaps,
      .serial = ++s->engine->launches,
      .budget = s->engine->budget,
      .thread_count = 1,
   };
}

eu_group *
intelsim_begin_group(intelsim_engine *engine, unsigned worker, const eu_launch *launch)
{
   if (!engine->groups[worker])
      engine->groups[worker] = sim_workspace_create(sizeof(eu_group));
   eu_group *group = engine->groups[worker];
   if (!group)
      return NULL;

   if (group->launch.serial != launch->serial) {
      group->launch = *launch;
      group->recent[0] = group->recent[1] = (sim_mapping){0};
   }
   group->worker = worker;
   group->has_turn = false;
   group->executed = 0;
   group->watch =
      sim_watch_begin(launch->debugger, worker, launch->heaps.instruction.base + launch->entry,
                      launch->serial, group->id);
   group->statistics.threads += launch->thread_count;
   return group;
}

/* On tgl a thread gets the address of its scratch memory; on dg2, that of a surface state. */
static void
write_header(eu_thread *thread)
{
   const eu_launch *launch = &thread->group->launch;
   uint8_t *r0 = eu_register(thread, 0);
   uint32_t scratch = (launch->scratch & ~0x3ffu) + thread->slot * eu_scratch_size(launch);
   eu_set_dword(r0, 3, launch->samplers | (launch->dg2 ? 0 : launch->scratch & 15));
   eu_set_dword(r0, 4, launch->binding_table);
   eu_set_dword(r0, 5, scratch | (thread->slot & 0x3ff));
}

VECTORISED static void
poison_registers(eu_thread *thread)
{
   eu_fill(eu_register(thread, 1), (size_t)(REG_CHANNEL_ENABLE - 1) * REG_SIZE, POISON_REGISTER);
   for (size_t i = 0; i < ARRAY_SIZE(thread->accumulators); i++)
      thread->accumulators[i] = POISON_REGISTER;
}

eu_thread *
intelsim_start_thread(eu_group *group, unsigned index, uint32_t channels)
{
   eu_thread *thread = &group->threads[index];
   memset(thread, 0, offsetof(eu_thread, parked));
   thread->group = group;
   thread->index = index;
   thread->slot = group->worker * group->launch.thread_count + index;
   thread->next_ip = group->launch.entry;
   thread->active = channels;
   intelsim_reset_scoreboard(&thread->scoreboard);

   memset(eu_register(thread, 0), 0, REG_SIZE);
   poison_registers(thread);
   memset(eu_register(thread, REG_CHANNEL_ENABLE), 0,
          (size_t)(REG_COUNT - REG_CHANNEL_ENABLE) * REG_SIZE);
   eu_set_dword(eu_register(thread, REG_CONTROL), 0, group->launch.control);
   eu_set_dword(eu_register(thread, REG_STATE), STATE_DISPATCH_MASK, channels);
   eu_set_dword(eu_register(thread, REG_STATE), STATE_VECTOR_MASK, channels);
   write_header(thread);
   return thread;
}

/* Called when no thread can run. A barrier counts every thread, even one that has ended. */
static bool
release_barrier(eu_group *group)
{
   eu_thread *waiting = NULL;
   bool complete = true;
   if (group->watch)
      sim_watch_settle(group->watch);
   for (unsigned i = 0; i < group->launch.thread_count; i++) {
      eu_thread *thread = &group->threads[i];
      complete &= thread->signalled_barrier;
      thread->signalled_barrier = false;
      if (thread->state == THREAD_AT_BARRIER) {
         thread->state = THREAD_RUNNING;
         waiting = thread;
      }
   }
   if (waiting && !complete)
      intelsim_fault(waiting, "hang: waits at a barrier for a thread that has ended");
   return waiting;
}

static void
run_threads(eu_group *group)
{
   for (bool running = true; running;) {
      running = false;
      for (unsigned i = 0; i < group->launch.thread_count; i++) {
         intelsim_run_thread(&group->threads[i], SLICE);
         running |= group->threads[i].state == THREAD_RUNNING;
      }
      if (!running)
         running = release_barrier(group);
      else if (group->launch.stage != STAGE_VERTEX)
         running = !sim_pool_abandoned(group->launch.pool, group->worker);
   }
}

bool
intelsim_run_group(eu_group *group)
{
   if (setjmp(group->on_fault))
      return false;
   run_threads(group);
   return true;
}

static void
collect_statistics(intelsim_statistics *total, intelsim_statistics *part)
{
   total->threads += part->threads;
   for (unsigned unit = 0; unit < INTELSIM_UNIT_COUNT; unit++)
      total->instructions[unit] += part->instructions[unit];
   *part = (intelsim_statistics){0};
}

void
intelsim_end_launch(intelsim_streamer *s, int failed)
{
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (s->engine->groups[i])
         collect_statistics(&s->statistics, &s->engine->groups[i]->statistics);
   }
   if (failed < 0)
      return;
   if (!s->engine->groups[failed])
      intelsim_refuse(s, "the host is out of memory");
   memcpy(s->fault, s->engine->groups[failed]->fault, sizeof(s->fault));
   longjmp(s->on_fault, 1);
}
