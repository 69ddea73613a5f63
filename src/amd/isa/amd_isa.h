/* RDNA2 instructions as MIR holds them: opcodes, registers, operand order and modifiers.
 *
 * An instruction's operands are those of its table row, in that order. Registers that an opcode
 * uses without naming them (SCC, EXEC, M0) are properties of the row and need no operand. Operands
 * after the row's are allowed: they keep temps alive and tie them, and are not encoded.
 *
 * Code names the plain opcode and gives constants as their bits. The encoder finds the shortest
 * form: VOP1, VOP2 or VOPC before VOP3, swapping sources if that helps; inline constants before a
 * literal; v_fmac, v_fmaak, v_fmamk, v_dot*c and SOPK where the operands happen to fit.
 *
 *   format   definitions   sources                         imm[0]             imm[1]
 *   SOP1/2/C the row's     the row's
 *   SOPK     the row's     the row's                       16-bit immediate
 *   SOPP                                                   16-bit immediate
 *   VOP*     the row's     the row's                       AMD_NEG and so on  DPP or SDWA control
 *   VINTRP   result        i or j; p2 also p1's result     attribute * 4 + c  mov: AMD_INTERP_*
 *   SMEM     data          base or buffer, offset*         byte offset        AMD_MEM_*
 *   DS       data          address, data, second data      offset(s)
 *   MUBUF    data          buffer, address*, offset*, data byte offset        AMD_MEM_*
 *   MTBUF    data          as MUBUF                        byte offset        AMD_MEM_*, format
 *   GLOBAL   data          address, scalar base*, data     signed offset      AMD_MEM_*
 *   SCRATCH  data          address*, scalar address*, data signed offset      AMD_MEM_*
 *   MIMG     data          image, sampler*, data*, addr... AMD_IMAGE_*        AMD_MEM_*
 *   EXP                    x*, y*, z*, w*                  AMD_EXP_*
 *
 * A source marked * is left out by making it MIR_OPERAND_UNDEF.
 *
 * - A lane mask (a comparison's result, a carry, v_cndmask's condition) is an ordinary operand, in
 *   SGPRs, VCC or null. v_cmpx has no definition.
 * - A MUBUF address holds the index if AMD_MEM_INDEXED is set, then the offset if there is room.
 * - A GLOBAL address has two VGPRs, or one that is added to a scalar base.
 * - A SCRATCH access has at most one of its two addresses.
 * - A buffer, global or image atomic returns the old value if it has a definition. For buffers and
 *   images that is tied to the data. Compare-exchange data is the new value, then the expected one;
 *   ds_cmpst takes them the other way round.
 * - MIMG addresses are one vector, or up to 13 single VGPRs anywhere.
 */
#pragma once

#include "amd/isa/amd_opcodes.h"

/* The numbers of the hardware's source fields, which mir_operand.reg holds. */
enum {
   AMD_NUM_SGPRS = 106,
   AMD_REG_VCC = 106,
   AMD_REG_M0 = 124,
   AMD_REG_NULL = 125,
   AMD_REG_EXEC = 126,
   AMD_REG_SCC = 253,
   AMD_REG_LITERAL = 255,
   AMD_REG_V0 = 256,
   AMD_NUM_VGPRS = 256,
};

typedef struct amd_op_info {
   uint32_t properties; /* AMD_PROP_* */
   uint16_t code;
   /* Each of these is an amd_op, or AMD_OP_NONE. */
   uint16_t swapped;  /* does the same with the first two sources exchanged */
   uint16_t inverse;  /* the comparison or branch with the opposite condition */
   uint16_t short_op; /* a smaller encoding of a special case */
   uint8_t format;    /* amd_format */
   uint8_t num_defs, num_srcs;
   uint8_t def_types[2], src_types[4]; /* amd_type */
   /* An image address is any of offset, bias and reference; gradients; coordinates; a level. */
   uint8_t addresses; /* how many of the first three */
   bool gradients, has_level;
} amd_op_info;

/* MIR's own opcodes have empty rows, of the format PSEUDO. */
extern const amd_op_info amd_op_infos[AMD_OP_COUNT];
extern const uint8_t amd_type_sizes[AMD_TYPE_COUNT];

const char *amd_op_name(unsigned op);
amd_op amd_find_op(amd_format format, unsigned code);

