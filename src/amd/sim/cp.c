/* There are no caches and every packet finishes before the next starts, so flushes and waits for
 * idle have nothing to do.
 */
#include "amd/sim/cp.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "amd/sim/packet.h"
#include "sim/trace.h"

#define ONE_WORD_NOP 0xffff1000u
#define MAX_PACKETS (UINT64_C(1) << 26)
#define HANG_NS (10 * SIM_NS_PER_SECOND) /* the kernel's timeout on the graphics ring */
#define POLL_NS 100000

typedef amdsim_processor processor;

void
amdsim_packet_fault(processor *cp, const char *format, ...)
{
   char *message = cp->submission->fault;
   int length = snprintf(message, SIM_MESSAGE_SIZE, "%s at 0x%" PRIx64 ": ", cp->packet_name,
                         cp->packet_address);
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(message + length, SIM_MESSAGE_SIZE - (size_t)length, format, arguments);
   va_end(arguments);
   longjmp(cp->on_fault, 1);
}

/* Cuts `size` down to what is contiguous on the host. */
static uint8_t *
translate(processor *cp, uint64_t address, unsigned access, size_t *size)
{
   const char *why;
   address = sim_address(address);
   const sim_mapping *mapping = sim_vm_find(cp->submission->vm, address, access, &why);
   if (!mapping)
      amdsim_packet_fault(cp, "address 0x%" PRIx64 " %s", address, why);
   *size = MIN2(*size, mapping->address + mapping->size - address);
   return mapping->data + (address - mapping->address);
}

void
amdsim_packet_read(processor *cp, uint64_t address, void *data, size_t size)
{
   for (size_t done = 0, part; done < size; done += part) {
      part = size - done;
      const uint8_t *from = translate(cp, address + done, SIM_READ, &part);
      memcpy((uint8_t *)data + done, from, part);
   }
}

static void
write_memory(processor *cp, uint64_t address, const void *data, size_t size)
{
   /* The host may be polling this word to learn that earlier writes are there. */
   atomic_thread_fence(memory_order_release);
   for (size_t done = 0, part; done < size; done += part) {
      part = size - done;
      uint8_t *to = translate(cp, address + done, SIM_WRITE, &part);
      memmove(to, (const uint8_t *)data + done, part);
   }
}

static uint64_t
body_64(const processor *cp, unsigned index)
{
   return cp->body[index] | (uint64_t)cp->body[index + 1] << 32;
}

uint64_t
amdsim_packet_address(processor *cp, unsigned index, unsigned alignment)
{
   uint64_t address = body_64(cp, index);
   if (address % alignment)
      amdsim_packet_fault(cp, "address 0x%" PRIx64 " is not a multiple of %u", address, alignment);
   return address;
}

static void
need_dwords(processor *cp, unsigned count)
{
   if (cp->body_dwords < count)
      amdsim_packet_fault(cp, "the body has %u dwords and needs %u", cp->body_dwords, count);
}

void
amdsim_packet_set_register(processor *cp, uint32_t address, uint32_t value)
{
   if (!amdsim_register_write(&cp->registers, address, value))
      amdsim_packet_fault(cp, "unknown register 0x%x", address);
}

static void
set_registers(processor *cp, uint32_t base, uint32_t end)
{
   uint32_t address = base + sim_bits(cp->body[0], 0, 16) * 4;
   for (uint32_t i = 1; i < cp->body_dwords; i++, address += 4) {
      if (address >= end)
         amdsim_packet_fault(cp, "register 0x%x is out of this packet's range", address);
      amdsim_packet_set_register(cp, address, cp->body[i]);
   }
}

static void
set_sh_registers(processor *cp)
{
   set_registers(cp, AMDSIM_SH_BASE, AMDSIM_SH_END);
}

static void
set_context_registers(processor *cp)
{
   set_registers(cp, AMDSIM_CONTEXT_BASE, AMDSIM_CONTEXT_END);
   cp->just_drew = false;
}

