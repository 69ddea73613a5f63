#include "tools/run/channel.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/cli.h"

void
run_channel_open(util_job *job, run_channel *channel, const char *variable)
{
   int fd = memfd_create(variable, MFD_CLOEXEC);
   char path[32];
   snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
   if (fd < 0 || access(path, W_OK))
      util_job_fail(job, UTIL_ERROR_SYSTEM, "cannot make a file for %s: %m", variable);
   *channel = (run_channel){fd, true};
   cli_set_variable(variable, path);
}

char *
run_channel_take(util_job *job, const run_channel *channel)
{
   off_t size = channel->is_open ? lseek(channel->fd, 0, SEEK_END) : 0;
   char *text = util_zalloc(&job->arena, (size_t)MAX2(size, 0) + 1);
   if (size &&
       (size < 0 || pread(channel->fd, text, (size_t)size, 0) != size || ftruncate(channel->fd, 0)))
      util_job_fail(job, UTIL_ERROR_SYSTEM, "cannot read what the simulator found: %m");
   return text;
}
