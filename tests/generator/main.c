/* tepui_generate: compares random programs in the interpreter and on a simulated GPU. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "generator/gen_trial.h"

#define MAX_JOBS 256
#define MAX_PROGRAMS 100000000
#define PROGRESS_INTERVAL 500

static const char usage[] =
   "usage: tepui_generate -t TARGET [OPTION]... [-- COMMAND...]\n"
   "Compares random programs in the interpreter with their code on a simulated GPU.\n"
   "With a command such as `tepui run --system`, that runs each program instead.\n"
   "\n"
   "  -t, --target T        the GPU to simulate\n"
   "  -g, --graphics        draws with a vertex and a fragment shader, in place of compute\n"
   "  -s, --seed N          the first program's seed (1)\n"
   "  -n, --count N         how many programs (100)\n"
   "  -j, --jobs N          how many at a time (1)\n"
   "  -o, --output FOLDER   shrink each failing program and save it here\n"
   "      --save-all        also save those that agree\n"
   "      --passes          interpret after every pass, not only to explain a failure\n"
   "      --reach           count the programs that each optimisation changed\n"
   "      --max-failures N  stop after so many (5)\n";

typedef struct options {
   const char *target, *folder;
   char **command; /* or NULL */
   uint64_t seed, count, jobs, max_failures;
   bool graphics, save_all, check_passes, shows_reach;
} options;

typedef struct campaign {
   options options;
   hal_gpu gpu;
   util_job *job;
   uint32_t *sizes; /* the instructions of each program that agreed */
   uint64_t agreed, failed, spilled, split, spilled_or_split;
   uint64_t reached[NIR_TRANSFORM_COUNT];
} campaign;

static const char *const outcome_names[] = {
   [GEN_AGREES] = "agrees",        [GEN_NO_REFERENCE] = "no reference",
   [GEN_WRONG_PASS] = "wrong NIR", [GEN_NOT_COMPILED] = "not compiled",
   [GEN_GPU_FAULT] = "GPU fault",  [GEN_WRONG_RESULT] = "wrong result",
   [GEN_CRASH] = "crash",
};

static const char *const transform_names[NIR_TRANSFORM_COUNT] = {
   [NIR_UNROLLED] = "loop unrolled",
   [NIR_UNROLLED_IN_PART] = "loop unrolled in part",
   [NIR_PEELED] = "first trip peeled",
   [NIR_FLATTENED] = "if flattened",
   [NIR_BREAKS_TO_IFS] = "breaks turned into ifs",
   [NIR_BREAKS_MERGED] = "breaks merged",
   [NIR_STORE_FORWARDED] = "store forwarded",
   [NIR_STORE_DROPPED] = "store dropped",
   [NIR_ATOMICS_COMBINED] = "atomics combined",
   [NIR_ACCESSES_JOINED] = "accesses joined",
   [NIR_SUNK] = "code sunk",
   [NIR_HOISTED] = "code hoisted",
};

static gen_program *
create(const campaign *run, uint64_t seed)
{
   unsigned limits = run->options.command ? GEN_FOR_SCRIPT : 0;
   limits |= run->gpu.features & HAL_FEATURE_FLOAT32_DENORMALS ? 0 : GEN_NO_FLOAT32_DENORMALS;
   return (run->options.graphics ? gen_create_graphics : gen_create_program)(&run->job->arena, seed,
                                                                             limits);
}

static gen_trial
start(campaign *run, const gen_program *program, bool check_passes)
{
   util_arena_mark mark = util_arena_save(&run->job->scratch);
   gen_case c = gen_create_case(&run->job->scratch, program, run->gpu.target);
   gen_trial trial = {0};
   bool is_whole = c.module.words && (!program->vertex || c.vertex_module.words);
   if (is_whole && run->options.command && !check_passes)
      trial = gen_start_command(run->options.command, &c);
   else if (is_whole)
      trial = gen_start_trial(&run->gpu, &c, check_passes);
   util_arena_restore(&run->job->scratch, mark);
   return trial;
}

typedef struct failure {
   campaign *run;
   gen_verdict verdict;
} failure;

