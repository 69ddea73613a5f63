/* Integer arithmetic of up to 32 bits, and changes of size.
 *
 * 8 and 16-bit operations use the 32-bit instructions. Where the upper bits matter, SDWA extends
 * the sources for free.
 */
#include "amd/compiler/amd_select_ops.h"

typedef struct int_op {
   uint16_t scalar, vector;
   uint8_t extension;
} int_op;

static const int_op int_ops[NIR_OP_COUNT] = {
   [NIR_OP_IADD] = {AMD_OP_S_ADD_I32, AMD_OP_V_ADD_NC_U32},
   [NIR_OP_ISUB] = {AMD_OP_S_SUB_I32, AMD_OP_V_SUB_NC_U32},
   [NIR_OP_IMUL] = {AMD_OP_S_MUL_I32, AMD_OP_V_MUL_LO_U32},
   [NIR_OP_IAND] = {AMD_OP_S_AND_B32, AMD_OP_V_AND_B32},
   [NIR_OP_IOR] = {AMD_OP_S_OR_B32, AMD_OP_V_OR_B32},
   [NIR_OP_IXOR] = {AMD_OP_S_XOR_B32, AMD_OP_V_XOR_B32},
   [NIR_OP_INOT] = {AMD_OP_S_NOT_B32, AMD_OP_V_NOT_B32},
   [NIR_OP_IMIN] = {AMD_OP_S_MIN_I32, AMD_OP_V_MIN_I32, AMD_EXTEND_SIGN},
   [NIR_OP_IMAX] = {AMD_OP_S_MAX_I32, AMD_OP_V_MAX_I32, AMD_EXTEND_SIGN},
   [NIR_OP_UMIN] = {AMD_OP_S_MIN_U32, AMD_OP_V_MIN_U32, AMD_EXTEND_ZERO},
   [NIR_OP_UMAX] = {AMD_OP_S_MAX_U32, AMD_OP_V_MAX_U32, AMD_EXTEND_ZERO},
   [NIR_OP_IMUL_HIGH] = {AMD_OP_S_MUL_HI_I32, AMD_OP_V_MUL_HI_I32},
   [NIR_OP_UMUL_HIGH] = {AMD_OP_S_MUL_HI_U32, AMD_OP_V_MUL_HI_U32},
   [NIR_OP_ISHL] = {AMD_OP_S_LSHL_B32, AMD_OP_V_LSHLREV_B32},
   [NIR_OP_ISHR] = {AMD_OP_S_ASHR_I32, AMD_OP_V_ASHRREV_I32, AMD_EXTEND_SIGN},
   [NIR_OP_USHR] = {AMD_OP_S_LSHR_B32, AMD_OP_V_LSHRREV_B32, AMD_EXTEND_ZERO},
   [NIR_OP_BIT_REVERSE] = {AMD_OP_S_BREV_B32, AMD_OP_V_BFREV_B32},
   [NIR_OP_FIND_LSB] = {AMD_OP_S_FF1_I32_B32, AMD_OP_V_FFBL_B32, AMD_EXTEND_ZERO},
   [NIR_OP_UFIND_MSB] = {AMD_OP_S_FLBIT_I32_B32, AMD_OP_V_FFBH_U32, AMD_EXTEND_ZERO},
   [NIR_OP_IFIND_MSB] = {AMD_OP_S_FLBIT_I32, AMD_OP_V_FFBH_I32, AMD_EXTEND_SIGN},
};

