#include "gallium/frontends/gles/gles_validate.h"

#include <math.h>

#include "gallium/frontends/gles/gles_framebuffer.h"
#include "gallium/frontends/gles/gles_program.h"

static int
find_enum(const GLenum *list, size_t count, GLenum value)
{
   for (size_t i = 0; i < count; i++) {
      if (list[i] == value)
         return (int)i;
   }
   return GLES_NO_SUCH;
}

int
gles_blend_factor(GLenum factor)
{
   static const GLenum factors[] = {
      [PIPE_FACTOR_ZERO] = GL_ZERO,
      [PIPE_FACTOR_ONE] = GL_ONE,
      [PIPE_FACTOR_SRC_COLOR] = GL_SRC_COLOR,
      [PIPE_FACTOR_INV_SRC_COLOR] = GL_ONE_MINUS_SRC_COLOR,
      [PIPE_FACTOR_DST_COLOR] = GL_DST_COLOR,
      [PIPE_FACTOR_INV_DST_COLOR] = GL_ONE_MINUS_DST_COLOR,
      [PIPE_FACTOR_SRC_ALPHA] = GL_SRC_ALPHA,
      [PIPE_FACTOR_INV_SRC_ALPHA] = GL_ONE_MINUS_SRC_ALPHA,
      [PIPE_FACTOR_DST_ALPHA] = GL_DST_ALPHA,
      [PIPE_FACTOR_INV_DST_ALPHA] = GL_ONE_MINUS_DST_ALPHA,
      [PIPE_FACTOR_CONSTANT_COLOR] = GL_CONSTANT_COLOR,
      [PIPE_FACTOR_INV_CONSTANT_COLOR] = GL_ONE_MINUS_CONSTANT_COLOR,
      [PIPE_FACTOR_CONSTANT_ALPHA] = GL_CONSTANT_ALPHA,
      [PIPE_FACTOR_INV_CONSTANT_ALPHA] = GL_ONE_MINUS_CONSTANT_ALPHA,
      [PIPE_FACTOR_SRC_ALPHA_SATURATE] = GL_SRC_ALPHA_SATURATE,
   };
   return find_enum(factors, ARRAY_SIZE(factors), factor);
}

int
gles_blend_op(GLenum equation)
{
   static const GLenum equations[] = {
      [PIPE_BLEND_ADD] = GL_FUNC_ADD,
      [PIPE_BLEND_SUBTRACT] = GL_FUNC_SUBTRACT,
      [PIPE_BLEND_REVERSE_SUBTRACT] = GL_FUNC_REVERSE_SUBTRACT,
      [PIPE_BLEND_MIN] = GL_MIN_EXT,
      [PIPE_BLEND_MAX] = GL_MAX_EXT,
   };
   return find_enum(equations, ARRAY_SIZE(equations), equation);
}

int
gles_stencil_op(GLenum op)
{
   static const GLenum ops[] = {
      [PIPE_STENCIL_KEEP] = GL_KEEP,
      [PIPE_STENCIL_ZERO] = GL_ZERO,
      [PIPE_STENCIL_REPLACE] = GL_REPLACE,
      [PIPE_STENCIL_INCREMENT] = GL_INCR,
      [PIPE_STENCIL_DECREMENT] = GL_DECR,
      [PIPE_STENCIL_INVERT] = GL_INVERT,
      [PIPE_STENCIL_INCREMENT_WRAP] = GL_INCR_WRAP,
      [PIPE_STENCIL_DECREMENT_WRAP] = GL_DECR_WRAP,
   };
   return find_enum(ops, ARRAY_SIZE(ops), op);
}

static pipe_compare
comparison(GLenum func)
{
   return (pipe_compare)(func - GL_NEVER);
}

pipe_rect
gles_clip_box(const GLint box[4], uint32_t width, uint32_t height)
{
   int64_t left = MAX2(box[0], 0), right = MIN2((int64_t)box[0] + box[2], width);
   int64_t bottom = MAX2(box[1], 0), top = MIN2((int64_t)box[1] + box[3], height);
   if (left >= right || bottom >= top)
      return (pipe_rect){0};
   return (pipe_rect){(uint32_t)left, (uint32_t)bottom, (uint32_t)(right - left),
                      (uint32_t)(top - bottom)};
}

pipe_rect
gles_scissored_area(const gles_context *gl)
{
   const pipe_framebuffer_state *surfaces = &gl->target.surfaces;
   if (gl->state.scissor_test)
      return gles_clip_box(gl->state.scissor, surfaces->width, surfaces->height);
   return (pipe_rect){0, 0, surfaces->width, surfaces->height};
}

