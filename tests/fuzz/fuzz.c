#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

util_job *
fuzz_job(void)
{
   static util_job *job;
   if (!job)
      job = util_job_create();
   FUZZ_EXPECT(job);
   util_job_reset(job);
   return job;
}

const char *
fuzz_file(unsigned slot, const void *data, size_t size)
{
   static struct {
      int fd;
      char path[32];
   } files[2];
   if (!files[slot].path[0]) {
      files[slot].fd = memfd_create("input", MFD_CLOEXEC);
      snprintf(files[slot].path, sizeof(files[slot].path), "/proc/self/fd/%d", files[slot].fd);
   }
   FUZZ_EXPECT(pwrite(files[slot].fd, data, size, 0) == (ssize_t)size);
   FUZZ_EXPECT(ftruncate(files[slot].fd, (off_t)size) == 0);
   return files[slot].path;
}

/* By descriptor, because a harness may have silenced the stream. */
void
fuzz_fail(const char *format, ...)
{
   util_error error;
   va_list args;
   va_start(args, format);
   util_error_vset(&error, UTIL_ERROR_INTERNAL, format, args);
   va_end(args);
   dprintf(STDERR_FILENO, "FINDING: %s\n", error.message);
   abort();
}

bool
fuzz_try(util_job *job, void (*work)(util_job *job, void *data), void *data)
{
   if (util_job_run(job, work, data))
      return true;
   if (job->error.kind != UTIL_ERROR_INVALID && job->error.kind != UTIL_ERROR_UNSUPPORTED)
      fuzz_fail("%s", job->error.message);
   FUZZ_EXPECT(job->error.message[0]);
   return false;
}
