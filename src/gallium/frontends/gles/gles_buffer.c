/* Buffer objects. */
#include "gallium/frontends/gles/gles_buffer.h"

#define INVALIDATES (GL_MAP_INVALIDATE_RANGE_BIT_EXT | GL_MAP_INVALIDATE_BUFFER_BIT_EXT)
#define ALL_ACCESS                                                                                 \
   (GL_MAP_READ_BIT_EXT | GL_MAP_WRITE_BIT_EXT | INVALIDATES | GL_MAP_FLUSH_EXPLICIT_BIT_EXT |     \
    GL_MAP_UNSYNCHRONIZED_BIT_EXT)

static void
unmap(gles_context *gl, gles_buffer *buffer)
{
   if (!buffer->access)
      return;
   gl->pipe->transfer_unmap(gl->pipe, &buffer->transfer);
   buffer->transfer = (pipe_transfer){0};
   buffer->access = 0;
}

static void
init_buffer(gles_object *object)
{
   ((gles_buffer *)object)->usage = GL_STATIC_DRAW;
}

static void
finish_buffer(gles_context *gl, gles_object *object)
{
   gles_buffer *buffer = (gles_buffer *)object;
   unmap(gl, buffer);
   pipe_resource_assign(&buffer->resource, NULL);
}

static const gles_object_kind buffer_kind = {GL_BUFFER_KHR, "buffer", sizeof(gles_buffer),
                                             init_buffer, finish_buffer};

static gles_buffer **
find_binding(gles_context *gl, GLenum target)
{
   switch (target) {
   case GL_ARRAY_BUFFER: return &gl->array_buffer;
   case GL_ELEMENT_ARRAY_BUFFER: return &gl->vertex_array->element_buffer;
   default: gles_bad_enum(gl, "a buffer target", target); return NULL;
   }
}

static gles_buffer *
bound_buffer(gles_context *gl, GLenum target)
{
   gles_buffer **binding = find_binding(gl, target);
   if (binding && !*binding)
      gles_error(gl, GL_INVALID_OPERATION, "no buffer is bound");
   return binding ? *binding : NULL;
}

void
gles_GenBuffers(gles_context *gl, GLsizei n, GLuint *buffers)
{
   gles_names_generate(gl, &gl->shared->buffers, &buffer_kind, n, buffers);
}

GLboolean
gles_IsBuffer(gles_context *gl, GLuint buffer)
{
   return gles_names_exists(&gl->shared->buffers, buffer);
}

void
gles_BindBuffer(gles_context *gl, GLenum target, GLuint buffer)
{
   gles_buffer **binding = find_binding(gl, target);
   if (binding) {
      gles_assign(gl, *binding,
                  buffer ? gles_names_bind(gl, &gl->shared->buffers, &buffer_kind, buffer) : NULL);
   }
}

static void
unbind_buffer(gles_context *gl, void *buffer)
{
   gles_vertex_array *array = gl->vertex_array;
   unmap(gl, buffer);
   if (gl->array_buffer == buffer)
      gles_assign(gl, gl->array_buffer, NULL);
   if (array->element_buffer == buffer)
      gles_assign(gl, array->element_buffer, NULL);
   for (unsigned i = 0; i < GLES_MAX_ATTRIBUTES; i++) {
      if (array->attributes[i].buffer == buffer)
         gles_assign(gl, array->attributes[i].buffer, NULL);
   }
   gl->dirty |= GLES_DIRTY_VERTICES;
}

void
gles_DeleteBuffers(gles_context *gl, GLsizei n, const GLuint *buffers)
{
   gles_names_delete(gl, &gl->shared->buffers, n, buffers, unbind_buffer);
}

