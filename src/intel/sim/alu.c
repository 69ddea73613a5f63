/* The steps of an arithmetic instruction: sources, the operation, conversion, flags, the write. */
#include "intel/sim/alu.h"

#include <math.h>

#define ROUNDING_MODE (3u << CONTROL_ROUNDING_SHIFT)

typedef struct operation {
   eu_thread *thread;
   const eu_instr *instr;
   unsigned count;
   uint32_t enabled, control;
   bool on_floats, to_float; /* both are false if floats are only copied */
   eu_values src[3], result, accumulator;
} operation;

/* Moves, conversions and selections by predicate keep denormals in every mode. */
static bool
flushes(const operation *op, eu_type type)
{
   uint32_t keep = type == TYPE_F ? CONTROL_FLOAT_DENORMALS : CONTROL_HALF_DENORMALS;
   bool moves =
      op->instr->opcode == OP_MOV || (op->instr->opcode == OP_SEL && !op->instr->condition);
   return !(op->control & keep) && !moves;
}

static bool
only_copies(const eu_instr *instr)
{
   if ((instr->opcode != OP_MOV && instr->opcode != OP_SEL) || instr->condition || instr->saturate)
      return false;
   for (unsigned i = 0; i < instr->sources; i++) {
      if (instr->src[i].type != instr->dst.type || instr->src[i].negate || instr->src[i].absolute)
         return false;
   }
   return true;
}

/* Negation wraps at 32 bits, except in an accumulator. */
static void
modify_integers(const operation *op, const eu_operand *src, int64_t *values)
{
   unsigned count = op->count;
   if (op->instr->info->flags & IS_LOGIC) {
      EACH(values[i] = ~values[i]);
      return;
   }
   if (src->absolute)
      EACH(values[i] = values[i] < 0 ? (int64_t)(0 - (uint64_t)values[i]) : values[i]);
   if (src->negate)
      EACH(values[i] = (int64_t)(0 - (uint64_t)values[i]));
   if (src->negate && src->file != FILE_ACCUMULATOR && type_size(src->type) == 4)
      EACH(values[i] = type_wrap(src->type, values[i]));
}

static void
read_source(operation *op, const eu_operand *src, eu_values *values)
{
   unsigned count = op->count;
   intelsim_read_operand(op->thread, src, op->enabled, values->i);
   if (!op->on_floats) {
      if (src->absolute || src->negate)
         modify_integers(op, src, values->i);
      return;
   }
   intelsim_widen_floats(values, count, src->type, flushes(op, src->type));
   if (src->absolute)
      EACH(values->f[i] = fabs(values->f[i]));
   if (src->negate)
      EACH(values->f[i] = -values->f[i]);
}

/* It starts at acc0.0 and has the destination's type. */
static eu_operand
implicit_accumulator(const operation *op)
{
   eu_operand operand = {.file = FILE_ACCUMULATOR, .type = op->instr->dst.type};
   unsigned count = op->count, size = MAX2(type_size(operand.type), 2);
   EACH(operand.elements[i] = (uint8_t)(i * size));
   return operand;
}

static uint32_t
compare(const operation *op, const eu_values *a, const eu_values *b, bool floats)
{
   unsigned count = op->count;
   uint32_t less = 0, equal = 0, greater = 0;
   for (unsigned i = 0; i < count; i++) {
      less |= (uint32_t)(floats ? a->f[i] < b->f[i] : a->i[i] < b->i[i]) << i;
      equal |= (uint32_t)(floats ? a->f[i] == b->f[i] : a->i[i] == b->i[i]) << i;
      greater |= (uint32_t)(floats ? a->f[i] > b->f[i] : a->i[i] > b->i[i]) << i;
   }
   switch (op->instr->condition) {
   case COND_EQ: return equal;
   case COND_NE: return ~equal;
   case COND_GT: return greater;
   case COND_GE: return greater | equal;
   case COND_LT: return less;
   case COND_LE: return less | equal;
   default: return ~(less | equal | greater);
   }
}

static uint32_t
compare_with_zero(const operation *op, const eu_values *values, bool floats)
{
   static const eu_values zero;
   return compare(op, values, &zero, floats);
}

/* For floats, a NaN loses to any number, and minus zero is less than plus zero. */
static uint32_t
choose_extreme(const operation *op)
{
   uint32_t first = compare(op, &op->src[0], &op->src[1], op->on_floats);
   bool wants_less = op->instr->condition == COND_LT || op->instr->condition == COND_LE;
   for (unsigned i = 0; op->on_floats && i < op->count; i++) {
      double a = op->src[0].f[i], b = op->src[1].f[i];
      if (isnan(b))
         first |= 1u << i;
      else if (a == b)
         first = (first & ~(1u << i)) | (uint32_t)((signbit(a) != 0) == wants_less) << i;
   }
   return first;
}

static void
write_flags(eu_thread *thread, const eu_instr *instr, uint32_t enabled, uint32_t passed)
{
   uint8_t *flag = eu_register(thread, REG_FLAG + instr->flag / 2);
   unsigned shift = instr->flag % 2 * 16u + instr->first_channel;
   uint32_t mask = enabled << shift;
   eu_set_dword(flag, 0, (eu_dword(flag, 0) & ~mask) | (passed << shift & mask));
}

