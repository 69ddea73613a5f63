/* The fetch loop of a thread. Each worker decodes an instruction once in a dispatch. */
#include "intel/sim/thread.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
   SYNC_NOP = 0,
   SYNC_ALL_READ = 2,
   SYNC_ALL_WRITTEN = 3,
   SYNC_BARRIER = 14,
};

static void
describe_place(const eu_thread *thread, char *text, size_t size)
{
   const uint32_t *id = thread->group->id;
   switch (thread->group->launch.stage) {
   case STAGE_VERTEX: snprintf(text, size, "vertex %u of instance %u", id[0], id[1]); break;
   case STAGE_PIXEL: snprintf(text, size, "pixel (%u,%u)", id[0], id[1]); break;
   default:
      snprintf(text, size, "workgroup (%u,%u,%u), thread %u", id[0], id[1], id[2], thread->index);
   }
}

void
intelsim_fault(eu_thread *thread, const char *format, ...)
{
   eu_group *group = thread->group;
   const eu_instr *instr = thread->instr;
   char bytes[2 * sizeof(instr->bytes) + 1] = "";
   for (size_t i = 0; instr && i < instr->length; i++)
      snprintf(&bytes[2 * i], 3, "%02x", instr->bytes[i]);

   char place[64];
   describe_place(thread, place, sizeof(place));
   size_t used = (size_t)snprintf(
      group->fault, sizeof(group->fault), "shader 0x%" PRIx64 "+0x%x, %s: %s [%s] ",
      group->launch.heaps.instruction.base + group->launch.entry, thread->ip - group->launch.entry,
      place, instr && instr->info->name ? instr->info->name : "instruction", bytes);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(group->fault + used, sizeof(group->fault) - used, format, arguments);
   va_end(arguments);
   longjmp(group->on_fault, 1);
}

uint8_t *
intelsim_translate(eu_thread *thread, uint64_t address, uint64_t size)
{
   sim_mapping *recent = thread->group->recent;
   address = sim_address(address);
   const sim_mapping *mapping = &recent[address - recent[0].address >= recent[0].size];
   if (address - mapping->address >= mapping->size) {
      const char *why;
      mapping = sim_vm_find(thread->group->launch.vm, address, SIM_READ, &why);
      if (!mapping)
         intelsim_fault(thread, "0x%" PRIx64 " is in no buffer that the submission lists", address);
      recent[1] = recent[0];
      recent[0] = *mapping;
   }
   if (address + size > mapping->address + mapping->size)
      intelsim_fault(thread, "%" PRIu64 " bytes at 0x%" PRIx64 " leave their buffer", size,
                     address);
   return mapping->data + (address - mapping->address);
}

static NOINLINE void
decode(eu_thread *thread, eu_instr *instr, uint64_t tag)
{
   const eu_launch *launch = &thread->group->launch;
   thread->instr = NULL;
   if (thread->ip % 8 || thread->ip >= launch->heaps.instruction.size)
      intelsim_fault(thread, "is misaligned or outside the instruction state");

   *instr = (eu_instr){0};
   memcpy(instr->bytes, intelsim_translate(thread, launch->heaps.instruction.base + thread->ip, 8),
          sizeof(instr->bytes));
   const char *error = intelsim_decode(instr, launch->dg2);
   thread->instr = instr;
   if (error)
      intelsim_fault(thread, "%s", error);
   instr->tag = tag;
}

/* Codes 2 and 3 combine the two flag registers; higher ones, groups of neighbouring bits. */
static uint32_t
evaluate_predicate(eu_thread *thread, const eu_instr *instr)
{
   unsigned code = instr->predicate, shift = instr->flag % 2 * 16;
   uint32_t bits = eu_dword(eu_register(thread, REG_FLAG + instr->flag / 2), 0) >> shift;
   bool all = code % 2;
   if (code >= 4) {
      unsigned width = 1u << (code / 2 - 1);
      for (unsigned at = 0; at < CHANNELS; at += width) {
         uint32_t group = (uint32_t)util_mask(width) << at;
         bits =
            (all ? (bits & group) == group : (bits & group) != 0) ? bits | group : bits & ~group;
      }
   } else if (code >= 2) {
      uint32_t other = eu_dword(eu_register(thread, REG_FLAG + 1 - instr->flag / 2), 0) >> shift;
      bits = all ? bits & other : bits | other;
   }
   return (instr->invert_predicate ? ~bits : bits) >> instr->first_channel;
}

/* Outside control flow, ce0 also shows channels that were never dispatched. */
static void
refresh_special_registers(eu_thread *thread, const eu_instr *instr)
{
   uint32_t enabled = thread->parked_count ? thread->active : UINT32_MAX;
   eu_set_dword(eu_register(thread, REG_CHANNEL_ENABLE), 0,
                enabled >> (instr->first_channel & ~7u));
   uint64_t clock[2] = {thread->group->executed};
   memcpy(eu_register(thread, REG_TIMESTAMP), clock, sizeof(clock));
}

