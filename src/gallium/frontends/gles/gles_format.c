#include "gallium/frontends/gles/gles_format.h"

#define HALF_ONE 0x3c00
#define FLOAT_ONE 0x3f800000

#define COLOR_FORMATS(base, bytes, halves, floats)                                                 \
   {base, GL_UNSIGNED_BYTE, UTIL_FORMAT(bytes, UNORM)},                                            \
      {base, GL_HALF_FLOAT_OES, UTIL_FORMAT(halves, FLOAT)},                                       \
   {                                                                                               \
      base, GL_FLOAT, UTIL_FORMAT(floats, FLOAT)                                                   \
   }

static const gles_format formats[] = {
   COLOR_FORMATS(GL_RGBA, 8_8_8_8, 16_16_16_16, 32_32_32_32),
   COLOR_FORMATS(GL_RGB, 8_8_8_8, 16_16_16_16, 32_32_32_32),
   COLOR_FORMATS(GL_RG_EXT, 8_8, 16_16, 32_32),
   COLOR_FORMATS(GL_RED_EXT, 8, 16, 32),
   COLOR_FORMATS(GL_LUMINANCE_ALPHA, 8_8, 16_16, 32_32),
   COLOR_FORMATS(GL_LUMINANCE, 8, 16, 32),
   COLOR_FORMATS(GL_ALPHA, 8, 16, 32),
   {GL_BGRA_EXT, GL_UNSIGNED_BYTE, UTIL_FORMAT(8_8_8_8, UNORM) | UTIL_FORMAT_BGR},
   /* Not every GPU has 24-bit depth, and a float holds it. */
   {GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, UTIL_FORMAT_D16, 16},
   {GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, UTIL_FORMAT_D32, 24},
   {GL_DEPTH_STENCIL_OES, GL_UNSIGNED_INT_24_8_OES, UTIL_FORMAT_D32_S8, 24, 8},
};

static const gles_format stencil_format = {GL_STENCIL_INDEX8, GL_UNSIGNED_BYTE, UTIL_FORMAT_S8, 0,
                                           8};

typedef struct sized_format {
   GLenum name, base;
   GLenum types[2];
} sized_format;

static const sized_format sized_formats[] = {
   {GL_RGBA8_OES, GL_RGBA, {GL_UNSIGNED_BYTE}},
   {GL_RGBA4, GL_RGBA, {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT_4_4_4_4}},
   {GL_RGB5_A1, GL_RGBA, {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT_5_5_5_1}},
   {GL_BGRA8_EXT, GL_BGRA_EXT, {GL_UNSIGNED_BYTE}},
   {GL_RGB8_OES, GL_RGB, {GL_UNSIGNED_BYTE}},
   {GL_RGB565, GL_RGB, {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT_5_6_5}},
   {GL_RG8_EXT, GL_RG_EXT, {GL_UNSIGNED_BYTE}},
   {GL_R8_EXT, GL_RED_EXT, {GL_UNSIGNED_BYTE}},
   {GL_LUMINANCE8_ALPHA8_OES, GL_LUMINANCE_ALPHA, {GL_UNSIGNED_BYTE}},
   {GL_LUMINANCE4_ALPHA4_OES, GL_LUMINANCE_ALPHA, {GL_UNSIGNED_BYTE}},
   {GL_LUMINANCE8_OES, GL_LUMINANCE, {GL_UNSIGNED_BYTE}},
   {GL_ALPHA8_OES, GL_ALPHA, {GL_UNSIGNED_BYTE}},
   {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, {GL_UNSIGNED_SHORT, GL_UNSIGNED_INT}},
   {GL_DEPTH_COMPONENT24_OES, GL_DEPTH_COMPONENT, {GL_UNSIGNED_INT}},
   {GL_DEPTH24_STENCIL8_OES, GL_DEPTH_STENCIL_OES, {GL_UNSIGNED_INT_24_8_OES}},
};

static bool
is_color_renderable(const gles_format *format)
{
   return format->type == GL_UNSIGNED_BYTE && util_format_is_color(format->storage) &&
          format->base != GL_ALPHA && format->base != GL_LUMINANCE &&
          format->base != GL_LUMINANCE_ALPHA;
}

