/* The GLSL.std.450 instruction set, expanded to within the precision that Vulkan asks for. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/spirv_private.h"

/* An instruction that works on each component alone, with operands of the result's type. */
typedef struct scalar_rule {
   uint16_t op; /* nir_op; NIR_OP_NOP if expand_scalar builds it */
   uint8_t num_srcs;
   uint8_t base; /* spv_type_kind */
   bool widens;  /* 16-bit floats are computed in 32 bits */
} scalar_rule;

#define PLAIN(name, nir, num_srcs, base)                                                           \
   [GLSLstd450##name] = {NIR_OP_##nir, num_srcs, SPV_TYPE_##base}
#define WIDE(name, num_srcs) [GLSLstd450##name] = {NIR_OP_NOP, num_srcs, SPV_TYPE_FLOAT, true}

static const scalar_rule scalar_rules[GLSLstd450Count] = {
   PLAIN(Round, FROUND_EVEN, 1, FLOAT),
   PLAIN(RoundEven, FROUND_EVEN, 1, FLOAT),
   PLAIN(Trunc, FTRUNC, 1, FLOAT),
   PLAIN(FAbs, FABS, 1, FLOAT),
   PLAIN(SAbs, IABS, 1, INT),
   PLAIN(FSign, FSIGN, 1, FLOAT),
   PLAIN(SSign, ISIGN, 1, INT),
   PLAIN(Floor, FFLOOR, 1, FLOAT),
   PLAIN(Ceil, FCEIL, 1, FLOAT),
   PLAIN(Fract, FFRACT, 1, FLOAT),
   PLAIN(Radians, NOP, 1, FLOAT),
   PLAIN(Degrees, NOP, 1, FLOAT),
   PLAIN(Sin, FSIN, 1, FLOAT),
   PLAIN(Cos, FCOS, 1, FLOAT),
   PLAIN(Tan, NOP, 1, FLOAT),
   WIDE(Asin, 1),
   WIDE(Acos, 1),
   WIDE(Atan, 1),
   WIDE(Sinh, 1),
   WIDE(Cosh, 1),
   WIDE(Tanh, 1),
   WIDE(Asinh, 1),
   WIDE(Acosh, 1),
   WIDE(Atanh, 1),
   WIDE(Atan2, 2),
   PLAIN(Pow, NOP, 2, FLOAT),
   PLAIN(Exp, NOP, 1, FLOAT),
   PLAIN(Log, NOP, 1, FLOAT),
   PLAIN(Exp2, FEXP2, 1, FLOAT),
   PLAIN(Log2, FLOG2, 1, FLOAT),
   PLAIN(Sqrt, FSQRT, 1, FLOAT),
   PLAIN(InverseSqrt, FRSQ, 1, FLOAT),
   PLAIN(FMin, FMIN, 2, FLOAT),
   PLAIN(UMin, UMIN, 2, INT),
   PLAIN(SMin, IMIN, 2, INT),
   PLAIN(FMax, FMAX, 2, FLOAT),
   PLAIN(UMax, UMAX, 2, INT),
   PLAIN(SMax, IMAX, 2, INT),
   PLAIN(FClamp, NOP, 3, FLOAT),
   PLAIN(UClamp, NOP, 3, INT),
   PLAIN(SClamp, NOP, 3, INT),
   PLAIN(FMix, NOP, 3, FLOAT),
   PLAIN(Step, NOP, 2, FLOAT),
   PLAIN(SmoothStep, NOP, 3, FLOAT),
   PLAIN(Fma, FFMA, 3, FLOAT),
   PLAIN(NMin, FMIN, 2, FLOAT),
   PLAIN(NMax, FMAX, 2, FLOAT),
   PLAIN(NClamp, NOP, 3, FLOAT),
};

static nir_value
like(nir_builder *b, nir_value x, double value)
{
   return nir_imm_float(b, value, nir_bit_size(b, x));
}

static nir_value
subtract_from(nir_builder *b, double value, nir_value x)
{
   return nir_fadd_imm(b, nir_fneg(b, x), value);
}

/* For 32 bits, and a magnitude that is not negative. */
static nir_value
with_sign_of(nir_builder *b, nir_value magnitude, nir_value x)
{
   return nir_bit_select(b, nir_imm_int(b, 0x7fffffff, 32), magnitude, x);
}

/* The coefficients start with the highest power's. */
static nir_value
polynomial(nir_builder *b, nir_value x, const double *coefficients, unsigned count)
{
   nir_value sum = like(b, x, coefficients[0]);
   for (unsigned i = 1; i < count; i++)
      sum = nir_fadd_imm(b, nir_fmul(b, sum, x), coefficients[i]);
   return sum;
}

static nir_value
natural_exp(nir_builder *b, nir_value x)
{
   return nir_fexp2(b, nir_fmul_imm(b, x, M_LOG2E));
}

static nir_value
natural_log(nir_builder *b, nir_value x)
{
   return nir_fmul_imm(b, nir_flog2(b, x), M_LN2);
}

/* Small whole exponents become products, which are also more precise. */
static nir_value
power(nir_builder *b, nir_value x, nir_value y)
{
   bool is_known = nir_is_const(b, y) && nir_bit_size(b, y) == 32 && !b->exact;
   float exponent = is_known ? util_bits_float((uint32_t)nir_const_value(b, y)) : 0;
   if (exponent == 1)
      return x;
   if (exponent != 2 && exponent != 3 && exponent != 4)
      return nir_fexp2(b, nir_fmul(b, nir_flog2(b, x), y));

   nir_value square = nir_fmul(b, x, x);
   return exponent == 2 ? square : nir_fmul(b, square, exponent == 3 ? x : square);
}

/* acos |x|, to 5e-5 of itself: Abramowitz and Stegun, formula 4.4.45. */
static nir_value
acos_of_magnitude(nir_builder *b, nir_value x)
{
   static const double coefficients[] = {-0.0187293, 0.0742610, -0.2121144, 1.5707288};
   nir_value magnitude = nir_fabs(b, x);
   nir_value root = nir_fsqrt(b, subtract_from(b, 1, magnitude));
   return nir_fmul(b, root, polynomial(b, magnitude, coefficients, ARRAY_SIZE(coefficients)));
}

static nir_value
arc_cosine(nir_builder *b, nir_value x)
{
   nir_value angle = acos_of_magnitude(b, x);
   nir_value mirrored = subtract_from(b, M_PI, angle);
   return nir_select(b, nir_flt(b, x, like(b, x, 0)), mirrored, angle);
}

/* Near zero the difference from pi / 2 cancels, so the Taylor series takes over. */
static nir_value
arc_sine(nir_builder *b, nir_value x)
{
   static const double series[] = {15.0 / 336, 3.0 / 40, 1.0 / 6, 1};
   nir_value far = with_sign_of(b, subtract_from(b, M_PI_2, acos_of_magnitude(b, x)), x);
   nir_value square = nir_fmul(b, x, x);
   nir_value near = nir_fmul(b, x, polynomial(b, square, series, ARRAY_SIZE(series)));
   return nir_select(b, nir_flt(b, square, like(b, x, 0.25)), near, far);
}

/* The angle of a point in the first quadrant: Abramowitz and Stegun, formula 4.4.47. */
static nir_value
quadrant_angle(nir_builder *b, nir_value y, nir_value x, nir_value ratio)
{
   static const double coefficients[] = {0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660};
   nir_value square = nir_fmul(b, ratio, ratio);
   nir_value angle = nir_fmul(b, ratio, polynomial(b, square, coefficients, 5));
   nir_value steep = subtract_from(b, M_PI_2, angle);
   return nir_select(b, nir_flt(b, x, y), steep, angle);
}

static nir_value
arc_tangent(nir_builder *b, nir_value x)
{
   nir_value magnitude = nir_fabs(b, x);
   nir_value ratio = nir_fmin(b, magnitude, nir_frcp(b, magnitude));
   return with_sign_of(b, quadrant_angle(b, magnitude, like(b, x, 1), ratio), x);
}

static nir_value
arc_tangent2(nir_builder *b, nir_value y, nir_value x)
{
   nir_value height = nir_fabs(b, y);
   nir_value width = nir_fabs(b, x);
   nir_value smaller = nir_fmin(b, height, width);
   nir_value ratio = nir_fdiv(b, smaller, nir_fmax(b, height, width));
   /* Two infinities or two zeros make a NaN. Exact code needs the diagonal for the first; other
    * code more often meets the origin, which is undefined, and expects 0 there.
    */
   ratio = b->exact ? nir_fmin(b, ratio, like(b, x, 1)) : nir_fsat(b, ratio);
   nir_value angle = quadrant_angle(b, height, width, ratio);
   nir_value mirrored = subtract_from(b, M_PI, angle);
   return with_sign_of(b, nir_select(b, nir_flt(b, x, like(b, x, 0)), mirrored, angle), y);
}

/* sinh or cosh. The halving is in the exponent, so that the last results before infinity fit. */
static nir_value
hyperbolic(nir_builder *b, nir_value x, bool is_sine)
{
   nir_value power = nir_fmul_imm(b, x, M_LOG2E);
   nir_value rising = nir_fexp2(b, nir_fadd_imm(b, power, -1));
   nir_value falling = nir_fexp2(b, subtract_from(b, -1, power));
   return is_sine ? nir_fsub(b, rising, falling) : nir_fadd(b, rising, falling);
}

/* 1 - 2 / (e^2x + 1), which stays right when the power overflows. */
static nir_value
hyperbolic_tangent(nir_builder *b, nir_value x)
{
   nir_value power = nir_fexp2(b, nir_fmul_imm(b, x, 2 * M_LOG2E));
   return nir_fadd_imm(b, nir_fmul_imm(b, nir_frcp(b, nir_fadd_imm(b, power, 1)), -2), 1);
}

/* log(x + sqrt(x^2 + addend)) */
static nir_value
area(nir_builder *b, nir_value x, double addend)
{
   nir_value root = nir_fsqrt(b, nir_fadd_imm(b, nir_fmul(b, x, x), addend));
   return natural_log(b, nir_fadd(b, x, root));
}

/* x + (y - x) * weight would lose y beside a much larger x. The usual form here is two fused steps
 * too, and right at both ends.
 */
static nir_value
mix(nir_builder *b, nir_value x, nir_value y, nir_value weight)
{
   nir_value kept = b->exact || nir_is_const(b, weight)
                       ? nir_fmul(b, x, subtract_from(b, 1, weight))
                       : nir_fsub(b, x, nir_fmul(b, x, weight));
   return nir_fadd(b, kept, nir_fmul(b, y, weight));
}

static nir_value
smooth_step(nir_builder *b, nir_value low, nir_value high, nir_value x)
{
   nir_value past = nir_fsub(b, x, low);
   nir_value part = nir_fsat(b, nir_fdiv(b, past, nir_fsub(b, high, low)));
   nir_value square = nir_fmul(b, part, part);
   return nir_fmul(b, square, nir_fadd_imm(b, nir_fmul_imm(b, part, -2), 3));
}

static nir_value
expand_scalar(nir_builder *b, enum GLSLstd450 op, nir_value x, nir_value y, nir_value z)
{
   switch (op) {
   case GLSLstd450Radians: return nir_fmul_imm(b, x, M_PI / 180);
   case GLSLstd450Degrees: return nir_fmul_imm(b, x, 180 / M_PI);
   case GLSLstd450Tan: {
      nir_value sine = nir_fsin(b, x);
      return nir_fdiv(b, sine, nir_fcos(b, x));
   }
   case GLSLstd450Asin: return arc_sine(b, x);
   case GLSLstd450Acos: return arc_cosine(b, x);
   case GLSLstd450Atan: return arc_tangent(b, x);
   case GLSLstd450Atan2: return arc_tangent2(b, x, y);
   case GLSLstd450Sinh: return hyperbolic(b, x, true);
   case GLSLstd450Cosh: return hyperbolic(b, x, false);
   case GLSLstd450Tanh: return hyperbolic_tangent(b, x);
   case GLSLstd450Asinh: return with_sign_of(b, area(b, nir_fabs(b, x), 1), x);
   case GLSLstd450Acosh: return area(b, x, -1);
   case GLSLstd450Atanh: {
      nir_value above = nir_fadd_imm(b, x, 1);
      return nir_fmul_imm(b, nir_flog2(b, nir_fdiv(b, above, subtract_from(b, 1, x))), M_LN2 / 2);
   }
   case GLSLstd450Pow: return power(b, x, y);
   case GLSLstd450Exp: return natural_exp(b, x);
   case GLSLstd450Log: return natural_log(b, x);
   case GLSLstd450UClamp: return nir_umin(b, nir_umax(b, x, y), z);
   case GLSLstd450SClamp: return nir_imin(b, nir_imax(b, x, y), z);
   case GLSLstd450FMix: return mix(b, x, y, z);
   case GLSLstd450Step: return nir_b2f(b, nir_inot(b, nir_flt(b, y, x)), nir_bit_size(b, x));
   case GLSLstd450SmoothStep: return smooth_step(b, x, y, z);
   default: return nir_fmin(b, nir_fmax(b, x, y), z);
   }
}

static void
translate_scalar_rule(spv_translator *t, const uint32_t *w, const scalar_rule *rule)
{
   nir_builder *b = t->b;
   spv_type *type = spv_number_type(t, w[1], rule->base);
   const nir_value *srcs[3];
   for (unsigned k = 0; k < rule->num_srcs; k++)
      srcs[k] = spv_shaped(t, spv_word(t, w, 5 + k), type->shape);

   bool widens = rule->widens && type->bit_size == 16;
   nir_value *dst = spv_new_scalars(t, type);
   for (uint32_t i = 0; i < type->num_scalars; i++) {
      nir_value x[3] = {NIR_NONE, NIR_NONE, NIR_NONE};
      for (unsigned k = 0; k < rule->num_srcs; k++)
         x[k] = widens ? nir_f2f(b, srcs[k][i], 32) : srcs[k][i];
      if (rule->op != NIR_OP_NOP)
         dst[i] = nir_alu(b, rule->op, type->bit_size, x[0], x[1], x[2]);
      else
         dst[i] = expand_scalar(b, w[4], x[0], x[1], x[2]);
      if (widens)
         dst[i] = nir_f2f(b, dst[i], 16);
   }
   spv_set_value(t, w[2], type, dst);
}

static nir_value
length_of(nir_builder *b, const nir_value *x, uint32_t count)
{
   return count == 1 ? nir_fabs(b, x[0]) : nir_fsqrt(b, spv_dot(b, x, x, count));
}

/* a * d - b * c */
static nir_value
cross_term(nir_builder *builder, nir_value a, nir_value b, nir_value c, nir_value d)
{
   nir_value first = nir_fmul(builder, a, d);
   return nir_fsub(builder, first, nir_fmul(builder, b, c));
}

static void
refract(spv_translator *t, const uint32_t *w, const spv_id *incident, const nir_value *normal,
        nir_value *dst)
{
   nir_builder *b = t->b;
   uint32_t count = incident->type->num_scalars;
   nir_value eta = spv_numbers(t, spv_word(t, w, 7), SPV_TYPE_FLOAT)->scalars[0];
   if (nir_bit_size(b, eta) != incident->type->bit_size)
      eta = nir_f2f(b, eta, incident->type->bit_size);

   nir_value cosine = spv_dot(b, normal, incident->scalars, count);
   nir_value sine_squared = subtract_from(b, 1, nir_fmul(b, cosine, cosine));
   nir_value k = subtract_from(b, 1, nir_fmul(b, nir_fmul(b, eta, eta), sine_squared));
   nir_value root = nir_fsqrt(b, k);
   nir_value bend = nir_fadd(b, nir_fmul(b, eta, cosine), root);
   nir_value zero = like(b, k, 0);
   nir_value is_reflected = nir_flt(b, k, zero);
   for (uint32_t i = 0; i < count; i++) {
      nir_value ray = cross_term(b, eta, bend, normal[i], incident->scalars[i]);
      dst[i] = nir_select(b, is_reflected, zero, ray);
   }
}

static void
translate_geometric(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   const spv_id *first = spv_numbers(t, w[5], SPV_TYPE_FLOAT);
   uint32_t count = first->type->num_scalars, shape = first->type->shape;
   bool is_unary = w[4] == GLSLstd450Length || w[4] == GLSLstd450Normalize;
   const nir_value *x = first->scalars, *y = is_unary ? x : spv_shaped(t, spv_word(t, w, 6), shape);
   nir_value dst[4], factor;

   switch (w[4]) {
   case GLSLstd450Length:
   case GLSLstd450Distance:
      for (uint32_t i = 0; i < count; i++)
         dst[i] = is_unary ? x[i] : nir_fsub(b, x[i], y[i]);
      dst[0] = length_of(b, dst, count);
      shape = SPV_SHAPE(SPV_TYPE_FLOAT, first->type->bit_size, 1);
      break;
   case GLSLstd450Cross:
      if (count != 3)
         spv_fail(t, "Cross needs vectors of three components");
      for (uint32_t i = 0; i < 3; i++)
         dst[i] = cross_term(b, x[(i + 1) % 3], y[(i + 1) % 3], x[(i + 2) % 3], y[(i + 2) % 3]);
      break;
   case GLSLstd450Normalize:
      factor = nir_frsq(b, spv_dot(b, x, x, count));
      for (uint32_t i = 0; i < count; i++)
         dst[i] = count == 1 ? nir_fsign(b, x[i]) : nir_fmul(b, x[i], factor);
      break;
   case GLSLstd450FaceForward:
      factor = spv_dot(b, spv_shaped(t, spv_word(t, w, 7), shape), y, count);
      factor = nir_flt(b, factor, like(b, factor, 0));
      for (uint32_t i = 0; i < count; i++)
         dst[i] = nir_select(b, factor, x[i], nir_fneg(b, x[i]));
      break;
   case GLSLstd450Reflect:
      factor = nir_fmul_imm(b, spv_dot(b, y, x, count), -2);
      for (uint32_t i = 0; i < count; i++)
         dst[i] = nir_fadd(b, x[i], nir_fmul(b, factor, y[i]));
      break;
   default: refract(t, w, first, y, dst); break;
   }
   spv_set_shaped(t, w, shape, dst);
}

/* The signed minor that leaves out one column and one row. Value numbering shares its parts. */
static nir_value
cofactor(nir_builder *b, const nir_value *m, unsigned size, unsigned column, unsigned row)
{
   nir_value rest[3][3] = {0};
   for (unsigned c = 0; c + 1 < size; c++) {
      for (unsigned r = 0; r + 1 < size; r++)
         rest[c][r] = m[(c + (c >= column)) * size + r + (r >= row)];
   }

   nir_value minor = rest[0][0];
   if (size == 3) {
      minor = cross_term(b, rest[0][0], rest[0][1], rest[1][0], rest[1][1]);
   } else if (size == 4) {
      /* Expanding along the column whose partner is left out leaves only two pairs of columns. */
      unsigned along = column < 2 ? 0 : 2;
      const nir_value *p = rest[column < 2 ? 1 : 0], *q = rest[column < 2 ? 2 : 1];
      nir_value terms[3];
      terms[0] = cross_term(b, p[1], p[2], q[1], q[2]);
      terms[1] = nir_fneg(b, cross_term(b, p[0], p[2], q[0], q[2]));
      terms[2] = cross_term(b, p[0], p[1], q[0], q[1]);
      minor = spv_dot(b, rest[along], terms, 3);
   }
   return (column + row) % 2 ? nir_fneg(b, minor) : minor;
}

/* In 32 bits: with 16, the products overflow and their differences lose most of their digits. */
static void
translate_matrix(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   const spv_id *m = spv_value(t, w[5]);
   unsigned size = m->type->length;
   if (m->type->kind != SPV_TYPE_MATRIX || m->type->element->length != size || size < 2)
      spv_fail(t, "id %u is not a square matrix", w[5]);
   spv_number_type(t, m->type->definition[2], SPV_TYPE_FLOAT);

   nir_value wide[4 * 4], cofactors[4];
   for (unsigned i = 0; i < size * size; i++)
      wide[i] = nir_resize(b, NIR_OP_F2F, m->scalars[i], 32);
   for (unsigned row = 0; row < size; row++)
      cofactors[row] = cofactor(b, wide, size, 0, row);
   nir_value determinant = spv_dot(b, wide, cofactors, size);
   if (w[4] == GLSLstd450Determinant) {
      determinant = nir_resize(b, NIR_OP_F2F, determinant, m->type->bit_size);
      spv_set_shaped(t, w, m->type->element->element->shape, &determinant);
      return;
   }

   nir_value scale = nir_frcp(b, determinant);
   nir_value *dst = spv_new_scalars(t, m->type);
   for (unsigned i = 0; i < size * size; i++) {
      nir_value element = nir_fmul(b, cofactor(b, wide, size, i % size, i / size), scale);
      dst[i] = nir_resize(b, NIR_OP_F2F, element, m->type->bit_size);
   }
   spv_set_value(t, w[2], m->type, dst);
}

/* Modf and Frexp give a second result, through a pointer or as a structure's second member. */
static void
translate_split(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   bool is_modf = w[4] == GLSLstd450Modf || w[4] == GLSLstd450ModfStruct;
   bool has_pointer = w[4] == GLSLstd450Modf || w[4] == GLSLstd450Frexp;
   const spv_id *x = spv_numbers(t, w[5], SPV_TYPE_FLOAT);
   uint32_t count = x->type->num_scalars;
   spv_type *type = spv_type_of(t, w[1]);
   if (!has_pointer && (type->kind != SPV_TYPE_STRUCT || type->length != 2))
      spv_fail(t, "the result must be a structure of two members");

   const spv_pointer *out = has_pointer ? spv_pointer_of(t, spv_word(t, w, 6)) : NULL;
   const spv_type *second = out ? out->type : type->members[1].type;
   spv_check_type(t, out ? type : type->members[0].type, x->type);
   if (second->shape !=
       (is_modf ? x->type->shape : SPV_SHAPE(SPV_TYPE_INT, second->bit_size, count)))
      spv_fail(t, "the second result has the wrong type");

   nir_value *dst = util_new(t->arena, nir_value, 2 * count);
   for (uint32_t i = 0; i < count; i++) {
      nir_value value = x->scalars[i];
      if (is_modf) {
         dst[count + i] = nir_ftrunc(b, value);
         dst[i] = nir_fsub(b, value, dst[count + i]);
      } else {
         dst[i] = nir_ffrexp_significand(b, value);
         dst[count + i] = nir_resize_int(b, nir_ffrexp_exponent(b, value), second->bit_size, true);
      }
   }
   if (out)
      spv_store(t, out, (spv_access){0}, dst + count);
   spv_set_value(t, w[2], type, dst);
}

/* A 64-bit exponent is clamped, where dropping its top half would make it a small one. */
static nir_value
narrow_exponent(nir_builder *b, nir_value exponent)
{
   if (nir_bit_size(b, exponent) == 64) {
      exponent = nir_imin(b, exponent, nir_imm_int(b, INT32_MAX, 64));
      exponent = nir_imax(b, exponent, nir_imm_int(b, (uint64_t)INT32_MIN, 64));
   }
   return nir_resize_int(b, exponent, 32, true);
}

static void
translate_ldexp(spv_translator *t, const uint32_t *w)
{
   const spv_id *x = spv_numbers(t, w[5], SPV_TYPE_FLOAT);
   unsigned bits = spv_numbers(t, spv_word(t, w, 6), SPV_TYPE_INT)->type->bit_size;
   const nir_value *exponent =
      spv_shaped(t, w[6], SPV_SHAPE(SPV_TYPE_INT, bits, x->type->num_scalars));
   nir_value dst[4];
   for (uint32_t i = 0; i < x->type->num_scalars; i++)
      dst[i] = nir_fldexp(t->b, x->scalars[i], narrow_exponent(t->b, exponent[i]));
   spv_set_shaped(t, w, x->type->shape, dst);
}

static void
translate_find_bit(spv_translator *t, const uint32_t *w)
{
   nir_op op = w[4] == GLSLstd450FindILsb   ? NIR_OP_FIND_LSB
               : w[4] == GLSLstd450FindSMsb ? NIR_OP_IFIND_MSB
                                            : NIR_OP_UFIND_MSB;
   const spv_id *x = spv_numbers(t, w[5], SPV_TYPE_INT);
   unsigned bit_size = spv_number_type(t, w[1], SPV_TYPE_INT)->bit_size;
   nir_value dst[4];
   for (uint32_t i = 0; i < x->type->num_scalars; i++)
      dst[i] = nir_resize_int(t->b, nir_alu(t->b, op, 32, x->scalars[i], NIR_NONE, NIR_NONE),
                              bit_size, true);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_INT, bit_size, x->type->num_scalars), dst);
}

