/* A wave (a SIMD group of 32 threads) and its workgroup.
 *
 * An instruction reads whole rows, computes every lane, and writes the active ones. A load takes
 * effect at once; its destination then counts as in flight until its slot is waited for.
 */
#pragma once

#include "asahi/sim/instruction.h"

#define LANES 32
#define MAX_WAVES 32
#define WAIT_SLOTS 2
#define STACK_BLOCKS 4
#define CACHED_INSTRUCTIONS 32768

#define FOR_LANES(lane) for (unsigned lane = 0; (lane) < LANES; (lane)++)
#define FOR_ACTIVE_LANES(lane, wave)                                                               \
   FOR_LANES (lane)                                                                                \
      if ((wave)->exec >> (lane)&1)

#define HALF_FORMAT "r%u%c"
#define HALF_NAME(half) (unsigned)(half) / 2, (half) % 2 ? 'h' : 'l'

typedef uint32_t agxsim_row[LANES];
typedef double agxsim_float_row[LANES];

typedef enum agxsim_wave_state {
   WAVE_RUNNING,
   WAVE_WAITING, /* at a barrier; the helper, for its next request */
   WAVE_ENDED,
} agxsim_wave_state;

typedef struct agxsim_slot {
   uint64_t writes[AGXSIM_SET_WORDS];
   unsigned count;
} agxsim_slot;

typedef struct agxsim_stack {
   uint32_t blocks[STACK_BLOCKS]; /* as the helper program mapped them */
   uint32_t block_size, capacity; /* in bytes for each thread */
   uint32_t size;                 /* what the program has claimed */
} agxsim_stack;

struct agxsim_wave {
   struct agxsim_group *group;
   const agxsim_program *program;
   const agxsim_instr *instr; /* the current one */
   agxsim_role role;
   agxsim_wave_state state;
   unsigned index;
   uint64_t pc; /* of the next instruction */
   uint32_t launched, exec;
   agxsim_slot slots[WAIT_SLOTS];
   agxsim_stack stack;
   uint16_t active[LANES]; /* exec again, as all ones or zero */
   uint16_t registers[AGXSIM_HALVES][LANES];
};

/* What the hardware is asking of the helper program. */
typedef struct agxsim_request {
   uint32_t op;
   uint64_t argument;
   agxsim_wave *client;
   bool granted;
} agxsim_request;

typedef struct agxsim_group {
   const agxsim_submission *submission;
   agxsim_launch *launch;
   unsigned worker, wave_count;
   uint32_t id[3], size[3];
   bool has_turn;
   uint64_t executed;
   sim_mapping last_read, last_written;
   agxsim_statistics statistics;
   agxsim_request request;
   jmp_buf on_fault;
   char fault[SIM_MESSAGE_SIZE];
   uint16_t local[AGXSIM_LOCAL_SIZE / 2];
   agxsim_wave helper, waves[MAX_WAVES];
   agxsim_instr cache[CACHED_INSTRUCTIONS];
} agxsim_group;

void agxsim_wave_start(agxsim_wave *wave, agxsim_group *group, agxsim_role role, unsigned index,
                       unsigned lanes);
/* Runs at most `count` instructions. */
void agxsim_wave_run(agxsim_wave *wave, unsigned count);
void agxsim_set_exec(agxsim_wave *wave, uint32_t exec);

/* The message goes on from the name of the current instruction. */
_Noreturn void agxsim_fault(agxsim_wave *wave, const char *format, ...) PRINTFLIKE(2, 3);

/* `address` must be a multiple of `size`, which is at most a page. */
uint8_t *agxsim_memory(agxsim_wave *wave, uint64_t address, unsigned size, unsigned access);

/* Narrow operands are extended with zeros; the second form obeys `sign_extend`. */
void agxsim_read(const agxsim_wave *wave, agxsim_operand src, agxsim_row row);
void agxsim_read_wide(const agxsim_wave *wave, agxsim_operand src, uint64_t row[LANES]);
/* Applies modifiers, and flushes single-precision denormals. */
void agxsim_read_float(const agxsim_wave *wave, agxsim_operand src, agxsim_float_row row);

/* Call after the last read: these first poison the sources that the instruction discards. */
void agxsim_write(agxsim_wave *wave, agxsim_operand dst, const agxsim_row row);
void agxsim_discard_sources(agxsim_wave *wave);

/* The bits of a float of one or two halves, rounded to even. */
uint32_t agxsim_float_bits(double value, unsigned halves);
double agxsim_float_value(uint32_t bits, unsigned halves);

/* Elements move between registers and the memory that `locate` finds for a lane and a byte. */
typedef uint8_t *agxsim_locate(agxsim_wave *wave, unsigned lane, uint64_t address, unsigned size,
                               unsigned access);
void agxsim_transfer(agxsim_wave *wave, const agxsim_instr *instr, const uint64_t address[LANES],
                     agxsim_locate *locate);
/* The fields that device and stack accesses share. */
agxsim_operand agxsim_take_index(agxsim_decoder *d);
void agxsim_take_data(agxsim_decoder *d, unsigned format, bool stores);

/* These run the helper program. */
void agxsim_allocate_stacks(agxsim_group *group);
void agxsim_free_stacks(agxsim_group *group);