bool
gles_buffer_map(gles_context *gl, const gles_buffer *buffer, uint32_t offset, uint32_t size,
                uint32_t flags, pipe_transfer *transfer)
{
   if ((flags & PIPE_MAP_DISCARD_RANGE) && size == buffer->size)
      flags |= PIPE_MAP_DISCARD_RESOURCE;
   *transfer =
      (pipe_transfer){.surface = {buffer->resource}, .rect = {offset, 0, size, 1}, .flags = flags};
   return gl->pipe->transfer_map(gl->pipe, transfer);
}

static void
write_buffer(gles_context *gl, const gles_buffer *buffer, uint32_t offset, uint32_t size,
             const void *data)
{
   pipe_transfer transfer;
   if (!size || !gles_buffer_map(gl, buffer, offset, size, PIPE_MAP_WRITE | PIPE_MAP_DISCARD_RANGE,
                                 &transfer))
      return;
   if (data)
      memcpy(transfer.data, data, size);
   gl->pipe->transfer_unmap(gl->pipe, &transfer);
}

static bool
resize_buffer(gles_context *gl, gles_buffer *buffer, GLsizeiptr size)
{
   if (size > INT32_MAX)
      return gles_error(gl, GL_OUT_OF_MEMORY, "a buffer holds less than 2 GiB");
   pipe_resource_info info = {PIPE_BUFFER,  .width = (uint32_t)size, .height = 1, .levels = 1,
                              .samples = 1, .bind = PIPE_BIND_VERTEX};
   pipe_resource *resource = NULL;
   if (size && !(resource = gles_resource_create(gl, &info)))
      return false;

   pipe_resource_assign(&buffer->resource, NULL);
   buffer->resource = resource;
   buffer->size = info.width;
   gles_shared_object_changed(gl);
   return true;
}

void
gles_BufferData(gles_context *gl, GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
   if (usage != GL_STREAM_DRAW && usage != GL_STATIC_DRAW && usage != GL_DYNAMIC_DRAW) {
      gles_bad_enum(gl, "a usage", usage);
      return;
   }
   gles_buffer *buffer = bound_buffer(gl, target);
   if (!buffer || !gles_check_not_negative(gl, "the size", size))
      return;

   unmap(gl, buffer);
   buffer->usage = usage;
   if (size == buffer->size || resize_buffer(gl, buffer, size))
      write_buffer(gl, buffer, 0, buffer->size, data);
}

static bool
check_range(gles_context *gl, GLintptr offset, GLsizeiptr size, uint32_t limit)
{
   if (!gles_check_not_negative(gl, "the offset or the size", MIN2(offset, size)))
      return false;
   return (offset <= limit && size <= limit - offset) ||
          gles_error(gl, GL_INVALID_VALUE, "the range ends beyond the %u bytes there are", limit);
}

static bool
check_mapped(gles_context *gl, const gles_buffer *buffer, bool wanted)
{
   return (buffer->access != 0) == wanted ||
          gles_error(gl, GL_INVALID_OPERATION, "the buffer is %smapped", wanted ? "not " : "");
}

void
gles_BufferSubData(gles_context *gl, GLenum target, GLintptr offset, GLsizeiptr size,
                   const void *data)
{
   gles_buffer *buffer = bound_buffer(gl, target);
   if (buffer && check_range(gl, offset, size, buffer->size) && check_mapped(gl, buffer, false) &&
       data)
      write_buffer(gl, buffer, (uint32_t)offset, (uint32_t)size, data);
}

static bool
check_access(gles_context *gl, GLbitfield access)
{
   bool reads = access & GL_MAP_READ_BIT_EXT, writes = access & GL_MAP_WRITE_BIT_EXT;
   if (access & ~ALL_ACCESS)
      return gles_error(gl, GL_INVALID_VALUE, "the access 0x%x has unknown bits", access);
   if ((!reads && !writes) || (reads && (access & (INVALIDATES | GL_MAP_UNSYNCHRONIZED_BIT_EXT))) ||
       (!writes && (access & GL_MAP_FLUSH_EXPLICIT_BIT_EXT)))
      return gles_error(gl, GL_INVALID_OPERATION, "the access 0x%x contradicts itself", access);
   return true;
}