typedef struct packing {
   unsigned count;
   bool is_half, is_signed;
} packing;

static packing
packing_of(enum GLSLstd450 op)
{
   switch (op) {
   case GLSLstd450PackSnorm4x8:
   case GLSLstd450UnpackSnorm4x8: return (packing){4, .is_signed = true};
   case GLSLstd450PackUnorm4x8:
   case GLSLstd450UnpackUnorm4x8: return (packing){4};
   case GLSLstd450PackSnorm2x16:
   case GLSLstd450UnpackSnorm2x16: return (packing){2, .is_signed = true};
   case GLSLstd450PackUnorm2x16:
   case GLSLstd450UnpackUnorm2x16: return (packing){2};
   default: return (packing){2, .is_half = true};
   }
}

static void
translate_pack(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   packing p = packing_of(w[4]);
   unsigned bits = 32 / p.count;
   double scale = (double)util_mask(bits - p.is_signed);
   const nir_value *src = spv_shaped(t, w[5], SPV_SHAPE(SPV_TYPE_FLOAT, 32, p.count));

   nir_value fields[4], word;
   for (unsigned i = 0; i < p.count; i++) {
      nir_value x = src[i];
      if (p.is_half) {
         fields[i] = nir_f2f(b, x, 16);
         continue;
      }
      if (p.is_signed)
         x = nir_fmax(b, x, like(b, x, -1));
      x = p.is_signed ? nir_fmin(b, x, like(b, x, 1)) : nir_fsat(b, x);
      fields[i] = nir_u2u(b, nir_f2i(b, nir_fround_even(b, nir_fmul_imm(b, x, scale)), 32), bits);
   }
   spv_regroup_bits(b, fields, p.count, 32, &word);
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_INT, 32, 1), &word);
}

