/* Progress of a long run, on stderr. A short run prints nothing. Callers take turns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
   const char *noun;
   uint32_t done, total;
   double next_time;
   bool terminal, line_open;
} progress;

progress progress_start(const char *noun, uint32_t total);
void progress_step(progress *p);

/* Makes way for another message. */
void progress_clear(progress *p);
