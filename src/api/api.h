/* What stands behind the public handles, and the frame that every call with a context runs in. */
#pragma once

#include "compiler/compiler.h"
#include "compiler/spirv/spirv.h"
#include "tepui/tepui.h"

struct tepui_context {
   util_job *job; /* empty between calls */
   util_error error;
   char *result;
};

struct tepui_target {
   const compiler_target *compiler;
};

/* A module and a shader are each one allocation, with what they point to after them. */
struct tepui_module {
   const void *spirv;
   size_t size;
   const spirv_entry_point *entry_points;
   const tepui_spec_constant *spec_constants;
   uint32_t num_entry_points, num_spec_constants;
};

struct tepui_shader {
   const compiler_target *target;
   const char *entry_point;
   compiler_binary binary;
};

/* Runs `work` in the context's job. Everything below that takes a job fails through it. */
tepui_status api_call(tepui_context *context, void (*work)(util_job *job, void *data), void *data);

/* For the last step of a call: replaces the context's result with a copy of `data` and a NUL. */
const void *api_set_result(tepui_context *context, const void *data, size_t size);

void api_require(util_job *job, const void *pointer, const char *name);

/* Copies a caller's structure that starts with its size. It may be older or newer than ours. */
void api_read_struct(util_job *job, void *ours, size_t our_size, const void *theirs,
                     const char *name);

/* Lays out one allocation in two rounds: the first, with no `base`, only measures. */
typedef struct api_block {
   char *base;
   size_t size;
} api_block;

/* Returns room for `size` bytes, filled from `data` unless that is NULL; NULL in the first round.
 */
void *api_block_add(api_block *block, const void *data, size_t size);
const char *api_block_add_string(api_block *block, const char *string);
void api_block_allocate(util_job *job, api_block *block);

/* The shader points into the job's arena, and at the caller's name for the entry point. */
tepui_shader api_compile(util_job *job, const tepui_target *target, const tepui_module *module,
                         const tepui_compile_options *given, uint32_t more_flags);

tepui_stage api_public_stage(shader_stage stage);
shader_stage api_internal_stage(util_job *job, tepui_stage stage);

void api_check_subgroup_size(util_job *job, const compiler_target *target, size_t size);
