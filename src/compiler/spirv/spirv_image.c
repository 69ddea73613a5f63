/* Images and samplers. NIR takes coordinates and gives texels in 32 bits. */
#include "compiler/spirv/spirv_checks.h"

/* An image instruction that is being put together. */
typedef struct access {
   const spv_pointer *handle;
   const spv_type *image;
   SpvDim dim;
   unsigned num_axes; /* of a coordinate, without its layer */
   bool arrayed;
   nir_instr instr;
   nir_value srcs[NIR_IMAGE_SRC_COUNT];
   const nir_value *gather_offsets; /* four pairs, or NULL */
   bool is_signed;
} access;

static const spv_pointer *
handle_operand(spv_translator *t, uint32_t id)
{
   const spv_id *entry = spv_operand(t, id);
   if (entry->kind != SPV_ID_HANDLE || entry->pointer->descriptor_dims)
      spv_fail(t, "id %u is not an image or a sampler", id);
   return entry->pointer;
}

static const spv_type *
image_type(spv_translator *t, const spv_pointer *handle)
{
   const spv_type *type = handle->variable->type;
   while (type->kind == SPV_TYPE_ARRAY || type->kind == SPV_TYPE_SAMPLED_IMAGE)
      type = type->element;
   if (type->kind != SPV_TYPE_IMAGE)
      spv_fail(t, "%s needs an image", spv_op_name(spv_opcode(t->at)));
   if ((type->element->kind != SPV_TYPE_INT && type->element->kind != SPV_TYPE_FLOAT) ||
       type->element->bit_size == 64)
      spv_refuse(t, "an image's texels must be numbers of at most 32 bits");
   return type;
}

static void
begin_access(spv_translator *t, access *a, nir_op op, const spv_pointer *handle)
{
   static const struct {
      uint8_t dim, num_axes;
   } dims[] = {
      [SpvDim1D] = {NIR_IMAGE_1D, 1},         [SpvDim2D] = {NIR_IMAGE_2D, 2},
      [SpvDim3D] = {NIR_IMAGE_3D, 3},         [SpvDimCube] = {NIR_IMAGE_CUBE, 3},
      [SpvDimBuffer] = {NIR_IMAGE_BUFFER, 1}, [SpvDimSubpassData] = {NIR_IMAGE_2D, 2},
   };
   const spv_type *image = image_type(t, handle);
   uint32_t dim = image->definition[3];
   if (dim >= ARRAY_SIZE(dims) || !dims[dim].num_axes)
      spv_refuse(t, "image dimensionality %u is not one of Vulkan's", dim);

   bool arrayed = image->definition[5] || dim == SpvDimSubpassData;
   bool multisampled = image->definition[6];
   if ((arrayed && (dim == SpvDim3D || dim == SpvDimBuffer)) ||
       (multisampled && dims[dim].dim != NIR_IMAGE_2D))
      spv_fail(t, "an image of this dimensionality cannot be arrayed or multisampled");

   *a = (access){.handle = handle,
                 .image = image,
                 .dim = dim,
                 .num_axes = dims[dim].num_axes,
                 .arrayed = arrayed,
                 .is_signed = image->element->is_signed};
   a->instr = (nir_instr){.op = (uint16_t)op,
                          .bit_size = 32,
                          .num_srcs = NIR_IMAGE_SRC_COUNT,
                          .imm = dims[dim].dim | (arrayed ? NIR_IMAGE_ARRAYED : 0) |
                                 (multisampled ? NIR_IMAGE_MULTISAMPLED : 0) |
                                 (image->element->kind == SPV_TYPE_INT ? NIR_IMAGE_INTEGER : 0)};
}

static bool
is_storage(const access *a)
{
   return a->image->definition[7] == 2 && a->dim != SpvDimSubpassData;
}

static bool
is_multisampled(const access *a)
{
   return a->instr.imm & NIR_IMAGE_MULTISAMPLED;
}

