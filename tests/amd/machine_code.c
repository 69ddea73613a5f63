/* The helpers of machine_code.h. */
#include "amd/machine_code.h"

#include "amd/isa/amd_decode.h"
#include "compiler/nir/nir.h"

amd_program *
new_program(unsigned num_blocks)
{
   static const compiler_backend_input input = {.flags = COMPILER_VALIDATE};
   nir_shader *shader = nir_shader_create(test_job(), SHADER_STAGE_COMPUTE, NULL);
   amd_program *program = amd_program_create(shader, &input, 64);
   program->mir->files[AMD_FILE_SGPR].high_water = 32;
   program->mir->files[AMD_FILE_VGPR].high_water = 32;
   while (num_blocks--)
      mir_add_block(program->mir, 0);
   return program;
}

void
add_edge(amd_program *program, unsigned from, unsigned to)
{
   mir_add_edge(program->mir, MIR_LINEAR, (mir_block_id){from}, (mir_block_id){to});
}

mir_instr *
add_instr(amd_program *program, unsigned block, amd_op op, const mir_operand *operands,
          unsigned count)
{
   unsigned num_defs = op == AMD_OP_P_CONSTANT_ADDRESS ? 1 : amd_op_infos[op].num_defs;
   mir_instr *instr = mir_new_instr(program->mir, op, num_defs, count - num_defs);
   for (unsigned i = 0; i < count; i++)
      instr->operands[i] = operands[i];
   mir_append(program->mir, (mir_block_id){block}, instr);
   return instr;
}

compiler_binary
finish(amd_program *program)
{
   compiler_binary binary;
   amd_finish_program(program, &binary);
   return binary;
}

const char *
listing_of(const void *code, size_t size)
{
   util_text text = util_text_create(&test_job()->arena);
   amd_disassemble(test_job(), code, size, 64, &text);

   char *to = text.chars.data;
   for (const char *from = to; *from; from++) {
      if (*from != ' ' || (to != text.chars.data && to[-1] != '\n'))
         *to++ = *from;
   }
   *to = 0;
   return text.chars.data;
}

const char *
finish_to_listing(amd_program *program)
{
   compiler_binary binary = finish(program);
   return listing_of(binary.image, binary.info.stats.code_size);
}
