/* From vertex arrays to Gallium's elements. An array that the GPU cannot read as it is, because of
 * its type, its alignment or its divisor, is turned into floats on the host.
 */
#include <math.h>

#include "gallium/frontends/gles/gles_buffer.h"
#include "util/half.h"

#define FIXED_ONE 65536.0

static const util_format float_formats[] = {
   UTIL_FORMAT(32, FLOAT),
   UTIL_FORMAT(32_32, FLOAT),
   UTIL_FORMAT(32_32_32, FLOAT),
   UTIL_FORMAT(32_32_32_32, FLOAT),
};

static bool
needs_conversion(const gles_attribute *a)
{
   return a->format == UTIL_FORMAT_NONE || a->divisor > 1;
}

bool
gles_vertices_need_range(const gles_context *gl, uint32_t locations)
{
   for (uint64_t left = locations; left;) {
      const gles_attribute *a = &gl->vertex_array->attributes[util_take_bit(&left)];
      if (a->enabled && (!a->buffer || needs_conversion(a)))
         return true;
   }
   return false;
}

static float
read_channel(const gles_attribute *a, const uint8_t *data)
{
   union {
      int8_t i8;
      uint8_t u8;
      int16_t i16;
      uint16_t u16;
      int32_t i32;
      float f;
   } bits;
   memcpy(&bits, data, a->element_size / a->size);
   switch (a->type) {
   case GL_BYTE: return a->normalized ? fmaxf(bits.i8 / (float)INT8_MAX, -1) : bits.i8;
   case GL_UNSIGNED_BYTE: return a->normalized ? bits.u8 / (float)UINT8_MAX : bits.u8;
   case GL_SHORT: return a->normalized ? fmaxf(bits.i16 / (float)INT16_MAX, -1) : bits.i16;
   case GL_UNSIGNED_SHORT: return a->normalized ? bits.u16 / (float)UINT16_MAX : bits.u16;
   case GL_HALF_FLOAT_OES: return util_half_to_float(bits.u16);
   case GL_FIXED: return (float)(bits.i32 / FIXED_ONE);
   default: return bits.f;
   }
}

/* What lies beyond `size` reads as zero. */
static void
convert_elements(const gles_attribute *a, const uint8_t *data, uint64_t size, uint32_t count,
                 float *out)
{
   uint32_t bytes = a->element_size / a->size;
   for (uint32_t i = 0; i < count; i++) {
      uint64_t at = (uint64_t)(i / MAX2(a->divisor, 1)) * a->step;
      for (unsigned k = 0; k < a->size; k++)
         *out++ = at + a->element_size <= size ? read_channel(a, data + at + k * bytes) : 0;
   }
}

/* The part of the array from element `first` on; of host memory, only `count` elements. */
static pipe_buffer_range
find_data(const gles_attribute *a, uint32_t first, uint32_t count)
{
   uint64_t start = (uintptr_t)a->pointer + (uint64_t)first * a->step;
   if (!a->buffer) {
      uint64_t size = (uint64_t)(count - 1) * a->step + a->element_size;
      return (pipe_buffer_range){.host = (const uint8_t *)a->pointer + (uint64_t)first * a->step,
                                 .size = (uint32_t)MIN2(size, INT32_MAX)};
   }
   if (start >= a->buffer->size)
      return (pipe_buffer_range){0};
   return (pipe_buffer_range){.resource = a->buffer->resource,
                              .offset = (uint32_t)start,
                              .size = a->buffer->size - (uint32_t)start};
}

static bool
convert_array(gles_context *gl, unsigned location, uint32_t count, pipe_vertex_element *element)
{
   const gles_attribute *a = &gl->vertex_array->attributes[location];
   const pipe_buffer_range *from = &element->data;
   uint32_t stride = a->size * sizeof(float);
   float *out =
      gles_scratch_reserve(gl, &gl->attribute_scratch[location], (uint64_t)count * stride);
   pipe_transfer transfer;
   if (!out || (from->resource && !gles_buffer_map(gl, a->buffer, from->offset, from->size,
                                                   PIPE_MAP_READ, &transfer)))
      return false;

   convert_elements(a, from->resource ? transfer.data : from->host, from->size, count, out);
   if (from->resource)
      gl->pipe->transfer_unmap(gl->pipe, &transfer);
   element->data = (pipe_buffer_range){.host = out, .size = count * stride};
   element->format = float_formats[a->size - 1];
   element->stride = stride;
   return true;
}

static bool
make_element(gles_context *gl, unsigned location, const gles_vertex_range *range,
             pipe_vertex_element *element)
{
   const gles_attribute *a = &gl->vertex_array->attributes[location];
   if (!a->enabled) {
      *element = (pipe_vertex_element){
         .data = {.host = gl->current_attributes[location], .size = sizeof(float[4])},
         .format = float_formats[3]};
      return true;
   }
   if (a->buffer && a->buffer->access)
      return gles_error(gl, GL_INVALID_OPERATION, "attribute %u's buffer is mapped", location);
   if (!a->buffer && !a->is_host_memory)
      return gles_error(gl, GL_INVALID_OPERATION, "attribute %u's array has no data", location);

   pipe_buffer_range data =
      a->divisor ? find_data(a, 0, DIV_ROUND_UP((uint64_t)range->instances, a->divisor))
                 : find_data(a, range->first, range->count);
   *element = (pipe_vertex_element){data, a->format, a->step, .per_instance = a->divisor};
   return !needs_conversion(a) ||
          convert_array(gl, location, a->divisor ? range->instances : range->count, element);
}

bool
gles_set_vertices(gles_context *gl, uint32_t locations, const gles_vertex_range *range)
{
   pipe_vertex_element elements[GLES_MAX_ATTRIBUTES];
   uint32_t count = locations ? util_log2(locations) + 1 : 0;
   bool lasts = range->first == 0;
   for (unsigned i = 0; i < count; i++) {
      elements[i] = (pipe_vertex_element){0};
      if ((locations >> i & 1) && !make_element(gl, i, range, &elements[i]))
         return false;
      lasts &= !(locations >> i & 1) || elements[i].data.resource;
   }
   gl->pipe->set_vertex_elements(gl->pipe, elements, count);
   if (lasts)
      gl->dirty &= ~GLES_DIRTY_VERTICES;
   return true;
}