static void
compute(operation *op, uint32_t predicate)
{
   const eu_instr *instr = op->instr;
   unsigned count = op->count;
   if (instr->opcode == OP_SEL || instr->opcode == OP_CSEL) {
      if (instr->opcode == OP_CSEL)
         predicate = compare_with_zero(op, &op->src[2], op->on_floats);
      else if (instr->condition)
         predicate = choose_extreme(op);
      EACH(op->result.i[i] = op->src[~predicate >> i & 1].i[i]);
      return;
   }

   if (instr->opcode == OP_MAC || instr->opcode == OP_MACH) {
      eu_operand accumulator = implicit_accumulator(op);
      read_source(op, &accumulator, &op->accumulator);
   }
   if (op->on_floats)
      intelsim_compute_floats(instr, op->src, op->accumulator.f, op->result.f);
   else
      intelsim_compute_integers(instr, op->src, op->accumulator.i, op->result.i);
}

static int64_t
clamp_float(double value, int64_t lowest, int64_t highest)
{
   if (isnan(value))
      return 0;
   return value <= (double)lowest ? lowest : value >= (double)highest ? highest : (int64_t)value;
}

/* Leaves the bits of a float, or an integer that has not yet been cut to size. */
static void
convert(operation *op)
{
   eu_type type = op->instr->dst.type;
   eu_values *r = &op->result;
   unsigned count = op->count;
   if (op->to_float) {
      if (!op->on_floats)
         EACH(r->f[i] = (double)r->i[i]);
      if (op->instr->saturate)
         EACH(r->f[i] = r->f[i] > 0 ? MIN2(r->f[i], 1) : 0);
      /* A fraction stays below 1. */
      const uint32_t round_to_zero = 3 << 4;
      uint32_t control = op->instr->opcode == OP_FRC ? round_to_zero : op->control;
      intelsim_round_floats(r, count, type, control, flushes(op, type));
      return;
   }

   int64_t highest = (int64_t)util_mask(8 * type_size(type) - type_is_signed(type));
   int64_t lowest = type_is_signed(type) ? -highest - 1 : 0;
   if (op->on_floats)
      EACH(r->i[i] = clamp_float(r->f[i], lowest, highest));
   else if (op->instr->saturate)
      EACH(r->i[i] = MIN2(MAX2(r->i[i], lowest), highest));
}

static uint32_t
test_result(const operation *op)
{
   eu_type type = op->instr->dst.type;
   unsigned count = op->count;
   eu_values stored;
   EACH(stored.i[i] = type_wrap(type, op->result.i[i]));
   if (op->to_float)
      intelsim_widen_floats(&stored, count, type,
                            !(op->control & CONTROL_FLOAT_DENORMALS) && type == TYPE_F);
   return compare_with_zero(op, &stored, op->to_float);
}

static NOINLINE void
run_widened(eu_thread *thread, const eu_instr *instr, uint32_t enabled, uint32_t predicate,
            uint32_t control)
{
   /* The arrays are left uninitialised: clearing them would cost more than most instructions. */
   operation op;
   unsigned count = op.count = instr->size;
   bool copies = only_copies(instr);
   op.thread = thread;
   op.instr = instr;
   op.enabled = enabled;
   op.control = control;
   op.on_floats = instr->on_floats && !copies;
   op.to_float = type_is_float(instr->dst.type) && !copies;
   for (unsigned i = 0; i < instr->sources; i++)
      read_source(&op, &instr->src[i], &op.src[i]);

   eu_opcode opcode = instr->opcode;
   if (opcode == OP_CMP) {
      uint32_t passed = compare(&op, &op.src[0], &op.src[1], op.on_floats);
      write_flags(thread, instr, enabled, passed);
      EACH(op.result.i[i] = -(int64_t)(passed >> i & 1));
   } else {
      compute(&op, predicate);
      convert(&op);
      if (instr->condition && opcode != OP_SEL && opcode != OP_CSEL)
         write_flags(thread, instr, enabled, test_result(&op));
   }

   if (instr->writes_accumulator) {
      bool has_second_result = opcode == OP_MACH || opcode == OP_ADDC || opcode == OP_SUBB;
      eu_operand accumulator = implicit_accumulator(&op);
      intelsim_write_operand(thread, &accumulator, enabled,
                             has_second_result ? op.accumulator.i : op.result.i);
   }
   intelsim_write_operand(thread, &instr->dst, enabled, op.result.i);
}

void
intelsim_run_arithmetic(eu_thread *thread, const eu_instr *instr, uint32_t enabled,
                        uint32_t predicate)
{
   uint32_t control = eu_dword(eu_register(thread, REG_CONTROL), 0);
   if (!instr->is_packed || (control & ROUNDING_MODE)) {
      run_widened(thread, instr, enabled, predicate, control);
      return;
   }
   uint32_t passed =
      intelsim_run_packed(thread, instr, enabled, !(control & CONTROL_FLOAT_DENORMALS));
   if (instr->condition)
      write_flags(thread, instr, enabled, passed);
}