static inline bool
amd_op_has(unsigned op, uint32_t properties)
{
   return amd_op_infos[op].properties & properties;
}

/* v_fma_mix and its kin. We give them no literals: LLVM 19 cuts those to 16 bits, so its tools
 * would misread the code.
 */
static inline bool
amd_has_mixed_sources(const amd_op_info *info)
{
   return info->format == AMD_FORMAT_VOP3P && info->src_types[0] == AMD_TYPE_F32;
}

/* imm[0] of a vector ALU instruction. A source's index selects its bit; 3 is the definition. */
#define AMD_NEG(src) (0x1u << (src))
#define AMD_ABS(src) (0x8u << (src))
#define AMD_OPSEL(src) (0x40u << (src)) /* the high half; in VOP3P, for the low result */
#define AMD_CLAMP 0x2000u
#define AMD_OMOD_MUL2 0x4000u
#define AMD_OMOD_MUL4 0x8000u
#define AMD_OMOD_DIV2 0xc000u
#define AMD_OMOD_MASK 0xc000u
#define AMD_DPP16 0x10000u /* at most one of these three; imm[1] then holds the control */
#define AMD_DPP8 0x20000u  /* imm[1] has three bits for each of eight lanes */
#define AMD_SDWA 0x40000u
/* VOP3P only. The bits are the hardware's, so plain packed arithmetic needs AMD_PACKED. */
#define AMD_NEG_HI(src) AMD_ABS(src) /* v_fma_mix reads it as abs */
#define AMD_OPSEL_HI(src) (0x400u << (src))
#define AMD_PACKED (AMD_OPSEL_HI(0) | AMD_OPSEL_HI(1) | AMD_OPSEL_HI(2))

/* imm[1] with AMD_DPP16: one pattern, any flags, and AMD_DPP_MASKS or AMD_DPP_ALL. */
#define AMD_DPP_QUAD(a, b, c, d) ((a) | (b) << 2 | (c) << 4 | (d) << 6)
#define AMD_DPP_ROW_SHL(count) (0x100u | (count))
#define AMD_DPP_ROW_SHR(count) (0x110u | (count))
#define AMD_DPP_ROW_ROR(count) (0x120u | (count))
#define AMD_DPP_ROW_MIRROR 0x140u
#define AMD_DPP_ROW_HALF_MIRROR 0x141u
#define AMD_DPP_ROW_SHARE(lane) (0x150u | (lane))
#define AMD_DPP_ROW_XMASK(mask) (0x160u | (mask))
#define AMD_DPP_PATTERN_MASK 0x1ffu
#define AMD_DPP_BOUND_ZERO 0x800u          /* a missing lane reads as zero, and is not skipped */
#define AMD_DPP_FETCH_INACTIVE 0x80000000u /* also with AMD_DPP8 */
#define AMD_DPP_MASKS(rows, banks) ((uint32_t)(rows) << 20 | (uint32_t)(banks) << 16)
#define AMD_DPP_ALL AMD_DPP_MASKS(0xf, 0xf)

/* imm[1] with AMD_SDWA. Zero is whole words throughout. SDWA takes no literal. */
typedef enum amd_sdwa_select {
   AMD_SEL_DWORD,
   AMD_SEL_BYTE0,
   AMD_SEL_BYTE1,
   AMD_SEL_BYTE2,
   AMD_SEL_BYTE3,
   AMD_SEL_WORD0,
   AMD_SEL_WORD1,
   AMD_SEL_SIGN_EXTEND = 8, /* added to one of the above */
} amd_sdwa_select;

#define AMD_SDWA_SRC(src, select) ((uint32_t)(select) << (4 * (src)))
#define AMD_SDWA_DEF(select) ((uint32_t)(select) << 8)
#define AMD_SDWA_PRESERVE 0x1000u /* the rest of the definition's register stays */

enum {
   AMD_INTERP_P10,
   AMD_INTERP_P20,
   AMD_INTERP_P0
};

/* imm[1] of a memory access. */
#define AMD_MEM_GLC 0x1u
#define AMD_MEM_DLC 0x2u
#define AMD_MEM_SLC 0x4u
#define AMD_MEM_INDEXED 0x8u
#define AMD_MEM_FORMAT(format) ((uint32_t)(format) << 8)

