#include "tools/run/session.h"

static void
create_queue_objects(run_session *s)
{
   vkGetDeviceQueue(s->device, s->gpu->queue_family, 0, &s->queue);

   VkCommandPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
      .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
      .queueFamilyIndex = s->gpu->queue_family,
   };
   RUN_VK(s->job, vkCreateCommandPool, s->device, &pool, NULL, &s->command_pool);
   VkCommandBufferAllocateInfo commands = {
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = s->command_pool,
      .commandBufferCount = 1,
   };
   RUN_VK(s->job, vkAllocateCommandBuffers, s->device, &commands, &s->commands);
   VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
   RUN_VK(s->job, vkCreateFence, s->device, &fence, NULL, &s->fence);
}

void
run_allocate_memory(run_session *s, const VkMemoryRequirements *needs, VkMemoryPropertyFlags wanted,
                    VkDeviceMemory *memory)
{
   for (uint32_t i = 0; i < s->gpu->memory.memoryTypeCount; i++) {
      if (!(needs->memoryTypeBits >> i & 1) ||
          (s->gpu->memory.memoryTypes[i].propertyFlags & wanted) != wanted)
         continue;
      VkMemoryAllocateInfo allocation = {
         .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
         .allocationSize = needs->size,
         .memoryTypeIndex = i,
      };
      RUN_VK(s->job, vkAllocateMemory, s->device, &allocation, NULL, memory);
      return;
   }
   util_job_fail(s->job, UTIL_ERROR_SYSTEM, "the device has no suitable type of memory");
}

void
run_buffer_create(run_session *s, VkDeviceSize size, VkBufferUsageFlags usage, run_buffer *made)
{
   VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = usage,
   };
   RUN_VK(s->job, vkCreateBuffer, s->device, &info, NULL, &made->buffer);

   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(s->device, made->buffer, &needs);
   run_allocate_memory(s, &needs,
                       VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                       &made->memory);
   RUN_VK(s->job, vkBindBufferMemory, s->device, made->buffer, made->memory, 0);

   void *mapping;
   RUN_VK(s->job, vkMapMemory, s->device, made->memory, 0, VK_WHOLE_SIZE, 0, &mapping);
   made->bytes = memset(mapping, 0, size);
}

void
run_buffer_destroy(const run_session *s, const run_buffer *buffer)
{
   vkDestroyBuffer(s->device, buffer->buffer, NULL);
   vkFreeMemory(s->device, buffer->memory, NULL);
}

static void
create_buffer(run_session *s, const script_buffer *wanted, run_buffer *made)
{
   const VkPhysicalDeviceLimits *limits = &s->gpu->properties.limits;
   uint32_t limit = wanted->uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
   if (wanted->size > limit) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "buffer %u:%u passes the device's %u bytes",
                    wanted->set, wanted->binding, limit);
   }
   VkBufferUsageFlags usage =
      wanted->uniform ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
   run_buffer_create(s, wanted->size, usage, made);
}

static VkDescriptorType
descriptor_type(const script_buffer *buffer)
{
   return buffer->uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/* Adds the set's descriptors to `totals`: storage buffers, then uniform buffers. */
static void
create_set_layout(run_session *s, uint32_t set, VkDescriptorPoolSize totals[2])
{
   UTIL_VEC(VkDescriptorSetLayoutBinding) bindings = {0};
   for (uint32_t i = 0; i < s->script->buffers.count; i++) {
      const script_buffer *buffer = &s->script->buffers.data[i];
      if (buffer->set != set)
         continue;

      uint32_t at = 0;
      while (at < bindings.count && bindings.data[at].binding != buffer->binding)
         at++;
      if (at == bindings.count) {
         VkDescriptorSetLayoutBinding added = {buffer->binding, descriptor_type(buffer), 0,
                                               s->stages};
         util_vec_push(&s->job->arena, &bindings, added);
      }
      uint32_t *count = &bindings.data[at].descriptorCount;
      if (buffer->element >= *count) {
         totals[buffer->uniform].descriptorCount += buffer->element + 1 - *count;
         *count = buffer->element + 1;
      }
   }
   VkDescriptorSetLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = bindings.count,
      .pBindings = bindings.data,
   };
   RUN_VK(s->job, vkCreateDescriptorSetLayout, s->device, &info, NULL, &s->set_layouts[set]);
}