static void
begin_sampled_access(spv_translator *t, access *a, nir_op op, uint32_t id)
{
   const spv_pointer *handle = handle_operand(t, id);
   begin_access(t, a, op, handle);
   if (!handle->sampler && handle->type->kind != SPV_TYPE_SAMPLED_IMAGE)
      spv_fail(t, "id %u has no sampler", id);
   if (a->dim > SpvDimCube || is_storage(a) || is_multisampled(a))
      spv_fail(t, "image %u cannot be sampled", id);

   spv_pointer sampler = handle->sampler ? *handle->sampler : *handle;
   sampler.non_uniform |= handle->non_uniform;
   a->srcs[NIR_IMAGE_SRC_SAMPLER] = spv_resource(t, &sampler, true);
}

static nir_value
emit_access(spv_translator *t, access *a, unsigned num_results)
{
   a->srcs[NIR_IMAGE_SRC_IMAGE] = spv_resource(t, a->handle, false);
   for (unsigned i = NIR_IMAGE_SRC_IMAGE; i <= NIR_IMAGE_SRC_SAMPLER; i++)
      a->instr.flags |= nir_def(t->b, a->srcs[i])->flags & NIR_FLAG_NON_UNIFORM;
   a->instr.num_results = (uint8_t)num_results;
   a->instr.bit_size = num_results ? 32 : 0;
   if (unlikely(t->checks))
      spv_check_texel(t, a->handle, &a->instr, a->srcs);
   return nir_emit(t->b, &a->instr, a->srcs);
}

/* Takes the first `count` components of an operand, as 32 bits. */
static void
read_operand(spv_translator *t, uint32_t id, spv_type_kind base, unsigned count, bool is_signed,
             nir_value *dst)
{
   const spv_id *value = spv_numbers(t, id, base);
   unsigned bit_size = value->type->bit_size;
   if (value->type->num_scalars < count)
      spv_fail(t, "id %u has too few components: this image needs %u", id, count);

   nir_op op = base == SPV_TYPE_FLOAT       ? NIR_OP_F2F
               : is_signed && bit_size < 32 ? NIR_OP_I2I
                                            : NIR_OP_U2U;
   for (unsigned i = 0; i < count; i++) {
      dst[i] = value->scalars[i];
      if (bit_size != 32)
         dst[i] = nir_alu(t->b, op, 32, dst[i], NIR_NONE, NIR_NONE);
   }
}

static void
read_source(spv_translator *t, access *a, nir_image_src src, uint32_t id, spv_type_kind base,
            unsigned count)
{
   read_operand(t, id, base, count, true, &a->srcs[src]);
}

static void
read_gather_offsets(spv_translator *t, access *a, uint32_t id)
{
   const spv_id *offsets = spv_value(t, id);
   if (offsets->type->num_scalars != 8 || offsets->type->bit_size != 32)
      spv_fail(t, "id %u is not four pairs of 32-bit offsets", id);
   a->gather_offsets = offsets->scalars;
}

