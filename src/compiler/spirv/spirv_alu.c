/* Arithmetic, comparisons and conversions. Products are plain fmul and fadd; back ends fuse them.
 */
#include <math.h>

#include "compiler/spirv/spirv_private.h"

enum {
   SWAPS = 1 << 0,
   INVERTS = 1 << 1,
   CONVERTS = 1 << 2, /* the result may have another size */
   SHIFTS = 1 << 3,   /* the second source may have another size */
   EXPANDS = 1 << 4,  /* see expand_scalar */
};

/* An instruction that works on each component alone. */
typedef struct scalar_rule {
   uint16_t op; /* nir_op */
   uint8_t num_srcs;
   uint8_t src_base, dst_base; /* spv_type_kind */
   uint8_t flags;
} scalar_rule;

#define RULE(spirv, nir, num_srcs, src, dst, flags)                                                \
   [SpvOp##spirv] = {NIR_OP_##nir, num_srcs, SPV_TYPE_##src, SPV_TYPE_##dst, flags}

static const scalar_rule scalar_rules[] = {
   RULE(ConvertFToU, F2U, 1, FLOAT, INT, CONVERTS),
   RULE(ConvertFToS, F2I, 1, FLOAT, INT, CONVERTS),
   RULE(ConvertSToF, I2F, 1, INT, FLOAT, CONVERTS),
   RULE(ConvertUToF, U2F, 1, INT, FLOAT, CONVERTS),
   RULE(UConvert, U2U, 1, INT, INT, CONVERTS | EXPANDS),
   RULE(SConvert, I2I, 1, INT, INT, CONVERTS | EXPANDS),
   RULE(FConvert, F2F, 1, FLOAT, FLOAT, CONVERTS | EXPANDS),
   RULE(QuantizeToF16, NOP, 1, FLOAT, FLOAT, EXPANDS),
   RULE(ConvertPtrToU, U2U, 1, ADDRESS, INT, CONVERTS | EXPANDS),
   RULE(ConvertUToPtr, U2U, 1, INT, ADDRESS, CONVERTS | EXPANDS),
   RULE(SNegate, NOP, 1, INT, INT, EXPANDS),
   RULE(FNegate, FNEG, 1, FLOAT, FLOAT, 0),
   RULE(IAdd, IADD, 2, INT, INT, 0),
   RULE(FAdd, FADD, 2, FLOAT, FLOAT, 0),
   RULE(ISub, ISUB, 2, INT, INT, 0),
   RULE(FSub, NOP, 2, FLOAT, FLOAT, EXPANDS),
   RULE(IMul, IMUL, 2, INT, INT, 0),
   RULE(FMul, FMUL, 2, FLOAT, FLOAT, 0),
   RULE(UDiv, UDIV, 2, INT, INT, 0),
   RULE(SDiv, IDIV, 2, INT, INT, 0),
   RULE(FDiv, NOP, 2, FLOAT, FLOAT, EXPANDS),
   RULE(UMod, UMOD, 2, INT, INT, 0),
   RULE(SRem, IREM, 2, INT, INT, 0),
   RULE(SMod, IMOD, 2, INT, INT, 0),
   RULE(FRem, FTRUNC, 2, FLOAT, FLOAT, EXPANDS),
   RULE(FMod, FFLOOR, 2, FLOAT, FLOAT, EXPANDS),
   RULE(IsNan, NOP, 1, FLOAT, BOOL, EXPANDS),
   RULE(IsInf, NOP, 1, FLOAT, BOOL, EXPANDS),
   RULE(LogicalEqual, IEQ, 2, BOOL, BOOL, 0),
   RULE(LogicalNotEqual, INE, 2, BOOL, BOOL, 0),
   RULE(LogicalOr, IOR, 2, BOOL, BOOL, 0),
   RULE(LogicalAnd, IAND, 2, BOOL, BOOL, 0),
   RULE(LogicalNot, INOT, 1, BOOL, BOOL, 0),
   RULE(IEqual, IEQ, 2, INT, BOOL, 0),
   RULE(INotEqual, INE, 2, INT, BOOL, 0),
   RULE(UGreaterThan, ULT, 2, INT, BOOL, SWAPS),
   RULE(SGreaterThan, ILT, 2, INT, BOOL, SWAPS),
   RULE(UGreaterThanEqual, UGE, 2, INT, BOOL, 0),
   RULE(SGreaterThanEqual, IGE, 2, INT, BOOL, 0),
   RULE(ULessThan, ULT, 2, INT, BOOL, 0),
   RULE(SLessThan, ILT, 2, INT, BOOL, 0),
   RULE(ULessThanEqual, UGE, 2, INT, BOOL, SWAPS),
   RULE(SLessThanEqual, IGE, 2, INT, BOOL, SWAPS),
   RULE(FOrdEqual, FEQ, 2, FLOAT, BOOL, 0),
   RULE(FUnordEqual, NOP, 2, FLOAT, BOOL, EXPANDS | INVERTS),
   RULE(FOrdNotEqual, NOP, 2, FLOAT, BOOL, EXPANDS),
   RULE(FUnordNotEqual, FNEU, 2, FLOAT, BOOL, 0),
   RULE(FOrdLessThan, FLT, 2, FLOAT, BOOL, 0),
   RULE(FUnordLessThan, FGE, 2, FLOAT, BOOL, INVERTS),
   RULE(FOrdGreaterThan, FLT, 2, FLOAT, BOOL, SWAPS),
   RULE(FUnordGreaterThan, FGE, 2, FLOAT, BOOL, SWAPS | INVERTS),
   RULE(FOrdLessThanEqual, FGE, 2, FLOAT, BOOL, SWAPS),
   RULE(FUnordLessThanEqual, FLT, 2, FLOAT, BOOL, SWAPS | INVERTS),
   RULE(FOrdGreaterThanEqual, FGE, 2, FLOAT, BOOL, 0),
   RULE(FUnordGreaterThanEqual, FLT, 2, FLOAT, BOOL, INVERTS),
   RULE(ShiftRightLogical, USHR, 2, INT, INT, SHIFTS),
   RULE(ShiftRightArithmetic, ISHR, 2, INT, INT, SHIFTS),
   RULE(ShiftLeftLogical, ISHL, 2, INT, INT, SHIFTS),
   RULE(BitwiseOr, IOR, 2, INT, INT, 0),
   RULE(BitwiseXor, IXOR, 2, INT, INT, 0),
   RULE(BitwiseAnd, IAND, 2, INT, INT, 0),
   RULE(Not, INOT, 1, INT, INT, 0),
   RULE(BitReverse, BIT_REVERSE, 1, INT, INT, 0),
   RULE(BitCount, NOP, 1, INT, INT, CONVERTS | EXPANDS),
};

static nir_value
convert_float(spv_translator *t, uint32_t result, nir_value x, unsigned bit_size)
{
   unsigned old_size = nir_bit_size(t->b, x);
   if (old_size <= bit_size)
      return old_size == bit_size ? x : nir_f2f(t->b, x, bit_size);

   spv_decorations decorations;
   spv_gather_decorations(t, spv_peek(t, result), &decorations, NULL, 0);
   bool to_zero = t->shader->info.round_to_zero & bit_size;
   if (decorations.flags & SPV_HAS_ROUNDING) {
      if (decorations.rounding > SpvFPRoundingModeRTZ)
         spv_refuse(t, "only rounding to even and towards zero are supported");
      to_zero = decorations.rounding == SpvFPRoundingModeRTZ;
   }
   return to_zero ? nir_f2f_rtz(t->b, x, bit_size) : nir_f2f(t->b, x, bit_size);
}

/* What would be a 16-bit denormal becomes a zero of the same sign. */
static nir_value
quantize_to_half(spv_translator *t, nir_value x)
{
   nir_builder *b = t->b;
   if (nir_bit_size(b, x) != 32)
      spv_fail(t, "OpQuantizeToF16 needs 32-bit floats");
   nir_value rounded = nir_f2f(b, nir_f2f(b, x, 16), 32);
   nir_value least_normal = nir_imm_float(b, 0x1p-14, 32);
   nir_value is_tiny = nir_flt(b, nir_fabs(b, x), least_normal);
   return nir_select(b, is_tiny, nir_iand_imm(b, x, 0x80000000), rounded);
}

static nir_value
expand_scalar(spv_translator *t, const uint32_t *w, nir_op op, unsigned bit_size, nir_value x,
              nir_value y)
{
   nir_builder *b = t->b;
   switch (spv_opcode(w)) {
   case SpvOpFSub: return nir_fsub(b, x, y);
   case SpvOpFDiv: return nir_fdiv(b, x, y);
   case SpvOpSNegate: return nir_ineg(b, x);
   case SpvOpFConvert: return convert_float(t, w[2], x, bit_size);
   case SpvOpBitCount: return nir_resize_int(b, nir_bit_count(b, x), bit_size, false);
   case SpvOpFRem:
   case SpvOpFMod: {
      nir_value whole = nir_alu(b, op, bit_size, nir_fdiv(b, x, y), NIR_NONE, NIR_NONE);
      return nir_fsub(b, x, nir_fmul(b, y, whole));
   }
   case SpvOpFOrdNotEqual:
   case SpvOpFUnordEqual: {
      nir_value below = nir_flt(b, x, y);
      return nir_ior(b, below, nir_flt(b, y, x));
   }
   case SpvOpQuantizeToF16: b->exact = true; return quantize_to_half(t, x);
   case SpvOpIsNan: b->exact = true; return nir_fneu(b, x, x);
   case SpvOpIsInf: {
      b->exact = true;
      nir_value infinity = nir_imm_float(b, INFINITY, nir_bit_size(b, x));
      return nir_feq(b, nir_fabs(b, x), infinity);
   }
   default: return nir_resize_int(b, x, bit_size, op == NIR_OP_I2I);
   }
}

static void
translate_scalar_rule(spv_translator *t, const uint32_t *w, const scalar_rule *rule)
{
   nir_builder *b = t->b;
   spv_type *type = spv_number_type(t, w[1], rule->dst_base);
   uint32_t count = type->num_scalars, shape = type->shape;
   if (rule->src_base != rule->dst_base || (rule->flags & CONVERTS))
      shape =
         SPV_SHAPE(rule->src_base, spv_numbers(t, w[3], rule->src_base)->type->bit_size, count);
   const nir_value *x = spv_shaped(t, w[3], shape), *y = NULL;
   if (rule->flags & SHIFTS)
      shape = SPV_SHAPE(SPV_TYPE_INT, spv_numbers(t, w[4], SPV_TYPE_INT)->type->bit_size, count);
   if (rule->num_srcs == 2)
      y = spv_shaped(t, w[4], shape);

   /* An unordered comparison is asked for because NaNs matter. */
   b->exact |= (rule->flags & INVERTS) != 0;
   nir_value *dst = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < count; i++) {
      nir_value first = x[i], second = y ? y[i] : NIR_NONE;
      if (rule->flags & SHIFTS)
         second = nir_resize_int(b, second, 32, false);
      if (rule->flags & EXPANDS)
         dst[i] = expand_scalar(t, w, rule->op, type->bit_size, first, second);
      else if (rule->flags & SWAPS)
         dst[i] = nir_alu(b, rule->op, type->bit_size, second, first, NIR_NONE);
      else
         dst[i] = nir_alu(b, rule->op, type->bit_size, first, second, NIR_NONE);
      if (rule->flags & INVERTS)
         dst[i] = nir_inot(b, dst[i]);
   }
   spv_set_value(t, w[2], type, dst);
}

