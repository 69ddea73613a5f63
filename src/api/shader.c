/* What a compiled shader gives: statistics, and its code in each format. */
#include "api/api.h"
#include "compiler/analysis/cost.h"

#define INFO(member) offsetof(compiler_shader_info, member)

static const struct {
   const char *name;
   size_t offset; /* of a uint32_t */
} stats[] = {
   [TEPUI_STAT_INSTRUCTIONS] = {"instructions", INFO(stats.instructions)},
   [TEPUI_STAT_CODE_SIZE] = {"code_size", INFO(stats.code_size)},
   [TEPUI_STAT_REGISTERS] = {"registers", INFO(stats.registers)},
   [TEPUI_STAT_SPILLS] = {"spills", INFO(stats.spills)},
   [TEPUI_STAT_SCALAR_REGISTERS] = {"scalar_registers", INFO(stats.scalar_registers)},
   [TEPUI_STAT_SCALAR_SPILLS] = {"scalar_spills", INFO(stats.scalar_spills)},
   [TEPUI_STAT_FILLS] = {"fills", INFO(stats.fills)},
   [TEPUI_STAT_SPLITS] = {"splits", INFO(stats.splits)},
   [TEPUI_STAT_COPIES] = {"copies", INFO(stats.copies)},
   [TEPUI_STAT_BRANCHES] = {"branches", INFO(stats.branches)},
   [TEPUI_STAT_WAVES] = {"waves", INFO(stats.waves)},
   [TEPUI_STAT_SUBGROUP_SIZE] = {"subgroup_size", INFO(subgroup_size)},
   [TEPUI_STAT_SHARED_SIZE] = {"shared_size", INFO(shared_size)},
   [TEPUI_STAT_SCRATCH_SIZE] = {"scratch_size", INFO(scratch_size)},
   [TEPUI_STAT_PREAMBLE_INSTRUCTIONS] = {"preamble_instructions",
                                         INFO(stats.preamble_instructions)},
   [TEPUI_STAT_SYNC_NOPS] = {"sync_nops", INFO(stats.sync_nops)},
   [TEPUI_STAT_OCCUPANCY] = {"occupancy", INFO(stats.occupancy)},
   [TEPUI_STAT_LATENCY] = {"latency", INFO(stats.latency)},
   [TEPUI_STAT_INVERSE_THROUGHPUT] = {"inverse_throughput", INFO(stats.inverse_throughput)},
};

const char *
tepui_stat_name(tepui_stat stat)
{
   return (size_t)stat < ARRAY_SIZE(stats) ? stats[stat].name : NULL;
}

uint64_t
tepui_shader_stat(const tepui_shader *shader, tepui_stat stat)
{
   compiler_binary binary = shader->binary;
   if (stat == TEPUI_STAT_LATENCY || stat == TEPUI_STAT_INVERSE_THROUGHPUT)
      cost_add_statistics(shader->target->cost, &binary);

   uint32_t value = 0;
   if (tepui_stat_name(stat))
      memcpy(&value, (const char *)&binary.info + stats[stat].offset, sizeof(value));
   return value;
}

tepui_stage
tepui_shader_stage(const tepui_shader *shader)
{
   return api_public_stage((shader_stage)shader->binary.info.stage);
}

static const void *
write_format(util_job *job, const tepui_shader *shader, tepui_format format, size_t *size)
{
   const compiler_binary *binary = &shader->binary;
   util_text text = util_text_create(&job->arena);

   switch (format) {
   case TEPUI_FORMAT_ELF: return shader->target->write_elf(job, binary, shader->entry_point, size);
   case TEPUI_FORMAT_CODE: *size = binary->info.stats.code_size; return binary->image;
   case TEPUI_FORMAT_ASSEMBLY:
      shader->target->disassemble(job, binary->image, binary->info.stats.code_size,
                                  binary->info.subgroup_size, &text);
      *size = text.chars.count;
      return util_text_string(&text);
   case TEPUI_FORMAT_NIR:
      if (!binary->nir_text)
         util_job_fail(job, UTIL_ERROR_INVALID, "NIR is kept only with TEPUI_COMPILE_KEEP_NIR");
      *size = strlen(binary->nir_text);
      return binary->nir_text;
   }
   util_job_fail(job, UTIL_ERROR_INVALID, "%d is not a format", (int)format);
}

typedef struct emit_call {
   tepui_context *context;
   const tepui_shader *shader;
   tepui_format format;
   const void **data;
   size_t *size;
} emit_call;

static void
emit(util_job *job, void *data)
{
   const emit_call *call = data;
   api_require(job, call->shader, "shader");
   api_require(job, call->data, "data");
   api_require(job, call->size, "size");

   size_t size;
   const void *bytes = write_format(job, call->shader, call->format, &size);
   *call->data = api_set_result(call->context, bytes, size);
   *call->size = size;
}

tepui_status
tepui_shader_emit(tepui_context *context, const tepui_shader *shader, tepui_format format,
                  const void **data, size_t *size)
{
   if (data)
      *data = NULL;
   if (size)
      *size = 0;
   return api_call(context, emit, &(emit_call){context, shader, format, data, size});
}
