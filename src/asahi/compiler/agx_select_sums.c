/* Integer sums and products, and the extensions that their sources do for free. */
#include "asahi/compiler/agx_select_ops.h"

static bool
has_constant(const agx_selector *s, const nir_instr *instr, uint64_t constant)
{
   return agx_is_const(s, instr->src[1]) && agx_const(s, instr->src[1]) == constant;
}

/* Finds a narrower operand that the value extends, with zeros or with its sign. */
static bool
find_narrower(agx_selector *s, nir_value value, bool is_signed, mir_operand *narrower)
{
   if (!(s->roles[value.id] & s->role))
      return false;

   const nir_instr *instr = agx_nir(s, value);
   if (instr->op == (is_signed ? NIR_OP_I2I : NIR_OP_U2U)) {
      unsigned bits = agx_nir(s, instr->src[0])->bit_size;
      if (bits >= instr->bit_size || (is_signed && bits == 8))
         return false;
      *narrower = agx_value(s, instr->src[0]);
      return narrower->kind != MIR_OPERAND_CONST;
   }

   bool is_high =
      instr->op == (is_signed ? NIR_OP_ISHR : NIR_OP_USHR) && has_constant(s, instr, 16);
   bool is_low = !is_signed && instr->op == NIR_OP_IAND && has_constant(s, instr, 0xffff);
   if (instr->bit_size != 32 || !(is_high || is_low))
      return false;
   *narrower = agx_part(s, agx_value(s, instr->src[0]), is_high, 1);
   return narrower->kind != MIR_OPERAND_CONST;
}

mir_operand
agx_narrow_source(agx_selector *s, nir_value value)
{
   mir_operand narrower;
   return find_narrower(s, value, false, &narrower) ? agx_to_source(s, narrower)
                                                    : agx_source(s, value);
}

static mir_operand
signed_source(agx_selector *s, mir_operand operand, unsigned index, uint32_t *modifiers)
{
   operand = agx_to_source(s, operand);
   *modifiers |= operand.kind == MIR_OPERAND_CONST ? 0 : AGX_SEXT(index);
   return operand;
}

mir_operand
agx_extended_source(agx_selector *s, nir_value value, unsigned index, uint32_t *modifiers)
{
   mir_operand narrower;
   if (find_narrower(s, value, true, &narrower))
      return signed_source(s, narrower, index, modifiers);

   if (agx_is_const(s, value) && agx_nir(s, value)->bit_size == 64) {
      uint64_t bits = agx_const(s, value);
      if (bits <= UINT32_MAX)
         return agx_to_source(s, mir_const((uint32_t)bits, 2));
      if (util_sign_extend(bits, 32) == (int64_t)bits)
         return signed_source(s, mir_const((uint32_t)bits, 2), index, modifiers);
   }
   return agx_narrow_source(s, value);
}

/* The constant by which a value is shifted left, or 0. */
static unsigned
shift_of(const agx_selector *s, nir_value value)
{
   const nir_instr *shift = agx_match(s, value, NIR_OP_ISHL);
   if (!shift || !agx_is_const(s, shift->src[1]))
      return 0;
   return (unsigned)agx_const(s, shift->src[1]) & (shift->bit_size - 1u);
}

static bool
has_small_shift(const agx_selector *s, nir_value value)
{
   unsigned shift = shift_of(s, value);
   return shift && shift <= AGX_MAX_ADD_SHIFT;
}

/* Emits `op` once its leading sources are in `operands`; `value` is the last, which it can shift.
 */
static void
finish_sum(agx_selector *s, unsigned op, uint32_t modifiers, mir_operand *operands, nir_value value,
           bool subtracts)
{
   unsigned index = agx_op_infos[op].num_srcs - 1u, shift = 0;
   if (has_small_shift(s, value)) {
      shift = shift_of(s, value);
      value = agx_nir(s, value)->src[0];
   }

   uint64_t negated = 0;
   if (agx_is_const(s, value))
      negated = -agx_const(s, value) & util_mask(agx_nir(s, value)->bit_size);
   if (negated && negated <= AGX_MAX_SMALL_CONST) {
      operands[1 + index] = agx_small((unsigned)negated);
      subtracts = !subtracts;
   } else {
      operands[1 + index] = agx_extended_source(s, value, index, &modifiers);
   }

   if (subtracts)
      op = op == AGX_OP_IADD ? AGX_OP_ISUB : AGX_OP_IMSUB;
   operands[0] = agx_result(s);
   agx_emit_alu(s, op, modifiers, shift, index + 1, operands);
}