void
spv_regroup_bits(nir_builder *b, const nir_value *src, unsigned count, unsigned bit_size,
                 nir_value *dst)
{
   nir_value parts[32];
   memcpy(parts, src, count * sizeof(*src));
   unsigned size = nir_bit_size(b, src[0]);
   for (; size < bit_size; size *= 2, count /= 2) {
      for (size_t i = 0; i < count / 2; i++)
         parts[i] = nir_pack(b, parts[2 * i], parts[2 * i + 1]);
   }
   for (; size > bit_size; size /= 2, count *= 2) {
      for (size_t i = count; i-- > 0;) {
         nir_value whole = parts[i];
         parts[2 * i] = nir_u2u(b, whole, size / 2);
         parts[2 * i + 1] = nir_unpack_high(b, whole);
      }
   }
   memcpy(dst, parts, count * sizeof(*dst));
}

static void
bitcast(spv_translator *t, const uint32_t *w)
{
   spv_type *type = spv_type_of(t, w[1]);
   const spv_id *src = spv_value(t, w[3]);
   if (!type->shape || !src->type->shape || type->bit_size == 1 ||
       type->bit_size * type->num_scalars != src->type->bit_size * src->type->num_scalars)
      spv_fail(t, "OpBitcast needs numbers with the same total size");

   if (type->bit_size == src->type->bit_size) {
      spv_set_value(t, w[2], type, src->scalars);
      return;
   }
   nir_value *dst = spv_new_scalars(t, type);
   spv_regroup_bits(t->b, src->scalars, src->type->num_scalars, type->bit_size, dst);
   spv_set_value(t, w[2], type, dst);
}

