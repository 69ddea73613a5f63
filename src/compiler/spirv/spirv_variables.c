/* Variables: where each storage class lives in NIR, and initial values. */
#include "compiler/spirv/spirv_checks.h"

#define MAX_SHARED_ALIGNMENT 16
#define MAX_CHECKED_TABLE 64
/* In `constant`: the variable is written to in some other way. */
#define NOT_CONSTANT UINT32_MAX

/* A private array, and the one constant that is stored to it, or 0. */
struct spv_variable_use {
   uint32_t variable, constant;
};

nir_reg
spv_add_regs(spv_translator *t, spv_type *type)
{
   const uint8_t *sizes = spv_scalar_sizes(t, type);
   nir_reg first = {t->shader->reg_sizes.count};
   for (uint32_t i = 0; i < type->num_scalars; i++)
      nir_add_reg(t->shader, sizes[i]);
   return first;
}

static spv_variable_use *
use_of(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_peek(t, id);
   return entry->flags & SPV_ID_TRACKED ? &t->variable_uses.data[entry->link - 1] : NULL;
}

static void
track(spv_translator *t, const uint32_t *w, uint32_t link)
{
   spv_id *entry = spv_claim(t, w[2]);
   uint32_t word = (uint32_t)(w - t->words);
   if (entry->word && entry->word != word)
      spv_fail(t, "id %u is defined twice", w[2]);
   entry->word = word;
   entry->flags |= SPV_ID_TRACKED;
   entry->link = link;
}

static void
note_store(spv_translator *t, uint32_t pointer, uint32_t value)
{
   spv_variable_use *use = use_of(t, pointer);
   if (!use)
      return;

   uint32_t word = spv_peek(t, value)->word;
   SpvOp op = word && word < t->first_function ? spv_opcode(t->words + word) : SpvOpNop;
   bool is_table = op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite;
   bool is_same = !use->constant || use->constant == value;
   use->constant = is_table && is_same && pointer == use->variable ? value : NOT_CONSTANT;
}

static void
note_variable(spv_translator *t, const uint32_t *w)
{
   if (w[3] != SpvStorageClassFunction && w[3] != SpvStorageClassPrivate)
      return;
   if (!(spv_peek(t, spv_pointee_id(t, w[1]))->flags & SPV_ID_HAS_CONSTANT))
      return;

   util_vec_push(t->arena, &t->variable_uses, (spv_variable_use){.variable = w[2]});
   track(t, w, t->variable_uses.count);
   if (spv_length(w) > 4)
      note_store(t, w[2], w[4]);
}

/* Finds the variables that only ever hold one constant. glslang makes one for each lookup in a
 * constant array, and copies the whole array into it.
 */
static void
find_tables(spv_translator *t)
{
   const uint32_t *end = t->words + t->num_words;
   for (const uint32_t *w = t->words + SPV_HEADER_WORDS; w < end; w += spv_length(w)) {
      switch (spv_opcode(w)) {
      case SpvOpVariable: note_variable(t, w); break;
      case SpvOpAccessChain:
      case SpvOpInBoundsAccessChain:
         if (use_of(t, w[3]))
            track(t, w, spv_peek(t, w[3])->link);
         break;
      case SpvOpStore: note_store(t, w[1], w[2]); break;
      case SpvOpExtInst:
         if (spv_peek(t, w[3])->kind == SPV_ID_IGNORED_SET)
            break;
         FALLTHROUGH;
      case SpvOpCopyMemory:
      case SpvOpCopyObject:
      case SpvOpPtrAccessChain:
      case SpvOpInBoundsPtrAccessChain:
      case SpvOpFunctionCall:
      case SpvOpReturnValue:
         for (unsigned i = 1; i < spv_length(w); i++) {
            if (use_of(t, w[i]))
               use_of(t, w[i])->constant = NOT_CONSTANT;
         }
         break;
      default: break;
      }
   }
   t->found_tables = true;
}

/* The constant that a variable holds whenever it holds anything, or 0. */
static uint32_t
table_of(spv_translator *t, uint32_t variable, const spv_type *type)
{
   if (!type->has_constant || !type->bit_size)
      return 0;
   if (!t->found_tables)
      find_tables(t);
   const spv_variable_use *use = use_of(t, variable);
   return use && use->constant != NOT_CONSTANT ? use->constant : 0;
}

