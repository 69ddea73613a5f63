/* The list of targets, and disassembly, which needs nothing but a target. */
#include "api/api.h"

#if TEPUI_WITH_AMD
#include "amd/compiler/amd_compiler.h"
#endif
#if TEPUI_WITH_INTEL
#include "intel/compiler/intel_compiler.h"
#endif
#if TEPUI_WITH_ASAHI
#include "asahi/compiler/agx_compiler.h"
#endif

static const tepui_target targets[] = {
#if TEPUI_WITH_AMD
   {&amd_target_gfx1030},
#endif
#if TEPUI_WITH_INTEL
   {&intel_target_tgl},
   {&intel_target_dg2},
#endif
#if TEPUI_WITH_ASAHI
   {&agx_target_g13},
#endif
   {NULL},
};

const tepui_target *
tepui_target_at(uint32_t index)
{
   return index < ARRAY_SIZE(targets) && targets[index].compiler ? &targets[index] : NULL;
}

const tepui_target *
tepui_target_find(const char *name)
{
   for (const tepui_target *target = targets; name && target->compiler; target++) {
      if (!strcmp(target->compiler->name, name))
         return target;
   }
   return NULL;
}

const char *
tepui_target_name(const tepui_target *target)
{
   return target->compiler->name;
}

const char *
tepui_target_description(const tepui_target *target)
{
   return target->compiler->description;
}

uint32_t
tepui_target_min_subgroup_size(const tepui_target *target)
{
   return target->compiler->min_subgroup_size;
}

uint32_t
tepui_target_max_subgroup_size(const tepui_target *target)
{
   return target->compiler->max_subgroup_size;
}

void
api_check_subgroup_size(util_job *job, const compiler_target *target, size_t size)
{
   if (size && (!util_is_power_of_two(size) || size < target->min_subgroup_size ||
                size > target->max_subgroup_size))
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "%s has no subgroups of %zu", target->name, size);
}

typedef struct disassemble_call {
   tepui_context *context;
   const tepui_target *target;
   const void *code;
   size_t size;
   uint32_t subgroup_size;
   const char **text;
} disassemble_call;

static bool
starts_with(const disassemble_call *call, const char magic[4])
{
   return call->size >= 4 && !memcmp(call->code, magic, 4);
}

static void
disassemble(util_job *job, void *data)
{
   const disassemble_call *call = data;
   api_require(job, call->target, "target");
   api_require(job, call->text, "text");
   if (!call->size)
      util_job_fail(job, UTIL_ERROR_INVALID, "there is no code: the input is empty");
   api_require(job, call->code, "code");
   if (starts_with(call, "\x03\x02\x23\x07") || starts_with(call, "\x07\x23\x02\x03"))
      util_job_fail(job, UTIL_ERROR_INVALID, "this is SPIR-V, not machine code; compile it first");

   const compiler_target *target = call->target->compiler;
   api_check_subgroup_size(job, target, call->subgroup_size);

   const uint8_t *code = util_memdup(&job->arena, call->code, call->size);
   size_t size = call->size;
   uint32_t subgroup_size = target->subgroup_size;
   if (starts_with(call, "\177ELF"))
      code = target->read_elf(job, code, call->size, &size, &subgroup_size);
   if (call->subgroup_size)
      subgroup_size = call->subgroup_size;

   util_text text = util_text_create(&job->arena);
   target->disassemble(job, code, size, subgroup_size, &text);
   *call->text = api_set_result(call->context, util_text_string(&text), text.chars.count);
}

tepui_status
tepui_disassemble(tepui_context *context, const tepui_target *target, const void *code, size_t size,
                  uint32_t subgroup_size, const char **text)
{
   if (text)
      *text = NULL;
   disassemble_call call = {context, target, code, size, subgroup_size, text};
   return api_call(context, disassemble, &call);
}
