/* Everything around a pipeline, made from what its SPIR-V declares: layouts and a render pass. */
#include <stdlib.h>

#include "bench.h"

static bool
read_module(const char *corpus, const char *file, reflect_module *module)
{
   char path[4096];
   snprintf(path, sizeof(path), "%s/%s", corpus, file);
   FILE *f = fopen(path, "rb");
   if (!f)
      return false;
   fseek(f, 0, SEEK_END);
   long size = ftell(f);
   rewind(f);
   module->words = size > 0 ? malloc(size) : NULL;
   module->count = module->words ? fread(module->words, 4, size / 4, f) : 0;
   fclose(f);
   return module->count;
}

static VkResult
create_layout(bench_setup *p)
{
   for (uint32_t i = 0; i < p->needs.set_count; i++) {
      VkDescriptorSetLayoutCreateInfo info = {
         .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
         .bindingCount = p->needs.binding_count[i],
         .pBindings = p->needs.bindings[i],
      };
      VkResult result = vkCreateDescriptorSetLayout(p->device->handle, &info, NULL, &p->sets[i]);
      if (result)
         return result;
   }
   VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = p->needs.set_count,
      .pSetLayouts = p->sets,
      .pushConstantRangeCount = p->needs.push.size != 0,
      .pPushConstantRanges = &p->needs.push,
   };
   return vkCreatePipelineLayout(p->device->handle, &info, NULL, &p->layout);
}

typedef struct attachments {
   VkAttachmentDescription list[2 * REFLECT_MAX_LOCATIONS + 1];
   uint32_t count;
} attachments;

static VkAttachmentReference
add_attachment(attachments *all, VkFormat format)
{
   all->list[all->count] = (VkAttachmentDescription){
      .format = format,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
      .finalLayout = VK_IMAGE_LAYOUT_GENERAL,
   };
   return (VkAttachmentReference){all->count++, VK_IMAGE_LAYOUT_GENERAL};
}

/* Returns one more than the last location in use. */
static uint32_t
add_colours(attachments *all, const reflect_location *locations, VkAttachmentReference *references)
{
   static const VkFormat formats[] = {[REFLECT_FLOAT] = VK_FORMAT_R8G8B8A8_UNORM,
                                      [REFLECT_SINT] = VK_FORMAT_R32G32B32A32_SINT,
                                      [REFLECT_UINT] = VK_FORMAT_R32G32B32A32_UINT};
   uint32_t count = 0;
   for (uint32_t i = 0; i < REFLECT_MAX_LOCATIONS; i++) {
      references[i] = (VkAttachmentReference){.attachment = VK_ATTACHMENT_UNUSED};
      if (locations[i].components) {
         references[i] = add_attachment(all, formats[locations[i].kind]);
         count = i + 1;
      }
   }
   return count;
}

static VkResult
create_pass(bench_setup *p)
{
   attachments all = {0};
   VkAttachmentReference colours[REFLECT_MAX_LOCATIONS], inputs[REFLECT_MAX_LOCATIONS];
   p->colour_count = add_colours(&all, p->needs.colours, colours);
   uint32_t input_count = add_colours(&all, p->needs.input_attachments, inputs);
   VkAttachmentReference depth = add_attachment(&all, VK_FORMAT_D32_SFLOAT);

   VkSubpassDescription subpass = {
      .inputAttachmentCount = input_count,
      .pInputAttachments = inputs,
      .colorAttachmentCount = p->colour_count,
      .pColorAttachments = colours,
      .pDepthStencilAttachment = &depth,
   };
   VkRenderPassMultiviewCreateInfo two_views = {
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
      .subpassCount = 1,
      .pViewMasks = &(uint32_t){3},
   };
   VkRenderPassCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
      .pNext = p->needs.multiview ? &two_views : NULL,
      .attachmentCount = all.count,
      .pAttachments = all.list,
      .subpassCount = 1,
      .pSubpasses = &subpass,
   };
   return vkCreateRenderPass(p->device->handle, &info, NULL, &p->pass);
}

const char *
bench_prepare(bench_setup *p, const char *corpus)
{
   VkShaderStageFlags stages = 0;
   for (uint32_t i = 0; i < p->job->stage_count; i++) {
      if (!read_module(corpus, p->job->files[i], &p->modules[i]))
         return "unreadable";
      const char *error = reflect_add(&p->modules[i], &p->needs);
      if (error)
         return error;
      stages |= p->modules[i].stage;
   }
   if (stages != (p->job->stage_count == 1
                     ? VK_SHADER_STAGE_COMPUTE_BIT
                     : VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT))
      return "wrong-stages";
   if ((p->needs.float64 && !p->device->has_float64) ||
       (p->needs.float16 && !p->device->has_float16) || (p->needs.int64 && !p->device->has_int64))
      return "unsupported";
   if (create_layout(p) || (!bench_is_compute(p) && create_pass(p)))
      return "setup-failed";
   return NULL;
}

void
bench_release(bench_setup *p)
{
   vkDestroyRenderPass(p->device->handle, p->pass, NULL);
   vkDestroyPipelineLayout(p->device->handle, p->layout, NULL);
   for (uint32_t i = 0; i < REFLECT_MAX_SETS; i++)
      vkDestroyDescriptorSetLayout(p->device->handle, p->sets[i], NULL);
   for (uint32_t i = 0; i < BENCH_MAX_STAGES; i++)
      free(p->modules[i].words);
}
