/* Float arithmetic and conversions. */
#include "asahi/compiler/agx_select_ops.h"
#include "util/half.h"

#define MINUS_ZERO 0x80 /* as a small float */

static mir_operand
small_float(float value)
{
   return agx_small((unsigned)agx_small_float(util_float_bits(value)));
}

static mir_operand
float_constant(agx_selector *s, mir_operand constant)
{
   uint32_t bits = constant.value;
   if (constant.size == 1)
      bits = util_float_bits(util_half_to_float((uint16_t)bits));
   int code = agx_small_float(bits);
   return code >= 0 ? agx_small((unsigned)code) : agx_literal(s, constant);
}

mir_operand
agx_float_source(agx_selector *s, nir_value value, unsigned index, uint32_t *modifiers)
{
   for (unsigned depth = 0; depth < 4 && (s->roles[value.id] & s->role); depth++) {
      const nir_instr *instr = agx_nir(s, value);
      if (instr->op == NIR_OP_FNEG)
         *modifiers ^= *modifiers & AGX_ABS(index) ? 0 : AGX_NEG(index);
      else if (instr->op == NIR_OP_FABS)
         *modifiers |= AGX_ABS(index);
      else if (instr->op != NIR_OP_F2F || instr->bit_size != 32)
         break;
      value = instr->src[0];
   }

   mir_operand operand = agx_value(s, value);
   if (likely(operand.kind == MIR_OPERAND_TEMP) || operand.kind == MIR_OPERAND_REG)
      return operand;
   return float_constant(s, mir_const(operand.value, operand.size));
}

/* `modifiers` may start with negations of the sources. */
static void
emit_float(agx_selector *s, unsigned op, uint32_t modifiers, unsigned count, const nir_value *srcs)
{
   mir_operand operands[4];
   for (unsigned i = 0; i < count; i++)
      operands[1 + i] = agx_float_source(s, srcs[i], i, &modifiers);
   operands[0] = agx_result(s);
   agx_emit_alu(s, op, modifiers, 0, count, operands);
}

/* Adding minus zero changes nothing but the size. */
static void
emit_move(agx_selector *s, nir_value value, uint32_t modifiers)
{
   mir_operand x = agx_float_source(s, value, 0, &modifiers);
   mir_operand dst = agx_result(s);
   unsigned op = dst.size == 1 && x.size == 1 ? AGX_OP_FADD16 : AGX_OP_FADD32;
   AGX_ALU(s, op, modifiers, 0, dst, x, agx_small(MINUS_ZERO));
}

static bool
fuse_product(agx_selector *s, const nir_instr *sum, unsigned index)
{
   const nir_instr *negation = agx_match_once(s, sum->src[index], NIR_OP_FNEG);
   const nir_instr *product =
      agx_match_once(s, negation ? negation->src[0] : sum->src[index], NIR_OP_FMUL);
   if (!product || ((sum->flags | product->flags) & NIR_FLAG_EXACT))
      return false;

   nir_value srcs[] = {product->src[0], product->src[1], sum->src[!index]};
   emit_float(s, sum->bit_size == 16 ? AGX_OP_FMADD16 : AGX_OP_FMADD32, negation ? AGX_NEG(0) : 0,
              3, srcs);
   return true;
}

/* The instruction that made a value for this user alone, if it can clamp and convert its result. */
static mir_instr *
own_producer(const agx_selector *s, nir_value value)
{
   const nir_instr *instr = agx_nir(s, value);
   if (!nir_op_has(instr->op, NIR_PROP_FLOAT) || !agx_has_one_use(s, value))
      return NULL;
   mir_instr *def = mir_look_through(s->mir, s->values[value.id], 0);
   return def && agx_op_has(def->op, AGX_PROP_FLOAT) && def->op != AGX_OP_FCMPSEL ? def : NULL;
}

static void
select_saturate(agx_selector *s, nir_value x)
{
   mir_instr *def = own_producer(s, x);
   if (!def) {
      emit_move(s, x, AGX_SAT);
      return;
   }
   def->imm[0] |= AGX_SAT;
   s->values[s->current.id] = def->operands[0];
}

/* Rounding once, straight to a half, is not what an exact instruction asks for. */
static void
select_resize(agx_selector *s, const nir_instr *instr)
{
   nir_value x = instr->src[0];
   bool is_exact = (instr->flags | agx_nir(s, x)->flags) & NIR_FLAG_EXACT;
   mir_instr *def = instr->bit_size == 16 && !is_exact ? own_producer(s, x) : NULL;
   if (!def) {
      emit_move(s, x, 0);
      return;
   }
   def->operands[0] = agx_result(s);
   s->mir->temps.data[def->operands[0].value].def = def;
}

