/* Jumps, waits, barriers and the end of a program. All of them run even when no lane is active. */
#include "asahi/sim/wave.h"

#define DEVICE_FENCE 0x96

static void
run_jump(agxsim_wave *wave, const agxsim_instr *instr)
{
   if ((wave->exec != 0) != instr->invert)
      wave->pc = instr->pc + (uint64_t)(int64_t)instr->immediate;
}

static void
run_wait(agxsim_wave *wave, const agxsim_instr *instr)
{
   wave->slots[instr->slot] = (agxsim_slot){0};
}

static void
require_idle_slots(agxsim_wave *wave)
{
   for (unsigned slot = 0; slot < WAIT_SLOTS; slot++) {
      if (wave->slots[slot].count)
         agxsim_fault(wave, "is reached with accesses pending: needs wait %u", slot);
   }
}

static void
run_barrier(agxsim_wave *wave, const agxsim_instr *instr)
{
   require_idle_slots(wave);
   wave->state = WAVE_WAITING;
}

/* There are no caches to flush. Mesa waits only before the first of a sequence of these. */
static void
run_memory_barrier(agxsim_wave *wave, const agxsim_instr *instr)
{
   if (instr->op == DEVICE_FENCE)
      require_idle_slots(wave);
}

static void
run_stop(agxsim_wave *wave, const agxsim_instr *instr)
{
   const agxsim_group *group = wave->group;
   agxsim_stage stage = wave->role == AGXSIM_MAIN ? group->launch->stage : AGXSIM_COMPUTE;
   if (stage == AGXSIM_VERTEX && !group->has_all_outputs)
      agxsim_fault(wave, "ends a vertex shader that has not marked its last output");
   if (stage == AGXSIM_FRAGMENT &&
       memcmp(group->pixels.untested, (uint8_t[LANES]){0}, sizeof(group->pixels.untested)) != 0)
      agxsim_fault(wave, "leaves a sample neither killed nor tested");
   wave->state = WAVE_ENDED;
}

static void
run_trap(agxsim_wave *wave, const agxsim_instr *instr)
{
   agxsim_fault(wave, "is reached");
}

static void
decode_memory_barrier(agxsim_decoder *d)
{
   static const uint8_t known[] = {DEVICE_FENCE, 0x99, 0x9a, 0x9d, 0x9e, 0xa9,
                                   0xaa,         0xad, 0xae, 0x03, 0x33, 0x40};
   agxsim_begin(d, "memory_barrier", run_memory_barrier, 2);
   d->instr->op = agxsim_take(d, 8, 8);
   if (!memchr(known, d->instr->op, sizeof(known)))
      agxsim_fault(d->wave, "is of the unknown kind 0x%02x", d->instr->op);
}

/* The short jump is the one with which the helper program steps over a doorbell. */
static bool
decode_jump(agxsim_decoder *d, bool if_none)
{
   unsigned form = agxsim_take(d, 8, 8);
   bool is_short = form == 0 && if_none;
   if (form != 0xc0 && !is_short)
      return false;
   agxsim_begin(d, if_none ? "jmp_exec_none" : "jmp_exec_any", run_jump, is_short ? 4 : 6);
   d->instr->invert = if_none;
   d->instr->immediate = (int32_t)agxsim_take(d, 16, is_short ? 8 : 32);
   if (is_short && d->wave->role != AGXSIM_HELPER)
      agxsim_fault(d->wave, "has a form that is known only in the helper program");
   return true;
}

bool
agxsim_decode_control(agxsim_decoder *d)
{
   switch (d->bytes[0]) {
   case 0x00:
   case 0x20:
      if (!decode_jump(d, d->bytes[0]))
         return false;
      break;
   case 0x38:
      agxsim_begin(d, "wait", run_wait, 2);
      d->instr->slot = agxsim_take(d, 8, 1);
      break;
   case 0x68:
      agxsim_begin(d, "threadgroup_barrier", run_barrier, 2);
      if (d->wave->role != AGXSIM_MAIN)
         agxsim_fault(d->wave, "has no workgroup to wait for");
      break;
   case 0xf5: decode_memory_barrier(d); break;
   case 0x88: agxsim_begin(d, "stop", run_stop, 2); break;
   case 0x08: agxsim_begin(d, "trap", run_trap, 2); break;
   default: return false;
   }
   agxsim_take(d, 6, 2);
   d->instr->unit = AGXSIM_CONTROL;
   d->instr->runs_without_lanes = true;
   return true;
}
