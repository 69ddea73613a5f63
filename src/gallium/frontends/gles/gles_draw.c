/* Draw calls. Line loops, byte indices and unaligned indices become a list of 32-bit ones. */
#include "gallium/frontends/gles/gles_buffer.h"
#include "gallium/frontends/gles/gles_program.h"
#include "gallium/frontends/gles/gles_validate.h"

typedef struct draw_call {
   GLenum mode;
   GLint first;
   GLsizei count, instances;
   uint32_t index_size; /* or 0 */
   const void *indices; /* or their offset in the element buffer */
} draw_call;

static uint32_t
read_index(const uint8_t *indices, uint32_t size, uint32_t position)
{
   uint16_t half;
   uint32_t word;
   switch (size) {
   case 0: return position;
   case 1: return indices[position];
   case 2: memcpy(&half, indices + (size_t)position * 2, sizeof(half)); return half;
   default: memcpy(&word, indices + (size_t)position * 4, sizeof(word)); return word;
   }
}

static void
find_range(const pipe_draw_info *info, const uint8_t *indices, gles_vertex_range *range)
{
   uint32_t lowest = UINT32_MAX, highest = 0;
   for (uint32_t i = 0; i < info->count; i++) {
      uint32_t index = read_index(indices, info->index_size, i);
      lowest = MIN2(lowest, index);
      highest = MAX2(highest, index);
   }
   range->first = lowest;
   range->count = MIN2(highest - lowest, UINT32_MAX - 1) + 1;
}

static bool
rewrite_indices(gles_context *gl, pipe_draw_info *info, const uint8_t *indices, bool closes_loop)
{
   uint32_t count = info->count + closes_loop;
   uint32_t *out = gles_scratch_reserve(gl, &gl->index_scratch, (uint64_t)count * sizeof(*out));
   if (!out)
      return false;
   for (uint32_t i = 0; i < count; i++)
      out[i] = read_index(indices, info->index_size, i < info->count ? i : 0);
   info->count = count;
   info->index_size = sizeof(*out);
   info->indices = (pipe_buffer_range){.host = out, .size = count * sizeof(*out)};
   return true;
}

/* Does what needs the indices on the host. `range` is NULL if it is not wanted. */
static bool
examine_indices(gles_context *gl, pipe_draw_info *info, bool is_loop, gles_vertex_range *range)
{
   pipe_buffer_range from = info->indices;
   bool rewrites = is_loop || info->index_size == 1 || from.offset % info->index_size;
   if (!rewrites && !range)
      return true;

   pipe_transfer transfer;
   if (from.resource && !gles_buffer_map(gl, gl->vertex_array->element_buffer, from.offset,
                                         from.size, PIPE_MAP_READ, &transfer))
      return false;
   const uint8_t *indices = from.resource ? transfer.data : from.host;
   if (range)
      find_range(info, indices, range);
   bool succeeded = !rewrites || rewrite_indices(gl, info, indices, is_loop);
   if (from.resource)
      gl->pipe->transfer_unmap(gl->pipe, &transfer);
   return succeeded;
}

static bool
find_indices(gles_context *gl, const draw_call *call, pipe_buffer_range *indices)
{
   const gles_buffer *buffer = gl->vertex_array->element_buffer;
   uint64_t size = (uint64_t)call->count * call->index_size;
   uintptr_t offset = (uintptr_t)call->indices;
   if (!buffer) {
      *indices = (pipe_buffer_range){.host = call->indices, .size = (uint32_t)size};
      if (size > INT32_MAX)
         return gles_error(gl, GL_OUT_OF_MEMORY, "the indices take more than 2 GiB");
      return call->indices || gles_error(gl, GL_INVALID_OPERATION, "there are no indices");
   }
   if (buffer->access)
      return gles_error(gl, GL_INVALID_OPERATION, "the element buffer is mapped");
   *indices = (pipe_buffer_range){buffer->resource, NULL, (uint32_t)offset, (uint32_t)size};
   /* Reading beyond the buffer is undefined, but no error. */
   return offset <= buffer->size && size <= buffer->size - offset;
}

static void
draw(gles_context *gl, const draw_call *call)
{
   static const pipe_primitive primitives[] = {
      [GL_POINTS] = PIPE_POINTS,
      [GL_LINES] = PIPE_LINES,
      [GL_LINE_LOOP] = PIPE_LINE_STRIP,
      [GL_LINE_STRIP] = PIPE_LINE_STRIP,
      [GL_TRIANGLES] = PIPE_TRIANGLES,
      [GL_TRIANGLE_STRIP] = PIPE_TRIANGLE_STRIP,
      [GL_TRIANGLE_FAN] = PIPE_TRIANGLE_FAN,
   };
   if (call->mode >= ARRAY_SIZE(primitives)) {
      gles_bad_enum(gl, "a primitive mode", call->mode);
      return;
   }
   bool is_loop = call->mode == GL_LINE_LOOP;
   if (!gles_check_not_negative(gl, "the first vertex", call->first) ||
       !gles_check_not_negative(gl, "a count", MIN2(call->count, call->instances)) ||
       !gles_validate(gl) || call->count <= is_loop || !call->instances)
      return;

   pipe_draw_info info = {primitives[call->mode], (uint32_t)call->count, (uint32_t)call->instances,
                          call->first, call->index_size};
   gles_vertex_range range = {.count = info.count, .instances = info.instances};
   uint32_t locations = gl->program->executable->locations;
   bool sets_vertices = gl->dirty & GLES_DIRTY_VERTICES;
   bool needs_range = sets_vertices && gles_vertices_need_range(gl, locations);
   if (call->index_size) {
      if (!find_indices(gl, call, &info.indices) ||
          !examine_indices(gl, &info, is_loop, needs_range ? &range : NULL))
         return;
   } else {
      range.first = needs_range ? (uint32_t)call->first : 0;
      if (is_loop && !rewrite_indices(gl, &info, NULL, true))
         return;
   }

   if (sets_vertices && !gles_set_vertices(gl, locations, &range))
      return;
   info.first_vertex = (int32_t)((uint32_t)info.first_vertex - range.first);
   gl->pipe->draw(gl->pipe, &info);
}

void
gles_DrawArraysInstanced(gles_context *gl, GLenum mode, GLint start, GLsizei count,
                         GLsizei primcount)
{
   draw(gl, &(draw_call){mode, start, count, primcount});
}

void
gles_DrawArrays(gles_context *gl, GLenum mode, GLint first, GLsizei count)
{
   gles_DrawArraysInstanced(gl, mode, first, count, 1);
}

void
gles_DrawElementsInstanced(gles_context *gl, GLenum mode, GLsizei count, GLenum type,
                           const void *indices, GLsizei primcount)
{
   uint32_t size = type == GL_UNSIGNED_BYTE ? 1 : type == GL_UNSIGNED_SHORT ? 2 : 4;
   if (size == 4 && type != GL_UNSIGNED_INT)
      gles_bad_enum(gl, "a type of index", type);
   else
      draw(gl, &(draw_call){mode, 0, count, primcount, size, indices});
}

void
gles_DrawElements(gles_context *gl, GLenum mode, GLsizei count, GLenum type, const void *indices)
{
   gles_DrawElementsInstanced(gl, mode, count, type, indices, 1);
}
