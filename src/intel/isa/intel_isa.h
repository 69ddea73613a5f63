/* One physical instruction of Gen12 or Gen12.5, with plain numbers where the hardware has codes. */
#pragma once

#include "intel/isa/intel_opcodes.h"

#define INTEL_GRF_BYTES 32
#define INTEL_NUM_GRFS 128
#define INTEL_FIRST_EOT_GRF 112

typedef enum intel_gen {
   INTEL_TGL,
   INTEL_DG2,
} intel_gen;

typedef struct intel_op_info {
   uint16_t properties;
   uint8_t code;
   uint8_t num_srcs;
   char name[6];
} intel_op_info;

extern const intel_op_info intel_op_infos[INTEL_OP_COUNT];
extern const uint8_t intel_ops_by_code[128];

/* The hardware's codes: the low two bits are the logarithm of the size. */
typedef enum intel_type {
   INTEL_TYPE_UB = 0,
   INTEL_TYPE_UW = 1,
   INTEL_TYPE_UD = 2,
   INTEL_TYPE_UQ = 3,
   INTEL_TYPE_B = 4,
   INTEL_TYPE_W = 5,
   INTEL_TYPE_D = 6,
   INTEL_TYPE_Q = 7,
   INTEL_TYPE_HF = 9,
   INTEL_TYPE_F = 10,
   INTEL_TYPE_DF = 11,
   /* An immediate cannot be a byte, so those codes name vectors: eight nibbles, or four floats. */
   INTEL_TYPE_UV = 0,
   INTEL_TYPE_V = 4,
   INTEL_TYPE_VF = 8,
} intel_type;

typedef enum intel_reg_file {
   INTEL_REG_ARF, /* so a zeroed operand is the null register */
   INTEL_REG_GRF,
   INTEL_REG_IMM,
   INTEL_REG_INDIRECT, /* the GRF, at the byte address in a0.`address` plus `value` */
} intel_reg_file;

/* The low four bits number the register of that kind. */
typedef enum intel_arf {
   INTEL_ARF_NULL = 0x00,
   INTEL_ARF_ADDRESS = 0x10,
   INTEL_ARF_ACC = 0x20,
   INTEL_ARF_FLAG = 0x30,
   INTEL_ARF_CHANNEL_ENABLE = 0x40,
   INTEL_ARF_STATE = 0x70,
   INTEL_ARF_CONTROL = 0x80,
   INTEL_ARF_NOTIFICATION = 0x90,
   INTEL_ARF_IP = 0xa0,
   INTEL_ARF_TIMESTAMP = 0xc0,
} intel_arf;

/* As the vertical stride of an indirect source: each row has an address of its own. */
#define INTEL_VSTRIDE_PER_ROW 63

/* A region is <vstride;width,hstride>, in elements. For a destination see intel_dst_stride. */
typedef struct intel_reg {
   uint32_t value;    /* 32 * register + byte, or an immediate; a 16-bit one is in the low half */
   uint32_t file : 2; /* intel_reg_file */
   uint32_t type : 4; /* intel_type */
   uint32_t vstride : 6, width : 5, hstride : 3;
   uint32_t negate : 1, abs : 1;
   uint32_t address : 4;
} intel_reg;

static_assert(sizeof(intel_reg) == 8, "operands are passed by value");

typedef enum intel_predicate {
   INTEL_PRED_NONE,
   INTEL_PRED_NORMAL,
   INTEL_PRED_ANYV,
   INTEL_PRED_ALLV,
   INTEL_PRED_ANY2H,
   INTEL_PRED_ALL2H,
   INTEL_PRED_ANY4H,
   INTEL_PRED_ALL4H,
   INTEL_PRED_ANY8H,
   INTEL_PRED_ALL8H,
   INTEL_PRED_ANY16H,
   INTEL_PRED_ALL16H,
   INTEL_PRED_ANY32H,
   INTEL_PRED_ALL32H,
} intel_predicate;

