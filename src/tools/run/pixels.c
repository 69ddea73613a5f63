#include "tools/run/pixels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <png.h>

#include "util/file.h"
#include "util/half.h"
#include "util/text.h"

#define COLOR_TEXT_SIZE 80
#define TOLERANCE_BETWEEN_DEVICES 0.01
/* An unsigned float is a half without its sign and its lowest bits. */
#define HALF_MAGNITUDE_BITS 15

static uint64_t
read_channel(const uint8_t *pixel, registry_channel channel)
{
   unsigned skipped = channel.first_bit % 8u;
   uint64_t bits = 0;
   for (unsigned byte = 0; byte * 8 < skipped + channel.bits; byte++)
      bits |= (uint64_t)pixel[channel.first_bit / 8 + byte] << byte * 8;
   return bits >> skipped & util_mask(channel.bits);
}

/* As in vkrunner, an sRGB value stays encoded. */
static double
channel_value(registry_numeric numeric, unsigned width, uint64_t bits)
{
   switch (numeric) {
   case REGISTRY_UNORM:
   case REGISTRY_SRGB: return (double)bits / (double)util_mask(width);
   case REGISTRY_SNORM:
      return fmax((double)util_sign_extend(bits, width) / (double)util_mask(width - 1), -1);
   case REGISTRY_USCALED:
   case REGISTRY_UINT: return (double)bits;
   case REGISTRY_SSCALED:
   case REGISTRY_SINT: return (double)util_sign_extend(bits, width);
   case REGISTRY_UFLOAT:
      return util_half_to_float((uint16_t)(bits << (HALF_MAGNITUDE_BITS - width)));
   default: return value_as_double(width / 8, bits);
   }
}

static void
read_pixel(const registry_format *format, const uint8_t *pixel, double color[4])
{
   color[0] = color[1] = color[2] = 0;
   color[3] = 1;
   for (unsigned i = 0; i < format->num_channels; i++) {
      registry_channel channel = format->channels[i];
      color[channel.component] =
         channel_value(format->numeric, channel.bits, read_channel(pixel, channel));
   }
}

static void
print_color(const double color[4], unsigned num_components, char text[COLOR_TEXT_SIZE])
{
   int length = snprintf(text, COLOR_TEXT_SIZE, "%g, %g, %g", color[0], color[1], color[2]);
   if (num_components == 4)
      snprintf(text + length, COLOR_TEXT_SIZE - (size_t)length, ", %g", color[3]);
}

/* Fractions are scaled in single precision and rounded down, to give vkrunner's pixels. */
static VkRect2D
probed_area(util_job *job, const script *s, const script_command *command)
{
   const script_pixel_probe *probe = &command->pixels;
   float area[4];
   for (unsigned i = 0; i < 4; i++) {
      float scale = probe->relative ? (float)(i % 2 ? s->height : s->width) : 1;
      area[i] = i >= 2 && probe->one_pixel ? 1 : floorf((float)probe->area[i] * scale);
   }
   if (area[0] < 0 || area[1] < 0 || area[2] < 0 || area[3] < 0 ||
       area[0] + area[2] > (float)s->width || area[1] + area[3] > (float)s->height) {
      util_job_fail(job, UTIL_ERROR_INVALID, "line %u: the probe leaves the %ux%u framebuffer",
                    command->line, s->width, s->height);
   }
   return (VkRect2D){{(int32_t)area[0], (int32_t)area[1]}, {(uint32_t)area[2], (uint32_t)area[3]}};
}

static void
probe_pixel(util_job *job, const script *s, const uint8_t *pixels, const script_command *command,
            uint32_t x, uint32_t y)
{
   const script_pixel_probe *probe = &command->pixels;
   double color[4];
   read_pixel(s->color_format, pixels + ((size_t)y * s->width + x) * s->color_format->bytes, color);

   for (unsigned i = 0; i < probe->num_components; i++) {
      if (value_is_near(&command->tolerance, i, color[i], probe->color[i]))
         continue;
      char observed[COLOR_TEXT_SIZE], expected[COLOR_TEXT_SIZE];
      print_color(color, probe->num_components, observed);
      print_color(probe->color, probe->num_components, expected);
      util_job_fail(job, UTIL_ERROR_INVALID,
                    "line %u: pixel (%u, %u): observed (%s), expected (%s)", command->line, x, y,
                    observed, expected);
   }
}

void
pixels_probe(util_job *job, const script *s, const uint8_t *pixels, const script_command *probe)
{
   VkRect2D area = probed_area(job, s, probe);
   for (uint32_t y = 0; y < area.extent.height; y++) {
      for (uint32_t x = 0; x < area.extent.width; x++)
         probe_pixel(job, s, pixels, probe, (uint32_t)area.offset.x + x,
                     (uint32_t)area.offset.y + y);
   }
}

const char *
pixels_compare(util_job *job, const script *s, const uint8_t *pixels, const uint8_t *theirs,
               const char *other)
{
   util_text text = util_text_create(&job->arena);
   size_t bytes = s->color_format->bytes, differing = 0;
   for (size_t i = 0; i < (size_t)s->width * s->height; i++) {
      if (!memcmp(pixels + i * bytes, theirs + i * bytes, bytes))
         continue;
      double a[4], b[4];
      read_pixel(s->color_format, pixels + i * bytes, a);
      read_pixel(s->color_format, theirs + i * bytes, b);
      bool differs = false;
      for (unsigned k = 0; k < 4; k++)
         differs |= fabs(a[k] - b[k]) > TOLERANCE_BETWEEN_DEVICES || !isnan(a[k]) != !isnan(b[k]);
      if (!differs || differing++)
         continue;

      char ours[COLOR_TEXT_SIZE], others[COLOR_TEXT_SIZE];
      print_color(a, 4, ours);
      print_color(b, 4, others);
      util_text_printf(&text, "pixel (%zu, %zu) is (%s), but on %s (%s)", i % s->width,
                       i / s->width, ours, other, others);
   }
   if (differing > 1)
      util_text_printf(&text, "; %zu pixels differ", differing);
   return text.chars.data;
}

static void
convert_to_rgb(const registry_format *format, const uint8_t *pixels, size_t count, uint8_t *rgb)
{
   for (size_t i = 0; i < count; i++) {
      double color[4];
      read_pixel(format, pixels + i * format->bytes, color);
      for (unsigned component = 0; component < 3; component++)
         *rgb++ = (uint8_t)lround(fmin(fmax(color[component], 0), 1) * UINT8_MAX);
   }
}

bool
pixels_save_png(const script *s, const uint8_t *pixels, const char *path, util_error *error)
{
   png_image image = {.version = PNG_IMAGE_VERSION,
                      .width = s->width,
                      .height = s->height,
                      .format = PNG_FORMAT_RGB};
   size_t count = (size_t)s->width * s->height;
   png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
   uint8_t *rgb = malloc(count * 3 + size);
   if (!rgb) {
      util_error_set(error, UTIL_ERROR_SYSTEM, "out of memory");
      return false;
   }
   convert_to_rgb(s->color_format, pixels, count, rgb);

   uint8_t *file = rgb + count * 3;
   bool encoded = png_image_write_to_memory(&image, file, &size, 0, rgb, 0, NULL);
   if (!encoded)
      util_error_set(error, UTIL_ERROR_SYSTEM, "%s", image.message);
   bool saved = encoded && util_file_write(path, file, size, error);
   free(rgb);
   return saved;
}