/* The vector instruction that does `outer(inner(a, b), c)`, with sources in that order. */
static unsigned
fused_op(unsigned outer, unsigned inner)
{
#define PAIR(a, b) (NIR_OP_##a << 16 | NIR_OP_##b)
   switch (outer << 16 | inner) {
   case PAIR(IADD, IADD): return AMD_OP_V_ADD3_U32;
   case PAIR(IADD, ISHL): return AMD_OP_V_LSHL_ADD_U32;
   case PAIR(IADD, IXOR): return AMD_OP_V_XAD_U32;
   case PAIR(IADD, IMUL): return AMD_OP_V_MAD_U32_U24;
   case PAIR(ISHL, IADD): return AMD_OP_V_ADD_LSHL_U32;
   case PAIR(IOR, IOR): return AMD_OP_V_OR3_B32;
   case PAIR(IOR, IAND): return AMD_OP_V_AND_OR_B32;
   case PAIR(IOR, ISHL): return AMD_OP_V_LSHL_OR_B32;
   case PAIR(IXOR, IXOR): return AMD_OP_V_XOR3_B32;
   case PAIR(IMIN, IMIN): return AMD_OP_V_MIN3_I32;
   case PAIR(IMAX, IMAX): return AMD_OP_V_MAX3_I32;
   case PAIR(UMIN, UMIN): return AMD_OP_V_MIN3_U32;
   case PAIR(UMAX, UMAX): return AMD_OP_V_MAX3_U32;
   case PAIR(IMIN, IMAX):
   case PAIR(IMAX, IMIN): return AMD_OP_V_MED3_I32;
   case PAIR(UMIN, UMAX):
   case PAIR(UMAX, UMIN): return AMD_OP_V_MED3_U32;
   default: return AMD_OP_NONE;
   }
#undef PAIR
}

static bool
has_24_bit_factors(const amd_selector *s, const nir_instr *product)
{
   return product->bit_size < 32 || (nir_upper_bound(s->nir, product->src[1]) < 1u << 24 &&
                                     nir_upper_bound(s->nir, product->src[0]) < 1u << 24);
}

/* A minimum of a maximum is a median if the bounds are constants in the right order. */
static bool
is_clamp(const nir_instr *outer, const mir_operand *srcs)
{
   if (srcs[1].kind != MIR_OPERAND_CONST || srcs[2].kind != MIR_OPERAND_CONST)
      return false;

   bool is_signed = outer->op == NIR_OP_IMIN || outer->op == NIR_OP_IMAX;
   bool is_min = outer->op == NIR_OP_IMIN || outer->op == NIR_OP_UMIN;
   uint32_t low = srcs[is_min ? 1 : 2].value, high = srcs[is_min ? 2 : 1].value;
   return is_signed ? (int32_t)low <= (int32_t)high : low <= high;
}

static bool
fuse_vector(amd_selector *s, const nir_instr *instr, unsigned index, mir_operand *result)
{
   const nir_instr *inner = amd_nir(s, instr->src[index]);
   unsigned op = fused_op(instr->op, inner->op);
   if (op == AMD_OP_NONE || s->uses[instr->src[index].id] != 1)
      return false;
   if (op == AMD_OP_V_MAD_U32_U24 && !has_24_bit_factors(s, inner))
      return false;

   mir_operand srcs[] = {amd_get(s, inner->src[0]), amd_get(s, inner->src[1]),
                         amd_get(s, instr->src[!index])};
   bool is_median = op == AMD_OP_V_MED3_I32 || op == AMD_OP_V_MED3_U32;
   if ((is_median && !is_clamp(instr, srcs)) || !amd_sources_fit(op, srcs))
      return false;
   *result = amd_emit_valu(s, op, srcs, 0, 0)->operands[0];
   return true;
}

static bool
fuse_inverse(amd_selector *s, const nir_instr *instr, nir_value inverted, nir_value other,
             mir_operand *result)
{
   mir_operand x = amd_get(s, other), y = amd_get(s, inverted);
   bool is_vector = amd_is_vgpr(x) || amd_is_vgpr(y);
   switch (instr->op) {
   case NIR_OP_IAND:
      *result = is_vector ? amd_valu3(s, AMD_OP_V_BFI_B32, y, amd_imm(0), x)
                          : amd_salu(s, AMD_OP_S_ANDN2_B32, x, y);
      return true;
   case NIR_OP_IOR:
      *result = is_vector ? amd_valu3(s, AMD_OP_V_BFI_B32, y, x, amd_imm(UINT32_MAX))
                          : amd_salu(s, AMD_OP_S_ORN2_B32, x, y);
      return true;
   case NIR_OP_IXOR:
      *result = amd_binary(s, AMD_OP_S_XNOR_B32, AMD_OP_V_XNOR_B32, x, y);
      return true;
   default: return false;
   }
}

