/* Tells the encodings apart, and decodes the operand codes that they share. */
#include "amd/sim/wave.h"

#define FIRST_INTEGER 128  /* 0 to 64 */
#define FIRST_NEGATIVE 193 /* -1 to -16 */
#define LAST_NEGATIVE 208
#define FIRST_FLOAT 240

static const struct {
   uint16_t f16;
   uint32_t f32;
   uint64_t f64;
} inline_floats[] = {
   {0x3800, 0x3f000000, 0x3fe0000000000000}, /* 0.5 */
   {0xb800, 0xbf000000, 0xbfe0000000000000}, /* -0.5 */
   {0x3c00, 0x3f800000, 0x3ff0000000000000}, /* 1 */
   {0xbc00, 0xbf800000, 0xbff0000000000000}, /* -1 */
   {0x4000, 0x40000000, 0x4000000000000000}, /* 2 */
   {0xc000, 0xc0000000, 0xc000000000000000}, /* -2 */
   {0x4400, 0x40800000, 0x4010000000000000}, /* 4 */
   {0xc400, 0xc0800000, 0xc010000000000000}, /* -4 */
   {0x3118, 0x3e22f983, 0x3fc45f306dc9c882}, /* 1 / (2 pi) */
};

void
amdsim_unknown_opcode(amdsim_wave *wave, const char *encoding, unsigned opcode)
{
   amdsim_fault(wave, "has %s opcode 0x%x, which is unknown or not simulated", encoding, opcode);
}

unsigned
amdsim_type_dwords(const amdsim_wave *wave, operand_type type)
{
   if (type == MASK)
      return amdsim_halves(wave);
   return type == B64 || type == I64 || type == F64 ? 2 : type != NONE;
}

amdsim_operand
amdsim_vgprs(unsigned first, unsigned dwords)
{
   if (!dwords)
      return (amdsim_operand){0};
   return (amdsim_operand){.kind = OPERAND_VGPR, .reg = (uint16_t)first, .dwords = (uint8_t)dwords};
}

amdsim_operand
amdsim_constant(uint64_t value)
{
   return (amdsim_operand){.kind = OPERAND_CONSTANT, .constant = value};
}

amdsim_operand
amdsim_decode_sgprs(amdsim_wave *wave, unsigned code, unsigned dwords)
{
   if (!dwords)
      return (amdsim_operand){0};
   if (code == REG_NULL)
      return amdsim_constant(0);

   unsigned end = code + dwords;
   bool exists = end <= REG_TTMP || (code == REG_M0 && dwords == 1) ||
                 (code >= REG_EXEC && end <= REG_SCALAR_END);
   if (!exists)
      amdsim_fault(wave, "names scalar registers %u to %u, which a shader lacks", code, end - 1);
   if (code % MIN2(dwords, 4))
      amdsim_fault(wave, "names s[%u:%u], which is misaligned", code, end - 1);
   return (amdsim_operand){.kind = OPERAND_SGPR, .reg = (uint16_t)code, .dwords = (uint8_t)dwords};
}

/* A 16-bit integer operand sees the low half of the 32-bit pattern. */
static uint64_t
inline_float(unsigned index, operand_type type, unsigned dwords)
{
   if (type == F16 || type == H16 || type == V2F16)
      return inline_floats[index].f16;
   return dwords == 2 ? inline_floats[index].f64 : inline_floats[index].f32;
}

/* The word after the instruction's own: encodings with the top two bits set have two. */
static uint64_t
read_literal(amdsim_instr *instr, operand_type type)
{
   unsigned at = instr->words[0] >> 30 == 3 ? 2 : 1;
   instr->dwords = (uint8_t)(at + 1);
   if (type == F64)
      return (uint64_t)instr->words[at] << 32;
   return type == I64 ? (uint64_t)util_sign_extend(instr->words[at], 32) : instr->words[at];
}

static amdsim_operand
decode_value(amdsim_wave *wave, amdsim_instr *instr, unsigned code, operand_type type)
{
   unsigned dwords = amdsim_type_dwords(wave, type);
   if (code >= REG_VGPR)
      return amdsim_vgprs(code - REG_VGPR, dwords);
   if (code < REG_SCALAR_END)
      return amdsim_decode_sgprs(wave, code, dwords);
   if (code < FIRST_NEGATIVE)
      return amdsim_constant(code - FIRST_INTEGER);
   if (code <= LAST_NEGATIVE)
      return amdsim_constant(~(uint64_t)(code - FIRST_NEGATIVE) & util_mask(32 * dwords));
   if (code - FIRST_FLOAT < ARRAY_SIZE(inline_floats))
      return amdsim_constant(inline_float(code - FIRST_FLOAT, type, dwords));
   if (code >= REG_VCCZ && code <= REG_SCC)
      return (amdsim_operand){.kind = OPERAND_STATUS, .reg = (uint16_t)code};
   if (code != REG_LITERAL)
      amdsim_fault(wave, "has source %u, which is reserved or not simulated", code);

   amdsim_operand literal = amdsim_constant(read_literal(instr, type));
   literal.reg = REG_LITERAL;
   return literal;
}

