/* Decodes VOP1, VOP2, VOPC, VOP3 and VOP3P, with SDWA and DPP, and checks the constant bus. */
#include "amd/sim/valu.h"

/* Codes of the first source that announce a second word. */
enum {
   SRC_DPP8 = 0xe9,
   SRC_DPP8_FI = 0xea,
   SRC_SDWA = 0xf9,
   SRC_DPP16 = 0xfa
};

enum {
   SDWA_WORD_0 = 4,
   SDWA_DWORD = 6
};
enum {
   UNUSED_PAD,
   UNUSED_SIGN_EXTEND,
   UNUSED_PRESERVE
};

#define CONSTANT_BUS_SLOTS 2

static const valu_op *
find_op(amdsim_wave *wave, amdsim_instr *instr, unsigned number, unsigned opcode)
{
   static const valu_op *const tables[] = {amdsim_integer_ops, amdsim_float_ops, amdsim_lane_ops};
   const valu_op *op =
      number < VOP2 ? amdsim_find_comparison(number, &instr->valu.condition) : NULL;
   for (unsigned i = 0; !op && i < ARRAY_SIZE(tables); i++) {
      for (const valu_op *row = tables[i]; !op && row->name; row++)
         op = row->number == number ? row : NULL;
   }
   if (!op)
      amdsim_unknown_opcode(wave, instr->name, opcode);

   instr->op = op;
   instr->name = op->name;
   instr->execute = op->execute ? op->execute : amdsim_execute_valu;
   instr->checks_own_vgprs = op->execute && !(op->flags & PERMUTES);
   return op;
}

static bool
is_16_bit(operand_type type)
{
   return type == U16 || type == I16 || type == F16 || type == H16;
}

static bool
is_float(operand_type type)
{
   return type == F32 || type == F64 || type == F16 || type == H16 || type == V2F16;
}

static amdsim_operand
decode_mask(amdsim_wave *wave, unsigned code)
{
   return amdsim_decode_sgprs(wave, code, amdsim_halves(wave));
}

/* `code` is the destination field, or for a comparison the register that it writes. */
static void
decode_destination(amdsim_wave *wave, amdsim_instr *instr, unsigned number, unsigned code)
{
   const valu_op *op = instr->op;
   if (op->dst == MASK) {
      instr->scalar_dst = decode_mask(wave, number & VOPC_WRITES_EXEC ? REG_EXEC : code);
   } else if (op->flags & SCALAR_DST) {
      instr->dst = amdsim_decode_sgprs(wave, code, 1);
   } else {
      instr->dst = amdsim_vgprs(code, amdsim_type_dwords(wave, op->dst));
      instr->dst.width = is_16_bit(op->dst) ? 16 : 0;
      instr->dst.shift = op->flags & WRITES_HIGH ? 16 : 0;
      instr->valu.preserve = true;
   }
}

/* `codes` are the three source fields. The accumulator has none of its own. */
static void
decode_sources(amdsim_wave *wave, amdsim_instr *instr, const unsigned codes[3])
{
   const valu_op *op = instr->op;
   for (unsigned i = 0; i < 3; i++) {
      unsigned code =
         i == 2 && (op->flags & ACCUMULATES) ? REG_VGPR + (unsigned)instr->dst.reg : codes[i];
      instr->src[i] = amdsim_decode_source(wave, instr, code, op->src[i]);
      instr->src[i].shift_high = 16;
      if (op->src[i] == MASK && instr->src[i].kind == OPERAND_VGPR)
         amdsim_fault(wave, "has a VGPR as its lane mask");
   }
   if (op->flags & READS_VCC)
      instr->src[3] = amdsim_decode_source(wave, instr, REG_VCC, MASK);
}

