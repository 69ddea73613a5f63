/* What dispatches and draws share: the workers' workspaces, and starting and running threads. */
#pragma once

#include "intel/sim/thread.h"
#include "sim/gfx/draw.h"

struct intelsim_engine {
   eu_group *groups[SIM_MAX_WORKERS];
   uint64_t budget, launches;
   sim_renderer *renderer; /* made by the first draw */
};

/* Fills in what comes from the context rather than from a shader's own state. */
eu_launch intelsim_new_launch(intelsim_streamer *streamer, intelsim_stage stage);

/* The worker's workspace, ready for a launch; NULL if the host is out of memory. */
eu_group *intelsim_begin_group(intelsim_engine *engine, unsigned worker, const eu_launch *launch);
/* Poisons the registers, and writes the part of r0 that all stages have. */
eu_thread *intelsim_start_thread(eu_group *group, unsigned index, uint32_t channels);
/* Runs the group's threads to their ends. Returns false after a fault. */
bool intelsim_run_group(eu_group *group);

/* Adds the workers' counts to the streamer's. If a worker has failed, does not return. */
void intelsim_end_launch(intelsim_streamer *streamer, int failed_worker);
