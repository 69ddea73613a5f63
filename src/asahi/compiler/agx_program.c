/* Makes a program, chooses what is pushed into its uniforms, and knows the occupancy steps. */
#include "asahi/compiler/agx_program.h"

#include "compiler/nir/nir.h"

/* Words are pushed in pairs, so that an address is whole and aligned. */
#define NUM_PAIRS 128
#define FIRST_ADDRESS_PAIR (SHADER_ROOT_WORD(set_addresses) / 2)

static_assert(SHADER_ROOT_WORD(dynamic_buffers) + 4 + 2 <= AGX_MAX_PUSHED_WORDS,
              "all of it fits, with the blend constants and the address of constant data");

static const struct {
   uint16_t units, threads;
} steps[] = {
   {104, 1024}, {112, 896}, {128, 832}, {136, 768}, {144, 704},
   {160, 640},  {184, 576}, {208, 512}, {232, 448}, {256, 384},
};

static const char *
op_name(unsigned op)
{
   return agx_op_infos[op].name;
}

const mir_target agx_mir_target = {
   .files = {[AGX_FILE_GPR] = {.prefix = "h",
                               .graph = MIR_LOGICAL,
                               .first_reg = AGX_FIRST_GPR,
                               .num_regs = AGX_NUM_REGS - AGX_FIRST_GPR,
                               .max_alignment = 4}},
   .num_files = 1,
   .op_name = op_name,
};

/* Addresses come first, since only the first uniforms can name a texture's heap. */
static void
push_root_words(agx_program *program, const nir_shader *shader)
{
   bool is_read[NUM_PAIRS] = {false};
   const nir_instr *end = shader->code.instrs.data + shader->code.instrs.count;
   for (const nir_instr *instr = shader->code.instrs.data; instr < end; instr++) {
      if (instr->op == NIR_OP_LOAD_ROOT)
         is_read[instr->imm / 8] = true;
   }

   agx_shader_info *info = &program->info;
   for (unsigned i = 0; i < NUM_PAIRS; i++) {
      unsigned pair = (i + FIRST_ADDRESS_PAIR) % NUM_PAIRS;
      for (unsigned word = 2 * pair; is_read[pair] && word < 2 * pair + 2; word++) {
         info->pushed_words[info->num_pushed_words++] = (uint8_t)word;
         program->root_uniforms[word] = (uint8_t)info->num_pushed_words;
      }
   }
   info->uniforms = (uint16_t)(2 * info->num_pushed_words);
   program->reads_root_memory = is_read[SHADER_ROOT_WORD(self_address) / 2];
   program->reads_num_workgroups = is_read[SHADER_ROOT_WORD(num_workgroups_address) / 2];
}

agx_program *
agx_program_create(const nir_shader *shader, const compiler_backend_input *input)
{
   agx_program *program = util_znew(&shader->job->arena, agx_program, 1);
   program->job = shader->job;
   program->input = input;
   program->mir = mir_shader_create(shader->job, &agx_mir_target);
   program->stage = shader->info.stage;
   memcpy(program->workgroup_size, shader->info.workgroup_size, sizeof(program->workgroup_size));
   program->shared_size = shader->info.shared_size;
   program->scratch_size =
      shader->has_op[NIR_OP_LOAD_SCRATCH] || shader->has_op[NIR_OP_STORE_SCRATCH]
         ? shader->info.scratch_size
         : 0;
   program->constant_data = shader->constant_data.data;
   program->constant_data_size = shader->constant_data.count;
   push_root_words(program, shader);
   return program;
}

unsigned
agx_threads_per_core(unsigned units)
{
   unsigned step = 0;
   while (step + 1 < ARRAY_SIZE(steps) && steps[step].units < units)
      step++;
   return steps[step].threads;
}

unsigned
agx_register_step(const agx_program *program, unsigned units)
{
   const uint32_t *size = program->workgroup_size;
   uint32_t threads = program->stage == SHADER_STAGE_COMPUTE ? size[0] * size[1] * size[2] : 1;
   unsigned step = 0;
   while (step + 1 < ARRAY_SIZE(steps) && steps[step].units < units &&
          steps[step + 1].threads >= threads)
      step++;
   return steps[step].units;
}
