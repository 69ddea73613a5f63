/* Waits, jumps, spills and the image's layout, from allocated MIR. */
#include "asahi/compiler/agx_elf.h"
#include "asahi/compiler/agx_program.h"
#include "asahi/isa/agx_decode.h"
#include "compiler/nir/nir.h"
#include "harness/test_pipeline.h"

#define R(number) mir_reg(2 * (number), 2)
#define K(value) mir_const(value, 2)
#define ONE_WORD (AGX_FORMAT(AGX_FORMAT_I32) | AGX_WIDE | AGX_MASK(1))

/* It may use r0 to r31. */
static agx_program *
new_program(unsigned num_blocks)
{
   static const compiler_backend_input input = {.flags = COMPILER_VALIDATE};
   nir_shader *shader =
      nir_shader_create(test_job(), SHADER_STAGE_COMPUTE, agx_target_g13.nir_options);
   agx_program *program = agx_program_create(shader, &input);
   program->mir->files[AGX_FILE_GPR].high_water = 64 - AGX_FIRST_GPR;
   for (unsigned i = 0; i < num_blocks; i++)
      mir_add_block(program->mir, 0);
   return program;
}

static mir_instr *
add(mir_shader *mir, unsigned block, unsigned op, const mir_operand *operands)
{
   unsigned num_defs = op == MIR_OP_FILL ? 1 : agx_op_infos[op].num_defs;
   unsigned num_srcs = op == MIR_OP_SPILL ? 1 : agx_op_infos[op].num_srcs;
   mir_instr *instr = mir_new_instr(mir, op, num_defs, num_srcs);
   for (unsigned i = 0; operands && i < num_defs + num_srcs; i++)
      instr->operands[i] = operands[i];
   mir_append(mir, (mir_block_id){block}, instr);
   return instr;
}

#define ADD(program, op, ...) add((program)->mir, 0, op, (mir_operand[]){__VA_ARGS__})

static void
add_load(agx_program *program, unsigned reg)
{
   ADD(program, AGX_OP_DEVICE_LOAD, R(reg), agx_uniform(0, 4), K(0))->imm[0] = ONE_WORD;
}

static const char *
finish(agx_program *program, compiler_binary *binary)
{
   agx_finish_program(program, binary);
   util_text text = util_text_create(&test_job()->arena);
   agx_disassemble(test_job(), binary->image, binary->info.stats.code_size, 32, &text);
   return util_text_string(&text);
}

#define LISTING(program) finish(program, &(compiler_binary){0})

TEST(waits, come_once_just_before_the_first_read)
{
   agx_program *p = new_program(1);
   add_load(p, 2);
   add_load(p, 3);
   ADD(p, AGX_OP_IADD, R(4), R(5), K(1));
   ADD(p, AGX_OP_IADD, R(6), mir_reg(5, 1), K(1));
   ADD(p, AGX_OP_IADD, R(7), R(3), K(1));
   const char *code = LISTING(p);
   EXPECT_CONTAINS(code, "iadd r4, r5, 1\n   wait 0\n   iadd r6, r2h, 1\n   iadd r7");
   EXPECT_EQ(count_in(code, "wait"), 1);
}

TEST(waits, come_before_a_pending_register_is_overwritten)
{
   agx_program *p = new_program(1);
   add_load(p, 2);
   ADD(p, AGX_OP_MOV_IMM32, R(2), K(7));
   EXPECT_CONTAINS(LISTING(p), "wait 0\n   mov_imm r2, 7");
}

TEST(waits, see_a_vector_across_unit_64)
{
   agx_program *p = new_program(1);
   p->mir->files[AGX_FILE_GPR].high_water = 100;
   ADD(p, AGX_OP_DEVICE_LOAD, mir_reg(60, 8), agx_uniform(0, 4), K(0))->imm[0] =
      ONE_WORD | AGX_MASK(15);
   ADD(p, AGX_OP_IADD, R(2), R(33), K(1));
   EXPECT_CONTAINS(LISTING(p), "wait 0\n   iadd");
}

TEST(waits, keep_eight_accesses_at_most_on_a_slot)
{
   agx_program *p = new_program(1);
   for (unsigned i = 0; i < 17; i++)
      add_load(p, 2 + i);
   const char *code = LISTING(p);
   EXPECT_EQ(count_in(code, "device_load 1"), 8);
   EXPECT_EQ(count_in(code, "wait"), 1);
   EXPECT_CONTAINS(code, "wait 0\n   device_load 0, i32, x, r18");
}

