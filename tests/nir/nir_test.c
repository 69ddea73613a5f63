#include "nir/nir_test.h"

#include "compiler/nir/nir_validate.h"

nir_shader *
nir_test_parse(const char *text, const nir_options *options)
{
   nir_shader *shader = nir_parse(test_job(), text, options);
   nir_validate(shader, "parsing");
   return shader;
}

const char *
nir_test_print(const nir_shader *shader)
{
   nir_validate(shader, "the pass");
   util_text text = util_text_create(&test_job()->arena);
   nir_print_live(shader, nir_count_uses(shader), &text);
   return util_text_string(&text);
}

unsigned
nir_test_count(const nir_shader *shader, nir_op op)
{
   const uint32_t *uses = nir_count_uses(shader);
   unsigned count = 0;
   for (uint32_t i = 0; i < shader->code.instrs.count; i++)
      count += uses[i] && shader->code.instrs.data[i].op == op;
   return count;
}

/* The expected side keeps its dead code, or a test with no live code would pass whatever it said.
 */
void
nir_test_expect_shader(const char *file, int line, const nir_shader *shader, const char *expected)
{
   util_text want = util_text_create(&test_job()->arena);
   nir_print(nir_test_parse(expected, NULL), &want);
   test_expect_string(file, line, nir_test_print(shader), util_text_string(&want));
}

void
nir_test_expect_pass(const char *file, int line, nir_test_pass *pass, const char *before,
                     const char *after)
{
   nir_shader *shader = nir_test_parse(before, NULL);
   pass(shader);
   nir_test_expect_shader(file, line, shader, after);
}

void
nir_test_forget_divergence(nir_shader *shader)
{
   for (uint32_t i = 0; i < shader->code.instrs.count; i++)
      shader->code.instrs.data[i].flags &= (uint8_t)~NIR_FLAG_DIVERGENT;
}
