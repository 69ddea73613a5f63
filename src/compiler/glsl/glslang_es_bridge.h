/* The C face of glslang, for GLSL ES. Nothing may jump out of the callback. */
#pragma once

#include <stddef.h>

#include "compiler/glsl/glsl_es_interface.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct glslang_es_result {
   bool compiled;
   const char *log;
   const glsl_es_node *nodes;
   const uint32_t *words;
   const char *strings; /* the one at offset 0 is empty */
   uint32_t num_nodes, num_words, strings_size;
   uint32_t annotations, link_error; /* as in glsl_es_shader */
} glslang_es_result;

typedef struct glslang_es_input {
   shader_stage stage;
   const char *source;
   /* Called once, unless memory runs out. The result does not outlive the call. */
   void (*finish)(void *data, const glslang_es_result *result);
   void *data;
   const char *name; /* if not NULL, the module gets line numbers, in a file of this name */
} glslang_es_input;

void glslang_es_compile(const glslang_es_input *input);

#ifdef __cplusplus
}
#endif