typedef enum intel_condition {
   INTEL_COND_NONE,
   INTEL_COND_EQ,
   INTEL_COND_NE,
   INTEL_COND_GT,
   INTEL_COND_GE,
   INTEL_COND_LT,
   INTEL_COND_LE,
   INTEL_COND_OVERFLOW = 8,
   INTEL_COND_UNORDERED,
} intel_condition;

typedef enum intel_math {
   INTEL_MATH_INV = 1,
   INTEL_MATH_LOG,
   INTEL_MATH_EXP,
   INTEL_MATH_SQRT,
   INTEL_MATH_RSQ,
   INTEL_MATH_SIN,
   INTEL_MATH_COS,
   INTEL_MATH_QUOTIENT = 12, /* these two take a second source, and dg2 lacks them */
   INTEL_MATH_REMAINDER,
} intel_math;

typedef enum intel_sync {
   INTEL_SYNC_NOP = 0,
   INTEL_SYNC_ALLRD = 2,
   INTEL_SYNC_ALLWR = 3,
   INTEL_SYNC_BAR = 14,
} intel_sync;

typedef enum intel_sfid {
   INTEL_SFID_NULL = 0,
   INTEL_SFID_SAMPLER = 2,
   INTEL_SFID_GATEWAY = 3,
   INTEL_SFID_RENDER_CACHE = 5,
   INTEL_SFID_URB = 6,
   INTEL_SFID_THREAD_SPAWNER = 7,
   INTEL_SFID_CONSTANT_CACHE = 9,
   INTEL_SFID_DC0 = 10,
   INTEL_SFID_INTERPOLATOR = 11,
   INTEL_SFID_DC1 = 12,
   INTEL_SFID_TGM = 13,
   INTEL_SFID_SLM = 14,
   INTEL_SFID_UGM = 15,
} intel_sfid;

/* tgl has one in-order pipe, and names none. */
typedef enum intel_pipe {
   INTEL_PIPE_INFERRED,
   INTEL_PIPE_FLOAT,
   INTEL_PIPE_INT,
   INTEL_PIPE_LONG,
   INTEL_PIPE_ALL,
} intel_pipe;

typedef enum intel_token_use {
   INTEL_TOKEN_NONE,
   INTEL_TOKEN_SET,
   INTEL_TOKEN_SRC, /* wait until its owner has read its sources */
   INTEL_TOKEN_DST, /* wait until its owner has written its result */
} intel_token_use;

/* The software scoreboard's annotation. */
typedef struct intel_swsb {
   uint16_t distance : 3, pipe : 3; /* intel_pipe */
   uint16_t token : 4, use : 2;     /* intel_token_use */
} intel_swsb;

/* A send's operands are whole registers, or null. The lengths of the result and the first payload
 * are in `desc`, and that of the second is in `ex_desc`.
 */
#define INTEL_DESC_LENGTHS(payload, result) ((uint32_t)(payload) << 25 | (uint32_t)(result) << 20)
#define INTEL_DESC_HEADER (1u << 19)
#define INTEL_EX_DESC_LENGTH(payload) ((uint32_t)(payload) << 6)
/* With `ex_desc_in_a0`, the extended descriptor is in this dword of a0, unless a decoded send names
 * another as its third source.
 */
#define INTEL_EX_DESC_DWORD 2

typedef struct intel_instr {
   uint8_t op;        /* intel_op */
   uint8_t exec_size; /* 1 to 32 channels */
   uint8_t group;     /* the first of them, a multiple of 4 */
   uint8_t predicate; /* intel_predicate */
   uint8_t flag;      /* for the predicate and the condition: f0.0, f0.1, f1.0, f1.1 */
   uint8_t condition; /* intel_condition */
   uint8_t function;  /* intel_math, intel_sync or intel_sfid, or the truth table of bfn */
   bool invert : 1;   /* the predicate */
   bool saturate : 1;
   bool no_mask : 1;
   bool acc_write : 1; /* AccWrEn; for a branch, BranchCtrl */
   bool eot : 1;
   bool desc_in_a0 : 1, ex_desc_in_a0 : 1;
   bool extended_offset : 1; /* ExBSO: a0.2 is all offset, and the length stays in `ex_desc` */
   intel_swsb swsb;
   intel_reg dst, src[3];
   union {
      struct {
         uint32_t desc, ex_desc; /* one that is in a0 still gives the lengths here */
      };
      /* Before encoding, the index of the target instruction. In the encoder and the decoder, bytes
       * from the start of this one.
       */
      struct {
         int32_t jip, uip;
      };
   };
} intel_instr;

