/* From one MIR instruction to its words, in the shortest encoding that its operands allow.
 *
 * It trusts its input: amd_check_instr holds the rules.
 */
#include "amd/isa/amd_isa.h"

#define ZERO_FIELD 128
#define NO_SCRATCH_ADDRESS 127

/* The source fields of an ALU instruction. */
typedef struct alu_sources {
   unsigned field[3];
   uint32_t literal;
   unsigned num_literals;
} alu_sources;

static ALWAYS_INLINE unsigned
read_source(const mir_operand *src, amd_type type, alu_sources *s)
{
   if (likely(src->kind == MIR_OPERAND_TEMP || src->kind == MIR_OPERAND_REG))
      return src->reg;
   if (src->kind == MIR_OPERAND_UNDEF)
      return ZERO_FIELD;

   unsigned field = amd_constant_code(src->value, type);
   if (field == AMD_REG_LITERAL) {
      s->literal = amd_is_16_bit(type) ? src->value & 0xffff : src->value;
      s->num_literals++;
   }
   return field;
}

/* This is written out, and its users are inlined, so that the result stays in registers. */
static ALWAYS_INLINE alu_sources
read_sources(const mir_instr *instr, const amd_op_info *info)
{
   const mir_operand *srcs = instr->operands + instr->num_defs;
   alu_sources s = {0};
   if (info->num_srcs > 0)
      s.field[0] = read_source(&srcs[0], info->src_types[0], &s);
   if (info->num_srcs > 1)
      s.field[1] = read_source(&srcs[1], info->src_types[1], &s);
   if (info->num_srcs > 2)
      s.field[2] = read_source(&srcs[2], info->src_types[2], &s);
   return s;
}

static ALWAYS_INLINE uint32_t *
finish_alu(uint32_t *words, uint32_t word, const alu_sources *s)
{
   words[0] = word;
   words[1] = s->literal;
   return words + 1 + (s->num_literals != 0);
}

static uint32_t
sopk_word(const amd_op_info *info, unsigned reg, uint32_t immediate)
{
   return 0xb0000000 | (uint32_t)info->code << 23 | reg << 16 | (immediate & 0xffff);
}

/* The SOPK word that does the work of an instruction with a literal, or 0. */
static ALWAYS_INLINE uint32_t
shorten_scalar(const mir_instr *instr, const amd_op_info *info, const alu_sources *s)
{
   unsigned reg = s->field[0];
   if (info->format == AMD_FORMAT_SOP1) {
      reg = instr->operands[0].reg;
   } else if (reg == AMD_REG_LITERAL) {
      reg = s->field[1];
      info = &amd_op_infos[info->swapped];
   }
   if (reg >= ZERO_FIELD || (info->format == AMD_FORMAT_SOP2 && reg != instr->operands[0].reg))
      return 0;

   bool is_unsigned =
      info->short_op >= AMD_OP_S_CMPK_EQ_U32 && info->short_op <= AMD_OP_S_CMPK_LE_U32;
   uint32_t extended = is_unsigned ? (uint16_t)s->literal : (uint32_t)(int16_t)s->literal;
   return extended == s->literal ? sopk_word(&amd_op_infos[info->short_op], reg, s->literal) : 0;
}

static NOINLINE uint32_t *
encode_scalar(const mir_instr *instr, const amd_op_info *info, uint32_t *words)
{
   alu_sources s = read_sources(instr, info);
   if (s.num_literals && info->short_op && (*words = shorten_scalar(instr, info, &s)))
      return words + 1;

   uint32_t def = info->num_defs ? (uint32_t)instr->operands[0].reg << 16 : 0;
   uint32_t code = info->code;
   if (info->format == AMD_FORMAT_SOP2)
      return finish_alu(words, 0x80000000 | code << 23 | def | s.field[1] << 8 | s.field[0], &s);
   if (info->format == AMD_FORMAT_SOPC)
      return finish_alu(words, 0xbf000000 | code << 16 | s.field[1] << 8 | s.field[0], &s);

   return finish_alu(words, 0xbe800000 | def | code << 8 | s.field[0], &s);
}

