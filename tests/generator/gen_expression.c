/* Random integer and boolean expressions, and what all types share. */
#include "generator/gen_build.h"

/* Repeating expressions gives value numbering and the algebraic rules something to find. */
#define RECENT_WINDOW 12u
#define MAX_REPEATED_SIZE 16

uint64_t
gen_random_bits(generator *g, unsigned bits)
{
   uint64_t bit = UINT64_C(1) << gen_below(g, bits);
   switch (gen_below(g, 10)) {
   case 0: return bit;
   case 1: return bit - 1;
   case 2: return -bit & util_mask(bits);
   case 3:
      return (uint64_t)(int32_t)GEN_PICK(g, 0, 1, ~0u, 0xff, 0xffff, 0xffffff, 0xff00) &
             util_mask(bits);
   case 4: return ((UINT64_C(1) << (bits - 1)) - gen_below(g, 2));
   case 5:
      return GEN_PICK(g, 1, 2, 8, 16, 24, 31, 32, 64, 65, 0x3f800000, 0x3c00) & util_mask(bits);
   case 6:
   case 7: return ((uint64_t)gen_below(g, 48) - 18) & util_mask(bits);
   default: return util_random_next(&g->random) & util_mask(bits);
   }
}

gen_type
gen_integer_type(generator *g, unsigned components)
{
   unsigned bits = gen_chance(g, g->odd_size_rate) ? GEN_PICK(g, 8, 16, 64) : 32;
   return (gen_type){GEN_UINT, (uint8_t)bits, (uint8_t)components};
}

gen_type
gen_any_type(generator *g)
{
   unsigned components = gen_chance(g, g->vector_rate) ? GEN_PICK(g, 2, 3, 4) : 1;
   if (gen_chance(g, 12))
      return gen_vector(GEN_BOOLEAN, components);
   gen_type type = gen_integer_type(g, components);
   if (gen_chance(g, g->float_rate))
      return (gen_type){GEN_FLOAT, type.bits < 32 ? 16 : 32, type.components};
   return type;
}

gen_node *
gen_resize(generator *g, gen_node *x, unsigned bits, bool is_signed)
{
   if (x->type.bits == bits)
      return x;
   gen_type type = {GEN_UINT, (uint8_t)bits, x->type.components};
   return GEN_APPLY(g, is_signed ? SpvOpSConvert : SpvOpUConvert, type, x);
}

gen_node *
gen_index(generator *g, uint32_t length, gen_request request)
{
   if (request.depth < 0 || gen_chance(g, 45))
      return gen_fixed(g, gen_below(g, length));

   request.uniform |= gen_chance(g, 30);
   request.depth = MIN2(request.depth - 1, 1);
   gen_node *index = gen_expression(g, GEN_WORD, request);
   if (!util_is_power_of_two(length))
      return gen_guard(g, SpvOpUMod, index, length);
   if (length < 8 || gen_chance(g, 50))
      return gen_guard(g, SpvOpBitwiseAnd, index, length - 1);

   /* An offset that can be folded into the access, and that may be negative. */
   index = gen_guard(g, SpvOpBitwiseAnd, index, length / 2 - 1);
   if (gen_chance(g, 70))
      return gen_guard(g, SpvOpIAdd, index, gen_below(g, length / 2));
   index = gen_guard(g, SpvOpBitwiseOr, index, length / 2);
   return gen_guard(g, SpvOpISub, index, gen_below(g, length / 2));
}

static bool
holds(const gen_variable *variable, gen_type type)
{
   return gen_same_type(variable->type, type) ||
          (gen_same_type(gen_vector(variable->type, 1), type));
}

static gen_node *
place_in(generator *g, const gen_variable *variable, gen_type type, gen_request request)
{
   gen_node *index = variable->length ? gen_index(g, variable->length, request) : NULL;
   gen_node *pointer = gen_pointer(g, variable, index);
   if (variable->type.components != type.components) {
      request.depth = gen_chance(g, 25) ? request.depth : -1;
      gen_append(g, pointer, gen_index(g, variable->type.components, request));
      pointer->type = type;
   }
   return pointer;
}

