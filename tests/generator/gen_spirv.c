/* Writes a generated program as SPIR-V. Types, constants, variables and functions get their
 * declarations when they are first used.
 */
#include "generator/gen_pipeline.h"

#define IMAGE_IS_SAMPLED 1
#define IMAGE_IS_STORAGE 2

typedef UTIL_VEC(uint32_t) words;

typedef struct construct {
   const gen_node *node;
   uint32_t merge, next; /* where a break and a continue go */
} construct;

typedef struct writer {
   util_arena *arena;
   const gen_program *program;
   words interface, decorations, globals, functions;
   words locals, code; /* of the current function */
   words targets;      /* of the branches so far */
   words unique;       /* positions in `globals` */
   uint32_t *variable_ids;
   uint32_t function_ids[GEN_MAX_FUNCTIONS];
   uint32_t num_ids, glsl;
   uint32_t block; /* the open one, or 0 after a terminator */
   UTIL_VEC(construct) open;
   bool lost_target;
} writer;

static void
append(writer *w, words *out, const uint32_t *data, size_t count)
{
   for (size_t i = 0; i < count; i++)
      util_vec_push(w->arena, out, data[i]);
}

static void
put(writer *w, words *out, SpvOp op, const uint32_t *operands, size_t count)
{
   util_vec_push(w->arena, out, (uint32_t)(count + 1) << 16 | op);
   append(w, out, operands, count);
}

#define LIST(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

static void
append_string(writer *w, words *out, const char *string)
{
   size_t length = strlen(string);
   for (size_t at = 0; at <= length; at += 4) {
      uint32_t word = 0;
      memcpy(&word, string + at, MIN2(length - at, 4));
      util_vec_push(w->arena, out, word);
   }
}

static uint32_t
new_id(writer *w)
{
   return ++w->num_ids;
}

/* A type or a constant, declared once. The operand that is 0 at `id_index` takes the id. */
static uint32_t
declare(writer *w, SpvOp op, unsigned id_index, uint32_t *operands, size_t count)
{
   for (uint32_t i = 0; i < w->unique.count; i++) {
      const uint32_t *old = &w->globals.data[w->unique.data[i]];
      if (old[0] != ((count + 1) << 16 | op))
         continue;
      operands[id_index] = old[1 + id_index];
      if (memcmp(old + 1, operands, count * sizeof(*old)) == 0)
         return operands[id_index];
   }
   operands[id_index] = new_id(w);
   util_vec_push(w->arena, &w->unique, w->globals.count);
   put(w, &w->globals, op, operands, count);
   return operands[id_index];
}

static uint32_t
type_id(writer *w, gen_type type)
{
   if (type.base == GEN_CANVAS || type.base == GEN_TEXEL_POINTER) {
      uint32_t word = type_id(w, GEN_WORD);
      if (type.base == GEN_TEXEL_POINTER)
         return declare(w, SpvOpTypePointer, 0, LIST(0, SpvStorageClassImage, word));
      return declare(
         w, SpvOpTypeImage, 0,
         LIST(0, word, SpvDim2D, false, false, false, IMAGE_IS_STORAGE, SpvImageFormatR32ui));
   }
   if (type.base == GEN_IMAGE || type.base == GEN_TEXTURE) {
      const gen_texture *t = &w->program->pipeline->textures[type.bits];
      uint32_t texel = type_id(w, util_format_is_integer(t->format) ? GEN_WORD : GEN_REAL);
      uint32_t image = declare(w, SpvOpTypeImage, 0,
                               LIST(0, texel, t->dimension, !util_format_is_color(t->format),
                                    t->arrayed, false, IMAGE_IS_SAMPLED, SpvImageFormatUnknown));
      return type.base == GEN_IMAGE ? image : declare(w, SpvOpTypeSampledImage, 0, LIST(0, image));
   }
   if (type.base == GEN_PAIR) {
      uint32_t member = type_id(w, (gen_type){GEN_UINT, type.bits, type.components});
      return declare(w, SpvOpTypeStruct, 0, LIST(0, member, member));
   }
   if (type.components > 1) {
      uint32_t scalar = type_id(w, gen_vector(type, 1));
      return declare(w, SpvOpTypeVector, 0, LIST(0, scalar, type.components));
   }
   switch (type.base) {
   case GEN_BOOL: return declare(w, SpvOpTypeBool, 0, LIST(0));
   case GEN_UINT: return declare(w, SpvOpTypeInt, 0, LIST(0, type.bits, 0));
   case GEN_FLOAT: return declare(w, SpvOpTypeFloat, 0, LIST(0, type.bits));
   default: return declare(w, SpvOpTypeVoid, 0, LIST(0));
   }
}

