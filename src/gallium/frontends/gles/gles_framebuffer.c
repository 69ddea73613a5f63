/* Framebuffer objects: their attachments, and when those are complete. */
#include "gallium/frontends/gles/gles_framebuffer.h"

static void
finish_framebuffer(gles_context *gl, gles_object *object)
{
   for (unsigned i = 0; i < GLES_ATTACHMENT_POINTS; i++)
      gles_object_release(gl, ((gles_framebuffer *)object)->attachments[i].object);
}

static const gles_object_kind framebuffer_kind = {
   GL_FRAMEBUFFER, "framebuffer", sizeof(gles_framebuffer), NULL, finish_framebuffer};

static bool
check_binding_point(gles_context *gl, GLenum target)
{
   return target == GL_FRAMEBUFFER || gles_bad_enum(gl, "a framebuffer target", target);
}

void
gles_GenFramebuffers(gles_context *gl, GLsizei n, GLuint *framebuffers)
{
   gles_names_generate(gl, &gl->framebuffers, &framebuffer_kind, n, framebuffers);
}

GLboolean
gles_IsFramebuffer(gles_context *gl, GLuint framebuffer)
{
   return gles_names_exists(&gl->framebuffers, framebuffer);
}

void
gles_BindFramebuffer(gles_context *gl, GLenum target, GLuint name)
{
   if (!check_binding_point(gl, target))
      return;
   gles_assign(gl, gl->framebuffer,
               name ? gles_names_bind(gl, &gl->framebuffers, &framebuffer_kind, name) : NULL);
   gl->dirty |= GLES_DIRTY_FRAMEBUFFER;
}

static void
unbind_framebuffer(gles_context *gl, void *framebuffer)
{
   if (gl->framebuffer == framebuffer)
      gles_BindFramebuffer(gl, GL_FRAMEBUFFER, 0);
}

void
gles_DeleteFramebuffers(gles_context *gl, GLsizei n, const GLuint *framebuffers)
{
   gles_names_delete(gl, &gl->framebuffers, n, framebuffers, unbind_framebuffer);
}

/* ---- Attachments ---- */

static gles_attachment *
find_attachment(gles_context *gl, GLenum target, GLenum name)
{
   gles_attachment_point point;
   switch (name) {
   case GL_COLOR_ATTACHMENT0: point = GLES_ATTACHMENT_COLOR; break;
   case GL_DEPTH_ATTACHMENT: point = GLES_ATTACHMENT_DEPTH; break;
   case GL_STENCIL_ATTACHMENT: point = GLES_ATTACHMENT_STENCIL; break;
   default: gles_bad_enum(gl, "an attachment", name); return NULL;
   }
   if (!check_binding_point(gl, target))
      return NULL;
   if (!gl->framebuffer)
      gles_error(gl, GL_INVALID_OPERATION, "no framebuffer object is bound");
   return gl->framebuffer ? &gl->framebuffer->attachments[point] : NULL;
}

static void
attach(gles_context *gl, gles_attachment *attachment, gles_attachment value)
{
   gles_assign(gl, attachment->object, value.object);
   *attachment = value;
   gl->dirty |= GLES_DIRTY_FRAMEBUFFER;
}

void
gles_detach(gles_context *gl, const void *object)
{
   for (unsigned i = 0; gl->framebuffer && i < GLES_ATTACHMENT_POINTS; i++) {
      if (gl->framebuffer->attachments[i].object == object)
         attach(gl, &gl->framebuffer->attachments[i], (gles_attachment){0});
   }
}

void
gles_FramebufferRenderbuffer(gles_context *gl, GLenum target, GLenum attachment,
                             GLenum renderbuffertarget, GLuint name)
{
   if (name && renderbuffertarget != GL_RENDERBUFFER) {
      gles_bad_enum(gl, "a renderbuffer target", renderbuffertarget);
      return;
   }
   gles_attachment *point = find_attachment(gl, target, attachment);
   if (!point)
      return;

   gles_renderbuffer *found = gles_names_find(&gl->shared->renderbuffers, name);
   if (!name)
      attach(gl, point, (gles_attachment){0});
   else if (found && found->object.exists)
      attach(gl, point, (gles_attachment){&found->object, &found->image});
   else
      gles_error(gl, GL_INVALID_OPERATION, "%u is not a renderbuffer", name);
}

void
gles_FramebufferTexture2D(gles_context *gl, GLenum target, GLenum attachment, GLenum textarget,
                          GLuint name, GLint level)
{
   gles_texture_target kind = GLES_TEXTURE_2D;
   unsigned face = 0;
   if (name &&
       (!gles_parse_image_target(gl, textarget, &kind, &face) || !gles_check_level(gl, level)))
      return;
   gles_attachment *point = find_attachment(gl, target, attachment);
   if (!point)
      return;

   gles_texture *found = gles_names_find(&gl->shared->textures, name);
   if (!name)
      attach(gl, point, (gles_attachment){0});
   else if (found && found->object.exists && found->target == kind)
      attach(gl, point,
             (gles_attachment){&found->object, &found->images[face][level], face, level});
   else
      gles_error(gl, GL_INVALID_OPERATION, "%u is not a texture of that target", name);
}

