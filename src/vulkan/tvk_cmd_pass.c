/* Records render passes and dynamic renderings: their loads, clears, stores and resolves. */
#include "hal/hal_meta.h"
#include "vulkan/tvk_cmd.h"
#include "vulkan/tvk_pass.h"

static_assert(sizeof(hal_clear_value) == sizeof(VkClearColorValue), "they are the same union");

static hal_clear_value
convert_clear(const VkClearValue *value, unsigned index)
{
   hal_clear_value converted = {0};
   if (index == HAL_ATTACHMENT_DEPTH)
      converted.f[0] = value->depthStencil.depth;
   else if (index == HAL_ATTACHMENT_STENCIL)
      converted.u[0] = value->depthStencil.stencil & UINT8_MAX;
   else
      memcpy(&converted, &value->color, sizeof(converted));
   return converted;
}

/* As an attachment, a view has all of its image's aspects. */
static hal_view
attachment_view(VkImageView view, unsigned index)
{
   const hal_view *own = &view->view;
   const hal_surface *plane = hal_image_plane(&view->image->hal, index == HAL_ATTACHMENT_STENCIL);
   hal_view attachment =
      hal_attachment_view(plane, own->first_level, own->first_layer, own->layers);
   if (own->dimension == HAL_DIMENSION_3D)
      attachment.layers = hal_level_layers(&plane->shape, own->first_level);
   if (index < SHADER_MAX_COLOR_TARGETS)
      attachment.format = own->format;
   return attachment;
}

static void
set_views(hal_pass *pass, uint32_t view_mask)
{
   pass->view_mask = view_mask;
   if (view_mask)
      pass->layers = util_log2(view_mask) + 1;
}

static void
attach(tvk_rendering *rendering, unsigned index, const tvk_bound_attachment *bound,
       tvk_aspect_ops ops)
{
   hal_attachment *attachment = &rendering->pass.attachments[index];
   attachment->view = attachment_view(bound->view, index);
   attachment->load = ops.load == VK_ATTACHMENT_LOAD_OP_CLEAR       ? HAL_LOAD_CLEAR
                      : ops.load == VK_ATTACHMENT_LOAD_OP_DONT_CARE ? HAL_LOAD_UNDEFINED
                                                                    : HAL_LOAD_KEEP;
   attachment->discard =
      ops.store == VK_ATTACHMENT_STORE_OP_DONT_CARE && !rendering->resolves[index];
   attachment->clear = convert_clear(&bound->clear, index);
   rendering->pass.samples = attachment->view.surface.shape.samples;
}

static hal_image_place
place_in(const hal_view *view, hal_rect area, uint32_t layer)
{
   return (hal_image_place){&view->surface,
                            view->first_level,
                            {(uint32_t)area.x, (uint32_t)area.y, view->first_layer + layer}};
}

static void
resolve(VkCommandBuffer cmd, unsigned index)
{
   const hal_pass *pass = &cmd->rendering.pass;
   const hal_view *source = &pass->attachments[index].view;
   const hal_view destination = attachment_view(cmd->rendering.resolves[index], index);
   const uint32_t size[3] = {pass->area.width, pass->area.height,
                             pass->view_mask ? 1 : pass->layers};
   for (uint64_t views = MAX2(pass->view_mask, 1); views;) {
      const uint32_t layer = util_take_bit(&views);
      const hal_image_place to = place_in(&destination, pass->area, layer);
      const hal_image_place from = place_in(source, pass->area, layer);
      hal_cmd_resolve(&cmd->stream, &to, &from, size, source->format);
   }
}

static void
end_and_resolve(VkCommandBuffer cmd)
{
   hal_cmd_end_pass(&cmd->stream);
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      if (cmd->rendering.resolves[i] && cmd->rendering.pass.attachments[i].view.format)
         resolve(cmd, i);
   }
}

/* For a clear that cannot be the pass's own: it is of some views only, or shaders read it. */
static void
clear_ahead(hal_cmd *stream, const hal_pass *pass, unsigned index, uint32_t views)
{
   hal_pass clear = {.area = pass->area, .layers = pass->layers, .samples = pass->samples};
   set_views(&clear, pass->view_mask ? views : 0);
   clear.attachments[index] = pass->attachments[index];
   clear.attachments[index].discard = false;
   hal_cmd_begin_pass(stream, &clear);
   hal_cmd_end_pass(stream);
   hal_cmd_barrier(stream, HAL_BARRIER_TO_SHADERS);
}