static bool
fuse_scalar_shift(amd_selector *s, const nir_instr *shift, nir_value other, mir_operand *result)
{
   static const uint16_t ops[] = {AMD_OP_S_LSHL1_ADD_U32, AMD_OP_S_LSHL2_ADD_U32,
                                  AMD_OP_S_LSHL3_ADD_U32, AMD_OP_S_LSHL4_ADD_U32};
   if (!amd_is_const(s, shift->src[1]))
      return false;
   uint64_t index = amd_const_value(s, shift->src[1]) - 1;
   if (index >= ARRAY_SIZE(ops))
      return false;
   *result = amd_salu(s, ops[index], amd_get(s, shift->src[0]), amd_get(s, other));
   return true;
}

/* (x << n) | (y >> (32 - n)), which is a rotation if x is y. */
static bool
fuse_funnel_shift(amd_selector *s, const nir_instr *left, nir_value other, mir_operand *result)
{
   const nir_instr *right = amd_match(s, other, NIR_OP_USHR);
   if (!right || !amd_is_const(s, left->src[1]))
      return false;
   uint64_t count = amd_const_value(s, left->src[1]);
   if (!count || count >= 32 || !amd_is_const_equal(s, right->src[1], 32 - count))
      return false;
   *result = amd_valu3(s, AMD_OP_V_ALIGNBIT_B32, amd_get(s, left->src[0]),
                       amd_get(s, right->src[0]), amd_imm(32 - (uint32_t)count));
   return true;
}

static mir_operand
extract_bits(amd_selector *s, mir_operand x, mir_operand offset, mir_operand width, bool is_signed)
{
   if (amd_is_vgpr(x) || amd_is_vgpr(offset) || amd_is_vgpr(width))
      return amd_valu3(s, is_signed ? AMD_OP_V_BFE_I32 : AMD_OP_V_BFE_U32, x, offset, width);

   /* The scalar form takes seven bits of width, in the upper half of one source. */
   if (width.kind == MIR_OPERAND_CONST)
      width.value &= 31;
   else
      width = amd_salu(s, AMD_OP_S_AND_B32, width, amd_imm(31));
   amd_bytes field = amd_join_bytes(s, (amd_bytes){offset, 0, 2}, (amd_bytes){width, 0, 2});
   return amd_salu(s, is_signed ? AMD_OP_S_BFE_I32 : AMD_OP_S_BFE_U32, x, field.operand);
}

static bool
fuse_field(amd_selector *s, const nir_instr *shift, nir_value mask, mir_operand *result)
{
   uint64_t limit = amd_is_const(s, mask) ? amd_const_value(s, mask) + 1 : 0;
   if (!util_is_power_of_two(limit) || limit > UINT32_MAX)
      return false;
   *result = extract_bits(s, amd_get(s, shift->src[0]), amd_get(s, shift->src[1]),
                          amd_imm(util_log2(limit)), false);
   return true;
}

static unsigned
dot_product_op(unsigned op)
{
   switch (op) {
   case NIR_OP_UDOT_4X8: return AMD_OP_V_DOT4_U32_U8;
   case NIR_OP_SDOT_4X8: return AMD_OP_V_DOT4_I32_I8;
   case NIR_OP_UDOT_2X16: return AMD_OP_V_DOT2_U32_U16;
   case NIR_OP_SDOT_2X16: return AMD_OP_V_DOT2_I32_I16;
   default: return AMD_OP_NONE;
   }
}

