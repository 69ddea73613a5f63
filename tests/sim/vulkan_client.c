/* Vulkan commands that scripts cannot express, for test_radv.py to run on a stock driver. They make
 * it emit the packets and typed buffer instructions that plain dispatches do not.
 *
 * Expected values come from the Vulkan specification.
 */
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#include "compiler/glsl/glsl.h"
#include "harness/test.h"

#define BUFFER_SIZE (1 << 20)
#define WINDOW 24 /* bytes behind the storage buffer descriptor */
#define OUT 256   /* the word where shaders put results, through the buffer's address */
#define OK(call) EXPECT_EQ(call, VK_SUCCESS)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum {
   GRAPHICS_FAMILY,
   COMPUTE_FAMILY
};

/* One device, one buffer and one command buffer that is being recorded. */
typedef struct rig {
   VkInstance instance;
   VkPhysicalDevice physical;
   VkDevice device;
   VkQueue queue;
   VkBuffer buffer;
   uint32_t *words;
   VkCommandPool pool;
   VkCommandBuffer commands;
} rig;

static bool
has_extension(VkPhysicalDevice physical, const char *name)
{
   VkExtensionProperties extensions[512];
   uint32_t count = ARRAY_SIZE(extensions);
   OK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
   while (count && strcmp(extensions[count - 1].extensionName, name) != 0)
      count--;
   return count;
}

/* Returns the family, which is the only one if the driver has no other. */
static uint32_t
create_device(rig *r, uint32_t family)
{
   VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
   VkInstanceCreateInfo instance = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
   OK(vkCreateInstance(&instance, NULL, &r->instance));
   EXPECT(vkEnumeratePhysicalDevices(r->instance, &(uint32_t){1}, &r->physical) >= 0);
   uint32_t families;
   vkGetPhysicalDeviceQueueFamilyProperties(r->physical, &families, NULL);
   family = MIN2(family, families - 1);

   VkPhysicalDeviceVulkan12Features newer = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)};
   VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &newer};
   vkGetPhysicalDeviceFeatures2(r->physical, &features);
   VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family,
                                    .queueCount = 1, .pQueuePriorities = &(float){1}};
   const char *extension = VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME;
   VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = has_extension(r->physical, extension),
                                .ppEnabledExtensionNames = &extension};
   OK(vkCreateDevice(r->physical, &device, NULL, &r->device));
   vkGetDeviceQueue(r->device, family, 0, &r->queue);
   return family;
}

static void
create_buffer(rig *r)
{
   const VkBufferUsageFlags core_usages = 0x1ff;
   VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = BUFFER_SIZE,
                                .usage = core_usages | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                         VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT};
   OK(vkCreateBuffer(r->device, &buffer, NULL, &r->buffer));

   VkPhysicalDeviceMemoryProperties types;
   vkGetPhysicalDeviceMemoryProperties(r->physical, &types);
   VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
   VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), &flags, BUFFER_SIZE};
   while (!(types.memoryTypes[allocation.memoryTypeIndex].propertyFlags &
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      allocation.memoryTypeIndex++;

   VkDeviceMemory memory;
   OK(vkAllocateMemory(r->device, &allocation, NULL, &memory));
   OK(vkBindBufferMemory(r->device, r->buffer, memory, 0));
   OK(vkMapMemory(r->device, memory, 0, BUFFER_SIZE, 0, (void **)&r->words));
   memset(r->words, 0, BUFFER_SIZE);
}

static VkCommandBuffer
begin_commands(const rig *r, VkCommandBufferLevel level)
{
   VkCommandBuffer commands;
   VkCommandBufferAllocateInfo allocation = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, r->pool,
                                             level, 1};
   OK(vkAllocateCommandBuffers(r->device, &allocation, &commands));
   VkCommandBufferInheritanceInfo inheritance = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
   VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL, 0, &inheritance};
   OK(vkBeginCommandBuffer(commands, &begin));
   return commands;
}

static rig
open_rig(uint32_t family)
{
   rig r = {0};
   family = create_device(&r, family);
   create_buffer(&r);
   VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family};
   OK(vkCreateCommandPool(r.device, &pool, NULL, &r.pool));
   r.commands = begin_commands(&r, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
   return r;
}

