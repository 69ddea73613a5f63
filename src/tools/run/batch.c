#include "tools/run/batch.h"

#include <stdio.h>
#include <stdlib.h>

#include "tools/isolate.h"
#include "tools/run/junit.h"
#include "tools/run/runner.h"

/* Shared with child processes. */
typedef struct progress {
   const run_batch *batch;
   const char *log_path; /* the user's TEPUI_CHECK_LOG, or NULL */
   volatile size_t done;
   run_outcome outcomes[]; /* each device's for the first script, and so on */
} progress;

static size_t
count_runs(const run_batch *batch)
{
   return (size_t)batch->num_paths * batch->num_devices;
}

/* Keeps the verdict on one line, whatever the file's name or the message holds. */
static void
print_on_line(FILE *to, const char *text)
{
   for (; *text; text++)
      putc((unsigned char)*text < ' ' ? ' ' : *text, to);
}

static void
print_verdict(run_verdict verdict, const char *path)
{
   fputs(verdict == RUN_PASS ? "PASS " : verdict == RUN_FAIL ? "FAIL " : "SKIP ", stdout);
   print_on_line(stdout, path);
}

static bool
is_alike(const run_outcome *a, const run_outcome *b)
{
   return a->verdict == b->verdict && !strcmp(a->reason, b->reason);
}

static bool
is_first_of_its_kind(const run_outcome *outcomes, uint32_t index)
{
   for (uint32_t i = 0; i < index; i++) {
      if (is_alike(&outcomes[i], &outcomes[index]))
         return false;
   }
   return true;
}

static void
print_devices_like(FILE *to, const run_batch *batch, const run_outcome *outcomes, uint32_t first)
{
   for (uint32_t i = first; i < batch->num_devices; i++) {
      if (is_alike(&outcomes[i], &outcomes[first]))
         fprintf(to, "%s%s", i == first ? "" : " ", batch->devices[i].name);
   }
}

static void
print_differences(const run_batch *batch, const run_outcome *outcomes)
{
   for (uint32_t i = 0; i < batch->num_devices; i++) {
      if (!is_first_of_its_kind(outcomes, i))
         continue;
      run_verdict verdict = outcomes[i].verdict;
      fputs(verdict == RUN_PASS   ? "  passes on "
            : verdict == RUN_FAIL ? "  fails on "
                                  : "  skipped on ",
            stdout);
      print_devices_like(stdout, batch, outcomes, i);
      fputs(*outcomes[i].reason ? ": " : "", stdout);
      print_on_line(stdout, outcomes[i].reason);
      putchar('\n');
   }
}

/* What a pass should not hide: where it did not run, and what no probe looked at. */
static void
print_notes(const run_batch *batch, const char *path, const run_outcome *outcomes)
{
   for (uint32_t i = 0; i < batch->num_devices; i++) {
      if (!*outcomes[i].reason || !is_first_of_its_kind(outcomes, i))
         continue;
      fputs("tepui: ", stderr);
      print_on_line(stderr, path);
      fputs(outcomes[i].verdict == RUN_SKIP ? ": skipped on " : ": where no probe looks, on ",
            stderr);
      print_devices_like(stderr, batch, outcomes, i);
      fputs(": ", stderr);
      print_on_line(stderr, outcomes[i].reason);
      putc('\n', stderr);
   }
}

/* A large workgroup does not fit in narrow subgroups, and a driver would never choose them. */
static void
excuse_narrow_subgroups(const run_batch *batch, run_outcome *outcomes)
{
   for (uint32_t i = batch->num_devices - 1; i--;) {
      const run_outcome *wider = &outcomes[i + 1];
      if (outcomes[i].was_refused && batch->devices[i].target == batch->devices[i + 1].target &&
          (!wider->was_refused || wider->verdict == RUN_SKIP)) {
         outcomes[i].verdict = RUN_SKIP;
         strcpy(outcomes[i].reason, "the shader needs wider subgroups");
      }
   }
}

