/* Logic, shifts, bit fields and changes of size.
 *
 * The shifter takes its count modulo 128, and a count beyond the size shifts everything out.
 */
#include "asahi/compiler/agx_select_ops.h"

#define AND (AGX_TRUTH_A & AGX_TRUTH_B)

static mir_operand
shift_count(agx_selector *s, nir_value count, unsigned bits)
{
   if (agx_is_const(s, count))
      return agx_small((unsigned)agx_const(s, count) & (bits - 1));
   mir_operand source = agx_narrow_source(s, count);
   if (nir_upper_bound(s->nir, count) < bits)
      return source;
   return agx_emit_bitop(s, agx_temp(s, 1), AND, source, agx_small(bits - 1));
}

static mir_operand
shift_left(agx_selector *s, mir_operand dst, mir_operand x, mir_operand count)
{
   return AGX_ALU(s, AGX_OP_BFI, 0, 0, dst, agx_small(0), x, count);
}

/* A width of 0 keeps all bits. */
static mir_operand
shift_right(agx_selector *s, mir_operand dst, mir_operand x, mir_operand count, unsigned width)
{
   return AGX_ALU(s, AGX_OP_BFEIL, 0, width, dst, agx_small(0), x, count);
}

static mir_operand
subtract(agx_selector *s, mir_operand x, mir_operand y)
{
   if (x.kind == MIR_OPERAND_CONST && y.kind == MIR_OPERAND_CONST)
      return agx_small((x.value - y.value) % 128);
   return AGX_ALU(s, AGX_OP_ISUB, 0, 0, agx_temp(s, 1), x, y);
}

/* The number of bits if they are the lowest ones, else 0. */
static unsigned
mask_width(uint64_t mask)
{
   return mask < UINT32_MAX && util_is_power_of_two(mask + 1) ? util_log2(mask + 1) : 0;
}

/* The instruction, if it is an `iand` with a constant. */
static const nir_instr *
match_mask(const agx_selector *s, nir_value value)
{
   const nir_instr *instr = agx_match(s, value, NIR_OP_IAND);
   return instr && agx_is_const(s, instr->src[1]) ? instr : NULL;
}

/* Puts the value that `shift` shifts over the bits of `under`. */
static void
emit_insert(agx_selector *s, mir_operand under, const nir_instr *shift)
{
   const nir_instr *mask = match_mask(s, shift->src[0]);
   unsigned width = mask ? mask_width(agx_const(s, mask->src[1])) : 0;
   mir_operand x = agx_narrow_source(s, width ? mask->src[0] : shift->src[0]);
   mir_operand count = shift_count(s, shift->src[1], shift->bit_size);
   AGX_ALU(s, AGX_OP_BFI, 0, width, agx_result(s), under, x, count);
}

/* A byte offset that becomes an index: up by a constant, and down by no more. */
static bool
fuse_shifts(agx_selector *s, const nir_instr *instr)
{
   const nir_instr *first = agx_match(s, instr->src[0], NIR_OP_ISHL);
   if (!first || !agx_is_const(s, first->src[1]) || !agx_is_const(s, instr->src[1]))
      return false;
   unsigned up = shift_count(s, first->src[1], instr->bit_size).value;
   unsigned down = shift_count(s, instr->src[1], instr->bit_size).value;
   if (!up || down > up)
      return false;
   mir_operand x = agx_narrow_source(s, first->src[0]);
   AGX_ALU(s, AGX_OP_BFI, 0, instr->bit_size - up, agx_result(s), agx_small(0), x,
           agx_small(up - down));
   return true;
}

static void
select_unsigned_shift(agx_selector *s, const nir_instr *instr)
{
   if (fuse_shifts(s, instr))
      return;
   mir_operand count = shift_count(s, instr->src[1], instr->bit_size);
   const nir_instr *mask = agx_is_const(s, instr->src[1]) ? match_mask(s, instr->src[0]) : NULL;
   unsigned width = mask ? mask_width(agx_const(s, mask->src[1]) >> count.value) : 0;
   mir_operand x = agx_narrow_source(s, width ? mask->src[0] : instr->src[0]);
   shift_right(s, agx_result(s), x, count, width);
}