/* Scalars of each size get an array of the whole length, so that one index serves them all. */
static void
declare_arrays(spv_translator *t, spv_pointer *p)
{
   const uint8_t *sizes = spv_scalar_sizes(t, p->type);
   spv_charge(t, p->type->num_scalars);
   uint64_t needed = 0;
   for (uint32_t i = 0; i < (p->type->bit_size ? 1 : p->type->num_scalars); i++)
      needed |= spv_stored_bits(sizes[i]);

   p->space = SPV_SPACE_ARRAY;
   while (needed) {
      uint8_t bit_size = (uint8_t)(1 << util_take_bit(&needed));
      nir_var_info info = {.length = p->type->num_scalars, .bit_size = bit_size};
      *spv_array_for(p->variable, bit_size) = nir_add_var(t->shader, info);
   }
}

static void
declare_private(spv_translator *t, spv_pointer *p, uint32_t id)
{
   if (!p->type->has_array || p->type->num_scalars <= 1) {
      p->space = SPV_SPACE_REGS;
      p->variable->first_reg = spv_add_regs(t, p->type);
      return;
   }

   spv_scalar_sizes(t, p->type);
   p->space = SPV_SPACE_TABLE;
   /* A table would hide a read that comes before its one store. */
   bool is_followed =
      t->checks && p->type->num_scalars <= MAX_CHECKED_TABLE && spv_debug_name(t, id);
   p->variable->table = is_followed ? 0 : table_of(t, id, p->type);
   if (!p->variable->table)
      declare_arrays(t, p);
}

void
spv_prepare_table(spv_translator *t, spv_variable *variable)
{
   spv_type *type = variable->type;
   spv_id *constant = spv_claim(t, variable->table);
   spv_check_type(t, spv_type_of(t, t->words[constant->word + 1]), type);
   if (!constant->link) {
      nir_var_info info = {.length = type->num_scalars,
                           .bit_size = (uint8_t)spv_stored_bits(type->bit_size),
                           .constants = spv_constant_table(t, variable->table, type)};
      constant->link = nir_add_var(t->shader, info).id + 1;
   }
   *spv_array_for(variable, type->bit_size) = (nir_var){constant->link - 1u};
   variable->table = 0;
}

/* The bytes that a block with explicit layout spans: the last member of each level decides. */
static uint64_t
explicit_size(spv_translator *t, spv_type *type)
{
   spv_leaf last = {type};
   uint64_t offset = 0;
   while (last.type->kind > SPV_TYPE_MATRIX && last.type->length) {
      if (last.type->kind == SPV_TYPE_ARRAY) {
         offset += MIN2((uint64_t)(last.type->length - 1) * last.type->stride, UINT32_MAX);
         last.type = last.type->element;
         continue;
      }
      const spv_member *member = last.type->members;
      spv_charge(t, last.type->length);
      for (uint32_t i = 1; i < last.type->length; i++) {
         if (last.type->members[i].decorations.offset > member->decorations.offset)
            member = &last.type->members[i];
      }
      offset += member->decorations.offset;
      last = (spv_leaf){member->type, &member->decorations};
   }
   if (last.type->kind != SPV_TYPE_MATRIX)
      return offset + last.type->packed_size;

   bool row_major;
   uint64_t stride = spv_matrix_stride(t, &last, false, &row_major);
   return offset + stride * (row_major ? last.type->element->length : last.type->length);
}

static void
declare_shared(spv_translator *t, spv_pointer *p)
{
   spv_require_stage(t, SHADER_STAGE_COMPUTE, "a Workgroup variable");
   uint32_t *used = &t->shader->info.shared_size;
   uint64_t start = 0, size = p->type->packed_size;
   p->space = SPV_SPACE_SHARED;
   p->packed = !(p->type->flags & SPV_BLOCK);
   if (p->packed) {
      /* More alignment than the scalars need allows wider accesses. */
      uint64_t sizes = t->shader->options->packs_shared ? 1 : size | MAX_SHARED_ALIGNMENT;
      start = util_align(*used, MAX2(sizes & -sizes, p->type->packed_alignment));
   } else {
      size = explicit_size(t, p->type); /* all blocks share one place */
   }

   if (start + size > SPV_MAX_SHARED_BYTES)
      spv_refuse(t, "the shader needs more than %u bytes of workgroup memory",
                 SPV_MAX_SHARED_BYTES);
   p->offset = (uint32_t)start;
   *used = MAX2(*used, (uint32_t)(start + size));
}

