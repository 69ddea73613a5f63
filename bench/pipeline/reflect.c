#include "reflect.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

#include "util/macros.h"

#define UNSIZED_ARRAY_DESCRIPTORS 16

typedef struct id_info {
   const uint32_t *def; /* the defining instruction */
   uint32_t set, binding, location, attachment, stride;
   uint32_t last_member, last_offset;
   bool has_location, buffer_block, used;
} id_info;

static uint32_t
opcode(const uint32_t *inst)
{
   return inst ? inst[0] & 0xffff : SpvOpNop;
}

static uint32_t
array_length(const id_info *ids, const uint32_t *array)
{
   const uint32_t *length = ids[array[3]].def;
   return length ? length[3] : UNSIZED_ARRAY_DESCRIPTORS;
}

/* Bytes a push constant type covers; matrices are rounded up to vec4 columns. */
static uint32_t
type_size(const id_info *ids, uint32_t type)
{
   const id_info *id = &ids[type];
   const uint32_t *t = id->def;
   switch (opcode(t)) {
   case SpvOpTypeInt:
   case SpvOpTypeFloat: return t[2] / 8;
   case SpvOpTypeVector: return t[3] * type_size(ids, t[2]);
   case SpvOpTypeMatrix: return t[3] * 16;
   case SpvOpTypeArray: return array_length(ids, t) * id->stride;
   case SpvOpTypeStruct:
      return t[0] >> 16 > 2 ? id->last_offset + type_size(ids, t[2 + id->last_member]) : 0;
   default: return 8; /* a buffer address */
   }
}

static reflect_kind
kind_of(const uint32_t *scalar)
{
   return opcode(scalar) == SpvOpTypeFloat ? REFLECT_FLOAT
          : scalar[3]                      ? REFLECT_SINT
                                           : REFLECT_UINT;
}

/* Marks the locations a type takes up from `at` on; returns the next free one. */
static uint32_t
add_locations(const id_info *ids, uint32_t type, uint32_t at, reflect_location *out)
{
   const uint32_t *t = ids[type].def;
   uint32_t components = 1;
   switch (opcode(t)) {
   case SpvOpTypeArray:
   case SpvOpTypeMatrix:
      for (uint32_t n = opcode(t) == SpvOpTypeArray ? array_length(ids, t) : t[3]; n; n--)
         at = add_locations(ids, t[2], at, out);
      return at;
   case SpvOpTypeStruct:
      for (uint32_t i = 2; i < t[0] >> 16; i++)
         at = add_locations(ids, t[i], at, out);
      return at;
   case SpvOpTypeVector:
      components = t[3];
      t = ids[t[2]].def;
      break;
   }
   if (at < REFLECT_MAX_LOCATIONS)
      out[at] = (reflect_location){kind_of(t), components};
   return at + 1;
}

static VkDescriptorType
descriptor_type(const id_info *type, uint32_t storage)
{
   const uint32_t *t = type->def;
   switch (opcode(t)) {
   case SpvOpTypeSampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
   case SpvOpTypeSampledImage: return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
   case SpvOpTypeStruct:
      return storage == SpvStorageClassStorageBuffer || type->buffer_block
                ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
   case SpvOpTypeImage:
      if (t[3] == SpvDimSubpassData)
         return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
      if (t[3] == SpvDimBuffer)
         return t[7] == 2 ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                          : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
      return t[7] == 2 ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
   default: return VK_DESCRIPTOR_TYPE_MAX_ENUM;
   }
}

