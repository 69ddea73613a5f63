/* Float arithmetic and conversions. All of it runs on the vector unit, uniform or not. */
#include "amd/compiler/amd_select_ops.h"
#include "util/half.h"

#define BOTH_SIZES(name)                                                                           \
   {                                                                                               \
      AMD_OP_V_##name##_F16, AMD_OP_V_##name##_F32                                                 \
   }

static const uint16_t float_ops[NIR_OP_COUNT][2] = {
   [NIR_OP_FADD] = BOTH_SIZES(ADD),          [NIR_OP_FMUL] = BOTH_SIZES(MUL),
   [NIR_OP_FFMA] = BOTH_SIZES(FMA),          [NIR_OP_FMIN] = BOTH_SIZES(MIN),
   [NIR_OP_FMAX] = BOTH_SIZES(MAX),          [NIR_OP_FFLOOR] = BOTH_SIZES(FLOOR),
   [NIR_OP_FCEIL] = BOTH_SIZES(CEIL),        [NIR_OP_FTRUNC] = BOTH_SIZES(TRUNC),
   [NIR_OP_FROUND_EVEN] = BOTH_SIZES(RNDNE), [NIR_OP_FFRACT] = BOTH_SIZES(FRACT),
   [NIR_OP_FRCP] = BOTH_SIZES(RCP),          [NIR_OP_FRSQ] = BOTH_SIZES(RSQ),
   [NIR_OP_FSQRT] = BOTH_SIZES(SQRT),        [NIR_OP_FEXP2] = BOTH_SIZES(EXP),
   [NIR_OP_FLOG2] = BOTH_SIZES(LOG),         [NIR_OP_FSIN_TURNS] = BOTH_SIZES(SIN),
   [NIR_OP_FCOS_TURNS] = BOTH_SIZES(COS),    [NIR_OP_FFREXP_SIGNIFICAND] = BOTH_SIZES(FREXP_MANT),
};

#define SIZED(instr, name) ((instr)->bit_size == 16 ? AMD_OP_V_##name##_F16 : AMD_OP_V_##name##_F32)

static bool
is_exact(const nir_instr *instr)
{
   return instr->flags & NIR_FLAG_EXACT;
}

static nir_value
skip_modifiers(const amd_selector *s, nir_value value, bool *neg, bool *abs)
{
   for (;;) {
      const nir_instr *instr = amd_nir(s, value);
      if (instr->op == NIR_OP_FNEG)
         *neg ^= !*abs;
      else if (instr->op == NIR_OP_FABS)
         *abs = true;
      else
         return value;
      value = instr->src[0];
   }
}

static void
apply_modifiers(amd_source *source, bool neg, bool abs)
{
   source->neg = abs ? neg : source->neg ^ neg;
   source->abs |= abs;
}

/* A source of v_fma_mix, which widens 16-bit floats as it reads them. */
typedef struct mixed_source {
   amd_source source;
   bool is_half;
} mixed_source;

static mixed_source
get_mixed(amd_selector *s, nir_value value)
{
   bool neg = false, abs = false;
   value = skip_modifiers(s, value, &neg, &abs);
   const nir_instr *instr = amd_nir(s, value);
   bool is_half = instr->op == NIR_OP_F2F && instr->bit_size == 32 &&
                  amd_nir(s, instr->src[0])->bit_size == 16 && !amd_is_const(s, instr->src[0]);

   mixed_source mixed = {amd_get_float(s, is_half ? instr->src[0] : value), is_half};
   apply_modifiers(&mixed.source, neg, abs);
   return mixed;
}

static mixed_source
mixed_constant(float value, bool neg)
{
   return (mixed_source){{.operand = amd_imm(util_float_bits(value)), .neg = neg}};
}

static mir_operand
emit_mix(amd_selector *s, const mixed_source srcs[3])
{
   mir_operand operands[3];
   uint32_t modifiers = 0;
   for (unsigned i = 0; i < 3; i++) {
      const amd_source *src = &srcs[i].source;
      operands[i] = src->operand;
      modifiers |= (src->neg ? AMD_NEG(i) : 0) | (src->abs ? AMD_ABS(i) : 0) |
                   (src->select ? AMD_OPSEL(i) : 0) | (srcs[i].is_half ? AMD_OPSEL_HI(i) : 0);
   }
   return amd_emit_valu(s, AMD_OP_V_FMA_MIX_F32, operands, modifiers, 0)->operands[0];
}

