#include "compiler/mir/mir_moves.h"
#include "harness/test.h"
#include "shader_text.h"
#include "util/random.h"

static mir_shader *
allocate(const char *text, unsigned vgprs)
{
   mir_shader *shader = test_parse(&test_amd_like, text);
   test_allocate(shader, 16, vgprs);
   return shader;
}

static unsigned
copies(const char *text, unsigned vgprs)
{
   return test_count(allocate(text, vgprs), 0, UINT32_MAX, MIR_OP_COPY);
}

TEST(assign, the_parts_of_a_vector_are_made_in_place)
{
   EXPECT_EQ(copies("%1:v3 = op\n"
                    "%2:v1, %3:v1, %4:v1 = split %1\n"
                    "%5:v1 = op %4\n"
                    "%6:v1 = op %3\n"
                    "%7:v1 = op %6\n"
                    "%8:v1 = op %2, %6\n"
                    "%9:v3 = collect %8, %5, %7\n"
                    "use %9\n",
                    8),
             0);
}

TEST(assign, a_carried_value_keeps_its_register_while_it_is_dead)
{
   EXPECT_EQ(copies("%1:v1 = op\n"
                    "b1 from 0 2\n"
                    "%2:v1 = phi %1, %4\n"
                    "branch\n"
                    "b2 from 1\n"
                    "%3:v1 = op %2\n"
                    "%4:v1 = op %3\n"
                    "use %3\n"
                    "b3 from 1\n",
                    4),
             0);
}

TEST(assign, both_arms_agree_on_a_phi_that_ends_in_a_vector)
{
   EXPECT_EQ(copies("%1:v1 = op\n"
                    "branch\n"
                    "b1 from 0\n"
                    "%2:v1 = op\n"
                    "b2 from 0\n"
                    "%3:v1 = op\n"
                    "b3 from 1 2\n"
                    "%4:v1 = phi %2, %3\n"
                    "%5:v2 = collect %1, %4\n"
                    "use %5\n",
                    4),
             0);
}

TEST(assign, a_tied_source_is_copied_only_if_it_lives_on)
{
   EXPECT_EQ(copies("%1:v1 = op\n%2:v1! = use %1!\n", 4), 0);
   EXPECT_EQ(copies("%1:v1 = op\n%2:v1! = use %1!\nuse %1\n", 4), 1);
}

TEST(assign, a_value_is_made_where_a_fixed_source_needs_it)
{
   EXPECT_STRING(test_print(allocate("%1:v2 = op\nuse %1@6\n", 8)), "b0:\n"
                                                                    "   %1@v[6:7] = op\n"
                                                                    "   use %1@v[6:7](kill)\n");
}

TEST(assign, a_critical_edge_gets_a_block_only_if_the_other_path_needs_the_register)
{
   const char *harmless = "branch\n"
                          "b1 from 0\n"
                          "b2 logical 1 linear 0 1\n"
                          "%1:s1 = phi 1, 2\n"
                          "use %1\n";
   const char *harmful = "%1:s1 = op\n"
                         "branch\n"
                         "b1 from 0\n"
                         "b2 logical 1 linear 0 1\n"
                         "%2:s1 = phi 1, %1\n"
                         "use %2\n";
   EXPECT_EQ(allocate(harmless, 4)->blocks.count, 3);
   EXPECT_CONTAINS(test_print(allocate(harmful, 4)), "b2: logical from b1 linear from b3 b1\n"
                                                     "   use %2@s0(kill)\n"
                                                     "b3: on-edge linear from b0\n"
                                                     "   exit %2@s0 = copy 0x1\n");
}

/* No definition is ever in v3: only the range that the fixed definition pushes out. */
TEST(assign, the_high_water_mark_includes_a_register_that_only_a_split_range_uses)
{
   mir_shader *shader = allocate("%1:v1@0, %2:v1@1, %3:v1@2 = input\n"
                                 "%4:v1@0 = use\n"
                                 "use %1, %2, %3, %4\n",
                                 8);
   EXPECT_CONTAINS(test_print(shader), "%1@v3 = copy %1@v0\n");
   EXPECT_EQ(shader->splits, 1);
   EXPECT_EQ(shader->files[1].high_water, 4);
}

TEST(assign, a_vector_finds_room_in_a_full_and_fragmented_file)
{
   mir_shader *shader = test_parse(&test_agx_like, "%1:h1@0, %2:h1@3, %3:h2@6 = input\n"
                                                   "%4:h4 = op\n"
                                                   "use %1, %2, %3, %4\n");
   test_allocate(shader, 8, 0);
   EXPECT_EQ(shader->files[0].high_water, 8);
   EXPECT_EQ(shader->files[0].spills, 0);
   EXPECT_EQ(shader->splits, 2);
}

static void
run_moves(const mir_instr *copy, uint32_t *regs)
{
   mir_move moves[MIR_MAX_REGS];
   unsigned count = mir_order_moves(copy, moves);
   EXPECT(count <= copy->num_defs);
   for (unsigned i = 0; i < count; i++) {
      uint32_t old = regs[moves[i].dst];
      regs[moves[i].dst] = moves[i].kind == MIR_MOVE_CONST ? moves[i].value : regs[moves[i].src];
      if (moves[i].kind == MIR_MOVE_SWAP)
         regs[moves[i].src] = old;
   }
}

TEST(moves, any_parallel_copy_gives_each_register_its_old_source)
{
   enum {
      COUNT = 8
   };
   mir_shader *shader = mir_shader_create(test_job(), &test_amd_like.mir);
   util_random random = {1};

   for (unsigned trial = 0; trial < 5000; trial++) {
      unsigned num_defs = 1 + util_random_below(&random, COUNT);
      mir_instr *copy = mir_new_instr(shader, MIR_OP_COPY, num_defs, num_defs);
      uint32_t regs[COUNT], expected[COUNT];
      for (unsigned i = 0; i < COUNT; i++) {
         regs[i] = i;
         expected[i] = i < num_defs ? util_random_below(&random, COUNT + 1) : i;
      }
      for (unsigned i = 0; i < num_defs; i++) {
         mir_defs(copy)[i] = mir_reg(i, 1);
         mir_srcs(copy)[i] = expected[i] == COUNT ? mir_const(COUNT, 1) : mir_reg(expected[i], 1);
      }
      run_moves(copy, regs);
      EXPECT(!memcmp(regs, expected, sizeof(regs)));
   }
}
