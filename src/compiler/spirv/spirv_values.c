/* Looking up operands, and building the declarations behind them on first use. */
#include "compiler/spirv/spirv_checks.h"

static const char *const base_names[] = {
   [SPV_TYPE_BOOL] = "boolean",
   [SPV_TYPE_INT] = "integer",
   [SPV_TYPE_FLOAT] = "float",
   [SPV_TYPE_ADDRESS] = "address",
};

static void
specialize(spv_translator *t, uint32_t id, uint64_t *value)
{
   if (!t->stage->num_spec_constants)
      return;

   spv_decorations decorations;
   spv_gather_decorations(t, spv_peek(t, id), &decorations, NULL, 0);
   if (!(decorations.flags & SPV_HAS_SPEC_ID))
      return;

   spv_charge(t, t->stage->num_spec_constants / 8);
   for (uint32_t i = 0; i < t->stage->num_spec_constants; i++) {
      if (t->stage->spec_constants[i].id == decorations.spec_id)
         *value = t->stage->spec_constants[i].value;
   }
}

static uint64_t
literal_bits(const uint32_t *w)
{
   return w[3] | (spv_length(w) > 4 ? (uint64_t)w[4] << 32 : 0);
}

static void
build_number(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   if (type->kind != SPV_TYPE_INT && type->kind != SPV_TYPE_FLOAT)
      spv_fail(t, "constant %u is not of a number type", w[2]);

   uint64_t bits = literal_bits(w);
   if (spv_opcode(w) == SpvOpSpecConstant)
      specialize(t, w[2], &bits);
   nir_value *scalars = spv_new_scalars(t, type);
   scalars[0] = nir_imm_int(t->b, bits, type->bit_size);
   spv_set_value(t, w[2], type, scalars);
}

static void
build_boolean(spv_translator *t, const uint32_t *w)
{
   SpvOp op = spv_opcode(w);
   uint64_t bits = op == SpvOpConstantTrue || op == SpvOpSpecConstantTrue;
   if (op == SpvOpSpecConstantTrue || op == SpvOpSpecConstantFalse)
      specialize(t, w[2], &bits);
   nir_value value = nir_imm_bool(t->b, bits != 0);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_BOOL, 1, 1), &value);
}

/* OpUndef or OpConstantNull. */
void
spv_translate_undef(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   if (type->num_scalars == SPV_UNSIZED) {
      /* A pointer only has to compare unequal to others. An image, a sampler or a runtime array can
       * only be passed on, so it too becomes a pointer to something that cannot be accessed.
       */
      if (type->kind != SPV_TYPE_POINTER) {
         spv_type opaque = {.num_scalars = SPV_UNSIZED, .definition = type->definition};
         type = util_memdup(t->arena, &opaque, sizeof(opaque));
      }
      spv_pointer null = {.space = SPV_SPACE_NULL, .offset = UINT32_MAX, .type = type};
      spv_set_pointer(t, w[2], SPV_ID_POINTER, spv_copy_pointer(t, &null));
      return;
   }

   const uint8_t *sizes = spv_scalar_sizes(t, type);
   nir_value *scalars = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++) {
      if (i && sizes[i] == sizes[i - 1])
         scalars[i] = scalars[i - 1];
      else if (spv_opcode(w) == SpvOpUndef)
         scalars[i] = t->checks ? spv_undefined(t, sizes[i]) : nir_undef(t->b, sizes[i]);
      else
         scalars[i] = nir_imm_int(t->b, 0, sizes[i]);
   }
   spv_set_value(t, w[2], type, scalars);
}

/* Translates the operation as an instruction, and leaves the folding to the builder. */
static void
build_spec_operation(spv_translator *t, const uint32_t *w)
{
   unsigned length = spv_length(w) - 1;
   unsigned form = w[3] < SPV_OP_LIMIT ? spv_op_forms[w[3]] : 0;
   if (!(form & SPV_FORM_TYPE) || length < (form & SPV_FORM_LENGTH))
      spv_fail(t, "OpSpecConstantOp has a wrong opcode or too few operands");

   uint32_t *plain = util_memdup(t->arena, w + 1, length * sizeof(*w));
   plain[0] = length << 16 | w[3];
   plain[1] = w[1];
   plain[2] = w[2];
   if (!spv_translate_alu(t, plain) && !spv_translate_composite(t, plain))
      spv_refuse(t, "%s is not supported in OpSpecConstantOp", spv_op_name(w[3]));

   /* What an undefined operand kept from folding must not outlive the current scope. */
   const spv_id *result = spv_value(t, w[2]);
   spv_type *type = result->type;
   nir_value *scalars = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++) {
      scalars[i] = result->scalars[i];
      if (!nir_is_const(t->b, scalars[i]))
         scalars[i] = nir_imm_int(t->b, 0, nir_bit_size(t->b, scalars[i]));
   }
   spv_set_value(t, w[2], type, scalars);
}