static shader_descriptor_type
image_descriptor_type(const spv_type *image)
{
   bool is_storage = image->definition[7] == 2;
   switch (image->definition[3]) {
   case SpvDimSubpassData: return SHADER_DESCRIPTOR_INPUT_ATTACHMENT;
   case SpvDimBuffer:
      return is_storage ? SHADER_DESCRIPTOR_STORAGE_TEXEL_BUFFER
                        : SHADER_DESCRIPTOR_UNIFORM_TEXEL_BUFFER;
   default: return is_storage ? SHADER_DESCRIPTOR_STORAGE_IMAGE : SHADER_DESCRIPTOR_SAMPLED_IMAGE;
   }
}

static void
declare_resource(spv_translator *t, spv_pointer *p, SpvStorageClass storage,
                 const spv_decorations *decorations)
{
   if (decorations->set >= SHADER_MAX_SETS)
      spv_refuse(t, "descriptor set %u is beyond the %u supported", decorations->set,
                 SHADER_MAX_SETS);

   const spv_type *type = p->type;
   uint64_t count = 1;
   for (; type->kind == SPV_TYPE_ARRAY; type = type->element) {
      count = MIN2(count * type->length, UINT32_MAX);
      p->descriptor_dims++;
   }

   shader_descriptor_type descriptor;
   p->space = SPV_SPACE_DESCRIPTOR;
   if (storage != SpvStorageClassUniformConstant) {
      if (type->kind != SPV_TYPE_STRUCT)
         spv_fail(t, "a buffer variable must be a structure or an array of structures");
      bool is_storage = storage == SpvStorageClassStorageBuffer || (type->flags & SPV_BUFFER_BLOCK);
      descriptor = is_storage ? SHADER_DESCRIPTOR_STORAGE_BUFFER : SHADER_DESCRIPTOR_UNIFORM_BUFFER;
      p->space = SPV_SPACE_BUFFER;
   } else if (type->kind == SPV_TYPE_SAMPLER) {
      descriptor = SHADER_DESCRIPTOR_SAMPLER;
   } else if (type->kind == SPV_TYPE_IMAGE || type->kind == SPV_TYPE_SAMPLED_IMAGE) {
      descriptor = image_descriptor_type(type->kind == SPV_TYPE_IMAGE ? type : type->element);
   } else {
      spv_refuse(t, "a uniform outside a block must be an image or a sampler");
   }
   p->variable->resource = (nir_resource_info){.set = decorations->set,
                                               .binding = decorations->binding,
                                               .count = (uint32_t)count,
                                               .type = (uint8_t)descriptor};
}

nir_value
spv_resource(spv_translator *t, const spv_pointer *pointer, bool sampler)
{
   spv_variable *variable = pointer->variable;
   if (pointer->descriptor_dims)
      spv_refuse(t, "a whole array of descriptors cannot be accessed at once");
   if (!variable->resource_ids[sampler]) {
      nir_resource_info info = variable->resource;
      info.type = sampler ? SHADER_DESCRIPTOR_SAMPLER : info.type;
      variable->resource_ids[sampler] = nir_add_resource(t->shader, info) + 1;
   }

   nir_value index = pointer->descriptor_index;
   if (nir_is_none(index) || pointer->packed) /* a loose uniform's index is for its textures */
      index = nir_imm_int(t->b, 0, 32);
   bool varies = pointer->non_uniform && !nir_is_const(t->b, index);
   nir_instr resource = {.op = NIR_OP_RESOURCE,
                         .bit_size = NIR_HANDLE_BITS,
                         .flags = varies ? NIR_FLAG_NON_UNIFORM : 0,
                         .num_srcs = 1,
                         .num_results = 1,
                         .imm = variable->resource_ids[sampler] - 1};
   return nir_emit(t->b, &resource, &index);
}