nir_value
spv_dot(nir_builder *b, const nir_value *x, const nir_value *y, unsigned count)
{
   /* In the order of OpDot, so that the two share their terms. */
   nir_value sum = nir_fmul(b, x[count - 1], y[count - 1]);
   for (unsigned i = count - 1; i-- > 0;)
      sum = nir_fadd(b, sum, nir_fmul(b, x[i], y[i]));
   return sum;
}

/* A float scalar, vector or matrix, seen as a matrix. */
typedef struct matrix {
   const nir_value *scalars;
   uint32_t rows, columns;
} matrix;

static matrix
matrix_operand(spv_translator *t, uint32_t id, const spv_type *result, bool vector_is_row)
{
   const spv_id *value = spv_value(t, id);
   const spv_type *type = value->type;
   if (type->base != SPV_TYPE_FLOAT || type->bit_size != result->bit_size)
      spv_fail(t, "id %u is not made of the result's floats", id);
   if (type->kind == SPV_TYPE_MATRIX)
      return (matrix){value->scalars, type->element->length, type->length};
   return vector_is_row ? (matrix){value->scalars, 1, type->num_scalars}
                        : (matrix){value->scalars, type->num_scalars, 1};
}

static void
product(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   SpvOp op = spv_opcode(w);
   spv_type *type = spv_type_of(t, w[1]);
   if (type->base != SPV_TYPE_FLOAT)
      spv_fail(t, "the result of %s is not made of floats", spv_op_name(op));
   if (type->bit_size == 64)
      spv_refuse(t, "%s uses 64-bit floats, which are not supported", spv_op_name(op));

   matrix x = matrix_operand(t, w[3], type, op == SpvOpDot || op == SpvOpVectorTimesMatrix);
   matrix y = matrix_operand(t, w[4], type, op == SpvOpOuterProduct);
   if (op == SpvOpMatrixTimesScalar)
      x = (matrix){x.scalars, x.rows * x.columns, 1};
   if (x.columns != y.rows || x.rows * y.columns != type->num_scalars)
      spv_fail(t, "the sizes in %s do not agree", spv_op_name(op));

   nir_value *dst = spv_new_scalars(t, type);
   for (size_t column = 0; column < y.columns; column++) {
      for (size_t row = 0; row < x.rows; row++) {
         /* From the last term, which is often a translation times 1 and then needs no product. */
         nir_value sum = NIR_NONE;
         for (size_t k = x.columns; k-- > 0;) {
            nir_value term =
               nir_fmul(b, x.scalars[k * x.rows + row], y.scalars[column * y.rows + k]);
            sum = nir_is_none(sum) ? term : nir_fadd(b, term, sum);
         }
         dst[column * x.rows + row] = sum;
      }
   }
   spv_set_value(t, w[2], type, dst);
}

