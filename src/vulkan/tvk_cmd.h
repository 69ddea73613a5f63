/* Command buffers. A recording failure is kept in the stream, and vkEndCommandBuffer returns it. */
#pragma once

#include "hal/hal_cmd.h"
#include "vulkan/tvk_device.h"

#define TVK_NO_DRAWING "images and drawing are not implemented; Tepui runs only compute work"

struct VkCommandBuffer_T {
   VK_LOADER_DATA loader;
   VkDevice device;
   VkCommandBuffer next, *link; /* in its pool's list */
   bool secondary;

   hal_cmd stream;
   VkPipeline compute_pipeline;
   shader_root compute_root;
};

/* Fails the command buffer because `command` draws or needs an image. */
void tvk_cmd_refuse(VkCommandBuffer cmd, const char *command);

/* Holds the stream until earlier commands have passed these stages. */
void tvk_cmd_wait_for_stages(VkCommandBuffer cmd, VkPipelineStageFlags stages);
