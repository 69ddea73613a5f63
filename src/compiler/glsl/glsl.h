/* Vulkan GLSL to SPIR-V. */
#pragma once

#include "compiler/shader_enums.h"
#include "util/job.h"

#define GLSL_MAX_INCLUDE_DEPTH 64

typedef struct glsl_source {
   const char *name; /* for messages; `#include "x"` looks beside it first */
   const char *text; /* UTF-8 */
   size_t size;
   uint32_t lines_before; /* when the text is part of a longer file */
} glsl_source;

typedef struct glsl_request {
   shader_stage stage;
   const glsl_source *sources; /* linked into one module */
   uint32_t num_sources;
   const char *const *include_folders;
   uint32_t num_include_folders;
   const char *const *defines; /* NAME or NAME=VALUE */
   uint32_t num_defines;
   uint32_t vulkan_minor; /* the module is for Vulkan 1.0 to 1.3 */
   bool keeps_positions;  /* the module gets line numbers, and the text of its sources */
} glsl_request;

/* Returns words in the job's arena, or fails through the job. A message starts with the name of a
 * file, as "NAME:LINE: cause" where the line is known.
 */
const uint32_t *glsl_compile(util_job *job, const glsl_request *request, size_t *num_words);
