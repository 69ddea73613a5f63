/* Graphics pipelines: their state, in the terms of the compiler and of the hardware layer.
 *
 * Vulkan lets a pointer to unused state hold anything, so none is followed before its use is known.
 */
#include "vulkan/tvk_cmd.h"
#include "vulkan/tvk_pass.h"
#include "vulkan/tvk_pipeline.h"

static_assert((int)VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN == HAL_TOPOLOGY_TRIANGLE_FAN &&
                 (int)VK_POLYGON_MODE_POINT == HAL_POLYGON_POINT &&
                 (int)VK_STENCIL_OP_DECREMENT_AND_WRAP == HAL_STENCIL_DECREMENT_WRAP &&
                 (int)VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA == SHADER_BLEND_ONE_MINUS_SECOND_ALPHA &&
                 (int)VK_BLEND_OP_MAX == SHADER_BLEND_MAX &&
                 (int)VK_LOGIC_OP_AND_REVERSE == SHADER_LOGIC_ONLY_SOURCE,
              "these need no conversion");

/* What a pipeline draws into. */
typedef struct targets {
   VkFormat formats[HAL_ATTACHMENT_COUNT]; /* VK_FORMAT_UNDEFINED where there is none */
   uint32_t view_mask;
} targets;

static bool
read_targets(const VkGraphicsPipelineCreateInfo *info, targets *out, util_error *error)
{
   VkRenderPass pass = info->renderPass;
   if (pass && info->subpass >= pass->num_subpasses)
      return util_error_set(error, UTIL_ERROR_INVALID, "the render pass has no subpass %u",
                            info->subpass);
   if (pass) {
      const tvk_subpass *subpass = &pass->subpasses[info->subpass];
      out->view_mask = subpass->view_mask;
      for (unsigned i = 0; i < HAL_ATTACHMENT_COUNT; i++) {
         if (subpass->targets[i].attachment != VK_ATTACHMENT_UNUSED)
            out->formats[i] = pass->attachments[subpass->targets[i].attachment].format;
      }
      return true;
   }

   const VkPipelineRenderingCreateInfo *rendering =
      tvk_find(info->pNext, PIPELINE_RENDERING_CREATE_INFO);
   if (!rendering)
      return true;
   out->view_mask = rendering->viewMask;
   if (info->pRasterizationState->rasterizerDiscardEnable)
      return true;
   for (uint32_t i = 0; i < MIN2(rendering->colorAttachmentCount, SHADER_MAX_COLOR_TARGETS); i++)
      out->formats[i] = rendering->pColorAttachmentFormats[i];
   out->formats[HAL_ATTACHMENT_DEPTH] = rendering->depthAttachmentFormat;
   out->formats[HAL_ATTACHMENT_STENCIL] = rendering->stencilAttachmentFormat;
   return true;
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

static hal_raster
read_raster(const VkGraphicsPipelineCreateInfo *info)
{
   const VkPipelineRasterizationStateCreateInfo *raster = info->pRasterizationState;
   const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT *provoking =
      tvk_find(raster->pNext, PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
   const VkPipelineRasterizationDepthClipStateCreateInfoEXT *clip =
      tvk_find(raster->pNext, PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT);
   const VkPipelineRasterizationLineStateCreateInfoEXT *lines =
      tvk_find(raster->pNext, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT);
   return (hal_raster){
      .topology = (uint8_t)info->pInputAssemblyState->topology,
      .polygon_mode = (uint8_t)raster->polygonMode,
      .primitive_restart = info->pInputAssemblyState->primitiveRestartEnable,
      .discard = raster->rasterizerDiscardEnable,
      .cull_front = raster->cullMode & VK_CULL_MODE_FRONT_BIT,
      .cull_back = raster->cullMode & VK_CULL_MODE_BACK_BIT,
      .front_clockwise = raster->frontFace == VK_FRONT_FACE_CLOCKWISE,
      .last_vertex_provokes =
         provoking && provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT,
      .depth_clamp = raster->depthClampEnable,
      .no_depth_clip = clip ? !clip->depthClipEnable : raster->depthClampEnable,
      .bresenham_lines =
         lines && lines->lineRasterizationMode == VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT,
      .depth_bias = raster->depthBiasEnable,
      .bias_constant = raster->depthBiasConstantFactor,
      .bias_slope = raster->depthBiasSlopeFactor,
      .bias_clamp = raster->depthBiasClamp,
      .line_width = raster->lineWidth,
   };
}

static hal_stencil_face
convert_face(const VkStencilOpState *face)
{
   return (hal_stencil_face){
      .fail = (uint8_t)face->failOp,
      .depth_fail = (uint8_t)face->depthFailOp,
      .pass = (uint8_t)face->passOp,
      .compare = (uint8_t)face->compareOp,
      .compare_mask = (uint8_t)face->compareMask,
      .write_mask = (uint8_t)face->writeMask,
      .reference = (uint8_t)face->reference,
   };
}

static hal_depth_stencil
read_depth_stencil(const VkPipelineDepthStencilStateCreateInfo *tests)
{
   return (hal_depth_stencil){
      .depth_test = tests->depthTestEnable,
      .depth_write = tests->depthWriteEnable,
      .depth_compare = (uint8_t)tests->depthCompareOp,
      .stencil_test = tests->stencilTestEnable,
      .bounds_test = tests->depthBoundsTestEnable,
      .front = convert_face(&tests->front),
      .back = convert_face(&tests->back),
      .min_bound = tests->minDepthBounds,
      .max_bound = tests->maxDepthBounds,
   };
}

static void
read_multisample(const VkPipelineMultisampleStateCreateInfo *info, shader_graphics_state *state)
{
   state->samples = (uint8_t)info->rasterizationSamples;
   state->sample_shading =
      info->sampleShadingEnable && info->minSampleShading * (float)state->samples > 1;
   state->alpha_to_coverage = info->alphaToCoverageEnable;
   state->alpha_to_one = info->alphaToOneEnable;
   if (info->pSampleMask)
      state->dropped_samples = (uint8_t)(~info->pSampleMask[0] & util_mask(state->samples));
}

static void
read_blend(const VkPipelineColorBlendStateCreateInfo *info, uint32_t target, tvk_fixed_state *fixed)
{
   const VkPipelineColorBlendAttachmentState *blend = &info->pAttachments[target];
   shader_graphics_state *state = &fixed->compiled;
   memcpy(fixed->draw.blend_constants, info->blendConstants, sizeof(info->blendConstants));
   state->color_write_masks[target] = (uint8_t)blend->colorWriteMask;
   state->logic_op_enable = info->logicOpEnable;
   if (info->logicOpEnable)
      state->logic_op = (uint8_t)info->logicOp;
   else if (blend->blendEnable)
      hal_set_blend(
         state, target,
         (shader_blend){{(uint8_t)blend->srcColorBlendFactor, (uint8_t)blend->dstColorBlendFactor,
                         (uint8_t)blend->colorBlendOp},
                        {(uint8_t)blend->srcAlphaBlendFactor, (uint8_t)blend->dstAlphaBlendFactor,
                         (uint8_t)blend->alphaBlendOp}});
}

static bool
read_fragment_state(const hal_gpu *gpu, const VkGraphicsPipelineCreateInfo *info,
                    const targets *into, tvk_fixed_state *fixed, util_error *error)
{
   read_multisample(info->pMultisampleState, &fixed->compiled);
   if (!(fixed->dynamic >> VK_DYNAMIC_STATE_VIEWPORT & 1))
      fixed->draw.viewport = tvk_viewport(info->pViewportState->pViewports[0]);
   if (!(fixed->dynamic >> VK_DYNAMIC_STATE_SCISSOR & 1))
      fixed->draw.scissor = tvk_rect(info->pViewportState->pScissors[0]);
   if ((into->formats[HAL_ATTACHMENT_DEPTH] || into->formats[HAL_ATTACHMENT_STENCIL]) &&
       info->pDepthStencilState)
      fixed->draw.depth_stencil = read_depth_stencil(info->pDepthStencilState);

   for (uint32_t i = 0; i < SHADER_MAX_COLOR_TARGETS; i++) {
      if (into->formats[i] == VK_FORMAT_UNDEFINED)
         continue;
      fixed->compiled.color_formats[i] = tvk_format(into->formats[i]);
      if (!(hal_format_uses(gpu, fixed->compiled.color_formats[i]) & HAL_FORMAT_COLOR_TARGET))
         return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                               "colour attachment %u: format %d cannot be rendered to", i,
                               into->formats[i]);
      if (info->pColorBlendState && i < info->pColorBlendState->attachmentCount)
         read_blend(info->pColorBlendState, i, fixed);
   }
   return true;
}

static uint32_t
read_dynamic_states(const VkPipelineDynamicStateCreateInfo *info)
{
   uint32_t states = 0;
   for (uint32_t i = 0; info && i < info->dynamicStateCount; i++) {
      if (info->pDynamicStates[i] <= VK_DYNAMIC_STATE_STENCIL_REFERENCE)
         states |= 1u << info->pDynamicStates[i];
   }
   return states;
}

static bool
read_state(const hal_gpu *gpu, const VkGraphicsPipelineCreateInfo *info, tvk_fixed_state *fixed,
           util_error *error)
{
   targets into = {0};
   if (!read_targets(info, &into, error))
      return false;
   if (info->pInputAssemblyState->topology > VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN)
      return util_error_set(error, UTIL_ERROR_UNSUPPORTED,
                            "topology %d: there are no adjacency or patch primitives",
                            info->pInputAssemblyState->topology);

   const hal_raster raster = fixed->draw.raster = read_raster(info);
   fixed->dynamic = read_dynamic_states(info->pDynamicState);

   shader_graphics_state *state = &fixed->compiled;
   state->view_mask = into.view_mask;
   state->samples = 1;
   state->points =
      raster.topology == HAL_TOPOLOGY_POINTS || raster.polygon_mode == HAL_POLYGON_POINT;
   state->fan_first_provokes =
      raster.topology == HAL_TOPOLOGY_TRIANGLE_FAN && !raster.last_vertex_provokes;
   return read_vertex_input(gpu, info->pVertexInputState, state, error) &&
          (raster.discard || read_fragment_state(gpu, info, &into, fixed, error));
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
   tvk_fixed_state fixed = {0};
   tvk_pipeline_info pipeline = {
      .command = "vkCreateGraphicsPipelines",
      .chain = info->pNext,
      .flags = info->flags,
      .layout = info->layout,
      .graphics = &fixed.compiled,
   };
   util_error error;
   if (!read_stages(info, &pipeline, &error) ||
       !read_state(&device->hal->gpu, info, &fixed, &error))
      return tvk_pipeline_fail(device, &pipeline, &error);

   const VkResult result = tvk_pipeline_create(device, cache, &pipeline, allocator, out);
   if (result == VK_SUCCESS)
      (*out)->fixed = fixed;
   return result;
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