static void
barrier(const rig *r)
{
   const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
   VkMemoryBarrier memory = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                             VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
   vkCmdPipelineBarrier(r->commands, all, all, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void
submit(const rig *r)
{
   OK(vkEndCommandBuffer(r->commands));
   VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                        .pCommandBuffers = &r->commands};
   OK(vkQueueSubmit(r->queue, 1, &info, VK_NULL_HANDLE));
}

static void
finish(const rig *r)
{
   submit(r);
   OK(vkQueueWaitIdle(r->queue));
}

static VkPipeline
create_pipeline(const rig *r, VkPipelineLayout layout, const char *body)
{
   char text[1024];
   snprintf(text, sizeof(text),
            "#version 450\n"
            "#extension GL_EXT_buffer_reference : require\n"
            "layout(local_size_x = 4) in;\n"
            "layout(buffer_reference, std430) buffer Words { uint w[]; };\n"
            "layout(push_constant) uniform Push { Words o; };\n"
            "layout(binding = 0, std430) buffer Window { uint window[]; };\n"
            "layout(binding = 1) uniform samplerBuffer texels;\n"
            "layout(binding = 2) writeonly uniform imageBuffer image;\n"
            "void main() { uint id = gl_GlobalInvocationID.x; %s }\n",
            body);
   glsl_source source = {"shader", text, strlen(text)};
   glsl_request request = {SHADER_STAGE_COMPUTE, &source, 1, .vulkan_minor = 2};
   size_t count;
   VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO)};
   code.pCode = glsl_compile(test_job(), &request, &count);
   code.codeSize = count * sizeof(uint32_t);

   VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
                                       .flags = VK_PIPELINE_CREATE_DISPATCH_BASE,
                                       .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                 .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                 .pName = "main"}};
   OK(vkCreateShaderModule(r->device, &code, NULL, &info.stage.module));
   VkPipeline pipeline;
   OK(vkCreateComputePipelines(r->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
   return pipeline;
}

static const VkDescriptorSetLayoutBinding bindings[] = {
   {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
   {1, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
   {2, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT},
};

/* Every descriptor covers the first WINDOW bytes. */
static VkDescriptorSet
create_set(const rig *r, VkDescriptorSetLayout layout, VkFormat format)
{
   VkDescriptorPoolSize sizes[ARRAY_SIZE(bindings)];
   for (unsigned i = 0; i < ARRAY_SIZE(bindings); i++)
      sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, 1};
   VkDescriptorPoolCreateInfo pool = {
      TYPE(DESCRIPTOR_POOL_CREATE_INFO), NULL, 0, 1, ARRAY_SIZE(sizes), sizes};
   VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                             .descriptorSetCount = 1, .pSetLayouts = &layout};
   OK(vkCreateDescriptorPool(r->device, &pool, NULL, &allocation.descriptorPool));
   VkDescriptorSet set;
   OK(vkAllocateDescriptorSets(r->device, &allocation, &set));

   VkBufferView view;
   VkBufferViewCreateInfo texels = {
      TYPE(BUFFER_VIEW_CREATE_INFO), NULL, 0, r->buffer, format, 0, WINDOW};
   OK(vkCreateBufferView(r->device, &texels, NULL, &view));
   VkDescriptorBufferInfo range = {r->buffer, 0, WINDOW};
   for (unsigned i = 0; i < ARRAY_SIZE(bindings); i++) {
      VkWriteDescriptorSet write = {
         TYPE(WRITE_DESCRIPTOR_SET), NULL, set, i, 0, 1, sizes[i].type, NULL, &range, &view};
      vkUpdateDescriptorSets(r->device, 1, &write, 0, NULL);
   }
   return set;
}

static void
bind_shader(const rig *r, VkFormat format, const char *body)
{
   VkDescriptorSetLayout set_layout;
   VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0,
                                               ARRAY_SIZE(bindings), bindings};
   OK(vkCreateDescriptorSetLayout(r->device, &set_info, NULL, &set_layout));
   VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};
   VkPipelineLayoutCreateInfo info = {
      TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &set_layout, 1, &push};
   VkPipelineLayout layout;
   OK(vkCreatePipelineLayout(r->device, &info, NULL, &layout));

   VkBufferDeviceAddressInfo buffer = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = r->buffer};
   VkDeviceAddress out = vkGetBufferDeviceAddress(r->device, &buffer) + OUT * sizeof(uint32_t);
   VkDescriptorSet set = create_set(r, set_layout, format);
   const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
   vkCmdBindPipeline(r->commands, compute, create_pipeline(r, layout, body));
   vkCmdBindDescriptorSets(r->commands, compute, layout, 0, 1, &set, 0, NULL);
   vkCmdPushConstants(r->commands, layout, push.stageFlags, 0, push.size, &out);
}