/* Reads the image operands whose mask is at word `index`. Returns the mask. */
static uint32_t
read_image_operands(spv_translator *t, access *a, const uint32_t *w, unsigned index,
                    uint32_t allowed)
{
   uint32_t mask = index < spv_length(w) ? w[index++] : 0, decorations = 0;
   allowed |= SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
              SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
              SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
              SpvImageOperandsNontemporalMask;
   if (mask & ~allowed)
      spv_refuse(t, "image operands 0x%x are not supported on this %s", mask & ~allowed,
                 spv_op_name(spv_opcode(w)));

   bool has_sampler = !nir_is_none(a->srcs[NIR_IMAGE_SRC_SAMPLER]);
   spv_type_kind level_base = has_sampler ? SPV_TYPE_FLOAT : SPV_TYPE_INT;
   for (uint64_t rest = mask; rest;) {
      switch (util_take_bit(&rest)) {
      case SpvImageOperandsBiasShift:
      case SpvImageOperandsLodShift:
      case SpvImageOperandsSampleShift:
         read_source(t, a, NIR_IMAGE_SRC_LOD, spv_word(t, w, index++), level_base, 1);
         break;
      case SpvImageOperandsGradShift:
         read_source(t, a, NIR_IMAGE_SRC_DDX, spv_word(t, w, index++), SPV_TYPE_FLOAT, a->num_axes);
         read_source(t, a, NIR_IMAGE_SRC_DDY, spv_word(t, w, index++), SPV_TYPE_FLOAT, a->num_axes);
         break;
      case SpvImageOperandsConstOffsetShift:
      case SpvImageOperandsOffsetShift:
         read_source(t, a, NIR_IMAGE_SRC_OFFSET, spv_word(t, w, index++), SPV_TYPE_INT,
                     a->num_axes);
         break;
      case SpvImageOperandsConstOffsetsShift:
      case SpvImageOperandsOffsetsShift: read_gather_offsets(t, a, spv_word(t, w, index++)); break;
      case SpvImageOperandsMinLodShift:
         read_source(t, a, NIR_IMAGE_SRC_MIN_LOD, spv_word(t, w, index++), SPV_TYPE_FLOAT, 1);
         break;
      case SpvImageOperandsMakeTexelAvailableShift:
      case SpvImageOperandsMakeTexelVisibleShift: index++; break;
      case SpvImageOperandsNonPrivateTexelShift: decorations |= SPV_COHERENT; break;
      case SpvImageOperandsVolatileTexelShift: decorations |= SPV_VOLATILE; break;
      case SpvImageOperandsSignExtendShift: a->is_signed = true; break;
      case SpvImageOperandsZeroExtendShift: a->is_signed = false; break;
      default: break;
      }
   }
   if (is_storage(a))
      a->instr.flags |= (uint8_t)spv_access_flags(a->handle, decorations);
   return mask;
}

static uint32_t
offset_operands(const access *a)
{
   bool has_offsets = a->dim <= SpvDim3D;
   return has_offsets ? SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask : 0;
}

/* The sparse instructions are the plain ones, with a residency code before the texel. */
static SpvOp
plain_opcode(const uint32_t *w)
{
   SpvOp op = spv_opcode(w);
   if (op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather)
      return op - SpvOpImageSparseSampleImplicitLod + SpvOpImageSampleImplicitLod;
   return op == SpvOpImageSparseRead ? SpvOpImageRead : op;
}

/* Converts 32-bit results to the result type. */
static void
set_result(spv_translator *t, const uint32_t *w, spv_type_kind base, const nir_value *results,
           unsigned count)
{
   spv_type *type = spv_type_of(t, w[1]);
   bool is_sparse = plain_opcode(w) != spv_opcode(w);
   if (is_sparse && (type->kind != SPV_TYPE_STRUCT || type->length != 2 ||
                     type->members[0].type->shape != SPV_SHAPE(SPV_TYPE_INT, 32, 1)))
      spv_fail(t, "the result must be a structure of a 32-bit code and a texel");
   const spv_type *texel = spv_number_type(t, is_sparse ? type->definition[3] : w[1], base);
   if (texel->num_scalars > count)
      spv_fail(t, "%s gives only %u components", spv_op_name(spv_opcode(w)), count);

   nir_value *dst = spv_new_scalars(t, type);
   nir_op convert = base == SPV_TYPE_FLOAT ? NIR_OP_F2F : NIR_OP_U2U;
   if (is_sparse)
      dst[0] = nir_imm_int(t->b, 0, 32);
   for (uint32_t i = 0; i < texel->num_scalars; i++) {
      dst[is_sparse + i] = texel->bit_size == 32 ? results[i]
                                                 : nir_alu(t->b, convert, texel->bit_size,
                                                           results[i], NIR_NONE, NIR_NONE);
   }
   spv_set_value(t, w[2], type, dst);
}

static void
finish_access(spv_translator *t, const uint32_t *w, access *a, spv_type_kind base, unsigned count)
{
   nir_value first = emit_access(t, a, count), results[4];
   for (unsigned i = 0; i < count; i++)
      results[i] = nir_nth(first, i);
   set_result(t, w, base, results, count);
}

