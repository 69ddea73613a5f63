/* The render engine's command streamer, and the state that it keeps from batch to batch. */
#pragma once

#include <setjmp.h>

#include "intel/sim/state.h"
#include "sim/device.h"

#define INTELSIM_TIMESTAMP 0x2358
#define INTELSIM_TIMESTAMP_HZ 19200000
#define INTELSIM_INVOCATIONS 0x2290
#define INTELSIM_DEPTH_COUNT 0x2350
#define INTELSIM_PREDICATE_RESULT 0x2418
#define INTELSIM_DRAW_PARAMETERS 0x2430
#define INTELSIM_DISPATCH_SIZE 0x2500
#define INTELSIM_EXTENDED_PARAMETERS 0x2690
#define INTELSIM_STREAM_OFFSETS 0x5280
#define INTELSIM_REGISTER_SPACE 0x10000

#define INTELSIM_MAX_COMMAND 513 /* dwords */
#define INTELSIM_MAX_CURBE 0x20000
#define INTELSIM_DESCRIPTORS 64
#define INTELSIM_DESCRIPTOR_DWORDS 8

typedef enum intelsim_unit {
   INTELSIM_ALU,
   INTELSIM_MATH,
   INTELSIM_CONTROL,
   INTELSIM_SYNC,
   INTELSIM_SEND,
   INTELSIM_UNIT_COUNT,
} intelsim_unit;

typedef struct intelsim_statistics {
   uint64_t dispatches, draws, threads;
   uint64_t instructions[INTELSIM_UNIT_COUNT];
} intelsim_statistics;

/* A range of addresses from STATE_BASE_ADDRESS. */
typedef struct intelsim_heap {
   bool set;
   uint64_t base, size;
} intelsim_heap;

typedef struct intelsim_heaps {
   intelsim_heap general, surface, dynamic, instruction, bindless, bindless_samplers,
      binding_tables;
} intelsim_heaps;

typedef struct intelsim_state {
   uint32_t registers[INTELSIM_REGISTER_SPACE / 4];
   intelsim_heaps heaps;
   bool gpgpu; /* the selected pipeline */

   /* From MEDIA_VFE_STATE or CFE_STATE. */
   bool has_front_end;
   uint64_t scratch;
   uint32_t max_threads, curbe_allocation;

   uint32_t curbe_size, descriptor_count;
   uint8_t curbe[INTELSIM_MAX_CURBE];
   uint32_t descriptors[INTELSIM_DESCRIPTORS][INTELSIM_DESCRIPTOR_DWORDS];

   intelsim_3d_state render;
} intelsim_state;

/* The execution units' workspaces. */
typedef struct intelsim_engine intelsim_engine;

typedef struct intelsim_streamer {
   sim_device *device;
   intelsim_engine *engine;
   bool dg2;
   bool tracing;
   bool errata; /* enforce the rules that Debian's ANV does not keep */
   const sim_vm *vm;
   intelsim_state *state;
   intelsim_statistics statistics;

   uint64_t next, return_address;
   bool second_level, ended;
   bool skipping; /* after MI_SET_PREDICATE */

   /* The kernel stalls and flushes between batches, so each starts with these clear. */
   uint32_t owed_flushes; /* before the pipeline may change: see pipeline.c */
   bool drawing;          /* primitives may still be in the clipper or beyond it */
   bool owes_empty_draw;  /* the depth range changed while they were */

   /* The command that is running. */
   uint64_t address;
   const char *name;
   uint32_t length, dwords[INTELSIM_MAX_COMMAND];

   jmp_buf on_fault;
   char fault[SIM_MESSAGE_SIZE];
} intelsim_streamer;

typedef struct intelsim_command {
   uint16_t opcode;
   uint8_t length; /* in dwords; 0 if it varies */
   enum {
      INTELSIM_BOTH,
      INTELSIM_TGL_ONLY,
      INTELSIM_DG2_ONLY
   } chips;
   const char *name;
   void (*run)(intelsim_streamer *streamer); /* NULL if it has no effect here */
} intelsim_command;

/* Returns false with a message in `fault`. */
bool intelsim_run_batch(intelsim_streamer *streamer, uint64_t address);

/* For commands. These do not return on a fault. */
_Noreturn void intelsim_refuse(intelsim_streamer *streamer, const char *format, ...)
   PRINTFLIKE(2, 3);
/* The host's address of up to `*size` bytes, which it shortens to the end of their buffer. */
uint8_t *intelsim_find_range(intelsim_streamer *streamer, uint64_t address, uint64_t *size);
void intelsim_read_memory(intelsim_streamer *streamer, uint64_t address, void *to, size_t size);
void intelsim_write_memory(intelsim_streamer *streamer, uint64_t address, const void *from,
                           size_t size);

static inline uint64_t
intelsim_qword(const uint32_t *dwords)
{
   return dwords[0] | (uint64_t)dwords[1] << 32;
}

/* Notes that a draw or a dispatch has started. */
void intelsim_note_work(intelsim_streamer *streamer);

uint64_t intelsim_timestamp(void);
/* The write of PIPE_CONTROL or COMPUTE_WALKER. `words` are its address and its data. */
void intelsim_post_sync(intelsim_streamer *streamer, unsigned operation, const uint32_t words[4]);

/* The opcode of an MI command is bits 28:23 of its header; that of any other, the upper half. */
const intelsim_command *intelsim_find_mi_command(unsigned opcode);
const intelsim_command *intelsim_find_pipeline_command(unsigned opcode);
const intelsim_command *intelsim_find_state_command(unsigned opcode);
/* Refuses the running command if the context has never had this one. */
const uint32_t *intelsim_require_packet(intelsim_streamer *streamer, intelsim_packet packet);

intelsim_engine *intelsim_engine_create(void);
void intelsim_engine_destroy(intelsim_engine *engine);
void intelsim_gpgpu_walker(intelsim_streamer *streamer);
void intelsim_compute_walker(intelsim_streamer *streamer);
void intelsim_primitive(intelsim_streamer *streamer);
void intelsim_depth_operation(intelsim_streamer *streamer);