static uint32_t
pointer_id(writer *w, SpvStorageClass storage, uint32_t pointee)
{
   return declare(w, SpvOpTypePointer, 0, LIST(0, storage, pointee));
}

static uint32_t
constant_id(writer *w, gen_type type, uint64_t value)
{
   uint32_t id = type_id(w, type);
   if (type.components > 1) {
      uint32_t x = constant_id(w, gen_vector(type, 1), value);
      return declare(w, SpvOpConstantComposite, 1, (uint32_t[]){id, 0, x, x, x, x},
                     2 + type.components);
   }
   if (type.base == GEN_BOOL)
      return declare(w, value ? SpvOpConstantTrue : SpvOpConstantFalse, 1, LIST(id, 0));
   return declare(w, SpvOpConstant, 1,
                  (uint32_t[]){id, 0, (uint32_t)value, (uint32_t)(value >> 32)},
                  type.bits == 64 ? 4 : 3);
}

static uint32_t
constant_node_id(writer *w, const gen_node *node)
{
   if (!node->operands.count)
      return constant_id(w, node->type, node->value);
   uint32_t operands[6] = {type_id(w, node->type)};
   for (uint32_t i = 0; i < node->operands.count; i++)
      operands[2 + i] = constant_node_id(w, node->operands.data[i]);
   return declare(w, SpvOpConstantComposite, 1, operands, 2 + node->operands.count);
}

/* Each block has types of its own, since they carry its layout. */
static uint32_t
block_type(writer *w, const gen_variable *variable, uint32_t element)
{
   uint32_t array = new_id(w), block = new_id(w);
   if (variable->storage == SpvStorageClassStorageBuffer) {
      put(w, &w->globals, SpvOpTypeRuntimeArray, LIST(array, element));
   } else {
      uint32_t length = constant_id(w, GEN_WORD, variable->length);
      put(w, &w->globals, SpvOpTypeArray, LIST(array, element, length));
   }
   put(w, &w->globals, SpvOpTypeStruct, LIST(block, array));

   words *out = &w->decorations;
   put(w, out, SpvOpDecorate, LIST(array, SpvDecorationArrayStride, gen_stride(variable->type)));
   put(w, out, SpvOpDecorate, LIST(block, SpvDecorationBlock));
   put(w, out, SpvOpMemberDecorate, LIST(block, 0, SpvDecorationOffset, 0));
   if (variable->read_only && variable->storage == SpvStorageClassStorageBuffer)
      put(w, out, SpvOpMemberDecorate, LIST(block, 0, SpvDecorationNonWritable));
   if (variable->binding != GEN_BINDING_ARRAY)
      return block;
   uint32_t count = constant_id(w, GEN_WORD, GEN_ARRAY_DESCRIPTORS);
   return declare(w, SpvOpTypeArray, 0, LIST(0, block, count));
}

static uint32_t
variable_type(writer *w, const gen_variable *variable)
{
   uint32_t element = type_id(w, variable->type);
   if (gen_is_in_block(variable))
      return block_type(w, variable, element);
   if (!variable->length)
      return element;
   uint32_t length = constant_id(w, GEN_WORD, variable->length);
   return declare(w, SpvOpTypeArray, 0, LIST(0, element, length));
}

