/* Writes and copies descriptors, directly or through a template. */
#include "vulkan/tvk_descriptor.h"
#include "vulkan/tvk_image.h"

struct VkDescriptorUpdateTemplate_T {
   uint32_t num_entries;
   VkDescriptorUpdateTemplateEntry entries[];
};

/* A descriptor in a set. An update that runs off the end of a binding goes on in the next. */
typedef struct cursor {
   VkDescriptorSet set;
   const shader_binding *binding;
   uint32_t element;
} cursor;

static cursor
cursor_at(VkDescriptorSet set, uint32_t binding, uint32_t element)
{
   const shader_binding *bindings = set->layout->bindings;
   uint32_t first = 0, end = set->layout->num_bindings;
   while (first < end) {
      uint32_t middle = first + (end - first) / 2;
      if (bindings[middle].binding < binding)
         first = middle + 1;
      else
         end = middle;
   }
   return (cursor){set, &bindings[first], element};
}

/* Returns the descriptor that the cursor is at, and moves it on. */
static cursor
cursor_take(cursor *at)
{
   while (at->element >= at->binding->count) {
      at->element -= at->binding->count;
      at->binding++;
   }
   return (cursor){at->set, at->binding, at->element++};
}

static uint8_t *
descriptor_at(cursor at)
{
   return at.set->map + at.binding->offset + (size_t)at.element * at.binding->stride;
}

static tvk_dynamic_buffer *
dynamic_buffer_at(cursor at)
{
   return &at.set->dynamic_buffers[at.binding->offset / at.binding->stride + at.element];
}

static VkSampler
immutable_sampler_at(cursor at)
{
   VkSampler samplers = at.set->layout->samplers[at.binding - at.set->layout->bindings];
   return samplers ? &samplers[at.element] : NULL;
}

/* A sampler is the end of its descriptor, whether or not an image comes first. */
static void
write_sampler(VkDevice device, cursor at, VkSampler sampler)
{
   uint32_t size = tvk_descriptor_size(device, VK_DESCRIPTOR_TYPE_SAMPLER);
   memcpy(descriptor_at(at) + at.binding->stride - size, sampler->descriptor, size);
}

void
tvk_set_write_samplers(VkDevice device, VkDescriptorSet set)
{
   for (uint32_t i = 0; i < set->layout->num_bindings; i++) {
      if (!set->layout->samplers[i])
         continue;
      cursor at = {set, &set->layout->bindings[i], 0};
      for (; at.element < at.binding->count && descriptor_at(at) < set->map + set->size;
           at.element++)
         write_sampler(device, at, immutable_sampler_at(at));
   }
}

static void
write_buffer(VkDevice device, cursor at, const VkDescriptorBufferInfo *info)
{
   uint64_t address = info->buffer->address + info->offset;
   uint32_t size = (uint32_t)tvk_buffer_range(info->buffer, info->offset, info->range);
   if (at.binding->dynamic)
      *dynamic_buffer_at(at) = (tvk_dynamic_buffer){address, size};
   else
      hal_write_buffer_descriptor(&device->hal->gpu, at.binding->type, address, size,
                                  descriptor_at(at));
}

static void
write_image(VkDevice device, cursor at, const VkDescriptorImageInfo *info)
{
   const uint16_t *sizes = device->hal->gpu.target->descriptor_sizes;
   const shader_descriptor_type type = at.binding->type;
   if (type == SHADER_DESCRIPTOR_STORAGE_IMAGE)
      memcpy(descriptor_at(at), info->imageView->storage, sizes[type]);
   else if (type == SHADER_DESCRIPTOR_INPUT_ATTACHMENT)
      memcpy(descriptor_at(at), info->imageView->input, sizes[type]);
   else if (type != SHADER_DESCRIPTOR_SAMPLER)
      memcpy(descriptor_at(at), info->imageView->sampled, sizes[SHADER_DESCRIPTOR_SAMPLED_IMAGE]);

   const bool has_sampler =
      type == SHADER_DESCRIPTOR_SAMPLER || type == SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER;
   if (has_sampler && !immutable_sampler_at(at))
      write_sampler(device, at, info->sampler);
}

