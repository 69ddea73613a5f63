/* A shader on its way through the G13 back end, and the pass that finishes it.
 * asahi/isa/agx_isa.h gives each instruction's operands.
 *
 * Blocks are laid down in order, and nothing is implied but the `stop` after the last: every jump
 * and every change to the nesting counter is an instruction.
 */
#pragma once

#include "asahi/compiler/agx_compiler.h"
#include "asahi/isa/agx_isa.h"

#define AGX_SUBGROUP_SIZE 32

/* The only file. It starts above r0 and r1, so that its alignment is the hardware's. Of those, all
 * but r0l are free for what one MIR instruction expands to.
 */
#define AGX_FILE_GPR 0
#define AGX_FIRST_GPR 4
#define AGX_REG_TEMP32 2

/* Where a vertex shader finds them. */
#define AGX_REG_VERTEX_ID 10
#define AGX_REG_INSTANCE_ID 12

extern const mir_target agx_mir_target;

typedef struct agx_program {
   util_job *job;
   const compiler_backend_input *input;
   mir_shader *mir;
   mir_shader *preamble; /* or NULL */
   shader_stage stage;
   uint32_t workgroup_size[3];
   uint32_t shared_size;
   uint32_t scratch_size; /* bytes a lane, of private arrays; spills go above them */
   const uint8_t *constant_data;
   uint32_t constant_data_size;

   /* Uniforms are given out from 0 on: pushed words, the preamble's results, then literals.
    * info.uniforms is the first free unit.
    */
   agx_shader_info info;
   uint16_t literals[AGX_NUM_UNIFORMS];
   uint8_t root_uniforms[256]; /* for a word of shader_root, 1 + its place in info.pushed_words */
   bool reads_root_memory, reads_num_workgroups;

   /* Lowering counts its `copies` here. agx_finish_program fills in the rest. */
   compiler_stats stats;
} agx_program;

/* A program whose `mir` has no blocks yet. It pushes the words of every load_root, so the NIR
 * must have been through agx_lower.
 */
agx_program *agx_program_create(const nir_shader *shader, const compiler_backend_input *input);

/* The most threads that a core holds with this many register units each. */
unsigned agx_threads_per_core(unsigned units);

/* The least occupancy step that has this many units, r0 and r1 included. It is lowered so that a
 * whole workgroup fits a core, and so may be less than `units`.
 */
unsigned agx_register_step(const agx_program *program, unsigned units);

/* Sets up the stack, adds waits, encodes both programs and describes the result. Only hardware
 * instructions may be left, and MIR_OP_INPUT, MIR_OP_SPILL and MIR_OP_FILL.
 */
void agx_finish_program(agx_program *program, compiler_binary *binary);
