/* A decoded instruction of the execution units. */
#pragma once

#include "intel/sim/streamer.h"

#define CHANNELS 32
#define REG_SIZE 32
#define GRF_COUNT 128

/* Architecture registers follow the general ones in one array. They need no software waits. */
enum {
   REG_ADDRESS = GRF_COUNT,
   REG_FLAG,
   REG_CHANNEL_ENABLE = REG_FLAG + 2,
   REG_STATE,
   REG_CONTROL,
   REG_TIMESTAMP,
   REG_COUNT,
   ACCUMULATORS = 4,
};

/* As encoded: the low two bits are the logarithm of the size. */
typedef enum eu_type {
   TYPE_UB = 0,
   TYPE_UW = 1,
   TYPE_UD = 2,
   TYPE_B = 4,
   TYPE_W = 5,
   TYPE_D = 6,
   TYPE_HF = 9,
   TYPE_F = 10,
} eu_type;

static inline unsigned
type_size(eu_type type)
{
   return 1u << (type & 3);
}

static inline bool
type_is_float(eu_type type)
{
   return type & 8;
}

static inline bool
type_is_signed(eu_type type)
{
   return type & 4;
}

typedef enum eu_opcode {
   OP_SYNC = 0x01,
   OP_JMPI = 0x20,
   OP_IF = 0x22,
   OP_ELSE = 0x24,
   OP_ENDIF = 0x25,
   OP_WHILE = 0x27,
   OP_BREAK = 0x28,
   OP_CONT = 0x29,
   OP_HALT = 0x2a,
   OP_GOTO = 0x2e,
   OP_JOIN = 0x2f,
   OP_SEND = 0x31,
   OP_SENDC = 0x32,
   OP_MATH = 0x38,
   OP_ADD = 0x40,
   OP_MUL = 0x41,
   OP_AVG = 0x42,
   OP_FRC = 0x43,
   OP_RNDU = 0x44,
   OP_RNDD = 0x45,
   OP_RNDE = 0x46,
   OP_RNDZ = 0x47,
   OP_MAC = 0x48,
   OP_MACH = 0x49,
   OP_LZD = 0x4a,
   OP_FBH = 0x4b,
   OP_FBL = 0x4c,
   OP_CBIT = 0x4d,
   OP_ADDC = 0x4e,
   OP_SUBB = 0x4f,
   OP_ADD3 = 0x52,
   OP_DP4A = 0x58,
   OP_MAD = 0x5b,
   OP_NOP = 0x60,
   OP_MOV = 0x61,
   OP_SEL = 0x62,
   OP_NOT = 0x64,
   OP_AND = 0x65,
   OP_OR = 0x66,
   OP_XOR = 0x67,
   OP_SHR = 0x68,
   OP_SHL = 0x69,
   OP_BFN = 0x6b,
   OP_ASR = 0x6c,
   OP_ROR = 0x6e,
   OP_ROL = 0x6f,
   OP_CMP = 0x70,
   OP_CSEL = 0x72,
   OP_BFREV = 0x77,
   OP_BFE = 0x78,
   OP_BFI1 = 0x79,
   OP_BFI2 = 0x7a,
} eu_opcode;

enum {
   TAKES_INTEGERS = 1 << 0,
   TAKES_FLOATS = 1 << 1,
   TAKES_DWORDS = 1 << 2, /* and nothing smaller */
   IS_LOGIC = 1 << 3,     /* negating a source inverts its bits */
   NO_MODIFIERS = 1 << 4,
   NEEDS_DG2 = 1 << 5,
};

typedef struct eu_opcode_info {
   const char *name;
   intelsim_unit unit;
   uint8_t sources, flags;
} eu_opcode_info;

typedef enum eu_condition {
   COND_NONE = 0,
   COND_EQ = 1,
   COND_NE = 2,
   COND_GT = 3,
   COND_GE = 4,
   COND_LT = 5,
   COND_LE = 6,
   COND_UNORDERED = 9,
} eu_condition;

