#include "vulkan/client.h"

#include <stdio.h>
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "util/text.h"

#define BUFFER_OFFSET 256

static VkBool32
keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
             const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
   client *c = user;
   if (data->pMessageIdName && strcmp(data->pMessageIdName, "Tepui") == 0)
      snprintf(c->driver_message, sizeof(c->driver_message), "%s", data->pMessage);
   else if ((type & VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT) && !c->validation_message[0])
      snprintf(c->validation_message, sizeof(c->validation_message), "%s", data->pMessage);
   return VK_FALSE;
}

const client_chip *
client_find_chip(void)
{
   const VkPhysicalDeviceType discrete = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
   const VkPhysicalDeviceType integrated = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
   const client_chip chips[] = {
      {"gfx1030", VENDOR_AMD, 0x73bf, discrete, 32, 64, 0x04, "s_endpgm"},
      {"tgl", VENDOR_INTEL, 0x9a49, integrated, 8, 32, 0x29, "EOT"},
      {"dg2", VENDOR_INTEL, 0x56a0, discrete, 8, 32, 0x29, "EOT"},
      {"g13", VENDOR_APPLE, 0x8103, integrated, 32, 32, 0x0a, "stop"},
   };
   const char *target = getenv("TEPUI_SIM");
   for (size_t i = 0; target && i < ARRAY_SIZE(chips); i++) {
      if (strcmp(chips[i].target, target) == 0)
         return util_memdup(&test_job()->arena, &chips[i], sizeof(chips[i]));
   }
   FAIL("TEPUI_SIM names no simulated GPU");
}

client *
client_open_instance(uint32_t flags)
{
   client *c = util_znew(&test_job()->arena, client, 1);
   const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      STRUCTURE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = keep_message,
      .pUserData = c,
   };
   const VkInstanceCreateInfo info = {
      STRUCTURE(INSTANCE_CREATE_INFO),
      .pNext = &messenger,
      .pApplicationInfo =
         &(VkApplicationInfo){STRUCTURE(APPLICATION_INFO), .pApplicationName = "tepui-test",
                              .apiVersion = VK_API_VERSION_1_2},
      .enabledLayerCount = flags & CLIENT_UNVALIDATED ? 0 : 1,
      .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
      .enabledExtensionCount = 2,
      .ppEnabledExtensionNames = (const char *[]){"VK_EXT_debug_utils", "VK_EXT_debug_report"},
   };
   EXPECT_OK(vkCreateInstance(&info, NULL, &c->instance));
   EXPECT_OK(CLIENT_INSTANCE_FUNCTION(c, vkCreateDebugUtilsMessengerEXT)(c->instance, &messenger,
                                                                         NULL, &c->messenger));
   return c;
}

bool
client_has_extension(const client *c, const char *name)
{
   VkExtensionProperties list[256];
   uint32_t count = ARRAY_SIZE(list);
   vkEnumerateDeviceExtensionProperties(c->physical, NULL, &count, list);
   while (count && strcmp(list[count - 1].extensionName, name) != 0)
      count--;
   return count;
}

/* As large as that of any extension below. */
typedef struct feature_structure {
   VkStructureType sType;
   void *pNext;
   VkBool32 features[8];
} feature_structure;

static void
create_device(client *c, uint32_t flags)
{
#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name
   static const struct {
      const char *name;
      VkStructureType features;
      uint32_t needed_flags;
   } wanted[] = {
      {"VK_EXT_depth_clip_enable", FEATURES(DEPTH_CLIP_ENABLE_FEATURES_EXT)},
      {"VK_EXT_host_image_copy", 0, CLIENT_UNVALIDATED}, /* Debian's layer warns of it */
      {"VK_EXT_line_rasterization", FEATURES(LINE_RASTERIZATION_FEATURES_EXT)},
      {"VK_EXT_pipeline_creation_cache_control",
       FEATURES(PIPELINE_CREATION_CACHE_CONTROL_FEATURES)},
      {"VK_EXT_pipeline_creation_feedback"},
      {"VK_EXT_provoking_vertex", FEATURES(PROVOKING_VERTEX_FEATURES_EXT)},
      {"VK_EXT_shader_demote_to_helper_invocation",
       FEATURES(SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES)},
      {"VK_EXT_subgroup_size_control", FEATURES(SUBGROUP_SIZE_CONTROL_FEATURES)},
      {"VK_KHR_dynamic_rendering", FEATURES(DYNAMIC_RENDERING_FEATURES)},
      {"VK_KHR_maintenance4", FEATURES(MAINTENANCE_4_FEATURES)},
      {"VK_KHR_pipeline_executable_properties",
       FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)},
   };
