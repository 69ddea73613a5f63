/* Command buffers. A recording failure is kept in the stream, and vkEndCommandBuffer returns it. */
#pragma once

#include "hal/hal_cmd.h"
#include "vulkan/tvk_device.h"

typedef struct tvk_bound_attachment {
   VkImageView view;
   VkClearValue clear;
} tvk_bound_attachment;

/* The render pass or the dynamic rendering that is being recorded. */
typedef struct tvk_rendering {
   VkRenderPass render_pass; /* null for a dynamic one */
   uint32_t subpass;
   tvk_bound_attachment *attachments; /* the render pass's */

   hal_pass pass;
   VkImageView resolves[HAL_ATTACHMENT_COUNT];
} tvk_rendering;

typedef struct tvk_step tvk_step;

struct VkCommandBuffer_T {
   VK_LOADER_DATA loader;
   VkDevice device;
   VkCommandBuffer next, *link; /* in its pool's list */
   bool secondary;

   hal_cmd stream;
   VkPipeline compute_pipeline;
   shader_root compute_root, graphics_root;
   hal_draw_state draw_state;
   hal_buffer_range indices;
   uint32_t index_size;
   tvk_rendering rendering;

   /* A secondary that continues a pass has no stream, but steps that a primary takes for it. */
   bool continues_pass;
   tvk_step *first_step, *last_step;
};

/* Records a command that may be inside a pass, given what does not depend on that pass. */
typedef void tvk_step_fn(hal_cmd *stream, void *arguments);
void tvk_cmd_step(VkCommandBuffer cmd, tvk_step_fn *step, void *arguments, size_t size);
void tvk_cmd_free_steps(VkCommandBuffer cmd);

/* Memory that a recording needs on the host, for tvk_free with the device's allocator. NULL, with
 * the stream failed, if there is none.
 */
void *tvk_cmd_alloc(VkCommandBuffer cmd, size_t size);

/* The hal_barrier_flags for a dependency. */
uint32_t tvk_barrier_flags(VkPipelineStageFlags source_stages,
                           VkPipelineStageFlags destination_stages, VkAccessFlags source,
                           VkAccessFlags destination);

/* Holds the stream until earlier commands have passed these stages. */
void tvk_wait_for_stages(hal_cmd *stream, VkPipelineStageFlags stages);

static inline hal_rect
tvk_rect(VkRect2D rect)
{
   return (hal_rect){rect.offset.x, rect.offset.y, rect.extent.width, rect.extent.height};
}

static inline hal_viewport
tvk_viewport(VkViewport viewport)
{
   return (hal_viewport){viewport.x,      viewport.y,        viewport.width,
                         viewport.height, viewport.minDepth, viewport.maxDepth};
}