static mir_operand
dot_product(amd_selector *s, const nir_instr *dot, nir_value sum)
{
   unsigned op = dot_product_op(dot->op);
   mir_operand srcs[] = {amd_get(s, dot->src[0]), amd_get(s, dot->src[1]), amd_get(s, sum)};
   for (unsigned i = 0; i < 2; i++) {
      /* What a constant means to each half of a packed source depends on its encoding. */
      if (srcs[i].kind == MIR_OPERAND_CONST && amd_op_infos[op].src_types[i] == AMD_TYPE_B16X2)
         srcs[i] = amd_to_sgpr(s, srcs[i]);
   }
   return amd_emit_valu(s, op, srcs, AMD_PACKED, 0)->operands[0];
}

/* A sum of dot products is a chain of them, which beats adding them three at a time. */
static bool
fuse_dot_product(amd_selector *s, const nir_instr *sum, mir_operand *result)
{
   for (unsigned i = 2; sum->op == NIR_OP_IADD && i--;) {
      const nir_instr *dot = amd_nir(s, sum->src[i]);
      if (dot_product_op(dot->op) != AMD_OP_NONE && s->uses[sum->src[i].id] == 1 &&
          amd_is_const_equal(s, dot->src[2], 0)) {
         *result = dot_product(s, dot, sum->src[!i]);
         return true;
      }
   }
   return false;
}

/* Combines a 32-bit operation with the instruction behind one of its two sources. */
static bool
fuse(amd_selector *s, const nir_instr *instr, unsigned index, bool is_vector, mir_operand *result)
{
   const nir_instr *inner = amd_nir(s, instr->src[index]);
   nir_value other = instr->src[!index];
   if (!nir_op_has(inner->op, NIR_PROP_ALU))
      return false;

   /* This one is no dearer than the "and" alone, and the shift may lose all its users. */
   if (inner->op == NIR_OP_USHR && instr->op == NIR_OP_IAND && amd_is_const(s, inner->src[1]))
      return fuse_field(s, inner, other, result);

   if (s->uses[instr->src[index].id] == 1) {
      switch (inner->op) {
      case NIR_OP_INOT: return fuse_inverse(s, instr, inner->src[0], other, result);
      case NIR_OP_B2I:
         if (instr->op != NIR_OP_IADD)
            return false;
         *result = amd_add_boolean(s, amd_get(s, other), inner->src[0]);
         return true;
      case NIR_OP_USHR: return instr->op == NIR_OP_IAND && fuse_field(s, inner, other, result);
      case NIR_OP_ISHL:
         if (!is_vector)
            return instr->op == NIR_OP_IADD && fuse_scalar_shift(s, inner, other, result);
         if (instr->op == NIR_OP_IOR && fuse_funnel_shift(s, inner, other, result))
            return true;
         break;
      default: break;
      }
   }
   return is_vector && fuse_vector(s, instr, index, result);
}

static mir_operand
select_by_table(amd_selector *s, const nir_instr *instr, unsigned vector_op)
{
   const int_op *row = &int_ops[instr->op];
   amd_source srcs[2] = {amd_get_int(s, instr->src[0], row->extension), amd_plain(amd_none())};
   if (instr->num_srcs == 2)
      srcs[1] = amd_get_int(s, instr->src[1], row->extension);

   if (amd_is_vgpr(srcs[0].operand) || amd_is_vgpr(srcs[1].operand))
      return amd_valu_sources(s, vector_op, srcs, 0);
   mir_operand x = amd_resolve(s, srcs[0]);
   return amd_salu(s, row->scalar, x, amd_resolve(s, srcs[1]));
}

static mir_operand
select_shift(amd_selector *s, const nir_instr *instr)
{
   const int_op *row = &int_ops[instr->op];
   amd_source x = amd_get_int(s, instr->src[0], row->extension);
   mir_operand count = amd_get(s, instr->src[1]);
   uint32_t most = instr->bit_size - 1;
   if (count.kind == MIR_OPERAND_CONST)
      count.value &= most;
   else if (most < 31 && nir_upper_bound(s->nir, instr->src[1]) > most)
      count = amd_binary(s, AMD_OP_S_AND_B32, AMD_OP_V_AND_B32, amd_imm(most), count);

   if (amd_is_vgpr(x.operand) || amd_is_vgpr(count))
      return amd_valu_sources(s, row->vector, (amd_source[]){amd_plain(count), x}, 0);
   return amd_salu(s, row->scalar, amd_resolve(s, x), count);
}

