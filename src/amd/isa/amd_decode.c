/* From words to an instruction. The words may be anything: what the table or the printer has no
 * name for is refused, and so are features that shaders do not use, such as GDS and TFE.
 */
#include "amd/isa/amd_decode.h"

typedef struct decoder {
   uint32_t words[AMD_MAX_INSTR_WORDS];
   unsigned wave_size;
   amd_decoded *out;
   const amd_op_info *info;
   bool has_literal;
   bool valid;
} decoder;

/* Bits of the first two words, counted through both. */
static uint32_t
field(const decoder *d, unsigned low, unsigned bits)
{
   return (d->words[low / 32] >> (low % 32)) & (uint32_t)util_mask(bits);
}

static void
require(decoder *d, bool condition)
{
   d->valid &= condition;
}

static void
begin(decoder *d, amd_format format, amd_op op, unsigned num_words)
{
   d->out->op = op;
   d->out->format = format;
   d->out->num_words = num_words;
   d->info = &amd_op_infos[op];
   require(d, op != AMD_OP_NONE);
}

static void
begin_format(decoder *d, amd_format format, unsigned code, unsigned num_words)
{
   begin(d, format, amd_find_op(format, code), num_words);
}

static unsigned
type_size(const decoder *d, amd_type type)
{
   return type == AMD_TYPE_MASK ? d->wave_size / 32 : amd_type_sizes[type];
}

static bool
is_named(unsigned reg, unsigned size)
{
   if (reg >= AMD_REG_V0)
      return reg + size <= AMD_REG_V0 + AMD_NUM_VGPRS;
   if (reg < AMD_NUM_SGPRS)
      return reg % MIN2(size, 4) == 0 && reg + size <= AMD_NUM_SGPRS;
   if (size > 2)
      return false;
   if (reg == AMD_REG_VCC + 1 || reg == AMD_REG_EXEC + 1 || reg == AMD_REG_M0)
      return size == 1;
   return reg == AMD_REG_VCC || (reg >= AMD_REG_NULL && reg <= 208) || (reg >= 240 && reg <= 248) ||
          (reg >= 251 && reg <= AMD_REG_SCC);
}

static mir_operand
operand(decoder *d, unsigned reg, unsigned size)
{
   require(d, size && is_named(reg, size));
   return mir_reg(reg, size);
}

static void
add_def(decoder *d, unsigned reg)
{
   amd_decoded *out = d->out;
   require(d, reg < 128 || reg >= AMD_REG_V0);
   out->defs[out->num_defs] = operand(d, reg, type_size(d, d->info->def_types[out->num_defs]));
   out->num_defs++;
}

static void
push_src(decoder *d, mir_operand src)
{
   d->out->srcs[d->out->num_srcs++] = src;
}

/* Adds the row's next source, if it has one. */
static void
add_src(decoder *d, unsigned reg)
{
   amd_decoded *out = d->out;
   if (out->num_srcs >= d->info->num_srcs)
      return;

   unsigned size = type_size(d, d->info->src_types[out->num_srcs]);
   if ((d->info->properties & AMD_PROP_TIED) && out->num_srcs + 1 == d->info->num_srcs) {
      push_src(d, out->defs[0]);
   } else if (reg == AMD_REG_LITERAL) {
      d->has_literal = true;
      push_src(d, mir_const(d->words[out->num_words], size));
   } else {
      push_src(d, operand(d, reg, size));
   }
}

static unsigned
vgpr_at(const decoder *d, unsigned low)
{
   return AMD_REG_V0 + field(d, low, 8);
}

static void
decode_scalar(decoder *d)
{
   unsigned code = field(d, 23, 7);
   if (code == 0x7f) {
      begin_format(d, AMD_FORMAT_SOPP, field(d, 16, 7), 1);
      d->out->imm[0] = field(d, 0, 16);
      return;
   }
   if (code == 0x7e)
      begin_format(d, AMD_FORMAT_SOPC, field(d, 16, 7), 1);
   else if (code == 0x7d)
      begin_format(d, AMD_FORMAT_SOP1, field(d, 8, 8), 1);
   else if (code >= 0x60)
      begin_format(d, AMD_FORMAT_SOPK, code - 0x60, 1);
   else
      begin_format(d, AMD_FORMAT_SOP2, code, 1);

   if (d->info->num_defs)
      add_def(d, field(d, 16, 7));
   if (d->out->format == AMD_FORMAT_SOPK) {
      d->out->imm[0] = field(d, 0, 16);
      add_src(d, d->info->properties & AMD_PROP_LITERAL ? AMD_REG_LITERAL : field(d, 16, 7));
   } else {
      add_src(d, field(d, 0, 8));
      add_src(d, field(d, 8, 8));
   }
}

