/* What every rebuild does on its way: folding, numbering, and dropping what decides nothing. */
#include "compiler/nir/nir_passes.h"
#include "nir/nir_test.h"

#define INPUTS                                                                                     \
   "shader frag\n"                                                                                 \
   "%x = load_input.32 0\n"                                                                        \
   "%y = load_input.32 1\n"
#define CONDITION INPUTS "%c = ult %x, %y\n"

static void
rebuild(nir_shader *shader)
{
   nir_rebuild(shader, NULL, NULL);
}

TEST(flow, phis_that_agree_on_every_edge_are_one)
{
   nir_shader *shader = nir_test_parse(
      "%x = local_index\n %y = load_shared.32 0\n %c = ult %y, 4\n if %c\n store_shared 0, 1\n"
      "else (%x, %y, %x)\n end_if (7, 7, 7)\n %p = phi.32\n %q = phi.32\n %r = phi.32\n"
      "store_shared 4, %p, %q, %r\n",
      NULL);
   rebuild(shader);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_PHI), 2);
}

TEST(flow, a_derivative_is_reused_in_an_arm_but_a_ballot_is_not)
{
   nir_shader *shader = nir_test_parse(
      "shader frag\n %x = frag_coord 0\n %c = front_facing\n %d = ddx_fine.32 %x\n"
      "%m = ballot %c\n store_scratch 0, %d\n store_scratch 8, %m\n if %c\n"
      "%e = ddx_fine.32 %x\n %n = ballot %c\n store_scratch 0, %e\n store_scratch 8, %n\n end_if\n",
      NULL);
   rebuild(shader);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_DDX_FINE), 1);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_BALLOT), 2);
}

TEST(fold, constants_meet_across_other_additions)
{
   expect_pass(
      rebuild,
      INPUTS "%a = iadd.32 %x, 3\n %b = iadd.32 %a, %y\n %c = iadd.32 4, %b\n store_output 0, %c\n",
      INPUTS "%a = iadd.32 %x, %y\n %c = iadd.32 %a, 7\n store_output 0, %c\n");
}

TEST(fold, exact_add_of_zero_stays_because_of_negative_zero)
{
   expect_unchanged(rebuild,
                    "%x = load_input.32 0\n %y = fadd.32 exact %x, 0.0\n store_output 0, %y\n");
   expect_pass(rebuild, "%x = load_input.32 0\n %y = fadd.32 %x, 0.0\n store_output 0, %y\n",
               "%x = load_input.32 0\n store_output 0, %x\n");
}

TEST(fold, a_shuffle_at_a_fixed_distance_becomes_shuffle_xor)
{
#define SHUFFLE_BY(op)                                                                             \
   "%x = load_input.32 0\n %l = lane_id\n %n = " op                                                \
   ".32 %l, 16\n %s = shuffle.32 %x, %n\n store_output 0, %s\n"
   expect_pass(rebuild, SHUFFLE_BY("ixor"),
               "%x = load_input.32 0\n %s = shuffle_xor.32 16, %x\n store_output 0, %s\n");
   expect_unchanged(rebuild, SHUFFLE_BY("iadd"));
}

TEST(number, sources_in_either_order_are_one_value)
{
   expect_pass(
      rebuild,
      INPUTS
      "%a = imul.32 %x, %y\n %b = imul.32 %y, %x\n store_output 0, %a\n store_output 1, %b\n",
      INPUTS "%a = imul.32 %x, %y\n store_output 0, %a\n store_output 1, %a\n");
}

TEST(number, a_load_is_reused_until_a_store)
{
   expect_pass(rebuild,
               "%a = load_shared.32 0\n %b = load_shared.32 0\n store_shared 4, %b\n"
               "%c = load_shared.32 0\n store_shared 8, %a, %c\n",
               "%a = load_shared.32 0\n store_shared 4, %a\n"
               "%c = load_shared.32 0\n store_shared 8, %a, %c\n");
}

TEST(number, a_load_from_before_a_loop_is_not_reused_inside)
{
   expect_unchanged(rebuild,
                    "%a = load_shared.32 0\n"
                    "block b0\n loop\n"
                    "%b = load_shared.32 0\n %c = ieq %a, %b\n break b0, %c\n store_shared 0, %a\n"
                    "end_loop\n end_block unreachable\n");
}