static void
translate_unpack(spv_translator *t, const uint32_t *w)
{
   nir_builder *b = t->b;
   packing p = packing_of(w[4]);
   unsigned bits = 32 / p.count;
   double scale = 1 / (double)util_mask(bits - p.is_signed);
   nir_value word = spv_shaped(t, w[5], SPV_SHAPE(SPV_TYPE_INT, 32, 1))[0];

   nir_value dst[4];
   for (unsigned i = 0; i < p.count; i++) {
      if (p.is_half) {
         dst[i] = nir_f2f(b, i ? nir_unpack_high(b, word) : nir_u2u(b, word, 16), 32);
         continue;
      }
      nir_value offset = nir_imm_int(b, (uint64_t)i * bits, 32);
      nir_value width = nir_imm_int(b, bits, 32);
      nir_value x = p.is_signed ? nir_i2f(b, nir_ibfe(b, word, offset, width), 32)
                                : nir_u2f(b, nir_ubfe(b, word, offset, width), 32);
      x = nir_fmul_imm(b, x, scale);
      dst[i] = p.is_signed ? nir_fmax(b, x, like(b, x, -1)) : x;
   }
   spv_set_shaped(t, w, SPV_SHAPE(SPV_TYPE_FLOAT, 32, p.count), dst);
}