static void
any_or_all(spv_translator *t, const uint32_t *w)
{
   const spv_id *src = spv_numbers(t, w[3], SPV_TYPE_BOOL);
   nir_op op = spv_opcode(w) == SpvOpAny ? NIR_OP_IOR : NIR_OP_IAND;
   nir_value result = src->scalars[0];
   for (uint32_t i = 1; i < src->type->num_scalars; i++)
      result = nir_alu(t->b, op, 1, result, src->scalars[i], NIR_NONE);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_BOOL, 1, 1), &result);
}

/* The instructions that give a low half and a carry or a high half. */
static void
extended(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   spv_type *type = spv_type_of(t, w[1]);
   const spv_id *first = spv_numbers(t, w[3], SPV_TYPE_INT);
   const nir_value *x = first->scalars, *y = spv_shaped(t, w[4], first->type->shape);
   uint32_t count = first->type->num_scalars;
   if (type->num_scalars != 2 * count || type->bit_size != first->type->bit_size)
      spv_fail(t, "the result must be a structure of two members like the operands");

   nir_value *low = spv_new_scalars(t, type), *high = low + count;
   for (uint32_t i = 0; i < count; i++) {
      if (spv_opcode(w) == SpvOpIAddCarry) {
         low[i] = nir_iadd(b, x[i], y[i]);
         high[i] = nir_b2i(b, nir_ult(b, low[i], x[i]), type->bit_size);
      } else if (spv_opcode(w) == SpvOpISubBorrow) {
         low[i] = nir_isub(b, x[i], y[i]);
         high[i] = nir_b2i(b, nir_ult(b, x[i], y[i]), type->bit_size);
      } else {
         low[i] = nir_imul(b, x[i], y[i]);
         high[i] = spv_opcode(w) == SpvOpUMulExtended ? nir_umul_high(b, x[i], y[i])
                                                      : nir_imul_high(b, x[i], y[i]);
      }
   }
   spv_set_value(t, w[2], type, low);
}