/* A constant carries its own sign, which keeps the short encodings open. */
static void
negate(amd_source *source, unsigned bit_size)
{
   if (source->operand.kind == MIR_OPERAND_CONST && !source->abs)
      source->operand.value ^= bit_size == 16 ? 0xffff8000u : 0x80000000u;
   else
      source->neg = !source->neg;
}

static mir_operand
emit_fma(amd_selector *s, const nir_instr *instr, const mixed_source srcs[3])
{
   if (srcs[0].is_half || srcs[1].is_half || srcs[2].is_half)
      return emit_mix(s, srcs);
   amd_source plain[] = {srcs[0].source, srcs[1].source, srcs[2].source};
   return amd_valu_sources(s, SIZED(instr, FMA), plain, 0);
}

/* The first two sources of an fmul or an ffma, under modifiers. */
typedef struct term {
   const nir_instr *instr;
   uint32_t uses;
   bool neg, abs;
} term;

static bool
match_product(const amd_selector *s, nir_value value, uint32_t max_uses, term *p)
{
   *p = (term){0};
   value = skip_modifiers(s, value, &p->neg, &p->abs);
   p->instr = amd_nir(s, value);
   p->uses = s->uses[value.id];
   return p->instr->op == NIR_OP_FMUL && !is_exact(p->instr) && p->uses <= max_uses &&
          (p->uses == 1 || nir_is_only_summed(s->nir, s->uses, value));
}

static void
get_factors(amd_selector *s, term p, mixed_source srcs[2])
{
   for (unsigned i = 0; i < 2; i++) {
      srcs[i] = get_mixed(s, p.instr->src[i]);
      apply_modifiers(&srcs[i].source, false, p.abs);
   }
   if (p.neg)
      negate(&srcs[1].source, p.instr->bit_size);
}

static bool
fuse_product(amd_selector *s, const nir_instr *sum, unsigned index, uint32_t max_uses,
             mir_operand *result)
{
   term p;
   if (!match_product(s, sum->src[index], max_uses, &p))
      return false;

   mixed_source srcs[3] = {[2] = get_mixed(s, sum->src[!index])};
   get_factors(s, p, srcs);
   mir_operand operands[] = {srcs[0].source.operand, srcs[1].source.operand,
                             srcs[2].source.operand};
   if (p.uses > 1 && !amd_sources_fit(SIZED(sum, FMA), operands))
      return false;
   *result = emit_fma(s, sum, srcs);
   return true;
}

#define MAX_TERMS 4

/* Finds the products in a sum of nothing else, last first. Returns 0 if it is not such a sum. */
static unsigned
find_terms(const amd_selector *s, nir_value value, term terms[MAX_TERMS])
{
   for (unsigned count = 0; count < MAX_TERMS; count++) {
      const nir_instr *instr = amd_nir(s, value);
      if (match_product(s, value, 1, &terms[count]))
         return count + 1;
      if (s->uses[value.id] != 1 || is_exact(instr))
         return 0;

      if (instr->op == NIR_OP_FFMA) {
         terms[count] = (term){instr};
         value = instr->src[2];
      } else if (instr->op == NIR_OP_FADD && match_product(s, instr->src[1], 1, &terms[count])) {
         value = instr->src[0];
      } else if (instr->op == NIR_OP_FADD && match_product(s, instr->src[0], 1, &terms[count])) {
         value = instr->src[1];
      } else {
         return 0;
      }
   }
   return 0;
}

/* "x + dot(a, b)": the first product adds x, which saves the last addition. The products move down
 * to here, so they must be near, or their factors would stay in registers.
 */
static bool
fuse_sum_of_products(amd_selector *s, const nir_instr *sum, unsigned index, mir_operand *result)
{
   term terms[MAX_TERMS];
   unsigned count = find_terms(s, sum->src[index], terms);
   if (!count || sum - terms[count - 1].instr > 8 * MAX_TERMS)
      return false;

   mixed_source srcs[3] = {[2] = get_mixed(s, sum->src[!index])};
   while (count--) {
      get_factors(s, terms[count], srcs);
      *result = emit_fma(s, sum, srcs);
      srcs[2] = (mixed_source){amd_plain(*result)};
   }
   return true;
}

/* A product with several users goes away if all of them add, and costs nothing more if not. */
#define MAX_FUSED_USES 4

