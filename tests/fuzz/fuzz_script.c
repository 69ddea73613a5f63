/* The scripts of `tepui run`. GLSL and SPIR-V assembly are left to the libraries that read them. */
#include "fuzz/fuzz.h"
#include "tools/run/shaders.h"

static void
read_script(util_job *job, void *path)
{
   const script *s = script_read(job, path);
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
      if (s->shaders[stage].count && s->shaders[stage].data[0].language == SCRIPT_SPIRV_BINARY)
         run_spirv_has_entry_point(run_build_spirv(job, NULL, s, stage, false), "main");
   }

   /* The runner indexes with these, unchecked. */
   for (uint32_t i = 0; i < s->commands.count; i++) {
      const script_command *command = &s->commands.data[i];
      if (command->op == SCRIPT_WRITE_BUFFER || command->op == SCRIPT_PROBE_BUFFER)
         FUZZ_EXPECT(command->buffer < s->buffers.count);
      if (command->op == SCRIPT_DRAW)
         FUZZ_EXPECT(command->draw.pipeline < s->pipelines.count);
   }
   for (uint32_t i = 0; i < s->buffers.count; i++)
      FUZZ_EXPECT(s->buffers.data[i].size <= SCRIPT_MAX_BUFFER_SIZE);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   fuzz_try(fuzz_job(), read_script, (void *)fuzz_file(0, data, size));
   return 0;
}
