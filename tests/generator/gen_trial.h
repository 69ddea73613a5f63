/* One comparison of a program's unoptimised NIR, in the interpreter, with its machine code. */
#pragma once

#include <sys/types.h>

#include "compiler/nir/nir.h"
#include "generator/gen_program.h"
#include "hal/hal.h"

typedef struct gen_buffer {
   uint32_t *words;
   uint32_t size; /* in bytes */
} gen_buffer;

/* A program with all that it needs to run. The rest follows from its seed. */
typedef struct gen_case {
   const gen_program *program;
   gen_module module;
   uint32_t subgroup_size;
   uint32_t max_registers, max_scalar_registers;
   bool robust;
   gen_buffer buffers[GEN_BUFFER_COUNT];
   uint32_t push_constants[GEN_PUSH_BYTES / 4];
} gen_case;

typedef enum gen_outcome {
   GEN_AGREES,
   GEN_NO_REFERENCE, /* the front end or the interpreter refused the program */
   GEN_WRONG_PASS,
   GEN_NOT_COMPILED,
   GEN_GPU_FAULT,
   GEN_WRONG_RESULT,
   GEN_CRASH,
} gen_outcome;

typedef struct gen_verdict {
   gen_outcome outcome;
   compiler_stats stats;
   bool had[NIR_TRANSFORM_COUNT];
   char message[2048];
} gen_verdict;

gen_case gen_create_case(util_arena *arena, const gen_program *program,
                         const compiler_target *target);

/* The NIR that no rule or pass has touched. Fails through the job. */
nir_shader *gen_translate(util_job *job, const gen_case *c);

/* Gives the buffers after the run, in the arena of the shader's job. Fails through that job. */
void gen_interpret(const nir_shader *shader, const gen_case *c,
                   gen_buffer results[GEN_BUFFER_COUNT]);

/* A trial has a process of its own, so that a crash is a verdict like any other, and can be shrunk.
 */
typedef struct gen_trial {
   pid_t process;
   int log; /* the process's output */
   bool runs_command;
   gen_verdict *verdict;
} gen_trial;

/* With `check_passes`, the NIR is also interpreted after each pass. */
gen_trial gen_start_trial(const hal_gpu *gpu, const gen_case *c, bool check_passes);
/* Has another driver run the case: the command gets a script as its last argument, and must answer
 * as `tepui run` does. This judges the generator, the front end and the interpreter.
 */
gen_trial gen_start_command(char *const *command, const gen_case *c);
gen_verdict gen_finish_trial(gen_trial trial);

/* A script for `tepui run`, which checks the reference's results. Fails through the job. */
util_text gen_write_script(util_job *job, const gen_case *c);

/* Writes seed-N.spv, seed-N.nir and seed-N.shader_test. A script cannot
 * pass addresses, so a program that uses them has none. */
bool gen_save_case(const char *folder, const gen_case *c, util_error *error);
