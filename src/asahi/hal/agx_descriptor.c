/* G13 buffer, texture and sampler descriptors, and the formats that the hardware handles. */
#include "asahi/hal/agx_image.h"
#include "util/half.h"

#define LAYOUT_TILED (2u << 4)
#define SWIZZLE_ONE 4
#define SWIZZLE_ZERO 5
#define NO_CHANNELS 0xff

/* The first bit of each field. */
enum {
   TEXTURE_SWIZZLE = 16,
   TEXTURE_WIDTH = 28,
   TEXTURE_HEIGHT = 42,
   TEXTURE_FIRST_LEVEL = 56,
   TEXTURE_LAST_LEVEL = 60,
   TEXTURE_FOUR_SAMPLES = 64,
   TEXTURE_ADDRESS = 66,
   TEXTURE_MIPMAPPED = 102,
   TEXTURE_SRGB = 108,
   TEXTURE_TWO_SRGB_CHANNELS = 109,
   TEXTURE_STRIDE_OR_DEPTH = 110,
   TEXTURE_WHOLE_PAGES = 126,

   WRITER_SWIZZLE = 16,
   WRITER_WIDTH = 24,
   WRITER_HEIGHT = 38,
   WRITER_FOUR_SAMPLES = 56,
   WRITER_MIPMAPPED = 58,
   WRITER_ADDRESS = 64,
   WRITER_LEVEL = 100,
   WRITER_STRIDE_OR_LEVELS = 104,
   WRITER_LAYERS = 108,
   WRITER_WHOLE_PAGES = 124,
   WRITER_SRGB = 125,

   BOTH_LINEAR_LAYERS = 127,
   BOTH_LINEAR_LAYER_STRIDE = 139,
};

static_assert(sizeof(agx_storage_descriptor) <= HAL_MAX_DESCRIPTOR_WORDS * sizeof(uint32_t),
              "a buffer view holds one");

static uint32_t
channels_code(util_format format)
{
   switch (util_format_get_layout(format)) {
   case UTIL_LAYOUT_8: return 0x00;
   case UTIL_LAYOUT_16: return 0x09;
   case UTIL_LAYOUT_8_8: return 0x0a;
   case UTIL_LAYOUT_5_6_5: return 0x0b;
   case UTIL_LAYOUT_4_4_4_4: return 0x0c;
   case UTIL_LAYOUT_5_5_5_1: return 0x0e;
   case UTIL_LAYOUT_32: return 0x21;
   case UTIL_LAYOUT_16_16: return 0x23;
   case UTIL_LAYOUT_11_11_10: return 0x25;
   case UTIL_LAYOUT_10_10_10_2: return 0x26;
   case UTIL_LAYOUT_9_9_9_E5: return 0x27;
   case UTIL_LAYOUT_8_8_8_8: return 0x28;
   case UTIL_LAYOUT_32_32: return 0x31;
   case UTIL_LAYOUT_16_16_16_16: return 0x32;
   case UTIL_LAYOUT_32_32_32_32: return 0x38;
   case UTIL_LAYOUT_BC1_RGB:
   case UTIL_LAYOUT_BC1: return 0x74;
   case UTIL_LAYOUT_BC2: return 0x75;
   case UTIL_LAYOUT_BC3: return 0x76;
   case UTIL_LAYOUT_BC4: return 0x77;
   case UTIL_LAYOUT_BC5: return 0x78;
   case UTIL_LAYOUT_BC6_SIGNED: return 0x79;
   case UTIL_LAYOUT_BC6_UNSIGNED: return 0x7a;
   case UTIL_LAYOUT_BC7: return 0x7b;
   default: return NO_CHANNELS;
   }
}

/* Shaders fetch vertices themselves, so those need no format of the hardware's. */
uint32_t
agx_format_uses(const hal_gpu *gpu, util_format format)
{
   util_format_number number = util_format_get_number(format);
   util_format_layout layout = util_format_get_layout(format);
   if (!util_format_is_color(format))
      return HAL_FORMAT_SAMPLED | HAL_FORMAT_DEPTH_STENCIL_TARGET;
   if (util_format_is_compressed(format) || layout == UTIL_LAYOUT_9_9_9_E5)
      return HAL_FORMAT_SAMPLED;

   bool scaled = number == UTIL_NUMBER_USCALED || number == UTIL_NUMBER_SSCALED;
   bool packed = util_format_channel_bits(format, 0) % 8 != 0;
   bool has_sign = number == UTIL_NUMBER_SNORM || number == UTIL_NUMBER_SINT;
   bool texels = channels_code(format) != NO_CHANNELS && !scaled && !(packed && has_sign);
   uint32_t images = texels ? HAL_FORMAT_SAMPLED | HAL_FORMAT_COLOR_TARGET : 0;
   if (number == UTIL_NUMBER_SRGB)
      return layout == UTIL_LAYOUT_8_8_8_8 ? images | HAL_FORMAT_TEXEL_LOAD
                                           : images & HAL_FORMAT_SAMPLED;
   if (packed && util_format_bytes(format) == 2)
      return images;

   bool vertices = !packed || layout == UTIL_LAYOUT_10_10_10_2;
   return (vertices ? HAL_FORMAT_VERTEX : 0) | images |
          (texels ? HAL_FORMAT_TEXEL_LOAD | HAL_FORMAT_TEXEL_STORE | HAL_FORMAT_STORAGE : 0);
}

