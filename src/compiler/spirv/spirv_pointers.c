/* Pointers. They exist only in the translator, as a variable and an offset into it. */
#include "compiler/spirv/spirv_checks.h"

/* A larger constant offset is added to the dynamic part, so that the sum of several cannot wrap. */
#define MAX_CONSTANT_OFFSET (1u << 24)

const spv_pointer *
spv_find_pointer(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_find_operand(t, id);
   if (entry->kind == SPV_ID_POINTER)
      return entry->pointer;
   if (entry->kind != SPV_ID_VALUE || entry->type->kind != SPV_TYPE_ADDRESS ||
       entry->type == &t->address_type)
      spv_fail(t, "id %u is not a pointer", id);

   spv_pointer pointer = {.type = spv_type_of(t, entry->type->definition[3]),
                          .space = SPV_SPACE_GLOBAL,
                          .dynamic = entry->scalars[0],
                          .step = 1};
   return spv_copy_pointer(t, &pointer);
}

void
spv_set_pointer(spv_translator *t, uint32_t id, spv_id_kind kind, spv_pointer *pointer)
{
   spv_id *entry = spv_define(t, id, kind);
   pointer->non_uniform |= entry->flags & SPV_ID_NON_UNIFORM;
   entry->pointer = pointer;
}

nir_value
spv_pointer_place(spv_translator *t, const spv_pointer *pointer)
{
   if (nir_is_none(pointer->dynamic))
      return nir_imm_int(t->b, pointer->offset, 32);
   return pointer->offset ? nir_iadd_imm(t->b, pointer->dynamic, pointer->offset)
                          : pointer->dynamic;
}

void
spv_split_pointer(spv_translator *t, const spv_pointer *pointer, const spv_pointer *like,
                  nir_value parts[2])
{
   if (pointer->space != SPV_SPACE_NULL) {
      bool is_buffer = pointer->space == SPV_SPACE_BUFFER && !pointer->descriptor_dims;
      if (!is_buffer && pointer->space != SPV_SPACE_SHARED)
         spv_fail(t, "a variable pointer must point into a buffer or into workgroup memory");
      if (pointer->space != like->space || (is_buffer && pointer->variable != like->variable))
         spv_refuse(t, "a variable pointer that chooses between bindings is not supported");
      if (pointer->type != like->type || pointer->component_stride != like->component_stride)
         spv_fail(t, "a variable pointer chooses between different types");
   }
   bool has_index = !nir_is_none(pointer->descriptor_index);
   parts[0] = has_index ? pointer->descriptor_index : nir_imm_int(t->b, 0, 32);
   parts[1] = spv_pointer_place(t, pointer);
}

void
spv_set_split_pointer(spv_translator *t, uint32_t id, const spv_pointer *like,
                      const nir_value parts[2])
{
   spv_pointer *pointer = spv_copy_pointer(t, like);
   if (!nir_is_none(like->descriptor_index)) {
      pointer->descriptor_index = parts[0];
      pointer->non_uniform = true;
   }
   pointer->dynamic = parts[1];
   pointer->offset = 0;
   pointer->step = 1;
   if (unlikely(t->checks))
      spv_forget_indices(t, pointer);
   /* Another edge may bring a pointer to another member. */
   pointer->flags = (pointer->flags & ~(uint32_t)SPV_NON_WRITABLE) | SPV_COHERENT;
   spv_set_pointer(t, id, SPV_ID_POINTER, pointer);
}

uint32_t
spv_matrix_stride(spv_translator *t, const spv_leaf *matrix, bool packed, bool *row_major)
{
   *row_major = !packed && matrix->member && (matrix->member->flags & SPV_ROW_MAJOR);
   if (packed)
      return matrix->type->element->packed_size;
   if (!matrix->member || !matrix->member->matrix_stride)
      spv_fail(t, "a matrix in a buffer has no MatrixStride");
   return matrix->member->matrix_stride;
}

static void
add_dynamic(nir_builder *b, spv_pointer *p, nir_value index, uint32_t stride)
{
   nir_value scaled = stride == 1 ? index : nir_imul_imm(b, index, stride);
   p->dynamic = nir_is_none(p->dynamic) ? scaled : nir_iadd(b, p->dynamic, scaled);
   p->step |= stride;
}

static void
add_constant_bytes(nir_builder *b, spv_pointer *p, uint64_t bytes)
{
   if (bytes < MAX_CONSTANT_OFFSET - MIN2(p->offset, MAX_CONSTANT_OFFSET)) {
      p->offset += (uint32_t)bytes;
      return;
   }
   nir_value far = nir_imm_int(b, bytes, p->space == SPV_SPACE_GLOBAL ? 64 : 32);
   p->dynamic = nir_is_none(p->dynamic) ? far : nir_iadd(b, p->dynamic, far);
   p->step |= (uint32_t)bytes;
}

