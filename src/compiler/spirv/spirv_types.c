/* Types: their scalars, their layouts, and a walk over what they hold. */
#include "compiler/spirv/spirv_private.h"

static uint32_t
saturate(uint64_t size)
{
   return (uint32_t)MIN2(size, SPV_UNSIZED);
}

static void
build_scalar(spv_type *type, spv_type_kind kind, unsigned bit_size)
{
   type->kind = type->base = (uint8_t)kind;
   type->bit_size = (uint8_t)bit_size;
   type->shape = SPV_SHAPE(kind, bit_size, 1);
   type->num_scalars = 1;
   type->packed_size = type->packed_alignment = (uint8_t)(spv_stored_bits(bit_size) / 8);
}

static void
build_number(spv_translator *t, spv_type *type, spv_type_kind kind, uint32_t bits)
{
   bool is_float = kind == SPV_TYPE_FLOAT;
   if (!util_is_power_of_two(bits) || bits < (is_float ? 16 : 8) || bits > 64)
      spv_refuse(t, "%s of %u bits are not supported", is_float ? "floats" : "integers", bits);
   build_scalar(type, kind, bits);
}

static void
contain(spv_translator *t, spv_type *type, const spv_type *part)
{
   if (part->depth >= SPV_MAX_TYPE_DEPTH)
      spv_refuse(t, "types are nested more than %u deep", SPV_MAX_TYPE_DEPTH);
   type->depth = MAX2(type->depth, part->depth + 1);
   type->has_array |= part->has_array;
   type->packed_alignment = MAX2(type->packed_alignment, part->packed_alignment);
}

static void
build_repeated(spv_translator *t, spv_type *type, spv_type_kind kind, spv_type *element,
               uint32_t length)
{
   contain(t, type, element);
   type->kind = (uint8_t)kind;
   type->element = element;
   type->length = length;
   type->bit_size = element->bit_size;
   if (length) {
      type->num_scalars = saturate((uint64_t)length * element->num_scalars);
      type->packed_size = saturate((uint64_t)length * element->packed_size);
      type->num_textures = saturate((uint64_t)length * element->num_textures);
   }
}

static void
build_vector(spv_translator *t, spv_type *type, const uint32_t *w)
{
   spv_type *element = spv_type_of(t, w[2]);
   if (element->kind < SPV_TYPE_BOOL || element->kind > SPV_TYPE_FLOAT)
      spv_fail(t, "a vector's components must be numbers or booleans");
   if (w[3] < 2 || w[3] > 4)
      spv_refuse(t, "a vector has %u components; Vulkan allows 2 to 4", w[3]);
   build_repeated(t, type, SPV_TYPE_VECTOR, element, w[3]);
   type->base = element->base;
   type->is_signed = element->is_signed;
   type->shape = SPV_SHAPE(type->base, type->bit_size, w[3]);
}

static void
build_matrix(spv_translator *t, spv_type *type, const uint32_t *w)
{
   spv_type *column = spv_type_of(t, w[2]);
   if (column->kind != SPV_TYPE_VECTOR || w[3] < 2 || w[3] > 4)
      spv_fail(t, "a matrix must have 2 to 4 columns that are vectors");
   build_repeated(t, type, SPV_TYPE_MATRIX, column, w[3]);
   type->base = column->base;
}

static void
build_array(spv_translator *t, spv_type *type, const uint32_t *w)
{
   uint32_t length = 0;
   if (spv_opcode(w) == SpvOpTypeArray) {
      length = spv_constant_uint(t, w[3]);
      if (length == 0 && spv_opcode(t->words + spv_peek(t, w[3])->word) == SpvOpConstant)
         spv_fail(t, "an array has length 0");
      /* Real shaders specialise away an array that they then do not touch. */
      length = MAX2(length, 1);
   }
   build_repeated(t, type, SPV_TYPE_ARRAY, spv_type_of(t, w[2]), length);
   type->has_array = true;

   spv_decorations decorations;
   spv_gather_decorations(t, spv_peek(t, w[1]), &decorations, NULL, 0);
   type->stride = decorations.array_stride;
}

