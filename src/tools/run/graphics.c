/* A script's vertices, indices and graphics pipelines, and its draws. */
#include "tools/run/session.h"

#define RECTANGLE_STRIDE (sizeof(script_rectangle) / 4)

static void
upload(run_session *s, const void *data, size_t size, VkBufferUsageFlags usage, run_buffer *made)
{
   if (!size)
      return;
   run_buffer_create(s, size, usage, made);
   memcpy(made->bytes, data, size);
}

static VkVertexInputAttributeDescription
describe_attribute(const run_session *s, const script_attribute *attribute)
{
   VkFormatProperties properties;
   vkGetPhysicalDeviceFormatProperties(s->gpu->physical, attribute->format->format, &properties);
   if (!(properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT) ||
       attribute->location >= s->gpu->properties.limits.maxVertexInputAttributes) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED,
                    "%s lacks attributes of format %s at location %u",
                    s->gpu->properties.deviceName, attribute->format->name, attribute->location);
   }
   return (VkVertexInputAttributeDescription){attribute->location, 0, attribute->format->format,
                                              attribute->offset};
}

static VkPipelineVertexInputStateCreateInfo
describe_vertices(const run_session *s, bool rectangle)
{
   const script_vertices *vertices = &s->script->vertices;
   uint32_t count = rectangle ? 1 : vertices->attributes.count;
   VkVertexInputAttributeDescription *attributes =
      util_new(&s->job->arena, VkVertexInputAttributeDescription, count);
   for (uint32_t i = 0; i < count; i++) {
      attributes[i] = rectangle
                         ? (VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32B32_SFLOAT}
                         : describe_attribute(s, &vertices->attributes.data[i]);
   }
   VkVertexInputBindingDescription binding = {.stride =
                                                 rectangle ? RECTANGLE_STRIDE : vertices->stride};
   return (VkPipelineVertexInputStateCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count != 0,
      .pVertexBindingDescriptions = util_memdup(&s->job->arena, &binding, sizeof(binding)),
      .vertexAttributeDescriptionCount = count,
      .pVertexAttributeDescriptions = attributes,
   };
}

static VkPipelineShaderStageCreateInfo
describe_stage(const run_session *s, const script_pipeline *state, shader_stage stage)
{
   return (VkPipelineShaderStageCreateInfo){
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage =
         stage == SHADER_STAGE_VERTEX ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT,
      .module = s->modules[stage],
      .pName = state->entry_points[stage],
   };
}

static void
create_pipeline(run_session *s, const script_pipeline *wanted, VkPipeline *pipeline)
{
   script_pipeline state = *wanted;
   state.assembly.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO;
   state.raster.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO;
   state.depth_stencil.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO;
   state.blend.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO;
   state.blend.attachmentCount = 1;
   state.blend.pAttachments = &state.target;

   VkPipelineShaderStageCreateInfo stages[] = {
      describe_stage(s, &state, SHADER_STAGE_VERTEX),
      describe_stage(s, &state, SHADER_STAGE_FRAGMENT),
   };
   VkPipelineVertexInputStateCreateInfo vertices = describe_vertices(s, state.rectangle);
   VkExtent2D size = {s->script->width, s->script->height};
   VkPipelineViewportStateCreateInfo viewport = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &(VkViewport){0, 0, (float)size.width, (float)size.height, 0, 1},
      .scissorCount = 1,
      .pScissors = &(VkRect2D){.extent = size},
   };
   VkPipelineMultisampleStateCreateInfo samples = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT,
   };
   VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = s->modules[SHADER_STAGE_FRAGMENT] ? 2 : 1,
      .pStages = stages,
      .pVertexInputState = &vertices,
      .pInputAssemblyState = &state.assembly,
      .pViewportState = &viewport,
      .pRasterizationState = &state.raster,
      .pMultisampleState = &samples,
      .pDepthStencilState = &state.depth_stencil,
      .pColorBlendState = &state.blend,
      .layout = s->layout,
      .renderPass = s->framebuffer.clearing_pass,
   };
   RUN_VK(s->job, vkCreateGraphicsPipelines, s->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

void
run_graphics_create(run_session *s)
{
   const script *wanted = s->script;
   upload(s, wanted->vertices.bytes.data, wanted->vertices.bytes.count,
          VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, &s->vertices);
   upload(s, wanted->rectangles.data, wanted->rectangles.count * sizeof(script_rectangle),
          VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, &s->rectangles);
   upload(s, wanted->indices.data, wanted->indices.count * sizeof(uint16_t),
          VK_BUFFER_USAGE_INDEX_BUFFER_BIT, &s->indices);

   s->graphics_pipelines = util_znew(&s->job->arena, VkPipeline, wanted->pipelines.count);
   for (uint32_t i = 0; i < wanted->pipelines.count; i++)
      create_pipeline(s, &wanted->pipelines.data[i], &s->graphics_pipelines[i]);
}

void
run_graphics_destroy(const run_session *s)
{
   for (uint32_t i = 0; s->graphics_pipelines && i < s->script->pipelines.count; i++)
      vkDestroyPipeline(s->device, s->graphics_pipelines[i], NULL);
   run_buffer_destroy(s, &s->vertices);
   run_buffer_destroy(s, &s->rectangles);
   run_buffer_destroy(s, &s->indices);
}

void
run_graphics_record_draw(const run_session *s, const script_draw *draw)
{
   vkCmdBindPipeline(s->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     s->graphics_pipelines[draw->pipeline]);

   bool rectangle = s->script->pipelines.data[draw->pipeline].rectangle;
   VkBuffer vertices = rectangle ? s->rectangles.buffer : s->vertices.buffer;
   VkDeviceSize offset = draw->rectangle * sizeof(script_rectangle);
   if (vertices)
      vkCmdBindVertexBuffers(s->commands, 0, 1, &vertices, &offset);

   if (draw->indexed) {
      vkCmdBindIndexBuffer(s->commands, s->indices.buffer, 0, VK_INDEX_TYPE_UINT16);
      vkCmdDrawIndexed(s->commands, draw->count, draw->instances, 0, (int32_t)draw->first_vertex,
                       0);
   } else {
      vkCmdDraw(s->commands, draw->count, draw->instances, draw->first_vertex, 0);
   }
}
