/* Texture objects, their bindings and their parameters. */
#include "gallium/frontends/gles/gles_framebuffer.h"

static void
init_texture(gles_object *object)
{
   gles_texture *texture = (gles_texture *)object;
   texture->min_filter = GL_NEAREST_MIPMAP_LINEAR;
   texture->mag_filter = GL_LINEAR;
   texture->wrap[0] = texture->wrap[1] = GL_REPEAT;
}

static void
finish_texture(gles_context *gl, gles_object *object)
{
   gles_texture *texture = (gles_texture *)object;
   for (unsigned face = 0; face < gles_texture_faces(texture); face++) {
      for (unsigned level = 0; level < GLES_MAX_LEVELS; level++)
         pipe_resource_assign(&texture->images[face][level].surface.resource, NULL);
   }
   pipe_resource_assign(&texture->resource, NULL);
}

const gles_object_kind gles_texture_kind = {GL_TEXTURE, "texture", sizeof(gles_texture),
                                            init_texture, finish_texture};

gles_texture *
gles_bound_texture(gles_context *gl, GLenum target)
{
   switch (target) {
   case GL_TEXTURE_2D: return gl->textures[gl->active_texture][GLES_TEXTURE_2D];
   case GL_TEXTURE_CUBE_MAP: return gl->textures[gl->active_texture][GLES_TEXTURE_CUBE];
   default: gles_bad_enum(gl, "a texture target", target); return NULL;
   }
}

bool
gles_parse_image_target(gles_context *gl, GLenum name, gles_texture_target *target, unsigned *face)
{
   *target = name == GL_TEXTURE_2D ? GLES_TEXTURE_2D : GLES_TEXTURE_CUBE;
   *face = name == GL_TEXTURE_2D ? 0 : name - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
   return *face < GLES_CUBE_FACES || gles_bad_enum(gl, "a 2D texture or a cube's face", name);
}

bool
gles_check_level(gles_context *gl, GLint level)
{
   GLint last = (GLint)MIN2(util_log2(gl->screen->caps.max_texture_size), GLES_MAX_LEVELS - 1);
   return (level >= 0 && level <= last) ||
          gles_error(gl, GL_INVALID_VALUE, "level %d is not 0 to %d", level, last);
}

void
gles_GenTextures(gles_context *gl, GLsizei n, GLuint *textures)
{
   gles_names_generate(gl, &gl->shared->textures, &gles_texture_kind, n, textures);
}

GLboolean
gles_IsTexture(gles_context *gl, GLuint texture)
{
   return gles_names_exists(&gl->shared->textures, texture);
}

void
gles_ActiveTexture(gles_context *gl, GLenum texture)
{
   if (texture - GL_TEXTURE0 < GLES_MAX_TEXTURE_UNITS)
      gl->active_texture = texture - GL_TEXTURE0;
   else
      gles_bad_enum(gl, "a texture unit", texture);
}

void
gles_BindTexture(gles_context *gl, GLenum target, GLuint name)
{
   const gles_texture *old = gles_bound_texture(gl, target);
   if (!old)
      return;
   gles_texture_target index = old->target;
   gles_names *names = &gl->shared->textures;
   gles_texture *texture = name ? gles_names_find(names, name) : gl->default_textures[index];
   if (name && texture && texture->object.exists && texture->target != index) {
      gles_error(gl, GL_INVALID_OPERATION, "texture %u was made for another target", name);
      return;
   }
   if (!texture && !(texture = gles_names_bind(gl, names, &gles_texture_kind, name)))
      return;

   texture->object.exists = true;
   texture->target = index;
   gles_assign(gl, gl->textures[gl->active_texture][index], texture);
   gl->dirty |= GLES_DIRTY_TEXTURES;
}

static void
unbind_texture(gles_context *gl, void *object)
{
   gles_texture_target target = ((const gles_texture *)object)->target;
   for (unsigned unit = 0; unit < GLES_MAX_TEXTURE_UNITS; unit++) {
      if (gl->textures[unit][target] == object)
         gles_assign(gl, gl->textures[unit][target], gl->default_textures[target]);
   }
   gles_detach(gl, object);
   gl->dirty |= GLES_DIRTY_TEXTURES;
}

void
gles_DeleteTextures(gles_context *gl, GLsizei n, const GLuint *textures)
{
   gles_names_delete(gl, &gl->shared->textures, n, textures, unbind_texture);
}

static GLenum *
find_parameter(gles_context *gl, gles_texture *texture, GLenum name)
{
   if (!texture)
      return NULL;
   switch (name) {
   case GL_TEXTURE_MIN_FILTER: return &texture->min_filter;
   case GL_TEXTURE_MAG_FILTER: return &texture->mag_filter;
   case GL_TEXTURE_WRAP_S: return &texture->wrap[0];
   case GL_TEXTURE_WRAP_T: return &texture->wrap[1];
   default: gles_bad_enum(gl, "a texture parameter", name); return NULL;
   }
}

static bool
suits_parameter(GLenum name, GLenum value)
{
   switch (value) {
   case GL_NEAREST:
   case GL_LINEAR: return name == GL_TEXTURE_MIN_FILTER || name == GL_TEXTURE_MAG_FILTER;
   case GL_NEAREST_MIPMAP_NEAREST:
   case GL_LINEAR_MIPMAP_NEAREST:
   case GL_NEAREST_MIPMAP_LINEAR:
   case GL_LINEAR_MIPMAP_LINEAR: return name == GL_TEXTURE_MIN_FILTER;
   case GL_REPEAT:
   case GL_MIRRORED_REPEAT:
   case GL_CLAMP_TO_EDGE: return name == GL_TEXTURE_WRAP_S || name == GL_TEXTURE_WRAP_T;
   default: return false;
   }
}

void
gles_TexParameteri(gles_context *gl, GLenum target, GLenum pname, GLint param)
{
   gles_texture *texture = gles_bound_texture(gl, target);
   GLenum *parameter = find_parameter(gl, texture, pname);
   if (!parameter || *parameter == (GLenum)param)
      return;
   if (!suits_parameter(pname, (GLenum)param)) {
      gles_bad_enum(gl, "a value of that parameter", (GLenum)param);
      return;
   }
   *parameter = (GLenum)param;
   texture->is_prepared = false;
   gl->dirty |= GLES_DIRTY_TEXTURES;
}

void
gles_TexParameteriv(gles_context *gl, GLenum target, GLenum pname, const GLint *params)
{
   gles_TexParameteri(gl, target, pname, *params);
}

void
gles_TexParameterf(gles_context *gl, GLenum target, GLenum pname, GLfloat param)
{
   gles_TexParameteri(gl, target, pname, gles_round(param));
}

void
gles_TexParameterfv(gles_context *gl, GLenum target, GLenum pname, const GLfloat *params)
{
   gles_TexParameterf(gl, target, pname, *params);
}

void
gles_GetTexParameteriv(gles_context *gl, GLenum target, GLenum pname, GLint *params)
{
   const GLenum *parameter = find_parameter(gl, gles_bound_texture(gl, target), pname);
   if (parameter)
      *params = (GLint)*parameter;
}

void
gles_GetTexParameterfv(gles_context *gl, GLenum target, GLenum pname, GLfloat *params)
{
   const GLenum *parameter = find_parameter(gl, gles_bound_texture(gl, target), pname);
   if (parameter)
      *params = (GLfloat)*parameter;
}
