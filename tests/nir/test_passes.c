#include "compiler/nir/nir_passes.h"
#include "nir/nir_test.h"

#include <stdio.h>

#define COUNTED_LOOP(limit)                                                                        \
   "block b0\n loop (0)\n %i = phi.32\n %done = uge %i, " limit "\n break b0, %done\n"             \
   "store_shared %i, 9\n %next = iadd.32 %i, 4\n end_loop (%next)\n end_block unreachable\n"

static void
unroll(nir_shader *shader)
{
   nir_unroll_loops(shader);
}

TEST(unroll, a_short_counted_loop_goes)
{
   expect_pass(unroll, COUNTED_LOOP("12"),
               "store_shared 0, 9\n store_shared 4, 9\n store_shared 8, 9\n");
}

TEST(unroll, a_loop_with_a_continue_is_counted_if_its_test_comes_first)
{
   const char *test = "%done = uge %i, 12\n break b0, %done\n";
   const char *skip = "%x = load_shared.32 %i\n %skip = ieq %x, 0\n break b1, %skip\n";
   for (unsigned test_first = 0; test_first < 2; test_first++) {
      util_text text = util_text_create(&test_job()->arena);
      util_text_printf(
         &text,
         "block b0\n loop (0)\n %%i = phi.32\n block b1\n %s%s store_shared %%i, 9\n"
         "end_block\n %%next = iadd.32 %%i, 4\n end_loop (%%next)\n end_block unreachable\n",
         test_first ? test : skip, test_first ? skip : test);
      nir_shader *shader = nir_test_parse(util_text_string(&text), NULL);
      unroll(shader);
      EXPECT_EQ(nir_test_count(shader, NIR_OP_STORE_SHARED), test_first ? 3 : 1);
   }
}

TEST(unroll, a_long_or_unknown_loop_stays)
{
   expect_unchanged(unroll, COUNTED_LOOP("40000"));
   expect_unchanged(unroll, "%n = load_shared.32 0\n" COUNTED_LOOP("%n"));
}

TEST(unroll, a_long_tight_loop_is_repeated_by_a_divisor_of_its_trips)
{
   nir_shader *shader = nir_test_parse(COUNTED_LOOP("396"), NULL);
   unroll(shader);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_STORE_SHARED), 3);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_BREAK), 1);
}

TEST(unroll, a_first_trip_that_differs_is_peeled)
{
   nir_shader *shader = nir_test_parse(
      "block b0\n loop (1:1)\n %first = phi.1\n if %first\n store_shared 4, 1\n end_if\n"
      "%x = load_shared.32 0\n %done = ieq %x, 0\n break b0, %done\n end_loop (0:1)\n"
      "end_block unreachable\n",
      NULL);
   unroll(shader);
   nir_rebuild(shader, NULL, NULL);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_IF), 0);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_STORE_SHARED), 1);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_LOAD_SHARED), 2);
}

TEST(unroll, an_inner_bound_may_come_from_the_outer_counter)
{
   expect_pass(
      unroll,
      "block b1\n loop (4)\n %n = phi.32\n %stop = uge %n, 12\n break b1, %stop\n" COUNTED_LOOP(
         "%n") "%more = iadd.32 %n, 4\n end_loop (%more)\n end_block unreachable\n",
      "store_shared 0, 9\n store_shared 0, 9\n store_shared 4, 9\n");
}

static void
promote_all(nir_shader *shader)
{
   nir_promote_vars(shader, true);
}

TEST(promote, constant_indices_leave_nothing)
{
   expect_pass(promote_all,
               "var v0.32 4\n %x = load_shared.32 0\n store_var v0, 2, %x\n %y = load_var.32 v0, "
               "2\n store_shared 4, %y\n",
               "%x = load_shared.32 0\n store_shared 4, %x\n");
}

TEST(promote, a_large_indexed_array_goes_to_scratch_with_its_index_clamped)
{
   nir_shader *shader =
      nir_test_parse("var v0.32 100\n %x = load_shared.32 0\n store_var v0, %x, %x\n"
                     "%y = load_var.32 v0, 2\n store_shared 4, %y\n",
                     NULL);
   promote_all(shader);
   EXPECT_EQ(shader->info.scratch_size, 400);
   EXPECT_CONTAINS(nir_test_print(shader), "umin.32 %0, 99");
}

TEST(promote, an_array_of_constants_becomes_a_table)
{
   nir_shader *shader =
      nir_test_parse("var v0.16 8\n store_var v0, 1, 0x1234:16\n %x = load_shared.32 0\n"
                     "%y = load_var.16 v0, %x\n store_shared 4, %y\n",
                     NULL);
   promote_all(shader);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_LOAD_CONSTANT), 1);
   EXPECT_EQ(shader->constant_data.count, 16);
   EXPECT_EQ(shader->constant_data.data[3], 0x12);
}

