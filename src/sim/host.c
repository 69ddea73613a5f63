#include "sim/host.h"

#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "util/clock.h"

void
sim_report(const char *format, ...)
{
   char line[2 * SIM_MESSAGE_SIZE];
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(line, sizeof(line), format, arguments);
   va_end(arguments);
   fprintf(stderr, "tepui sim: %s\n", line);
}

uint64_t
sim_setting(const char *name, uint64_t fallback)
{
   const char *text = getenv(name);
   if (!text || !*text)
      return fallback;

   char *end;
   errno = 0;
   uint64_t value = strtoull(text, &end, 10);
   if (errno || *end || !isdigit((unsigned char)*text)) {
      sim_report("ignoring %s=%s: it is not a number", name, text);
      return fallback;
   }
   return value;
}

int64_t
sim_now_ns(void)
{
   return (int64_t)util_now_ns();
}

bool
sim_start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
   sigset_t blocked, old;
   sigfillset(&blocked);
   sigdelset(&blocked, SIGSEGV);
   sigdelset(&blocked, SIGBUS);
   pthread_sigmask(SIG_SETMASK, &blocked, &old);
   int error = pthread_create(thread, NULL, body, argument);
   pthread_sigmask(SIG_SETMASK, &old, NULL);
   return !error;
}

/* A workspace is large and mostly never touched, so it comes straight from the kernel. */
void *
sim_workspace_create(size_t size)
{
   fesetenv(FE_DFL_ENV);
   void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   return memory == MAP_FAILED ? NULL : memory;
}
