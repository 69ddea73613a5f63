/* Runs a case in the interpreter, and through the compiler and the hardware interface. */
#include "generator/gen_trial.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/nir/nir_interpret.h"
#include "compiler/nir/nir_validate.h"
#include "compiler/spirv/spirv.h"
#include "generator/gen_build.h"
#include "hal/hal_cmd.h"

#define INTERPRETER_BUDGET 50000000
#define TIME_LIMIT_SECONDS 60
#define DESCRIPTOR_STRIDE 64u /* a multiple of every target's buffer descriptor */

#define BINDING(index, descriptors, kind)                                                          \
   index, descriptors, (index)*DESCRIPTOR_STRIDE, DESCRIPTOR_STRIDE, SHADER_DESCRIPTOR_##kind

static const shader_binding bindings[GEN_BINDING_COUNT] = {
   {BINDING(GEN_BINDING_INPUT, 1, STORAGE_BUFFER)},
   {BINDING(GEN_BINDING_UNIFORMS, 1, UNIFORM_BUFFER)},
   {BINDING(GEN_BINDING_OUTPUT, 1, STORAGE_BUFFER)},
   {BINDING(GEN_BINDING_COUNTERS, 1, STORAGE_BUFFER)},
   {BINDING(GEN_BINDING_ARRAY, GEN_ARRAY_DESCRIPTORS, STORAGE_BUFFER)},
};
static const shader_layout layout = {.sets[0] = {bindings, GEN_BINDING_COUNT}};

static void
push_address(uint32_t *push_constants, uint32_t buffer, uint64_t address)
{
   if (buffer < GEN_BINDING_ARRAY)
      memcpy(&push_constants[GEN_PUSH_ADDRESS_WORD(buffer)], &address, sizeof(address));
}

static void
fill_randomly(generator *g, uint32_t *words, uint32_t size)
{
   for (uint32_t i = 0; i < size / 4; i++)
      words[i] =
         (uint32_t)(gen_chance(g, 25) ? gen_random_bits(g, 32) : util_random_next(&g->random));
}

gen_case
gen_create_case(util_arena *arena, const gen_program *program, const compiler_target *target)
{
   generator g = {.random = {~program->seed}};
   gen_case c = {.program = program, .module = gen_write_spirv(arena, program)};
   uint32_t widths = util_log2(target->max_subgroup_size / target->min_subgroup_size) + 1;
   c.subgroup_size = target->min_subgroup_size << gen_below(&g, widths);
   c.max_registers = GEN_PICK(&g, 0, 0, 0, 16, 24, 40);
   c.max_scalar_registers = GEN_PICK(&g, 0, 0, 0, 0, 32, 48);
   c.robust = gen_chance(&g, 20);

   uint32_t invocations = gen_volume(program->workgroup_size) * gen_volume(program->num_workgroups);
   for (unsigned i = 0; i < GEN_BUFFER_COUNT; i++) {
      uint32_t size = gen_buffer_size(program, i);
      c.buffers[i] = (gen_buffer){util_zalloc(arena, size), size};
      if (i != GEN_BINDING_OUTPUT)
         fill_randomly(&g, c.buffers[i].words, size);
   }
   for (size_t i = 0; i < invocations; i++)
      fill_randomly(&g, c.buffers[GEN_BINDING_OUTPUT].words + i * GEN_SLOT_BYTES / 4,
                    GEN_SLOT_WORK_BYTES);
   fill_randomly(&g, c.push_constants, sizeof(c.push_constants));
   return c;
}

static compiler_stage
stage_of(const gen_case *c)
{
   return (compiler_stage){.stage = SHADER_STAGE_COMPUTE,
                           .spirv = c->module.words,
                           .spirv_size = c->module.num_words * sizeof(uint32_t),
                           .entry_point = "main",
                           .required_subgroup_size = c->subgroup_size};
}

void
gen_interpret(const nir_shader *shader, const gen_case *c, gen_buffer results[GEN_BUFFER_COUNT])
{
   nir_dispatch_buffer buffers[GEN_BUFFER_COUNT];
   uint32_t push_constants[ARRAY_SIZE(c->push_constants)];
   memcpy(push_constants, c->push_constants, sizeof(push_constants));
   for (uint32_t i = 0; i < GEN_BUFFER_COUNT; i++) {
      uint32_t size = c->buffers[i].size;
      results[i] = (gen_buffer){util_memdup(&shader->job->arena, c->buffers[i].words, size), size};
      uint32_t binding = MIN2(i, GEN_BINDING_ARRAY);
      buffers[i] = (nir_dispatch_buffer){.binding = binding,
                                         .element = i - binding,
                                         .address = (i + UINT64_C(1)) << 32,
                                         .data = (uint8_t *)results[i].words,
                                         .size = size};
      push_address(push_constants, i, buffers[i].address);
   }

   nir_dispatch dispatch = {.subgroup_size = c->subgroup_size,
                            .buffers = buffers,
                            .num_buffers = GEN_BUFFER_COUNT,
                            .push_constants = push_constants,
                            .push_constant_size = sizeof(push_constants),
                            .layout = &layout,
                            .budget = INTERPRETER_BUDGET};
   memcpy(dispatch.num_workgroups, c->program->num_workgroups, sizeof(dispatch.num_workgroups));
   nir_interpret(shader, &dispatch);
}

nir_shader *
gen_translate(util_job *job, const gen_case *c)
{
   static const nir_options unoptimised = {.verbatim = true};
   compiler_stage stage = stage_of(c);
   nir_shader *shader = spirv_to_nir(job, &stage, &unoptimised, false);
   nir_validate(shader, "spirv_to_nir");
   return shader;
}

