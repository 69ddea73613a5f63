/* Creates render passes and framebuffers, and works out when each attachment is loaded and stored.
 */
#include "vulkan/tvk_pass.h"

#include "vulkan/tvk_cmd.h"

static VkRenderPass
new_pass(VkDevice device, const VkAllocationCallbacks *allocator, uint32_t num_subpasses,
         uint32_t num_attachments)
{
   VkRenderPass pass = tvk_new_object(device, allocator,
                                      sizeof(*pass) + num_subpasses * sizeof(tvk_subpass) +
                                         num_attachments * sizeof(tvk_attachment));
   if (!pass)
      return NULL;
   pass->attachments = (tvk_attachment *)&pass->subpasses[num_subpasses];
   pass->num_attachments = num_attachments;
   pass->num_subpasses = num_subpasses;
   for (uint32_t i = 0; i < num_subpasses; i++) {
      for (unsigned j = 0; j < HAL_ATTACHMENT_COUNT; j++)
         pass->subpasses[i].targets[j] = (tvk_target){VK_ATTACHMENT_UNUSED, VK_ATTACHMENT_UNUSED};
      pass->subpasses[i].unresolved.attachment = VK_ATTACHMENT_UNUSED;
   }
   return pass;
}

static uint32_t
if_has(VkRenderPass pass, uint32_t attachment, util_format aspect)
{
   const bool has = attachment != VK_ATTACHMENT_UNUSED &&
                    (tvk_format(pass->attachments[attachment].format) & aspect);
   return has ? attachment : VK_ATTACHMENT_UNUSED;
}

static void
set_depth_stencil(VkRenderPass pass, tvk_subpass *subpass, uint32_t attachment)
{
   subpass->targets[HAL_ATTACHMENT_DEPTH].attachment = if_has(pass, attachment, UTIL_FORMAT_DEPTH);
   subpass->targets[HAL_ATTACHMENT_STENCIL].attachment =
      if_has(pass, attachment, UTIL_FORMAT_STENCIL);
}

static void
set_depth_stencil_resolve(VkRenderPass pass, tvk_subpass *subpass, const void *chain)
{
   const VkSubpassDescriptionDepthStencilResolve *resolve =
      tvk_find(chain, SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
   if (!resolve || !resolve->pDepthStencilResolveAttachment)
      return;
   for (unsigned stencil = 0; stencil < 2; stencil++) {
      const uint32_t attachment = if_has(pass, resolve->pDepthStencilResolveAttachment->attachment,
                                         stencil ? UTIL_FORMAT_STENCIL : UTIL_FORMAT_DEPTH);
      if (stencil ? resolve->stencilResolveMode : resolve->depthResolveMode)
         subpass->targets[HAL_ATTACHMENT_DEPTH + stencil].resolve = attachment;
      else if (attachment != VK_ATTACHMENT_UNUSED)
         subpass->unresolved = (tvk_unresolved){attachment, .is_stencil = stencil};
   }
}

/* Dependencies from outside are all met before the first subpass, and those to outside after the
 * last. One of a subpass on itself only allows barriers.
 */
static void
add_dependency(VkRenderPass pass, uint32_t from, uint32_t to, uint32_t barrier)
{
   if (to == VK_SUBPASS_EXTERNAL)
      pass->final_barrier |= barrier;
   else if (from != to)
      pass->subpasses[from == VK_SUBPASS_EXTERNAL ? 0 : to].barrier |= barrier;
}

/* What the subpasses so far have done with one aspect of an attachment. */
typedef struct aspect_use {
   uint32_t views;
   tvk_target *last; /* NULL if the last use was not as a target */
} aspect_use;

typedef struct attachment_use {
   aspect_use aspects[2];
} attachment_use;

static void
note_input(attachment_use *uses, tvk_subpass *subpass, uint32_t attachment)
{
   if (attachment == VK_ATTACHMENT_UNUSED)
      return;
   subpass->barrier |= HAL_BARRIER_TO_SHADERS;
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++)
      subpass->targets[i].also_input |= subpass->targets[i].attachment == attachment;
   uses[attachment].aspects[0].last = uses[attachment].aspects[1].last = NULL;
}

static void
note_targets(attachment_use *uses, tvk_subpass *subpass)
{
   const uint32_t views = MAX2(subpass->view_mask, 1);
   for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
      tvk_target *target = &subpass->targets[i];
      if (target->attachment == VK_ATTACHMENT_UNUSED)
         continue;
      aspect_use *use = &uses[target->attachment].aspects[i == HAL_ATTACHMENT_STENCIL];
      target->new_views = views & ~use->views;
      *use = (aspect_use){use->views | views, target};
      if (target->resolve != VK_ATTACHMENT_UNUSED)
         uses[target->resolve].aspects[i == HAL_ATTACHMENT_STENCIL].views |= views;
   }

   tvk_unresolved *unresolved = &subpass->unresolved;
   if (unresolved->attachment != VK_ATTACHMENT_UNUSED) {
      aspect_use *use = &uses[unresolved->attachment].aspects[unresolved->is_stencil];
      unresolved->new_views = views & ~use->views;
      use->views |= views;
   }
}

static void
mark_last_uses(const attachment_use *uses, uint32_t count)
{
   for (uint32_t i = 0; i < count; i++) {
      for (unsigned aspect = 0; aspect < 2; aspect++) {
         if (uses[i].aspects[aspect].last)
            uses[i].aspects[aspect].last->last_use = true;
      }
   }
}

