/* What a fragment shader does with its neighbours, and subgroup operations for stages in which
 * nobody knows which invocations share a subgroup.
 */
#include "generator/gen_build.h"

#define OFFSET_STEPS 4 /* to a pixel */

gen_node *
gen_quad_word(generator *g)
{
   gen_node *word = gen_expression(g, GEN_WORD, (gen_request){0, true});
   for (unsigned axis = 0; axis < 2; axis++) {
      gen_node *quad = gen_guard(g, SpvOpShiftRightLogical, gen_pixel(g, axis), 1);
      gen_node *factor = gen_constant(g, GEN_WORD, 2 * gen_below(g, 32) + 1);
      word =
         GEN_APPLY(g, SpvOpIAdd, GEN_WORD, word, GEN_APPLY(g, SpvOpIMul, GEN_WORD, quad, factor));
   }
   return word;
}

gen_node *
gen_quad_condition(generator *g, unsigned one_in)
{
   gen_node *rest = gen_guard(g, SpvOpUMod, gen_quad_word(g), one_in);
   return GEN_APPLY(g, SpvOpIEqual, GEN_BOOLEAN, rest, gen_constant(g, GEN_WORD, 0));
}

static gen_node *
fine_derivative(generator *g, gen_request request)
{
   gen_node *x = gen_expression(g, gen_vector(GEN_REAL, GEN_PICK(g, 1, 1, 1, 2, 4)), request);
   SpvOp op = GEN_PICK(g, SpvOpDPdxFine, SpvOpDPdyFine, SpvOpFwidthFine);
   return gen_digest(g, GEN_APPLY(g, op, x->type, x));
}

/* A coarse one may be taken from either row or column, so the two must agree. */
static gen_node *
any_derivative(generator *g, const gen_input *input)
{
   gen_node *x = gen_read_input(g, input);
   SpvOp op = SpvOpDPdx + gen_below(g, SpvOpFwidthCoarse - SpvOpDPdx + 1);
   return gen_snap(g, gen_pin(GEN_APPLY(g, op, GEN_REAL, x)), input->scale);
}

/* A quarter of a pixel is at least 1/64 of a triangle's leg. */
static gen_node *
at_offset(generator *g, const gen_input *input, gen_request request)
{
   gen_type pair = gen_vector(GEN_WORD, 2);
   gen_node *offset = gen_guard(g, SpvOpBitwiseAnd, gen_expression(g, pair, request), 3);
   offset = gen_guard(g, SpvOpISub, offset, 2);
   offset = gen_pin(GEN_APPLY(g, SpvOpConvertSToF, gen_vector(GEN_REAL, 2), offset));
   gen_node *x = GEN_GLSL(g, GLSLstd450InterpolateAtOffset, input->variable->type,
                          gen_pointer(g, input->variable, NULL),
                          gen_pin(gen_scale(g, offset, 1.0 / OFFSET_STEPS)));
   return gen_digest(g, gen_snap(g, gen_pin(x), input->scale * 2));
}

static gen_node *
from_quad(generator *g, gen_request request)
{
   gen_node *x = gen_expression(g, gen_any_type(g), request);
   bool swaps = gen_chance(g, 50);
   SpvOp op = swaps ? SpvOpGroupNonUniformQuadSwap : SpvOpGroupNonUniformQuadBroadcast;
   return gen_digest(g, GEN_ACROSS(g, op, x->type, x, gen_fixed(g, gen_below(g, swaps ? 3 : 4))));
}

gen_node *
gen_quad_operation(generator *g, gen_request request)
{
   if (g->program->pipeline->num_textures && gen_chance(g, 40))
      return gen_implicit_sample(g, request);
   const gen_input *input = gen_chance(g, 35) ? gen_pick_input(g) : NULL;
   if (input && !input->times_w && input->variable->type.bits == 32 && gen_chance(g, 40))
      return at_offset(g, input, request);
   if (input)
      return any_derivative(g, input);
   return gen_chance(g, 65) ? fine_derivative(g, request) : from_quad(g, request);
}

static gen_node *
combine_all(generator *g, SpvOp op, SpvGroupOperation how, gen_node *x)
{
   return gen_pin(GEN_ACROSS(g, op, x->type, gen_literal(g, how), x));
}

gen_node *
gen_subgroup_identity(generator *g, gen_type type, gen_request request)
{
   gen_node *x = gen_expression(g, type, gen_deeper(request));
   gen_node *self = gen_builtin(g, SpvBuiltInSubgroupLocalInvocationId, 0);
   if (gen_same_type(type, GEN_BOOLEAN) && gen_chance(g, 50)) {
      gen_node *ballot = GEN_ACROSS(g, SpvOpGroupNonUniformBallot, gen_vector(GEN_WORD, 4), x);
      return GEN_ACROSS(g, SpvOpGroupNonUniformBallotBitExtract, type, gen_pin(ballot), self);
   }
   if (gen_same_type(type, GEN_BOOLEAN)) {
      gen_node *any = gen_pin(GEN_ACROSS(g, SpvOpGroupNonUniformAny, type, x));
      return GEN_APPLY(g, SpvOpLogicalAnd, type, x, any);
   }

   switch (type.base == GEN_UINT ? gen_below(g, 4) : 0) {
   case 0: return GEN_ACROSS(g, SpvOpGroupNonUniformShuffle, type, x, self);
   case 1:
      return GEN_APPLY(g, SpvOpBitwiseAnd, type, x,
                       combine_all(g, SpvOpGroupNonUniformBitwiseOr, SpvGroupOperationReduce, x));
   case 2:
      return GEN_GLSL(g, GLSLstd450UMax, type, x,
                      combine_all(g, SpvOpGroupNonUniformUMin, SpvGroupOperationReduce, x));
   default:
      return GEN_APPLY(g, SpvOpISub, type,
                       combine_all(g, SpvOpGroupNonUniformIAdd, SpvGroupOperationInclusiveScan, x),
                       combine_all(g, SpvOpGroupNonUniformIAdd, SpvGroupOperationExclusiveScan, x));
   }
}