/* Neither of these handles a field as wide as x. */
static nir_value
insert_field(nir_builder *b, nir_value x, nir_value field, nir_value offset, nir_value width)
{
   nir_value one = nir_imm_int(b, 1, nir_bit_size(b, x));
   nir_value mask = nir_ishl(b, nir_isub(b, nir_ishl(b, one, width), one), offset);
   nir_value shifted = nir_ishl(b, field, offset);
   if (nir_bit_size(b, x) == 32)
      return nir_bit_select(b, mask, shifted, x);
   return nir_ixor(b, x, nir_iand(b, mask, nir_ixor(b, x, shifted)));
}

static nir_value
extract_field(nir_builder *b, nir_value x, nir_value offset, nir_value width, bool is_signed)
{
   unsigned bit_size = nir_bit_size(b, x);
   if (bit_size == 32)
      return is_signed ? nir_ibfe(b, x, offset, width) : nir_ubfe(b, x, offset, width);

   nir_value unused = nir_isub(b, nir_imm_int(b, bit_size, 32), width);
   nir_value at_top = nir_ishl(b, x, nir_isub(b, unused, offset));
   nir_value field = is_signed ? nir_ishr(b, at_top, unused) : nir_ushr(b, at_top, unused);
   nir_value zero = nir_imm_int(b, 0, bit_size);
   return nir_select(b, nir_ieq_imm(b, width, 0), zero, field);
}

static void
bit_field(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   bool inserts = spv_opcode(w) == SpvOpBitFieldInsert;
   spv_type *type = spv_number_type(t, w[1], SPV_TYPE_INT);
   const nir_value *x = spv_typed(t, w[3], type);
   const nir_value *field = inserts ? spv_typed(t, w[4], type) : x;
   nir_value offset = spv_uint32(t, w[4 + inserts]);
   nir_value width = spv_uint32(t, w[5 + inserts]);
   nir_value is_whole = nir_ieq_imm(b, width, type->bit_size);

   nir_value *dst = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++) {
      nir_value part =
         inserts ? insert_field(b, x[i], field[i], offset, width)
                 : extract_field(b, x[i], offset, width, spv_opcode(w) == SpvOpBitFieldSExtract);
      dst[i] = nir_select(b, is_whole, field[i], part);
   }
   spv_set_value(t, w[2], type, dst);
}

/* The opcode for vectors that fill one word, or NIR_OP_NOP. */
static nir_op
packed_dot_op(const spv_type *type, bool x_signed, bool y_signed)
{
   if (type->bit_size * type->num_scalars != 32)
      return NIR_OP_NOP;
   if (type->bit_size != 16)
      return y_signed ? NIR_OP_SDOT_4X8 : x_signed ? NIR_OP_SUDOT_4X8 : NIR_OP_UDOT_4X8;
   return y_signed ? NIR_OP_SDOT_2X16 : x_signed ? NIR_OP_NOP : NIR_OP_UDOT_2X16;
}

