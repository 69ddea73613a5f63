/* Machine code back into instructions. */
#include "intel/isa/intel_encoding.h"

static unsigned
stride_of(unsigned code)
{
   return (1u << code) / 2;
}

static bool
decode_swsb(intel_gen gen, unsigned code, intel_instr *instr)
{
   intel_swsb *swsb = &instr->swsb;
   bool is_send = intel_op_has(instr->op, INTEL_PROP_SEND);
   if (code & 0x80) {
      swsb->distance = code >> 4 & 7;
      swsb->pipe = is_send && gen == INTEL_DG2 ? INTEL_PIPE_ALL : INTEL_PIPE_INFERRED;
      swsb->use = is_send || instr->op == INTEL_OP_MATH ? INTEL_TOKEN_SET : INTEL_TOKEN_DST;
      swsb->token = code & 15;
      return swsb->distance;
   }
   if (code >= 0x20 && code < 0x50) {
      swsb->use = code >= 0x40 ? INTEL_TOKEN_SET : code >= 0x30 ? INTEL_TOKEN_SRC : INTEL_TOKEN_DST;
      swsb->token = code & 15;
      return true;
   }
   static const uint8_t pipes[16] = {
      [1] = INTEL_PIPE_ALL, [2] = INTEL_PIPE_FLOAT, [3] = INTEL_PIPE_INT, [10] = INTEL_PIPE_LONG};
   swsb->distance = code & 7;
   swsb->pipe = pipes[code >> 3];
   return code < 8 || (gen == INTEL_DG2 && swsb->pipe && swsb->distance);
}

static intel_reg
decode_place(unsigned code, bool indirect, intel_type type)
{
   if (indirect) {
      return (intel_reg){.value = (uint32_t)util_sign_extend(code, 10),
                         .file = INTEL_REG_INDIRECT,
                         .type = type,
                         .address = code >> 10 & 15};
   }
   return (intel_reg){.value = code >> 1 & 0x1fff, .file = code & 1, .type = type};
}

static intel_reg
decode_immediate(uint32_t bits, intel_type type)
{
   return intel_imm(intel_type_size(type) == 2 ? bits & 0xffff : bits, type);
}

static bool
decode_source(uint32_t code, intel_type type, unsigned modifiers, intel_reg *reg)
{
   unsigned width = code >> 17 & 7, vstride = code >> 20 & 15;
   *reg = decode_place(code >> 2, code >> 16 & 1, type);
   reg->hstride = stride_of(code & 3);
   reg->width = (1u << width) & 31;
   reg->vstride = vstride == 15 ? INTEL_VSTRIDE_PER_ROW : stride_of(vstride) & 63;
   reg->abs = modifiers & 1;
   reg->negate = modifiers >> 1 & 1;
   return width <= 4 && (vstride <= 6 || (vstride == 15 && reg->file == INTEL_REG_INDIRECT));
}

static bool
decode_short(const intel_bits *bits, intel_instr *instr)
{
   bool has_function = instr->op == INTEL_OP_MATH || instr->op == INTEL_OP_SYNC;
   *(has_function ? &instr->function : &instr->condition) = (uint8_t)intel_field(bits, 95, 92);
   instr->dst =
      decode_place(intel_field(bits, 63, 50), intel_field(bits, 35, 35), intel_field(bits, 39, 36));
   instr->dst.hstride = stride_of(intel_field(bits, 49, 48));

   intel_type type = intel_field(bits, 43, 40);
   if (intel_field(bits, 46, 46)) {
      instr->src[0] = decode_immediate(intel_field(bits, 127, 96), type);
      return intel_num_srcs(instr) == 1 && intel_type_size(type) < 8;
   }
   if (!decode_source(intel_field(bits, 87, 64), type, intel_field(bits, 45, 44), &instr->src[0]))
      return false;
   if (intel_num_srcs(instr) == 1)
      return true;

   type = intel_field(bits, 91, 88);
   if (!intel_field(bits, 47, 47)) {
      return decode_source(intel_field(bits, 119, 96), type, intel_field(bits, 121, 120),
                           &instr->src[1]);
   }
   instr->src[1] = decode_immediate(intel_field(bits, 127, 96), type);
   return true;
}

static intel_reg
decode_ternary_source(uint32_t code, bool immediate, intel_type type, unsigned vstride_code)
{
   static const uint8_t vstrides[4] = {0, 1, 4, 8};
   if (immediate)
      return intel_imm(code, type);

   intel_reg reg = decode_place(code >> 2, false, type);
   reg.vstride = vstrides[vstride_code];
   reg.hstride = stride_of(code & 3);
   reg.width = !reg.hstride ? 1 : reg.vstride >= reg.hstride ? reg.vstride / reg.hstride : 16;
   return reg;
}

