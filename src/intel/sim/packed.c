/* A short cut for the commonest arithmetic: up to 16 channels into packed dwords, with no flags and
 * no accumulator. It gives the same bits as alu.c, in loops that the host runs as vectors.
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
   return packed ? SHAPE_PACKED : scalar ? SHAPE_SCALAR : SHAPE_OTHER;
}

static bool
has_short_cut(const eu_instr *instr)
{
   eu_type from = instr->src[0].type;
   bool to_float = instr->dst.type == TYPE_F;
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
   bool fits = instr->size <= LANES && !instr->condition && !instr->writes_accumulator &&
               (!instr->saturate || instr->on_floats) &&
               shape_of(&instr->dst, instr->size) == SHAPE_PACKED && has_short_cut(instr);
   for (unsigned i = 0; i < instr->sources; i++) {
      eu_operand *src = &instr->src[i];
      src->shape = shape_of(src, instr->size);
      fits &= src->shape != SHAPE_OTHER && src->type != TYPE_HF &&
              (src->type == TYPE_F || !(src->negate || src->absolute));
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
   } else if (src->shape == SHAPE_WORDS) {
      EVERY(values->u[i] = eu_dword(base + src->elements[i], 0) & UINT16_MAX);
   } else {
      uint32_t value = src->shape == SHAPE_SCALAR ? eu_dword(base, 0)
                                                  : (uint32_t)type_wrap(src->type, src->immediate);
      EVERY(values->u[i] = value);
   }
   uint32_t kept = src->absolute ? ~SIGN : UINT32_MAX, flipped = src->negate ? SIGN : 0;
   EVERY(values->u[i] = (values->u[i] & kept) ^ flipped);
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

VECTORISED static void
run(eu_thread *thread, const eu_instr *instr, uint32_t enabled, bool flushes)
{
   static const uint32_t bits[LANES] = {1 << 0,  1 << 1,  1 << 2,  1 << 3, 1 << 4,  1 << 5,
                                        1 << 6,  1 << 7,  1 << 8,  1 << 9, 1 << 10, 1 << 11,
                                        1 << 12, 1 << 13, 1 << 14, 1 << 15};
   lanes a, b, c, old;
   load(thread, &instr->src[0], &a);
   copy(&b, &a);
   copy(&c, &a);
   if (instr->sources > 1)
      load(thread, &instr->src[1], &b);
   if (instr->sources > 2)
      load(thread, &instr->src[2], &c);
   if (instr->on_floats)
      compute_floats(instr, flushes, &a, &b, &c);
   else
      compute_integers(instr, &a, &b, &c);

   uint8_t *dst = &thread->registers[instr->dst.offset];
   copy(&old, dst);
   EVERY(old.u[i] = enabled & bits[i] ? a.u[i] : old.u[i]);
   copy(dst, &old);
}

void
intelsim_run_packed(eu_thread *thread, const eu_instr *instr, uint32_t enabled, bool flushes)
{
   run(thread, instr, enabled, flushes);
}
