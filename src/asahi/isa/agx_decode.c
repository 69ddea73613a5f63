/* Finds the row that matches some bytes, and reads its parts. */
#include "asahi/isa/agx_decode.h"

#include "asahi/isa/agx_layout.h"

static uint32_t
read_part(const agx_part *part, const uint64_t words[2])
{
   uint32_t value = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(part->pieces); i++) {
      agx_piece piece = part->pieces[i];
      uint64_t bits = words[piece.place / 64] >> piece.place % 64 & util_mask(piece.width);
      value |= (uint32_t)bits << piece.source;
   }
   return value;
}

static mir_operand
unpack_result(uint32_t bits)
{
   unsigned reg = bits >> 2;
   return bits & 2 ? mir_reg(reg & ~1u, reg & 1 ? 4 : 2) : mir_reg(reg, 1);
}

static mir_operand
unpack_source(uint32_t bits)
{
   unsigned number = (bits & 0x3f) | (bits >> 4 & 0xc0);
   unsigned form = bits & (AGX_SOURCE_UNIFORM | AGX_SOURCE_WIDE);
   if (!(bits >> 6 & 0xf))
      return mir_const(number, 1);
   if (form == AGX_SOURCE_UNIFORM)
      return agx_uniform(number | (bits >> 6 & 1) << 8, bits & AGX_SOURCE_WIDE_UNIFORM ? 2 : 1);
   return mir_reg(number, form == 0 ? 1 : form == AGX_SOURCE_WIDE ? 2 : 4);
}

static mir_operand
unpack_pick(uint32_t bits, unsigned size)
{
   unsigned number = (bits & 0x3f) | (bits >> 3 & 0xc0);
   if ((bits & AGX_PICK_UNIFORM) == AGX_PICK_UNIFORM)
      return agx_uniform(number | (bits >> 6 & 1) << 8, size);
   return bits & AGX_PICK_CONSTANT ? mir_const(number, size) : mir_reg(number, size);
}

static unsigned
count_axes(agx_dim dim)
{
   return dim <= AGX_DIM_1D_ARRAY ? 1 : dim >= AGX_DIM_3D && dim <= AGX_DIM_CUBE_ARRAY ? 3 : 2;
}

/* A layer and a sample have 16 bits, whatever the others have. */
static unsigned
coordinate_units(const agx_decoded *instr)
{
   agx_dim dim = agx_get_field(instr->imm, AGX_FIELD_DIM);
   unsigned extra = dim == AGX_DIM_2D_MS_ARRAY ? 2
                                               : dim != AGX_DIM_1D && dim != AGX_DIM_2D &&
                                                    dim != AGX_DIM_3D && dim != AGX_DIM_CUBE;
   return count_axes(dim) * (instr->imm[1] & AGX_SHORT_COORD ? 1 : 2) + extra;
}

static mir_operand
unpack_level(const agx_decoded *instr, uint32_t bits)
{
   unsigned mode = agx_get_field(instr->imm, AGX_FIELD_LOD_MODE);
   unsigned axes = count_axes(agx_get_field(instr->imm, AGX_FIELD_DIM));
   unsigned units = (mode & ~AGX_LOD_WITH_MINIMUM) == AGX_LOD_GRADIENTS ? 4 * axes : 1;
   units += mode >= AGX_LOD_WITH_MINIMUM;
   if (mode == AGX_LOD_AUTO)
      return mir_const(bits, 1);
   return mode & AGX_LOD_GRADIENTS ? mir_reg(bits, units) : agx_uniform(bits, units);
}