static uint32_t
initializer(writer *w, const gen_variable *variable, uint32_t type)
{
   if (variable->storage != SpvStorageClassFunction && variable->storage != SpvStorageClassPrivate)
      return 0;
   if (!variable->constants)
      return declare(w, SpvOpConstantNull, 1, LIST(type, 0));

   words operands = {0};
   append(w, &operands, LIST(type, 0));
   for (uint32_t i = 0; i < variable->length; i++)
      util_vec_push(w->arena, &operands, constant_id(w, variable->type, variable->constants[i]));
   return declare(w, SpvOpConstantComposite, 1, operands.data, operands.count);
}

static void
decorate_variable(writer *w, const gen_variable *variable, uint32_t id)
{
   words *out = &w->decorations;
   if (variable->storage == SpvStorageClassInput || variable->storage == SpvStorageClassOutput) {
      SpvDecoration kind = variable->has_location ? SpvDecorationLocation : SpvDecorationBuiltIn;
      put(w, out, SpvOpDecorate, LIST(id, kind, variable->binding));
      if (variable->component)
         put(w, out, SpvOpDecorate, LIST(id, SpvDecorationComponent, variable->component));
      if (variable->interpolation)
         put(w, out, SpvOpDecorate, LIST(id, variable->interpolation));
      if (variable->at_centroid)
         put(w, out, SpvOpDecorate, LIST(id, SpvDecorationCentroid));
   } else if (variable->storage == SpvStorageClassUniformConstant ||
              (gen_is_in_block(variable) && variable->storage != SpvStorageClassPushConstant)) {
      put(w, out, SpvOpDecorate, LIST(id, SpvDecorationDescriptorSet, 0));
      put(w, out, SpvOpDecorate, LIST(id, SpvDecorationBinding, variable->binding));
      if (!variable->read_only)
         put(w, out, SpvOpDecorate, LIST(id, SpvDecorationAliased));
      if (!variable->read_only && w->program->is_coherent)
         put(w, out, SpvOpDecorate, LIST(id, SpvDecorationCoherent));
   }
}

static uint32_t
variable_id(writer *w, const gen_variable *variable)
{
   if (w->variable_ids[variable->index])
      return w->variable_ids[variable->index];

   uint32_t type = variable_type(w, variable);
   uint32_t pointer = pointer_id(w, variable->storage, type);
   uint32_t initial = initializer(w, variable, type);
   uint32_t id = w->variable_ids[variable->index] = new_id(w);
   bool is_local = variable->storage == SpvStorageClassFunction;
   put(w, is_local ? &w->locals : &w->globals, SpvOpVariable,
       (uint32_t[]){pointer, id, variable->storage, initial}, initial ? 4 : 3);
   if (!is_local)
      util_vec_push(w->arena, &w->interface, id);
   decorate_variable(w, variable, id);
   return id;
}

static void
begin_block(writer *w, uint32_t label)
{
   put(w, &w->code, SpvOpLabel, LIST(label));
   w->block = label;
}

/* Does nothing if the block has ended already. */
static void
end_block(writer *w, SpvOp op, const uint32_t *operands, size_t count)
{
   if (!w->block)
      return;
   put(w, &w->code, op, operands, count);
   w->block = 0;
   for (size_t i = op != SpvOpBranch; i < count; i += op == SpvOpSwitch ? 2 : 1)
      util_vec_push(w->arena, &w->targets, operands[i]);
}

static bool
is_reached(const writer *w, uint32_t label)
{
   for (uint32_t i = w->targets.count; i-- > 0;) {
      if (w->targets.data[i] == label)
         return true;
   }
   return false;
}

/* The rules of structure do not allow all jumps in code that nothing reaches. */
static void
begin_merge(writer *w, uint32_t label)
{
   begin_block(w, label);
   if (!is_reached(w, label))
      end_block(w, SpvOpUnreachable, NULL, 0);
}