#define CONDITION "%x = load_shared.32 0\n %c = ieq %x, 0\n"

TEST(simplify, an_early_return_becomes_two_arms)
{
   expect_pass(
      nir_simplify_control_flow,
      CONDITION
      "block b0\n if %c\n store_shared 4, 1\n break b0, true (1)\n else unreachable\n end_if\n"
      "store_shared 8, 2\n end_block (2)\n %p = phi.32\n store_shared 12, %p\n",
      CONDITION "if %c\n store_shared 4, 1\n else (1)\n store_shared 8, 2\n end_if (2)\n"
                "%p = phi.32\n store_shared 12, %p\n");
}

TEST(simplify, a_block_around_a_loop_stays)
{
   expect_unchanged(nir_simplify_control_flow, COUNTED_LOOP("12"));
}

TEST(terminate, only_demotes_unless_a_loop_follows)
{
   expect_pass(nir_lower_terminate, "shader frag\n" CONDITION "terminate %c\n",
               "shader frag\n" CONDITION "demote %c\n");
   expect_pass(nir_lower_terminate, "shader frag\n" CONDITION "terminate %c\n" COUNTED_LOOP("%x"),
               "shader frag\n block b1\n" CONDITION
               "demote %c\n break b1, %c\n" COUNTED_LOOP("%x") "end_block\n");
}

static unsigned
count_jumps_before(const char *code)
{
   char text[256];
   snprintf(text, sizeof(text), "%s%s store_shared 4, %%y\n",
            "shader frag\n" CONDITION "terminate %c\n", code);
   nir_shader *shader = nir_test_parse(text, NULL);
   nir_lower_terminate(shader);
   return nir_test_count(shader, NIR_OP_BREAK);
}

TEST(terminate, jumps_over_what_a_variable_indexes)
{
   EXPECT_EQ(count_jumps_before("%r = resource 0\n %y = load_buffer.32 %r, 8\n"), 0);
   EXPECT_EQ(count_jumps_before("%r = resource 0\n %y = load_buffer.32 %r, %x\n"), 1);
   EXPECT_EQ(count_jumps_before("%r = resource count=4 %x\n %y = load_buffer.32 %r, 8\n"), 1);
   EXPECT_EQ(count_jumps_before("%y = load_root.32 8\n"), 0);
   EXPECT_EQ(count_jumps_before("%y = load_root.32 %x\n"), 1);
}

static unsigned
count_descriptor_loops(const char *index, bool buffers_are_addresses)
{
   char text[256];
   snprintf(text, sizeof(text),
            "%%i = %s\n %%r = resource storage_buffer count=4 non_uniform %%i\n"
            "%%y = load_buffer.32 %%r, 8\n store_shared 0, %%y\n",
            index);
   nir_options options = {.buffers_are_addresses = buffers_are_addresses};
   nir_shader *shader = nir_test_parse(text, &options);
   nir_lower_non_uniform(shader);
   return nir_test_count(shader, NIR_OP_LOOP);
}

TEST(non_uniform, loops_only_where_lanes_need_one_descriptor)
{
   EXPECT_EQ(count_descriptor_loops("lane_id", false), 1);
   EXPECT_EQ(count_descriptor_loops("lane_id", true), 0);
   EXPECT_EQ(count_descriptor_loops("load_root.32 0", false), 0);
}

static void
vectorize(nir_shader *shader)
{
   nir_vectorize_memory(shader, NULL, NULL);
}

#define BASE "%base = load_root.32 align=16 0\n"

TEST(vectorize, neighbours_join_in_any_order)
{
   expect_pass(
      vectorize,
      BASE "%o = iadd.32 no_wrap %base, 4\n %b = load_shared.32 align=4 %o\n %a = load_shared.32 "
           "align=4 %base\n"
           "store_shared align=4 68, %a\n store_shared align=4 64, %b\n",
      BASE "%a, %b = load_shared.32 align=4 %base\n store_shared offset=64 align=16 0, %b, %a\n");
}

TEST(vectorize, a_load_does_not_cross_a_store)
{
   expect_unchanged(
      vectorize,
      BASE "%a = load_shared.32 align=4 %base\n store_shared align=16 0, %a\n"
           "%b = load_shared.32 offset=4 align=4 %base\n store_shared offset=4 align=4 0, %b\n");
}

TEST(vectorize, a_store_does_not_cross_one_through_another_base)
{
   expect_unchanged(vectorize, BASE "store_shared align=16 0, 1\n store_shared align=4 %base, 2\n"
                                    "store_shared offset=4 align=4 0, 3\n");
}