static void
build_declaration(spv_translator *t, const uint32_t *w)
{
   switch (spv_opcode(w)) {
   case SpvOpConstant:
   case SpvOpSpecConstant: build_number(t, w); break;
   case SpvOpConstantTrue:
   case SpvOpConstantFalse:
   case SpvOpSpecConstantTrue:
   case SpvOpSpecConstantFalse: build_boolean(t, w); break;
   case SpvOpConstantComposite:
   case SpvOpSpecConstantComposite: spv_translate_composite(t, w); break;
   case SpvOpConstantNull:
   case SpvOpUndef: spv_translate_undef(t, w); break;
   case SpvOpSpecConstantOp: build_spec_operation(t, w); break;
   case SpvOpVariable: spv_declare_variable(t, w); break;
   default: spv_build_type(t, w); break;
   }
}

static void
await(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   if (entry->kind != SPV_ID_DECLARED)
      return;

   /* Pointer types wait for nothing, so no cycle can pass through their forward references. */
   const uint32_t *w = t->words + entry->word;
   if (w >= t->at && spv_opcode(w) != SpvOpTypePointer)
      spv_fail(t, "id %u is used before it is defined", id);
   spv_charge(t, 1);
   util_vec_push(t->arena, &t->pending, id);
}

static void
await_words(spv_translator *t, const uint32_t *w, unsigned first, unsigned count)
{
   for (unsigned i = MIN2(first + count, spv_length(w)); i-- > first;)
      await(t, w[i]);
}

/* Pushes the declarations that this one needs and that are not built yet. */
static void
await_operands(spv_translator *t, const uint32_t *w)
{
   switch (spv_opcode(w)) {
   case SpvOpTypeVector:
   case SpvOpTypeMatrix:
   case SpvOpTypeImage:
   case SpvOpTypeSampledImage:
   case SpvOpTypeRuntimeArray: await(t, w[2]); break;
   case SpvOpTypeArray:
   case SpvOpTypeStruct: await_words(t, w, 2, UINT16_MAX); break;
   case SpvOpVariable: await(t, spv_pointee_id(t, w[1])); break;
   case SpvOpConstantComposite:
   case SpvOpSpecConstantComposite:
      await_words(t, w, 3, UINT16_MAX);
      await(t, w[1]);
      break;
   case SpvOpSpecConstantOp:
      if (w[3] == SpvOpCompositeExtract)
         await_words(t, w, 4, 1);
      else
         await_words(t, w, 4, w[3] == SpvOpCompositeInsert || w[3] == SpvOpVectorShuffle ? 2 : 3);
      await(t, w[1]);
      break;
   default:
      if (spv_op_forms[spv_opcode(w)] & SPV_FORM_TYPE)
         await(t, w[1]);
      break;
   }
}

/* Builds a declaration, after all that it needs. */
static void
resolve(spv_translator *t, uint32_t id)
{
   if (t->resolving)
      spv_fail(t, "id %u cannot be used in this declaration", id);

   const uint32_t *user = t->at;
   uint32_t region = t->region;
   bool exact = t->b->exact;
   t->resolving = true;
   t->region = SPV_REGION_GLOBAL;

   /* Plain numbers are the commonest, and their type is usually there already. */
   t->at = t->words + spv_peek(t, id)->word;
   if (spv_opcode(t->at) == SpvOpConstant && spv_peek(t, t->at[1])->kind == SPV_ID_TYPE)
      build_number(t, t->at);
   else
      util_vec_push(t->arena, &t->pending, id);

   while (t->pending.count) {
      uint32_t count = t->pending.count;
      const spv_id *entry = spv_peek(t, util_vec_last(&t->pending));
      if (entry->kind == SPV_ID_DECLARED) {
         t->at = t->words + entry->word;
         await_operands(t, t->at);
         if (t->pending.count != count)
            continue;
         build_declaration(t, t->at);
      }
      t->pending.count--;
   }

   t->resolving = false;
   t->at = user;
   t->region = region;
   t->b->exact = exact;
}

