/* A short cut for the commonest arithmetic: up to 16 channels of dwords and unsigned words, with no
 * accumulator. It gives the same bits as alu.c, in loops that the host runs as vectors.
 */
#include <math.h>

#include "intel/sim/alu.h"

#define LANES 16
#define SIGN 0x80000000u
#define EXPONENT 0x7f800000u

#define EVERY(statement)                                                                           \
   do {                                                                                            \
      for (unsigned i = 0; i < LANES; i++)                                                         \
         statement;                                                                                \
   } while (0)

/* A whole register, so that the host reads back what it wrote in pieces of the same size. */
typedef uint32_t eight __attribute__((vector_size(REG_SIZE), aligned(1), may_alias));

typedef union lanes {
   eight halves[2];
   uint32_t u[LANES];
   int32_t d[LANES];
   float f[LANES];
} lanes;

static const uint32_t lane_bits[LANES] = {1 << 0,  1 << 1,  1 << 2,  1 << 3, 1 << 4,  1 << 5,
                                          1 << 6,  1 << 7,  1 << 8,  1 << 9, 1 << 10, 1 << 11,
                                          1 << 12, 1 << 13, 1 << 14, 1 << 15};

static eu_shape
shape_of(const eu_operand *operand, unsigned count)
{
   bool scalar = true, packed = true;
   for (unsigned i = 0; i < count; i++) {
      scalar &= operand->elements[i] == 0;
      packed &= operand->elements[i] == 4 * i;
   }
   if (operand->file == FILE_IMMEDIATE)
      return SHAPE_IMMEDIATE;
   if (operand->file != FILE_REGISTER || operand->offset >= GRF_COUNT * REG_SIZE)
      return SHAPE_OTHER;
   if (type_size(operand->type) != 4)
      return operand->type == TYPE_UW ? SHAPE_WORDS : SHAPE_OTHER;
   return packed ? SHAPE_PACKED : scalar ? SHAPE_SCALAR : SHAPE_DWORDS;
}

static bool
has_short_cut(const eu_instr *instr)
{
   eu_type from = instr->src[0].type, other = instr->src[1].type;
   bool to_float = instr->dst.type == TYPE_F;
   if (instr->opcode == OP_CMP) {
      /* A word fits either kind of dword, but a negative one only the signed kind. */
      bool mixes_signs =
         (from == TYPE_UD && type_is_signed(other)) || (other == TYPE_UD && type_is_signed(from));
      return instr->condition <= COND_LE && !instr->saturate && !mixes_signs;
   }
   if (instr->condition || (instr->saturate && !instr->on_floats))
      return false;

   switch (instr->opcode) {
   case OP_MOV: return to_float ? from != TYPE_UD : !instr->on_floats;
   case OP_ADD:
   case OP_MUL:
   case OP_MAD: return to_float == instr->on_floats;
   case OP_AND:
   case OP_OR:
   case OP_XOR:
   case OP_SHL: return !to_float;
   case OP_SHR: return !to_float && from != TYPE_W;
   default: return false;
   }
}

void
intelsim_prepare_packed(eu_instr *instr)
{
   instr->dst.shape = shape_of(&instr->dst, instr->size);
   bool only_flags = instr->opcode == OP_CMP && instr->dst.file == FILE_NULL;
   bool fits = instr->size <= LANES && !instr->writes_accumulator &&
               (instr->dst.shape != SHAPE_OTHER || only_flags) && has_short_cut(instr);
   for (unsigned i = 0; i < instr->sources; i++) {
      eu_operand *src = &instr->src[i];
      src->shape = shape_of(src, instr->size);
      bool modifiers_fit =
         src->type == TYPE_F || (!src->absolute && (!src->negate || instr->opcode == OP_ADD));
      fits &= src->shape != SHAPE_OTHER && src->type != TYPE_HF && modifiers_fit;
   }
   instr->is_packed = fits;
}

static ALWAYS_INLINE void
copy(void *to, const void *from)
{
   ((eight *)to)[0] = ((const eight *)from)[0];
   ((eight *)to)[1] = ((const eight *)from)[1];
}

/* The architecture registers follow the general ones, so 16 dwords can always be read. */
static ALWAYS_INLINE void
load(const eu_thread *thread, const eu_operand *src, lanes *values)
{
   const uint8_t *base = &thread->registers[src->shape == SHAPE_IMMEDIATE ? 0 : src->offset];
   if (src->shape == SHAPE_PACKED) {
      copy(values, base);
   } else if (src->shape >= SHAPE_DWORDS) {
      uint32_t mask = src->shape == SHAPE_WORDS ? UINT16_MAX : UINT32_MAX;
      EVERY(values->u[i] = eu_dword(base + src->elements[i], 0) & mask);
   } else {
      uint32_t value = src->shape == SHAPE_SCALAR ? eu_dword(base, 0)
                                                  : (uint32_t)type_wrap(src->type, src->immediate);
      EVERY(values->u[i] = value);
   }
   if (src->absolute)
      EVERY(values->u[i] &= ~SIGN);
   if (src->negate && src->type == TYPE_F)
      EVERY(values->u[i] ^= SIGN);
   else if (src->negate)
      EVERY(values->u[i] = 0 - values->u[i]);
}

