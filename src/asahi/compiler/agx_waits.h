/* Which asynchronous accesses are in flight, and when an instruction must wait for them.
 *
 * Nothing stays in flight over a jump or a change of the lane mask. So wherever control may arrive,
 * the state that falls into that place is the worst, and one walk in layout order is enough.
 */
#pragma once

#include "asahi/isa/agx_isa.h"

typedef struct agx_slot {
   uint64_t writes[AGX_NUM_REGS / 64 + 1]; /* the last word stays zero */
   unsigned pending;
} agx_slot;

typedef struct agx_waits {
   agx_slot slots[AGX_NUM_SLOTS];
   unsigned current; /* the slot that the next access joins if there is room */
} agx_waits;

unsigned agx_find_waits(agx_waits *waits, mir_instr *instr);

/* Returns a bit for each slot to wait for before the instruction, and gives it its slot. */
static inline unsigned
agx_track_instr(agx_waits *waits, mir_instr *instr)
{
   bool is_idle = !(waits->slots[0].pending | waits->slots[1].pending);
   return is_idle && !agx_op_has(instr->op, AGX_PROP_ASYNC) ? 0 : agx_find_waits(waits, instr);
}
