/* A wave (a SIMD group of 32 threads) and its workgroup.
 *
 * An instruction reads whole rows, computes every lane, and writes the active ones. A load takes
 * effect at once; its destination then counts as in flight until its slot is waited for.
 */
#pragma once

#include "asahi/sim/convert.h"
#include "asahi/sim/draw.h"
#include "asahi/sim/image.h"

#define MAX_WAVES 32
#define WAIT_SLOTS 2
#define STACK_BLOCKS 4
#define CACHED_INSTRUCTIONS 32768
#define CACHED_IMAGES 16
#define MAX_TILE_PIXELS (SIM_TILE_SIZE * SIM_TILE_SIZE)
#define MAX_SAMPLES 4

#define FOR_LANES(lane) for (unsigned lane = 0; (lane) < LANES; (lane)++)
#define FOR_ACTIVE_LANES(lane, wave)                                                               \
   FOR_LANES (lane)                                                                                \
      if ((wave)->exec >> (lane)&1)

#define HALF_FORMAT "r%u%c"
#define HALF_NAME(half) (unsigned)(half) / 2, (half) % 2 ? 'h' : 'l'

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
   uint64_t pc;    /* of the next instruction */
   uint64_t owner; /* of its decoded instructions */
   uint32_t launched, exec;
   uint32_t helpers; /* fragments without a live sample, whose stores are dropped */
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

/* The pixels of a fragment or background wave. An end-of-tile program has the tile's first. */
typedef struct agxsim_pixels {
   sim_fragments *fragments;
   uint16_t x[LANES], y[LANES];
   uint8_t covered[LANES], live[LANES], untested[LANES]; /* masks of samples */
   uint32_t layer;
   unsigned waits; /* all that wait_pix has named */
} agxsim_pixels;

/* A worker, and the workgroup or the single wave that it is running. */
typedef struct agxsim_group {
   const agxsim_submission *submission;
   agxsim_launch *launch;
   unsigned worker, wave_count;
   uint32_t id[3], size[3];
   bool has_turn;
   sim_watch *watch; /* or NULL */
   uint64_t executed;
   sim_mapping last_read, last_written;
   agxsim_statistics statistics;
   agxsim_request request;
   jmp_buf on_fault;
   char fault[SIM_MESSAGE_SIZE];
   uint16_t local[AGXSIM_LOCAL_SIZE / 2];

   const agxsim_draw *draw;
   agxsim_pixels pixels;
   bool has_all_outputs;
   agxsim_row outputs[AGXSIM_MAX_OUTPUTS];
   sim_surface depth, stencil; /* the tile's */
   uint32_t depth_memory[MAX_TILE_PIXELS * MAX_SAMPLES];
   uint8_t stencil_memory[MAX_TILE_PIXELS * MAX_SAMPLES];

   unsigned next_image;
   agxsim_image images[CACHED_IMAGES];
   agxsim_tilings tilings;
   agxsim_wave helper, waves[MAX_WAVES];
   agxsim_instr cache[CACHED_INSTRUCTIONS];
} agxsim_group;

/* Readies a worker for a new task. NULL when the host is out of memory. */
agxsim_group *agxsim_claim_worker(const agxsim_submission *submission, unsigned worker);
/* Starts the one wave of a group in a render command. */
agxsim_wave *agxsim_start_alone(agxsim_group *group, agxsim_launch *launch, unsigned lanes);
/* Runs the group's waves to their end. Returns false with the group's fault filled in. */
bool agxsim_run_waves(agxsim_group *group);

void agxsim_wave_start(agxsim_wave *wave, agxsim_group *group, agxsim_role role, unsigned index,
                       unsigned lanes);
/* Runs at most `count` instructions. */
void agxsim_wave_run(agxsim_wave *wave, unsigned count);
void agxsim_set_exec(agxsim_wave *wave, uint32_t exec);

/* The message goes on from the name of the current instruction. */
_Noreturn void agxsim_fault(agxsim_wave *wave, const char *format, ...) PRINTFLIKE(2, 3);

/* `address` must be a multiple of `size`, which is at most a page. */
uint8_t *agxsim_memory(agxsim_wave *wave, uint64_t address, unsigned size, unsigned access);