/* Whether a factor can be a source, which has at most 32 bits. */
static bool
is_short_factor(agx_selector *s, nir_value value)
{
   mir_operand narrower;
   return agx_nir(s, value)->bit_size <= 32 ||
          (agx_is_const(s, value) && agx_const(s, value) <= UINT32_MAX) ||
          find_narrower(s, value, false, &narrower) || find_narrower(s, value, true, &narrower);
}

/* A shift that is too long for the adder is a product too. */
static bool
fuse_product(agx_selector *s, nir_value value, nir_value addend, bool subtracts)
{
   const nir_instr *product = agx_nir(s, value);
   unsigned shift = shift_of(s, value);
   bool is_shift = shift > AGX_MAX_ADD_SHIFT && shift < 32;
   if (!(is_shift || agx_match(s, value, NIR_OP_IMUL)) || !agx_has_one_use(s, value) ||
       !is_short_factor(s, product->src[0]) || !is_short_factor(s, product->src[1]))
      return false;

   uint32_t modifiers = 0;
   mir_operand operands[4];
   operands[1] = agx_extended_source(s, product->src[0], 0, &modifiers);
   operands[2] = is_shift ? agx_to_source(s, mir_const(1u << shift, 2))
                          : agx_extended_source(s, product->src[1], 1, &modifiers);
   finish_sum(s, AGX_OP_IMADD, modifiers, operands, addend, subtracts);
   return true;
}

/* The hardware keeps the sum of a local id and the size times the workgroup's id. */
static bool
fuse_global_id(agx_selector *s, nir_value local, nir_value start)
{
   const nir_instr *id = agx_nir(s, local), *group = agx_nir(s, start);
   if (id->op != NIR_OP_LOCAL_ID)
      return false;

   uint64_t factor = UINT64_C(1) << shift_of(s, start);
   if (group->op == NIR_OP_IMUL && agx_is_const(s, group->src[1]))
      factor = agx_const(s, group->src[1]);
   if (factor > 1)
      group = agx_nir(s, group->src[0]);
   if (group->op != NIR_OP_WORKGROUP_ID || group->imm != id->imm ||
       factor != s->nir->info.workgroup_size[id->imm])
      return false;
   AGX_ALU(s, AGX_OP_GET_SR, 0, AGX_SR_GLOBAL_ID + id->imm, agx_result(s));
   return true;
}

static void
select_add(agx_selector *s, const nir_instr *instr)
{
   nir_value x = instr->src[0], y = instr->src[1];
   bool subtracts = instr->op == NIR_OP_ISUB;
   if (!subtracts && (fuse_global_id(s, x, y) || fuse_global_id(s, y, x)))
      return;
   if (fuse_product(s, x, y, subtracts) || (!subtracts && fuse_product(s, y, x, false)))
      return;
   if (!subtracts && has_small_shift(s, x) && !has_small_shift(s, y)) {
      x = instr->src[1];
      y = instr->src[0];
   }

   uint32_t modifiers = 0;
   mir_operand operands[4];
   operands[1] = agx_extended_source(s, x, 0, &modifiers);
   finish_sum(s, AGX_OP_IADD, modifiers, operands, y, subtracts);
}

static void
select_long_product(agx_selector *s, const nir_instr *instr)
{
   mir_operand low[2], high[2];
   for (unsigned i = 0; i < 2; i++) {
      mir_operand whole = agx_value(s, instr->src[i]);
      low[i] = agx_to_source(s, agx_part(s, whole, 0, 2));
      high[i] = agx_to_source(s, agx_part(s, whole, 2, 2));
   }

   mir_operand start = AGX_ALU(s, AGX_OP_IMADD, 0, 0, agx_temp(s, 4), low[0], low[1], agx_small(0));
   mir_operand words[] = {mir_part(start, 0, 2), mir_part(start, 2, 2)};
   for (unsigned i = 0; i < 2; i++) {
      if (high[i].kind != MIR_OPERAND_CONST || high[i].value)
         words[1] = AGX_ALU(s, AGX_OP_IMADD, 0, 0, agx_temp(s, 2), high[i], low[!i], words[1]);
   }
   s->values[s->current.id] = agx_collect(s, words, 2);
}

