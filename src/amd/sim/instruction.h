/* A decoded instruction.
 *
 * It depends on nothing but its own words and the wave size. Every register that it names is among
 * its operands, so the register limit and the wait counters are checked in one place for all.
 */
#pragma once

#include "amd/sim/dispatch.h"

/* Operand codes, as the encodings have them. */
enum {
   REG_VCC = 106,
   REG_TTMP = 108,
   REG_M0 = 124,
   REG_NULL = 125,
   REG_EXEC = 126,
   REG_SCALAR_END = 128,
   REG_VCCZ = 251,
   REG_EXECZ = 252,
   REG_SCC = 253,
   REG_LITERAL = 255,
   REG_VGPR = 256,
   REG_END = 512,
};

typedef enum operand_kind {
   OPERAND_NONE,
   OPERAND_CONSTANT,
   OPERAND_STATUS, /* SCC, VCCZ or EXECZ */
   OPERAND_SGPR,
   OPERAND_VGPR,
} operand_kind;

/* How an instruction reads or writes an operand. The vector unit widens 16-bit types to 32 bits. */
typedef enum operand_type {
   NONE,
   B32,
   F32,
   B64,
   I64, /* differs from B64 only in extending a literal's sign */
   F64,
   U16,
   I16,
   F16,
   H16, /* a half whose bits the operation wants as they are */
   H32, /* a result of two halves that the operation has packed itself */
   V2U16,
   V2I16,
   V2F16,
   MASK, /* a bit for each lane, in scalar registers */
} operand_type;

typedef struct amdsim_operand {
   uint64_t constant;
   uint16_t reg; /* counted from 0 in its own file */
   uint8_t kind, type, dwords;
   uint8_t shift, width; /* the bits of the register that it uses; width 0 means all */
   uint8_t shift_high;   /* the same for the upper value of a packed pair */
   bool sign_extend, abs, neg, neg_high;
   bool may_be_absent; /* the wave need not have the register */
   bool whole_vgpr;    /* a 32-bit source with none of the above and no DPP: the common case */
} amdsim_operand;

/* Indexed by operand code. */
typedef struct amdsim_register_set {
   uint64_t words[REG_END / 64];
} amdsim_register_set;

typedef enum valu_dpp {
   DPP_NONE,
   DPP_16,
   DPP_8
} valu_dpp;

typedef struct valu_controls {
   uint8_t condition; /* of a comparison: the relations that make it true */
   uint8_t omod, dpp;
   bool clamp;
   bool preserve; /* the destination's bits outside its field */
   bool fetch_inactive, zero_when_invalid;
} valu_controls;

typedef enum memory_direction {
   MEMORY_LOAD,
   MEMORY_STORE,
   MEMORY_ATOMIC
} memory_direction;

/* Where a narrow value sits in its register. */
typedef enum memory_half {
   WHOLE_REGISTER,
   LOW_HALF,
   HIGH_HALF
} memory_half;

/* What LDS and vector memory instructions do for each lane. */
typedef struct memory_operation {
   uint8_t direction;
   uint8_t size; /* in bytes; in components for a formatted access */
   uint8_t half;
   uint8_t atomic;
   bool sign_extend, formatted;
} memory_operation;

typedef struct vmem_controls {
   uint8_t space;
   uint8_t format; /* of a typed buffer instruction */
   bool has_index, has_offset, adds_lane, coherent;
} vmem_controls;

#define MAX_IMAGE_ADDRESSES 13

typedef struct image_controls {
   uint8_t opcode, dim, dmask;
   uint8_t results;    /* the channels that it returns */
   uint8_t lod_mode;   /* sim_lod_mode */
   bool d16, a16, g16; /* the data, the coordinates or the gradients have 16 bits */
   bool unnormalized, uses_sampler;
   bool has_offset, has_bias, compares, has_level;
   uint8_t address_count, addresses[MAX_IMAGE_ADDRESSES]; /* VGPRs, beside the operands */
} image_controls;

#define COMMON_WORDS 3 /* only an image instruction can be longer */

typedef struct amdsim_wave amdsim_wave;
typedef struct amdsim_instr amdsim_instr;

struct amdsim_instr {
   uint32_t words[5];
   uint8_t dwords;
   uint8_t wave_size; /* 0 until it is fully decoded */
   uint8_t unit;
   bool checks_own_vgprs; /* which registers or lanes it touches is known only when it runs */
   uint16_t vgpr_end;
   void (*execute)(amdsim_wave *wave, const amdsim_instr *instr);
   amdsim_register_set touched;

   const void *op; /* its row in its unit's table */
   valu_controls valu;
   memory_operation memory;
   vmem_controls vmem;
   image_controls image;
   int32_t immediate;
   amdsim_operand dst, scalar_dst, src[4];
   const char *name;
};

/* Decodes the instruction at `words`, of which five can be read. Bad ones fault the wave. */
void amdsim_decode(amdsim_wave *wave, amdsim_instr *instr, const uint32_t *words);

/* For the units' decoders. A source that is a literal makes the instruction longer. */
amdsim_operand amdsim_decode_source(amdsim_wave *wave, amdsim_instr *instr, unsigned code,
                                    operand_type type);
amdsim_operand amdsim_decode_sgprs(amdsim_wave *wave, unsigned code, unsigned dwords);
amdsim_operand amdsim_decode_scalar_offset(amdsim_wave *wave, amdsim_instr *instr, unsigned code);
amdsim_operand amdsim_vgprs(unsigned first, unsigned dwords);
amdsim_operand amdsim_constant(uint64_t value);
unsigned amdsim_type_dwords(const amdsim_wave *wave, operand_type type);
_Noreturn void amdsim_unknown_opcode(amdsim_wave *wave, const char *encoding, unsigned opcode);

typedef void amdsim_decoder(amdsim_wave *wave, amdsim_instr *instr);
amdsim_decoder amdsim_decode_sop1, amdsim_decode_sop2, amdsim_decode_sopc, amdsim_decode_sopk;
amdsim_decoder amdsim_decode_sopk_control, amdsim_decode_sopp, amdsim_decode_smem;
amdsim_decoder amdsim_decode_vop1, amdsim_decode_vop2, amdsim_decode_vopc, amdsim_decode_vop3;
amdsim_decoder amdsim_decode_vop3p, amdsim_decode_ds, amdsim_decode_mubuf, amdsim_decode_mtbuf;
amdsim_decoder amdsim_decode_flat, amdsim_decode_mimg, amdsim_decode_vintrp, amdsim_decode_export;
