/* Instructions that only rearrange scalars. A composite is the flat list of its scalars. */
#include "compiler/spirv/spirv_checks.h"

static void
construct(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   if (type->kind < SPV_TYPE_VECTOR || type->kind > SPV_TYPE_STRUCT)
      spv_fail(t, "type %u is not a composite", w[1]);
   if (type->kind != SPV_TYPE_VECTOR && spv_length(w) - 3 != type->length)
      spv_fail(t, "type %u has %u parts, not %u", w[1], type->length, spv_length(w) - 3);

   nir_value *dst = spv_new_scalars(t, type);
   uint32_t count = 0;
   for (unsigned i = 3; i < spv_length(w); i++) {
      const spv_id *part = spv_value(t, w[i]);
      uint32_t size = part->type->num_scalars;
      if (type->kind == SPV_TYPE_STRUCT)
         spv_check_type(t, part->type, type->members[i - 3].type);
      else if (type->kind != SPV_TYPE_VECTOR)
         spv_check_type(t, part->type, type->element);
      else if (part->type->shape >> 8 != type->shape >> 8 || size > type->length - count)
         spv_fail(t, "id %u does not fit into the vector", w[i]);

      for (uint32_t k = 0; k < size; k++)
         dst[count++] = part->scalars[k];
   }
   if (count != type->num_scalars)
      spv_fail(t, "the vector has %u components, not %u", type->num_scalars, count);
   spv_set_value(t, w[2], type, dst);
}

/* Follows the literal indices from word `first` on. Returns the part's first scalar. */
static uint32_t
find_part(spv_translator *t, const uint32_t *w, unsigned first, spv_type **type)
{
   uint32_t scalar = 0;
   for (unsigned i = first; i < spv_length(w); i++) {
      const spv_type *whole = *type;
      if (w[i] >= whole->length)
         spv_fail(t, "index %u is outside a composite of %u parts", w[i], whole->length);
      if (whole->kind == SPV_TYPE_STRUCT) {
         scalar += whole->members[w[i]].first_scalar;
         *type = whole->members[w[i]].type;
      } else {
         scalar += w[i] * whole->element->num_scalars;
         *type = whole->element;
      }
   }
   return scalar;
}

static void
extract(spv_translator *t, const uint32_t *w)
{
   const spv_id *whole = spv_value(t, w[3]);
   spv_type *part = whole->type, *type = spv_type_of(t, w[1]);
   uint32_t first = find_part(t, w, 4, &part);
   spv_check_type(t, part, type);
   spv_set_value(t, w[2], type, whole->scalars + first);
}

static void
insert(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]), *part = type;
   const nir_value *whole = spv_typed(t, w[4], type);
   uint32_t first = find_part(t, w, 5, &part);
   nir_value *dst = spv_new_scalars(t, type);
   memcpy(dst, whole, type->num_scalars * sizeof(*dst));
   memcpy(dst + first, spv_typed(t, w[3], part), part->num_scalars * sizeof(*dst));
   spv_set_value(t, w[2], type, dst);
}

static const spv_id *
vector_operand(spv_translator *t, uint32_t id, const spv_type *like)
{
   const spv_id *value = spv_value(t, id);
   if (value->type->kind != SPV_TYPE_VECTOR || value->type->shape >> 8 != like->shape >> 8)
      spv_fail(t, "id %u is not a vector of the result's components", id);
   return value;
}

static void
shuffle(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   const spv_id *x = vector_operand(t, w[3], type);
   const spv_id *y = vector_operand(t, w[4], type);
   if (spv_length(w) - 5 != type->num_scalars)
      spv_fail(t, "the vector has %u components, not %u", type->num_scalars, spv_length(w) - 5);

   nir_value *dst = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++) {
      uint32_t index = w[5 + i];
      if (index < x->type->length)
         dst[i] = x->scalars[index];
      else if (index - x->type->length < y->type->length)
         dst[i] = y->scalars[index - x->type->length];
      else if (index == UINT32_MAX)
         dst[i] = nir_undef(t->b, type->bit_size);
      else
         spv_fail(t, "component %u is outside both vectors", index);
   }
   spv_set_value(t, w[2], type, dst);
}