static uint32_t write_node(writer *w, const gen_node *node);

/* `leading` operands come before the node's own. */
static uint32_t
write_instruction(writer *w, const gen_node *node, SpvOp op, uint32_t type, const uint32_t *leading,
                  size_t num_leading)
{
   words operands = {0};
   uint32_t id = type ? new_id(w) : 0;
   if (type)
      append(w, &operands, LIST(type, id));
   append(w, &operands, leading, num_leading);
   for (uint32_t i = 0; i < node->operands.count; i++)
      util_vec_push(w->arena, &operands, write_node(w, node->operands.data[i]));
   put(w, &w->code, op, operands.data, operands.count);
   if (node->decoration)
      put(w, &w->decorations, SpvOpDecorate, LIST(id, node->decoration));
   return id;
}

static uint32_t
write_pointer(writer *w, const gen_node *node)
{
   if (!node->operands.count)
      return variable_id(w, node->variable);
   uint32_t type = pointer_id(w, node->variable->storage, type_id(w, node->type));
   if (node->variable->storage == SpvStorageClassPhysicalStorageBuffer)
      return write_instruction(w, node, SpvOpConvertUToPtr, type, NULL, 0);
   uint32_t base = variable_id(w, node->variable);
   return write_instruction(w, node, SpvOpAccessChain, type, LIST(base));
}

static uint32_t
write_branches(writer *w, const gen_node *node)
{
   uint32_t condition = write_node(w, node->operands.data[0]);
   const gen_node *otherwise = node->operands.data[2];
   bool has_else = otherwise->kind != GEN_BLOCK || otherwise->operands.count;
   uint32_t merge = new_id(w), arms[2] = {new_id(w), merge}, phi[6];
   if (has_else)
      arms[1] = new_id(w);
   put(w, &w->code, SpvOpSelectionMerge, LIST(merge, SpvSelectionControlMaskNone));
   end_block(w, SpvOpBranchConditional, LIST(condition, arms[0], arms[1]));

   for (unsigned arm = 0; arm < 1u + has_else; arm++) {
      begin_block(w, arms[arm]);
      phi[2 + 2 * arm] = write_node(w, node->operands.data[1 + arm]);
      phi[3 + 2 * arm] = w->block;
      end_block(w, SpvOpBranch, LIST(merge));
   }
   begin_merge(w, merge);
   if (node->kind == GEN_IF)
      return 0;

   phi[0] = type_id(w, node->type);
   phi[1] = new_id(w);
   put(w, &w->code, SpvOpPhi, phi, ARRAY_SIZE(phi));
   return phi[1];
}

static bool
branches(const gen_node *node)
{
   for (uint32_t i = 0; i < node->operands.count; i++) {
      if (branches(node->operands.data[i]))
         return true;
   }
   return node->kind == GEN_CHOICE;
}

static void
write_loop(writer *w, const gen_node *node)
{
   const gen_node *test = node->operands.data[0];
   uint32_t header = new_id(w), body = new_id(w), next = new_id(w), merge = new_id(w);
   bool in_header = node->value == GEN_LOOP_TEST_IN_HEADER && !branches(test);
   end_block(w, SpvOpBranch, LIST(header));

   begin_block(w, header);
   uint32_t condition = in_header ? write_node(w, test) : 0;
   put(w, &w->code, SpvOpLoopMerge, LIST(merge, next, node->loop_control));
   if (node->value != GEN_LOOP_TEST_LAST && !in_header) {
      uint32_t check = new_id(w);
      end_block(w, SpvOpBranch, LIST(check));
      begin_block(w, check);
      condition = write_node(w, test);
   }
   if (condition)
      end_block(w, SpvOpBranchConditional, LIST(condition, body, merge));
   end_block(w, SpvOpBranch, LIST(body));

   begin_block(w, body);
   util_vec_push(w->arena, &w->open, (construct){node, merge, next});
   write_node(w, node->operands.data[1]);
   w->open.count--;
   end_block(w, SpvOpBranch, LIST(next));

   begin_block(w, next);
   if (!is_reached(w, next))
      end_block(w, SpvOpBranch, LIST(header));
   write_node(w, node->operands.data[2]);
   if (node->value == GEN_LOOP_TEST_LAST && w->block) {
      condition = write_node(w, test);
      end_block(w, SpvOpBranchConditional, LIST(condition, header, merge));
   }
   end_block(w, SpvOpBranch, LIST(header));
   begin_merge(w, merge);
}

