/* From a module and options to a shader. */
#include <stdlib.h>

#include "api/api.h"
#include "compiler/nir/nir.h"
#include "compiler/nir/nir_text.h"

#define MAX_LISTED_ENTRY_POINTS 8

typedef struct compile_call {
   const tepui_target *target;
   const tepui_module *module;
   const tepui_compile_options *options;
   tepui_shader **shader;
} compile_call;

static _Noreturn void
fail_without_entry_point(util_job *job, const tepui_module *module, const char *name,
                         tepui_stage stage)
{
   util_text list = util_text_create(&job->arena);
   for (uint32_t i = 0; i < MIN2(module->num_entry_points, MAX_LISTED_ENTRY_POINTS); i++) {
      const spirv_entry_point *entry = &module->entry_points[i];
      util_text_printf(&list, "%s'%.64s' (%s)", i ? ", " : "", entry->name, entry->model);
   }
   if (module->num_entry_points > MAX_LISTED_ENTRY_POINTS)
      util_text_printf(&list, " and %u more", module->num_entry_points - MAX_LISTED_ENTRY_POINTS);

   util_job_fail(job, UTIL_ERROR_INVALID, "no %s%sentry point '%.64s'; the module has %s",
                 stage ? tepui_stage_name(stage) : "", stage ? " " : "", name,
                 util_text_string(&list));
}

static const spirv_entry_point *
find_entry_point(util_job *job, const tepui_module *module, const char *name, tepui_stage stage)
{
   shader_stage wanted = stage ? api_internal_stage(job, stage) : SHADER_STAGE_COUNT;
   const spirv_entry_point *found = NULL;

   for (uint32_t i = 0; i < module->num_entry_points; i++) {
      const spirv_entry_point *entry = &module->entry_points[i];
      if (strcmp(entry->name, name) != 0 || (stage && entry->stage != wanted))
         continue;
      if (found) {
         util_job_fail(job, UTIL_ERROR_INVALID,
                       "both a %s and a %s entry point are named '%.64s'; choose a stage",
                       found->model, entry->model, name);
      }
      found = entry;
   }
   if (!found)
      fail_without_entry_point(job, module, name, stage);
   if (found->stage == SHADER_STAGE_COUNT) {
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED,
                    "'%.64s' is a %s entry point; Tepui compiles vertex, fragment and compute "
                    "shaders",
                    name, found->model);
   }
   return found;
}

static void
add_spec_constants(util_job *job, const tepui_compile_options *options, compiler_stage *stage)
{
   if (!options->num_spec_values)
      return;
   api_require(job, options->spec_ids, "spec_ids");
   api_require(job, options->spec_values, "spec_values");

   UTIL_VEC(shader_spec_constant) list = {0};
   for (size_t i = 0; i < options->num_spec_values; i++) {
      util_vec_push(&job->arena, &list,
                    (shader_spec_constant){options->spec_ids[i], options->spec_values[i]});
   }
   stage->spec_constants = list.data;
   stage->num_spec_constants = list.count;
}

static uint32_t
internal_flags(util_job *job, uint32_t flags)
{
   if (flags & ~(TEPUI_COMPILE_KEEP_NIR | TEPUI_COMPILE_VALIDATE | TEPUI_COMPILE_ROBUST_BUFFERS))
      util_job_fail(job, UTIL_ERROR_UNSUPPORTED, "a flag is newer than Tepui " TEPUI_VERSION);
   return COMPILER_KEEP_OUTPUTS | (flags & TEPUI_COMPILE_KEEP_NIR ? COMPILER_KEEP_NIR : 0) |
          (flags & TEPUI_COMPILE_VALIDATE ? COMPILER_VALIDATE : 0) |
          (flags & TEPUI_COMPILE_ROBUST_BUFFERS ? COMPILER_ROBUST_BUFFERS : 0);
}

static void
show_pass(const nir_shader *shader, const char *pass, void *data)
{
   const tepui_compile_options *options = data;
   util_text text = util_text_create(&shader->job->arena);
   nir_print(shader, &text);
   options->after_pass(options->user_data, pass, util_text_string(&text));
}

static tepui_shader *
copy_shader(api_block *block, tepui_shader shader)
{
   tepui_shader *copy = api_block_add(block, NULL, sizeof(shader));
   shader.entry_point = api_block_add_string(block, shader.entry_point);
   shader.binary.image = api_block_add(block, shader.binary.image, shader.binary.image_size);
   shader.binary.nir_text = api_block_add_string(block, shader.binary.nir_text);
   if (copy)
      *copy = shader;
   return copy;
}

tepui_shader
api_compile(util_job *job, const tepui_target *target, const tepui_module *module,
            const tepui_compile_options *given, uint32_t more_flags)
{
   api_require(job, target, "target");
   api_require(job, module, "module");
   tepui_compile_options options = {0};
   if (given)
      api_read_struct(job, &options, sizeof(options), given, "options");

   tepui_shader shader = {
      .target = target->compiler,
      .entry_point = options.entry_point ? options.entry_point : "main",
   };
   api_check_subgroup_size(job, shader.target, options.subgroup_size);

   compiler_request request = {.num_stages = 1,
                               .flags = internal_flags(job, options.flags) | more_flags};
   request.stages[0] = (compiler_stage){
      .stage = find_entry_point(job, module, shader.entry_point, options.stage)->stage,
      .spirv = module->spirv,
      .spirv_size = module->size,
      .entry_point = shader.entry_point,
      .required_subgroup_size = (uint32_t)options.subgroup_size,
   };
   add_spec_constants(job, &options, &request.stages[0]);
   if (options.after_pass)
      request.debug = (compiler_debug){.after_pass = show_pass, .data = &options};

   if (!compiler_compile(job, shader.target, &request, &shader.binary)) {
      util_error error = job->error;
      util_job_fail(job, error.kind, "%s", error.message);
   }
   return shader;
}

static void
compile(util_job *job, void *data)
{
   const compile_call *call = data;
   api_require(job, call->shader, "shader");
   tepui_shader shader = api_compile(job, call->target, call->module, call->options, 0);

   api_block block = {0};
   copy_shader(&block, shader);
   api_block_allocate(job, &block);
   *call->shader = copy_shader(&block, shader);
}

tepui_status
tepui_compile(tepui_context *context, const tepui_target *target, const tepui_module *module,
              const tepui_compile_options *options, tepui_shader **shader)
{
   if (shader)
      *shader = NULL;
   return api_call(context, compile, &(compile_call){target, module, options, shader});
}

void
tepui_shader_destroy(tepui_shader *shader)
{
   free(shader);
}
