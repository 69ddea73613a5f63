/* Comparisons, and everything that becomes a compare-and-select. */
#include "asahi/compiler/agx_select_ops.h"

static const struct {
   uint8_t cond;
   bool is_comparison, is_float, is_signed;
} comparisons[NIR_OP_COUNT] = {
   [NIR_OP_FEQ] = {AGX_COND_EQ, true, true},
   [NIR_OP_FNEU] = {AGX_COND_EQ | AGX_COND_NOT, true, true},
   [NIR_OP_FLT] = {AGX_COND_FLT, true, true},
   [NIR_OP_FGE] = {AGX_COND_FGE, true, true},
   [NIR_OP_IEQ] = {AGX_COND_EQ, true},
   [NIR_OP_INE] = {AGX_COND_EQ | AGX_COND_NOT, true},
   [NIR_OP_ULT] = {AGX_COND_ULT, true},
   [NIR_OP_UGE] = {AGX_COND_ULT | AGX_COND_NOT, true},
   [NIR_OP_ILT] = {AGX_COND_SLT, true, false, true},
   [NIR_OP_IGE] = {AGX_COND_SLT | AGX_COND_NOT, true, false, true},
};

static agx_condition
compare(agx_selector *s, const nir_instr *instr)
{
   agx_condition c = {.cond = comparisons[instr->op].cond,
                      .is_float = comparisons[instr->op].is_float};
   if (c.is_float) {
      c.a = agx_float_source(s, instr->src[0], 0, &c.modifiers);
      c.b = agx_float_source(s, instr->src[1], 1, &c.modifiers);
   } else if (comparisons[instr->op].is_signed) {
      c.a = agx_source(s, instr->src[0]);
      c.b = agx_source(s, instr->src[1]);
   } else {
      c.a = agx_narrow_source(s, instr->src[0]);
      c.b = agx_narrow_source(s, instr->src[1]);
   }
   return c;
}

static bool
is_comparison(const agx_selector *s, nir_value value)
{
   return comparisons[agx_nir(s, value)->op].is_comparison && (s->roles[value.id] & s->role);
}

agx_condition
agx_condition_of(agx_selector *s, nir_value value)
{
   const nir_instr *inverse = agx_match(s, value, NIR_OP_INOT);
   if (inverse)
      value = inverse->src[0];

   agx_condition c = {.b = agx_small(0), .cond = AGX_COND_EQ | AGX_COND_NOT};
   if (is_comparison(s, value))
      c = compare(s, agx_nir(s, value));
   else
      c.a = agx_source(s, value);
   c.cond ^= inverse ? AGX_COND_NOT : 0;
   return c;
}

void
agx_emit_pick(agx_selector *s, mir_operand dst, agx_condition c, mir_operand x, mir_operand y)
{
   x = agx_to_source(s, x);
   y = agx_to_source(s, y);
   bool swaps = c.cond & AGX_COND_NOT;
   AGX_ALU(s, c.is_float ? AGX_OP_FCMPSEL : AGX_OP_ICMPSEL, c.modifiers, c.cond & ~AGX_COND_NOT,
           dst, c.a, c.b, swaps ? y : x, swaps ? x : y);
}

static void
select_constants(agx_selector *s, agx_condition c, uint32_t if_true)
{
   mir_operand dst = agx_result(s);
   agx_emit_pick(s, dst, c, mir_const(if_true, dst.size), mir_const(0, dst.size));
}

static void
select_extreme(agx_selector *s, const nir_instr *instr, agx_cond cond)
{
   agx_condition c = {.cond = cond};
   c.a = agx_source(s, instr->src[0]);
   c.b = agx_source(s, instr->src[1]);
   agx_emit_pick(s, agx_result(s), c, c.a, c.b);
}

static bool
is_fusable(const agx_selector *s, nir_value value)
{
   const nir_instr *inverse = agx_match_once(s, value, NIR_OP_INOT);
   return inverse || (is_comparison(s, value) && agx_has_one_use(s, value));
}

/* "And" and "or" of booleans are selects, which do one of the comparisons on the way. */
static bool
select_logic(agx_selector *s, const nir_instr *instr)
{
   unsigned fused = is_fusable(s, instr->src[1]);
   if (instr->bit_size != 1 || !is_fusable(s, instr->src[fused]))
      return false;

   agx_condition c = agx_condition_of(s, instr->src[fused]);
   mir_operand other = agx_value(s, instr->src[!fused]);
   if (instr->op == NIR_OP_IAND)
      agx_emit_pick(s, agx_result(s), c, other, agx_small(0));
   else
      agx_emit_pick(s, agx_result(s), c, agx_small(1), other);
   return true;
}

bool
agx_select_choice(agx_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_IMIN: select_extreme(s, instr, AGX_COND_SLT); return true;
   case NIR_OP_IMAX: select_extreme(s, instr, AGX_COND_SGT); return true;
   case NIR_OP_UMIN: select_extreme(s, instr, AGX_COND_ULT); return true;
   case NIR_OP_UMAX: select_extreme(s, instr, AGX_COND_UGT); return true;
   case NIR_OP_IAND:
   case NIR_OP_IOR: return select_logic(s, instr);
   case NIR_OP_B2I: select_constants(s, agx_condition_of(s, instr->src[0]), 1); return true;
   case NIR_OP_B2F:
      select_constants(s, agx_condition_of(s, instr->src[0]),
                       instr->bit_size == 16 ? 0x3c00 : 0x3f800000);
      return true;
   case NIR_OP_SELECT: {
      agx_condition c = agx_condition_of(s, instr->src[0]);
      mir_operand x = agx_value(s, instr->src[1]);
      mir_operand y = agx_value(s, instr->src[2]);
      agx_emit_pick(s, agx_result(s), c, x, y);
      return true;
   }
   case NIR_OP_INOT:
      if (instr->bit_size != 1)
         return false;
      select_constants(s, agx_condition_of(s, s->current), 1);
      return true;
   default:
      if (!comparisons[instr->op].is_comparison)
         return false;
      select_constants(s, compare(s, instr), 1);
      return true;
   }
}