static void
add_bytes(nir_builder *b, spv_pointer *p, nir_value index, uint32_t stride)
{
   if (nir_is_const(b, index)) {
      int64_t count = util_sign_extend(nir_const_value(b, index), nir_bit_size(b, index));
      add_constant_bytes(b, p, (uint64_t)count * stride);
   } else {
      add_dynamic(b, p, nir_resize_int(b, index, p->space == SPV_SPACE_GLOBAL ? 64 : 32, true),
                  stride);
   }
}

static void
index_bytes(spv_translator *t, spv_pointer *p, nir_value index)
{
   spv_type *type = p->type;
   uint32_t stride = type->element->packed_size;
   if (type->kind == SPV_TYPE_ARRAY && !p->packed) {
      stride = type->stride;
      if (!stride)
         spv_fail(t, "array type %u is in a buffer but has no ArrayStride", type->definition[1]);
   } else if (type->kind == SPV_TYPE_MATRIX) {
      bool row_major;
      stride = spv_matrix_stride(t, &(spv_leaf){type, p->member}, p->packed, &row_major);
      if (row_major) {
         p->component_stride = stride;
         stride = type->element->element->packed_size;
      }
   } else if (p->component_stride) {
      stride = p->component_stride;
      p->component_stride = 0;
   }
   /* Nothing else bounds a read of OpenGL's uniforms from the root table. */
   if (p->space == SPV_SPACE_PUSH && p->packed)
      index = nir_umin(t->b, nir_resize_int(t->b, index, 32, true),
                       nir_imm_int(t->b, type->length - 1, 32));
   add_bytes(t->b, p, index, stride);
}

static void
index_scalars(nir_builder *b, spv_pointer *p, nir_value index)
{
   uint32_t stride = p->type->element->num_scalars, length = p->type->length;
   if (nir_is_const(b, index)) {
      /* An index out of bounds is undefined only if it runs, so it is no reason to refuse. */
      p->offset += (uint32_t)MIN2(nir_const_value(b, index), length - 1) * stride;
      return;
   }

   index = nir_resize_int(b, index, 32, true);
   if (p->space != SPV_SPACE_REGS && p->space != SPV_SPACE_INPUT) {
      add_dynamic(b, p, index, stride);
   } else if (nir_is_none(p->dynamic)) {
      p->dynamic = index;
      p->step = stride;
      p->num_steps = length;
   } else {
      p->num_steps = (p->num_steps - 1) * p->step + (length - 1) * stride + 1;
      p->dynamic = nir_imul_imm(b, p->dynamic, p->step);
      add_dynamic(b, p, index, stride);
      p->step = 1;
   }
}

static void
index_descriptors(nir_builder *b, spv_pointer *p, nir_value index)
{
   index = nir_resize_int(b, index, 32, true);
   if (!nir_is_none(p->descriptor_index))
      index = nir_iadd(b, nir_imul_imm(b, p->descriptor_index, p->type->length), index);
   p->descriptor_index = index;
   p->descriptor_dims--;
}

static void
index_member(spv_translator *t, spv_pointer *p, nir_value index)
{
   if (!nir_is_const(t->b, index) || nir_const_value(t->b, index) >= p->type->length)
      spv_fail(t, "an index into a structure must be a constant below %u", p->type->length);

   const spv_member *member = &p->type->members[nir_const_value(t->b, index)];
   if (p->space < SPV_SPACE_BUFFER)
      p->offset += member->first_scalar;
   else if (p->packed)
      add_constant_bytes(t->b, p, member->packed_offset);
   else if (member->decorations.flags & SPV_HAS_OFFSET)
      add_constant_bytes(t->b, p, member->decorations.offset);
   else
      spv_fail(t, "structure %u is in a buffer but lacks an Offset", p->type->definition[1]);

   p->member = &member->decorations;
   p->flags |= member->decorations.flags;
   p->type = member->type;
}

static nir_value
index_operand(spv_translator *t, spv_pointer *p, uint32_t id)
{
   const spv_id *index = spv_value(t, id);
   if (unlikely(index->type->kind != SPV_TYPE_INT))
      spv_fail(t, "index %u is not an integer", id);
   p->non_uniform |= p->descriptor_dims && (index->flags & SPV_ID_NON_UNIFORM);
   return index->scalars[0];
}

