/* Reads and writes regions. */
#include "intel/sim/alu.h"

#define GATHER(element_type)                                                                       \
   for (unsigned i = 0; i < count; i++) {                                                          \
      element_type element;                                                                        \
      memcpy(&element, base + elements[i], sizeof(element));                                       \
      values[i] = (int64_t)element;                                                                \
   }

static ALWAYS_INLINE void
gather(int64_t *restrict values, const uint8_t *base, const uint8_t *elements, unsigned count,
       eu_type type)
{
   switch (type) {
   case TYPE_UB: GATHER(uint8_t) break;
   case TYPE_B: GATHER(int8_t) break;
   case TYPE_UW:
   case TYPE_HF: GATHER(uint16_t) break;
   case TYPE_W: GATHER(int16_t) break;
   case TYPE_UD:
   case TYPE_F: GATHER(uint32_t) break;
   case TYPE_D: GATHER(int32_t) break;
   }
}

/* Code may read channels whose result it does not use, so a read wraps round the register file. */
static uint8_t *
follow_address(eu_thread *thread, const eu_operand *operand, unsigned channel, bool writing)
{
   unsigned word = operand->address + (operand->address_per_row ? channel / operand->width : 0);
   if (word >= REG_SIZE / 2)
      intelsim_fault(thread, "runs past the end of the address register");

   uint16_t address;
   memcpy(&address, eu_register(thread, REG_ADDRESS) + 2 * (size_t)word, sizeof(address));
   unsigned at = (unsigned)(address + operand->offset + operand->elements[channel]);
   unsigned size = type_size(operand->type);
   if (at % size || (writing && at >= GRF_COUNT * REG_SIZE))
      intelsim_fault(thread, "channel %u has the bad register address 0x%x", channel, at);
   at %= GRF_COUNT * REG_SIZE;
   if (writing)
      intelsim_check_write(thread, (eu_footprint){util_mask(size) << at % REG_SIZE, at / REG_SIZE});
   return &thread->registers[at];
}

/* A packed float has a sign, three bits of exponent and four of fraction. */
static int64_t
vector_element(const eu_operand *src, unsigned channel)
{
   if (src->type != TYPE_F) {
      uint32_t nibble = sim_bits(src->immediate, channel % 8 * 4, 4);
      return src->type == TYPE_W ? util_sign_extend(nibble, 4) : nibble;
   }
   uint32_t byte = sim_bits(src->immediate, channel % 4 * 8, 8), magnitude = byte & 0x7f;
   return (byte >> 7) << 31 | (magnitude ? (magnitude << 19) + (124u << 23) : 0);
}

void
intelsim_read_operand(eu_thread *thread, const eu_operand *src, uint32_t enabled,
                      int64_t *restrict values)
{
   unsigned count = thread->instr->size;
   switch (src->file) {
   case FILE_REGISTER:
      gather(values, &thread->registers[src->offset], src->elements, count, src->type);
      break;
   case FILE_ACCUMULATOR:
      EACH(values[i] = thread->accumulators[(src->offset + src->elements[i]) / 2]);
      break;
   case FILE_INDIRECT:
      EACH(values[i] = 0);
      FOR_CHANNELS(i, enabled)
      {
         const uint8_t *element = follow_address(thread, src, (unsigned)i, false);
         gather(&values[i], element, &(const uint8_t){0}, 1, src->type);
      }
      break;
   case FILE_VECTOR: EACH(values[i] = vector_element(src, i)); break;
   default: EACH(values[i] = type_wrap(src->type, src->immediate));
   }
}

void
intelsim_write_operand(eu_thread *thread, const eu_operand *dst, uint32_t enabled,
                       const int64_t *restrict values)
{
   unsigned size = type_size(dst->type);
   if (dst->file == FILE_ACCUMULATOR) {
      FOR_CHANNELS(i, enabled)
      thread->accumulators[(dst->offset + dst->elements[i]) / 2] = values[i];
   } else if (dst->file == FILE_INDIRECT) {
      FOR_CHANNELS(i, enabled)
      memcpy(follow_address(thread, dst, (unsigned)i, true), &values[i], size);
   } else if (dst->file == FILE_REGISTER) {
      uint8_t *base = &thread->registers[dst->offset];
      FOR_CHANNELS(i, enabled)
      {
         if (size == 4)
            memcpy(base + dst->elements[i], &values[i], 4);
         else if (size == 2)
            memcpy(base + dst->elements[i], &values[i], 2);
         else
            base[dst->elements[i]] = (uint8_t)values[i];
      }
   }
}
