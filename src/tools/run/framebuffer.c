/* The images that a script draws into, and the render passes over them. */
#include <math.h>

#include "tools/run/session.h"

static void
create_image(run_session *s, const registry_format *format, run_image *made)
{
   bool color = format->aspects == VK_IMAGE_ASPECT_COLOR_BIT;
   VkImageUsageFlags usage =
      color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT
            : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
   VkImageFormatProperties properties;
   if (vkGetPhysicalDeviceImageFormatProperties(s->gpu->physical, format->format, VK_IMAGE_TYPE_2D,
                                                VK_IMAGE_TILING_OPTIMAL, usage, 0,
                                                &properties) != VK_SUCCESS) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "%s lacks attachments of format %s",
                    s->gpu->properties.deviceName, format->name);
   }

   VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format->format,
      .extent = {s->script->width, s->script->height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage,
   };
   RUN_VK(s->job, vkCreateImage, s->device, &info, NULL, &made->image);

   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(s->device, made->image, &needs);
   run_allocate_memory(s, &needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &made->memory);
   RUN_VK(s->job, vkBindImageMemory, s->device, made->image, made->memory, 0);

   VkImageViewCreateInfo view = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = made->image,
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = format->format,
      .subresourceRange = {format->aspects, 0, 1, 0, 1},
   };
   RUN_VK(s->job, vkCreateImageView, s->device, &view, NULL, &made->view);
}

static uint32_t
num_attachments(const run_session *s)
{
   return s->script->depth_stencil_format ? 2 : 1;
}

static VkAttachmentDescription
describe_attachment(const registry_format *format, VkAttachmentLoadOp load, VkImageLayout resting)
{
   return (VkAttachmentDescription){
      .format = format ? format->format : VK_FORMAT_UNDEFINED,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .loadOp = load,
      .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
      .stencilLoadOp = load,
      .stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE,
      .initialLayout = load == VK_ATTACHMENT_LOAD_OP_LOAD ? resting : VK_IMAGE_LAYOUT_UNDEFINED,
      .finalLayout = resting,
   };
}

static void
create_pass(run_session *s, VkAttachmentLoadOp load, VkRenderPass *pass)
{
   const VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
   const VkAttachmentReference depth_stencil = {1,
                                                VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
   VkAttachmentDescription attachments[] = {
      describe_attachment(s->script->color_format, load, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL),
      describe_attachment(s->script->depth_stencil_format, load, depth_stencil.layout),
   };
   VkSubpassDescription subpass = {
      .pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
      .colorAttachmentCount = 1,
      .pColorAttachments = &color,
      .pDepthStencilAttachment = s->script->depth_stencil_format ? &depth_stencil : NULL,
   };

   /* These order the changes of layout with the work around the pass. */
   const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
   const VkPipelineStageFlags graphics = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT;
   const VkAccessFlags write = VK_ACCESS_MEMORY_WRITE_BIT, any = write | VK_ACCESS_MEMORY_READ_BIT;
   VkSubpassDependency dependencies[] = {
      {VK_SUBPASS_EXTERNAL, 0, all, graphics, write, any},
      {0, VK_SUBPASS_EXTERNAL, graphics, all, write, any},
   };
   VkRenderPassCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
      .attachmentCount = num_attachments(s),
      .pAttachments = attachments,
      .subpassCount = 1,
      .pSubpasses = &subpass,
      .dependencyCount = ARRAY_SIZE(dependencies),
      .pDependencies = dependencies,
   };
   RUN_VK(s->job, vkCreateRenderPass, s->device, &info, NULL, pass);
}

void
run_framebuffer_create(run_session *s)
{
   const script *wanted = s->script;
   const VkPhysicalDeviceLimits *limits = &s->gpu->properties.limits;
   if (wanted->width > limits->maxFramebufferWidth ||
       wanted->height > limits->maxFramebufferHeight) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "the device's framebuffers are at most %ux%u",
                    limits->maxFramebufferWidth, limits->maxFramebufferHeight);
   }

   run_framebuffer *fb = &s->framebuffer;
   create_image(s, wanted->color_format, &fb->color);
   if (wanted->depth_stencil_format)
      create_image(s, wanted->depth_stencil_format, &fb->depth_stencil);
   create_pass(s, VK_ATTACHMENT_LOAD_OP_CLEAR, &fb->clearing_pass);
   create_pass(s, VK_ATTACHMENT_LOAD_OP_LOAD, &fb->loading_pass);

   VkFramebufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
      .renderPass = fb->clearing_pass,
      .attachmentCount = num_attachments(s),
      .pAttachments = (VkImageView[]){fb->color.view, fb->depth_stencil.view},
      .width = wanted->width,
      .height = wanted->height,
      .layers = 1,
   };
   RUN_VK(s->job, vkCreateFramebuffer, s->device, &info, NULL, &fb->framebuffer);
   run_buffer_create(s, (VkDeviceSize)wanted->width * wanted->height * wanted->color_format->bytes,
                     VK_BUFFER_USAGE_TRANSFER_DST_BIT, &fb->pixels);
}

static void
destroy_image(const run_session *s, const run_image *image)
{
   vkDestroyImageView(s->device, image->view, NULL);
   vkDestroyImage(s->device, image->image, NULL);
   vkFreeMemory(s->device, image->memory, NULL);
}

void
run_framebuffer_destroy(const run_session *s)
{
   const run_framebuffer *fb = &s->framebuffer;
   vkDestroyFramebuffer(s->device, fb->framebuffer, NULL);
   vkDestroyRenderPass(s->device, fb->clearing_pass, NULL);
   vkDestroyRenderPass(s->device, fb->loading_pass, NULL);
   destroy_image(s, &fb->color);
   destroy_image(s, &fb->depth_stencil);
   run_buffer_destroy(s, &fb->pixels);
}

static VkClearColorValue
clear_color(const registry_format *format, const double color[4])
{
   VkClearColorValue value;
   for (unsigned i = 0; i < 4; i++) {
      if (format->numeric == REGISTRY_UINT)
         value.uint32[i] = (uint32_t)fmin(fmax(color[i], 0), UINT32_MAX);
      else if (format->numeric == REGISTRY_SINT)
         value.int32[i] = (int32_t)fmin(fmax(color[i], INT32_MIN), INT32_MAX);
      else
         value.float32[i] = (float)color[i];
   }
   return value;
}

void
run_framebuffer_begin_pass(const run_session *s, const script_clear *clear)
{
   VkClearValue values[2] = {0};
   if (clear) {
      values[0].color = clear_color(s->script->color_format, clear->color);
      values[1].depthStencil = clear->depth_stencil;
   }
   VkRenderPassBeginInfo begin = {
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
      .renderPass = clear ? s->framebuffer.clearing_pass : s->framebuffer.loading_pass,
      .framebuffer = s->framebuffer.framebuffer,
      .renderArea = {.extent = {s->script->width, s->script->height}},
      .clearValueCount = clear ? num_attachments(s) : 0,
      .pClearValues = values,
   };
   vkCmdBeginRenderPass(s->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void
run_framebuffer_record_copy(const run_session *s)
{
   VkBufferImageCopy region = {
      .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
      .imageExtent = {s->script->width, s->script->height, 1},
   };
   vkCmdCopyImageToBuffer(s->commands, s->framebuffer.color.image,
                          VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, s->framebuffer.pixels.buffer, 1,
                          &region);
}
