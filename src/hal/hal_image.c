/* What is the same about images on all GPUs: the shapes allowed, planes, views and format uses. */
#include "hal/hal_backend.h"

#define PLANE_FLAGS (UTIL_FORMAT_DEPTH | UTIL_FORMAT_STENCIL)

static uint32_t
possible_uses(util_format format)
{
   if (!util_format_is_color(format))
      return HAL_FORMAT_SAMPLED | HAL_FORMAT_DEPTH_STENCIL_TARGET;
   if (util_format_get_layout(format) >= UTIL_LAYOUT_9_9_9_E5 || (format & UTIL_FORMAT_ALPHA_FIRST))
      return HAL_FORMAT_SAMPLED;
   const util_format_number number = util_format_get_number(format);
   const bool has_two_bit_sign = util_format_channel_bits(format, 3) == 2 &&
                                 (number == UTIL_NUMBER_SNORM || number == UTIL_NUMBER_SINT);
   if (has_two_bit_sign || !util_is_power_of_two(util_format_bytes(format)))
      return HAL_FORMAT_VERTEX | HAL_FORMAT_TEXEL_LOAD;
   return ~(uint32_t)HAL_FORMAT_DEPTH_STENCIL_TARGET;
}

uint32_t
hal_format_uses(const hal_gpu *gpu, util_format format)
{
   if (format == UTIL_FORMAT_NONE)
      return 0;

   uint32_t uses = possible_uses(format);
   if ((format & PLANE_FLAGS) == PLANE_FLAGS) {
      uses &= gpu->backend->format_uses(gpu, UTIL_FORMAT_S8);
      format &= ~UTIL_FORMAT_STENCIL;
   }
   return uses & gpu->backend->format_uses(gpu, format);
}

static bool
check_size(const hal_image_shape *shape, util_error *error)
{
   const bool is_3d = shape->dimension == HAL_DIMENSION_3D;
   uint32_t largest = 0;
   for (unsigned axis = 0; axis < 3; axis++) {
      uint32_t limit = is_3d ? HAL_MAX_IMAGE_SIZE_3D : HAL_MAX_IMAGE_SIZE;
      if (!shape->size[axis] || shape->size[axis] > (axis > shape->dimension ? 1 : limit))
         return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                               "a %uD image cannot have %u x %u x %u pixels", shape->dimension + 1,
                               shape->size[0], shape->size[1], shape->size[2]);
      largest = MAX2(largest, shape->size[axis]);
   }
   if (!shape->layers || shape->layers > (is_3d ? 1 : HAL_MAX_IMAGE_LAYERS))
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED, "a %uD image cannot have %u layers",
                            shape->dimension + 1, shape->layers);
   if (!shape->levels || shape->levels > util_log2(largest) + 1)
      return util_error_set(error, UTIL_ERROR_INVALID, "%u pixels cannot be halved into %u levels",
                            largest, shape->levels);
   return true;
}

static bool
check_kind(const hal_gpu *gpu, const hal_image_shape *shape, util_error *error)
{
   const uint32_t uses = hal_format_uses(gpu, shape->format);
   const bool flat = shape->dimension == HAL_DIMENSION_2D && shape->levels == 1;
   const bool color = util_format_is_color(shape->format);
   const bool compressed = util_format_is_compressed(shape->format);
   const char *refusal = NULL;
   if (!(uses & HAL_FORMAT_SAMPLED))
      refusal = "this format";
   else if (!util_is_power_of_two(shape->samples) || !(shape->samples & gpu->sample_counts))
      refusal = "this number of samples";
   else if (shape->samples > 1 &&
            !(flat && (uses & (HAL_FORMAT_COLOR_TARGET | HAL_FORMAT_DEPTH_STENCIL_TARGET))))
      refusal = "several samples, unless it is a 2D attachment with one level";
   else if (shape->linear &&
            !(flat && color && !compressed && shape->layers == 1 && shape->samples == 1))
      refusal = "linear tiling, unless it is a single plain 2D picture";
   else if ((!color && shape->dimension == HAL_DIMENSION_3D) ||
            (compressed && shape->dimension == HAL_DIMENSION_1D))
      refusal = "this format in this number of dimensions";
   return !refusal ||
          util_error_set(error, UTIL_ERROR_UNSUPPORTED, "an image cannot have %s", refusal);
}

static void
add_plane(const hal_gpu *gpu, hal_image *image, util_format format)
{
   hal_surface *plane = &image->planes[image->num_planes++];
   plane->shape = image->shape;
   plane->shape.format = format;
   gpu->backend->graphics->lay_out_surface(gpu, plane);
   plane->address = util_align(image->size, plane->alignment);
   image->size = plane->address + plane->size;
   image->alignment = MAX2(image->alignment, plane->alignment);
}

bool
hal_image_init(const hal_gpu *gpu, const hal_image_shape *shape, hal_image *image,
               util_error *error)
{
   if (!check_size(shape, error) || !check_kind(gpu, shape, error))
      return false;

   *image = (hal_image){.shape = *shape};
   const bool both = (shape->format & PLANE_FLAGS) == PLANE_FLAGS;
   add_plane(gpu, image, both ? shape->format & ~UTIL_FORMAT_STENCIL : shape->format);
   if (both)
      add_plane(gpu, image, UTIL_FORMAT_S8);
   return true;
}

void
hal_image_bind(hal_image *image, uint64_t address)
{
   const uint64_t shift = address - image->planes[0].address;
   for (uint32_t i = 0; i < image->num_planes; i++)
      image->planes[i].address += shift;
}

hal_view
hal_view_of(const hal_surface *surface)
{
   return (hal_view){
      .surface = *surface,
      .format = surface->shape.format & ~PLANE_FLAGS,
      .dimension = surface->shape.dimension,
      .arrayed = surface->shape.dimension != HAL_DIMENSION_3D,
      .swizzle = {HAL_SWIZZLE_X, HAL_SWIZZLE_Y, HAL_SWIZZLE_Z, HAL_SWIZZLE_W},
      .levels = surface->shape.levels,
      .layers = surface->shape.layers,
   };
}

hal_view
hal_attachment_view(const hal_surface *surface, uint32_t level, uint32_t first_layer,
                    uint32_t layers)
{
   hal_view view = hal_view_of(surface);
   view.dimension = MIN2(view.dimension, HAL_DIMENSION_2D);
   view.arrayed = true;
   view.first_level = level;
   view.levels = 1;
   view.first_layer = first_layer;
   view.layers = layers;
   return view;
}

hal_swizzle
hal_view_channel(const hal_view *view, unsigned component)
{
   const hal_swizzle wanted = view->swizzle[component];
   if (wanted > HAL_SWIZZLE_W)
      return wanted;

   const unsigned channel = util_format_stored_channel(view->format, wanted);
   if (util_format_channel_bits(view->format, channel))
      return (hal_swizzle)channel;
   return wanted == HAL_SWIZZLE_W ? HAL_SWIZZLE_ONE : HAL_SWIZZLE_ZERO;
}

void
hal_write_image_descriptor(const hal_gpu *gpu, shader_descriptor_type type, const hal_view *view,
                           void *out)
{
   if (type == SHADER_DESCRIPTOR_STORAGE_IMAGE)
      gpu->backend->graphics->write_storage_descriptor(gpu, view, out);
   else
      gpu->backend->graphics->write_sampled_descriptor(gpu, view, out);
}