/* The stride of the array that OpPtrAccessChain and OpPtrDiff take a pointer to be in. */
static uint32_t
pointer_stride(spv_translator *t, const spv_pointer *p, uint32_t id)
{
   if (p->space < SPV_SPACE_BUFFER || p->space > SPV_SPACE_SHARED || p->descriptor_dims)
      spv_fail(t, "pointer %u does not allow arithmetic", id);
   if (p->packed)
      return MAX2(p->type->packed_size, 1);

   spv_decorations decorations;
   uint32_t type = t->words[spv_peek(t, id)->word + 1];
   spv_gather_decorations(t, spv_peek(t, type), &decorations, NULL, 0);
   if (!decorations.array_stride)
      spv_fail(t, "pointer type %u has no ArrayStride", type);
   return decorations.array_stride;
}

static void
step_over_elements(spv_translator *t, spv_pointer *p, const uint32_t *w)
{
   nir_value element = index_operand(t, p, w[4]);
   if (nir_is_const(t->b, element) && nir_const_value(t->b, element) == 0)
      return;

   /* The element may be negative, and the dynamic part alone must not wrap. */
   uint32_t stride = pointer_stride(t, p, w[3]);
   p->dynamic = spv_pointer_place(t, p);
   p->step |= p->offset;
   p->offset = 0;
   if (unlikely(t->checks))
      spv_forget_indices(t, p);
   add_bytes(t->b, p, element, stride);
}

void
spv_translate_access_chain(spv_translator *t, const uint32_t *w)
{
   spv_pointer *p = spv_copy_pointer(t, spv_pointer_of(t, w[3]));
   unsigned first = 4;
   if (spv_opcode(w) == SpvOpPtrAccessChain || spv_opcode(w) == SpvOpInBoundsPtrAccessChain) {
      step_over_elements(t, p, w);
      first++;
   }

   for (unsigned i = first; i < spv_length(w); i++) {
      nir_value index = index_operand(t, p, w[i]);
      if (unlikely(t->checks))
         index = spv_check_step(t, p, index);
      if (unlikely(p->type->num_textures))
         spv_index_textures(t, p, index);
      if (p->type->kind == SPV_TYPE_STRUCT) {
         index_member(t, p, index);
         continue;
      }
      if (p->type->kind < SPV_TYPE_VECTOR || p->type->kind > SPV_TYPE_ARRAY)
         spv_fail(t, "the access chain has more indices than its type has levels");

      if (p->descriptor_dims)
         index_descriptors(t->b, p, index);
      else if (p->space < SPV_SPACE_BUFFER)
         index_scalars(t->b, p, index);
      else
         index_bytes(t, p, index);
      p->type = p->type->element;
   }
   if (unlikely(p->type->num_textures))
      spv_point_at_texture(t, p);
   spv_set_pointer(t, w[2], SPV_ID_POINTER, p);
}

void
spv_translate_array_length(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   const spv_pointer *p = spv_pointer_of(t, w[3]);
   if (p->space != SPV_SPACE_BUFFER || p->type->kind != SPV_TYPE_STRUCT ||
       w[4] >= p->type->length || !p->type->members[w[4]].type->stride)
      spv_fail(t, "OpArrayLength needs a buffer's runtime array");

   const spv_member *array = &p->type->members[w[4]];
   nir_value size = nir_buffer_size(b, spv_resource(t, p, false));
   if (array->decorations.offset)
      size = nir_usub_sat(b, size, nir_imm_int(b, array->decorations.offset, 32));
   nir_value length = nir_udiv(b, size, nir_imm_int(b, array->type->stride, 32));
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_INT, 32, 1), &length);
}

void
spv_translate_pointer_comparison(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   const spv_pointer *x = spv_pointer_of(t, w[3]);
   const spv_pointer *y = spv_pointer_of(t, w[4]);
   const spv_pointer *like = x->variable ? x : y;
   nir_value x_parts[2], y_parts[2];
   spv_split_pointer(t, x, like, x_parts);
   spv_split_pointer(t, y, like, y_parts);

   if (spv_opcode(w) == SpvOpPtrDiff) {
      unsigned bit_size = spv_number_type(t, w[1], SPV_TYPE_INT)->bit_size;
      nir_value bytes = nir_isub(b, x_parts[1], y_parts[1]);
      nir_value count = nir_idiv(b, bytes, nir_imm_int(b, pointer_stride(t, x, w[3]), 32));
      count = nir_resize_int(b, count, bit_size, true);
      spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_INT, bit_size, 1), &count);
      return;
   }

   nir_value same_buffer = nir_ieq(b, x_parts[0], y_parts[0]);
   nir_value result = nir_iand(b, same_buffer, nir_ieq(b, x_parts[1], y_parts[1]));
   if (spv_opcode(w) == SpvOpPtrNotEqual)
      result = nir_inot(b, result);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_BOOL, 1, 1), &result);
}
