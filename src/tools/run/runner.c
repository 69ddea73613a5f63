#include "tools/run/runner.h"

#include <stdio.h>

#include "tools/run/pixels.h"
#include "tools/run/session.h"

typedef struct attempt {
   runner *runner;
   const char *path;
   run_session session;
} attempt;

static void
check_entry_point(const run_session *s, shader_stage stage, const char *name, uint32_t line)
{
   if (!run_spirv_has_entry_point(s->spirv[stage], name)) {
      util_job_fail(s->job, UTIL_ERROR_INVALID, "line %u: no %s shader has the entry point '%.80s'",
                    line, script_stage_names[stage], name);
   }
}

static void
check_entry_points(const run_session *s)
{
   const char *checked = NULL;
   for (uint32_t i = 0; i < s->script->commands.count; i++) {
      const script_command *command = &s->script->commands.data[i];
      if (command->op != SCRIPT_DISPATCH || command->entry_point == checked)
         continue;
      checked = command->entry_point;
      check_entry_point(s, SHADER_STAGE_COMPUTE, checked, command->line);
   }
   for (uint32_t i = 0; i < s->script->pipelines.count; i++) {
      const script_pipeline *pipeline = &s->script->pipelines.data[i];
      for (shader_stage stage = SHADER_STAGE_VERTEX; stage <= SHADER_STAGE_FRAGMENT; stage++) {
         if (stage == SHADER_STAGE_VERTEX || s->spirv[stage].num_words)
            check_entry_point(s, stage, pipeline->entry_points[stage], pipeline->line);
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
   if (session->script->foreign_stage_line) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED,
                    "line %u: 'tepui run' has only vertex, fragment and compute shaders",
                    session->script->foreign_stage_line);
   }
   if (a->runner->image_path && !session->script->draws)
      util_job_fail(job, UTIL_ERROR_INVALID, "the script draws nothing to save as an image");
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
      session->spirv[stage] = run_build_spirv(job, a->runner->context, session->script, stage);
   check_entry_points(session);

   if (!gpu->instance) {
      run_gpu_open(job, gpu);
      if (a->runner->verbose)
         fprintf(stderr, "tepui: running on %s\n", gpu->properties.deviceName);
   }
   run_session_create(session);
   if (session->modules[SHADER_STAGE_COMPUTE] && !session->script->commands.count)
      run_session_compute_pipeline(session, "main");
   run_session_execute(session);
}

/* A picture is most wanted after a wrong probe, whose message then matters more than this one's. */
static bool
save_image(runner *r, const run_session *s, bool passed)
{
   util_error error;
   if (pixels_save_png(s->script, s->framebuffer.pixels.bytes, r->image_path, &error))
      return passed;
   if (passed)
      util_error_set(&r->job->error, UTIL_ERROR_INVALID, "%s: %s", r->image_path, error.message);
   return false;
}

runner_verdict
runner_run(runner *r, const char *path, const char **reason)
{
   util_job_reset(r->job);
   attempt a = {.runner = r, .path = path, .session = {.job = r->job, .gpu = &r->gpu}};
   bool passed = util_job_run(r->job, run_script, &a);
   if (r->image_path && a.session.framebuffer.has_pixels)
      passed = save_image(r, &a.session, passed);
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
