/* Loads and stores. In memory, each vector or column becomes one access. */
#include "compiler/spirv/spirv_checks.h"

#define MAX_ALIGNMENT 16

/* A load or a store in progress. */
typedef struct transfer {
   const spv_pointer *pointer;
   spv_access access;
   nir_instr instr;
   nir_value srcs[2 + 4];
   unsigned num_address_srcs;
   uint32_t step, base_offset; /* `base_offset` lies on a multiple of the lowest bit of `step` */
   const nir_value *src;       /* NULL for a load */
   nir_value *dst;
} transfer;

unsigned
spv_access_flags(const spv_pointer *pointer, uint32_t more_decorations)
{
   uint32_t decorations = pointer->flags | more_decorations;
   if (pointer->space == SPV_SPACE_PUSH)
      return 0;
   if (pointer->space == SPV_SPACE_SHARED)
      return decorations & SPV_VOLATILE ? NIR_FLAG_VOLATILE : 0;
   if (pointer->variable && pointer->variable->resource.type == SHADER_DESCRIPTOR_UNIFORM_BUFFER)
      return NIR_FLAG_READ_ONLY;
   if (decorations & SPV_VOLATILE)
      return NIR_FLAG_VOLATILE | NIR_FLAG_COHERENT;
   if (decorations & SPV_COHERENT)
      return NIR_FLAG_COHERENT;

   /* Variables not declared Aliased may be taken not to overlap. Addresses promise nothing. */
   bool is_constant = (decorations & (SPV_NON_WRITABLE | SPV_ALIASED)) == SPV_NON_WRITABLE;
   return is_constant && pointer->variable ? NIR_FLAG_READ_ONLY : 0;
}

unsigned
spv_address_sources(spv_translator *t, const spv_pointer *pointer, nir_value *srcs)
{
   unsigned count = 0;
   if (pointer->space == SPV_SPACE_BUFFER)
      srcs[count++] = spv_resource(t, pointer, false);
   srcs[count++] = nir_is_none(pointer->dynamic) ? nir_imm_int(t->b, 0, 32) : pointer->dynamic;
   return count;
}

static NOINLINE nir_value
check_run(spv_translator *t, const transfer *x, unsigned stored_bits, unsigned count)
{
   unsigned flags = x->src ? CHECK_WRITES | CHECK_REPLACES : CHECK_READS;
   spv_run run = {x->pointer, x->instr.imm,      count, stored_bits, flags,
                  x->access,  1u << x->instr.aux};
   return spv_check_run(t, &run, x->src ? x->srcs + x->num_address_srcs : NULL);
}

/* Moves `count` scalars that are neighbours in memory and `spacing` apart in the value. */
static void
transfer_run(spv_translator *t, transfer *x, unsigned bit_size, uint32_t offset, unsigned count,
             uint32_t first, unsigned spacing)
{
   nir_builder *b = t->b;
   unsigned stored_bits = spv_stored_bits(bit_size), bytes = stored_bits / 8;
   if (unlikely(offset & (bytes - 1)))
      spv_fail(t, "a %u-bit value lies at offset %u, which is not aligned", stored_bits, offset);

   unsigned alignment =
      (unsigned)__builtin_ctz(x->step | (offset - x->base_offset) | MAX_ALIGNMENT);
   x->instr.aux = (uint8_t)MAX2(alignment, util_log2(bytes));
   x->instr.imm = offset;

   if (x->src) {
      for (unsigned i = 0; i < count; i++) {
         nir_value value = x->src[first + i * spacing];
         x->srcs[x->num_address_srcs + i] = bit_size == 1 ? nir_b2i(b, value, 32) : value;
      }
      x->instr.num_srcs = (uint16_t)(x->num_address_srcs + count);
      if (unlikely(t->checks))
         check_run(t, x, stored_bits, count);
      nir_emit(b, &x->instr, x->srcs);
      return;
   }

   if (x->instr.op == NIR_OP_LOAD_ROOT && offset > SHADER_MAX_PUSH_CONSTANT_BYTES - count * bytes)
      spv_refuse(t, "a push constant lies beyond the %u bytes supported",
                 SHADER_MAX_PUSH_CONSTANT_BYTES);
   x->instr.bit_size = (uint8_t)stored_bits;
   x->instr.num_results = (uint8_t)count;
   nir_value loaded = nir_emit(b, &x->instr, x->srcs);
   nir_value undefined = unlikely(t->checks) ? check_run(t, x, stored_bits, count) : NIR_NONE;
   for (unsigned i = 0; i < count; i++) {
      nir_value value = nir_nth(loaded, i);
      if (unlikely(!nir_is_none(undefined)))
         value = spv_mark_loaded(t, x->pointer, value, undefined, i, count);
      x->dst[first + i * spacing] = bit_size == 1 ? nir_ine_imm(b, value, 0) : value;
   }
}