static bool
is_sampling(VkDescriptorType type)
{
   return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
          type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

static const char *
add_descriptor(const id_info *ids, const id_info *var, uint32_t type, VkShaderStageFlagBits stage,
               reflect_needs *needs)
{
   uint32_t count = 1;
   for (;; type = ids[type].def[2]) {
      if (opcode(ids[type].def) == SpvOpTypeArray)
         count *= array_length(ids, ids[type].def);
      else if (opcode(ids[type].def) == SpvOpTypeRuntimeArray)
         count *= UNSIZED_ARRAY_DESCRIPTORS;
      else
         break;
   }

   VkDescriptorType kind = descriptor_type(&ids[type], var->def[3]);
   if (kind == VK_DESCRIPTOR_TYPE_MAX_ENUM || var->set >= REFLECT_MAX_SETS)
      return "unknown-descriptor";
   if (kind == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT)
      add_locations(ids, ids[type].def[2], var->attachment, needs->input_attachments);
   if (var->set >= needs->set_count)
      needs->set_count = var->set + 1;

   VkDescriptorSetLayoutBinding *b = needs->bindings[var->set];
   VkDescriptorSetLayoutBinding *end = b + needs->binding_count[var->set];
   while (b < end && b->binding != var->binding)
      b++;
   if (b == end) {
      if (needs->binding_count[var->set]++ == REFLECT_MAX_BINDINGS)
         return "too-many-bindings";
      *b = (VkDescriptorSetLayoutBinding){.binding = var->binding, .descriptorType = kind};
   } else if (b->descriptorType != kind) {
      /* HLSL puts a texture and its sampler on one binding. */
      if (!is_sampling(kind) || !is_sampling(b->descriptorType))
         return "binding-conflict";
      b->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
   }
   if (count > b->descriptorCount)
      b->descriptorCount = count;
   b->stageFlags |= stage;
   return NULL;
}

static const char *
add_variable(const id_info *ids, const id_info *var, VkShaderStageFlagBits stage,
             reflect_needs *needs)
{
   uint32_t type = ids[var->def[1]].def[3];
   switch (var->def[3]) {
   case SpvStorageClassInput:
      if (stage == VK_SHADER_STAGE_VERTEX_BIT && var->has_location)
         add_locations(ids, type, var->location, needs->vertex_inputs);
      break;
   case SpvStorageClassOutput:
      if (stage == VK_SHADER_STAGE_FRAGMENT_BIT && var->has_location)
         add_locations(ids, type, var->location, needs->colours);
      break;
   case SpvStorageClassPushConstant: {
      uint32_t size = (type_size(ids, type) + 3) & ~3u;
      if (size > needs->push.size)
         needs->push.size = size;
      needs->push.stageFlags |= stage;
      break;
   }
   case SpvStorageClassUniformConstant:
   case SpvStorageClassUniform:
   case SpvStorageClassStorageBuffer:
      if (var->used)
         return add_descriptor(ids, var, type, stage, needs);
      break;
   }
   return NULL;
}

static void
decorate(id_info *id, const uint32_t *inst, reflect_needs *needs)
{
   switch (inst[2]) {
   case SpvDecorationDescriptorSet: id->set = inst[3]; break;
   case SpvDecorationBinding: id->binding = inst[3]; break;
   case SpvDecorationInputAttachmentIndex: id->attachment = inst[3]; break;
   case SpvDecorationArrayStride: id->stride = inst[3]; break;
   case SpvDecorationBufferBlock: id->buffer_block = true; break;
   case SpvDecorationLocation:
      id->location = inst[3];
      id->has_location = true;
      break;
   case SpvDecorationBuiltIn:
      needs->points |= inst[3] == SpvBuiltInPointCoord;
      needs->multiview |= inst[3] == SpvBuiltInViewIndex;
      break;
   }
}

static void
read_declaration(reflect_module *module, reflect_needs *needs, id_info *ids, const uint32_t *inst,
                 size_t end)
{
   uint32_t op = opcode(inst);
   switch (op) {
   case SpvOpCapability:
      needs->float64 |= inst[1] == SpvCapabilityFloat64;
      needs->float16 |= inst[1] == SpvCapabilityFloat16;
      needs->int64 |= inst[1] == SpvCapabilityInt64;
      break;
   case SpvOpEntryPoint:
      module->entry = (const char *)&inst[3];
      module->stage = inst[1] == SpvExecutionModelVertex      ? VK_SHADER_STAGE_VERTEX_BIT
                      : inst[1] == SpvExecutionModelFragment  ? VK_SHADER_STAGE_FRAGMENT_BIT
                      : inst[1] == SpvExecutionModelGLCompute ? VK_SHADER_STAGE_COMPUTE_BIT
                                                              : 0;
      FALLTHROUGH;
   case SpvOpExecutionMode:
   case SpvOpExecutionModeId: module->debug_section = end; break;
   case SpvOpDecorate: decorate(&ids[inst[1]], inst, needs); break;
   case SpvOpMemberDecorate:
      if (inst[3] == SpvDecorationOffset && inst[4] >= ids[inst[1]].last_offset) {
         ids[inst[1]].last_member = inst[2];
         ids[inst[1]].last_offset = inst[4];
      }
      break;
   case SpvOpConstant:
   case SpvOpSpecConstant:
   case SpvOpVariable: ids[inst[2]].def = inst; break;
   default:
      if (op >= SpvOpTypeVoid && op <= SpvOpTypeFunction)
         ids[inst[1]].def = inst;
   }
}

const char *
reflect_add(reflect_module *module, reflect_needs *needs)
{
   const uint32_t *words = module->words;
   if (module->count < 5 || words[0] != SpvMagicNumber)
      return "not-spirv";

   uint32_t bound = words[3];
   id_info *ids = calloc(bound, sizeof(*ids));
   const char *error = ids ? NULL : "out-of-memory";
   bool in_code = false;
   module->stage = 0;

   for (size_t at = 5, length; at < module->count && !error; at += length) {
      const uint32_t *inst = words + at;
      uint32_t op = opcode(inst);
      length = inst[0] >> 16;
      if (!length || length > module->count - at) {
         error = "not-spirv";
         break;
      }
      in_code |= op == SpvOpFunction;
      if (in_code) {
         /* A literal may pass for an id; that only costs a spare binding. */
         for (size_t i = 1; i < length; i++)
            if (inst[i] < bound)
               ids[inst[i]].used = true;
         continue;
      }
      read_declaration(module, needs, ids, inst, at + length);
   }

   if (!error && !module->stage)
      error = "unknown-stage";
   for (uint32_t i = 0; i < bound && !error; i++)
      if (opcode(ids[i].def) == SpvOpVariable)
         error = add_variable(ids, &ids[i], module->stage, needs);
   free(ids);
   return error;
}