static uint32_t *
encode_sopk(const mir_instr *instr, const amd_op_info *info, uint32_t *words)
{
   bool has_literal = info->properties & AMD_PROP_LITERAL;
   words[0] = sopk_word(info, has_literal ? 0 : instr->operands[0].reg, instr->imm[0]);
   words[1] = instr->operands[0].value;
   return words + 1 + has_literal;
}

/* A VOP1, VOP2 or VOPC word. */
static ALWAYS_INLINE uint32_t
short_vector_word(const amd_op_info *info, unsigned def, unsigned first, unsigned second)
{
   uint32_t code = info->code;
   if (info->format == AMD_FORMAT_VOP2)
      return code << 25 | def << 17 | (second & 0xff) << 9 | first;
   if (info->format == AMD_FORMAT_VOP1)
      return 0x7e000000 | def << 17 | code << 9 | first;
   return 0x7c000000 | code << 17 | (second & 0xff) << 9 | first;
}

/* VOP2 needs a VGPR as its second source. Returns 0 if swapping does not give it one. */
static ALWAYS_INLINE uint32_t
binary_word(const amd_op_info *info, unsigned def, const alu_sources *s)
{
   if (s->field[1] >= AMD_REG_V0)
      return short_vector_word(info, def, s->field[0], s->field[1]);
   if (s->field[0] >= AMD_REG_V0 && info->swapped)
      return short_vector_word(&amd_op_infos[info->swapped], def, s->field[1], s->field[0]);
   return 0;
}

/* The VOP2 word that does the work of a multiply-add or dot product without modifiers, or 0. */
static ALWAYS_INLINE uint32_t
accumulating_word(const amd_op_info *info, unsigned def, const alu_sources *s)
{
   if (s->field[2] == AMD_REG_V0 + def)
      return binary_word(&amd_op_infos[info->short_op], def, s);
   if (s->num_literals != 1 || info->format != AMD_FORMAT_VOP3)
      return 0;

   bool half = info->def_types[0] == AMD_TYPE_F16;
   if (s->field[2] == AMD_REG_LITERAL)
      return binary_word(&amd_op_infos[half ? AMD_OP_V_FMAAK_F16 : AMD_OP_V_FMAAK_F32], def, s);
   if (s->field[2] < AMD_REG_V0)
      return 0;
   return short_vector_word(&amd_op_infos[half ? AMD_OP_V_FMAMK_F16 : AMD_OP_V_FMAMK_F32], def,
                            s->field[0] == AMD_REG_LITERAL ? s->field[1] : s->field[0],
                            s->field[2]);
}

/* Outside VOP3, lane masks are implicitly VCC. */
static ALWAYS_INLINE bool
masks_are_vcc(const mir_instr *instr, const amd_op_info *info, const alu_sources *s)
{
   if (info->format == AMD_FORMAT_VOPC)
      return !info->num_defs || instr->operands[0].reg == AMD_REG_VCC;
   return info->src_types[2] != AMD_TYPE_MASK ||
          (s->field[2] == AMD_REG_VCC &&
           (info->num_defs == 1 || instr->operands[1].reg == AMD_REG_VCC));
}

static ALWAYS_INLINE uint32_t *
encode_vop3(const mir_instr *instr, const amd_op_info *info, unsigned def, alu_sources s,
            uint32_t *words)
{
   uint32_t mods = instr->imm[0];
   uint32_t code = info->code + (info->format == AMD_FORMAT_VOP2   ? 0x100
                                 : info->format == AMD_FORMAT_VOP1 ? 0x180
                                                                   : 0);
   uint32_t word = code << 16 | (mods & AMD_CLAMP) << 2 | (mods >> 3 & 0x7f) << 8 | def;
   uint32_t high = (mods & 7) << 29;

   if (info->format == AMD_FORMAT_VOP3P) {
      /* A source that is absent, or that has no halves, takes the neutral setting. */
      uint32_t high_halves = info->src_types[0] == AMD_TYPE_B32 ? 7 : mods >> 10 & 7;
      high_halves |= info->num_srcs == 2 ? 4 : 0;
      word |= 0xcc000000 | (high_halves & 4) << 12;
      high |= (high_halves & 3) << 27;
   } else {
      word |= 0xd4000000 | (info->num_defs == 2 ? (uint32_t)instr->operands[1].reg << 8 : 0);
      word |= info->properties & AMD_PROP_WRITES_EXEC ? AMD_REG_EXEC : 0;
      high |= (mods & AMD_OMOD_MASK) << 13;
   }
   if (info->properties & AMD_PROP_TIED)
      s.field[2] = 0;

   words[0] = word;
   return finish_alu(words + 1, high | s.field[2] << 18 | s.field[1] << 9 | s.field[0], &s);
}