/* The ranges of imm[0]. */
#define AMD_MAX_BUFFER_OFFSET 4095
#define AMD_MIN_FLAT_OFFSET (-2048)
#define AMD_MAX_FLAT_OFFSET 2047
#define AMD_MAX_SMEM_OFFSET 0xfffff
#define AMD_MAX_DS_OFFSET 0xffff
#define AMD_DS_OFFSETS(first, second) ((first) | (second) << 8)

typedef enum amd_image_dim {
   AMD_DIM_1D,
   AMD_DIM_2D,
   AMD_DIM_3D,
   AMD_DIM_CUBE,
   AMD_DIM_1D_ARRAY,
   AMD_DIM_2D_ARRAY,
   AMD_DIM_2D_MSAA,
   AMD_DIM_2D_MSAA_ARRAY,
} amd_image_dim;

/* imm[0] of an image instruction. Its low four bits are the dmask. */
#define AMD_IMAGE_DMASK 0xfu
#define AMD_IMAGE_DIM(dim) ((uint32_t)(dim) << 4)
#define AMD_IMAGE_UNORM 0x80u
#define AMD_IMAGE_A16 0x100u
#define AMD_IMAGE_D16 0x200u
#define AMD_MAX_IMAGE_ADDRESSES 13

/* imm[0] of an export: a target and flags. A compressed one has two sources, then two undefined. */
enum {
   AMD_EXP_MRT0 = 0,
   AMD_EXP_MRTZ = 8,
   AMD_EXP_NULL = 9,
   AMD_EXP_POS0 = 12,
   AMD_EXP_PRIM = 20,
   AMD_EXP_PARAM0 = 32,
   AMD_EXP_TARGET_MASK = 63,
   AMD_EXP_COMPRESSED = 1 << 6,
   AMD_EXP_DONE = 1 << 7,
   AMD_EXP_VALID_MASK = 1 << 8,
};

/* imm[0] of s_setreg and s_getreg. */
#define AMD_HWREG(id, offset, bits) ((id) | (offset) << 6 | ((bits)-1) << 11)
enum {
   AMD_HWREG_MODE = 1,
   AMD_HWREG_FLAT_SCRATCH_LO = 20,
   AMD_HWREG_FLAT_SCRATCH_HI = 21
};

/* imm[0] of s_waitcnt. A counter's largest value waits for nothing. */
#define AMD_MAX_VMCNT 63
#define AMD_MAX_LGKMCNT 63
#define AMD_MAX_EXPCNT 7
#define AMD_WAITCNT(vm, exp, lgkm) (((vm)&0xf) | (exp) << 4 | (lgkm) << 8 | ((vm) >> 4) << 14)

static inline bool
amd_is_16_bit(amd_type type)
{
   return type == AMD_TYPE_B16 || type == AMD_TYPE_F16;
}

unsigned amd_float_constant_code(uint32_t bits, amd_type type);

/* The source field for a constant: an inline one, or AMD_REG_LITERAL. A 16-bit type looks at the
 * low half only. A packed type takes the whole word. A 64-bit operand's literal must be below 2^31,
 * since opcodes differ in how they extend it.
 */
static inline unsigned
amd_constant_code(uint32_t bits, amd_type type)
{
   if (amd_is_16_bit(type))
      bits = (uint32_t)(int16_t)bits;
   if (bits <= 64)
      return 128 + bits;
   if (bits >= (uint32_t)-16)
      return 192 - bits;
   return amd_float_constant_code(bits, type);
}

static inline bool
amd_is_inline_constant(uint32_t bits, amd_type type)
{
   return amd_constant_code(bits, type) != AMD_REG_LITERAL;
}

/* How many VGPRs an image instruction with this imm[0] has for its address, and for its data. */
unsigned amd_image_address_size(amd_op op, uint32_t flags);
unsigned amd_image_data_size(amd_op op, uint32_t flags);

#define AMD_MAX_INSTR_WORDS 5

static inline uint32_t
amd_sopp_word(amd_op op, uint32_t immediate)
{
   return 0xbf800000 | (uint32_t)amd_op_infos[op].code << 16 | (immediate & 0xffff);
}

/* Encodes an instruction whose registers are assigned, and returns the end of its words. It may
 * write to all AMD_MAX_INSTR_WORDS.
 */
uint32_t *amd_encode(const mir_instr *instr, uint32_t *words);

/* Returns NULL, or the rule of the encodings that the instruction breaks. */
const char *amd_check_instr(const mir_instr *instr, unsigned wave_size);
