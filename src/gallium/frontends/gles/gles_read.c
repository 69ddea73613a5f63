/* Reading the framebuffer's colours back to the host. */
#include "gallium/frontends/gles/gles_framebuffer.h"
#include "gallium/frontends/gles/gles_validate.h"

static void
convert_row(const gles_target *target, util_format format, const uint8_t *from, uint8_t *to,
            uint32_t count)
{
   if (format == UTIL_FORMAT(8_8_8_8, UNORM) && target->color_bits[3]) {
      memcpy(to, from, (size_t)count * 4);
      return;
   }
   unsigned size = util_format_bytes(format);
   for (unsigned component = 0; component < 4; component++) {
      const uint8_t *channel = from + util_format_stored_channel(format, component);
      uint8_t missing = component == 3 ? UINT8_MAX : 0;
      for (uint32_t x = 0; x < count; x++)
         to[x * 4 + component] = target->color_bits[component] ? channel[x * size] : missing;
   }
}

/* Returns a resource with one sample, which has the rectangle in the same place. */
static pipe_resource *
resolve(gles_context *gl, const pipe_surface *surface, pipe_rect rect)
{
   pipe_resource_info info = surface->resource->info;
   info.samples = 1;
   pipe_resource *resolved = gles_resource_create(gl, &info);
   if (resolved)
      gl->pipe->blit(gl->pipe, &(pipe_blit_info){{resolved}, *surface, rect, rect});
   return resolved;
}

bool
gles_read_rgba(gles_context *gl, const gles_target *target, pipe_rect rect, uint8_t *out,
               size_t stride)
{
   pipe_transfer transfer = {target->surfaces.colors[0], rect, PIPE_ASPECT_COLOR, PIPE_MAP_READ};
   pipe_resource *resolved = NULL;
   if (target->surfaces.samples > 1) {
      resolved = resolve(gl, &transfer.surface, rect);
      transfer.surface = (pipe_surface){resolved};
   }
   bool mapped = transfer.surface.resource && gl->pipe->transfer_map(gl->pipe, &transfer);
   if (mapped) {
      for (uint32_t y = 0; y < rect.height; y++) {
         convert_row(target, transfer.surface.resource->info.format,
                     transfer.data + y * transfer.stride, out + y * stride, rect.width);
      }
      gl->pipe->transfer_unmap(gl->pipe, &transfer);
   }
   pipe_resource_assign(&resolved, NULL);
   return mapped;
}

static bool
check_format(gles_context *gl, GLenum format, GLenum type)
{
   if (!gles_is_pixel_format(format))
      return gles_bad_enum(gl, "a pixel format", format);
   if (!gles_is_pixel_type(type))
      return gles_bad_enum(gl, "a pixel type", type);
   return (format == GL_RGBA && type == GL_UNSIGNED_BYTE) ||
          gles_error(gl, GL_INVALID_OPERATION, "pixels are read as GL_RGBA and GL_UNSIGNED_BYTE");
}

void
gles_ReadPixels(gles_context *gl, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                GLenum type, void *pixels)
{
   gles_target target;
   if (!gles_check_not_negative(gl, "the size", MIN2(width, height)) ||
       !check_format(gl, format, type) || !gles_find_read_target(gl, &target))
      return;
   pipe_rect rect =
      gles_clip_box((GLint[]){x, y, width, height}, target.surfaces.width, target.surfaces.height);
   if (!rect.width || !pixels)
      return;

   size_t stride = util_align((size_t)width * 4, (uint64_t)gl->state.pack_alignment);
   size_t skipped = (size_t)((int64_t)rect.y - y) * stride + (size_t)((int64_t)rect.x - x) * 4;
   gles_read_rgba(gl, &target, rect, (uint8_t *)pixels + skipped, stride);
}
