/* Commands that set fixed-function state. */
#include <math.h>

#include "gallium/frontends/gles/gles_validate.h"

#define FIXED_FUNCTIONS                                                                            \
   (GLES_DIRTY_VIEWPORT | GLES_DIRTY_RASTERIZER | GLES_DIRTY_DEPTH_STENCIL | GLES_DIRTY_BLEND)

void
gles_state_init(gles_state *state)
{
   const gles_stencil_face stencil = {GL_ALWAYS, GL_KEEP, GL_KEEP, GL_KEEP, 0, ~0u, ~0u};
   *state = (gles_state){
      .dither = true,
      .color_mask = {true, true, true, true},
      .depth_mask = true,
      .depth_range = {0, 1},
      .line_width = 1,
      .sample_coverage_value = 1,
      .clear_depth = 1,
      .cull_mode = GL_BACK,
      .front_face = GL_CCW,
      .depth_func = GL_LESS,
      .blend_src_rgb = GL_ONE,
      .blend_src_alpha = GL_ONE,
      .blend_dst_rgb = GL_ZERO,
      .blend_dst_alpha = GL_ZERO,
      .blend_equation_rgb = GL_FUNC_ADD,
      .blend_equation_alpha = GL_FUNC_ADD,
      .front = stencil,
      .back = stencil,
      .mipmap_hint = GL_DONT_CARE,
      .derivative_hint = GL_DONT_CARE,
      .pack_alignment = 4,
      .unpack_alignment = 4,
   };
}

static float
saturate(float value)
{
   return fminf(fmaxf(value, 0), 1);
}

bool *
gles_find_capability(gles_context *gl, GLenum capability)
{
   switch (capability) {
   case GL_BLEND: return &gl->state.blend;
   case GL_CULL_FACE: return &gl->state.cull_face;
   case GL_DEPTH_TEST: return &gl->state.depth_test;
   case GL_DITHER: return &gl->state.dither;
   case GL_POLYGON_OFFSET_FILL: return &gl->state.polygon_offset_fill;
   case GL_SAMPLE_ALPHA_TO_COVERAGE: return &gl->state.sample_alpha_to_coverage;
   case GL_SAMPLE_COVERAGE: return &gl->state.sample_coverage;
   case GL_SCISSOR_TEST: return &gl->state.scissor_test;
   case GL_STENCIL_TEST: return &gl->state.stencil_test;
   case GL_DEBUG_OUTPUT_KHR: return &gl->state.debug_output;
   case GL_DEBUG_OUTPUT_SYNCHRONOUS_KHR: return &gl->state.debug_output_synchronous;
   default: return NULL;
   }
}

static void
set_capability(gles_context *gl, GLenum capability, bool enabled)
{
   bool *flag = gles_find_capability(gl, capability);
   if (!flag) {
      gles_bad_enum(gl, "a capability", capability);
   } else if (*flag != enabled) {
      *flag = enabled;
      gl->dirty |= FIXED_FUNCTIONS;
   }
}

void
gles_Enable(gles_context *gl, GLenum cap)
{
   set_capability(gl, cap, true);
}

void
gles_Disable(gles_context *gl, GLenum cap)
{
   set_capability(gl, cap, false);
}

GLboolean
gles_IsEnabled(gles_context *gl, GLenum cap)
{
   const bool *flag = gles_find_capability(gl, cap);
   return flag ? *flag : gles_bad_enum(gl, "a capability", cap);
}

void
gles_Hint(gles_context *gl, GLenum target, GLenum mode)
{
   if (mode != GL_FASTEST && mode != GL_NICEST && mode != GL_DONT_CARE)
      gles_bad_enum(gl, "a hint", mode);
   else if (target == GL_GENERATE_MIPMAP_HINT)
      gl->state.mipmap_hint = mode;
   else if (target == GL_FRAGMENT_SHADER_DERIVATIVE_HINT_OES)
      gl->state.derivative_hint = mode;
   else
      gles_bad_enum(gl, "the target of a hint", target);
}

void
gles_PixelStorei(gles_context *gl, GLenum pname, GLint param)
{
   GLint *value;
   switch (pname) {
   case GL_PACK_ALIGNMENT: value = &gl->state.pack_alignment; break;
   case GL_UNPACK_ALIGNMENT: value = &gl->state.unpack_alignment; break;
   case GL_UNPACK_ROW_LENGTH_EXT: value = &gl->state.unpack_row_length; break;
   case GL_UNPACK_SKIP_ROWS_EXT: value = &gl->state.unpack_skip_rows; break;
   case GL_UNPACK_SKIP_PIXELS_EXT: value = &gl->state.unpack_skip_pixels; break;
   default: gles_bad_enum(gl, "a pixel storage parameter", pname); return;
   }
   bool is_alignment = pname == GL_PACK_ALIGNMENT || pname == GL_UNPACK_ALIGNMENT;
   if (is_alignment && param != 1 && param != 2 && param != 4 && param != 8)
      gles_error(gl, GL_INVALID_VALUE, "an alignment of %d is not 1, 2, 4 or 8", param);
   else if (gles_check_not_negative(gl, "the value", param))
      *value = param;
}