void
gles_GetFramebufferAttachmentParameteriv(gles_context *gl, GLenum target, GLenum attachment,
                                         GLenum pname, GLint *params)
{
   const gles_attachment *a = find_attachment(gl, target, attachment);
   if (!a)
      return;
   GLenum type = a->object ? a->object->kind->identifier : GL_NONE;
   if (pname == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) {
      *params = (GLint)type;
   } else if (pname == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME && a->object) {
      *params = (GLint)a->object->name;
   } else if (pname == GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL && type == GL_TEXTURE) {
      *params = (GLint)a->level;
   } else if (pname == GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE && type == GL_TEXTURE) {
      bool is_cube = ((const gles_texture *)a->object)->target == GLES_TEXTURE_CUBE;
      *params = is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + (GLint)a->face : 0;
   } else {
      gles_bad_enum(gl, "a parameter of that attachment", pname);
   }
}

/* Keeping the contents is one of the things that "undefined" allows. */
void
gles_DiscardFramebuffer(gles_context *gl, GLenum target, GLsizei numAttachments,
                        const GLenum *attachments)
{
   if (!check_binding_point(gl, target) ||
       !gles_check_not_negative(gl, "the count", numAttachments))
      return;
   for (GLsizei i = 0; i < numAttachments; i++) {
      if (gl->framebuffer)
         find_attachment(gl, target, attachments[i]);
      else if (attachments[i] < GL_COLOR_EXT || attachments[i] > GL_STENCIL_EXT)
         gles_bad_enum(gl, "a buffer of the default framebuffer", attachments[i]);
   }
}

/* ---- Completeness ---- */

static GLenum
describe_framebuffer(const gles_framebuffer *framebuffer, gles_target *target)
{
   const gles_image *color = framebuffer->attachments[GLES_ATTACHMENT_COLOR].image;
   const gles_image *depth = framebuffer->attachments[GLES_ATTACHMENT_DEPTH].image;
   const gles_image *stencil = framebuffer->attachments[GLES_ATTACHMENT_STENCIL].image;
   const gles_image *any = color ? color : depth ? depth : stencil;
   if (!any)
      return GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT;

   if (color && color->surface.resource)
      gles_format_color_bits(color->format, target->color_bits);
   target->depth_bits = depth && depth->surface.resource ? depth->format->depth_bits : 0;
   target->stencil_bits = stencil && stencil->surface.resource ? stencil->format->stencil_bits : 0;
   if ((color && !target->color_bits[0]) || (depth && !target->depth_bits) ||
       (stencil && !target->stencil_bits))
      return GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT;

   for (unsigned i = 0; i < GLES_ATTACHMENT_POINTS; i++) {
      const gles_image *image = framebuffer->attachments[i].image;
      if (image && (image->width != any->width || image->height != any->height))
         return GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
   }
   if (depth && stencil && depth != stencil)
      return GL_FRAMEBUFFER_UNSUPPORTED;

   target->surfaces = (pipe_framebuffer_state){any->width, any->height, 1};
   if (color)
      target->surfaces.colors[0] = color->surface;
   if (depth || stencil)
      target->surfaces.depth_stencil = depth ? depth->surface : stencil->surface;
   return GL_FRAMEBUFFER_COMPLETE;
}

static GLenum
describe_drawable(const gles_drawable *drawable, gles_target *target)
{
   if (!drawable)
      return GL_FRAMEBUFFER_UNDEFINED_OES;
   *target = (gles_target){.color_bits = {8, 8, 8, drawable->alpha_bits},
                           .depth_bits = drawable->depth_bits,
                           .stencil_bits = drawable->stencil_bits};
   if (drawable->color) {
      target->surfaces = (pipe_framebuffer_state){drawable->width,
                                                  drawable->height,
                                                  drawable->color->info.samples,
                                                  .colors = {{drawable->color}},
                                                  {drawable->depth_stencil}};
   }
   return GL_FRAMEBUFFER_COMPLETE;
}

void
gles_find_target(const gles_context *gl, const gles_drawable *drawable, gles_target *target)
{
   *target = (gles_target){0};
   GLenum status = gl->framebuffer ? describe_framebuffer(gl->framebuffer, target)
                                   : describe_drawable(drawable, target);
   target->status = status;
}

static const char *
explain_status(GLenum status)
{
   switch (status) {
   case GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT: return "nothing is attached";
   case GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT: return "an image is empty, or unfit for its place";
   case GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS: return "its images differ in size";
   case GL_FRAMEBUFFER_UNSUPPORTED: return "depth and stencil must be one image";
   default: return "the context has no surface";
   }
}

bool
gles_check_target(gles_context *gl, const gles_target *target)
{
   return likely(target->status == GL_FRAMEBUFFER_COMPLETE) ||
          gles_error(gl, GL_INVALID_FRAMEBUFFER_OPERATION, "the framebuffer is incomplete: %s",
                     explain_status(target->status));
}

bool
gles_find_read_target(gles_context *gl, gles_target *target)
{
   gles_find_target(gl, gl->read_drawable, target);
   return gles_check_target(gl, target) &&
          (target->color_bits[0] ||
           gles_error(gl, GL_INVALID_OPERATION, "the framebuffer has no colour to read"));
}

GLenum
gles_CheckFramebufferStatus(gles_context *gl, GLenum target)
{
   gles_target found = {0};
   if (check_binding_point(gl, target))
      gles_find_target(gl, gl->draw_drawable, &found);
   return found.status;
}