void
agx_write_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t size, void *out)
{
   const agx_buffer_descriptor buffer = {address, size};
   memcpy(out, &buffer, sizeof(buffer));
}

void
agx_write_vertex_descriptor(const hal_vertex_buffer *buffer, void *out)
{
   agx_write_buffer_descriptor(NULL, buffer->address, buffer->size, out);
}

/* Fields cross words. The bits from `start` on are zero so far. */
static void
set_field(uint32_t words[AGX_DESCRIPTOR_WORDS], unsigned start, uint64_t value)
{
   for (unsigned word = start / 32, shift = start % 32; value; word++, shift = 0) {
      words[word] |= (uint32_t)(value << shift);
      value >>= 32 - shift;
   }
}

/* Shaders see a 1D image as a 2D one. */
agx_dim
agx_view_dimension(const hal_view *view)
{
   if (view->dimension == HAL_DIMENSION_3D)
      return AGX_DIM_3D;
   if (view->surface.shape.samples > 1)
      return view->arrayed ? AGX_DIM_2D_MS_ARRAY : AGX_DIM_2D_MS;
   return (view->dimension == HAL_DIMENSION_CUBE ? AGX_DIM_CUBE : AGX_DIM_2D) + view->arrayed;
}

static uint32_t
count_layers(const hal_view *view, uint32_t level)
{
   if (view->dimension == HAL_DIMENSION_3D)
      return hal_level_size(&view->surface.shape, 2, level);
   return view->dimension == HAL_DIMENSION_CUBE ? view->layers / 6 : view->layers;
}

static uint64_t
first_layer_address(const hal_view *view)
{
   return view->surface.address + view->first_layer * view->surface.layer_stride;
}

/* The fields that both kinds of descriptor have in the same place. */
static void
begin_descriptor(const hal_view *view, uint32_t words[AGX_DESCRIPTOR_WORDS])
{
   static const uint32_t types[] = {
      [UTIL_NUMBER_UNORM] = 0, [UTIL_NUMBER_SNORM] = 1, [UTIL_NUMBER_UINT] = 2,
      [UTIL_NUMBER_SINT] = 3,  [UTIL_NUMBER_FLOAT] = 4, [UTIL_NUMBER_SRGB] = 0,
   };
   const hal_surface *surface = &view->surface;
   memset(words, 0, AGX_DESCRIPTOR_WORDS * sizeof(*words));
   words[0] = agx_view_dimension(view) | (surface->shape.linear ? 0 : LAYOUT_TILED) |
              channels_code(view->format) << 6 | types[util_format_get_number(view->format)] << 13;
   if (surface->shape.linear && view->arrayed) {
      set_field(words, BOTH_LINEAR_LAYERS, 1);
      set_field(words, BOTH_LINEAR_LAYER_STRIDE, surface->layer_stride / 128 - 1);
   }
}

void
agx_pack_texture(const hal_view *view, uint32_t words[AGX_DESCRIPTOR_WORDS])
{
   const hal_image_shape *shape = &view->surface.shape;
   bool is_srgb = util_format_get_number(view->format) == UTIL_NUMBER_SRGB;
   begin_descriptor(view, words);
   for (unsigned i = 0; i < 4; i++) {
      hal_swizzle channel = hal_view_channel(view, i);
      set_field(words, TEXTURE_SWIZZLE + 3 * i,
                channel == HAL_SWIZZLE_ZERO  ? SWIZZLE_ZERO
                : channel == HAL_SWIZZLE_ONE ? SWIZZLE_ONE
                                             : channel);
   }
   set_field(words, TEXTURE_WIDTH, shape->size[0] - 1);
   set_field(words, TEXTURE_HEIGHT, shape->size[1] - 1);
   set_field(words, TEXTURE_FIRST_LEVEL, view->first_level);
   set_field(words, TEXTURE_LAST_LEVEL, view->first_level + view->levels - 1);
   set_field(words, TEXTURE_FOUR_SAMPLES, shape->samples == 4);
   set_field(words, TEXTURE_ADDRESS, first_layer_address(view) >> 4);
   set_field(words, TEXTURE_MIPMAPPED, shape->levels > 1);
   set_field(words, TEXTURE_SRGB, is_srgb);
   set_field(words, TEXTURE_TWO_SRGB_CHANNELS, is_srgb && util_format_channels(view->format) == 2);
   set_field(words, TEXTURE_STRIDE_OR_DEPTH,
             (shape->linear ? view->surface.row_pitch / 16 : count_layers(view, 0)) - 1);
   set_field(words, TEXTURE_WHOLE_PAGES, !shape->linear);
}

