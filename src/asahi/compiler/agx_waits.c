/* A wait drains a whole slot, so accesses fill one slot before they use the other. */
#include "asahi/compiler/agx_waits.h"

/* An operand's units, as masks for the word that holds its first and for the next. */
typedef struct span {
   unsigned word;
   uint64_t low, high;
} span;

static span
span_of(mir_operand operand)
{
   uint64_t units = util_mask(operand.size);
   unsigned first = operand.reg % 64;
   return (span){operand.reg / 64, units << first, units >> 1 >> (63 - first)};
}

static unsigned
find_conflicts(const agx_waits *waits, const mir_instr *instr)
{
   unsigned slots = 0;
   for (unsigned i = 0; i < instr->num_defs + instr->num_srcs; i++) {
      mir_operand operand = instr->operands[i];
      if (operand.kind == MIR_OPERAND_CONST || operand.kind == MIR_OPERAND_UNDEF ||
          operand.reg >= AGX_NUM_REGS)
         continue;
      span units = span_of(operand);
      for (unsigned slot = 0; slot < AGX_NUM_SLOTS; slot++) {
         const uint64_t *writes = waits->slots[slot].writes + units.word;
         slots |= (unsigned)((writes[0] & units.low) || (writes[1] & units.high)) << slot;
      }
   }
   return slots;
}

static unsigned
issue(agx_waits *waits, mir_instr *instr)
{
   unsigned drained = 0;
   if (waits->slots[waits->current].pending == AGX_MAX_PENDING)
      waits->current ^= 1;
   agx_slot *slot = &waits->slots[waits->current];
   if (slot->pending == AGX_MAX_PENDING) {
      *slot = (agx_slot){0};
      drained = 1u << waits->current;
   }

   slot->pending++;
   instr->imm[0] |= waits->current ? AGX_SLOT : 0;
   if (instr->num_defs) {
      span units = span_of(instr->operands[0]);
      slot->writes[units.word] |= units.low;
      slot->writes[units.word + 1] |= units.high;
   }
   return drained;
}

unsigned
agx_find_waits(agx_waits *waits, mir_instr *instr)
{
   unsigned slots = agx_op_has(instr->op, AGX_PROP_DRAINS)
                       ? (waits->slots[0].pending ? 1 : 0) | (waits->slots[1].pending ? 2 : 0)
                       : find_conflicts(waits, instr);
   for (unsigned slot = 0; slots >> slot; slot++) {
      if (slots >> slot & 1)
         waits->slots[slot] = (agx_slot){0};
   }
   return agx_op_has(instr->op, AGX_PROP_ASYNC) ? slots | issue(waits, instr) : slots;
}