static void
set_uconfig_registers(processor *cp)
{
   set_registers(cp, AMDSIM_UCONFIG_BASE, AMDSIM_UCONFIG_END);
}

static void
load_sh_registers(processor *cp)
{
   uint64_t address = amdsim_packet_address(cp, 0, 4);
   if (cp->body[2] >> 16)
      amdsim_packet_fault(cp, "data format 0x%x is not simulated", cp->body[2] >> 16);
   for (uint32_t i = 0; i < sim_bits(cp->body[3], 0, 14); i++) {
      uint32_t value;
      amdsim_packet_read(cp, address + i * sizeof(value), &value, sizeof(value));
      amdsim_packet_set_register(cp, AMDSIM_SH_BASE + (cp->body[2] + i) * 4, value);
   }
}

static void
ignore(processor *cp)
{
}

static void
clear_state(processor *cp)
{
   amdsim_registers_clear_context(&cp->registers);
   cp->context_cleared = true;
}

static void
set_base(processor *cp)
{
   if (sim_bits(cp->body[0], 0, 4) != 1)
      amdsim_packet_fault(cp, "base %u is not simulated", sim_bits(cp->body[0], 0, 4));
   cp->indirect_base = amdsim_packet_address(cp, 1, 4);
}

static void
dispatch(processor *cp, const uint32_t size[3], uint32_t initiator)
{
   uint64_t before = cp->submission->statistics.invocations;
   if (!amdsim_dispatch(cp->submission, &cp->registers, size, initiator))
      longjmp(cp->on_fault, 1);

   uint32_t counting = 1;
   amdsim_register_read(&cp->registers, COMPUTE_PIPELINESTAT_ENABLE, &counting);
   if ((counting & 1) && !cp->statistics_stopped)
      cp->counters[COUNTER_COMPUTE_INVOCATIONS] += cp->submission->statistics.invocations - before;
}

static void
dispatch_direct(processor *cp)
{
   dispatch(cp, cp->body, cp->body[3]);
}

/* The compute rings take an address where the graphics ring takes an offset. */
static void
dispatch_indirect(processor *cp)
{
   unsigned dwords = cp->compute_ring ? 3 : 2;
   if (cp->body_dwords != dwords)
      amdsim_packet_fault(cp, "the body has %u dwords, but %u on this ring", cp->body_dwords,
                          dwords);

   uint32_t size[3];
   uint64_t address =
      cp->compute_ring ? amdsim_packet_address(cp, 0, 4) : cp->indirect_base + cp->body[0];
   amdsim_packet_read(cp, address, size, sizeof(size));
   dispatch(cp, size, cp->body[dwords - 1]);
}

static void
indirect_buffer(processor *cp)
{
   amdsim_ib ib = {amdsim_packet_address(cp, 0, 4), sim_bits(cp->body[2], 0, 20)};
   bool chains = sim_bits(cp->body[2], 20, 1);
   if (chains && cp->levels[cp->level].dwords)
      amdsim_packet_fault(cp, "a chain must be the last packet of its buffer");
   if (!chains && (cp->compute_ring || cp->level))
      amdsim_packet_fault(cp, "only a first-level buffer of the graphics ring can call another");
   cp->level += !chains;
   cp->levels[cp->level] = ib;
}

static void
conditional_execute(processor *cp)
{
   uint32_t condition, dwords = sim_bits(cp->body[3], 0, 14);
   amdsim_ib *ib = &cp->levels[cp->level];
   if (dwords > ib->dwords)
      amdsim_packet_fault(cp, "it covers %u dwords, but the buffer has %u left", dwords,
                          ib->dwords);
   amdsim_packet_read(cp, amdsim_packet_address(cp, 0, 4), &condition, sizeof(condition));
   if (!condition)
      *ib = (amdsim_ib){ib->address + dwords * sizeof(uint32_t), ib->dwords - dwords};
}

