/* What the compute and the vertex data master have in common: words, links and calls. */
#include "asahi/sim/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define STREAM_OVERREAD 0x800

void
agxsim_refuse(agxsim_reader *r, const char *format, ...)
{
   char *text = r->submission->fault;
   int used = r->block ? snprintf(text, SIM_MESSAGE_SIZE, "stream at 0x%" PRIx64 ": ", r->block)
                       : snprintf(text, SIM_MESSAGE_SIZE, "command: ");
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(text + used, SIM_MESSAGE_SIZE - (size_t)used, format, arguments);
   va_end(arguments);
   longjmp(r->on_fault, 1);
}

void
agxsim_read_memory(agxsim_reader *r, const char *what, uint64_t address, void *to, size_t size)
{
   for (size_t done = 0; done < size;) {
      const char *why;
      const sim_mapping *mapping = sim_vm_find(r->submission->vm, address + done, SIM_READ, &why);
      if (!mapping)
         agxsim_refuse(r, "%s at 0x%" PRIx64 " %s", what, address + done, why);
      uint64_t offset = address + done - mapping->address;
      size_t part = MIN2(size - done, mapping->size - offset);
      memcpy((uint8_t *)to + done, mapping->data + offset, part);
      done += part;
   }
}

uint32_t
agxsim_next_word(agxsim_reader *r)
{
   uint32_t word, ahead;
   if (r->next + 4 > r->end)
      agxsim_refuse(r, "runs past the end that the command gives");
   agxsim_read_memory(r, "the stream", r->next, &word, 4);
   agxsim_read_memory(r, "what the GPU reads ahead", r->next + STREAM_OVERREAD, &ahead, 4);
   r->next += 4;
   return word;
}

uint32_t
agxsim_begin_block(agxsim_reader *r)
{
   r->block = r->next;
   if (r->block % 4)
      agxsim_refuse(r, "is not aligned");
   return agxsim_next_word(r);
}

uint64_t
agxsim_next_address(agxsim_reader *r, const char *what)
{
   uint64_t address = (uint64_t)agxsim_next_word(r) << 32;
   address |= agxsim_next_word(r);
   agxsim_expect_bits(r, what, address, util_mask(40) - 3, 0);
   return address;
}

void
agxsim_expect_bits(agxsim_reader *r, const char *what, uint64_t word, uint64_t free_bits,
                   uint64_t fixed)
{
   if ((word & ~free_bits) != fixed) {
      agxsim_refuse(r, "%s 0x%" PRIx64 " has unknown values in bits 0x%" PRIx64, what, word,
                    (word & ~free_bits) ^ fixed);
   }
}

/* The command's end bounds only the first part of a stream. */
void
agxsim_follow_link(agxsim_reader *r, uint32_t header)
{
   agxsim_expect_bits(r, "the link", header, 0xf00000ff, 0);
   uint64_t target = (uint64_t)(header & 0xff) << 32 | agxsim_next_word(r);
   if (sim_bits(header, 28, 1)) {
      if (r->return_to)
         agxsim_refuse(r, "a call inside a call");
      r->return_to = r->next;
   }
   r->next = target;
   r->end = UINT64_MAX;
}

void
agxsim_return(agxsim_reader *r)
{
   if (!r->return_to)
      agxsim_refuse(r, "a return without a call");
   r->next = r->return_to;
   r->return_to = 0;
}
