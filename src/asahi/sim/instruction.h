/* Decoded instructions, and the reader that the units decode them with.
 *
 * The reader notes every bit that is looked at. A set bit that no field took is a fault, so a
 * decoder names only the fields that it understands.
 */
#pragma once

#include "asahi/sim/launch.h"

#define AGXSIM_MAX_LENGTH 12
#define AGXSIM_SET_WORDS (AGXSIM_HALVES / 64)

#define LANES 32

typedef uint32_t agxsim_row[LANES];

typedef struct agxsim_wave agxsim_wave;
typedef struct agxsim_instr agxsim_instr;
typedef void agxsim_kernel_fn(agxsim_wave *wave, const agxsim_instr *instr);

typedef enum agxsim_file {
   FILE_IMMEDIATE,
   FILE_REGISTER,
   FILE_UNIFORM,
} agxsim_file;

typedef struct agxsim_operand {
   int32_t value; /* an immediate, or the number of the first half */
   uint8_t file;
   uint8_t halves; /* of one element */
   bool discard : 1, absolute : 1, negate : 1, sign_extend : 1;
} agxsim_operand;

typedef struct agxsim_texture_fields {
   agxsim_operand sampler;
   agxsim_operand extra; /* the reference, then the offsets */
   uint8_t dimension, lod_mode, gather;
   bool compares : 1, has_offsets : 1, queries_lod : 1;
} agxsim_texture_fields;

struct agxsim_instr {
   uint64_t pc, owner; /* the cache's tag; the owner is all else that decoding looks at */
   agxsim_kernel_fn *run;
   const char *name;
   uint64_t touches[AGXSIM_SET_WORDS]; /* the halves that it reads or writes */
   agxsim_operand dst, src[4];
   agxsim_texture_fields texture;
   int32_t immediate;
   uint8_t length, unit;
   uint8_t op;   /* picks among the instructions of one kernel */
   uint8_t mask; /* of elements in memory, or the width of a bit field */
   uint8_t condition, shift, slot, format, element_size;
   bool saturate, invert, quad, coherent;
   bool has_discard;
   bool runs_without_lanes;
   bool is_async;
   uint8_t loaded_halves; /* from dst up, written when the slot is waited for */
};

typedef struct agxsim_decoder {
   agxsim_wave *wave;
   agxsim_instr *instr;
   uint8_t bytes[AGXSIM_MAX_LENGTH], taken[AGXSIM_MAX_LENGTH];
   unsigned extension; /* the bit with the upper part of the destination; the sources' lie below */
} agxsim_decoder;

void agxsim_decode(agxsim_wave *wave, agxsim_instr *instr);

/* Call first. With two lengths, the bit `length_bit` picks the longer. */
void agxsim_begin(agxsim_decoder *d, const char *name, agxsim_kernel_fn *run, unsigned length);
void agxsim_begin_either(agxsim_decoder *d, const char *name, agxsim_kernel_fn *run,
                         unsigned short_length, unsigned length_bit);

/* Bits beyond the instruction's length are zero. */
uint32_t agxsim_take(agxsim_decoder *d, unsigned low, unsigned width);
/* A field in two parts. */
uint32_t agxsim_take_split(agxsim_decoder *d, unsigned low, unsigned width, unsigned high,
                           unsigned high_width);
void agxsim_expect(agxsim_decoder *d, unsigned low, unsigned width, uint32_t value);

/* Faults unless this is the main program of one of the stages in the mask. */
void agxsim_require_stage(agxsim_decoder *d, unsigned stages);

/* These check `count` elements against the launch's limits. */
agxsim_operand agxsim_register(agxsim_decoder *d, unsigned half, unsigned halves, unsigned count);
agxsim_operand agxsim_uniform(agxsim_decoder *d, unsigned half, unsigned halves);

/* The operands of the ALU formats. `max_halves` is 1, 2 or 4. */
void agxsim_take_dst(agxsim_decoder *d, unsigned max_halves);
agxsim_operand *agxsim_take_src(agxsim_decoder *d, unsigned index, unsigned max_halves);
void agxsim_take_float_src(agxsim_decoder *d, unsigned index, unsigned max_halves);
void agxsim_take_select_src(agxsim_decoder *d, unsigned index);

/* Each unit returns false if the opcode is not one of its own. */
bool agxsim_decode_integer(agxsim_decoder *d);
bool agxsim_decode_float(agxsim_decoder *d);
bool agxsim_decode_compare(agxsim_decoder *d);
bool agxsim_decode_lanes(agxsim_decoder *d);
bool agxsim_decode_memory(agxsim_decoder *d);
bool agxsim_decode_texture(agxsim_decoder *d);
bool agxsim_decode_tile(agxsim_decoder *d);
bool agxsim_decode_vertex(agxsim_decoder *d);
bool agxsim_decode_fragment(agxsim_decoder *d);
bool agxsim_decode_stack(agxsim_decoder *d);
bool agxsim_decode_control(agxsim_decoder *d);