gen_node *
gen_find_place(generator *g, gen_type type, gen_request request)
{
   uint32_t count = g->variables.count, start = gen_below(g, count);
   for (uint32_t i = 0; i < count; i++) {
      const gen_variable *variable = g->variables.data[(start + i) % count];
      if (holds(variable, type) && (variable->uniform || !request.uniform))
         return place_in(g, variable, type, request);
   }
   return NULL;
}

static gen_node *
builtin_value(generator *g, bool uniform)
{
   SpvBuiltIn builtin = uniform
                           ? GEN_PICK(g, SpvBuiltInWorkgroupId, SpvBuiltInNumWorkgroups)
                           : GEN_PICK(g, SpvBuiltInLocalInvocationIndex,
                                      SpvBuiltInLocalInvocationId, SpvBuiltInGlobalInvocationId);
   if (gen_chance(g, g->subgroup_rate * 3)) {
      builtin = uniform ? GEN_PICK(g, SpvBuiltInSubgroupSize, SpvBuiltInNumSubgroups)
                        : GEN_PICK(g, SpvBuiltInSubgroupId, SpvBuiltInSubgroupLocalInvocationId);
   }
   gen_node *value = gen_builtin(g, builtin, GEN_PICK(g, 0, 0, 0, 1, 2));
   value->pinned = false;
   return value;
}

static gen_node *
from_descriptor_array(generator *g, gen_type type, gen_request request)
{
   const gen_variable *array = gen_view(g, GEN_BINDING_ARRAY, type);
   gen_node *element = gen_index(g, array->length, request);
   request.uniform |= gen_chance(g, 40);
   gen_node *descriptor = gen_index(g, GEN_ARRAY_DESCRIPTORS, request);

   gen_node *pointer = GEN_NODE(g, GEN_POINTER, type, 0, descriptor, gen_fixed(g, 0), element);
   pointer->variable = array;
   if (!request.uniform)
      pointer->decoration = SpvDecorationNonUniform;
   return gen_load(g, gen_pin(pointer));
}

static gen_node *
from_memory(generator *g, gen_type type, gen_request request)
{
   const gen_variable *array = gen_view(g, GEN_BINDING_INPUT, type);
   gen_request same_for_all = {request.depth, true};
   unsigned choice = gen_below(g, 10);

   if (choice < 2 && gen_same_type(type, GEN_WORD))
      return g->program->pipeline ? gen_stage_word(g, request) : builtin_value(g, request.uniform);
   if (choice < 4 && gen_same_type(type, GEN_WORD))
      return gen_load(
         g, gen_pointer(g, gen_push_constants(g),
                        gen_index(g, GEN_PICK(g, 8, 16, GEN_PUSH_ADDRESS_WORD(0)), same_for_all)));
   if (choice == 7 && gen_chance(g, 30))
      return from_descriptor_array(g, type, request);
   if (choice == 4 && type.bits == 32 && type.components % 3 == 1)
      array = gen_view(g, GEN_BINDING_UNIFORMS, gen_vector(type, 4));
   if (choice == 5 && !request.uniform && g->may_read_back) {
      gen_node *index = gen_index(g, MAX2(GEN_SLOT_WORK_BYTES / gen_stride(type), 1), request);
      return gen_load(g, gen_own_pointer(g, gen_view(g, GEN_BINDING_OUTPUT, type), index));
   }
   if (choice == 6 && !request.uniform && g->own_shared && gen_same_type(g->own_shared->type, type))
      return gen_load(g, gen_own_pointer(g, g->own_shared, gen_index(g, 2, request)));
   if (choice >= 8 && g->exchange && holds(g->exchange, type))
      array = g->exchange;
   return gen_load(g, place_in(g, array, type, request));
}