static void
select_product(agx_selector *s, const nir_instr *instr)
{
   if (!is_short_factor(s, instr->src[0]) || !is_short_factor(s, instr->src[1])) {
      select_long_product(s, instr);
      return;
   }
   uint32_t modifiers = 0;
   mir_operand x = agx_extended_source(s, instr->src[0], 0, &modifiers);
   mir_operand y = agx_extended_source(s, instr->src[1], 1, &modifiers);
   AGX_ALU(s, AGX_OP_IMADD, modifiers, 0, agx_result(s), x, y, agx_small(0));
}

/* The sources of an instruction whose result depends on whether they have signs. */
static uint32_t
typed_sources(agx_selector *s, const nir_instr *instr, bool is_signed, mir_operand sources[2])
{
   uint32_t modifiers = 0;
   for (unsigned i = 0; i < 2; i++) {
      sources[i] = is_signed ? signed_source(s, agx_value(s, instr->src[i]), i, &modifiers)
                             : agx_source(s, instr->src[i]);
   }
   return modifiers;
}

static void
select_high_product(agx_selector *s, const nir_instr *instr)
{
   mir_operand src[2];
   uint32_t modifiers = typed_sources(s, instr, instr->op == NIR_OP_IMUL_HIGH, src);
   mir_operand product =
      AGX_ALU(s, AGX_OP_IMADD, modifiers, 0, agx_temp(s, 4), src[0], src[1], agx_small(0));
   mir_operand low = agx_temp(s, 2);
   agx_emit(s, MIR_OP_SPLIT, 2, 1, (mir_operand[]){low, agx_result(s), product});
}

static void
select_saturating(agx_selector *s, const nir_instr *instr)
{
   mir_operand src[2];
   uint32_t modifiers = typed_sources(s, instr, instr->op == NIR_OP_IADD_SAT, src);
   AGX_ALU(s, instr->op == NIR_OP_USUB_SAT ? AGX_OP_ISUB : AGX_OP_IADD, modifiers | AGX_SAT, 0,
           agx_result(s), src[0], src[1]);
}

static void
select_sign_extension(agx_selector *s, nir_value value)
{
   uint32_t modifiers = 0;
   mir_operand x = agx_reg(s, value);
   if (agx_nir(s, value)->bit_size == 8) {
      mir_operand zero = agx_small(0), eight = agx_small(8);
      x = AGX_ALU(s, AGX_OP_BFI, 0, 0, agx_temp(s, 1), zero, x, eight);
      unsigned units = agx_units(agx_nir(s, s->current)->bit_size);
      x = AGX_ALU(s, AGX_OP_ASR, 0, 0, agx_temp(s, MIN2(units, 2)), x, eight);
      s->values[s->current.id] = x;
      if (units <= 2)
         return;
   }
   x = signed_source(s, x, 0, &modifiers);
   AGX_ALU(s, AGX_OP_IADD, modifiers, 0, agx_result(s), x, agx_small(0));
}

bool
agx_select_sum(agx_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_IADD:
   case NIR_OP_ISUB: select_add(s, instr); return true;
   case NIR_OP_IMUL: select_product(s, instr); return true;
   case NIR_OP_IMUL_HIGH:
   case NIR_OP_UMUL_HIGH: select_high_product(s, instr); return true;
   case NIR_OP_IADD_SAT:
   case NIR_OP_UADD_SAT:
   case NIR_OP_USUB_SAT: select_saturating(s, instr); return true;
   case NIR_OP_I2I:
      if (instr->bit_size <= agx_nir(s, instr->src[0])->bit_size)
         return false;
      select_sign_extension(s, instr->src[0]);
      return true;
   case NIR_OP_ISHL:
      /* The adder is faster than the shifter. */
      if (!has_small_shift(s, s->current))
         return false;
      finish_sum(s, AGX_OP_IADD, 0, (mir_operand[4]){[1] = agx_small(0)}, s->current, false);
      return true;
   default: return false;
   }
}