static void
select_long_shift(agx_selector *s, const nir_instr *instr)
{
   mir_operand whole = agx_value(s, instr->src[0]);
   mir_operand low = agx_to_source(s, agx_part(s, whole, 0, 2));
   mir_operand high = agx_to_source(s, agx_part(s, whole, 2, 2));
   mir_operand count = shift_count(s, instr->src[1], 64), word = agx_small(32);
   bool is_constant = count.kind == MIR_OPERAND_CONST;
   bool is_short = is_constant && count.value < 32, is_long = is_constant && !is_short;

   mir_operand out[2], within = mir_undef(2), across = mir_undef(2);
   unsigned mixed = instr->op == NIR_OP_ISHL; /* the word that takes bits of both */
   mir_operand beyond = is_short ? count : subtract(s, count, word);
   if (!is_long) {
      mir_operand down = mixed ? subtract(s, word, count) : count;
      within = AGX_ALU(s, AGX_OP_EXTR, 0, 0, agx_temp(s, 2), low, high, down);
   }

   if (instr->op == NIR_OP_ISHL) {
      out[0] = is_long ? mir_const(0, 2) : shift_left(s, agx_temp(s, 2), low, count);
      across = shift_left(s, agx_temp(s, 2), low, beyond);
   } else if (instr->op == NIR_OP_USHR) {
      out[1] = is_long ? mir_const(0, 2) : shift_right(s, agx_temp(s, 2), high, count, 0);
      across = shift_right(s, agx_temp(s, 2), high, beyond, 0);
   } else {
      out[1] = AGX_ALU(s, AGX_OP_ASR, 0, 0, agx_temp(s, 2), high, count);
      across = AGX_ALU(s, AGX_OP_ASR, 0, 0, agx_temp(s, 2), high, beyond);
   }

   out[mixed] = is_short ? within : across;
   if (!is_constant) {
      out[mixed] = agx_temp(s, 2);
      agx_condition c = {.a = count, .b = word, .cond = AGX_COND_ULT};
      agx_emit_pick(s, out[mixed], c, within, across);
   }
   s->values[s->current.id] = agx_collect(s, out, 2);
}

static void
select_shift(agx_selector *s, const nir_instr *instr)
{
   if (instr->bit_size == 64) {
      select_long_shift(s, instr);
   } else if (instr->op == NIR_OP_ISHL) {
      emit_insert(s, agx_small(0), instr);
   } else if (instr->op == NIR_OP_USHR) {
      select_unsigned_shift(s, instr);
   } else {
      mir_operand x = agx_source(s, instr->src[0]);
      mir_operand count = shift_count(s, instr->src[1], instr->bit_size);
      AGX_ALU(s, AGX_OP_ASR, 0, 0, agx_result(s), x, count);
   }
}

static void
select_unsigned_field(agx_selector *s, const nir_instr *instr)
{
   mir_operand x = agx_narrow_source(s, instr->src[0]);
   mir_operand offset = shift_count(s, instr->src[1], 32);
   mir_operand width = shift_count(s, instr->src[2], 32);
   if (width.kind == MIR_OPERAND_CONST && width.value) {
      shift_right(s, agx_result(s), x, offset, width.value);
      return;
   }
   x = shift_right(s, agx_temp(s, 2), x, offset, 0);
   AGX_ALU(s, AGX_OP_BFI, 0, 0, agx_result(s), x, agx_small(0), width);
}

/* The field goes to the top of a register, unless it is there already, and comes down signed. */
static void
select_signed_field(agx_selector *s, const nir_instr *instr)
{
   mir_operand x = agx_source(s, instr->src[0]);
   mir_operand offset = shift_count(s, instr->src[1], 32);
   mir_operand width = shift_count(s, instr->src[2], 32);
   mir_operand down = subtract(s, agx_small(32), width);
   bool is_known =
      offset.kind == MIR_OPERAND_CONST && width.kind == MIR_OPERAND_CONST && width.value;
   unsigned end = offset.value + width.value;

   if (is_known && (end == 16 || end >= 32)) {
      x = end == 16 ? agx_to_source(s, agx_part(s, x, 0, 1)) : x;
      down = offset;
   } else if (is_known) {
      x = shift_left(s, agx_temp(s, 2), x, agx_small(32 - end));
   } else {
      x = AGX_ALU(s, AGX_OP_ASR, 0, 0, agx_temp(s, 2), x, offset);
      x = shift_left(s, agx_temp(s, 2), x, down);
   }
   AGX_ALU(s, AGX_OP_ASR, 0, 0, agx_result(s), x, down);
}

/* Keeps the low bits of a value, and takes a right shift that made it along. */
static bool
fuse_field(agx_selector *s, nir_value value, unsigned width)
{
   const nir_instr *shift = agx_match(s, value, NIR_OP_USHR);
   if (!width || !shift || shift->bit_size > 32 ||
       !(agx_is_const(s, shift->src[1]) || agx_has_one_use(s, value)))
      return false;
   mir_operand x = agx_narrow_source(s, shift->src[0]);
   mir_operand count = shift_count(s, shift->src[1], shift->bit_size);
   shift_right(s, agx_result(s), x, count, width);
   return true;
}