static void
set_predication(processor *cp)
{
   enum {
      CLEAR = 0,
      BOOL64 = 3,
      BOOL32 = 4
   };
   unsigned operation = sim_bits(cp->body[0], 16, 3);
   cp->skip_predicated = false;
   if (operation == CLEAR)
      return;
   if (operation != BOOL64 && operation != BOOL32)
      amdsim_packet_fault(cp, "operation %u is not simulated", operation);

   uint64_t value = 0;
   amdsim_packet_read(cp, amdsim_packet_address(cp, 1, 4), &value, operation == BOOL64 ? 8 : 4);
   cp->skip_predicated = (value != 0) != sim_bits(cp->body[0], 8, 1);
}

/* WRITE_DATA and COPY_DATA have three routes to memory, which differ only in caching. */
static void
need_memory_destination(processor *cp)
{
   unsigned destination = sim_bits(cp->body[0], 8, 4);
   if (destination != 1 && destination != 2 && destination != 5)
      amdsim_packet_fault(cp, "destination %u is not simulated", destination);
}

static void
write_data(processor *cp)
{
   need_memory_destination(cp);
   uint64_t address = amdsim_packet_address(cp, 1, 4);
   unsigned step = sim_bits(cp->body[0], 16, 1) ? 0 : 4;
   for (uint32_t i = 3; i < cp->body_dwords; i++, address += step)
      write_memory(cp, address, &cp->body[i], sizeof(uint32_t));
}

static void
copy_data(processor *cp)
{
   enum {
      MEMORY = 1,
      L2 = 2,
      IMMEDIATE = 5,
      TIMESTAMP = 9
   };
   unsigned source = sim_bits(cp->body[0], 0, 4);
   size_t size = sim_bits(cp->body[0], 16, 1) ? 8 : 4;
   uint64_t value = 0;
   switch (source) {
   case MEMORY:
   case L2: amdsim_packet_read(cp, amdsim_packet_address(cp, 1, 4), &value, size); break;
   case IMMEDIATE: value = body_64(cp, 1); break;
   case TIMESTAMP: value = amdsim_clock(); break;
   default: amdsim_packet_fault(cp, "source %u is not simulated", source);
   }

   if (sim_bits(cp->body[0], 8, 4) == 0 && size == 4) {
      amdsim_packet_set_register(cp, cp->body[3] * 4, (uint32_t)value);
      return;
   }
   need_memory_destination(cp);
   write_memory(cp, amdsim_packet_address(cp, 3, 4), &value, size);
}

static void
fill_memory(processor *cp, uint64_t address, uint32_t value, size_t size)
{
   if ((address | size) % sizeof(value))
      amdsim_packet_fault(cp, "a fill needs an address and a size that are multiples of 4");
   for (size_t done = 0, part; done < size; done += part) {
      part = size - done;
      uint8_t *to = translate(cp, address + done, SIM_WRITE, &part);
      for (size_t at = 0; at < part; at += sizeof(value))
         memcpy(to + at, &value, sizeof(value));
   }
}

static void
dma_data(processor *cp)
{
   enum {
      GDS = 1,
      FROM_DATA = 2,
      TO_NOWHERE = 2
   };
   unsigned source = sim_bits(cp->body[0], 29, 2), destination = sim_bits(cp->body[0], 20, 2);
   uint64_t from = body_64(cp, 1), to = body_64(cp, 3);
   size_t size = sim_bits(cp->body[5], 0, 26);
   if (source == GDS || destination == GDS || sim_bits(cp->body[5], 26, 4))
      amdsim_packet_fault(cp, "transfers with GDS or registers are not simulated");

   /* Prefetches are rounded out to cache lines, and change nothing. */
   if (destination == TO_NOWHERE || (source != FROM_DATA && from == to))
      return;
   if (source == FROM_DATA) {
      fill_memory(cp, to, cp->body[1], size);
      return;
   }
   for (size_t done = 0, part; done < size; done += part) {
      part = size - done;
      const uint8_t *data = translate(cp, from + done, SIM_READ, &part);
      write_memory(cp, to + done, data, part);
   }
}