static void
bind_counter(const rig *r)
{
   bind_shader(r, VK_FORMAT_R32_SFLOAT,
               "atomicAdd(o.w[gl_WorkGroupID.x], 1); atomicMax(o.w[16], gl_NumWorkGroups.y);");
}

/* Small transfers are packets and large ones are shaders. */
TEST(commands, fills_updates_and_copies)
{
   for (uint32_t family = GRAPHICS_FAMILY; family <= COMPUTE_FAMILY; family++) {
      rig r = open_rig(family);
      uint8_t *expected = calloc(1, BUFFER_SIZE), *bytes = (uint8_t *)r.words;
      for (unsigned i = 0; i < BUFFER_SIZE / 4; i++)
         bytes[i] = expected[i] = (uint8_t)(i * 7 + i / 251);

      const VkBufferCopy copies[] = {{1, 300003, 77}, {5, 310001, 70001}, {16, 400000, 200004}};
      vkCmdCopyBuffer(r.commands, r.buffer, r.buffer, ARRAY_SIZE(copies), copies);
      for (unsigned i = 0; i < ARRAY_SIZE(copies); i++)
         memcpy(expected + copies[i].dstOffset, expected + copies[i].srcOffset, copies[i].size);
      vkCmdFillBuffer(r.commands, r.buffer, 700004, 12, 0x11111111);
      memset(expected + 700004, 0x11, 12);
      vkCmdFillBuffer(r.commands, r.buffer, 710000, 100020, 0x22222222);
      memset(expected + 710000, 0x22, 100020);
      vkCmdUpdateBuffer(r.commands, r.buffer, 900004, 40, expected);
      memcpy(expected + 900004, expected, 40);
      vkCmdUpdateBuffer(r.commands, r.buffer, 910000, 9000, expected);
      memcpy(expected + 910000, expected, 9000);

      finish(&r);
      EXPECT(memcmp(bytes, expected, BUFFER_SIZE) == 0);
      free(expected);
   }
}

TEST(commands, indirect_and_offset_dispatches)
{
   for (uint32_t family = GRAPHICS_FAMILY; family <= COMPUTE_FAMILY; family++) {
      rig r = open_rig(family);
      memcpy(&r.words[16], (uint32_t[]){2, 3, 1}, 12);
      barrier(&r);
      bind_counter(&r);
      vkCmdDispatchIndirect(r.commands, r.buffer, 64);
      vkCmdDispatchBase(r.commands, 3, 0, 0, 2, 1, 1);
      finish(&r);
      EXPECT(memcmp(&r.words[OUT], (uint32_t[]){12, 12, 0, 4, 4, 0}, 24) == 0);
      EXPECT_EQ(r.words[OUT + 16], 3);
   }
}

TEST(commands, long_and_secondary_command_buffers)
{
   for (uint32_t family = GRAPHICS_FAMILY; family <= COMPUTE_FAMILY; family++) {
      rig r = open_rig(family), secondary = r;
      secondary.commands = begin_commands(&r, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
      bind_counter(&secondary);
      for (unsigned i = 0; i < 6000; i++)
         vkCmdDispatch(secondary.commands, 1, 1, 1);
      OK(vkEndCommandBuffer(secondary.commands));
      vkCmdExecuteCommands(r.commands, 1, &secondary.commands);
      bind_counter(&r);
      vkCmdDispatch(r.commands, 1, 1, 1);
      finish(&r);
      EXPECT_EQ(r.words[OUT], 4 * 6001);
   }
}

TEST(commands, conditional_dispatches)
{
   for (uint32_t family = GRAPHICS_FAMILY; family <= COMPUTE_FAMILY; family++) {
      rig r = open_rig(family);
      void (*begin)(VkCommandBuffer, const VkConditionalRenderingBeginInfoEXT *) =
         (PFN_vkCmdBeginConditionalRenderingEXT)vkGetDeviceProcAddr(
            r.device, "vkCmdBeginConditionalRenderingEXT");
      void (*end)(VkCommandBuffer) = (PFN_vkCmdEndConditionalRenderingEXT)vkGetDeviceProcAddr(
         r.device, "vkCmdEndConditionalRenderingEXT");
      r.words[1] = 9;
      bind_counter(&r);
      for (unsigned i = 0; i < 4; i++) {
         VkConditionalRenderingBeginInfoEXT info = {TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT),
                                                    NULL, r.buffer, i % 2 * 4, i / 2};
         begin(r.commands, &info);
         vkCmdDispatchBase(r.commands, i, 0, 0, 1, 1, 1);
         end(r.commands);
      }
      finish(&r);
      EXPECT(memcmp(&r.words[OUT], (uint32_t[]){0, 4, 4, 0}, 16) == 0);
   }
}

