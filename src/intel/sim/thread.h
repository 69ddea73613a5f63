/* Hardware threads, and the workgroup that they belong to.
 *
 * An instruction takes effect at once. The scoreboard only checks that the program has waited for
 * whatever hardware would still have in flight. A fault does not return.
 */
#pragma once

#include "intel/sim/image.h"
#include "intel/sim/instruction.h"

#define MAX_GROUP_THREADS 128
#define MAX_SLM_SIZE 0x10000
#define DECODED_INSTRUCTIONS 0x4000
#define DECODED_IMAGES 32
#define TOKENS 16
#define PIPE_DEPTH 10 /* an in-order instruction this far back may still be running */
#define PIPE_HISTORY 16

/* In cr0.0, and the dwords of sr0. */
#define CONTROL_ROUNDING_SHIFT 4
#define CONTROL_FLOAT_DENORMALS (1u << 7)
#define CONTROL_HALF_DENORMALS (1u << 10)
#define STATE_DISPATCH_MASK 2
#define STATE_VECTOR_MASK 3

#define POISON_REGISTER 0x7fd7bad7u
#define POISON_SLM 0x7fd1bad1u
#define POISON_SCRATCH 0x7fdcbadcu

#define FOR_CHANNELS(i, mask)                                                                      \
   for (uint64_t left_ = (mask), i; left_ && (i = util_take_bit(&left_), true);)

typedef struct eu_issued {
   uint32_t ip;
   eu_uses uses;
} eu_issued;

/* Instructions are numbered from 1 in each pipe. A new thread goes on with the count. */
typedef struct eu_pipe_state {
   uint64_t issued, finished;
   eu_registers reads, writes; /* those of the unfinished instructions, and perhaps more */
   eu_issued history[PIPE_HISTORY];
} eu_pipe_state;

typedef struct eu_token {
   uint32_t ip;
   eu_registers reads, writes;
} eu_token;

typedef struct eu_scoreboard {
   eu_pipe_state pipes[PIPE_COUNT];
   eu_token tokens[TOKENS], any; /* `any` is their union */
   uint32_t held;                /* the tokens that may have registers; the rest have none */
} eu_scoreboard;

/* Channels that are off until execution reaches `ip`. */
typedef struct eu_parked {
   uint32_t ip, channels;
} eu_parked;

typedef struct eu_thread {
   struct eu_group *group;
   unsigned index, slot; /* within the workgroup, and among all that run at once */
   enum {
      THREAD_RUNNING,
      THREAD_AT_BARRIER,
      THREAD_ENDED
   } state;
   bool started, signalled_barrier, needs_fence, scratch_ready;

   const eu_instr *instr;
   uint32_t ip, next_ip; /* from the instruction base address */
   uint32_t active;
   unsigned parked_count;
   eu_parked parked[CHANNELS]; /* the nearest is last */

   _Alignas(REG_SIZE) uint8_t registers[REG_COUNT * REG_SIZE];
   /* Integers keep their full precision here. An element's index is half its byte offset. */
   int64_t accumulators[ACCUMULATORS * REG_SIZE / 2];
   eu_scoreboard scoreboard;
} eu_thread;

/* What all threads of a dispatch, or of one stage of a draw, have in common. */
typedef struct eu_launch {
   intelsim_stage stage;
   const struct intelsim_draw *draw;
   bool dg2, has_barrier, errata;
   const sim_vm *vm;
   sim_pool *pool;
   sim_debugger *debugger;
   intelsim_heaps heaps;
   uint64_t serial, budget;
   uint32_t entry, binding_table, samplers, slm_size, thread_count;
   uint32_t scratch; /* as the stage's state gives it */
   uint32_t control; /* cr0.0 at the start */
} eu_launch;

/* A vertex or pixel thread is a group of its own. */
typedef struct eu_group {
   eu_launch launch;
   unsigned worker;
   uint32_t id[3]; /* of a workgroup; the first vertex and its instance; or the first pixel */
   struct intelsim_vertices *vertices;
   struct intelsim_pixels *pixels;
   bool has_turn;
   sim_watch *watch; /* or NULL */
   uint64_t executed;
   intelsim_statistics statistics;
   sim_mapping recent[2];

   jmp_buf on_fault;
   char fault[SIM_MESSAGE_SIZE];

   uint8_t slm[MAX_SLM_SIZE];
   eu_thread threads[MAX_GROUP_THREADS];
   eu_instr decoded[DECODED_INSTRUCTIONS];
   intelsim_image images[DECODED_IMAGES];
   uint64_t images_mapped_in[DECODED_IMAGES]; /* a launch's serial; 0 if there is no image */
} eu_group;

/* Of a thread, on tgl. */
static inline uint32_t
eu_scratch_size(const eu_launch *launch)
{
   return launch->dg2 ? 0 : 1024u << (launch->scratch & 15);
}

static inline uint8_t *
eu_register(eu_thread *thread, unsigned reg)
{
   return &thread->registers[(size_t)reg * REG_SIZE];
}

static inline uint32_t
eu_dword(const uint8_t *bytes, size_t index)
{
   uint32_t value;
   memcpy(&value, bytes + 4 * index, sizeof(value));
   return value;
}

static inline void
eu_set_dword(uint8_t *bytes, size_t index, uint32_t value)
{
   memcpy(bytes + 4 * index, &value, sizeof(value));
}

static inline void
eu_fill(uint8_t *bytes, size_t size, uint32_t pattern)
{
   for (size_t i = 0; i < size / 4; i++)
      eu_set_dword(bytes, i, pattern);
}

_Noreturn void intelsim_fault(eu_thread *thread, const char *format, ...) PRINTFLIKE(2, 3);
/* The host's address of bytes that lie in one buffer. */
uint8_t *intelsim_translate(eu_thread *thread, uint64_t address, uint64_t size);
/* Runs until the thread ends or waits, or for `limit` instructions. */
void intelsim_run_thread(eu_thread *thread, unsigned limit);

/* In these masks, bit 0 is the instruction's first channel. */
void intelsim_run_arithmetic(eu_thread *thread, const eu_instr *instr, uint32_t enabled,
                             uint32_t predicate);
void intelsim_run_control(eu_thread *thread, const eu_instr *instr, uint32_t predicate);
void intelsim_run_send(eu_thread *thread, const eu_instr *instr, uint32_t enabled);

/* The scoreboard. Every instruction first waits as annotated. One that runs in order is then
 * issued, with or without channels; one that does not, claims its registers under its token.
 */
void intelsim_reset_scoreboard(eu_scoreboard *board);
void intelsim_wait_as_annotated(eu_thread *thread, const eu_annotation *annotation);
void intelsim_wait_for_tokens(eu_thread *thread, uint32_t tokens, bool for_results);
void intelsim_check_uses(eu_thread *thread, const eu_uses *uses);
void intelsim_check_read(eu_thread *thread, eu_footprint footprint);
void intelsim_check_write(eu_thread *thread, eu_footprint footprint);
void intelsim_issue(eu_thread *thread, const eu_instr *instr, bool has_channels);
void intelsim_claim(eu_thread *thread, unsigned first, unsigned count, bool writes);
