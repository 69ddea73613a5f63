#include "tools/run/runner.h"

#include <stdio.h>

#include "tools/run/session.h"

typedef struct attempt {
   runner *runner;
   const char *path;
   run_session session;
} attempt;

static void
check_entry_points(const run_session *s)
{
   const char *checked = NULL;
   for (uint32_t i = 0; i < s->script->commands.count; i++) {
      const script_command *command = &s->script->commands.data[i];
      if (command->op != SCRIPT_DISPATCH || command->entry_point == checked)
         continue;
      checked = command->entry_point;
      if (!run_spirv_has_entry_point(s->compute_spirv, checked)) {
         util_job_fail(s->job, UTIL_ERROR_INVALID,
                       "line %u: no compute shader has the entry point '%.80s'", command->line,
                       checked);
      }
   }
}

static void
run_script(util_job *job, void *data)
{
   attempt *a = data;
   run_session *session = &a->session;
   run_gpu *gpu = &a->runner->gpu;

   session->script = script_read(job, a->path);
   run_check_requirement_names(job, session->script);
   if (session->script->first_drawing_line) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "line %u: 'tepui run' cannot draw",
                    session->script->first_drawing_line);
   }
   session->compute_spirv =
      run_build_spirv(job, a->runner->context, session->script, SHADER_STAGE_COMPUTE);
   check_entry_points(session);

   if (!gpu->instance) {
      run_gpu_open(job, gpu);
      if (a->runner->verbose)
         fprintf(stderr, "tepui: running on %s\n", gpu->properties.deviceName);
   }
   run_session_create(session);
   if (session->compute_module && !session->script->commands.count)
      run_session_compute_pipeline(session, "main");
   run_session_execute(session);
}

runner_verdict
runner_run(runner *r, const char *path, const char **reason)
{
   util_job_reset(r->job);
   attempt a = {.runner = r, .path = path, .session = {.job = r->job, .gpu = &r->gpu}};
   bool passed = util_job_run(r->job, run_script, &a);
   run_session_destroy(&a.session);

   *reason = r->job->error.message;
   if (passed)
      return RUNNER_PASS;

   /* A lost device can take its physical device with it. */
   if (r->job->error.kind == UTIL_ERROR_SYSTEM || !r->gpu.physical)
      run_gpu_close(&r->gpu);
   return r->job->error.kind == UTIL_ERROR_UNSUPPORTED ? RUNNER_SKIP : RUNNER_FAIL;
}

void
runner_finish(runner *r)
{
   run_gpu_close(&r->gpu);
}
