/* SPIR-V through to machine code, with the validators on. The header's generator word, which means
 * nothing to a compiler, chooses the target and the options.
 */
#include "fuzz/fuzz_api.h"
#include "tepui/analysis.h"

#define GENERATOR_OFFSET 8

typedef struct choices {
   uint8_t target, entry_point, flags;
} choices;

static const tepui_target *
choose_target(unsigned choice)
{
   uint32_t count = 1;
   while (tepui_target_at(count))
      count++;
   return tepui_target_at(choice % count);
}

static void
list(const tepui_shader *shader)
{
   for (tepui_format format = TEPUI_FORMAT_ELF; format <= TEPUI_FORMAT_NIR; format++) {
      const void *data;
      size_t size;
      if (tepui_shader_emit(fuzz_context(), shader, format, &data, &size) != TEPUI_OK)
         fuzz_fail("%s", tepui_context_error(fuzz_context()));
   }
   tepui_shader_stat(shader, TEPUI_STAT_LATENCY);
}

static void
compile(const tepui_module *module, choices chosen)
{
   const tepui_target *target = choose_target(chosen.target);
   uint32_t entry = chosen.entry_point % MAX2(tepui_module_entry_point_count(module), 1);
   const tepui_compile_options options = {
      .struct_size = sizeof(options),
      .entry_point = tepui_module_entry_point_name(module, entry),
      .stage = tepui_module_entry_point_stage(module, entry),
      .flags = TEPUI_COMPILE_VALIDATE |
               (chosen.flags & FUZZ_SPIRV_ROBUST ? TEPUI_COMPILE_ROBUST_BUFFERS : 0) |
               (chosen.flags & FUZZ_SPIRV_LISTINGS ? TEPUI_COMPILE_KEEP_NIR : 0),
      .subgroup_size = chosen.flags & FUZZ_SPIRV_NARROWEST ? tepui_target_min_subgroup_size(target)
                       : chosen.flags & FUZZ_SPIRV_WIDEST  ? tepui_target_max_subgroup_size(target)
                                                           : 0,
   };
   if (chosen.flags & FUZZ_SPIRV_ANALYSIS) {
      tepui_analysis *analysis;
      fuzz_accepted(tepui_analyze(fuzz_context(), target, module, &options, &analysis));
      tepui_analysis_destroy(analysis);
      return;
   }
   tepui_shader *shader;
   if (fuzz_accepted(tepui_compile(fuzz_context(), target, module, &options, &shader)) &&
       (chosen.flags & FUZZ_SPIRV_LISTINGS))
      list(shader);
   tepui_shader_destroy(shader);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   tepui_module *module;
   if (fuzz_accepted(tepui_module_create(fuzz_context(), data, size, &module))) {
      choices chosen;
      memcpy(&chosen, data + GENERATOR_OFFSET, sizeof(chosen));
      compile(module, chosen);
   }
   tepui_module_destroy(module);
   return 0;
}