static bool
may_be_zero(mir_operand x)
{
   return x.kind != MIR_OPERAND_CONST || !(x.value & util_mask(16u * x.size - 1));
}

static void
select_extreme(agx_selector *s, const nir_instr *instr, agx_cond cond)
{
   mir_operand x = agx_value(s, instr->src[0]);
   mir_operand y = agx_value(s, instr->src[1]);
   agx_condition c = {.cond = cond, .is_float = true};
   c.a = x.kind == MIR_OPERAND_CONST ? float_constant(s, x) : x;
   c.b = y.kind == MIR_OPERAND_CONST ? float_constant(s, y) : y;
   mir_operand dst = agx_result(s);
   agx_emit_pick(s, dst, c, x, y);

   /* The comparison takes the two zeros as equal. Of those, the minimum has either's sign. */
   if ((instr->flags & NIR_FLAG_EXACT) && may_be_zero(x) && may_be_zero(y)) {
      unsigned truth =
         instr->op == NIR_OP_FMIN ? AGX_TRUTH_A | AGX_TRUTH_B : AGX_TRUTH_A & AGX_TRUTH_B;
      x = agx_to_source(s, x);
      y = agx_to_source(s, y);
      mir_operand unequal = dst, equal = agx_emit_bitop(s, agx_temp(s, dst.size), truth, x, y);
      c.cond = AGX_COND_EQ;
      dst = agx_result(s);
      agx_emit_pick(s, dst, c, equal, unequal);
   }

   /* A select passes a denormal on. */
   if (s->nir->info.flush_denorms & instr->bit_size & 32)
      AGX_ALU(s, AGX_OP_FADD32, 0, 0, agx_result(s), dst, agx_small(MINUS_ZERO));
}

static void
select_sign(agx_selector *s, const nir_instr *instr)
{
   unsigned units = agx_units(instr->bit_size);
   uint32_t one = units == 1 ? 0x3c00 : 0x3f800000, sign = 1u << (instr->bit_size - 1);
   agx_condition c = {.b = agx_small(0), .cond = AGX_COND_FGT, .is_float = true};
   c.a = agx_float_source(s, instr->src[0], 0, &c.modifiers);

   mir_operand unless_negative = agx_temp(s, units);
   agx_emit_pick(s, unless_negative, c, mir_const(one, units), mir_const(0, units));
   c.cond = AGX_COND_FLT;
   agx_emit_pick(s, agx_result(s), c, mir_const(sign | one, units), unless_negative);
}

static void
select_root(agx_selector *s, nir_value value)
{
   uint32_t modifiers = 0;
   mir_operand x = agx_float_source(s, value, 0, &modifiers);
   mir_operand inverse = AGX_ALU(s, AGX_OP_RSQRT_SPECIAL, modifiers, 0, agx_temp(s, 2), x);
   AGX_ALU(s, AGX_OP_FMUL32, modifiers, 0, agx_result(s), x, inverse);
}

/* The hardware takes quadrants, from 0 to 4, and gives the sine as the product of two parts. */
static void
select_sine(agx_selector *s, const nir_instr *instr)
{
   uint32_t modifiers = 0;
   mir_operand x = agx_float_source(s, instr->src[0], 0, &modifiers);
   if (instr->op == NIR_OP_FCOS_TURNS) {
      mir_operand quarter = small_float(0.25f);
      x = AGX_ALU(s, AGX_OP_FADD32, modifiers, 0, agx_temp(s, 2), x, quarter);
      modifiers = 0;
   }
   mir_operand four = small_float(4.0f);
   mir_operand whole = AGX_ALU(s, AGX_OP_FLOOR, modifiers, 0, agx_temp(s, 2), x);
   x = AGX_ALU(s, AGX_OP_FADD32, modifiers | AGX_NEG(1), 0, agx_temp(s, 2), x, whole);
   x = AGX_ALU(s, AGX_OP_FMUL32, 0, 0, agx_temp(s, 2), x, four);
   mir_operand first = AGX_ALU(s, AGX_OP_SIN_PT_1, 0, 0, agx_temp(s, 2), x);
   mir_operand second = AGX_ALU(s, AGX_OP_SIN_PT_2, 0, 0, agx_temp(s, 2), first);
   AGX_ALU(s, AGX_OP_FMUL32, 0, 0, agx_result(s), second, first);
}