static unsigned
sdwa_select(decoder *d, unsigned low)
{
   require(d, field(d, low, 3) != 7);
   return (field(d, low, 3) + 1) % 7;
}

static void
decode_sdwa(decoder *d, unsigned *def, unsigned *srcs)
{
   uint32_t *imm = d->out->imm;
   require(d, d->info->properties & AMD_PROP_SDWA);
   imm[0] = AMD_SDWA;
   for (unsigned i = 0; i < MIN2(d->info->num_srcs, 2u); i++) {
      unsigned low = 48 + 8 * i;
      imm[1] |= AMD_SDWA_SRC(i, sdwa_select(d, low) | field(d, low + 3, 1) << 3);
      imm[0] |= field(d, low + 4, 1) * AMD_NEG(i) | field(d, low + 5, 1) * AMD_ABS(i);
      srcs[i] -= field(d, low + 7, 1) * AMD_REG_V0;
      require(d, srcs[i] != AMD_REG_LITERAL);
   }
   if (d->out->format == AMD_FORMAT_VOPC) {
      *def = field(d, 47, 1) ? field(d, 40, 7) : AMD_REG_VCC;
      return;
   }
   require(d, field(d, 43, 2) != 3);
   imm[1] |= AMD_SDWA_DEF(sdwa_select(d, 40) | field(d, 43, 2) << 3);
   imm[0] |= d->words[1] & (AMD_CLAMP | AMD_OMOD_MASK);
}

static void
decode_dpp(decoder *d, unsigned marker)
{
   uint32_t *imm = d->out->imm;
   require(d, d->info->properties & AMD_PROP_DPP);
   if (marker != 0xfa) {
      imm[0] = AMD_DPP8;
      imm[1] = field(d, 40, 24) | (marker == 0xea ? AMD_DPP_FETCH_INACTIVE : 0);
      return;
   }
   unsigned pattern = field(d, 40, 9);
   require(d, pattern < 0x100 || (pattern < 0x130 && pattern % 16) || pattern / 2 == 0x140 / 2 ||
                 (pattern >= 0x150 && pattern < 0x170));
   imm[0] = AMD_DPP16 | field(d, 52, 1) * AMD_NEG(0) | field(d, 53, 1) * AMD_ABS(0) |
            field(d, 54, 1) * AMD_NEG(1) | field(d, 55, 1) * AMD_ABS(1);
   imm[1] = pattern | field(d, 51, 1) * AMD_DPP_BOUND_ZERO | field(d, 56, 8) << 16 |
            field(d, 50, 1) * AMD_DPP_FETCH_INACTIVE;
}

static void
decode_short_vector(decoder *d)
{
   unsigned code = field(d, 25, 6), marker = field(d, 0, 9);
   bool extended = marker == 0xf9 || marker == 0xfa || marker == 0xe9 || marker == 0xea;
   if (code == 0x3f)
      begin_format(d, AMD_FORMAT_VOP1, field(d, 9, 8), 1 + extended);
   else if (code == 0x3e)
      begin_format(d, AMD_FORMAT_VOPC, field(d, 17, 8), 1 + extended);
   else
      begin_format(d, AMD_FORMAT_VOP2, code, 1 + extended);

   unsigned def = d->out->format == AMD_FORMAT_VOPC           ? AMD_REG_VCC
                  : d->info->properties & AMD_PROP_SCALAR_DEF ? field(d, 17, 8)
                                                              : vgpr_at(d, 17);
   unsigned srcs[3] = {extended ? vgpr_at(d, 32) : marker, vgpr_at(d, 9), AMD_REG_VCC};
   if (marker == 0xf9)
      decode_sdwa(d, &def, srcs);
   else if (extended)
      decode_dpp(d, marker);

   if (d->info->properties & AMD_PROP_LITERAL) {
      srcs[2] = srcs[1];
      srcs[d->info->swapped ? 2 : 1] = AMD_REG_LITERAL;
   }
   for (unsigned i = 0; i < d->info->num_defs; i++)
      add_def(d, i == 0 ? def : d->info->def_types[1] == AMD_TYPE_MASK ? AMD_REG_VCC : srcs[0]);
   for (unsigned i = 0; i < 3; i++)
      add_src(d, srcs[i]);
}

static void
decode_long_operands(decoder *d)
{
   if (d->info->num_defs)
      add_def(d, d->info->properties & AMD_PROP_SCALAR_DEF ? field(d, 0, 8) : vgpr_at(d, 0));
   if (d->info->num_defs == 2)
      add_def(d, field(d, 8, 7));
   else
      d->out->imm[0] |= field(d, 8, 7) << 3;
   for (unsigned i = 0; i < 3; i++)
      add_src(d, field(d, 32 + 9 * i, 9));
   d->out->imm[0] |= field(d, 61, 3) | field(d, 15, 1) * AMD_CLAMP;
}

