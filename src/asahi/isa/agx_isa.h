/* The Apple G13 instruction set, as MIR instructions. agx_opcodes.py has the rows.
 *
 * A unit is 16 bits. An operand of 1, 2 or 4 units is a 16, 32 or 64-bit value, aligned to its
 * size. A uniform is a MIR_OPERAND_REG from AGX_REG_U0 on. imm[0] holds modifiers (AGX_SAT,
 * AGX_NEG(i), AGX_NEST(n), ...), and imm[1] the parameter named after the semicolon below.
 *
 * Arithmetic takes registers and uniforms of 16 or 32 bits in any mix, and constants from 0 to 255,
 * which for a float source are agx_small_float's codes. Integers are extended with zeros, and
 * results are cut to the definition. Floats are converted.
 *
 *    mov_imm16, mov_imm32   d = constant
 *    get_sr                 d = ; agx_special
 *    iadd, isub             d = a +- (b << n); n <= 4         AGX_SEXT(i), AGX_SAT. Here alone d
 * and imadd, imsub           d = a * b +- (c << n); n <= 4     the added registers may have 64 bits
 *    bfi                    d = a & ~(m << c) | (b & m) << c; the width of m, 0 for 32
 *    bfeil                  d = a & ~m | b >> c & m; width    counts are taken modulo 128
 *    extr                   d = (b << 32 | a) >> c & m; width
 *    asr                    d = a >> b, with a's sign
 *    bitop                  d = a, b; agx_truth
 *    convert                d = a; agx_conversion             AGX_ROUND_EVEN
 *    fadd32, fmul32, ...    AGX_ABS(i), AGX_NEG(i), AGX_SAT. The 16 forms take only 16-bit operands
 *    icmpsel, fcmpsel       d = a cond b ? x : y; agx_cond without AGX_COND_NOT. x and y have d's
 *                           size, and as constants they are plain integers
 *    *cmp_ballot            d = a, b; agx_cond
 *    if_*, else_*, while_*  a, b; agx_cond                    AGX_NEST(n), n <= 3. r0l is implied
 *    pop_exec                                                 AGX_NEST(n)
 *    jmp_exec_*             ; the index of the block to whose start it goes
 *    *_shuffle*             d = x, lane (16 bits)
 *    *_reduce, *_prefix     d = x; agx_combiner
 *
 * Memory moves the channels in AGX_MASK, of AGX_FORMAT, to or from consecutive registers, which
 * have 32 bits with AGX_WIDE and otherwise 16. A base is 64 bits of registers or of the first 256
 * uniform units. An index is a 32-bit register or a 16-bit constant, signed unless AGX_UNSIGNED,
 * and counts channels. In workgroup memory both have 16 bits, and the only constant base is 0.
 *
 *    device_load            d = base, index; a further shift <= 2
 *    device_store           data, base, index; likewise
 *    atomic, atomic_void    [d =] base, index, operand; agx_atomic
 *    threadgroup_*          likewise
 *    stack_load, _store     d = offset; data, offset         in bytes
 *    uniform_store          data; the first uniform unit     AGX_MASK has a bit for each unit
 *    texture_*              d = heap, offset, sampler, coordinates, level, reference and offsets
 */
#pragma once

#include "asahi/isa/agx_opcodes.h"

#define AGX_NUM_REGS 256
#define AGX_NUM_UNIFORMS 512
#define AGX_REG_U0 AGX_NUM_REGS
#define AGX_REG_NESTING 0 /* r0l: a lane runs while it is zero */

#define AGX_MAX_INSTR_BYTES 12
#define AGX_MAX_SMALL_CONST 255
#define AGX_MAX_ADD_SHIFT 4
#define AGX_MAX_NEST 3
#define AGX_BASE_UNIFORMS 256 /* the uniform units that can hold a memory base */
#define AGX_HEAP_UNIFORMS 128 /* and a texture's heap */
#define AGX_NUM_SLOTS 2
#define AGX_MAX_PENDING 8 /* accesses in flight on a slot */

#define AGX_ABS(src) (AGX_ABS0 << (src))
#define AGX_NEG(src) (AGX_NEG0 << (src))
#define AGX_SEXT(src) (AGX_SEXT0 << (src))

typedef enum agx_cond {
   AGX_COND_EQ = 0, /* of integers or floats */
   AGX_COND_ULT = 1,
   AGX_COND_UGT = 2,
   AGX_COND_SLT = 5,
   AGX_COND_SGT = 6,
   AGX_COND_FLT = 1,
   AGX_COND_FGT = 2,
   AGX_COND_FLT_OR_NAN = 3, /* also if only the second is a NaN, so that selecting gives fmin */
   AGX_COND_FGE = 5,
   AGX_COND_FLE = 6,
   AGX_COND_FGT_OR_NAN = 7,
   AGX_COND_NOT = 8, /* added to any */
} agx_cond;

/* Combine these with C's operators and AGX_TRUTH_ALL. B alone and its inverse mean other things. */
typedef enum agx_truth {
   AGX_TRUTH_A = 0xa,
   AGX_TRUTH_B = 0xc,
   AGX_TRUTH_ALL = 0xf,
} agx_truth;

