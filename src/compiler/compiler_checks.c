#include "compiler/compiler_checks.h"

#include "compiler/analysis/lines.h"

/* FNV-1a, which tells modules without a file's name apart, and is easy to repeat in a script. */
static uint32_t
hash_module(const compiler_stage *stage)
{
   uint32_t hash = 0x811c9dc5;
   for (size_t i = 0; i < stage->spirv_size; i++)
      hash = (hash ^ ((const uint8_t *)stage->spirv)[i]) * 0x01000193;
   return hash;
}

const check_shader *
compiler_describe_checks(util_job *job, const compiler_stage *stage, const spirv_checks *checks,
                         const compiler_binary *binary)
{
   static const char *const stages[] = {"vertex", "fragment", "compute"};
   const compiler_lines *table = binary->lines;
   check_line *lines = util_new(&job->arena, check_line, table->num_entries);
   for (uint32_t i = 0; i < table->num_entries; i++) {
      compiler_line entry = table->entries[i];
      lines[i] = (check_line){entry.offset, entry.file, entry.line};
   }
   const char **files = util_new(&job->arena, const char *, table->num_files);
   for (uint32_t i = 0; i < table->num_files; i++)
      files[i] = table->files[i].name;

   check_shader shader = {
      .code_size = binary->image_size,
      .checks = checks->flags,
      .stage = stages[stage->stage],
      .module_hash = hash_module(stage),
      .subgroup_size = binary->info.subgroup_size,
      .shared_size = binary->info.shared_size,
      .cleared_shared_size = checks->cleared_shared_size,
      .num_sites = checks->sites.count,
      .num_lines = table->num_entries,
      .num_files = table->num_files,
      .sites = checks->sites.data,
      .lines = lines,
      .files = files,
   };
   if (stage->stage == SHADER_STAGE_COMPUTE)
      memcpy(shader.workgroup_size, binary->info.workgroup_size, sizeof(shader.workgroup_size));
   return util_memdup(&job->arena, &shader, sizeof(shader));
}