/* A full multiplication takes four times as long as a 24-bit one or a shift. */
static mir_operand
multiply_vectors(amd_selector *s, const nir_instr *instr)
{
   if (has_24_bit_factors(s, instr))
      return select_by_table(s, instr, AMD_OP_V_MUL_U32_U24);

   uint64_t factor = amd_is_const(s, instr->src[1]) ? amd_const_value(s, instr->src[1]) : 0;
   if (factor > 2 && util_is_power_of_two(factor - 1)) {
      mir_operand x = amd_get(s, instr->src[0]);
      return amd_valu3(s, AMD_OP_V_LSHL_ADD_U32, x, amd_imm(util_log2(factor)), x);
   }
   return select_by_table(s, instr, AMD_OP_V_MUL_LO_U32);
}

/* The hardware counts from the top, and gives -1 if it finds nothing. */
static mir_operand
find_msb(amd_selector *s, const nir_instr *instr)
{
   mir_operand leading = select_by_table(s, instr, int_ops[instr->op].vector);
   leading = amd_binary(s, AMD_OP_S_MIN_U32, AMD_OP_V_MIN_U32, amd_imm(32), leading);
   return amd_binary(s, AMD_OP_S_SUB_I32, AMD_OP_V_SUB_NC_U32, amd_imm(31), leading);
}

static mir_operand
select_signed_unary(amd_selector *s, const nir_instr *instr)
{
   mir_operand x = amd_get_extended(s, instr->src[0], true);
   if (instr->op == NIR_OP_IABS) {
      if (!amd_is_vgpr(x))
         return amd_salu1(s, AMD_OP_S_ABS_I32, x);
      return amd_valu2(s, AMD_OP_V_MAX_I32, x, amd_valu2(s, AMD_OP_V_SUB_NC_U32, amd_imm(0), x));
   }
   if (amd_is_vgpr(x))
      return amd_valu3(s, AMD_OP_V_MED3_I32, x, amd_imm(UINT32_MAX), amd_imm(1));
   x = amd_salu(s, AMD_OP_S_MAX_I32, x, amd_imm(UINT32_MAX));
   return amd_salu(s, AMD_OP_S_MIN_I32, x, amd_imm(1));
}

static mir_operand
saturate(amd_selector *s, const nir_instr *instr, unsigned op)
{
   mir_operand srcs[] = {amd_get(s, instr->src[0]), amd_get(s, instr->src[1])};
   return amd_emit_valu(s, op, srcs, AMD_CLAMP, 0)->operands[0];
}

static mir_operand
select_bit_select(amd_selector *s, const nir_instr *instr)
{
   mir_operand mask = amd_get(s, instr->src[0]);
   mir_operand ones = amd_get(s, instr->src[1]);
   mir_operand zeros = amd_get(s, instr->src[2]);
   if (amd_is_vgpr(mask) || amd_is_vgpr(ones) || amd_is_vgpr(zeros))
      return amd_valu3(s, AMD_OP_V_BFI_B32, mask, ones, zeros);

   ones = amd_salu(s, AMD_OP_S_AND_B32, ones, mask);
   zeros = amd_salu(s, AMD_OP_S_ANDN2_B32, zeros, mask);
   return amd_salu(s, AMD_OP_S_OR_B32, ones, zeros);
}