static void
run_sync(eu_thread *thread, const eu_instr *instr)
{
   switch (instr->function) {
   case SYNC_NOP: break;
   case SYNC_ALL_READ:
   case SYNC_ALL_WRITTEN:
      intelsim_wait_for_tokens(thread, instr->src[0].immediate, instr->function != SYNC_ALL_READ);
      break;
   case SYNC_BARRIER:
      if (!thread->signalled_barrier && thread->active)
         intelsim_fault(thread, "hang: waits at a barrier that it has not signalled");
      if (thread->signalled_barrier)
         thread->state = THREAD_AT_BARRIER;
      break;
   default: intelsim_fault(thread, "has unknown function %u", instr->function);
   }
}

static void
claim_operand(eu_thread *thread, const eu_operand *operand, bool writes)
{
   uint64_t bytes = operand->footprint.bytes;
   intelsim_claim(thread, operand->footprint.reg, (bytes != 0) + (bytes >> REG_SIZE != 0), writes);
}

static void
run_arithmetic(eu_thread *thread, const eu_instr *instr, uint32_t enabled, uint32_t predicate)
{
   intelsim_check_uses(thread, &instr->uses);
   if (instr->reads_special)
      refresh_special_registers(thread, instr);
   intelsim_run_arithmetic(thread, instr, enabled, predicate);

   if (instr->pipe == PIPE_NONE) {
      for (unsigned i = 0; i < instr->sources; i++)
         claim_operand(thread, &instr->src[i], false);
      claim_operand(thread, &instr->dst, true);
   }
}

static void
execute(eu_thread *thread, const eu_instr *instr)
{
   uint32_t enabled = (uint32_t)util_mask(instr->size);
   if (!instr->no_mask)
      enabled &= thread->active >> instr->first_channel;
   if (unlikely(!thread->started) && !enabled)
      intelsim_fault(thread, "is the first and has no channel on (erratum 14015360517)");
   thread->started = true;

   uint32_t predicate = instr->predicate ? evaluate_predicate(thread, instr) : UINT32_MAX;
   if (instr->opcode != OP_SEL)
      enabled &= predicate;
   intelsim_wait_as_annotated(thread, &instr->annotation);

   switch (instr->info->unit) {
   case INTELSIM_SYNC: run_sync(thread, instr); break;
   case INTELSIM_CONTROL: intelsim_run_control(thread, instr, predicate); break;
   case INTELSIM_SEND:
      if (enabled || instr->ends_thread)
         intelsim_run_send(thread, instr, enabled);
      break;
   default:
      if (enabled)
         run_arithmetic(thread, instr, enabled, predicate);
   }
   if (instr->pipe != PIPE_NONE)
      intelsim_issue(thread, instr, enabled);
}

static void
advance(eu_thread *thread)
{
   if (thread->parked_count) {
      const eu_parked *nearest = &thread->parked[thread->parked_count - 1];
      if (nearest->ip < thread->next_ip) {
         intelsim_fault(thread, "passes +0x%x, where channels 0x%x wait",
                        nearest->ip - thread->group->launch.entry, nearest->channels);
      }
      if (nearest->ip == thread->next_ip) {
         thread->active |= nearest->channels;
         thread->parked_count--;
      }
   }
   thread->ip = thread->next_ip;
}

static void
run_instructions(eu_thread *thread, unsigned limit)
{
   eu_group *group = thread->group;
   for (; limit && thread->state == THREAD_RUNNING; limit--) {
      advance(thread);
      eu_instr *instr = &group->decoded[thread->ip / 8 % DECODED_INSTRUCTIONS];
      uint64_t tag = group->launch.serial << 32 | thread->ip;
      if (unlikely(instr->tag != tag))
         decode(thread, instr, tag);
      thread->instr = instr;
      thread->next_ip += instr->length;

      if (unlikely(++group->executed > group->launch.budget)) {
         intelsim_fault(thread, "hang: the workgroup has run %" PRIu64 " instructions",
                        group->launch.budget);
      }
      group->statistics.instructions[instr->info->unit]++;
      execute(thread, instr);
   }
}

void
intelsim_run_thread(eu_thread *thread, unsigned limit)
{
   const eu_group *group = thread->group;
   if (!sim_is_profiling(group->watch)) {
      run_instructions(thread, limit);
      return;
   }
   /* Parked channels come back as an instruction starts, and others leave as it ends. */
   for (; limit && thread->state == THREAD_RUNNING; limit--) {
      uint32_t before = thread->active;
      run_instructions(thread, 1);
      sim_watch_count(group->watch, sim_address(group->launch.heaps.instruction.base + thread->ip),
                      before | thread->active);
   }
}