static gen_node *
compare(generator *g, gen_type type, gen_request request)
{
   gen_type compared = gen_integer_type(g, type.components);
   gen_node *x = gen_expression(g, compared, gen_deeper(request));
   if (gen_chance(g, 40)) {
      /* Whole random words are hardly ever equal. */
      uint64_t mask = GEN_PICK(g, 1, 1, 2, 3, 4, 7, 0x80);
      x = GEN_APPLY(g, SpvOpBitwiseAnd, compared, x, gen_constant(g, compared, mask));
      gen_node *y = gen_constant(g, compared, gen_below(g, 256) & mask);
      return GEN_APPLY(g, GEN_PICK(g, SpvOpIEqual, SpvOpINotEqual), type, x, y);
   }
   gen_node *y = gen_expression(g, compared, gen_deeper(request));
   return GEN_APPLY(g, SpvOpIEqual + gen_below(g, SpvOpSLessThanEqual - SpvOpIEqual + 1), type, x,
                    y);
}

static gen_node *
leaf(generator *g, gen_type type, gen_request request)
{
   if (gen_chance(g, type.base == GEN_BOOL ? 4 : g->constant_rate))
      return gen_constant(g, type, gen_random_bits(g, type.bits));

   gen_node *place = gen_chance(g, 80) ? gen_find_place(g, type, request) : NULL;
   if (place)
      return gen_load(g, place);
   return type.base == GEN_BOOL ? compare(g, type, request) : from_memory(g, type, request);
}

static gen_node *
arithmetic(generator *g, gen_type type, gen_request operand)
{
   gen_node *x = gen_expression(g, type, operand);
   if (gen_chance(g, 12)) {
      if (gen_chance(g, 60))
         return GEN_APPLY(g, GEN_PICK(g, SpvOpNot, SpvOpSNegate), type, x);
      return GEN_GLSL(g, GEN_PICK(g, GLSLstd450SAbs, GLSLstd450SSign), type, x);
   }

   gen_node *y = gen_chance(g, g->constant_rate)
                    ? gen_constant(g, type, gen_random_bits(g, type.bits))
                    : gen_expression(g, type, operand);
   if (gen_chance(g, 15)) {
      return GEN_GLSL(g,
                      GEN_PICK(g, GLSLstd450UMin, GLSLstd450UMax, GLSLstd450SMin, GLSLstd450SMax),
                      type, x, y);
   }
   return GEN_APPLY(g,
                    GEN_PICK(g, SpvOpIAdd, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpBitwiseXor,
                             SpvOpBitwiseAnd, SpvOpBitwiseOr),
                    type, x, y);
}

static gen_node *
shift(generator *g, gen_type type, gen_request operand)
{
   gen_node *x = gen_expression(g, type, operand);
   gen_type count_type = gen_chance(g, 70) ? gen_vector(GEN_WORD, type.components) : type;
   gen_node *count =
      gen_chance(g, 60)
         ? gen_constant(g, count_type, gen_random_bits(g, 8) % type.bits)
         : gen_guard(g, SpvOpBitwiseAnd, gen_expression(g, count_type, operand), type.bits - 1u);
   return GEN_APPLY(
      g, GEN_PICK(g, SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic),
      type, x, gen_pin(count));
}

/* The divisor is neither 0 nor -1, which could overflow. */
static gen_node *
division(generator *g, gen_type type, gen_request operand)
{
   gen_node *x = gen_expression(g, type, operand);
   gen_node *y = gen_chance(g, type.bits == 64 ? 80 : 50)
                    ? gen_constant(g, type, gen_random_bits(g, type.bits))
                    : gen_expression(g, type, operand);
   gen_node *two = gen_pin(gen_constant(g, type, 2));
   gen_node *is_bad =
      GEN_APPLY(g, SpvOpULessThan, gen_boolean_like(type), gen_guard(g, SpvOpIAdd, y, 1), two);
   y = gen_pin(GEN_APPLY(g, SpvOpSelect, type, gen_pin(is_bad), two, y));
   return GEN_APPLY(g, GEN_PICK(g, SpvOpUDiv, SpvOpUMod, SpvOpSDiv, SpvOpSRem, SpvOpSMod), type, x,
                    y);
}

