/* What a driver tells the compiler about the pipeline around a shader, and the root table through
 * which it feeds the shader at run time.
 */
#pragma once

#include "compiler/shader_enums.h"
#include "util/format.h"

typedef struct shader_binding {
   uint32_t binding;
   uint32_t count;
   /* Element i starts at offset + i * stride bytes into its set's memory or, if `dynamic`, into the
    * set's part of shader_root.dynamic_buffers. A combined descriptor has the image first.
    */
   uint32_t offset;
   uint16_t stride;
   uint8_t type; /* shader_descriptor_type */
   bool dynamic;
} shader_binding;

typedef struct shader_set_layout {
   const shader_binding *bindings; /* sorted by binding number */
   uint32_t num_bindings;
   uint32_t first_dynamic_buffer;
} shader_set_layout;

typedef struct shader_layout {
   shader_set_layout sets[SHADER_MAX_SETS];
} shader_layout;

typedef struct shader_vertex_attribute {
   uint32_t offset;
   uint32_t stride;
   uint16_t format; /* util_format; UTIL_FORMAT_NONE if the location is not fed */
   uint8_t buffer;
   bool per_instance;
} shader_vertex_attribute;

/* Numbered as in Vulkan. */
typedef enum shader_blend_factor {
   SHADER_BLEND_ZERO,
   SHADER_BLEND_ONE,
   SHADER_BLEND_SOURCE_COLOR,
   SHADER_BLEND_ONE_MINUS_SOURCE_COLOR,
   SHADER_BLEND_TARGET_COLOR,
   SHADER_BLEND_ONE_MINUS_TARGET_COLOR,
   SHADER_BLEND_SOURCE_ALPHA,
   SHADER_BLEND_ONE_MINUS_SOURCE_ALPHA,
   SHADER_BLEND_TARGET_ALPHA,
   SHADER_BLEND_ONE_MINUS_TARGET_ALPHA,
   SHADER_BLEND_CONSTANT_COLOR,
   SHADER_BLEND_ONE_MINUS_CONSTANT_COLOR,
   SHADER_BLEND_CONSTANT_ALPHA,
   SHADER_BLEND_ONE_MINUS_CONSTANT_ALPHA,
   SHADER_BLEND_SOURCE_ALPHA_SATURATE,
   SHADER_BLEND_SECOND_COLOR,
   SHADER_BLEND_ONE_MINUS_SECOND_COLOR,
   SHADER_BLEND_SECOND_ALPHA,
   SHADER_BLEND_ONE_MINUS_SECOND_ALPHA,
} shader_blend_factor;

typedef enum shader_blend_op {
   SHADER_BLEND_ADD,
   SHADER_BLEND_SUBTRACT,
   SHADER_BLEND_REVERSE_SUBTRACT,
   SHADER_BLEND_MIN,
   SHADER_BLEND_MAX,
} shader_blend_op;

typedef struct shader_blend_equation {
   uint8_t source, target; /* shader_blend_factor; both are ONE for MIN and MAX */
   uint8_t op;             /* shader_blend_op */
} shader_blend_equation;

typedef struct shader_blend {
   shader_blend_equation color, alpha;
} shader_blend;

/* A logic operation is the set of cases in which it gives a one. Vulkan numbers them so too. */
typedef enum shader_logic_case {
   SHADER_LOGIC_BOTH = 1 << 0,
   SHADER_LOGIC_ONLY_SOURCE = 1 << 1,
   SHADER_LOGIC_ONLY_TARGET = 1 << 2,
   SHADER_LOGIC_NEITHER = 1 << 3,
} shader_logic_case;

/* Free of pointers and padding, so that it can be hashed. */
typedef struct shader_graphics_state {
   shader_vertex_attribute attributes[SHADER_MAX_VERTEX_ATTRIBUTES];
   uint16_t color_formats[SHADER_MAX_COLOR_TARGETS]; /* util_format */
   uint8_t color_write_masks[SHADER_MAX_COLOR_TARGETS];
   uint32_t view_mask;        /* if not 0, primitives go to layer shader_root.view_index */
   uint8_t blend_reads_alpha; /* one bit for each colour target */
   uint8_t samples;
   bool sample_shading;
   bool alpha_to_coverage;
   bool dual_source_blend;
   bool points;
   bool alpha_to_one;
   uint8_t blend_enables; /* one bit for each colour target; never an integer one */
   shader_blend blends[SHADER_MAX_COLOR_TARGETS];
   bool logic_op_enable;    /* if set, no target blends */
   uint8_t logic_op;        /* shader_logic_case */
   uint8_t dropped_samples; /* the complement of the API's sample mask, within `samples` */
   bool fan_first_provokes; /* the primitives are fans, and the first vertex provokes */
} shader_graphics_state;

#define SHADER_BUFFER_DESCRIPTOR_WORDS 4

/* Everything that changes between draws or dispatches. The driver keeps one copy up to date. A
 * compiled shader says which words it wants in registers, and whether it reads the rest from
 * memory; only then is the table uploaded.
 */
typedef struct shader_root {
   uint32_t push_constants[SHADER_MAX_PUSH_CONSTANT_BYTES / 4];
   uint64_t set_addresses[SHADER_MAX_SETS];
   uint64_t self_address;           /* of the uploaded copy */
   uint64_t scratch_address;        /* of the memory for spills and private arrays */
   uint64_t num_workgroups_address; /* of three words, which an indirect dispatch supplies */
   uint64_t vertex_buffers_address; /* of one buffer descriptor for each vertex buffer */
   uint32_t base_workgroup[3];
   uint32_t view_index;
   uint32_t first_vertex; /* the vertex offset of an indexed draw */
   uint32_t base_instance;
   uint32_t draw_index;
   uint32_t reserved;
   uint32_t dynamic_buffers[SHADER_MAX_DYNAMIC_BUFFERS][SHADER_BUFFER_DESCRIPTOR_WORDS];
   float blend_constants[4];
} shader_root;

#define SHADER_ROOT_WORD(member) (offsetof(shader_root, member) / 4)
