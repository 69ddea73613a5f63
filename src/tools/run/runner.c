#include "tools/run/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tools/cli.h"
#include "tools/run/pixels.h"
#include "tools/run/profile.h"

typedef struct attempt {
   runner *runner;
   const char *path;
   const run_device *device;
   run_gpu *gpu;
   run_outcome *outcome;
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

static bool
is_watched(const runner *r)
{
   return r->reports.is_open || r->profile.is_open;
}

/* Our driver reads both variables when an instance is made. */
static void
open_gpu(util_job *job, const attempt *a)
{
   const runner *r = a->runner;
   char size[16];
   snprintf(size, sizeof(size), "%u", a->device->subgroup_size);
   if (a->device->subgroup_size)
      cli_set_variable("TEPUI_SUBGROUP_SIZE", size);
   if (a->device->target)
      cli_set_variable("TEPUI_SIM", a->device->target);

   run_gpu_open(job, a->gpu);
   const char *name = a->gpu->properties.deviceName, *simulated = getenv("TEPUI_SIM");
   if (r->verbose)
      fprintf(stderr, "tepui: running on %s\n", name);
   if (is_watched(r) && !(a->gpu->is_ours && simulated && *simulated))
      fprintf(stderr, "tepui: %s is neither checked nor profiled: that needs -t\n", name);
}

/* Probes say what matters. Without any, everything does. */
static void
compare_results(util_job *job, const attempt *a)
{
   const char *difference = run_results_compare(&a->runner->results, &a->session, a->device->name);
   if (difference && !run_has_probes(a->session.script))
      util_job_fail(job, UTIL_ERROR_INVALID, "%s", difference);
   if (difference)
      snprintf(a->outcome->reason, sizeof(a->outcome->reason), "%s", difference);
}

static void
run_script(util_job *job, void *data)
{
   attempt *a = data;
   run_session *session = &a->session;
   uint32_t size = a->device->subgroup_size;

   session->script = script_read(job, a->path);
   run_check_requirement_names(job, session->script);
   if (session->script->foreign_stage_line) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED,
                    "line %u: 'tepui run' has only vertex, fragment and compute shaders",
                    session->script->foreign_stage_line);
   }
   if (size && session->script->subgroup_size && session->script->subgroup_size != size) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "the script requires subgroups of %u",
                    session->script->subgroup_size);
   }
   if (a->runner->image_path && !session->script->draws)
      util_job_fail(job, UTIL_ERROR_INVALID, "the script draws nothing to save as an image");
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
      session->spirv[stage] =
         run_build_spirv(job, a->runner->context, session->script, stage, is_watched(a->runner));
   check_entry_points(session);

   if (!a->gpu->instance)
      open_gpu(job, a);
   run_session_create(session);
   if (session->modules[SHADER_STAGE_COMPUTE] && !session->script->commands.count)
      run_session_compute_pipeline(session, "main");
   run_session_execute(session);
   if (a->runner->compares)
      compare_results(job, a);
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

/* The length of "PLACE: KIND: " in a line of the simulator's, and where the kind starts. */
static size_t
find_heading(const char *report, size_t *kind)
{
   static const char *const kinds[] = {
      ": race: ", ": uninitialised: ", ": out of bounds: ", ": divergent barrier: "};
   for (const char *at = report; (at = strchr(at, ':')); at++) {
      for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
         *kind = (size_t)(at - report) + 2;
         if (!strncmp(at, kinds[i], strlen(kinds[i])))
            return *kind - 2 + strlen(kinds[i]);
      }
   }
   return 0;
}

static bool
has_line_starting(const char *text, const char *start, size_t length)
{
   for (; *text; text = strchrnul(text, '\n') + 1) {
      if (!strncmp(text, start, length))
         return true;
   }
   return false;
}

/* A report fails the script, and comes before what may only be its consequence. */
static void
add_reports(runner *r, char *reports, run_outcome *outcome)
{
   util_text summary = util_text_create(&r->job->arena), headings = summary;
   const char *earlier = util_memdup(&r->job->arena, util_text_string(&r->report_text),
                                     r->report_text.chars.count + 1);
   snprintf(outcome->reports, sizeof(outcome->reports), "%s", reports);
   for (char *line; (line = strsep(&reports, "\n"));) {
      size_t kind, length = find_heading(line, &kind);
      if (!length)
         continue;
      if (!has_line_starting(earlier, line, length))
         util_text_printf(&r->report_text, "%s\n", line);
      if (has_line_starting(util_text_string(&headings), line, length))
         continue;
      util_text_printf(&headings, "%.*s\n", (int)length, line);
      util_text_printf(&summary, "%s%.*s at %.*s", summary.chars.count ? "; " : "",
                       (int)(length - kind - 2), line + kind, (int)kind - 2, line);
   }
   if (!summary.chars.count)
      return;
   if (outcome->verdict != RUN_PASS)
      util_text_printf(&summary, "; %s", outcome->reason);
   outcome->verdict = RUN_FAIL;
   snprintf(outcome->reason, sizeof(outcome->reason), "%s", util_text_string(&summary));
}

/* A profile is complete once the device is gone. */
static void
collect_findings(util_job *job, void *data)
{
   const attempt *a = data;
   runner *r = a->runner;
   add_reports(r, run_channel_take(job, &r->reports), a->outcome);
   const char *device = a->device->target ? a->device->target : getenv("TEPUI_SIM");
   run_format_profile(job, run_channel_take(job, &r->profile), a->path, device ? device : "",
                      &r->profile_text);
}

static double
now(void)
{
   struct timespec time;
   clock_gettime(CLOCK_MONOTONIC, &time);
   return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void
note_failure(const util_error *error, run_outcome *outcome)
{
   outcome->verdict = error->kind == UTIL_ERROR_UNSUPPORTED ? RUN_SKIP : RUN_FAIL;
   snprintf(outcome->reason, sizeof(outcome->reason), "%s", error->message);
}

void
runner_run(runner *r, const char *path, const run_device *device, run_gpu *gpu,
           run_outcome *outcome)
{
   double start = now();
   util_job_reset(r->job);
   attempt a = {r, path, device, gpu, outcome, .session = {.job = r->job, .gpu = gpu}};
   bool passed = util_job_run(r->job, run_script, &a);
   if (r->image_path && a.session.framebuffer.has_pixels)
      passed = save_image(r, &a.session, passed);
   run_session_destroy(&a.session);

   if (!passed) {
      note_failure(&r->job->error, outcome);
      outcome->was_refused = strstr(outcome->reason, "Pipelines gave VK_ERROR_FEATURE_NOT_PRESENT");
      /* A lost device can take its physical device with it. */
      if (r->job->error.kind == UTIL_ERROR_SYSTEM || !gpu->physical)
         run_gpu_close(gpu);
   }
   if (!util_job_run(r->job, collect_findings, &a))
      note_failure(&r->job->error, outcome);
   outcome->seconds = now() - start;
}
