/* How a simulator's reports and profiles get here: through a file without a name, which a variable
 * of the environment leads it to.
 */
#pragma once

#include "util/job.h"

typedef struct run_channel {
   int fd;
   bool is_open;
} run_channel;

/* Before the driver opens its device. Both fail through the job. */
void run_channel_open(util_job *job, run_channel *channel, const char *variable);
/* All that has been written since the last call, in the job's arena. */
char *run_channel_take(util_job *job, const run_channel *channel);
