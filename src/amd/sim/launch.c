#include "amd/sim/launch.h"

#include <stdlib.h>
#include <sys/mman.h>

amdsim_engine *
amdsim_engine_create(void)
{
   amdsim_engine *engine = calloc(1, sizeof(*engine));
   if (engine)
      engine->budget = sim_instruction_budget();
   return engine;
}

void
amdsim_engine_destroy(amdsim_engine *engine)
{
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (engine->groups[i])
         munmap(engine->groups[i], sizeof(amdsim_group));
   }
   if (engine->renderer)
      sim_renderer_destroy(engine->renderer);
   free(engine);
}

void
amdsim_launch_init(amdsim_launch *launch, const amdsim_submission *submission, amdsim_stage stage,
                   unsigned wave_size, uint32_t rsrc1)
{
   unsigned vgprs = (sim_bits(rsrc1, 0, 6) + 1) * (wave_size == 32 ? 8 : 4);
   *launch = (amdsim_launch){
      .number = ++submission->engine->launches,
      .vm = submission->vm,
      .pool = submission->device->pool,
      .debugger = submission->device->debugger,
      .budget = submission->engine->budget,
      .stage = stage,
      .wave_size = wave_size,
      .private_vgprs = vgprs,
      .vgprs = vgprs,
      .mode = sim_bits(rsrc1, 12, 8) | sim_bits(rsrc1, 21, 1) << MODE_DX10_CLAMP |
              sim_bits(rsrc1, 23, 1) << MODE_IEEE,
   };
}

amdsim_group *
amdsim_get_workspace(amdsim_engine *engine, unsigned worker)
{
   if (!engine->groups[worker])
      engine->groups[worker] = sim_workspace_create(sizeof(amdsim_group));
   return engine->groups[worker];
}

amdsim_group *
amdsim_begin_group(amdsim_engine *engine, unsigned worker, const amdsim_launch *launch)
{
   amdsim_group *group = amdsim_get_workspace(engine, worker);
   if (!group)
      return NULL;

   if (group->launch.number != launch->number) {
      group->launch = *launch;
      group->code = group->last_read = group->last_written = (sim_mapping){0};
   }
   group->worker = worker;
   group->wave_count = 1;
   group->has_turn = launch->stage == STAGE_VERTEX; /* which runs on one thread */
   group->executed = group->scratch_ring = 0;
   group->watch =
      sim_watch_begin(launch->debugger, worker, launch->entry, launch->number, group->id);
   return group;
}

VECTORISED static void
poison_registers(amdsim_wave *wave, unsigned vgprs)
{
   amdsim_fill(wave->sgprs, REG_SCALAR_END, POISON_SGPR);
   for (unsigned vgpr = 0; vgpr < vgprs; vgpr++) {
      for (unsigned half = 0; half < amdsim_halves(wave); half++)
         amdsim_fill(wave->vgprs[vgpr][half], ROW_LANES, POISON_VGPR);
   }
}

amdsim_wave *
amdsim_start_wave(amdsim_group *group, unsigned index, unsigned slot, uint64_t lanes)
{
   const amdsim_launch *launch = &group->launch;
   amdsim_wave *wave = &group->waves[index];
   wave->group = group;
   wave->index = index;
   wave->size = launch->wave_size;
   wave->state = WAVE_RUNNING;
   wave->next_pc = launch->entry;
   wave->scc = true;
   wave->mode = launch->mode;

   wave->flat_scratch[0] = wave->flat_scratch[1] = POISON_SGPR;
   wave->scratch_offset = slot * launch->scratch_size;
   wave->scratch_ready = false;
   wave->in_flight = (amdsim_register_set){0};
   wave->vmem_loads.count = wave->lds_accesses.count = wave->export_count = 0;

   poison_registers(wave, launch->vgprs);
   memcpy(wave->sgprs, launch->user_data, launch->user_sgprs * sizeof(uint32_t));
   wave->sgprs[REG_EXEC] = (uint32_t)lanes;
   wave->sgprs[REG_EXEC + 1] = (uint32_t)(lanes >> 32);
   group->statistics.waves++;
   return wave;
}

bool
amdsim_run_lone_wave(amdsim_group *group)
{
   amdsim_wave *wave = &group->waves[0];
   memset(group->exports.channels, 0, sizeof(group->exports.channels));
   group->exports.done = group->exports.has_valid_mask = false;
   group->exports.targets = 0;
   if (setjmp(group->on_fault))
      return false;

   while (wave->state != WAVE_ENDED) {
      wave->state = WAVE_RUNNING;
      amdsim_wave_run(wave, AMDSIM_SLICE);
   }
   amdsim_check_exports(wave);
   return true;
}

void
amdsim_collect_statistics(amdsim_submission *submission)
{
   amdsim_statistics *total = &submission->statistics;
   for (unsigned i = 0; i < SIM_MAX_WORKERS; i++) {
      if (!submission->engine->groups[i])
         continue;
      amdsim_statistics *part = &submission->engine->groups[i]->statistics;
      total->waves += part->waves;
      total->invocations += part->invocations;
      total->pixels += part->pixels;
      for (unsigned unit = 0; unit < AMDSIM_UNIT_COUNT; unit++)
         total->instructions[unit] += part->instructions[unit];
      for (unsigned backend = 0; backend < AMDSIM_RENDER_BACKENDS; backend++)
         total->passed_samples[backend] += part->passed_samples[backend];
      *part = (amdsim_statistics){0};
   }
}