/* This converts nothing to sRGB, since a tile holds that encoded. */
void
agx_pack_writer(const hal_view *view, uint32_t words[AGX_DESCRIPTOR_WORDS])
{
   const hal_image_shape *shape = &view->surface.shape;
   begin_descriptor(view, words);
   for (unsigned i = 0; i < util_format_channels(view->format); i++)
      set_field(words, WRITER_SWIZZLE + 2 * util_format_stored_channel(view->format, i), i);
   set_field(words, WRITER_WIDTH, shape->size[0] - 1);
   set_field(words, WRITER_HEIGHT, shape->size[1] - 1);
   set_field(words, WRITER_FOUR_SAMPLES, shape->samples == 4);
   set_field(words, WRITER_MIPMAPPED, shape->levels > 1);
   set_field(words, WRITER_ADDRESS, first_layer_address(view) >> 4);
   set_field(words, WRITER_LEVEL, view->first_level);
   set_field(words, WRITER_STRIDE_OR_LEVELS,
             shape->linear ? view->surface.row_pitch - 4 : shape->levels - 1);
   if (!shape->linear) {
      set_field(words, WRITER_LAYERS, count_layers(view, 0) - 1);
      set_field(words, WRITER_WHOLE_PAGES, 1);
   }
}

static agx_image_descriptor
describe_image(const hal_view *view)
{
   const hal_image_shape *shape = &view->surface.shape;
   agx_image_descriptor image = {
      .size = {(uint16_t)hal_level_size(shape, 0, view->first_level),
               (uint16_t)hal_level_size(shape, 1, view->first_level)},
      .depth = (uint16_t)count_layers(view, view->first_level),
      .levels = (uint8_t)view->levels,
      .samples = (uint8_t)shape->samples,
   };
   agx_pack_texture(view, image.texture);
   return image;
}

void
agx_write_sampled_descriptor(const hal_gpu *gpu, const hal_view *view, void *out)
{
   const agx_image_descriptor image = describe_image(view);
   memcpy(out, &image, sizeof(image));
}

/* Plain elements, as a linear image with rows of the greatest width. */
static hal_view
view_of_elements(uint64_t address, uint64_t elements, util_format format)
{
   const uint64_t rows = DIV_ROUND_UP(MAX2(elements, 1), AGX_TEXEL_BUFFER_WIDTH);
   const hal_surface surface = {
      .shape = {.size = {AGX_TEXEL_BUFFER_WIDTH, (uint32_t)MIN2(rows, HAL_MAX_IMAGE_SIZE), 1},
                .levels = 1,
                .layers = 1,
                .samples = 1,
                .format = format,
                .dimension = HAL_DIMENSION_2D,
                .linear = true},
      .address = address,
      .row_pitch = AGX_TEXEL_BUFFER_WIDTH * util_format_bytes(format),
   };
   hal_view view = hal_view_of(&surface);
   view.arrayed = false;
   return view;
}

/* A cube is stored to as an array, though its size still counts cubes. */
static agx_storage_descriptor
describe_storage(const hal_view *view)
{
   hal_view flat = *view;
   if (view->dimension == HAL_DIMENSION_CUBE) {
      flat.dimension = HAL_DIMENSION_2D;
      flat.arrayed = true;
   }
   const uint32_t samples = view->surface.shape.samples;
   const uint64_t layer_samples = view->surface.layer_stride / util_format_bytes(view->format);
   agx_level level = agx_find_level(&view->surface, view->first_level);
   agx_storage_descriptor storage = {
      .image = describe_image(&flat),
      .address = first_layer_address(view) + level.offset,
      .layer_stride = (uint32_t)(layer_samples / samples),
      .tiles_per_row = level.tiles_per_row,
      .tile_shifts = {level.tile_shifts[0], level.tile_shifts[1]},
   };
   storage.image.depth = (uint16_t)count_layers(view, view->first_level);
   if (samples > 1)
      flat = view_of_elements(storage.address, layer_samples * view->layers, view->format);
   agx_pack_writer(&flat, storage.writer);
   set_field(storage.writer, WRITER_SRGB, util_format_get_number(view->format) == UTIL_NUMBER_SRGB);
   return storage;
}

