/* Builds the ALU opcodes that a target lacks: chooses the way, and holds the formulas that stay
 * within one size.
 */
#include <math.h>

#include "compiler/nir/nir_expand.h"

static bool
lacks(const nir_builder *b, nir_op op, unsigned bit_size)
{
   return b->shader->options->lower_sizes[op] & bit_size;
}

static nir_value
clamp_imm(nir_builder *b, nir_value x, int64_t least, int64_t most)
{
   unsigned bits = nir_bit_size(b, x);
   nir_value raised = nir_imax(b, x, nir_imm_int(b, (uint64_t)least, bits));
   return nir_imin(b, raised, nir_imm_int(b, (uint64_t)most, bits));
}

static nir_value
low_half(nir_builder *b, nir_value x)
{
   if (nir_bit_size(b, x) == 64)
      return nir_u2u(b, nir_u2u(b, x, 32), 64);
   return nir_iand_imm(b, x, util_mask(nir_bit_size(b, x) / 2));
}

static nir_value
high_half(nir_builder *b, nir_value x)
{
   if (nir_bit_size(b, x) == 64)
      return nir_u2u(b, nir_unpack_high(b, x), 64);
   return nir_ushr_imm(b, x, nir_bit_size(b, x) / 2);
}

/* Long multiplication with digits of half the size. No sum overflows. */
static nir_value
umul_high(nir_builder *b, nir_value x, nir_value y)
{
   nir_value x0 = low_half(b, x);
   nir_value x1 = high_half(b, x);
   nir_value y0 = low_half(b, y);
   nir_value y1 = high_half(b, y);
   nir_value carry = high_half(b, nir_imul(b, x0, y0));
   nir_value first = nir_iadd(b, nir_imul(b, x1, y0), carry);
   nir_value first_low = low_half(b, first);
   nir_value second = nir_iadd(b, nir_imul(b, x0, y1), first_low);
   nir_value top = nir_imul(b, x1, y1);
   top = nir_iadd(b, top, high_half(b, first));
   return nir_iadd(b, top, high_half(b, second));
}

static nir_value
imul_high(nir_builder *b, nir_value x, nir_value y)
{
   nir_value product = nir_umul_high(b, x, y);
   product = nir_isub(b, product, nir_iand(b, nir_sign_mask(b, x), y));
   return nir_isub(b, product, nir_iand(b, nir_sign_mask(b, y), x));
}

static nir_value
iadd_sat(nir_builder *b, nir_value x, nir_value y)
{
   unsigned bits = nir_bit_size(b, x);
   nir_value sum = nir_iadd(b, x, y);
   nir_value should_fall = nir_ilt(b, y, nir_imm_int(b, 0, bits));
   nir_value wrapped = nir_ixor(b, nir_ilt(b, sum, x), should_fall);
   nir_value most = nir_imm_int(b, util_mask(bits - 1), bits);
   nir_value limit = nir_ixor(b, nir_sign_mask(b, y), most);
   return nir_select(b, wrapped, limit, sum);
}

/* The lower of each two neighbouring groups of `width` bits. */
static uint32_t
alternate_groups(unsigned width)
{
   return UINT32_MAX / ((1u << width) + 1);
}

static nir_value
bit_count(nir_builder *b, nir_value x)
{
   for (unsigned width = 1; width < 8; width *= 2) {
      nir_value upper = nir_iand_imm(b, nir_ushr_imm(b, x, width), alternate_groups(width));
      x = nir_iadd(b, nir_iand_imm(b, x, alternate_groups(width)), upper);
   }
   return nir_ushr_imm(b, nir_imul_imm(b, x, 0x01010101), 24);
}

static nir_value
bit_reverse(nir_builder *b, nir_value x)
{
   for (unsigned width = 1; width < 32; width *= 2) {
      nir_value down = nir_iand_imm(b, nir_ushr_imm(b, x, width), alternate_groups(width));
      nir_value up = nir_ishl_imm(b, nir_iand_imm(b, x, alternate_groups(width)), width);
      x = nir_ior(b, down, up);
   }
   return x;
}

static nir_value
ufind_msb(nir_builder *b, nir_value x)
{
   for (unsigned width = 1; width < 32; width *= 2)
      x = nir_ior(b, x, nir_ushr_imm(b, x, width));
   return nir_iadd_imm(b, nir_bit_count(b, x), UINT32_MAX);
}

