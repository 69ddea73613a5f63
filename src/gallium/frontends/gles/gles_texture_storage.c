/* Where a texture's images live, and whether they can be sampled. */
#include "gallium/frontends/gles/gles_texture.h"

static bool
uses_mipmaps(const gles_texture *texture)
{
   return texture->min_filter != GL_NEAREST && texture->min_filter != GL_LINEAR;
}

static pipe_target
resource_target(const gles_texture *texture)
{
   return texture->target == GLES_TEXTURE_CUBE ? PIPE_TEXTURE_CUBE : PIPE_TEXTURE_2D;
}

static pipe_resource *
create_resource(gles_context *gl, pipe_target target, const gles_image *first, unsigned levels)
{
   util_format format = first->format->storage;
   uint32_t bind = util_format_is_color(format) ? PIPE_BIND_COLOR_TARGET : PIPE_BIND_DEPTH_STENCIL;
   if (!gl->screen->supports_format(gl->screen, format, 1, bind))
      bind = 0;
   pipe_resource_info info = {
      target, format, first->width, first->height, levels, 1, PIPE_BIND_SAMPLED | bind};
   return gles_resource_create(gl, &info);
}

static bool
has_room(const pipe_resource *resource, const gles_image *image, unsigned level)
{
   return resource && level < resource->info.levels &&
          resource->info.format == image->format->storage &&
          gles_minify(resource->info.width, level) == image->width &&
          gles_minify(resource->info.height, level) == image->height;
}

static bool
replace_resource(gles_context *gl, gles_texture *texture, const gles_image *first, unsigned levels)
{
   pipe_resource *resource = create_resource(gl, resource_target(texture), first, levels);
   if (!resource)
      return false;
   pipe_resource_assign(&texture->resource, NULL);
   texture->resource = resource;
   texture->is_prepared = false;
   return true;
}

static void
move_in(gles_context *gl, gles_texture *texture, unsigned face, unsigned level)
{
   pipe_surface *surface = &texture->images[face][level].surface;
   pipe_resource_assign(&surface->resource, texture->resource);
   surface->level = level;
   surface->layer = face;
   gles_shared_object_changed(gl);
}

bool
gles_texture_define(gles_context *gl, gles_texture *texture, unsigned face, unsigned level,
                    const gles_format *format, uint32_t width, uint32_t height)
{
   gles_image *image = &texture->images[face][level];
   if (image->format == format && image->width == width && image->height == height)
      return true;

   pipe_resource_assign(&image->surface.resource, NULL);
   *image = (gles_image){format, width, height};
   texture->is_prepared = false;
   gles_shared_object_changed(gl);
   if (!width || !height)
      return true;

   if (level == 0 && !has_room(texture->resource, image, level))
      replace_resource(gl, texture, image, uses_mipmaps(texture) ? gles_image_levels(image) : 1);
   if (has_room(texture->resource, image, level))
      move_in(gl, texture, face, level);
   else if (level)
      image->surface.resource = create_resource(gl, PIPE_TEXTURE_2D, image, 1);

   if (!image->surface.resource)
      *image = (gles_image){0};
   return image->format;
}

bool
gles_texture_is_complete(const gles_texture *texture, unsigned levels)
{
   const gles_image *first = &texture->images[0][0];
   for (unsigned face = 0; face < gles_texture_faces(texture); face++) {
      for (unsigned level = 0; level < levels; level++) {
         const gles_image *image = &texture->images[face][level];
         if (image->format != first->format || image->width != gles_minify(first->width, level) ||
             image->height != gles_minify(first->height, level))
            return false;
      }
   }
   return true;
}