void
agx_write_storage_descriptor(const hal_gpu *gpu, const hal_view *view, void *out)
{
   const agx_storage_descriptor storage = describe_storage(view);
   memcpy(out, &storage, sizeof(storage));
}

void
agx_write_texel_buffer_descriptor(const hal_gpu *gpu, uint64_t address, uint32_t elements,
                                  util_format format, void *out)
{
   const hal_view view = view_of_elements(address, elements, format);
   agx_storage_descriptor texels = describe_storage(&view);
   texels.image.size[0] = (uint16_t)elements;
   texels.image.size[1] = (uint16_t)(elements >> 16);
   memcpy(out, &texels, sizeof(texels));
}

static uint64_t
pack_sampler(const hal_sampler *sampler)
{
   static const uint8_t wraps[] = {[HAL_WRAP_EDGE] = 0,
                                   [HAL_WRAP_REPEAT] = 1,
                                   [HAL_WRAP_MIRROR] = 2,
                                   [HAL_WRAP_BORDER] = 3,
                                   [HAL_WRAP_MIRROR_EDGE] = 5};
   static const uint8_t comparisons[HAL_COMPARE_ALWAYS + 1] = {7, 2, 4, 0, 3, 5, 1, 6};
   const float highest_level = 14;
   uint64_t word = hal_fixed_point(sampler->min_lod, 0, highest_level, 10, 6) |
                   hal_fixed_point(sampler->max_lod, 0, highest_level, 10, 6) << 10 |
                   (sampler->anisotropy > 1 ? util_log2(sampler->anisotropy - 1) + 1 : 0) << 20 |
                   sampler->linear_magnify << 23 | sampler->linear_minify << 25 |
                   (sampler->linear_mip ? 2 : 1) << 27 | (uint64_t)sampler->unnormalized << 38 |
                   (uint64_t)sampler->separate_faces << 57;
   for (unsigned axis = 0; axis < 3; axis++) {
      word |= (uint64_t)wraps[sampler->wrap[axis]] << (29 + 3 * axis);
      if (sampler->wrap[axis] == HAL_WRAP_BORDER)
         word |= (uint64_t)sampler->border << 55;
   }
   if (sampler->compares)
      word |= (uint64_t)comparisons[sampler->compare] << 39 | UINT64_C(1) << 42;
   return word;
}

/* The entry that holds this sampler, or else a free one, or else AGX_MAX_SAMPLERS. */
static uint32_t
find_sampler(const agx_device *device, uint64_t word)
{
   uint32_t unused = device->num_samplers;
   for (uint32_t i = 0; i < device->num_samplers; i++) {
      if (device->samplers[i] == word)
         return i;
      if (!device->sampler_users[i])
         unused = i;
   }
   return unused;
}

/* Equal samplers share an entry of the heap. */
bool
agx_write_sampler_descriptor(hal_device *base, const hal_sampler *sampler, void *out,
                             util_error *error)
{
   agx_device *device = agx_device_from_hal(base);
   const uint64_t word = pack_sampler(sampler);
   pthread_mutex_lock(&device->sampler_lock);
   const uint32_t index = find_sampler(device, word);
   if (index < AGX_MAX_SAMPLERS && !device->sampler_users[index]++) {
      device->samplers[index] = word;
      device->num_samplers = MAX2(device->num_samplers, index + 1);
      memcpy(device->sampler_heap.map + index * sizeof(word), &word, sizeof(word));
   }
   pthread_mutex_unlock(&device->sampler_lock);
   if (index == AGX_MAX_SAMPLERS)
      return util_error_set(error, UTIL_ERROR_MEMORY, "g13 has room for %u different samplers",
                            AGX_MAX_SAMPLERS);

   const agx_sampler_descriptor descriptor = {(uint16_t)(AGX_FIRST_HEAP_SAMPLER + index),
                                              util_half_round_even(sampler->lod_bias)};
   memcpy(out, &descriptor, sizeof(descriptor));
   return true;
}

void
agx_release_sampler_descriptor(hal_device *base, const void *descriptor)
{
   agx_device *device = agx_device_from_hal(base);
   agx_sampler_descriptor sampler;
   memcpy(&sampler, descriptor, sizeof(sampler));
   pthread_mutex_lock(&device->sampler_lock);
   device->sampler_users[sampler.index - AGX_FIRST_HEAP_SAMPLER]--;
   pthread_mutex_unlock(&device->sampler_lock);
}
