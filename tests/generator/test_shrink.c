/* The shrinker, with a pretended failure: a module that holds a certain opcode. */
#include "generator/gen_trial.h"
#include "harness/test.h"

static bool
has_opcode(gen_module module, SpvOp op)
{
   for (uint32_t at = 5; module.words && at < module.num_words; at += module.words[at] >> 16) {
      if ((module.words[at] & SpvOpCodeMask) == op)
         return true;
   }
   return false;
}

static bool
keeps_opcode(const gen_program *program, void *op)
{
   util_arena_mark mark = util_arena_save(&test_job()->scratch);
   bool kept = has_opcode(gen_write_spirv(&test_job()->scratch, program), *(SpvOp *)op);
   util_arena_restore(&test_job()->scratch, mark);
   return kept;
}

static void
expect_shrinks_around(SpvOp op)
{
   static const compiler_target target = {.min_subgroup_size = 8, .max_subgroup_size = 8};
   util_arena *arena = &test_job()->arena;
   for (uint64_t seed = 1, tried = 0; tried < 3; seed++) {
      gen_program *program = gen_create_program(arena, seed, 0);
      if (!keeps_opcode(program, &op))
         continue;
      tried++;

      gen_shrink(arena, program, keeps_opcode, &op);
      gen_case c = gen_create_case(arena, program, &target);
      EXPECT(has_opcode(c.module, op));
      EXPECT(c.module.num_words < 600);

      /* This fails if an index has lost its mask, or a loop its counter. */
      gen_buffer results[GEN_RESULT_COUNT];
      gen_interpret(gen_translate(test_job(), &c), &c, results);
   }
}

TEST(shrink, keeps_the_cause_and_a_defined_program)
{
   expect_shrinks_around(SpvOpSDiv);
   expect_shrinks_around(SpvOpLoopMerge);
   expect_shrinks_around(SpvOpAtomicIAdd);
   expect_shrinks_around(SpvOpControlBarrier);
}

static bool
keeps_derivative(const gen_program *program, void *data)
{
   SpvOp derivative = SpvOpDPdxFine, loop = SpvOpLoopMerge;
   return keeps_opcode(program, &derivative) && keeps_opcode(program->vertex, &loop);
}

TEST(shrink, simplifies_both_stages_of_a_pipeline)
{
   static const compiler_target target = {.min_subgroup_size = 8, .max_subgroup_size = 8};
   util_arena *arena = &test_job()->arena;
   gen_program *program;
   uint64_t seed = 1;
   do
      program = gen_create_graphics(arena, seed++, 0);
   while (!keeps_derivative(program, NULL));

   gen_shrink(arena, program, keeps_derivative, NULL);
   gen_case c = gen_create_case(arena, program, &target);
   EXPECT(keeps_derivative(program, NULL));
   EXPECT(c.module.num_words + c.vertex_module.num_words < 1500);
   gen_buffer results[GEN_RESULT_COUNT];
   gen_interpret(gen_translate(test_job(), &c), &c, results);
}