static mir_operand
select_int(amd_selector *s, const nir_instr *instr)
{
   bool is_vector = amd_in_vgpr(s, instr->src[0]) || amd_in_vgpr(s, instr->src[1]);
   mir_operand result;
   if (instr->bit_size == 32 && instr->num_srcs == 2) {
      if (fuse_dot_product(s, instr, &result) || fuse(s, instr, 0, is_vector, &result))
         return result;
      if (nir_op_has(instr->op, NIR_PROP_COMMUTES) && fuse(s, instr, 1, is_vector, &result))
         return result;
   }

   switch (instr->op) {
   case NIR_OP_IMUL:
      return is_vector ? multiply_vectors(s, instr) : select_by_table(s, instr, AMD_OP_NONE);
   case NIR_OP_ISHL:
   case NIR_OP_ISHR:
   case NIR_OP_USHR: return select_shift(s, instr);
   case NIR_OP_UFIND_MSB:
   case NIR_OP_IFIND_MSB: return find_msb(s, instr);
   case NIR_OP_IABS:
   case NIR_OP_ISIGN: return select_signed_unary(s, instr);
   case NIR_OP_BIT_COUNT:
      result = amd_get_extended(s, instr->src[0], false);
      return amd_binary(s, AMD_OP_S_BCNT1_I32_B32, AMD_OP_V_BCNT_U32_B32, result, amd_imm(0));
   case NIR_OP_UBFE:
   case NIR_OP_IBFE:
      return extract_bits(s, amd_get(s, instr->src[0]), amd_get(s, instr->src[1]),
                          amd_get(s, instr->src[2]), instr->op == NIR_OP_IBFE);
   case NIR_OP_BIT_SELECT: return select_bit_select(s, instr);
   case NIR_OP_UADD_SAT: return saturate(s, instr, AMD_OP_V_ADD_NC_U32);
   case NIR_OP_USUB_SAT: return saturate(s, instr, AMD_OP_V_SUB_NC_U32);
   case NIR_OP_IADD_SAT: return saturate(s, instr, AMD_OP_V_ADD_NC_I32);
   case NIR_OP_UDOT_4X8:
   case NIR_OP_SDOT_4X8:
   case NIR_OP_UDOT_2X16:
   case NIR_OP_SDOT_2X16: return dot_product(s, instr, instr->src[2]);
   default:
      if (!int_ops[instr->op].scalar)
         amd_fail_unsupported(s, instr);
      return select_by_table(s, instr, int_ops[instr->op].vector);
   }
}

static bool
is_zero_extended(const amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->op == NIR_OP_CONST)
      return !(nir_const_bits(instr) >> (instr->bit_size - 1));
   return s->values[value.id].zero_extended;
}

static bool
leaves_zeros_above(const amd_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_USHR:
   case NIR_OP_UMIN:
   case NIR_OP_UMAX: return true;
   case NIR_OP_IAND:
      return is_zero_extended(s, instr->src[0]) || is_zero_extended(s, instr->src[1]);
   case NIR_OP_IOR:
   case NIR_OP_IXOR:
      return is_zero_extended(s, instr->src[0]) && is_zero_extended(s, instr->src[1]);
   default: return false;
   }
}

void
amd_select_int(amd_selector *s, const nir_instr *instr)
{
   amd_define(s, s->current, select_int(s, instr));
   if (instr->bit_size < 32)
      s->values[s->current.id].zero_extended = leaves_zeros_above(s, instr);
}

/* A narrower value stays where it is, even if it was shifted down first. */
static void
narrow(amd_selector *s, nir_value wide, unsigned first_bit, unsigned bits)
{
   const nir_instr *def = amd_nir(s, wide);
   bool is_field = def->op == NIR_OP_UBFE || def->op == NIR_OP_IBFE;
   if ((is_field || def->op == NIR_OP_USHR || def->op == NIR_OP_ISHR) &&
       amd_is_const(s, def->src[1]) && (!is_field || amd_is_const(s, def->src[2]))) {
      uint64_t offset = amd_const_value(s, def->src[1]) + first_bit;
      uint64_t width = is_field ? amd_const_value(s, def->src[2]) % 32 : def->bit_size;
      if (offset % bits == 0 && offset < def->bit_size && first_bit + bits <= width) {
         wide = def->src[0];
         first_bit = (unsigned)offset;
      }
   }

   amd_bytes bytes = amd_get_bytes(s, wide, first_bit / 32);
   bytes.byte += first_bit % 32 / 8;
   bytes.count = (uint8_t)(bits / 8);
   amd_define_bytes(s, s->current, bytes);
}