TEST(number, a_subgroup_operation_is_not_reused_under_another_mask)
{
   expect_unchanged(
      rebuild,
      CONDITION "%a = read_first_lane.32 %x\n"
                "if %c\n %b = read_first_lane.32 %x\n store_shared 0, %a, %b\n else\n end_if\n");
}

TEST(number, a_value_from_one_arm_is_not_reused_after_it)
{
   expect_unchanged(rebuild,
                    CONDITION "if %c\n %a = ixor.32 %x, %y\n store_shared 0, %a\n else\n end_if\n"
                              "%b = ixor.32 %x, %y\n store_output 0, %b\n");
}

TEST(flow, a_cheap_if_becomes_a_select)
{
   expect_pass(
      rebuild,
      CONDITION
      "if %c\n %a = ixor.32 %x, %y\n else (%a)\n end_if (%y)\n %p = phi.32\n store_output 0, %p\n",
      CONDITION "%a = ixor.32 %x, %y\n %p = select.32 %c, %a, %y\n store_output 0, %p\n");
}

TEST(flow, an_if_that_loads_stays)
{
   expect_unchanged(rebuild, CONDITION "if %c\n %a = load_shared.32 %x\n else (%a)\n end_if (%y)\n"
                                       "%p = phi.32\n store_output 0, %p\n");
}

TEST(flow, a_constant_condition_keeps_one_arm)
{
   expect_pass(rebuild,
               "%c = ult 2, 1\n if %c\n store_shared 0, 1\n else\n store_shared 0, 2\n end_if\n",
               "store_shared 0, 2\n");
}

TEST(flow, an_arm_that_only_breaks_becomes_a_conditional_break)
{
   expect_pass(
      rebuild,
      CONDITION
      "block b0\n if %c\n store_shared 0, %x\n else\n break b0, true\n end_if unreachable\n"
      "store_shared 4, %y\n end_block\n",
      INPUTS "block b0\n %c = uge %x, %y\n break b0, %c\n store_shared 0, %x\n store_shared 4, "
             "%y\n end_block\n");
}

TEST(flow, a_value_that_only_feeds_itself_is_dead)
{
   expect_pass(rebuild,
               INPUTS "block b0\n loop (0, 0)\n %i = phi.32\n %dead = phi.32\n"
                      "%c = uge %i, %x\n break b0, %c\n store_shared %i, %y\n"
                      "%next = iadd.32 %i, 4\n %more = iadd.32 %dead, 1\n"
                      "end_loop (%next, %more)\n end_block unreachable\n",
               INPUTS "block b0\n loop (0)\n %i = phi.32\n"
                      "%c = uge %i, %x\n break b0, %c\n store_shared %i, %y\n"
                      "%next = iadd.32 %i, 4\n end_loop (%next)\n end_block unreachable\n");
}

TEST(flow, an_inner_loop_that_matters_only_to_the_next_iteration_stays)
{
   expect_unchanged(rebuild,
                    INPUTS "block b0\n loop (%x)\n %i = phi.32\n"
                           "%c = uge %i, %y\n break b0, %c\n store_shared 0, %i\n"
                           "block b1\n loop (%i)\n %k = phi.32\n"
                           "%next = load_shared.32 %k\n %odd = ieq %next, 0\n break b1, %odd (%k)\n"
                           "end_loop (%next)\n end_block unreachable\n %found = phi.32\n"
                           "end_loop (%found)\n end_block unreachable\n");
}

TEST(flow, a_loop_that_waits_for_coherent_memory_stays)
{
   expect_unchanged(rebuild, "block b0\n loop\n %r = resource 0\n"
                             "%flag = load_buffer.32 coherent %r, 0\n %c = ine %flag, 0\n"
                             "break b0, %c\n end_loop\n end_block unreachable\n");
}

TEST(flow, a_loop_without_effects_or_used_results_goes)
{
   expect_pass(
      rebuild,
      INPUTS
      "block b0\n loop (0)\n %i = phi.32\n %c = uge %i, %y\n break b0, %c\n"
      "%next = iadd.32 %i, 1\n end_loop (%next)\n end_block unreachable\n store_output 0, %x\n",
      "shader frag\n %x = load_input.32 0\n store_output 0, %x\n");
}
