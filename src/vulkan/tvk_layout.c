/* Descriptor set layouts and pipeline layouts, kept in the form that the compiler reads. */
#include <stdlib.h>

#include "vulkan/tvk_descriptor.h"

static shader_descriptor_type
convert_type(VkDescriptorType type)
{
   static const uint8_t types[] = {
      [VK_DESCRIPTOR_TYPE_SAMPLER] = SHADER_DESCRIPTOR_SAMPLER,
      [VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER] = SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
      [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = SHADER_DESCRIPTOR_SAMPLED_IMAGE,
      [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = SHADER_DESCRIPTOR_STORAGE_IMAGE,
      [VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER] = SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
      [VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER] = SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
      [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER] = SHADER_DESCRIPTOR_UNIFORM_BUFFER,
      [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER] = SHADER_DESCRIPTOR_STORAGE_BUFFER,
      [VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC] = SHADER_DESCRIPTOR_UNIFORM_BUFFER,
      [VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC] = SHADER_DESCRIPTOR_STORAGE_BUFFER,
      [VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT] = SHADER_DESCRIPTOR_INPUT_ATTACHMENT,
   };
   return (size_t)type < ARRAY_SIZE(types) ? types[type] : SHADER_DESCRIPTOR_NONE;
}

static bool
is_dynamic(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
          type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

uint32_t
tvk_descriptor_size(VkDevice device, VkDescriptorType type)
{
   return is_dynamic(type) ? 0 : device->hal->gpu.target->descriptor_sizes[convert_type(type)];
}

static bool
has_immutable_samplers(const VkDescriptorSetLayoutBinding *binding)
{
   return binding->pImmutableSamplers &&
          (binding->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
           binding->descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
}

static bool
has_variable_count(const VkDescriptorSetLayoutCreateInfo *info, uint32_t index)
{
   const VkDescriptorSetLayoutBindingFlagsCreateInfo *flags =
      tvk_find(info->pNext, DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO);
   return flags && index < flags->bindingCount &&
          (flags->pBindingFlags[index] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT);
}

typedef struct layout_counts {
   uint64_t descriptors, dynamic_buffers, samplers;
   uint32_t bindings;
   bool unknown_type;
   bool variable;
   uint32_t variable_descriptors;
} layout_counts;

static layout_counts
count_layout(const VkDescriptorSetLayoutCreateInfo *info)
{
   layout_counts counts = {0};
   for (uint32_t i = 0; i < info->bindingCount; i++) {
      const VkDescriptorSetLayoutBinding *binding = &info->pBindings[i];
      counts.bindings += binding->descriptorCount != 0;
      counts.descriptors += binding->descriptorCount;
      counts.dynamic_buffers += is_dynamic(binding->descriptorType) ? binding->descriptorCount : 0;
      counts.samplers += has_immutable_samplers(binding) ? binding->descriptorCount : 0;
      counts.unknown_type |= convert_type(binding->descriptorType) == SHADER_DESCRIPTOR_NONE;
      if (has_variable_count(info, i)) {
         counts.variable = true;
         counts.variable_descriptors = binding->descriptorCount;
      }
   }
   return counts;
}

static uint32_t
max_descriptors(VkDevice device)
{
   return device->physical->properties.maxPerSetDescriptors;
}

static bool
is_supported(VkDevice device, const layout_counts *counts)
{
   return !counts->unknown_type && counts->descriptors <= max_descriptors(device) &&
          counts->dynamic_buffers <= SHADER_MAX_DYNAMIC_BUFFERS;
}

void
tvk_GetDescriptorSetLayoutSupport(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                                  VkDescriptorSetLayoutSupport *support)
{
   layout_counts counts = count_layout(info);
   support->supported = is_supported(device, &counts);

   VkDescriptorSetVariableDescriptorCountLayoutSupport *variable =
      tvk_find(support->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_LAYOUT_SUPPORT);
   uint64_t fixed = counts.descriptors - counts.variable_descriptors;
   if (variable)
      variable->maxVariableDescriptorCount =
         counts.variable && support->supported ? (uint32_t)(max_descriptors(device) - fixed) : 0;
}

static int
compare_bindings(const void *left, const void *right)
{
   uint32_t a = ((const shader_binding *)left)->binding,
            b = ((const shader_binding *)right)->binding;
   return (a > b) - (a < b);
}

/* Leaves each binding's index in `info` in its offset. */
static void
sort_bindings(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutCreateInfo *info)
{
   for (uint32_t i = 0; i < info->bindingCount; i++) {
      if (info->pBindings[i].descriptorCount)
         layout->bindings[layout->num_bindings++] =
            (shader_binding){.binding = info->pBindings[i].binding, .offset = i};
   }
   qsort(layout->bindings, layout->num_bindings, sizeof(shader_binding), compare_bindings);
}

static void
place_binding(VkDevice device, VkDescriptorSetLayout layout, shader_binding *binding,
              const VkDescriptorSetLayoutBinding *source)
{
   binding->count = source->descriptorCount;
   binding->type = convert_type(source->descriptorType);
   binding->dynamic = is_dynamic(source->descriptorType);
   if (binding->dynamic) {
      binding->stride = TVK_DYNAMIC_BUFFER_STRIDE;
      binding->offset = layout->num_dynamic_buffers * binding->stride;
      layout->num_dynamic_buffers += binding->count;
   } else {
      binding->stride = (uint16_t)tvk_descriptor_size(device, source->descriptorType);
      binding->offset = layout->size;
      layout->size += binding->count * binding->stride;
   }
}

VkResult
tvk_CreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *out)
{
   layout_counts counts = count_layout(info);
   if (!is_supported(device, &counts))
      return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                      "vkCreateDescriptorSetLayout: a set holds at most %u descriptors, %u of them "
                      "dynamic, all of Vulkan 1.2's types",
                      max_descriptors(device), SHADER_MAX_DYNAMIC_BUFFERS);

   /* It may outlive the call that destroys it, and so that call's allocator. */
   VkDescriptorSetLayout layout =
      tvk_zalloc(&device->allocator,
                 sizeof(*layout) + counts.bindings * (sizeof(VkSampler) + sizeof(shader_binding)) +
                    counts.samplers * sizeof(struct VkSampler_T),
                 VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (!layout)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   layout->references = 1;
   layout->variable_count = counts.variable_descriptors != 0;
   layout->samplers = (VkSampler *)(layout + 1);
   layout->bindings = (shader_binding *)(layout->samplers + counts.bindings);
   VkSampler next_sampler = (VkSampler)(layout->bindings + counts.bindings);

   sort_bindings(layout, info);
   for (uint32_t i = 0; i < layout->num_bindings; i++) {
      const VkDescriptorSetLayoutBinding *source = &info->pBindings[layout->bindings[i].offset];
      place_binding(device, layout, &layout->bindings[i], source);
      if (has_immutable_samplers(source)) {
         layout->samplers[i] = next_sampler;
         for (uint32_t j = 0; j < source->descriptorCount; j++)
            *next_sampler++ = *source->pImmutableSamplers[j];
      }
   }
   *out = layout;
   return VK_SUCCESS;
}

void
tvk_set_layout_hold(VkDescriptorSetLayout layout)
{
   layout->references++;
}

void
tvk_set_layout_release(VkDevice device, VkDescriptorSetLayout layout)
{
   if (layout && --layout->references == 0)
      tvk_free(&device->allocator, layout);
}

void
tvk_DestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
                               const VkAllocationCallbacks *allocator)
{
   tvk_set_layout_release(device, layout);
}

VkResult
tvk_CreatePipelineLayout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkPipelineLayout *out)
{
   uint64_t dynamic_buffers = 0;
   for (uint32_t i = 0; i < info->setLayoutCount; i++)
      dynamic_buffers += info->pSetLayouts[i]->num_dynamic_buffers;
   if (info->setLayoutCount > SHADER_MAX_SETS || dynamic_buffers > SHADER_MAX_DYNAMIC_BUFFERS)
      return tvk_fail(device->instance, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                      "vkCreatePipelineLayout: the limits are %u sets and %u dynamic buffers",
                      SHADER_MAX_SETS, SHADER_MAX_DYNAMIC_BUFFERS);

   VkPipelineLayout layout = tvk_new_object(device, allocator, sizeof(*layout));
   if (!layout)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   uint32_t first_dynamic = 0;
   for (uint32_t i = 0; i < info->setLayoutCount; i++) {
      VkDescriptorSetLayout set = info->pSetLayouts[i];
      tvk_set_layout_hold(set);
      layout->sets[i] = set;
      layout->shader_layout.sets[i] =
         (shader_set_layout){set->bindings, set->num_bindings, first_dynamic};
      first_dynamic += set->num_dynamic_buffers;
   }
   *out = layout;
   return VK_SUCCESS;
}

void
tvk_DestroyPipelineLayout(VkDevice device, VkPipelineLayout layout,
                          const VkAllocationCallbacks *allocator)
{
   if (!layout)
      return;
   for (uint32_t i = 0; i < SHADER_MAX_SETS; i++)
      tvk_set_layout_release(device, layout->sets[i]);
   tvk_free_object(device, allocator, layout);
}
