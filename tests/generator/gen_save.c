/* Saves a case in forms that people and other drivers can read. */
#include <inttypes.h>

#include "compiler/nir/nir_text.h"
#include "generator/gen_trial.h"
#include "util/file.h"

#define WORDS_PER_LINE 8

typedef struct saving {
   const char *folder;
   const gen_case *c;
} saving;

static void
write_file(util_job *job, const saving *s, const char *extension, const void *data, size_t size)
{
   util_text path = util_text_create(&job->arena);
   util_text_printf(&path, "%s/seed-%" PRIu64 ".%s", s->folder, s->c->program->seed, extension);
   util_error error;
   if (!util_file_write(util_text_string(&path), data, size, &error))
      util_job_fail(job, error.kind, "%s: %s", util_text_string(&path), error.message);
}

/* Lines of `command`, an offset, `relation` and words. Lines of zeros are left out. */
static void
print_words(util_text *out, const char *command, const char *relation, const uint32_t *words,
            uint32_t size)
{
   static const uint32_t zeros[WORDS_PER_LINE];
   for (uint32_t first = 0; first < size / 4; first += WORDS_PER_LINE) {
      if (memcmp(words + first, zeros, sizeof(zeros)) == 0 && size > GEN_INPUT_BYTES)
         continue;
      util_text_printf(out, "%s %u%s", command, first * 4, relation);
      for (uint32_t i = first; i < first + WORDS_PER_LINE; i++)
         util_text_printf(out, " 0x%x", words[i]);
      util_text_append(out, "\n");
   }
}

static void
print_commands(util_text *out, const gen_case *c, const gen_buffer *expected)
{
   static const char *const uploads[GEN_BUFFER_COUNT] = {
      "ssbo 0 subdata uint",    "ubo 1 subdata uint",      "ssbo 2 subdata uint",
      "ssbo 3 subdata uint",    "ssbo 0:4.0 subdata uint", "ssbo 0:4.1 subdata uint",
      "ssbo 0:4.2 subdata uint"};
   util_text_printf(out, "ubo layout std430\nssbo 2 %u\n", c->buffers[GEN_BINDING_OUTPUT].size);
   for (unsigned i = 0; i < GEN_BUFFER_COUNT; i++)
      print_words(out, uploads[i], "", c->buffers[i].words, c->buffers[i].size);
   print_words(out, "push uint", "", c->push_constants, sizeof(c->push_constants));

   const uint32_t *grid = c->program->num_workgroups;
   util_text_printf(out, "compute %u %u %u\n", grid[0], grid[1], grid[2]);
   gen_buffer output = expected[GEN_BINDING_OUTPUT], counters = expected[GEN_BINDING_COUNTERS];
   print_words(out, "probe ssbo uint 2", " ==", output.words, output.size);
   print_words(out, "probe ssbo uint 3", " ==", counters.words, counters.size);
}

util_text
gen_write_script(util_job *job, const gen_case *c)
{
   gen_buffer expected[GEN_BUFFER_COUNT];
   gen_interpret(gen_translate(job, c), c, expected);

   util_text out = util_text_create(&job->arena);
   util_text_printf(&out, "[require]\nvulkan 1.2\nsubgroup_size %u\n", c->subgroup_size);
   util_text_append(&out, "shaderInt8\nshaderInt16\nshaderInt64\nshaderFloat16\n"
                          "storageBuffer8BitAccess\nstorageBuffer16BitAccess\n"
                          "shaderSubgroupExtendedTypes\nshaderIntegerDotProduct\n"
                          "bufferDeviceAddress\nshaderStorageBufferArrayDynamicIndexing\n"
                          "shaderStorageBufferArrayNonUniformIndexing\n"
                          "\n[compute shader binary]");
   for (uint32_t i = 0; i < c->module.num_words; i++)
      util_text_printf(&out, "%c%x", i % WORDS_PER_LINE ? ' ' : '\n', c->module.words[i]);
   util_text_append(&out, "\n\n[test]\n");
   print_commands(&out, c, expected);
   return out;
}

static void
save(util_job *job, void *data)
{
   const saving *s = data;
   write_file(job, s, "spv", s->c->module.words, s->c->module.num_words * sizeof(uint32_t));

   util_text nir = util_text_create(&job->arena);
   nir_print(gen_translate(job, s->c), &nir);
   write_file(job, s, "nir", nir.chars.data, nir.chars.count);
   if (!s->c->program->uses_addresses) {
      util_text script = gen_write_script(job, s->c);
      write_file(job, s, "shader_test", script.chars.data, script.chars.count);
   }
}

bool
gen_save_case(const char *folder, const gen_case *c, util_error *error)
{
   util_job *job = util_job_create();
   if (!job)
      return util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
   bool saved = util_job_run(job, save, &(saving){folder, c});
   *error = job->error;
   util_job_destroy(job);
   return saved;
}