static void
decode_vop3(decoder *d)
{
   unsigned code = field(d, 16, 10);
   amd_op op = code < 0x100                    ? amd_find_op(AMD_FORMAT_VOPC, code)
               : code < 0x140                  ? amd_find_op(AMD_FORMAT_VOP2, code - 0x100)
               : code >= 0x180 && code < 0x200 ? amd_find_op(AMD_FORMAT_VOP1, code - 0x180)
                                               : amd_find_op(AMD_FORMAT_VOP3, code);
   begin(d, AMD_FORMAT_VOP3, op, 2);
   require(d, !(d->info->properties & AMD_PROP_NO_VOP3));
   decode_long_operands(d);
   d->out->imm[0] |= field(d, 59, 2) * AMD_OMOD_MUL2;
}

static void
decode_vop3p(decoder *d)
{
   begin_format(d, AMD_FORMAT_VOP3P, field(d, 16, 10), 2);
   decode_long_operands(d);
   d->out->imm[0] &= ~AMD_OPSEL(3);
   d->out->imm[0] |= (field(d, 59, 2) | field(d, 14, 1) << 2) * AMD_OPSEL_HI(0);
}

static void
decode_vintrp(decoder *d)
{
   begin_format(d, AMD_FORMAT_VINTRP, field(d, 16, 2), 1);
   add_def(d, vgpr_at(d, 18));
   add_src(d, vgpr_at(d, 0));
   add_src(d, vgpr_at(d, 18));
   d->out->imm[0] = field(d, 8, 8);
   d->out->imm[1] = d->info->num_srcs ? 0 : field(d, 0, 8);
   require(d, d->out->imm[1] <= AMD_INTERP_P0 && d->out->imm[0] < 33 * 4);
}

static void
add_optional_sgpr(decoder *d, unsigned reg)
{
   if (reg == AMD_REG_NULL)
      push_src(d, mir_undef(1));
   else
      add_src(d, reg);
}

static void
decode_smem(decoder *d)
{
   begin_format(d, AMD_FORMAT_SMEM, field(d, 18, 8), 2);
   if (d->info->num_defs)
      add_def(d, field(d, 6, 7));
   if (!d->info->num_srcs)
      return;
   add_src(d, field(d, 0, 6) * 2);
   add_optional_sgpr(d, field(d, 57, 7));
   d->out->imm[0] = (uint32_t)util_sign_extend(field(d, 32, 21), 21);
   d->out->imm[1] = field(d, 16, 1) * AMD_MEM_GLC | field(d, 14, 1) * AMD_MEM_DLC;
}

static void
decode_ds(decoder *d)
{
   begin_format(d, AMD_FORMAT_DS, field(d, 18, 8), 2);
   require(d, !field(d, 16, 2));
   if (d->info->num_defs)
      add_def(d, vgpr_at(d, 56));
   for (unsigned i = 0; i < 3; i++)
      add_src(d, vgpr_at(d, 32 + 8 * i));
   d->out->imm[0] = field(d, 0, 16);
}

/* Returns whether the access has a definition. */
static bool
decode_cache_bits(decoder *d, unsigned glc, unsigned dlc, unsigned slc)
{
   d->out->imm[1] |= field(d, glc, 1) * AMD_MEM_GLC | field(d, dlc, 1) * AMD_MEM_DLC |
                     field(d, slc, 1) * AMD_MEM_SLC;
   return d->info->properties & AMD_PROP_ATOMIC ? field(d, glc, 1) : d->info->num_defs;
}

static void
decode_buffer(decoder *d, bool typed)
{
   if (typed) {
      begin_format(d, AMD_FORMAT_MTBUF, field(d, 16, 3) | field(d, 53, 1) << 3, 2);
      d->out->imm[1] = AMD_MEM_FORMAT(field(d, 19, 7));
   } else {
      begin_format(d, AMD_FORMAT_MUBUF, field(d, 18, 8), 2);
      require(d, !field(d, 16, 2));
   }
   require(d, !field(d, 55, 1) && field(d, 56, 8) != AMD_REG_LITERAL);
   if (!d->info->num_srcs)
      return;

   if (decode_cache_bits(d, 14, 15, 54))
      add_def(d, vgpr_at(d, 40));
   unsigned address_size = field(d, 12, 1) + field(d, 13, 1);
   add_src(d, field(d, 48, 5) * 4);
   push_src(d, address_size ? operand(d, vgpr_at(d, 32), address_size) : mir_undef(1));
   add_src(d, field(d, 56, 8));
   add_src(d, vgpr_at(d, 40));
   d->out->imm[0] = field(d, 0, 12);
   d->out->imm[1] |= field(d, 13, 1) * AMD_MEM_INDEXED;
}