static mir_operand
select_add(amd_selector *s, const nir_instr *instr)
{
   mir_operand result;
   if (!is_exact(instr) &&
       (fuse_product(s, instr, 1, 1, &result) || fuse_product(s, instr, 0, 1, &result) ||
        fuse_sum_of_products(s, instr, 1, &result) || fuse_sum_of_products(s, instr, 0, &result) ||
        fuse_product(s, instr, 1, MAX_FUSED_USES, &result) ||
        fuse_product(s, instr, 0, MAX_FUSED_USES, &result)))
      return result;

   mixed_source x = get_mixed(s, instr->src[0]), y = get_mixed(s, instr->src[1]);
   if (x.is_half || y.is_half)
      return emit_mix(s, (mixed_source[]){x, mixed_constant(1, false), y});
   if (x.source.neg == y.source.neg)
      return amd_valu_sources(s, SIZED(instr, ADD), (amd_source[]){x.source, y.source}, 0);

   amd_source srcs[] = {x.source.neg ? y.source : x.source, x.source.neg ? x.source : y.source};
   srcs[1].neg = false;
   return amd_valu_sources(s, SIZED(instr, SUB), srcs, 0);
}

/* Repeats the instruction behind a value with an output modifier, if nothing else reads it. */
static bool
modify_result(amd_selector *s, nir_value value, uint32_t property, uint32_t modifier,
              mir_operand *result)
{
   const nir_instr *instr = amd_nir(s, value);
   if (s->uses[value.id] != 1 || !nir_op_has(instr->op, NIR_PROP_FLOAT) || s->values[value.id].byte)
      return false;

   mir_instr *def = mir_look_through(s->mir, s->values[value.id].home, s->mask_epoch);
   if (!def || def->position != value.id || !amd_op_has(def->op, property))
      return false;
   /* The multiplier comes before the clamp. */
   if (modifier != AMD_CLAMP && (def->imm[0] & (AMD_CLAMP | AMD_OMOD_MASK)))
      return false;
   *result =
      amd_emit_valu(s, def->op, mir_srcs(def), def->imm[0] | modifier, def->imm[1])->operands[0];
   return true;
}

/* The hardware ignores output multipliers while it keeps denormals. */
static uint32_t
output_multiplier(const amd_selector *s, const nir_instr *product)
{
   if (is_exact(product) || product->bit_size != 32 || !amd_is_const(s, product->src[1]) ||
       (s->program->float_mode & AMD_KEEP_DENORMS_32))
      return 0;
   float factor = util_bits_float((uint32_t)amd_const_value(s, product->src[1]));
   return factor == 2      ? AMD_OMOD_MUL2
          : factor == 4    ? AMD_OMOD_MUL4
          : factor == 0.5f ? AMD_OMOD_DIV2
                           : 0;
}

static mir_operand
select_multiply(amd_selector *s, const nir_instr *instr)
{
   mir_operand result;
   uint32_t multiplier = output_multiplier(s, instr);
   if (multiplier && modify_result(s, instr->src[0], AMD_PROP_OMOD, multiplier, &result))
      return result;

   mixed_source x = get_mixed(s, instr->src[0]), y = get_mixed(s, instr->src[1]);
   if (x.is_half || y.is_half)
      return emit_mix(s, (mixed_source[]){x, y, mixed_constant(0, true)});
   return amd_valu_sources(s, SIZED(instr, MUL), (amd_source[]){x.source, y.source}, 0);
}

static float
constant_float(const amd_selector *s, nir_value value)
{
   uint64_t bits = amd_const_value(s, value);
   return amd_nir(s, value)->bit_size == 16 ? util_half_to_float((uint16_t)bits)
                                            : util_bits_float((uint32_t)bits);
}

/* The median of a NaN and two bounds is the lower bound, as min(max(NaN, low), high) is. */
static bool
is_clamp(const amd_selector *s, const nir_instr *outer, const nir_instr *inner, nir_value bound)
{
   if (!amd_is_const(s, bound) || !amd_is_const(s, inner->src[1]))
      return false;
   float first = constant_float(s, inner->src[1]), second = constant_float(s, bound);
   if (outer->op == NIR_OP_FMIN)
      return inner->op == NIR_OP_FMAX && first < second;
   return inner->op == NIR_OP_FMIN && second < first && !is_exact(outer) && !is_exact(inner);
}

static bool
fuse_min_max(amd_selector *s, const nir_instr *instr, unsigned index, mir_operand *result)
{
   const nir_instr *inner = amd_nir(s, instr->src[index]);
   if ((inner->op != NIR_OP_FMIN && inner->op != NIR_OP_FMAX) || s->uses[instr->src[index].id] != 1)
      return false;

   unsigned op = instr->op == NIR_OP_FMIN ? SIZED(instr, MIN3) : SIZED(instr, MAX3);
   if (inner->op != instr->op) {
      if (!is_clamp(s, instr, inner, instr->src[!index]))
         return false;
      op = SIZED(instr, MED3);
   }
   amd_source srcs[] = {amd_get_float(s, inner->src[0]), amd_get_float(s, inner->src[1]),
                        amd_get_float(s, instr->src[!index])};
   *result = amd_valu_sources(s, op, srcs, 0);
   return true;
}

