/* Where an instruction's parts are in its bits: what the encoder and the decoder share. */
#pragma once

#include "asahi/isa/agx_isa.h"

#define AGX_LONG_BIT (1u << 15)

typedef struct agx_field_info {
   uint8_t word, shift, width;
   const char *texts; /* of each value, between commas; empty for a number */
} agx_field_info;

typedef struct agx_piece {
   uint8_t source, width, place;
} agx_piece;

typedef struct agx_part {
   uint8_t kind;  /* agx_kind */
   uint8_t index; /* an agx_field, or a place in mir_instr.operands */
   bool shown;
   agx_piece pieces[4];
} agx_part;

typedef struct agx_layout {
   uint64_t bits;    /* all that is not free must be this */
   uint64_t free[2]; /* the parts, and the choice of length */
   unsigned num_parts;
   const agx_part *parts;
} agx_layout;

extern const agx_field_info agx_field_infos[AGX_NUM_FIELDS];
extern const agx_layout agx_layouts[AGX_OP_COUNT];

static inline uint32_t
agx_get_field(const uint32_t imm[2], agx_field field)
{
   const agx_field_info *info = &agx_field_infos[field];
   return imm[info->word] >> info->shift & (uint32_t)util_mask(info->width);
}

/* Bits 6 to 9 of an arithmetic source. */
enum {
   AGX_SOURCE_REGISTER = 1 << 6, /* with no cache hint; in a uniform, bit 8 of its number */
   AGX_SOURCE_WIDE_UNIFORM = 1 << 7,
   AGX_SOURCE_UNIFORM = 1 << 8, /* with the next, a 64-bit register */
   AGX_SOURCE_WIDE = 1 << 9,
};

/* Bits 6 to 8 of what a compare-and-select picks. */
enum {
   AGX_PICK_REGISTER = 1 << 6,
   AGX_PICK_CONSTANT = 4 << 6,
   AGX_PICK_UNIFORM = 6 << 6,
};

/* An undefined source is encoded as the constant zero. */
static inline bool
agx_is_immediate(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_CONST || operand.kind == MIR_OPERAND_UNDEF;
}

static inline uint32_t
agx_pack_source(mir_operand src)
{
   unsigned number = agx_is_immediate(src) ? src.value : src.reg;
   uint32_t bits = (number & 0x3f) | (number & 0xc0) << 4;
   if (agx_is_immediate(src))
      return bits;
   if (number >= AGX_REG_U0) {
      return bits | AGX_SOURCE_UNIFORM | (number - AGX_REG_U0) >> 8 << 6 |
             (src.size == 2 ? AGX_SOURCE_WIDE_UNIFORM : 0);
   }
   return bits | AGX_SOURCE_REGISTER | (src.size >= 2 ? AGX_SOURCE_WIDE : 0) |
          (src.size == 4 ? AGX_SOURCE_UNIFORM : 0);
}

static inline uint32_t
agx_pack_pick(mir_operand src)
{
   unsigned number = agx_is_immediate(src) ? src.value : src.reg;
   uint32_t bits = (number & 0x3f) | (number & 0xc0) << 3;
   if (agx_is_immediate(src))
      return bits | AGX_PICK_CONSTANT;
   if (number >= AGX_REG_U0)
      return bits | AGX_PICK_UNIFORM | (number - AGX_REG_U0) >> 8 << 6;
   return bits | AGX_PICK_REGISTER;
}

/* Each caller's kind is a constant, so the switch folds away. */
static ALWAYS_INLINE uint32_t
agx_pack_operand(agx_kind kind, mir_operand operand)
{
   bool immediate = agx_is_immediate(operand);
   unsigned reg = operand.reg;
   switch (kind) {
   case AGX_KIND_DST: return reg << 2 | (operand.size >= 2) << 1 | (operand.size == 4) << 2;
   case AGX_KIND_SRC:
   case AGX_KIND_FSRC: return agx_pack_source(operand);
   case AGX_KIND_PICK: return agx_pack_pick(operand);
   case AGX_KIND_INDEX:
   case AGX_KIND_LOCAL_INDEX: return immediate ? (operand.value & 0xffff) | 1u << 16 : reg;
   case AGX_KIND_LOCAL_BASE:
      if (immediate)
         return 2u << 8;
      return reg < AGX_REG_U0 ? reg : (reg & 0xff) | 1u << 8 | (reg - AGX_REG_U0) >> 8 << 9;
   case AGX_KIND_SMALL: return immediate ? operand.value | 1u << 8 : reg;
   case AGX_KIND_SAMPLES:
   case AGX_KIND_SAMPLER: return immediate ? operand.value : reg | 1u << 8;
   case AGX_KIND_HEAP: return (reg - AGX_REG_U0) / 4;
   default: return immediate ? operand.value : reg; /* a base's ninth bit says "uniform" */
   }
}

void agx_pack_parts(const mir_instr *instr, uint64_t words[2]);
