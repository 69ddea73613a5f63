/* glGet: every value is found as doubles, and then converted to what was asked for. */
#include "gallium/frontends/gles/gles_buffer.h"
#include "gallium/frontends/gles/gles_debug.h"
#include "gallium/frontends/gles/gles_framebuffer.h"

typedef struct answer {
   unsigned count;
   bool normalized; /* as an integer, 1.0 is the largest */
   double values[4];
} answer;

typedef enum member_type {
   BOOLEAN,
   INTEGER,
   MASK,
   REAL,
   NORMALIZED,
} member_type;

typedef struct member {
   GLenum name;
   uint8_t type, count;
   uint16_t offset; /* in gles_state */
} member;

#define MEMBER(name, type, count, field)                                                           \
   {                                                                                               \
      name, type, count, offsetof(gles_state, field)                                               \
   }

static const member members[] = {
   MEMBER(GL_COLOR_WRITEMASK, BOOLEAN, 4, color_mask),
   MEMBER(GL_DEPTH_WRITEMASK, BOOLEAN, 1, depth_mask),
   MEMBER(GL_SAMPLE_COVERAGE_INVERT, BOOLEAN, 1, sample_coverage_invert),
   MEMBER(GL_VIEWPORT, INTEGER, 4, viewport),
   MEMBER(GL_SCISSOR_BOX, INTEGER, 4, scissor),
   MEMBER(GL_DEPTH_RANGE, NORMALIZED, 2, depth_range),
   MEMBER(GL_LINE_WIDTH, REAL, 1, line_width),
   MEMBER(GL_POLYGON_OFFSET_FACTOR, REAL, 1, polygon_offset_factor),
   MEMBER(GL_POLYGON_OFFSET_UNITS, REAL, 1, polygon_offset_units),
   MEMBER(GL_SAMPLE_COVERAGE_VALUE, REAL, 1, sample_coverage_value),
   MEMBER(GL_BLEND_COLOR, NORMALIZED, 4, blend_color),
   MEMBER(GL_COLOR_CLEAR_VALUE, NORMALIZED, 4, clear_color),
   MEMBER(GL_DEPTH_CLEAR_VALUE, NORMALIZED, 1, clear_depth),
   MEMBER(GL_STENCIL_CLEAR_VALUE, INTEGER, 1, clear_stencil),
   MEMBER(GL_CULL_FACE_MODE, INTEGER, 1, cull_mode),
   MEMBER(GL_FRONT_FACE, INTEGER, 1, front_face),
   MEMBER(GL_DEPTH_FUNC, INTEGER, 1, depth_func),
   MEMBER(GL_BLEND_SRC_RGB, INTEGER, 1, blend_src_rgb),
   MEMBER(GL_BLEND_DST_RGB, INTEGER, 1, blend_dst_rgb),
   MEMBER(GL_BLEND_SRC_ALPHA, INTEGER, 1, blend_src_alpha),
   MEMBER(GL_BLEND_DST_ALPHA, INTEGER, 1, blend_dst_alpha),
   MEMBER(GL_BLEND_EQUATION_RGB, INTEGER, 1, blend_equation_rgb),
   MEMBER(GL_BLEND_EQUATION_ALPHA, INTEGER, 1, blend_equation_alpha),
   MEMBER(GL_STENCIL_FUNC, INTEGER, 1, front.func),
   MEMBER(GL_STENCIL_FAIL, INTEGER, 1, front.fail),
   MEMBER(GL_STENCIL_PASS_DEPTH_FAIL, INTEGER, 1, front.depth_fail),
   MEMBER(GL_STENCIL_PASS_DEPTH_PASS, INTEGER, 1, front.pass),
   MEMBER(GL_STENCIL_REF, INTEGER, 1, front.reference),
   MEMBER(GL_STENCIL_VALUE_MASK, MASK, 1, front.value_mask),
   MEMBER(GL_STENCIL_WRITEMASK, MASK, 1, front.write_mask),
   MEMBER(GL_STENCIL_BACK_FUNC, INTEGER, 1, back.func),
   MEMBER(GL_STENCIL_BACK_FAIL, INTEGER, 1, back.fail),
   MEMBER(GL_STENCIL_BACK_PASS_DEPTH_FAIL, INTEGER, 1, back.depth_fail),
   MEMBER(GL_STENCIL_BACK_PASS_DEPTH_PASS, INTEGER, 1, back.pass),
   MEMBER(GL_STENCIL_BACK_REF, INTEGER, 1, back.reference),
   MEMBER(GL_STENCIL_BACK_VALUE_MASK, MASK, 1, back.value_mask),
   MEMBER(GL_STENCIL_BACK_WRITEMASK, MASK, 1, back.write_mask),
   MEMBER(GL_GENERATE_MIPMAP_HINT, INTEGER, 1, mipmap_hint),
   MEMBER(GL_FRAGMENT_SHADER_DERIVATIVE_HINT_OES, INTEGER, 1, derivative_hint),
   MEMBER(GL_PACK_ALIGNMENT, INTEGER, 1, pack_alignment),
   MEMBER(GL_UNPACK_ALIGNMENT, INTEGER, 1, unpack_alignment),
   MEMBER(GL_UNPACK_ROW_LENGTH_EXT, INTEGER, 1, unpack_row_length),
   MEMBER(GL_UNPACK_SKIP_ROWS_EXT, INTEGER, 1, unpack_skip_rows),
   MEMBER(GL_UNPACK_SKIP_PIXELS_EXT, INTEGER, 1, unpack_skip_pixels),
};