/* Nothing reads a channel without bits, so it may as well be written. */
uint8_t
gles_color_write_mask(const gles_context *gl)
{
   uint8_t written = 0, hidden = 0;
   for (unsigned i = 0; i < 4; i++) {
      if (gl->target.color_bits[i])
         written |= gl->state.color_mask[i] << i;
      else
         hidden |= 1 << i;
   }
   return written ? written | hidden : 0;
}

static void
set_viewport(gles_context *gl)
{
   const GLint *box = gl->state.viewport;
   pipe_viewport_state viewport = {
      .x = (float)box[0],
      .y = (float)box[1],
      .width = (float)box[2],
      .height = (float)box[3],
      .min_depth = gl->state.depth_range[0],
      .max_depth = gl->state.depth_range[1],
      .scissor = gles_scissored_area(gl),
   };
   /* From further away than this, not even a wide point could reach the framebuffer. */
   float limit = 2.0f * (float)gl->screen->caps.max_texture_size;
   gl->covers_nothing = !viewport.scissor.width || !box[2] || !box[3] ||
                        fmaxf(fabsf(viewport.x), fabsf(viewport.y)) >= limit;
   if (!gl->covers_nothing)
      gl->pipe->set_viewport(gl->pipe, &viewport);
}

static void
set_rasterizer(gles_context *gl)
{
   const gles_state *s = &gl->state;
   float width = gl->target.surfaces.samples > 1 ? s->line_width : roundf(s->line_width);
   pipe_rasterizer_state rasterizer = {
      .cull_front = s->cull_face && s->cull_mode != GL_BACK,
      .cull_back = s->cull_face && s->cull_mode != GL_FRONT,
      .front_clockwise = s->front_face == GL_CCW, /* OpenGL looks with row 0 at the bottom */
      .depth_bias = s->polygon_offset_fill,
      .depth_bias_constant = s->polygon_offset_units,
      .depth_bias_slope = s->polygon_offset_factor,
      .line_width = fminf(fmaxf(width, 1), gl->screen->caps.max_line_width),
   };
   gl->pipe->set_rasterizer(gl->pipe, &rasterizer);
}

static pipe_stencil_face
stencil_face(const gles_stencil_face *face)
{
   return (pipe_stencil_face){
      .compare = comparison(face->func),
      .fail = gles_stencil_op(face->fail),
      .depth_fail = gles_stencil_op(face->depth_fail),
      .pass = gles_stencil_op(face->pass),
      .reference = (uint8_t)MIN2(MAX2(face->reference, 0), UINT8_MAX),
      .compare_mask = (uint8_t)face->value_mask,
      .write_mask = (uint8_t)face->write_mask,
   };
}

static void
set_depth_stencil(gles_context *gl)
{
   const gles_state *s = &gl->state;
   bool depth_test = s->depth_test && gl->target.depth_bits;
   pipe_depth_stencil_state state = {
      .depth_test = depth_test,
      .depth_write = depth_test && s->depth_mask,
      .stencil_test = s->stencil_test && gl->target.stencil_bits,
      .depth_compare = comparison(s->depth_func),
      .front = stencil_face(&s->front),
      .back = stencil_face(&s->back),
   };
   gl->pipe->set_depth_stencil(gl->pipe, &state);
}

/* Without alpha bits, the destination's alpha is 1 whatever its surface holds. */
static pipe_blend_factor
factor_for_target(const gles_context *gl, GLenum factor)
{
   if (gl->target.color_bits[3])
      return gles_blend_factor(factor);
   if (factor == GL_ONE_MINUS_DST_ALPHA || factor == GL_SRC_ALPHA_SATURATE)
      return PIPE_FACTOR_ZERO;
   return factor == GL_DST_ALPHA ? PIPE_FACTOR_ONE : gles_blend_factor(factor);
}

static uint32_t
coverage_mask(const gles_state *s, uint32_t samples)
{
   if (!s->sample_coverage || samples == 1)
      return ~0u;
   uint32_t mask = (uint32_t)util_mask((unsigned)roundf(s->sample_coverage_value * (float)samples));
   return s->sample_coverage_invert ? ~mask : mask;
}

static void
set_blend(gles_context *gl)
{
   const gles_state *s = &gl->state;
   uint32_t samples = gl->target.surfaces.samples;
   pipe_blend_state blend = {
      .enabled = s->blend,
      .alpha_to_coverage = s->sample_alpha_to_coverage && samples > 1,
      .write_mask = gles_color_write_mask(gl),
      .sample_mask = coverage_mask(s, samples),
   };
   if (s->blend) {
      blend.color = (pipe_blend_equation){gles_blend_op(s->blend_equation_rgb),
                                          factor_for_target(gl, s->blend_src_rgb),
                                          factor_for_target(gl, s->blend_dst_rgb)};
      blend.alpha = (pipe_blend_equation){gles_blend_op(s->blend_equation_alpha),
                                          factor_for_target(gl, s->blend_src_alpha),
                                          factor_for_target(gl, s->blend_dst_alpha)};
      memcpy(blend.constant, s->blend_color, sizeof(blend.constant));
   }
   gl->pipe->set_blend(gl->pipe, &blend);
}

