/* Descriptor pools: one block of GPU memory each, cut into sets. */
#include "vulkan/tvk_descriptor.h"

struct VkDescriptorPool_T {
   VkAllocationCallbacks allocator;
   hal_block memory;
   util_ranges free; /* as offsets into the memory */
   uint64_t free_bytes;
   uint32_t sets_left;
   VkDescriptorSet sets;
};

VkResult
tvk_CreateDescriptorPool(VkDevice device, const VkDescriptorPoolCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDescriptorPool *out)
{
   VkDescriptorPool pool = tvk_new_object(device, allocator, sizeof(*pool));
   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pool->allocator = *tvk_allocator(device, allocator);
   pool->sets_left = info->maxSets;

   uint64_t size = 0, descriptors = 0;
   for (uint32_t i = 0; i < info->poolSizeCount; i++) {
      const VkDescriptorPoolSize *part = &info->pPoolSizes[i];
      size += (uint64_t)part->descriptorCount * tvk_descriptor_size(device, part->type);
      descriptors += part->descriptorCount;
   }
   size += MIN2(info->maxSets, descriptors) * TVK_SET_ALIGNMENT;

   util_error error;
   VkResult result = VK_SUCCESS;
   if (!hal_block_create(device->hal, HAL_HEAP_DESCRIPTORS, size, &pool->memory, &error))
      result = tvk_fail_to_create(device, "vkCreateDescriptorPool", &error);
   else if (!util_ranges_add(&pool->free, 0, pool->memory.size))
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
   if (result != VK_SUCCESS) {
      tvk_DestroyDescriptorPool(device, pool, allocator);
      return result;
   }
   pool->free_bytes = pool->memory.size;
   *out = pool;
   return VK_SUCCESS;
}

static uint64_t
room_for(uint64_t size)
{
   return util_align(size, TVK_SET_ALIGNMENT);
}

static void
free_set(VkDevice device, VkDescriptorPool pool, VkDescriptorSet set)
{
   *set->link = set->next;
   if (set->next)
      set->next->link = set->link;
   if (set->size)
      util_ranges_give(&pool->free, set->address - pool->memory.address, room_for(set->size));
   pool->free_bytes += room_for(set->size);
   pool->sets_left++;
   tvk_set_layout_release(device, set->layout);
   tvk_free(&pool->allocator, set);
}

VkResult
tvk_ResetDescriptorPool(VkDevice device, VkDescriptorPool pool, VkDescriptorPoolResetFlags flags)
{
   while (pool->sets)
      free_set(device, pool, pool->sets);
   return VK_SUCCESS;
}

void
tvk_DestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
                          const VkAllocationCallbacks *allocator)
{
   if (!pool)
      return;
   tvk_ResetDescriptorPool(device, pool, 0);
   util_ranges_finish(&pool->free);
   hal_block_destroy(device->hal, &pool->memory);
   tvk_free_object(device, allocator, pool);
}

static uint64_t
set_size(VkDescriptorSetLayout layout, uint32_t variable_count)
{
   if (!layout->variable_count)
      return layout->size;
   const shader_binding *last = &layout->bindings[layout->num_bindings - 1];
   return last->offset + (uint64_t)variable_count * last->stride;
}

static VkResult
allocate_set(VkDevice device, VkDescriptorPool pool, VkDescriptorSetLayout layout, uint64_t size,
             VkDescriptorSet *out)
{
   if (!pool->sets_left || room_for(size) > pool->free_bytes)
      return VK_ERROR_OUT_OF_POOL_MEMORY;

   VkDescriptorSet set =
      tvk_new_object(device, &pool->allocator,
                     sizeof(*set) + layout->num_dynamic_buffers * sizeof(tvk_dynamic_buffer));
   if (!set)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   uint64_t offset = 0;
   if (size && !util_ranges_take(&pool->free, room_for(size), TVK_SET_ALIGNMENT, &offset)) {
      tvk_free(&pool->allocator, set);
      return VK_ERROR_FRAGMENTED_POOL;
   }
   pool->free_bytes -= room_for(size);
   pool->sets_left--;

   set->next = pool->sets;
   set->link = &pool->sets;
   if (set->next)
      set->next->link = &set->next;
   pool->sets = set;

   tvk_set_layout_hold(layout);
   set->layout = layout;
   set->address = pool->memory.address + offset;
   set->map = pool->memory.map + offset;
   set->size = size;
   memset(set->map, 0, size); /* so that a descriptor that is never written reaches no memory */
   tvk_set_write_samplers(device, set);
   *out = set;
   return VK_SUCCESS;
}

VkResult
tvk_AllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                           VkDescriptorSet *out)
{
   const VkDescriptorSetVariableDescriptorCountAllocateInfo *counts =
      tvk_find(info->pNext, DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO);
   for (uint32_t i = 0; i < info->descriptorSetCount; i++) {
      VkDescriptorSetLayout layout = info->pSetLayouts[i];
      uint32_t count = counts && counts->descriptorSetCount ? counts->pDescriptorCounts[i] : 0;
      VkResult result =
         allocate_set(device, info->descriptorPool, layout, set_size(layout, count), &out[i]);
      if (result != VK_SUCCESS) {
         tvk_FreeDescriptorSets(device, info->descriptorPool, i, out);
         memset((void *)out, 0, info->descriptorSetCount * sizeof(VkDescriptorSet));
         return result;
      }
   }
   return VK_SUCCESS;
}

VkResult
tvk_FreeDescriptorSets(VkDevice device, VkDescriptorPool pool, uint32_t count,
                       const VkDescriptorSet *sets)
{
   for (uint32_t i = 0; i < count; i++) {
      if (sets[i])
         free_set(device, pool, sets[i]);
   }
   return VK_SUCCESS;
}
