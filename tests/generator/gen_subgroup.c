/* Random subgroup operations. They may stand in any control flow, since NIR says exactly which
 * lanes are together; a value read from a lane that is not there is replaced by zero.
 */
#include "generator/gen_build.h"

/* Every target has subgroups at least this wide. */
#define LEAST_WIDTH 8

static gen_node *
ballot(generator *g, gen_node *condition)
{
   return GEN_ACROSS(g, SpvOpGroupNonUniformBallot, gen_vector(GEN_WORD, 4), condition);
}

static gen_node *
combine(generator *g, SpvOp op, gen_node *x, gen_node *y)
{
   return gen_pin(GEN_APPLY(g, op, GEN_WORD, x, y));
}

static gen_node *
wrap_lane(generator *g, gen_node *lane)
{
   gen_node *size = gen_builtin(g, SpvBuiltInSubgroupSize, 0);
   return combine(g, SpvOpBitwiseAnd, lane, gen_guard(g, SpvOpISub, size, 1));
}

static gen_node *
if_present(generator *g, gen_node *value, gen_node *lane)
{
   gen_node *active = gen_pin(ballot(g, gen_pin(gen_constant(g, GEN_BOOLEAN, true))));
   gen_node *wrapped = wrap_lane(g, lane);
   gen_node *is_active =
      GEN_ACROSS(g, SpvOpGroupNonUniformBallotBitExtract, GEN_BOOLEAN, active, wrapped);
   gen_node *exists = GEN_APPLY(g, SpvOpIEqual, GEN_BOOLEAN, lane, wrapped);
   gen_node *present =
      GEN_APPLY(g, SpvOpLogicalAnd, GEN_BOOLEAN, gen_pin(exists), gen_pin(is_active));
   return GEN_APPLY(g, SpvOpSelect, value->type, gen_pin(present), gen_pin(value),
                    gen_constant(g, value->type, 0));
}

static gen_node *
from_other_lane(generator *g, gen_node *x, gen_request operand)
{
   gen_node *self = gen_builtin(g, SpvBuiltInSubgroupLocalInvocationId, 0), *argument, *lane;
   SpvOp op = GEN_PICK(g, SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformShuffle,
                       SpvOpGroupNonUniformShuffleXor, SpvOpGroupNonUniformShuffleUp,
                       SpvOpGroupNonUniformShuffleDown, SpvOpGroupNonUniformQuadBroadcast,
                       SpvOpGroupNonUniformQuadSwap);
   switch (op) {
   case SpvOpGroupNonUniformBroadcast:
   case SpvOpGroupNonUniformShuffle:
      operand.uniform = op == SpvOpGroupNonUniformBroadcast;
      lane = argument = wrap_lane(g, gen_expression(g, GEN_WORD, operand));
      break;
   case SpvOpGroupNonUniformShuffleXor:
      argument = gen_fixed(g, gen_chance(g, 60) ? 1u << gen_below(g, 6) : gen_below(g, 64));
      lane = combine(g, SpvOpBitwiseXor, self, argument);
      break;
   case SpvOpGroupNonUniformQuadBroadcast:
      argument = gen_fixed(g, gen_below(g, 4));
      lane = combine(g, SpvOpBitwiseOr, gen_guard(g, SpvOpBitwiseAnd, self, ~3u), argument);
      break;
   case SpvOpGroupNonUniformQuadSwap:
      argument = gen_fixed(g, gen_below(g, 3));
      lane = gen_guard(g, SpvOpBitwiseXor, self, argument->value + 1);
      break;
   default:
      argument = gen_index(g, LEAST_WIDTH, (gen_request){operand.depth, true});
      lane =
         combine(g, op == SpvOpGroupNonUniformShuffleUp ? SpvOpISub : SpvOpIAdd, self, argument);
      break;
   }
   return if_present(g, GEN_ACROSS(g, op, x->type, x, argument), lane);
}

