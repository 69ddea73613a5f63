/* Control flow. A channel that leaves the thread's path is parked until the thread reaches the
 * channel's target, which always lies ahead. Once none is left, the thread skips to JIP.
 */
#include "intel/sim/thread.h"

/* IGC puts no wait across a goto, join or jmpi that is taken, so those must outlast the pipes. */
static void
jump(eu_thread *thread, uint32_t target)
{
   eu_opcode opcode = thread->instr->opcode;
   if ((opcode == OP_GOTO || opcode == OP_JOIN || opcode == OP_JMPI) && target != thread->next_ip)
      intelsim_wait_as_annotated(thread, &(eu_annotation){.distance = 1, .pipes = UINT8_MAX});
   thread->next_ip = target;
}

static void
park(eu_thread *thread, uint32_t channels, uint32_t ip)
{
   if (!channels)
      return;
   if (ip < thread->next_ip)
      intelsim_fault(thread, "sends channels backwards");
   thread->active &= ~channels;

   unsigned at = thread->parked_count;
   while (at && thread->parked[at - 1].ip < ip)
      at--;
   if (at && thread->parked[at - 1].ip == ip) {
      thread->parked[at - 1].channels |= channels;
      return;
   }
   memmove(&thread->parked[at + 1], &thread->parked[at],
           (thread->parked_count++ - at) * sizeof(eu_parked));
   thread->parked[at] = (eu_parked){ip, channels};
}

/* On tgl two threads run in step, so one may drag the other through a block (erratum 1407528679).
 */
static void
skip_if_idle(eu_thread *thread, uint32_t target)
{
   unsigned count = thread->parked_count;
   bool wakes_next = count && thread->parked[count - 1].ip == thread->next_ip;
   bool dragged = thread->group->launch.errata && !thread->group->launch.dg2;
   if (!thread->active && !wakes_next && !dragged)
      jump(thread, target);
}

static void
loop_back(eu_thread *thread, uint32_t channels, uint32_t target)
{
   if (channels) {
      park(thread, thread->active & ~channels, thread->next_ip);
      jump(thread, target);
   }
}

/* The UIP of a break names the loop's `while`, but the channels resume after it. */
static uint32_t
after_while(eu_thread *thread, uint32_t ip)
{
   uint64_t address = thread->group->launch.heaps.instruction.base + ip;
   uint32_t word = eu_dword(intelsim_translate(thread, address, 4), 0);
   if (sim_bits(word, 0, 7) != OP_WHILE)
      intelsim_fault(thread, "has a UIP that is not at a while");
   return ip + (intelsim_is_compacted(word) ? 8 : 16);
}

/* An instruction of one channel decides for all. */
static uint32_t
select_channels(eu_thread *thread, const eu_instr *instr, uint32_t predicate)
{
   if (instr->size == 1)
      return predicate & 1 ? thread->active : 0;
   if (thread->active & ~(util_mask(instr->size) << instr->first_channel))
      intelsim_fault(thread, "is narrower than the channels that are on, 0x%x", thread->active);
   return thread->active & predicate << instr->first_channel;
}

void
intelsim_run_control(eu_thread *thread, const eu_instr *instr, uint32_t predicate)
{
   uint32_t jip = thread->ip + (uint32_t)instr->jip, uip = thread->ip + (uint32_t)instr->uip;
   if (instr->opcode == OP_NOP)
      return;
   if (instr->opcode == OP_JMPI) {
      if (predicate & 1)
         jump(thread, jip);
      return;
   }

   uint32_t chosen = select_channels(thread, instr, predicate);
   switch (instr->opcode) {
   case OP_IF: park(thread, thread->active & ~chosen, jip); break;
   case OP_ELSE: park(thread, thread->active, jip); break;
   case OP_BREAK: park(thread, chosen, after_while(thread, uip)); break;
   case OP_CONT:
   case OP_HALT: park(thread, chosen, uip); break;
   case OP_WHILE: loop_back(thread, chosen, jip); return;
   case OP_GOTO:
      if (instr->uip <= 0) {
         loop_back(thread, chosen, uip);
         return;
      }
      park(thread, chosen, uip);
      break;
   default: break;
   }
   skip_if_idle(thread, jip);
}
