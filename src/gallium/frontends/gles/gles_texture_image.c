/* Commands that fill a texture's images: from the host, from the framebuffer and from level 0. */
#include <stdlib.h>

#include "gallium/frontends/gles/gles_framebuffer.h"
#include "gallium/frontends/gles/gles_validate.h"

/* The image that a command names. */
typedef struct place {
   gles_texture *texture;
   unsigned face, level;
   const gles_image *image;
} place;

static bool
find_place(gles_context *gl, GLenum name, GLint level, place *p)
{
   gles_texture_target target;
   if (!gles_parse_image_target(gl, name, &target, &p->face) || !gles_check_level(gl, level))
      return false;
   p->texture = gl->textures[gl->active_texture][target];
   p->level = (unsigned)level;
   p->image = &p->texture->images[p->face][level];
   return true;
}

static bool
check_size(gles_context *gl, const place *p, GLsizei width, GLsizei height, GLint border)
{
   GLsizei limit = (GLsizei)(gl->screen->caps.max_texture_size >> p->level);
   if (MAX2(width, height) > limit)
      return gles_error(gl, GL_INVALID_VALUE, "level %u has at most %d pixels a side", p->level,
                        limit);
   if (p->texture->target == GLES_TEXTURE_CUBE && width != height)
      return gles_error(gl, GL_INVALID_VALUE, "a cube's face must be square");
   if (border)
      return gles_error(gl, GL_INVALID_VALUE, "the border must be 0");
   return gles_check_not_negative(gl, "the size", MIN2(width, height));
}

static bool
check_part(gles_context *gl, const gles_image *image, const GLint box[4])
{
   if (!gles_check_not_negative(gl, "the offset", MIN2(box[0], box[1])) ||
       !gles_check_not_negative(gl, "the size", MIN2(box[2], box[3])))
      return false;
   if (!image->format)
      return gles_error(gl, GL_INVALID_OPERATION, "the image has not been specified");
   if ((int64_t)box[0] + box[2] > image->width || (int64_t)box[1] + box[3] > image->height) {
      return gles_error(gl, GL_INVALID_VALUE, "the rectangle leaves the image of %u x %u",
                        image->width, image->height);
   }
   return true;
}

static bool
check_enums(gles_context *gl, GLenum format, GLenum type)
{
   if (!gles_is_pixel_format(format))
      return gles_bad_enum(gl, "a pixel format", format);
   return gles_is_pixel_type(type) || gles_bad_enum(gl, "a pixel type", type);
}

static bool
mismatch(gles_context *gl, GLenum format, GLenum type)
{
   return gles_error(gl, GL_INVALID_OPERATION,
                     "pixels of format 0x%04x and type 0x%04x do not suit the image", format, type);
}

static void
write_box(gles_context *gl, const gles_image *image, const GLint box[4], GLenum type,
          const void *data)
{
   if (!data)
      return;
   gles_pixels pixels = gles_unpack(&gl->state, image->format, type, (uint32_t)box[2], data);
   gles_image_write(gl, image, gles_clip_box(box, image->width, image->height), &pixels);
}

void
gles_TexImage2D(gles_context *gl, GLenum target, GLint level, GLint internalformat, GLsizei width,
                GLsizei height, GLint border, GLenum format, GLenum type, const void *pixels)
{
   place p;
   if (!find_place(gl, target, level, &p) || !check_size(gl, &p, width, height, border) ||
       !check_enums(gl, format, type))
      return;

   GLenum base = gles_base_format((GLenum)internalformat);
   const gles_format *stored = gles_texture_format(format, type);
   if (!base)
      gles_error(gl, GL_INVALID_VALUE, "0x%04x is not an internal format", internalformat);
   else if (!stored || base != format || !gles_type_suits((GLenum)internalformat, type))
      mismatch(gl, format, type);
   else if (gles_texture_define(gl, p.texture, p.face, p.level, stored, width, height))
      write_box(gl, p.image, (GLint[]){0, 0, width, height}, type, pixels);
}