static bool
still_fails(const gen_program *program, void *data)
{
   failure *f = data;
   gen_trial trial = start(f->run, program, f->verdict.outcome == GEN_WRONG_PASS);
   if (!trial.process)
      return false;
   gen_verdict verdict = gen_finish_trial(trial);
   if (verdict.outcome != f->verdict.outcome)
      return false;
   f->verdict = verdict;
   return true;
}

static void
save(const campaign *run, const gen_case *c)
{
   util_error error;
   if (!gen_save_case(run->options.folder, c, &error))
      util_job_fail(run->job, error.kind, "seed %" PRIu64 ": %s", c->program->seed, error.message);
}

static void
report_failure(campaign *run, gen_program *program, gen_verdict verdict)
{
   failure f = {run, verdict};
   gen_verdict by_pass = gen_finish_trial(start(run, program, true));
   if (by_pass.outcome == GEN_WRONG_PASS)
      f.verdict = by_pass;

   gen_case c = gen_create_case(&run->job->arena, program, run->gpu.target);
   printf("FAIL seed %" PRIu64 " (subgroup %u, register caps %u and %u): %s: %s\n", program->seed,
          c.subgroup_size, c.max_registers, c.max_scalar_registers,
          outcome_names[f.verdict.outcome], f.verdict.message);
   if (!run->options.folder)
      return;

   uint32_t original_words = c.module.num_words + c.vertex_module.num_words;
   gen_shrink(&run->job->arena, program, still_fails, &f);
   c = gen_create_case(&run->job->arena, program, run->gpu.target);
   printf("  shrunk from %u to %u words, as %s/seed-%" PRIu64 ".*: %s\n", original_words,
          c.module.num_words + c.vertex_module.num_words, run->options.folder, program->seed,
          f.verdict.message);
   save(run, &c);
}

static void
record(campaign *run, uint64_t seed, gen_verdict verdict)
{
   if (verdict.outcome != GEN_AGREES) {
      if (run->failed++ < run->options.max_failures)
         report_failure(run, create(run, seed), verdict);
      return;
   }

   bool spilled = verdict.stats.spills || verdict.stats.scalar_spills;
   run->sizes[run->agreed++] = verdict.stats.instructions;
   run->spilled += spilled;
   run->split += verdict.stats.splits > 0;
   run->spilled_or_split += spilled || verdict.stats.splits;
   for (unsigned i = 0; i < NIR_TRANSFORM_COUNT; i++)
      run->reached[i] += verdict.had[i];
   if (run->options.save_all) {
      const gen_program *program = create(run, seed);
      gen_case c = gen_create_case(&run->job->arena, program, run->gpu.target);
      save(run, &c);
   }
}

static int
compare_sizes(const void *a, const void *b)
{
   uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
   return (x > y) - (x < y);
}

static void
summarise(const campaign *run)
{
   for (unsigned i = 0; run->options.shows_reach && i < NIR_TRANSFORM_COUNT; i++)
      printf("%8" PRIu64 " %s\n", run->reached[i], transform_names[i]);
   printf("%s %" PRIu64 " of %" PRIu64 " programs agree", run->failed ? "FAIL" : "PASS",
          run->agreed, run->agreed + run->failed);
   if (run->agreed && !run->options.command) {
      double percent = 100.0 / (double)run->agreed;
      qsort(run->sizes, run->agreed, sizeof(*run->sizes), compare_sizes);
      printf("; median %u instructions; %.1f%% spill or split (%.1f%% spill, %.1f%% split)",
             run->sizes[run->agreed / 2], (double)run->spilled_or_split * percent,
             (double)run->spilled * percent, (double)run->split * percent);
   }
   printf("\n");
}

/* Trials end in the order they began, so the report does not depend on the number of jobs. */
static void
run_campaign(util_job *job, void *data)
{
   campaign *run = data;
   const options *o = &run->options;
   run->sizes = util_new(&job->arena, uint32_t, o->count);
   gen_trial trials[MAX_JOBS];

   for (uint64_t begun = 0, ended = 0;;) {
      util_arena_mark mark = util_arena_save(&job->arena);
      if (begun < o->count && begun - ended < o->jobs && run->failed < o->max_failures) {
         const gen_program *program = create(run, o->seed + begun);
         trials[begun++ % MAX_JOBS] = start(run, program, o->check_passes);
      } else if (ended < begun) {
         gen_verdict verdict = gen_finish_trial(trials[ended % MAX_JOBS]);
         if (run->failed < o->max_failures)
            record(run, o->seed + ended, verdict);
         if (++ended % PROGRESS_INTERVAL == 0)
            (void)fprintf(stderr, "%" PRIu64 " of %" PRIu64 "\n", ended, o->count);
      } else {
         break;
      }
      util_arena_restore(&job->arena, mark);
   }
   summarise(run);
}

