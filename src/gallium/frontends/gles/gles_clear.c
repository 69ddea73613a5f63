/* glClear. Gallium clears whole pixels, so what a mask leaves in part is cleared by a draw. */
#include "gallium/frontends/gles/gles_program.h"
#include "gallium/frontends/gles/gles_validate.h"

#define ALL_CHANNELS 0xf

static const char *const clear_sources[] = {
   [SHADER_STAGE_VERTEX] = "attribute vec4 corner; void main() { gl_Position = corner; }",
   [SHADER_STAGE_FRAGMENT] = "uniform highp vec4 color; void main() { gl_FragColor = color; }",
};

static void
build_clear_program(util_job *job, void *data)
{
   gles_context *gl = data;
   glsl_es_link_request request = {0};
   for (unsigned stage = 0; stage < ARRAY_SIZE(clear_sources); stage++) {
      const char *log;
      request.shaders[stage] = glsl_es_compile(job, stage, clear_sources[stage], &log);
      if (!request.shaders[stage])
         util_job_fail(job, UTIL_ERROR_INTERNAL, "%s", log);
   }
   glsl_es_program linked;
   glsl_es_link(job, &request, &linked);
   gl->clear_program = gles_create_pipe_program(gl->screen, job, &linked);
}

static void
draw_clear(gles_context *gl, const pipe_clear_info *clear, uint8_t color_mask, uint8_t stencil_mask)
{
   static const float corners[3][2] = {{-1, -1}, {3, -1}, {-1, 3}};
   if (!gl->clear_program && !gles_run_job(gl, build_clear_program, gl))
      return;

   const pipe_framebuffer_state *surfaces = &gl->target.surfaces;
   pipe_viewport_state viewport = {
      .width = (float)surfaces->width, .height = (float)surfaces->height, .scissor = clear->rect};
   pipe_stencil_face face = {PIPE_COMPARE_ALWAYS, .pass = PIPE_STENCIL_REPLACE,
                             .reference = clear->stencil, .write_mask = stencil_mask};
   pipe_depth_stencil_state stencil = {.stencil_test = stencil_mask, .front = face, .back = face};
   pipe_vertex_element element = {
      {.host = corners, .size = sizeof(corners)}, UTIL_FORMAT(32_32, FLOAT), sizeof(corners[0])};

   pipe_context *pipe = gl->pipe;
   pipe->set_viewport(pipe, &viewport);
   pipe->set_rasterizer(pipe, &(pipe_rasterizer_state){.line_width = 1});
   pipe->set_depth_stencil(pipe, &stencil);
   pipe->set_blend(pipe, &(pipe_blend_state){.write_mask = color_mask, .sample_mask = ~0u});
   pipe->set_program(pipe, gl->clear_program);
   pipe->set_constants(pipe, clear->color, sizeof(clear->color));
   pipe->set_textures(pipe, NULL, 0);
   pipe->set_vertex_elements(pipe, &element, 1);
   pipe->draw(pipe, &(pipe_draw_info){PIPE_TRIANGLES, ARRAY_SIZE(corners), 1});
   gl->dirty = GLES_DIRTY_ALL;
}

void
gles_Clear(gles_context *gl, GLbitfield mask)
{
   if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT)) {
      gles_error(gl, GL_INVALID_VALUE, "the mask 0x%x has unknown bits", mask);
      return;
   }
   if (!gles_validate_target(gl))
      return;

   const gles_state *s = &gl->state;
   pipe_clear_info clear = {.rect = gles_scissored_area(gl),
                            .depth = s->clear_depth,
                            .stencil = (uint8_t)s->clear_stencil};
   memcpy(clear.color, s->clear_color, sizeof(clear.color));
   if (!clear.rect.width)
      return;

   uint8_t color_mask = mask & GL_COLOR_BUFFER_BIT ? gles_color_write_mask(gl) : 0;
   bool has_stencil = (mask & GL_STENCIL_BUFFER_BIT) && gl->target.stencil_bits;
   uint8_t stencil_mask = has_stencil ? (uint8_t)s->front.write_mask : 0;
   if ((mask & GL_DEPTH_BUFFER_BIT) && gl->target.depth_bits && s->depth_mask)
      clear.aspects |= PIPE_ASPECT_DEPTH;
   if (color_mask == ALL_CHANNELS) {
      clear.aspects |= PIPE_ASPECT_COLOR;
      color_mask = 0;
   }
   if (stencil_mask == UINT8_MAX) {
      clear.aspects |= PIPE_ASPECT_STENCIL;
      stencil_mask = 0;
   }

   if (clear.aspects)
      gl->pipe->clear(gl->pipe, &clear);
   if (color_mask || stencil_mask)
      draw_clear(gl, &clear, color_mask, stencil_mask);
}