static void
transfer_leaf(spv_translator *t, transfer *x, const spv_leaf *leaf, uint32_t first)
{
   const spv_type *type = leaf->type;
   if (type->kind != SPV_TYPE_MATRIX) {
      transfer_run(t, x, type->bit_size, leaf->offset, type->num_scalars, first, 1);
      return;
   }

   bool row_major;
   uint32_t stride = spv_matrix_stride(t, leaf, x->pointer->packed, &row_major);
   uint32_t columns = type->length, rows = type->element->length;
   for (uint32_t i = 0; i < (row_major ? rows : columns); i++) {
      uint32_t offset = leaf->offset + i * stride;
      if (row_major)
         transfer_run(t, x, type->bit_size, offset, columns, first + i, rows);
      else
         transfer_run(t, x, type->bit_size, offset, rows, first + i * rows, 1);
   }
}

static NOINLINE void
transfer_aggregate(spv_translator *t, transfer *x, spv_leaf whole)
{
   spv_leaf_walk walk;
   spv_begin_leaves(&walk, whole, x->pointer->packed);
   uint32_t first = 0;
   for (spv_leaf leaf; spv_next_leaf(t, &walk, &leaf); first += leaf.type->num_scalars)
      transfer_leaf(t, x, &leaf, first);
}

static void
transfer_memory(spv_translator *t, const spv_pointer *p, spv_access access, const nir_value *src,
                nir_value *dst)
{
   static const uint16_t ops[][2] = {
      [SPV_SPACE_BUFFER] = {NIR_OP_LOAD_BUFFER, NIR_OP_STORE_BUFFER},
      [SPV_SPACE_GLOBAL] = {NIR_OP_LOAD_GLOBAL, NIR_OP_STORE_GLOBAL},
      [SPV_SPACE_SHARED] = {NIR_OP_LOAD_SHARED, NIR_OP_STORE_SHARED},
      [SPV_SPACE_PUSH] = {NIR_OP_LOAD_ROOT},
   };
   transfer x;
   x.pointer = p;
   x.access = access;
   x.src = src;
   x.dst = dst;
   x.num_address_srcs = spv_address_sources(t, p, x.srcs);
   x.instr = (nir_instr){.op = ops[p->space][src != NULL],
                         .flags = (uint8_t)spv_access_flags(p, access.flags),
                         .num_srcs = (uint16_t)x.num_address_srcs};
   if (src)
      x.instr.flags &= (uint8_t)~NIR_FLAG_READ_ONLY;
   if (p->space == SPV_SPACE_BUFFER)
      x.instr.flags |= nir_def(t->b, x.srcs[0])->flags & NIR_FLAG_NON_UNIFORM;

   /* Of an address, only the instruction knows the alignment. */
   bool is_told = p->space == SPV_SPACE_GLOBAL && access.alignment;
   x.step = is_told ? access.alignment : p->step;
   x.base_offset = is_told ? p->offset : 0;

   spv_leaf whole = {p->type, p->member, p->offset};
   if (p->component_stride) {
      for (uint32_t i = 0; i < p->type->num_scalars; i++)
         transfer_run(t, &x, p->type->bit_size, p->offset + i * p->component_stride, 1, i, 1);
   } else if (p->type->kind <= SPV_TYPE_MATRIX) {
      transfer_leaf(t, &x, &whole, 0);
   } else {
      transfer_aggregate(t, &x, whole);
   }
}

static nir_value
array_index(nir_builder *b, const spv_pointer *p, uint32_t scalar)
{
   nir_value constant = nir_imm_int(b, p->offset + scalar, 32);
   if (nir_is_none(p->dynamic))
      return constant;
   return p->offset + scalar ? nir_iadd_no_wrap(b, p->dynamic, constant) : p->dynamic;
}

