/* A launch: a preshader that fills uniform registers, then a grid of workgroups, or the waves of a
 * draw or of a tile.
 */
#pragma once

#include <setjmp.h>

#include "sim/device.h"

#define AGXSIM_CORES 8
#define AGXSIM_HALVES 256
#define AGXSIM_HELPER_HALVES 32
#define AGXSIM_UNIFORMS 512
#define AGXSIM_LOCAL_SIZE 32768
#define AGXSIM_TEXTURE_STATES 128
#define AGXSIM_SAMPLER_STATES 16
#define AGXSIM_DESCRIPTOR_BYTES 24
#define AGXSIM_SAMPLER_BYTES 8

/* Each is a NaN, in half precision and twice over in single precision. */
enum {
   AGXSIM_POISON_REGISTER = 0x7fd7,
   AGXSIM_POISON_DISCARDED = 0x7fdd,
   AGXSIM_POISON_UNIFORM = 0x7fd5,
   AGXSIM_POISON_LOCAL = 0x7fd1,
   AGXSIM_POISON_STACK = 0x7fdc,
   AGXSIM_POISON_OUTPUT = 0x7fd0,
};

/* The count is a multiple of 32, which lets the loop be vectorised. */
static inline void
agxsim_poison(uint16_t *halves, size_t count, uint16_t pattern)
{
   const size_t run = 32;
   for (size_t done = 0; done < count; done += run) {
      for (size_t i = 0; i < run; i++)
         halves[done + i] = pattern;
   }
}

/* What an executed instruction is counted as. */
typedef enum agxsim_unit {
   AGXSIM_ALU,
   AGXSIM_CONTROL,
   AGXSIM_DEVICE,
   AGXSIM_LOCAL,
   AGXSIM_STACK,
   AGXSIM_TEXTURE,
   AGXSIM_GRAPHICS, /* varyings, tests and the tile buffer */
   AGXSIM_IN_PRESHADER,
   AGXSIM_IN_HELPER,
   AGXSIM_UNIT_COUNT,
} agxsim_unit;

typedef struct agxsim_statistics {
   uint64_t dispatches, draws, partial_renders, waves, instructions[AGXSIM_UNIT_COUNT];
} agxsim_statistics;

typedef enum agxsim_stage {
   AGXSIM_COMPUTE,
   AGXSIM_VERTEX,
   AGXSIM_FRAGMENT,
   AGXSIM_BACKGROUND,  /* runs for each pixel of a tile, before its fragments */
   AGXSIM_END_OF_TILE, /* runs once, after them */
   AGXSIM_STAGE_COUNT,
} agxsim_stage;

typedef enum agxsim_role {
   AGXSIM_MAIN,
   AGXSIM_PRESHADER,
   AGXSIM_HELPER,
   AGXSIM_ROLE_COUNT,
} agxsim_role;

typedef struct agxsim_program {
   uint64_t entry; /* 0 if there is none */
   unsigned halves;
} agxsim_program;

/* A texture or sampler state register. */
typedef struct agxsim_state {
   uint8_t bytes[AGXSIM_DESCRIPTOR_BYTES];
   bool is_set;
} agxsim_state;

/* All zero if local memory is not a tile buffer. */
typedef struct agxsim_tile_layout {
   uint8_t width, height, samples, sample_bytes;
} agxsim_tile_layout;

static inline unsigned
agxsim_tile_bytes(agxsim_tile_layout tile)
{
   return (unsigned)tile.width * tile.height * tile.samples * tile.sample_bytes;
}

typedef struct agxsim_launch {
   agxsim_stage stage;
   agxsim_program programs[AGXSIM_ROLE_COUNT];
   uint64_t threads[3];
   uint32_t group_size[3], groups[3];
   unsigned local_size;
   agxsim_tile_layout tile;
   bool tests_early;
   unsigned stack_class; /* 0 for none; else each thread gets 16 << stack_class bytes */
   bool preshader_has_stack;
   uint64_t helper_data;
   unsigned uniform_count, texture_count, sampler_count;
   uint16_t uniforms[AGXSIM_UNIFORMS];
   agxsim_state texture_states[AGXSIM_TEXTURE_STATES], sampler_states[AGXSIM_SAMPLER_STATES];
} agxsim_launch;

/* What is kept from one job to the next. */
typedef struct agxsim_engine {
   struct agxsim_group *groups[SIM_MAX_WORKERS];
   struct sim_renderer *renderer;
   uint64_t budget;
   uint64_t launches; /* and render commands: code may change between any two */
   uint64_t draws;
} agxsim_engine;

typedef struct agxsim_submission {
   agxsim_engine *engine;
   sim_pool *pool;
   sim_debugger *debugger;
   const sim_vm *vm;
   uint64_t usc_base;
   uint64_t sampler_heap; /* of the current command */
   uint32_t sampler_count;
   agxsim_statistics statistics;
   char fault[SIM_MESSAGE_SIZE];
} agxsim_submission;

/* Returns false with the submission's fault filled in. */
bool agxsim_run_launch(agxsim_submission *submission, agxsim_launch *launch);
bool agxsim_run_preshader(agxsim_submission *submission, agxsim_launch *launch);
/* Moves the workers' counts to the submission. */
void agxsim_collect_statistics(agxsim_submission *submission);
void agxsim_engine_finish(agxsim_engine *engine);