static void
build_struct(spv_translator *t, spv_type *type, const uint32_t *w)
{
   type->kind = SPV_TYPE_STRUCT;
   type->length = spv_length(w) - 2;
   spv_charge(t, type->length * 4);
   type->members = util_znew(t->arena, spv_member, type->length);

   uint64_t num_scalars = 0, size = 0;
   for (uint32_t i = 0; i < type->length; i++) {
      spv_member *member = &type->members[i];
      member->type = spv_type_of(t, w[2 + i]);
      contain(t, type, member->type);
      size = util_align(size, member->type->packed_alignment);
      member->first_scalar = saturate(num_scalars);
      member->packed_offset = saturate(size);
      member->first_texture = type->num_textures;
      type->num_textures = saturate((uint64_t)type->num_textures + member->type->num_textures);
      num_scalars += member->type->num_scalars;
      size += member->type->packed_size;
      bool same_size = i == 0 || type->bit_size == member->type->bit_size;
      type->bit_size = same_size ? member->type->bit_size : 0;
   }
   type->num_scalars = saturate(num_scalars);
   type->packed_size = saturate(util_align(size, type->packed_alignment));

   spv_decorations decorations;
   spv_gather_decorations(t, spv_peek(t, w[1]), &decorations, type->members, type->length);
   type->flags = decorations.flags;
}

void
spv_build_type(spv_translator *t, const uint32_t *w)
{
   spv_type *type = util_new(t->arena, spv_type, 1);
   *type = (spv_type){.definition = w,
                      .num_scalars = SPV_UNSIZED,
                      .packed_size = SPV_UNSIZED,
                      .packed_alignment = 1};
   switch (spv_opcode(w)) {
   case SpvOpTypeVoid: break;
   case SpvOpTypeBool: build_scalar(type, SPV_TYPE_BOOL, 1); break;
   case SpvOpTypeInt:
      build_number(t, type, SPV_TYPE_INT, w[2]);
      type->is_signed = w[3];
      break;
   case SpvOpTypeFloat:
      if (spv_length(w) > 3)
         spv_refuse(t, "floats in encoding %u are not supported", w[3]);
      build_number(t, type, SPV_TYPE_FLOAT, w[2]);
      break;
   case SpvOpTypeVector: build_vector(t, type, w); break;
   case SpvOpTypeMatrix: build_matrix(t, type, w); break;
   case SpvOpTypeArray:
   case SpvOpTypeRuntimeArray: build_array(t, type, w); break;
   case SpvOpTypeStruct: build_struct(t, type, w); break;
   case SpvOpTypePointer:
      if (w[2] == SpvStorageClassPhysicalStorageBuffer)
         build_scalar(type, SPV_TYPE_ADDRESS, 64);
      else
         type->kind = SPV_TYPE_POINTER;
      break;
   case SpvOpTypeImage:
      type->kind = SPV_TYPE_IMAGE;
      type->element = spv_type_of(t, w[2]);
      break;
   case SpvOpTypeSampler: type->kind = SPV_TYPE_SAMPLER; break;
   case SpvOpTypeSampledImage:
      type->kind = SPV_TYPE_SAMPLED_IMAGE;
      type->element = spv_type_of(t, w[2]);
      if (type->element->kind != SPV_TYPE_IMAGE)
         spv_fail(t, "id %u is not an image type", w[2]);
      if (t->stage->opengl) {
         type->num_textures = 1;
         type->packed_size = 0;
      }
      break;
   default: spv_refuse_opcode(t, w);
   }

   spv_id *entry = spv_define(t, w[1], SPV_ID_TYPE);
   entry->type = type;
   type->has_constant = entry->flags & SPV_ID_HAS_CONSTANT;
}