static mir_operand
select_saturate(amd_selector *s, const nir_instr *instr)
{
   mir_operand result;
   if (modify_result(s, instr->src[0], AMD_PROP_CLAMP, AMD_CLAMP, &result))
      return result;
   amd_source x = amd_get_float(s, instr->src[0]);
   return amd_valu_sources(s, SIZED(instr, MAX), (amd_source[]){x, x}, AMD_CLAMP);
}

static mir_operand
select_sign_change(amd_selector *s, const nir_instr *instr)
{
   const nir_instr *product = amd_match(s, instr->src[0], NIR_OP_FMUL);
   if (product && instr->op == NIR_OP_FNEG) {
      amd_source srcs[] = {amd_get_float(s, product->src[0]), amd_get_float(s, product->src[1])};
      negate(&srcs[1], instr->bit_size);
      return amd_valu_sources(s, SIZED(instr, MUL), srcs, 0);
   }

   uint32_t sign = 1u << (instr->bit_size - 1);
   mir_operand x = amd_get(s, instr->src[0]);
   if (instr->op == NIR_OP_FNEG)
      return amd_binary(s, AMD_OP_S_XOR_B32, AMD_OP_V_XOR_B32, amd_imm(sign), x);
   return amd_binary(s, AMD_OP_S_AND_B32, AMD_OP_V_AND_B32, amd_imm(sign - 1), x);
}

static mir_operand
unary(amd_selector *s, unsigned op, amd_source x)
{
   return amd_valu_sources(s, op, &x, 0);
}

/* v_fma_mixlo narrows its own result, and can stand for a product too. */
static bool
narrow_in_mix(amd_selector *s, const nir_instr *instr, mir_operand *result)
{
   nir_value value = instr->src[0];
   mir_instr *def = mir_look_through(s->mir, s->values[value.id].home, s->mask_epoch);
   if (is_exact(instr) || is_exact(amd_nir(s, value)) || s->uses[value.id] != 1 || !def ||
       def->position != value.id || (def->imm[0] & (AMD_OMOD_MASK | AMD_SDWA | AMD_DPP16)))
      return false;

   mir_operand srcs[3];
   uint32_t modifiers = def->imm[0];
   if (def->op == AMD_OP_V_MUL_F32) {
      srcs[2] = amd_imm(0);
      modifiers |= AMD_NEG(2);
   } else if (def->op != AMD_OP_V_FMA_F32 && def->op != AMD_OP_V_FMA_MIX_F32) {
      return false;
   }
   memcpy(srcs, mir_srcs(def), def->num_srcs * sizeof(mir_operand));
   *result = amd_emit_valu(s, AMD_OP_V_FMA_MIXLO_F16, srcs, modifiers, 0)->operands[0];
   return true;
}

static mir_operand
select_resize(amd_selector *s, const nir_instr *instr)
{
   if (amd_nir(s, instr->src[0])->bit_size == instr->bit_size)
      return amd_get(s, instr->src[0]);

   amd_source x = amd_get_float(s, instr->src[0]);
   if (instr->bit_size == 32)
      return unary(s, AMD_OP_V_CVT_F32_F16, x);
   mir_operand result;
   if (instr->op == NIR_OP_F2F)
      return narrow_in_mix(s, instr, &result) ? result : unary(s, AMD_OP_V_CVT_F16_F32, x);
   return amd_valu_sources(s, AMD_OP_V_CVT_PKRTZ_F16_F32, (amd_source[]){x, x}, 0);
}

static mir_operand
select_to_int(amd_selector *s, const nir_instr *instr)
{
   bool is_signed = instr->op == NIR_OP_F2I;
   amd_source x = amd_get_float(s, instr->src[0]);
   if (amd_nir(s, instr->src[0])->bit_size == 16) {
      if (instr->bit_size <= 16)
         return unary(s, is_signed ? AMD_OP_V_CVT_I16_F16 : AMD_OP_V_CVT_U16_F16, x);
      x = amd_plain(unary(s, AMD_OP_V_CVT_F32_F16, x));
   }

   /* Integer work follows, which is cheaper on the scalar unit. */
   mir_operand result = unary(s, is_signed ? AMD_OP_V_CVT_I32_F32 : AMD_OP_V_CVT_U32_F32, x);
   return amd_is_divergent(s, s->current) ? result : amd_to_sgpr(s, result);
}

