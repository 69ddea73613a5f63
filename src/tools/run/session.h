/* The Vulkan objects of one script. Each is stored here as soon as it exists, so that
 * run_session_destroy can clean up after a failure at any point.
 */
#pragma once

#include "tools/run/device.h"
#include "tools/run/shaders.h"

#define RUN_MAX_SETS 32

typedef struct run_buffer {
   VkBuffer buffer;
   VkDeviceMemory memory;
   uint8_t *bytes; /* mapped, and coherent */
} run_buffer;

typedef struct run_pipeline {
   const char *entry_point;
   VkPipeline pipeline;
} run_pipeline;

typedef struct run_image {
   VkImage image;
   VkDeviceMemory memory;
   VkImageView view;
} run_image;

/* Between render passes the colour image is ready to be copied. */
typedef struct run_framebuffer {
   run_image color, depth_stencil;
   VkRenderPass clearing_pass, loading_pass;
   VkFramebuffer framebuffer;
   run_buffer pixels; /* a copy of the colour image, without gaps */
   bool has_pixels;   /* that copy has been made */
} run_framebuffer;

typedef struct run_session {
   util_job *job;
   const run_gpu *gpu;
   const script *script;
   run_spirv spirv[SHADER_STAGE_COUNT];

   VkDevice device;
   VkQueue queue;
   VkCommandPool command_pool;
   VkCommandBuffer commands;
   VkFence fence;

   run_buffer *buffers;       /* one for each of the script's */
   VkShaderStageFlags stages; /* that see the buffers and the push constants */
   uint32_t push_constant_size;
   uint32_t num_sets;
   VkDescriptorSetLayout set_layouts[RUN_MAX_SETS];
   VkDescriptorSet sets[RUN_MAX_SETS];
   VkDescriptorPool descriptor_pool;
   VkPipelineLayout layout;
   VkShaderModule modules[SHADER_STAGE_COUNT];
   UTIL_VEC(run_pipeline) pipelines;

   /* Only for a script that draws. */
   run_framebuffer framebuffer;
   run_buffer vertices, indices, rectangles;
   VkPipeline *graphics_pipelines; /* one for each of the script's */
} run_session;

/* Fills in everything from `device` on. */
void run_session_create(run_session *session);
void run_session_destroy(run_session *session);

/* `wanted` properties are required. */
void run_allocate_memory(run_session *session, const VkMemoryRequirements *needs,
                         VkMemoryPropertyFlags wanted, VkDeviceMemory *memory);
/* Filled with zeros. */
void run_buffer_create(run_session *session, VkDeviceSize size, VkBufferUsageFlags usage,
                       run_buffer *made);
void run_buffer_destroy(const run_session *session, const run_buffer *buffer);

void run_framebuffer_create(run_session *session);
void run_framebuffer_destroy(const run_session *session);
/* With NULL for `clear`, the pass keeps what has been drawn. */
void run_framebuffer_begin_pass(const run_session *session, const script_clear *clear);
void run_framebuffer_record_copy(const run_session *session);

/* The script's vertices, indices and graphics pipelines. */
void run_graphics_create(run_session *session);
void run_graphics_destroy(const run_session *session);
void run_graphics_record_draw(const run_session *session, const script_draw *draw);

VkPipeline run_session_compute_pipeline(run_session *session, const char *entry_point);

/* Carries out the script's commands, and fails through the job at the first probe that is wrong. */
void run_session_execute(run_session *session);
