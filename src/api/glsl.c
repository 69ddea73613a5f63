/* GLSL to SPIR-V. */
#include "compiler/glsl/glsl.h"
#include "api/api.h"

#define MAX_LIST_LENGTH 65536
#define MAX_LINES_BEFORE (1 << 28)
#define DEFAULT_VULKAN_MINOR 2

typedef struct glsl_call {
   tepui_context *context;
   const tepui_glsl_options *options;
   const uint32_t **spirv;
   size_t *size;
} glsl_call;

static uint32_t
check_list(util_job *job, const void *list, size_t count, const char *name)
{
   if (count > MAX_LIST_LENGTH)
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "'%s' has over %u members", name, MAX_LIST_LENGTH);
   if (count)
      api_require(job, list, name);
   return (uint32_t)count;
}

static uint32_t
check_strings(util_job *job, const char *const *strings, size_t count, const char *name)
{
   uint32_t checked = check_list(job, strings, count, name);
   for (uint32_t i = 0; i < checked; i++)
      api_require(job, strings[i], name);
   return checked;
}

static glsl_source
read_source(util_job *job, const tepui_glsl_source *theirs)
{
   tepui_glsl_source source;
   api_read_struct(job, &source, sizeof(source), theirs, "source");
   api_require(job, source.text, "text");
   if (source.lines_before > MAX_LINES_BEFORE)
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "'lines_before' is over %u", MAX_LINES_BEFORE);
   return (glsl_source){source.name ? source.name : "shader", source.text, source.size,
                        (uint32_t)source.lines_before};
}

static uint32_t
vulkan_minor(util_job *job, uint32_t version)
{
   uint32_t major = version >> 22, minor = version >> 12 & 0x3ff;
   if (version && (major != 1 || minor > 3))
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "Vulkan %u.%u is not 1.0 to 1.3", major, minor);
   return version ? minor : DEFAULT_VULKAN_MINOR;
}

static void
translate(util_job *job, void *data)
{
   const glsl_call *call = data;
   api_require(job, call->spirv, "spirv");
   api_require(job, call->size, "size");
   tepui_glsl_options options;
   api_read_struct(job, &options, sizeof(options), call->options, "options");

   glsl_request request = {.include_folders = options.include_folders, .defines = options.defines};
   if (options.flags & ~(size_t)TEPUI_GLSL_POSITIONS)
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "a flag is newer than Tepui " TEPUI_VERSION);
   request.keeps_positions = options.flags & TEPUI_GLSL_POSITIONS;
   request.stage = api_internal_stage(job, options.stage);
   request.vulkan_minor = vulkan_minor(job, options.vulkan_version);
   request.num_include_folders =
      check_strings(job, options.include_folders, options.num_include_folders, "include_folders");
   request.num_defines = check_strings(job, options.defines, options.num_defines, "defines");
   request.num_sources = check_list(job, options.sources, options.num_sources, "sources");
   if (!request.num_sources)
      util_job_fail(job, UTIL_ERROR_INVALID, "there is no source");

   glsl_source *sources = util_new(&job->arena, glsl_source, request.num_sources);
   for (uint32_t i = 0; i < request.num_sources; i++)
      sources[i] = read_source(job, options.sources[i]);
   request.sources = sources;

   size_t num_words;
   const uint32_t *words = glsl_compile(job, &request, &num_words);
   *call->spirv = api_set_result(call->context, words, num_words * sizeof(uint32_t));
   *call->size = num_words * sizeof(uint32_t);
}

tepui_status
tepui_glsl_to_spirv(tepui_context *context, const tepui_glsl_options *options,
                    const uint32_t **spirv, size_t *size)
{
   if (spirv)
      *spirv = NULL;
   if (size)
      *size = 0;
   return api_call(context, translate, &(glsl_call){context, options, spirv, size});
}