static void
integer_dot(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   SpvOp op = spv_opcode(w);
   bool x_signed = op != SpvOpUDot && op != SpvOpUDotAccSat;
   bool y_signed = op == SpvOpSDot || op == SpvOpSDotAccSat;
   unsigned bit_size = spv_number_type(t, w[1], SPV_TYPE_INT)->bit_size;
   const spv_id *x = spv_numbers(t, w[3], SPV_TYPE_INT);
   const nir_value *y = spv_shaped(t, w[4], x->type->shape);
   uint32_t count = x->type->num_scalars, shape = SPV_SHAPE(SPV_TYPE_INT, bit_size, 1);

   nir_value sum = nir_imm_int(b, 0, bit_size);
   nir_op packed = packed_dot_op(x->type, x_signed, y_signed);
   if (packed != NIR_OP_NOP && (x->type->bit_size != 16 || bit_size <= 32)) {
      nir_value x_word, y_word;
      spv_regroup_bits(b, x->scalars, count, 32, &x_word);
      spv_regroup_bits(b, y, count, 32, &y_word);
      sum = nir_resize_int(b, nir_alu(b, packed, 32, x_word, y_word, nir_imm_int(b, 0, 32)),
                           bit_size, x_signed);
   } else {
      for (uint32_t i = 0; i < count; i++) {
         nir_value wide = nir_resize_int(b, x->scalars[i], bit_size, x_signed);
         sum = nir_iadd(b, sum, nir_imul(b, wide, nir_resize_int(b, y[i], bit_size, y_signed)));
      }
   }

   if (op >= SpvOpSDotAccSat) {
      nir_value accumulator = spv_shaped(t, w[5], shape)[0];
      sum = x_signed ? nir_iadd_sat(b, sum, accumulator) : nir_uadd_sat(b, sum, accumulator);
   }
   spv_set_shaped(t, w, shape, &sum);
}

/* Most instructions are one NIR opcode on two scalars of the result's type. */
static ALWAYS_INLINE bool
try_scalar_pair(spv_translator *t, const uint32_t *w, const scalar_rule *rule)
{
   if (rule->num_srcs != 2 || rule->flags || rule->src_base != rule->dst_base)
      return false;
   spv_type *type = spv_type_of(t, w[1]);
   if (type->shape != SPV_SHAPE(rule->dst_base, 32, 1))
      return false;

   nir_value x = spv_shaped(t, w[3], type->shape)[0];
   nir_value y = spv_shaped(t, w[4], type->shape)[0];
   nir_value *dst = util_new(t->arena, nir_value, 1);
   *dst = nir_alu(t->b, rule->op, 32, x, y, NIR_NONE);
   spv_set_value(t, w[2], type, dst);
   return true;
}

static NOINLINE bool
translate_any(spv_translator *t, const uint32_t *w)
{
   SpvOp op = spv_opcode(w);
   if (op < ARRAY_SIZE(scalar_rules) && scalar_rules[op].num_srcs)
      translate_scalar_rule(t, w, &scalar_rules[op]);
   else if (op >= SpvOpVectorTimesScalar && op <= SpvOpDot)
      product(t, w);
   else if (op == SpvOpBitcast)
      bitcast(t, w);
   else if (op == SpvOpAny || op == SpvOpAll)
      any_or_all(t, w);
   else if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended)
      extended(t, w);
   else if (op >= SpvOpBitFieldInsert && op <= SpvOpBitFieldUExtract)
      bit_field(t, w);
   else if (op >= SpvOpSDot && op <= SpvOpSUDotAccSat)
      integer_dot(t, w);
   else
      return false;
   return true;
}

bool
spv_translate_alu(spv_translator *t, const uint32_t *w)
{
   SpvOp op = spv_opcode(w);
   if (!(spv_op_forms[op] & SPV_FORM_TYPE))
      return false;

   spv_set_exactness(t, w[2]);
   return (op < ARRAY_SIZE(scalar_rules) && try_scalar_pair(t, w, &scalar_rules[op])) ||
          translate_any(t, w);
}
