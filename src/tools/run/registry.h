/* Vulkan's features, extensions, formats and constants by name. gen_registry.py fills the tables
 * from vk.xml, so a script's pixels are judged by nothing that the driver uses.
 */
#pragma once

#include <stdbool.h>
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

typedef struct registry_constant {
   const char *name;
   const char *type; /* such as VkCompareOp */
   uint32_t value;
} registry_constant;

typedef enum registry_numeric {
   REGISTRY_UNORM,
   REGISTRY_SNORM,
   REGISTRY_USCALED,
   REGISTRY_SSCALED,
   REGISTRY_UINT,
   REGISTRY_SINT,
   REGISTRY_UFLOAT,
   REGISTRY_SFLOAT,
   REGISTRY_SRGB,
} registry_numeric;

typedef struct registry_channel {
   uint8_t component; /* 0 to 3 for red, green, blue and alpha */
   uint8_t first_bit, bits;
} registry_channel;

/* An uncompressed format. Only one of colour has the members from `bytes` on. */
typedef struct registry_format {
   const char *name; /* without VK_FORMAT_ */
   VkFormat format;
   VkImageAspectFlags aspects;
   uint8_t bytes;
   bool packed; /* into one integer */
   registry_numeric numeric;
   uint8_t num_channels;
   registry_channel channels[4]; /* in the order of the name */
} registry_format;

/* All end with a NULL name. */
extern const registry_constant registry_constants[];
extern const registry_format registry_formats[];
extern const registry_feature registry_features[];
extern const registry_dependency registry_dependencies[];

const char *registry_result_name(VkResult result);
