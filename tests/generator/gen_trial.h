/* One comparison of a program's unoptimised NIR, in the interpreter, with its machine code. */
#pragma once

#include <sys/types.h>

#include "generator/gen_pipeline.h"
#include "hal/hal.h"

/* A run's results are the buffers and then the attachments, which are empty if they are absent. */
#define GEN_RESULT_COUNT (GEN_BUFFER_COUNT + GEN_ATTACHMENT_COUNT)

/* In the descriptor set. The strides are multiples of what any target needs. */
#define GEN_DESCRIPTOR_STRIDE 64u
#define GEN_TEXTURE_STRIDE 128u
#define GEN_CANVAS_OFFSET GEN_TEXTURE_OFFSET(GEN_MAX_IMAGES)
#define GEN_TEXTURE_OFFSET(image)                                                                  \
   ((image)*GEN_TEXTURE_STRIDE + GEN_BUFFER_COUNT * GEN_DESCRIPTOR_STRIDE)

extern const shader_layout gen_layout;

typedef struct gen_buffer {
   uint32_t *words;
   uint32_t size; /* in bytes */
} gen_buffer;

/* A program with all that it needs to run. The rest follows from its seed. */
typedef struct gen_case {
   const gen_program *program;
   gen_module module, vertex_module;
   uint32_t subgroup_size; /* in a graphics stage, only the interpreter's */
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
   compiler_stats stats; /* the counts of all stages, added */
   bool had[NIR_TRANSFORM_COUNT];
   char message[2048];
} gen_verdict;

gen_case gen_create_case(util_arena *arena, const gen_program *program,
                         const compiler_target *target);

static inline unsigned
gen_count_stages(const gen_case *c)
{
   return c->program->vertex ? 2 : 1;
}

compiler_stage gen_compiler_stage(const gen_case *c, shader_stage stage);
shader_graphics_state gen_graphics_state(const gen_pipeline *p);
void gen_push_address(uint32_t *push_constants, uint32_t buffer, uint64_t address);

/* The NIR that no rule or pass has touched. Fails through the job. */
nir_shader *gen_translate_stage(util_job *job, const gen_case *c, shader_stage which);

static inline nir_shader *
gen_translate(util_job *job, const gen_case *c)
{
   return gen_translate_stage(job, c, c->program->stage);
}

/* Gives the results in the arena of the shader's job, and fails through that job. Either stage of a
 * pipeline runs with the other's untouched NIR.
 */
void gen_interpret(const nir_shader *shader, const gen_case *c,
                   gen_buffer results[GEN_RESULT_COUNT]);
void gen_draw_reference(const gen_pipeline *p, const nir_shader *vertex, const nir_shader *fragment,
                        nir_dispatch dispatch, gen_buffer attachments[GEN_ATTACHMENT_COUNT]);

/* Likewise on a GPU, with one binary for each stage. It frees nothing. */
void gen_execute(util_job *job, const hal_gpu *gpu, const gen_case *c,
                 const compiler_binary *binaries, gen_buffer results[GEN_RESULT_COUNT]);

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

/* Writes seed-N.spv and seed-N.nir, or such a pair for seed-N.vert and seed-N.frag; and
 * seed-N.shader_test, if a script can express the case.
 */
bool gen_save_case(const char *folder, const gen_case *c, util_error *error);
