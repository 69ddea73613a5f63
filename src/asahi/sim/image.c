/* Decodes the descriptors of textures, of the pixel back end's writers, and of samplers. */
#include <inttypes.h>

#include "asahi/sim/wave.h"

enum {
   LAYOUT_LINEAR,
   LAYOUT_TWIDDLED,
   LAYOUT_TILED,
};

/* Where the two forms of descriptor keep the same things. */
typedef struct form {
   uint8_t width, address, samples, mipmapped, compressed, mode, srgb, layers, whole_pages;
} form;

static const form texture_form = {28, 66, 64, 102, 103, 104, 108, 110, 126};
static const form writer_form = {24, 64, 56, 58, 59, 60, 125, 108, 124};

#define EXTENDED_BIT 127 /* while it is clear, the last eight bytes are the driver's own */
#define CHANNELS_OF_THREE_WORDS 0x36 /* which Honeykrisp reads itself, but for the border */

static uint64_t
field(const agxsim_image *image, unsigned low, unsigned width)
{
   uint64_t window;
   memcpy(&window, image->descriptor + low / 8, sizeof(window));
   return window >> low % 8 & util_mask(width);
}

static void
expect_zero(agxsim_wave *wave, const agxsim_image *image, unsigned low, unsigned width)
{
   if (field(image, low, width)) {
      agxsim_fault(wave, "has a descriptor with unknown values in bits %u to %u", low,
                   low + width - 1);
   }
}

#define TYPE(number) (1u << (number))
#define NORMS (TYPE(SIM_UNORM) | TYPE(SIM_SNORM))
#define FIXED (NORMS | TYPE(SIM_UINT) | TYPE(SIM_SINT))
#define COLOURS (TYPE(SIM_UNORM) | TYPE(SIM_SRGB))
#define WORDS (TYPE(SIM_UINT) | TYPE(SIM_SINT) | TYPE(SIM_FLOAT))

static sim_format
find_format(agxsim_wave *wave, const agxsim_image *image, bool srgb)
{
   static const struct {
      uint8_t code, types;
      sim_format format;
   } formats[] = {
      {0x00, FIXED | TYPE(SIM_SRGB), {{8}, 1}},
      {0x09, FIXED | TYPE(SIM_FLOAT), {{16}, 2}},
      {0x0a, FIXED | TYPE(SIM_SRGB), {{8, 8}, 2}},
      {0x0b, TYPE(SIM_UNORM), {{5, 6, 5}, 2}},
      {0x0c, TYPE(SIM_UNORM), {{4, 4, 4, 4}, 2}},
      {0x0e, TYPE(SIM_UNORM), {{5, 5, 5, 1}, 2}},
      {0x21, WORDS, {{32}, 4}},
      {0x23, FIXED | TYPE(SIM_FLOAT), {{16, 16}, 4}},
      {0x25, TYPE(SIM_FLOAT), {{11, 11, 10}, 4}},
      {0x26, FIXED, {{10, 10, 10, 2}, 4}},
      {0x27, TYPE(SIM_FLOAT), {{9, 9, 9, 5}, 4, .encoding = SIM_SHARED_EXPONENT}},
      {0x28, FIXED | TYPE(SIM_SRGB), {{8, 8, 8, 8}, 4}},
      {0x31, WORDS, {{32, 32}, 8}},
      {0x32, FIXED | TYPE(SIM_FLOAT), {{16, 16, 16, 16}, 8}},
      {CHANNELS_OF_THREE_WORDS, WORDS, {{32, 32, 32}, 16}},
      {0x38, WORDS, {{32, 32, 32, 32}, 16}},
      {0x74, COLOURS, {.size = 8, .encoding = SIM_BC1}},
      {0x75, COLOURS, {.size = 16, .encoding = SIM_BC2}},
      {0x76, COLOURS, {.size = 16, .encoding = SIM_BC3}},
      {0x77, NORMS, {.size = 8, .encoding = SIM_BC4}},
      {0x78, NORMS, {.size = 16, .encoding = SIM_BC5}},
      {0x79, TYPE(SIM_FLOAT), {.size = 16, .encoding = SIM_BC6_SIGNED}},
      {0x7a, TYPE(SIM_FLOAT), {.size = 16, .encoding = SIM_BC6_UNSIGNED}},
      {0x7b, COLOURS, {.size = 16, .encoding = SIM_BC7}},
   };
   static const sim_number numbers[] = {SIM_UNORM, SIM_SNORM, SIM_UINT, SIM_SINT, SIM_FLOAT};
   unsigned code = (unsigned)field(image, 6, 7), type = (unsigned)field(image, 13, 3);
   for (size_t i = 0; i < ARRAY_SIZE(formats) && type < (srgb ? 1 : ARRAY_SIZE(numbers)); i++) {
      sim_format format = formats[i].format;
      format.number = srgb ? SIM_SRGB : numbers[type];
      if (formats[i].code == code && formats[i].types & TYPE(format.number) &&
          !(image->is_writer && sim_format_is_compressed(&format)))
         return format;
   }
   agxsim_fault(wave, "has a descriptor with format 0x%02x of type %u, which is not simulated",
                code, type);
}