static bool
compare(processor *cp, unsigned function, uint32_t value, uint32_t reference)
{
   switch (function) {
   case 0: return true;
   case 1: return value < reference;
   case 2: return value <= reference;
   case 3: return value == reference;
   case 4: return value != reference;
   case 5: return value >= reference;
   case 6: return value > reference;
   default: amdsim_packet_fault(cp, "unknown comparison %u", function);
   }
}

static void
wait_for_memory(processor *cp)
{
   if (sim_bits(cp->body[0], 4, 4) != 1)
      amdsim_packet_fault(cp, "only waiting for memory is simulated");

   uint64_t address = amdsim_packet_address(cp, 1, 4);
   int64_t deadline = sim_now_ns() + HANG_NS;
   for (;;) {
      uint32_t value;
      amdsim_packet_read(cp, address, &value, sizeof(value));
      atomic_thread_fence(memory_order_acquire);
      if (compare(cp, sim_bits(cp->body[0], 0, 3), value & cp->body[4], cp->body[3]))
         return;
      if (sim_now_ns() > deadline || cp->submission->device->closing)
         amdsim_packet_fault(cp, "hang: 0x%" PRIx64 " stays 0x%x, with reference 0x%x", address,
                             value, cp->body[3]);
      nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
   }
}

static void
sample_pipeline_statistics(processor *cp)
{
   need_dwords(cp, 3);

   /* A compute ring has only the last counter, and writes it at the address itself. */
   size_t count = cp->compute_ring ? 1 : COUNTER_COUNT;
   write_memory(cp, amdsim_packet_address(cp, 1, 8), &cp->counters[COUNTER_COUNT - count],
                count * sizeof(cp->counters[0]));
}

/* Each render backend that exists writes its own count, with the top bit set, 16 bytes apart. */
static void
sample_passed_samples(processor *cp)
{
   need_dwords(cp, 3);
   for (uint64_t left = AMDSIM_ENABLED_BACKENDS; left;) {
      uint64_t backend = util_take_bit(&left);
      uint64_t count = cp->submission->statistics.passed_samples[backend] | UINT64_C(1) << 63;
      write_memory(cp, amdsim_packet_address(cp, 1, 8) + 16 * backend, &count, sizeof(count));
   }
}

static void
event_write(processor *cp)
{
   unsigned event = sim_bits(cp->body[0], 0, 6);
   switch (event) {
   case EVENT_ZPASS_DONE: sample_passed_samples(cp); break;
   case EVENT_SAMPLE_PIPELINESTAT: sample_pipeline_statistics(cp); break;
   case EVENT_PIPELINESTAT_START:
   case EVENT_PIPELINESTAT_STOP: cp->statistics_stopped = event == EVENT_PIPELINESTAT_STOP; break;
   case EVENT_SQ_NON_EVENT: cp->just_drew = false; break;
   case EVENT_CS_PARTIAL_FLUSH:
   case EVENT_VS_PARTIAL_FLUSH:
   case EVENT_PS_PARTIAL_FLUSH:
   case EVENT_VGT_STREAMOUT_SYNC:
   case EVENT_VGT_FLUSH:
   case EVENT_BREAK_BATCH:
   case EVENT_FLUSH_DFSM:
   case EVENT_CACHE_FLUSH_AND_INV:
   case EVENT_FLUSH_AND_INV_DB_META:
   case EVENT_FLUSH_AND_INV_CB_META: break;
   default: amdsim_packet_fault(cp, "event %u is not simulated", event);
   }
}

