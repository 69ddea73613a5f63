/* Each test damages a correct allocation, and expects the checker to say so. */
#include "compiler/mir/mir_check.h"
#include "harness/test.h"
#include "shader_text.h"

typedef struct subject {
   const mir_snapshot *before;
   mir_shader *shader;
} subject;

static subject
allocate(const char *text, unsigned vgprs)
{
   mir_shader *shader = test_parse(&test_amd_like, text);
   subject s = {mir_take_snapshot(shader), shader};
   test_allocate(shader, 16, vgprs);
   return s;
}

static mir_instr **
instrs(subject s, uint32_t block)
{
   return s.shader->blocks.data[block].instrs.data;
}

static void
check(util_job *job, void *data)
{
   const subject *s = data;
   mir_check_allocation(s->before, s->shader);
}

static const char *
complaint(subject s)
{
   EXPECT(!util_job_run(test_job(), check, &s));
   return test_job()->error.message;
}

TEST(check, a_count_taken_from_definitions_misses_a_split_range)
{
   subject s = allocate("%1:v1@0, %2:v1@1 = input\n%3:v1@0 = use\nuse %1, %2, %3\n", 8);
   s.shader->files[1].high_water = 2;
   EXPECT_CONTAINS(complaint(s), "above the high-water mark: %1@v2 = copy");
}

TEST(check, a_clobbered_value)
{
   subject s = allocate("%1:v1 = op\n%2:v1 = use\nuse %1\n", 4);
   instrs(s, 0)[1]->operands[0].reg = 256;
   EXPECT_CONTAINS(complaint(s), "%1 (unit 0) is expected in register 256, which gets something");
}

TEST(check, a_value_clobbered_only_on_the_way_round_a_loop)
{
   subject s = allocate("%1:v1 = op\nb1 from 0 2\nuse %1\nbranch\n"
                        "b2 from 1\n%2:v1 = use\nb3 from 1\n",
                        4);
   instrs(s, 2)[0]->operands[0].reg = 256;
   EXPECT_CONTAINS(complaint(s), "in b2, %1 (unit 0) is expected");
}

TEST(check, the_copies_of_a_phi_on_the_wrong_edges)
{
   subject s = allocate("branch\nb1 from 0\nb2 from 0\nb3 from 1 2\n%1:v1 = phi 1, 2\nuse %1\n", 4);
   instrs(s, 1)[0] = instrs(s, 2)[0];
   EXPECT_CONTAINS(complaint(s), "in b1, 0x1 (unit 0) is expected");
}

TEST(check, a_fill_from_a_slot_that_was_never_stored)
{
   subject s = allocate("%1:v1 = op\n%2:v1 = use\nuse %1\n", 1);
   instrs(s, 0)[1]->imm[0] = s.shader->files[1].spill_slots++;
   EXPECT_CONTAINS(complaint(s), "which some path never writes");
}

TEST(check, broken_constraints)
{
   subject s = allocate("%1:v1 = op\n%2:v1^ = use %1\n", 4);
   instrs(s, 0)[1]->operands[0].reg = 256;
   EXPECT_CONTAINS(complaint(s), "overlaps");

   s = allocate("%1:v1, %2:v1 = op\n%3:v1! = use %1!, %2\n", 4);
   instrs(s, 0)[1]->operands[0].reg = 257;
   EXPECT_CONTAINS(complaint(s), "a tie is broken");

   s = allocate("%1:s4 = use\n%2:s2 = use\n", 4);
   instrs(s, 0)[1]->operands[0].reg = 1;
   EXPECT_CONTAINS(complaint(s), "not aligned");

   s = allocate("%1:v1@2 = use\n", 4);
   instrs(s, 0)[0]->operands[0].reg = 256;
   EXPECT_CONTAINS(complaint(s), "a fixed operand is elsewhere");
}

TEST(check, a_per_lane_copy_before_the_mask_is_set)
{
   subject s = allocate("entry use\n%1:v1 = copy 1\nuse %1\n", 4);
   mir_instr *entry = instrs(s, 0)[0];
   instrs(s, 0)[0] = instrs(s, 0)[1];
   instrs(s, 0)[1] = entry;
   EXPECT_CONTAINS(complaint(s), "outside the block's lane mask");
}

TEST(check, a_dropped_effect_and_an_early_kill_flag)
{
   subject s = allocate("use 1\n", 4);
   s.shader->blocks.data[0].instrs.count = 0;
   EXPECT_CONTAINS(complaint(s), "an instruction is missing");

   s = allocate("%1:v1 = op\nuse %1\nuse %1\n", 4);
   instrs(s, 0)[1]->operands[0].flags |= MIR_OPERAND_KILL;
   EXPECT_CONTAINS(complaint(s), "after a kill flag");
}