static mir_operand
select_from_int(amd_selector *s, const nir_instr *instr)
{
   static const uint16_t from_byte[] = {AMD_OP_V_CVT_F32_UBYTE0, AMD_OP_V_CVT_F32_UBYTE1,
                                        AMD_OP_V_CVT_F32_UBYTE2, AMD_OP_V_CVT_F32_UBYTE3};
   bool is_signed = instr->op == NIR_OP_I2F;
   amd_source x = amd_get_int(s, instr->src[0], is_signed ? AMD_EXTEND_SIGN : AMD_EXTEND_ZERO);

   if (instr->bit_size == 16 && (amd_nir(s, instr->src[0])->bit_size <= 16 ||
                                 nir_upper_bound(s->nir, instr->src[0]) <= INT16_MAX))
      return unary(s, is_signed ? AMD_OP_V_CVT_F16_I16 : AMD_OP_V_CVT_F16_U16, x);

   mir_operand result;
   if (x.select >= AMD_SEL_BYTE0 && x.select <= AMD_SEL_BYTE3)
      result = amd_valu1(s, from_byte[x.select - AMD_SEL_BYTE0], x.operand);
   else
      result = unary(s, is_signed ? AMD_OP_V_CVT_F32_I32 : AMD_OP_V_CVT_F32_U32, x);
   return instr->bit_size == 16 ? amd_valu1(s, AMD_OP_V_CVT_F16_F32, result) : result;
}

static mir_operand
select_ldexp(amd_selector *s, const nir_instr *instr)
{
   mir_operand exponent = amd_get(s, instr->src[1]);
   if (instr->bit_size == 16) /* only half of the exponent is read */
      exponent = amd_valu3(s, AMD_OP_V_MED3_I32, exponent, amd_imm(-64u), amd_imm(64));
   amd_source srcs[] = {amd_get_float(s, instr->src[0]), amd_plain(exponent)};
   return amd_valu_sources(s, SIZED(instr, LDEXP), srcs, 0);
}

static mir_operand
select_exponent(amd_selector *s, const nir_instr *instr)
{
   amd_source x = amd_get_float(s, instr->src[0]);
   if (amd_nir(s, instr->src[0])->bit_size == 32)
      return unary(s, AMD_OP_V_FREXP_EXP_I32_F32, x);
   mir_operand exponent = unary(s, AMD_OP_V_FREXP_EXP_I16_F16, x);
   return amd_extract(s, exponent, AMD_SEL_WORD0 | AMD_SEL_SIGN_EXTEND);
}

static mir_operand
select_float(amd_selector *s, const nir_instr *instr)
{
   mir_operand result;
   switch (instr->op) {
   case NIR_OP_FADD: return select_add(s, instr);
   case NIR_OP_FMUL: return select_multiply(s, instr);
   case NIR_OP_FFMA:
      return emit_fma(s, instr,
                      (mixed_source[]){get_mixed(s, instr->src[0]), get_mixed(s, instr->src[1]),
                                       get_mixed(s, instr->src[2])});
   case NIR_OP_FMIN:
   case NIR_OP_FMAX:
      if (fuse_min_max(s, instr, 0, &result) || fuse_min_max(s, instr, 1, &result))
         return result;
      break;
   case NIR_OP_FSAT: return select_saturate(s, instr);
   case NIR_OP_FNEG:
   case NIR_OP_FABS: return select_sign_change(s, instr);
   case NIR_OP_F2F:
   case NIR_OP_F2F_RTZ: return select_resize(s, instr);
   case NIR_OP_F2I:
   case NIR_OP_F2U: return select_to_int(s, instr);
   case NIR_OP_I2F:
   case NIR_OP_U2F: return select_from_int(s, instr);
   case NIR_OP_FLDEXP: return select_ldexp(s, instr);
   case NIR_OP_FFREXP_EXPONENT: return select_exponent(s, instr);
   default: break;
   }

   unsigned op = float_ops[instr->op][instr->bit_size == 32];
   if (!op)
      amd_fail_unsupported(s, instr);
   amd_source srcs[2];
   for (unsigned i = 0; i < instr->num_srcs; i++)
      srcs[i] = amd_get_float(s, instr->src[i]);
   return amd_valu_sources(s, op, srcs, 0);
}

void
amd_select_float(amd_selector *s, const nir_instr *instr)
{
   amd_define(s, s->current, select_float(s, instr));
}
