/* Render passes and graphics pipelines: the state that shapes vertex and fragment code. */
#include "vulkan/tvk_cmd.h"
#include "vulkan/tvk_pipeline.h"

static VkResult
create_render_pass(VkDevice device, uint32_t num_subpasses, const VkAllocationCallbacks *allocator,
                   VkRenderPass *out)
{
   *out = tvk_new_object(device, allocator, sizeof(**out) + num_subpasses * sizeof(tvk_subpass));
   if (!*out)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   (*out)->num_subpasses = num_subpasses;
   return VK_SUCCESS;
}

/* For both versions of the create info, which differ in type but not in these names. */
#define READ_COLOR_FORMATS(subpass, info, description)                                             \
   for (uint32_t c = 0; c < MIN2((description).colorAttachmentCount, SHADER_MAX_COLOR_TARGETS);    \
        c++) {                                                                                     \
      uint32_t attachment = (description).pColorAttachments[c].attachment;                         \
      if (attachment != VK_ATTACHMENT_UNUSED)                                                      \
         (subpass)->color_formats[c] = (info)->pAttachments[attachment].format;                    \
   }

VkResult
tvk_CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
                     const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   const VkRenderPassMultiviewCreateInfo *views =
      tvk_find(info->pNext, RENDER_PASS_MULTIVIEW_CREATE_INFO);
   VkResult result = create_render_pass(device, info->subpassCount, allocator, out);
   for (uint32_t i = 0; result == VK_SUCCESS && i < info->subpassCount; i++) {
      tvk_subpass *subpass = &(*out)->subpasses[i];
      subpass->view_mask = views && views->subpassCount ? views->pViewMasks[i] : 0;
      READ_COLOR_FORMATS(subpass, info, info->pSubpasses[i])
   }
   return result;
}

VkResult
tvk_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                      const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   VkResult result = create_render_pass(device, info->subpassCount, allocator, out);
   for (uint32_t i = 0; result == VK_SUCCESS && i < info->subpassCount; i++) {
      tvk_subpass *subpass = &(*out)->subpasses[i];
      subpass->view_mask = info->pSubpasses[i].viewMask;
      READ_COLOR_FORMATS(subpass, info, info->pSubpasses[i])
   }
   return result;
}

void
tvk_DestroyRenderPass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, pass);
}

void
tvk_GetRenderAreaGranularity(VkDevice device, VkRenderPass pass, VkExtent2D *granularity)
{
   *granularity = (VkExtent2D){1, 1};
}

VkResult
tvk_CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkFramebuffer *out)
{
   return tvk_fail(device->instance, VK_ERROR_FEATURE_NOT_PRESENT,
                   "vkCreateFramebuffer: " TVK_NO_DRAWING);
}

void
tvk_DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
                       const VkAllocationCallbacks *allocator)
{
}

static bool
read_vertex_input(const hal_gpu *gpu, const VkPipelineVertexInputStateCreateInfo *input,
                  shader_graphics_state *state, util_error *error)
{
   const VkVertexInputBindingDescription *buffers[SHADER_MAX_VERTEX_BUFFERS] = {0};
   for (uint32_t i = 0; i < input->vertexBindingDescriptionCount; i++) {
      const VkVertexInputBindingDescription *buffer = &input->pVertexBindingDescriptions[i];
      if (buffer->binding < SHADER_MAX_VERTEX_BUFFERS)
         buffers[buffer->binding] = buffer;
   }

   for (uint32_t i = 0; i < input->vertexAttributeDescriptionCount; i++) {
      const VkVertexInputAttributeDescription *source = &input->pVertexAttributeDescriptions[i];
      util_format format = tvk_format(source->format);
      if (source->location >= SHADER_MAX_VERTEX_ATTRIBUTES ||
          source->binding >= SHADER_MAX_VERTEX_BUFFERS || !buffers[source->binding])
         return util_error_set(error, UTIL_ERROR_INVALID,
                               "there is no vertex attribute %u or no vertex binding %u",
                               source->location, source->binding);
      if (!(hal_format_uses(gpu, format) & HAL_FORMAT_VERTEX))
         return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                               "vertex attribute %u: format %d is not one for vertex buffers",
                               source->location, source->format);

      state->attributes[source->location] = (shader_vertex_attribute){
         .offset = source->offset,
         .stride = buffers[source->binding]->stride,
         .format = format,
         .buffer = (uint8_t)source->binding,
         .per_instance = buffers[source->binding]->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE,
      };
   }
   return true;
}

static bool
reads_source_alpha(VkBlendFactor factor)
{
   return factor == VK_BLEND_FACTOR_SRC_ALPHA || factor == VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA ||
          factor == VK_BLEND_FACTOR_SRC_ALPHA_SATURATE;
}

static bool
reads_second_source(VkBlendFactor factor)
{
   return factor >= VK_BLEND_FACTOR_SRC1_COLOR && factor <= VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA;
}