static void
project(spv_translator *t, access *a)
{
   if (a->arrayed || a->dim == SpvDimCube)
      spv_fail(t, "an array or a cube cannot be sampled projectively");

   nir_value *coord = &a->srcs[NIR_IMAGE_SRC_COORD], *compare = &a->srcs[NIR_IMAGE_SRC_COMPARE];
   nir_value scale = nir_frcp(t->b, coord[a->num_axes]);
   coord[a->num_axes] = NIR_NONE;
   for (unsigned i = 0; i < a->num_axes; i++)
      coord[i] = nir_fmul(t->b, coord[i], scale);
   if (!nir_is_none(*compare))
      *compare = nir_fmul(t->b, *compare, scale);
}

static void
sample(spv_translator *t, const uint32_t *w)
{
   /* The eight opcodes count through these three bits. */
   unsigned variant = plain_opcode(w) - SpvOpImageSampleImplicitLod;
   bool is_explicit = variant & 1, compares = variant & 2, projects = variant & 4;
   if (!is_explicit)
      spv_require_stage(t, SHADER_STAGE_FRAGMENT, "sampling at an implicit level");

   access a;
   begin_sampled_access(t, &a, NIR_OP_IMAGE_SAMPLE, w[3]);
   read_source(t, &a, NIR_IMAGE_SRC_COORD, w[4], SPV_TYPE_FLOAT,
               a.num_axes + (a.arrayed || projects));
   if (compares)
      read_source(t, &a, NIR_IMAGE_SRC_COMPARE, w[5], SPV_TYPE_FLOAT, 1);
   if (projects)
      project(t, &a);

   uint32_t levels = SpvImageOperandsBiasMask | SpvImageOperandsMinLodMask;
   if (is_explicit && (w[5 + compares] & SpvImageOperandsLodMask)) {
      a.instr.op = NIR_OP_IMAGE_SAMPLE_LOD;
      levels = SpvImageOperandsLodMask;
   } else if (is_explicit) {
      if (!(w[5 + compares] & SpvImageOperandsGradMask))
         spv_fail(t, "sampling at an explicit level needs Lod or Grad");
      a.instr.op = NIR_OP_IMAGE_SAMPLE_GRAD;
      levels = SpvImageOperandsGradMask | SpvImageOperandsMinLodMask;
   }
   read_image_operands(t, &a, w, 5 + compares, levels | offset_operands(&a));
   finish_access(t, w, &a, a.image->element->kind, compares ? 1 : 4);
}

static void
gather(spv_translator *t, const uint32_t *w)
{
   access a;
   begin_sampled_access(t, &a, NIR_OP_IMAGE_GATHER, w[3]);
   if (a.dim != SpvDim2D && a.dim != SpvDimCube)
      spv_fail(t, "only a 2D or a cube image can be gathered from");
   read_source(t, &a, NIR_IMAGE_SRC_COORD, w[4], SPV_TYPE_FLOAT, a.num_axes + a.arrayed);
   if (plain_opcode(w) == SpvOpImageDrefGather)
      read_source(t, &a, NIR_IMAGE_SRC_COMPARE, w[5], SPV_TYPE_FLOAT, 1);
   else
      a.instr.aux = spv_constant_uint(t, w[5]) & 3;

   uint32_t several = SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask;
   read_image_operands(t, &a, w, 6, a.dim == SpvDim2D ? offset_operands(&a) | several : 0);
   if (!a.gather_offsets) {
      finish_access(t, w, &a, a.image->element->kind, 4);
      return;
   }

   /* The last texel of a gather is the one at its offset. */
   nir_value texels[4];
   for (size_t i = 0; i < 4; i++) {
      memcpy(&a.srcs[NIR_IMAGE_SRC_OFFSET], &a.gather_offsets[2 * i], 2 * sizeof(nir_value));
      texels[i] = nir_nth(emit_access(t, &a, 4), 3);
   }
   set_result(t, w, a.image->element->kind, texels, 4);
}

/* A cube's face and layer are one coordinate. */
static void
read_texel_coordinate(spv_translator *t, access *a, uint32_t id)
{
   bool has_layer = a->arrayed && a->dim != SpvDimCube && a->dim != SpvDimSubpassData;
   read_source(t, a, NIR_IMAGE_SRC_COORD, id, SPV_TYPE_INT, a->num_axes + has_layer);
}

