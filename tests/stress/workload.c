#include "stress/workload.h"

#include "stress/inject.h"

void
workload_refused(workload_report *report, const char *call, int code)
{
   if (!report->refused)
      util_error_set(&report->refusal, UTIL_ERROR_SYSTEM, "%s gave %d", call, code);
   report->refused = true;
   inject_relent();
}

void
workload_problem(workload_report *report, const char *format, ...)
{
   va_list args;
   va_start(args, format);
   if (report->problem.kind == UTIL_OK)
      util_error_vset(&report->problem, UTIL_ERROR_INTERNAL, format, args);
   va_end(args);
}

workload_report
workload_run_alone(const workload *w, uint32_t number)
{
   workload_report report = {0};
   void *shared = w->open(&report);
   if (shared) {
      w->run(shared, number, &report);
      w->close(shared);
   }
   return report;
}