static ALWAYS_INLINE void
store(eu_thread *thread, const eu_operand *dst, uint32_t enabled, const lanes *values)
{
   if (dst->shape == SHAPE_OTHER)
      return;
   uint8_t *base = &thread->registers[dst->offset];
   if (dst->shape == SHAPE_PACKED) {
      lanes merged;
      copy(&merged, base);
      EVERY(merged.u[i] = enabled & lane_bits[i] ? values->u[i] : merged.u[i]);
      copy(base, &merged);
   } else if (dst->shape == SHAPE_WORDS) {
      FOR_CHANNELS(i, enabled)
      memcpy(base + dst->elements[i], &values->u[i], sizeof(uint16_t));
   } else {
      FOR_CHANNELS(i, enabled)
      eu_set_dword(base + dst->elements[i], 0, values->u[i]);
   }
}

static ALWAYS_INLINE void
flush(lanes *values)
{
   EVERY(values->u[i] &= values->u[i] & EXPONENT ? UINT32_MAX : SIGN);
}

static ALWAYS_INLINE void
compute_floats(const eu_instr *instr, bool flushes, lanes *a, lanes *b, lanes *c)
{
   flushes &= instr->opcode != OP_MOV;
   if (flushes) {
      flush(a);
      flush(b);
      flush(c);
   }
   switch (instr->opcode) {
   case OP_ADD: EVERY(a->f[i] += b->f[i]); break;
   case OP_MUL: EVERY(a->f[i] *= b->f[i]); break;
   case OP_MAD: EVERY(a->f[i] = fmaf(b->f[i], c->f[i], a->f[i])); break;
   default: break;
   }
   if (instr->saturate)
      EVERY(a->f[i] = a->f[i] > 0 ? MIN2(a->f[i], 1) : 0);
   if (flushes)
      flush(a);
}

static ALWAYS_INLINE void
compute_integers(const eu_instr *instr, lanes *a, const lanes *b, const lanes *c)
{
   switch (instr->opcode) {
   case OP_ADD: EVERY(a->u[i] += b->u[i]); break;
   case OP_MUL: EVERY(a->u[i] *= b->u[i]); break;
   case OP_MAD: EVERY(a->u[i] += b->u[i] * c->u[i]); break;
   case OP_AND: EVERY(a->u[i] &= b->u[i]); break;
   case OP_OR: EVERY(a->u[i] |= b->u[i]); break;
   case OP_XOR: EVERY(a->u[i] ^= b->u[i]); break;
   case OP_SHL: EVERY(a->u[i] <<= b->u[i] & 31); break;
   case OP_SHR: EVERY(a->u[i] >>= b->u[i] & 31); break;
   default:
      if (instr->dst.type == TYPE_F)
         EVERY(a->f[i] = (float)a->d[i]);
   }
}

#define COMPARE(member)                                                                            \
   EVERY(outcomes.u[i] = (a->member[i] < b->member[i] ? less : 0) |                                \
                         (a->member[i] == b->member[i] ? equal : 0) |                              \
                         (a->member[i] > b->member[i] ? greater : 0))

/* Leaves all ones in `a` where the condition holds, and returns those channels. */
static ALWAYS_INLINE uint32_t
compare(const eu_instr *instr, bool flushes, lanes *a, lanes *b)
{
   eu_condition c = instr->condition;
   uint32_t less = c == COND_LT || c == COND_LE, greater = c == COND_GT || c == COND_GE;
   uint32_t equal = c != COND_LT && c != COND_GT, passed = 0;
   lanes outcomes;
   if (instr->on_floats && flushes) {
      flush(a);
      flush(b);
   }
   if (instr->on_floats)
      COMPARE(f);
   else if (instr->src[0].type == TYPE_UD || instr->src[1].type == TYPE_UD)
      COMPARE(u);
   else
      COMPARE(d);
   EVERY(a->u[i] = 0 - (outcomes.u[i] ^ (c == COND_NE)));
   EVERY(passed |= a->u[i] & lane_bits[i]);
   return passed;
}

VECTORISED static uint32_t
run(eu_thread *thread, const eu_instr *instr, uint32_t enabled, bool flushes)
{
   lanes a, b, c;
   uint32_t passed = 0;
   load(thread, &instr->src[0], &a);
   copy(&b, &a);
   copy(&c, &a);
   if (instr->sources > 1)
      load(thread, &instr->src[1], &b);
   if (instr->sources > 2)
      load(thread, &instr->src[2], &c);
   if (instr->opcode == OP_CMP)
      passed = compare(instr, flushes, &a, &b);
   else if (instr->on_floats)
      compute_floats(instr, flushes, &a, &b, &c);
   else
      compute_integers(instr, &a, &b, &c);
   store(thread, &instr->dst, enabled, &a);
   return passed;
}

uint32_t
intelsim_run_packed(eu_thread *thread, const eu_instr *instr, uint32_t enabled, bool flushes)
{
   return run(thread, instr, enabled, flushes);
}
