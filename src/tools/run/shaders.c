#include "tools/run/shaders.h"

#include <ctype.h>
#include <stdlib.h>

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <vulkan/vulkan_core.h>

#include "tools/run/assembly_lines.h"

#define HEADER_WORDS 5
#define NEWEST_VULKAN_MINOR 3

static uint32_t
vulkan_minor(const script *s)
{
   return s->vulkan_major > 1 ? NEWEST_VULKAN_MINOR : MIN2(s->vulkan_minor, NEWEST_VULKAN_MINOR);
}

static run_spirv
compile_glsl(util_job *job, tepui_context *context, const script *s, shader_stage stage,
             bool with_lines)
{
   const script_sources *sections = &s->shaders[stage];
   UTIL_VEC(const tepui_glsl_source *) sources = {0};
   for (uint32_t i = 0; i < sections->count; i++) {
      const script_source *section = &sections->data[i];
      tepui_glsl_source source = {sizeof(source), s->path, section->text, section->size,
                                  section->lines_before};
      util_vec_push(&job->arena, &sources, util_memdup(&job->arena, &source, sizeof(source)));
   }
   tepui_glsl_options options = {
      .struct_size = sizeof(options),
      .stage = stage == SHADER_STAGE_VERTEX     ? TEPUI_STAGE_VERTEX
               : stage == SHADER_STAGE_FRAGMENT ? TEPUI_STAGE_FRAGMENT
                                                : TEPUI_STAGE_COMPUTE,
      .vulkan_version = VK_MAKE_API_VERSION(0, 1, vulkan_minor(s), 0),
      .sources = sources.data,
      .num_sources = sources.count,
      .flags = with_lines ? TEPUI_GLSL_POSITIONS : 0,
   };
   const uint32_t *words;
   size_t size;
   if (tepui_glsl_to_spirv(context, &options, &words, &size) != TEPUI_OK)
      util_job_fail(job, UTIL_ERROR_INVALID, "%s", tepui_context_error(context));
   return (run_spirv){util_memdup(&job->arena, words, size), size / sizeof(uint32_t)};
}

static run_spirv
assemble(util_job *job, const script *s, const script_source *source, bool with_lines)
{
   static const spv_target_env environments[NEWEST_VULKAN_MINOR + 1] = {
      SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};

   /* The script's comments start with '#' and the assembler's with ';'. */
   char *text = util_memdup(&job->arena, source->text, source->size);
   for (size_t i = 0; i < source->size; i++) {
      if (text[i] == '#' && (i == 0 || text[i - 1] == '\n'))
         text[i] = ';';
   }

   spv_context context = spvContextCreate(environments[vulkan_minor(s)]);
   spv_binary binary = NULL;
   spv_diagnostic diagnostic = NULL;
   spv_result_t result = spvTextToBinary(context, text, source->size, &binary, &diagnostic);
   spvContextDestroy(context);

   if (result != SPV_SUCCESS) {
      util_error error;
      util_error_set(&error, UTIL_ERROR_INVALID, "line %zu: %s",
                     source->lines_before + 1 + (diagnostic ? diagnostic->position.line : 0),
                     diagnostic ? diagnostic->error : "the SPIR-V does not assemble");
      spvDiagnosticDestroy(diagnostic);
      util_job_fail(job, error.kind, "%s", error.message);
   }
   run_spirv spirv = {.num_words = binary->wordCount};
   spirv.words = util_memdup(&job->arena, binary->code, binary->wordCount * sizeof(uint32_t));
   spvBinaryDestroy(binary);
   return with_lines ? run_add_assembly_lines(job, spirv, s->path, source, text) : spirv;
}

static run_spirv
read_hexadecimal(util_job *job, const script_source *source)
{
   UTIL_VEC(uint32_t) words = {0};
   uint32_t line = source->lines_before + 1;

   for (const char *at = source->text; at < source->text + source->size;) {
      if (*at == '#') {
         at = strchrnul(at, '\n');
      } else if (isspace((unsigned char)*at)) {
         line += *at++ == '\n';
      } else {
         char *end;
         unsigned long long word = strtoull(at, &end, 16);
         if (!isxdigit((unsigned char)*at) || word > UINT32_MAX)
            util_job_fail(job, UTIL_ERROR_INVALID, "line %u: expected a hexadecimal word", line);
         util_vec_push(&job->arena, &words, (uint32_t)word);
         at = end;
      }
   }
   if (words.count <= HEADER_WORDS || words.data[0] != SpvMagicNumber) {
      util_job_fail(job, UTIL_ERROR_INVALID, "line %u: the section is not a SPIR-V module",
                    source->lines_before);
   }
   return (run_spirv){words.data, words.count};
}

run_spirv
run_build_spirv(util_job *job, tepui_context *context, const script *s, shader_stage stage,
                bool with_lines)
{
   if (!s->shaders[stage].count)
      return (run_spirv){0};

   const script_source *first = &s->shaders[stage].data[0];
   switch (first->language) {
   case SCRIPT_GLSL: return compile_glsl(job, context, s, stage, with_lines);
   case SCRIPT_SPIRV_ASSEMBLY: return assemble(job, s, first, with_lines);
   default: return read_hexadecimal(job, first);
   }
}

bool
run_spirv_has_entry_point(run_spirv spirv, const char *name)
{
   size_t name_size = strlen(name) + 1;
   for (size_t at = HEADER_WORDS, length; at < spirv.num_words; at += length) {
      length = spirv.words[at] >> SpvWordCountShift;
      if (!length || length > spirv.num_words - at)
         break;
      if ((spirv.words[at] & SpvOpCodeMask) == SpvOpEntryPoint && length > 3 &&
          name_size <= (length - 3) * sizeof(uint32_t) &&
          !memcmp(&spirv.words[at + 3], name, name_size))
         return true;
   }
   return false;
}
