/* Into SSA and out of it. */
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_validate.h"
#include "nir/nir_test.h"

/* Two values that trade places in a loop, inside an `if` that has a phi of its own. */
static const char swapping_loop[] = "%n = load_shared.32 0\n"
                                    "%enter = ine %n, 0\n"
                                    "if %enter\n"
                                    "   block b0\n"
                                    "      loop (1, 2)\n"
                                    "         %a = phi.32\n"
                                    "         %b = phi.32\n"
                                    "         %m = load_shared.32 %b\n"
                                    "         %done = ieq %n, %m\n"
                                    "         break b0, %done (%a)\n"
                                    "      end_loop (%b, %a)\n"
                                    "   end_block unreachable\n"
                                    "   %last = phi.32\n"
                                    "else (%last)\n"
                                    "end_if (7)\n"
                                    "%result = phi.32\n"
                                    "store_shared 4, %result\n";

static nir_value
find_marker(const nir_shader *shader, nir_op op)
{
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (shader->code.instrs.data[i].op == op)
         return (nir_value){i};
   }
   FAIL("no %s", nir_op_infos[op].name);
}

/* The loop still trades its two phis, and gives out the one that starts as 1. */
static void
expect_swapping_loop(nir_shader *shader)
{
   nir_validate(shader, "the round trip");
   nir_rebuild(shader, NULL, NULL); /* drops the phis that nothing reads */
   uint32_t loop = find_marker(shader, NIR_OP_LOOP).id;
   const nir_instr *begin = nir_instr_of(shader, (nir_value){loop});
   const nir_instr *end = nir_instr_of(shader, (nir_value){begin->imm});
   EXPECT_EQ(end->num_srcs, 2);
   EXPECT_EQ(end->src[0].id, loop + 2);
   EXPECT_EQ(end->src[1].id, loop + 1);

   nir_value given = nir_instr_of(shader, find_marker(shader, NIR_OP_BREAK))->src[1];
   EXPECT_EQ(nir_const_bits(nir_instr_of(shader, begin->src[given.id - loop - 1])), 1);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_PHI), 4);
}

TEST(ssa, all_phis_go_to_registers_and_come_back)
{
   nir_shader *shader = nir_test_parse(swapping_loop, NULL);
   nir_lower_phis_to_regs(shader, NIR_NONE);
   nir_validate(shader, "nir_lower_phis_to_regs");
   EXPECT_EQ(nir_test_count(shader, NIR_OP_PHI), 0);
   nir_lower_regs_to_ssa(shader);
   expect_swapping_loop(shader);
}

/* A later lowering meets arguments that an earlier one has made register reads. */
TEST(ssa, merges_can_be_lowered_in_any_order_and_twice)
{
   static const nir_op markers[] = {NIR_OP_LOOP, NIR_OP_END_BLOCK, NIR_OP_END_IF};
   for (unsigned order = 0; order < 81; order++) {
      nir_shader *shader = nir_test_parse(swapping_loop, NULL);
      for (unsigned step = 0, left = order; step < 4; step++, left /= 3) {
         nir_lower_phis_to_regs(shader, find_marker(shader, markers[left % 3]));
         nir_validate(shader, "nir_lower_phis_to_regs");
      }
      nir_lower_regs_to_ssa(shader);
      expect_swapping_loop(shader);
   }
}

TEST(ssa, a_value_used_after_its_loop_gets_an_exit_phi)
{
   expect_pass(
      nir_lower_regs_to_ssa,
      "has_regs\n block b0\n loop\n %v = load_shared.32 0\n %c = ine %v, 0\n break b0, %c\n"
      "end_loop\n end_block unreachable\n store_shared 4, %v\n",
      "block b0\n loop\n %v = load_shared.32 0\n %c = ine %v, 0\n break b0, %c (%v)\n"
      "end_loop\n end_block unreachable\n %out = phi.32\n store_shared 4, %out\n");
}

TEST(ssa, the_second_arm_does_not_see_what_the_first_stored)
{
   expect_pass(nir_lower_regs_to_ssa,
               "%v = load_shared.32 0\n %c = ine %v, 0\n store_reg r0, 1\n"
               "if %c\n store_reg r0, 2\n %a = load_reg.32 r0\n store_shared 4, %a\n"
               "else\n %b = load_reg.32 r0\n store_shared 8, %b\n end_if\n",
               "%v = load_shared.32 0\n %c = ine %v, 0\n"
               "if %c\n store_shared 4, 2\n else\n store_shared 8, 1\n end_if\n");
}

/* Unrolling leaves one register with several lives. The first ends inside its `if`. */
TEST(ssa, a_value_that_ended_in_an_arm_is_no_argument_later)
{
   nir_shader *shader = nir_test_parse(
      "%v = load_shared.32 0\n %c = ine %v, 0\n"
      "if %c\n %x = load_shared.32 4\n store_reg r0, %x\n"
      "%a = load_reg.32 r0\n store_shared 8, %a\n end_if\n"
      "if %c\n store_reg r0, 2\n %b = load_reg.32 r0\n store_shared 12, %b\n end_if\n"
      "store_reg r0, 3\n %d = load_reg.32 r0\n store_shared 16, %d\n",
      NULL);
   nir_lower_regs_to_ssa(shader);
   expect_shader(shader, "%v = load_shared.32 0\n %c = ine %v, 0\n"
                         "if %c\n %x = load_shared.32 4\n store_shared 8, %x\n end_if\n"
                         "if %c\n store_shared 12, 2\n end_if\n store_shared 16, 3\n");
}