void
gles_TexSubImage2D(gles_context *gl, GLenum target, GLint level, GLint xoffset, GLint yoffset,
                   GLsizei width, GLsizei height, GLenum format, GLenum type, const void *pixels)
{
   place p;
   GLint box[] = {xoffset, yoffset, width, height};
   if (!find_place(gl, target, level, &p) || !check_enums(gl, format, type) ||
       !check_part(gl, p.image, box))
      return;

   const gles_format *given = gles_texture_format(format, type);
   bool converts = given && format == GL_DEPTH_COMPONENT && p.image->format->base == format;
   if (given == p.image->format || converts)
      write_box(gl, p.image, box, type, pixels);
   else
      mismatch(gl, format, type);
}

void
gles_CompressedTexImage2D(gles_context *gl, GLenum target, GLint level, GLenum internalformat,
                          GLsizei width, GLsizei height, GLint border, GLsizei imageSize,
                          const void *data)
{
   gles_bad_enum(gl, "a compressed format; there are none", internalformat);
}

void
gles_CompressedTexSubImage2D(gles_context *gl, GLenum target, GLint level, GLint xoffset,
                             GLint yoffset, GLsizei width, GLsizei height, GLenum format,
                             GLsizei imageSize, const void *data)
{
   gles_bad_enum(gl, "a compressed format; there are none", format);
}

/* ---- Copies from the framebuffer ---- */

/* Which of red, green, blue and alpha a format keeps, in the order in which it does. */
static unsigned
kept_components(const gles_format *format, unsigned components[4])
{
   unsigned count = format->base == GL_RGB ? 3 : util_format_channels(format->storage);
   for (unsigned i = 0; i < count; i++)
      components[i] = util_format_stored_channel(format->storage, i);
   if (format->base == GL_ALPHA || format->base == GL_LUMINANCE_ALPHA)
      components[count - 1] = 3;
   return count;
}

static bool
find_source(gles_context *gl, const gles_format *format, gles_target *source)
{
   if (!gles_find_read_target(gl, source))
      return false;
   bool suits = format && format->type == GL_UNSIGNED_BYTE;
   unsigned components[4];
   for (unsigned i = suits ? kept_components(format, components) : 0; i-- > 0;)
      suits &= source->color_bits[components[i]] != 0;
   return suits || gles_error(gl, GL_INVALID_OPERATION, "the framebuffer cannot fill that format");
}

static void
copy_through_host(gles_context *gl, const gles_target *source, pipe_rect from,
                  const gles_image *image, pipe_rect to)
{
   size_t count = (size_t)from.width * from.height;
   uint8_t *data = gles_calloc(gl, count, 4);
   if (data && gles_read_rgba(gl, source, from, data, from.width * 4)) {
      unsigned components[4], kept = kept_components(image->format, components);
      for (size_t i = 0; i < count; i++) {
         uint8_t pixel[4];
         memcpy(pixel, &data[i * 4], sizeof(pixel));
         for (unsigned k = 0; k < kept; k++)
            data[i * kept + k] = pixel[components[k]];
      }
      gles_image_write(gl, image, to, &(gles_pixels){data, from.width * kept, GL_UNSIGNED_BYTE});
   }
   free(data);
}

/* Pixels that would come from outside the framebuffer are left as they are. */
static void
copy_pixels(gles_context *gl, const gles_target *source, const GLint box[4],
            const gles_image *image, GLint x, GLint y)
{
   pipe_rect from = gles_clip_box(box, source->surfaces.width, source->surfaces.height);
   if (!from.width)
      return;
   pipe_rect to = {from.x - (uint32_t)box[0] + (uint32_t)x, from.y - (uint32_t)box[1] + (uint32_t)y,
                   from.width, from.height};

   const pipe_surface *color = &source->surfaces.colors[0];
   GLenum base = image->format->base;
   if (base == GL_ALPHA || base == GL_LUMINANCE_ALPHA || source->surfaces.samples > 1 ||
       color->resource == image->surface.resource)
      copy_through_host(gl, source, from, image, to);
   else
      gl->pipe->blit(gl->pipe, &(pipe_blit_info){image->surface, *color, to, from});
}

