/* Vulkan, called without the loader: transfers, a dispatch, and a draw that samples a texture.
 * Threads share a device, its queue and a pipeline cache. Unless the device is lost, a call that
 * fails must work the second time, and the results must be right.
 */
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "harness/test.h"
#include "stress/workload.h"
#include "vulkan/tvk_api.h"

#define STRUCTURE(name) .sType = VK_STRUCTURE_TYPE_##name
#define SIZE 8
#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define ALL_COMMANDS VK_PIPELINE_STAGE_ALL_COMMANDS_BIT

/* The array is too large for registers, so the dispatch needs scratch memory. */
static const char *const sources[SHADER_STAGE_COUNT] = {
   [SHADER_STAGE_VERTEX] =
      "#version 450\n"
      "void main() { gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1,"
      "                                 (gl_VertexIndex & 2) * 2 - 1, 0, 1); }",
   [SHADER_STAGE_FRAGMENT] = "#version 450\n"
                             "layout(constant_id = 0) const uint number = 0;"
                             "layout(binding = 1) uniform sampler2D picture;"
                             "layout(location = 0) out vec4 color;"
                             "void main() { color = textureLod(picture, vec2(0.5), 1);"
                             "              color.r = number / 255.0; }",
   [SHADER_STAGE_COMPUTE] = "#version 450\n"
                            "layout(constant_id = 0) const uint number = 0;"
                            "layout(binding = 0) buffer Data { uint count, sums[2]; };"
                            "void main() { uint local[300];"
                            "   for (uint i = 0; i < count; i++) local[i] = i + number;"
                            "   sums[gl_WorkGroupID.x] = local[count - 1]; }",
};
static VkShaderModuleCreateInfo module_infos[SHADER_STAGE_COUNT];

typedef struct buffer_contents {
   uint32_t count, sums[2];
   VkDispatchIndirectCommand dispatch;
   uint32_t samples, padding;
   uint32_t pixels[SIZE * SIZE];
} buffer_contents;

typedef struct gpu {
   VkInstance instance;
   VkPhysicalDevice physical;
   VkDevice device;
   VkQueue queue;
   pthread_mutex_t queue_lock;
   VkPipelineCache cache;
   VkShaderModule modules[SHADER_STAGE_COUNT];
} gpu;

enum {
   IMAGE_SAMPLES,
   IMAGE_DEPTH,
   IMAGE_RESOLVED,
   IMAGE_TEXTURE, /* after the attachments */
   IMAGE_COUNT,
};

typedef struct frame {
   gpu *gpu;
   VkDevice device;
   workload_report *report;
   uint32_t number;

   VkBuffer buffer;
   buffer_contents *contents;
   VkImage images[IMAGE_COUNT];
   VkImageView views[IMAGE_COUNT];
   VkDeviceMemory memories[IMAGE_COUNT + 1];
   VkSampler sampler;
   VkDescriptorSetLayout set_layout;
   VkDescriptorPool descriptor_pool;
   VkDescriptorSet set;
   VkPipelineLayout layout;
   VkRenderPass pass;
   VkFramebuffer framebuffer;
   VkPipeline compute, graphics;
   VkQueryPool queries;
   VkEvent event;
   VkCommandPool command_pool;
   VkCommandBuffer primary, secondary;
   VkSemaphore start;
   VkFence done;
} frame;

/* Memory starts some way into its block, so that giving it to free() is an error. */
#define ALLOCATION_OFFSET 16

static void *
allocate(void *data, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
   assert(alignment <= ALLOCATION_OFFSET);
   char *block = malloc(size + ALLOCATION_OFFSET);
   return block ? block + ALLOCATION_OFFSET : NULL;
}

static void
release(void *data, void *memory)
{
   if (memory)
      free((char *)memory - ALLOCATION_OFFSET);
}

static const VkAllocationCallbacks allocator = {.pfnAllocation = allocate, .pfnFree = release};

