#include "harness/test.h"
#include "shader_text.h"

/* The first temp that each instruction defines, or `-`. */
static const char *
order(const char *text, unsigned vgprs)
{
   mir_shader *shader = test_parse(&test_amd_like, text);
   mir_schedule(mir_analyze_liveness(shader), (unsigned[MIR_MAX_FILES]){16, vgprs}, test_describe);

   util_text out = util_text_create(&test_job()->arena);
   for (uint32_t i = 0; i < shader->blocks.data[0].instrs.count; i++) {
      const mir_instr *instr = shader->blocks.data[0].instrs.data[i];
      if (instr->num_defs && instr->operands[0].kind == MIR_OPERAND_TEMP)
         util_text_printf(&out, "%u", instr->operands[0].value);
      else
         util_text_append(&out, "-");
   }
   return util_text_string(&out);
}

static const char *const two_chains = "%1:v1 = op\n%2:v2 = load %1\n%3:v1 = op %2\n"
                                      "%4:v1 = op\n%5:v2 = load %4\n%6:v1 = op %5, %3\n"
                                      "use %6\n";

TEST(schedule, loads_go_up_together_after_their_addresses)
{
   EXPECT_STRING(order(two_chains, 4), "142536-");
}

TEST(schedule, nothing_moves_if_that_would_pass_the_limit)
{
   EXPECT_STRING(order(two_chains, 3), "123456-");
}

TEST(schedule, loads_that_depend_on_loads_form_a_second_group)
{
   EXPECT_STRING(
      order("%1:s4 = load\n%2:v1 = load %1\n%3:s4 = load\n%4:v1 = load %3\nuse %2, %4\n", 8),
      "1324-");
}

TEST(schedule, a_load_passes_no_store_and_no_effect)
{
   EXPECT_STRING(order("store\n%1:v1 = load\nuse %1\n", 8), "-1-");
   EXPECT_STRING(order("use\n%1:v1 = op\n%2:v1 = load\nuse %1, %2\n", 8), "-21-");
}

TEST(schedule, an_address_that_writes_the_condition_code_moves_only_to_where_it_is_dead)
{
   EXPECT_STRING(order("reg200 = op\n%1:s1 = op reg200\n"
                       "%2:s1, reg200 = op\n%3:v1 = load %2\nuse %1, %3\n",
                       8),
                 "23-1-");
   EXPECT_STRING(order("reg200 = op\nuse\n%1:s1 = op reg200\n"
                       "%2:s1, reg200 = op\n%3:v1 = load %2\nuse %1, %3\n",
                       8),
                 "--123-");
   EXPECT_STRING(order("%1:v1 = op\n%2:s1, reg200 = op\n%3:s1 = op reg200\n"
                       "%4:v1 = load %2\nuse %1, %3, %4\n",
                       8),
                 "1234-");
}
