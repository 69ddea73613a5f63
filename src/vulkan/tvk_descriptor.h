/* Descriptor sets and their layouts. A set is plain memory that shaders read, except for its
 * dynamic buffers, which are copied to the root table when it is bound.
 */
#pragma once

#include "vulkan/tvk_device.h"

#define TVK_DYNAMIC_BUFFER_STRIDE (SHADER_BUFFER_DESCRIPTOR_WORDS * sizeof(uint32_t))
#define TVK_SET_ALIGNMENT 64

/* Sets, pipeline layouts and the application each hold a reference. */
struct VkDescriptorSetLayout_T {
   atomic_uint references;
   uint32_t size; /* of a set's memory, with all of a variable count */
   uint32_t num_dynamic_buffers;
   bool variable_count; /* of the last binding */

   uint32_t num_bindings;         /* those with no descriptors are left out */
   shader_binding *bindings;      /* sorted */
   struct VkSampler_T **samplers; /* each binding's immutable ones, or NULL */
};

struct VkPipelineLayout_T {
   shader_layout shader_layout;
   VkDescriptorSetLayout sets[SHADER_MAX_SETS];
};

typedef struct tvk_dynamic_buffer {
   uint64_t address;
   uint32_t size;
} tvk_dynamic_buffer;

struct VkDescriptorSet_T {
   VkDescriptorSet next, *link; /* in its pool's list */
   VkDescriptorSetLayout layout;
   uint64_t address, size;
   uint8_t *map;
   tvk_dynamic_buffer dynamic_buffers[];
};

void tvk_set_layout_hold(VkDescriptorSetLayout layout);
void tvk_set_layout_release(VkDevice device, VkDescriptorSetLayout layout);

/* The bytes that one descriptor takes in a set's memory. */
uint32_t tvk_descriptor_size(VkDevice device, VkDescriptorType type);

/* Writes a new set's immutable samplers. */
void tvk_set_write_samplers(VkDevice device, VkDescriptorSet set);
