/* Booleans: comparisons, logic on lane masks, and selects.
 *
 * A uniform boolean is a lane mask too, so logic never has to convert. One that the scalar unit
 * computes is made from SCC with s_cselect. Its users mostly want SCC again, and repeat the
 * comparison if SCC has changed, so that the mask is often never read.
 */
#include "amd/compiler/amd_select_ops.h"

typedef struct comparison {
   uint16_t scalar, vector[3]; /* for 16, 32 and 64 bits */
   uint8_t extension;
} comparison;

#define INT_COMPARISON(scalar, vector, type, extension)                                            \
   {                                                                                               \
      AMD_OP_S_CMP_##scalar##_##type##32,                                                          \
         {AMD_OP_V_CMP_##vector##_##type##16, AMD_OP_V_CMP_##vector##_##type##32,                  \
          AMD_OP_V_CMP_##vector##_##type##64},                                                     \
         extension                                                                                 \
   }
#define FLOAT_COMPARISON(name)                                                                     \
   {                                                                                               \
      .vector = { AMD_OP_V_CMP_##name##_F16, AMD_OP_V_CMP_##name##_F32 }                           \
   }

static const comparison comparisons[NIR_OP_COUNT] = {
   [NIR_OP_IEQ] = INT_COMPARISON(EQ, EQ, U, AMD_EXTEND_ZERO),
   [NIR_OP_INE] = INT_COMPARISON(LG, NE, U, AMD_EXTEND_ZERO),
   [NIR_OP_ULT] = INT_COMPARISON(LT, LT, U, AMD_EXTEND_ZERO),
   [NIR_OP_UGE] = INT_COMPARISON(GE, GE, U, AMD_EXTEND_ZERO),
   [NIR_OP_ILT] = INT_COMPARISON(LT, LT, I, AMD_EXTEND_SIGN),
   [NIR_OP_IGE] = INT_COMPARISON(GE, GE, I, AMD_EXTEND_SIGN),
   [NIR_OP_FEQ] = FLOAT_COMPARISON(EQ),
   [NIR_OP_FNEU] = FLOAT_COMPARISON(NEQ),
   [NIR_OP_FLT] = FLOAT_COMPARISON(LT),
   [NIR_OP_FGE] = FLOAT_COMPARISON(GE),
};

static unsigned
source_bits(const amd_selector *s, const nir_instr *instr)
{
   return amd_nir(s, instr->src[0])->bit_size;
}

static bool
is_comparison(const amd_selector *s, const nir_instr *instr)
{
   return comparisons[instr->op].vector[0] && source_bits(s, instr) > 1;
}

static bool
is_scalar_comparison(const amd_selector *s, const nir_instr *instr)
{
   if (!comparisons[instr->op].scalar || source_bits(s, instr) == 1)
      return false;
   if (source_bits(s, instr) == 64 && instr->op != NIR_OP_IEQ && instr->op != NIR_OP_INE)
      return false;
   return !amd_in_vgpr(s, instr->src[0]) && !amd_in_vgpr(s, instr->src[1]);
}

static bool
compare_one_bit(amd_selector *s, const nir_instr *instr)
{
   const nir_instr *masked = amd_match(s, instr->src[0], NIR_OP_IAND);
   if ((instr->op != NIR_OP_IEQ && instr->op != NIR_OP_INE) || !masked || masked->bit_size > 32 ||
       !amd_is_const_equal(s, instr->src[1], 0) || !amd_is_const(s, masked->src[1]))
      return false;

   uint64_t bit = amd_const_value(s, masked->src[1]);
   if (!util_is_power_of_two(bit))
      return false;
   unsigned op = instr->op == NIR_OP_INE ? AMD_OP_S_BITCMP1_B32 : AMD_OP_S_BITCMP0_B32;
   amd_salu(s, op, amd_get(s, masked->src[0]), amd_imm(util_log2(bit)));
   return true;
}

static void
compare_scalars(amd_selector *s, const nir_instr *instr)
{
   if (compare_one_bit(s, instr))
      return;

   const comparison *row = &comparisons[instr->op];
   mir_operand x = amd_get_extended(s, instr->src[0], row->extension == AMD_EXTEND_SIGN);
   mir_operand y = amd_get_extended(s, instr->src[1], row->extension == AMD_EXTEND_SIGN);
   unsigned wide = instr->op == NIR_OP_IEQ ? AMD_OP_S_CMP_EQ_U64 : AMD_OP_S_CMP_LG_U64;
   amd_salu(s, x.size == 2 ? wide : row->scalar, x, y);
}

static mir_operand
compare_vectors(amd_selector *s, const nir_instr *instr, bool invert)
{
   const comparison *row = &comparisons[instr->op];
   unsigned bits = source_bits(s, instr);
   amd_source srcs[2];
   for (unsigned i = 0; i < 2; i++) {
      if (row->scalar)
         srcs[i] = amd_get_int(s, instr->src[i], bits == 16 ? AMD_EXTEND_ANY : row->extension);
      else
         srcs[i] = amd_get_float(s, instr->src[i]);
   }
   unsigned op = row->vector[bits == 16 ? 0 : bits == 64 ? 2 : 1];
   return amd_valu_sources(s, invert ? amd_op_infos[op].inverse : op, srcs, 0);
}

/* The cases of a large switch are all compared first, to find the default, and again much later.
 * Repeating a comparison keeps one selector in a register, and not a mask for each case.
 */
#define MIN_CASES 16
#define MAX_CASE_DISTANCE 32

mir_operand
amd_get_mask(amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   if (instr->op == NIR_OP_IEQ && s->current.id - value.id > MAX_CASE_DISTANCE &&
       amd_count_uses(s, instr->src[0]) >= MIN_CASES && amd_is_const(s, instr->src[1]) &&
       amd_in_vgpr(s, instr->src[0]))
      return compare_vectors(s, instr, false);
   return amd_get(s, value);
}

void
amd_define_from_scc(amd_selector *s, bool invert)
{
   mir_operand all = mir_const(UINT32_MAX, s->mask_size), none = mir_const(0, s->mask_size);
   mir_operand mask =
      amd_salu(s, AMD_MASK_OP(s, CSELECT), invert ? none : all, invert ? all : none);
   s->values[s->current.id] = (amd_value){.home = mask, .all_or_none = true};
   if (!invert)
      s->scc = s->current;
}

void
amd_select_comparison(amd_selector *s, const nir_instr *instr)
{
   if (is_scalar_comparison(s, instr)) {
      compare_scalars(s, instr);
      amd_define_from_scc(s, false);
   } else {
      amd_define(s, s->current, compare_vectors(s, instr, false));
   }
}

static bool
lacks_inactive_lanes(const amd_selector *s, mir_operand mask, unsigned depth)
{
   if (mask.kind != MIR_OPERAND_TEMP)
      return amd_is_imm(mask, 0) || amd_same_operand(mask, amd_exec(s));

   mir_instr *def = mir_look_through(s->mir, mask, s->mask_epoch);
   if (!def || !depth)
      return false;

   const mir_operand *srcs = mir_srcs(def);
   if (def->op == AMD_MASK_OP(s, ANDN2))
      return lacks_inactive_lanes(s, srcs[0], depth - 1);
   if (def->op == AMD_MASK_OP(s, AND)) {
      return lacks_inactive_lanes(s, srcs[0], depth - 1) ||
             lacks_inactive_lanes(s, srcs[1], depth - 1);
   }
   if (def->op == AMD_MASK_OP(s, OR) || def->op == AMD_MASK_OP(s, XOR)) {
      return lacks_inactive_lanes(s, srcs[0], depth - 1) &&
             lacks_inactive_lanes(s, srcs[1], depth - 1);
   }
   return amd_op_infos[def->op].format == AMD_FORMAT_VOPC;
}

bool
amd_lacks_inactive_lanes(const amd_selector *s, mir_operand mask)
{
   return amd_all_lanes_are_active(s) || lacks_inactive_lanes(s, mask, 3);
}

mir_operand
amd_get_active_mask(amd_selector *s, nir_value value)
{
   mir_operand mask = amd_get(s, value);
   if (amd_lacks_inactive_lanes(s, mask))
      return mask;
   if (amd_is_imm(mask, UINT32_MAX))
      return amd_to_sgpr(s, amd_exec(s));
   return amd_salu(s, AMD_MASK_OP(s, AND), mask, amd_exec(s));
}

bool
amd_test(amd_selector *s, nir_value value)
{
   bool invert = false;
   while (!nir_same(s->scc, value) && amd_nir(s, value)->op == NIR_OP_INOT) {
      value = amd_nir(s, value)->src[0];
      invert = !invert;
   }
   if (nir_same(s->scc, value))
      return invert;

   if (is_scalar_comparison(s, amd_nir(s, value))) {
      compare_scalars(s, amd_nir(s, value));
   } else {
      mir_operand operands[] = {mir_reg(AMD_REG_NULL, s->mask_size), amd_get(s, value),
                                amd_exec(s)};
      amd_emit(s, AMD_MASK_OP(s, AND), 1, 2, operands);
   }
   s->scc = value;
   return invert;
}

static bool
is_all_or_none(const amd_selector *s, nir_value value)
{
   return s->values[value.id].all_or_none || amd_is_const(s, value);
}

/* A vector comparison absorbs the inversion if nothing else reads it. */
static bool
inverts_for_free(const amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   return s->uses[value.id] == 1 && is_comparison(s, instr) && !is_scalar_comparison(s, instr);
}

static mir_operand
select_not(amd_selector *s, nir_value x)
{
   if (inverts_for_free(s, x))
      return compare_vectors(s, amd_nir(s, x), true);
   if (is_all_or_none(s, x))
      return amd_salu1(s, AMD_MASK_OP(s, NOT), amd_get(s, x));
   return amd_salu(s, AMD_MASK_OP(s, ANDN2), amd_exec(s), amd_get(s, x));
}

static mir_operand
select_and_or(amd_selector *s, const nir_instr *instr, unsigned op, unsigned inverting_op)
{
   for (unsigned i = 0; i < 2; i++) {
      const nir_instr *inverse = amd_nir(s, instr->src[i]);
      if (inverse->op == NIR_OP_INOT && !inverts_for_free(s, inverse->src[0]))
         return amd_salu(s, inverting_op, amd_get(s, instr->src[!i]), amd_get(s, inverse->src[0]));
   }
   mir_operand x = amd_get_mask(s, instr->src[0]);
   return amd_salu(s, op, x, amd_get_mask(s, instr->src[1]));
}

void
amd_select_logic(amd_selector *s, const nir_instr *instr)
{
   mir_operand mask;
   switch (instr->op) {
   case NIR_OP_INOT: mask = select_not(s, instr->src[0]); break;
   case NIR_OP_IAND:
      mask = select_and_or(s, instr, AMD_MASK_OP(s, AND), AMD_MASK_OP(s, ANDN2));
      break;
   case NIR_OP_IOR: mask = select_and_or(s, instr, AMD_MASK_OP(s, OR), AMD_MASK_OP(s, ORN2)); break;
   case NIR_OP_IXOR:
   case NIR_OP_INE:
      mask = select_and_or(s, instr, AMD_MASK_OP(s, XOR), AMD_MASK_OP(s, XNOR));
      break;
   case NIR_OP_IEQ:
      mask = select_and_or(s, instr, AMD_MASK_OP(s, XNOR), AMD_MASK_OP(s, XOR));
      break;
   default: amd_fail_unsupported(s, instr);
   }

   bool all_or_none = is_all_or_none(s, instr->src[0]) &&
                      (instr->op == NIR_OP_INOT || is_all_or_none(s, instr->src[1]));
   s->values[s->current.id] = (amd_value){.home = mask, .all_or_none = all_or_none};
   if (all_or_none && instr->op != NIR_OP_INOT)
      s->scc = s->current;
}

/* `x` where the condition holds, and `y` elsewhere. Each is one register, or a pair of scalars. */
static mir_operand
choose(amd_selector *s, nir_value condition, mir_operand x, mir_operand y)
{
   if (!amd_is_vgpr(x) && !amd_is_vgpr(y) && !amd_is_divergent(s, condition)) {
      bool invert = amd_test(s, condition);
      unsigned op = x.size == 2 ? AMD_OP_S_CSELECT_B64 : AMD_OP_S_CSELECT_B32;
      return amd_salu(s, op, invert ? y : x, invert ? x : y);
   }

   const nir_instr *inverse = amd_nir(s, condition);
   if (inverse->op == NIR_OP_INOT && !inverts_for_free(s, inverse->src[0]))
      return amd_valu3(s, AMD_OP_V_CNDMASK_B32, x, y, amd_get(s, inverse->src[0]));
   return amd_valu3(s, AMD_OP_V_CNDMASK_B32, y, x, amd_get(s, condition));
}

static mir_operand
choose_masks(amd_selector *s, nir_value condition, mir_operand x, mir_operand y)
{
   if (!amd_is_divergent(s, condition))
      return choose(s, condition, x, y);

   mir_operand mask = amd_get(s, condition);
   x = amd_salu(s, AMD_MASK_OP(s, AND), x, mask);
   y = amd_salu(s, AMD_MASK_OP(s, ANDN2), y, mask);
   return amd_salu(s, AMD_MASK_OP(s, OR), x, y);
}

static mir_operand
choose_wide(amd_selector *s, nir_value condition, nir_value x, nir_value y)
{
   mir_operand halves[2];
   for (unsigned i = 0; i < 2; i++) {
      mir_operand x_half = amd_get_half(s, x, i), y_half = amd_get_half(s, y, i);
      halves[i] = amd_same_operand(x_half, y_half) ? x_half : choose(s, condition, x_half, y_half);
   }
   return amd_pair(s, halves[0], halves[1]);
}

mir_operand
amd_add_boolean(amd_selector *s, mir_operand x, nir_value condition)
{
   if (amd_is_vgpr(x) || amd_is_divergent(s, condition))
      return amd_valu3(s, AMD_OP_V_ADD_CO_CI_U32, amd_imm(0), x, amd_get(s, condition));
   if (amd_test(s, condition))
      return amd_salu(s, AMD_OP_S_SUBB_U32, x, amd_imm(UINT32_MAX));
   return amd_salu(s, AMD_OP_S_ADDC_U32, x, amd_imm(0));
}

/* "c ? y + 1 : y" is an addition with a carry. */
static bool
select_increment(amd_selector *s, const nir_instr *instr, mir_operand *result)
{
   const nir_instr *sum = amd_match(s, instr->src[1], NIR_OP_IADD);
   if (!sum || !nir_same(sum->src[0], instr->src[2]) || !amd_is_const_equal(s, sum->src[1], 1))
      return false;

   *result = amd_add_boolean(s, amd_get(s, instr->src[2]), instr->src[0]);
   return true;
}

static bool
is_float_modifier(const amd_selector *s, nir_value value)
{
   const nir_instr *instr = amd_nir(s, value);
   return (instr->op == NIR_OP_FNEG || instr->op == NIR_OP_FABS) && instr->bit_size == 32 &&
          amd_in_vgpr(s, value);
}

static mir_operand
choose_word(amd_selector *s, const nir_instr *instr)
{
   nir_value condition = instr->src[0], x = instr->src[1], y = instr->src[2];
   mir_operand result;
   if (select_increment(s, instr, &result))
      return result;

   if (is_float_modifier(s, x) || is_float_modifier(s, y)) {
      amd_source srcs[] = {amd_get_float(s, y), amd_get_float(s, x),
                           amd_plain(amd_get(s, condition))};
      return amd_valu_sources(s, AMD_OP_V_CNDMASK_B32, srcs, 0);
   }
   mir_operand first = amd_get(s, x);
   return choose(s, condition, first, amd_get(s, y));
}

void
amd_select_select(amd_selector *s, const nir_instr *instr)
{
   nir_value condition = instr->src[0], x = instr->src[1], y = instr->src[2];
   mir_operand result;
   if (instr->bit_size == 1)
      result = choose_masks(s, condition, amd_get(s, x), amd_get(s, y));
   else if (instr->bit_size == 64)
      result = choose_wide(s, condition, x, y);
   else
      result = choose_word(s, instr);
   amd_define(s, s->current, result);
}

void
amd_select_from_bool(amd_selector *s, const nir_instr *instr)
{
   uint32_t one = instr->op == NIR_OP_B2I ? 1 : instr->bit_size == 16 ? 0x3c00 : 0x3f800000;
   mir_operand result = choose(s, instr->src[0], amd_imm(one), amd_imm(0));
   if (instr->bit_size == 64)
      result = amd_pair(s, result, amd_imm(0));
   s->values[s->current.id] = (amd_value){.home = result, .zero_extended = true};
}
