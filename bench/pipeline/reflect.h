/* Just enough SPIR-V reflection to build a valid pipeline around a module. It is apart from the
 * compiler's front end, so that a peer can be measured on modules that Tepui refuses.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <vulkan/vulkan_core.h>

#define REFLECT_MAX_SETS 8
#define REFLECT_MAX_BINDINGS 64
#define REFLECT_MAX_LOCATIONS 32

typedef enum reflect_kind {
   REFLECT_FLOAT,
   REFLECT_SINT,
   REFLECT_UINT,
} reflect_kind;

/* One input or output location. It is free if it has no components. */
typedef struct reflect_location {
   reflect_kind kind;
   uint32_t components;
} reflect_location;

/* What the stages of one pipeline need, merged. Start from all zeros. */
typedef struct reflect_needs {
   VkDescriptorSetLayoutBinding bindings[REFLECT_MAX_SETS][REFLECT_MAX_BINDINGS];
   uint32_t binding_count[REFLECT_MAX_SETS];
   uint32_t set_count;
   VkPushConstantRange push;
   reflect_location vertex_inputs[REFLECT_MAX_LOCATIONS];
   reflect_location colours[REFLECT_MAX_LOCATIONS];
   reflect_location input_attachments[REFLECT_MAX_LOCATIONS];
   bool points, multiview, float64, float16, int64;
} reflect_needs;

typedef struct reflect_module {
   uint32_t *words;
   size_t count;

   /* Set by reflect_add. */
   VkShaderStageFlagBits stage;
   const char *entry;
   size_t debug_section; /* the index of a word where a debug instruction may go */
} reflect_module;

/* Adds the needs of a module that spirv-val accepts. Returns NULL, or a reason for giving up. */
const char *reflect_add(reflect_module *module, reflect_needs *needs);