/* ---- Rasterisation ---- */

static void
set_box(gles_context *gl, GLint box[4], GLint x, GLint y, GLsizei width, GLsizei height)
{
   if (!gles_check_not_negative(gl, "the size", MIN2(width, height)))
      return;
   memcpy(box, (GLint[]){x, y, width, height}, 4 * sizeof(GLint));
   gl->dirty |= GLES_DIRTY_VIEWPORT;
}

void
gles_Viewport(gles_context *gl, GLint x, GLint y, GLsizei width, GLsizei height)
{
   GLsizei limit = (GLsizei)gl->screen->caps.max_texture_size;
   set_box(gl, gl->state.viewport, x, y, MIN2(width, limit), MIN2(height, limit));
}

void
gles_Scissor(gles_context *gl, GLint x, GLint y, GLsizei width, GLsizei height)
{
   set_box(gl, gl->state.scissor, x, y, width, height);
}

void
gles_DepthRangef(gles_context *gl, GLfloat n, GLfloat f)
{
   gl->state.depth_range[0] = saturate(n);
   gl->state.depth_range[1] = saturate(f);
   gl->dirty |= GLES_DIRTY_VIEWPORT | GLES_DIRTY_CONSTANTS;
}

static bool
check_face(gles_context *gl, GLenum face)
{
   return face == GL_FRONT || face == GL_BACK || face == GL_FRONT_AND_BACK ||
          gles_bad_enum(gl, "a face", face);
}

void
gles_CullFace(gles_context *gl, GLenum mode)
{
   if (check_face(gl, mode))
      gl->state.cull_mode = mode;
   gl->dirty |= GLES_DIRTY_RASTERIZER;
}

void
gles_FrontFace(gles_context *gl, GLenum mode)
{
   if (mode == GL_CW || mode == GL_CCW)
      gl->state.front_face = mode;
   else
      gles_bad_enum(gl, "a winding", mode);
   gl->dirty |= GLES_DIRTY_RASTERIZER;
}

void
gles_LineWidth(gles_context *gl, GLfloat width)
{
   if (width > 0)
      gl->state.line_width = width;
   else
      gles_error(gl, GL_INVALID_VALUE, "the width is not positive");
   gl->dirty |= GLES_DIRTY_RASTERIZER;
}

void
gles_PolygonOffset(gles_context *gl, GLfloat factor, GLfloat units)
{
   gl->state.polygon_offset_factor = factor;
   gl->state.polygon_offset_units = units;
   gl->dirty |= GLES_DIRTY_RASTERIZER;
}

void
gles_SampleCoverage(gles_context *gl, GLfloat value, GLboolean invert)
{
   gl->state.sample_coverage_value = saturate(value);
   gl->state.sample_coverage_invert = invert;
   gl->dirty |= GLES_DIRTY_BLEND;
}

/* ---- Depth and stencil ---- */

static bool
check_comparison(gles_context *gl, GLenum func)
{
   return (func >= GL_NEVER && func <= GL_ALWAYS) || gles_bad_enum(gl, "a comparison", func);
}

void
gles_DepthFunc(gles_context *gl, GLenum func)
{
   if (check_comparison(gl, func))
      gl->state.depth_func = func;
   gl->dirty |= GLES_DIRTY_DEPTH_STENCIL;
}

void
gles_DepthMask(gles_context *gl, GLboolean flag)
{
   gl->state.depth_mask = flag;
   gl->dirty |= GLES_DIRTY_DEPTH_STENCIL;
}

/* Returns how many faces there are to change. */
static unsigned
choose_faces(gles_context *gl, GLenum face, gles_stencil_face *faces[2])
{
   gl->dirty |= GLES_DIRTY_DEPTH_STENCIL;
   faces[0] = face == GL_BACK ? &gl->state.back : &gl->state.front;
   faces[1] = &gl->state.back;
   return !check_face(gl, face) ? 0 : face == GL_FRONT_AND_BACK ? 2 : 1;
}

void
gles_StencilFuncSeparate(gles_context *gl, GLenum face, GLenum func, GLint ref, GLuint mask)
{
   gles_stencil_face *faces[2];
   for (unsigned i = check_comparison(gl, func) ? choose_faces(gl, face, faces) : 0; i-- > 0;) {
      faces[i]->func = func;
      faces[i]->reference = ref;
      faces[i]->value_mask = mask;
   }
}