/* The two versions of the create info differ in type, but not in these names. */
#define READ_ATTACHMENT(from)                                                                      \
   (tvk_attachment)                                                                                \
   {                                                                                               \
      (from).format,                                                                               \
      {                                                                                            \
         {(from).loadOp, (from).storeOp},                                                          \
         {                                                                                         \
            (from).stencilLoadOp, (from).stencilStoreOp                                            \
         }                                                                                         \
      }                                                                                            \
   }

#define READ_TARGETS(pass, subpass, from)                                                          \
   do {                                                                                            \
      for (uint32_t c = 0; c < MIN2((from).colorAttachmentCount, SHADER_MAX_COLOR_TARGETS); c++) { \
         (subpass)->targets[c].attachment = (from).pColorAttachments[c].attachment;                \
         if ((from).pResolveAttachments)                                                           \
            (subpass)->targets[c].resolve = (from).pResolveAttachments[c].attachment;              \
      }                                                                                            \
      if ((from).pDepthStencilAttachment)                                                          \
         set_depth_stencil(pass, subpass, (from).pDepthStencilAttachment->attachment);             \
   } while (0)

#define READ_DEPENDENCY(pass, from)                                                                \
   add_dependency(pass, (from).srcSubpass, (from).dstSubpass,                                      \
                  tvk_barrier_flags((from).srcStageMask, (from).dstStageMask,                      \
                                    (from).srcAccessMask, (from).dstAccessMask))

static void
read_version_1(VkRenderPass pass, const void *create_info, attachment_use *uses)
{
   const VkRenderPassCreateInfo *info = create_info;
   const VkRenderPassMultiviewCreateInfo *views =
      tvk_find(info->pNext, RENDER_PASS_MULTIVIEW_CREATE_INFO);
   for (uint32_t i = 0; i < info->attachmentCount; i++)
      pass->attachments[i] = READ_ATTACHMENT(info->pAttachments[i]);
   for (uint32_t i = 0; i < info->dependencyCount; i++)
      READ_DEPENDENCY(pass, info->pDependencies[i]);
   for (uint32_t i = 0; i < info->subpassCount; i++) {
      tvk_subpass *subpass = &pass->subpasses[i];
      subpass->view_mask = views && views->subpassCount ? views->pViewMasks[i] : 0;
      READ_TARGETS(pass, subpass, info->pSubpasses[i]);
      note_targets(uses, subpass);
      for (uint32_t j = 0; j < info->pSubpasses[i].inputAttachmentCount; j++)
         note_input(uses, subpass, info->pSubpasses[i].pInputAttachments[j].attachment);
   }
}

static void
read_version_2(VkRenderPass pass, const void *create_info, attachment_use *uses)
{
   const VkRenderPassCreateInfo2 *info = create_info;
   for (uint32_t i = 0; i < info->attachmentCount; i++)
      pass->attachments[i] = READ_ATTACHMENT(info->pAttachments[i]);
   for (uint32_t i = 0; i < info->dependencyCount; i++)
      READ_DEPENDENCY(pass, info->pDependencies[i]);
   for (uint32_t i = 0; i < info->subpassCount; i++) {
      tvk_subpass *subpass = &pass->subpasses[i];
      subpass->view_mask = info->pSubpasses[i].viewMask;
      READ_TARGETS(pass, subpass, info->pSubpasses[i]);
      set_depth_stencil_resolve(pass, subpass, info->pSubpasses[i].pNext);
      note_targets(uses, subpass);
      for (uint32_t j = 0; j < info->pSubpasses[i].inputAttachmentCount; j++)
         note_input(uses, subpass, info->pSubpasses[i].pInputAttachments[j].attachment);
   }
}

typedef void pass_reader(VkRenderPass pass, const void *create_info, attachment_use *uses);

static VkResult
create_pass(VkDevice device, uint32_t num_subpasses, uint32_t num_attachments, pass_reader *read,
            const void *info, const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   VkRenderPass pass = new_pass(device, allocator, num_subpasses, num_attachments);
   attachment_use *uses = tvk_zalloc(&device->allocator, (num_attachments + 1) * sizeof(*uses),
                                     VK_SYSTEM_ALLOCATION_SCOPE_COMMAND);
   const bool allocated = pass && uses;
   if (allocated) {
      read(pass, info, uses);
      mark_last_uses(uses, num_attachments);
      *out = pass;
   } else {
      tvk_free_object(device, allocator, pass);
   }
   tvk_free(&device->allocator, uses);
   return allocated ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult
tvk_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   return create_pass(device, info->subpassCount, info->attachmentCount, read_version_1, info,
                      allocator, out);
}

VkResult
tvk_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                      const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   return create_pass(device, info->subpassCount, info->attachmentCount, read_version_2, info,
                      allocator, out);
}

void
tvk_DestroyRenderPass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, pass);
}

void
tvk_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *granularity)
{
   *granularity = (VkExtent2D){1, 1};
}

VkResult
tvk_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
   const uint32_t count =
      info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ? 0 : info->attachmentCount;
   VkFramebuffer framebuffer =
      tvk_new_object(device, allocator, sizeof(*framebuffer) + count * sizeof(VkImageView));
   if (!framebuffer)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   framebuffer->layers = info->layers;
   for (uint32_t i = 0; i < count; i++)
      framebuffer->views[i] = info->pAttachments[i];
   *out = framebuffer;
   return VK_SUCCESS;
}

void
tvk_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                       const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, framebuffer);
}