static void
decode_flat(decoder *d)
{
   bool global = field(d, 14, 2) == 2;
   unsigned base = field(d, 48, 7);
   begin_format(d, global ? AMD_FORMAT_GLOBAL : AMD_FORMAT_SCRATCH, field(d, 18, 8), 2);
   require(d, (global || field(d, 14, 2) == 1) && !field(d, 13, 1));

   if (decode_cache_bits(d, 16, 12, 17))
      add_def(d, vgpr_at(d, 56));
   unsigned address_size = global + (base == AMD_REG_NULL);
   push_src(d, address_size ? operand(d, vgpr_at(d, 32), address_size) : mir_undef(1));
   add_optional_sgpr(d, !global && base == AMD_REG_EXEC + 1 ? AMD_REG_NULL : base);
   add_src(d, vgpr_at(d, 40));
   d->out->imm[0] = (uint32_t)util_sign_extend(field(d, 0, 12), 12);
}

static void
decode_image(decoder *d)
{
   amd_decoded *out = d->out;
   unsigned extra_words = field(d, 1, 2);
   begin_format(d, AMD_FORMAT_MIMG, field(d, 18, 7) | field(d, 0, 1) << 7, 2 + extra_words);
   require(d, !field(d, 15, 3));
   if (!d->valid)
      return;

   out->imm[0] = field(d, 8, 4) | AMD_IMAGE_DIM(field(d, 3, 3)) |
                 field(d, 12, 1) * AMD_IMAGE_UNORM | field(d, 62, 2) * AMD_IMAGE_A16;
   mir_operand data = operand(d, vgpr_at(d, 40), amd_image_data_size(out->op, out->imm[0]));
   if (decode_cache_bits(d, 13, 7, 25))
      out->defs[out->num_defs++] = data;
   add_src(d, field(d, 48, 5) * 4);
   push_src(d, d->info->src_types[1] ? operand(d, field(d, 53, 5) * 4, 4) : mir_undef(4));
   push_src(d, d->info->src_types[2] ? data : mir_undef(1));

   unsigned size = amd_image_address_size(out->op, out->imm[0]);
   push_src(d, operand(d, vgpr_at(d, 32), extra_words ? 1 : size));
   require(d, !extra_words || extra_words == DIV_ROUND_UP(size - 1, 4));
   for (unsigned i = 1; d->valid && extra_words && i < size; i++)
      push_src(d, mir_reg(vgpr_at(d, 56 + 8 * i), 1));
}

static void
decode_export(decoder *d)
{
   unsigned target = field(d, 4, 6);
   begin(d, AMD_FORMAT_EXP, AMD_OP_EXP, 2);
   require(d, target <= AMD_EXP_NULL || (target >= AMD_EXP_POS0 && target <= AMD_EXP_POS0 + 4) ||
                 target == AMD_EXP_PRIM || target >= AMD_EXP_PARAM0);
   d->out->imm[0] = field(d, 4, 9);

   bool compressed = d->out->imm[0] & AMD_EXP_COMPRESSED;
   for (unsigned i = 0; i < 4; i++) {
      bool enabled = compressed ? i < 2 && field(d, 2 * i, 2) : field(d, i, 1);
      push_src(d, enabled ? mir_reg(vgpr_at(d, 32 + 8 * i), 1) : mir_undef(1));
   }
}

static void
decode_words(decoder *d)
{
   if (!field(d, 31, 1)) {
      decode_short_vector(d);
      return;
   }
   switch (field(d, 26, 6)) {
   case 0x32: decode_vintrp(d); break;
   case 0x33: decode_vop3p(d); break;
   case 0x35: decode_vop3(d); break;
   case 0x36: decode_ds(d); break;
   case 0x37: decode_flat(d); break;
   case 0x38: decode_buffer(d, false); break;
   case 0x3a: decode_buffer(d, true); break;
   case 0x3c: decode_image(d); break;
   case 0x3d: decode_smem(d); break;
   case 0x3e: decode_export(d); break;
   default:
      require(d, !field(d, 30, 1));
      decode_scalar(d);
      break;
   }
}

bool
amd_decode(const uint32_t *words, size_t num_words, unsigned wave_size, amd_decoded *instr)
{
   decoder d = {.wave_size = wave_size, .out = instr, .valid = true};
   memcpy(d.words, words, MIN2(num_words, ARRAY_SIZE(d.words)) * sizeof(*words));
   *instr = (amd_decoded){0};
   decode_words(&d);
   instr->num_words += d.has_literal;
   return d.valid && instr->num_words <= num_words;
}