static VkQueryPool
create_queries(const rig *r, VkQueryType type)
{
   VkQueryPool pool;
   VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO),
                                 NULL,
                                 0,
                                 type,
                                 2,
                                 VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
   OK(vkCreateQueryPool(r->device, &info, NULL, &pool));
   vkCmdResetQueryPool(r->commands, pool, 0, 2);
   return pool;
}

TEST(commands, timestamps_and_statistics)
{
   for (uint32_t family = GRAPHICS_FAMILY; family <= COMPUTE_FAMILY; family++) {
      rig r = open_rig(family);
      VkQueryPool times = create_queries(&r, VK_QUERY_TYPE_TIMESTAMP);
      VkQueryPool counts = create_queries(&r, VK_QUERY_TYPE_PIPELINE_STATISTICS);
      bind_counter(&r);
      vkCmdWriteTimestamp(r.commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
      vkCmdBeginQuery(r.commands, counts, 0, 0);
      vkCmdDispatch(r.commands, 5, 3, 1);
      vkCmdEndQuery(r.commands, counts, 0);
      vkCmdWriteTimestamp(r.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, times, 1);
      const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
      vkCmdCopyQueryPoolResults(r.commands, times, 0, 2, r.buffer, 0, 8, flags);
      vkCmdCopyQueryPoolResults(r.commands, counts, 0, 1, r.buffer, 16, 8, flags);
      finish(&r);

      uint64_t results[3];
      memcpy(results, r.words, sizeof(results));
      EXPECT(results[0] && results[0] < results[1]);
      /* RADV 22.3.6 looks for a compute ring's count in the wrong place; later versions do not. */
      EXPECT(family == COMPUTE_FAMILY || results[2] == 60);
   }
}

TEST(commands, events_both_ways)
{
   for (uint32_t family = GRAPHICS_FAMILY; family <= COMPUTE_FAMILY; family++) {
      rig r = open_rig(family);
      VkEvent from_host, from_device;
      VkEventCreateInfo info = {TYPE(EVENT_CREATE_INFO)};
      OK(vkCreateEvent(r.device, &info, NULL, &from_host));
      OK(vkCreateEvent(r.device, &info, NULL, &from_device));
      vkCmdWaitEvents(r.commands, 1, &from_host, VK_PIPELINE_STAGE_HOST_BIT,
                      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, NULL, 0, NULL, 0, NULL);
      vkCmdSetEvent(r.commands, from_device, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
      submit(&r);
      EXPECT_EQ(vkGetEventStatus(r.device, from_device), VK_EVENT_RESET);
      OK(vkSetEvent(r.device, from_host));
      OK(vkQueueWaitIdle(r.queue));
      EXPECT_EQ(vkGetEventStatus(r.device, from_device), VK_EVENT_SET);
   }
}

/* An empty submission makes the driver pass fences through sync files. */
TEST(commands, timeline_wait_before_signal)
{
   rig r = open_rig(GRAPHICS_FAMILY);
   VkSemaphore semaphore;
   VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                     VK_SEMAPHORE_TYPE_TIMELINE};
   OK(vkCreateSemaphore(r.device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type},
                        NULL, &semaphore));

   const uint64_t one = 1, two = 2;
   const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
   VkTimelineSemaphoreSubmitInfo points = {
      TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), NULL, 1, &one, 1, &two};
   VkSubmitInfo info = {TYPE(SUBMIT_INFO), &points, 1, &semaphore, &stage, 0, NULL, 1, &semaphore};
   OK(vkQueueSubmit(r.queue, 1, &info, VK_NULL_HANDLE));

   VkSemaphoreWaitInfo wait = {TYPE(SEMAPHORE_WAIT_INFO), NULL, 0, 1, &semaphore, &two};
   EXPECT_EQ(vkWaitSemaphores(r.device, &wait, 1000000), VK_TIMEOUT);
   OK(vkSignalSemaphore(
      r.device, &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO), NULL, semaphore, one}));
   OK(vkWaitSemaphores(r.device, &wait, UINT64_MAX));
}