/* A case that does not end in a jump falls into the next. */
static void
write_switch(writer *w, const gen_node *node)
{
   uint32_t selector = write_node(w, node->operands.data[0]);
   uint32_t count = node->operands.count - 1, first = w->num_ids + 1, merge = first + count;
   gen_node *const *cases = node->operands.data + 1;
   w->num_ids = merge;

   words operands = {0};
   append(w, &operands, LIST(selector, merge));
   for (uint32_t i = 0; i < count; i++) {
      if (cases[i]->value == GEN_DEFAULT_LABEL)
         operands.data[1] = first + i;
      else
         append(w, &operands, LIST((uint32_t)cases[i]->value, first + i));
   }
   put(w, &w->code, SpvOpSelectionMerge, LIST(merge, SpvSelectionControlMaskNone));
   end_block(w, SpvOpSwitch, operands.data, operands.count);

   util_vec_push(w->arena, &w->open, (construct){node, merge, 0});
   for (uint32_t i = 0; i < count; i++) {
      begin_block(w, first + i);
      write_node(w, cases[i]);
      end_block(w, SpvOpBranch, LIST(first + i + 1));
   }
   w->open.count--;
   begin_merge(w, merge);
}

static void
write_jump(writer *w, const gen_node *node)
{
   for (uint32_t i = 0; i < w->open.count; i++) {
      const construct *open = &w->open.data[i];
      if (open->node == node->target) {
         end_block(w, SpvOpBranch, LIST(node->kind == GEN_BREAK ? open->merge : open->next));
         return;
      }
   }
   w->lost_target = true;
}

static uint32_t
write_node(writer *w, const gen_node *node)
{
   uint32_t value = (uint32_t)node->value;
   uint32_t type = node->type.base == GEN_VOID ? 0 : type_id(w, node->type);
   switch (node->kind) {
   case GEN_CONSTANT: return constant_node_id(w, node);
   case GEN_LITERAL: return value;
   case GEN_POINTER: return write_pointer(w, node);
   case GEN_OP: return write_instruction(w, node, value, type, NULL, 0);
   case GEN_EXTENDED: return write_instruction(w, node, SpvOpExtInst, type, LIST(w->glsl, value));
   case GEN_CALL:
      if (!w->function_ids[value])
         w->function_ids[value] = new_id(w);
      return write_instruction(w, node, SpvOpFunctionCall, type, LIST(w->function_ids[value]));
   case GEN_CHOICE:
   case GEN_IF: return write_branches(w, node);
   case GEN_BLOCK:
      for (uint32_t i = 0; i < node->operands.count && w->block; i++)
         write_node(w, node->operands.data[i]);
      break;
   case GEN_LOOP: write_loop(w, node); break;
   case GEN_SWITCH: write_switch(w, node); break;
   case GEN_BREAK:
   case GEN_CONTINUE: write_jump(w, node); break;
   case GEN_DISCARD: end_block(w, value, NULL, 0); break;
   case GEN_RETURN:
      write_instruction(w, node, node->operands.count ? SpvOpReturnValue : SpvOpReturn, 0, NULL, 0);
      w->block = 0;
      break;
   }
   return 0;
}