static uint32_t
sdwa_source(const mir_instr *instr, const alu_sources *s, unsigned index)
{
   unsigned select = instr->imm[1] >> (4 * index);
   uint32_t mods = instr->imm[0] >> index;
   return ((select & 7) + 6) % 7 | (select & AMD_SEL_SIGN_EXTEND) | (mods & AMD_NEG(0)) << 4 |
          (mods & AMD_ABS(0)) << 2 | (s->field[index] < AMD_REG_V0) << 7;
}

static uint32_t
sdwa_word(const mir_instr *instr, const amd_op_info *info, unsigned def, const alu_sources *s)
{
   uint32_t word = sdwa_source(instr, s, 0) << 16;
   if (info->num_srcs > 1)
      word |= sdwa_source(instr, s, 1) << 24;
   if (info->format == AMD_FORMAT_VOPC)
      return info->num_defs && def != AMD_REG_VCC ? word | 0x8000 | def << 8 : word;

   unsigned select = instr->imm[1] >> 8;
   unsigned rest = instr->imm[1] & AMD_SDWA_PRESERVE ? 2 : (select & AMD_SEL_SIGN_EXTEND) != 0;
   return word | ((select & 7) + 6) % 7 << 8 | rest << 11 |
          (instr->imm[0] & (AMD_CLAMP | AMD_OMOD_MASK));
}

/* DPP and SDWA put a marker in the first source's field, and that source in a second word. */
static NOINLINE uint32_t *
encode_extended(const mir_instr *instr, const amd_op_info *info, unsigned def, uint32_t *words)
{
   alu_sources s = read_sources(instr, info);
   uint32_t mods = instr->imm[0];
   bool fetch_inactive = instr->imm[1] & AMD_DPP_FETCH_INACTIVE;
   uint32_t word = instr->imm[1] << 8;
   unsigned marker = 0xe9 + fetch_inactive;

   if (mods & AMD_SDWA) {
      marker = 0xf9;
      word = sdwa_word(instr, info, def, &s);
   } else if (mods & AMD_DPP16) {
      marker = 0xfa;
      word |= (uint32_t)fetch_inactive << 18 | (mods & AMD_NEG(0)) << 20 |
              (mods & AMD_ABS(0)) << 18 | (mods & AMD_NEG(1)) << 21 | (mods & AMD_ABS(1)) << 19;
   }
   words[0] = short_vector_word(info, def, marker, s.field[1]);
   words[1] = word | (s.field[0] & 0xff);
   return words + 2;
}

static NOINLINE uint32_t *
encode_vector(const mir_instr *instr, const amd_op_info *info, uint32_t *words)
{
   alu_sources s = read_sources(instr, info);
   unsigned def = info->num_defs ? instr->operands[0].reg & 0xff : 0;
   uint32_t mods = instr->imm[0];
   uint32_t word = 0;

   if (info->format >= AMD_FORMAT_VOP3) {
      if (info->short_op && mods == (info->format == AMD_FORMAT_VOP3P ? AMD_PACKED : 0))
         word = accumulating_word(info, def, &s);
   } else if (unlikely(mods)) {
      if (mods & (AMD_DPP16 | AMD_DPP8 | AMD_SDWA))
         return encode_extended(instr, info, def, words);
   } else if (info->format == AMD_FORMAT_VOP1) {
      word = short_vector_word(info, def, s.field[0], 0);
   } else if (masks_are_vcc(instr, info, &s)) {
      bool literal_second = (info->properties & AMD_PROP_LITERAL) && !info->swapped;
      word = literal_second ? short_vector_word(info, def, s.field[0], s.field[2])
                            : binary_word(info, def, &s);
   }
   return word ? finish_alu(words, word, &s) : encode_vop3(instr, info, def, s, words);
}