amdsim_operand
amdsim_decode_source(amdsim_wave *wave, amdsim_instr *instr, unsigned code, operand_type type)
{
   if (type == NONE)
      return (amdsim_operand){0};
   amdsim_operand operand = decode_value(wave, instr, code, type);
   operand.type = (uint8_t)type;
   return operand;
}

amdsim_operand
amdsim_decode_scalar_offset(amdsim_wave *wave, amdsim_instr *instr, unsigned code)
{
   if (code == REG_LITERAL)
      amdsim_fault(wave, "cannot have a literal offset");
   return amdsim_decode_source(wave, instr, code, B32);
}

/* In order of priority: longer prefixes are carved out of shorter ones. */
static const struct encoding {
   const char *name;
   uint16_t prefix;
   uint8_t prefix_bits, dwords, unit;
   amdsim_decoder *decode;
} encodings[] = {
   {"VOP1", 0x3f, 7, 1, AMDSIM_VALU, amdsim_decode_vop1},
   {"VOPC", 0x3e, 7, 1, AMDSIM_VALU, amdsim_decode_vopc},
   {"VOP2", 0x0, 1, 1, AMDSIM_VALU, amdsim_decode_vop2},
   {"SOP1", 0x17d, 9, 1, AMDSIM_SALU, amdsim_decode_sop1},
   {"SOPC", 0x17e, 9, 1, AMDSIM_SALU, amdsim_decode_sopc},
   {"SOPP", 0x17f, 9, 1, AMDSIM_CONTROL, amdsim_decode_sopp},
   {"SOPK", 0xb, 4, 1, AMDSIM_SALU, amdsim_decode_sopk},
   {"SOP2", 0x2, 2, 1, AMDSIM_SALU, amdsim_decode_sop2},
   {"VINTRP", 0x32, 6, 1, AMDSIM_VALU, amdsim_decode_vintrp},
   {"VOP3P", 0x33, 6, 2, AMDSIM_VALU, amdsim_decode_vop3p},
   {"VOP3", 0x35, 6, 2, AMDSIM_VALU, amdsim_decode_vop3},
   {"DS", 0x36, 6, 2, AMDSIM_LDS, amdsim_decode_ds},
   {"FLAT", 0x37, 6, 2, AMDSIM_VMEM, amdsim_decode_flat},
   {"MUBUF", 0x38, 6, 2, AMDSIM_VMEM, amdsim_decode_mubuf},
   {"MTBUF", 0x3a, 6, 2, AMDSIM_VMEM, amdsim_decode_mtbuf},
   {"MIMG", 0x3c, 6, 2, AMDSIM_VMEM, amdsim_decode_mimg},
   {"SMEM", 0x3d, 6, 2, AMDSIM_SMEM, amdsim_decode_smem},
   {"EXP", 0x3e, 6, 2, AMDSIM_VMEM, amdsim_decode_export},
};

static void
note_registers(amdsim_wave *wave, amdsim_instr *instr, const amdsim_operand *operand)
{
   if (operand->kind != OPERAND_SGPR && operand->kind != OPERAND_VGPR)
      return;

   unsigned first = operand->reg;
   if (operand->kind == OPERAND_VGPR) {
      if (first + operand->dwords > MAX_VGPRS)
         amdsim_fault(wave, "names registers past v255");
      if (!operand->may_be_absent)
         instr->vgpr_end = (uint16_t)MAX2(instr->vgpr_end, first + operand->dwords);
      first += REG_VGPR;
   }
   for (unsigned code = first; code < first + operand->dwords; code++)
      instr->touched.words[code / 64] |= UINT64_C(1) << code % 64;
}

void
amdsim_decode(amdsim_wave *wave, amdsim_instr *instr, const uint32_t *words)
{
   *instr = (amdsim_instr){.dwords = 1, .name = "word"};
   memcpy(instr->words, words, sizeof(instr->words));

   const struct encoding *encoding = encodings;
   while (instr->words[0] >> (32 - encoding->prefix_bits) != encoding->prefix) {
      if (++encoding == encodings + ARRAY_SIZE(encodings))
         amdsim_fault(wave, "is not an instruction");
   }
   instr->name = encoding->name;
   instr->dwords = encoding->dwords;
   instr->unit = encoding->unit;
   encoding->decode(wave, instr);

   note_registers(wave, instr, &instr->dst);
   note_registers(wave, instr, &instr->scalar_dst);
   for (unsigned i = 0; i < ARRAY_SIZE(instr->src); i++)
      note_registers(wave, instr, &instr->src[i]);
   for (unsigned i = 0; i < instr->image.address_count; i++) {
      amdsim_operand address = amdsim_vgprs(instr->image.addresses[i], 1);
      note_registers(wave, instr, &address);
   }
   instr->wave_size = (uint8_t)wave->size;
}
