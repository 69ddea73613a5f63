/* What a link leaves: making it, and the queries about its attributes and uniforms. */
#include <ctype.h>
#include <stdlib.h>

#include "gallium/frontends/gles/gles_program.h"

static pipe_program *
create_pipe_program(pipe_screen *screen, util_job *job, const glsl_es_program *linked)
{
   pipe_program_info info = {
      .vertex = linked->words[SHADER_STAGE_VERTEX],
      .fragment = linked->words[SHADER_STAGE_FRAGMENT],
      .vertex_size = linked->num_words[SHADER_STAGE_VERTEX] * sizeof(uint32_t),
      .fragment_size = linked->num_words[SHADER_STAGE_FRAGMENT] * sizeof(uint32_t),
      .constant_size = linked->constant_size,
      .num_textures = linked->num_textures,
   };
   util_error error;
   pipe_program *program = screen->program_create(screen, &info, &error);
   if (!program)
      util_job_fail(job, error.kind, "%s", error.message);
   return program;
}

static void *
allocate(util_job *job, size_t count, size_t size)
{
   void *memory = calloc(MAX2(count, 1), size);
   if (!memory)
      util_job_fail(job, UTIL_ERROR_MEMORY, "out of memory");
   return memory;
}

static char *
copy_name(util_job *job, const char *name)
{
   return memcpy(allocate(job, strlen(name) + 1, 1), name, strlen(name));
}

static void
keep_attributes(gles_executable *e, util_job *job, const glsl_es_program *linked)
{
   e->attributes = allocate(job, linked->attributes.count, sizeof(*e->attributes));
   for (uint32_t i = 0; i < linked->attributes.count; i++) {
      glsl_es_attribute attribute = linked->attributes.data[i];
      attribute.name = copy_name(job, attribute.name);
      e->attributes[e->num_attributes++] = attribute;
      e->locations |= (uint32_t)util_mask(attribute.type.columns) << attribute.location;
   }
}

static int
compare_uniforms(const void *a, const void *b)
{
   return strcmp(((const gles_uniform *)a)->declared.name,
                 ((const gles_uniform *)b)->declared.name);
}

static void
place_uniform(gles_executable *e, uint32_t index)
{
   const glsl_es_uniform *declared = &e->uniforms[index].declared;
   if (strcmp(declared->name, "gl_DepthRange.near") == 0)
      e->depth_range = e->constants + declared->offset;
   if (strncmp(declared->name, "gl_", 3) == 0)
      return;

   e->uniforms[index].location = (GLint)e->num_uniform_locations;
   for (uint32_t i = 0; i < MAX2(declared->array_size, 1); i++) {
      e->uniform_at[e->num_uniform_locations++] = index;
      if (declared->type.base == GLSL_ES_SAMPLER_CUBE)
         e->samplers[declared->offset + i].target = GLES_TEXTURE_CUBE;
   }
}

static void
keep_uniforms(gles_executable *e, util_job *job, const glsl_es_program *linked)
{
   e->uniforms = allocate(job, linked->uniforms.count, sizeof(*e->uniforms));
   size_t elements = 0;
   for (uint32_t i = 0; i < linked->uniforms.count; i++) {
      glsl_es_uniform declared = linked->uniforms.data[i];
      declared.name = copy_name(job, declared.name);
      e->uniforms[e->num_uniforms++] = (gles_uniform){declared, -1};
      elements += MAX2(declared.array_size, 1);
   }
   qsort(e->uniforms, e->num_uniforms, sizeof(*e->uniforms), compare_uniforms);

   e->constants = allocate(job, linked->constant_size, 1);
   e->constant_size = linked->constant_size;
   e->num_textures = linked->num_textures;
   e->uniform_at = allocate(job, elements, sizeof(*e->uniform_at));
   for (uint32_t i = 0; i < e->num_uniforms; i++)
      place_uniform(e, i);
}

void
gles_executable_init(gles_executable *executable, pipe_screen *screen, util_job *job,
                     const glsl_es_program *linked)
{
   keep_attributes(executable, job, linked);
   keep_uniforms(executable, job, linked);
   executable->program = create_pipe_program(screen, job, linked);
}

void
gles_executable_destroy(gles_executable *e)
{
   if (!e)
      return;
   pipe_program_assign(&e->program, NULL);
   for (uint32_t i = 0; i < e->num_attributes; i++)
      free((char *)e->attributes[i].name);
   for (uint32_t i = 0; i < e->num_uniforms; i++)
      free((char *)e->uniforms[i].declared.name);
   free(e->attributes);
   free(e->uniforms);
   free(e->uniform_at);
   free(e->constants);
   free(e);
}

