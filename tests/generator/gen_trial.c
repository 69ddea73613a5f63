/* Runs a case in the interpreter, and through the compiler and the hardware interface. */
#include "generator/gen_trial.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_LIMIT_SECONDS 60

/* Each step sets the verdict that holds if it fails. */
typedef struct attempt {
   const hal_gpu *gpu;
   const gen_case *c;
   bool check_passes;
   char *const *command;
   gen_verdict *verdict;
   gen_buffer expected[GEN_RESULT_COUNT];
} attempt;

static _Noreturn void
fail_word(util_job *job, const attempt *a, uint32_t result, uint32_t word, uint32_t got)
{
   uint32_t want = a->expected[result].words[word];
   if (result < GEN_BUFFER_COUNT) {
      util_job_fail(job, UTIL_ERROR_INTERNAL, "binding %u, slot %u, word %u is 0x%08x, not 0x%08x",
                    result, word / (GEN_SLOT_BYTES / 4), word % (GEN_SLOT_BYTES / 4), got, want);
   }
   uint32_t attachment = result - GEN_BUFFER_COUNT;
   uint32_t pixel_words = util_format_bytes(a->c->program->pipeline->attachments[attachment]) / 4;
   uint32_t pixel = word / pixel_words;
   util_job_fail(job, UTIL_ERROR_INTERNAL,
                 "attachment %u, pixel (%u, %u), word %u is 0x%08x, not 0x%08x", attachment,
                 pixel % GEN_FRAME_WIDTH, pixel / GEN_FRAME_WIDTH, word % pixel_words, got, want);
}

static void
compare(util_job *job, const attempt *a, const gen_buffer *results)
{
   for (uint32_t result = 0; result < GEN_RESULT_COUNT; result++) {
      for (uint32_t i = 0; i < a->expected[result].size / 4; i++) {
         if (results[result].words[i] != a->expected[result].words[i])
            fail_word(job, a, result, i, results[result].words[i]);
      }
   }
}

static void
check_pass(const nir_shader *shader, const char *pass, void *data)
{
   attempt *a = data;
   for (unsigned i = 0; i < NIR_TRANSFORM_COUNT; i++)
      a->verdict->had[i] |= shader->had[i];
   /* A linked stage no longer fits the other's untouched NIR. */
   bool is_linked = a->c->program->pipeline && shader->lowers_alu;
   if (!a->check_passes || is_linked || !nir_can_interpret(shader))
      return;

   a->verdict->outcome = GEN_WRONG_PASS;
   (void)snprintf(a->verdict->message, sizeof(a->verdict->message), "after %s: ", pass);
   gen_buffer results[GEN_RESULT_COUNT];
   gen_interpret(shader, a->c, results);
   compare(shader->job, a, results);
   a->verdict->outcome = GEN_NOT_COMPILED;
   a->verdict->message[0] = '\0';
}

static void
compile(util_job *job, attempt *a, compiler_binary *binaries)
{
   const gen_case *c = a->c;
   compiler_request request = {
      .layout = &gen_layout,
      .flags = COMPILER_VALIDATE | (c->robust ? COMPILER_ROBUST_BUFFERS : 0),
      .debug = {c->max_registers, c->max_scalar_registers, check_pass, a},
   };
   shader_graphics_state graphics;
   if (c->program->pipeline) {
      graphics = gen_graphics_state(c->program->pipeline);
      request.graphics = &graphics;
      request.stages[request.num_stages++] = gen_compiler_stage(c, SHADER_STAGE_VERTEX);
   }
   request.stages[request.num_stages++] = gen_compiler_stage(c, c->program->stage);
   if (!compiler_compile(job, a->gpu->target, &request, binaries)) {
      util_error error = job->error;
      util_job_fail(job, error.kind, "%s", error.message);
   }

   compiler_stats *total = &a->verdict->stats;
   for (uint32_t i = 0; i < request.num_stages; i++) {
      const compiler_stats *stats = &binaries[i].info.stats;
      total->instructions += stats->instructions;
      total->spills += stats->spills;
      total->scalar_spills += stats->scalar_spills;
      total->splits += stats->splits;
   }
}

