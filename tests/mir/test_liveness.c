#include "compiler/mir/mir_allocate.h"
#include "harness/test.h"
#include "shader_text.h"

static const char *
analyze(const char *text)
{
   mir_shader *shader = test_parse(&test_amd_like, text);
   mir_analyze_liveness(shader);
   return test_print(shader);
}

static unsigned
demand(const char *text, unsigned file)
{
   return mir_demand(mir_analyze_liveness(test_parse(&test_amd_like, text)), file);
}

TEST(liveness, drops_dead_chains_and_flags_last_uses)
{
   EXPECT_STRING(analyze("%1:v1 = op\n"
                         "%2:v2 = collect %1, %1\n"
                         "%3:v1 = op %2\n"
                         "use %1\n"
                         "%4:v1 = use %1\n"),
                 "b0:\n"
                 "   %1:v1 = op\n"
                 "   use %1\n"
                 "   %4:v1(kill) = use %1(kill)\n");
}

TEST(liveness, a_condition_code_keeps_only_the_definition_that_is_read)
{
   EXPECT_STRING(analyze("reg200 = op 1\n"
                         "%1:s1, reg200 = op 2\n"
                         "use reg200\n"
                         "reg200 = op 3\n"
                         "%2:s1 = op reg200\n"),
                 "b0:\n"
                 "   %1:s1(kill), reg200 = op 0x2\n"
                 "   use reg200\n");
}

TEST(liveness, a_value_from_outside_lives_round_the_loop_and_an_unread_phi_goes)
{
   EXPECT_STRING(analyze("%1:v1 = op\n"
                         "b1 from 0 2\n"
                         "%2:v1 = phi 0, %3\n"
                         "use %1\n"
                         "branch\n"
                         "b2 from 1\n"
                         "%3:v1 = op\n"
                         "b3 from 1\n"),
                 "b0:\n"
                 "   %1:v1 = op\n"
                 "b1: logical from b0 b2 linear from b0 b2\n"
                 "   use %1\n"
                 "   exit branch\n"
                 "b2: logical from b1 linear from b1\n"
                 "b3: logical from b1 linear from b1\n");
}

TEST(liveness, each_file_follows_its_own_graph)
{
   const char *text = "%1:s1, %2:v1 = op\n"
                      "branch\n"
                      "b1 from 0\n"
                      "%3:s1, %4:v1 = use\n"
                      "b2 linear 0 1\n"
                      "b3 logical 0 linear 2\n"
                      "use %1, %2\n";
   EXPECT_EQ(demand(text, 0), 2);
   EXPECT_EQ(demand(text, 1), 1);
}

TEST(liveness, constraints_add_to_demand)
{
   EXPECT_EQ(demand("%1:v2 = op\n%2:v2 = use %1\n", 1), 2);
   EXPECT_EQ(demand("%1:v2 = op\n%2:v2^ = use %1\n", 1), 4);
   EXPECT_EQ(demand("%1:v2 = op\n%2:v2! = use %1!\nuse %1\n", 1), 4);
   EXPECT_EQ(demand("%1:s3 = use\n", 0), 4);
   EXPECT_EQ(demand("%1:v1@9 = input\n", 1), 10);
}

static void
analyze_in_job(util_job *job, void *text)
{
   analyze(text);
}

TEST(liveness, a_use_that_its_definition_does_not_reach_is_reported)
{
   EXPECT(!util_job_run(test_job(), analyze_in_job,
                        "branch\n"
                        "b1 from 0\n"
                        "%1:s1 = op\n"
                        "b2 logical 1 linear 0 1\n"
                        "use %1\n"));
   EXPECT_CONTAINS(test_job()->error.message, "a linear path reaches a use of %1");
}
