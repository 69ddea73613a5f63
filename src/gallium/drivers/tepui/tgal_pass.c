/* Render passes. One starts at the first draw to a framebuffer, and lasts until the framebuffer
 * changes or something must be recorded that a pass cannot hold.
 */
#include "gallium/drivers/tepui/tgal_private.h"

#define ALL_CHANNELS 0xf

static void
attach(tgal_context *context, hal_pass *pass, unsigned index, const pipe_surface *surface)
{
   const tgal_resource *texture = tgal_resource_of(surface->resource);
   const hal_surface *plane = hal_image_plane(&texture->image, index == HAL_ATTACHMENT_STENCIL);
   const hal_clear *clear = &context->pending_clear;
   tgal_use_memory(context, texture->memory);
   pass->attachments[index] = (hal_attachment){
      .view = hal_attachment_view(plane, surface->level, surface->layer, 1),
      .load = clear->attachments >> index & 1 ? HAL_LOAD_CLEAR : HAL_LOAD_KEEP,
      .clear = clear->values[index],
   };
}

hal_cmd *
tgal_enter_pass(tgal_context *context)
{
   hal_cmd *cmd = tgal_stream(context);
   if (!cmd || likely(cmd->in_pass))
      return cmd;

   const pipe_framebuffer_state *state = &context->framebuffer;
   hal_pass pass = {
      .area = {0, 0, state->width, state->height}, .layers = 1, .samples = state->samples};
   for (unsigned i = 0; i < PIPE_MAX_COLOR_TARGETS; i++) {
      if (state->colors[i].resource)
         attach(context, &pass, i, &state->colors[i]);
   }
   const pipe_resource *tested = state->depth_stencil.resource;
   if (tested && (tested->info.format & UTIL_FORMAT_DEPTH))
      attach(context, &pass, HAL_ATTACHMENT_DEPTH, &state->depth_stencil);
   if (tested && (tested->info.format & UTIL_FORMAT_STENCIL))
      attach(context, &pass, HAL_ATTACHMENT_STENCIL, &state->depth_stencil);
   context->pending_clear.attachments = 0;
   hal_cmd_begin_pass(cmd, &pass);
   return cmd;
}

hal_cmd *
tgal_leave_pass(tgal_context *context)
{
   hal_cmd *cmd =
      context->pending_clear.attachments ? tgal_enter_pass(context) : tgal_stream(context);
   if (cmd)
      hal_cmd_end_pass(cmd);
   return cmd;
}

void
tgal_set_framebuffer(pipe_context *pipe, const pipe_framebuffer_state *state)
{
   tgal_context *context = (tgal_context *)pipe;
   if (context->batch || context->pending_clear.attachments)
      tgal_leave_pass(context);

   pipe_framebuffer_state *own = &context->framebuffer;
   for (unsigned i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
      pipe_resource_assign(&own->colors[i].resource, state->colors[i].resource);
   pipe_resource_assign(&own->depth_stencil.resource, state->depth_stencil.resource);
   *own = *state;
   context->dirty |= TGAL_DIRTY_VARIANT;
}

static hal_clear
describe_clear(const pipe_clear_info *info)
{
   hal_clear clear = {
      .rect = {(int32_t)info->rect.x, (int32_t)info->rect.y, info->rect.width, info->rect.height},
      .layers = 1,
   };
   for (unsigned i = 0; info->color_mask && i < PIPE_MAX_COLOR_TARGETS; i++) {
      clear.attachments |= 1u << i;
      clear.kept_channels = ~info->color_mask & ALL_CHANNELS;
      memcpy(clear.values[i].f, info->color, sizeof(info->color));
   }
   if (info->clears_depth) {
      clear.attachments |= 1u << HAL_ATTACHMENT_DEPTH;
      clear.values[HAL_ATTACHMENT_DEPTH].f[0] = info->depth;
   }
   if (info->stencil_mask) {
      clear.attachments |= 1u << HAL_ATTACHMENT_STENCIL;
      clear.kept_stencil_bits = (uint8_t)~info->stencil_mask;
      clear.values[HAL_ATTACHMENT_STENCIL].u[0] = info->stencil;
   }
   return clear;
}

void
tgal_clear(pipe_context *pipe, const pipe_clear_info *info)
{
   tgal_context *context = (tgal_context *)pipe;
   const hal_clear clear = describe_clear(info);
   const bool is_whole = info->rect.width == context->framebuffer.width &&
                         info->rect.height == context->framebuffer.height && !clear.kept_channels &&
                         !clear.kept_stencil_bits;
   if (is_whole && !(context->batch && context->batch->cmd.in_pass)) {
      context->pending_clear.attachments |= clear.attachments;
      for (uint64_t left = clear.attachments; left;) {
         unsigned i = util_take_bit(&left);
         context->pending_clear.values[i] = clear.values[i];
      }
      return;
   }

   hal_cmd *cmd = tgal_enter_pass(context);
   if (cmd)
      hal_cmd_clear_attachments(cmd, &clear);
   tgal_add_weight(context, TGAL_DRAW_WEIGHT);
}