enum {
   MATH_INV = 1,
   MATH_LOG = 2,
   MATH_EXP = 3,
   MATH_SQRT = 4,
   MATH_RSQ = 5,
   MATH_SIN = 6,
   MATH_COS = 7,
   MATH_QUOTIENT = 12,
   MATH_REMAINDER = 13,
};

typedef enum eu_file {
   FILE_NULL,
   FILE_REGISTER,
   FILE_ACCUMULATOR,
   FILE_INDIRECT,
   FILE_IMMEDIATE,
   FILE_VECTOR, /* an immediate with a value for each channel */
} eu_file;

/* The bytes that an operand touches in register `reg` and the next. */
typedef struct eu_footprint {
   uint64_t bytes;
   unsigned reg;
} eu_footprint;

typedef struct eu_registers {
   uint64_t words[GRF_COUNT / 64];
} eu_registers;

/* The footprints of an instruction's operands, and the registers that they touch. */
typedef struct eu_uses {
   eu_registers reads, writes;
   eu_footprint dst, src[3];
} eu_uses;

/* The regions that packed.c reads and writes. */
typedef enum eu_shape {
   SHAPE_OTHER,
   SHAPE_IMMEDIATE,
   SHAPE_SCALAR,
   SHAPE_PACKED,
   SHAPE_DWORDS, /* anywhere */
   SHAPE_WORDS,  /* unsigned ones, anywhere */
} eu_shape;

typedef struct eu_operand {
   eu_file file;
   eu_type type;
   eu_shape shape;
   bool negate, absolute;
   bool address_per_row;
   uint8_t vertical, width, horizontal; /* the strides count elements */
   uint8_t address;                     /* the word of a0 that an indirect operand adds */
   int32_t offset;                      /* in bytes */
   uint32_t immediate;
   uint8_t elements[CHANNELS]; /* each channel's distance from `offset`, in bytes */
   eu_footprint footprint;     /* empty unless it names a general register directly */
} eu_operand;

typedef enum eu_pipe {
   PIPE_FLOAT, /* on tgl, every in-order instruction */
   PIPE_INTEGER,
   PIPE_COUNT,
   PIPE_NONE = PIPE_COUNT,
} eu_pipe;

typedef struct eu_annotation {
   uint8_t distance, pipes; /* a mask of the pipes that the distance counts in */
   uint8_t token;
   enum {
      TOKEN_NONE,
      TOKEN_SET,
      TOKEN_WAIT_DST,
      TOKEN_WAIT_SRC
   } use;
} eu_annotation;

typedef struct eu_instr {
   uint64_t tag; /* the dispatch and the offset that it was decoded for */
   uint8_t bytes[16], length;

   eu_opcode opcode;
   const eu_opcode_info *info;
   uint8_t size, first_channel, sources;
   uint8_t predicate, flag; /* `flag` counts 16-bit halves */
   bool invert_predicate, no_mask, saturate, writes_accumulator;
   bool on_floats, reads_special, is_packed;
   eu_condition condition;
   uint8_t function; /* of math, sync or bfn, or a send's shared function */
   eu_pipe pipe;
   eu_annotation annotation;

   eu_uses uses;
   eu_operand dst, src[3];
   int32_t jip, uip;

   uint32_t descriptor, extended;
   bool ends_thread, descriptor_in_a0, extended_in_a0, extended_is_offset;
   uint8_t extended_dword;
} eu_instr;

typedef struct eu_bits {
   uint64_t low, high;
} eu_bits;

static inline bool
intelsim_is_compacted(uint64_t low)
{
   return low >> 29 & 1;
}

/* The native form of a compacted instruction. */
eu_bits intelsim_expand(uint64_t compacted, bool three_sources, bool dg2);

/* These return NULL, or what is wrong. Decoding reads `bytes`, and needs the rest to be zero. */
const char *intelsim_decode(eu_instr *instr, bool dg2);
const char *intelsim_check_operands(const eu_instr *instr, bool dg2);
/* Sets `is_packed` and the shapes. */
void intelsim_prepare_packed(eu_instr *instr);
