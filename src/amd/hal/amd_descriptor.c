/* GFX10.3 buffer, image and sampler descriptors, and the formats that the hardware handles. */
#include "amd/compiler/amd_format.h"
#include "amd/hal/amd_device.h"
#include "amd/hal/amd_layout.h"

/* Where a component of a loaded value comes from. */
enum {
   SELECT_ZERO = 0,
   SELECT_ONE = 1,
   SELECT_FIRST_CHANNEL = 4
};

#define BUFFER_FORMAT(format) ((uint32_t)(format) << 12)
#define BUFFER_RESOURCE_LEVEL (1u << 24) /* always set on GFX10 */
#define BUFFER_CHECK_ELEMENTS (0u << 28)
#define BUFFER_CHECK_INDEX (1u << 28)
#define BUFFER_CHECK_BYTES (3u << 28)

#define IMAGE_RESOURCE_LEVEL (1u << 31)
#define IMAGE_BORDER_ALPHA_FIRST (2u << 25)
#define IMAGE_USUAL_PRECISION (4u << 20)

enum {
   IMAGE_1D = 8,
   IMAGE_2D,
   IMAGE_3D,
   IMAGE_CUBE,
   IMAGE_1D_ARRAY,
   IMAGE_2D_ARRAY,
   IMAGE_2D_MSAA,
   IMAGE_2D_MSAA_ARRAY,
};

uint32_t
amd_format_uses(const hal_gpu *gpu, util_format format)
{
   if (!util_format_is_color(format))
      return HAL_FORMAT_SAMPLED | HAL_FORMAT_DEPTH_STENCIL_TARGET;

   util_format_number number = util_format_get_number(format);
   uint32_t uses = amd_is_vertex_format(format) ? HAL_FORMAT_VERTEX : 0;
   if (number == UTIL_NUMBER_USCALED || number == UTIL_NUMBER_SSCALED || !amd_image_format(format))
      return uses;

   uses |= HAL_FORMAT_SAMPLED | (amd_color_layout(format) ? HAL_FORMAT_COLOR_TARGET : 0);
   if (amd_buffer_format(format))
      uses |= HAL_FORMAT_TEXEL_LOAD | HAL_FORMAT_TEXEL_STORE | HAL_FORMAT_STORAGE;
   return uses;
}

static uint32_t
component_selects(util_format format)
{
   uint32_t selects = 0;
   for (unsigned i = 0; i < 4; i++) {
      unsigned channel = (format & UTIL_FORMAT_BGR) && i < 3 ? 2 - i : i;
      unsigned missing = i == 3 ? SELECT_ONE : SELECT_ZERO;
      bool present = util_format_channel_bits(format, channel) != 0;
      selects |= (present ? SELECT_FIRST_CHANNEL + channel : missing) << (3 * i);
   }
   return selects;
}

static void
write_buffer(uint64_t address, uint32_t stride, uint32_t records, uint32_t flags, void *out)
{
   const uint32_t words[AMD_BUFFER_DESCRIPTOR_BYTES / 4] = {
      (uint32_t)address,
      ((uint32_t)(address >> 32) & 0xffff) | stride << 16,
      records,
      flags | BUFFER_RESOURCE_LEVEL,
   };
   memcpy(out, words, sizeof(words));
}

void
amd_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out)
{
   /* Raw access ignores the format, but a descriptor without one is unbound. */
   uint32_t flags = component_selects(UTIL_FORMAT(32_32_32_32, FLOAT)) |
                    BUFFER_FORMAT(amd_buffer_format(UTIL_FORMAT(32, FLOAT))) | BUFFER_CHECK_BYTES;
   write_buffer(address, 0, size, flags, out);
}

void
amd_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                  util_format format, void *out)
{
   uint32_t flags =
      component_selects(format) | BUFFER_FORMAT(amd_buffer_format(format)) | BUFFER_CHECK_ELEMENTS;
   write_buffer(address, util_format_bytes(format), elements, flags, out);
}

/* An element is in bounds if all its attributes are. With no stride, each is checked by itself. */
void
amd_write_vertex_descriptor(const hal_vertex_buffer *buffer, void *out)
{
   if (!buffer->stride) {
      amd_write_buffer_descriptor(NULL, buffer->address, buffer->size, out);
      return;
   }
   uint32_t flags = component_selects(UTIL_FORMAT(32_32_32_32, FLOAT)) |
                    BUFFER_FORMAT(amd_buffer_format(UTIL_FORMAT(32, UINT))) | BUFFER_CHECK_INDEX;
   uint32_t elements =
      buffer->size < buffer->extent ? 0 : (buffer->size - buffer->extent) / buffer->stride + 1;
   write_buffer(buffer->address, buffer->stride, elements, flags, out);
}

