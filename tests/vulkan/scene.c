#include "vulkan/scene.h"

#include "util/text.h"

#define GUARD_BYTES 65536
#define COLOR_NAMES ".rgybmcw"

static const VkDescriptorType binding_types[BINDING_COUNT] = {
   VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
   VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
   VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,   VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
};

scene *
scene_open(uint32_t flags)
{
   scene *s = util_znew(&test_job()->arena, scene, 1);
   s->c = client_open(flags);
   VkDescriptorSetLayoutBinding bindings[BINDING_COUNT];
   for (uint32_t i = 0; i < BINDING_COUNT; i++) {
      bindings[i] = (VkDescriptorSetLayoutBinding){i, binding_types[i], 1,
                                                   i == BINDING_INPUT ? VK_SHADER_STAGE_FRAGMENT_BIT
                                                                      : VK_SHADER_STAGE_ALL};
   }
   s->set_layout = client_set_layout(s->c, bindings, BINDING_COUNT);
   CLIENT_CREATE(s->c, PipelineLayout, &s->layout, STRUCTURE(PIPELINE_LAYOUT_CREATE_INFO),
                 .setLayoutCount = 1, .pSetLayouts = &s->set_layout, .pushConstantRangeCount = 1,
                 .pPushConstantRanges =
                    &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, sizeof(scene_constants)});
   s->cmd = client_begin(s->c);
   s->nearest = scene_sampler(s, (VkSamplerCreateInfo){.maxLod = VK_LOD_CLAMP_NONE});
   s->spare_texture = PICTURE(s, RGBA8, .extent = {1, 1})->view;
   VkPhysicalDeviceProperties properties;
   vkGetPhysicalDeviceProperties(s->c->physical, &properties);
   s->limits = properties.limits;
   s->vendor = properties.vendorID;
   s->is_lavapipe = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
   return s;
}

