/* The helpers of test_pipeline.h. */
#include "harness/test_pipeline.h"

#include "compiler/glsl/glsl.h"

bool
test_compile_glsl(const compiler_target *target, shader_stage stage, const char *text,
                  const shader_graphics_state *state, const shader_layout *layout,
                  compiler_binary *binary)
{
   util_job *job = test_job();
   util_text whole = util_text_create(&job->arena);
   util_text_printf(&whole, "#version 460\n%s\n", text);
   glsl_source source = {"test", whole.chars.data, whole.chars.count};
   glsl_request glsl = {.stage = stage, .sources = &source, .num_sources = 1, .vulkan_minor = 2};
   size_t num_words;
   const uint32_t *words = glsl_compile(job, &glsl, &num_words);

   compiler_request request = {
      .stages = {{stage, words, num_words * 4, "main"}},
      .num_stages = 1,
      .layout = layout,
      .graphics = state,
      .flags = COMPILER_VALIDATE | COMPILER_KEEP_OUTPUTS,
   };
   return compiler_compile(job, target, &request, binary);
}

unsigned
count_in(const char *text, const char *part)
{
   unsigned count = 0;
   for (; (text = strstr(text, part)); text++)
      count++;
   return count;
}

void
expect_in_order(const char *file, int line, const char *text, const char *const *parts)
{
   for (const char *at = text; *parts; parts++) {
      at = strstr(at, *parts);
      if (!at)
         test_fail(file, line, "expected \"%s\" at its place in:\n%s", *parts, text);
      at += strlen(*parts);
   }
}