static void
translate_interpolate(spv_translator *t, const uint32_t *w)
{
   spv_require_stage(t, SHADER_STAGE_FRAGMENT, "interpolation");
   const spv_pointer *input = spv_pointer_of(t, w[5]);
   if (input->space != SPV_SPACE_INPUT || input->type->shape >> 16 != SPV_TYPE_FLOAT)
      spv_fail(t, "only a float input can be interpolated");

   nir_op at = NIR_OP_BARYCENTRIC;
   nir_value position[2] = {NIR_NONE, NIR_NONE}, dst[4];
   if (w[4] == GLSLstd450InterpolateAtSample) {
      at = NIR_OP_BARYCENTRIC_AT_SAMPLE;
      position[0] = spv_uint32(t, spv_word(t, w, 6));
   } else if (w[4] == GLSLstd450InterpolateAtOffset) {
      at = NIR_OP_BARYCENTRIC_AT_OFFSET;
      unsigned bits = spv_numbers(t, spv_word(t, w, 6), SPV_TYPE_FLOAT)->type->bit_size;
      const nir_value *offset = spv_shaped(t, w[6], SPV_SHAPE(SPV_TYPE_FLOAT, bits, 2));
      for (unsigned i = 0; i < 2; i++)
         position[i] = bits == 32 ? offset[i] : nir_f2f(t->b, offset[i], 32);
   }
   spv_load_scalars(t, input, at, position, dst);
   spv_set_shaped(t, w, input->type->shape, dst);
}