static bool
fuse_insert(agx_selector *s, nir_value shifted, nir_value under)
{
   const nir_instr *shift = agx_match_once(s, shifted, NIR_OP_ISHL);
   if (!shift || !agx_is_const(s, shift->src[1]) ||
       nir_upper_bound(s->nir, under) >> (agx_const(s, shift->src[1]) & (shift->bit_size - 1u)))
      return false;
   emit_insert(s, agx_narrow_source(s, under), shift);
   return true;
}

static mir_operand
logic_source(agx_selector *s, nir_value value, unsigned *truth)
{
   const nir_instr *inverse = agx_match(s, value, NIR_OP_INOT);
   if (!inverse || inverse->bit_size < 16)
      return agx_narrow_source(s, value);
   *truth = ~*truth;
   return agx_narrow_source(s, inverse->src[0]);
}

static void
select_logic(agx_selector *s, const nir_instr *instr)
{
   nir_value x = instr->src[0], y = instr->src[1];
   if (instr->op == NIR_OP_IAND && agx_is_const(s, y) &&
       fuse_field(s, x, mask_width(agx_const(s, y))))
      return;
   if (instr->op == NIR_OP_IOR && (fuse_insert(s, x, y) || fuse_insert(s, y, x)))
      return;

   unsigned a = AGX_TRUTH_A, b = AGX_TRUTH_B;
   mir_operand first = logic_source(s, x, &a);
   mir_operand second = logic_source(s, y, &b);
   unsigned truth = instr->op == NIR_OP_IAND ? a & b : instr->op == NIR_OP_IOR ? a | b : a ^ b;
   agx_emit_bitop(s, agx_result(s), truth, first, second);
}

static void
select_resize(agx_selector *s, const nir_instr *instr)
{
   mir_operand x = agx_value(s, instr->src[0]);
   mir_operand *result = &s->values[s->current.id];
   unsigned units = agx_units(instr->bit_size);
   if (instr->bit_size == 8) {
      if (fuse_field(s, instr->src[0], 8))
         return;
      x = agx_to_source(s, agx_part(s, x, 0, 1));
      agx_emit_bitop(s, agx_result(s), AND, x, agx_small(0xff));
   } else if (units <= x.size) {
      *result = agx_part(s, x, 0, units);
   } else {
      if (x.size == 1) {
         x = agx_to_source(s, x);
         x = agx_emit_bitop(s, agx_temp(s, 2), AGX_TRUTH_A, x, agx_small(0));
      }
      *result = units == 2 ? x : agx_collect(s, (mir_operand[]){x, mir_const(0, 2)}, 2);
   }
}

static void
select_pack(agx_selector *s, const nir_instr *instr)
{
   if (instr->bit_size > 16) {
      s->values[s->current.id] = agx_collect_values(s, instr->src, 2);
      return;
   }
   mir_operand low = agx_source(s, instr->src[0]);
   mir_operand high = agx_source(s, instr->src[1]);
   AGX_ALU(s, AGX_OP_BFI, 0, 0, agx_result(s), low, high, agx_small(8));
}

static void
select_high_half(agx_selector *s, const nir_instr *instr)
{
   mir_operand x = agx_value(s, instr->src[0]);
   if (instr->bit_size > 8) {
      s->values[s->current.id] = agx_part(s, x, x.size / 2, x.size / 2);
      return;
   }
   x = agx_to_source(s, x);
   shift_right(s, agx_result(s), x, agx_small(8), 0);
}

static void
select_unary(agx_selector *s, const nir_instr *instr, unsigned op)
{
   mir_operand x = agx_source(s, instr->src[0]);
   AGX_ALU(s, op, 0, 0, agx_result(s), x);
}

void
agx_select_bits(agx_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_IAND:
   case NIR_OP_IOR:
   case NIR_OP_IXOR: select_logic(s, instr); break;
   case NIR_OP_INOT: {
      mir_operand x = agx_narrow_source(s, instr->src[0]);
      agx_emit_bitop(s, agx_result(s), ~(unsigned)AGX_TRUTH_A, x, agx_small(0));
      break;
   }
   case NIR_OP_ISHL:
   case NIR_OP_ISHR:
   case NIR_OP_USHR: select_shift(s, instr); break;
   case NIR_OP_UBFE: select_unsigned_field(s, instr); break;
   case NIR_OP_IBFE: select_signed_field(s, instr); break;
   case NIR_OP_I2I:
   case NIR_OP_U2U: select_resize(s, instr); break;
   case NIR_OP_PACK: select_pack(s, instr); break;
   case NIR_OP_UNPACK_HIGH: select_high_half(s, instr); break;
   case NIR_OP_BIT_REVERSE: select_unary(s, instr, AGX_OP_BITREV); break;
   case NIR_OP_BIT_COUNT: select_unary(s, instr, AGX_OP_POPCOUNT); break;
   case NIR_OP_UFIND_MSB: select_unary(s, instr, AGX_OP_FFS); break;
   default: agx_fail_unsupported(s, instr);
   }
}