TEST(buffers, accesses_past_the_range_read_zero_and_write_nothing)
{
   rig r = open_rig(GRAPHICS_FAMILY);
   for (unsigned i = 0; i < 16; i++)
      r.words[i] = 100 + i;
   bind_shader(&r, VK_FORMAT_R32_SFLOAT,
               "o.w[id] = window[id] + window[gl_WorkGroupID.x * 6] * 1000;"
               "o.w[8 + id] = floatBitsToUint(texelFetch(texels, int(id)).x);"
               "if (id >= 6) { window[id] = 1; imageStore(image, int(id) + 2, vec4(1)); }");
   vkCmdDispatch(r.commands, 2, 1, 1);
   finish(&r);
   for (unsigned i = 0; i < 8; i++) {
      uint32_t own = i < WINDOW / 4 ? 100 + i : 0;
      EXPECT_EQ(r.words[OUT + i], own + (i < 4 ? 100000 : 0));
      EXPECT_EQ(r.words[OUT + 8 + i], own);
      EXPECT_EQ(r.words[6 + i], 106 + i);
   }
}

/* Texel 0 is read, and what it gave is written to texel 1. */
TEST(buffers, texel_formats)
{
   static const struct {
      VkFormat format;
      unsigned size;
      uint64_t texel;
      float values[4];
   } cases[] = {
      {VK_FORMAT_R8_UNORM, 1, 0x33, {0.2f, 0, 0, 1}},
      {VK_FORMAT_R8G8_SNORM, 2, 0x817f, {1, -1, 0, 1}},
      {VK_FORMAT_R8G8B8A8_UNORM, 4, 0x00ff6633, {0.2f, 0.4f, 1, 0}},
      {VK_FORMAT_B8G8R8A8_UNORM, 4, 0x00ff6633, {1, 0.4f, 0.2f, 0}},
      {VK_FORMAT_A2B10G10R10_UNORM_PACK32, 4, 0x400557ff, {1, 1 / 3.0f, 0, 1 / 3.0f}},
      {VK_FORMAT_B10G11R11_UFLOAT_PACK32, 4, 0x702103c0, {1, 3, 0.5f, 1}},
      {VK_FORMAT_R16_SFLOAT, 2, 0xc100, {-2.5f, 0, 0, 1}},
      {VK_FORMAT_R16G16_UNORM, 4, 0xffff3333, {0.2f, 1, 0, 1}},
      {VK_FORMAT_R16G16B16A16_SFLOAT, 8, 0x4400420040003c00, {1, 2, 3, 4}},
      {VK_FORMAT_R32G32_SFLOAT, 8, 0xc00000003f000000, {0.5f, -2, 0, 1}},
   };
   rig r = open_rig(GRAPHICS_FAMILY);
   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      memset(r.words, 0, WINDOW);
      memcpy(r.words, &cases[i].texel, cases[i].size);
      r.commands = begin_commands(&r, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
      bind_shader(&r, cases[i].format,
                  "vec4 v = texelFetch(texels, 0); o.w[id] = floatBitsToUint(v[id]);"
                  "imageStore(image, 1, v);");
      vkCmdDispatch(r.commands, 1, 1, 1);
      finish(&r);

      for (unsigned c = 0; c < 4; c++)
         EXPECT_EQ(r.words[OUT + c], util_float_bits(cases[i].values[c]));
      uint64_t stored = 0;
      memcpy(&stored, (uint8_t *)r.words + cases[i].size, sizeof(stored));
      EXPECT_EQ(stored, cases[i].texel);
   }
}