static void
create_descriptor_sets(run_session *s)
{
   /* A pool may not be asked for none of a type. */
   VkDescriptorPoolSize totals[2] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1},
                                     {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1}};
   for (uint32_t set = 0; set < s->num_sets; set++)
      create_set_layout(s, set, totals);

   VkDescriptorPoolCreateInfo pool = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = s->num_sets,
      .poolSizeCount = ARRAY_SIZE(totals),
      .pPoolSizes = totals,
   };
   RUN_VK(s->job, vkCreateDescriptorPool, s->device, &pool, NULL, &s->descriptor_pool);
   VkDescriptorSetAllocateInfo sets = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = s->descriptor_pool,
      .descriptorSetCount = s->num_sets,
      .pSetLayouts = s->set_layouts,
   };
   RUN_VK(s->job, vkAllocateDescriptorSets, s->device, &sets, s->sets);

   for (uint32_t i = 0; i < s->script->buffers.count; i++) {
      const script_buffer *buffer = &s->script->buffers.data[i];
      VkWriteDescriptorSet write = {
         .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
         .dstSet = s->sets[buffer->set],
         .dstBinding = buffer->binding,
         .dstArrayElement = buffer->element,
         .descriptorCount = 1,
         .descriptorType = descriptor_type(buffer),
         .pBufferInfo = &(VkDescriptorBufferInfo){s->buffers[i].buffer, 0, VK_WHOLE_SIZE},
      };
      vkUpdateDescriptorSets(s->device, 1, &write, 0, NULL);
   }
}

static void
create_buffers(run_session *s)
{
   uint32_t max_sets = MIN2(s->gpu->properties.limits.maxBoundDescriptorSets, RUN_MAX_SETS);
   s->buffers = util_znew(&s->job->arena, run_buffer, s->script->buffers.count);

   for (uint32_t i = 0; i < s->script->buffers.count; i++) {
      const script_buffer *buffer = &s->script->buffers.data[i];
      if (!buffer->size) {
         util_job_fail(s->job, UTIL_ERROR_INVALID, "buffer %u:%u is given no size and no data",
                       buffer->set, buffer->binding);
      }
      if (buffer->set >= max_sets)
         util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "the device has only %u sets", max_sets);
      s->num_sets = MAX2(s->num_sets, buffer->set + 1);
      create_buffer(s, buffer, &s->buffers[i]);
   }
   if (s->num_sets)
      create_descriptor_sets(s);
}

static void
create_pipeline_layout(run_session *s)
{
   uint32_t limit = s->gpu->properties.limits.maxPushConstantsSize;
   if (s->script->push_constant_size > limit) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED,
                    "the device has only %u bytes of push constants", limit);
   }
   /* All of them, since a shader may declare more than the script sets. */
   s->push_constant_size = limit;

   VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = s->num_sets,
      .pSetLayouts = s->set_layouts,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){s->stages, 0, s->push_constant_size},
   };
   RUN_VK(s->job, vkCreatePipelineLayout, s->device, &info, NULL, &s->layout);
}

static void
create_module(run_session *s, shader_stage stage)
{
   VkShaderModuleCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = s->spirv[stage].num_words * sizeof(uint32_t),
      .pCode = s->spirv[stage].words,
   };
   if (info.codeSize)
      RUN_VK(s->job, vkCreateShaderModule, s->device, &info, NULL, &s->modules[stage]);
}

void
run_session_create(run_session *s)
{
   s->device = run_create_device(s->job, s->gpu, s->script);
   s->stages = VK_SHADER_STAGE_COMPUTE_BIT;
   if (s->script->draws)
      s->stages |= VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
   create_queue_objects(s);
   create_buffers(s);
   create_pipeline_layout(s);
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
      create_module(s, stage);

   if (s->script->draws) {
      run_framebuffer_create(s);
      run_graphics_create(s);
   }
}

VkPipeline
run_session_compute_pipeline(run_session *s, const char *entry_point)
{
   for (uint32_t i = 0; i < s->pipelines.count; i++) {
      if (!strcmp(s->pipelines.data[i].entry_point, entry_point))
         return s->pipelines.data[i].pipeline;
   }

   VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = s->script->subgroup_size,
   };
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage.pNext = s->script->subgroup_size ? &subgroup : NULL,
      .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .stage.module = s->modules[SHADER_STAGE_COMPUTE],
      .stage.pName = entry_point,
      .layout = s->layout,
   };
   util_vec_push(&s->job->arena, &s->pipelines, (run_pipeline){entry_point});
   VkPipeline *pipeline = &util_vec_last(&s->pipelines).pipeline;
   RUN_VK(s->job, vkCreateComputePipelines, s->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
   return *pipeline;
}

void
run_session_destroy(run_session *s)
{
   if (!s->device)
      return;

   vkDestroyCommandPool(s->device, s->command_pool, NULL);
   vkDestroyFence(s->device, s->fence, NULL);
   for (uint32_t i = 0; i < s->pipelines.count; i++)
      vkDestroyPipeline(s->device, s->pipelines.data[i].pipeline, NULL);
   run_graphics_destroy(s);
   run_framebuffer_destroy(s);
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
      vkDestroyShaderModule(s->device, s->modules[stage], NULL);
   vkDestroyPipelineLayout(s->device, s->layout, NULL);
   vkDestroyDescriptorPool(s->device, s->descriptor_pool, NULL);
   for (uint32_t set = 0; set < s->num_sets; set++)
      vkDestroyDescriptorSetLayout(s->device, s->set_layouts[set], NULL);
   for (uint32_t i = 0; s->buffers && i < s->script->buffers.count; i++)
      run_buffer_destroy(s, &s->buffers[i]);
   vkDestroyDevice(s->device, NULL);
}
