/* Small applications that check their own results, on the GPU that TEPUI_SIM names. They go on
 * after an error as far as their API allows, and release all that they made.
 */
#pragma once

#include "util/error.h"

typedef struct workload_report {
   bool refused;       /* the API reported an error */
   util_error refusal; /* the first one */
   util_error problem; /* what no failure of the host excuses */
} workload_report;

typedef struct workload {
   /* Called once, in a test's job and before any fault. */
   void (*prepare)(void);
   /* Returns what threads share, or NULL after a refusal. One is open at a time. */
   void *(*open)(workload_report *report);
   /* Each number gives shaders and results of its own. It is below 256. */
   void (*run)(void *shared, uint32_t number, workload_report *report);
   void (*close)(void *shared);
} workload;

extern const workload workload_api, workload_vulkan, workload_gles;

/* Also ends a lasting fault, as an application would by freeing memory. */
void workload_refused(workload_report *report, const char *call, int code);
void workload_problem(workload_report *report, const char *format, ...) PRINTFLIKE(2, 3);

/* Opens, runs and closes. */
workload_report workload_run_alone(const workload *w, uint32_t number);
