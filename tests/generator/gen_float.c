/* Random float expressions that have one right answer.
 *
 * A float is tame if it is a multiple of 1/16 from -16 to 16; only those are kept in variables. A
 * formula over them multiplies so few that no infinity, NaN or denormal can arise, and the sign of
 * a zero never shows. A precise formula forbids contraction, and rounds. A loose one allows any
 * rewriting, but is small enough to be exact in every order.
 *
 * Where the program preserves floats, a precise formula may be wild: its leaves are any bits at
 * all, and it keeps to the operations that are defined for those. Which NaN it gives never shows.
 */
#include <math.h>

#include "generator/gen_build.h"
#include "util/half.h"

#define TAME_LIMIT 16.0
#define MAX_FORMULA_DEPTH 3

typedef struct formula {
   gen_type type;
   bool precise;
   unsigned factors; /* how many leaves may still be multiplied together */
   gen_request request;
   bool wild;
} formula;

gen_node *
gen_number(generator *g, gen_type type, double value)
{
   return gen_constant(
      g, type, type.bits == 16 ? util_half_round_even(value) : util_float_bits((float)value));
}

gen_node *
gen_scale(generator *g, gen_node *x, double factor)
{
   gen_node *product = GEN_APPLY(g, SpvOpFMul, x->type, x, gen_pin(gen_number(g, x->type, factor)));
   product->decoration = SpvDecorationNoContraction;
   return product;
}

gen_node *
gen_snap(generator *g, gen_node *x, double scale)
{
   x = GEN_APPLY(g, SpvOpFAdd, x->type, gen_pin(gen_scale(g, x, scale)),
                 gen_pin(gen_number(g, x->type, 0.5)));
   x = gen_pin(GEN_GLSL(g, GLSLstd450Floor, x->type, gen_pin(x)));
   return GEN_APPLY(g, SpvOpConvertFToS, gen_vector(GEN_WORD, x->type.components), x);
}

static gen_node *
clamp(generator *g, gen_node *x, double least, double most)
{
   return gen_pin(GEN_GLSL(g, GLSLstd450FClamp, x->type, x, gen_pin(gen_number(g, x->type, least)),
                           gen_pin(gen_number(g, x->type, most))));
}

static gen_node *
tame_leaf(generator *g, gen_type type, gen_request request)
{
   if (gen_chance(g, g->constant_rate)) {
      int sixteenths =
         gen_chance(g, 60) ? (int)GEN_PICK(g, 0, 8, 16, 16, 32, 64) : (int)gen_below(g, 256);
      return gen_number(g, type, (gen_chance(g, 30) ? -sixteenths : sixteenths) / 16.0);
   }
   gen_node *place = gen_chance(g, 70) ? gen_find_place(g, type, request) : NULL;
   if (place)
      return gen_load(g, place);

   gen_node *x = gen_expression(g, gen_integer_type(g, type.components), gen_deeper(request));
   bool is_signed = gen_chance(g, 60);
   x = is_signed ? gen_guard(g, SpvOpShiftRightArithmetic, x, x->type.bits - 8u)
                 : gen_guard(g, SpvOpBitwiseAnd, x, 0xff);
   x = gen_pin(GEN_APPLY(g, is_signed ? SpvOpConvertSToF : SpvOpConvertUToF, type, x));
   return gen_pin(gen_scale(g, x, 1 / 16.0));
}

static gen_node *build(generator *g, formula f);

/* Leaves with all 24 bits in use. Three multiplied stay within 2^-90 and 2^102. */
static gen_node *
wide_leaf(generator *g, formula f)
{
   gen_request request = gen_deeper(f.request);
   if (gen_chance(g, 25)) {
      formula half = {{GEN_FLOAT, 16, f.type.components}, true, 2, request};
      return GEN_APPLY(g, SpvOpFConvert, f.type, build(g, half));
   }
   gen_node *x = gen_expression(g, gen_integer_type(g, f.type.components), request);
   x = gen_pin(GEN_APPLY(g, GEN_PICK(g, SpvOpConvertSToF, SpvOpConvertUToF), f.type, x));
   return gen_pin(gen_scale(g, x, 0x1p-30));
}