TEST(waits, drain_stores_before_barriers_and_mask_changes)
{
   agx_program *p = new_program(1);
   ADD(p, AGX_OP_DEVICE_STORE, R(2), agx_uniform(0, 4), K(0))->imm[0] = ONE_WORD;
   add(p->mir, 0, AGX_OP_THREADGROUP_BARRIER, NULL);
   add_load(p, 3);
   add(p->mir, 0, AGX_OP_POP_EXEC, NULL);
   EXPECT_IN_ORDER(LISTING(p), "wait 0\n   threadgroup_barrier", "wait 0\n   pop_exec");
}

TEST(assemble, jumps_reach_their_blocks_past_added_waits)
{
   agx_program *p = new_program(3);
   add_load(p, 2);
   add(p->mir, 0, AGX_OP_JMP_EXEC_NONE, NULL)->imm[1] = 2;
   add(p->mir, 1, AGX_OP_JMP_EXEC_ANY, NULL)->imm[1] = 1;
   EXPECT_CONTAINS(LISTING(p), "wait 0\n   jmp_exec_none L16\nL10:\n   jmp_exec_any L10\nL16:\n");
}

TEST(assemble, spills_lie_above_private_arrays_in_pieces_of_four_channels)
{
   agx_program *p = new_program(1);
   p->scratch_size = 22;
   p->mir->files[AGX_FILE_GPR].spill_slots = 14;
   ADD(p, MIR_OP_SPILL, mir_reg(8, 12));
   ADD(p, MIR_OP_FILL, mir_reg(5, 1))->imm[0] = 13;
   EXPECT_IN_ORDER(LISTING(p), "stack_adjust 24", "stack_store i32, xyzw, r4_r5_r6_r7, 24,",
                   "stack_store i32, xy, r8_r9, 40,", "stack_load i16, x, r2h, 50,");
}

TEST(assemble, a_distant_spill_slot_is_named_by_a_register)
{
   agx_program *p = new_program(1);
   p->scratch_size = 40000;
   p->mir->files[AGX_FILE_GPR].spill_slots = 2;
   ADD(p, MIR_OP_SPILL, R(4));
   EXPECT_CONTAINS(LISTING(p), "mov_imm r1, 40000\n   stack_store i32, x, r4, r1,");
}

TEST(assemble, the_preamble_is_aligned_and_counted_apart)
{
   agx_program *p = new_program(1);
   p->preamble = mir_shader_create(test_job(), &agx_mir_target);
   mir_add_block(p->preamble, 0);
   add(p->preamble, 0, AGX_OP_MOV_IMM32, (mir_operand[]){R(1), K(5)});
   p->literals[0] = 0x1234;
   p->info.first_literal = 8;
   p->info.num_literals = 2;

   compiler_binary binary;
   EXPECT_STRING(finish(p, &binary), "   stop\n   trap ; 63 times\n   mov_imm r1, 5\n   stop\n");
   agx_shader_info info = agx_get_shader_info(&binary.info);
   EXPECT_EQ(binary.info.stats.instructions, 1);
   EXPECT_EQ(binary.info.stats.preamble_instructions, 2);
   EXPECT_EQ(info.preamble_offset, AGX_CODE_ALIGNMENT);
   EXPECT_EQ(info.uniforms, 12);
   EXPECT_EQ(binary.image[info.literals_offset], 0x34);
}

static void
finish_in_job(util_job *job, void *program)
{
   agx_finish_program(program, &(compiler_binary){0});
}

static const char *
failure_of(agx_program *program)
{
   EXPECT(!util_job_run(test_job(), finish_in_job, program));
   return test_job()->error.message;
}

TEST(assemble, validation_finds_a_register_beyond_the_count)
{
   agx_program *p = new_program(1);
   ADD(p, AGX_OP_IADD, R(32), R(2), K(1));
   EXPECT_CONTAINS(failure_of(p), "the iadd at byte 0x0");
}

TEST(assemble, validation_finds_a_constant_that_does_not_fit)
{
   agx_program *p = new_program(1);
   ADD(p, AGX_OP_IADD, R(2), R(2), K(256));
   EXPECT_CONTAINS(failure_of(p), "cannot encode");
}

TEST(assemble, too_large_a_stack_is_refused)
{
   agx_program *p = new_program(1);
   p->scratch_size = 128 << 10;
   EXPECT_CONTAINS(failure_of(p), "131072 bytes of private arrays");
}

TEST(elf, gives_back_the_code_without_its_padding)
{
   agx_program *p = new_program(1);
   add_load(p, 2);
   compiler_binary binary;
   agx_finish_program(p, &binary);
   size_t file_size, code_size;
   uint32_t subgroup_size;
   const uint8_t *file = agx_write_elf(test_job(), &binary, "main", &file_size);
   const uint8_t *code = agx_read_elf(test_job(), file, file_size, &code_size, &subgroup_size);
   EXPECT_EQ(code_size, 10);
   EXPECT(!memcmp(code, binary.image, code_size));
}