static void
extract_dynamic(spv_translator *t, const uint32_t *w)
{
   const spv_id *vector = vector_operand(t, w[3], spv_type_of(t, w[1]));
   nir_value index = spv_uint32(t, w[4]);
   if (unlikely(t->checks))
      index = spv_check_component(t, index, vector->type->length);
   nir_value chosen = vector->scalars[0];
   for (uint32_t i = 1; i < vector->type->length; i++)
      chosen = nir_select(t->b, nir_ieq_imm(t->b, index, i), vector->scalars[i], chosen);
   spv_set_shaped(t, w, vector->type->element->shape, &chosen);
}

static void
insert_dynamic(spv_translator *t, const uint32_t *w)
{
   const spv_id *vector = vector_operand(t, w[3], spv_type_of(t, w[1]));
   nir_value component = spv_typed(t, w[4], vector->type->element)[0];
   nir_value index = spv_uint32(t, w[5]);
   if (unlikely(t->checks))
      index = spv_check_component(t, index, vector->type->length);
   nir_value dst[4];
   for (uint32_t i = 0; i < vector->type->length; i++)
      dst[i] = nir_select(t->b, nir_ieq_imm(t->b, index, i), component, vector->scalars[i]);
   spv_set_shaped(t, w, vector->type->shape, dst);
}

static void
transpose(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   const spv_id *src = spv_value(t, w[3]);
   if (type->kind != SPV_TYPE_MATRIX || src->type->kind != SPV_TYPE_MATRIX ||
       type->length != src->type->element->length || type->element->length != src->type->length ||
       type->bit_size != src->type->bit_size)
      spv_fail(t, "the result of OpTranspose is not the transposed type");

   uint32_t columns = type->length, rows = type->element->length;
   nir_value *dst = spv_new_scalars(t, type);
   for (uint32_t column = 0; column < columns; column++) {
      for (uint32_t row = 0; row < rows; row++)
         dst[column * rows + row] = src->scalars[row * columns + column];
   }
   spv_set_value(t, w[2], type, dst);
}

static void
select_pointer(spv_translator *t, const uint32_t *w)
{
   nir_value condition = spv_condition(t, w[3]);
   const spv_pointer *x = spv_pointer_of(t, w[4]);
   const spv_pointer *y = spv_pointer_of(t, w[5]);
   const spv_pointer *like = x->variable ? x : y;
   nir_value x_parts[2], y_parts[2];
   spv_split_pointer(t, x, like, x_parts);
   spv_split_pointer(t, y, like, y_parts);
   for (unsigned i = 0; i < 2; i++)
      x_parts[i] = nir_select(t->b, condition, x_parts[i], y_parts[i]);
   spv_set_split_pointer(t, w[2], like, x_parts);
}

static void
select_value(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   if (type->kind == SPV_TYPE_POINTER) {
      select_pointer(t, w);
      return;
   }

   const spv_id *condition = spv_numbers(t, w[3], SPV_TYPE_BOOL);
   const nir_value *x = spv_typed(t, w[4], type);
   const nir_value *y = spv_typed(t, w[5], type);
   bool is_scalar = condition->type->num_scalars == 1;
   if (!is_scalar && condition->type->num_scalars != type->num_scalars)
      spv_fail(t, "the condition of OpSelect has the wrong number of components");

   nir_value *dst = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++)
      dst[i] = nir_select(t->b, condition->scalars[is_scalar ? 0 : i], x[i], y[i]);
   spv_set_value(t, w[2], type, dst);
}

static void
copy_logical(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   spv_set_value(t, w[2], type, spv_typed(t, w[3], type));
}

bool
spv_translate_composite(spv_translator *t, const uint32_t *w)
{
   switch (spv_opcode(w)) {
   case SpvOpCompositeConstruct:
   case SpvOpConstantComposite:
   case SpvOpSpecConstantComposite: construct(t, w); return true;
   case SpvOpCompositeExtract: extract(t, w); return true;
   case SpvOpCompositeInsert: insert(t, w); return true;
   case SpvOpVectorShuffle: shuffle(t, w); return true;
   case SpvOpVectorExtractDynamic: extract_dynamic(t, w); return true;
   case SpvOpVectorInsertDynamic: insert_dynamic(t, w); return true;
   case SpvOpTranspose: transpose(t, w); return true;
   case SpvOpSelect: select_value(t, w); return true;
   case SpvOpCopyLogical: copy_logical(t, w); return true;
   case SpvOpCopyObject:
   case SpvOpExpectKHR: spv_set_copy(t, w[2], spv_operand(t, w[3])); return true;
   default: return false;
   }
}
