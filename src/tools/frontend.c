#include "tools/frontend.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/file.h"

void
frontend_take_option(const cli_command *command, frontend_options *options, int option)
{
   switch (option) {
   case 't': options->target_name = optarg; break;
   case 'I': util_vec_push(cli_arena(), &options->include_folders, optarg); break;
   case 'D': util_vec_push(cli_arena(), &options->defines, optarg); break;
   default: options->compile.subgroup_size = cli_parse_count(command, "--subgroup-size", optarg);
   }
}

static void
print_pass(void *user_data, const char *pass, const char *nir)
{
   fprintf(stderr, "# after %s\n%s\n", pass, nir);
}

/* Other words are for the drivers. */
static void
apply_debug_words(tepui_compile_options *compile)
{
   for (const char *word = getenv("TEPUI_DEBUG"); word && *word; word += *word == ',') {
      size_t length = strcspn(word, ",");
      if (length == strlen("validate") && !memcmp(word, "validate", length))
         compile->flags |= TEPUI_COMPILE_VALIDATE;
      else if (length == strlen("passes") && !memcmp(word, "passes", length))
         compile->after_pass = print_pass;
      word += length;
   }
}

void
frontend_finish_options(const cli_command *command, frontend_options *options)
{
   options->target = cli_find_target(command, options->target_name);
   cli_check_subgroup_size(command, options->target, options->compile.subgroup_size);
   options->compile.struct_size = sizeof(options->compile);
   apply_debug_words(&options->compile);
}

static tepui_stage
parse_stage(const char *name)
{
   for (tepui_stage stage = TEPUI_STAGE_VERTEX; tepui_stage_name(stage); stage++) {
      if (!strcasecmp(name, tepui_stage_name(stage)))
         return stage;
   }
   return TEPUI_STAGE_NONE;
}

tepui_stage
frontend_stage_option(const cli_command *command, const char *name)
{
   tepui_stage stage = parse_stage(name);
   if (!stage)
      cli_usage_error(command, "--stage takes vert, frag or comp, not '%s'", name);
   return stage;
}

static const char *
extension(const char *path)
{
   const char *dot = strrchr(path, '.');
   return dot ? dot + 1 : "";
}

bool
frontend_is_glsl_name(const char *path)
{
   return parse_stage(extension(path)) != TEPUI_STAGE_NONE;
}

bool
frontend_is_shader_name(const char *path)
{
   return !strcasecmp(extension(path), "spv") || parse_stage(extension(path));
}

typedef struct loader {
   tepui_context *context;
   const frontend_options *options;
   const char *path;
   tepui_module *module;
} loader;

static const void *
translate_glsl(util_job *job, const loader *l, tepui_stage stage, const char *text, size_t *size)
{
   const tepui_glsl_source *source =
      &(tepui_glsl_source){sizeof(*source), .name = l->path, .text = text, .size = *size};
   tepui_glsl_options glsl = {
      .struct_size = sizeof(glsl),
      .stage = stage,
      .sources = &source,
      .num_sources = 1,
      .include_folders = l->options->include_folders.data,
      .num_include_folders = l->options->include_folders.count,
      .defines = l->options->defines.data,
      .num_defines = l->options->defines.count,
      .flags = l->options->glsl_flags,
   };
   const uint32_t *spirv;
   if (tepui_glsl_to_spirv(l->context, &glsl, &spirv, size) != TEPUI_OK)
      util_job_fail(job, UTIL_ERROR_INVALID, "%s", tepui_context_error(l->context));
   return spirv;
}

static void
load(util_job *job, void *data)
{
   loader *l = data;
   util_error error;
   size_t size;
   const void *contents = util_file_read(&job->arena, l->path, &size, &error);
   if (!contents)
      util_job_fail(job, error.kind, "%s: %s", l->path, error.message);

   /* Some build systems give SPIR-V the name of its source. */
   tepui_stage stage = parse_stage(extension(l->path));
   if (stage && (size < 4 || memcmp(contents, "\x03\x02\x23\x07", 4) != 0))
      contents = translate_glsl(job, l, stage, contents, &size);
   else if (!frontend_is_shader_name(l->path) && !memchr(contents, 0, size) &&
            memmem(contents, size, "#version", 8) && !memmem(contents, size, "OpCapability", 12))
      util_job_fail(job, UTIL_ERROR_INVALID,
                    "%s: this is GLSL text, whose name must end in .vert, .frag or .comp", l->path);

   if (tepui_module_create(l->context, contents, size, &l->module) != TEPUI_OK)
      util_job_fail(job, UTIL_ERROR_INVALID, "%s: %s", l->path, tepui_context_error(l->context));
}

tepui_module *
frontend_load(tepui_context *context, const frontend_options *options, const char *path,
              util_error *error)
{
   loader l = {context, options, path};
   util_job *job = util_job_create();
   if (!job)
      util_error_set(error, UTIL_ERROR_MEMORY, "%s: out of memory", path);
   else if (!util_job_run(job, load, &l))
      *error = job->error;
   util_job_destroy(job);
   return l.module;
}