/* The type follows the surface, not the view: only an array can start at a later layer. */
static uint32_t
image_type(const hal_image_shape *shape)
{
   bool layered = shape->layers > 1;
   if (shape->dimension == HAL_DIMENSION_3D)
      return IMAGE_3D;
   if (shape->dimension == HAL_DIMENSION_1D)
      return layered ? IMAGE_1D_ARRAY : IMAGE_1D;
   if (shape->samples > 1)
      return layered ? IMAGE_2D_MSAA_ARRAY : IMAGE_2D_MSAA;
   return layered ? IMAGE_2D_ARRAY : IMAGE_2D;
}

static uint32_t
view_selects(const hal_view *view)
{
   uint32_t selects = 0;
   for (unsigned i = 0; i < 4; i++) {
      hal_swizzle channel = hal_view_channel(view, i);
      uint32_t constant = channel == HAL_SWIZZLE_ONE ? SELECT_ONE : SELECT_ZERO;
      selects |= (channel <= HAL_SWIZZLE_W ? SELECT_FIRST_CHANNEL + channel : constant) << (3 * i);
   }
   return selects;
}

/* A multisampled image has the logarithm of its samples in place of its last level. */
static void
write_image(const hal_view *view, uint32_t type, void *out)
{
   const hal_image_shape *shape = &view->surface.shape;
   uint64_t base = amd_surface_base(&view->surface);
   uint32_t log_samples = util_log2(shape->samples), last_x = shape->size[0] - 1;
   uint32_t last_level = view->first_level + view->levels - 1 + log_samples;
   uint32_t last_layer = view->first_layer + view->layers - 1;
   const uint32_t words[AMD_IMAGE_DESCRIPTOR_BYTES / 4] = {
      (uint32_t)base,
      (uint32_t)(base >> 32) | amd_image_format(view->format) << 20 | last_x << 30,
      last_x >> 2 | (shape->size[1] - 1) << 14 | IMAGE_RESOURCE_LEVEL,
      view_selects(view) | view->first_level << 12 | last_level << 16 |
         (uint32_t)amd_surface_mode(&view->surface) << 20 |
         (view->format & UTIL_FORMAT_ALPHA_FIRST ? IMAGE_BORDER_ALPHA_FIRST : 0) | type << 28,
      type == IMAGE_3D ? shape->size[2] - 1 : last_layer | view->first_layer << 16,
      (shape->levels - 1 + log_samples) << 4 | IMAGE_USUAL_PRECISION,
   };
   memcpy(out, words, sizeof(words));
}

void
amd_write_sampled_descriptor(const hal_gpu *gpu, const hal_view *view, void *out)
{
   bool is_cube = view->dimension == HAL_DIMENSION_CUBE;
   write_image(view, is_cube ? IMAGE_CUBE : image_type(&view->surface.shape), out);
}

void
amd_write_storage_descriptor(const hal_gpu *gpu, const hal_view *view, void *out)
{
   write_image(view, image_type(&view->surface.shape), out);
}

bool
amd_write_sampler_descriptor(hal_device *device, const hal_sampler *sampler, void *out,
                             util_error *error)
{
   static const uint32_t wraps[] = {
      [HAL_WRAP_REPEAT] = 0,      [HAL_WRAP_MIRROR] = 1, [HAL_WRAP_EDGE] = 2,
      [HAL_WRAP_MIRROR_EDGE] = 3, [HAL_WRAP_BORDER] = 6,
   };
   static const uint32_t borders[] = {
      [HAL_BORDER_TRANSPARENT] = 0, [HAL_BORDER_BLACK] = 1, [HAL_BORDER_WHITE] = 2};

   /* Without truncation, the nearest texel is chosen after rounding the coordinate. */
   bool truncate = !sampler->linear_magnify && !sampler->linear_minify;
   uint32_t ratio = util_log2(MAX2(sampler->anisotropy, 1)), anisotropic = ratio ? 2 : 0;
   /* The larger the ratio, the more the hardware may save on mip levels and probes. */
   uint32_t anisotropy = ratio << 9 | ratio / 2 << 16 | ratio << 21;
   uint32_t mip_economy = ratio ? (ratio + 6) << 24 : 0;
   const uint32_t words[AMD_SAMPLER_DESCRIPTOR_BYTES / 4] = {
      wraps[sampler->wrap[0]] | wraps[sampler->wrap[1]] << 3 | wraps[sampler->wrap[2]] << 6 |
         anisotropy | sampler->compare << 12 | (uint32_t)sampler->unnormalized << 15 |
         (uint32_t)truncate << 27 | (uint32_t)sampler->separate_faces << 28,
      hal_fixed_point(sampler->min_lod, 0, 15, 12, 8) |
         hal_fixed_point(sampler->max_lod, 0, 15, 12, 8) << 12 | mip_economy,
      hal_fixed_point(sampler->lod_bias, -16, 16, 14, 8) |
         (anisotropic | sampler->linear_magnify) << 20 |
         (anisotropic | sampler->linear_minify) << 22 | (sampler->linear_mip ? 2u : 1u) << 26,
      borders[sampler->border] << 30,
   };
   memcpy(out, words, sizeof(words));
   return true;
}
