#include "harness/test.h"
#include "shader_text.h"

static mir_shader *
allocate(const char *text, unsigned vgprs)
{
   mir_shader *shader = test_parse(&test_amd_like, text);
   test_allocate(shader, 16, vgprs);
   return shader;
}

TEST(spill, the_value_needed_last_goes_and_its_slot_is_used_again)
{
   mir_shader *shader = allocate("%1:v1 = op\n%2:v1 = op\n%3:v1 = op\n"
                                 "use %2, %3\nuse %1\n"
                                 "%4:v1 = op\n%5:v1 = op\n%6:v1 = op\n"
                                 "use %4, %6\nuse %5\n",
                                 2);
   EXPECT_CONTAINS(test_print(shader), "spill %1@");
   EXPECT_CONTAINS(test_print(shader), "spill %5@");
   EXPECT_EQ(shader->files[1].spills, 2);
   EXPECT_EQ(shader->files[1].fills, 2);
   EXPECT_EQ(shader->files[1].spill_slots, 1);
}

TEST(spill, a_constant_is_made_again_and_never_stored)
{
   mir_shader *shader = allocate("%1:v1 = copy 7\nuse %1\n"
                                 "%2:v1 = op\n%3:v1 = op\n"
                                 "use %2, %3\nuse %1\n",
                                 2);
   EXPECT_EQ(test_count(shader, 0, 1, MIR_OP_COPY), 2);
   EXPECT_EQ(shader->files[1].spill_slots, 0);
}

/* In layout order %2 has no later use at all, but the next iteration needs it. */
TEST(spill, a_loop_keeps_what_it_uses_and_the_rest_waits_outside)
{
   mir_shader *shader = allocate("%1:v1 = op\n%2:v1 = op\n"
                                 "b1 from 0 2\n"
                                 "use %2\n"
                                 "branch\n"
                                 "b2 from 1\n"
                                 "%3:v1 = use\n"
                                 "b3 from 1\n"
                                 "use %1\n",
                                 2);
   EXPECT_EQ(shader->files[1].spills, 1);
   EXPECT_EQ(test_count(shader, 1, 3, MIR_OP_SPILL) + test_count(shader, 1, 3, MIR_OP_FILL), 0);
}

TEST(spill, what_a_loop_uses_is_filled_before_it)
{
   mir_shader *shader = allocate("%1:v1 = op\n%2:v2 = use\n"
                                 "b1 from 0 2\n"
                                 "use %1\n"
                                 "branch\n"
                                 "b2 from 1\n"
                                 "b3 from 1\n",
                                 2);
   EXPECT_EQ(test_count(shader, 0, 1, MIR_OP_FILL), 1);
   EXPECT_EQ(shader->files[1].fills, 1);
}

TEST(spill, phis_that_rotate_through_memory_read_the_old_values)
{
   mir_shader *shader = allocate("b1 from 0 2\n"
                                 "%1:v1 = phi 1, %2\n"
                                 "%2:v1 = phi 2, %3\n"
                                 "%3:v1 = phi 3, %1\n"
                                 "use %1\n"
                                 "branch\n"
                                 "b2 from 1\n"
                                 "b3 from 1\n",
                                 1);
   EXPECT_EQ(shader->files[1].high_water, 1);
   EXPECT(shader->files[1].spill_slots >= 2);
}

/* Its slot once counted as free until the back edge stored to it. */
TEST(spill, a_memory_phi_that_starts_undefined_holds_its_slot_for_the_whole_loop)
{
   mir_shader *shader = test_parse(&test_amd_like, "b1 from 0 2\n"
                                                   "%1:v1 = phi 1, %3\n"
                                                   "%2:v1 = phi 2, %3\n"
                                                   "%3:v1 = op\n"
                                                   "use %1\n"
                                                   "use %2\n"
                                                   "branch\n"
                                                   "b2 from 1\n"
                                                   "b3 from 1\n");
   mir_srcs(shader->temps.data[2].def)[0] = mir_undef(1);
   test_allocate(shader, 0, 1);
   EXPECT_EQ(shader->files[1].spill_slots, 3);
}
