/* Integer patterns that compilers look for, and that chance alone would hardly ever make. Their
 * constants are sometimes a little off, so that a match which is too eager shows.
 */
#include "generator/gen_build.h"

static gen_node *
with_constant(generator *g, SpvOp op, gen_node *x, uint64_t constant)
{
   return GEN_APPLY(g, op, x->type, x, gen_constant(g, x->type, constant));
}

static gen_node *
funnel_shift(generator *g, gen_node *x, gen_node *y)
{
   unsigned bits = x->type.bits, count = 1 + gen_below(g, bits - 1);
   unsigned rest = bits - count - gen_chance(g, 20);
   gen_node *left = with_constant(g, SpvOpShiftLeftLogical, x, count);
   gen_node *right = with_constant(g, SpvOpShiftRightLogical, gen_chance(g, 50) ? x : y, rest);
   return GEN_APPLY(g, GEN_PICK(g, SpvOpBitwiseOr, SpvOpIAdd), x->type, left, right);
}

static gen_node *
field(generator *g, gen_node *x)
{
   unsigned bits = x->type.bits;
   unsigned offset = gen_chance(g, 70) ? gen_below(g, bits / 8) * 8 : gen_below(g, bits);
   unsigned width = GEN_PICK(g, 1, 4, 8, 8, 16, 16, 24, 32);
   SpvOp shift = GEN_PICK(g, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic);
   if (gen_chance(g, 50))
      return with_constant(g, SpvOpBitwiseAnd, with_constant(g, shift, x, offset),
                           util_mask(width));
   x = with_constant(g, SpvOpShiftLeftLogical, x, offset);
   return with_constant(g, shift, x, bits - MIN2(width, bits));
}

static gen_node *
nested_bounds(generator *g, gen_node *x, gen_node *y)
{
   gen_type type = x->type;
   bool is_signed = gen_chance(g, 50), with_constants = gen_chance(g, 65);
   for (unsigned i = 0; i < 2; i++) {
      gen_node *bound =
         with_constants || i ? gen_constant(g, type, gen_random_bits(g, type.bits)) : y;
      uint32_t op = is_signed ? GEN_PICK(g, GLSLstd450SMin, GLSLstd450SMax)
                              : GEN_PICK(g, GLSLstd450UMin, GLSLstd450UMax);
      x = GEN_GLSL(g, op, type, x, bound);
      is_signed ^= gen_chance(g, 10);
   }
   return x;
}

static gen_node *
select_on_comparison(generator *g, gen_node *x, gen_node *y)
{
   gen_type type = x->type;
   SpvOp op = SpvOpIEqual + gen_below(g, SpvOpSLessThanEqual - SpvOpIEqual + 1);
   gen_node *condition = GEN_APPLY(g, op, gen_boolean_like(type), x, y);
   gen_node *arms[] = {x,
                       y,
                       with_constant(g, SpvOpIAdd, x, 1),
                       GEN_APPLY(g, SpvOpISub, type, x, y),
                       gen_constant(g, type, 0),
                       gen_constant(g, type, 1),
                       gen_constant(g, type, UINT64_MAX)};
   gen_node *first = arms[gen_below(g, ARRAY_SIZE(arms))];
   gen_node *second = gen_chance(g, 50) ? x : arms[gen_below(g, ARRAY_SIZE(arms))];
   return GEN_APPLY(g, SpvOpSelect, type, condition, first, second);
}

static gen_node *
merge_by_mask(generator *g, gen_node *x, gen_node *y)
{
   uint64_t mask = gen_random_bits(g, x->type.bits);
   x = with_constant(g, SpvOpBitwiseAnd, x, mask);
   y = with_constant(g, SpvOpBitwiseAnd, y, ~mask ^ gen_chance(g, 20));
   return GEN_APPLY(g, GEN_PICK(g, SpvOpBitwiseOr, SpvOpBitwiseXor, SpvOpIAdd), x->type, x, y);
}

/* Bounded operands allow narrower multiplications and divisions. */
static gen_node *
bounded_product(generator *g, gen_node *x, gen_node *y)
{
   x = with_constant(g, SpvOpBitwiseAnd, x, util_mask(GEN_PICK(g, 8, 16, 20, 24, 25, 32)));
   y = with_constant(g, SpvOpBitwiseAnd, y, util_mask(GEN_PICK(g, 8, 16, 24, 25, 32)));
   if (gen_chance(g, 25))
      return GEN_APPLY(g, GEN_PICK(g, SpvOpUDiv, SpvOpUMod), x->type, x,
                       gen_guard(g, SpvOpBitwiseOr, y, 1));
   return GEN_APPLY(g, SpvOpIAdd, x->type, GEN_APPLY(g, SpvOpIMul, x->type, x, y), x);
}

static gen_node *
saturating_dot_product(generator *g, gen_node *sum, gen_request operand)
{
   gen_type vector = {GEN_UINT, 8, 4};
   if (gen_chance(g, 50))
      vector = (gen_type){GEN_UINT, 16, 2};
   /* Only the last addition may overflow. */
   gen_node *x = gen_guard(g, SpvOpBitwiseAnd, gen_expression(g, vector, operand), 0x3fff);
   gen_node *y = gen_expression(g, vector, operand);
   return GEN_APPLY(g, GEN_PICK(g, SpvOpUDotAccSat, SpvOpSDotAccSat, SpvOpSUDotAccSat), GEN_WORD, x,
                    y, sum);
}

/* Operations on pairs of halves or on bytes, put back into one word. */
static gen_node *
packed_arithmetic(generator *g, gen_node *x, gen_node *y)
{
   gen_type vector = gen_chance(g, 70) ? (gen_type){GEN_UINT, 16, 2} : (gen_type){GEN_UINT, 8, 4};
   x = GEN_APPLY(g, SpvOpBitcast, vector, x);
   y = GEN_APPLY(g, SpvOpBitcast, vector, y);
   gen_node *result =
      gen_chance(g, 70)
         ? GEN_APPLY(g, GEN_PICK(g, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpBitwiseAnd), vector, x, y)
         : GEN_GLSL(g, GEN_PICK(g, GLSLstd450UMin, GLSLstd450SMax), vector, x, y);
   return GEN_APPLY(g, SpvOpBitcast, GEN_WORD, result);
}

gen_node *
gen_idiom(generator *g, gen_type type, gen_request request)
{
   gen_request operand = gen_deeper(request);
   gen_node *x = gen_expression(g, type, operand);
   gen_node *y = gen_expression(g, type, operand);
   switch (gen_below(g, gen_same_type(type, GEN_WORD) ? 10 : 8)) {
   case 0: return funnel_shift(g, x, y);
   case 1: return nested_bounds(g, x, y);
   case 2: return merge_by_mask(g, x, y);
   case 3: return bounded_product(g, x, y);
   case 4:
   case 5: return select_on_comparison(g, x, y);
   case 8: return saturating_dot_product(g, x, operand);
   case 9: return packed_arithmetic(g, x, y);
   default: return field(g, x);
   }
}