static void
run_attempt(util_job *job, void *data)
{
   attempt *a = data;
   a->verdict->outcome = GEN_NO_REFERENCE;
   gen_interpret(gen_translate(job, a->c), a->c, a->expected);

   compiler_binary binaries[2];
   a->verdict->outcome = GEN_NOT_COMPILED;
   compile(job, a, binaries);

   gen_buffer results[GEN_RESULT_COUNT];
   a->verdict->outcome = GEN_GPU_FAULT;
   gen_execute(job, a->gpu, a->c, binaries, results);

   a->verdict->outcome = GEN_WRONG_RESULT;
   compare(job, a, results);
   a->verdict->outcome = GEN_AGREES;
}

static void
run_command(util_job *job, void *data)
{
   attempt *a = data;
   a->verdict->outcome = GEN_NO_REFERENCE;
   util_text script = gen_write_script(job, a->c), path = util_text_create(&job->arena);
   int file = memfd_create("script", 0);
   util_text_printf(&path, "/dev/fd/%d", file);

   UTIL_VEC(char *) words = {0};
   for (char *const *word = a->command; *word; word++)
      util_vec_push(&job->arena, &words, *word);
   util_vec_push(&job->arena, &words, path.chars.data);
   util_vec_push(&job->arena, &words, NULL);

   a->verdict->outcome = GEN_WRONG_RESULT;
   if (write(file, script.chars.data, script.chars.count) == script.chars.count &&
       dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
      execvp(a->command[0], words.data);
   a->verdict->outcome = GEN_CRASH;
   util_job_fail(job, UTIL_ERROR_SYSTEM, "%s: %s", a->command[0], strerror(errno));
}

static _Noreturn void
run_child(const gen_trial *trial, attempt *a)
{
   alarm(TIME_LIMIT_SECONDS);
   util_job *job = util_job_create();
   if (!job || dup2(trial->log, STDERR_FILENO) < 0)
      _exit(1);
   if (!util_job_run(job, a->command ? run_command : run_attempt, a)) {
      size_t used = strlen(a->verdict->message);
      (void)snprintf(a->verdict->message + used, sizeof(a->verdict->message) - used, "%s",
                     job->error.message);
   }
   _exit(0);
}

static gen_trial
start(attempt a)
{
   gen_trial trial = {.log = memfd_create("trial", 0), .runs_command = a.command};
   trial.verdict =
      mmap(NULL, sizeof(gen_verdict), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   trial.process = trial.log < 0 || trial.verdict == MAP_FAILED ? -1 : fork();
   if (trial.process < 0) {
      perror("tepui_generate: cannot start a trial");
      exit(1);
   }
   a.verdict = trial.verdict;
   if (trial.process == 0)
      run_child(&trial, &a);
   return trial;
}

gen_trial
gen_start_trial(const hal_gpu *gpu, const gen_case *c, bool check_passes)
{
   return start((attempt){.gpu = gpu, .c = c, .check_passes = check_passes});
}

gen_trial
gen_start_command(char *const *command, const gen_case *c)
{
   return start((attempt){.c = c, .command = command});
}

gen_verdict
gen_finish_trial(gen_trial trial)
{
   int status = 0;
   bool ended_well = waitpid(trial.process, &status, 0) > 0 && status == 0;
   gen_verdict verdict = *trial.verdict;
   if (!ended_well && !(trial.runs_command && WIFEXITED(status))) {
      verdict.outcome = GEN_CRASH;
      (void)snprintf(verdict.message, sizeof(verdict.message), "%s",
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process gave up");
   }

   /* A simulator's complaint is a failure even if the results are right. */
   size_t used = strlen(verdict.message);
   ssize_t logged =
      pread(trial.log, verdict.message + used + 1, sizeof(verdict.message) - used - 2, 0);
   if (logged > 0) {
      verdict.message[used] = '\n';
      verdict.message[used + 1 + (size_t)logged] = '\0';
      if (verdict.outcome == GEN_AGREES)
         verdict.outcome = GEN_GPU_FAULT;
   }
   if (trial.runs_command && ended_well && strstr(verdict.message, "\nPASS"))
      verdict.outcome = GEN_AGREES;
   close(trial.log);
   munmap(trial.verdict, sizeof(gen_verdict));
   return verdict;
}
