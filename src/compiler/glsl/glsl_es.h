/* OpenGL's shading language, GLSL ES 1.00. glslang parses each shader once; linking works on what
 * that left, and gives SPIR-V for compiler_stage.opengl.
 */
#pragma once

#include "compiler/glsl/glsl_es_interface.h"
#include "util/job.h"

/* Free of pointers: a copy of its `size` bytes is as good. */
typedef struct glsl_es_shader {
   uint32_t size;
   uint32_t num_nodes, num_words;
   uint32_t annotations;   /* the word where the linker may add decorations */
   uint32_t link_error;    /* a string; unless it is empty, no program can hold this shader */
   uint32_t all_invariant; /* it has the pragma for that */
   glsl_es_node nodes[];   /* then the SPIR-V, then the strings */
} glsl_es_shader;

static inline const uint32_t *
glsl_es_words(const glsl_es_shader *shader)
{
   return (const uint32_t *)&shader->nodes[shader->num_nodes];
}

static inline const char *
glsl_es_string(const glsl_es_shader *shader, uint32_t offset)
{
   return (const char *)(glsl_es_words(shader) + shader->num_words) + offset;
}

/* Returns NULL if the source is wrong. The result and the log, which is set either way, are in the
 * job's arena. Only a lack of memory fails the job. With a `name`, the module has line numbers.
 */
const glsl_es_shader *glsl_es_compile(util_job *job, shader_stage stage, const char *source,
                                      const char *name, const char **log);

typedef struct glsl_es_attribute {
   const char *name;
   glsl_es_type type;
   uint32_t location; /* a matrix takes one for each column */
} glsl_es_attribute;

/* A uniform that is not a structure, or an array of such. Each scalar takes four bytes, in columns
 * and with no padding; a boolean is 0 or 1.
 */
typedef struct glsl_es_uniform {
   const char *name; /* without the "[0]" of an array */
   glsl_es_type type;
   uint32_t array_size; /* 0 if it is no array */
   uint32_t offset;     /* in bytes into the constants; for a sampler, its place in the textures */
} glsl_es_uniform;

/* It lists only what the shaders use. */
typedef struct glsl_es_program {
   const uint32_t *words[2]; /* by shader_stage */
   uint32_t num_words[2];
   UTIL_VEC(glsl_es_attribute) attributes;
   UTIL_VEC(glsl_es_uniform) uniforms;
   uint32_t constant_size, num_textures;
} glsl_es_program;

typedef struct glsl_es_link_request {
   const glsl_es_shader *shaders[2];  /* by shader_stage */
   const glsl_es_attribute *bindings; /* the names and locations that the application chose */
   uint32_t num_bindings;
} glsl_es_link_request;

/* Fails through the job. The result is in its arena, and may point into the shaders. */
void glsl_es_link(util_job *job, const glsl_es_link_request *request, glsl_es_program *program);