/* The widths of a packed type's channels, from the highest bits down; NULL for other types. */
static const uint8_t *
packed_widths(GLenum type)
{
   static const uint8_t rgb565[] = {5, 6, 5, 0}, rgba4[] = {4, 4, 4, 4}, rgb5_a1[] = {5, 5, 5, 1};
   switch (type) {
   case GL_UNSIGNED_SHORT_5_6_5: return rgb565;
   case GL_UNSIGNED_SHORT_4_4_4_4: return rgba4;
   case GL_UNSIGNED_SHORT_5_5_5_1: return rgb5_a1;
   default: return NULL;
   }
}

const gles_format *
gles_texture_format(GLenum format, GLenum type)
{
   const uint8_t *widths = packed_widths(type);
   if (widths && format == (widths[3] ? GL_RGBA : GL_RGB))
      type = GL_UNSIGNED_BYTE;
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      if (formats[i].base == format && formats[i].type == type)
         return &formats[i];
   }
   return NULL;
}

static const sized_format *
find_sized(GLenum name)
{
   for (size_t i = 0; i < ARRAY_SIZE(sized_formats); i++) {
      if (sized_formats[i].name == name)
         return &sized_formats[i];
   }
   return NULL;
}

const gles_format *
gles_renderbuffer_format(GLenum internal_format)
{
   if (internal_format == GL_STENCIL_INDEX8)
      return &stencil_format;
   const sized_format *sized =
      find_sized(internal_format == GL_BGRA_EXT ? GL_BGRA8_EXT : internal_format);
   const gles_format *format = sized ? gles_texture_format(sized->base, sized->types[0]) : NULL;
   return format && (format->depth_bits || is_color_renderable(format)) ? format : NULL;
}

GLenum
gles_base_format(GLenum internal_format)
{
   const sized_format *sized = find_sized(internal_format);
   return sized ? sized->base : gles_is_pixel_format(internal_format) ? internal_format : 0;
}

bool
gles_type_suits(GLenum internal_format, GLenum type)
{
   const sized_format *sized = find_sized(internal_format);
   return !sized || type == sized->types[0] || type == sized->types[1];
}

bool
gles_is_pixel_format(GLenum format)
{
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      if (formats[i].base == format)
         return true;
   }
   return false;
}

bool
gles_is_pixel_type(GLenum type)
{
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      if (formats[i].type == type)
         return true;
   }
   return packed_widths(type);
}

static unsigned
count_channels(const gles_format *format)
{
   return format->base == GL_RGB ? 3 : util_format_channels(format->storage);
}

void
gles_format_color_bits(const gles_format *format, uint8_t bits[4])
{
   for (unsigned i = 0; i < 4; i++)
      bits[i] = is_color_renderable(format) && i < count_channels(format) ? 8 : 0;
}

void
gles_format_swizzle(const gles_format *format, uint8_t swizzle[4])
{
   static const char names[] = "RGBA01";
   const char *sources = "RGBA";
   switch (format->base) {
   case GL_RGB: sources = "RGB1"; break;
   case GL_RG_EXT: sources = "RG01"; break;
   case GL_RED_EXT: sources = "R001"; break;
   case GL_ALPHA: sources = "000R"; break;
   case GL_LUMINANCE_ALPHA: sources = "RRRG"; break;
   case GL_LUMINANCE:
   case GL_DEPTH_COMPONENT:
   case GL_DEPTH_STENCIL_OES: sources = "RRR1"; break;
   default: break;
   }
   for (unsigned i = 0; i < 4; i++)
      swizzle[i] = (uint8_t)(strchr(names, sources[i]) - names);
}

static size_t
pixel_size(const gles_format *format, GLenum type)
{
   switch (type) {
   case GL_UNSIGNED_BYTE: return count_channels(format);
   case GL_HALF_FLOAT_OES: return 2 * count_channels(format);
   case GL_FLOAT: return 4 * count_channels(format);
   case GL_UNSIGNED_INT:
   case GL_UNSIGNED_INT_24_8_OES: return 4;
   default: return 2;
   }
}

