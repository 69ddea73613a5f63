/* The rules on types and regions. Hardware does not check them: it computes something else. */
#include "intel/sim/instruction.h"

static bool
is_immediate(const eu_operand *operand)
{
   return operand->file == FILE_IMMEDIATE || operand->file == FILE_VECTOR;
}

static bool
is_scalar(const eu_operand *operand)
{
   return !operand->vertical && !operand->horizontal && !operand->address_per_row;
}

static const char *
check_type(eu_type type)
{
   if (type_size(type) == 8)
      return "has a 64-bit type, which this GPU lacks";
   if (type_is_float(type) && type != TYPE_HF && type != TYPE_F)
      return "has a reserved type";
   return NULL;
}

static const char *
check_extent(const eu_instr *instr, const eu_operand *operand)
{
   if (operand->file != FILE_REGISTER && operand->file != FILE_ACCUMULATOR)
      return NULL;
   unsigned size = type_size(operand->type), reg = (unsigned)operand->offset / REG_SIZE;
   unsigned start = (unsigned)operand->offset % REG_SIZE, end = 0;
   for (unsigned i = 0; i < instr->size; i++)
      end = MAX2(end, start + operand->elements[i] + size);

   if (start % size)
      return "an operand is not aligned to its type";
   if (end > 2 * REG_SIZE)
      return "an operand spans more than two registers";
   bool is_last =
      operand->file == FILE_ACCUMULATOR ? reg == ACCUMULATORS - 1 : reg >= GRF_COUNT - 1;
   bool is_flag = reg == REG_FLAG || reg == REG_FLAG + 1;
   if ((is_last && end > REG_SIZE) || (is_flag && end > 4))
      return "an operand runs past the end of its register file";
   return NULL;
}

static const char *
check_source_region(const eu_instr *instr, const eu_operand *src)
{
   if (is_immediate(src) || instr->sources == 3)
      return NULL;
   if (src->width > instr->size)
      return "a source is wider than the execution size";
   if (src->address_per_row)
      return NULL;
   if (src->width == 1 && src->horizontal)
      return "a source of width 1 needs a horizontal stride of 0";
   if (src->width == instr->size && src->horizontal &&
       src->vertical != src->width * src->horizontal)
      return "a source of one row needs a vertical stride of its width times its horizontal stride";

   unsigned start = (unsigned)src->offset % REG_SIZE;
   for (unsigned i = 0; src->file == FILE_REGISTER && i < instr->size; i += src->width) {
      unsigned first = start + src->elements[i], last = start + src->elements[i + src->width - 1];
      if (first / REG_SIZE != last / REG_SIZE)
         return "a row of a source crosses into the next register";
   }
   return NULL;
}

static const char *
check_source(const eu_instr *instr, unsigned index)
{
   const eu_operand *src = &instr->src[index];
   unsigned flags = instr->info->flags;
   const char *error = check_type(src->type);
   if (error)
      return error;
   if (src->file == FILE_NULL)
      return "a source is null";
   if (type_is_float(src->type) != instr->on_floats)
      return "mixes integer and float sources";
   if (!(flags & (instr->on_floats ? TAKES_FLOATS : TAKES_INTEGERS)) ||
       ((flags & TAKES_DWORDS) && type_size(src->type) != 4 && !is_immediate(src)))
      return "does not take this type";
   if (index && type_size(src->type) == 1)
      return "only the first source may have a byte type";
   if (((flags & NO_MODIFIERS) && src->negate) ||
       ((flags & (NO_MODIFIERS | IS_LOGIC)) && src->absolute))
      return "does not take this source modifier";
   error = check_extent(instr, src);
   return error ? error : check_source_region(instr, src);
}

static const char *
check_operation(const eu_instr *instr, bool dg2)
{
   eu_condition condition = instr->condition;
   if (condition > COND_LE && condition != COND_UNORDERED)
      return "has a condition that is not simulated";
   if ((instr->opcode == OP_CMP || instr->opcode == OP_CSEL) && !condition)
      return "needs a condition";
   if (instr->opcode == OP_SEL && condition && instr->predicate)
      return "has both a predicate and a condition";

   if (instr->opcode == OP_MATH) {
      bool divides = instr->function == MATH_QUOTIENT || instr->function == MATH_REMAINDER;
      if (divides ? dg2 : !instr->function || instr->function > MATH_COS)
         return "has a function that this GPU lacks";
      if (divides == instr->on_floats)
         return "does not take this type";
   }

   bool multiplies = instr->opcode == OP_MUL || instr->opcode == OP_MAC || instr->opcode == OP_MAD;
   if (multiplies && !instr->on_floats && type_size(instr->src[instr->sources - 1].type) == 4)
      return "multiplies by 32 bits, but the last factor may have only 16";
   return NULL;
}

static const char *
check_destination(const eu_instr *instr)
{
   const eu_operand *dst = &instr->dst, *first = &instr->src[0];
   unsigned size = type_size(dst->type), step = dst->vertical * size, execution = 2;
   for (unsigned i = 0; i < instr->sources; i++)
      execution = MAX2(execution, type_size(instr->src[i].type));

   if (!step)
      return "the destination has a stride of 0";
   if (dst->file == FILE_REGISTER && dst->offset / REG_SIZE > REG_FLAG + 1 &&
       dst->offset / REG_SIZE != REG_CONTROL)
      return "the destination is read-only";
   if (instr->size == 1)
      return NULL;

   bool moves_bytes = instr->opcode == OP_MOV && size == 1 && type_size(first->type) == 1 &&
                      !instr->saturate && !first->negate && !first->absolute;
   bool packs_halves = instr->on_floats && dst->type == TYPE_HF && dst->vertical == 1;
   bool converts_half = instr->on_floats && first->type == TYPE_HF && !type_is_float(dst->type);
   if (size < execution && step != execution && !moves_bytes && !packs_halves && !converts_half)
      return "a narrowing destination needs a stride of the ratio of the sizes";
   if (size < execution && packs_halves && instr->size > 8)
      return "packs more than 8 floats into halves";
   if (step != 4 && (instr->on_floats ? converts_half : dst->type == TYPE_HF))
      return "a conversion between integers and halves needs a destination stride of 4 bytes";
   return NULL;
}

/* The float pipe of dg2 cannot move data between channels. */
static const char *
check_float_pipe(const eu_instr *instr)
{
   const eu_operand *dst = &instr->dst;
   for (unsigned s = 0; s < instr->sources; s++) {
      const eu_operand *src = &instr->src[s];
      if (src->address_per_row)
         return "the float pipe cannot take an address for each row";
      if (is_scalar(src) || instr->size == 1 || src->file == FILE_INDIRECT)
         continue;
      for (unsigned i = 0; i < instr->size; i++) {
         if ((src->offset + src->elements[i] - dst->offset - dst->elements[i]) % REG_SIZE)
            return "with a float destination, a source's channels must lie where its own do";
      }
   }
   return NULL;
}

const char *
intelsim_check_operands(const eu_instr *instr, bool dg2)
{
   const char *error = check_type(instr->dst.type);
   for (unsigned i = 0; !error && i < instr->sources; i++)
      error = check_source(instr, i);
   if (!error)
      error = check_operation(instr, dg2);
   if (!error)
      error = check_extent(instr, &instr->dst);
   if (!error)
      error = check_destination(instr);
   if (!error && dg2 && type_is_float(instr->dst.type) && instr->opcode != OP_MATH)
      error = check_float_pipe(instr);
   return error;
}
