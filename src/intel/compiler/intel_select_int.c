/* Arithmetic on 32-bit integers, and logic on booleans too. NIR has widened or split the rest. */
#include "intel/compiler/intel_select_ops.h"

#define ADDEND (INTEL_ACCEPTS_MODIFIERS | INTEL_ACCEPTS_EXTENSION)

/* The truth tables of bfn's three sources. */
#define BFN_FIRST 0xaa
#define BFN_SECOND 0xcc
#define BFN_THIRD 0xf0

static intel_arg
get_signed(intel_selector *s, nir_value value, unsigned accepts)
{
   return intel_get_source(s, value, INTEL_TYPE_D, accepts);
}

static intel_arg
get_unsigned(intel_selector *s, nir_value value)
{
   return intel_get_source(s, value, INTEL_TYPE_UD, INTEL_ACCEPTS_ZERO_EXTENSION);
}

/* Work that is done once for the thread must not be merged into work for each lane. */
static const nir_instr *
match_inner(const intel_selector *s, const nir_instr *outer, unsigned index, nir_op op)
{
   const nir_instr *inner = intel_match_only_use(s, outer->src[index], op);
   return inner && !((inner->flags ^ outer->flags) & NIR_FLAG_DIVERGENT) ? inner : NULL;
}

/* The multiplier takes 32 by 16 bits. Returns whether the value can be the short one. */
static bool
get_short_factor(intel_selector *s, nir_value value, intel_arg *factor)
{
   uint32_t bits;
   if (intel_get_constant(s, value, &bits)) {
      *factor =
         intel_constant(bits & 0xffff, bits + 0x8000 <= 0xffff ? INTEL_TYPE_W : INTEL_TYPE_UW);
      return bits + 0x8000 <= 0x17fff;
   }

   const nir_instr *instr = intel_nir(s, value);
   bool is_signed = instr->op == NIR_OP_I2I && intel_nir(s, instr->src[0])->bit_size <= 16;
   if (!is_signed && nir_upper_bound(s->nir, value) > 0xffff)
      return false;

   *factor = get_signed(s, value, INTEL_ACCEPTS_EXTENSION);
   if (intel_type_size(factor->reg.type) != 2)
      *factor = intel_get(s, value, is_signed ? INTEL_TYPE_W : INTEL_TYPE_UW);
   return true;
}

static bool
get_short_product(intel_selector *s, const nir_instr *product, intel_arg *x, intel_arg *factor)
{
   for (unsigned i = 2; i--;) {
      if (get_short_factor(s, product->src[i], factor)) {
         *x = intel_get(s, product->src[!i], INTEL_TYPE_D);
         return true;
      }
   }
   return false;
}

static intel_arg
word_of(intel_arg x, unsigned index)
{
   if (intel_is_constant(x))
      return intel_constant(x.reg.value >> 16 * index & 0xffff, INTEL_TYPE_UW);
   return intel_element(x, INTEL_TYPE_UW, index);
}

/* `low` has the product of x and y's low word. This adds that of x and the high word. */
static intel_arg
add_high_product(intel_program *p, intel_arg low, intel_arg x, intel_arg y)
{
   intel_arg high = intel_alu2(p, INTEL_OP_MUL, INTEL_TYPE_D, x, word_of(y, 1));
   mir_operand sum = intel_emit_update(p, &(intel_instr){.op = INTEL_OP_ADD}, word_of(low, 1),
                                       (intel_arg[]){word_of(low, 1), word_of(high, 0)}, 2);
   return intel_unit(sum, 0, INTEL_TYPE_D);
}

static intel_arg
select_multiply(intel_selector *s, const nir_instr *instr)
{
   intel_program *p = s->program;
   intel_arg x, y;
   if (get_short_product(s, instr, &x, &y))
      return intel_alu2(p, INTEL_OP_MUL, INTEL_TYPE_D, x, y);

   x = intel_get(s, instr->src[0], INTEL_TYPE_D);
   y = intel_get(s, instr->src[1], INTEL_TYPE_D);
   return add_high_product(p, intel_alu2(p, INTEL_OP_MUL, INTEL_TYPE_D, x, word_of(y, 0)), x, y);
}

