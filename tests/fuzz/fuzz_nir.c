/* NIR as text. What the parser and the validator accept is printed, and must read back the same. */
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"
#include "fuzz/fuzz.h"

typedef struct trial {
   const uint8_t *data;
   size_t size;
   nir_shader *shader;
} trial;

static void
parse(util_job *job, void *data)
{
   trial *t = data;
   char *text = util_zalloc(&job->arena, t->size + 1);
   memcpy(text, t->data, t->size);
   t->shader = nir_parse(job, text, NULL);
}

static void
validate(util_job *job, void *shader)
{
   nir_validate(shader, "parsing");
}

static const char *
print(const nir_shader *shader)
{
   util_text text = util_text_create(&shader->job->arena);
   nir_print(shader, &text);
   return util_text_string(&text);
}

static void
read_back(util_job *job, void *shader)
{
   const char *first = print(shader);
   nir_shader *again = nir_parse(job, first, NULL);
   nir_validate(again, "printing");
   const char *second = print(again);
   if (strcmp(first, second) != 0)
      fuzz_fail("this text:\n%s\nreads back as:\n%s", first, second);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   util_job *job = fuzz_job();
   trial t = {data, size};
   if (fuzz_try(job, parse, &t) && util_job_run(job, validate, t.shader) &&
       !util_job_run(job, read_back, t.shader))
      fuzz_fail("the printed text is refused: %s", job->error.message);
   return 0;
}
