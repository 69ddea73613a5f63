/* Renderbuffer objects. */
#include "gallium/frontends/gles/gles_framebuffer.h"

static void
init_renderbuffer(gles_object *object)
{
   ((gles_renderbuffer *)object)->internal_format = GL_RGBA4;
}

static void
finish_renderbuffer(gles_context *gl, gles_object *object)
{
   pipe_resource_assign(&((gles_renderbuffer *)object)->image.surface.resource, NULL);
}

static const gles_object_kind renderbuffer_kind = {GL_RENDERBUFFER, "renderbuffer",
                                                   sizeof(gles_renderbuffer), init_renderbuffer,
                                                   finish_renderbuffer};

static bool
check_binding_point(gles_context *gl, GLenum target)
{
   return target == GL_RENDERBUFFER || gles_bad_enum(gl, "a renderbuffer target", target);
}

static bool
check_bound(gles_context *gl)
{
   return gl->renderbuffer || gles_error(gl, GL_INVALID_OPERATION, "no renderbuffer is bound");
}

void
gles_GenRenderbuffers(gles_context *gl, GLsizei n, GLuint *renderbuffers)
{
   gles_names_generate(gl, &gl->shared->renderbuffers, &renderbuffer_kind, n, renderbuffers);
}

GLboolean
gles_IsRenderbuffer(gles_context *gl, GLuint renderbuffer)
{
   return gles_names_exists(&gl->shared->renderbuffers, renderbuffer);
}

void
gles_BindRenderbuffer(gles_context *gl, GLenum target, GLuint name)
{
   gles_names *names = &gl->shared->renderbuffers;
   if (check_binding_point(gl, target)) {
      gles_assign(gl, gl->renderbuffer,
                  name ? gles_names_bind(gl, names, &renderbuffer_kind, name) : NULL);
   }
}

static void
unbind_renderbuffer(gles_context *gl, void *renderbuffer)
{
   if (gl->renderbuffer == renderbuffer)
      gles_assign(gl, gl->renderbuffer, NULL);
   gles_detach(gl, renderbuffer);
}

void
gles_DeleteRenderbuffers(gles_context *gl, GLsizei n, const GLuint *renderbuffers)
{
   gles_names_delete(gl, &gl->shared->renderbuffers, n, renderbuffers, unbind_renderbuffer);
}

static pipe_resource *
create_storage(gles_context *gl, const gles_image *image)
{
   util_format format = image->format->storage;
   uint32_t bind = util_format_is_color(format) ? PIPE_BIND_COLOR_TARGET | PIPE_BIND_SAMPLED
                                                : PIPE_BIND_DEPTH_STENCIL;
   if (format == UTIL_FORMAT_S8 && !gl->screen->supports_format(gl->screen, format, 1, bind))
      format = UTIL_FORMAT_D32_S8;
   pipe_resource_info info = {PIPE_TEXTURE_2D, format, image->width, image->height, 1, 1, bind};
   return gles_resource_create(gl, &info);
}

static bool
check_storage(gles_context *gl, GLenum internal_format, GLsizei width, GLsizei height)
{
   GLsizei limit = (GLsizei)gl->screen->caps.max_texture_size;
   if (!gles_renderbuffer_format(internal_format))
      return gles_bad_enum(gl, "a renderbuffer's format", internal_format);
   if (MAX2(width, height) > limit)
      return gles_error(gl, GL_INVALID_VALUE, "a side has at most %d pixels", limit);
   return gles_check_not_negative(gl, "the size", MIN2(width, height));
}

void
gles_RenderbufferStorage(gles_context *gl, GLenum target, GLenum internalformat, GLsizei width,
                         GLsizei height)
{
   if (!check_binding_point(gl, target) || !check_storage(gl, internalformat, width, height) ||
       !check_bound(gl))
      return;
   gles_image image = {gles_renderbuffer_format(internalformat), (uint32_t)width, (uint32_t)height};
   if (width && height && !(image.surface.resource = create_storage(gl, &image)))
      return;

   pipe_resource_assign(&gl->renderbuffer->image.surface.resource, NULL);
   gl->renderbuffer->image = image;
   gl->renderbuffer->internal_format = internalformat;
   gles_shared_object_changed(gl);
}

void
gles_GetRenderbufferParameteriv(gles_context *gl, GLenum target, GLenum pname, GLint *params)
{
   if (!check_binding_point(gl, target) || !check_bound(gl))
      return;
   const gles_image *image = &gl->renderbuffer->image;
   uint8_t bits[4] = {0};
   if (image->format)
      gles_format_color_bits(image->format, bits);

   switch (pname) {
   case GL_RENDERBUFFER_WIDTH: *params = (GLint)image->width; break;
   case GL_RENDERBUFFER_HEIGHT: *params = (GLint)image->height; break;
   case GL_RENDERBUFFER_INTERNAL_FORMAT: *params = (GLint)gl->renderbuffer->internal_format; break;
   case GL_RENDERBUFFER_RED_SIZE:
   case GL_RENDERBUFFER_GREEN_SIZE:
   case GL_RENDERBUFFER_BLUE_SIZE:
   case GL_RENDERBUFFER_ALPHA_SIZE: *params = bits[pname - GL_RENDERBUFFER_RED_SIZE]; break;
   case GL_RENDERBUFFER_DEPTH_SIZE: *params = image->format ? image->format->depth_bits : 0; break;
   case GL_RENDERBUFFER_STENCIL_SIZE:
      *params = image->format ? image->format->stencil_bits : 0;
      break;
   default: gles_bad_enum(gl, "a renderbuffer parameter", pname);
   }
}
