/* Shader modules, pipelines and their caches. */
#pragma once

#include "hal/hal_draw.h"
#include "vulkan/tvk_device.h"

#define TVK_MAX_STAGES 2

struct VkShaderModule_T {
   /* Hashed by the first pipeline that a cache may serve. */
   pthread_mutex_t hash_lock;
   bool hashed;
   util_hash hash;

   size_t size;
   uint32_t words[];
};

typedef enum tvk_listing {
   TVK_LISTING_NIR,
   TVK_LISTING_ASSEMBLY,
   TVK_LISTING_COUNT,
} tvk_listing;

/* All of a graphics pipeline but its shaders. */
typedef struct tvk_fixed_state {
   shader_graphics_state compiled;
   hal_draw_state draw;
   uint32_t dynamic; /* a bit for each of Vulkan 1.0's VkDynamicState */
} tvk_fixed_state;

struct VkPipeline_T {
   tvk_fixed_state fixed;
   uint32_t num_shaders;
   hal_shader shaders[TVK_MAX_STAGES];
   char *listings[TVK_MAX_STAGES][TVK_LISTING_COUNT]; /* if they were asked for */
};

/* What compute and graphics pipelines have in common. */
typedef struct tvk_pipeline_info {
   const char *command;
   const void *chain;
   VkPipelineCreateFlags flags;
   VkPipelineLayout layout;
   const VkPipelineShaderStageCreateInfo *stages[TVK_MAX_STAGES]; /* in the compiler's order */
   uint32_t num_stages;
   const shader_graphics_state *graphics;
} tvk_pipeline_info;

VkResult tvk_pipeline_create(VkDevice device, VkPipelineCache cache, const tvk_pipeline_info *info,
                             const VkAllocationCallbacks *allocator, VkPipeline *out);

/* Sends the message, and returns the result for its kind. */
VkResult tvk_pipeline_fail(VkDevice device, const tvk_pipeline_info *info, const util_error *error);

/* Folds one pipeline's result into that of its whole call. False if the call should stop. */
bool tvk_pipeline_merge_result(VkResult *all, VkResult result, VkPipelineCreateFlags flags);

/* Covers all that the compiler's output depends on, apart from the build. */
util_hash tvk_cache_key(VkDevice device, const tvk_pipeline_info *info,
                        const compiler_request *request);

typedef enum tvk_cache_hit {
   TVK_CACHE_MISS,
   TVK_CACHE_HIT_APPLICATION,
   TVK_CACHE_HIT_DISK,
} tvk_cache_hit;

/* Both use `cache`, which may be null, and the disk cache. They run inside the job, and the
 * binaries that are found last as long as it does.
 */
tvk_cache_hit tvk_cache_load(VkDevice device, VkPipelineCache cache, util_job *job,
                             const util_hash *key, compiler_binary *binaries, uint32_t count);
void tvk_cache_store(VkDevice device, VkPipelineCache cache, util_job *job, const util_hash *key,
                     const compiler_binary *binaries, uint32_t count);

void tvk_bind_graphics_pipeline(VkCommandBuffer cmd, VkPipeline pipeline);