void
scene_sync(scene *s)
{
   client_barrier(s->cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

void
scene_run(scene *s)
{
   client_end(s->cmd);
   EXPECT_STRING(s->c->validation_message, "");
   client_submit(s->c, s->cmd, VK_NULL_HANDLE);
   EXPECT_OK(vkQueueWaitIdle(s->c->queue));
   vkFreeCommandBuffers(s->c->device, s->c->command_pool, 1, &s->cmd);
   s->cmd = client_begin(s->c);
   scene_sync(s);
}

void
scene_release(scene *s, size_t keep)
{
   scene_run(s);
   while (s->guards.count) {
      const uint8_t *guard = util_vec_pop(&s->guards);
      if (guard[0] != (CLIENT_POISON & 0xff) || memcmp(guard, guard + 1, GUARD_BYTES - 1) != 0)
         FAIL("image %u was written beyond its size", (unsigned)s->guards.count);
   }
   EXPECT_OK(vkResetDescriptorPool(s->c->device, s->c->descriptor_pool, 0));
   client_release(s->c, keep);
}

void
scene_close(scene *s)
{
   scene_release(s, s->c->objects.count);
   client_close(s->c);
}

client_buffer
scene_buffer(scene *s, const void *data, size_t size)
{
   client_buffer buffer = client_buffer_create(s->c, size);
   memcpy(buffer.bytes, data, size);
   return buffer;
}

static VkImageAspectFlags
aspects_of(VkFormat format)
{
   if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT)
      return COLOR;
   return (format != VK_FORMAT_S8_UINT ? DEPTH : 0) | (format >= VK_FORMAT_S8_UINT ? STENCIL : 0);
}

static VkImageUsageFlags
all_uses(scene *s, const VkImageCreateInfo *info)
{
   VkFormatProperties properties;
   vkGetPhysicalDeviceFormatProperties(s->c->physical, info->format, &properties);
   const VkFormatFeatureFlags features = info->tiling == VK_IMAGE_TILING_LINEAR
                                            ? properties.linearTilingFeatures
                                            : properties.optimalTilingFeatures;
   VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
   if (features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
      usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
   if ((features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT) && info->samples == 1)
      usage |= VK_IMAGE_USAGE_STORAGE_BIT;
   if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
      usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
   if (features & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)
      usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
   return usage;
}

/* The image starts some way into memory that the host can see, if it may. */
static void
bind_memory(scene *s, picture *p)
{
   client *c = s->c;
   VkMemoryRequirements needs;
   vkGetImageMemoryRequirements(c->device, p->image, &needs);
   VkPhysicalDeviceMemoryProperties types;
   vkGetPhysicalDeviceMemoryProperties(c->physical, &types);
   uint32_t visible = 0;
   for (uint32_t i = 0; i < types.memoryTypeCount; i++) {
      if (types.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
         visible |= needs.memoryTypeBits & 1u << i;
   }

   VkDeviceMemory memory;
   const VkDeviceSize offset = MAX2(needs.alignment, 256); /* lavapipe needs more than it says */
   const VkMemoryAllocateInfo info = {
      STRUCTURE(MEMORY_ALLOCATE_INFO), NULL, offset + needs.size + GUARD_BYTES,
      (uint32_t)__builtin_ctz(visible ? visible : needs.memoryTypeBits)};
   EXPECT_OK(vkAllocateMemory(c->device, &info, NULL, &memory));
   client_own(c, (void (*)(void))vkFreeMemory, memory);
   EXPECT_OK(vkBindImageMemory(c->device, p->image, memory, offset));
   if (!visible)
      return;
   EXPECT_OK(vkMapMemory(c->device, memory, offset, VK_WHOLE_SIZE, 0, (void **)&p->memory));
   memset(p->memory, CLIENT_POISON & 0xff, needs.size + GUARD_BYTES);
   util_vec_push(&test_job()->arena, &s->guards, p->memory + needs.size);
}

static VkImageViewType
whole_view_type(const VkImageCreateInfo *info)
{
   if (info->arrayLayers == 1)
      return (VkImageViewType)info->imageType;
   return info->imageType == VK_IMAGE_TYPE_1D ? VK_IMAGE_VIEW_TYPE_1D_ARRAY
                                              : VK_IMAGE_VIEW_TYPE_2D_ARRAY;
}

picture *
picture_create(scene *s, VkImageCreateInfo info)
{
   info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
   info.imageType = info.extent.depth    ? VK_IMAGE_TYPE_3D
                    : info.extent.height ? VK_IMAGE_TYPE_2D
                                         : VK_IMAGE_TYPE_1D;
   info.extent =
      (VkExtent3D){info.extent.width, MAX2(info.extent.height, 1), MAX2(info.extent.depth, 1)};
   info.mipLevels = MAX2(info.mipLevels, 1);
   info.arrayLayers = MAX2(info.arrayLayers, 1);
   info.samples = MAX2(info.samples, 1);
   info.usage = info.usage ? info.usage : all_uses(s, &info);

   picture *p = util_znew(&test_job()->arena, picture, 1);
   *p = (picture){info, .aspects = aspects_of(info.format)};
   if (vkCreateImage(s->c->device, &info, NULL, &p->image))
      FAIL("no image: %s", s->c->driver_message);
   client_own(s->c, (void (*)(void))vkDestroyImage, p->image);
   bind_memory(s, p);
   if (info.usage & ~(VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT))
      p->view = picture_view(s, p, (VkImageViewCreateInfo){.viewType = whole_view_type(&info)});

   const VkImageMemoryBarrier barrier = {
      STRUCTURE(IMAGE_MEMORY_BARRIER),
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .newLayout = GENERAL,
      .image = p->image,
      .subresourceRange = {p->aspects, 0, info.mipLevels, 0, info.arrayLayers},
   };
   vkCmdPipelineBarrier(s->cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
   return p;
}

VkImageView
picture_view(scene *s, const picture *p, VkImageViewCreateInfo info)
{
   VkImageSubresourceRange *range = &info.subresourceRange;
   info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
   info.image = p->image;
   info.format = info.format ? info.format : p->info.format;
   range->aspectMask = range->aspectMask ? range->aspectMask : p->aspects;
   range->levelCount = range->levelCount ? range->levelCount : VK_REMAINING_MIP_LEVELS;
   range->layerCount = range->layerCount ? range->layerCount : VK_REMAINING_ARRAY_LAYERS;
   VkImageView view;
   EXPECT_OK(vkCreateImageView(s->c->device, &info, NULL, &view));
   client_own(s->c, (void (*)(void))vkDestroyImageView, view);
   return view;
}

VkExtent3D
picture_level_size(const picture *p, uint32_t level)
{
   const VkExtent3D size = p->info.extent;
   return (VkExtent3D){MAX2(size.width >> level, 1), MAX2(size.height >> level, 1),
                       MAX2(size.depth >> level, 1)};
}

size_t
picture_level_texels(const picture *p, uint32_t level)
{
   const VkExtent3D size = picture_level_size(p, level);
   return (size_t)size.width * size.height * size.depth * p->info.arrayLayers;
}

static VkBufferImageCopy
whole_level(const picture *p, VkImageAspectFlags aspect, uint32_t level)
{
   return (VkBufferImageCopy){.imageSubresource = {aspect, level, 0, p->info.arrayLayers},
                              .imageExtent = picture_level_size(p, level)};
}

void
picture_write(scene *s, const picture *p, VkImageAspectFlags aspect, uint32_t level,
              const void *data, size_t size)
{
   const VkBufferImageCopy region = whole_level(p, aspect, level);
   vkCmdCopyBufferToImage(s->cmd, scene_buffer(s, data, size).buffer, p->image, GENERAL, 1,
                          &region);
   scene_sync(s);
}

const void *
picture_read(scene *s, const picture *p, VkImageAspectFlags aspect, uint32_t level, size_t size)
{
   const VkBufferImageCopy region = whole_level(p, aspect, level);
   client_buffer buffer = client_buffer_create(s->c, size);
   scene_sync(s);
   vkCmdCopyImageToBuffer(s->cmd, p->image, GENERAL, buffer.buffer, 1, &region);
   scene_run(s);
   return util_memdup(&test_job()->arena, buffer.bytes, size);
}

static unsigned
color_bits(char name)
{
   return (unsigned)(strchr(COLOR_NAMES, name) - COLOR_NAMES);
}

static uint32_t
color_texel(unsigned bits)
{
   return (bits & 1 ? 0xff : 0) | (bits & 2 ? 0xff00 : 0) | (bits & 4 ? 0xff0000 : 0) | 0xff000000;
}

VkClearColorValue
scene_color(char name)
{
   const unsigned bits = color_bits(name);
   return (VkClearColorValue){{(float)(bits & 1), (float)(bits >> 1 & 1), (float)(bits >> 2), 1}};
}

void
picture_paint(scene *s, const picture *p, const char *text)
{
   uint32_t *texels = util_new(&test_job()->arena, uint32_t, strlen(text));
   size_t count = 0;
   for (; *text; text++) {
      if (*text != ' ')
         texels[count++] = color_texel(color_bits(*text));
   }
   EXPECT_EQ(count, picture_level_texels(p, 0));
   picture_write(s, p, COLOR, 0, texels, count * sizeof(*texels));
}

static char
texel_name(VkImageAspectFlags aspect, const void *texels, size_t index)
{
   for (unsigned i = 0; i < 16; i++) {
      if (aspect == COLOR && i < 8 && ((const uint32_t *)texels)[index] == color_texel(i))
         return COLOR_NAMES[i];
      if (aspect == DEPTH && i <= 8 && ((const float *)texels)[index] == (float)i / 8)
         return (char)('0' + i);
      if (aspect == STENCIL && ((const uint8_t *)texels)[index] == i)
         return "0123456789abcdef"[i];
   }
   return '?';
}

const char *
picture_text(scene *s, const picture *p, VkImageAspectFlags aspect)
{
   const size_t count = picture_level_texels(p, 0);
   const void *texels = picture_read(s, p, aspect, 0, count * sizeof(uint32_t));
   util_text text = util_text_create(&test_job()->arena);
   for (size_t i = 0; i < count; i++)
      util_text_printf(&text, "%s%c", i && i % p->info.extent.width == 0 ? " " : "",
                       texel_name(aspect, texels, i));
   return util_text_string(&text);
}

VkSampler
scene_sampler(scene *s, VkSamplerCreateInfo info)
{
   VkSampler sampler;
   info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
   EXPECT_OK(vkCreateSampler(s->c->device, &info, NULL, &sampler));
   client_own(s->c, (void (*)(void))vkDestroySampler, sampler);
   return sampler;
}

void
scene_bind(scene *s, scene_resources r)
{
   r.sampler = r.sampler ? r.sampler : s->nearest;
   r.texture = r.texture ? r.texture : s->spare_texture;
   const VkImageView views[BINDING_COUNT] = {
      [BINDING_TEXTURE] = r.texture, [BINDING_IMAGE] = r.image, [BINDING_INPUT] = r.input};
   const VkBufferView texels[BINDING_COUNT] = {
      [BINDING_UNIFORM_TEXELS] = r.uniform_texels, [BINDING_STORAGE_TEXELS] = r.storage_texels};

   VkDescriptorSet set = client_set(s->c, s->set_layout);
   for (uint32_t i = 0; i < BINDING_COUNT; i++) {
      const VkWriteDescriptorSet write = {STRUCTURE(WRITE_DESCRIPTOR_SET),
                                          NULL,
                                          set,
                                          i,
                                          0,
                                          1,
                                          binding_types[i],
                                          &(VkDescriptorImageInfo){r.sampler, views[i], GENERAL},
                                          &(VkDescriptorBufferInfo){r.buffer, 0, VK_WHOLE_SIZE},
                                          &texels[i]};
      if (views[i] || texels[i] || (i == BINDING_BUFFER && r.buffer))
         vkUpdateDescriptorSets(s->c->device, 1, &write, 0, NULL);
   }
   vkCmdBindDescriptorSets(s->cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, s->layout, 0, 1, &set, 0, NULL);
   vkCmdBindDescriptorSets(s->cmd, VK_PIPELINE_BIND_POINT_COMPUTE, s->layout, 0, 1, &set, 0, NULL);
}

void
scene_dispatch(scene *s, uint32_t count, const char *declarations, const char *body)
{
   const uint32_t group = MIN2(count & -count, 32);
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(&text,
                    "%s\nlayout(local_size_x = %u) in;\n"
                    "void main() { uint i = gl_GlobalInvocationID.x; %s }\n",
                    declarations, group, body);
   vkCmdBindPipeline(s->cmd, VK_PIPELINE_BIND_POINT_COMPUTE,
                     client_compute_pipeline(s->c, s->layout, util_text_string(&text)));
   vkCmdDispatch(s->cmd, count / group, 1, 1);
   scene_sync(s);
}

void
scene_set_viewport(scene *s)
{
   const VkExtent2D size = s->targets.size;
   vkCmdSetViewport(s->cmd, 0, 1, &(VkViewport){0, 0, (float)size.width, (float)size.height, 0, 1});
   vkCmdSetScissor(s->cmd, 0, 1, &(VkRect2D){.extent = size});
}

static VkRenderingAttachmentInfo
describe_attachment(const scene_attachment *a)
{
   VkRenderingAttachmentInfo info = {STRUCTURE(RENDERING_ATTACHMENT_INFO)};
   if (!a->picture)
      return info;
   const bool color = a->picture->aspects == COLOR;
   info.imageView = a->view ? a->view : a->picture->view;
   info.imageLayout = info.resolveImageLayout = GENERAL;
   info.loadOp = a->keep ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR;
   info.clearValue = a->clear ? *a->clear
                     : color  ? (VkClearValue){scene_color('.')}
                              : (VkClearValue){.depthStencil = {1, 0}};
   if (a->resolve) {
      info.resolveMode = color ? VK_RESOLVE_MODE_AVERAGE_BIT : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
      info.resolveImageView = a->resolve->view;
   }
   return info;
}

void
scene_begin(scene *s, scene_rendering r)
{
   const picture *depth = r.depth_stencil.picture;
   const picture *first = r.colors[0].picture ? r.colors[0].picture : depth;
   const VkRenderingAttachmentInfo depth_info = describe_attachment(&r.depth_stencil);
   VkRenderingAttachmentInfo colors[SCENE_MAX_COLORS];
   s->targets = (scene_targets){
      .depth = depth && (depth->aspects & DEPTH) ? depth->info.format : VK_FORMAT_UNDEFINED,
      .stencil = depth && (depth->aspects & STENCIL) ? depth->info.format : VK_FORMAT_UNDEFINED,
      .view_mask = r.view_mask,
      .samples = first ? first->info.samples : 1,
      .size =
         first ? (VkExtent2D){first->info.extent.width, first->info.extent.height} : r.area.extent,
   };
   for (uint32_t i = 0; i < SCENE_MAX_COLORS; i++) {
      colors[i] = describe_attachment(&r.colors[i]);
      if (r.colors[i].picture) {
         s->targets.colors[i] = r.colors[i].picture->info.format;
         s->targets.num_colors = i + 1;
      }
   }
   const VkRenderingInfo info = {
      STRUCTURE(RENDERING_INFO),
      .flags = r.flags,
      .renderArea = r.area.extent.width ? r.area : (VkRect2D){.extent = s->targets.size},
      .layerCount =
         first && !r.colors[0].view && !r.depth_stencil.view ? first->info.arrayLayers : 1,
      .viewMask = r.view_mask,
      .colorAttachmentCount = s->targets.num_colors,
      .pColorAttachments = colors,
      .pDepthAttachment = s->targets.depth ? &depth_info : NULL,
      .pStencilAttachment = s->targets.stencil ? &depth_info : NULL,
   };
   scene_set_viewport(s);
   CLIENT_FUNCTION(s->c, vkCmdBeginRenderingKHR)(s->cmd, &info);
}

void
scene_end(scene *s)
{
   CLIENT_FUNCTION(s->c, vkCmdEndRenderingKHR)(s->cmd);
   scene_sync(s);
}

static VkPipelineShaderStageCreateInfo
create_stage(scene *s, VkShaderStageFlagBits stage, const char *prelude, const char *source)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_printf(
      &text,
      "#extension GL_EXT_multiview : enable\n"
      "#extension GL_ARB_sparse_texture_clamp : enable\n"
      "#extension GL_ARB_shader_draw_parameters : enable\n"
      "#extension GL_ARB_shader_viewport_layer_array : enable\n"
      "layout(push_constant) uniform P { vec4 rect, color; vec2 size; float depth; } p;"
      "\n%s%s",
      prelude, source);
   return client_stage(s->c, stage, util_text_string(&text));
}

recipe *
recipe_create(scene *s, const char *vertex, const char *fragment)
{
   vertex = vertex ? vertex : "void main() { gl_Position = at(corner()); }";
   fragment = fragment ? fragment : "void main() { color = p.color; }";
   recipe *r = util_znew(&test_job()->arena, recipe, 1);
   *r = (recipe){
      .input = {STRUCTURE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
      .assembly = {STRUCTURE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                   .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP},
      .raster = {STRUCTURE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
      .multisample = {STRUCTURE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO)},
      .tests = {STRUCTURE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)},
      .blend = {STRUCTURE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO)},
      .dynamic = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR},
      .num_dynamic = 2,
   };
   for (uint32_t i = 0; i < SCENE_MAX_COLORS; i++)
      r->blends[i].colorWriteMask = 0xf;
   r->stages[0] = create_stage(
      s, VK_SHADER_STAGE_VERTEX_BIT,
      "vec4 at(vec2 pixel) { return vec4(pixel / p.size * 2 - 1, p.depth, 1); }\n"
      "vec2 corner() { return mix(p.rect.xy, p.rect.zw, bvec2(gl_VertexIndex & ivec2(1, 2))); }\n",
      vertex);
   r->stages[1] = create_stage(
      s, VK_SHADER_STAGE_FRAGMENT_BIT,
      strstr(fragment, " out ") ? "" : "layout(location = 0) out vec4 color;\n", fragment);
   return r;
}

VkPipeline
recipe_build(scene *s, const recipe *given)
{
   const scene_targets *t = &s->targets;
   recipe r = *given;
   r.multisample.rasterizationSamples = t->samples;
   r.blend.attachmentCount = t->num_colors;
   r.blend.pAttachments = r.blends;
   const VkGraphicsPipelineCreateInfo info = {
      STRUCTURE(GRAPHICS_PIPELINE_CREATE_INFO),
      .pNext = t->pass ? NULL
                       : &(VkPipelineRenderingCreateInfo){STRUCTURE(PIPELINE_RENDERING_CREATE_INFO),
                                                          NULL, t->view_mask, t->num_colors,
                                                          t->colors, t->depth, t->stencil},
      .stageCount = r.stages[1].module ? 2 : 1,
      .pStages = r.stages,
      .pVertexInputState = &r.input,
      .pInputAssemblyState = &r.assembly,
      .pViewportState =
         &(VkPipelineViewportStateCreateInfo){STRUCTURE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                              .viewportCount = 1, .scissorCount = 1},
      .pRasterizationState = &r.raster,
      .pMultisampleState = &r.multisample,
      .pDepthStencilState = &r.tests,
      .pColorBlendState = &r.blend,
      .pDynamicState =
         &(VkPipelineDynamicStateCreateInfo){STRUCTURE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), NULL, 0,
                                             r.num_dynamic, r.dynamic},
      .layout = s->layout,
      .renderPass = t->pass,
      .subpass = t->subpass,
   };
   VkPipeline pipeline;
   if (vkCreateGraphicsPipelines(s->c->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline))
      FAIL("no pipeline: %s", s->c->driver_message);
   client_own(s->c, (void (*)(void))vkDestroyPipeline, pipeline);
   return pipeline;
}

void
recipe_bind(scene *s, const recipe *r)
{
   vkCmdBindPipeline(s->cmd, VK_PIPELINE_BIND_POINT_GRAPHICS, recipe_build(s, r));
   scene_push(s, (scene_constants){.color = scene_color('w')});
}

void
scene_use(scene *s, const char *vertex, const char *fragment)
{
   recipe_bind(s, recipe_create(s, vertex, fragment));
}

void
scene_push(scene *s, scene_constants constants)
{
   constants.size[0] = (float)s->targets.size.width;
   constants.size[1] = (float)s->targets.size.height;
   vkCmdPushConstants(s->cmd, s->layout, VK_SHADER_STAGE_ALL, 0, sizeof(constants), &constants);
}

void
scene_rect(scene *s, float left, float top, float right, float bottom, char color, float depth)
{
   scene_push(
      s, (scene_constants){{left, top, right, bottom}, scene_color(color), .depth = depth / 8});
   vkCmdDraw(s->cmd, 4, 1, 0, 0);
}

void
scene_fill(scene *s, char color)
{
   scene_rect(s, 0, 0, (float)s->targets.size.width, (float)s->targets.size.height, color, 0);
}
