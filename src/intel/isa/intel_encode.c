/* The native form of an instruction. It trusts its input; intel_check finds what is illegal. */
#include "intel/isa/intel_encoding.h"

static ALWAYS_INLINE unsigned
stride_code(unsigned stride)
{
   return util_log2(stride * 2 + 1);
}

static uint32_t
immediate_bits(intel_reg reg)
{
   return intel_type_size(reg.type) == 2 ? (reg.value & 0xffff) * 0x10001 : reg.value;
}

static unsigned
swsb_code(intel_gen gen, intel_swsb swsb)
{
   static const uint8_t pipes[8] = {[INTEL_PIPE_FLOAT] = 0x10,
                                    [INTEL_PIPE_INT] = 0x18,
                                    [INTEL_PIPE_LONG] = 0x50,
                                    [INTEL_PIPE_ALL] = 0x08};
   static const uint8_t uses[4] = {
      [INTEL_TOKEN_SET] = 0x40, [INTEL_TOKEN_SRC] = 0x30, [INTEL_TOKEN_DST] = 0x20};
   if (swsb.use)
      return swsb.token | (swsb.distance ? 0x80 | swsb.distance << 4 : uses[swsb.use]);
   return swsb.distance | (gen == INTEL_DG2 && swsb.distance ? pipes[swsb.pipe] : 0);
}

/* Every register operand has these 14 bits: its file, byte and number, or its address. */
static ALWAYS_INLINE unsigned
place_code(intel_reg reg)
{
   if (unlikely(reg.file == INTEL_REG_INDIRECT))
      return (reg.value & 0x3ff) | reg.address << 10;
   return reg.value << 1 | reg.file;
}

/* A source's horizontal stride, place, addressing mode, width and vertical stride. */
static ALWAYS_INLINE uint32_t
source_code(intel_reg reg)
{
   unsigned vstride = reg.vstride == INTEL_VSTRIDE_PER_ROW ? 15 : stride_code(reg.vstride);
   return stride_code(reg.hstride) | place_code(reg) << 2 | (reg.file == INTEL_REG_INDIRECT) << 16 |
          util_log2(reg.width | 1) << 17 | vstride << 20;
}

static ALWAYS_INLINE void
encode_short(const intel_instr *instr, intel_bits *bits)
{
   intel_reg dst = instr->dst, x = instr->src[0], y = instr->src[1];
   intel_set_field(bits, 35, 35, dst.file == INTEL_REG_INDIRECT);
   intel_set_field(bits, 39, 36, dst.type);
   intel_set_field(bits, 49, 48, stride_code(intel_dst_stride(dst)));
   intel_set_field(bits, 63, 50, place_code(dst));
   intel_set_field(bits, 95, 92, instr->condition | instr->function);

   intel_set_field(bits, 43, 40, x.type);
   if (x.file == INTEL_REG_IMM) {
      intel_set_field(bits, 46, 46, 1);
      intel_set_field(bits, 127, 96, immediate_bits(x));
      return;
   }
   intel_set_field(bits, 45, 44, x.negate << 1 | x.abs);
   intel_set_field(bits, 87, 64, source_code(x));
   if (intel_num_srcs(instr) == 1)
      return;

   intel_set_field(bits, 91, 88, y.type);
   if (y.file == INTEL_REG_IMM) {
      intel_set_field(bits, 47, 47, 1);
      intel_set_field(bits, 127, 96, immediate_bits(y));
   } else {
      intel_set_field(bits, 119, 96, source_code(y));
      intel_set_field(bits, 121, 120, y.negate << 1 | y.abs);
   }
}

/* The first two sources have a vertical stride of 0, 1, 4 or 8, and the width that follows. Of the
 * two ways to write a packed region, each generation compacts one.
 */
static ALWAYS_INLINE uint32_t
ternary_source(intel_gen gen, intel_reg reg, unsigned *vstride)
{
   unsigned hstride = reg.hstride;
   *vstride = reg.vstride >= 8 ? 3 : reg.vstride == 4 ? 2 : reg.vstride;
   if (!hstride && reg.width <= 1 && reg.vstride > (gen == INTEL_DG2) && reg.vstride < 8) {
      hstride = reg.vstride;
      *vstride = 3;
   }
   return stride_code(hstride) | place_code(reg) << 2;
}

