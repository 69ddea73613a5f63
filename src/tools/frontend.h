/* What the commands that compile share: the options that say how, and loading a file. */
#pragma once

#include "tepui/tepui.h"
#include "tools/cli.h"
#include "util/error.h"

enum {
   FRONTEND_OPTION_SUBGROUP_SIZE = 256,
   FRONTEND_FIRST_FREE_OPTION,
};

#define FRONTEND_LETTERS "t:I:D:"
#define FRONTEND_LONG_OPTIONS                                                                      \
   {"help", no_argument, NULL, 'h'}, {"target", required_argument, NULL, 't'},                     \
   {                                                                                               \
      "subgroup-size", required_argument, NULL, FRONTEND_OPTION_SUBGROUP_SIZE                      \
   }
#define FRONTEND_HELP                                                                              \
   "  -t, --target TARGET     the GPU to compile for; see 'tepui targets'\n"                       \
   "      --subgroup-size N   require subgroups of N lanes\n"                                      \
   "  -I FOLDER               look there for GLSL's #include files\n"                              \
   "  -D NAME[=VALUE]         define a GLSL macro\n"

typedef struct frontend_options {
   const char *target_name;
   const tepui_target *target;
   UTIL_VEC(const char *) include_folders, defines;
   size_t glsl_flags; /* tepui_glsl_flags */
   tepui_compile_options compile;
} frontend_options;

/* Takes one of the options above, with its value in optarg. */
void frontend_take_option(const cli_command *command, frontend_options *options, int option);

/* After the last option: finds the target and applies TEPUI_DEBUG. */
void frontend_finish_options(const cli_command *command, frontend_options *options);

/* The value of --stage: "vert", "frag" or "comp". Anything else is a mistake. */
tepui_stage frontend_stage_option(const cli_command *command, const char *name);

/* Whether a file's name says that it holds SPIR-V or GLSL. */
bool frontend_is_shader_name(const char *path);
bool frontend_is_glsl_name(const char *path);

/* A format for the name of a signal. */
#define FRONTEND_CRASHED "the compiler crashed (%s); glslang does that on some invalid GLSL"

/* Returns NULL on failure. The message starts with the name of the file at fault. */
tepui_module *frontend_load(tepui_context *context, const frontend_options *options,
                            const char *path, util_error *error);
