/* Reads the manifest and drives the run. A child process does the compiling, so that after a crash
 * or a timeout the run can go on in another.
 *
 * A line of the manifest is NAME FILE [FILE] [ID=VALUE]..., parted by tabs or else by spaces.
 */
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define USAGE "pipeline-bench [-d DEVICE] [-n REPEATS] [-t SECONDS] [-j] CORPUS MANIFEST OUT.csv"

typedef struct bench_run {
   const char *corpus, *device_name;
   unsigned repeats, timeout;
   bool times_threads;
   bench_job *jobs;
   size_t num_jobs;
   FILE *csv;
} bench_run;

/* Shared with the child, so that the parent knows where it died. */
typedef struct bench_progress {
   size_t next;
   bool device_open;
} bench_progress;

void
bench_die(const char *what, const char *detail)
{
   fprintf(stderr, "pipeline-bench: %s%s\n", what, detail);
   exit(2);
}

/* Out of line, so that a profiler can pick the timed compiles by name. */
static NOINLINE VkResult
timed_compile(const bench_setup *p, bench_timing *best)
{
   VkPipeline pipeline;
   bench_timing now;
   VkResult result = bench_compile(p, 0, &pipeline, &now);
   vkDestroyPipeline(p->device->handle, pipeline, NULL);
   best->compile_us = MIN2(best->compile_us, now.compile_us);
   best->total_us = MIN2(best->total_us, now.total_us);
   return result;
}

static void
run_job(const bench_run *run, const bench_device *device, const bench_job *job)
{
   bench_setup p = {.device = device, .job = job};
   bench_timing best = {INFINITY, INFINITY}, untimed;
   const char *error = bench_prepare(&p, run->corpus);
   for (unsigned i = 0; i < run->repeats && !error; i++) {
      if (timed_compile(&p, &best) != VK_SUCCESS)
         error = "failed";
   }

   /* Gathering statistics costs time, so it gets a compile of its own. */
   VkPipeline pipeline = VK_NULL_HANDLE;
   if (!error && device->has_statistics &&
       bench_compile(&p, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR, &pipeline, &untimed))
      error = "failed";

   if (error)
      bench_print_bare_row(run->csv, job, error, NULL);
   else
      bench_print_rows(run->csv, &p, pipeline, &best);
   vkDestroyPipeline(device->handle, pipeline, NULL);
   bench_release(&p);
}

static bool
add_spec_constant(bench_job *job, const char *word)
{
   char *equals, *end;
   uint32_t id = (uint32_t)strtoul(word, &equals, 10);
   if (equals == word || *equals != '=' || job->spec_count == BENCH_MAX_SPEC_CONSTANTS)
      return false;
   job->spec_values[job->spec_count] = (uint32_t)strtoul(equals + 1, &end, 10);
   job->spec_map[job->spec_count] = (VkSpecializationMapEntry){id, 4 * job->spec_count, 4};
   job->spec_count += !*end;
   return !*end;
}

/* The job keeps the line: its name is the line's first byte. */
static bench_job
parse_job(char *line)
{
   const char *separators = strchr(line, '\t') ? "\t\r\n" : " \r\n";
   bench_job job = {.name = line};
   strtok(line, separators);
   for (const char *word; (word = strtok(NULL, separators));) {
      if (add_spec_constant(&job, word))
         continue;
      if (job.stage_count == BENCH_MAX_STAGES)
         bench_die("too many fields in the manifest's line for ", job.name);
      job.files[job.stage_count++] = word;
   }
   return job;
}

static void
read_manifest(bench_run *run, const char *path)
{
   FILE *file = fopen(path, "r");
   if (!file)
      bench_die("cannot read ", path);

   char *line = NULL;
   size_t line_size = 0, capacity = 0;
   while (getline(&line, &line_size, file) > 0) {
      if (line[0] == '#' || !line[strspn(line, " \t\r\n")])
         continue;
      if (run->num_jobs == capacity) {
         capacity = MAX2(capacity * 2, 64);
         run->jobs = reallocarray(run->jobs, capacity, sizeof(bench_job));
         if (!run->jobs)
            bench_die("out of memory", "");
      }
      run->jobs[run->num_jobs++] = parse_job(line);
      line = NULL;
   }
   free(line);
   fclose(file);
}

static _Noreturn void
work(const bench_run *run, volatile bench_progress *progress)
{
   alarm(run->timeout);
   bench_device device = bench_open_device(run->device_name);
   progress->device_open = true;
   for (; progress->next < run->num_jobs; progress->next++) {
      alarm(run->timeout);
      run_job(run, &device, &run->jobs[progress->next]);
      fflush(run->csv);
      if (isatty(STDERR_FILENO))
         fprintf(stderr, "%zu of %zu\r", progress->next + 1, run->num_jobs);
   }
   _exit(0);
}

static void
run_in_children(const bench_run *run)
{
   bench_progress *progress =
      mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   if (progress == MAP_FAILED)
      bench_die("out of memory", "");

   while (progress->next < run->num_jobs) {
      progress->device_open = false;
      fflush(run->csv);
      pid_t child = fork();
      if (child == 0)
         work(run, progress);

      int status;
      if (child < 0 || waitpid(child, &status, 0) < 0 || !progress->device_open)
         bench_die("the driver did not start", "");
      if (progress->next < run->num_jobs) {
         bool late = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
         const bench_job *job = &run->jobs[progress->next++];
         bench_print_bare_row(run->csv, job, late ? "timeout" : "crash", NULL);
      }
   }
}

static void
turn_off_caches(void)
{
   const char *given = getenv("RADV_DEBUG");
   char radv_debug[256];
   snprintf(radv_debug, sizeof(radv_debug), "nocache,%s", given ? given : "");
   setenv("RADV_DEBUG", radv_debug, true);
   setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
   setenv("VK_ENABLE_PIPELINE_CACHE", "false", true);
   setenv("TEPUI_CACHE", "0", true);
}

int
main(int argc, char **argv)
{
   bench_run run = {.device_name = "", .repeats = 5, .timeout = 120};
   for (int option; (option = getopt(argc, argv, "d:jn:t:")) != -1;) {
      switch (option) {
      case 'd': run.device_name = optarg; break;
      case 'j': run.times_threads = true; break;
      case 'n': run.repeats = (unsigned)strtoul(optarg, NULL, 10); break;
      case 't': run.timeout = (unsigned)strtoul(optarg, NULL, 10); break;
      default: bench_die("usage: ", USAGE);
      }
   }
   if (argc - optind != 3 || !run.repeats || !run.timeout)
      bench_die("usage: ", USAGE);
   run.corpus = argv[optind];
   read_manifest(&run, argv[optind + 1]);

   const char *output = argv[optind + 2];
   run.csv = fopen(output, "w");
   if (!run.csv)
      bench_die("cannot write ", output);
   /* Room for all the rows of a pipeline: a child that dies leaves none half written. */
   static char buffer[1 << 16];
   setvbuf(run.csv, buffer, _IOFBF, sizeof(buffer));

   turn_off_caches();
   if (run.times_threads) {
      bench_device device = bench_open_device(run.device_name);
      bench_print_throughput(run.csv, &device, run.corpus, run.jobs, run.num_jobs, run.repeats);
   } else {
      bench_print_header(run.csv);
      run_in_children(&run);
   }
   if (fclose(run.csv) != 0)
      bench_die("cannot write ", output);

   for (size_t i = 0; i < run.num_jobs; i++)
      free((void *)run.jobs[i].name);
   free(run.jobs);
   return 0;
}