static nir_value
ubfe(nir_builder *b, nir_value x, nir_value offset, nir_value width)
{
   nir_value bit = nir_ishl(b, nir_imm_int(b, 1, 32), width);
   nir_value mask = nir_iadd_imm(b, bit, UINT32_MAX);
   return nir_iand(b, nir_ushr(b, x, offset), mask);
}

static nir_value
ibfe(nir_builder *b, nir_value x, nir_value offset, nir_value width)
{
   nir_value zero = nir_imm_int(b, 0, 32);
   nir_value spare = nir_ineg(b, width);
   nir_value field = nir_ishr(b, nir_ishl(b, nir_ishr(b, x, offset), spare), spare);
   nir_value is_empty = nir_ieq(b, nir_iand_imm(b, width, 31), zero);
   return nir_select(b, is_empty, zero, field);
}

/* Many dot products may share one source's parts, so they are kept as small as they can be. */
static nir_value
dot_factor(nir_builder *b, nir_value word, unsigned shift, unsigned width, nir_op field)
{
   if (!b->shader->options->prefers_halves) {
      nir_value offset = nir_imm_int(b, shift, 32);
      return nir_alu(b, field, 32, word, offset, nir_imm_int(b, width, 32));
   }

   bool is_signed = field == NIR_OP_IBFE;
   nir_value half = shift < 16 ? nir_u2u(b, word, 16) : nir_unpack_high(b, word);
   half = nir_ishl_imm(b, half, 16 - width - shift % 16);
   half = is_signed ? nir_ishr_imm(b, half, 16 - width) : nir_ushr_imm(b, half, 16 - width);
   return is_signed ? nir_i2i(b, half, 32) : nir_u2u(b, half, 32);
}

static nir_value
dot_product(nir_builder *b, const nir_value src[3], unsigned width, nir_op x_field, nir_op y_field)
{
   nir_value sum = src[2];
   for (unsigned shift = 0; shift < 32; shift += width) {
      nir_value x = dot_factor(b, src[0], shift, width, x_field);
      nir_value y = dot_factor(b, src[1], shift, width, y_field);
      sum = nir_iadd(b, nir_imul(b, x, y), sum);
   }
   return sum;
}

/* A signed product counts the top bit of each byte as -128, so those are subtracted. */
static nir_value
mixed_dot_product(nir_builder *b, const nir_value src[3])
{
   if (lacks(b, NIR_OP_SDOT_4X8, 32))
      return dot_product(b, src, 8, NIR_OP_IBFE, NIR_OP_UBFE);
   nir_value zero = nir_imm_int(b, 0, 32);
   nir_value low = nir_sdot_4x8(b, src[0], nir_iand_imm(b, src[1], 0x7f7f7f7f), src[2]);
   nir_value top = nir_sdot_4x8(b, src[0], nir_iand_imm(b, src[1], 0x80808080), zero);
   return nir_isub(b, low, top);
}

