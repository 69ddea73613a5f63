/* Buffers, and the vertex arrays that point into them. */
#pragma once

#include "gallium/frontends/gles/gles_context.h"

struct gles_buffer {
   gles_object object;
   pipe_resource *resource; /* NULL while the size is 0 */
   uint32_t size;
   GLenum usage;
   GLbitfield access;      /* of the application's mapping, or 0 */
   pipe_transfer transfer; /* of that mapping */
};

typedef struct gles_attribute {
   gles_buffer *buffer;
   const void *pointer; /* or the offset into the buffer */
   GLenum type;
   GLsizei stride; /* as it was given */
   GLuint divisor;
   uint8_t size;
   bool enabled, normalized;
   bool is_host_memory; /* not so for an offset whose buffer has been deleted */

   /* These follow from the above. */
   uint32_t step, element_size; /* in bytes */
   util_format format;          /* UTIL_FORMAT_NONE if the GPU cannot read the array as it is */
} gles_attribute;

struct gles_vertex_array {
   gles_object object;
   gles_buffer *element_buffer;
   gles_attribute attributes[GLES_MAX_ATTRIBUTES];
};

extern const gles_object_kind gles_vertex_array_kind;

/* Maps a range that is not empty. */
bool gles_buffer_map(gles_context *gl, const gles_buffer *buffer, uint32_t offset, uint32_t size,
                     uint32_t flags, pipe_transfer *transfer);

/* What a draw reads of the arrays. */
typedef struct gles_vertex_range {
   uint32_t first, count;
   uint32_t instances;
} gles_vertex_range;

/* Whether any array of `locations` must be copied or converted, for which the range is needed. */
bool gles_vertices_need_range(const gles_context *gl, uint32_t locations);

/* Sets the pipe's vertex elements so that its vertex 0 is range->first. */
bool gles_set_vertices(gles_context *gl, uint32_t locations, const gles_vertex_range *range);
