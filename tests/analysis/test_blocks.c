/* Finding loops in decoded code. */
#include "compiler/analysis/cost.h"
#include "harness/test.h"

/* Each word is an instruction: `.` goes on, `e` ends, `bN` may branch to N, and `jN` jumps there.
 * Returns each one's loop depth, or `-` where nothing leads.
 */
static const char *
depths(const char *code)
{
   util_job *job = test_job();
   cost_estimate estimate = {0};
   for (const char *word = code; *word; word += strcspn(word, " "), word += *word == ' ') {
      cost_flow flow = (cost_flow)strcspn(".bje", (char[]){*word, 0});
      util_vec_push(&job->arena, &estimate.steps,
                    (cost_step){.flow = flow, .target = (uint32_t)(word[1] - '0')});
      util_vec_last(&estimate.steps).offset = estimate.steps.count - 1;
   }
   cost_find_blocks(job, &estimate);

   char *text = util_zalloc(&job->arena, estimate.steps.count + 1);
   for (uint32_t i = 0; i < estimate.blocks.count; i++) {
      cost_block block = estimate.blocks.data[i];
      memset(text + block.first, block.is_reached ? '0' + (int)block.loop_depth : '-',
             block.end - block.first);
   }
   return text;
}

TEST(blocks, loops_nest_and_follow_each_other)
{
   EXPECT_STRING(depths(". . . b2 b1 . b5 e"), "01221110");
}

TEST(blocks, two_back_edges_make_one_loop)
{
   EXPECT_STRING(depths(". . b1 b5 j1 e"), "011110");
}

TEST(blocks, a_jump_back_from_out_of_line_is_no_loop)
{
   EXPECT_STRING(depths("b3 . e . j2"), "00000");
}

TEST(blocks, a_block_out_of_line_stays_in_its_loop)
{
   EXPECT_STRING(depths(". b5 . b1 e . j3"), "0111011");
}

TEST(blocks, code_after_the_end_is_not_reached)
{
   EXPECT_STRING(depths(". e . e"), "00--");
}
