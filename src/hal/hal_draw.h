/* Render passes, draws and occlusion queries. Conventions are Vulkan's: y points down, and clip
 * space has z from 0 to w.
 *
 * A caller hands every draw its whole state, and the stream works out what has changed. Inside a
 * pass it may also record barriers, word writes, timestamps and hal_cmd_clear_attachments.
 */
#pragma once

#include "hal/hal_image.h"

typedef struct hal_rect {
   int32_t x, y;
   uint32_t width, height;
} hal_rect;

/* Red first. A depth is f[0], and a stencil value u[0]. sRGB colours are given as linear ones. */
typedef union hal_clear_value {
   float f[4];
   uint32_t u[4];
   int32_t i[4];
} hal_clear_value;

typedef enum hal_load {
   HAL_LOAD_KEEP,
   HAL_LOAD_CLEAR,
   HAL_LOAD_UNDEFINED,
} hal_load;

/* Pixels outside the render area never change. */
typedef struct hal_attachment {
   hal_view view; /* view.format is UTIL_FORMAT_NONE if there is no attachment */
   hal_load load;
   bool discard; /* nothing needs the contents after the pass */
   hal_clear_value clear;
} hal_attachment;

enum {
   HAL_ATTACHMENT_DEPTH = SHADER_MAX_COLOR_TARGETS, /* the colours come first */
   HAL_ATTACHMENT_STENCIL,
   HAL_ATTACHMENT_COUNT,
};

/* Attachments may be larger than the area and the layers need. A depth and a stencil attachment are
 * the same level and layers of one image.
 */
typedef struct hal_pass {
   hal_attachment attachments[HAL_ATTACHMENT_COUNT];
   hal_rect area;
   uint32_t layers;    /* with a view mask, up to its highest view */
   uint32_t view_mask; /* if not 0, each draw and clear is repeated for these layers */
   uint32_t samples;   /* of every attachment; if there is none, the draws say */
} hal_pass;

void hal_cmd_begin_pass(hal_cmd *cmd, const hal_pass *pass);
void hal_cmd_end_pass(hal_cmd *cmd);

/* What these point to lasts, unchanged, as long as the stream is in use. */
typedef struct hal_program {
   const hal_shader *vertex;
   const hal_shader *fragment; /* or NULL */
   /* As compiled. It has the vertex attributes, the blending and the multisampling. */
   const shader_graphics_state *state;
} hal_program;

/* Numbered as in Vulkan, like the other enumerations here. */
typedef enum hal_topology {
   HAL_TOPOLOGY_POINTS,
   HAL_TOPOLOGY_LINES,
   HAL_TOPOLOGY_LINE_STRIP,
   HAL_TOPOLOGY_TRIANGLES,
   HAL_TOPOLOGY_TRIANGLE_STRIP,
   HAL_TOPOLOGY_TRIANGLE_FAN,
} hal_topology;

typedef enum hal_polygon_mode {
   HAL_POLYGON_FILL,
   HAL_POLYGON_LINE,
   HAL_POLYGON_POINT,
} hal_polygon_mode;

typedef struct hal_raster {
   uint8_t topology;       /* hal_topology */
   uint8_t polygon_mode;   /* hal_polygon_mode */
   bool primitive_restart; /* at an index of all ones */
   bool discard;           /* only the vertex shader runs */
   bool cull_front, cull_back;
   bool front_clockwise;
   bool last_vertex_provokes;
   bool depth_clamp, no_depth_clip;
   bool bresenham_lines; /* if not set, lines are drawn in the GPU's usual way */
   bool depth_bias;
   float bias_constant, bias_slope, bias_clamp;
   float line_width;
} hal_raster;

typedef enum hal_stencil_op {
   HAL_STENCIL_KEEP,
   HAL_STENCIL_ZERO,
   HAL_STENCIL_REPLACE,
   HAL_STENCIL_INCREMENT_CLAMP,
   HAL_STENCIL_DECREMENT_CLAMP,
   HAL_STENCIL_INVERT,
   HAL_STENCIL_INCREMENT_WRAP,
   HAL_STENCIL_DECREMENT_WRAP,
} hal_stencil_op;

#define HAL_COMPARE_ALWAYS (HAL_COMPARE_LESS | HAL_COMPARE_EQUAL | HAL_COMPARE_GREATER)

typedef struct hal_stencil_face {
   uint8_t fail, depth_fail, pass; /* hal_stencil_op */
   uint8_t compare;                /* hal_compare */
   uint8_t compare_mask, write_mask, reference;
} hal_stencil_face;

typedef struct hal_depth_stencil {
   bool depth_test, depth_write; /* nothing is written without the test */
   uint8_t depth_compare;        /* hal_compare */
   bool stencil_test, bounds_test;
   hal_stencil_face front, back;
   uint8_t reserved;
   float min_bound, max_bound;
} hal_depth_stencil;

/* The height may be negative, and the depths in either order. */
typedef struct hal_viewport {
   float x, y, width, height;
   float min_depth, max_depth;
} hal_viewport;

typedef struct hal_buffer_range {
   uint64_t address, size;
} hal_buffer_range;

/* Its parts have no padding, so that they can be compared as bytes. */
typedef struct hal_draw_state {
   hal_program program;
   hal_raster raster;
   hal_depth_stencil depth_stencil;
   hal_viewport viewport;
   hal_rect scissor;
   float blend_constants[4];
   uint64_t occlusion_counters; /* set by the stream: 0 if this draw's samples are not counted */
   hal_buffer_range vertex_buffers[SHADER_MAX_VERTEX_BUFFERS];
} hal_draw_state;

typedef struct hal_draw {
   hal_buffer_range indices;
   uint32_t index_size; /* 2 or 4; 0 for a draw without indices */

   uint32_t count, instances;
   uint32_t first_index;
   uint32_t first_vertex; /* added to each index, modulo 2^32 */
   uint32_t first_instance;

   /* If not zero, the five above come from Vulkan's indirect structures, `stride` bytes apart. */
   uint64_t indirect_address;
   uint32_t max_draws, stride;
   uint64_t count_address; /* if not zero, of a word that may lower max_draws */
} hal_draw;

/* The root's push constants, sets and dynamic buffers are the caller's. This fills in the rest. */
void hal_cmd_draw(hal_cmd *cmd, const hal_draw_state *state, shader_root *root,
                  const hal_draw *draw);

/* Sets how one colour target blends, and the fields of the state that follow from that. */
void hal_set_blend(shader_graphics_state *state, unsigned target, shader_blend blend);

/* An occlusion query takes this many bytes of HAL_HEAP_SIGNALS, aligned to 16 and zeroed before
 * its first use. Once it has ended, and so has the pass, its first eight bytes are the number of
 * samples that passed, and the next eight are the caller's. One may span several passes, but may
 * not begin twice in one; only one is active at a time.
 */
uint32_t hal_occlusion_query_size(const hal_gpu *gpu);
void hal_cmd_begin_occlusion(hal_cmd *cmd, uint64_t query);
void hal_cmd_end_occlusion(hal_cmd *cmd);
