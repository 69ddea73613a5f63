/* What pipelines report of their code, graphics pipelines, and failures to compile. */
#include <pthread.h>

#include "vulkan/client.h"

#define CAPTURE                                                                                    \
   (VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |                                                \
    VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)

static uint64_t
statistic(client *c, VkPipeline pipeline, uint32_t executable, const char *name)
{
   VkPipelineExecutableStatisticKHR list[32];
   uint32_t count = ARRAY_SIZE(list);
   for (uint32_t i = 0; i < count; i++)
      list[i] = (VkPipelineExecutableStatisticKHR){STRUCTURE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
   const VkPipelineExecutableInfoKHR info = {STRUCTURE(PIPELINE_EXECUTABLE_INFO_KHR), NULL,
                                             pipeline, executable};
   EXPECT_OK(
      CLIENT_FUNCTION(c, vkGetPipelineExecutableStatisticsKHR)(c->device, &info, &count, list));
   for (uint32_t i = 0; i < count; i++) {
      if (strcmp(list[i].name, name) == 0)
         return list[i].value.u64;
   }
   FAIL("there is no statistic %s", name);
}

static const char *
listing(client *c, VkPipeline pipeline, uint32_t executable, const char *name)
{
   PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
      CLIENT_FUNCTION(c, vkGetPipelineExecutableInternalRepresentationsKHR);
   const VkPipelineExecutableInfoKHR info = {STRUCTURE(PIPELINE_EXECUTABLE_INFO_KHR), NULL,
                                             pipeline, executable};
   VkPipelineExecutableInternalRepresentationKHR list[2] = {
      {STRUCTURE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)},
      {STRUCTURE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)},
   };
   uint32_t count = ARRAY_SIZE(list);
   EXPECT_OK(get(c->device, &info, &count, list));
   VkPipelineExecutableInternalRepresentationKHR *found = &list[strcmp(list[0].name, name) != 0];
   EXPECT_STRING(found->name, name);

   size_t size = found->dataSize--;
   found->pData = util_alloc(&test_job()->arena, size);
   EXPECT_EQ(get(c->device, &info, &count, list), VK_INCOMPLETE);
   found->dataSize = size;
   EXPECT_OK(get(c->device, &info, &count, list));
   EXPECT_EQ(strlen(found->pData) + 1, size);
   return found->pData;
}

TEST(pipeline, reports_statistics_nir_and_assembly)
{
   client *c = client_open(0);
   client_kernel kernel = client_kernel_describe(c, 1,
                                                 "layout(local_size_x = 256) in;\n"
                                                 "shared uint table[256];\n"
                                                 "void main() {\n"
                                                 "   uint i = gl_LocalInvocationIndex;\n"
                                                 "   table[i] = data[i] ^ 0x12345;\n"
                                                 "   barrier();\n"
                                                 "   data[i] = table[255 - i];\n"
                                                 "}");
   kernel.info.flags = CAPTURE;
   client_kernel_build(c, &kernel, VK_NULL_HANDLE);

   const char *assembly = listing(c, kernel.pipeline, 0, "Assembly");
   EXPECT_CONTAINS(assembly, client_find_chip()->ends_program);
   EXPECT_CONTAINS(listing(c, kernel.pipeline, 0, "NIR"), "barrier");

   uint64_t lines = 0;
   for (const char *letter = assembly; *letter; letter++)
      lines += *letter == '\n';
   /* Other listings also show a preamble, or waits that are not counted. */
   uint64_t instructions = statistic(c, kernel.pipeline, 0, "Instructions");
   if (client_find_chip()->vendor == VENDOR_AMD) {
      EXPECT_CONTAINS(assembly, "0x12345");
      EXPECT_EQ(instructions, lines);
   }
   EXPECT(instructions > 8 && instructions <= lines);
   EXPECT(statistic(c, kernel.pipeline, 0, "Code size") > 4 * instructions);
   EXPECT_EQ(statistic(c, kernel.pipeline, 0, "Shared size"), 1024);
   EXPECT_EQ(statistic(c, kernel.pipeline, 0, "Spills"), 0);
   EXPECT(statistic(c, kernel.pipeline, 0, "Latency") > 300); /* it waits for a load */
   EXPECT(statistic(c, kernel.pipeline, 0, "Inverse Throughput") > 8);
   client_close(c);
}