static bool
fuse_product(intel_selector *s, const nir_instr *sum, unsigned index, intel_arg *result)
{
   intel_program *p = s->program;
   intel_arg x, factor, whole = {0};
   uint32_t count;
   const nir_instr *shift = match_inner(s, sum, index, NIR_OP_ISHL);
   const nir_instr *product = match_inner(s, sum, index, NIR_OP_IMUL);
   if (shift && intel_get_constant(s, shift->src[1], &count) && count < 15) {
      x = intel_get(s, shift->src[0], INTEL_TYPE_D);
      factor = intel_constant(1u << count, INTEL_TYPE_W);
   } else if (!product) {
      return false;
   } else if (!get_short_product(s, product, &x, &factor)) {
      x = intel_get(s, product->src[0], INTEL_TYPE_D);
      whole = intel_get(s, product->src[1], INTEL_TYPE_D);
      factor = word_of(whole, 0);
   }
   intel_arg addend = intel_get(s, sum->src[!index], INTEL_TYPE_D);
   *result = intel_alu3(p, INTEL_OP_MAD, INTEL_TYPE_D, addend, x, factor);
   if (!intel_is_null(whole.reg))
      *result = add_high_product(p, *result, x, whole);
   return true;
}

/* A sum that has itself become a `mad` or an `add3` is better left so. */
static bool
fuse_sum(intel_selector *s, const nir_instr *sum, unsigned index, intel_arg *result)
{
   const nir_instr *inner = match_inner(s, sum, index, NIR_OP_IADD);
   if (!inner || s->program->gen != INTEL_DG2)
      return false;
   const mir_instr *def =
      mir_look_through(s->program->mir, s->values[sum->src[index].id].words[0].temp, 0);
   if (!def || def->op != INTEL_OP_ADD)
      return false;

   intel_arg x = get_signed(s, inner->src[0], INTEL_ACCEPTS_MODIFIERS);
   intel_arg y = get_signed(s, inner->src[1], INTEL_ACCEPTS_MODIFIERS);
   intel_arg z = get_signed(s, sum->src[!index], INTEL_ACCEPTS_MODIFIERS);
   *result = intel_alu3(s->program, INTEL_OP_ADD3, INTEL_TYPE_D, y, x, z);
   return true;
}

static intel_arg
add_dot(intel_selector *s, const nir_instr *dot, nir_value addend)
{
   intel_type type = dot->op == NIR_OP_UDOT_4X8 ? INTEL_TYPE_UD : INTEL_TYPE_D;
   intel_arg x = intel_get(s, dot->src[0], type);
   intel_arg y = intel_get(s, dot->src[1], dot->op == NIR_OP_SDOT_4X8 ? type : INTEL_TYPE_UD);
   return intel_alu3(s->program, INTEL_OP_DP4A, type, intel_get(s, addend, type), x, y);
}

static bool
fuse_dot(intel_selector *s, const nir_instr *sum, unsigned index, intel_arg *result)
{
   nir_op op = intel_nir(s, sum->src[index])->op;
   const nir_instr *dot = match_inner(s, sum, index, op);
   uint32_t start;
   if (!dot || (op != NIR_OP_UDOT_4X8 && op != NIR_OP_SDOT_4X8 && op != NIR_OP_SUDOT_4X8) ||
       !intel_get_constant(s, dot->src[2], &start) || start)
      return false;
   *result = add_dot(s, dot, sum->src[!index]);
   return true;
}