void
spv_translate_glsl450(spv_translator *t, const uint32_t *w)
{
   uint32_t op = w[4];
   spv_word(t, w, 5);
   spv_set_exactness(t, w[2]);
   /* These promise what becomes of a NaN. */
   t->b->exact |= op == GLSLstd450NMin || op == GLSLstd450NMax;

   if (op < GLSLstd450Count && scalar_rules[op].num_srcs)
      translate_scalar_rule(t, w, &scalar_rules[op]);
   else if (op >= GLSLstd450Length && op <= GLSLstd450Refract)
      translate_geometric(t, w);
   else if (op == GLSLstd450Determinant || op == GLSLstd450MatrixInverse)
      translate_matrix(t, w);
   else if (op == GLSLstd450Modf || op == GLSLstd450ModfStruct || op == GLSLstd450Frexp ||
            op == GLSLstd450FrexpStruct)
      translate_split(t, w);
   else if (op == GLSLstd450Ldexp)
      translate_ldexp(t, w);
   else if (op >= GLSLstd450PackSnorm4x8 && op <= GLSLstd450PackHalf2x16)
      translate_pack(t, w);
   else if (op >= GLSLstd450UnpackSnorm2x16 && op <= GLSLstd450UnpackUnorm4x8)
      translate_unpack(t, w);
   else if (op >= GLSLstd450FindILsb && op <= GLSLstd450FindUMsb)
      translate_find_bit(t, w);
   else if (op >= GLSLstd450InterpolateAtCentroid && op <= GLSLstd450InterpolateAtOffset)
      translate_interpolate(t, w);
   else if (op == GLSLstd450PackDouble2x32 || op == GLSLstd450UnpackDouble2x32)
      spv_refuse(t, "OpExtInst uses 64-bit floats, which are not supported");
   else
      spv_fail(t, "GLSL.std.450 has no instruction %u", op);
}
