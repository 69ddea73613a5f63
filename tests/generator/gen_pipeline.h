/* The draw around a generated vertex and fragment shader.
 *
 * Right triangles tile an area of the framebuffer once. Their legs are powers of two, one twice the
 * other, so no pixel's centre lies on an edge and every barycentric weight is a multiple of 1/32.
 */
#pragma once

#include "compiler/nir/nir_interpret.h"
#include "generator/gen_program.h"

/* The area starts at 0 or 1 on each axis, so that its edges may cut through quads. */
#define GEN_FRAME_WIDTH (GEN_AREA_WIDTH + 2u)
#define GEN_FRAME_HEIGHT (GEN_AREA_HEIGHT + 2u)

#define GEN_MAX_ATTRIBUTES 16u
#define GEN_MAX_TARGETS 4u
#define GEN_ATTACHMENT_DEPTH GEN_MAX_TARGETS
/* A storage image with a word for each pixel, which is cleared and compared like an attachment. */
#define GEN_ATTACHMENT_CANVAS (GEN_MAX_TARGETS + 1)
#define GEN_ATTACHMENT_COUNT (GEN_MAX_TARGETS + 2)
#define GEN_CLEAR_COLOR 7    /* in every channel */
#define GEN_CLEAR_DEPTH 0.5f /* a fragment passes if it is less */

/* A texture is an array of combined descriptors. Their bindings follow those of the buffers. */
#define GEN_MAX_TEXTURES 2u
#define GEN_TEXTURE_DESCRIPTORS 2u
#define GEN_TEXTURE_LEVELS 3u
#define GEN_CANVAS_BINDING (GEN_BINDING_COUNT + GEN_MAX_TEXTURES)
#define GEN_MAX_IMAGES (GEN_MAX_TEXTURES * GEN_TEXTURE_DESCRIPTORS)

/* Vertices and texels are kept as the four words that a shader reads. */
typedef struct gen_attribute {
   util_format format; /* or UTIL_FORMAT_NONE */
   bool per_instance;
   const uint32_t *rows;
} gen_attribute;

typedef struct gen_texture {
   SpvDim dimension;
   bool arrayed;
   util_format format;
   const nir_dispatch_image *image; /* the first of its descriptors, which all have one shape */
} gen_texture;

struct gen_pipeline {
   /* Scripts have no origin, images, second colour target, first instance, attributes for each
    * instance or 16-bit varyings.
    */
   bool fits_script;

   uint32_t origin[2];
   uint32_t num_vertices, first_vertex, instances, first_instance;
   const uint16_t *indices; /* or NULL */
   bool has_perspective;    /* w differs between vertices */
   /* Location 0 is the position of the first instance. The second is half of the area lower. */
   gen_attribute attributes[GEN_MAX_ATTRIBUTES];

   gen_texture textures[GEN_MAX_TEXTURES];
   nir_dispatch_image images[GEN_MAX_IMAGES];
   uint32_t num_textures;

   util_format attachments[GEN_ATTACHMENT_COUNT]; /* the first has four words */
   bool tests_early, writes_depth, writes_sample_mask;
};

/* The rows of every attribute. */
static inline uint32_t
gen_count_rows(const gen_pipeline *pipeline)
{
   return pipeline->first_vertex + pipeline->num_vertices;
}

static inline const uint32_t *
gen_attribute_row(const gen_attribute *attribute, size_t row)
{
   return &attribute->rows[row * 4];
}

static inline uint32_t
gen_clear_word(util_format format)
{
   if (util_format_is_integer(format))
      return GEN_CLEAR_COLOR;
   return util_float_bits(util_format_is_color(format) ? GEN_CLEAR_COLOR : GEN_CLEAR_DEPTH);
}

/* gen_format.c */

/* What a float that was read in this format is multiplied by to give a whole number. */
double gen_format_scale(util_format format);
/* A channel's number in memory, for a value that the format holds exactly. A float gives its bits.
 */
int64_t gen_encode_channel(util_format format, unsigned channel, uint32_t value);
void gen_encode(util_format format, const uint32_t values[4], uint8_t *out);
