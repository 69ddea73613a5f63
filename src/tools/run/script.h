/* A script in vkrunner's .shader_test format, parsed. Nothing here touches Vulkan. */
#pragma once

#include "compiler/shader_enums.h"
#include "tools/run/values.h"
#include "util/job.h"

#define SCRIPT_MAX_BUFFER_SIZE (UINT32_C(1) << 30)

typedef enum script_language {
   SCRIPT_GLSL,
   SCRIPT_SPIRV_ASSEMBLY,
   SCRIPT_SPIRV_BINARY,
} script_language;

typedef struct script_source {
   script_language language;
   const char *text;
   size_t size;
   uint32_t lines_before;
} script_source;

/* Any number of GLSL sources, or one of SPIR-V. */
typedef UTIL_VEC(script_source) script_sources;

typedef struct script_buffer {
   uint32_t set, binding, element;
   bool uniform;
   uint32_t size; /* enough for every command that names it */
} script_buffer;

typedef enum script_op {
   SCRIPT_PUSH,
   SCRIPT_WRITE_BUFFER,
   SCRIPT_PROBE_BUFFER,
   SCRIPT_DISPATCH,
} script_op;

typedef struct script_values {
   value_type type;
   value_layout layout;
   uint32_t offset;
   UTIL_VEC(uint64_t) components;
} script_values;

typedef struct script_command {
   script_op op;
   uint32_t line;
   uint32_t buffer; /* an index into script.buffers */
   script_values values;
   value_comparison comparison;
   value_tolerance tolerance;
   uint32_t workgroups[3];
   const char *entry_point;
} script_command;

typedef struct script_requirement {
   const char *name; /* of a feature or an extension */
   uint32_t line;
} script_requirement;

typedef struct script {
   const char *path;
   uint32_t vulkan_major, vulkan_minor, vulkan_patch;
   uint32_t subgroup_size; /* or 0 */
   UTIL_VEC(script_requirement) requirements;

   script_sources shaders[SHADER_STAGE_COUNT];
   UTIL_VEC(script_buffer) buffers;
   uint32_t push_constant_size;
   UTIL_VEC(script_command) commands;

   uint32_t first_drawing_line; /* of a command that needs a framebuffer; or 0 */
} script;

/* Fails through the job, with a message that starts with the line where there is one. */
const script *script_read(util_job *job, const char *path);
