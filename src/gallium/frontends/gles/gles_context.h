/* The state of a context, and what every command needs.
 *
 * A command runs with the lock of its share group held. It checks its arguments, records the state
 * and sets dirty bits; gles_validate turns that into Gallium's state when something is drawn.
 */
#pragma once

#include "compiler/glsl/glsl_es_interface.h"
#include "gallium/frontends/gles/gles_object.h"
#include "util/job.h"

#define GLES_MAX_ATTRIBUTES GLSL_ES_MAX_ATTRIBUTES
#define GLES_MAX_TEXTURE_UNITS (2 * GLSL_ES_MAX_TEXTURES)

static_assert(GLES_MAX_ATTRIBUTES <= PIPE_MAX_VERTEX_ELEMENTS, "each attribute is an element");
static_assert(GLES_MAX_TEXTURE_UNITS <= PIPE_MAX_TEXTURES, "each sampler is a texture");
static_assert(2 * 16 * GLSL_ES_MAX_UNIFORM_VECTORS <= PIPE_MAX_CONSTANT_BYTES, "of both stages");

typedef struct gles_buffer gles_buffer;
typedef struct gles_debug gles_debug;
typedef struct gles_framebuffer gles_framebuffer;
typedef struct gles_program gles_program;
typedef struct gles_renderbuffer gles_renderbuffer;
typedef struct gles_texture gles_texture;
typedef struct gles_vertex_array gles_vertex_array;

typedef struct gles_share_group {
   pthread_mutex_t lock; /* recursive, since a debug callback may call us */
   uint32_t num_contexts;
   /* Rises when an object changes in a way that matters to any context that has it bound. */
   uint64_t epoch;
   gles_names buffers, textures, renderbuffers;
   gles_names programs; /* and shaders */
   util_job_pool jobs;
} gles_share_group;

typedef enum gles_dirty {
   GLES_DIRTY_FRAMEBUFFER = 1 << 0,
   GLES_DIRTY_VIEWPORT = 1 << 1,
   GLES_DIRTY_RASTERIZER = 1 << 2,
   GLES_DIRTY_DEPTH_STENCIL = 1 << 3,
   GLES_DIRTY_BLEND = 1 << 4,
   GLES_DIRTY_PROGRAM = 1 << 5,
   GLES_DIRTY_CONSTANTS = 1 << 6,
   GLES_DIRTY_TEXTURES = 1 << 7,
   GLES_DIRTY_VERTICES = 1 << 8,
   GLES_DIRTY_ALL = (1 << 9) - 1,
} gles_dirty;

typedef enum gles_texture_target {
   GLES_TEXTURE_2D,
   GLES_TEXTURE_CUBE,
   GLES_TEXTURE_TARGETS,
} gles_texture_target;

typedef struct gles_stencil_face {
   GLenum func, fail, depth_fail, pass;
   GLint reference;
   GLuint value_mask, write_mask;
} gles_stencil_face;

/* What the application set, as it will read it back. */
typedef struct gles_state {
   bool blend, cull_face, depth_test, dither, polygon_offset_fill, scissor_test, stencil_test;
   bool sample_alpha_to_coverage, sample_coverage, debug_output, debug_output_synchronous;
   bool color_mask[4], depth_mask, sample_coverage_invert;
   GLint viewport[4], scissor[4];
   GLfloat depth_range[2], line_width, polygon_offset_factor, polygon_offset_units;
   GLfloat sample_coverage_value, blend_color[4], clear_color[4], clear_depth;
   GLint clear_stencil;
   GLenum cull_mode, front_face, depth_func;
   GLenum blend_src_rgb, blend_dst_rgb, blend_src_alpha, blend_dst_alpha;
   GLenum blend_equation_rgb, blend_equation_alpha;
   gles_stencil_face front, back;
   GLenum mipmap_hint, derivative_hint;
   GLint pack_alignment, unpack_alignment, unpack_row_length, unpack_skip_rows, unpack_skip_pixels;
} gles_state;

/* A framebuffer or a drawable, as drawing and reading see it. */
typedef struct gles_target {
   GLenum status;
   pipe_framebuffer_state surfaces; /* all zeros unless it is complete */
   uint8_t color_bits[4], depth_bits, stencil_bits;
} gles_target;

/* Host memory that is kept from one command to the next. */
typedef struct gles_scratch {
   void *data;
   size_t size;
} gles_scratch;

struct gles_context {
   pipe_screen *screen;
   pipe_context *pipe;
   gles_share_group *shared;
   const char *command; /* that is running */
   GLenum error;
   gles_debug *debug;
   const char *extensions;

   uint32_t dirty; /* gles_dirty */
   uint64_t epoch; /* of the share group, when the dirty bits last took it into account */
   gles_state state;

   const gles_drawable *draw_drawable, *read_drawable;
   bool has_had_drawable;
   gles_names framebuffers, vertex_arrays;
   gles_framebuffer *framebuffer; /* NULL for the drawable */
   gles_renderbuffer *renderbuffer;
   gles_buffer *array_buffer;
   gles_vertex_array *vertex_array, *default_vertex_array;
   GLfloat current_attributes[GLES_MAX_ATTRIBUTES][4];
   gles_program *program;
   uint32_t active_texture;
   gles_texture *textures[GLES_MAX_TEXTURE_UNITS][GLES_TEXTURE_TARGETS];
   gles_texture *default_textures[GLES_TEXTURE_TARGETS];

   /* What gles_validate found. */
   gles_target target;
   bool covers_nothing;

   /* Each is made when it is first needed. */
   pipe_resource *black_textures[GLES_TEXTURE_TARGETS];
   gles_scratch attribute_scratch[GLES_MAX_ATTRIBUTES], index_scratch;
};

extern _Thread_local gles_context *gles_current;

/* Turns the pipe's error into OpenGL's, and clears it. */
void gles_report_pipe_error(gles_context *gl);

static inline gles_context *
gles_enter(const char *command)
{
   gles_context *gl = gles_current;
   if (likely(gl)) {
      pthread_mutex_lock(&gl->shared->lock);
      gl->command = command;
   }
   return gl;
}

static inline void
gles_leave(gles_context *gl)
{
   if (unlikely(gl->pipe->error.kind))
      gles_report_pipe_error(gl);
   pthread_mutex_unlock(&gl->shared->lock);
}

static inline void
gles_shared_object_changed(gles_context *gl)
{
   gl->shared->epoch++;
}

/* These record an error and send its message to the debug output. They return false. */
bool gles_error(gles_context *gl, GLenum error, const char *format, ...) PRINTFLIKE(3, 4);
bool gles_bad_enum(gles_context *gl, const char *what, GLenum value);

/* These report what goes wrong. */
bool gles_check_not_negative(gles_context *gl, const char *what, int64_t value);
void *gles_calloc(gles_context *gl, size_t count, size_t size);
/* What the scratch held is lost. */
void *gles_scratch_reserve(gles_context *gl, gles_scratch *scratch, uint64_t size);
pipe_resource *gles_resource_create(gles_context *gl, const pipe_resource_info *info);

/* Returns a string as glGet*InfoLog and their like do. `string` and `length` may be NULL. */
void gles_copy_string(const char *string, GLsizei size, GLsizei *length, GLchar *out);

/* To the nearest integer that exists; a NaN gives 0. */
GLint gles_round(double value);

/* The flag that glEnable sets, or NULL. */
bool *gles_find_capability(gles_context *gl, GLenum capability);
void gles_state_init(gles_state *state);