static _Noreturn void
fail_usage(const char *cause, const char *word)
{
   (void)fprintf(stderr, "tepui_generate: %s%s\n%s", cause, word, usage);
   exit(2);
}

static uint64_t
to_number(const char *word, uint64_t least, uint64_t most)
{
   char *end;
   errno = 0;
   uint64_t number = strtoull(word, &end, 10);
   if (errno || end == word || *end || strchr(word, '-') || number < least || number > most)
      fail_usage("not a number in range: ", word);
   return number;
}

static options
parse_options(int argc, char **argv)
{
   static const struct option known[] = {
      {"target", required_argument, NULL, 't'},
      {"graphics", no_argument, NULL, 'g'},
      {"seed", required_argument, NULL, 's'},
      {"count", required_argument, NULL, 'n'},
      {"jobs", required_argument, NULL, 'j'},
      {"output", required_argument, NULL, 'o'},
      {"max-failures", required_argument, NULL, 'm'},
      {"save-all", no_argument, NULL, 'a'},
      {"passes", no_argument, NULL, 'p'},
      {"reach", no_argument, NULL, 'r'},
      {"help", no_argument, NULL, 'h'},
      {0},
   };
   options o = {.seed = 1, .count = 100, .jobs = 1, .max_failures = 5};
   for (int letter; (letter = getopt_long(argc, argv, "+t:gs:n:j:o:h", known, NULL)) != -1;) {
      switch (letter) {
      case 't': o.target = optarg; break;
      case 'g': o.graphics = true; break;
      case 's': o.seed = to_number(optarg, 0, UINT64_MAX); break;
      case 'n': o.count = to_number(optarg, 1, MAX_PROGRAMS); break;
      case 'j': o.jobs = to_number(optarg, 1, MAX_JOBS); break;
      case 'o': o.folder = optarg; break;
      case 'm': o.max_failures = to_number(optarg, 1, UINT64_MAX); break;
      case 'a': o.save_all = true; break;
      case 'p': o.check_passes = true; break;
      case 'r': o.shows_reach = true; break;
      case 'h': exit(fputs(usage, stdout) < 0);
      default: fail_usage("bad option", "");
      }
   }
   if (optind < argc && strcmp(argv[optind - 1], "--") != 0)
      fail_usage("unexpected argument: ", argv[optind]);
   o.command = optind < argc ? argv + optind : NULL;
   if (!o.target || !o.target[0])
      fail_usage("a target is needed", "");
   if (o.save_all && !o.folder)
      fail_usage("--save-all needs --output", "");
   return o;
}

static bool
prepare(campaign *run, util_error *error)
{
   const options *o = &run->options;
   hal_gpu gpus[HAL_MAX_GPUS];
   run->job = util_job_create();
   if (!run->job || setenv("TEPUI_SIM", o->target, true) != 0)
      return util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
   if (!hal_find_gpus(gpus, error))
      return false;
   run->gpu = gpus[0];
   if (o->folder && mkdir(o->folder, 0777) != 0 && errno != EEXIST)
      return util_error_set(error, UTIL_ERROR_SYSTEM, "%s: %s", o->folder, strerror(errno));
   return true;
}

int
main(int argc, char **argv)
{
   (void)setvbuf(stdout, NULL, _IOLBF, 0);
   campaign run = {.options = parse_options(argc, argv)};
   util_error error;
   bool ready = prepare(&run, &error);
   bool finished = ready && util_job_run(run.job, run_campaign, &run);
   if (!finished)
      (void)fprintf(stderr, "tepui_generate: %s\n", ready ? run.job->error.message : error.message);
   if (run.job)
      util_job_destroy(run.job);
   return !finished || run.failed;
}