static void
read_blend(const VkPipelineColorBlendAttachmentState *blend, uint32_t target,
           shader_graphics_state *state)
{
   state->color_write_masks[target] = (uint8_t)blend->colorWriteMask;
   if (!blend->blendEnable)
      return;
   if (reads_source_alpha(blend->srcColorBlendFactor) ||
       reads_source_alpha(blend->dstColorBlendFactor))
      state->blend_reads_alpha |= 1 << target;
   state->dual_source_blend |= reads_second_source(blend->srcColorBlendFactor) ||
                               reads_second_source(blend->dstColorBlendFactor) ||
                               reads_second_source(blend->srcAlphaBlendFactor) ||
                               reads_second_source(blend->dstAlphaBlendFactor);
}

/* The blend state is a valid pointer only if some colour target is in use. */
static bool
read_fragment_output(const hal_gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                     const tvk_subpass *subpass, shader_graphics_state *state, util_error *error)
{
   const VkPipelineMultisampleStateCreateInfo *multisample = info->pMultisampleState;
   state->samples = (uint8_t)multisample->rasterizationSamples;
   state->sample_shading = multisample->sampleShadingEnable;
   state->alpha_to_coverage = multisample->alphaToCoverageEnable;

   for (uint32_t i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      if (subpass->color_formats[i] == VK_FORMAT_UNDEFINED)
         continue;
      state->color_formats[i] = tvk_format(subpass->color_formats[i]);
      if (!(hal_format_uses(gpu, state->color_formats[i]) & HAL_FORMAT_COLOR_TARGET))
         return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                               "colour attachment %u: format %d cannot be rendered to", i,
                               subpass->color_formats[i]);
      read_blend(&info->pColorBlendState->pAttachments[i], i, state);
   }
   return true;
}

static bool
read_state(const hal_gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
           shader_graphics_state *state, util_error *error)
{
   if (!info->renderPass || info->subpass >= info->renderPass->num_subpasses)
      return util_error_set(error, UTIL_ERROR_INVALID, "the pipeline names no subpass");

   const tvk_subpass *subpass = &info->renderPass->subpasses[info->subpass];
   state->view_mask = subpass->view_mask;
   state->samples = 1;
   state->points = info->pInputAssemblyState->topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST ||
                   info->pRasterizationState->polygonMode == VK_POLYGON_MODE_POINT;
   return read_vertex_input(gpu, info->pVertexInputState, state, error) &&
          (info->pRasterizationState->rasterizerDiscardEnable ||
           read_fragment_output(gpu, info, subpass, state, error));
}

static bool
read_stages(const VkGraphicsPipelineCreateInfo *info, tvk_pipeline_info *pipeline,
            util_error *error)
{
   for (uint32_t i = 0; i < info->stageCount; i++) {
      const VkPipelineShaderStageCreateInfo *stage = &info->pStages[i];
      if (stage->stage != VK_SHADER_STAGE_VERTEX_BIT &&
          stage->stage != VK_SHADER_STAGE_FRAGMENT_BIT)
         return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                               "stage 0x%x: only vertex and fragment shaders are supported",
                               stage->stage);
      pipeline->stages[stage->stage == VK_SHADER_STAGE_FRAGMENT_BIT] = stage;
   }
   if (!pipeline->stages[0])
      return util_error_set(error, UTIL_ERROR_INVALID, "the pipeline has no vertex shader");

   bool shades = pipeline->stages[1] && !info->pRasterizationState->rasterizerDiscardEnable;
   pipeline->num_stages = shades ? 2 : 1;
   return true;
}

static VkResult
create_graphics_pipeline(VkDevice device, VkPipelineCache cache,
                         const VkGraphicsPipelineCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkPipeline *out)
{
   shader_graphics_state state = {0};
   tvk_pipeline_info pipeline = {
      .command = "vkCreateGraphicsPipelines",
      .chain = info->pNext,
      .flags = info->flags,
      .layout = info->layout,
      .graphics = &state,
   };
   util_error error;
   if (!read_stages(info, &pipeline, &error) ||
       !read_state(&device->hal->gpu, info, &state, &error))
      return tvk_pipeline_fail(device, &pipeline, &error);
   return tvk_pipeline_create(device, cache, &pipeline, allocator, out);
}

VkResult
tvk_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                            const VkGraphicsPipelineCreateInfo *infos,
                            const VkAllocationCallbacks *allocator, VkPipeline *out)
{
   memset((void *)out, 0, count * sizeof(VkPipeline));
   VkResult all = VK_SUCCESS;
   for (uint32_t i = 0; i < count; i++) {
      VkResult result = create_graphics_pipeline(device, cache, &infos[i], allocator, &out[i]);
      if (!tvk_pipeline_merge_result(&all, result, infos[i].flags))
         break;
   }
   return all;
}
