/* Generated programs through the parts of NIR that compiling for a real target leaves out. */
#include "compiler/nir/nir_builder.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"
#include "generator/gen_trial.h"
#include "harness/test.h"
#include "util/random.h"

#define PROGRAMS 16

typedef struct subject {
   gen_case c;
   nir_shader *shader;
   gen_buffer expected[GEN_RESULT_COUNT];
} subject;

/* Frees the last subject. Once the reference has run, builders simplify again and use `options`. */
static subject
create_subject(uint64_t seed, const nir_options *options)
{
   static const compiler_target target = {.min_subgroup_size = 8, .max_subgroup_size = 64};
   util_arena *arena = &test_job()->arena;
   util_arena_restore(arena, (util_arena_mark){0});
   util_arena_restore(&test_job()->scratch, (util_arena_mark){0});
   subject s = {.c = gen_create_case(arena, gen_create_program(arena, seed, 0), &target)};
   s.shader = gen_translate(test_job(), &s.c);
   gen_interpret(s.shader, &s.c, s.expected);
   s.shader->options = options;
   return s;
}

static void
expect_same_results(const subject *s, const char *step)
{
   gen_buffer results[GEN_RESULT_COUNT];
   nir_validate(s->shader, step);
   gen_interpret(s->shader, &s->c, results);
   for (unsigned i = 0; i < GEN_BUFFER_COUNT; i++) {
      if (memcmp(results[i].words, s->expected[i].words, results[i].size) != 0)
         FAIL("seed %" PRIu64 ": %s changed buffer %u", s->c.program->seed, step, i);
   }
}

static const char *
print(const nir_shader *shader)
{
   util_text text = util_text_create(&test_job()->arena);
   nir_print(shader, &text);
   return util_text_string(&text);
}

static const nir_options lacks_nothing;

TEST(programs, text_reads_back)
{
   for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
      subject s = create_subject(seed, &lacks_nothing);
      if (seed % 2)
         nir_lower_regs_to_ssa(s.shader);
      const char *text = print(s.shader);
      s.shader = nir_parse(test_job(), text, NULL);
      EXPECT_STRING(print(s.shader), text);
      expect_same_results(&s, "printing and parsing");
   }
}

/* NIR_NONE, which stands for all merges, if there are no phis. */
static nir_value
random_merge(const nir_shader *shader, util_random *random)
{
   uint32_t count = shader->code.instrs.count, start = util_random_below(random, count);
   for (uint32_t i = 0; i < count; i++) {
      uint32_t position = (start + i) % count;
      if (shader->code.instrs.data[position].op == NIR_OP_PHI)
         return (nir_value){nir_phi_marker(&shader->code.instrs.data[position], position)};
   }
   return NIR_NONE;
}

TEST(programs, phis_go_to_registers_in_any_order_and_come_back)
{
   for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
      util_random random = {seed};
      subject s = create_subject(seed, &lacks_nothing);
      nir_lower_regs_to_ssa(s.shader);
      for (unsigned i = 0; i < 4; i++)
         nir_lower_phis_to_regs(s.shader, random_merge(s.shader, &random));
      expect_same_results(&s, "lowering some phis");
      if (seed % 2)
         nir_lower_phis_to_regs(s.shader, NIR_NONE);
      nir_lower_regs_to_ssa(s.shader);
      expect_same_results(&s, "returning to SSA");
   }
}

/* The algebraic rules must not undo an expansion, whatever stands around it. */
TEST(programs, run_on_a_target_with_only_32_bit_integers)
{
   static nir_options options;
   for (unsigned op = 0; op < NIR_OP_COUNT; op++) {
      bool must_stay = op == NIR_OP_U2U || op == NIR_OP_PACK || op == NIR_OP_UNPACK_HIGH;
      if (nir_op_has(op, NIR_PROP_ALU) && !must_stay)
         options.lower_sizes[op] = nir_op_has(op, NIR_PROP_FLOAT) ? 64 : 8 | 16 | 64;
   }

   for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
      subject s = create_subject(seed, &options);
      nir_lower_regs_to_ssa(s.shader);
      s.shader->lowers_alu = true;
      nir_rebuild(s.shader, NULL, NULL);
      expect_same_results(&s, "expanding");
   }
}
