/* Program objects: attaching, linking and using them. */
#include "gallium/frontends/gles/gles_program.h"

#include <stdlib.h>

#include "gallium/frontends/gles/gles_debug.h"
#include "util/text.h"

static void
finish_program(gles_context *gl, gles_object *object)
{
   gles_program *program = (gles_program *)object;
   gles_names_remove(&gl->shared->programs, object);
   for (unsigned stage = 0; stage < GLES_STAGES; stage++)
      gles_object_release(gl, program->shaders[stage]);
   for (uint32_t i = 0; i < program->num_bindings; i++)
      free((char *)program->bindings[i].name);
   free(program->bindings);
   free(program->log);
   gles_executable_destroy(program->executable);
}

const gles_object_kind gles_program_kind = {GL_PROGRAM_KHR, "program", sizeof(gles_program), NULL,
                                            finish_program};

static gles_program *
find_program(gles_context *gl, GLuint name)
{
   return gles_find_program_object(gl, &gles_program_kind, name);
}

static gles_program *
find_linked_program(gles_context *gl, GLuint name)
{
   gles_program *program = find_program(gl, name);
   if (program && !program->linked)
      gles_error(gl, GL_INVALID_OPERATION, "program %u is not linked", name);
   return program && program->linked ? program : NULL;
}

gles_executable *
gles_find_executable(gles_context *gl, GLuint name)
{
   const gles_program *program = find_linked_program(gl, name);
   return program ? program->executable : NULL;
}

GLuint
gles_CreateProgram(gles_context *gl)
{
   gles_object *program = gles_names_add(gl, &gl->shared->programs, &gles_program_kind);
   if (program)
      program->exists = true;
   return gles_object_name(program);
}

void
gles_DeleteProgram(gles_context *gl, GLuint program)
{
   gles_delete_program_object(gl, &gles_program_kind, program);
}

GLboolean
gles_IsProgram(gles_context *gl, GLuint program)
{
   const gles_object *object = gles_names_find(&gl->shared->programs, program);
   return object && object->kind == &gles_program_kind;
}

void
gles_AttachShader(gles_context *gl, GLuint program_name, GLuint shader_name)
{
   gles_program *program = find_program(gl, program_name);
   gles_shader *shader =
      program ? gles_find_program_object(gl, &gles_shader_kind, shader_name) : NULL;
   if (shader && program->shaders[shader->stage])
      gles_error(gl, GL_INVALID_OPERATION, "the program has a shader of that type already");
   else if (shader)
      gles_assign(gl, program->shaders[shader->stage], shader);
}

void
gles_DetachShader(gles_context *gl, GLuint program_name, GLuint shader_name)
{
   gles_program *program = find_program(gl, program_name);
   gles_shader *shader =
      program ? gles_find_program_object(gl, &gles_shader_kind, shader_name) : NULL;
   if (!shader)
      return;
   gles_shader **attached = &program->shaders[shader->stage];
   if (*attached == shader)
      gles_assign(gl, *attached, NULL);
   else
      gles_error(gl, GL_INVALID_OPERATION, "shader %u is not attached", shader_name);
}

void
gles_GetAttachedShaders(gles_context *gl, GLuint name, GLsizei maxCount, GLsizei *count,
                        GLuint *shaders)
{
   const gles_program *program = find_program(gl, name);
   if (!program || !gles_check_not_negative(gl, "the count", maxCount))
      return;
   GLsizei found = 0;
   for (unsigned stage = 0; stage < GLES_STAGES && found < maxCount; stage++) {
      if (program->shaders[stage])
         shaders[found++] = program->shaders[stage]->object.name;
   }
   if (count)
      *count = found;
}

static glsl_es_attribute *
add_binding(gles_program *program, const char *name)
{
   for (uint32_t i = 0; i < program->num_bindings; i++) {
      if (strcmp(program->bindings[i].name, name) == 0)
         return &program->bindings[i];
   }
   glsl_es_attribute *bindings =
      reallocarray(program->bindings, program->num_bindings + 1, sizeof(*bindings));
   if (!bindings)
      return NULL;
   program->bindings = bindings;
   bindings[program->num_bindings] = (glsl_es_attribute){strdup(name)};
   return bindings[program->num_bindings].name ? &bindings[program->num_bindings++] : NULL;
}

void
gles_BindAttribLocation(gles_context *gl, GLuint program_name, GLuint index, const GLchar *name)
{
   gles_program *program = find_program(gl, program_name);
   if (!program || !name)
      return;
   if (index >= GLES_MAX_ATTRIBUTES) {
      gles_error(gl, GL_INVALID_VALUE, "location %u is not below %u", index, GLES_MAX_ATTRIBUTES);
      return;
   }
   if (strncmp(name, "gl_", 3) == 0) {
      gles_error(gl, GL_INVALID_OPERATION, "names that start with gl_ are reserved");
      return;
   }
   glsl_es_attribute *binding = add_binding(program, name);
   if (binding)
      binding->location = index;
   else
      gles_error(gl, GL_OUT_OF_MEMORY, "out of memory");
}