static intel_arg
select_add(intel_selector *s, const nir_instr *instr)
{
   intel_arg result;
   unsigned later = instr->src[1].id > instr->src[0].id;
   if (fuse_dot(s, instr, later, &result) || fuse_dot(s, instr, !later, &result) ||
       fuse_product(s, instr, later, &result) || fuse_product(s, instr, !later, &result) ||
       fuse_sum(s, instr, later, &result) || fuse_sum(s, instr, !later, &result))
      return result;

   intel_arg x = get_signed(s, instr->src[0], ADDEND);
   return intel_alu2(s->program, INTEL_OP_ADD, INTEL_TYPE_D, x,
                     get_signed(s, instr->src[1], ADDEND));
}

static intel_arg
select_subtract(intel_selector *s, const nir_instr *instr)
{
   intel_arg x = get_signed(s, instr->src[0], ADDEND);
   intel_arg y = intel_negate(get_signed(s, instr->src[1], INTEL_ACCEPTS_MODIFIERS));
   if (intel_is_constant(x) && !x.reg.value)
      return y;
   return intel_alu2(s->program, INTEL_OP_ADD, INTEL_TYPE_D, x, y);
}

/* A whole byte or word of a register is only a region. */
static bool
extract(intel_selector *s, nir_value value, uint32_t offset, uint32_t width, bool is_signed,
        intel_arg *result)
{
   if ((width != 8 && width != 16) || offset % width || offset >= 32)
      return false;

   intel_arg x = get_signed(s, value, INTEL_ACCEPTS_EXTENSION);
   if (intel_is_constant(x) || offset + width > 8 * intel_type_size(x.reg.type))
      return false;
   intel_type type = is_signed ? intel_signed_type(width) : intel_unsigned_type(width);
   *result = intel_element(x, type, offset / width);
   return true;
}

static bool
extract_by_mask(intel_selector *s, const nir_instr *instr, intel_arg *result)
{
   uint32_t mask, offset;
   if (!intel_get_constant(s, instr->src[1], &mask) || (mask != 0xff && mask != 0xffff))
      return false;

   unsigned width = mask == 0xff ? 8 : 16;
   const nir_instr *shift = intel_nir(s, instr->src[0]);
   return (shift->op == NIR_OP_USHR && intel_get_constant(s, shift->src[1], &offset) &&
           extract(s, shift->src[0], offset, width, false, result)) ||
          extract(s, instr->src[0], 0, width, false, result);
}

/* On logic instructions, the negation of a source inverts its bits. */
static intel_arg
get_logic_source(intel_selector *s, nir_value value)
{
   const nir_instr *instr = intel_nir(s, value);
   if (instr->op != NIR_OP_INOT)
      return get_unsigned(s, value);

   intel_arg x = intel_in_register(s->program, intel_get(s, instr->src[0], INTEL_TYPE_UD));
   x.reg.negate = true;
   return x;
}

static uint8_t
combine_tables(nir_op op, uint8_t x, uint8_t y)
{
   return op == NIR_OP_IAND ? x & y : op == NIR_OP_IOR ? x | y : x ^ y;
}

static intel_arg
boolean_function(intel_selector *s, uint8_t table, nir_value x, nir_value y, nir_value z)
{
   intel_arg srcs[3];
   srcs[0] = intel_get(s, x, INTEL_TYPE_UD);
   srcs[1] = intel_get(s, y, INTEL_TYPE_UD);
   srcs[2] = intel_get(s, z, INTEL_TYPE_UD);
   return intel_alu(s->program, (intel_instr){.op = INTEL_OP_BFN, .function = table}, INTEL_TYPE_UD,
                    srcs, 3);
}

static bool
fuse_logic(intel_selector *s, const nir_instr *instr, unsigned index, intel_arg *result)
{
   nir_op op = intel_nir(s, instr->src[index])->op;
   const nir_instr *inner = match_inner(s, instr, index, op);
   if (!inner || (op != NIR_OP_IAND && op != NIR_OP_IOR && op != NIR_OP_IXOR))
      return false;
   const mir_instr *def =
      mir_look_through(s->program->mir, s->values[instr->src[index].id].words[0].temp, 0);
   if (!def || def->position != instr->src[index].id || def->op == INTEL_OP_BFN)
      return false;

   uint8_t table = combine_tables(instr->op, combine_tables(op, BFN_FIRST, BFN_SECOND), BFN_THIRD);
   *result = boolean_function(s, table, inner->src[0], inner->src[1], instr->src[!index]);
   return true;
}