static void
decode_ternary(const intel_bits *bits, intel_instr *instr)
{
   intel_reg *src = instr->src;
   unsigned is_float = intel_field(bits, 39, 39) << 3;
   instr->dst = decode_place(intel_field(bits, 63, 50), false, intel_field(bits, 39, 36));
   instr->dst.hstride = 1 + intel_field(bits, 48, 48);
   src[0] = decode_ternary_source(intel_field(bits, 79, 64), intel_field(bits, 46, 46),
                                  is_float | intel_field(bits, 42, 40),
                                  intel_field(bits, 43, 43) << 1 | intel_field(bits, 35, 35));
   src[1] =
      decode_ternary_source(intel_field(bits, 111, 96), false, is_float | intel_field(bits, 90, 88),
                            intel_field(bits, 91, 91) << 1 | intel_field(bits, 83, 83));
   src[2] = decode_ternary_source(intel_field(bits, 127, 112), intel_field(bits, 47, 47),
                                  is_float | intel_field(bits, 82, 80), 0);
   src[2].vstride = src[2].hstride;
   src[2].width = 1;
   src[2].hstride = 0;

   if (instr->op == INTEL_OP_BFN) {
      static const uint8_t conditions[4] = {0, INTEL_COND_EQ, INTEL_COND_GT, INTEL_COND_LT};
      instr->condition = conditions[intel_field(bits, 45, 44)];
      instr->function = (uint8_t)(intel_field(bits, 95, 92) << 4 | intel_field(bits, 87, 84));
      return;
   }
   instr->condition = (uint8_t)intel_field(bits, 95, 92);
   unsigned modifiers[3] = {intel_field(bits, 45, 44), intel_field(bits, 87, 86),
                            intel_field(bits, 85, 84)};
   for (unsigned i = 0; i < 3; i++) {
      src[i].abs = modifiers[i] & 1;
      src[i].negate = modifiers[i] >> 1 & 1;
   }
}

/* The descriptors have taken the bits that would name a byte. */
static intel_reg
decode_payload(unsigned code)
{
   return decode_place(code & ~0x3eu, false, INTEL_TYPE_UD);
}

static bool
decode_send(const intel_bits *bits, intel_instr *instr)
{
   instr->eot = instr->saturate;
   instr->saturate = false;
   instr->function = (uint8_t)intel_field(bits, 95, 92);
   instr->dst = decode_payload(intel_field(bits, 63, 50));
   instr->src[0] = decode_payload(intel_field(bits, 79, 66));
   instr->src[1] = decode_payload(intel_field(bits, 111, 98));

   instr->desc_in_a0 = intel_field(bits, 48, 48);
   if (!instr->desc_in_a0) {
      instr->desc = intel_field(bits, 91, 81) | intel_field(bits, 121, 113) << 11 |
                    intel_field(bits, 55, 51) << 20 | intel_field(bits, 71, 67) << 25 |
                    intel_field(bits, 123, 122) << 30;
   }

   instr->ex_desc_in_a0 = intel_field(bits, 49, 49);
   instr->ex_desc = intel_field(bits, 103, 99) << 6;
   if (instr->ex_desc_in_a0) {
      instr->extended_offset = intel_field(bits, 39, 39);
      instr->src[2] =
         intel_arf_reg(INTEL_ARF_ADDRESS, intel_field(bits, 42, 40) * 4, INTEL_TYPE_UD, 0);
      return true;
   }
   instr->ex_desc |= intel_field(bits, 47, 35) << 11 | intel_field(bits, 65, 64) << 24 |
                     intel_field(bits, 97, 96) << 26 | intel_field(bits, 127, 124) << 28;
   return true;
}

static bool
decode_native(intel_gen gen, const intel_bits *bits, intel_instr *instr)
{
   *instr = (intel_instr){
      .op = intel_ops_by_code[intel_field(bits, 6, 0)],
      .exec_size = (uint8_t)(1u << intel_field(bits, 18, 16)),
      .group = (uint8_t)(intel_field(bits, 21, 19) * 4),
      .flag = (uint8_t)intel_field(bits, 23, 22),
      .predicate = (uint8_t)intel_field(bits, 27, 24),
      .invert = intel_field(bits, 28, 28),
      .no_mask = intel_field(bits, 31, 31),
      .acc_write = intel_field(bits, 33, 33),
      .saturate = intel_field(bits, 34, 34),
   };
   const intel_op_info *info = &intel_op_infos[instr->op];
   if (!instr->op || instr->exec_size > 32 || instr->predicate > INTEL_PRED_ALL32H ||
       !decode_swsb(gen, intel_field(bits, 15, 8), instr))
      return false;

   if (info->properties & INTEL_PROP_SEND)
      return decode_send(bits, instr);
   if (info->properties & INTEL_PROP_BRANCH) {
      instr->jip = (int32_t)intel_field(bits, 127, 96);
      if (info->properties & INTEL_PROP_HAS_UIP)
         instr->uip = (int32_t)intel_field(bits, 95, 64);
      return intel_field(bits, 47, 46);
   }
   if (info->num_srcs == 3) {
      decode_ternary(bits, instr);
      return true;
   }
   return !info->num_srcs || decode_short(bits, instr);
}

unsigned
intel_decode(intel_gen gen, const uint8_t *code, size_t size, intel_instr *instr)
{
   intel_bits bits = {{0}};
   memcpy(&bits, code, MIN2(size, sizeof(bits)));
   unsigned length = bits.words[0] & INTEL_COMPACTED_BIT ? 8 : 16;
   if (length > size || (length == 8 && !intel_uncompact(gen, bits.words[0], &bits)))
      return 0;
   return decode_native(gen, &bits, instr) ? length : 0;
}
