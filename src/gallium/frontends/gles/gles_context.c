/* Making and destroying contexts, and their errors. */
#include "gallium/frontends/gles/gles_context.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "gallium/frontends/gles/gles_buffer.h"
#include "gallium/frontends/gles/gles_debug.h"
#include "gallium/frontends/gles/gles_texture.h"

_Thread_local gles_context *gles_current;

bool
gles_error(gles_context *gl, GLenum error, const char *format, ...)
{
   if (gl->error == GL_NO_ERROR)
      gl->error = error;

   char message[GLES_MAX_DEBUG_MESSAGE_LENGTH];
   int start = snprintf(message, sizeof(message), "%s: ", gl->command);
   va_list args;
   va_start(args, format);
   vsnprintf(message + start, sizeof(message) - (size_t)start, format, args);
   va_end(args);
   gles_debug_report(gl, GL_DEBUG_SOURCE_API_KHR, error, message);
   return false;
}

bool
gles_bad_enum(gles_context *gl, const char *what, GLenum value)
{
   return gles_error(gl, GL_INVALID_ENUM, "0x%04x is not %s", value, what);
}

/* It is the only error that leaves the results undefined, so it also stands for a lost device. */
void
gles_report_pipe_error(gles_context *gl)
{
   gl->pipe->error.kind = UTIL_OK;
   gles_error(gl, GL_OUT_OF_MEMORY, "%s", gl->pipe->error.message);
}

bool
gles_check_not_negative(gles_context *gl, const char *what, int64_t value)
{
   return value >= 0 || gles_error(gl, GL_INVALID_VALUE, "%s is negative", what);
}

void *
gles_calloc(gles_context *gl, size_t count, size_t size)
{
   void *memory = calloc(MAX2(count, 1), size);
   if (!memory)
      gles_error(gl, GL_OUT_OF_MEMORY, "out of memory");
   return memory;
}

void *
gles_scratch_reserve(gles_context *gl, gles_scratch *scratch, uint64_t size)
{
   if (size > INT32_MAX) {
      gles_error(gl, GL_OUT_OF_MEMORY, "more than 2 GiB would have to be converted");
      return NULL;
   }
   if (size > scratch->size || !scratch->data) {
      free(scratch->data);
      scratch->data = gles_calloc(gl, size, 1);
      scratch->size = size;
   }
   return scratch->data;
}

pipe_resource *
gles_resource_create(gles_context *gl, const pipe_resource_info *info)
{
   util_error error;
   pipe_resource *resource = gl->screen->resource_create(gl->screen, info, &error);
   if (!resource)
      gles_error(gl, GL_OUT_OF_MEMORY, "%s", error.message);
   return resource;
}

void
gles_copy_string(const char *string, GLsizei size, GLsizei *length, GLchar *out)
{
   size_t copied = 0;
   if (size > 0 && out) {
      copied = string ? strnlen(string, (size_t)size - 1) : 0;
      memcpy(out, string ? string : "", copied);
      out[copied] = '\0';
   }
   if (length)
      *length = (GLsizei)copied;
}

GLint
gles_round(double value)
{
   return isnan(value) ? 0 : (GLint)fmax(fmin(round(value), INT32_MAX), INT32_MIN);
}

static gles_share_group *
create_share_group(void)
{
   gles_share_group *shared = calloc(1, sizeof(*shared));
   if (shared) {
      shared->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
      util_job_pool_init(&shared->jobs);
   }
   return shared;
}

static bool
create_default_objects(gles_context *gl)
{
   gl->default_vertex_array = gles_object_create(gl, &gles_vertex_array_kind);
   gles_assign(gl, gl->vertex_array, gl->default_vertex_array);
   for (unsigned target = 0; target < GLES_TEXTURE_TARGETS; target++) {
      gles_texture *texture = gles_object_create(gl, &gles_texture_kind);
      if (!texture)
         return false;
      texture->target = target;
      gl->default_textures[target] = texture;
      for (unsigned unit = 0; unit < GLES_MAX_TEXTURE_UNITS; unit++)
         gles_assign(gl, gl->textures[unit][target], texture);
   }
   return gl->vertex_array;
}

static const char *
list_extensions(pipe_screen *screen)
{
   bool filters_floats = screen->supports_format(screen, UTIL_FORMAT(32_32_32_32, FLOAT), 1,
                                                 PIPE_BIND_SAMPLED | PIPE_BIND_FILTERED);
   return filters_floats ? GLES_EXTENSIONS " GL_OES_texture_float_linear" : GLES_EXTENSIONS;
}

