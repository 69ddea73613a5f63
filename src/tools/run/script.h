/* A script in vkrunner's .shader_test format, parsed. Nothing here calls Vulkan. */
#pragma once

#include "compiler/shader_enums.h"
#include "tools/run/registry.h"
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
   SCRIPT_CLEAR,
   SCRIPT_DRAW,
   SCRIPT_PROBE_PIXELS,
} script_op;

typedef struct script_values {
   value_type type;
   value_layout layout;
   uint32_t offset;
   UTIL_VEC(uint64_t) components;
} script_values;

/* The structures have no sType and no pointers yet. */
typedef struct script_pipeline {
   uint32_t line;  /* of the first draw that uses it */
   bool rectangle; /* its one attribute comes from script.rectangles */
   const char *entry_points[SHADER_STAGE_COUNT];
   VkPipelineInputAssemblyStateCreateInfo assembly;
   VkPipelineTessellationStateCreateInfo tessellation;
   VkPipelineRasterizationStateCreateInfo raster;
   VkPipelineDepthStencilStateCreateInfo depth_stencil;
   VkPipelineColorBlendStateCreateInfo blend;
   VkPipelineColorBlendAttachmentState target;
} script_pipeline;

typedef struct script_clear {
   double color[4];
   VkClearDepthStencilValue depth_stencil;
} script_clear;

typedef struct script_draw {
   uint32_t pipeline;  /* an index into script.pipelines */
   uint32_t rectangle; /* an index into script.rectangles, if the pipeline draws those */
   bool indexed;
   uint32_t first_vertex, count, instances;
} script_draw;

typedef struct script_rectangle {
   float corners[4][3];
} script_rectangle;

typedef struct script_pixel_probe {
   bool relative;  /* the area is in fractions of the framebuffer */
   double area[4]; /* x, y, width, height */
   bool one_pixel; /* whatever the width and the height */
   unsigned num_components;
   double color[4];
} script_pixel_probe;

typedef struct script_attribute {
   uint32_t location, offset;
   const registry_format *format;
} script_attribute;

typedef struct script_vertices {
   UTIL_VEC(script_attribute) attributes;
   uint32_t stride, count;
   UTIL_VEC(uint8_t) bytes;
} script_vertices;

typedef struct script_command {
   script_op op;
   uint32_t line;
   uint32_t buffer; /* an index into script.buffers */
   script_values values;
   value_comparison comparison;
   value_tolerance tolerance;
   uint32_t workgroups[3];
   const char *entry_point;
   union {
      script_clear clear;
      script_draw draw;
      script_pixel_probe pixels;
   };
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

   const registry_format *color_format, *depth_stencil_format; /* the second may be NULL */
   uint32_t width, height;
   script_vertices vertices;
   UTIL_VEC(uint16_t) indices;
   UTIL_VEC(script_rectangle) rectangles;
   UTIL_VEC(script_pipeline) pipelines;

   bool draws;                  /* some command needs a framebuffer */
   uint32_t foreign_stage_line; /* of a shader that is not vertex, fragment or compute; or 0 */
} script;

extern const char *const script_stage_names[SHADER_STAGE_COUNT];

/* Fails through the job, with a message that starts with the line where there is one. */
const script *script_read(util_job *job, const char *path);