static void
conclude_script(progress *p, size_t index)
{
   const run_batch *batch = p->batch;
   run_outcome *outcomes = &p->outcomes[index * batch->num_devices];
   excuse_narrow_subgroups(batch, outcomes);

   uint32_t counts[3] = {0}, kinds = 0;
   for (uint32_t i = 0; i < batch->num_devices; i++) {
      counts[outcomes[i].verdict]++;
      kinds += is_first_of_its_kind(outcomes, i);
   }
   run_verdict verdict = counts[RUN_FAIL] ? RUN_FAIL : counts[RUN_PASS] ? RUN_PASS : RUN_SKIP;
   print_verdict(verdict, batch->paths[index]);
   if (verdict == RUN_FAIL && kinds > 1) {
      fputs(": on", stdout);
      for (uint32_t i = 0; i < batch->num_devices; i++) {
         if (outcomes[i].verdict == RUN_FAIL)
            printf(" %s", batch->devices[i].name);
      }
      putchar('\n');
      print_differences(batch, outcomes);
   } else {
      fputs(verdict == RUN_PASS ? "" : ": ", stdout);
      print_on_line(stdout, verdict == RUN_PASS ? "" : outcomes->reason);
      putchar('\n');
   }
   fflush(stdout);
   if (verdict == RUN_PASS)
      print_notes(batch, batch->paths[index], outcomes);
}

static void
pass_on_reports(const progress *p, const char *reports)
{
   FILE *log = *reports && p->log_path ? fopen(p->log_path, "ae") : NULL;
   if (*reports && p->log_path && !log)
      cli_fail("%s: cannot write: %m", p->log_path);
   fputs(reports, log ? log : stderr);
   if (log && fclose(log))
      cli_fail("%s: cannot write: %m", p->log_path);
}

/* Counts the run, and returns whether it was its script's last. */
static bool
finish_run(progress *p)
{
   size_t done = ++p->done;
   if (done % p->batch->num_devices)
      return false;
   conclude_script(p, done / p->batch->num_devices - 1);
   return true;
}

static cli_status
run_here(void *data)
{
   progress *p = data;
   const run_batch *batch = p->batch;
   run_gpu *gpus = util_znew(cli_arena(), run_gpu, batch->num_devices);
   runner r = {.job = util_job_create(),
               .context = cli_context(),
               .verbose = batch->verbose,
               .image_path = batch->image_path,
               .compares = batch->num_devices > 1};
   if (!r.job)
      return cli_fail("out of memory");
   if (batch->checks)
      run_channel_open(cli_arena()->job, &r.reports, "TEPUI_CHECK_LOG");
   if (batch->profiles)
      run_channel_open(cli_arena()->job, &r.profile, "TEPUI_PROFILE");

   r.profile_text = r.report_text = util_text_create(cli_arena());
   while (p->done < count_runs(batch)) {
      size_t device = p->done % batch->num_devices, known = r.report_text.chars.count;
      runner_run(&r, batch->paths[p->done / batch->num_devices], &batch->devices[device],
                 &gpus[device], &p->outcomes[p->done]);
      pass_on_reports(p, util_text_string(&r.report_text) + known);
      if (finish_run(p)) {
         fputs(util_text_string(&r.profile_text), stdout);
         fflush(stdout);
         r.profile_text = r.report_text = util_text_create(cli_arena());
         run_results_clear(&r.results);
      }
   }
   for (uint32_t i = 0; i < batch->num_devices; i++)
      run_gpu_close(&gpus[i]);
   util_job_destroy(r.job);
   return CLI_SUCCESS;
}

/* Vulkan lets a driver crash on a faulty script. A child process does the work, so that another
 * can go on from the next run.
 */
static cli_status
run_in_children(progress *p)
{
   cli_status status = CLI_SUCCESS;
   while (p->done < count_runs(p->batch)) {
      const char *death;
      if (isolate_run(run_here, p, &death) != CLI_SUCCESS)
         status = CLI_FAILURE;

      if (p->done < count_runs(p->batch)) {
         run_outcome *outcome = &p->outcomes[p->done];
         *outcome = (run_outcome){RUN_FAIL};
         snprintf(outcome->reason, sizeof(outcome->reason), "the process died: %s",
                  death ? death : "it exited early");
         finish_run(p);
      } else if (death) {
         cli_fail("after the last script, the process died: %s", death);
      }
   }
   return status;
}

cli_status
run_batch_execute(const run_batch *batch)
{
   size_t count = count_runs(batch);
   progress *p = isolate_share(sizeof(*p) + count * sizeof(run_outcome));
   const char *log_path = getenv("TEPUI_CHECK_LOG");
   p->batch = batch;
   if (log_path && *log_path)
      p->log_path = util_memdup(cli_arena(), log_path, strlen(log_path) + 1);

   /* A single run stays in this process, where a debugger finds it. */
   cli_status status = count > 1 ? run_in_children(p) : run_here(p);
   for (size_t i = 0; i < count; i++)
      status = p->outcomes[i].verdict == RUN_FAIL ? CLI_FAILURE : status;

   if (batch->junit_path && junit_write(batch->junit_path, batch->paths, batch->num_paths,
                                        batch->devices, batch->num_devices, p->outcomes))
      return CLI_FAILURE;
   return status;
}
