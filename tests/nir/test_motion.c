#include "compiler/nir/nir_passes.h"
#include "nir/nir_test.h"

static const nir_options roomy = {.free_registers = 64 * 32};
static const nir_options crowded = {.free_registers = 0};

#define HEAD "shader comp\n subgroup_size 32\n %lane = local_index\n"
#define LOOP "block b0\n loop (0)\n %i = phi.32\n %done = uge %i, %lane\n break b0, %done\n"
#define END_LOOP "%next = iadd.32 %i, 4\n end_loop (%next)\n end_block unreachable\n"

static void
expect_moved(const nir_options *options, const char *before, const char *after)
{
   nir_shader *shader = nir_test_parse(before, options);
   nir_move_code(shader);
   nir_test_forget_divergence(shader);
   expect_shader(shader, after);
}

TEST(hoist, invariant_arithmetic_leaves_its_loop)
{
   expect_moved(&roomy, HEAD LOOP "%x = imul.32 %lane, 7\n store_shared %i, %x\n" END_LOOP,
                HEAD "%x = imul.32 %lane, 7\n" LOOP "store_shared %i, %x\n" END_LOOP);
}

TEST(hoist, nothing_leaves_when_registers_are_short)
{
   nir_shader *shader =
      nir_test_parse(HEAD LOOP "%x = imul.32 %lane, 7\n store_shared %i, %x\n" END_LOOP, &crowded);
   nir_move_code(shader);
   EXPECT(!shader->had[NIR_HOISTED]);
}

TEST(hoist, a_load_that_the_loop_may_change_stays)
{
   const char *text = HEAD LOOP "%x = load_shared.32 %lane\n store_shared %i, %x\n" END_LOOP;
   expect_moved(&roomy, text, text);
}

#define TEST_LANE "%c = ult %lane, 5\n"

TEST(sink, arithmetic_enters_the_arm_that_reads_it)
{
   expect_moved(&roomy,
                HEAD "%x = imul.32 %lane, 7\n" TEST_LANE "if %c\n store_shared 0, %x\n end_if\n",
                HEAD TEST_LANE "if %c\n %x = imul.32 %lane, 7\n store_shared 0, %x\n end_if\n");
}

TEST(sink, a_load_does_not_pass_a_store)
{
   const char *text = HEAD "%x = load_shared.32 %lane\n store_shared 8, 1\n" TEST_LANE
                           "if %c\n store_shared 0, %x\n end_if\n";
   expect_moved(&roomy, text, text);
}

TEST(sink, what_other_lanes_read_is_computed_by_all)
{
   const char *text = HEAD "%x = imul.32 %lane, 7\n" TEST_LANE
                           "if %c\n %y = shuffle_xor.32 1, %x\n store_shared 0, %y\n end_if\n";
   expect_moved(&roomy, text, text);
}