static intel_arg
select_logic(intel_selector *s, const nir_instr *instr, intel_op op)
{
   intel_arg result;
   if (op == INTEL_OP_AND && extract_by_mask(s, instr, &result))
      return result;
   if (s->program->gen == INTEL_DG2 &&
       (fuse_logic(s, instr, 0, &result) || fuse_logic(s, instr, 1, &result)))
      return result;

   intel_arg x = get_logic_source(s, instr->src[0]);
   return intel_alu2(s->program, op, INTEL_TYPE_UD, x, get_logic_source(s, instr->src[1]));
}

static intel_arg
select_shift(intel_selector *s, const nir_instr *instr, intel_op op)
{
   intel_arg x;
   uint32_t count;
   if (op != INTEL_OP_SHL && intel_get_constant(s, instr->src[1], &count) &&
       extract(s, instr->src[0], count, 32 - count, op == INTEL_OP_ASR, &x))
      return x;

   intel_type type = op == INTEL_OP_ASR ? INTEL_TYPE_D : INTEL_TYPE_UD;
   x = op == INTEL_OP_ASR ? intel_get(s, instr->src[0], type) : get_unsigned(s, instr->src[0]);
   return intel_alu2(s->program, op, type, x, intel_get(s, instr->src[1], INTEL_TYPE_UD));
}

static intel_arg
select_field(intel_selector *s, const nir_instr *instr, intel_type type)
{
   intel_arg result;
   uint32_t offset, width;
   if (intel_get_constant(s, instr->src[1], &offset) &&
       intel_get_constant(s, instr->src[2], &width) &&
       extract(s, instr->src[0], offset, width, type == INTEL_TYPE_D, &result))
      return result;

   intel_arg srcs[3];
   for (unsigned i = 0; i < 3; i++)
      srcs[i] = intel_get(s, instr->src[2 - i], type);
   return intel_alu(s->program, (intel_instr){.op = INTEL_OP_BFE}, type, srcs, 3);
}

static intel_arg
plain(intel_selector *s, const nir_instr *instr, intel_instr how, intel_type type)
{
   intel_arg srcs[2];
   for (unsigned i = 0; i < instr->num_srcs; i++)
      srcs[i] = intel_get(s, instr->src[i], type);
   return intel_alu(s->program, how, type, srcs, instr->num_srcs);
}

static intel_arg
select_msb(intel_selector *s, const nir_instr *instr)
{
   intel_arg zeros = plain(s, instr, (intel_instr){.op = INTEL_OP_LZD}, INTEL_TYPE_UD);
   return intel_alu2(s->program, INTEL_OP_ADD, INTEL_TYPE_D,
                     intel_negate(intel_retype(zeros, INTEL_TYPE_D)),
                     intel_constant(31, INTEL_TYPE_D));
}

static intel_arg
select_abs(intel_selector *s, const nir_instr *instr)
{
   intel_arg x = intel_in_register(s->program, intel_get(s, instr->src[0], INTEL_TYPE_D));
   x.reg.abs = true;
   return intel_alu1(s->program, INTEL_OP_MOV, INTEL_TYPE_D, x);
}

static intel_arg
bool_to_float(intel_selector *s, const nir_instr *instr)
{
   return intel_alu2(s->program, INTEL_OP_AND, INTEL_TYPE_UD, get_logic_source(s, instr->src[0]),
                     intel_ud(instr->bit_size == 16 ? 0x3c00 : 0x3f800000));
}