static void
read_texture_view(agxsim_wave *wave, agxsim_image *image)
{
   static const sim_swizzle swizzles[] = {SIM_SWIZZLE_X, SIM_SWIZZLE_Y,   SIM_SWIZZLE_Z,
                                          SIM_SWIZZLE_W, SIM_SWIZZLE_ONE, SIM_SWIZZLE_ZERO};
   sim_texture *texture = &image->texture;
   expect_zero(wave, image, 65, 1);
   expect_zero(wave, image, 106, 2);
   for (unsigned i = 0; i < 4; i++) {
      unsigned swizzle = (unsigned)field(image, 16 + 3 * i, 3);
      if (swizzle >= ARRAY_SIZE(swizzles))
         agxsim_fault(wave, "has a descriptor with the unknown swizzle %u", swizzle);
      texture->swizzle[i] = swizzles[swizzle];
   }
   texture->first_level = (uint32_t)field(image, 56, 4);
   if (field(image, 60, 4) < texture->first_level)
      agxsim_fault(wave, "has a descriptor whose last level is before its first");
   texture->level_count = (uint32_t)field(image, 60, 4) - texture->first_level + 1;
}

static void
read_writer_view(agxsim_wave *wave, agxsim_image *image)
{
   expect_zero(wave, image, 52, 4);
   expect_zero(wave, image, 57, 1);
   expect_zero(wave, image, 62, 2);
   expect_zero(wave, image, 126, 1);
   for (unsigned i = 0; i < 4; i++) {
      image->sources[i] = (uint8_t)field(image, 16 + 2 * i, 2);
      image->texture.swizzle[i] = (sim_swizzle)i;
   }
   image->texture.first_level = (uint32_t)field(image, 100, 4);
   image->texture.level_count = 1;
}

static void
lay_out_linear(agxsim_wave *wave, agxsim_image *image, agxsim_extent extent)
{
   sim_texture *texture = &image->texture;
   uint64_t stride =
      image->is_writer ? field(image, 104, 21) + 4 : (field(image, 110, 16) + 1) << 4;
   if (image->dimension > DIM_2D_ARRAY || extent.is_mipmapped || texture->first_level ||
       sim_format_is_compressed(&texture->surface.format) || stride % 16)
      agxsim_fault(wave, "has a linear image that is not plain, of one level, with aligned rows");

   bool has_layers = field(image, EXTENDED_BIT, 1);
   texture->level_count = 1;
   texture->layer_count = has_layers ? (uint32_t)field(image, 128, 11) + 1 : 1;
   texture->surface.levels[0] = (sim_level){extent.width, extent.height, 1, .row_pitch = stride,
                                            .layer_pitch = (field(image, 139, 27) + 1) << 7};
}

static void
lay_out_tiled(agxsim_wave *wave, agxsim_image *image, const form *at, agxsim_extent extent)
{
   sim_texture *texture = &image->texture;
   uint32_t layers = (uint32_t)field(image, at->layers, 14) + 1;
   expect_zero(wave, image, EXTENDED_BIT, 1);
   extent.depth = texture->dimension == SIM_3D ? layers : 1;
   extent.has_whole_pages = field(image, at->whole_pages, 1);
   texture->layer_count = texture->dimension == SIM_CUBE ? 6 * layers : layers;
   agxsim_lay_out(&wave->group->tilings, extent, &texture->surface);
}

/* An image that is not mapped faults only when a texel of it is touched. */
static void
find_memory(agxsim_wave *wave, agxsim_image *image, uint64_t address)
{
   const char *why;
   const sim_mapping *mapping = sim_vm_find(wave->group->submission->vm, address,
                                            image->is_writer ? SIM_WRITE : SIM_READ, &why);
   if (mapping) {
      image->texture.surface.data = mapping->data + (address - mapping->address);
      image->texture.surface.size = mapping->size - (address - mapping->address);
   }
}

