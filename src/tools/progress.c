#include "tools/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "util/clock.h"

#define QUIET_SECONDS 1.0
#define TERMINAL_SECONDS 0.2
#define LOG_SECONDS 5.0

static double
now(void)
{
   return (double)util_now_ns() / 1e9;
}

progress
progress_start(const char *noun, uint32_t total)
{
   return (progress){
      .noun = noun,
      .total = total,
      .next_time = now() + QUIET_SECONDS,
      .terminal = isatty(STDERR_FILENO),
   };
}

void
progress_step(progress *p)
{
   p->done++;
   double time = now();
   if (time < p->next_time)
      return;

   p->next_time = time + (p->terminal ? TERMINAL_SECONDS : LOG_SECONDS);
   p->line_open = p->terminal;
   fprintf(stderr, "tepui: %u of %u %s%c", p->done, p->total, p->noun, p->terminal ? '\r' : '\n');
}

void
progress_clear(progress *p)
{
   if (p->line_open)
      fputs("\033[K", stderr);
   p->line_open = false;
}
