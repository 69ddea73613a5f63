/* The limits of GLSL ES shaders, and what a shader declares to the world. Read by C and C++. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "compiler/shader_enums.h"

#define GLSL_ES_MAX_ATTRIBUTES 16
#define GLSL_ES_MAX_VARYING_VECTORS 16
#define GLSL_ES_MAX_UNIFORM_VECTORS 1024 /* in each stage */
#define GLSL_ES_MAX_TEXTURES 16          /* in each stage */
#define GLSL_ES_MAX_DRAW_BUFFERS 1
#define GLSL_ES_MAX_STRUCT_DEPTH 16 /* in a uniform; it bounds every walk over a type */

typedef enum glsl_es_base {
   GLSL_ES_FLOAT,
   GLSL_ES_INT,
   GLSL_ES_BOOL,
   GLSL_ES_SAMPLER_2D,
   GLSL_ES_SAMPLER_CUBE,
   GLSL_ES_STRUCT,
} glsl_es_base;

typedef struct glsl_es_type {
   uint8_t base; /* glsl_es_base */
   uint8_t rows, columns;
   uint8_t precision; /* only compared */
} glsl_es_type;

static inline bool
glsl_es_is_sampler(glsl_es_type type)
{
   return type.base == GLSL_ES_SAMPLER_2D || type.base == GLSL_ES_SAMPLER_CUBE;
}

typedef enum glsl_es_storage {
   GLSL_ES_MEMBER,
   GLSL_ES_INPUT,
   GLSL_ES_OUTPUT,
   GLSL_ES_UNIFORM,
   GLSL_ES_BUILT_IN, /* an input or output that needs no location */
} glsl_es_storage;

/* A global variable, or a member of one. The members of a structure follow it directly. */
typedef struct glsl_es_node {
   uint32_t name, struct_name; /* offsets of strings */
   glsl_es_type type;
   uint32_t array_size; /* 0 if it is no array */
   uint32_t num_nodes;  /* itself, and its members at any depth */
   uint32_t id;         /* of the SPIR-V variable, or 0 */
   uint8_t storage;     /* glsl_es_storage */
   bool used;           /* by a function that main reaches */
   bool invariant;
   uint8_t reserved;
} glsl_es_node;