typedef struct linking {
   gles_context *gl;
   gles_program *program;
   gles_executable *executable;
} linking;

static void
make_executable(util_job *job, void *data)
{
   static const char *const stage_names[] = {"vertex", "fragment"};
   const linking *l = data;
   glsl_es_link_request request = {.bindings = l->program->bindings,
                                   .num_bindings = l->program->num_bindings};
   for (unsigned stage = 0; stage < GLES_STAGES; stage++) {
      const gles_shader *shader = l->program->shaders[stage];
      if (!shader || !shader->compiled) {
         util_job_fail(job, UTIL_ERROR_INVALID, "the %s shader is %s", stage_names[stage],
                       shader ? "not compiled" : "missing");
      }
      request.shaders[stage] = shader->compiled;
   }
   glsl_es_program linked;
   glsl_es_link(job, &request, &linked);
   gles_executable_init(l->executable, l->gl->screen, job, &linked);
}

static void
link_program(util_job *job, void *data)
{
   linking *l = data;
   gles_program *program = l->program;
   util_text log = util_text_create(&job->arena);
   if (util_job_run(job, make_executable, l)) {
      gles_executable *old = program->executable;
      program->executable = l->executable;
      program->linked = true;
      l->executable = old;
      gles_shared_object_changed(l->gl);
   } else {
      util_text_printf(&log, "ERROR: %s\n", job->error.message);
      gles_debug_report(l->gl, GL_DEBUG_SOURCE_SHADER_COMPILER_KHR, program->object.name,
                        job->error.message);
   }
   gles_set_log(l->gl, &program->log, util_text_string(&log));
}

void
gles_LinkProgram(gles_context *gl, GLuint name)
{
   linking l = {gl, find_program(gl, name)};
   if (!l.program)
      return;
   l.program->linked = l.program->validated = false;
   l.executable = gles_calloc(gl, 1, sizeof(gles_executable));
   if (l.executable)
      gles_run_job(gl, link_program, &l);
   gles_executable_destroy(l.executable);
}

void
gles_UseProgram(gles_context *gl, GLuint name)
{
   gles_program *program = name ? find_linked_program(gl, name) : NULL;
   if (name && !program)
      return;
   if (program != gl->program)
      gl->dirty |= GLES_DIRTY_PROGRAM | GLES_DIRTY_VERTICES;
   /* Another context may have set its uniforms. */
   gl->dirty |= GLES_DIRTY_CONSTANTS | GLES_DIRTY_TEXTURES;
   gles_assign(gl, gl->program, program);
}

void
gles_ValidateProgram(gles_context *gl, GLuint name)
{
   gles_program *program = find_program(gl, name);
   if (!program)
      return;
   program->validated = program->linked && gles_samplers_agree(program->executable);
   if (program->linked)
      gles_set_log(gl, &program->log, program->validated ? "" : GLES_SAMPLERS_DISAGREE "\n");
}

static GLint
longest_attribute(const gles_executable *executable)
{
   GLint longest = 0;
   for (uint32_t i = 0; i < executable->num_attributes; i++)
      longest = MAX2(longest, gles_string_size(executable->attributes[i].name));
   return longest;
}

static GLint
longest_uniform(const gles_executable *executable)
{
   GLint longest = 0;
   for (uint32_t i = 0; i < executable->num_uniforms; i++) {
      const glsl_es_uniform *uniform = &executable->uniforms[i].declared;
      GLint size =
         gles_string_size(uniform->name) + (uniform->array_size ? (GLint)strlen("[0]") : 0);
      longest = MAX2(longest, size);
   }
   return longest;
}

void
gles_GetProgramiv(gles_context *gl, GLuint name, GLenum pname, GLint *params)
{
   static const gles_executable nothing;
   const gles_program *program = find_program(gl, name);
   if (!program)
      return;
   const gles_executable *executable = program->linked ? program->executable : &nothing;
   switch (pname) {
   case GL_DELETE_STATUS: *params = program->object.deleted; break;
   case GL_LINK_STATUS: *params = program->linked; break;
   case GL_VALIDATE_STATUS: *params = program->validated; break;
   case GL_INFO_LOG_LENGTH: *params = gles_string_size(program->log); break;
   case GL_ATTACHED_SHADERS: *params = !!program->shaders[0] + !!program->shaders[1]; break;
   case GL_ACTIVE_ATTRIBUTES: *params = (GLint)executable->num_attributes; break;
   case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: *params = longest_attribute(executable); break;
   case GL_ACTIVE_UNIFORMS: *params = (GLint)executable->num_uniforms; break;
   case GL_ACTIVE_UNIFORM_MAX_LENGTH: *params = longest_uniform(executable); break;
   default: gles_bad_enum(gl, "a program parameter", pname);
   }
}

void
gles_GetProgramInfoLog(gles_context *gl, GLuint name, GLsizei bufSize, GLsizei *length,
                       GLchar *infoLog)
{
   const gles_program *program = find_program(gl, name);
   if (program && gles_check_not_negative(gl, "the buffer's size", bufSize))
      gles_copy_string(program->log, bufSize, length, infoLog);
}