static gen_node *
with_two_results(generator *g, gen_type type, gen_request operand)
{
   gen_node *x = gen_expression(g, type, operand);
   gen_node *y = gen_expression(g, type, operand);
   SpvOp op = GEN_PICK(g, SpvOpIAddCarry, SpvOpISubBorrow, SpvOpUMulExtended, SpvOpSMulExtended);
   gen_node *pair = GEN_APPLY(g, op, ((gen_type){GEN_PAIR, type.bits, type.components}), x, y);
   return GEN_APPLY(g, SpvOpCompositeExtract, type, gen_pin(pair), gen_literal(g, 1));
}

/* Vulkan has these for 32 bits only. */
static gen_node *
bit_operation(generator *g, gen_type type, gen_request operand)
{
   gen_node *x = gen_expression(g, type, operand);
   unsigned choice = gen_below(g, 10);
   if (choice < 2)
      return GEN_APPLY(g, GEN_PICK(g, SpvOpBitCount, SpvOpBitReverse), type, x);
   if (choice < 4)
      return GEN_GLSL(g, GEN_PICK(g, GLSLstd450FindILsb, GLSLstd450FindUMsb, GLSLstd450FindSMsb),
                      type, x);
   if (choice == 4 && type.components == 1) {
      gen_node *y = gen_expression(g, type, operand);
      return GEN_APPLY(g, GEN_PICK(g, SpvOpUDot, SpvOpSDot, SpvOpSUDot), type, x, y,
                       gen_literal(g, SpvPackedVectorFormatPackedVectorFormat4x8Bit));
   }

   uint32_t most_offset = GEN_PICK(g, 0, 7, 16, 31);
   gen_node *offset = gen_index(g, most_offset + 1, operand);
   gen_node *count = gen_index(g, 33 - most_offset, operand);
   if (choice < 8)
      return GEN_APPLY(g, GEN_PICK(g, SpvOpBitFieldUExtract, SpvOpBitFieldSExtract), type, x,
                       offset, count);
   return GEN_APPLY(g, SpvOpBitFieldInsert, type, x, gen_expression(g, type, operand), offset,
                    count);
}

static gen_node *
conversion(generator *g, gen_type type, gen_request operand)
{
   gen_type other = {GEN_UINT, (uint8_t)GEN_PICK(g, 8, 16, 32, 32, 64), 0};
   unsigned total = type.bits * type.components;
   other.components = (uint8_t)(total / other.bits);
   if (total % other.bits == 0 && other.components <= 4 && gen_chance(g, 35))
      return GEN_APPLY(g, SpvOpBitcast, type, gen_expression(g, other, operand));

   gen_node *x = gen_expression(g, gen_vector(other, type.components), operand);
   return gen_resize(g, x, type.bits, gen_chance(g, 50));
}

static gen_node *
integer(generator *g, gen_type type, gen_request request)
{
   gen_request operand = gen_deeper(request);
   if (gen_chance(g, g->float_rate / 2))
      return gen_integer_from_float(g, type, request);
   if (gen_chance(g, g->odd_size_rate / 2))
      return conversion(g, type, operand);

   unsigned choice = gen_below(g, 100);
   if (choice < 15)
      return shift(g, type, operand);
   if (choice < 19)
      return division(g, type, operand);
   if (choice < 22)
      return with_two_results(g, type, operand);
   if (choice < 32)
      return gen_idiom(g, type, request);
   if (choice < 42 && type.bits == 32)
      return bit_operation(g, type, operand);
   return arithmetic(g, type, operand);
}

static gen_node *
boolean(generator *g, gen_type type, gen_request request)
{
   gen_request operand = gen_deeper(request);
   if (gen_chance(g, g->float_rate))
      return gen_float_comparison(g, type, request);
   if (type.components == 1 && gen_chance(g, g->vector_rate / 3)) {
      gen_node *vector = gen_expression(g, gen_vector(type, 2 + gen_below(g, 3)), operand);
      return GEN_APPLY(g, GEN_PICK(g, SpvOpAny, SpvOpAll), type, vector);
   }
   if (gen_chance(g, 55))
      return compare(g, type, request);

   gen_node *x = gen_expression(g, type, operand);
   if (gen_chance(g, 25))
      return GEN_APPLY(g, SpvOpLogicalNot, type, x);
   gen_node *y = gen_expression(g, type, operand);
   return GEN_APPLY(
      g, GEN_PICK(g, SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalEqual, SpvOpLogicalNotEqual),
      type, x, y);
}

