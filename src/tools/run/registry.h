/* Vulkan's features and device extensions by name. gen_registry.py fills the tables from vk.xml. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <vulkan/vulkan_core.h>

/* One place where a feature can be asked for. Places in core Vulkan come first. */
typedef struct registry_feature {
   const char *name;
   uint32_t version;      /* that has the structure; or 0 */
   const char *extension; /* that has it, if no version does */
   VkStructureType structure;
   uint16_t structure_size, offset;
} registry_feature;

typedef struct registry_dependency {
   const char *extension, *needs;
} registry_dependency;

/* Both end with a NULL name. */
extern const registry_feature registry_features[];
extern const registry_dependency registry_dependencies[];

const char *registry_result_name(VkResult result);