static nir_value
expand_integer(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3])
{
   nir_value x = src[0], y = src[1], z = src[2];
   switch (op) {
   case NIR_OP_IMIN: return nir_select(b, nir_ilt(b, x, y), x, y);
   case NIR_OP_IMAX: return nir_select(b, nir_ilt(b, x, y), y, x);
   case NIR_OP_UMIN: return nir_select(b, nir_ult(b, x, y), x, y);
   case NIR_OP_UMAX: return nir_select(b, nir_ult(b, x, y), y, x);
   case NIR_OP_IABS: return nir_imax(b, x, nir_ineg(b, x));
   case NIR_OP_ISIGN: return clamp_imm(b, x, -1, 1);
   case NIR_OP_UADD_SAT: return nir_iadd(b, nir_umin(b, x, nir_inot(b, y)), y);
   case NIR_OP_USUB_SAT: return nir_isub(b, nir_umax(b, x, y), y);
   case NIR_OP_IADD_SAT: return iadd_sat(b, x, y);
   case NIR_OP_UMUL_HIGH: return umul_high(b, x, y);
   case NIR_OP_IMUL_HIGH: return imul_high(b, x, y);
   case NIR_OP_BIT_COUNT: return bit_count(b, x);
   case NIR_OP_BIT_REVERSE: return bit_reverse(b, x);
   case NIR_OP_FIND_LSB: return nir_ufind_msb(b, nir_iand(b, x, nir_ineg(b, x)));
   case NIR_OP_UFIND_MSB: return ufind_msb(b, x);
   case NIR_OP_IFIND_MSB: return nir_ufind_msb(b, nir_ixor(b, x, nir_sign_mask(b, x)));
   case NIR_OP_UBFE: return ubfe(b, x, y, z);
   case NIR_OP_IBFE: return ibfe(b, x, y, z);
   case NIR_OP_BIT_SELECT: return nir_ixor(b, nir_iand(b, nir_ixor(b, y, z), x), z);
   case NIR_OP_UDOT_4X8: return dot_product(b, src, 8, NIR_OP_UBFE, NIR_OP_UBFE);
   case NIR_OP_SDOT_4X8: return dot_product(b, src, 8, NIR_OP_IBFE, NIR_OP_IBFE);
   case NIR_OP_UDOT_2X16: return dot_product(b, src, 16, NIR_OP_UBFE, NIR_OP_UBFE);
   case NIR_OP_SDOT_2X16: return dot_product(b, src, 16, NIR_OP_IBFE, NIR_OP_IBFE);
   case NIR_OP_SUDOT_4X8: return mixed_dot_product(b, src);
   default: return NIR_NONE;
   }
}

static nir_value
expand_boolean(nir_builder *b, nir_op op, const nir_value src[3])
{
   switch (op) {
   case NIR_OP_INE: return nir_ixor(b, src[0], src[1]);
   case NIR_OP_IEQ: return nir_inot(b, nir_ixor(b, src[0], src[1]));
   case NIR_OP_SELECT: {
      nir_value taken = nir_iand(b, src[0], src[1]);
      return nir_ior(b, taken, nir_iand(b, nir_inot(b, src[0]), src[2]));
   }
   default: return NIR_NONE;
   }
}

/* Adding zero turns -0 into +0; after that the bits, as an integer, have the float's sign. */
static nir_value
fsign(nir_builder *b, nir_value x)
{
   return nir_i2f(b, nir_isign(b, nir_fadd_imm(b, x, 0.0)), nir_bit_size(b, x));
}

static nir_value
ffract(nir_builder *b, nir_value x)
{
   nir_value rest = nir_fsub(b, x, nir_ffloor(b, x));
   nir_value one = nir_imm_float(b, 1.0, nir_bit_size(b, x));
   nir_value below_one = nir_iadd_imm(b, one, UINT64_MAX);
   return nir_select(b, nir_fge(b, rest, one), below_one, rest);
}

/* Three factors reach any result. The largest step comes last, so that only it can round. */
static nir_value
fldexp(nir_builder *b, nir_value x, nir_value exponent)
{
   nir_value steps[3];
   for (unsigned i = 0; i < ARRAY_SIZE(steps); i++) {
      steps[i] = clamp_imm(b, exponent, -126, 127);
      exponent = nir_isub(b, exponent, steps[i]);
   }
   for (unsigned i = ARRAY_SIZE(steps); i-- > 0;)
      x = nir_fmul(b, x, nir_ishl_imm(b, nir_iadd_imm(b, steps[i], 127), 23));
   return x;
}

static nir_value
ffrexp(nir_builder *b, nir_op op, nir_value x)
{
   nir_value is_tiny = nir_ult_imm(b, nir_iand_imm(b, x, 0x7fffffff), 0x00800000);
   nir_value normal = nir_select(b, is_tiny, nir_fmul_imm(b, x, 0x1p32), x);
   nir_value field = nir_iand_imm(b, nir_ushr_imm(b, normal, 23), 0xff);
   nir_value is_ordinary = nir_ult_imm(b, nir_iadd_imm(b, field, UINT32_MAX), 0xfe);
   if (op == NIR_OP_FFREXP_SIGNIFICAND) {
      nir_value significand = nir_ior_imm(b, nir_iand_imm(b, normal, 0x807fffff), 0x3f000000);
      return nir_select(b, is_ordinary, significand, normal);
   }

   nir_value scaling = nir_ishl_imm(b, nir_b2i(b, is_tiny, 32), 5);
   nir_value exponent = nir_isub(b, nir_iadd_imm(b, field, (uint64_t)-126), scaling);
   return nir_select(b, is_ordinary, exponent, nir_imm_int(b, 0, 32));
}

