/* The printer, the parser and the validator. */
#include "compiler/nir/nir_validate.h"
#include "nir/nir_test.h"

static void
expect_round_trip(const char *source)
{
   util_text text = util_text_create(&test_job()->arena);
   nir_print(nir_test_parse(source, NULL), &text);
   EXPECT_STRING(util_text_string(&text), source);
}

static void
parse_and_validate(util_job *job, void *text)
{
   nir_validate(nir_parse(job, *(const char **)text, NULL), "parsing");
}

static void
expect_error(const char *text, const char *message)
{
   EXPECT(!util_job_run(test_job(), parse_and_validate, &text));
   EXPECT_CONTAINS(test_job()->error.message, message);
}

static void
validate(util_job *job, void *shader)
{
   nir_validate(shader, "the damage");
}

static void
expect_invalid(nir_shader *shader, const char *message)
{
   EXPECT(!util_job_run(test_job(), validate, shader));
   EXPECT_CONTAINS(test_job()->error.message, message);
}

static nir_instr *
find(const nir_shader *shader, nir_op op)
{
   nir_instr *instr = shader->code.instrs.data;
   while (instr->op != op)
      instr++;
   return instr;
}

static const char counting_loop[] = "shader comp\n"
                                    "block b0\n"
                                    "   loop dont_unroll (0)\n"
                                    "      %0 = phi.32\n"
                                    "      %1 = uge %0, 4\n"
                                    "      break b0, %1 (%0)\n"
                                    "      %2 = iadd.32 no_wrap %0, 1\n"
                                    "   end_loop (%2)\n"
                                    "end_block unreachable\n"
                                    "%3 = phi.32\n"
                                    "store_output 0, %3\n";

TEST(text, control_flow_reads_back)
{
   expect_round_trip(counting_loop);
   expect_round_trip("shader frag\n"
                     "%0 = front_facing divergent\n"
                     "block b0\n"
                     "   if divergent %0\n"
                     "      break b0, true\n"
                     "   else unreachable\n"
                     "   end_if (1:16, true)\n"
                     "   %1 = phi.16\n"
                     "   %2 = phi.1\n"
                     "   if %2\n"
                     "      demote %0\n"
                     "   end_if\n"
                     "end_block\n");
}

TEST(text, constants_read_back)
{
   expect_round_trip("shader comp\n"
                     "%0 = ffma.32 exact 0.1, -0.0, 1.0000001\n"
                     "%1 = fadd.16 1.5, 0x7e00\n"
                     "%2 = ishl.64 0x123456789, 3\n"
                     "%3 = ilt %2, -1:64\n"
                     "%4 = select.8 %3, 255, undef\n");
}

TEST(text, memory_and_declarations_read_back)
{
   expect_round_trip("shader comp\n"
                     "workgroup_size 8 4 1\n"
                     "shared_size 64\n"
                     "has_regs\n"
                     "constant_data 0x01 0xff\n"
                     "var v0.16 2 = 3, 4\n"
                     "%0 = resource storage_buffer set=1 binding=2 count=4 3\n"
                     "%1, %2 = load_buffer.32 read_only offset=16 align=8 %0, 0\n"
                     "%3 = atomic_shared.32 umax offset=4 %1, %2, _\n"
                     "barrier workgroup acquire shared_memory\n"
                     "%4 = reduce.32 cluster=4 iadd, %3\n"
                     "%5 = load_var.16 v0, %4\n"
                     "store_reg r0, %5\n"
                     "%6 = resource sampled_image set=0 binding=0 0\n"
                     "%7, %8 = image_fetch 2d integer image=%6, x=%1, y=0, lod=2\n");
}

TEST(text, errors_name_the_line_and_the_cause)
{
   expect_error("\n# comment\n%x = frob.32 1", "line 3: `frob` is not an opcode");
   expect_error("%x = iadd 1, 2", "needs a size");
   expect_error("%x = iadd.32 %y, 2", "%y is not defined before this use");
   expect_error("%x = iadd.32 1", "takes 2 sources, not 1");
   expect_error("%x = iadd.8 1, 256", "256 does not fit 8 bits");
   expect_error("%x = lane_id\n%x = lane_id", "line 2: %x is defined twice");
   expect_error("%x = phi.32", "no argument is left");
   expect_error("block b\nend_block\nbreak b, true", "not an enclosing block");
   expect_error("block b\nbreak b, true\n%x = lane_id", "no lane can reach this");
   expect_error("block b\n%c = elect\nbreak b, %c (1)\nend_block", "an earlier edge has 1");
   expect_error("block b\nend_if", "no `else` is open");
   expect_error("loop", "`loop` is still open");
}

TEST(validate, sizes)
{
   expect_error("%x = iadd.32 1, 2:16", "source 1 has 16 bits, not 32");
   expect_error("%x = fadd.64 1, 2", "cannot read 64 bits");
   expect_error("%x = inot.16 1:32", "should have 32 bits");
   expect_error("store_shared 0, 1, 2:8", "source 2 has 8 bits");
   expect_error("%x = load_global.32 4", "has 32 bits, not 64");
   expect_error("%c = elect\nif %c\nelse (1)\nend_if (1:8)\n%x = phi.8", "bits");
}

TEST(validate, scopes_are_lexical_without_registers)
{
#define ESCAPING "block b\n%x = lane_id\n%c = elect\nbreak b, %c\n%y = local_index\nend_block\n"
   expect_error(ESCAPING "store_output 0, %x", "is out of scope");
   nir_test_parse("has_regs\n" ESCAPING "store_output 0, %x", NULL);
   expect_error("has_regs\n" ESCAPING "store_output 0, %y", "does not dominate it");
   expect_error("%c = elect\nif %c\n%x = lane_id\nelse\nstore_output 0, %x\nend_if",
                "out of scope");
}

TEST(validate, damaged_markers)
{
   nir_shader *shader = nir_test_parse(counting_loop, NULL);
   find(shader, NIR_OP_LOOP)->imm++;
   expect_invalid(shader, "`loop` does not link to it");

   shader = nir_test_parse(counting_loop, NULL);
   find(shader, NIR_OP_END_BLOCK)->flags = 0;
   expect_invalid(shader, "unreachable, but flagged otherwise");

   shader = nir_test_parse(counting_loop, NULL);
   find(shader, NIR_OP_PHI)->imm = 1;
   expect_invalid(shader, "after the damage");

   shader = nir_test_parse(counting_loop, NULL);
   find(shader, NIR_OP_UGE)->op = NIR_OP_NOP;
   expect_invalid(shader, "has no result");
}
