/* Subgroup operations and derivatives. */
#include "asahi/compiler/agx_flow.h"
#include "asahi/compiler/agx_select_ops.h"

#define QUAD_SIZE 4

static mir_operand
lane_id(agx_selector *s, mir_operand dst)
{
   return AGX_ALU(s, AGX_OP_GET_SR, 0, AGX_SR_LANE, dst);
}

/* A ballot cannot read uniforms. */
static mir_operand
ballot(agx_selector *s, nir_value value, bool inverts)
{
   agx_condition c = agx_condition_of(s, value);
   if (agx_is_uniform(c.a) || (c.a.kind == MIR_OPERAND_CONST && !c.is_float))
      c.a = agx_to_reg(s, c.a);
   if (agx_is_uniform(c.b))
      c.b = agx_to_reg(s, c.b);
   return AGX_ALU(s, c.is_float ? AGX_OP_FCMP_BALLOT : AGX_OP_ICMP_BALLOT, c.modifiers,
                  c.cond ^ (inverts ? AGX_COND_NOT : 0), agx_temp(s, 2), c.a, c.b);
}

static void
select_is_zero(agx_selector *s, mir_operand x, bool inverts)
{
   agx_condition c = {.a = x, .b = agx_small(0), .cond = inverts ? AGX_COND_NOT : AGX_COND_EQ};
   agx_emit_pick(s, agx_result(s), c, agx_small(1), agx_small(0));
}

static void
set_shuffle_index(agx_selector *s, mir_operand index)
{
   s->flow->uses_shuffle_index = true;
   agx_emit(s, MIR_OP_COPY, 1, 1, (mir_operand[]){mir_reg(AGX_REG_SHUFFLE_INDEX, 1), index});
}

/* Whether a quad may have lanes that are not running. */
static bool
has_idle_lanes(const agx_selector *s)
{
   return s->flow->level;
}

/* All running lanes agree on the low two bits of `lane`. */
static mir_operand
exchange(agx_selector *s, unsigned op, mir_operand x, mir_operand lane)
{
   bool is_guarded = lane.kind != MIR_OPERAND_CONST && has_idle_lanes(s);
   if (is_guarded) {
      set_shuffle_index(s, lane);
      lane = mir_reg(AGX_REG_SHUFFLE_INDEX, 1);
   } else if (lane.kind != MIR_OPERAND_CONST) {
      lane = agx_to_reg(s, lane);
   }

   mir_operand words[2];
   unsigned units = MIN2(x.size, 2), count = x.size / units;
   for (unsigned i = 0; i < count; i++) {
      words[i] = agx_temp(s, units);
      agx_emit(s, op, 1, 2, (mir_operand[]){words[i], mir_part(x, i * units, units), lane});
   }
   if (is_guarded)
      set_shuffle_index(s, agx_small(0));
   return agx_collect(s, words, count);
}

static mir_operand
read_lane(agx_selector *s, mir_operand x, nir_value lane)
{
   mir_operand index = agx_part(s, agx_value(s, lane), 0, 1);
   if (index.kind == MIR_OPERAND_CONST)
      index.value %= AGX_SUBGROUP_SIZE;
   return exchange(s, AGX_OP_SIMD_SHUFFLE, x, index);
}

/* A quad offers one of its lanes at a time, so this takes four rounds. */
static mir_operand
shuffle(agx_selector *s, mir_operand x, mir_operand lane)
{
   mir_operand words[2], quad = agx_temp(s, 1);
   unsigned units = MIN2(x.size, 2), count = x.size / units;
   agx_emit_bitop(s, quad, AGX_TRUTH_A & AGX_TRUTH_B, lane,
                  agx_small(AGX_SUBGROUP_SIZE - QUAD_SIZE));

   for (unsigned round = 0; round < QUAD_SIZE; round++) {
      agx_condition c = {.a = lane, .b = quad, .cond = AGX_COND_EQ};
      if (round)
         c.b = AGX_ALU(s, AGX_OP_IADD, 0, 0, agx_temp(s, 1), quad, agx_small(round));
      mir_operand offered = exchange(s, AGX_OP_SIMD_SHUFFLE, x, c.b);
      for (unsigned i = 0; i < count; i++) {
         mir_operand word = agx_part(s, offered, i * units, units);
         mir_operand chosen = round ? agx_temp(s, units) : word;
         if (round)
            agx_emit_pick(s, chosen, c, word, words[i]);
         words[i] = chosen;
      }
   }
   return agx_collect(s, words, count);
}

static mir_operand
shuffle_xor(agx_selector *s, mir_operand x, unsigned mask)
{
   if (mask < QUAD_SIZE)
      return exchange(s, AGX_OP_QUAD_SHUFFLE_XOR, x, agx_small(mask));
   mir_operand self = lane_id(s, agx_temp(s, 1));
   mir_operand lane = agx_emit_bitop(s, agx_temp(s, 1), AGX_TRUTH_A ^ AGX_TRUTH_B, self,
                                     agx_small(mask % AGX_SUBGROUP_SIZE));
   return shuffle(s, x, lane);
}