void
gles_CopyTexImage2D(gles_context *gl, GLenum target, GLint level, GLenum internalformat, GLint x,
                    GLint y, GLsizei width, GLsizei height, GLint border)
{
   place p;
   if (!find_place(gl, target, level, &p) || !check_size(gl, &p, width, height, border))
      return;
   GLenum base = gles_base_format(internalformat);
   if (!base) {
      gles_bad_enum(gl, "an internal format", internalformat);
      return;
   }
   const gles_format *format = gles_texture_format(base, GL_UNSIGNED_BYTE);
   gles_target source;
   if (!find_source(gl, format, &source))
      return;

   /* The image that is replaced may be the source. */
   pipe_resource *kept = NULL;
   pipe_resource_assign(&kept, source.surfaces.colors[0].resource);
   if (gles_texture_define(gl, p.texture, p.face, p.level, format, width, height))
      copy_pixels(gl, &source, (GLint[]){x, y, width, height}, p.image, 0, 0);
   pipe_resource_assign(&kept, NULL);
}

void
gles_CopyTexSubImage2D(gles_context *gl, GLenum target, GLint level, GLint xoffset, GLint yoffset,
                       GLint x, GLint y, GLsizei width, GLsizei height)
{
   place p;
   gles_target source;
   if (find_place(gl, target, level, &p) && gles_find_read_target(gl, &source) &&
       check_part(gl, p.image, (GLint[]){xoffset, yoffset, width, height}) &&
       find_source(gl, p.image->format, &source))
      copy_pixels(gl, &source, (GLint[]){x, y, width, height}, p.image, xoffset, yoffset);
}

/* ---- Mipmaps ---- */

static bool
shrink(gles_context *gl, gles_texture *texture, unsigned face, unsigned level)
{
   const gles_image *from = &texture->images[face][level - 1], *to = from + 1;
   if (!gles_texture_define(gl, texture, face, level, from->format, gles_minify(from->width, 1),
                            gles_minify(from->height, 1)))
      return false;
   bool linear = gl->screen->supports_format(gl->screen, from->format->storage, 1,
                                             PIPE_BIND_SAMPLED | PIPE_BIND_FILTERED);
   pipe_blit_info blit = {to->surface, from->surface, .dst_rect = {0, 0, to->width, to->height},
                          .src_rect = {0, 0, from->width, from->height}, .linear = linear};
   gl->pipe->blit(gl->pipe, &blit);
   return true;
}

void
gles_GenerateMipmap(gles_context *gl, GLenum target)
{
   gles_texture *texture = gles_bound_texture(gl, target);
   if (!texture)
      return;
   const gles_image *first = &texture->images[0][0];
   if (!first->surface.resource && texture->target == GLES_TEXTURE_2D)
      return;
   if (!first->surface.resource || !gles_texture_is_complete(texture, 1)) {
      gles_error(gl, GL_INVALID_OPERATION, "the cube's faces do not agree");
      return;
   }
   if (!(first->surface.resource->info.bind & PIPE_BIND_COLOR_TARGET)) {
      gles_error(gl, GL_INVALID_OPERATION, "no mipmaps can be made of this format");
      return;
   }

   unsigned levels = gles_image_levels(first);
   bool succeeded = gles_texture_gather(gl, texture, levels, 1);
   for (unsigned level = 1; level < levels; level++) {
      for (unsigned face = 0; face < gles_texture_faces(texture); face++)
         succeeded = succeeded && shrink(gl, texture, face, level);
   }
}
