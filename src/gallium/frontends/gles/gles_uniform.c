/* Setting and reading the values of uniforms. */
#include "gallium/frontends/gles/gles_program.h"

#define SCALAR_SIZE 4

/* The elements of a uniform from some location on. */
typedef struct elements {
   const glsl_es_uniform *uniform;
   uint32_t first, count;
   uint32_t scalars; /* in each */
} elements;

static bool
find_elements(gles_context *gl, const gles_executable *e, GLint location, elements *found)
{
   if ((GLuint)location >= e->num_uniform_locations) {
      gles_error(gl, GL_INVALID_OPERATION, "the program has no location %d", location);
      return false;
   }
   const gles_uniform *uniform = &e->uniforms[e->uniform_at[location]];
   const glsl_es_uniform *declared = &uniform->declared;
   uint32_t first = (uint32_t)(location - uniform->location);
   *found = (elements){declared, first, MAX2(declared->array_size, 1) - first,
                       declared->type.rows * declared->type.columns};
   return true;
}

static uint8_t *
find_constants(const gles_executable *e, const elements *at)
{
   return e->constants + at->uniform->offset + at->first * at->scalars * SCALAR_SIZE;
}

static bool
can_be_set_as(glsl_es_type declared, glsl_es_type given)
{
   glsl_es_base base = glsl_es_is_sampler(declared) ? GLSL_ES_INT : declared.base;
   return declared.rows == given.rows && declared.columns == given.columns &&
          (base == given.base || base == GLSL_ES_BOOL);
}

static void
set_samplers(gles_context *gl, gles_executable *e, const elements *at, const GLint *units)
{
   for (uint32_t i = 0; i < at->count; i++) {
      if ((GLuint)units[i] >= GLES_MAX_TEXTURE_UNITS) {
         gles_error(gl, GL_INVALID_VALUE, "there is no texture unit %d", units[i]);
         return;
      }
   }
   for (uint32_t i = 0; i < at->count; i++)
      e->samplers[at->uniform->offset + at->first + i].unit = (uint8_t)units[i];
   gl->dirty |= GLES_DIRTY_TEXTURES;
}

static void
set_constants(gles_context *gl, gles_executable *e, const elements *at, glsl_es_base given,
              const void *values)
{
   uint8_t *to = find_constants(e, at);
   uint32_t count = at->count * at->scalars;
   gl->dirty |= GLES_DIRTY_CONSTANTS;
   if (at->uniform->type.base != GLSL_ES_BOOL) {
      memcpy(to, values, count * SCALAR_SIZE);
      return;
   }
   for (uint32_t i = 0; i < count; i++) {
      uint32_t truth = given == GLSL_ES_FLOAT ? ((const GLfloat *)values)[i] != 0
                                              : ((const GLint *)values)[i] != 0;
      to = mempcpy(to, &truth, SCALAR_SIZE);
   }
}

static void
set_uniform(gles_context *gl, GLint location, GLsizei count, glsl_es_type type, const void *values)
{
   if (!gles_check_not_negative(gl, "the count", count))
      return;
   if (!gl->program) {
      gles_error(gl, GL_INVALID_OPERATION, "no program is in use");
      return;
   }
   gles_executable *e = gl->program->executable;
   elements at;
   if (location == -1 || !find_elements(gl, e, location, &at))
      return;
   if (!can_be_set_as(at.uniform->type, type) || (count > 1 && !at.uniform->array_size)) {
      gles_error(gl, GL_INVALID_OPERATION, "'%s' has another type or size", at.uniform->name);
      return;
   }

   at.count = MIN2(at.count, (uint32_t)count);
   if (glsl_es_is_sampler(at.uniform->type))
      set_samplers(gl, e, &at, values);
   else if (at.count)
      set_constants(gl, e, &at, type.base, values);
}