static const spv_id *
find_defined(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   if (entry->kind == SPV_ID_DECLARED)
      resolve(t, id);
   else if (id >= t->bound)
      spv_fail(t, "id %u is not below the header's bound of %u", id, t->bound);
   else if (entry->kind == SPV_ID_NONE)
      spv_fail(t, "id %u is used but never defined before this use", id);
   return entry;
}

spv_type *
spv_find_type(spv_translator *t, uint32_t id)
{
   const spv_id *entry = find_defined(t, id);
   if (entry->kind != SPV_ID_TYPE)
      spv_fail(t, "id %u is not a type", id);
   return entry->type;
}

const spv_id *
spv_find_operand(spv_translator *t, uint32_t id)
{
   const spv_id *entry = find_defined(t, id);
   if (entry->kind < SPV_ID_VALUE)
      spv_fail(t, "id %u is not a value", id);
   if (!spv_dominates(t, entry))
      spv_fail(t, "id %u is defined at word %u, which does not dominate this use", id, entry->word);
   return entry;
}

const spv_id *
spv_find_value(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_find_operand(t, id);
   if (entry->kind == SPV_ID_VALUE)
      return entry;
   if (entry->kind != SPV_ID_POINTER || entry->pointer->space != SPV_SPACE_GLOBAL) {
      spv_refuse(t, "id %u is a pointer, an image or a sampler, which %s cannot take as data", id,
                 spv_op_name(spv_opcode(t->at)));
   }

   nir_value *address = spv_new_scalars(t, &t->address_type);
   address[0] = spv_pointer_place(t, entry->pointer);
   spv_id *value = util_new(t->arena, spv_id, 1);
   *value = (spv_id){.kind = SPV_ID_VALUE, .type = &t->address_type, .scalars = address};
   return value;
}

void
spv_fail_shape(spv_translator *t, uint32_t id, uint32_t shape)
{
   spv_fail(t, "%s needs id %u to have %u %s component%s of %u bits",
            spv_op_name(spv_opcode(t->at)), id, shape & 0xff, base_names[shape >> 16],
            (shape & 0xff) == 1 ? "" : "s", (shape >> 8) & 0xff);
}

static void
check_numbers(spv_translator *t, uint32_t id, const spv_type *type, spv_type_kind base)
{
   if (unlikely(type->shape >> 16 != base)) {
      spv_fail(t, "%s needs id %u to be a scalar or a vector of %ss",
               spv_op_name(spv_opcode(t->at)), id, base_names[base]);
   }
   if (unlikely(type->bit_size == 64 && base == SPV_TYPE_FLOAT))
      spv_refuse(t, "%s uses 64-bit floats, which are not supported",
                 spv_op_name(spv_opcode(t->at)));
}

const spv_id *
spv_numbers(spv_translator *t, uint32_t id, spv_type_kind base)
{
   const spv_id *value = spv_value(t, id);
   check_numbers(t, id, value->type, base);
   return value;
}

spv_type *
spv_number_type(spv_translator *t, uint32_t id, spv_type_kind base)
{
   spv_type *type = spv_type_of(t, id);
   check_numbers(t, id, type, base);
   return type;
}

nir_value
spv_uint32(spv_translator *t, uint32_t id)
{
   const spv_id *value = spv_value(t, id);
   if (value->type->kind != SPV_TYPE_INT)
      spv_fail_shape(t, id, SPV_SHAPE(SPV_TYPE_INT, 32, 1));
   return value->type->bit_size == 32 ? value->scalars[0] : nir_u2u(t->b, value->scalars[0], 32);
}

uint32_t
spv_constant_uint(spv_translator *t, uint32_t id)
{
   const spv_id *value = spv_value(t, id);
   if (value->type->kind != SPV_TYPE_INT || !nir_is_const(t->b, value->scalars[0]))
      spv_fail(t, "id %u is not an integer constant", id);
   return (uint32_t)MIN2(nir_const_value(t->b, value->scalars[0]), UINT32_MAX);
}