static void
release_memory(processor *cp)
{
   enum {
      DISCARD,
      VALUE_32,
      VALUE_64,
      TIMESTAMP
   };
   unsigned event = sim_bits(cp->body[0], 0, 6), data = sim_bits(cp->body[1], 29, 3);
   if (event != EVENT_CACHE_FLUSH_TS && event != EVENT_CACHE_FLUSH_AND_INV_TS &&
       event != EVENT_BOTTOM_OF_PIPE_TS && event != EVENT_FLUSH_AND_INV_DB_DATA_TS &&
       event != EVENT_FLUSH_AND_INV_CB_DATA_TS && event != EVENT_CS_DONE && event != EVENT_PS_DONE)
      amdsim_packet_fault(cp, "event %u does not mark the end of any work", event);
   if (data > TIMESTAMP)
      amdsim_packet_fault(cp, "data selection %u is not simulated", data);
   if (data == DISCARD)
      return;

   uint64_t value = data == TIMESTAMP ? amdsim_clock() : body_64(cp, 4);
   unsigned size = data == VALUE_32 ? 4 : 8;
   write_memory(cp, amdsim_packet_address(cp, 2, size), &value, size);
}

enum {
   OR_LONGER = 1 << 0,
   GRAPHICS_RING_ONLY = 1 << 1,
};

static const struct packet_type {
   const char *name;
   void (*run)(processor *cp);
   uint8_t body_dwords, flags;
} packet_types[256] = {
   [0x10] = {"NOP", ignore, 1, OR_LONGER},
   [0x11] = {"SET_BASE", set_base, 3, GRAPHICS_RING_ONLY},
   [0x12] = {"CLEAR_STATE", clear_state, 1, GRAPHICS_RING_ONLY},
   [0x13] = {"INDEX_BUFFER_SIZE", amdsim_set_index_count, 1, GRAPHICS_RING_ONLY},
   [0x15] = {"DISPATCH_DIRECT", dispatch_direct, 4},
   [0x16] = {"DISPATCH_INDIRECT", dispatch_indirect, 2, OR_LONGER},
   [0x20] = {"SET_PREDICATION", set_predication, 3, GRAPHICS_RING_ONLY},
   [0x22] = {"COND_EXEC", conditional_execute, 4},
   [0x24] = {"DRAW_INDIRECT", amdsim_draw_indirect, 4, GRAPHICS_RING_ONLY},
   [0x25] = {"DRAW_INDEX_INDIRECT", amdsim_draw_index_indirect, 4, GRAPHICS_RING_ONLY},
   [0x26] = {"INDEX_BASE", amdsim_set_index_base, 2, GRAPHICS_RING_ONLY},
   [0x27] = {"DRAW_INDEX_2", amdsim_draw_index_2, 5, GRAPHICS_RING_ONLY},
   [0x28] = {"CONTEXT_CONTROL", ignore, 2, GRAPHICS_RING_ONLY},
   [0x2c] = {"DRAW_INDIRECT_MULTI", amdsim_draw_indirect_multi, 9, GRAPHICS_RING_ONLY},
   [0x2d] = {"DRAW_INDEX_AUTO", amdsim_draw_index_auto, 2, GRAPHICS_RING_ONLY},
   [0x2f] = {"NUM_INSTANCES", amdsim_set_instances, 1, GRAPHICS_RING_ONLY},
   [0x35] = {"DRAW_INDEX_OFFSET_2", amdsim_draw_index_offset_2, 4, GRAPHICS_RING_ONLY},
   [0x37] = {"WRITE_DATA", write_data, 4, OR_LONGER},
   [0x38] = {"DRAW_INDEX_INDIRECT_MULTI", amdsim_draw_index_indirect_multi, 9, GRAPHICS_RING_ONLY},
   [0x3c] = {"WAIT_REG_MEM", wait_for_memory, 6},
   [0x3f] = {"INDIRECT_BUFFER", indirect_buffer, 3},
   [0x40] = {"COPY_DATA", copy_data, 5},
   [0x42] = {"PFP_SYNC_ME", ignore, 1, GRAPHICS_RING_ONLY},
   [0x46] = {"EVENT_WRITE", event_write, 1, OR_LONGER},
   [0x49] = {"RELEASE_MEM", release_memory, 7},
   [0x50] = {"DMA_DATA", dma_data, 6},
   [0x58] = {"ACQUIRE_MEM", ignore, 7},
   [0x63] = {"LOAD_SH_REG_INDEX", load_sh_registers, 4},
   [0x69] = {"SET_CONTEXT_REG", set_context_registers, 2, OR_LONGER | GRAPHICS_RING_ONLY},
   [0x76] = {"SET_SH_REG", set_sh_registers, 2, OR_LONGER},
   [0x79] = {"SET_UCONFIG_REG", set_uconfig_registers, 2, OR_LONGER},
   [0x7a] = {"SET_UCONFIG_REG_INDEX", set_uconfig_registers, 2, OR_LONGER},
   [0x9b] = {"SET_SH_REG_INDEX", set_sh_registers, 2, OR_LONGER},
};