/* Defines glUniform with separate values, and with a vector of them. */
#define DEFINE_SETTERS(rows, suffix, scalar, base, parameters, ...)                                \
   void gles_Uniform##rows##suffix##v(gles_context *gl, GLint location, GLsizei count,             \
                                      const scalar *value)                                         \
   {                                                                                               \
      set_uniform(gl, location, count, (glsl_es_type){base, rows, 1}, value);                      \
   }                                                                                               \
   void gles_Uniform##rows##suffix(gles_context *gl, GLint location, parameters(scalar))           \
   {                                                                                               \
      gles_Uniform##rows##suffix##v(gl, location, 1, (scalar[]){__VA_ARGS__});                     \
   }
#define ONE(scalar) scalar x
#define TWO(scalar) scalar x, scalar y
#define THREE(scalar) scalar x, scalar y, scalar z
#define FOUR(scalar) scalar x, scalar y, scalar z, scalar w

DEFINE_SETTERS(1, f, GLfloat, GLSL_ES_FLOAT, ONE, x)
DEFINE_SETTERS(2, f, GLfloat, GLSL_ES_FLOAT, TWO, x, y)
DEFINE_SETTERS(3, f, GLfloat, GLSL_ES_FLOAT, THREE, x, y, z)
DEFINE_SETTERS(4, f, GLfloat, GLSL_ES_FLOAT, FOUR, x, y, z, w)
DEFINE_SETTERS(1, i, GLint, GLSL_ES_INT, ONE, x)
DEFINE_SETTERS(2, i, GLint, GLSL_ES_INT, TWO, x, y)
DEFINE_SETTERS(3, i, GLint, GLSL_ES_INT, THREE, x, y, z)
DEFINE_SETTERS(4, i, GLint, GLSL_ES_INT, FOUR, x, y, z, w)

static void
set_matrix(gles_context *gl, GLint location, GLsizei count, uint8_t size, GLboolean transpose,
           const GLfloat *value)
{
   if (transpose)
      gles_error(gl, GL_INVALID_VALUE, "OpenGL ES 2.0 does not transpose");
   else
      set_uniform(gl, location, count, (glsl_es_type){GLSL_ES_FLOAT, size, size}, value);
}

void
gles_UniformMatrix2fv(gles_context *gl, GLint location, GLsizei count, GLboolean transpose,
                      const GLfloat *value)
{
   set_matrix(gl, location, count, 2, transpose, value);
}

void
gles_UniformMatrix3fv(gles_context *gl, GLint location, GLsizei count, GLboolean transpose,
                      const GLfloat *value)
{
   set_matrix(gl, location, count, 3, transpose, value);
}

void
gles_UniformMatrix4fv(gles_context *gl, GLint location, GLsizei count, GLboolean transpose,
                      const GLfloat *value)
{
   set_matrix(gl, location, count, 4, transpose, value);
}

/* Returns the number of values. */
static unsigned
get_uniform(gles_context *gl, GLuint program, GLint location, double values[16])
{
   const gles_executable *e = gles_find_executable(gl, program);
   elements at;
   if (!e || !find_elements(gl, e, location, &at))
      return 0;
   if (glsl_es_is_sampler(at.uniform->type)) {
      values[0] = e->samplers[at.uniform->offset + at.first].unit;
      return 1;
   }
   for (uint32_t i = 0; i < at.scalars; i++) {
      uint32_t bits;
      memcpy(&bits, find_constants(e, &at) + i * SCALAR_SIZE, sizeof(bits));
      bool is_float = at.uniform->type.base == GLSL_ES_FLOAT;
      values[i] = is_float ? (double)util_bits_float(bits) : (double)(int32_t)bits;
   }
   return at.scalars;
}

void
gles_GetUniformfv(gles_context *gl, GLuint program, GLint location, GLfloat *params)
{
   double values[16];
   for (unsigned i = get_uniform(gl, program, location, values); i-- > 0;)
      params[i] = (GLfloat)values[i];
}

void
gles_GetUniformiv(gles_context *gl, GLuint program, GLint location, GLint *params)
{
   double values[16];
   for (unsigned i = get_uniform(gl, program, location, values); i-- > 0;)
      params[i] = gles_round(values[i]);
}
