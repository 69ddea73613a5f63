/* Names that the front ends, the back ends and the drivers all use. */
#pragma once

typedef enum shader_stage {
   SHADER_STAGE_VERTEX,
   SHADER_STAGE_FRAGMENT,
   SHADER_STAGE_COMPUTE,
   SHADER_STAGE_COUNT,
} shader_stage;

/* "vert", "frag" or "comp". */
static inline const char *
shader_stage_name(shader_stage stage)
{
   return stage == SHADER_STAGE_VERTEX ? "vert" : stage == SHADER_STAGE_FRAGMENT ? "frag" : "comp";
}

typedef enum shader_descriptor_type {
   SHADER_DESCRIPTOR_NONE,
   SHADER_DESCRIPTOR_SAMPLER,
   SHADER_DESCRIPTOR_COMBINED_IMAGE_SAMPLER,
   SHADER_DESCRIPTOR_SAMPLED_IMAGE,
   SHADER_DESCRIPTOR_STORAGE_IMAGE,
   SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER,
   SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER,
   SHADER_DESCRIPTOR_UNIFORM_BUFFER,
   SHADER_DESCRIPTOR_STORAGE_BUFFER,
   SHADER_DESCRIPTOR_INPUT_ATTACHMENT,
   SHADER_DESCRIPTOR_TYPE_COUNT,
} shader_descriptor_type;

#define SHADER_MAX_SETS 8
#define SHADER_MAX_PUSH_CONSTANT_BYTES 256
#define SHADER_MAX_DYNAMIC_BUFFERS 16
#define SHADER_MAX_VERTEX_ATTRIBUTES 32
#define SHADER_MAX_VERTEX_BUFFERS 32
#define SHADER_MAX_VARYINGS 32
#define SHADER_MAX_COLOR_TARGETS 8

/* An input or output is four 32-bit components of a slot. Slots below SHADER_SLOT_POSITION are the
 * user's locations: attributes, varyings or colour targets, by stage and direction.
 */
typedef enum shader_slot {
   SHADER_SLOT_POSITION = 32,
   SHADER_SLOT_POINT_SIZE,
   SHADER_SLOT_CLIP_CULL0, /* eight distances over two slots: the clip ones, then the cull ones */
   SHADER_SLOT_CLIP_CULL1,
   SHADER_SLOT_LAYER,
   SHADER_SLOT_VIEWPORT,
   SHADER_SLOT_PRIMITIVE_ID,
   SHADER_SLOT_FRAG_DEPTH,
   SHADER_SLOT_FRAG_STENCIL,
   SHADER_SLOT_SAMPLE_MASK,
   SHADER_SLOT_DUAL_SOURCE, /* location 0, index 1 */
   SHADER_SLOT_COUNT,
} shader_slot;