typedef enum agx_conversion {
   AGX_U8_TO_F = 0,
   AGX_S8_TO_F = 1,
   AGX_F_TO_U16 = 4,
   AGX_F_TO_S16 = 5,
   AGX_U16_TO_F = 6,
   AGX_S16_TO_F = 7,
   AGX_F_TO_U32 = 8,
   AGX_F_TO_S32 = 9,
   AGX_U32_TO_F = 10,
   AGX_S32_TO_F = 11,
} agx_conversion;

typedef enum agx_combiner {
   AGX_COMBINE_AND = 0,
   AGX_COMBINE_FADD = 1,
   AGX_COMBINE_OR = 2,
   AGX_COMBINE_FMUL = 3,
   AGX_COMBINE_XOR = 4,
   AGX_COMBINE_FMIN = 5,
   AGX_COMBINE_FMAX = 7,
   AGX_COMBINE_IADD = 16,
   AGX_COMBINE_SMIN = 20,
   AGX_COMBINE_SMAX = 22,
   AGX_COMBINE_UMIN = 28,
   AGX_COMBINE_UMAX = 30,
} agx_combiner;

typedef enum agx_special {
   AGX_SR_WORKGROUP_ID = 0, /* x, y and z, as for the other positions */
   AGX_SR_CORE = 20,
   AGX_SR_LOCAL_ID = 48,
   AGX_SR_LOCAL_INDEX = 51,
   AGX_SR_LANE = 52,
   AGX_SR_SUBGROUP = 53,
   AGX_SR_ACTIVE_LANES_BELOW = 58,
   AGX_SR_ACTIVE_LANES = 59,
   AGX_SR_COVERAGE = 60,
   AGX_SR_BACK_FACING = 62,
   AGX_SR_NOT_HELPER = 63,
   AGX_SR_GLOBAL_ID = 80, /* in a fragment shader, the pixel */
   AGX_SR_SAMPLE_MASK_IN = 124,
   AGX_SR_HELPER_REQUEST = 144,
   AGX_SR_HELPER_ARGUMENT = 146, /* low and high */
} agx_special;

typedef enum agx_format {
   AGX_FORMAT_I8 = 0,
   AGX_FORMAT_I16 = 1,
   AGX_FORMAT_I32 = 2,
   AGX_FORMAT_F16 = 3,
   AGX_FORMAT_UNORM8 = 4,
   AGX_FORMAT_SNORM8 = 5,
   AGX_FORMAT_UNORM16 = 6,
   AGX_FORMAT_SNORM16 = 7,
   AGX_FORMAT_RGB10A2 = 8,
   AGX_FORMAT_SRGBA8 = 10,
   AGX_FORMAT_RG11B10F = 12,
} agx_format;

typedef enum agx_atomic {
   AGX_ATOMIC_ADD = 0,
   AGX_ATOMIC_EXCHANGE = 2,
   AGX_ATOMIC_COMPARE_EXCHANGE = 3, /* the operand is the new value, then the expected one */
   AGX_ATOMIC_UMIN = 4,
   AGX_ATOMIC_IMIN = 5,
   AGX_ATOMIC_UMAX = 6,
   AGX_ATOMIC_IMAX = 7,
   AGX_ATOMIC_AND = 8,
   AGX_ATOMIC_OR = 9,
   AGX_ATOMIC_XOR = 10,
} agx_atomic;

typedef enum agx_dim {
   AGX_DIM_1D,
   AGX_DIM_1D_ARRAY,
   AGX_DIM_2D,
   AGX_DIM_2D_ARRAY,
   AGX_DIM_2D_MS,
   AGX_DIM_3D,
   AGX_DIM_CUBE,
   AGX_DIM_CUBE_ARRAY,
   AGX_DIM_2D_MS_ARRAY,
} agx_dim;

typedef enum agx_lod_mode {
   AGX_LOD_AUTO = 0,
   AGX_LOD_GRADIENTS = 4,
   AGX_LOD_BIAS = 5,
   AGX_LOD_EXPLICIT = 6,
   AGX_LOD_WITH_MINIMUM = 8, /* added to gradients or a bias, which the minimum then follows */
} agx_lod_mode;

typedef enum agx_location {
   AGX_AT_CENTER,
   AGX_AT_SAMPLE,
   AGX_AT_CENTROID,
   AGX_AT_SAMPLE_IN_REGISTER,
} agx_location;

typedef struct agx_op_info {
   uint8_t properties; /* AGX_PROP_* */
   uint8_t num_defs, num_srcs;
   uint8_t short_size, long_size; /* in bytes */
   const char *name;
} agx_op_info;

extern const agx_op_info agx_op_infos[AGX_OP_COUNT];

static inline bool
agx_op_has(unsigned op, unsigned properties)
{
   return agx_op_infos[op].properties & properties;
}

static inline mir_operand
agx_uniform(unsigned unit, unsigned size)
{
   return mir_reg(AGX_REG_U0 + unit, size);
}

static inline bool
agx_is_uniform(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_REG && operand.reg >= AGX_REG_U0;
}

/* The 8-bit code of a 32-bit float, or -1 if it has none. The codes are a sign, and the multiples
 * of 1/64 up to 31 that have five significant bits.
 */
int agx_small_float(uint32_t bits);

/* Writes an instruction whose operands have their registers, in its shortest form, and returns its
 * size. It may write 16 bytes. A jump's imm[1] is taken as the distance from the jump, in bytes.
 */
unsigned agx_encode(const mir_instr *instr, uint8_t *out);
