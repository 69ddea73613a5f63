/* The depth, stencil and colour units. A vendor calls them from its fragment callback, in the order
 * that its hardware has.
 *
 * Operands are arrays of 4 * quad_count words, as in fragment.h. Pixels beyond a target's extent
 * are not written, and pass the tests. The functions fail if a live sample lies beyond a surface's
 * mapped memory.
 */
#pragma once

#include "sim/gfx/fragment.h"

typedef struct sim_target {
   const sim_surface *surface; /* NULL if there is none, which passes tests and drops writes */
   uint32_t level;
   uint32_t first_layer, last_layer; /* a primitive's layer counts from the first, up to the last */
} sim_target;

/* In Vulkan's order. */
typedef enum sim_stencil_op {
   SIM_STENCIL_KEEP,
   SIM_STENCIL_ZERO,
   SIM_STENCIL_REPLACE,
   SIM_STENCIL_INCREMENT_CLAMP,
   SIM_STENCIL_DECREMENT_CLAMP,
   SIM_STENCIL_INVERT,
   SIM_STENCIL_INCREMENT_WRAP,
   SIM_STENCIL_DECREMENT_WRAP,
} sim_stencil_op;

typedef struct sim_stencil_face {
   sim_compare compare;
   sim_stencil_op fail, depth_fail, pass;
   uint8_t reference, compare_mask, write_mask;
} sim_stencil_face;

typedef struct sim_depth_stencil {
   sim_target depth;   /* 16 or 24 bits of SIM_UNORM in 2 or 4 bytes, or 32 of SIM_FLOAT */
   sim_target stencil; /* one byte */

   sim_compare depth_compare; /* ALWAYS, and no write, turn the test off */
   bool depth_write;
   bool bounds_test;
   float min_bound, max_bound;
   bool stencil_test;
   sim_stencil_face front, back;
} sim_depth_stencil;

/* Runs the bounds, stencil and depth tests, updates both buffers, and kills the samples that fail.
 * `depth` (floats) and `reference` (integers) are the shader's, or NULL if it gives none.
 */
bool sim_test_depth_stencil(const sim_depth_stencil *state, sim_fragments *fragments,
                            const uint32_t *depth, const uint32_t *reference);

/* In Vulkan's order. */
typedef enum sim_blend_factor {
   SIM_BLEND_ZERO,
   SIM_BLEND_ONE,
   SIM_BLEND_SRC_COLOR,
   SIM_BLEND_INV_SRC_COLOR,
   SIM_BLEND_DST_COLOR,
   SIM_BLEND_INV_DST_COLOR,
   SIM_BLEND_SRC_ALPHA,
   SIM_BLEND_INV_SRC_ALPHA,
   SIM_BLEND_DST_ALPHA,
   SIM_BLEND_INV_DST_ALPHA,
   SIM_BLEND_CONSTANT_COLOR,
   SIM_BLEND_INV_CONSTANT_COLOR,
   SIM_BLEND_CONSTANT_ALPHA,
   SIM_BLEND_INV_CONSTANT_ALPHA,
   SIM_BLEND_SRC_ALPHA_SATURATE,
   SIM_BLEND_SRC1_COLOR,
   SIM_BLEND_INV_SRC1_COLOR,
   SIM_BLEND_SRC1_ALPHA,
   SIM_BLEND_INV_SRC1_ALPHA,
} sim_blend_factor;

typedef enum sim_blend_op {
   SIM_BLEND_ADD,
   SIM_BLEND_SUBTRACT,
   SIM_BLEND_REVERSE_SUBTRACT,
   SIM_BLEND_MIN,
   SIM_BLEND_MAX,
} sim_blend_op;

typedef struct sim_blend_equation {
   sim_blend_op op;
   sim_blend_factor src, dst;
} sim_blend_equation;

typedef struct sim_color_target {
   sim_target target;
   /* As a texture's: red, green, blue and alpha are these components of the format. A channel that
    * is ZERO or ONE is not stored, and blends as that. BGRX is {Z, Y, X, ONE}. One that names an
    * absent component is not stored either, and blends as (0, 0, 0, 1) does.
    */
   sim_swizzle swizzle[4];
   uint8_t write_mask; /* bit 0 is red */

   bool blend; /* integer formats ignore it */
   sim_blend_equation color, alpha;
   float constant[4];

   bool logic;          /* replaces blending; float and sRGB formats then only copy */
   uint8_t logic_table; /* bit 2 * source + destination is the result: copy is 0xc */
} sim_color_target;

/* Writes the live samples. Channels are floats, or integers for an integer format, which are
 * clamped to its range; a NULL channel is 0, or 1 for alpha. `second` is for dual-source blending,
 * and may be NULL.
 */
bool sim_write_color(const sim_color_target *state, const sim_fragments *fragments,
                     const uint32_t *const color[4], const uint32_t *const second[4]);

/* Writes the mean of each live pixel's samples, or sample 0 of an integer format. Both targets have
 * their components in the same order.
 */
bool sim_resolve_color(const sim_target *from, const sim_target *to,
                       const sim_fragments *fragments);