static bool
may_repeat(workload_report *report, const char *call, VkResult result, bool repeated)
{
   if (result > 0 || (repeated && result != VK_ERROR_DEVICE_LOST))
      workload_problem(report, "%s gave %d%s", call, result, repeated ? " the second time" : "");
   workload_refused(report, call, result);
   return !repeated && result < 0 && result != VK_ERROR_DEVICE_LOST;
}

/* In a function that returns whether the work can go on. */
#define TRY(report, call)                                                                          \
   for (VkResult result_, tries_ = 0; (result_ = (call)) != VK_SUCCESS; tries_++)                  \
      if (!may_repeat(report, #call, result_, tries_))                                             \
   return false

#define CREATE(f, type, handle, ...)                                                               \
   TRY((f)->report,                                                                                \
       tvk_Create##type((f)->device, &(Vk##type##CreateInfo){__VA_ARGS__}, NULL, handle))

static void
prepare(void)
{
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++) {
      const glsl_request request = {
         .stage = stage,
         .sources = &(glsl_source){"test", sources[stage], strlen(sources[stage])},
         .num_sources = 1,
      };
      size_t count;
      const uint32_t *words = glsl_compile(test_job(), &request, &count);
      module_infos[stage] = (VkShaderModuleCreateInfo){
         STRUCTURE(SHADER_MODULE_CREATE_INFO), .codeSize = count * sizeof(*words), .pCode = words};
   }
}

/* A GPU whose kernel does not answer is not listed. */
static VkResult
find_gpu(gpu *g)
{
   const VkInstanceCreateInfo info = {
      STRUCTURE(INSTANCE_CREATE_INFO),
      .pApplicationInfo =
         &(VkApplicationInfo){STRUCTURE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2}};
   tvk_DestroyInstance(g->instance, &allocator);
   g->instance = NULL;
   VkResult result = tvk_CreateInstance(&info, &allocator, &g->instance);
   if (result == VK_SUCCESS)
      result = tvk_EnumeratePhysicalDevices(g->instance, &(uint32_t){1}, &g->physical);
   return result == VK_SUCCESS && !g->physical ? VK_ERROR_INITIALIZATION_FAILED : result;
}

static bool
create_device(gpu *g, workload_report *report)
{
   const VkDeviceCreateInfo info = {
      STRUCTURE(DEVICE_CREATE_INFO),
      &(VkPhysicalDeviceVulkan12Features){STRUCTURE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                          .timelineSemaphore = VK_TRUE},
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
         &(VkDeviceQueueCreateInfo){STRUCTURE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                    .pQueuePriorities = &(float){1}},
   };
   const VkPipelineCacheCreateInfo cache = {STRUCTURE(PIPELINE_CACHE_CREATE_INFO)};
   TRY(report, find_gpu(g));
   TRY(report, tvk_CreateDevice(g->physical, &info, NULL, &g->device));
   tvk_GetDeviceQueue(g->device, 0, 0, &g->queue);
   TRY(report, tvk_CreatePipelineCache(g->device, &cache, NULL, &g->cache));
   for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
      TRY(report,
          tvk_CreateShaderModule(g->device, &module_infos[stage], NULL, &g->modules[stage]));
   return true;
}

static void
close_gpu(void *shared)
{
   gpu *g = shared;
   if (g->device) {
      for (shader_stage stage = 0; stage < SHADER_STAGE_COUNT; stage++)
         tvk_DestroyShaderModule(g->device, g->modules[stage], NULL);
      tvk_DestroyPipelineCache(g->device, g->cache, NULL);
      tvk_DestroyDevice(g->device, NULL);
   }
   tvk_DestroyInstance(g->instance, &allocator);
}

static void *
open_gpu(workload_report *report)
{
   static gpu g;
   g = (gpu){.queue_lock = PTHREAD_MUTEX_INITIALIZER};
   if (create_device(&g, report))
      return &g;
   close_gpu(&g);
   return NULL;
}

static bool
allocate_memory(frame *f, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted,
                VkDeviceMemory *memory)
{
   VkPhysicalDeviceMemoryProperties types;
   tvk_GetPhysicalDeviceMemoryProperties(f->gpu->physical, &types);
   VkMemoryAllocateInfo info = {STRUCTURE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
   while (!(needs.memoryTypeBits >> info.memoryTypeIndex & 1) ||
          wanted & ~types.memoryTypes[info.memoryTypeIndex].propertyFlags)
      info.memoryTypeIndex++;
   TRY(f->report, tvk_AllocateMemory(f->device, &info, NULL, memory));
   return true;
}

static bool
create_buffer(frame *f)
{
   CREATE(f, Buffer, &f->buffer, STRUCTURE(BUFFER_CREATE_INFO), .size = sizeof(buffer_contents),
          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
   VkMemoryRequirements needs;
   tvk_GetBufferMemoryRequirements(f->device, f->buffer, &needs);
   VkDeviceMemory *memory = &f->memories[IMAGE_COUNT];
   if (!allocate_memory(f, needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, memory))
      return false;
   TRY(f->report, tvk_BindBufferMemory(f->device, f->buffer, *memory, 0));
   TRY(f->report, tvk_MapMemory(f->device, *memory, 0, VK_WHOLE_SIZE, 0, (void **)&f->contents));
   return true;
}

static VkAttachmentDescription
describe_image(unsigned image)
{
   return (VkAttachmentDescription){
      .format = image == IMAGE_DEPTH ? VK_FORMAT_D32_SFLOAT : RGBA8,
      .samples = image < IMAGE_RESOLVED ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
      .finalLayout = GENERAL,
   };
}

static bool
create_image(frame *f, unsigned i)
{
   VkAttachmentDescription kind = describe_image(i);
   uint32_t levels = i == IMAGE_TEXTURE ? 2 : 1;
   CREATE(f, Image, &f->images[i], STRUCTURE(IMAGE_CREATE_INFO), .imageType = VK_IMAGE_TYPE_2D,
          .format = kind.format, .extent = {SIZE, SIZE, 1}, .mipLevels = levels, .arrayLayers = 1,
          .samples = kind.samples,
          .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                   (i == IMAGE_TEXTURE ? VK_IMAGE_USAGE_SAMPLED_BIT
                    : i == IMAGE_DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                       : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
   VkMemoryRequirements needs;
   tvk_GetImageMemoryRequirements(f->device, f->images[i], &needs);
   if (!allocate_memory(f, needs, 0, &f->memories[i]))
      return false;
   TRY(f->report, tvk_BindImageMemory(f->device, f->images[i], f->memories[i], 0));
   CREATE(
      f, ImageView, &f->views[i], STRUCTURE(IMAGE_VIEW_CREATE_INFO), .image = f->images[i],
      .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = kind.format,
      .subresourceRange = {i == IMAGE_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : COLOR, 0, levels, 0, 1});
   return true;
}

static bool
create_pass(frame *f)
{
   for (unsigned i = 0; i < IMAGE_COUNT; i++) {
      if (!create_image(f, i))
         return false;
   }
   const VkAttachmentDescription attachments[] = {
      describe_image(IMAGE_SAMPLES), describe_image(IMAGE_DEPTH), describe_image(IMAGE_RESOLVED)};
   const VkSubpassDescription subpass = {
      .colorAttachmentCount = 1,
      .pColorAttachments = &(VkAttachmentReference){IMAGE_SAMPLES, GENERAL},
      .pResolveAttachments = &(VkAttachmentReference){IMAGE_RESOLVED, GENERAL},
      .pDepthStencilAttachment = &(VkAttachmentReference){IMAGE_DEPTH, GENERAL},
   };
   CREATE(f, RenderPass, &f->pass, STRUCTURE(RENDER_PASS_CREATE_INFO),
          .attachmentCount = ARRAY_SIZE(attachments), .pAttachments = attachments,
          .subpassCount = 1, .pSubpasses = &subpass);
   CREATE(f, Framebuffer, &f->framebuffer, STRUCTURE(FRAMEBUFFER_CREATE_INFO),
          .renderPass = f->pass, .attachmentCount = ARRAY_SIZE(attachments),
          .pAttachments = f->views, .width = SIZE, .height = SIZE, .layers = 1);
   return true;
}

static bool
create_descriptors(frame *f)
{
   const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
   const VkDescriptorType texture = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
   const VkDescriptorSetLayoutBinding bindings[] = {{0, storage, 1, VK_SHADER_STAGE_ALL},
                                                    {1, texture, 1, VK_SHADER_STAGE_ALL}};
   const VkDescriptorPoolSize sizes[] = {{storage, 1}, {texture, 1}};
   CREATE(f, Sampler, &f->sampler, STRUCTURE(SAMPLER_CREATE_INFO), .maxLod = 1,
          .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER);
   CREATE(f, DescriptorSetLayout, &f->set_layout, STRUCTURE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
          .bindingCount = 2, .pBindings = bindings);
   CREATE(f, PipelineLayout, &f->layout, STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO),
          .setLayoutCount = 1, .pSetLayouts = &f->set_layout);
   CREATE(f, DescriptorPool, &f->descriptor_pool, STRUCTURE(DESCRIPTOR_POOL_CREATE_INFO),
          .maxSets = 1, .poolSizeCount = 2, .pPoolSizes = sizes);
   const VkDescriptorSetAllocateInfo info = {STRUCTURE(DESCRIPTOR_SET_ALLOCATE_INFO), NULL,
                                             f->descriptor_pool, 1, &f->set_layout};
   TRY(f->report, tvk_AllocateDescriptorSets(f->device, &info, &f->set));

   const VkWriteDescriptorSet writes[] = {
      {STRUCTURE(WRITE_DESCRIPTOR_SET), NULL, f->set, 0, 0, 1, storage,
       .pBufferInfo = &(VkDescriptorBufferInfo){f->buffer, 0, VK_WHOLE_SIZE}},
      {STRUCTURE(WRITE_DESCRIPTOR_SET), NULL, f->set, 1, 0, 1, texture,
       .pImageInfo = &(VkDescriptorImageInfo){f->sampler, f->views[IMAGE_TEXTURE], GENERAL}},
   };
   tvk_UpdateDescriptorSets(f->device, 2, writes, 0, NULL);
   return true;
}

static bool
create_pipelines(frame *f)
{
   const VkSpecializationInfo number = {1, &(VkSpecializationMapEntry){0, 0, sizeof(f->number)},
                                        sizeof(f->number), &f->number};
#define STAGE(name)                                                                                \
   {                                                                                               \
      STRUCTURE(PIPELINE_SHADER_STAGE_CREATE_INFO), NULL, 0, VK_SHADER_STAGE_##name##_BIT,         \
         f->gpu->modules[SHADER_STAGE_##name], "main", &number                                     \
   }
#define STATE(type, name, ...)                                                                     \
   .p##type##State = &(VkPipeline##type##StateCreateInfo)                                          \
   {                                                                                               \
      STRUCTURE(PIPELINE_##name##_STATE_CREATE_INFO), __VA_ARGS__                                  \
   }
   const VkComputePipelineCreateInfo compute = {STRUCTURE(COMPUTE_PIPELINE_CREATE_INFO),
                                                .stage = STAGE(COMPUTE), .layout = f->layout};
   const VkGraphicsPipelineCreateInfo graphics = {
      STRUCTURE(GRAPHICS_PIPELINE_CREATE_INFO),
      .stageCount = 2,
      .pStages = (VkPipelineShaderStageCreateInfo[]){STAGE(VERTEX), STAGE(FRAGMENT)},
      STATE(VertexInput, VERTEX_INPUT, .vertexBindingDescriptionCount = 0),
      STATE(InputAssembly, INPUT_ASSEMBLY, .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      STATE(Viewport, VIEWPORT, .viewportCount = 1,
            .pViewports = &(VkViewport){0, 0, SIZE, SIZE, 0, 1}, .scissorCount = 1,
            .pScissors = &(VkRect2D){.extent = {SIZE, SIZE}}),
      STATE(Rasterization, RASTERIZATION, .lineWidth = 1),
      STATE(Multisample, MULTISAMPLE, .rasterizationSamples = VK_SAMPLE_COUNT_4_BIT),
      STATE(DepthStencil, DEPTH_STENCIL, .depthTestEnable = VK_TRUE,
            .depthCompareOp = VK_COMPARE_OP_LESS),
      STATE(ColorBlend, COLOR_BLEND, .attachmentCount = 1,
            .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}),
      .layout = f->layout,
      .renderPass = f->pass,
   };
   VkPipelineCache cache = f->gpu->cache;
   TRY(f->report, tvk_CreateComputePipelines(f->device, cache, 1, &compute, NULL, &f->compute));
   TRY(f->report, tvk_CreateGraphicsPipelines(f->device, cache, 1, &graphics, NULL, &f->graphics));
   size_t size;
   TRY(f->report, tvk_GetPipelineCacheData(f->device, cache, &size, NULL));
   return true;
}

static void
barrier(const frame *f)
{
   const VkMemoryBarrier all = {STRUCTURE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
   tvk_CmdPipelineBarrier(f->primary, ALL_COMMANDS, ALL_COMMANDS | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                          &all, 0, NULL, 0, NULL);
}

static VkResult
record_draw(const frame *f)
{
   const VkCommandBufferBeginInfo info = {
      STRUCTURE(COMMAND_BUFFER_BEGIN_INFO), NULL, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
      &(VkCommandBufferInheritanceInfo){STRUCTURE(COMMAND_BUFFER_INHERITANCE_INFO), NULL, f->pass}};
   VkCommandBuffer cmd = f->secondary;
   VkResult result = tvk_BeginCommandBuffer(cmd, &info);
   if (result != VK_SUCCESS)
      return result;
   tvk_CmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, f->graphics);
   tvk_CmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, f->layout, 0, 1, &f->set, 0,
                             NULL);
   tvk_CmdBeginQuery(cmd, f->queries, 0, 0);
   tvk_CmdDraw(cmd, 3, 1, 0, 0);
   tvk_CmdEndQuery(cmd, f->queries, 0);
   tvk_CmdClearAttachments(cmd, 1, &(VkClearAttachment){COLOR}, 1,
                           &(VkClearRect){{.extent = {1, 1}}, 0, 1});
   return tvk_EndCommandBuffer(cmd);
}

static void
record_inputs(const frame *f)
{
   VkCommandBuffer cmd = f->primary;
   VkImage texture = f->images[IMAGE_TEXTURE];
   const VkImageMemoryBarrier first_use = {STRUCTURE(IMAGE_MEMORY_BARRIER), .newLayout = GENERAL,
                                           .image = texture,
                                           .subresourceRange = {COLOR, 0, 2, 0, 1}};
   tvk_CmdPipelineBarrier(cmd, ALL_COMMANDS, ALL_COMMANDS, 0, 0, NULL, 0, NULL, 1, &first_use);
   tvk_CmdResetQueryPool(cmd, f->queries, 0, 1);
   tvk_CmdFillBuffer(cmd, f->buffer, 0, VK_WHOLE_SIZE, 10);
   tvk_CmdClearColorImage(cmd, texture, GENERAL, &(VkClearColorValue){{0, 1, 0, 1}}, 1,
                          &(VkImageSubresourceRange){COLOR, 0, 1, 0, 1});
   barrier(f);
   tvk_CmdUpdateBuffer(cmd, f->buffer, offsetof(buffer_contents, dispatch),
                       sizeof(VkDispatchIndirectCommand), &(VkDispatchIndirectCommand){2, 1, 1});
   const VkImageBlit halve = {
      {COLOR, 0, 0, 1}, {{0}, {SIZE, SIZE, 1}}, {COLOR, 1, 0, 1}, {{0}, {SIZE / 2, SIZE / 2, 1}}};
   tvk_CmdBlitImage(cmd, texture, GENERAL, texture, GENERAL, 1, &halve, VK_FILTER_LINEAR);
   barrier(f);
}

static VkResult
record_frame(const frame *f)
{
   VkCommandBuffer cmd = f->primary;
   VkResult result = tvk_BeginCommandBuffer(
      cmd, &(VkCommandBufferBeginInfo){STRUCTURE(COMMAND_BUFFER_BEGIN_INFO)});
   if (result != VK_SUCCESS)
      return result;
   record_inputs(f);
   tvk_CmdBindPipeline(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, f->compute);
   tvk_CmdBindDescriptorSets(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, f->layout, 0, 1, &f->set, 0,
                             NULL);
   tvk_CmdDispatchIndirect(cmd, f->buffer, offsetof(buffer_contents, dispatch));

   const VkClearValue clears[IMAGE_TEXTURE] = {[IMAGE_DEPTH].depthStencil.depth = 1};
   const VkRenderPassBeginInfo pass = {
      STRUCTURE(RENDER_PASS_BEGIN_INFO), .renderPass = f->pass,
      .framebuffer = f->framebuffer,     .renderArea.extent = {SIZE, SIZE},
      .clearValueCount = IMAGE_TEXTURE,  .pClearValues = clears};
   tvk_CmdBeginRenderPass(cmd, &pass, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
   tvk_CmdExecuteCommands(cmd, 1, &f->secondary);
   tvk_CmdEndRenderPass(cmd);
   barrier(f);

   const VkBufferImageCopy copy = {offsetof(buffer_contents, pixels),
                                   .imageSubresource = {COLOR, 0, 0, 1},
                                   .imageExtent = {SIZE, SIZE, 1}};
   tvk_CmdCopyImageToBuffer(cmd, f->images[IMAGE_RESOLVED], GENERAL, f->buffer, 1, &copy);
   tvk_CmdCopyQueryPoolResults(cmd, f->queries, 0, 1, f->buffer, offsetof(buffer_contents, samples),
                               sizeof(uint32_t), VK_QUERY_RESULT_WAIT_BIT);
   barrier(f);
   tvk_CmdSetEvent(cmd, f->event, ALL_COMMANDS);
   return tvk_EndCommandBuffer(cmd);
}

static bool
record(frame *f)
{
   CREATE(f, QueryPool, &f->queries, STRUCTURE(QUERY_POOL_CREATE_INFO),
          .queryType = VK_QUERY_TYPE_OCCLUSION, .queryCount = 1);
   CREATE(f, Event, &f->event, STRUCTURE(EVENT_CREATE_INFO));
   CREATE(f, CommandPool, &f->command_pool, STRUCTURE(COMMAND_POOL_CREATE_INFO),
          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
   VkCommandBufferAllocateInfo info = {STRUCTURE(COMMAND_BUFFER_ALLOCATE_INFO), NULL,
                                       f->command_pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
   TRY(f->report, tvk_AllocateCommandBuffers(f->device, &info, &f->primary));
   info.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
   TRY(f->report, tvk_AllocateCommandBuffers(f->device, &info, &f->secondary));
   TRY(f->report, record_draw(f));
   TRY(f->report, record_frame(f));
   return true;
}

static VkResult
submit(const frame *f)
{
   const VkSubmitInfo info = {
      STRUCTURE(SUBMIT_INFO),
      &(VkTimelineSemaphoreSubmitInfo){STRUCTURE(TIMELINE_SEMAPHORE_SUBMIT_INFO), NULL, 1,
                                       &(uint64_t){2}},
      .waitSemaphoreCount = 1,
      .pWaitSemaphores = &f->start,
      .pWaitDstStageMask = &(VkPipelineStageFlags){ALL_COMMANDS},
      .commandBufferCount = 1,
      .pCommandBuffers = &f->primary,
   };
   pthread_mutex_lock(&f->gpu->queue_lock);
   VkResult result = tvk_QueueSubmit(f->gpu->queue, 1, &info, f->done);
   pthread_mutex_unlock(&f->gpu->queue_lock);
   return result;
}

/* With an odd number, the work is submitted before what it waits for, and the driver holds it. */
static bool
execute(frame *f)
{
   CREATE(f, Fence, &f->done, STRUCTURE(FENCE_CREATE_INFO));
   CREATE(f, Semaphore, &f->start, STRUCTURE(SEMAPHORE_CREATE_INFO),
          &(VkSemaphoreTypeCreateInfo){STRUCTURE(SEMAPHORE_TYPE_CREATE_INFO), NULL,
                                       VK_SEMAPHORE_TYPE_TIMELINE, f->number % 2 ? 1 : 2});
   const VkSemaphoreSignalInfo go = {STRUCTURE(SEMAPHORE_SIGNAL_INFO), NULL, f->start, 2};
   TRY(f->report, submit(f));
   if (f->number % 2) {
      TRY(f->report, tvk_SignalSemaphore(f->device, &go));
   }
   TRY(f->report, tvk_WaitForFences(f->device, 1, &f->done, VK_TRUE, UINT64_MAX));
   TRY(f->report, tvk_GetFenceStatus(f->device, f->done));
   TRY(f->report, tvk_ResetFences(f->device, 1, &f->done));
   return true;
}

static void
check(const frame *f)
{
   const buffer_contents *got = f->contents;
   if (got->sums[0] != 9 + f->number || got->sums[1] != 9 + f->number)
      workload_problem(f->report, "the dispatch wrote %u and %u", got->sums[0], got->sums[1]);
   if (!got->samples)
      workload_problem(f->report, "the query counted no samples");
   for (unsigned i = 0; i < SIZE * SIZE; i++) {
      if (got->pixels[i] != (i ? 0xff00ff00 | f->number : 0))
         workload_problem(f->report, "pixel %u is 0x%08x", i, got->pixels[i]);
   }
}

static void
destroy_frame(const frame *f)
{
#define DESTROY(type, handle) tvk_Destroy##type(f->device, f->handle, NULL)
   DESTROY(Fence, done);
   DESTROY(Semaphore, start);
   DESTROY(CommandPool, command_pool);
   DESTROY(Event, event);
   DESTROY(QueryPool, queries);
   DESTROY(Pipeline, compute);
   DESTROY(Pipeline, graphics);
   DESTROY(Framebuffer, framebuffer);
   DESTROY(RenderPass, pass);
   DESTROY(PipelineLayout, layout);
   DESTROY(DescriptorPool, descriptor_pool);
   DESTROY(DescriptorSetLayout, set_layout);
   DESTROY(Sampler, sampler);
   DESTROY(Buffer, buffer);
   for (unsigned i = 0; i < IMAGE_COUNT; i++) {
      DESTROY(ImageView, views[i]);
      DESTROY(Image, images[i]);
   }
   for (unsigned i = 0; i < ARRAY_SIZE(f->memories); i++)
      tvk_FreeMemory(f->device, f->memories[i], NULL);
}

static void
run(void *shared, uint32_t number, workload_report *report)
{
   gpu *g = shared;
   frame f = {g, g->device, report, number};
   if (create_buffer(&f) && create_pass(&f) && create_descriptors(&f) && create_pipelines(&f) &&
       record(&f) && execute(&f))
      check(&f);
   destroy_frame(&f);
}

const workload workload_vulkan = {prepare, open_gpu, run, close_gpu};
