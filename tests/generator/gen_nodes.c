/* Making nodes and variables. Nothing here is random. */
#include "generator/gen_build.h"

void
gen_append(generator *g, gen_node *node, gen_node *operand)
{
   util_vec_push(g->arena, &node->operands, operand);
   node->size += operand->size;
}

gen_node *
gen_make(generator *g, gen_kind kind, gen_type type, uint64_t value, gen_node *const *operands)
{
   gen_node *node = util_new(g->arena, gen_node, 1);
   *node = (gen_node){.kind = kind, .type = type, .value = value, .size = 1};
   while (*operands)
      gen_append(g, node, *operands++);
   return node;
}

gen_node *
gen_constant(generator *g, gen_type type, uint64_t value)
{
   return GEN_NODE(g, GEN_CONSTANT, type, value & util_mask(type.bits), NULL);
}

gen_node *
gen_literal(generator *g, uint32_t value)
{
   return gen_pin(GEN_NODE(g, GEN_LITERAL, GEN_NOTHING, value, NULL));
}

gen_node *
gen_fixed(generator *g, uint32_t value)
{
   return gen_pin(gen_constant(g, GEN_WORD, value));
}

gen_node *
gen_guard(generator *g, SpvOp op, gen_node *x, uint64_t constant)
{
   return gen_pin(GEN_APPLY(g, op, x->type, x, gen_pin(gen_constant(g, x->type, constant))));
}

static gen_node *
address_of(generator *g, const gen_variable *buffer, gen_node *index)
{
   gen_node *halves = GEN_APPLY(g, SpvOpCompositeConstruct, gen_vector(GEN_WORD, 2), NULL);
   for (uint32_t i = 0; i < 2; i++) {
      gen_node *word = gen_fixed(g, GEN_PUSH_ADDRESS_WORD(buffer->binding) + i);
      gen_append(g, halves, gen_pin(gen_load(g, gen_pointer(g, gen_push_constants(g), word))));
   }

   gen_type wide = {GEN_UINT, 64, 1};
   gen_node *base = gen_pin(GEN_APPLY(g, SpvOpBitcast, wide, gen_pin(halves)));
   gen_node *offset = gen_guard(g, SpvOpIMul, index, gen_stride(buffer->type));
   offset = gen_pin(GEN_APPLY(g, SpvOpUConvert, wide, offset));
   return gen_pin(GEN_APPLY(g, SpvOpIAdd, wide, base, offset));
}

gen_node *
gen_pointer(generator *g, const gen_variable *variable, gen_node *index)
{
   if (variable->storage == SpvStorageClassPhysicalStorageBuffer)
      index = address_of(g, variable, index);
   gen_node *pointer = gen_is_in_block(variable)
                          ? GEN_NODE(g, GEN_POINTER, variable->type, 0, gen_fixed(g, 0), index)
                          : GEN_NODE(g, GEN_POINTER, variable->type, 0, index);
   pointer->variable = variable;
   return gen_pin(pointer);
}

static gen_node *
with_alignment(generator *g, gen_node *access)
{
   const gen_variable *variable = access->operands.data[0]->variable;
   if (variable->storage == SpvStorageClassPhysicalStorageBuffer) {
      gen_append(g, access, gen_literal(g, SpvMemoryAccessAlignedMask));
      gen_append(g, access, gen_literal(g, gen_stride(variable->type)));
   }
   return access;
}

gen_node *
gen_load(generator *g, gen_node *pointer)
{
   SpvOp op = pointer->variable->by_value ? SpvOpCopyObject : SpvOpLoad;
   return with_alignment(g, GEN_APPLY(g, op, pointer->type, pointer));
}

gen_node *
gen_store(generator *g, gen_node *pointer, gen_node *value)
{
   return with_alignment(g, GEN_APPLY(g, SpvOpStore, GEN_NOTHING, pointer, value));
}

gen_variable *
gen_add_variable(generator *g, gen_variable description)
{
   description.index = g->program->num_variables++;
   return util_memdup(g->arena, &description, sizeof(description));
}

static const gen_variable *
find_view(generator *g, gen_variable wanted)
{
   for (uint32_t i = 0; i < g->views.count; i++) {
      const gen_variable *view = g->views.data[i];
      if (view->storage == wanted.storage && view->binding == wanted.binding &&
          gen_same_type(view->type, wanted.type))
         return view;
   }
   util_vec_push(g->arena, &g->views, gen_add_variable(g, wanted));
   return util_vec_last(&g->views);
}

