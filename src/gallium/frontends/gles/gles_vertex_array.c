/* Vertex array objects, their attributes, and the values of attributes that have no array. */
#include "gallium/frontends/gles/gles_buffer.h"

static void
init_vertex_array(gles_object *object)
{
   gles_vertex_array *array = (gles_vertex_array *)object;
   for (unsigned i = 0; i < GLES_MAX_ATTRIBUTES; i++) {
      array->attributes[i] = (gles_attribute){
         .type = GL_FLOAT, .size = 4, .step = sizeof(float[4]), .element_size = sizeof(float[4])};
   }
}

static void
finish_vertex_array(gles_context *gl, gles_object *object)
{
   gles_vertex_array *array = (gles_vertex_array *)object;
   gles_object_release(gl, array->element_buffer);
   for (unsigned i = 0; i < GLES_MAX_ATTRIBUTES; i++)
      gles_object_release(gl, array->attributes[i].buffer);
}

const gles_object_kind gles_vertex_array_kind = {GL_VERTEX_ARRAY_KHR, "vertex array",
                                                 sizeof(gles_vertex_array), init_vertex_array,
                                                 finish_vertex_array};

void
gles_GenVertexArrays(gles_context *gl, GLsizei n, GLuint *arrays)
{
   gles_names_generate(gl, &gl->vertex_arrays, &gles_vertex_array_kind, n, arrays);
}

GLboolean
gles_IsVertexArray(gles_context *gl, GLuint array)
{
   return gles_names_exists(&gl->vertex_arrays, array);
}

void
gles_BindVertexArray(gles_context *gl, GLuint array)
{
   gles_vertex_array *found =
      array ? gles_names_find(&gl->vertex_arrays, array) : gl->default_vertex_array;
   if (!found) {
      gles_error(gl, GL_INVALID_OPERATION, "%u is not the name of a vertex array", array);
      return;
   }
   found->object.exists = true;
   gles_assign(gl, gl->vertex_array, found);
   gl->dirty |= GLES_DIRTY_VERTICES;
}

static void
unbind_vertex_array(gles_context *gl, void *array)
{
   if (gl->vertex_array == array)
      gles_BindVertexArray(gl, 0);
}

void
gles_DeleteVertexArrays(gles_context *gl, GLsizei n, const GLuint *arrays)
{
   gles_names_delete(gl, &gl->vertex_arrays, n, arrays, unbind_vertex_array);
}

static gles_attribute *
find_attribute(gles_context *gl, GLuint index)
{
   if (index < GLES_MAX_ATTRIBUTES)
      return &gl->vertex_array->attributes[index];
   gles_error(gl, GL_INVALID_VALUE, "attribute %u is not below %u", index, GLES_MAX_ATTRIBUTES);
   return NULL;
}

static gles_attribute *
change_attribute(gles_context *gl, GLuint index)
{
   gl->dirty |= GLES_DIRTY_VERTICES;
   return find_attribute(gl, index);
}

void
gles_EnableVertexAttribArray(gles_context *gl, GLuint index)
{
   gles_attribute *attribute = change_attribute(gl, index);
   if (attribute)
      attribute->enabled = true;
}

void
gles_DisableVertexAttribArray(gles_context *gl, GLuint index)
{
   gles_attribute *attribute = change_attribute(gl, index);
   if (attribute)
      attribute->enabled = false;
}

void
gles_VertexAttribDivisor(gles_context *gl, GLuint index, GLuint divisor)
{
   gles_attribute *attribute = change_attribute(gl, index);
   if (attribute)
      attribute->divisor = divisor;
}

/* In bytes, or 0 if attributes cannot have the type. */
static uint32_t
channel_size(GLenum type)
{
   switch (type) {
   case GL_BYTE:
   case GL_UNSIGNED_BYTE: return 1;
   case GL_SHORT:
   case GL_UNSIGNED_SHORT:
   case GL_HALF_FLOAT_OES: return 2;
   case GL_FIXED:
   case GL_FLOAT: return 4;
   default: return 0;
   }
}

static util_format
choose_format(pipe_screen *screen, const gles_attribute *a)
{
   static const util_format_layout layouts[][4] = {
      {UTIL_LAYOUT_8, UTIL_LAYOUT_8_8, UTIL_LAYOUT_8_8_8, UTIL_LAYOUT_8_8_8_8},
      {UTIL_LAYOUT_16, UTIL_LAYOUT_16_16, UTIL_LAYOUT_16_16_16, UTIL_LAYOUT_16_16_16_16},
      {UTIL_LAYOUT_32, UTIL_LAYOUT_32_32, UTIL_LAYOUT_32_32_32, UTIL_LAYOUT_32_32_32_32},
   };
   uint32_t bytes = channel_size(a->type);
   bool is_aligned = a->step % bytes == 0 && (!a->buffer || (uintptr_t)a->pointer % bytes == 0);
   if (a->type == GL_FIXED || !is_aligned || a->step > screen->caps.max_vertex_stride)
      return UTIL_FORMAT_NONE;

   util_format_number number = UTIL_NUMBER_FLOAT;
   if (a->type == GL_BYTE || a->type == GL_SHORT)
      number = a->normalized ? UTIL_NUMBER_SNORM : UTIL_NUMBER_SSCALED;
   else if (a->type == GL_UNSIGNED_BYTE || a->type == GL_UNSIGNED_SHORT)
      number = a->normalized ? UTIL_NUMBER_UNORM : UTIL_NUMBER_USCALED;
   util_format format = (util_format)(layouts[util_log2(bytes)][a->size - 1] | number << 8);
   return screen->supports_format(screen, format, 1, PIPE_BIND_VERTEX) ? format : UTIL_FORMAT_NONE;
}