static double
read_member(const void *values, member_type type, unsigned index)
{
   switch (type) {
   case BOOLEAN: return ((const bool *)values)[index];
   case INTEGER: return ((const GLint *)values)[index];
   case MASK: return ((const GLuint *)values)[index];
   default: return ((const GLfloat *)values)[index];
   }
}

static bool
get_member(const gles_state *state, GLenum name, answer *a)
{
   for (const member *m = members; m < members + ARRAY_SIZE(members); m++) {
      if (m->name != name)
         continue;
      *a = (answer){m->count, m->type == NORMALIZED};
      for (unsigned i = 0; i < m->count; i++)
         a->values[i] = read_member((const char *)state + m->offset, m->type, i);
      return true;
   }
   return false;
}

static bool
one(answer *a, double value)
{
   *a = (answer){1, .values = {value}};
   return true;
}

static bool
two(answer *a, double first, double second)
{
   *a = (answer){2, .values = {first, second}};
   return true;
}

static bool
get_limit(const pipe_caps *caps, GLenum name, answer *a)
{
   switch (name) {
   case GL_MAX_TEXTURE_SIZE:
   case GL_MAX_CUBE_MAP_TEXTURE_SIZE:
   case GL_MAX_RENDERBUFFER_SIZE: return one(a, caps->max_texture_size);
   case GL_MAX_VIEWPORT_DIMS: return two(a, caps->max_texture_size, caps->max_texture_size);
   case GL_ALIASED_POINT_SIZE_RANGE: return two(a, 1, caps->max_point_size);
   case GL_ALIASED_LINE_WIDTH_RANGE: return two(a, 1, caps->max_line_width);
   case GL_SUBPIXEL_BITS: return one(a, caps->subpixel_bits);
   case GL_MAX_VERTEX_ATTRIBS: return one(a, GLES_MAX_ATTRIBUTES);
   case GL_MAX_VARYING_VECTORS: return one(a, GLSL_ES_MAX_VARYING_VECTORS);
   case GL_MAX_VERTEX_UNIFORM_VECTORS:
   case GL_MAX_FRAGMENT_UNIFORM_VECTORS: return one(a, GLSL_ES_MAX_UNIFORM_VECTORS);
   case GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS:
   case GL_MAX_TEXTURE_IMAGE_UNITS: return one(a, GLSL_ES_MAX_TEXTURES);
   case GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS: return one(a, GLES_MAX_TEXTURE_UNITS);
   /* Not OpenGL ES 2.0's, but Mesa answers, and piglit's runner counts on that. */
   case GL_MAX_CLIP_DISTANCES_EXT: return one(a, 0);
   case GL_SHADER_COMPILER: return one(a, true);
   case GL_NUM_COMPRESSED_TEXTURE_FORMATS:
   case GL_NUM_SHADER_BINARY_FORMATS: return one(a, 0);
   case GL_COMPRESSED_TEXTURE_FORMATS:
   case GL_SHADER_BINARY_FORMATS: *a = (answer){0}; return true;
   case GL_IMPLEMENTATION_COLOR_READ_FORMAT: return one(a, GL_RGBA);
   case GL_IMPLEMENTATION_COLOR_READ_TYPE: return one(a, GL_UNSIGNED_BYTE);
   default: return false;
   }
}