static void
decode_image(agxsim_wave *wave, agxsim_image *image)
{
   static const sim_dimension dimensions[] = {SIM_1D, SIM_1D,   SIM_2D,   SIM_2D, SIM_2D,
                                              SIM_3D, SIM_CUBE, SIM_CUBE, SIM_2D};
   const form *at = image->is_writer ? &writer_form : &texture_form;
   unsigned dimension = (unsigned)field(image, 0, 4), layout = (unsigned)field(image, 4, 2);
   agxsim_extent extent = {(uint32_t)field(image, at->width, 14) + 1,
                           (uint32_t)field(image, at->width + 14, 14) + 1,
                           .is_mipmapped = field(image, at->mipmapped, 1)};
   if (field(image, at->compressed, 1))
      agxsim_fault(wave, "has a compressed image, which is not simulated: Honeykrisp needs "
                         "ASAHI_MESA_DEBUG=nocompress");
   if (field(image, at->mode, 2))
      agxsim_fault(wave, "has a sparse image, which is not simulated");

   /* Honeykrisp's null descriptor is one texel, which lies at the start in any layout. */
   image->is_null = layout == LAYOUT_TWIDDLED && extent.width * extent.height == 1;
   if (dimension > DIM_2D_MS_ARRAY ||
       (layout != LAYOUT_LINEAR && layout != LAYOUT_TILED && !image->is_null)) {
      agxsim_fault(wave, "has an image of dimension %u in layout %u, which is not simulated",
                   dimension, layout);
   }

   sim_texture *texture = &image->texture;
   bool is_multisampled = dimension == DIM_2D_MS || dimension == DIM_2D_MS_ARRAY;
   image->dimension = dimension;
   texture->dimension = dimensions[dimension];
   texture->surface.format = find_format(wave, image, field(image, at->srgb, 1));
   texture->surface.samples = is_multisampled ? 2u << field(image, at->samples, 1) : 1;
   if (image->is_writer)
      read_writer_view(wave, image);
   else
      read_texture_view(wave, image);
   if (layout == LAYOUT_LINEAR)
      lay_out_linear(wave, image, extent);
   else
      lay_out_tiled(wave, image, at, extent);
   if (field(image, 6, 7) != CHANNELS_OF_THREE_WORDS)
      find_memory(wave, image, field(image, at->address, 36) << 4);
}

const agxsim_image *
agxsim_find_image(agxsim_wave *wave, const uint8_t descriptor[AGXSIM_DESCRIPTOR_BYTES],
                  bool is_writer)
{
   agxsim_group *group = wave->group;
   uint64_t launch = group->submission->engine->launches;
   for (unsigned i = 0; i < CACHED_IMAGES; i++) {
      const agxsim_image *image = &group->images[i];
      if (image->launch == launch && image->is_writer == is_writer &&
          !memcmp(image->descriptor, descriptor, AGXSIM_DESCRIPTOR_BYTES))
         return image;
   }

   agxsim_image *image = &group->images[group->next_image++ % CACHED_IMAGES];
   *image = (agxsim_image){.is_writer = is_writer};
   memcpy(image->descriptor, descriptor, AGXSIM_DESCRIPTOR_BYTES);
   decode_image(wave, image);
   image->launch = launch;
   return image;
}

sim_sampler
agxsim_decode_sampler(agxsim_wave *wave, uint64_t descriptor, uint32_t one)
{
   enum {
      TRANSPARENT,
      BLACK,
      WHITE
   };
   static const sim_wrap wraps[] = {SIM_WRAP_EDGE,        SIM_WRAP_REPEAT,
                                    SIM_WRAP_MIRROR,      SIM_WRAP_BORDER,
                                    SIM_WRAP_HALF_BORDER, SIM_WRAP_MIRROR_ONCE_EDGE};
   static const sim_compare compares[] = {
      SIM_COMPARE_LESS_EQUAL, SIM_COMPARE_GREATER_EQUAL, SIM_COMPARE_LESS,   SIM_COMPARE_GREATER,
      SIM_COMPARE_EQUAL,      SIM_COMPARE_NOT_EQUAL,     SIM_COMPARE_ALWAYS, SIM_COMPARE_NEVER};
   const uint64_t unknown =
      util_mask(12) << 43 | UINT64_C(1) << 24 | UINT64_C(1) << 26 | ~util_mask(58);
   unsigned mip_filter = descriptor >> 27 & 3, border = descriptor >> 55 & 3;
   bool is_known = !(descriptor & unknown) && mip_filter <= SIM_MIP_LINEAR && border <= WHITE;

   uint32_t colour = border == WHITE ? one : 0;
   sim_sampler sampler = {
      .min_lod = (float)(descriptor & 0x3ff) / 64,
      .max_lod = (float)(descriptor >> 10 & 0x3ff) / 64,
      .linear_magnify = descriptor >> 23 & 1,
      .linear_minify = descriptor >> 25 & 1,
      .mip_filter = (sim_mip_filter)mip_filter,
      .unnormalized = descriptor >> 38 & 1,
      .compare = compares[descriptor >> 39 & 7],
      .seamless_cube = !(descriptor >> 57 & 1),
      .border = {colour, colour, colour, border == TRANSPARENT ? 0 : one},
   };
   for (unsigned axis = 0; axis < 3; axis++) {
      unsigned wrap = descriptor >> (29 + 3 * axis) & 7;
      is_known &= wrap < ARRAY_SIZE(wraps);
      sampler.wrap[axis] = wraps[wrap % ARRAY_SIZE(wraps)];
   }
   if (!is_known)
      agxsim_fault(wave, "has the sampler 0x%" PRIx64 ", which is not simulated", descriptor);
   return sampler;
}