static void
write_function(writer *w, const gen_function *function, uint32_t id)
{
   unsigned count = function->parameters[0] ? GEN_PARAMETERS : 0;
   uint32_t signature[2 + GEN_PARAMETERS] = {0, type_id(w, count ? GEN_WORD : GEN_NOTHING)};
   for (unsigned i = 0; i < count; i++) {
      signature[2 + i] = function->parameters[i]->by_value
                            ? signature[1]
                            : pointer_id(w, SpvStorageClassFunction, signature[1]);
   }
   uint32_t type = declare(w, SpvOpTypeFunction, 0, signature, 2 + count);
   put(w, &w->functions, SpvOpFunction, LIST(signature[1], id, SpvFunctionControlMaskNone, type));
   for (unsigned i = 0; i < count; i++) {
      uint32_t parameter = w->variable_ids[function->parameters[i]->index] = new_id(w);
      put(w, &w->functions, SpvOpFunctionParameter, LIST(signature[2 + i], parameter));
   }

   w->locals.count = w->code.count = 0;
   w->block = new_id(w);
   put(w, &w->functions, SpvOpLabel, LIST(w->block));
   write_node(w, function->body);
   end_block(w, SpvOpReturn, NULL, 0);
   append(w, &w->functions, w->locals.data, w->locals.count);
   append(w, &w->functions, w->code.data, w->code.count);
   put(w, &w->functions, SpvOpFunctionEnd, NULL, 0);
}

static const SpvCapability capabilities[] = {
   SpvCapabilityShader,
   SpvCapabilityInt8,
   SpvCapabilityInt16,
   SpvCapabilityInt64,
   SpvCapabilityFloat16,
   SpvCapabilityStorageBuffer8BitAccess,
   SpvCapabilityStorageBuffer16BitAccess,
   SpvCapabilityGroupNonUniformVote,
   SpvCapabilityGroupNonUniformArithmetic,
   SpvCapabilityGroupNonUniformBallot,
   SpvCapabilityGroupNonUniformShuffle,
   SpvCapabilityGroupNonUniformShuffleRelative,
   SpvCapabilityGroupNonUniformClustered,
   SpvCapabilityGroupNonUniformQuad,
   SpvCapabilityShaderNonUniform,
   SpvCapabilityStorageBufferArrayDynamicIndexing,
   SpvCapabilityStorageBufferArrayNonUniformIndexing,
   SpvCapabilityPhysicalStorageBufferAddresses,
   SpvCapabilityDenormPreserve,
   SpvCapabilitySignedZeroInfNanPreserve,
   SpvCapabilityRoundingModeRTE,
   SpvCapabilityDotProductInputAll,
   SpvCapabilityDotProduct,
   SpvCapabilityDotProductInput4x8BitPacked,
};

static void
put_with_string(writer *w, words *out, SpvOp op, const uint32_t *before, size_t num_before,
                const char *string, const words *after)
{
   words operands = {0};
   append(w, &operands, before, num_before);
   append_string(w, &operands, string);
   if (after)
      append(w, &operands, after->data, after->count);
   put(w, out, op, operands.data, operands.count);
}

static void
write_graphics_needs(writer *w, words *out)
{
   static const SpvCapability always[] = {
      SpvCapabilityDrawParameters, SpvCapabilityClipDistance, SpvCapabilityDerivativeControl,
      SpvCapabilityInterpolationFunction, SpvCapabilityDemoteToHelperInvocation};
   static const SpvCapability beyond_scripts[] = {SpvCapabilityStorageInputOutput16,
                                                  SpvCapabilitySampled1D, SpvCapabilityImageQuery,
                                                  SpvCapabilitySampledImageArrayDynamicIndexing,
                                                  SpvCapabilitySampledImageArrayNonUniformIndexing};
   for (size_t i = 0; i < ARRAY_SIZE(always); i++)
      put(w, out, SpvOpCapability, LIST(always[i]));
   for (size_t i = 0; i < ARRAY_SIZE(beyond_scripts) && !w->program->pipeline->fits_script; i++)
      put(w, out, SpvOpCapability, LIST(beyond_scripts[i]));
   put_with_string(w, out, SpvOpExtension, NULL, 0, "SPV_EXT_demote_to_helper_invocation", NULL);
   put_with_string(w, out, SpvOpExtension, NULL, 0, "SPV_KHR_terminate_invocation", NULL);
}