TEST(pipeline, capturing_statistics_does_not_change_the_code)
{
   client *c = client_open(0);
   const char *listings[2];
   for (unsigned i = 0; i < 2; i++) {
      client_kernel kernel = client_kernel_describe(
         c, 1, "void main() { for (uint i = 1; i < data[0]; i++) data[i] *= data[i - 1]; }");
      kernel.info.flags = i ? CAPTURE : VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
      client_kernel_build(c, &kernel, VK_NULL_HANDLE);
      listings[i] = listing(c, kernel.pipeline, 0, "Assembly");
   }
   EXPECT_STRING(listings[0], listings[1]);
   client_close(c);
}

typedef struct graphics_case {
   VkFormat vertex_format, color_format;
   VkColorComponentFlags write_mask;
   bool discards_primitives;
} graphics_case;

static VkRenderPass
create_pass(client *c, VkFormat format)
{
   const VkAttachmentDescription2 attachment = {
      STRUCTURE(ATTACHMENT_DESCRIPTION_2), .format = format, .samples = VK_SAMPLE_COUNT_1_BIT,
      .initialLayout = VK_IMAGE_LAYOUT_GENERAL, .finalLayout = VK_IMAGE_LAYOUT_GENERAL};
   const VkAttachmentReference2 color = {STRUCTURE(ATTACHMENT_REFERENCE_2),
                                         .layout = VK_IMAGE_LAYOUT_GENERAL};
   const VkSubpassDescription2 subpass = {STRUCTURE(SUBPASS_DESCRIPTION_2),
                                          .colorAttachmentCount = 1, .pColorAttachments = &color};
   const VkRenderPassCreateInfo2 info = {
      STRUCTURE(RENDER_PASS_CREATE_INFO_2), NULL, 0, 1, &attachment, 1, &subpass};
   VkRenderPass pass;
   EXPECT_OK(vkCreateRenderPass2(c->device, &info, NULL, &pass));
   client_own(c, (void (*)(void))vkDestroyRenderPass, pass);
   return pass;
}

static VkPipeline
create_graphics(client *c, graphics_case setup)
{
   VkPipelineShaderStageCreateInfo stages[2];
   stages[0] = client_stage(c, VK_SHADER_STAGE_FRAGMENT_BIT,
                            "layout(location = 0) in vec4 shade;\n"
                            "layout(location = 0) out vec4 color;\n"
                            "void main() { color = shade; }");
   stages[1] = client_stage(c, VK_SHADER_STAGE_VERTEX_BIT,
                            "layout(location = 3) in vec4 point;\n"
                            "layout(location = 0) out vec4 shade;\n"
                            "void main() { gl_Position = point; shade = point * point; }");
   const VkPipelineVertexInputStateCreateInfo input = {
      STRUCTURE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
      NULL,
      0,
      1,
      &(VkVertexInputBindingDescription){2, 64},
      1,
      &(VkVertexInputAttributeDescription){3, 2, setup.vertex_format, 48}};
   const VkPipelineViewportStateCreateInfo viewport = {
      STRUCTURE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
      NULL,
      0,
      1,
      &(VkViewport){0, 0, 8, 8, 0, 1},
      1,
      &(VkRect2D){{0, 0}, {8, 8}}};
   const VkPipelineMultisampleStateCreateInfo samples = {
      STRUCTURE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
   const VkPipelineColorBlendStateCreateInfo blend = {
      STRUCTURE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
      .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = setup.write_mask}};

   VkGraphicsPipelineCreateInfo info = {
      STRUCTURE(GRAPHICS_PIPELINE_CREATE_INFO),
      .flags = CAPTURE,
      .stageCount = 2,
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            STRUCTURE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){
            STRUCTURE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
            .rasterizerDiscardEnable = setup.discards_primitives, .lineWidth = 1},
      .pViewportState = setup.discards_primitives ? NULL : &viewport,
      .pMultisampleState = setup.discards_primitives ? NULL : &samples,
      .pColorBlendState = setup.discards_primitives ? NULL : &blend,
   };
   info.layout = client_pipeline_layout(c, NULL, 0);
   info.renderPass = create_pass(c, setup.color_format);
   VkPipeline pipeline;
   if (vkCreateGraphicsPipelines(c->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline))
      FAIL("no pipeline: %s", c->driver_message);
   client_own(c, (void (*)(void))vkDestroyPipeline, pipeline);
   return pipeline;
}

static uint32_t
count_executables(client *c, VkPipeline pipeline)
{
   uint32_t count;
   const VkPipelineInfoKHR info = {STRUCTURE(PIPELINE_INFO_KHR), NULL, pipeline};
   EXPECT_OK(
      CLIENT_FUNCTION(c, vkGetPipelineExecutablePropertiesKHR)(c->device, &info, &count, NULL));
   return count;
}

