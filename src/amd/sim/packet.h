/* The command processor's state, as the functions that run packets see it. */
#pragma once

#include <setjmp.h>

#include "amd/sim/cp.h"

#define MAX_BODY_DWORDS 0x4000

enum {
   EVENT_CACHE_FLUSH_TS = 4,
   EVENT_CS_PARTIAL_FLUSH = 7,
   EVENT_VGT_STREAMOUT_SYNC = 8,
   EVENT_BREAK_BATCH = 14,
   EVENT_VS_PARTIAL_FLUSH = 15,
   EVENT_PS_PARTIAL_FLUSH = 16,
   EVENT_FLUSH_DFSM = 18,
   EVENT_CACHE_FLUSH_AND_INV_TS = 20,
   EVENT_ZPASS_DONE = 21,
   EVENT_CACHE_FLUSH_AND_INV = 22,
   EVENT_PIPELINESTAT_START = 25,
   EVENT_PIPELINESTAT_STOP = 26,
   EVENT_SAMPLE_PIPELINESTAT = 30,
   EVENT_VGT_FLUSH = 36,
   EVENT_SQ_NON_EVENT = 38,
   EVENT_BOTTOM_OF_PIPE_TS = 40,
   EVENT_FLUSH_AND_INV_DB_DATA_TS = 43,
   EVENT_FLUSH_AND_INV_DB_META = 44,
   EVENT_FLUSH_AND_INV_CB_DATA_TS = 45,
   EVENT_FLUSH_AND_INV_CB_META = 46,
   EVENT_CS_DONE = 47,
   EVENT_PS_DONE = 48,
};

/* Pipeline statistics, in the order in which they are written. */
enum {
   COUNTER_PIXELS,
   COUNTER_CLIPPED_PRIMITIVES,
   COUNTER_CLIPPER_PRIMITIVES,
   COUNTER_SHADED_VERTICES,
   COUNTER_PRIMITIVES = 6,
   COUNTER_VERTICES,
   COUNTER_COMPUTE_INVOCATIONS = 10,
   COUNTER_COUNT,
};

typedef struct amdsim_processor {
   amdsim_submission *submission;
   bool compute_ring, tracing;
   jmp_buf on_fault;

   amdsim_ib levels[2]; /* what is left of the submitted buffer, and of one that it called */
   unsigned level;
   uint64_t packets;

   amdsim_registers registers;
   bool context_cleared;
   bool just_drew;        /* with no context register or SQ_NON_EVENT since */
   uint32_t last_restart; /* that draw's GE_MULTI_PRIM_IB_RESET_EN */
   uint64_t indirect_base, index_base;
   uint32_t index_count;
   bool skip_predicated;
   bool statistics_stopped;
   uint64_t counters[COUNTER_COUNT];

   uint64_t packet_address;
   const char *packet_name;
   uint32_t body_dwords;
   uint32_t body[MAX_BODY_DWORDS];
} amdsim_processor;

/* Ends the submission. The message is put after the packet's name and address. */
_Noreturn void amdsim_packet_fault(amdsim_processor *cp, const char *format, ...) PRINTFLIKE(2, 3);

/* The address in two words of the body. */
uint64_t amdsim_packet_address(amdsim_processor *cp, unsigned index, unsigned alignment);
void amdsim_packet_read(amdsim_processor *cp, uint64_t address, void *data, size_t size);
void amdsim_packet_set_register(amdsim_processor *cp, uint32_t address, uint32_t value);

void amdsim_trace_packet(const amdsim_processor *cp);

typedef void amdsim_packet(amdsim_processor *cp);
amdsim_packet amdsim_set_index_base, amdsim_set_index_count, amdsim_set_instances;
amdsim_packet amdsim_draw_index_auto, amdsim_draw_index_2, amdsim_draw_index_offset_2;
amdsim_packet amdsim_draw_indirect, amdsim_draw_indirect_multi;
amdsim_packet amdsim_draw_index_indirect, amdsim_draw_index_indirect_multi;