static void
write_entry_point(writer *w, words *out, uint32_t entry)
{
   static const SpvExecutionModel models[] = {[SHADER_STAGE_VERTEX] = SpvExecutionModelVertex,
                                              [SHADER_STAGE_FRAGMENT] = SpvExecutionModelFragment,
                                              [SHADER_STAGE_COMPUTE] = SpvExecutionModelGLCompute};
   const gen_program *program = w->program;
   const uint32_t *size = program->workgroup_size;
   put_with_string(w, out, SpvOpEntryPoint, LIST(models[program->stage], entry), "main",
                   &w->interface);
   if (program->stage == SHADER_STAGE_COMPUTE)
      put(w, out, SpvOpExecutionMode,
          LIST(entry, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
   if (program->stage != SHADER_STAGE_FRAGMENT)
      return;
   put(w, out, SpvOpExecutionMode, LIST(entry, SpvExecutionModeOriginUpperLeft));
   if (program->pipeline->tests_early)
      put(w, out, SpvOpExecutionMode, LIST(entry, SpvExecutionModeEarlyFragmentTests));
   if (program->pipeline->writes_depth)
      put(w, out, SpvOpExecutionMode, LIST(entry, SpvExecutionModeDepthReplacing));
}

static void
write_preamble(writer *w, words *out, uint32_t entry)
{
   append(w, out, LIST(SpvMagicNumber, 0x00010500, 0, w->num_ids + 1, 0));
   for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++)
      put(w, out, SpvOpCapability, LIST(capabilities[i]));
   if (w->program->pipeline)
      write_graphics_needs(w, out);
   put_with_string(w, out, SpvOpExtension, NULL, 0, "SPV_KHR_integer_dot_product", NULL);
   put_with_string(w, out, SpvOpExtInstImport, LIST(w->glsl), "GLSL.std.450", NULL);
   put(w, out, SpvOpMemoryModel,
       LIST(SpvAddressingModelPhysicalStorageBuffer64, SpvMemoryModelGLSL450));
   write_entry_point(w, out, entry);
   for (uint32_t bits = 16; bits <= 32 && w->program->preserves_floats; bits *= 2) {
      if (bits == 16 || !w->program->flushes_float32)
         put(w, out, SpvOpExecutionMode, LIST(entry, SpvExecutionModeDenormPreserve, bits));
      put(w, out, SpvOpExecutionMode, LIST(entry, SpvExecutionModeSignedZeroInfNanPreserve, bits));
      put(w, out, SpvOpExecutionMode, LIST(entry, SpvExecutionModeRoundingModeRTE, bits));
   }
}

gen_module
gen_write_spirv(util_arena *arena, const gen_program *program)
{
   writer w = {.arena = arena, .program = program};
   w.variable_ids = util_znew(arena, uint32_t, program->num_variables);
   w.glsl = new_id(&w);
   uint32_t entry = w.function_ids[program->num_functions - 1] = new_id(&w);

   /* A function calls only earlier ones. */
   for (uint32_t i = program->num_functions; i-- > 0;) {
      if (w.function_ids[i])
         write_function(&w, &program->functions[i], w.function_ids[i]);
   }

   words module = {0};
   write_preamble(&w, &module, entry);
   append(&w, &module, w.decorations.data, w.decorations.count);
   append(&w, &module, w.globals.data, w.globals.count);
   append(&w, &module, w.functions.data, w.functions.count);
   return (gen_module){w.lost_target ? NULL : module.data, module.count};
}
