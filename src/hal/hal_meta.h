/* Clears, copies, blits and resolves of images, as shaders that all GPUs share.
 *
 * All but hal_cmd_clear_attachments are recorded outside passes, and are transfers in the sense of
 * hal_cmd.h. None changes a caller's root table or draw state, or counts in an occlusion query.
 */
#pragma once

#include "hal/hal_cmd.h"

/* A corner in one level of a surface, in pixels. z is the layer, or the slice of a 3D surface. */
typedef struct hal_image_place {
   const hal_surface *surface;
   uint32_t level;
   uint32_t offset[3];
} hal_image_place;

/* Blocks in plain memory. The address is a multiple of their size, or of four. */
typedef struct hal_buffer_place {
   uint64_t address;
   uint64_t row_pitch, layer_pitch; /* in bytes */
} hal_buffer_place;

/* Sizes are width, height and layers, in the image's pixels; between images, in the source's. */
void hal_cmd_copy_to_image(hal_cmd *cmd, const hal_image_place *to, const hal_buffer_place *from,
                           const uint32_t size[3]);
void hal_cmd_copy_from_image(hal_cmd *cmd, const hal_buffer_place *to, const hal_image_place *from,
                             const uint32_t size[3]);
/* The formats' blocks have the same number of bytes, and the surfaces of samples. */
void hal_cmd_copy_image(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                        const uint32_t size[3]);

/* Averages the samples, read and written as `format`; of integers, depth or stencil, it takes the
 * first.
 */
void hal_cmd_resolve(hal_cmd *cmd, const hal_image_place *to, const hal_image_place *from,
                     const uint32_t size[3], util_format format);

/* A box between two corners, which mirrors where they are in descending order. */
typedef struct hal_blit_box {
   const hal_surface *surface;
   uint32_t level;
   int32_t corners[2][3];
} hal_blit_box;

/* Scales and converts. Depth and stencil keep their format, and are not filtered. */
void hal_cmd_blit(hal_cmd *cmd, const hal_blit_box *to, const hal_blit_box *from, bool linear);

/* Any surface that is not compressed. */
void hal_cmd_clear_image(hal_cmd *cmd, const hal_surface *surface, uint32_t level,
                         uint32_t first_layer, uint32_t layers, const hal_clear_value *value);

typedef struct hal_clear {
   uint32_t attachments; /* one bit for each of hal_pass.attachments; absent ones are skipped */
   hal_clear_value values[HAL_ATTACHMENT_COUNT];
   hal_rect rect;
   uint32_t first_layer, layers; /* a pass with a view mask clears its views instead */
   /* For OpenGL, whose clears obey write masks. */
   uint8_t kept_channels, kept_stencil_bits;
} hal_clear;

void hal_cmd_clear_attachments(hal_cmd *cmd, const hal_clear *clear);