static void
check_constant_bus(amdsim_wave *wave, const amdsim_instr *instr)
{
   unsigned used = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(instr->src); i++) {
      const amdsim_operand *src = &instr->src[i];
      bool on_bus = src->kind == OPERAND_SGPR || src->kind == OPERAND_STATUS ||
                    (src->kind == OPERAND_CONSTANT && src->reg == REG_LITERAL);
      for (unsigned j = 0; on_bus && j < i; j++) {
         const amdsim_operand *earlier = &instr->src[j];
         on_bus = earlier->kind != src->kind || earlier->reg != src->reg ||
                  earlier->dwords != src->dwords;
      }
      used += on_bus;
   }

   unsigned slots = ((const valu_op *)instr->op)->flags & ONE_SCALAR ? 1 : CONSTANT_BUS_SLOTS;
   if (used > slots)
      amdsim_fault(wave, "has %u scalar sources, but the constant bus carries %u", used, slots);
}

static void
check_modifiers(amdsim_wave *wave, const amdsim_instr *instr)
{
   const valu_op *op = instr->op;
   for (unsigned i = 0; i < 3; i++) {
      const amdsim_operand *src = &instr->src[i];
      /* LLVM 15 leaves these bits set on v_permlanex16_b32, which ignores them. */
      bool allowed =
         is_float(src->type) || (src->type == B32 && (op->flags & (SIGN_MODIFIERS | PERMUTES)));
      if (src->type && !allowed && (src->abs || src->neg || src->neg_high))
         amdsim_fault(wave, "has neg or abs on source %u, which is not a float", i);
   }
   /* On a float comparison or a conversion to an integer, clamp only concerns exceptions. */
   if (instr->valu.clamp && !is_float(op->dst) && !is_float(op->src[0]) && !(op->flags & SATURATES))
      amdsim_fault(wave, "has clamp, which this operation lacks");
   if (instr->valu.omod && !is_float(op->dst))
      amdsim_fault(wave, "has omod, but its result is not a float");
}

static void
finish(amdsim_wave *wave, amdsim_instr *instr)
{
   check_modifiers(wave, instr);
   check_constant_bus(wave, instr);
   for (unsigned i = 0; i < 3; i++) {
      amdsim_operand *src = &instr->src[i];
      src->whole_vgpr = src->kind == OPERAND_VGPR && (src->type == B32 || src->type == F32) &&
                        !src->width && !src->abs && !src->neg && (i || !instr->valu.dpp);
   }
}

static void
select_field(amdsim_wave *wave, amdsim_operand *operand, unsigned select)
{
   if (select > SDWA_DWORD)
      amdsim_fault(wave, "has the reserved SDWA select %u", select);
   operand->width = select == SDWA_DWORD ? 0 : select >= SDWA_WORD_0 ? 16 : 8;
   operand->shift = (uint8_t)(select % SDWA_WORD_0 * operand->width);
}

static void
decode_sdwa(amdsim_wave *wave, amdsim_instr *instr, uint32_t word)
{
   for (unsigned i = 0; i < 2 && instr->src[i].type; i++) {
      uint32_t fields = word >> (16 + 8 * i);
      select_field(wave, &instr->src[i], sim_bits(fields, 0, 3));
      instr->src[i].sign_extend = sim_bits(fields, 3, 1);
      instr->src[i].neg = sim_bits(fields, 4, 1);
      instr->src[i].abs = sim_bits(fields, 5, 1);
   }
   if (instr->dst.kind) {
      select_field(wave, &instr->dst, sim_bits(word, 8, 3));
      instr->dst.sign_extend = sim_bits(word, 11, 2) == UNUSED_SIGN_EXTEND;
      instr->valu.preserve = sim_bits(word, 11, 2) == UNUSED_PRESERVE;
      instr->valu.clamp = sim_bits(word, 13, 1);
      instr->valu.omod = (uint8_t)sim_bits(word, 14, 2);
   }
}