static void
select_from_integer(agx_selector *s, const nir_instr *instr)
{
   nir_value value = instr->src[0];
   bool is_signed = instr->op == NIR_OP_I2F;
   const nir_instr *widening = is_signed ? agx_match(s, value, NIR_OP_I2I) : NULL;
   if (widening && agx_nir(s, widening->src[0])->bit_size == 8)
      value = widening->src[0];

   mir_operand x;
   agx_conversion conversion;
   if (is_signed && agx_nir(s, value)->bit_size == 8) {
      x = agx_source(s, value);
      conversion = AGX_S8_TO_F;
   } else {
      uint32_t extends_sign = 0;
      x = is_signed ? agx_extended_source(s, value, 0, &extends_sign) : agx_narrow_source(s, value);
      if (x.size * 16 < agx_nir(s, value)->bit_size)
         is_signed = extends_sign;
      conversion = x.size == 1 ? (is_signed ? AGX_S16_TO_F : AGX_U16_TO_F)
                               : (is_signed ? AGX_S32_TO_F : AGX_U32_TO_F);
   }
   AGX_ALU(s, AGX_OP_CONVERT, AGX_ROUND_EVEN, conversion, agx_result(s), x);
}

static void
select_to_integer(agx_selector *s, const nir_instr *instr)
{
   bool is_signed = instr->op == NIR_OP_F2I;
   agx_conversion conversion = instr->bit_size <= 16 ? (is_signed ? AGX_F_TO_S16 : AGX_F_TO_U16)
                                                     : (is_signed ? AGX_F_TO_S32 : AGX_F_TO_U32);
   mir_operand x = agx_value(s, instr->src[0]);
   if (!agx_is_uniform(x))
      x = agx_to_reg(s, x);
   x = AGX_ALU(s, AGX_OP_CONVERT, 0, conversion, agx_result(s), x);
   if (instr->bit_size == 8)
      agx_emit_bitop(s, agx_result(s), AGX_TRUTH_A & AGX_TRUTH_B, x, agx_small(0xff));
}

void
agx_select_float(agx_selector *s, const nir_instr *instr)
{
   const nir_value *src = instr->src;
   bool is_half = instr->bit_size == 16;
   switch (instr->op) {
   case NIR_OP_FADD:
      if (!fuse_product(s, instr, 1) && !fuse_product(s, instr, 0))
         emit_float(s, is_half ? AGX_OP_FADD16 : AGX_OP_FADD32, 0, 2, src);
      break;
   case NIR_OP_FMUL: emit_float(s, is_half ? AGX_OP_FMUL16 : AGX_OP_FMUL32, 0, 2, src); break;
   case NIR_OP_FFMA: emit_float(s, is_half ? AGX_OP_FMADD16 : AGX_OP_FMADD32, 0, 3, src); break;
   case NIR_OP_FFLOOR: emit_float(s, AGX_OP_FLOOR, 0, 1, src); break;
   case NIR_OP_FCEIL: emit_float(s, AGX_OP_CEIL, 0, 1, src); break;
   case NIR_OP_FTRUNC: emit_float(s, AGX_OP_TRUNC, 0, 1, src); break;
   case NIR_OP_FROUND_EVEN: emit_float(s, AGX_OP_RINT, 0, 1, src); break;
   case NIR_OP_FRCP: emit_float(s, AGX_OP_RCP, 0, 1, src); break;
   case NIR_OP_FRSQ: emit_float(s, AGX_OP_RSQRT, 0, 1, src); break;
   case NIR_OP_FEXP2: emit_float(s, AGX_OP_EXP2, 0, 1, src); break;
   case NIR_OP_FLOG2: emit_float(s, AGX_OP_LOG2, 0, 1, src); break;
   case NIR_OP_FNEG:
   case NIR_OP_FABS: emit_move(s, s->current, 0); break;
   case NIR_OP_FSAT: select_saturate(s, src[0]); break;
   case NIR_OP_F2F: select_resize(s, instr); break;
   case NIR_OP_FMIN: select_extreme(s, instr, AGX_COND_FLT_OR_NAN); break;
   case NIR_OP_FMAX: select_extreme(s, instr, AGX_COND_FGT_OR_NAN); break;
   case NIR_OP_FSIGN: select_sign(s, instr); break;
   case NIR_OP_FSQRT: select_root(s, src[0]); break;
   case NIR_OP_FSIN_TURNS:
   case NIR_OP_FCOS_TURNS: select_sine(s, instr); break;
   case NIR_OP_I2F:
   case NIR_OP_U2F: select_from_integer(s, instr); break;
   case NIR_OP_F2I:
   case NIR_OP_F2U: select_to_integer(s, instr); break;
   default: agx_fail_unsupported(s, instr);
   }
}