static void
declare_interface(spv_translator *t, spv_pointer *p, const uint32_t *w)
{
   spv_decorations decorations;
   spv_gather_decorations(t, spv_peek(t, w[2]), &decorations, NULL, 0);
   p->flags = decorations.flags;

   switch (w[3]) {
   case SpvStorageClassInput:
      p->space = SPV_SPACE_INPUT;
      p->variable->slots = spv_assign_slots(t, p->type, &decorations, false);
      break;
   case SpvStorageClassOutput:
      p->space = SPV_SPACE_REGS;
      p->variable->slots = spv_assign_slots(t, p->type, &decorations, true);
      p->variable->first_reg = spv_add_regs(t, p->type);
      util_vec_push(t->arena, &t->outputs, p->variable);
      break;
   case SpvStorageClassUniformConstant:
      if (t->stage->opengl) {
         spv_declare_loose_uniform(t, p, &decorations);
         break;
      }
      FALLTHROUGH;
   case SpvStorageClassUniform:
   case SpvStorageClassStorageBuffer: declare_resource(t, p, w[3], &decorations); break;
   case SpvStorageClassPushConstant: p->space = SPV_SPACE_PUSH; break;
   case SpvStorageClassWorkgroup: declare_shared(t, p); break;
   default:
      spv_refuse(t, "storage class %s is not supported", spv_name(t, spv_storage_class_name, w[3]));
   }
}

void
spv_declare_variable(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, spv_pointee_id(t, w[1]));
   spv_variable *variable = util_new(t->arena, spv_variable, 1);
   *variable = (spv_variable){.type = type};
   spv_pointer *p = util_new(t->arena, spv_pointer, 1);
   *p = (spv_pointer){.type = type, .variable = variable};

   spv_charge(t, 4);
   if (w[3] == SpvStorageClassFunction || w[3] == SpvStorageClassPrivate ||
       (t->stage->opengl && spv_is_unlinked_output(t, w)))
      declare_private(t, p, w[2]);
   else
      declare_interface(t, p, w);
   if (unlikely(t->checks))
      spv_check_variable(t, p, w);
   spv_set_pointer(t, w[2], SPV_ID_POINTER, p);
}

void
spv_initialize_variable(spv_translator *t, const uint32_t *w)
{
   const spv_pointer *p = spv_pointer_of(t, w[2]);
   if (p->space != SPV_SPACE_TABLE)
      spv_store(t, p, (spv_access){0}, spv_typed(t, w[4], p->type));
}

/* The workgroup clears all the memory that has been laid out so far, a word per invocation. */
static void
clear_shared_memory(spv_translator *t)
{
   nir_builder *b = t->b;
   nir_shader_info *info = &t->shader->info;
   info->shared_size = (uint32_t)util_align(info->shared_size, 4);
   if (unlikely(t->checks))
      t->checks->out->cleared_shared_size = info->shared_size;
   uint32_t stride = 4 * nir_count_invocations(t->shader);

   nir_value first = nir_imul_imm(b, nir_local_index(b), 4), offset;
   nir_block done = nir_begin_block(b);
   nir_begin_loop(b, &first, 1, &offset);
   nir_break_if(b, done, nir_uge(b, offset, nir_imm_int(b, info->shared_size, 32)), NULL, 0);
   nir_instr store = {.op = NIR_OP_STORE_SHARED, .num_srcs = 2, .aux = 2};
   nir_emit(b, &store, (nir_value[]){offset, nir_imm_int(b, 0, 32)});
   nir_value next = nir_iadd_imm(b, offset, stride);
   nir_end_loop(b, &next, 1);
   nir_end_block(b, NULL, 0, NULL);
   nir_barrier(b, NIR_BARRIER_WORKGROUP | NIR_BARRIER_ACQUIRE | NIR_BARRIER_RELEASE |
                     NIR_BARRIER_SHARED_MEMORY | NIR_BARRIER_SCOPE_WORKGROUP);
}

/* Another entry point's variables may be of kinds that this stage cannot have. */
static bool
belongs_to_entry_point(spv_translator *t, const uint32_t *w)
{
   bool lists_all_globals = t->words[1] >= 0x10400;
   if (w[3] == SpvStorageClassPrivate)
      return true;
   if (w[3] == SpvStorageClassWorkgroup && !lists_all_globals)
      return t->stage->stage == SHADER_STAGE_COMPUTE;
   return spv_peek(t, w[2])->flags & SPV_ID_INTERFACE;
}

void
spv_initialize_globals(spv_translator *t)
{
   bool clears_shared = false;
   for (uint32_t i = 0; i < t->initialized_variables.count; i++) {
      const uint32_t *w = t->at = t->words + t->initialized_variables.data[i];
      if (!belongs_to_entry_point(t, w))
         continue;
      if (w[3] == SpvStorageClassWorkgroup) {
         spv_pointer_of(t, w[2]);
         clears_shared = true;
      } else {
         spv_initialize_variable(t, w);
      }
   }
   if (clears_shared)
      clear_shared_memory(t);
}