typedef UTIL_VEC(intel_instr) intel_instr_vec;

static inline bool
intel_op_has(unsigned op, unsigned properties)
{
   return intel_op_infos[op].properties & properties;
}

static inline unsigned
intel_num_srcs(const intel_instr *instr)
{
   if (instr->op == INTEL_OP_MATH && instr->function < INTEL_MATH_QUOTIENT)
      return 1;
   return intel_op_infos[instr->op].num_srcs;
}

static inline unsigned
intel_type_size(intel_type type)
{
   return 1u << (type & 3);
}

static inline bool
intel_type_is_float(intel_type type)
{
   return type & 8;
}

static inline intel_reg
intel_imm(uint32_t bits, intel_type type)
{
   return (intel_reg){.value = bits, .file = INTEL_REG_IMM, .type = type};
}

/* Channel i is `stride` * i elements on; 0 gives a scalar. It serves as a source or a destination,
 * where 0 counts as 1.
 */
static inline intel_reg
intel_strided(intel_reg_file file, uint32_t byte, intel_type type, unsigned stride)
{
   return (intel_reg){.value = byte, .file = file, .type = type, .vstride = stride, .width = 1};
}

static inline intel_reg
intel_grf(uint32_t byte, intel_type type, unsigned stride)
{
   return intel_strided(INTEL_REG_GRF, byte, type, stride);
}

static inline intel_reg
intel_arf_reg(unsigned number, unsigned byte, intel_type type, unsigned stride)
{
   return intel_strided(INTEL_REG_ARF, number * INTEL_GRF_BYTES + byte, type, stride);
}

static inline intel_reg
intel_null(intel_type type)
{
   return intel_arf_reg(INTEL_ARF_NULL, 0, type, 1);
}

static inline intel_reg
intel_flag_reg(unsigned flag, intel_type type)
{
   return intel_arf_reg(INTEL_ARF_FLAG + flag / 2, flag % 2 * 2, type, 0);
}

static inline intel_reg
intel_ex_desc_reg(void)
{
   return intel_arf_reg(INTEL_ARF_ADDRESS, INTEL_EX_DESC_DWORD * 4, INTEL_TYPE_UD, 0);
}

static inline bool
intel_is_null(intel_reg reg)
{
   return reg.file == INTEL_REG_ARF && reg.value < INTEL_GRF_BYTES;
}

static inline unsigned
intel_dst_stride(intel_reg dst)
{
   return dst.hstride ? dst.hstride : MAX2(dst.vstride, 1u);
}

static inline unsigned
intel_ex_desc_dword(const intel_instr *send)
{
   intel_reg named = send->src[2];
   return named.file == INTEL_REG_ARF && !intel_is_null(named) ? named.value % INTEL_GRF_BYTES / 4
                                                               : INTEL_EX_DESC_DWORD;
}

/* In registers. */
static inline unsigned
intel_result_length(const intel_instr *send)
{
   return send->desc >> 20 & 31;
}

static inline unsigned
intel_payload_length(const intel_instr *send, unsigned payload)
{
   return payload ? send->ex_desc >> 6 & 31 : send->desc >> 25 & 15;
}

/* From the first byte that it writes to the last. */
static inline unsigned
intel_written_bytes(const intel_instr *instr)
{
   if (intel_op_has(instr->op, INTEL_PROP_SEND))
      return intel_result_length(instr) * INTEL_GRF_BYTES;
   return ((instr->exec_size - 1) * intel_dst_stride(instr->dst) + 1) << (instr->dst.type & 3);
}