static void
read_texel_operands(spv_translator *t, access *a, const uint32_t *w, unsigned index)
{
   uint32_t allowed = is_storage(a) ? 0 : offset_operands(a);
   if (is_multisampled(a))
      allowed |= SpvImageOperandsSampleMask;
   else if (!is_storage(a) && a->dim != SpvDimBuffer)
      allowed |= SpvImageOperandsLodMask;
   read_image_operands(t, a, w, index, allowed);

   nir_value *level = &a->srcs[NIR_IMAGE_SRC_LOD], *offset = &a->srcs[NIR_IMAGE_SRC_OFFSET];
   if (nir_is_none(*level) && (allowed & (SpvImageOperandsSampleMask | SpvImageOperandsLodMask)))
      *level = nir_imm_int(t->b, 0, 32);
   for (unsigned i = 0; i < a->num_axes && !nir_is_none(offset[i]); i++) {
      nir_value *coord = &a->srcs[NIR_IMAGE_SRC_COORD + i];
      *coord = nir_iadd(t->b, *coord, offset[i]);
      offset[i] = NIR_NONE;
   }
}

static void
read_texel(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   access a;
   begin_access(t, &a, NIR_OP_IMAGE_FETCH, handle_operand(t, w[3]));
   if (is_storage(&a))
      a.instr.op = NIR_OP_IMAGE_LOAD;
   else if (a.dim == SpvDimCube)
      spv_fail(t, "a sampled cube image cannot be fetched from");

   read_texel_coordinate(t, &a, w[4]);
   if (a.dim == SpvDimSubpassData) {
      spv_require_stage(t, SHADER_STAGE_FRAGMENT, "an input attachment");
      nir_value *coord = &a.srcs[NIR_IMAGE_SRC_COORD];
      for (unsigned i = 0; i < 2; i++)
         coord[i] = nir_iadd(b, nir_f2i(b, nir_frag_coord(b, i), 32), coord[i]);
      coord[2] = nir_load_input(b, SHADER_SLOT_LAYER * 4, 32); /* with multiview, the view */
   }
   read_texel_operands(t, &a, w, 5);
   finish_access(t, w, &a, a.image->element->kind, 4);
}

static void
begin_storage_access(spv_translator *t, access *a, nir_op op, const spv_pointer *handle)
{
   begin_access(t, a, op, handle);
   if (!is_storage(a))
      spv_fail(t, "%s needs a storage image", spv_op_name(spv_opcode(t->at)));
}

static void
write_texel(spv_translator *t, const uint32_t *w)
{
   access a;
   begin_storage_access(t, &a, NIR_OP_IMAGE_STORE, handle_operand(t, w[1]));
   read_texel_coordinate(t, &a, w[2]);
   read_texel_operands(t, &a, w, 4);
   a.instr.flags &= (uint8_t)~NIR_FLAG_READ_ONLY;

   nir_value *data = &a.srcs[NIR_IMAGE_SRC_DATA];
   unsigned count = spv_numbers(t, w[3], a.image->element->kind)->type->num_scalars;
   read_operand(t, w[3], a.image->element->kind, count, a.is_signed, data);
   for (; count < 4; count++)
      data[count] = nir_undef(t->b, 32);
   emit_access(t, &a, 0);
}

static void
texel_pointer(spv_translator *t, const uint32_t *w)
{
   spv_pointer *texel = spv_copy_pointer(t, spv_pointer_of(t, w[3]));
   if (texel->space != SPV_SPACE_DESCRIPTOR || texel->descriptor_dims)
      spv_fail(t, "id %u does not point at an image", w[3]);

   access a;
   begin_storage_access(t, &a, NIR_OP_IMAGE_ATOMIC, texel);
   read_texel_coordinate(t, &a, w[4]);
   if (is_multisampled(&a))
      read_source(t, &a, NIR_IMAGE_SRC_LOD, w[5], SPV_TYPE_INT, 1);
   texel->space = SPV_SPACE_TEXEL;
   texel->type = a.image->element;
   texel->texel = util_memdup(t->arena, a.srcs, sizeof(a.srcs));
   spv_set_pointer(t, w[2], SPV_ID_POINTER, texel);
}