static void
load_array(spv_translator *t, const spv_pointer *p, nir_value *dst)
{
   if (p->variable->table)
      spv_prepare_table(t, p->variable);

   const uint8_t *sizes = spv_scalar_sizes(t, p->type);
   for (uint32_t i = 0; i < p->type->num_scalars; i++) {
      dst[i] = nir_load_var(t->b, *spv_array_for(p->variable, sizes[i]), array_index(t->b, p, i));
      if (sizes[i] == 1)
         dst[i] = nir_ine_imm(t->b, dst[i], 0);
   }
}

static void
store_array(spv_translator *t, const spv_pointer *p, const nir_value *src)
{
   const uint8_t *sizes = spv_scalar_sizes(t, p->type);
   for (uint32_t i = 0; i < p->type->num_scalars; i++) {
      nir_value value = sizes[i] == 1 ? nir_b2i(t->b, src[i], 32) : src[i];
      nir_store_var(t->b, *spv_array_for(p->variable, sizes[i]), array_index(t->b, p, i), value);
   }
}

/* Whether a dynamic index may land here. Steps of one scalar pass over those of other sizes. */
static bool
can_land(spv_translator *t, const spv_pointer *p, uint32_t scalar, uint32_t step)
{
   const uint8_t *sizes = spv_scalar_sizes(t, p->variable->type);
   spv_charge(t, 1);
   return sizes[scalar + step * p->step] == sizes[scalar];
}

static nir_value
load_scalar(spv_translator *t, const spv_pointer *p, uint32_t scalar, nir_op at,
            const nir_value *position)
{
   if (p->space == SPV_SPACE_INPUT)
      return spv_load_input(t, &p->variable->slots[scalar], at, position);
   return nir_load_reg(t->b, (nir_reg){p->variable->first_reg.id + scalar});
}

/* A dynamic index selects among all that it may name. */
void
spv_load_scalars(spv_translator *t, const spv_pointer *p, nir_op at, const nir_value *position,
                 nir_value *dst)
{
   for (uint32_t i = 0; i < p->type->num_scalars; i++) {
      dst[i] = load_scalar(t, p, p->offset + i, at, position);
      for (uint32_t step = 1; step < p->num_steps; step++) {
         if (!can_land(t, p, p->offset + i, step))
            continue;
         nir_value other = load_scalar(t, p, p->offset + i + step * p->step, at, position);
         dst[i] = nir_select(t->b, nir_ieq_imm(t->b, p->dynamic, step), other, dst[i]);
      }
   }
}

static void
store_scalar(spv_translator *t, const spv_variable *variable, uint32_t scalar, nir_value value)
{
   nir_store_reg(t->b, (nir_reg){variable->first_reg.id + scalar}, value);
   if (variable->slots)
      variable->slots[scalar].written = true;
}

static void
store_regs(spv_translator *t, const spv_pointer *p, const nir_value *src)
{
   for (uint32_t i = 0; i < p->type->num_scalars; i++) {
      if (nir_is_none(p->dynamic))
         store_scalar(t, p->variable, p->offset + i, src[i]);
      for (uint32_t step = 0; step < p->num_steps; step++) {
         if (!can_land(t, p, p->offset + i, step))
            continue;
         uint32_t scalar = p->offset + i + step * p->step;
         nir_value old = load_scalar(t, p, scalar, NIR_OP_NOP, NULL);
         nir_value is_chosen = nir_ieq_imm(t->b, p->dynamic, step);
         store_scalar(t, p->variable, scalar, nir_select(t->b, is_chosen, src[i], old));
      }
   }
}

void
spv_load_unchecked(spv_translator *t, const spv_pointer *p, spv_access access, nir_value *dst)
{
   switch (p->space) {
   case SPV_SPACE_REGS:
   case SPV_SPACE_INPUT: spv_load_scalars(t, p, NIR_OP_NOP, NULL, dst); break;
   case SPV_SPACE_ARRAY:
   case SPV_SPACE_TABLE: load_array(t, p, dst); break;
   case SPV_SPACE_BUFFER:
   case SPV_SPACE_GLOBAL:
   case SPV_SPACE_SHARED:
   case SPV_SPACE_PUSH: transfer_memory(t, p, access, NULL, dst); break;
   default: spv_fail(t, "%s cannot read through this pointer", spv_op_name(spv_opcode(t->at)));
   }
}

