/* Shader objects, and what they have in common with programs. */
#include <stdlib.h>

#include "gallium/frontends/gles/gles_debug.h"
#include "gallium/frontends/gles/gles_program.h"
#include "util/debug.h"

static void
finish_shader(gles_context *gl, gles_object *object)
{
   gles_shader *shader = (gles_shader *)object;
   gles_names_remove(&gl->shared->programs, object);
   free(shader->source);
   free(shader->log);
   free(shader->compiled);
}

const gles_object_kind gles_shader_kind = {GL_SHADER_KHR, "shader", sizeof(gles_shader), NULL,
                                           finish_shader};

void *
gles_find_program_object(gles_context *gl, const gles_object_kind *kind, GLuint name)
{
   gles_object *object = gles_names_find(&gl->shared->programs, name);
   if (object && object->kind == kind)
      return object;
   gles_error(gl, object ? GL_INVALID_OPERATION : GL_INVALID_VALUE, "%u is not a %s", name,
              kind->noun);
   return NULL;
}

void
gles_delete_program_object(gles_context *gl, const gles_object_kind *kind, GLuint name)
{
   gles_object *object = name ? gles_find_program_object(gl, kind, name) : NULL;
   if (object && !object->deleted) {
      object->deleted = true;
      gles_object_release(gl, object);
   }
}

void
gles_set_log(gles_context *gl, char **log, const char *text)
{
   free(*log);
   *log = gles_calloc(gl, strlen(text) + 1, 1);
   if (*log)
      memcpy(*log, text, strlen(text));
}

bool
gles_run_job(gles_context *gl, void (*work)(util_job *job, void *data), void *data)
{
   util_job *job = util_job_pool_take(&gl->shared->jobs);
   if (!job)
      return gles_error(gl, GL_OUT_OF_MEMORY, "out of memory");
   bool succeeded =
      util_job_run(job, work, data) || gles_error(gl, GL_OUT_OF_MEMORY, "%s", job->error.message);
   util_job_pool_give(&gl->shared->jobs, job);
   return succeeded;
}

static gles_shader *
find_shader(gles_context *gl, GLuint name)
{
   return gles_find_program_object(gl, &gles_shader_kind, name);
}

static bool
check_shader_type(gles_context *gl, GLenum type)
{
   return type == GL_VERTEX_SHADER || type == GL_FRAGMENT_SHADER ||
          gles_bad_enum(gl, "a type of shader", type);
}

GLuint
gles_CreateShader(gles_context *gl, GLenum type)
{
   if (!check_shader_type(gl, type))
      return 0;
   gles_shader *shader = gles_names_add(gl, &gl->shared->programs, &gles_shader_kind);
   if (shader) {
      shader->object.exists = true;
      shader->stage = type == GL_VERTEX_SHADER ? SHADER_STAGE_VERTEX : SHADER_STAGE_FRAGMENT;
   }
   return gles_object_name(shader);
}

void
gles_DeleteShader(gles_context *gl, GLuint shader)
{
   gles_delete_program_object(gl, &gles_shader_kind, shader);
}

GLboolean
gles_IsShader(gles_context *gl, GLuint shader)
{
   const gles_object *object = gles_names_find(&gl->shared->programs, shader);
   return object && object->kind == &gles_shader_kind;
}

static size_t
part_length(const GLchar *const *parts, const GLint *lengths, GLsizei i)
{
   return strnlen(parts[i], lengths && lengths[i] >= 0 ? (size_t)lengths[i] : PTRDIFF_MAX);
}

void
gles_ShaderSource(gles_context *gl, GLuint name, GLsizei count, const GLchar *const *string,
                  const GLint *length)
{
   gles_shader *shader = find_shader(gl, name);
   if (!shader || !gles_check_not_negative(gl, "the count", count))
      return;
   size_t size = 1;
   for (GLsizei i = 0; i < count; i++) {
      if (!string || !string[i]) {
         gles_error(gl, GL_INVALID_VALUE, "string %d is NULL", i);
         return;
      }
      size += part_length(string, length, i);
   }

   char *end = gles_calloc(gl, size, 1);
   if (!end)
      return;
   free(shader->source);
   shader->source = end;
   for (GLsizei i = 0; i < count; i++)
      end = mempcpy(end, string[i], part_length(string, length, i));
}

typedef struct compilation {
   gles_context *gl;
   gles_shader *shader;
   const char *source, *log;
   const glsl_es_shader *compiled;
} compilation;

static util_hash
cache_key(const compilation *c)
{
   util_hasher hasher;
   util_hasher_init(&hasher);
   util_hasher_add_string(&hasher, "GLSL ES");
   util_hasher_add_number(&hasher, c->shader->stage);
   util_hasher_add_string(&hasher, c->source);
   return util_hasher_finish(&hasher);
}