void *
gles_MapBufferRange(gles_context *gl, GLenum target, GLintptr offset, GLsizeiptr length,
                    GLbitfield access)
{
   gles_buffer *buffer = bound_buffer(gl, target);
   if (!buffer || !check_range(gl, offset, length, buffer->size) || !check_access(gl, access) ||
       !check_mapped(gl, buffer, false))
      return NULL;
   if (!length) {
      gles_error(gl, GL_INVALID_OPERATION, "the range is empty");
      return NULL;
   }

   uint32_t flags = (access & GL_MAP_READ_BIT_EXT ? PIPE_MAP_READ : 0) |
                    (access & GL_MAP_WRITE_BIT_EXT ? PIPE_MAP_WRITE : 0) |
                    (access & INVALIDATES ? PIPE_MAP_DISCARD_RANGE : 0) |
                    (access & GL_MAP_INVALIDATE_BUFFER_BIT_EXT ? PIPE_MAP_DISCARD_RESOURCE : 0) |
                    (access & GL_MAP_UNSYNCHRONIZED_BIT_EXT ? PIPE_MAP_UNSYNCHRONIZED : 0);
   if (!gles_buffer_map(gl, buffer, (uint32_t)offset, (uint32_t)length, flags, &buffer->transfer))
      return NULL;
   buffer->access = access;
   gl->dirty |= GLES_DIRTY_VERTICES; /* so that a draw notices */
   return buffer->transfer.data;
}

void *
gles_MapBuffer(gles_context *gl, GLenum target, GLenum access)
{
   if (access != GL_WRITE_ONLY_OES) {
      gles_bad_enum(gl, "an access", access);
      return NULL;
   }
   const gles_buffer *buffer = bound_buffer(gl, target);
   return buffer ? gles_MapBufferRange(gl, target, 0, buffer->size, GL_MAP_WRITE_BIT_EXT) : NULL;
}

/* Unmapping writes the whole range, so there is only checking to do. */
void
gles_FlushMappedBufferRange(gles_context *gl, GLenum target, GLintptr offset, GLsizeiptr length)
{
   const gles_buffer *buffer = bound_buffer(gl, target);
   if (buffer && !(buffer->access & GL_MAP_FLUSH_EXPLICIT_BIT_EXT))
      gles_error(gl, GL_INVALID_OPERATION, "the buffer is not mapped for explicit flushing");
   else if (buffer)
      check_range(gl, offset, length, buffer->transfer.rect.width);
}

GLboolean
gles_UnmapBuffer(gles_context *gl, GLenum target)
{
   gles_buffer *buffer = bound_buffer(gl, target);
   if (!buffer || !check_mapped(gl, buffer, true))
      return GL_FALSE;
   unmap(gl, buffer);
   return GL_TRUE;
}

void
gles_GetBufferParameteriv(gles_context *gl, GLenum target, GLenum pname, GLint *params)
{
   const gles_buffer *buffer = bound_buffer(gl, target);
   if (!buffer)
      return;
   switch (pname) {
   case GL_BUFFER_SIZE: *params = (GLint)buffer->size; break;
   case GL_BUFFER_USAGE: *params = (GLint)buffer->usage; break;
   case GL_BUFFER_ACCESS_OES: *params = GL_WRITE_ONLY_OES; break;
   case GL_BUFFER_MAPPED_OES: *params = buffer->access != 0; break;
   default: gles_bad_enum(gl, "a buffer parameter", pname);
   }
}

void
gles_GetBufferPointerv(gles_context *gl, GLenum target, GLenum pname, void **params)
{
   const gles_buffer *buffer = bound_buffer(gl, target);
   if (buffer && pname != GL_BUFFER_MAP_POINTER_OES)
      gles_bad_enum(gl, "a buffer's pointer", pname);
   else if (buffer)
      *params = buffer->access ? buffer->transfer.data : NULL;
}
