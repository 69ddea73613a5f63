/* What a script leaves in its buffers and its framebuffer, to compare between devices. */
#pragma once

#include "tools/run/session.h"

typedef struct run_results {
   const char *device; /* NULL while there are none */
   uint8_t *bytes;     /* each storage buffer and then the pixels; from malloc */
   size_t size;
} run_results;

/* Keeps the first results that it is given. For later ones it returns how they differ from those
 * where no probe looks, in the session's job; or NULL.
 */
const char *run_results_compare(run_results *first, const run_session *session, const char *device);
void run_results_clear(run_results *results);

bool run_has_probes(const script *s);