/* Only a shader with nothing in its log is cached. */
static void
parse(util_job *job, void *data)
{
   compilation *c = data;
   const util_disk_cache *cache = c->gl->screen->disk_cache;
   const util_hash key = cache ? cache_key(c) : (util_hash){0};
   size_t size;
   c->log = "";
   c->compiled = cache ? util_disk_cache_get(cache, &key, &job->arena, &size) : NULL;
   if (c->compiled && size >= sizeof(*c->compiled) && size == c->compiled->size)
      return;

   char name[32];
   snprintf(name, sizeof(name), "%s shader %u", shader_stage_name(c->shader->stage),
            c->shader->object.name);
   c->compiled = glsl_es_compile(job, c->shader->stage, c->source,
                                 c->gl->screen->wants_positions ? name : NULL, &c->log);
   if (cache && c->compiled && !*c->log)
      util_disk_cache_put(cache, &key, c->compiled, c->compiled->size);
}

/* Other contexts of the group go on drawing while glslang works. */
static void
compile(util_job *job, void *data)
{
   compilation *c = data;
   gles_context *gl = c->gl;
   gles_shader *shader = c->shader;
   const char *source = shader->source ? shader->source : "";
   c->source = util_memdup(&job->arena, source, strlen(source) + 1);
   if (util_debug_asks_for("glsl")) {
      fprintf(stderr, "tepui: %s shader %u:\n%s\ntepui: end of shader\n",
              shader_stage_name(shader->stage), shader->object.name, source);
   }
   pthread_mutex_unlock(&gl->shared->lock);
   bool finished = util_job_run(job, parse, c);
   pthread_mutex_lock(&gl->shared->lock);

   free(shader->compiled);
   shader->compiled = NULL;
   if (!finished)
      util_job_fail(job, UTIL_ERROR_MEMORY, "out of memory");
   gles_set_log(gl, &shader->log, c->log);
   if (!c->compiled)
      gles_debug_report(gl, GL_DEBUG_SOURCE_SHADER_COMPILER_KHR, shader->object.name, c->log);
   else if ((shader->compiled = gles_calloc(gl, c->compiled->size, 1)))
      memcpy(shader->compiled, c->compiled, c->compiled->size);
}

void
gles_CompileShader(gles_context *gl, GLuint name)
{
   compilation c = {gl};
   if (gles_assign(gl, c.shader, find_shader(gl, name)))
      gles_run_job(gl, compile, &c);
   gles_object_release(gl, c.shader);
}

/* glslang's tables are shared by the whole process, and there is nothing else to release. */
void
gles_ReleaseShaderCompiler(gles_context *gl)
{
}

void
gles_ShaderBinary(gles_context *gl, GLsizei count, const GLuint *shaders, GLenum binaryFormat,
                  const void *binary, GLsizei length)
{
   if (gles_check_not_negative(gl, "the count or the length", MIN2(count, length)))
      gles_bad_enum(gl, "a binary format; there are none", binaryFormat);
}

void
gles_GetShaderiv(gles_context *gl, GLuint name, GLenum pname, GLint *params)
{
   const gles_shader *shader = find_shader(gl, name);
   if (!shader)
      return;
   switch (pname) {
   case GL_SHADER_TYPE:
      *params = shader->stage == SHADER_STAGE_VERTEX ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER;
      break;
   case GL_DELETE_STATUS: *params = shader->object.deleted; break;
   case GL_COMPILE_STATUS: *params = shader->compiled != NULL; break;
   case GL_INFO_LOG_LENGTH: *params = gles_string_size(shader->log); break;
   case GL_SHADER_SOURCE_LENGTH:
      *params = shader->source ? (GLint)strlen(shader->source) + 1 : 0;
      break;
   default: gles_bad_enum(gl, "a shader parameter", pname);
   }
}

void
gles_GetShaderInfoLog(gles_context *gl, GLuint name, GLsizei bufSize, GLsizei *length,
                      GLchar *infoLog)
{
   const gles_shader *shader = find_shader(gl, name);
   if (shader && gles_check_not_negative(gl, "the buffer's size", bufSize))
      gles_copy_string(shader->log, bufSize, length, infoLog);
}

void
gles_GetShaderSource(gles_context *gl, GLuint name, GLsizei bufSize, GLsizei *length,
                     GLchar *source)
{
   const gles_shader *shader = find_shader(gl, name);
   if (shader && gles_check_not_negative(gl, "the buffer's size", bufSize))
      gles_copy_string(shader->source, bufSize, length, source);
}

/* Every precision is computed in 32 bits. */
void
gles_GetShaderPrecisionFormat(gles_context *gl, GLenum shadertype, GLenum precisiontype,
                              GLint *range, GLint *precision)
{
   if (!check_shader_type(gl, shadertype))
      return;
   if (precisiontype < GL_LOW_FLOAT || precisiontype > GL_HIGH_INT) {
      gles_bad_enum(gl, "a precision", precisiontype);
      return;
   }
   bool is_float = precisiontype <= GL_HIGH_FLOAT;
   range[0] = is_float ? 127 : 31;
   range[1] = is_float ? 127 : 30;
   *precision = is_float ? 23 : 0;
}