static void
attach_target(VkCommandBuffer cmd, unsigned index, const tvk_target *target)
{
   tvk_rendering *rendering = &cmd->rendering;
   tvk_aspect_ops ops =
      rendering->render_pass->attachments[target->attachment].ops[index == HAL_ATTACHMENT_STENCIL];
   if (!target->last_use)
      ops.store = VK_ATTACHMENT_STORE_OP_STORE;
   if (target->resolve != VK_ATTACHMENT_UNUSED)
      rendering->resolves[index] = rendering->attachments[target->resolve].view;
   attach(rendering, index, &rendering->attachments[target->attachment], ops);

   hal_pass *pass = &rendering->pass;
   if (target->new_views == MAX2(pass->view_mask, 1) && !target->also_input)
      return;
   if (target->new_views && pass->attachments[index].load == HAL_LOAD_CLEAR)
      clear_ahead(&cmd->stream, pass, index, target->new_views);
   pass->attachments[index].load = HAL_LOAD_KEEP;
}

static void
clear_unresolved(VkCommandBuffer cmd, const tvk_unresolved *aspect)
{
   tvk_rendering alone = cmd->rendering;
   const tvk_aspect_ops ops =
      alone.render_pass->attachments[aspect->attachment].ops[aspect->is_stencil];
   const unsigned index = HAL_ATTACHMENT_DEPTH + aspect->is_stencil;
   if (ops.load != VK_ATTACHMENT_LOAD_OP_CLEAR)
      return;
   attach(&alone, index, &alone.attachments[aspect->attachment], ops);
   clear_ahead(&cmd->stream, &alone.pass, index, aspect->new_views);
}

static void
begin_subpass(VkCommandBuffer cmd)
{
   tvk_rendering *rendering = &cmd->rendering;
   const tvk_subpass *subpass = &rendering->render_pass->subpasses[rendering->subpass];
   if (subpass->barrier)
      hal_cmd_barrier(&cmd->stream, subpass->barrier);

   hal_pass *pass = &rendering->pass;
   *pass = (hal_pass){.area = pass->area, .layers = pass->layers, .samples = 1};
   set_views(pass, subpass->view_mask);
   if (subpass->unresolved.new_views)
      clear_unresolved(cmd, &subpass->unresolved);
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      rendering->resolves[i] = VK_NULL_HANDLE;
      if (subpass->targets[i].attachment != VK_ATTACHMENT_UNUSED)
         attach_target(cmd, i, &subpass->targets[i]);
   }
   hal_cmd_begin_pass(&cmd->stream, pass);
}

void
tvk_CmdBeginRenderPass(VkCommandBuffer cmd, const VkRenderPassBeginInfo *info,
                       VkSubpassContents contents)
{
   const uint32_t count = info->renderPass->num_attachments;
   tvk_bound_attachment *attachments = tvk_cmd_alloc(cmd, (count + 1) * sizeof(*attachments));
   if (!attachments)
      return;

   const VkRenderPassAttachmentBeginInfo *imageless =
      tvk_find(info->pNext, RENDER_PASS_ATTACHMENT_BEGIN_INFO);
   const VkImageView *views =
      imageless && imageless->attachmentCount ? imageless->pAttachments : info->framebuffer->views;
   for (uint32_t i = 0; i < count; i++) {
      attachments[i] = (tvk_bound_attachment){views[i]};
      const tvk_aspect_ops *ops = info->renderPass->attachments[i].ops;
      const bool clears =
         ops[0].load == VK_ATTACHMENT_LOAD_OP_CLEAR || ops[1].load == VK_ATTACHMENT_LOAD_OP_CLEAR;
      if (clears && i < info->clearValueCount)
         attachments[i].clear = info->pClearValues[i];
   }
   cmd->rendering = (tvk_rendering){
      .render_pass = info->renderPass,
      .attachments = attachments,
      .pass = {.area = tvk_rect(info->renderArea), .layers = info->framebuffer->layers},
   };
   begin_subpass(cmd);
}

void
tvk_CmdNextSubpass(VkCommandBuffer cmd, VkSubpassContents contents)
{
   if (!cmd->rendering.attachments)
      return;
   end_and_resolve(cmd);
   cmd->rendering.subpass++;
   begin_subpass(cmd);
}