#undef FEATURES
   const char *extensions[ARRAY_SIZE(wanted)];
   feature_structure structures[ARRAY_SIZE(wanted)];
   uint32_t num_extensions = 0;
   VkPhysicalDeviceVulkan12Features v12 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)};
   for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
      if (wanted[i].needed_flags & ~flags || !client_has_extension(c, wanted[i].name))
         continue;
      extensions[num_extensions++] = wanted[i].name;
      structures[i] = (feature_structure){wanted[i].features, v12.pNext};
      if (wanted[i].features)
         v12.pNext = &structures[i];
   }
   VkPhysicalDeviceVulkan11Features v11 = {STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &v12};
   VkPhysicalDeviceFeatures2 features = {STRUCTURE(PHYSICAL_DEVICE_FEATURES_2), &v11};
   vkGetPhysicalDeviceFeatures2(c->physical, &features);
   features.features.robustBufferAccess = (flags & CLIENT_ROBUST) != 0;
   c->features = features.features;
   c->features_1_2 = v12;
   c->features_1_2.pNext = NULL;

   const VkDeviceCreateInfo info = {
      STRUCTURE(DEVICE_CREATE_INFO),
      .pNext = &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
         &(VkDeviceQueueCreateInfo){STRUCTURE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                    .pQueuePriorities = &(float){1}},
      .enabledExtensionCount = num_extensions,
      .ppEnabledExtensionNames = extensions,
   };
   EXPECT_OK(vkCreateDevice(c->physical, &info, NULL, &c->device));
   vkGetDeviceQueue(c->device, 0, 0, &c->queue);
}

