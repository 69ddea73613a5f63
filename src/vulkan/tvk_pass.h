/* Render passes and framebuffers. Each subpass, like a dynamic rendering, is one hal_pass. */
#pragma once

#include "hal/hal_draw.h"
#include "vulkan/tvk_image.h"

/* What happens to an attachment's colour or depth, or to its stencil. */
typedef struct tvk_aspect_ops {
   VkAttachmentLoadOp load;
   VkAttachmentStoreOp store;
} tvk_aspect_ops;

typedef struct tvk_attachment {
   VkFormat format;
   tvk_aspect_ops ops[2]; /* the stencil's come second */
} tvk_attachment;

/* One of a hal_pass's attachments. Numbers are VK_ATTACHMENT_UNUSED where there is none. */
typedef struct tvk_target {
   uint32_t attachment, resolve;
   uint32_t new_views; /* that no earlier subpass has used; bit 0 without multiview */
   bool last_use;
   bool also_input;
} tvk_target;

/* The aspect of a depth and stencil resolve attachment that is not resolved. Its load still counts.
 */
typedef struct tvk_unresolved {
   uint32_t attachment;
   uint32_t new_views;
   bool is_stencil;
} tvk_unresolved;

typedef struct tvk_subpass {
   tvk_target targets[HAL_ATTACHMENT_COUNT];
   tvk_unresolved unresolved;
   uint32_t view_mask;
   uint32_t barrier; /* hal_barrier_flags for the dependencies that end here */
} tvk_subpass;

struct VkRenderPass_T {
   tvk_attachment *attachments;
   uint32_t num_attachments, num_subpasses;
   uint32_t final_barrier;
   tvk_subpass subpasses[];
};

struct VkFramebuffer_T {
   uint32_t layers;
   VkImageView views[]; /* none if it is imageless */
};