void
amd_select_resize(amd_selector *s, const nir_instr *instr)
{
   unsigned from = amd_nir(s, instr->src[0])->bit_size, to = instr->bit_size;
   bool is_signed = instr->op == NIR_OP_I2I;
   if (to < from) {
      narrow(s, instr->src[0], instr->op == NIR_OP_UNPACK_HIGH ? to : 0, to);
      return;
   }

   mir_operand result = amd_get_extended(s, instr->src[0], is_signed);
   if (to == 64 && from < 64) {
      mir_operand high = amd_imm(0);
      if (is_signed && amd_is_vgpr(result))
         high = amd_valu2(s, AMD_OP_V_ASHRREV_I32, amd_imm(31), result);
      else if (is_signed)
         high = amd_salu(s, AMD_OP_S_ASHR_I32, result, amd_imm(31));
      result = amd_pair(s, result, high);
   }
   s->values[s->current.id] = (amd_value){.home = result, .zero_extended = !is_signed};
}

/* Repeats the instruction behind the upper half so that it writes beside the lower one. */
static bool
compute_upper_half(amd_selector *s, nir_value high, amd_bytes low, mir_operand *result)
{
   mir_instr *def = mir_look_through(s->mir, s->values[high.id].home, s->mask_epoch);
   if (!def || def->position != high.id || s->uses[high.id] != 1 || s->values[high.id].byte ||
       low.count != 2 || low.byte || !amd_is_vgpr(low.operand))
      return false;

   unsigned op = def->op;
   uint32_t modifiers = def->imm[0], control = def->imm[1];
   if (op == AMD_OP_V_FMA_MIXLO_F16) {
      op = AMD_OP_V_FMA_MIXHI_F16;
   } else if (amd_op_infos[op].def_types[0] == AMD_TYPE_F16 && amd_can_use_sdwa(def)) {
      modifiers |= AMD_SDWA;
      control |= AMD_SDWA_DEF(AMD_SEL_WORD1) | AMD_SDWA_PRESERVE;
   } else {
      return false;
   }

   mir_operand operands[5] = { *result = amd_new_vgpr(s, 1)};
   memcpy(operands + 1, mir_srcs(def), def->num_srcs * sizeof(mir_operand));
   operands[1 + def->num_srcs] = low.operand;
   operands[0].flags = operands[1 + def->num_srcs].flags = MIR_OPERAND_TIED;
   mir_instr *instr = amd_emit(s, op, 1, def->num_srcs + 1, operands);
   instr->imm[0] = modifiers;
   instr->imm[1] = control;
   return true;
}

void
amd_select_pack(amd_selector *s, const nir_instr *instr)
{
   const nir_instr *low = amd_nir(s, instr->src[0]), *high = amd_nir(s, instr->src[1]);
   amd_bytes x = amd_get_bytes(s, instr->src[0], 0), y = amd_get_bytes(s, instr->src[1], 0);
   mir_operand result;

   if (instr->bit_size == 64) {
      amd_define(s, s->current, amd_pair(s, x.operand, y.operand));
   } else if (low->op == NIR_OP_F2F_RTZ && high->op == NIR_OP_F2F_RTZ) {
      amd_source srcs[] = {amd_get_float(s, low->src[0]), amd_get_float(s, high->src[0])};
      amd_define(s, s->current, amd_valu_sources(s, AMD_OP_V_CVT_PKRTZ_F16_F32, srcs, 0));
   } else if (s->uses[instr->src[0].id] == 1 && compute_upper_half(s, instr->src[1], x, &result)) {
      amd_define(s, s->current, result);
   } else {
      amd_define_bytes(s, s->current, amd_join_bytes(s, x, y));
   }
}
