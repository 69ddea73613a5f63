/* What a preamble takes over. */
#include "compiler/nir/nir_preamble.h"
#include "nir_test.h"

#define PROLOGUE "%x = local_id 0\n%address = load_root.64 offset=0 align=8 0\n"
#define STORE(value) "store_shared align=4 %x, " value "\n"
#define LOAD(flags) "%v = load_global.32 " flags " align=4 %address\n"

static nir_hoisting
classify(const nir_instr *instr, const void *data)
{
   if (instr->op == NIR_OP_LOAD_ROOT || instr->op == NIR_OP_FNEG)
      return NIR_HOIST_FREE;
   return instr->num_srcs ? NIR_HOIST_WORTHWHILE : NIR_HOIST_NEVER;
}

/* The stored values with their units, then the arithmetic and loads left in the main program. */
static const char *
plan(const char *body, uint32_t max_units)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "shared_size 256\n%s%s", PROLOGUE, body);
   nir_shader *shader = nir_test_parse(text.chars.data, NULL);
   nir_preamble preamble =
      nir_plan_preamble(shader, nir_count_uses(shader), max_units, classify, NULL);

   text = util_text_create(&test_job()->arena);
   for (uint32_t i = 0; i < preamble.stored.count; i++) {
      nir_stored_value stored = preamble.stored.data[i];
      util_text_printf(&text, "%s@%u ", nir_op_infos[nir_instr_of(shader, stored.value)->op].name,
                       stored.unit);
   }
   util_text_printf(&text, "|");
   for (uint32_t i = 1; i < shader->code.instrs.count; i++) {
      nir_op op = shader->code.instrs.data[i].op;
      if ((preamble.roles[i] & NIR_ROLE_MAIN) && nir_op_has(op, NIR_PROP_ALU | NIR_PROP_READS))
         util_text_printf(&text, " %s", nir_op_infos[op].name);
   }
   return text.chars.data;
}

TEST(preamble, only_the_last_uniform_value_is_stored)
{
   EXPECT_STRING(
      plan(LOAD("read_only") "%w = imul.32 %v, 7\n%y = iadd.32 %w, %x\n" STORE("%y"), 64),
      "imul@0 | iadd");
}

TEST(preamble, what_is_free_stays_with_its_user)
{
   EXPECT_STRING(plan(LOAD("read_only") "%w = fneg.32 %v\n" STORE("%w"), 64),
                 "load_global@0 | fneg");
}

TEST(preamble, memory_that_may_change_is_read_in_the_main_program)
{
   EXPECT_STRING(plan(LOAD("") STORE("%v"), 64), "| load_global");
   EXPECT_STRING(plan(LOAD("read_only volatile") STORE("%v"), 64), "| load_global");
}

#define IN_ARM(code) "%c = ieq %x, 0\nif %c\n" code STORE("%v") "else\nend_if\n"
#define AFTER_BREAK(code) "%c = ieq %x, 0\nblock b0\nbreak b0, %c\n" code STORE("%v") "end_block\n"

TEST(preamble, a_load_leaves_control_flow_only_if_it_cannot_fault)
{
   EXPECT_STRING(plan(IN_ARM(LOAD("read_only")), 64), "| ieq load_global");
   EXPECT_STRING(plan(AFTER_BREAK(LOAD("read_only")), 64), "| ieq load_global");
   EXPECT_STRING(plan(IN_ARM(LOAD("read_only can_speculate")), 64), "load_global@0 | ieq");
}

TEST(preamble, equal_values_from_different_scopes_share_a_register)
{
   EXPECT_STRING(
      plan(IN_ARM(LOAD("read_only can_speculate")) "%w = load_global.32 read_only can_speculate "
                                                   "align=4 %address\n" STORE(
                                                      "%w") "%other = load_global.32 read_only "
                                                            "can_speculate offset=4 align=4 "
                                                            "%address\n" STORE("%other"),
           64),
      "load_global@0 load_global@2 load_global@0 | ieq");
}

TEST(preamble, addresses_are_kept_when_registers_run_out)
{
   const char *body =
      LOAD("read_only") "%w = imul.32 %v, 7\n" STORE("%w") "%p = iadd.64 %address, 8\n"
                                                           "store_global align=4 %p, %x\n";
   EXPECT_STRING(plan(body, 6), "iadd@0 imul@4 |");
   EXPECT_STRING(plan(body, 4), "iadd@0 | load_global imul");
   EXPECT_STRING(plan(body, 0), "| load_global imul iadd");
}
