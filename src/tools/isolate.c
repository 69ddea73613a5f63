#include "tools/isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void *
isolate_share(size_t size)
{
   void *memory =
      mmap(NULL, MAX2(size, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   if (memory == MAP_FAILED)
      util_job_fail(cli_arena()->job, UTIL_ERROR_MEMORY, "out of memory");
   return memory;
}

cli_status
isolate_run(cli_status (*work)(void *data), void *data, const char **death)
{
   signal(SIGCHLD, SIG_DFL);
   fflush(stdout);
   pid_t child = fork();
   if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      exit(cli_finish(work(data)));
   }

   int status;
   if (child < 0 || waitpid(child, &status, 0) < 0)
      util_job_fail(cli_arena()->job, UTIL_ERROR_SYSTEM, "cannot start a process: %s",
                    strerror(errno));
   /* Nobody is reading any more. */
   if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
      exit(CLI_FAILURE);

   *death = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : NULL;
   return *death ? CLI_FAILURE : (cli_status)WEXITSTATUS(status);
}