client *
client_open(uint32_t flags)
{
   client *c = client_open_instance(flags);
   EXPECT(vkEnumeratePhysicalDevices(c->instance, &(uint32_t){1}, &c->physical) >= 0 &&
          c->physical);
   create_device(c, flags);

   CLIENT_CREATE(c, CommandPool, &c->command_pool, STRUCTURE(COMMAND_POOL_CREATE_INFO),
                 .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
   VkDescriptorPoolSize sizes[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1];
   for (unsigned type = 0; type < ARRAY_SIZE(sizes); type++)
      sizes[type] = (VkDescriptorPoolSize){type, 256};
   CLIENT_CREATE(c, DescriptorPool, &c->descriptor_pool, STRUCTURE(DESCRIPTOR_POOL_CREATE_INFO),
                 .maxSets = 256, .poolSizeCount = ARRAY_SIZE(sizes), .pPoolSizes = sizes);
   return c;
}

void
client_release(client *c, size_t keep)
{
   while (c->objects.count > keep) {
      client_object object = util_vec_pop(&c->objects);
      object.destroy(c->device, object.handle, NULL);
   }
}

void
client_close(client *c)
{
   if (c->device)
      vkDeviceWaitIdle(c->device);
   client_release(c, 0);
   vkDestroyDevice(c->device, NULL);
   CLIENT_INSTANCE_FUNCTION(c, vkDestroyDebugUtilsMessengerEXT)(c->instance, c->messenger, NULL);
   vkDestroyInstance(c->instance, NULL);
   EXPECT_STRING(c->validation_message, "");
}

void
client_own(client *c, void (*destroy)(void), void *handle)
{
   util_vec_push(&test_job()->arena, &c->objects,
                 (client_object){(client_destructor)destroy, handle});
}

static const VkBufferUsageFlags all_uses =
   VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
   VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
   VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;

static client_buffer
create_buffer(client *c, VkDeviceSize size, uint32_t memory_type, VkBufferUsageFlags usage)
{
   client_buffer result = {0};
   CLIENT_CREATE(c, Buffer, &result.buffer, STRUCTURE(BUFFER_CREATE_INFO), .size = size,
                 .usage = usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
   VkMemoryRequirements needs;
   vkGetBufferMemoryRequirements(c->device, result.buffer, &needs);

   VkDeviceMemory memory;
   const VkMemoryAllocateInfo info = {
      STRUCTURE(MEMORY_ALLOCATE_INFO),
      .pNext = &(VkMemoryAllocateFlagsInfo){STRUCTURE(MEMORY_ALLOCATE_FLAGS_INFO),
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT},
      .allocationSize = BUFFER_OFFSET + needs.size,
      .memoryTypeIndex = memory_type,
   };
   EXPECT_OK(vkAllocateMemory(c->device, &info, NULL, &memory));
   client_own(c, (void (*)(void))vkFreeMemory, memory);
   EXPECT_OK(vkBindBufferMemory(c->device, result.buffer, memory, BUFFER_OFFSET));
   result.address = vkGetBufferDeviceAddress(
      c->device,
      &(VkBufferDeviceAddressInfo){STRUCTURE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = result.buffer});

   VkPhysicalDeviceMemoryProperties types;
   vkGetPhysicalDeviceMemoryProperties(c->physical, &types);
   if (types.memoryTypes[memory_type].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
      EXPECT_OK(vkMapMemory(c->device, memory, BUFFER_OFFSET, size, 0, (void **)&result.bytes));
      memset(result.bytes, CLIENT_POISON & 0xff, size);
   }
   return result;
}

client_buffer
client_buffer_of_type(client *c, VkDeviceSize size, uint32_t memory_type)
{
   return create_buffer(c, size, memory_type, all_uses);
}

client_buffer
client_buffer_for(client *c, VkDeviceSize size, VkBufferUsageFlags usage)
{
   VkPhysicalDeviceMemoryProperties types;
   vkGetPhysicalDeviceMemoryProperties(c->physical, &types);
   uint32_t type = 0;
   while (!(types.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      type++;
   return create_buffer(c, size, type, usage);
}

client_buffer
client_buffer_create(client *c, VkDeviceSize size)
{
   return client_buffer_for(c, size, all_uses);
}

void
client_expect_words(const char *file, int line, const uint32_t *got, const uint32_t *want,
                    size_t count)
{
   for (size_t i = 0; i < count; i++) {
      if (got[i] != want[i])
         test_fail(file, line, "word %zu is 0x%x, not 0x%x", i, got[i], want[i]);
   }
}

static VkCommandBuffer
begin(client *c, VkCommandBufferLevel level)
{
   VkCommandBuffer cmd;
   const VkCommandBufferAllocateInfo allocation = {STRUCTURE(COMMAND_BUFFER_ALLOCATE_INFO), NULL,
                                                   c->command_pool, level, 1};
   EXPECT_OK(vkAllocateCommandBuffers(c->device, &allocation, &cmd));
   const VkCommandBufferBeginInfo info = {
      STRUCTURE(COMMAND_BUFFER_BEGIN_INFO),
      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
      .pInheritanceInfo =
         &(VkCommandBufferInheritanceInfo){STRUCTURE(COMMAND_BUFFER_INHERITANCE_INFO)},
   };
   EXPECT_OK(vkBeginCommandBuffer(cmd, &info));
   return cmd;
}

VkCommandBuffer
client_begin(client *c)
{
   return begin(c, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

VkCommandBuffer
client_begin_secondary(client *c)
{
   return begin(c, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

void
client_barrier(VkCommandBuffer cmd, VkPipelineStageFlags from, VkPipelineStageFlags to)
{
   const VkMemoryBarrier barrier = {STRUCTURE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
   vkCmdPipelineBarrier(cmd, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void
client_end(VkCommandBuffer cmd)
{
   client_barrier(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT);
   EXPECT_OK(vkEndCommandBuffer(cmd));
}

void
client_submit(client *c, VkCommandBuffer cmd, VkFence fence)
{
   const VkSubmitInfo info = {STRUCTURE(SUBMIT_INFO), .commandBufferCount = 1,
                              .pCommandBuffers = &cmd};
   EXPECT_OK(vkQueueSubmit(c->queue, 1, &info, fence));
}

void
client_run(client *c, VkCommandBuffer cmd)
{
   client_end(cmd);
   client_submit(c, cmd, VK_NULL_HANDLE);
   EXPECT_OK(vkQueueWaitIdle(c->queue));
}

VkFence
client_fence(client *c, VkFenceCreateFlags flags)
{
   VkFence fence;
   CLIENT_CREATE(c, Fence, &fence, STRUCTURE(FENCE_CREATE_INFO), .flags = flags);
   return fence;
}

VkSemaphore
client_timeline(client *c, uint64_t value)
{
   const VkSemaphoreTypeCreateInfo type = {STRUCTURE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                           VK_SEMAPHORE_TYPE_TIMELINE, value};
   VkSemaphore semaphore;
   CLIENT_CREATE(c, Semaphore, &semaphore, STRUCTURE(SEMAPHORE_CREATE_INFO), &type);
   return semaphore;
}

VkPipelineShaderStageCreateInfo
client_stage(client *c, VkShaderStageFlagBits stage, const char *source)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "#version 450\n%s", source);
   const glsl_request request = {
      .stage = stage == VK_SHADER_STAGE_VERTEX_BIT     ? SHADER_STAGE_VERTEX
               : stage == VK_SHADER_STAGE_FRAGMENT_BIT ? SHADER_STAGE_FRAGMENT
                                                       : SHADER_STAGE_COMPUTE,
      .sources = &(glsl_source){"test", util_text_string(&text), text.chars.count},
      .num_sources = 1,
      .vulkan_minor = 2,
   };
   size_t count;
   const uint32_t *words = glsl_compile(test_job(), &request, &count);

   VkPipelineShaderStageCreateInfo info = {STRUCTURE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                           .stage = stage, .pName = "main"};
   CLIENT_CREATE(c, ShaderModule, &info.module, STRUCTURE(SHADER_MODULE_CREATE_INFO),
                 .codeSize = count * sizeof(*words), .pCode = words);
   return info;
}

VkDescriptorSetLayout
client_set_layout(client *c, const VkDescriptorSetLayoutBinding *bindings, uint32_t count)
{
   VkDescriptorSetLayout layout;
   CLIENT_CREATE(c, DescriptorSetLayout, &layout, STRUCTURE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                 .bindingCount = count, .pBindings = bindings);
   return layout;
}

VkPipelineLayout
client_pipeline_layout(client *c, const VkDescriptorSetLayout *sets, uint32_t count)
{
   const VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
   VkPipelineLayout layout;
   CLIENT_CREATE(c, PipelineLayout, &layout, STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO),
                 .setLayoutCount = count, .pSetLayouts = sets, .pushConstantRangeCount = 1,
                 .pPushConstantRanges = &push);
   return layout;
}

VkDescriptorSet
client_set(client *c, VkDescriptorSetLayout layout)
{
   const VkDescriptorSetAllocateInfo info = {STRUCTURE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL,
                                             c->descriptor_pool, 1, &layout};
   VkDescriptorSet set;
   EXPECT_OK(vkAllocateDescriptorSets(c->device, &info, &set));
   return set;
}

void
client_write_buffers(client *c, VkDescriptorSet set, uint32_t binding, uint32_t element,
                     VkDescriptorType type, const VkDescriptorBufferInfo *buffers, uint32_t count)
{
   const VkWriteDescriptorSet write = {
      STRUCTURE(WRITE_DESCRIPTOR_SET), NULL, set, binding, element, count, type,
      .pBufferInfo = buffers};
   vkUpdateDescriptorSets(c->device, 1, &write, 0, NULL);
}

VkPipeline
client_compute_pipeline(client *c, VkPipelineLayout layout, const char *source)
{
   client_kernel kernel = {.info = {STRUCTURE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
                                    .stage = client_stage(c, VK_SHADER_STAGE_COMPUTE_BIT, source)}};
   client_kernel_build(c, &kernel, VK_NULL_HANDLE);
   return kernel.pipeline;
}

client_kernel
client_kernel_describe(client *c, uint32_t words, const char *source)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text, "layout(binding = 0) buffer Data { uint data[]; };\n%s", source);

   const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
   VkDescriptorSetLayout layout =
      client_set_layout(c, &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_ALL}, 1);
   client_kernel kernel = {.info = {STRUCTURE(COMPUTE_PIPELINE_CREATE_INFO)}};
   kernel.info.stage = client_stage(c, VK_SHADER_STAGE_COMPUTE_BIT, util_text_string(&text));
   kernel.info.layout = client_pipeline_layout(c, &layout, 1);
   kernel.set = client_set(c, layout);
   kernel.data = client_buffer_create(c, words * sizeof(uint32_t));
   client_write_buffers(c, kernel.set, 0, 0, type,
                        &(VkDescriptorBufferInfo){kernel.data.buffer, 0, VK_WHOLE_SIZE}, 1);
   return kernel;
}

void
client_kernel_build(client *c, client_kernel *kernel, VkPipelineCache cache)
{
   if (vkCreateComputePipelines(c->device, cache, 1, &kernel->info, NULL, &kernel->pipeline))
      FAIL("no pipeline: %s", c->driver_message);
   client_own(c, (void (*)(void))vkDestroyPipeline, kernel->pipeline);
}

client_kernel
client_kernel_create(client *c, uint32_t words, const char *source)
{
   client_kernel kernel = client_kernel_describe(c, words, source);
   client_kernel_build(c, &kernel, VK_NULL_HANDLE);
   return kernel;
}

void
client_kernel_bind(VkCommandBuffer cmd, const client_kernel *kernel)
{
   vkCmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->pipeline);
   vkCmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, kernel->info.layout, 0, 1,
                           &kernel->set, 0, NULL);
}

void
client_kernel_push(VkCommandBuffer cmd, const client_kernel *kernel, uint32_t word)
{
   vkCmdPushConstants(cmd, kernel->info.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(word),
                      &word);
}

void
client_kernel_run(client *c, const client_kernel *kernel, uint32_t workgroups)
{
   VkCommandBuffer cmd = client_begin(c);
   client_kernel_bind(cmd, kernel);
   vkCmdDispatch(cmd, workgroups, 1, 1);
   client_run(c, cmd);
}