/* What an update holds for one descriptor. */
typedef union descriptor_source {
   VkDescriptorBufferInfo buffer;
   VkDescriptorImageInfo image;
   VkBufferView view;
} descriptor_source;

/* A template's data need not be aligned. */
static void
write_descriptor(VkDevice device, cursor at, const void *data)
{
   descriptor_source source;
   switch (at.binding->type) {
   case SHADER_DESCRIPTOR_UNIFORM_BUFFER:
   case SHADER_DESCRIPTOR_STORAGE_BUFFER:
      memcpy(&source, data, sizeof(source.buffer));
      write_buffer(device, at, &source.buffer);
      break;
   case SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER:
   case SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER:
      memcpy(&source, data, sizeof(VkBufferView));
      memcpy(descriptor_at(at), source.view->descriptor, at.binding->stride);
      break;
   default:
      memcpy(&source, data, sizeof(source.image));
      write_image(device, at, &source.image);
      break;
   }
}

static const void *
write_source(const VkWriteDescriptorSet *write, uint32_t index)
{
   switch (write->descriptorType) {
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return &write->pBufferInfo[index];
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
      return (const void *)&write->pTexelBufferView[index];
   default: return &write->pImageInfo[index];
   }
}

static void
copy_descriptor(VkDevice device, cursor to, cursor from)
{
   if (to.binding->dynamic) {
      *dynamic_buffer_at(to) = *dynamic_buffer_at(from);
      return;
   }
   memcpy(descriptor_at(to), descriptor_at(from), to.binding->stride);
   if (immutable_sampler_at(to))
      write_sampler(device, to, immutable_sampler_at(to));
}

void
tvk_UpdateDescriptorSets(VkDevice device, uint32_t num_writes, const VkWriteDescriptorSet *writes,
                         uint32_t num_copies, const VkCopyDescriptorSet *copies)
{
   for (uint32_t i = 0; i < num_writes; i++) {
      const VkWriteDescriptorSet *write = &writes[i];
      cursor to = cursor_at(write->dstSet, write->dstBinding, write->dstArrayElement);
      for (uint32_t j = 0; j < write->descriptorCount; j++)
         write_descriptor(device, cursor_take(&to), write_source(write, j));
   }
   for (uint32_t i = 0; i < num_copies; i++) {
      const VkCopyDescriptorSet *copy = &copies[i];
      cursor to = cursor_at(copy->dstSet, copy->dstBinding, copy->dstArrayElement);
      cursor from = cursor_at(copy->srcSet, copy->srcBinding, copy->srcArrayElement);
      for (uint32_t j = 0; j < copy->descriptorCount; j++)
         copy_descriptor(device, cursor_take(&to), cursor_take(&from));
   }
}

VkResult
tvk_CreateDescriptorUpdateTemplate(VkDevice device,
                                   const VkDescriptorUpdateTemplateCreateInfo *info,
                                   const VkAllocationCallbacks *allocator,
                                   VkDescriptorUpdateTemplate *out)
{
   size_t size = info->descriptorUpdateEntryCount * sizeof(VkDescriptorUpdateTemplateEntry);
   VkDescriptorUpdateTemplate update = tvk_new_object(device, allocator, sizeof(*update) + size);
   if (!update)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   update->num_entries = info->descriptorUpdateEntryCount;
   memcpy(update->entries, info->pDescriptorUpdateEntries, size);
   *out = update;
   return VK_SUCCESS;
}

void
tvk_DestroyDescriptorUpdateTemplate(VkDevice device, VkDescriptorUpdateTemplate update,
                                    const VkAllocationCallbacks *allocator)
{
   tvk_free_object(device, allocator, update);
}

void
tvk_UpdateDescriptorSetWithTemplate(VkDevice device, VkDescriptorSet set,
                                    VkDescriptorUpdateTemplate update, const void *data)
{
   for (uint32_t i = 0; i < update->num_entries; i++) {
      const VkDescriptorUpdateTemplateEntry *entry = &update->entries[i];
      cursor to = cursor_at(set, entry->dstBinding, entry->dstArrayElement);
      for (uint32_t j = 0; j < entry->descriptorCount; j++)
         write_descriptor(device, cursor_take(&to),
                          (const char *)data + entry->offset + j * entry->stride);
   }
}