/* Floats have only minimum and maximum, which stay tame unless a scan's identity shows. */
static gen_node *
reduction(generator *g, gen_node *x)
{
   SpvOp op;
   if (x->type.base == GEN_BOOL) {
      op = GEN_PICK(g, SpvOpGroupNonUniformLogicalAnd, SpvOpGroupNonUniformLogicalOr,
                    SpvOpGroupNonUniformLogicalXor);
   } else if (x->type.base == GEN_FLOAT) {
      op = GEN_PICK(g, SpvOpGroupNonUniformFMin, SpvOpGroupNonUniformFMax);
   } else {
      op = GEN_PICK(g, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformIMul,
                    SpvOpGroupNonUniformSMin, SpvOpGroupNonUniformUMin, SpvOpGroupNonUniformSMax,
                    SpvOpGroupNonUniformUMax, SpvOpGroupNonUniformBitwiseAnd,
                    SpvOpGroupNonUniformBitwiseOr, SpvOpGroupNonUniformBitwiseXor);
   }

   SpvGroupOperation how = GEN_PICK(
      g, SpvGroupOperationReduce, SpvGroupOperationInclusiveScan, SpvGroupOperationClusteredReduce,
      x->type.base == GEN_FLOAT ? SpvGroupOperationReduce : SpvGroupOperationExclusiveScan);
   gen_node *node = GEN_ACROSS(g, op, x->type, gen_literal(g, how), x);
   if (how == SpvGroupOperationClusteredReduce) {
      /* A cluster wider than the subgroup is undefined, even if its result is not used. */
      uint32_t size = 1u << gen_below(g, 7);
      gen_append(g, node, gen_fixed(g, size));
      if (size > LEAST_WIDTH) {
         gen_node *fits = GEN_APPLY(g, SpvOpULessThanEqual, GEN_BOOLEAN, gen_fixed(g, size),
                                    gen_builtin(g, SpvBuiltInSubgroupSize, 0));
         return GEN_NODE(g, GEN_CHOICE, x->type, 0, gen_pin(fits), gen_pin(node),
                         gen_constant(g, x->type, 0));
      }
   }
   return node;
}

static gen_node *
vote(generator *g, gen_request operand)
{
   if (gen_chance(g, 25))
      return GEN_APPLY(g, SpvOpGroupNonUniformElect, GEN_BOOLEAN, gen_fixed(g, SpvScopeSubgroup));
   if (gen_chance(g, 25)) {
      gen_node *x = gen_expression(g, gen_any_type(g), operand);
      return GEN_ACROSS(g, SpvOpGroupNonUniformAllEqual, GEN_BOOLEAN, x);
   }
   gen_node *condition = gen_expression(g, GEN_BOOLEAN, operand);
   return GEN_ACROSS(g, GEN_PICK(g, SpvOpGroupNonUniformAny, SpvOpGroupNonUniformAll), GEN_BOOLEAN,
                     condition);
}

static gen_node *
from_ballot(generator *g, gen_request operand)
{
   gen_node *mask = ballot(g, gen_expression(g, GEN_BOOLEAN, operand));
   if (gen_chance(g, 50))
      return GEN_APPLY(g, SpvOpCompositeExtract, GEN_WORD, mask, gen_literal(g, gen_below(g, 2)));
   SpvGroupOperation how = GEN_PICK(g, SpvGroupOperationReduce, SpvGroupOperationInclusiveScan,
                                    SpvGroupOperationExclusiveScan);
   return GEN_ACROSS(g, SpvOpGroupNonUniformBallotBitCount, GEN_WORD, gen_literal(g, how), mask);
}

gen_node *
gen_subgroup_operation(generator *g, gen_type type, gen_request request)
{
   gen_request operand = gen_deeper(request);
   if (gen_same_type(type, GEN_BOOLEAN) && gen_chance(g, 60))
      return vote(g, operand);
   if (gen_same_type(type, GEN_WORD) && gen_chance(g, 30))
      return from_ballot(g, operand);

   gen_node *x = gen_expression(g, type, operand);
   if (gen_chance(g, 20))
      return GEN_ACROSS(g, SpvOpGroupNonUniformBroadcastFirst, type, x);
   return gen_chance(g, 50) ? reduction(g, x) : from_other_lane(g, x, operand);
}