static void
decode_dpp16(amdsim_wave *wave, amdsim_instr *instr, uint32_t word)
{
   if (!amdsim_dpp_control_exists(sim_bits(word, 8, 9)))
      amdsim_fault(wave, "has DPP control 0x%x, which this chip lacks", sim_bits(word, 8, 9));
   instr->valu.dpp = DPP_16;
   instr->valu.fetch_inactive = sim_bits(word, 18, 1);
   instr->valu.zero_when_invalid = sim_bits(word, 19, 1);
   for (unsigned i = 0; i < 2; i++) {
      instr->src[i].neg = sim_bits(word, 20 + 2 * i, 1);
      instr->src[i].abs = sim_bits(word, 21 + 2 * i, 1);
   }
}

/* LLVM knows no DPP form of comparisons on this chip, but RADV uses it. */
static void
decode_second_word(amdsim_wave *wave, amdsim_instr *instr, unsigned kind)
{
   const valu_op *op = instr->op;
   if (op->execute || (op->flags & (LITERAL_FACTOR | LITERAL_ADDEND)) || instr->dst.dwords == 2 ||
       instr->src[0].dwords == 2 || (kind == SRC_SDWA && (op->flags & ACCUMULATES)))
      amdsim_fault(wave, "has no %s form", kind == SRC_SDWA ? "SDWA" : "DPP");

   if (kind == SRC_SDWA) {
      decode_sdwa(wave, instr, instr->words[1]);
   } else if (kind == SRC_DPP16) {
      decode_dpp16(wave, instr, instr->words[1]);
   } else {
      instr->valu.dpp = DPP_8;
      instr->valu.fetch_inactive = kind == SRC_DPP8_FI;
      instr->valu.zero_when_invalid = true;
   }
}

/* VOP1, VOP2 and VOPC. Whatever does not fit in them is VCC. */
static void
decode_short(amdsim_wave *wave, amdsim_instr *instr, unsigned first_number, unsigned opcode)
{
   unsigned number = first_number + opcode;
   const valu_op *op = find_op(wave, instr, number, opcode);
   uint32_t word = instr->words[0], second = instr->words[1];
   unsigned src0 = sim_bits(word, 0, 9);
   unsigned codes[3] = {src0, REG_VGPR + sim_bits(word, 9, 8), REG_VCC};
   unsigned dst = op->dst == MASK ? REG_VCC : sim_bits(word, 17, 8);

   bool extended = src0 == SRC_SDWA || src0 == SRC_DPP16 || src0 == SRC_DPP8 || src0 == SRC_DPP8_FI;
   if (extended) {
      instr->dwords = 2;
      codes[0] = REG_VGPR + sim_bits(second, 0, 8);
   }
   if (src0 == SRC_SDWA) {
      codes[0] -= sim_bits(second, 23, 1) * REG_VGPR;
      codes[1] -= sim_bits(second, 31, 1) * REG_VGPR;
      if (codes[0] == REG_LITERAL || codes[1] == REG_LITERAL)
         amdsim_fault(wave, "cannot have both SDWA and a literal");
      if (op->dst == MASK && sim_bits(second, 15, 1))
         dst = sim_bits(second, 8, 7);
   }
   if (op->flags & (LITERAL_FACTOR | LITERAL_ADDEND)) {
      codes[2] = codes[1];
      codes[op->flags & LITERAL_FACTOR ? 1 : 2] = REG_LITERAL;
   }

   decode_destination(wave, instr, number, dst);
   if (op->flags & WRITES_FLAG)
      instr->scalar_dst = decode_mask(wave, REG_VCC);
   decode_sources(wave, instr, codes);
   if (extended)
      decode_second_word(wave, instr, src0);
   finish(wave, instr);
}

void
amdsim_decode_vop1(amdsim_wave *wave, amdsim_instr *instr)
{
   unsigned opcode = sim_bits(instr->words[0], 9, 8);
   if (VOP1 + opcode >= VOP1_END)
      amdsim_unknown_opcode(wave, "VOP1", opcode);
   decode_short(wave, instr, VOP1, opcode);
}

void
amdsim_decode_vop2(amdsim_wave *wave, amdsim_instr *instr)
{
   decode_short(wave, instr, VOP2, sim_bits(instr->words[0], 25, 6));
}