static ALWAYS_INLINE void
encode_ternary(intel_gen gen, const intel_instr *instr, intel_bits *bits)
{
   intel_reg dst = instr->dst, x = instr->src[0], y = instr->src[1], z = instr->src[2];
   unsigned vstride;
   intel_set_field(bits, 39, 36, dst.type);
   intel_set_field(bits, 48, 48, intel_dst_stride(dst) == 2);
   intel_set_field(bits, 63, 50, place_code(dst));

   intel_set_field(bits, 42, 40, x.type);
   if (x.file == INTEL_REG_IMM) {
      intel_set_field(bits, 46, 46, 1);
      intel_set_field(bits, 79, 64, x.value);
   } else {
      intel_set_field(bits, 79, 64, ternary_source(gen, x, &vstride));
      intel_set_field(bits, 43, 43, vstride >> 1);
      intel_set_field(bits, 35, 35, vstride);
   }

   intel_set_field(bits, 90, 88, y.type);
   intel_set_field(bits, 111, 96, ternary_source(gen, y, &vstride));
   intel_set_field(bits, 91, 91, vstride >> 1);
   intel_set_field(bits, 83, 83, vstride);

   intel_set_field(bits, 82, 80, z.type);
   if (z.file == INTEL_REG_IMM) {
      intel_set_field(bits, 47, 47, 1);
      intel_set_field(bits, 127, 112, z.value);
   } else {
      intel_set_field(bits, 113, 112, stride_code(z.hstride ? z.hstride : z.vstride));
      intel_set_field(bits, 127, 114, place_code(z));
   }

   if (instr->op == INTEL_OP_BFN) {
      static const uint8_t conditions[16] = {
         [INTEL_COND_EQ] = 1, [INTEL_COND_GT] = 2, [INTEL_COND_LT] = 3};
      intel_set_field(bits, 45, 44, conditions[instr->condition]);
      intel_set_field(bits, 87, 84, instr->function);
      intel_set_field(bits, 95, 92, instr->function >> 4);
   } else {
      intel_set_field(bits, 45, 44, x.negate << 1 | x.abs);
      intel_set_field(bits, 87, 84, y.negate << 3 | y.abs << 2 | z.negate << 1 | z.abs);
      intel_set_field(bits, 95, 92, instr->condition);
   }
}

static ALWAYS_INLINE void
encode_send(const intel_instr *instr, intel_bits *bits)
{
   intel_set_field(bits, 34, 34, instr->eot);
   intel_set_field(bits, 95, 92, instr->function);
   intel_set_field(bits, 63, 50, place_code(instr->dst));
   intel_set_field(bits, 79, 66, place_code(instr->src[0]));
   intel_set_field(bits, 111, 98, place_code(instr->src[1]));

   if (instr->desc_in_a0) {
      intel_set_field(bits, 48, 48, 1);
   } else {
      intel_set_field(bits, 91, 81, instr->desc);
      intel_set_field(bits, 121, 113, instr->desc >> 11);
      intel_set_field(bits, 55, 51, instr->desc >> 20);
      intel_set_field(bits, 71, 67, instr->desc >> 25);
      intel_set_field(bits, 123, 122, instr->desc >> 30);
   }

   if (instr->ex_desc_in_a0) {
      intel_set_field(bits, 49, 49, 1);
      intel_set_field(bits, 42, 40, intel_ex_desc_dword(instr));
      if (instr->extended_offset) {
         intel_set_field(bits, 39, 39, 1);
         intel_set_field(bits, 103, 99, instr->ex_desc >> 6);
      }
   } else {
      intel_set_field(bits, 103, 99, instr->ex_desc >> 6);
      intel_set_field(bits, 47, 35, instr->ex_desc >> 11);
      intel_set_field(bits, 65, 64, instr->ex_desc >> 24);
      intel_set_field(bits, 97, 96, instr->ex_desc >> 26);
      intel_set_field(bits, 127, 124, instr->ex_desc >> 28);
   }
}

intel_bits
intel_encode(intel_gen gen, const intel_instr *instr)
{
   const intel_op_info *info = &intel_op_infos[instr->op];
   intel_bits bits = {{info->code}};
   intel_set_field(&bits, 15, 8, swsb_code(gen, instr->swsb));
   intel_set_field(&bits, 18, 16, util_log2(instr->exec_size | 1));
   intel_set_field(&bits, 21, 19, instr->group / 4);
   if (instr->predicate || instr->condition)
      intel_set_field(&bits, 23, 22, instr->flag);
   intel_set_field(&bits, 28, 24, instr->predicate | instr->invert << 4);
   intel_set_field(&bits, 31, 31, instr->no_mask);
   intel_set_field(&bits, 34, 33, instr->acc_write | instr->saturate << 1);

   if (info->properties & INTEL_PROP_SEND) {
      encode_send(instr, &bits);
   } else if (info->properties & INTEL_PROP_BRANCH) {
      intel_set_field(&bits, 46, 46, 1);
      intel_set_field(&bits, 127, 96, (uint32_t)instr->jip);
      if (info->properties & INTEL_PROP_HAS_UIP) {
         intel_set_field(&bits, 47, 47, 1);
         intel_set_field(&bits, 95, 64, (uint32_t)instr->uip);
      }
   } else if (info->num_srcs == 3) {
      encode_ternary(gen, instr, &bits);
   } else if (info->num_srcs) {
      encode_short(instr, &bits);
   }
   return bits;
}