uint32_t
spv_pointee_id(spv_translator *t, uint32_t pointer_type)
{
   const spv_id *entry = spv_peek(t, pointer_type);
   if (!entry->word || spv_opcode(t->words + entry->word) != SpvOpTypePointer)
      spv_fail(t, "id %u is not a pointer type", pointer_type);
   return t->words[entry->word + 3];
}

void
spv_begin_leaves(spv_leaf_walk *walk, spv_leaf whole, bool packed)
{
   walk->packed = packed;
   walk->depth = 1;
   walk->stack[0].whole = whole;
   walk->stack[0].next = 0;
}

static spv_leaf
part_of(const spv_leaf *whole, uint32_t index, bool packed)
{
   const spv_type *type = whole->type;
   if (type->kind == SPV_TYPE_ARRAY) {
      uint32_t stride = packed ? type->element->packed_size : type->stride;
      return (spv_leaf){type->element, whole->member, whole->offset + index * stride};
   }
   const spv_member *member = &type->members[index];
   uint32_t offset = packed ? member->packed_offset : member->decorations.offset;
   return (spv_leaf){member->type, &member->decorations, whole->offset + offset};
}

bool
spv_next_leaf(spv_translator *t, spv_leaf_walk *walk, spv_leaf *leaf)
{
   while (walk->depth) {
      spv_charge(t, 1);
      const spv_leaf *whole = &walk->stack[walk->depth - 1].whole;
      uint32_t index = walk->stack[walk->depth - 1].next++;
      if (whole->type->kind <= SPV_TYPE_MATRIX) {
         *leaf = *whole;
         walk->depth--;
         return true;
      }
      if (index == whole->type->length || whole->type->num_scalars == 0) {
         walk->depth--;
         continue;
      }
      walk->stack[walk->depth].whole = part_of(whole, index, walk->packed);
      walk->stack[walk->depth++].next = 0;
   }
   return false;
}

static NOINLINE void
list_mixed_sizes(spv_translator *t, spv_type *type, uint8_t *sizes)
{
   spv_leaf_walk walk;
   spv_begin_leaves(&walk, (spv_leaf){type}, true);
   for (spv_leaf leaf; spv_next_leaf(t, &walk, &leaf); sizes += leaf.type->num_scalars)
      memset(sizes, leaf.type->bit_size, leaf.type->num_scalars);
}

const uint8_t *
spv_scalar_sizes(spv_translator *t, spv_type *type)
{
   if (likely(type->sizes))
      return type->sizes;

   if (type->num_scalars == SPV_UNSIZED && !type->has_array) {
      spv_refuse(t, "type %u is not plain data, so it cannot be held in a variable or a value",
                 type->definition[1]);
   }
   if (type->num_scalars > SPV_MAX_SCALARS) {
      spv_refuse(t,
                 "type %u is too large for a value or a private variable; the limit is %u scalars",
                 type->definition[1], SPV_MAX_SCALARS);
   }

   spv_charge(t, type->num_scalars / 4);
   uint8_t *sizes = util_alloc(t->arena, type->num_scalars);
   if (type->bit_size)
      memset(sizes, type->bit_size, type->num_scalars);
   else
      list_mixed_sizes(t, type, sizes);
   return type->sizes = sizes;
}

void
spv_compare_types(spv_translator *t, spv_type *got, spv_type *wanted)
{
   if (got->shape != wanted->shape || got->num_scalars != wanted->num_scalars)
      spv_fail(t, "the types in %s do not agree", spv_op_name(spv_opcode(t->at)));
   if (got->shape)
      return;

   const uint8_t *got_sizes = spv_scalar_sizes(t, got);
   spv_charge(t, got->num_scalars / 4);
   if (memcmp(got_sizes, spv_scalar_sizes(t, wanted), got->num_scalars) != 0)
      spv_fail(t, "the types in %s do not agree", spv_op_name(spv_opcode(t->at)));
}
