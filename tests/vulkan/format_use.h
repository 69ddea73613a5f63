/* Each thing that a format can be used for, as an experiment that any driver can run. */
#pragma once

#include "vulkan/scene.h"

#define SIDE 16
#define TEXELS (SIDE * SIDE)

typedef struct format_info {
   VkFormat format;
   const char *name;
   uint32_t bytes; /* of a texel or a block */
   bool compressed;
   uint8_t bits[4]; /* red first */
   uint8_t depth_bits, stencil_bits;
} format_info;

/* Four 32-bit numbers for each texel, or else texels as they are stored. */
typedef union texel_data {
   float floats[TEXELS][4];
   uint32_t words[TEXELS][4];
   uint8_t bytes[TEXELS * 16];
} texel_data;

typedef struct experiment {
   VkFormat format;
   const format_info *plane; /* the format of this aspect alone */
   VkImageAspectFlags aspect;
   VkImageTiling tiling;
   texel_data stored, numbers; /* its inputs */
} experiment;

static inline bool
format_is(const format_info *format, const char *part)
{
   return strstr(format->name, part) != NULL;
}

/* Each returns memory that lasts until the scene's objects are released. */
typedef const void *format_use_fn(scene *s, const experiment *e);

/* These read e->stored, and return numbers. */
format_use_fn use_fetch, use_filter, use_blit_source, use_image_load, use_vertex_buffer,
   use_uniform_texels, use_texel_load;
/* These write e->numbers, and return texels as they are stored. */
format_use_fn use_clear, use_load_clear, use_attachment, use_multisampled, use_blend,
   use_blit_destination, use_image_store, use_texel_store, use_image_atomic, use_texel_atomic;
/* Gives what use_blend does, for a driver that cannot blend the format. */
format_use_fn use_blend_by_host;
/* Returns e->stored after it has passed through two images. */
format_use_fn use_copy;