/* Narrow operands are extended with zeros. */
static ALWAYS_INLINE void
agxsim_read(const agxsim_wave *wave, agxsim_operand src, uint32_t row[restrict LANES])
{
   if (src.file == FILE_REGISTER) {
      const uint16_t *low = wave->registers[src.value];
      if (src.halves == 1) {
         FOR_LANES (lane)
            row[lane] = low[lane];
      } else {
         const uint16_t *high = wave->registers[src.value + 1];
         FOR_LANES (lane)
            row[lane] = low[lane] | (uint32_t)high[lane] << 16;
      }
      return;
   }

   uint32_t value = (uint32_t)src.value;
   if (src.file == FILE_UNIFORM) {
      const uint16_t *uniform = &wave->group->launch->uniforms[src.value];
      value = uniform[0] | (src.halves > 1 ? (uint32_t)uniform[1] << 16 : 0);
   }
   FOR_LANES (lane)
      row[lane] = value;
}

/* These two obey `sign_extend`. */
static ALWAYS_INLINE void
agxsim_read_extended(const agxsim_wave *wave, agxsim_operand src, uint32_t row[restrict LANES])
{
   agxsim_read(wave, src, row);
   if (src.sign_extend && src.halves == 1) {
      FOR_LANES (lane)
         row[lane] = (row[lane] ^ 0x8000) - 0x8000;
   }
}

static ALWAYS_INLINE void
agxsim_read_wide(const agxsim_wave *wave, agxsim_operand src, uint64_t row[restrict LANES])
{
   agxsim_row low, high;
   agxsim_read(wave, src, low);
   if (src.halves == 4) {
      src.value += 2;
      agxsim_read(wave, src, high);
      FOR_LANES (lane)
         row[lane] = low[lane] | (uint64_t)high[lane] << 32;
      return;
   }
   uint64_t sign = (uint64_t)src.sign_extend << (16 * src.halves - 1);
   FOR_LANES (lane)
      row[lane] = (low[lane] ^ sign) - sign;
}

static ALWAYS_INLINE uint32_t
agxsim_flush(uint32_t bits)
{
   return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

/* These two apply modifiers, and flush single-precision denormals. An immediate has a sign, three
 * bits of exponent and four of fraction.
 */
static ALWAYS_INLINE void
agxsim_read_single(const agxsim_wave *wave, agxsim_operand src, uint32_t row[restrict LANES])
{
   if (src.file == FILE_IMMEDIATE) {
      int32_t exponent = src.value >> 4 & 7, fraction = src.value & 15;
      float size = (float)(exponent ? (16 + fraction) << (exponent - 1) : fraction) / 64;
      src.value = (int32_t)util_float_bits(src.value & 0x80 ? -size : size);
   }
   agxsim_read(wave, src, row);
   if (src.file != FILE_IMMEDIATE && src.halves == 1)
      agxsim_widen_row(SIM_FLOAT, row);
   const uint32_t keep = UINT32_MAX >> src.absolute, flip = (uint32_t)src.negate << 31;
   FOR_LANES (lane)
      row[lane] = (agxsim_flush(row[lane]) & keep) ^ flip;
}

/* Call after the last read. */
void agxsim_discard_sources(agxsim_wave *wave);

static ALWAYS_INLINE void
agxsim_write_half(uint16_t *restrict half, const uint16_t *restrict active,
                  const uint32_t *restrict row, unsigned shift)
{
   FOR_LANES (lane)
      half[lane] = (uint16_t)((half[lane] & ~active[lane]) | (row[lane] >> shift & active[lane]));
}

/* First poisons the sources that the instruction discards. */
static ALWAYS_INLINE void
agxsim_write(agxsim_wave *wave, agxsim_operand dst, const agxsim_row row)
{
   if (wave->instr->has_discard)
      agxsim_discard_sources(wave);
   agxsim_write_half(wave->registers[dst.value], wave->active, row, 0);
   if (dst.halves > 1)
      agxsim_write_half(wave->registers[dst.value + 1], wave->active, row, 16);
}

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

void agxsim_set_data(agxsim_decoder *d, unsigned half, unsigned halves, unsigned format,
                     unsigned mask);
/* The descriptor and the dimension of an image instruction, whose upper parts are at these bits. */
void agxsim_take_image(agxsim_decoder *d, unsigned heap_bit, unsigned index_bit,
                       unsigned dimension_bit);

/* Faults if a fragment shader may not load from, or store to, the tile buffer yet. */
void agxsim_check_tile_access(agxsim_wave *wave, bool stores);

/* These run the helper program. */
void agxsim_allocate_stacks(agxsim_group *group);
void agxsim_free_stacks(agxsim_group *group);