/* Where rounding to even went away from zero, the half before it is the answer. */
static nir_value
f2f_rtz(nir_builder *b, nir_value x, unsigned bit_size)
{
   nir_value nearest = nir_resize(b, NIR_OP_F2F, x, bit_size);
   if (bit_size >= nir_bit_size(b, x))
      return nearest;
   nir_value size = nir_fabs(b, nir_f2f(b, nearest, 32));
   nir_value grew = nir_flt(b, nir_fabs(b, x), size);
   return nir_isub(b, nearest, nir_b2i(b, grew, bit_size));
}

static nir_value
expand_float(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3])
{
   nir_value x = src[0];
   switch (op) {
   case NIR_OP_FSIGN: return fsign(b, x);
   case NIR_OP_FFRACT: return ffract(b, x);
   case NIR_OP_FCEIL: return nir_fneg(b, nir_ffloor(b, nir_fneg(b, x)));
   case NIR_OP_FSAT:
      x = nir_fmax(b, x, nir_imm_float(b, 0.0, bit_size));
      return nir_fmin(b, x, nir_imm_float(b, 1.0, bit_size));
   case NIR_OP_FLDEXP: return fldexp(b, x, src[1]);
   case NIR_OP_FFREXP_SIGNIFICAND:
   case NIR_OP_FFREXP_EXPONENT: return ffrexp(b, op, x);
   case NIR_OP_F2F_RTZ: return f2f_rtz(b, x, bit_size);
   default: return NIR_NONE;
   }
}

/* Whether a narrow operation is better built at its own size than by widening. */
static bool
keeps_narrow_size(const nir_builder *b, nir_op op, unsigned size)
{
   switch (op) {
   case NIR_OP_FFRACT: return true; /* widened, it could round up to one */
   case NIR_OP_FSIGN:
   case NIR_OP_IABS:
   case NIR_OP_ISIGN:
   case NIR_OP_UADD_SAT:
   case NIR_OP_USUB_SAT: return !lacks(b, NIR_OP_IMAX, size);
   case NIR_OP_BIT_SELECT: return !lacks(b, NIR_OP_IXOR, size);
   default: return false;
   }
}

static nir_value
expand(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3])
{
   unsigned size = nir_bit_size(b, src[0]);
   if (nir_op_infos[op].size == NIR_SIZE_GIVEN || op == NIR_OP_SELECT)
      size = MAX2(size, bit_size);

   /* Not marked exact, so that the factor can merge with one that the shader has. */
   if ((op == NIR_OP_FSIN || op == NIR_OP_FCOS) && !lacks(b, NIR_OP_FSIN_TURNS, size)) {
      nir_value turns = nir_fmul_imm(b, src[0], 0.5 / M_PI);
      return op == NIR_OP_FSIN ? nir_fsin_turns(b, turns) : nir_fcos_turns(b, turns);
   }

   nir_value result = nir_expand_division(b, op, src[0], src[1]);
   if (nir_is_none(result) && size == 64)
      result = nir_expand_int64(b, op, bit_size, src);
   if (!nir_is_none(result))
      return result;
   if (size == 1)
      return expand_boolean(b, op, src);
   if (size < 32 && !keeps_narrow_size(b, op, size))
      return nir_expand_by_widening(b, op, bit_size, src);
   if (!nir_op_has(op, NIR_PROP_FLOAT))
      return expand_integer(b, op, bit_size, src);

   bool was_exact = b->exact;
   b->exact = true;
   result = expand_float(b, op, bit_size, src);
   b->exact = was_exact;
   return result;
}

nir_value
nir_expand_alu(nir_builder *b, nir_op op, unsigned bit_size, const nir_value src[3])
{
   /* The caller's array may be an instruction's, which emitting can move. */
   const nir_value copy[3] = {src[0], src[1], src[2]};
   nir_value result = expand(b, op, bit_size, copy);
   if (nir_is_none(result)) {
      util_job_fail(b->shader->job, UTIL_ERROR_INTERNAL,
                    "the target lacks %s from %u to %u bits, and nothing can replace it",
                    nir_op_infos[op].name, nir_bit_size(b, copy[0]), bit_size);
   }
   return result;
}