static uint32_t
vgpr(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_UNDEF ? 0 : operand.reg & 0xff;
}

static uint32_t
sgpr_or(mir_operand operand, unsigned absent)
{
   if (operand.kind == MIR_OPERAND_CONST)
      return amd_constant_code(operand.value, AMD_TYPE_B32);
   return operand.kind == MIR_OPERAND_UNDEF ? absent : operand.reg;
}

static bool
has_result(const mir_instr *instr, const amd_op_info *info)
{
   return info->num_defs && instr->num_defs;
}

/* The cache bits, each at its position. An atomic's GLC bit asks for the old value. */
static uint64_t
cache_bits(const mir_instr *instr, const amd_op_info *info, unsigned glc, unsigned dlc,
           unsigned slc)
{
   uint64_t flags = instr->imm[1];
   if (info->properties & AMD_PROP_ATOMIC)
      flags = (flags & AMD_MEM_SLC) | has_result(instr, info);
   return (flags & 1) << glc | (flags >> 1 & 1) << dlc | (flags >> 2 & 1) << slc;
}

static uint64_t
smem_bits(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   uint64_t bits = 0xf4000000 | (uint32_t)info->code << 18;
   if (info->num_defs)
      bits |= (uint32_t)instr->operands[0].reg << 6;
   if (!info->num_srcs)
      return bits;

   uint32_t high = sgpr_or(srcs[1], AMD_REG_NULL) << 25 | (instr->imm[0] & 0x1fffff);
   return bits | srcs[0].reg >> 1 | (instr->imm[1] & AMD_MEM_GLC) << 16 |
          (instr->imm[1] & AMD_MEM_DLC) << 13 | (uint64_t)high << 32;
}

static uint64_t
ds_bits(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   uint32_t high = info->num_defs ? vgpr(instr->operands[0]) << 24 : 0;
   for (unsigned i = 0; i < info->num_srcs; i++)
      high |= vgpr(srcs[i]) << (8 * i);
   return 0xd8000000 | (uint32_t)info->code << 18 | instr->imm[0] | (uint64_t)high << 32;
}

static uint64_t
buffer_bits(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   uint64_t code = info->code;
   uint64_t bits = 0xe0000000 | code << 18;
   if (info->format == AMD_FORMAT_MTBUF)
      bits = 0xe8000000 | (instr->imm[1] >> 8) << 19 | (code & 7) << 16 | (code >> 3) << 53;
   if (!info->num_srcs)
      return bits;

   unsigned indexed = (instr->imm[1] & AMD_MEM_INDEXED) != 0;
   unsigned has_offset = srcs[1].kind != MIR_OPERAND_UNDEF && srcs[1].size > indexed;
   mir_operand data = info->num_srcs == 4 ? srcs[3] : instr->operands[0];
   uint32_t high = sgpr_or(srcs[2], ZERO_FIELD) << 24 | (uint32_t)(srcs[0].reg >> 2) << 16 |
                   vgpr(data) << 8 | vgpr(srcs[1]);
   return bits | cache_bits(instr, info, 14, 15, 54) | indexed << 13 | has_offset << 12 |
          instr->imm[0] | (uint64_t)high << 32;
}

static uint64_t
flat_bits(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs)
{
   bool global = info->format == AMD_FORMAT_GLOBAL;
   unsigned no_base = srcs[0].kind == MIR_OPERAND_UNDEF ? NO_SCRATCH_ADDRESS : AMD_REG_NULL;
   uint32_t high = sgpr_or(srcs[1], no_base) << 16 | vgpr(srcs[0]);
   if (info->num_srcs == 3)
      high |= vgpr(srcs[2]) << 8;
   if (has_result(instr, info))
      high |= vgpr(instr->operands[0]) << 24;
   return (global ? 0xdc008000 : 0xdc004000) | (uint32_t)info->code << 18 |
          cache_bits(instr, info, 16, 12, 17) | (instr->imm[0] & 0xfff) | (uint64_t)high << 32;
}