static gen_node *
wild_leaf(generator *g, formula f)
{
   static const double specials[] = {0.0, -0.0, 1.0, -1.0, 0.5, 2.0, INFINITY, -INFINITY, NAN};
   if (gen_chance(g, 30))
      return gen_number(g, f.type, specials[gen_below(g, ARRAY_SIZE(specials))]);

   if (f.request.depth >= 0 && gen_chance(g, 25) && !g->program->flushes_float32) {
      formula other = f;
      other.type.bits = f.type.bits == 16 ? 32 : 16;
      other.request.depth = gen_chance(g, 50) ? 1 : -1;
      return GEN_APPLY(g, SpvOpFConvert, f.type, build(g, other));
   }
   gen_type integer = {GEN_UINT, f.type.bits, f.type.components};
   return GEN_APPLY(g, SpvOpBitcast, f.type,
                    gen_expression(g, integer, (gen_request){0, f.request.uniform}));
}

static gen_node *
product(generator *g, formula f)
{
   formula left = f, right = f;
   left.factors = 1 + gen_below(g, f.factors - 1);
   right.factors -= left.factors;
   gen_node *x = build(g, left);
   gen_node *y = build(g, right);
   if (gen_chance(g, 25))
      return GEN_GLSL(g, GLSLstd450Fma, f.type, x, y, build(g, f));
   return GEN_APPLY(g, SpvOpFMul, f.type, x, y);
}

static gen_node *
unary(generator *g, formula f)
{
   gen_node *x = build(g, f);
   switch (gen_below(g, 5)) {
   case 0: return GEN_APPLY(g, SpvOpFNegate, f.type, x);
   case 1:
      return GEN_GLSL(g, f.wild ? GLSLstd450NClamp : GLSLstd450FClamp, f.type, x,
                      gen_pin(gen_number(g, f.type, 0)), gen_pin(gen_number(g, f.type, 1)));
   default:
      return GEN_GLSL(g,
                      GEN_PICK(g, GLSLstd450Floor, GLSLstd450Ceil, GLSLstd450Trunc,
                               GLSLstd450RoundEven, f.wild ? GLSLstd450FAbs : GLSLstd450FSign,
                               f.precise ? GLSLstd450Floor : GLSLstd450Fract),
                      f.type, x);
   }
}

static gen_node *
binary(generator *g, formula f)
{
   gen_node *x = build(g, f);
   gen_node *y = build(g, f);
   if (gen_chance(g, 70))
      return GEN_APPLY(g, GEN_PICK(g, SpvOpFAdd, SpvOpFSub), f.type, x, y);
   if (f.wild && gen_chance(g, 70))
      return GEN_GLSL(g, GEN_PICK(g, GLSLstd450NMin, GLSLstd450NMax), f.type, x, y);
   if (!f.wild && gen_chance(g, 70))
      return GEN_GLSL(g, GEN_PICK(g, GLSLstd450FMin, GLSLstd450FMax, GLSLstd450Step), f.type, x, y);
   gen_node *condition = gen_expression(g, gen_boolean_like(f.type), f.request);
   return GEN_APPLY(g, SpvOpSelect, f.type, condition, x, y);
}

static gen_node *
build_plain(generator *g, formula f)
{
   if (f.request.depth <= 0 || gen_chance(g, 10)) {
      if (f.wild && gen_chance(g, 60))
         return wild_leaf(g, f);
      bool wide = f.precise && f.type.bits == 32 && gen_chance(g, 40);
      return wide ? wide_leaf(g, f) : tame_leaf(g, f.type, f.request);
   }

   f.request.depth--;
   gen_node *node = f.factors > 1 && gen_chance(g, 35) ? product(g, f)
                    : gen_chance(g, 35)                ? unary(g, f)
                                                       : binary(g, f);
   if (f.precise && !(node->kind == GEN_OP && node->value == SpvOpSelect))
      node->decoration = SpvDecorationNoContraction;
   return node;
}

/* Machines fold these into the instruction that reads them. */
static gen_node *
build(generator *g, formula f)
{
   gen_node *x = build_plain(g, f);
   if (gen_chance(g, 12))
      x = GEN_GLSL(g, GLSLstd450FAbs, f.type, x);
   if (gen_chance(g, x->kind == GEN_EXTENDED ? 35 : 10))
      x = GEN_APPLY(g, SpvOpFNegate, f.type, x);
   return x;
}

static gen_node *
any_formula(generator *g, unsigned bits, unsigned components, gen_request request)
{
   bool precise = bits == 16 || gen_chance(g, 50);
   request.depth = MIN2(request.depth, MAX_FORMULA_DEPTH);
   gen_type type = {GEN_FLOAT, (uint8_t)bits, (uint8_t)components};
   return build(g, (formula){type, precise, precise && bits == 32 ? 3 : 2, request});
}