static void
fetch(processor *cp, uint32_t *words, uint32_t count)
{
   amdsim_ib *ib = &cp->levels[cp->level];
   if (count > ib->dwords)
      amdsim_packet_fault(cp, "it runs past the end of its buffer");
   amdsim_packet_read(cp, ib->address, words, count * sizeof(*words));
   ib->address += count * sizeof(*words);
   ib->dwords -= count;
}

static void
run_packet(processor *cp)
{
   cp->packet_address = sim_address(cp->levels[cp->level].address);
   cp->packet_name = "packet";
   if (++cp->packets > MAX_PACKETS)
      amdsim_packet_fault(cp, "hang: the submission has run %" PRIu64 " packets", MAX_PACKETS);

   uint32_t header;
   fetch(cp, &header, 1);
   if (header == ONE_WORD_NOP)
      return;
   if (header >> 30 != 3)
      amdsim_packet_fault(cp, "header 0x%08x is not of type 3", header);
   const struct packet_type *type = &packet_types[sim_bits(header, 8, 8)];
   if (!type->name)
      amdsim_packet_fault(cp, "unknown opcode 0x%02x", sim_bits(header, 8, 8));

   cp->packet_name = type->name;
   cp->body_dwords = sim_bits(header, 16, 14) + 1;
   need_dwords(cp, type->body_dwords);
   if (cp->body_dwords > type->body_dwords && !(type->flags & OR_LONGER))
      amdsim_packet_fault(cp, "the body has %u dwords in place of %u", cp->body_dwords,
                          type->body_dwords);
   if (cp->compute_ring && (type->flags & GRAPHICS_RING_ONLY))
      amdsim_packet_fault(cp, "a compute ring does not have this packet");

   fetch(cp, cp->body, cp->body_dwords);
   if (sim_bits(header, 0, 1) && cp->skip_predicated)
      return;
   if (cp->tracing)
      amdsim_trace_packet(cp);
   type->run(cp);
}

static void
run_buffer(processor *cp, amdsim_ib ib)
{
   cp->levels[0] = ib;
   while (cp->level || cp->levels[0].dwords) {
      if (cp->levels[cp->level].dwords)
         run_packet(cp);
      else
         cp->level--;
   }
}

static bool
run_buffers(processor *cp, const amdsim_ib *ibs, unsigned count)
{
   if (setjmp(cp->on_fault))
      return false;
   for (unsigned i = 0; i < count; i++)
      run_buffer(cp, ibs[i]);
   return true;
}

bool
amdsim_cp_run(amdsim_submission *submission, bool compute_ring, const amdsim_ib *ibs,
              unsigned count)
{
   processor cp = {
      .submission = submission, .compute_ring = compute_ring, .tracing = sim_is_tracing()};
   return run_buffers(&cp, ibs, count);
}