void
tvk_CmdEndRenderPass(VkCommandBuffer cmd)
{
   tvk_rendering *rendering = &cmd->rendering;
   if (!rendering->attachments)
      return;
   end_and_resolve(cmd);
   if (rendering->render_pass->final_barrier)
      hal_cmd_barrier(&cmd->stream, rendering->render_pass->final_barrier);
   tvk_free(&cmd->device->allocator, rendering->attachments);
   rendering->attachments = NULL;
}

void
tvk_CmdBeginRenderPass2(VkCommandBuffer cmd, const VkRenderPassBeginInfo *info,
                        const VkSubpassBeginInfo *begin)
{
   tvk_CmdBeginRenderPass(cmd, info, begin->contents);
}

void
tvk_CmdNextSubpass2(VkCommandBuffer cmd, const VkSubpassBeginInfo *begin,
                    const VkSubpassEndInfo *end)
{
   tvk_CmdNextSubpass(cmd, begin->contents);
}

void
tvk_CmdEndRenderPass2(VkCommandBuffer cmd, const VkSubpassEndInfo *end)
{
   tvk_CmdEndRenderPass(cmd);
}

/* A suspended rendering is stored and loaded again, and resolved only when it really ends. */
static void
attach_dynamic(tvk_rendering *rendering, unsigned index, const VkRenderingAttachmentInfo *info,
               VkRenderingFlags flags)
{
   if (!info || !info->imageView)
      return;
   tvk_aspect_ops ops = {info->loadOp, info->storeOp};
   if (flags & VK_RENDERING_RESUMING_BIT)
      ops.load = VK_ATTACHMENT_LOAD_OP_LOAD;
   if (flags & VK_RENDERING_SUSPENDING_BIT)
      ops.store = VK_ATTACHMENT_STORE_OP_STORE;
   else if (info->resolveMode != VK_RESOLVE_MODE_NONE)
      rendering->resolves[index] = info->resolveImageView;
   attach(rendering, index, &(tvk_bound_attachment){info->imageView, info->clearValue}, ops);
}

void
tvk_CmdBeginRendering(VkCommandBuffer cmd, const VkRenderingInfo *info)
{
   tvk_rendering *rendering = &cmd->rendering;
   *rendering = (tvk_rendering){
      .pass = {.area = tvk_rect(info->renderArea), .layers = info->layerCount, .samples = 1}};
   set_views(&rendering->pass, info->viewMask);
   for (uint32_t i = 0; i < MIN2(info->colorAttachmentCount, SHADER_MAX_COLOR_TARGETS); i++)
      attach_dynamic(rendering, i, &info->pColorAttachments[i], info->flags);
   attach_dynamic(rendering, HAL_ATTACHMENT_DEPTH, info->pDepthAttachment, info->flags);
   attach_dynamic(rendering, HAL_ATTACHMENT_STENCIL, info->pStencilAttachment, info->flags);
   hal_cmd_begin_pass(&cmd->stream, &rendering->pass);
}

void
tvk_CmdEndRendering(VkCommandBuffer cmd)
{
   end_and_resolve(cmd);
}

static void
clear_step(hal_cmd *stream, void *clear)
{
   hal_cmd_clear_attachments(stream, clear);
}

static void
add_clear(hal_clear *clear, unsigned index, const VkClearValue *value)
{
   clear->attachments |= 1u << index;
   clear->values[index] = convert_clear(value, index);
}

void
tvk_CmdClearAttachments(VkCommandBuffer cmd, uint32_t count, const VkClearAttachment *attachments,
                        uint32_t num_rects, const VkClearRect *rects)
{
   hal_clear clear = {0};
   for (const VkClearAttachment *one = attachments; one < attachments + count; one++) {
      if ((one->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT) &&
          one->colorAttachment < SHADER_MAX_COLOR_TARGETS)
         add_clear(&clear, one->colorAttachment, &one->clearValue);
      if (one->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
         add_clear(&clear, HAL_ATTACHMENT_DEPTH, &one->clearValue);
      if (one->aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT)
         add_clear(&clear, HAL_ATTACHMENT_STENCIL, &one->clearValue);
   }
   for (uint32_t i = 0; i < num_rects; i++) {
      clear.rect = tvk_rect(rects[i].rect);
      clear.first_layer = rects[i].baseArrayLayer;
      clear.layers = rects[i].layerCount;
      tvk_cmd_step(cmd, clear_step, &clear, sizeof(clear));
   }
}