/* For results that are only compared, or taken as bits. */
static gen_node *
observed_formula(generator *g, unsigned bits, unsigned components, gen_request request)
{
   if (!g->program->preserves_floats || gen_chance(g, 25) ||
       (bits == 32 && g->program->flushes_float32))
      return any_formula(g, bits, components, request);
   request.depth = MIN2(request.depth, MAX_FORMULA_DEPTH);
   return build(g,
                (formula){{GEN_FLOAT, (uint8_t)bits, (uint8_t)components}, true, 3, request, true});
}

static unsigned
any_size(generator *g)
{
   return gen_chance(g, g->odd_size_rate) ? 16 : 32;
}

gen_node *
gen_tame_float(generator *g, gen_type type, gen_request request)
{
   if (request.depth <= 0)
      return tame_leaf(g, type, request);

   gen_node *x =
      any_formula(g, gen_chance(g, 80) ? type.bits : any_size(g), type.components, request);
   x = gen_pin(gen_scale(g, clamp(g, x, -TAME_LIMIT, TAME_LIMIT), 16));
   x = gen_scale(g, gen_pin(GEN_GLSL(g, GLSLstd450Floor, x->type, x)), 1 / 16.0);
   if (x->type.bits != type.bits)
      return GEN_APPLY(g, SpvOpFConvert, type, gen_pin(x));
   return x;
}

/* Zero for either zero, and for any NaN. */
static gen_node *
bits_of(generator *g, gen_node *x)
{
   gen_type type = {GEN_UINT, x->type.bits, x->type.components};
   gen_node *is_zero =
      GEN_APPLY(g, SpvOpFUnordEqual, gen_boolean_like(type), x, gen_pin(gen_number(g, x->type, 0)));
   gen_node *bits = gen_pin(GEN_APPLY(g, SpvOpBitcast, type, x));
   return GEN_APPLY(g, SpvOpSelect, type, gen_pin(is_zero), gen_constant(g, type, 0), bits);
}

gen_node *
gen_integer_from_float(generator *g, gen_type type, gen_request request)
{
   unsigned bits = any_size(g);
   if (gen_chance(g, 60))
      return gen_resize(g, bits_of(g, observed_formula(g, bits, type.components, request)),
                        type.bits, false);

   gen_node *x = any_formula(g, bits, type.components, request);

   bool is_signed = gen_chance(g, 50);
   double limit = (double)(UINT64_C(1) << (MIN2(type.bits, x->type.bits == 16 ? 16 : 64) - 2));
   return GEN_APPLY(g, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, type,
                    clamp(g, x, is_signed ? -limit : 0, limit));
}

gen_node *
gen_formula_bits(generator *g, bool uniform)
{
   unsigned bits = any_size(g), components = gen_chance(g, bits == 16 ? 50 : 10) ? 2 : 1;
   gen_request request = {MAX_FORMULA_DEPTH - (int)gen_below(g, 2), uniform};
   return gen_digest(g, observed_formula(g, bits, components, request));
}

gen_node *
gen_float_comparison(generator *g, gen_type type, gen_request request)
{
   unsigned bits = any_size(g);
   gen_node *x = observed_formula(g, bits, type.components, gen_deeper(request));
   gen_node *y = observed_formula(g, bits, type.components, gen_deeper(request));
   SpvOp op = SpvOpFOrdEqual + gen_below(g, SpvOpFUnordGreaterThanEqual - SpvOpFOrdEqual + 1);
   return GEN_APPLY(g, op, type, x, y);
}

gen_node *
gen_digest(generator *g, gen_node *x)
{
   if (x->type.components > 1) {
      gen_node *sum = gen_constant(g, GEN_WORD, 0);
      for (unsigned i = 0; i < x->type.components; i++) {
         gen_node *part =
            GEN_APPLY(g, SpvOpCompositeExtract, gen_vector(x->type, 1), x, gen_literal(g, i));
         sum = GEN_APPLY(g, SpvOpIMul, GEN_WORD, sum, gen_constant(g, GEN_WORD, 33));
         sum = GEN_APPLY(g, SpvOpIAdd, GEN_WORD, sum, gen_digest(g, part));
      }
      return sum;
   }
   if (x->type.base == GEN_BOOL) {
      return GEN_APPLY(g, SpvOpSelect, GEN_WORD, x, gen_constant(g, GEN_WORD, 1),
                       gen_constant(g, GEN_WORD, 0));
   }
   if (x->type.bits == 64)
      return gen_digest(g, GEN_APPLY(g, SpvOpBitcast, gen_vector(GEN_WORD, 2), x));
   return gen_resize(g, x->type.base == GEN_FLOAT ? bits_of(g, x) : x, 32, false);
}