void
spv_store_unchecked(spv_translator *t, const spv_pointer *p, spv_access access,
                    const nir_value *src)
{
   spv_charge(t, p->type->num_scalars);
   switch (p->space) {
   case SPV_SPACE_REGS: store_regs(t, p, src); return;
   case SPV_SPACE_ARRAY: store_array(t, p, src); return;
   case SPV_SPACE_BUFFER:
      if (p->variable->resource.type == SHADER_DESCRIPTOR_UNIFORM_BUFFER)
         break;
      FALLTHROUGH;
   case SPV_SPACE_GLOBAL:
   case SPV_SPACE_SHARED: transfer_memory(t, p, access, src, NULL); return;
   default: break;
   }
   spv_fail(t, "%s writes to something that is read-only", spv_op_name(spv_opcode(t->at)));
}

void
spv_load(spv_translator *t, const spv_pointer *p, spv_access access, nir_value *dst)
{
   if (unlikely(t->checks))
      spv_checked_load(t, p, access, dst);
   else
      spv_load_unchecked(t, p, access, dst);
}

void
spv_store(spv_translator *t, const spv_pointer *p, spv_access access, const nir_value *src)
{
   if (unlikely(t->checks))
      spv_checked_store(t, p, access, src);
   else
      spv_store_unchecked(t, p, access, src);
}

/* Reads the memory operands at word *index, if there are any, and steps over them. */
static spv_access
read_access(spv_translator *t, const uint32_t *w, unsigned *index)
{
   spv_access access = {0};
   if (*index >= spv_length(w))
      return access;

   uint32_t mask = w[(*index)++];
   if (mask & SpvMemoryAccessVolatileMask)
      access.flags |= SPV_VOLATILE;
   if (mask & SpvMemoryAccessAlignedMask)
      access.alignment = spv_word(t, w, (*index)++);
   if (mask & SpvMemoryAccessNonPrivatePointerMask)
      access.flags |= SPV_COHERENT;
   *index += (mask & SpvMemoryAccessMakePointerAvailableMask) != 0;
   *index += (mask & SpvMemoryAccessMakePointerVisibleMask) != 0;
   return access;
}

void
spv_translate_load(spv_translator *t, const uint32_t *w)
{
   const spv_pointer *p = spv_pointer_of(t, w[3]);
   if (p->space == SPV_SPACE_DESCRIPTOR) {
      spv_set_pointer(t, w[2], SPV_ID_HANDLE, spv_copy_pointer(t, p));
      return;
   }

   spv_type *type = spv_type_of(t, w[1]);
   spv_check_type(t, p->type, type);
   nir_value *dst = spv_new_scalars(t, type);
   spv_load(t, p, read_access(t, w, &(unsigned){4}), dst);
   if (unlikely(t->debug) && p->space == SPV_SPACE_INPUT)
      spv_name_values(t, w[3], dst, type->num_scalars);
   spv_set_value(t, w[2], type, dst);
}

void
spv_translate_store(spv_translator *t, const uint32_t *w)
{
   const spv_pointer *p = spv_pointer_of(t, w[1]);
   if (p->space == SPV_SPACE_TABLE)
      return;
   const nir_value *src = spv_typed(t, w[2], p->type);
   spv_store(t, p, read_access(t, w, &(unsigned){3}), src);
   if (unlikely(t->debug) && (p->space == SPV_SPACE_REGS || p->space == SPV_SPACE_ARRAY))
      spv_name_values(t, w[1], src, p->type->num_scalars);
}

void
spv_translate_copy_memory(spv_translator *t, const uint32_t *w)
{
   const spv_pointer *to = spv_pointer_of(t, w[1]);
   const spv_pointer *from = spv_pointer_of(t, w[2]);
   spv_check_type(t, from->type, to->type);

   unsigned index = 3;
   spv_access to_access = read_access(t, w, &index);
   spv_access from_access = index < spv_length(w) ? read_access(t, w, &index) : to_access;
   nir_value *scalars = spv_new_scalars(t, from->type);
   spv_load(t, from, from_access, scalars);
   spv_store(t, to, to_access, scalars);
}