TEST(pipeline, graphics_state_shapes_the_fetch_and_the_export)
{
   client *c = client_open(0);
   VkPipeline narrow =
      create_graphics(c, (graphics_case){VK_FORMAT_R8G8B8A8_SNORM, VK_FORMAT_B8G8R8A8_UNORM, 0xf});
   VkPipeline wide = create_graphics(
      c, (graphics_case){VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT, 0xf});
   VkPipeline masked =
      create_graphics(c, (graphics_case){VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R8_UNORM, 0});
   EXPECT_EQ(count_executables(c, narrow), 2);
   EXPECT(statistic(c, masked, 1, "Instructions") < statistic(c, wide, 1, "Instructions"));

   if (client_find_chip()->vendor == VENDOR_AMD) {
      EXPECT_CONTAINS(listing(c, narrow, 0, "Assembly"), "format:2 "); /* 8_SNORM */
      EXPECT_CONTAINS(listing(c, narrow, 0, "Assembly"), "offset:48");
      EXPECT_CONTAINS(listing(c, narrow, 1, "Assembly"), "compr");
      EXPECT_CONTAINS(listing(c, wide, 1, "Assembly"), "exp mrt0");
      EXPECT(!strstr(listing(c, wide, 1, "Assembly"), "compr"));
      EXPECT(!strstr(listing(c, masked, 1, "Assembly"), "exp mrt0"));
   }

   VkPipeline unseen =
      create_graphics(c, (graphics_case){VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R8_UNORM, 0, true});
   EXPECT_EQ(count_executables(c, unseen), 1);
   client_close(c);
}

TEST(pipeline, one_that_fails_says_why_and_leaves_the_others)
{
   client *c = client_open(CLIENT_UNVALIDATED);
   client_kernel good = client_kernel_describe(c, 1, "void main() { data[0] = 1; }");
   VkComputePipelineCreateInfo infos[] = {good.info, good.info};
   infos[0].stage.pName = "absent";

   VkPipeline pipelines[2];
   EXPECT_EQ(vkCreateComputePipelines(c->device, NULL, 2, infos, NULL, pipelines),
             VK_ERROR_UNKNOWN);
   EXPECT_CONTAINS(c->driver_message, "vkCreateComputePipelines: ");
   EXPECT_CONTAINS(c->driver_message, "absent");
   EXPECT(!pipelines[0] && pipelines[1]);
   vkDestroyPipeline(c->device, pipelines[1], NULL);

   infos[0] =
      client_kernel_describe(c, 1, "void main() { data[0] = uint(sqrt(double(data[0]))); }").info;
   infos[0].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
   EXPECT_EQ(vkCreateComputePipelines(c->device, NULL, 2, infos, NULL, pipelines),
             VK_ERROR_FEATURE_NOT_PRESENT);
   EXPECT_CONTAINS(c->driver_message, "64");
   EXPECT(!pipelines[0] && !pipelines[1]);
   client_close(c);
}

typedef struct compile_thread {
   pthread_t thread;
   VkDevice device;
   VkComputePipelineCreateInfo info;
   uint32_t value;
   VkPipeline last;
} compile_thread;

static void *
compile_repeatedly(void *data)
{
   compile_thread *work = data;
   VkComputePipelineCreateInfo info = work->info;
   info.stage.pSpecializationInfo =
      &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &work->value};
   for (unsigned i = 0; i < 200; i++) {
      vkDestroyPipeline(work->device, work->last, NULL);
      vkCreateComputePipelines(work->device, VK_NULL_HANDLE, 1, &info, NULL, &work->last);
   }
   return NULL;
}

TEST(pipeline, threads_compile_side_by_side)
{
   client *c = client_open(CLIENT_UNVALIDATED); /* the layer would make them take turns */
   client_kernel kernel = client_kernel_describe(
      c, 1, "layout(constant_id = 0) const uint value = 1; void main() { data[0] = value; }");
   compile_thread threads[4];
   for (uint32_t i = 0; i < ARRAY_SIZE(threads); i++) {
      threads[i] = (compile_thread){.device = c->device, .info = kernel.info, .value = 10 + i};
      EXPECT_EQ(pthread_create(&threads[i].thread, NULL, compile_repeatedly, &threads[i]), 0);
   }
   for (uint32_t i = 0; i < ARRAY_SIZE(threads); i++)
      pthread_join(threads[i].thread, NULL);

   for (uint32_t i = 0; i < ARRAY_SIZE(threads); i++) {
      kernel.pipeline = threads[i].last;
      EXPECT(kernel.pipeline);
      client_own(c, (void (*)(void))vkDestroyPipeline, kernel.pipeline);
      client_kernel_run(c, &kernel, 1);
      EXPECT_EQ(kernel.data.words[0], 10 + i);
   }
   client_close(c);
}