void
gles_StencilFunc(gles_context *gl, GLenum func, GLint ref, GLuint mask)
{
   gles_StencilFuncSeparate(gl, GL_FRONT_AND_BACK, func, ref, mask);
}

static bool
check_stencil_op(gles_context *gl, GLenum op)
{
   return gles_stencil_op(op) != GLES_NO_SUCH || gles_bad_enum(gl, "a stencil operation", op);
}

void
gles_StencilOpSeparate(gles_context *gl, GLenum face, GLenum sfail, GLenum dpfail, GLenum dppass)
{
   if (!check_stencil_op(gl, sfail) || !check_stencil_op(gl, dpfail) ||
       !check_stencil_op(gl, dppass))
      return;
   gles_stencil_face *faces[2];
   for (unsigned i = choose_faces(gl, face, faces); i-- > 0;) {
      faces[i]->fail = sfail;
      faces[i]->depth_fail = dpfail;
      faces[i]->pass = dppass;
   }
}

void
gles_StencilOp(gles_context *gl, GLenum fail, GLenum zfail, GLenum zpass)
{
   gles_StencilOpSeparate(gl, GL_FRONT_AND_BACK, fail, zfail, zpass);
}

void
gles_StencilMaskSeparate(gles_context *gl, GLenum face, GLuint mask)
{
   gles_stencil_face *faces[2];
   for (unsigned i = choose_faces(gl, face, faces); i-- > 0;)
      faces[i]->write_mask = mask;
}

void
gles_StencilMask(gles_context *gl, GLuint mask)
{
   gles_StencilMaskSeparate(gl, GL_FRONT_AND_BACK, mask);
}

/* ---- Blending ---- */

static void
set_color(GLfloat color[4], GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
   color[0] = saturate(red);
   color[1] = saturate(green);
   color[2] = saturate(blue);
   color[3] = saturate(alpha);
}

void
gles_BlendColor(gles_context *gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
   set_color(gl->state.blend_color, red, green, blue, alpha);
   gl->dirty |= GLES_DIRTY_BLEND;
}

static bool
check_equation(gles_context *gl, GLenum mode)
{
   return gles_blend_op(mode) != GLES_NO_SUCH || gles_bad_enum(gl, "a blend equation", mode);
}

void
gles_BlendEquationSeparate(gles_context *gl, GLenum modeRGB, GLenum modeAlpha)
{
   if (!check_equation(gl, modeRGB) || !check_equation(gl, modeAlpha))
      return;
   gl->state.blend_equation_rgb = modeRGB;
   gl->state.blend_equation_alpha = modeAlpha;
   gl->dirty |= GLES_DIRTY_BLEND;
}

void
gles_BlendEquation(gles_context *gl, GLenum mode)
{
   gles_BlendEquationSeparate(gl, mode, mode);
}

static bool
check_factors(gles_context *gl, GLenum source, GLenum destination)
{
   if (gles_blend_factor(source) == GLES_NO_SUCH)
      return gles_bad_enum(gl, "a source factor", source);
   if (gles_blend_factor(destination) == GLES_NO_SUCH || destination == GL_SRC_ALPHA_SATURATE)
      return gles_bad_enum(gl, "a destination factor", destination);
   return true;
}

void
gles_BlendFuncSeparate(gles_context *gl, GLenum sfactorRGB, GLenum dfactorRGB, GLenum sfactorAlpha,
                       GLenum dfactorAlpha)
{
   if (!check_factors(gl, sfactorRGB, dfactorRGB) || !check_factors(gl, sfactorAlpha, dfactorAlpha))
      return;
   gl->state.blend_src_rgb = sfactorRGB;
   gl->state.blend_dst_rgb = dfactorRGB;
   gl->state.blend_src_alpha = sfactorAlpha;
   gl->state.blend_dst_alpha = dfactorAlpha;
   gl->dirty |= GLES_DIRTY_BLEND;
}

void
gles_BlendFunc(gles_context *gl, GLenum sfactor, GLenum dfactor)
{
   gles_BlendFuncSeparate(gl, sfactor, dfactor, sfactor, dfactor);
}

void
gles_ColorMask(gles_context *gl, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha)
{
   memcpy(gl->state.color_mask, (bool[]){red, green, blue, alpha}, sizeof(gl->state.color_mask));
   gl->dirty |= GLES_DIRTY_BLEND;
}

/* ---- Clear values ---- */

void
gles_ClearColor(gles_context *gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
   set_color(gl->state.clear_color, red, green, blue, alpha);
}

void
gles_ClearDepthf(gles_context *gl, GLfloat d)
{
   gl->state.clear_depth = saturate(d);
}

void
gles_ClearStencil(gles_context *gl, GLint s)
{
   gl->state.clear_stencil = s;
}
