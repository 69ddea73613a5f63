/* Fetches commands and runs them. Each finishes before the next starts. */
#include "intel/sim/streamer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MAX_COMMANDS (UINT64_C(1) << 26)

enum {
   TYPE_MI = 0,
   TYPE_PIPELINE = 3,
   MI_SET_PREDICATE = 0x01,
   MI_FIRST_WITH_LENGTH = 0x10,
   SUBTYPE_SINGLE_DWORD = 1,
};

void
intelsim_refuse(intelsim_streamer *s, const char *format, ...)
{
   size_t used =
      (size_t)snprintf(s->fault, sizeof(s->fault), "%s at 0x%" PRIx64 ": ", s->name, s->address);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(s->fault + used, sizeof(s->fault) - used, format, arguments);
   va_end(arguments);
   longjmp(s->on_fault, 1);
}

uint8_t *
intelsim_find_range(intelsim_streamer *s, uint64_t address, uint64_t *size)
{
   const char *why;
   address = sim_address(address);
   const sim_mapping *mapping = sim_vm_find(s->vm, address, SIM_READ, &why);
   if (!mapping)
      intelsim_refuse(s, "0x%" PRIx64 " is in no buffer that the submission lists", address);
   *size = MIN2(*size, mapping->address + mapping->size - address);
   return mapping->data + (address - mapping->address);
}

void
intelsim_read_memory(intelsim_streamer *s, uint64_t address, void *to, size_t size)
{
   for (uint64_t done = 0, part; done < size; done += part) {
      part = size - done;
      const uint8_t *from = intelsim_find_range(s, address + done, &part);
      memcpy((uint8_t *)to + done, from, part);
   }
}

void
intelsim_write_memory(intelsim_streamer *s, uint64_t address, const void *from, size_t size)
{
   atomic_thread_fence(memory_order_release);
   for (uint64_t done = 0, part; done < size; done += part) {
      part = size - done;
      uint8_t *to = intelsim_find_range(s, address + done, &part);
      memcpy(to, (const uint8_t *)from + done, part);
   }
}

uint64_t
intelsim_timestamp(void)
{
   const uint64_t ticks_per_10_us = INTELSIM_TIMESTAMP_HZ / 100000;
   return (uint64_t)sim_now_ns() / 100 * ticks_per_10_us / 100;
}

static const intelsim_command *
identify(intelsim_streamer *s, uint32_t header)
{
   const intelsim_command *command = NULL;
   bool has_length = false;
   if (header >> 29 == TYPE_MI) {
      command = intelsim_find_mi_command(header >> 23);
      has_length = header >> 23 >= MI_FIRST_WITH_LENGTH;
   } else if (header >> 29 == TYPE_PIPELINE) {
      command = intelsim_find_pipeline_command(header >> 16);
      has_length = sim_bits(header, 27, 2) != SUBTYPE_SINGLE_DWORD;
   }
   if (!command)
      intelsim_refuse(s, "unknown header 0x%08x", header);

   s->name = command->name;
   s->length = has_length ? sim_bits(header, 0, 8) + 2 : 1;
   if (command->chips == (s->dg2 ? INTELSIM_TGL_ONLY : INTELSIM_DG2_ONLY))
      intelsim_refuse(s, "this GPU has no such command");
   if (command->length && command->length != s->length)
      intelsim_refuse(s, "has %u dwords, not %u", s->length, command->length);
   return command;
}

static void
check_prefetch(intelsim_streamer *s)
{
   const char *why;
   unsigned distance = s->dg2 ? 1024 : 512;
   if (s->errata && !sim_vm_find(s->vm, s->address + distance, SIM_READ, &why))
      intelsim_refuse(s, "the streamer reads %u bytes ahead, which is past the buffer", distance);
}

static void
run_commands(intelsim_streamer *s)
{
   for (uint64_t count = 0; !s->ended; count++) {
      s->address = s->next;
      s->name = "command";
      if (count == MAX_COMMANDS)
         intelsim_refuse(s, "hang: the batch does not end");

      intelsim_read_memory(s, s->address, s->dwords, 4);
      const intelsim_command *command = identify(s, s->dwords[0]);
      check_prefetch(s);
      intelsim_read_memory(s, s->address, s->dwords, s->length * sizeof(uint32_t));
      s->next += s->length * sizeof(uint32_t);
      if (command->run && (!s->skipping || command->opcode == MI_SET_PREDICATE))
         command->run(s);
   }
}

bool
intelsim_run_batch(intelsim_streamer *s, uint64_t address)
{
   s->next = address;
   if (setjmp(s->on_fault))
      return false;
   run_commands(s);
   return true;
}
