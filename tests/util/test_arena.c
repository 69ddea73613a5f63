#include "harness/test.h"
#include "util/text.h"

TEST(arena, restoring_a_mark_reuses_the_memory_across_chunks)
{
   util_arena *arena = &test_job()->scratch;
   util_alloc(arena, 8);
   util_arena_mark mark = util_arena_save(arena);
   void *small = util_alloc(arena, 16);
   void *large = util_alloc(arena, (size_t)4 << 20);

   util_arena_restore(arena, mark);
   EXPECT(util_alloc(arena, 16) == small);
   EXPECT(util_alloc(arena, (size_t)4 << 20) == large);
}

TEST(arena, a_vector_keeps_its_elements_as_it_grows)
{
   UTIL_VEC(uint32_t) numbers = {0};
   for (uint32_t i = 0; i < 100000; i++)
      util_vec_push(&test_job()->arena, &numbers, i * 3);
   for (uint32_t i = 0; i < 100000; i++)
      EXPECT_EQ(numbers.data[i], i * 3);
}

static void
fail_with_seven(util_job *job, void *data)
{
   util_job_fail(job, UTIL_ERROR_INVALID, "word %d", 7);
}

TEST(job, a_failure_returns_to_the_innermost_run)
{
   EXPECT(!util_job_run(test_job(), fail_with_seven, NULL));
   EXPECT_STRING(test_job()->error.message, "word 7");
}

TEST(text, a_long_format_is_not_cut)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_append(&text, "a");
   util_text_printf(&text, "%500d", 1);
   EXPECT_EQ(strlen(util_text_string(&text)), 501);
}