TEST(vectorize, bytes_of_one_word_are_stored_as_that_word)
{
   expect_pass(vectorize,
               "store_shared 1, 2:8\n store_shared 0, 1:8\n store_shared align=2 2, 0x0403:16\n",
               "store_shared align=16 0, 0x04030201\n");
}

static bool
is_divergent(const nir_shader *shader, nir_op op, unsigned skip)
{
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      if (shader->code.instrs.data[i].op == op && skip-- == 0)
         return shader->code.instrs.data[i].flags & NIR_FLAG_DIVERGENT;
   }
   FAIL("too few of %s", nir_op_infos[op].name);
}

TEST(divergence, a_counter_is_uniform_inside_a_divergent_loop_but_not_after)
{
   nir_shader *shader =
      nir_test_parse("%n = lane_id\n block b0\n loop (0)\n %i = phi.32\n %done = uge %i, %n\n"
                     "break b0, %done (%i)\n %next = iadd.32 %i, 1\n end_loop (%next)\n"
                     "end_block unreachable\n %last = phi.32\n store_shared 0, %last\n",
                     NULL);
   nir_analyze_divergence(shader);
   EXPECT(!is_divergent(shader, NIR_OP_PHI, 0));
   EXPECT(is_divergent(shader, NIR_OP_PHI, 1));
   EXPECT(is_divergent(shader, NIR_OP_LOOP, 0));
}

TEST(divergence, a_back_edge_can_make_an_earlier_break_divergent)
{
   nir_shader *shader =
      nir_test_parse("%n = lane_id\n block b0\n loop (0)\n %i = phi.32\n %done = uge %i, 9\n"
                     "break b0, %done\n %next = iadd.32 %i, %n\n end_loop (%next)\n"
                     "end_block unreachable\n",
                     NULL);
   nir_analyze_divergence(shader);
   EXPECT(is_divergent(shader, NIR_OP_BREAK, 0));
}

TEST(divergence, a_uniform_break_is_divergent_while_lanes_wait_inside_its_block)
{
   nir_shader *shader = nir_test_parse(
      "%n = lane_id\n %some = ieq %n, 0\n %u = workgroup_id 0\n %all = ieq %u, 0\n"
      "block b0\n block b1\n break b1, %some\n break b0, %all\n end_block\n end_block\n",
      NULL);
   nir_analyze_divergence(shader);
   EXPECT(is_divergent(shader, NIR_OP_BREAK, 1));
}

TEST(promote, neighbouring_elements_share_a_clamp_and_the_memory_covers_both)
{
   nir_shader *shader =
      nir_test_parse("var v0.32 100\n %x = load_shared.32 0\n %y = iadd.32 no_wrap %x, 1\n"
                     "store_var v0, %x, %x\n %z = load_var.32 v0, %y\n store_shared 4, %z\n",
                     NULL);
   promote_all(shader);
   EXPECT_EQ(nir_test_count(shader, NIR_OP_UMIN), 1);
   EXPECT_EQ(shader->info.scratch_size, 404);
}

TEST(link, a_varying_goes_if_it_is_unread_constant_or_repeated)
{
   nir_shader *vertex = nir_test_parse(
      "shader vert\n %x = load_input.32 0\n %y = load_input.32 1\n"
      "store_output 0, %x\n store_output 1, %y\n store_output 2, 7\n store_output 3, %x\n",
      NULL);
   nir_shader *fragment = nir_test_parse(
      "shader frag\n %a = load_input.32 0\n %b = load_input.32 2\n %c = load_input.32 3\n"
      "store_output 0, %a\n store_output 1, %b\n store_output 2, %c\n",
      NULL);
   nir_link_varyings(vertex, fragment);
   nir_rebuild(fragment, NULL, NULL);
   expect_shader(vertex, "shader vert\n %x = load_input.32 0\n store_output 0, %x\n");
   expect_shader(fragment, "shader frag\n %a = load_input.32 0\n store_output 0, %a\n store_output "
                           "1, 7\n store_output 2, %a\n");
}

TEST(link, varyings_that_are_read_alike_share_slots)
{
   nir_shader *vertex = nir_test_parse(
      "shader vert\n %x = load_input.32 0\n %y = load_input.32 1\n %z = load_input.32 2\n"
      "store_output 0, %x\n store_output 4, %y\n store_output 8, %z\n",
      NULL);
   nir_shader *fragment =
      nir_test_parse("shader frag\n %at = barycentric\n %a = load_input.32 0\n"
                     "%b = load_interpolated.32 4, %at\n %c = load_input.32 8\n"
                     "store_output 0, %a\n store_output 1, %b\n store_output 2, %c\n",
                     NULL);
   nir_link_varyings(vertex, fragment);
   EXPECT_CONTAINS(nir_test_print(vertex), "store_output 4, %1\nstore_output 1, %2");
   EXPECT_CONTAINS(nir_test_print(fragment), "load_input.32 1\n");
}