static gen_node *
selection(generator *g, gen_type type, gen_request operand)
{
   bool branches = gen_chance(g, 35);
   gen_node *condition =
      gen_expression(g, branches ? GEN_BOOLEAN : gen_boolean_like(type), operand);
   gen_node *x = gen_expression(g, type, operand);
   gen_node *y = gen_expression(g, type, operand);
   return GEN_NODE(g, branches ? GEN_CHOICE : GEN_OP, type, SpvOpSelect, condition, x, y);
}

static gen_node *
rearrangement(generator *g, gen_type type, gen_request operand)
{
   gen_type scalar = gen_vector(type, 1), vector = gen_vector(type, 2 + gen_below(g, 3));
   if (type.components == 1) {
      gen_node *x = gen_expression(g, vector, operand);
      return GEN_APPLY(g, SpvOpVectorExtractDynamic, type, x,
                       gen_index(g, vector.components, operand));
   }

   unsigned choice = gen_below(g, 3);
   gen_node *node = GEN_APPLY(g, SpvOpCompositeConstruct, type, NULL);
   if (choice == 0) {
      for (unsigned i = 0; i < type.components; i++)
         gen_append(g, node, gen_expression(g, scalar, operand));
   } else if (choice == 1) {
      node->value = SpvOpVectorShuffle;
      for (unsigned i = 0; i < 2; i++)
         gen_append(g, node, gen_expression(g, vector, operand));
      for (unsigned i = 0; i < type.components; i++)
         gen_append(g, node, gen_literal(g, gen_below(g, 2 * vector.components)));
   } else {
      node->value = SpvOpVectorInsertDynamic;
      gen_append(g, node, gen_expression(g, type, operand));
      gen_append(g, node, gen_expression(g, scalar, operand));
      gen_append(g, node, gen_index(g, type.components, operand));
   }
   return node;
}

static gen_node *
repetition(generator *g, gen_type type, bool uniform)
{
   uint32_t count = g->recent[uniform].count;
   if (!count || !gen_chance(g, 20))
      return NULL;
   gen_node *node = g->recent[uniform].data[count - 1 - gen_below(g, MIN2(count, RECENT_WINDOW))];
   return gen_same_type(node->type, type) ? node : NULL;
}

static gen_node *
fresh(generator *g, gen_type type, gen_request request)
{
   bool draws = g->program->pipeline;
   if (request.depth > 0 && !request.uniform && !g->helpers_matter &&
       gen_chance(g, g->subgroup_rate))
      return (draws ? gen_subgroup_identity : gen_subgroup_operation)(g, type, request);
   if (draws && type.base == GEN_UINT && type.components == 1 && gen_chance(g, g->stage_rate))
      return gen_resize(g, gen_stage_word(g, request), type.bits, false);
   if (request.depth > 0 && gen_chance(g, 9))
      return selection(g, type, gen_deeper(request));
   if (request.depth > 0 && gen_chance(g, type.components > 1 ? 25 : g->vector_rate / 5))
      return rearrangement(g, type, gen_deeper(request));
   if (type.base == GEN_FLOAT)
      return gen_tame_float(g, type, request);
   if (request.depth <= 0 || gen_chance(g, 15))
      return leaf(g, type, request);
   return type.base == GEN_BOOL ? boolean(g, type, request) : integer(g, type, request);
}

gen_node *
gen_expression(generator *g, gen_type type, gen_request request)
{
   request.uniform |= gen_chance(g, 8);
   gen_node *node = repetition(g, type, request.uniform);
   if (node)
      return node;

   node = fresh(g, type, request);
   if (node->size <= MAX_REPEATED_SIZE)
      util_vec_push(g->arena, &g->recent[request.uniform], node);
   return node;
}