static mir_operand
select_exchange(agx_selector *s, const nir_instr *instr)
{
   mir_operand x = agx_reg(s, instr->src[0]);
   if (instr->op == NIR_OP_SHUFFLE_XOR)
      return shuffle_xor(s, x, instr->imm);
   if (instr->op == NIR_OP_QUAD_SWIZZLE) {
      unsigned first = instr->imm % QUAD_SIZE, identity = 0xe4, repeated = first * 0x55;
      if (instr->imm != repeated && instr->imm != (repeated ^ identity))
         agx_fail_unsupported(s, instr);
      unsigned op = instr->imm == repeated ? AGX_OP_QUAD_SHUFFLE : AGX_OP_QUAD_SHUFFLE_XOR;
      return exchange(s, op, x, agx_small(first));
   }
   if (instr->op == NIR_OP_READ_LANE || !(agx_nir(s, instr->src[1])->flags & NIR_FLAG_DIVERGENT))
      return read_lane(s, x, instr->src[1]);
   return shuffle(s, x, agx_source(s, instr->src[1]));
}

static void
select_reduction(agx_selector *s, const nir_instr *instr)
{
   static const uint8_t combiners[NIR_OP_COUNT] = {
      [NIR_OP_IAND] = AGX_COMBINE_AND,  [NIR_OP_IOR] = AGX_COMBINE_OR,
      [NIR_OP_IXOR] = AGX_COMBINE_XOR,  [NIR_OP_IADD] = AGX_COMBINE_IADD,
      [NIR_OP_FADD] = AGX_COMBINE_FADD, [NIR_OP_FMUL] = AGX_COMBINE_FMUL,
      [NIR_OP_IMIN] = AGX_COMBINE_SMIN, [NIR_OP_IMAX] = AGX_COMBINE_SMAX,
      [NIR_OP_UMIN] = AGX_COMBINE_UMIN, [NIR_OP_UMAX] = AGX_COMBINE_UMAX,
   };
   unsigned op = instr->op == NIR_OP_EXCLUSIVE_SCAN ? AGX_OP_SIMD_PREFIX
                 : instr->aux == QUAD_SIZE          ? AGX_OP_QUAD_REDUCE
                                                    : AGX_OP_SIMD_REDUCE;
   mir_operand x = agx_reg(s, instr->src[0]);
   AGX_ALU(s, op, 0, combiners[instr->imm], agx_result(s), x);
}

static void
select_count_below(agx_selector *s, nir_value mask)
{
   mir_operand low = agx_to_source(s, agx_part(s, agx_value(s, mask), 0, 2));
   mir_operand self = lane_id(s, agx_temp(s, 1));
   mir_operand below = AGX_ALU(s, AGX_OP_BFI, 0, 0, agx_temp(s, 2), low, agx_small(0), self);
   AGX_ALU(s, AGX_OP_POPCOUNT, 0, 0, agx_result(s), below);
}

static void
select_derivative(agx_selector *s, nir_value value, unsigned op)
{
   mir_operand x = agx_reg(s, value);
   AGX_ALU(s, op, 0, 0, agx_result(s), x);
}

bool
agx_select_subgroup(agx_selector *s, const nir_instr *instr)
{
   mir_operand *result = &s->values[s->current.id];
   nir_value x = instr->src[0];
   switch (instr->op) {
   case NIR_OP_LANE_ID: lane_id(s, agx_result(s)); break;
   case NIR_OP_BALLOT:
      *result = agx_collect(s, (mir_operand[]){ballot(s, x, false), mir_const(0, 2)}, 2);
      break;
   case NIR_OP_VOTE_ANY: select_is_zero(s, ballot(s, x, false), true); break;
   case NIR_OP_VOTE_ALL: select_is_zero(s, ballot(s, x, true), false); break;
   case NIR_OP_ELECT:
      select_is_zero(s, AGX_ALU(s, AGX_OP_GET_SR, 0, AGX_SR_ACTIVE_LANES_BELOW, agx_temp(s, 1)),
                     false);
      break;
   case NIR_OP_COUNT_LANES_BELOW: select_count_below(s, x); break;
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE:
   case NIR_OP_SHUFFLE_XOR:
   case NIR_OP_QUAD_SWIZZLE: *result = select_exchange(s, instr); break;
   case NIR_OP_REDUCE:
   case NIR_OP_EXCLUSIVE_SCAN: select_reduction(s, instr); break;
   case NIR_OP_DDX_COARSE:
   case NIR_OP_DDX_FINE: select_derivative(s, x, AGX_OP_DFDX); break;
   case NIR_OP_DDY_COARSE:
   case NIR_OP_DDY_FINE: select_derivative(s, x, AGX_OP_DFDY); break;
   default: return false;
   }
   return true;
}
