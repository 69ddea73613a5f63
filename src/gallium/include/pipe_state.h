/* Gallium's state objects: plain values that a driver copies when they are set.
 *
 * Row 0 of an image is where the viewport puts y = -1, and t = 0 samples it. That is OpenGL's
 * bottom row, so nothing is flipped until a window system shows an image.
 */
#pragma once

#include <stdatomic.h>

#include "util/format.h"

#define PIPE_MAX_VERTEX_ELEMENTS 16
#define PIPE_MAX_TEXTURES 32 /* for both stages together */
#define PIPE_MAX_COLOR_TARGETS 4
#define PIPE_MAX_CONSTANT_BYTES 32768

typedef struct pipe_screen pipe_screen;

/* ---- Resources ---- */

typedef enum pipe_target {
   PIPE_BUFFER,
   PIPE_TEXTURE_2D,
   PIPE_TEXTURE_CUBE, /* six layers: +X, -X, +Y, -Y, +Z, -Z */
} pipe_target;

typedef enum pipe_bind {
   PIPE_BIND_VERTEX = 1 << 0, /* a buffer of vertices or indices */
   PIPE_BIND_SAMPLED = 1 << 1,
   PIPE_BIND_FILTERED = 1 << 2, /* only asked of a format: it can be sampled linearly */
   PIPE_BIND_COLOR_TARGET = 1 << 3,
   PIPE_BIND_DEPTH_STENCIL = 1 << 4,
} pipe_bind;

typedef struct pipe_resource_info {
   pipe_target target;
   util_format format;     /* UTIL_FORMAT_NONE for a buffer */
   uint32_t width, height; /* a buffer's size is its width, which is not 0; its height is 1 */
   uint32_t levels, samples;
   uint32_t bind; /* pipe_bind; transfers and copies need none */
} pipe_resource_info;

/* The first member of the driver's own structure. Any context of the screen may use it. A context
 * holds its own references to what is set on it and to what its unfinished work uses.
 */
typedef struct pipe_resource {
   atomic_uint references;
   pipe_screen *screen;
   pipe_resource_info info;
} pipe_resource;

/* One level of one layer. With no resource, it is no surface. */
typedef struct pipe_surface {
   pipe_resource *resource;
   uint32_t level, layer;
} pipe_surface;

typedef struct pipe_rect {
   uint32_t x, y, width, height;
} pipe_rect;

/* ---- Programs ---- */

/* Two SPIR-V modules, with entry points named "main", to be compiled with compiler_stage.opengl
 * set. compiler.h says where such modules find their constants and textures.
 */
typedef struct pipe_program_info {
   const uint32_t *vertex, *fragment;
   size_t vertex_size, fragment_size; /* in bytes */
   uint32_t constant_size;            /* in bytes, for both stages together */
   uint32_t num_textures;
} pipe_program_info;

/* The first member of the driver's own structure, shared and counted as a resource is. */
typedef struct pipe_program {
   atomic_uint references;
   pipe_screen *screen;
} pipe_program;

/* ---- Fixed functions. The enumerations count in Vulkan's order. ---- */

typedef enum pipe_compare {
   PIPE_COMPARE_NEVER,
   PIPE_COMPARE_LESS,
   PIPE_COMPARE_EQUAL,
   PIPE_COMPARE_LESS_EQUAL,
   PIPE_COMPARE_GREATER,
   PIPE_COMPARE_NOT_EQUAL,
   PIPE_COMPARE_GREATER_EQUAL,
   PIPE_COMPARE_ALWAYS,
} pipe_compare;

typedef enum pipe_blend_factor {
   PIPE_FACTOR_ZERO,
   PIPE_FACTOR_ONE,
   PIPE_FACTOR_SRC_COLOR,
   PIPE_FACTOR_INV_SRC_COLOR,
   PIPE_FACTOR_DST_COLOR,
   PIPE_FACTOR_INV_DST_COLOR,
   PIPE_FACTOR_SRC_ALPHA,
   PIPE_FACTOR_INV_SRC_ALPHA,
   PIPE_FACTOR_DST_ALPHA,
   PIPE_FACTOR_INV_DST_ALPHA,
   PIPE_FACTOR_CONSTANT_COLOR,
   PIPE_FACTOR_INV_CONSTANT_COLOR,
   PIPE_FACTOR_CONSTANT_ALPHA,
   PIPE_FACTOR_INV_CONSTANT_ALPHA,
   PIPE_FACTOR_SRC_ALPHA_SATURATE,
} pipe_blend_factor;

typedef enum pipe_blend_op {
   PIPE_BLEND_ADD,
   PIPE_BLEND_SUBTRACT,
   PIPE_BLEND_REVERSE_SUBTRACT,
   PIPE_BLEND_MIN,
   PIPE_BLEND_MAX,
} pipe_blend_op;