bool
gles_samplers_agree(const gles_executable *executable)
{
   uint64_t units[GLES_TEXTURE_TARGETS] = {0};
   for (uint32_t i = 0; i < executable->num_textures; i++)
      units[executable->samplers[i].target] |= UINT64_C(1) << executable->samplers[i].unit;
   return !(units[GLES_TEXTURE_2D] & units[GLES_TEXTURE_CUBE]);
}

/* ---- Queries ---- */

static GLenum
type_name(glsl_es_type type)
{
   static const GLenum names[][4] = {
      [GLSL_ES_FLOAT] = {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
      [GLSL_ES_INT] = {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
      [GLSL_ES_BOOL] = {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
      [GLSL_ES_SAMPLER_2D] = {GL_SAMPLER_2D},
      [GLSL_ES_SAMPLER_CUBE] = {GL_SAMPLER_CUBE},
   };
   return type.columns > 1 ? GL_FLOAT_MAT2 + type.columns - 2u : names[type.base][type.rows - 1];
}

/* Checks what glGetActiveAttrib and glGetActiveUniform have in common. */
static const gles_executable *
find_active(gles_context *gl, GLuint name, bool is_uniform, GLuint index, GLsizei buffer_size)
{
   const gles_program *program = gles_find_program_object(gl, &gles_program_kind, name);
   if (!program || !gles_check_not_negative(gl, "the buffer's size", buffer_size))
      return NULL;
   const gles_executable *e = program->executable;
   uint32_t count = !program->linked ? 0 : is_uniform ? e->num_uniforms : e->num_attributes;
   if (index < count)
      return e;
   gles_error(gl, GL_INVALID_VALUE, "index %u is not below %u", index, count);
   return NULL;
}

static void
describe_active(const glsl_es_uniform *variable, GLsizei buffer_size, GLsizei *length, GLint *size,
                GLenum *type, GLchar *name)
{
   GLsizei copied, suffix = 0;
   gles_copy_string(variable->name, buffer_size, &copied, name);
   if (variable->array_size && name)
      gles_copy_string("[0]", buffer_size - copied, &suffix, name + copied);
   if (length)
      *length = copied + suffix;
   if (size)
      *size = (GLint)MAX2(variable->array_size, 1);
   if (type)
      *type = type_name(variable->type);
}

void
gles_GetActiveAttrib(gles_context *gl, GLuint program, GLuint index, GLsizei bufSize,
                     GLsizei *length, GLint *size, GLenum *type, GLchar *name)
{
   const gles_executable *e = find_active(gl, program, false, index, bufSize);
   if (e) {
      glsl_es_uniform variable = {e->attributes[index].name, e->attributes[index].type};
      describe_active(&variable, bufSize, length, size, type, name);
   }
}

void
gles_GetActiveUniform(gles_context *gl, GLuint program, GLuint index, GLsizei bufSize,
                      GLsizei *length, GLint *size, GLenum *type, GLchar *name)
{
   const gles_executable *e = find_active(gl, program, true, index, bufSize);
   if (e)
      describe_active(&e->uniforms[index].declared, bufSize, length, size, type, name);
}

GLint
gles_GetAttribLocation(gles_context *gl, GLuint program, const GLchar *name)
{
   const gles_executable *e = gles_find_executable(gl, program);
   for (uint32_t i = 0; e && name && i < e->num_attributes; i++) {
      if (strcmp(e->attributes[i].name, name) == 0)
         return (GLint)e->attributes[i].location;
   }
   return -1;
}

typedef struct name_part {
   const char *text;
   size_t length;
} name_part;

static int
compare_with_uniform(const void *key, const void *uniform)
{
   const name_part *part = key;
   const char *name = ((const gles_uniform *)uniform)->declared.name;
   int order = strncmp(part->text, name, part->length);
   return order ? order : name[part->length] ? -1 : 0;
}

GLint
gles_GetUniformLocation(gles_context *gl, GLuint program, const GLchar *name)
{
   const gles_executable *e = gles_find_executable(gl, program);
   if (!e || !name)
      return -1;

   name_part base = {name, strlen(name)};
   const char *bracket = strrchr(name, '[');
   char *end = NULL;
   unsigned long element =
      bracket && isdigit((unsigned char)bracket[1]) ? strtoul(bracket + 1, &end, 10) : 0;
   bool is_indexed = end && strcmp(end, "]") == 0;
   if (is_indexed)
      base.length = (size_t)(bracket - name);

   const gles_uniform *uniform =
      bsearch(&base, e->uniforms, e->num_uniforms, sizeof(*uniform), compare_with_uniform);
   if (!uniform || (is_indexed && element >= uniform->declared.array_size))
      return -1;
   return uniform->location + (is_indexed ? (GLint)element : 0);
}