gles_context *
gles_context_create(pipe_screen *screen, const gles_context_info *info, util_error *error)
{
   util_error_set(error, UTIL_ERROR_MEMORY, "out of memory");
   gles_context *gl = calloc(1, sizeof(*gl));
   if (!gl)
      return NULL;
   gl->shared = info->share ? info->share->shared : create_share_group();
   if (!gl->shared) {
      free(gl);
      return NULL;
   }
   pthread_mutex_lock(&gl->shared->lock);
   gl->shared->num_contexts++;
   pthread_mutex_unlock(&gl->shared->lock);

   gl->screen = screen;
   gl->command = "eglCreateContext";
   gl->extensions = list_extensions(screen);
   gl->dirty = GLES_DIRTY_ALL;
   gles_state_init(&gl->state);
   for (unsigned i = 0; i < GLES_MAX_ATTRIBUTES; i++)
      gl->current_attributes[i][3] = 1;

   if ((gl->debug = gles_debug_create()) && create_default_objects(gl))
      gl->pipe = screen->context_create(screen, error);
   if (!gl->pipe) {
      gles_context_destroy(gl);
      return NULL;
   }
   gl->state.debug_output = info->debug;
   error->kind = UTIL_OK;
   return gl;
}

static void
release_objects(gles_context *gl)
{
   for (unsigned target = 0; target < GLES_TEXTURE_TARGETS; target++) {
      for (unsigned unit = 0; unit < GLES_MAX_TEXTURE_UNITS; unit++)
         gles_object_release(gl, gl->textures[unit][target]);
      gles_object_release(gl, gl->default_textures[target]);
      pipe_resource_assign(&gl->black_textures[target], NULL);
   }
   gles_object_release(gl, gl->framebuffer);
   gles_object_release(gl, gl->renderbuffer);
   gles_object_release(gl, gl->array_buffer);
   gles_object_release(gl, gl->vertex_array);
   gles_object_release(gl, gl->default_vertex_array);
   gles_object_release(gl, gl->program);
   gles_names_finish(gl, &gl->framebuffers);
   gles_names_finish(gl, &gl->vertex_arrays);
}

static void
destroy_share_group(gles_context *gl, gles_share_group *shared)
{
   gles_names_finish(gl, &shared->buffers);
   gles_names_finish(gl, &shared->textures);
   gles_names_finish(gl, &shared->renderbuffers);
   gles_names_finish(gl, &shared->programs);
   util_job_pool_finish(&shared->jobs);
   pthread_mutex_destroy(&shared->lock);
   free(shared);
}

void
gles_context_destroy(gles_context *gl)
{
   pthread_mutex_lock(&gl->shared->lock);
   release_objects(gl);
   bool is_last = --gl->shared->num_contexts == 0;
   pthread_mutex_unlock(&gl->shared->lock);
   if (is_last)
      destroy_share_group(gl, gl->shared);

   if (gl->pipe)
      gl->pipe->destroy(gl->pipe);
   for (unsigned i = 0; i < GLES_MAX_ATTRIBUTES; i++)
      free(gl->attribute_scratch[i].data);
   free(gl->index_scratch.data);
   gles_debug_destroy(gl->debug);
   free(gl);
}

void
gles_make_current(gles_context *gl, const gles_drawable *draw, const gles_drawable *read)
{
   if (gles_current) {
      gles_current->pipe->flush(gles_current->pipe, NULL);
      gles_current->draw_drawable = gles_current->read_drawable = NULL;
   }
   gles_current = gl;
   if (!gl)
      return;

   gl->draw_drawable = draw;
   gl->read_drawable = read;
   gl->dirty = GLES_DIRTY_ALL;
   if (draw && !gl->has_had_drawable) {
      GLint whole[] = {0, 0, (GLint)draw->width, (GLint)draw->height};
      memcpy(gl->state.viewport, whole, sizeof(whole));
      memcpy(gl->state.scissor, whole, sizeof(whole));
      gl->has_had_drawable = true;
   }
}

void
gles_drawable_changed(gles_context *gl)
{
   gl->dirty |= GLES_DIRTY_FRAMEBUFFER;
}

pipe_context *
gles_context_pipe(gles_context *gl)
{
   return gl->pipe;
}

GLenum
gles_GetError(gles_context *gl)
{
   GLenum error = gl->error;
   gl->error = GL_NO_ERROR;
   return error;
}

void
gles_Flush(gles_context *gl)
{
   gl->pipe->flush(gl->pipe, NULL);
}

void
gles_Finish(gles_context *gl)
{
   pipe_fence *fence = NULL;
   gl->pipe->flush(gl->pipe, &fence);
   if (!fence)
      return;
   pthread_mutex_unlock(&gl->shared->lock);
   gl->screen->fence_wait(gl->screen, fence, UINT64_MAX);
   gl->screen->fence_destroy(gl->screen, fence);
   pthread_mutex_lock(&gl->shared->lock);
}