typedef struct pipe_blend_equation {
   pipe_blend_op op;
   pipe_blend_factor src, dst;
} pipe_blend_equation;

/* For every colour target. */
typedef struct pipe_blend_state {
   bool enabled;
   bool alpha_to_coverage;
   uint8_t write_mask; /* red is bit 0 */
   pipe_blend_equation color, alpha;
   float constant[4];
   uint32_t sample_mask;
} pipe_blend_state;

typedef enum pipe_stencil_op {
   PIPE_STENCIL_KEEP,
   PIPE_STENCIL_ZERO,
   PIPE_STENCIL_REPLACE,
   PIPE_STENCIL_INCREMENT,
   PIPE_STENCIL_DECREMENT,
   PIPE_STENCIL_INVERT,
   PIPE_STENCIL_INCREMENT_WRAP,
   PIPE_STENCIL_DECREMENT_WRAP,
} pipe_stencil_op;

typedef struct pipe_stencil_face {
   pipe_compare compare;
   pipe_stencil_op fail, depth_fail, pass;
   uint8_t reference, compare_mask, write_mask;
} pipe_stencil_face;

/* A test is on only if the framebuffer has its aspect, and depth_write only with depth_test. */
typedef struct pipe_depth_stencil_state {
   bool depth_test, depth_write, stencil_test;
   pipe_compare depth_compare;
   pipe_stencil_face front, back;
} pipe_depth_stencil_state;

typedef struct pipe_rasterizer_state {
   bool cull_front, cull_back;
   bool front_clockwise; /* as seen with row 0 at the top, which is how Vulkan means it */
   bool depth_bias;
   float depth_bias_constant, depth_bias_slope;
   float line_width; /* within the screen's limit */
} pipe_rasterizer_state;

typedef struct pipe_viewport_state {
   float x, y, width, height; /* neither size is 0 */
   float min_depth, max_depth;
   pipe_rect scissor; /* always on, not empty, and inside the framebuffer */
} pipe_viewport_state;

/* Every surface is at least as large as the framebuffer, and has its number of samples. */
typedef struct pipe_framebuffer_state {
   uint32_t width, height, samples;
   pipe_surface colors[PIPE_MAX_COLOR_TARGETS];
   pipe_surface depth_stencil;
} pipe_framebuffer_state;

/* ---- Textures ---- */

typedef enum pipe_swizzle {
   PIPE_SWIZZLE_R,
   PIPE_SWIZZLE_G,
   PIPE_SWIZZLE_B,
   PIPE_SWIZZLE_A,
   PIPE_SWIZZLE_ZERO,
   PIPE_SWIZZLE_ONE,
} pipe_swizzle;

/* Of a depth and stencil format, it shows the depth, in red. */
typedef struct pipe_sampler_view {
   pipe_resource *resource;
   uint32_t first_level, num_levels;
   uint8_t swizzle[4]; /* pipe_swizzle */
} pipe_sampler_view;

typedef enum pipe_wrap {
   PIPE_WRAP_REPEAT,
   PIPE_WRAP_MIRROR,
   PIPE_WRAP_EDGE,
} pipe_wrap;

/* The level of detail is limited only by the view's levels. */
typedef struct pipe_sampler_state {
   bool linear_magnify, linear_minify, linear_mip;
   bool separate_faces; /* a cube's faces obey `wrap`, and are not filtered into each other */
   pipe_wrap wrap[2];
} pipe_sampler_state;

typedef struct pipe_texture_state {
   pipe_sampler_view view;
   pipe_sampler_state sampler;
} pipe_texture_state;

/* ---- Vertices ---- */

/* Part of a buffer; or, with no resource, host memory that the driver copies before it returns. */
typedef struct pipe_buffer_range {
   pipe_resource *resource;
   const void *host;
   uint32_t offset; /* 0 for host memory */
   uint32_t size;   /* may be 0; reading beyond it does no harm */
} pipe_buffer_range;

/* The range's offset and the stride are multiples of the size of a channel. */
typedef struct pipe_vertex_element {
   pipe_buffer_range data;
   util_format format; /* UTIL_FORMAT_NONE if the program does not read this location */
   uint32_t stride;    /* 0 gives every vertex the same value */
   bool per_instance;
} pipe_vertex_element;

typedef enum pipe_primitive {
   PIPE_POINTS,
   PIPE_LINES,
   PIPE_LINE_STRIP,
   PIPE_TRIANGLES,
   PIPE_TRIANGLE_STRIP,
   PIPE_TRIANGLE_FAN,
} pipe_primitive;

typedef struct pipe_draw_info {
   pipe_primitive primitive;
   uint32_t count, instances; /* neither is 0 */
   int32_t first_vertex;      /* with indices, it is added to each */
   uint32_t index_size;       /* 2 or 4, or 0 for no indices; no index restarts a primitive */
   pipe_buffer_range indices; /* aligned, and large enough for `count` */
} pipe_draw_info;