static bool
get_binding(const gles_context *gl, GLenum name, answer *a)
{
   const void *object;
   switch (name) {
   case GL_ACTIVE_TEXTURE: return one(a, GL_TEXTURE0 + gl->active_texture);
   case GL_TEXTURE_BINDING_2D: object = gl->textures[gl->active_texture][GLES_TEXTURE_2D]; break;
   case GL_TEXTURE_BINDING_CUBE_MAP:
      object = gl->textures[gl->active_texture][GLES_TEXTURE_CUBE];
      break;
   case GL_ARRAY_BUFFER_BINDING: object = gl->array_buffer; break;
   case GL_ELEMENT_ARRAY_BUFFER_BINDING: object = gl->vertex_array->element_buffer; break;
   case GL_VERTEX_ARRAY_BINDING_OES: object = gl->vertex_array; break;
   case GL_FRAMEBUFFER_BINDING: object = gl->framebuffer; break;
   case GL_RENDERBUFFER_BINDING: object = gl->renderbuffer; break;
   case GL_CURRENT_PROGRAM: object = gl->program; break;
   default: return false;
   }
   return one(a, gles_object_name(object));
}

static bool
get_from_target(const gles_context *gl, GLenum name, answer *a)
{
   gles_target target;
   gles_find_target(gl, gl->draw_drawable, &target);
   uint32_t samples = target.surfaces.samples;
   switch (name) {
   case GL_RED_BITS:
   case GL_GREEN_BITS:
   case GL_BLUE_BITS:
   case GL_ALPHA_BITS: return one(a, target.color_bits[name - GL_RED_BITS]);
   case GL_DEPTH_BITS: return one(a, target.depth_bits);
   case GL_STENCIL_BITS: return one(a, target.stencil_bits);
   case GL_SAMPLE_BUFFERS: return one(a, samples > 1);
   case GL_SAMPLES: return one(a, samples > 1 ? samples : 0);
   default: return false;
   }
}

static answer
get(gles_context *gl, GLenum name)
{
   answer a = {0};
   const bool *capability = gles_find_capability(gl, name);
   GLint integer;
   if (capability)
      one(&a, *capability);
   else if (gles_debug_get(gl->debug, name, &integer))
      one(&a, integer);
   else if (!get_binding(gl, name, &a) && !get_member(&gl->state, name, &a) &&
            !get_limit(&gl->screen->caps, name, &a) && !get_from_target(gl, name, &a))
      gles_bad_enum(gl, "the name of any state", name);
   return a;
}

void
gles_GetBooleanv(gles_context *gl, GLenum pname, GLboolean *data)
{
   answer a = get(gl, pname);
   for (unsigned i = 0; i < a.count; i++)
      data[i] = a.values[i] != 0;
}

void
gles_GetFloatv(gles_context *gl, GLenum pname, GLfloat *data)
{
   answer a = get(gl, pname);
   for (unsigned i = 0; i < a.count; i++)
      data[i] = (GLfloat)a.values[i];
}

void
gles_GetIntegerv(gles_context *gl, GLenum pname, GLint *data)
{
   answer a = get(gl, pname);
   for (unsigned i = 0; i < a.count; i++)
      data[i] = gles_round(a.normalized ? a.values[i] * INT32_MAX : a.values[i]);
}

const GLubyte *
gles_GetString(gles_context *gl, GLenum name)
{
   const char *string = NULL;
   switch (name) {
   case GL_VENDOR: string = "Tepui"; break;
   case GL_RENDERER: string = gl->screen->name; break;
   case GL_VERSION: string = "OpenGL ES 2.0 Tepui " TEPUI_VERSION; break;
   case GL_SHADING_LANGUAGE_VERSION: string = "OpenGL ES GLSL ES 1.00"; break;
   case GL_EXTENSIONS: string = gl->extensions; break;
   default: gles_bad_enum(gl, "the name of a string", name);
   }
   return (const GLubyte *)string;
}