static bool
check_pointer(gles_context *gl, GLint size, GLenum type, GLsizei stride, const void *pointer)
{
   if (size < 1 || size > 4)
      return gles_error(gl, GL_INVALID_VALUE, "a size of %d is not 1 to 4", size);
   if (!channel_size(type))
      return gles_bad_enum(gl, "an attribute's type", type);
   if (gl->vertex_array != gl->default_vertex_array && !gl->array_buffer && pointer)
      return gles_error(gl, GL_INVALID_OPERATION, "a vertex array object needs a buffer");
   return gles_check_not_negative(gl, "the stride", stride);
}

void
gles_VertexAttribPointer(gles_context *gl, GLuint index, GLint size, GLenum type,
                         GLboolean normalized, GLsizei stride, const void *pointer)
{
   gles_attribute *a = change_attribute(gl, index);
   if (!a || !check_pointer(gl, size, type, stride, pointer))
      return;
   gles_assign(gl, a->buffer, gl->array_buffer);
   a->pointer = pointer;
   a->is_host_memory = pointer && !a->buffer;
   a->type = type;
   a->stride = stride;
   a->size = (uint8_t)size;
   a->normalized = normalized;
   a->element_size = a->size * channel_size(type);
   a->step = stride ? (uint32_t)stride : a->element_size;
   a->format = choose_format(gl->screen, a);
}

void
gles_VertexAttrib4f(gles_context *gl, GLuint index, GLfloat x, GLfloat y, GLfloat z, GLfloat w)
{
   if (change_attribute(gl, index))
      memcpy(gl->current_attributes[index], (GLfloat[]){x, y, z, w}, sizeof(GLfloat[4]));
}

void
gles_VertexAttrib1f(gles_context *gl, GLuint index, GLfloat x)
{
   gles_VertexAttrib4f(gl, index, x, 0, 0, 1);
}

void
gles_VertexAttrib2f(gles_context *gl, GLuint index, GLfloat x, GLfloat y)
{
   gles_VertexAttrib4f(gl, index, x, y, 0, 1);
}

void
gles_VertexAttrib3f(gles_context *gl, GLuint index, GLfloat x, GLfloat y, GLfloat z)
{
   gles_VertexAttrib4f(gl, index, x, y, z, 1);
}

void
gles_VertexAttrib1fv(gles_context *gl, GLuint index, const GLfloat *v)
{
   gles_VertexAttrib4f(gl, index, v[0], 0, 0, 1);
}

void
gles_VertexAttrib2fv(gles_context *gl, GLuint index, const GLfloat *v)
{
   gles_VertexAttrib4f(gl, index, v[0], v[1], 0, 1);
}

void
gles_VertexAttrib3fv(gles_context *gl, GLuint index, const GLfloat *v)
{
   gles_VertexAttrib4f(gl, index, v[0], v[1], v[2], 1);
}

void
gles_VertexAttrib4fv(gles_context *gl, GLuint index, const GLfloat *v)
{
   gles_VertexAttrib4f(gl, index, v[0], v[1], v[2], v[3]);
}

/* Returns the number of values. */
static unsigned
get_attribute(gles_context *gl, GLuint index, GLenum name, double values[4])
{
   const gles_attribute *a = find_attribute(gl, index);
   if (!a)
      return 0;
   switch (name) {
   case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: *values = gles_object_name(a->buffer); return 1;
   case GL_VERTEX_ATTRIB_ARRAY_ENABLED: *values = a->enabled; return 1;
   case GL_VERTEX_ATTRIB_ARRAY_SIZE: *values = a->size; return 1;
   case GL_VERTEX_ATTRIB_ARRAY_STRIDE: *values = a->stride; return 1;
   case GL_VERTEX_ATTRIB_ARRAY_TYPE: *values = a->type; return 1;
   case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: *values = a->normalized; return 1;
   case GL_VERTEX_ATTRIB_ARRAY_DIVISOR_EXT: *values = a->divisor; return 1;
   case GL_CURRENT_VERTEX_ATTRIB:
      for (unsigned i = 0; i < 4; i++)
         values[i] = gl->current_attributes[index][i];
      return 4;
   default: return gles_bad_enum(gl, "an attribute's parameter", name);
   }
}

void
gles_GetVertexAttribfv(gles_context *gl, GLuint index, GLenum pname, GLfloat *params)
{
   double values[4] = {0};
   for (unsigned i = get_attribute(gl, index, pname, values); i-- > 0;)
      params[i] = (GLfloat)values[i];
}

void
gles_GetVertexAttribiv(gles_context *gl, GLuint index, GLenum pname, GLint *params)
{
   double values[4] = {0};
   for (unsigned i = get_attribute(gl, index, pname, values); i-- > 0;)
      params[i] = gles_round(values[i]);
}

void
gles_GetVertexAttribPointerv(gles_context *gl, GLuint index, GLenum pname, void **pointer)
{
   const gles_attribute *a = find_attribute(gl, index);
   if (a && pname != GL_VERTEX_ATTRIB_ARRAY_POINTER)
      gles_bad_enum(gl, "an attribute's pointer", pname);
   else if (a)
      *pointer = (void *)a->pointer;
}