/* Each step sets the verdict that holds if it fails. */
typedef struct attempt {
   const hal_gpu *gpu;
   const gen_case *c;
   bool check_passes;
   char *const *command;
   gen_verdict *verdict;
   gen_buffer expected[GEN_BUFFER_COUNT];
} attempt;

static void
compare(util_job *job, const attempt *a, const gen_buffer *results)
{
   for (uint32_t binding = 0; binding < GEN_BUFFER_COUNT; binding++) {
      const uint32_t *got = results[binding].words, *want = a->expected[binding].words;
      for (uint32_t i = 0; i < results[binding].size / 4; i++) {
         if (got[i] == want[i])
            continue;
         util_job_fail(job, UTIL_ERROR_INTERNAL,
                       "binding %u, slot %u, word %u is 0x%08x, not 0x%08x", binding,
                       i / (GEN_SLOT_BYTES / 4), i % (GEN_SLOT_BYTES / 4), got[i], want[i]);
      }
   }
}

static void
check_pass(const nir_shader *shader, const char *pass, void *data)
{
   attempt *a = data;
   memcpy(a->verdict->had, shader->had, sizeof(shader->had));
   if (!a->check_passes || !nir_can_interpret(shader))
      return;

   a->verdict->outcome = GEN_WRONG_PASS;
   (void)snprintf(a->verdict->message, sizeof(a->verdict->message), "after %s: ", pass);
   gen_buffer results[GEN_BUFFER_COUNT];
   gen_interpret(shader, a->c, results);
   compare(shader->job, a, results);
   a->verdict->outcome = GEN_NOT_COMPILED;
   a->verdict->message[0] = '\0';
}

static void
require(util_job *job, bool succeeded, const util_error *cause)
{
   util_error copy = *cause;
   if (!succeeded)
      util_job_fail(job, copy.kind, "%s", copy.message);
}

static void
compile(util_job *job, attempt *a, compiler_binary *binary)
{
   compiler_request request = {
      .stages = {stage_of(a->c)},
      .num_stages = 1,
      .layout = &layout,
      .flags = COMPILER_VALIDATE | (a->c->robust ? COMPILER_ROBUST_BUFFERS : 0),
      .debug = {a->c->max_registers, a->c->max_scalar_registers, check_pass, a},
   };
   require(job, compiler_compile(job, a->gpu->target, &request, binary), &job->error);
}

static hal_bo *
create_buffer(util_job *job, hal_device *device, uint32_t size, uint32_t flags)
{
   util_error error = {0};
   hal_bo *bo =
      hal_bo_create(device, size, HAL_MEMORY_MAPPABLE | HAL_MEMORY_HOST_CACHED | flags, &error);
   require(job, bo && hal_bo_map(device, bo, &error), &error);
   return bo;
}

static void
submit_and_wait(util_job *job, hal_device *device, hal_cmd *cmd)
{
   util_error error = {0};
   hal_point done = {.value = 1};
   hal_submission submission = {.cmds = &cmd, .num_cmds = 1, .signals = &done, .num_signals = 1};
   require(job, hal_cmd_end(cmd), &cmd->error);
   require(job, hal_timeline_create(device, 0, &done.timeline, &error), &error);
   require(job, hal_submit(device, &submission, &error), &error);
   if (hal_wait(device, &done, 1, HAL_WAIT_ALL, UINT64_MAX, &error) != HAL_WAIT_DONE ||
       hal_device_check_lost(device))
      util_job_fail(job, UTIL_ERROR_SYSTEM, "the device is lost");
}

/* The process ends after this, which frees the device and all that was made from it. */
static void
execute(util_job *job, const attempt *a, const compiler_binary *binary, gen_buffer *results)
{
   util_error error = {0};
   hal_shader shader;
   hal_device *device = hal_device_open(a->gpu, &error);
   require(job, device && hal_shader_create(device, binary, &shader, &error), &error);

   hal_bo *set =
      create_buffer(job, device, GEN_BUFFER_COUNT * DESCRIPTOR_STRIDE, HAL_MEMORY_DESCRIPTORS);
   shader_root root = {.set_addresses[0] = set->address};
   memcpy(root.push_constants, a->c->push_constants, sizeof(a->c->push_constants));
   for (uint32_t i = 0; i < GEN_BUFFER_COUNT; i++) {
      gen_buffer initial = a->c->buffers[i];
      hal_bo *bo = create_buffer(job, device, initial.size, 0);
      results[i] = (gen_buffer){memcpy(bo->map, initial.words, initial.size), initial.size};
      hal_write_buffer_descriptor(a->gpu, SHADER_DESCRIPTOR_STORAGE_BUFFER, bo->address,
                                  initial.size, (uint8_t *)set->map + i * DESCRIPTOR_STRIDE);
      push_address(root.push_constants, i, bo->address);
   }

   hal_grid grid = {0};
   memcpy(grid.size, a->c->program->num_workgroups, sizeof(grid.size));

   hal_cmd cmd;
   hal_cmd_init(&cmd, device);
   hal_cmd_dispatch(&cmd, &shader, &root, &grid);
   submit_and_wait(job, device, &cmd);
}

static void
run_attempt(util_job *job, void *data)
{
   attempt *a = data;
   a->verdict->outcome = GEN_NO_REFERENCE;
   gen_interpret(gen_translate(job, a->c), a->c, a->expected);

   compiler_binary binary;
   a->verdict->outcome = GEN_NOT_COMPILED;
   compile(job, a, &binary);
   a->verdict->stats = binary.info.stats;

   gen_buffer results[GEN_BUFFER_COUNT];
   a->verdict->outcome = GEN_GPU_FAULT;
   execute(job, a, &binary, results);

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
