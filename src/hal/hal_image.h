/* Images, their layouts in memory, and views of them.
 *
 * An image is one surface, or two if it has both depth and stencil. These structures hold no
 * pointers and own nothing, so they may be copied freely.
 */
#pragma once

#include "hal/hal.h"

#define HAL_MAX_IMAGE_SIZE 16384
#define HAL_MAX_IMAGE_SIZE_3D 2048
#define HAL_MAX_IMAGE_LAYERS 2048
#define HAL_MAX_IMAGE_LEVELS 15

typedef enum hal_dimension {
   HAL_DIMENSION_1D,
   HAL_DIMENSION_2D,
   HAL_DIMENSION_3D,
   HAL_DIMENSION_CUBE, /* only of a view */
} hal_dimension;

/* Any image may be sampled and copied, and rendered to if its format allows. */
typedef struct hal_image_shape {
   uint32_t size[3]; /* in pixels */
   uint32_t levels, layers, samples;
   util_format format;
   uint8_t dimension; /* hal_dimension */
   /* Rows follow each other. Only for 2D colour without compression, levels, layers or samples. */
   bool linear;
} hal_image_shape;

typedef struct hal_surface {
   hal_image_shape shape; /* never with both depth and stencil */
   uint64_t address;

   /* The layout. Only the first three mean anything outside the back end. */
   uint64_t size;
   uint32_t alignment; /* of the address */
   uint32_t row_pitch; /* in bytes, if linear */
   uint64_t layer_stride;
   uint32_t vendor[8];
} hal_surface;

typedef struct hal_image {
   hal_image_shape shape;
   hal_surface planes[2]; /* depth comes before stencil */
   uint32_t num_planes;
   uint32_t alignment;
   uint64_t size;
} hal_image;

/* Checks the shape and lays the image out, at address 0. */
bool hal_image_init(const hal_gpu *gpu, const hal_image_shape *shape, hal_image *image,
                    util_error *error);
void hal_image_bind(hal_image *image, uint64_t address);

/* The stencil, or else the depth or colour. */
static inline const hal_surface *
hal_image_plane(const hal_image *image, bool stencil)
{
   return &image->planes[stencil ? image->num_planes - 1 : 0];
}

static inline uint32_t
hal_level_size(const hal_image_shape *shape, unsigned axis, uint32_t level)
{
   return MAX2(shape->size[axis] >> level, 1);
}

/* The slices of a 3D image, or the layers of any other. */
static inline uint32_t
hal_level_layers(const hal_image_shape *shape, uint32_t level)
{
   return shape->dimension == HAL_DIMENSION_3D ? hal_level_size(shape, 2, level) : shape->layers;
}

typedef enum hal_swizzle {
   HAL_SWIZZLE_X,
   HAL_SWIZZLE_Y,
   HAL_SWIZZLE_Z,
   HAL_SWIZZLE_W,
   HAL_SWIZZLE_ZERO,
   HAL_SWIZZLE_ONE,
} hal_swizzle;

/* A storage view or an attachment has one level and no swizzle. Only an attachment may see a 3D
 * surface as 2D, with its slices for layers; a 3D view has one layer.
 */
typedef struct hal_view {
   hal_surface surface;
   /* With the surface's block size and bytes, and without the depth or stencil flag. */
   util_format format;
   uint8_t dimension; /* hal_dimension */
   bool arrayed;
   uint8_t swizzle[4]; /* hal_swizzle, where X is red */
   uint32_t first_level, levels;
   uint32_t first_layer, layers; /* a cube has six */
} hal_view;

/* All levels and layers in the surface's own format. It is arrayed, unless it is 3D. */
hal_view hal_view_of(const hal_surface *surface);
/* Layers or slices of one level, as an attachment. */
hal_view hal_attachment_view(const hal_surface *surface, uint32_t level, uint32_t first_layer,
                             uint32_t layers);

/* What a sampled component reads, with the swizzle, the order of the format's channels and those
 * that it lacks all taken into account: X is the channel in the lowest bits.
 */
hal_swizzle hal_view_channel(const hal_view *view, unsigned component);

/* For a sampled image, a storage image, or an input attachment, which is an arrayed 2D view. */
void hal_write_image_descriptor(const hal_gpu *gpu, shader_descriptor_type type,
                                const hal_view *view, void *out);
