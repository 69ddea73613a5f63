/* glClear. */
#include "gallium/frontends/gles/gles_validate.h"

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
   bool clears_stencil = (mask & GL_STENCIL_BUFFER_BIT) && gl->target.stencil_bits;
   pipe_clear_info clear = {
      .rect = gles_scissored_area(gl),
      .color_mask = mask & GL_COLOR_BUFFER_BIT ? gles_color_write_mask(gl) : 0,
      .stencil_mask = clears_stencil ? (uint8_t)s->front.write_mask : 0,
      .clears_depth = (mask & GL_DEPTH_BUFFER_BIT) && gl->target.depth_bits && s->depth_mask,
      .depth = s->clear_depth,
      .stencil = (uint8_t)s->clear_stencil,
   };
   memcpy(clear.color, s->clear_color, sizeof(clear.color));
   if (clear.rect.width && (clear.color_mask || clear.stencil_mask || clear.clears_depth))
      gl->pipe->clear(gl->pipe, &clear);
}
