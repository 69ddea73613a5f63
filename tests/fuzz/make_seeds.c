/* make_seeds FOLDER SCRIPT...: writes the scripts' shaders to FOLDER/spirv, their NIR to FOLDER/nir
 * and their machine code to FOLDER/code. The targets take turns. Every third module has
 * source positions, and asks for an analysis.
 */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz_api.h"
#include "tools/run/shaders.h"
#include "util/file.h"

#define GENERATOR_WORD 2

typedef struct sower {
   const char *folder, *script;
   uint32_t count, modules, target;
} sower;

static void
write_seed(sower *s, const char *parser, const void *data, size_t size)
{
   char path[4096];
   util_error error;
   snprintf(path, sizeof(path), "%s/%s/made-%u", s->folder, parser, s->count++);
   if (!util_file_write(path, data, size, &error))
      fuzz_fail("%s: %s", path, error.message);
}

static void
write_first_nir(void *data, const char *pass, const char *nir)
{
   if (strcmp(pass, "spirv_to_nir") == 0)
      write_seed(data, "nir", nir, strlen(nir));
}

static void
write_output(sower *s, const tepui_shader *shader, tepui_format format, const char *parser)
{
   const void *data;
   size_t size;
   FUZZ_EXPECT(tepui_shader_emit(fuzz_context(), shader, format, &data, &size) == TEPUI_OK);
   write_seed(s, parser, data, size);
}

static void
sow_module(util_job *job, sower *s, run_spirv spirv)
{
   s->target = tepui_target_at(s->target + 1) ? s->target + 1 : 0;
   size_t size = spirv.num_words * sizeof(uint32_t);
   uint32_t *words = util_memdup(&job->arena, spirv.words, size);
   words[GENERATOR_WORD] = s->target | (s->modules++ % 3 == 0 ? FUZZ_SPIRV_ANALYSIS << 16 : 0);
   write_seed(s, "spirv", words, size);

   tepui_module *module;
   FUZZ_EXPECT(tepui_module_create(fuzz_context(), words, size, &module) == TEPUI_OK);
   const tepui_compile_options options = {.struct_size = sizeof(options),
                                          .flags = TEPUI_COMPILE_KEEP_NIR,
                                          .after_pass = write_first_nir,
                                          .user_data = s};
   tepui_shader *shader;
   const tepui_target *target = tepui_target_at(s->target);
   if (fuzz_accepted(tepui_compile(fuzz_context(), target, module, &options, &shader))) {
      write_output(s, shader, TEPUI_FORMAT_NIR, "nir");
      write_output(s, shader, TEPUI_FORMAT_ELF, "code");
      write_output(s, shader, TEPUI_FORMAT_CODE, "code");
   }
   tepui_shader_destroy(shader);
   tepui_module_destroy(module);
}

static void
sow_script(util_job *job, void *data)
{
   sower *s = data;
   const script *parsed = script_read(job, s->script);
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
      run_spirv spirv = run_build_spirv(job, fuzz_context(), parsed, stage, s->modules % 3 == 0);
      if (spirv.num_words)
         sow_module(job, s, spirv);
   }
}

int
main(int argc, char **argv)
{
   sower s = {.folder = argv[1]};
   for (int i = 2; i < argc; i++) {
      util_job *job = fuzz_job();
      s.script = argv[i];
      if (!util_job_run(job, sow_script, &s))
         fuzz_fail("%s: %s", s.script, job->error.message);
   }
   return EXIT_SUCCESS;
}
