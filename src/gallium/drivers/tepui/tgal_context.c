/* Contexts, and the state that is set on them. */
#include <stdlib.h>

#include "gallium/drivers/tepui/tgal_private.h"

static_assert((int)PIPE_COMPARE_GREATER_EQUAL == (HAL_COMPARE_GREATER | HAL_COMPARE_EQUAL) &&
                 (int)PIPE_STENCIL_DECREMENT_WRAP == HAL_STENCIL_DECREMENT_WRAP,
              "these need no conversion");

static void
set_viewport(pipe_context *pipe, const pipe_viewport_state *from)
{
   hal_draw_state *state = &((tgal_context *)pipe)->state;
   state->viewport =
      (hal_viewport){from->x, from->y, from->width, from->height, from->min_depth, from->max_depth};
   state->scissor = (hal_rect){(int32_t)from->scissor.x, (int32_t)from->scissor.y,
                               from->scissor.width, from->scissor.height};
}

static void
set_rasterizer(pipe_context *pipe, const pipe_rasterizer_state *from)
{
   hal_raster *raster = &((tgal_context *)pipe)->state.raster;
   raster->cull_front = from->cull_front;
   raster->cull_back = from->cull_back;
   raster->front_clockwise = from->front_clockwise;
   raster->depth_bias = from->depth_bias;
   /* OpenGL's unit must always change the stored depth. The GPU's may be lost in rounding. */
   raster->bias_constant = 2 * from->depth_bias_constant;
   raster->bias_slope = from->depth_bias_slope;
   raster->line_width = from->line_width;
}

static hal_stencil_face
convert_face(const pipe_stencil_face *face)
{
   return (hal_stencil_face){
      .fail = (uint8_t)face->fail,
      .depth_fail = (uint8_t)face->depth_fail,
      .pass = (uint8_t)face->pass,
      .compare = (uint8_t)face->compare,
      .compare_mask = face->compare_mask,
      .write_mask = face->write_mask,
      .reference = face->reference,
   };
}

static void
set_depth_stencil(pipe_context *pipe, const pipe_depth_stencil_state *from)
{
   ((tgal_context *)pipe)->state.depth_stencil = (hal_depth_stencil){
      .depth_test = from->depth_test,
      .depth_write = from->depth_write,
      .depth_compare = (uint8_t)from->depth_compare,
      .stencil_test = from->stencil_test,
      .front = convert_face(&from->front),
      .back = convert_face(&from->back),
   };
}

static void
set_blend(pipe_context *pipe, const pipe_blend_state *blend)
{
   tgal_context *context = (tgal_context *)pipe;
   context->blend = *blend;
   memcpy(context->state.blend_constants, blend->constant, sizeof(blend->constant));
   context->dirty |= TGAL_DIRTY_VARIANT;
}

static void
set_program(pipe_context *pipe, pipe_program *program)
{
   tgal_context *context = (tgal_context *)pipe;
   if (context->program != program)
      context->dirty |= TGAL_DIRTY_VARIANT;
   pipe_program_assign(&context->program, program);
}

static void
set_constants(pipe_context *pipe, const void *data, uint32_t size)
{
   tgal_context *context = (tgal_context *)pipe;
   context->constant_size = size;
   memcpy(context->root.push_constants, data, MIN2(size, sizeof(context->root.push_constants)));
   if (size > sizeof(context->root.push_constants))
      memcpy(context->constants, data, size);
   context->dirty |= TGAL_DIRTY_CONSTANTS;
}

static void
set_textures(pipe_context *pipe, const pipe_texture_state *textures, uint32_t count)
{
   tgal_context *context = (tgal_context *)pipe;
   for (uint32_t i = 0; i < MAX2(count, context->num_textures); i++) {
      const pipe_texture_state texture = i < count ? textures[i] : (pipe_texture_state){0};
      pipe_resource_assign(&context->textures[i].view.resource, texture.view.resource);
      context->textures[i] = texture;
   }
   context->num_textures = count;
   context->dirty |= TGAL_DIRTY_TEXTURES;
}

static void
set_vertex_elements(pipe_context *pipe, const pipe_vertex_element *elements, uint32_t count)
{
   tgal_context *context = (tgal_context *)pipe;
   for (uint32_t i = 0; i < MAX2(count, context->num_elements); i++) {
      const pipe_vertex_element element = i < count ? elements[i] : (pipe_vertex_element){0};
      pipe_vertex_element *own = &context->elements[i];
      if (own->format != element.format || own->stride != element.stride ||
          own->per_instance != element.per_instance)
         context->dirty |= TGAL_DIRTY_VARIANT;
      pipe_resource_assign(&own->data.resource, element.data.resource);
      *own = element;
      if (element.format != UTIL_FORMAT_NONE && !element.data.resource)
         context->state.vertex_buffers[i] = tgal_upload_range(context, &element.data);
   }
   context->num_elements = count;
}

static void
destroy_context(pipe_context *pipe)
{
   tgal_finish((tgal_context *)pipe);
   tgal_set_framebuffer(pipe, &(pipe_framebuffer_state){0});
   set_program(pipe, NULL);
   set_textures(pipe, NULL, 0);
   set_vertex_elements(pipe, NULL, 0);
   free(pipe);
}

pipe_context *
tgal_context_create(pipe_screen *screen, util_error *error)
{
   tgal_context *context = calloc(1, sizeof(*context));
   if (!context) {
      tgal_out_of_memory(error);
      return NULL;
   }
   context->screen = (tgal_screen *)screen;
   context->base = (pipe_context){
      .screen = screen,
      .destroy = destroy_context,
      .set_framebuffer = tgal_set_framebuffer,
      .set_viewport = set_viewport,
      .set_rasterizer = set_rasterizer,
      .set_depth_stencil = set_depth_stencil,
      .set_blend = set_blend,
      .set_program = set_program,
      .set_constants = set_constants,
      .set_textures = set_textures,
      .set_vertex_elements = set_vertex_elements,
      .draw = tgal_draw,
      .clear = tgal_clear,
      .blit = tgal_blit,
      .transfer_map = tgal_transfer_map,
      .transfer_unmap = tgal_transfer_unmap,
      .flush = tgal_flush,
   };
   return &context->base;
}