/* The fields have been read, and so have the operands before this one. */
static mir_operand
unpack_operand(const agx_decoded *instr, agx_kind kind, uint32_t bits)
{
   const uint32_t *imm = instr->imm;
   unsigned channel = imm[0] & AGX_WIDE ? 2 : 1;
   unsigned number = bits & 0xff;
   bool flagged = bits >> 8 & 1;

   switch (kind) {
   case AGX_KIND_DST: return unpack_result(bits);
   case AGX_KIND_SRC:
   case AGX_KIND_FSRC: return unpack_source(bits);
   case AGX_KIND_PICK: return unpack_pick(bits, instr->operands[0].size);
   case AGX_KIND_DATA:
      return mir_reg(bits, channel * __builtin_popcount(agx_get_field(imm, AGX_FIELD_MASK)));
   case AGX_KIND_BASE: return mir_reg(bits, 4);
   case AGX_KIND_INDEX:
   case AGX_KIND_LOCAL_INDEX:
      if (bits >> 16)
         return mir_const(imm[0] & AGX_UNSIGNED ? bits & 0xffff : (uint32_t)(int16_t)bits, 1);
      return mir_reg(number, kind == AGX_KIND_INDEX ? 2 : 1);
   case AGX_KIND_LOCAL_BASE:
      if (flagged)
         return agx_uniform(number | bits >> 9 << 8, 1);
      return bits >> 9 ? mir_const(0, 1) : mir_reg(number, 1);
   case AGX_KIND_WORD: return mir_reg(bits, 2);
   case AGX_KIND_OPERAND: return mir_reg(bits, imm[1] == AGX_ATOMIC_COMPARE_EXCHANGE ? 4 : 2);
   case AGX_KIND_SMALL: return flagged ? mir_const(number, 1) : mir_reg(number, 1);
   case AGX_KIND_SAMPLES:
      if (instr->op == AGX_OP_ITER || instr->op == AGX_OP_ITERPROJ)
         flagged = agx_get_field(imm, AGX_FIELD_LOCATION) == AGX_AT_SAMPLE_IN_REGISTER;
      return flagged ? mir_reg(number, 1) : mir_const(number, 1);
   case AGX_KIND_SAMPLER: return flagged ? mir_reg(number, 1) : mir_const(number, 1);
   case AGX_KIND_CHANNELS:
      return mir_reg(bits, channel * ((agx_get_field(imm, AGX_FIELD_COUNT) + 3) % 4 + 1));
   case AGX_KIND_PLANE: return mir_reg(bits, 6);
   case AGX_KIND_HEAP: return agx_uniform(bits * 4, 4);
   case AGX_KIND_COORD: return mir_reg(bits, coordinate_units(instr));
   case AGX_KIND_LOD: return unpack_level(instr, bits);
   case AGX_KIND_EXTRA: {
      unsigned units = (imm[1] & AGX_COMPARES ? 2 : 0) + (imm[1] & AGX_OFFSETS ? 1 : 0);
      return units ? mir_reg(bits, units) : mir_undef(1);
   }
   case AGX_KIND_TEXEL: return mir_reg(bits, 4 * channel);
   default: return mir_const(bits, 1);
   }
}

static void
read_parts(const agx_layout *layout, const uint64_t words[2], agx_decoded *instr)
{
   const agx_part *end = layout->parts + layout->num_parts;
   for (const agx_part *part = layout->parts; part < end; part++) {
      if (part->kind == AGX_KIND_FIELD) {
         const agx_field_info *field = &agx_field_infos[part->index];
         instr->imm[field->word] |= read_part(part, words) << field->shift;
      }
   }
   for (const agx_part *part = layout->parts; part < end; part++) {
      if (part->kind != AGX_KIND_FIELD)
         instr->operands[part->index] = unpack_operand(instr, part->kind, read_part(part, words));
   }
}

bool
agx_decode(const uint8_t *code, size_t size, agx_decoded *instr)
{
   uint64_t window[2] = {0};
   memcpy(window, code, MIN2(size, AGX_MAX_INSTR_BYTES));

   for (unsigned op = MIR_OP_FIRST_TARGET; op < AGX_OP_COUNT; op++) {
      const agx_layout *layout = &agx_layouts[op];
      const agx_op_info *info = &agx_op_infos[op];
      unsigned length = window[0] & AGX_LONG_BIT ? info->long_size : info->short_size;
      uint64_t words[2] = {window[0] & util_mask(length * 8),
                           length > 8 ? window[1] & util_mask(length * 8 - 64) : 0};
      if (length > size || (words[0] & ~layout->free[0]) != layout->bits ||
          (words[1] & ~layout->free[1]))
         continue;

      *instr = (agx_decoded){.op = op, .size = length};
      if (layout->num_parts)
         read_parts(layout, words, instr);
      return true;
   }
   return false;
}