void
amdsim_decode_vopc(amdsim_wave *wave, amdsim_instr *instr)
{
   decode_short(wave, instr, VOPC, sim_bits(instr->words[0], 17, 8));
}

static const valu_op *
decode_long(amdsim_wave *wave, amdsim_instr *instr, unsigned first_number, unsigned opcode)
{
   const valu_op *op = find_op(wave, instr, first_number + opcode, opcode);
   uint32_t second = instr->words[1];
   unsigned codes[3] = {sim_bits(second, 0, 9), sim_bits(second, 9, 9), sim_bits(second, 18, 9)};
   decode_destination(wave, instr, first_number + opcode, sim_bits(instr->words[0], 0, 8));
   decode_sources(wave, instr, codes);
   instr->valu.clamp = sim_bits(instr->words[0], 15, 1);
   for (unsigned i = 0; i < 3; i++)
      instr->src[i].neg = sim_bits(second, 29 + i, 1);
   return op;
}

/* On this chip, only operations that have no shorter encoding can choose halves. */
static void
decode_opsel(amdsim_wave *wave, amdsim_instr *instr, unsigned opsel, bool has_short_form)
{
   const valu_op *op = instr->op;
   if (op->flags & PERMUTES) {
      instr->valu.fetch_inactive = opsel & 1;
      instr->valu.zero_when_invalid = opsel & 2;
      return;
   }
   for (unsigned i = 0; i < 4; i++) {
      amdsim_operand *operand = i < 3 ? &instr->src[i] : &instr->dst;
      if (!(opsel >> i & 1))
         continue;
      if (has_short_form || !is_16_bit(i < 3 ? op->src[i] : op->dst))
         amdsim_fault(wave, "has op_sel bit %u, which this operation lacks", i);
      operand->shift = operand->width = 16;
   }
}

void
amdsim_decode_vop3(amdsim_wave *wave, amdsim_instr *instr)
{
   uint32_t word = instr->words[0];
   unsigned number = sim_bits(word, 16, 10);
   bool has_short_form = number < VOP2 + 0x40 || (number >= VOP1 && number < VOP1_END);
   const valu_op *op = decode_long(wave, instr, 0, number);
   if ((op->flags & (LITERAL_FACTOR | LITERAL_ADDEND)) || op->src[0] == V2F16)
      amdsim_fault(wave, "has no VOP3 form");

   instr->valu.omod = (uint8_t)sim_bits(instr->words[1], 27, 2);
   if (op->flags & WRITES_FLAG) {
      instr->scalar_dst = decode_mask(wave, sim_bits(word, 8, 7));
   } else {
      for (unsigned i = 0; i < 3; i++)
         instr->src[i].abs = sim_bits(word, 8 + i, 1);
      decode_opsel(wave, instr, sim_bits(word, 11, 4), has_short_form);
   }
   finish(wave, instr);
}

void
amdsim_decode_vop3p(amdsim_wave *wave, amdsim_instr *instr)
{
   uint32_t word = instr->words[0], second = instr->words[1];
   const valu_op *op = decode_long(wave, instr, VOP3P, sim_bits(word, 16, 7));
   unsigned opsel_high = sim_bits(second, 27, 2) | sim_bits(word, 14, 1) << 2;

   for (unsigned i = 0; i < 3; i++) {
      amdsim_operand *src = &instr->src[i];
      bool high = opsel_high >> i & 1;
      if ((op->flags & MIXED) && high) {
         *src = amdsim_decode_source(wave, instr, sim_bits(second, 9 * i, 9), F16);
         src->neg = sim_bits(second, 29 + i, 1);
         src->width = 16;
      }
      src->shift = sim_bits(word, 11 + i, 1) ? 16 : 0;
      src->shift_high = high ? 16 : 0;
      if (op->flags & MIXED)
         src->abs = sim_bits(word, 8 + i, 1);
      else
         src->neg_high = sim_bits(word, 8 + i, 1);
   }
   finish(wave, instr);
}