static void
set_constants(gles_context *gl, const gles_executable *executable)
{
   if (executable->depth_range) {
      const GLfloat *range = gl->state.depth_range;
      memcpy(executable->depth_range, (float[]){range[0], range[1], range[1] - range[0]},
             3 * sizeof(float));
   }
   gl->pipe->set_constants(gl->pipe, executable->constants, executable->constant_size);
}

static bool
set_textures(gles_context *gl, const gles_executable *executable)
{
   if (!gles_samplers_agree(executable))
      return gles_error(gl, GL_INVALID_OPERATION, GLES_SAMPLERS_DISAGREE);

   pipe_texture_state textures[PIPE_MAX_TEXTURES];
   for (uint32_t i = 0; i < executable->num_textures; i++) {
      const gles_sampler_uniform *sampler = &executable->samplers[i];
      if (!gles_texture_prepare(gl, gl->textures[sampler->unit][sampler->target], &textures[i]))
         return false;
   }
   gl->pipe->set_textures(gl->pipe, textures, executable->num_textures);
   return true;
}

static void
notice_shared_changes(gles_context *gl)
{
   if (likely(gl->epoch == gl->shared->epoch))
      return;
   gl->epoch = gl->shared->epoch;
   gl->dirty |= GLES_DIRTY_FRAMEBUFFER | GLES_DIRTY_PROGRAM | GLES_DIRTY_CONSTANTS |
                GLES_DIRTY_TEXTURES | GLES_DIRTY_VERTICES;
}

static bool
same_surface(const pipe_surface *a, const pipe_surface *b)
{
   return a->resource == b->resource && a->level == b->level && a->layer == b->layer;
}

/* Setting a framebuffer may end a render pass, so it is done only for a real change. The old
 * surfaces can be compared because the pipe still holds them.
 */
static void
set_framebuffer(gles_context *gl)
{
   if (!gl->framebuffer && gl->draw_drawable)
      gl->draw_drawable->will_draw(gl->draw_drawable->owner);

   pipe_framebuffer_state old = gl->target.surfaces;
   const pipe_framebuffer_state *new = &gl->target.surfaces;
   gles_find_target(gl, gl->draw_drawable, &gl->target);
   if (new->width && (!same_surface(&old.colors[0], &new->colors[0]) ||
                      !same_surface(&old.depth_stencil, &new->depth_stencil)))
      gl->pipe->set_framebuffer(gl->pipe, new);
   gl->dirty &= ~GLES_DIRTY_FRAMEBUFFER;
   gl->dirty |=
      GLES_DIRTY_VIEWPORT | GLES_DIRTY_RASTERIZER | GLES_DIRTY_DEPTH_STENCIL | GLES_DIRTY_BLEND;
}

bool
gles_validate_target(gles_context *gl)
{
   notice_shared_changes(gl);
   if (gl->dirty & GLES_DIRTY_FRAMEBUFFER)
      set_framebuffer(gl);
   return gles_check_target(gl, &gl->target);
}

bool
gles_validate(gles_context *gl)
{
   if (!gles_validate_target(gl) || !gl->program)
      return false;
   if (!(gl->dirty & ~GLES_DIRTY_VERTICES))
      return !gl->covers_nothing;

   /* Completing a texture may move an image that is also attached. */
   const gles_executable *executable = gl->program->executable;
   if ((gl->dirty & GLES_DIRTY_TEXTURES) &&
       (!set_textures(gl, executable) || !gles_validate_target(gl)))
      return false;

   if (gl->dirty & GLES_DIRTY_PROGRAM)
      gl->pipe->set_program(gl->pipe, executable->program);
   if (gl->dirty & GLES_DIRTY_CONSTANTS)
      set_constants(gl, executable);
   if (gl->dirty & GLES_DIRTY_VIEWPORT)
      set_viewport(gl);
   if (gl->dirty & GLES_DIRTY_RASTERIZER)
      set_rasterizer(gl);
   if (gl->dirty & GLES_DIRTY_DEPTH_STENCIL)
      set_depth_stencil(gl);
   if (gl->dirty & GLES_DIRTY_BLEND)
      set_blend(gl);
   gl->dirty &= GLES_DIRTY_VERTICES;
   return !gl->covers_nothing;
}
