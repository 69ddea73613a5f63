/* Creates a pipeline and times it.
 *
 * The state is fixed: one interleaved buffer of 32-bit attributes, depth test and write, back-face
 * culling, no blending, one sample.
 */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"

static double
clock_us(clockid_t clock)
{
   struct timespec t;
   clock_gettime(clock, &t);
   return (double)t.tv_sec * 1e6 + (double)t.tv_nsec / 1e3;
}

typedef struct vertex_input {
   VkVertexInputBindingDescription buffer;
   VkVertexInputAttributeDescription attributes[REFLECT_MAX_LOCATIONS];
} vertex_input;

static VkPipelineVertexInputStateCreateInfo
describe_vertex_input(const reflect_needs *needs, vertex_input *storage)
{
   static const VkFormat formats[][4] = {
      [REFLECT_FLOAT] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT,
                         VK_FORMAT_R32G32B32A32_SFLOAT},
      [REFLECT_SINT] = {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32_SINT,
                        VK_FORMAT_R32G32B32A32_SINT},
      [REFLECT_UINT] = {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32_UINT,
                        VK_FORMAT_R32G32B32A32_UINT}};
   uint32_t count = 0;
   for (uint32_t i = 0; i < REFLECT_MAX_LOCATIONS; i++) {
      reflect_location in = needs->vertex_inputs[i];
      if (!in.components)
         continue;
      storage->attributes[count++] = (VkVertexInputAttributeDescription){
         i, 0, formats[in.kind][in.components - 1], storage->buffer.stride};
      storage->buffer.stride += 4 * in.components;
   }
   return (VkPipelineVertexInputStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count != 0,
      .pVertexBindingDescriptions = &storage->buffer,
      .vertexAttributeDescriptionCount = count,
      .pVertexAttributeDescriptions = storage->attributes,
   };
}

static const VkPipelineViewportStateCreateInfo viewport = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
   .viewportCount = 1,
   .scissorCount = 1,
};
static const VkPipelineRasterizationStateCreateInfo rasterization = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
   .cullMode = VK_CULL_MODE_BACK_BIT,
   .lineWidth = 1,
};
static const VkPipelineMultisampleStateCreateInfo multisample = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
};
static const VkPipelineDepthStencilStateCreateInfo depth = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
   .depthTestEnable = VK_TRUE,
   .depthWriteEnable = VK_TRUE,
   .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL,
};
static const VkDynamicState dynamic_states[] = {VK_DYNAMIC_STATE_VIEWPORT,
                                                VK_DYNAMIC_STATE_SCISSOR};
static const VkPipelineDynamicStateCreateInfo dynamic = {
   .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
   .dynamicStateCount = ARRAY_SIZE(dynamic_states),
   .pDynamicStates = dynamic_states,
};

static VkResult
create_graphics(const bench_setup *p, const VkPipelineShaderStageCreateInfo *stages,
                VkPipelineCreateFlags flags, VkPipeline *pipeline)
{
   vertex_input storage = {0};
   VkPipelineVertexInputStateCreateInfo input = describe_vertex_input(&p->needs, &storage);
   VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology =
         p->needs.points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
   };

   VkPipelineColorBlendAttachmentState writes[REFLECT_MAX_LOCATIONS];
   for (uint32_t i = 0; i < REFLECT_MAX_LOCATIONS; i++)
      writes[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};
   VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = p->colour_count,
      .pAttachments = writes,
   };

   VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stageCount = p->job->stage_count,
      .pStages = stages,
      .pVertexInputState = &input,
      .pInputAssemblyState = &assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pColorBlendState = &blend,
      .pDynamicState = &dynamic,
      .layout = p->layout,
      .renderPass = p->pass,
   };
   return vkCreateGraphicsPipelines(p->device->handle, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

static VkResult
create_compute(const bench_setup *p, const VkPipelineShaderStageCreateInfo *stage,
               VkPipelineCreateFlags flags, VkPipeline *pipeline)
{
   VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags,
      .stage = *stage,
      .layout = p->layout,
   };
   return vkCreateComputePipelines(p->device->handle, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

/* A copy of the module with an OpSourceExtension that no earlier copy had, so
 * that a cache keyed on the SPIR-V never hits, whatever the driver.
 */
static VkShaderModuleCreateInfo
salted_copy(const reflect_module *module)
{
   enum {
      SALT_WORDS = 6,
      OP_SOURCE_EXTENSION = 4
   };
   static _Atomic unsigned serial;
   size_t at = module->debug_section;
   uint32_t *words = calloc(module->count + SALT_WORDS, 4);
   if (!words)
      bench_die("out of memory", "");
   memcpy(words, module->words, 4 * at);
   words[at] = SALT_WORDS << 16 | OP_SOURCE_EXTENSION;
   snprintf((char *)&words[at + 1], 4 * (SALT_WORDS - 1), "%08x-%08x", (unsigned)getpid(),
            serial++);
   memcpy(words + at + SALT_WORDS, module->words + at, 4 * (module->count - at));
   return (VkShaderModuleCreateInfo){
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = 4 * (module->count + SALT_WORDS),
      .pCode = words,
   };
}

VkResult
bench_compile(const bench_setup *p, VkPipelineCreateFlags flags, VkPipeline *pipeline,
              bench_timing *timing)
{
   const bench_job *job = p->job;
   VkSpecializationInfo spec = {job->spec_count, job->spec_map, 4 * job->spec_count,
                                job->spec_values};
   VkShaderModuleCreateInfo code[BENCH_MAX_STAGES];
   VkPipelineShaderStageCreateInfo stages[BENCH_MAX_STAGES];
   for (uint32_t i = 0; i < job->stage_count; i++) {
      code[i] = salted_copy(&p->modules[i]);
      stages[i] = (VkPipelineShaderStageCreateInfo){
         .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
         .stage = p->modules[i].stage,
         .pName = p->modules[i].entry,
         .pSpecializationInfo = job->spec_count ? &spec : NULL,
      };
   }

   VkResult result = VK_SUCCESS;
   *pipeline = VK_NULL_HANDLE;
   double process_start = clock_us(CLOCK_PROCESS_CPUTIME_ID);
   for (uint32_t i = 0; i < job->stage_count && !result; i++)
      result = vkCreateShaderModule(p->device->handle, &code[i], NULL, &stages[i].module);
   double thread_start = clock_us(CLOCK_THREAD_CPUTIME_ID);
   if (!result)
      result = (bench_is_compute(p) ? create_compute : create_graphics)(p, stages, flags, pipeline);
   timing->compile_us = clock_us(CLOCK_THREAD_CPUTIME_ID) - thread_start;
   timing->total_us = clock_us(CLOCK_PROCESS_CPUTIME_ID) - process_start;

   for (uint32_t i = 0; i < job->stage_count; i++) {
      vkDestroyShaderModule(p->device->handle, stages[i].module, NULL);
      free((void *)code[i].pCode);
   }
   return result;
}