static uint64_t
export_bits(const mir_instr *instr, const mir_operand *srcs)
{
   uint32_t enabled = 0, high = 0;
   for (unsigned i = 0; i < 4; i++) {
      if (srcs[i].kind != MIR_OPERAND_UNDEF)
         enabled |= instr->imm[0] & AMD_EXP_COMPRESSED ? 3u << (2 * i) : 1u << i;
      high |= vgpr(srcs[i]) << (8 * i);
   }
   return 0xf8000000 | instr->imm[0] << 4 | enabled | (uint64_t)high << 32;
}

static uint32_t *
put_pair(uint32_t *words, uint64_t bits)
{
   words[0] = (uint32_t)bits;
   words[1] = (uint32_t)(bits >> 32);
   return words + 2;
}

static uint32_t *
encode_image(const mir_instr *instr, const amd_op_info *info, const mir_operand *srcs,
             uint32_t *words)
{
   const mir_operand *addresses = srcs + 3;
   unsigned count = instr->num_srcs - 3u;
   bool consecutive = true;
   for (unsigned i = 1; i < count; i++)
      consecutive &= vgpr(addresses[i]) == vgpr(addresses[0]) + i;
   unsigned extra_words = consecutive ? 0 : DIV_ROUND_UP(count - 1, 4);

   uint32_t flags = instr->imm[0];
   uint32_t low = 0xf0000000 | (uint32_t)info->code << 18 | (flags & AMD_IMAGE_UNORM) << 5 |
                  (flags & AMD_IMAGE_DMASK) << 8 | (flags >> 4 & 7) << 3 | extra_words << 1;
   uint32_t high = (flags & (AMD_IMAGE_A16 | AMD_IMAGE_D16)) << 22 |
                   sgpr_or(srcs[1], 0) >> 2 << 21 | (uint32_t)(srcs[0].reg >> 2) << 16 |
                   vgpr(addresses[0]) |
                   vgpr(has_result(instr, info) ? instr->operands[0] : srcs[2]) << 8;
   words = put_pair(words, low | cache_bits(instr, info, 13, 7, 25) | (uint64_t)high << 32);

   memset(words, 0, extra_words * sizeof(*words));
   for (unsigned i = 1; extra_words && i < count; i++)
      words[(i - 1) / 4] |= vgpr(addresses[i]) << (8 * ((i - 1) % 4));
   return words + extra_words;
}

static NOINLINE uint32_t *
encode_other(const mir_instr *instr, const amd_op_info *info, uint32_t *words)
{
   const mir_operand *srcs = instr->operands + instr->num_defs;
   switch ((amd_format)info->format) {
   case AMD_FORMAT_SOPK: return encode_sopk(instr, info, words);
   case AMD_FORMAT_SOPP: *words = amd_sopp_word(instr->op, instr->imm[0]); return words + 1;
   case AMD_FORMAT_VINTRP:
      *words = 0xc8000000 | vgpr(instr->operands[0]) << 18 | (uint32_t)info->code << 16 |
               instr->imm[0] << 8 | (info->num_srcs ? vgpr(srcs[0]) : instr->imm[1]);
      return words + 1;
   case AMD_FORMAT_SMEM: return put_pair(words, smem_bits(instr, info, srcs));
   case AMD_FORMAT_DS: return put_pair(words, ds_bits(instr, info, srcs));
   case AMD_FORMAT_MUBUF:
   case AMD_FORMAT_MTBUF: return put_pair(words, buffer_bits(instr, info, srcs));
   case AMD_FORMAT_GLOBAL:
   case AMD_FORMAT_SCRATCH: return put_pair(words, flat_bits(instr, info, srcs));
   case AMD_FORMAT_MIMG: return encode_image(instr, info, srcs, words);
   case AMD_FORMAT_EXP: return put_pair(words, export_bits(instr, srcs));
   default: assert(!"a pseudo-instruction has no encoding"); return words;
   }
}

uint32_t *
amd_encode(const mir_instr *instr, uint32_t *words)
{
   const amd_op_info *info = &amd_op_infos[instr->op];
   if (likely(info->format >= AMD_FORMAT_VOP1 && info->format <= AMD_FORMAT_VOP3P))
      return encode_vector(instr, info, words);
   if (info->format == AMD_FORMAT_SOP1 || info->format == AMD_FORMAT_SOP2 ||
       info->format == AMD_FORMAT_SOPC)
      return encode_scalar(instr, info, words);
   return encode_other(instr, info, words);
}