gles_pixels
gles_unpack(const gles_state *state, const gles_format *format, GLenum type, uint32_t width,
            const void *data)
{
   size_t size = pixel_size(format, type);
   size_t row = state->unpack_row_length ? (size_t)state->unpack_row_length : width;
   size_t stride = util_align(row * size, (uint64_t)state->unpack_alignment);
   size_t skipped =
      (size_t)state->unpack_skip_rows * stride + (size_t)state->unpack_skip_pixels * size;
   return (gles_pixels){(const uint8_t *)data + skipped, stride, type};
}

static uint32_t
read_unaligned(const uint8_t *data, size_t size)
{
   uint32_t value = 0;
   memcpy(&value, data, size);
   return value;
}

static void
expand_packed(const uint8_t widths[4], const uint8_t *from, uint8_t *to, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++, from += 2) {
      uint32_t pixel = read_unaligned(from, 2);
      for (unsigned channel = 0, shift = 16; channel < 4; channel++) {
         uint32_t largest = (uint32_t)util_mask(widths[channel]);
         shift -= widths[channel];
         uint32_t value = pixel >> shift & largest;
         *to++ = largest ? (uint8_t)((value * UINT8_MAX + largest / 2) / largest) : UINT8_MAX;
      }
   }
}

static ALWAYS_INLINE void
add_alpha(size_t bytes, uint32_t one, const uint8_t *from, uint8_t *to, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++, from += 3 * bytes, to += 4 * bytes) {
      memcpy(to, from, 3 * bytes);
      memcpy(to + 3 * bytes, &one, bytes);
   }
}

static void
convert_colors(const gles_format *format, GLenum type, const uint8_t *from, uint8_t *to,
               uint32_t count)
{
   if (packed_widths(type))
      expand_packed(packed_widths(type), from, to, count);
   else if (format->base != GL_RGB)
      memcpy(to, from, count * pixel_size(format, type));
   else if (type == GL_UNSIGNED_BYTE)
      add_alpha(1, UINT8_MAX, from, to, count);
   else if (type == GL_HALF_FLOAT_OES)
      add_alpha(2, HALF_ONE, from, to, count);
   else
      add_alpha(4, FLOAT_ONE, from, to, count);
}

static void
convert_depths(const gles_format *format, GLenum type, const uint8_t *from, uint8_t *to,
               uint32_t count)
{
   size_t size = pixel_size(format, type);
   unsigned bits = 8 * (unsigned)size - format->stencil_bits;
   for (uint32_t i = 0; i < count; i++, from += size) {
      double depth = (read_unaligned(from, size) >> format->stencil_bits) / (double)util_mask(bits);
      if (format->storage == UTIL_FORMAT_D16)
         to = mempcpy(to, &(uint16_t){(uint16_t)gles_round(depth * UINT16_MAX)}, sizeof(uint16_t));
      else
         to = mempcpy(to, &(float){(float)depth}, sizeof(float));
   }
}

static void
write_aspect(gles_context *gl, const gles_image *image, pipe_rect rect, const gles_pixels *pixels,
             pipe_aspect aspect)
{
   pipe_transfer transfer = {image->surface, rect, aspect, PIPE_MAP_WRITE | PIPE_MAP_DISCARD_RANGE};
   if (!gl->pipe->transfer_map(gl->pipe, &transfer))
      return;
   for (uint32_t y = 0; y < rect.height; y++) {
      const uint8_t *from = pixels->data + y * pixels->stride;
      uint8_t *to = transfer.data + y * transfer.stride;
      if (aspect == PIPE_ASPECT_COLOR) {
         convert_colors(image->format, pixels->type, from, to, rect.width);
      } else if (aspect == PIPE_ASPECT_DEPTH) {
         convert_depths(image->format, pixels->type, from, to, rect.width);
      } else {
         for (uint32_t x = 0; x < rect.width; x++)
            to[x] = (uint8_t)read_unaligned(from + 4 * x, 4);
      }
   }
   gl->pipe->transfer_unmap(gl->pipe, &transfer);
}

void
gles_image_write(gles_context *gl, const gles_image *image, pipe_rect rect,
                 const gles_pixels *pixels)
{
   if (!rect.width || !rect.height)
      return;
   write_aspect(gl, image, rect, pixels,
                image->format->depth_bits ? PIPE_ASPECT_DEPTH : PIPE_ASPECT_COLOR);
   if (image->format->stencil_bits)
      write_aspect(gl, image, rect, pixels, PIPE_ASPECT_STENCIL);
}