bool
gles_texture_gather(gles_context *gl, gles_texture *texture, unsigned levels, unsigned filled)
{
   const gles_image *first = &texture->images[0][0];
   if ((!has_room(texture->resource, first, 0) || texture->resource->info.levels < levels) &&
       !replace_resource(gl, texture, first, levels))
      return false;

   for (unsigned face = 0; face < gles_texture_faces(texture); face++) {
      for (unsigned level = 0; level < filled; level++) {
         const gles_image *image = &texture->images[face][level];
         if (image->surface.resource == texture->resource)
            continue;
         pipe_rect whole = {0, 0, image->width, image->height};
         pipe_blit_info copy = {{texture->resource, level, face}, image->surface, whole, whole};
         gl->pipe->blit(gl->pipe, &copy);
         move_in(gl, texture, face, level);
      }
   }
   return true;
}

static pipe_wrap
wrap_mode(GLenum wrap)
{
   return wrap == GL_REPEAT          ? PIPE_WRAP_REPEAT
          : wrap == GL_CLAMP_TO_EDGE ? PIPE_WRAP_EDGE
                                     : PIPE_WRAP_MIRROR;
}

static pipe_sampler_state
describe_sampler(const gles_texture *texture)
{
   GLenum min = texture->min_filter;
   return (pipe_sampler_state){
      .linear_magnify = texture->mag_filter == GL_LINEAR,
      .linear_minify =
         min == GL_LINEAR || min == GL_LINEAR_MIPMAP_NEAREST || min == GL_LINEAR_MIPMAP_LINEAR,
      .linear_mip = min == GL_NEAREST_MIPMAP_LINEAR || min == GL_LINEAR_MIPMAP_LINEAR,
      .separate_faces = texture->target == GLES_TEXTURE_CUBE,
      .wrap = {wrap_mode(texture->wrap[0]), wrap_mode(texture->wrap[1])},
   };
}

static bool
prepare(gles_context *gl, gles_texture *texture)
{
   const gles_image *first = &texture->images[0][0];
   texture->prepared = (pipe_texture_state){0};
   if (!first->surface.resource)
      return true;

   unsigned levels = uses_mipmaps(texture) ? gles_image_levels(first) : 1;
   pipe_sampler_state sampler = describe_sampler(texture);
   bool filters = sampler.linear_magnify || sampler.linear_minify || sampler.linear_mip;
   if (filters && !gl->screen->supports_format(gl->screen, first->format->storage, 1,
                                               PIPE_BIND_SAMPLED | PIPE_BIND_FILTERED)) {
      /* Floats are then incomplete. Depth has no extension that could tell the application. */
      if (!first->format->depth_bits)
         return true;
      sampler.linear_magnify = sampler.linear_minify = sampler.linear_mip = false;
   }
   if (!gles_texture_is_complete(texture, levels))
      return true;
   if (!gles_texture_gather(gl, texture, levels, levels))
      return false;

   texture->prepared = (pipe_texture_state){{texture->resource, 0, levels}, sampler};
   gles_format_swizzle(first->format, texture->prepared.view.swizzle);
   return true;
}

/* The swizzle makes it black, so what the resource holds does not matter. */
static bool
prepare_black(gles_context *gl, const gles_texture *texture, pipe_texture_state *state)
{
   pipe_resource **black = &gl->black_textures[texture->target];
   if (!*black) {
      gles_image pixel = {gles_texture_format(GL_RGBA, GL_UNSIGNED_BYTE), 1, 1};
      *black = create_resource(gl, resource_target(texture), &pixel, 1);
   }
   *state = (pipe_texture_state){
      {*black, 0, 1, {PIPE_SWIZZLE_ZERO, PIPE_SWIZZLE_ZERO, PIPE_SWIZZLE_ZERO, PIPE_SWIZZLE_ONE}}};
   return *black;
}

bool
gles_texture_prepare(gles_context *gl, gles_texture *texture, pipe_texture_state *state)
{
   if (!texture->is_prepared && !prepare(gl, texture))
      return false;
   texture->is_prepared = true;
   *state = texture->prepared;
   return state->view.resource || prepare_black(gl, texture, state);
}
