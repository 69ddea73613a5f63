/* What starting a wave takes in every stage: a workspace, fresh registers and a guard for faults.
 */
#pragma once

#include "amd/sim/wave.h"
#include "sim/gfx/draw.h"

#define AMDSIM_SLICE 20000 /* instructions that a wave runs before another gets its turn */

struct amdsim_engine {
   uint64_t budget;
   uint64_t launches; /* numbers each dispatch, and each stage of each draw */
   amdsim_group *groups[SIM_MAX_WORKERS];
   sim_renderer *renderer;
};

/* Fills in what the submission and the stage's resource words decide. */
void amdsim_launch_init(amdsim_launch *launch, const amdsim_submission *submission,
                        amdsim_stage stage, unsigned wave_size, uint32_t rsrc1);

/* NULL if the host is out of memory. The second also makes it ready for a new workgroup. */
amdsim_group *amdsim_get_workspace(amdsim_engine *engine, unsigned worker);
amdsim_group *amdsim_begin_group(amdsim_engine *engine, unsigned worker,
                                 const amdsim_launch *launch);

/* Poisons the registers and loads the user SGPRs. `slot` is its place in the scratch ring. */
amdsim_wave *amdsim_start_wave(amdsim_group *group, unsigned index, unsigned slot, uint64_t lanes);

/* Runs the only wave of a vertex or pixel group to its end. Returns false after a fault. */
bool amdsim_run_lone_wave(amdsim_group *group);

/* Moves what the workers have counted to the submission. */
void amdsim_collect_statistics(amdsim_submission *submission);

static inline void
amdsim_fill(uint32_t *words, size_t count, uint32_t value)
{
   for (size_t i = 0; i < count; i++)
      words[i] = value;
}