static intel_arg
compute(intel_selector *s, const nir_instr *instr)
{
   const intel_type d = INTEL_TYPE_D, ud = INTEL_TYPE_UD;
   const intel_instr least = {.op = INTEL_OP_SEL, .condition = INTEL_COND_LT};
   const intel_instr greatest = {.op = INTEL_OP_SEL, .condition = INTEL_COND_GE};
   const intel_instr clamped_sum = {.op = INTEL_OP_ADD, .saturate = true};
   const intel_instr quotient = {.op = INTEL_OP_MATH, .function = INTEL_MATH_QUOTIENT};
   const intel_instr remainder = {.op = INTEL_OP_MATH, .function = INTEL_MATH_REMAINDER};

   switch (instr->op) {
   case NIR_OP_IADD: return select_add(s, instr);
   case NIR_OP_ISUB: return select_subtract(s, instr);
   case NIR_OP_IMUL: return select_multiply(s, instr);
   case NIR_OP_IMUL_HIGH: return plain(s, instr, (intel_instr){.op = INTEL_PSEUDO_MUL_HIGH}, d);
   case NIR_OP_UMUL_HIGH: return plain(s, instr, (intel_instr){.op = INTEL_PSEUDO_MUL_HIGH}, ud);
   case NIR_OP_UDIV: return plain(s, instr, quotient, ud);
   case NIR_OP_IDIV: return plain(s, instr, quotient, d);
   case NIR_OP_UMOD: return plain(s, instr, remainder, ud);
   case NIR_OP_IREM: return plain(s, instr, remainder, d);
   case NIR_OP_IAND: return select_logic(s, instr, INTEL_OP_AND);
   case NIR_OP_IOR: return select_logic(s, instr, INTEL_OP_OR);
   case NIR_OP_IXOR: return select_logic(s, instr, INTEL_OP_XOR);
   case NIR_OP_INOT: return plain(s, instr, (intel_instr){.op = INTEL_OP_NOT}, ud);
   case NIR_OP_ISHL: return select_shift(s, instr, INTEL_OP_SHL);
   case NIR_OP_USHR: return select_shift(s, instr, INTEL_OP_SHR);
   case NIR_OP_ISHR: return select_shift(s, instr, INTEL_OP_ASR);
   case NIR_OP_IMIN: return plain(s, instr, least, d);
   case NIR_OP_UMIN: return plain(s, instr, least, ud);
   case NIR_OP_IMAX: return plain(s, instr, greatest, d);
   case NIR_OP_UMAX: return plain(s, instr, greatest, ud);
   case NIR_OP_IADD_SAT: return plain(s, instr, clamped_sum, d);
   case NIR_OP_UADD_SAT: return plain(s, instr, clamped_sum, ud);
   case NIR_OP_IABS: return select_abs(s, instr);
   case NIR_OP_BIT_REVERSE: return plain(s, instr, (intel_instr){.op = INTEL_OP_BFREV}, ud);
   case NIR_OP_BIT_COUNT: return plain(s, instr, (intel_instr){.op = INTEL_OP_CBIT}, ud);
   case NIR_OP_FIND_LSB: return plain(s, instr, (intel_instr){.op = INTEL_OP_FBL}, ud);
   case NIR_OP_UFIND_MSB: return select_msb(s, instr);
   case NIR_OP_UBFE: return select_field(s, instr, ud);
   case NIR_OP_IBFE: return select_field(s, instr, d);
   case NIR_OP_BIT_SELECT:
      return boolean_function(s, (BFN_FIRST & BFN_SECOND) | (~BFN_FIRST & BFN_THIRD), instr->src[0],
                              instr->src[1], instr->src[2]);
   case NIR_OP_UDOT_4X8:
   case NIR_OP_SDOT_4X8:
   case NIR_OP_SUDOT_4X8: return add_dot(s, instr, instr->src[2]);
   case NIR_OP_B2I: return intel_negate(intel_get(s, instr->src[0], d));
   case NIR_OP_B2F: return bool_to_float(s, instr);
   default: intel_fail_unsupported(s, instr);
   }
}

void
intel_select_int(intel_selector *s, const nir_instr *instr)
{
   intel_define(s, s->current, compute(s, instr));
}