const uint64_t *
spv_constant_table(spv_translator *t, uint32_t id, spv_type *type)
{
   spv_charge(t, type->num_scalars);
   uint64_t *table = util_new(&t->job->arena, uint64_t, type->num_scalars);
   uint64_t mask = util_mask(type->bit_size);
   uint32_t count = 0;

   spv_word_vec stack = {0};
   util_vec_push(t->arena, &stack, id);
   while (stack.count) {
      uint32_t part = util_vec_pop(&stack);
      const spv_id *entry = spv_peek(t, part);
      const uint32_t *w = t->words + entry->word;
      SpvOp op = entry->word ? spv_opcode(w) : SpvOpNop;
      if (op == SpvOpConstantComposite) {
         spv_charge(t, spv_length(w));
         for (unsigned i = spv_length(w); i-- > 3;)
            util_vec_push(t->arena, &stack, w[i]);
      } else if (op == SpvOpConstant && count < type->num_scalars) {
         table[count++] = literal_bits(w) & mask;
      } else {
         const spv_id *value = spv_value(t, part);
         if (value->type->num_scalars > type->num_scalars - count)
            spv_fail(t, "constant %u has too many parts for its variable", id);
         for (uint32_t i = 0; i < value->type->num_scalars; i++) {
            bool known = nir_is_const(t->b, value->scalars[i]);
            table[count++] = known ? nir_const_value(t->b, value->scalars[i]) & mask : 0;
         }
      }
   }
   if (count != type->num_scalars)
      spv_fail(t, "constant %u has too few parts for its variable", id);
   return table;
}

void
spv_set_shaped(spv_translator *t, const uint32_t *w, uint32_t shape, const nir_value *scalars)
{
   spv_type *type = spv_type_of(t, w[1]);
   if (type->shape != shape)
      spv_fail_shape(t, w[2], shape);
   nir_value *copy = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++)
      copy[i] = scalars[i];
   spv_set_value(t, w[2], type, copy);
}

void
spv_set_copy(spv_translator *t, uint32_t id, const spv_id *source)
{
   if (source->kind == SPV_ID_VALUE)
      spv_set_value(t, id, source->type, source->scalars);
   else
      spv_set_pointer(t, id, source->kind, spv_copy_pointer(t, source->pointer));
}

static void
join_pointer(spv_translator *t, spv_join *join, bool is_first, uint32_t id)
{
   const spv_pointer *pointer = spv_pointer_of(t, id);
   if (is_first) {
      join->first_reg = nir_add_reg(t->shader, 32);
      nir_add_reg(t->shader, 32);
   }
   if (is_first || !join->like->variable)
      join->like = pointer;

   nir_value parts[2];
   spv_split_pointer(t, pointer, join->like, parts);
   nir_store_reg(t->b, join->first_reg, parts[0]);
   nir_store_reg(t->b, (nir_reg){join->first_reg.id + 1}, parts[1]);
}

void
spv_join_store(spv_translator *t, spv_join *join, uint32_t call, uint32_t type_id, uint32_t id)
{
   spv_type *type = spv_type_of(t, type_id);
   bool is_first = join->call != call;
   join->call = call;
   if (type->kind == SPV_TYPE_POINTER) {
      join_pointer(t, join, is_first, id);
      return;
   }

   const nir_value *scalars = spv_typed(t, id, type);
   if (is_first)
      join->first_reg = spv_add_regs(t, type);
   spv_charge(t, type->num_scalars);
   for (uint32_t i = 0; i < type->num_scalars; i++)
      nir_store_reg(t->b, (nir_reg){join->first_reg.id + i}, scalars[i]);
}

void
spv_join_load(spv_translator *t, const spv_join *join, uint32_t type_id, uint32_t result)
{
   spv_type *type = spv_type_of(t, type_id);
   if (type->kind == SPV_TYPE_POINTER) {
      nir_value parts[2];
      for (uint32_t i = 0; i < 2; i++)
         parts[i] = nir_load_reg(t->b, (nir_reg){join->first_reg.id + i});
      spv_set_split_pointer(t, result, join->like, parts);
      return;
   }

   nir_value *scalars = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++)
      scalars[i] = nir_load_reg(t->b, (nir_reg){join->first_reg.id + i});
   spv_set_value(t, result, type, scalars);
}
