/* Shaders, programs, and the executables that linking makes of them. */
#pragma once

#include "compiler/glsl/glsl_es.h"
#include "gallium/frontends/gles/gles_context.h"

#define GLES_STAGES 2

typedef struct gles_shader {
   gles_object object;
   shader_stage stage;
   char *source, *log;       /* either may be NULL */
   glsl_es_shader *compiled; /* NULL unless the last compile succeeded */
} gles_shader;

typedef struct gles_uniform {
   glsl_es_uniform declared; /* it owns the name */
   GLint location;           /* of its first element; -1 for a built-in */
} gles_uniform;

typedef struct gles_sampler_uniform {
   uint8_t unit;
   uint8_t target; /* gles_texture_target */
} gles_sampler_uniform;

typedef struct gles_executable {
   pipe_program *program;
   glsl_es_attribute *attributes; /* they own their names */
   uint32_t num_attributes;
   uint32_t locations; /* one bit for each that an attribute takes */

   gles_uniform *uniforms; /* sorted by name */
   uint32_t *uniform_at;   /* for each location, an index into `uniforms` */
   uint32_t num_uniforms, num_uniform_locations;
   uint8_t *constants;
   uint8_t *depth_range; /* where among them gl_DepthRange is, or NULL */
   uint32_t constant_size, num_textures;
   gles_sampler_uniform samplers[PIPE_MAX_TEXTURES];
} gles_executable;

struct gles_program {
   gles_object object;
   gles_shader *shaders[GLES_STAGES];
   glsl_es_attribute *bindings; /* they own their names */
   uint32_t num_bindings;
   bool linked, validated;
   char *log;
   /* From the last link that succeeded. If a later one failed, it only serves those who had the
    * program in use.
    */
   gles_executable *executable;
};

extern const gles_object_kind gles_shader_kind, gles_program_kind;

/* Finds a shader or a program, or reports an error. */
void *gles_find_program_object(gles_context *gl, const gles_object_kind *kind, GLuint name);
/* The executable of a program that has been linked, or else an error. */
gles_executable *gles_find_executable(gles_context *gl, GLuint program);
void gles_delete_program_object(gles_context *gl, const gles_object_kind *kind, GLuint name);

/* Replaces a string that is ours with a copy of `text`. */
void gles_set_log(gles_context *gl, char **log, const char *text);

static inline GLint
gles_string_size(const char *string)
{
   return string && *string ? (GLint)strlen(string) + 1 : 0;
}

/* Runs `work` in a job of the share group. A failure is reported as a lack of memory. */
bool gles_run_job(gles_context *gl, void (*work)(util_job *job, void *data), void *data);

/* Fills an executable that starts as zeros, or fails through the job. */
void gles_executable_init(gles_executable *executable, pipe_screen *screen, util_job *job,
                          const glsl_es_program *linked);
void gles_executable_destroy(gles_executable *executable);

#define GLES_SAMPLERS_DISAGREE "samplers of two types use one texture unit"
bool gles_samplers_agree(const gles_executable *executable);
