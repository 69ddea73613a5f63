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

typedef struct run_session {
   util_job *job;
   const run_gpu *gpu;
   const script *script;
   run_spirv compute_spirv;

   VkDevice device;
   VkQueue queue;
   VkCommandPool command_pool;
   VkCommandBuffer commands;
   VkFence fence;

   run_buffer *buffers; /* one for each of the script's */
   uint32_t push_constant_size;
   uint32_t num_sets;
   VkDescriptorSetLayout set_layouts[RUN_MAX_SETS];
   VkDescriptorSet sets[RUN_MAX_SETS];
   VkDescriptorPool descriptor_pool;
   VkPipelineLayout layout;
   VkShaderModule compute_module;
   UTIL_VEC(run_pipeline) pipelines;
} run_session;

/* Fills in everything from `device` on. */
void run_session_create(run_session *session);
void run_session_destroy(run_session *session);

VkPipeline run_session_compute_pipeline(run_session *session, const char *entry_point);

/* Carries out the script's commands, and fails through the job at the first probe that is wrong. */
void run_session_execute(run_session *session);