const gen_variable *
gen_view(generator *g, gen_binding binding, gen_type type)
{
   SpvStorageClass storage = SpvStorageClassStorageBuffer;
   if (binding == GEN_BINDING_UNIFORMS)
      storage = SpvStorageClassUniform;
   else if (binding != GEN_BINDING_ARRAY && g->program->uses_addresses)
      storage = SpvStorageClassPhysicalStorageBuffer;
   uint32_t bytes = gen_buffer_size(g->program, binding);
   return find_view(
      g, (gen_variable){
            .type = type,
            .length = bytes / gen_stride(type),
            .storage = storage,
            .binding = binding,
            .read_only = binding != GEN_BINDING_OUTPUT && binding != GEN_BINDING_COUNTERS,
         });
}

const gen_variable *
gen_push_constants(generator *g)
{
   return find_view(g, (gen_variable){.type = GEN_WORD,
                                      .length = GEN_PUSH_BYTES / 4,
                                      .storage = SpvStorageClassPushConstant});
}

const gen_variable *
gen_texture_variable(generator *g, uint32_t index)
{
   return find_view(g, (gen_variable){.type = {GEN_TEXTURE, (uint8_t)index, 1},
                                      .length = GEN_TEXTURE_DESCRIPTORS,
                                      .storage = SpvStorageClassUniformConstant,
                                      .binding = GEN_BINDING_COUNT + index,
                                      .read_only = true});
}

const gen_variable *
gen_canvas_variable(generator *g)
{
   return find_view(g, (gen_variable){.type = {GEN_CANVAS, 0, 1},
                                      .storage = SpvStorageClassUniformConstant,
                                      .binding = GEN_CANVAS_BINDING});
}

const gen_variable *
gen_builtin_variable(generator *g, SpvStorageClass storage, SpvBuiltIn builtin, gen_type type)
{
   bool is_flat = g->program->stage == SHADER_STAGE_FRAGMENT && type.base == GEN_UINT;
   return find_view(g, (gen_variable){.type = type,
                                      .storage = storage,
                                      .binding = builtin,
                                      .interpolation = is_flat ? SpvDecorationFlat : 0});
}

gen_node *
gen_builtin(generator *g, SpvBuiltIn builtin, unsigned axis)
{
   bool has_axes = builtin == SpvBuiltInWorkgroupId || builtin == SpvBuiltInNumWorkgroups ||
                   builtin == SpvBuiltInLocalInvocationId ||
                   builtin == SpvBuiltInGlobalInvocationId;
   const gen_variable *input = gen_builtin_variable(g, SpvStorageClassInput, builtin,
                                                    gen_vector(GEN_WORD, has_axes ? 3 : 1));
   gen_node *pointer = gen_pointer(g, input, has_axes ? gen_fixed(g, axis) : NULL);
   pointer->type = GEN_WORD;
   return gen_pin(gen_load(g, pointer));
}

gen_node *
gen_multiply_add(generator *g, gen_node *x, uint32_t factor, gen_node *y)
{
   return gen_pin(GEN_APPLY(g, SpvOpIAdd, GEN_WORD, gen_guard(g, SpvOpIMul, x, factor), y));
}

gen_node *
gen_invocation_pointer(generator *g, const gen_variable *array, gen_node *invocation,
                       gen_node *index)
{
   const gen_program *program = g->program;
   uint32_t count = gen_volume(program->workgroup_size);
   for (unsigned axis = 0; axis < 3 && array->storage != SpvStorageClassWorkgroup; axis++) {
      if (program->num_workgroups[axis] > 1)
         invocation =
            gen_multiply_add(g, gen_builtin(g, SpvBuiltInWorkgroupId, axis), count, invocation);
      count *= program->num_workgroups[axis];
   }
   return gen_pointer(g, array, gen_multiply_add(g, invocation, array->length / count, index));
}

gen_node *
gen_invocation_index(generator *g)
{
   if (g->own_slot)
      return gen_pin(gen_load(g, gen_pointer(g, g->own_slot, NULL)));
   return gen_builtin(g, SpvBuiltInLocalInvocationIndex, 0);
}

gen_node *
gen_own_pointer(generator *g, const gen_variable *array, gen_node *index)
{
   gen_node *self = gen_invocation_index(g);
   if (!g->own_slot)
      return gen_invocation_pointer(g, array, self, index);
   uint32_t slot_length = GEN_SLOT_BYTES / gen_stride(array->type);
   return gen_pointer(g, array, gen_multiply_add(g, self, slot_length, index));
}