nir_value
spv_image_atomic(spv_translator *t, const spv_pointer *texel, nir_atomic_op op, nir_value data,
                 nir_value compare)
{
   access a;
   begin_access(t, &a, NIR_OP_IMAGE_ATOMIC, texel);
   memcpy(a.srcs, texel->texel, sizeof(a.srcs));
   a.srcs[NIR_IMAGE_SRC_DATA] = data;
   a.srcs[NIR_IMAGE_SRC_DATA + 1] = compare;
   a.instr.aux = (uint8_t)op;
   return emit_access(t, &a, 1);
}

static void
query_size(spv_translator *t, const uint32_t *w)
{
   access a;
   begin_access(t, &a, NIR_OP_IMAGE_SIZE, handle_operand(t, w[3]));
   if (spv_opcode(w) == SpvOpImageQuerySizeLod && a.dim != SpvDimBuffer && !is_multisampled(&a))
      read_source(t, &a, NIR_IMAGE_SRC_LOD, w[4], SPV_TYPE_INT, 1);
   finish_access(t, w, &a, SPV_TYPE_INT, (a.dim == SpvDimCube ? 2 : a.num_axes) + a.arrayed);
}

static void
query_count(spv_translator *t, const uint32_t *w, nir_op op)
{
   access a;
   begin_access(t, &a, op, handle_operand(t, w[3]));
   if (a.dim == SpvDimBuffer)
      spv_fail(t, "a texel buffer has neither levels nor samples");
   finish_access(t, w, &a, SPV_TYPE_INT, 1);
}

static void
query_lod(spv_translator *t, const uint32_t *w)
{
   spv_require_stage(t, SHADER_STAGE_FRAGMENT, "OpImageQueryLod");
   access a;
   begin_sampled_access(t, &a, NIR_OP_IMAGE_QUERY_LOD, w[3]);
   read_source(t, &a, NIR_IMAGE_SRC_COORD, w[4], SPV_TYPE_FLOAT, a.num_axes);
   finish_access(t, w, &a, SPV_TYPE_FLOAT, 2);
}

static void
combine(spv_translator *t, const uint32_t *w)
{
   spv_pointer *combined = spv_copy_pointer(t, handle_operand(t, w[3]));
   combined->sampler = handle_operand(t, w[4]);
   if (combined->sampler->type->kind != SPV_TYPE_SAMPLER)
      spv_fail(t, "id %u is not a sampler", w[4]);
   spv_set_pointer(t, w[2], SPV_ID_HANDLE, combined);
}

/* No image is sparse, so all texels are resident. DXC and Slang ask even for a plain load. */
static void
texels_resident(spv_translator *t, const uint32_t *w)
{
   nir_value yes = nir_imm_bool(t->b, true);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_BOOL, 1, 1), &yes);
}

bool
spv_translate_image(spv_translator *t, const uint32_t *w)
{
   SpvOp op = plain_opcode(w);
   if (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageSampleProjDrefExplicitLod) {
      sample(t, w);
      return true;
   }

   switch (op) {
   case SpvOpSampledImage: combine(t, w); return true;
   case SpvOpImage:
      spv_set_pointer(t, w[2], SPV_ID_HANDLE, spv_copy_pointer(t, handle_operand(t, w[3])));
      return true;
   case SpvOpImageGather:
   case SpvOpImageDrefGather: gather(t, w); return true;
   case SpvOpImageFetch:
   case SpvOpImageRead: read_texel(t, w); return true;
   case SpvOpImageWrite: write_texel(t, w); return true;
   case SpvOpImageTexelPointer: texel_pointer(t, w); return true;
   case SpvOpImageQuerySizeLod:
   case SpvOpImageQuerySize: query_size(t, w); return true;
   case SpvOpImageQueryLevels: query_count(t, w, NIR_OP_IMAGE_LEVELS); return true;
   case SpvOpImageQuerySamples: query_count(t, w, NIR_OP_IMAGE_SAMPLES); return true;
   case SpvOpImageSparseTexelsResident: texels_resident(t, w); return true;
   case SpvOpImageQueryLod: query_lod(t, w); return true;
   default: return false;
   }
}
