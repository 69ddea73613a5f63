/* The scalar ALU: SOP1, SOP2, SOPC and the arithmetic of SOPK. */
#include "amd/sim/wave.h"

/* clang-format off */
typedef enum salu_function {
   ADD, SUB, ADD_SIGNED, SUB_SIGNED, ADD_CARRY, SUB_BORROW, ABS_DIFFERENCE, MUL, MUL_HIGH, MIN, MAX,
   SHL1_ADD, SHL2_ADD, SHL3_ADD, SHL4_ADD,
   MOVE, SELECT, NOT, AND, OR, XOR, ANDN1, ANDN2, ORN1, ORN2, NAND, NOR, XNOR,
   SHL, SHR, BIT_MASK, EXTRACT, CLEAR_BIT, SET_BIT, EXTEND_8, EXTEND_16, PACK_LL, PACK_LH, PACK_HH,
   REVERSE, COUNT_ZEROS, COUNT_ONES, FIRST_ZERO, FIRST_ONE, LEADING,
   WHOLE_QUADS, QUAD_MASK, REPLICATE, GET_PC, JUMP,
   IS_EQ, IS_LG, IS_GT, IS_GE, IS_LT, IS_LE, IS_BIT_CLEAR, IS_BIT_SET,
} salu_function;
/* clang-format on */

enum {
   SIGNED = 1 << 0,
   SCC_NONZERO = 1 << 1,
   READS_DST = 1 << 2,   /* as the second source */
   SAVES_EXEC = 1 << 3,  /* EXEC is the second source and gets the result; its old value is kept */
   WRITES_EXEC = 1 << 4, /* the same, but its new value is kept */
   RELATIVE_SRC = 1 << 5,
   RELATIVE_DST = 1 << 6,
};

typedef struct salu_op {
   const char *name;
   uint8_t function, dst, src[2], flags;
} salu_op;

static const salu_op sop2_ops[] = {
   [0x00] = {"s_add_u32", ADD, B32, {B32, B32}},
   [0x01] = {"s_sub_u32", SUB, B32, {B32, B32}},
   [0x02] = {"s_add_i32", ADD_SIGNED, B32, {B32, B32}},
   [0x03] = {"s_sub_i32", SUB_SIGNED, B32, {B32, B32}},
   [0x04] = {"s_addc_u32", ADD_CARRY, B32, {B32, B32}},
   [0x05] = {"s_subb_u32", SUB_BORROW, B32, {B32, B32}},
   [0x06] = {"s_min_i32", MIN, B32, {B32, B32}, SIGNED},
   [0x07] = {"s_min_u32", MIN, B32, {B32, B32}},
   [0x08] = {"s_max_i32", MAX, B32, {B32, B32}, SIGNED},
   [0x09] = {"s_max_u32", MAX, B32, {B32, B32}},
   [0x0a] = {"s_cselect_b32", SELECT, B32, {B32, B32}},
   [0x0b] = {"s_cselect_b64", SELECT, B64, {B64, B64}},
   [0x0e] = {"s_and_b32", AND, B32, {B32, B32}, SCC_NONZERO},
   [0x0f] = {"s_and_b64", AND, B64, {B64, B64}, SCC_NONZERO},
   [0x10] = {"s_or_b32", OR, B32, {B32, B32}, SCC_NONZERO},
   [0x11] = {"s_or_b64", OR, B64, {B64, B64}, SCC_NONZERO},
   [0x12] = {"s_xor_b32", XOR, B32, {B32, B32}, SCC_NONZERO},
   [0x13] = {"s_xor_b64", XOR, B64, {B64, B64}, SCC_NONZERO},
   [0x14] = {"s_andn2_b32", ANDN2, B32, {B32, B32}, SCC_NONZERO},
   [0x15] = {"s_andn2_b64", ANDN2, B64, {B64, B64}, SCC_NONZERO},
   [0x16] = {"s_orn2_b32", ORN2, B32, {B32, B32}, SCC_NONZERO},
   [0x17] = {"s_orn2_b64", ORN2, B64, {B64, B64}, SCC_NONZERO},
   [0x18] = {"s_nand_b32", NAND, B32, {B32, B32}, SCC_NONZERO},
   [0x19] = {"s_nand_b64", NAND, B64, {B64, B64}, SCC_NONZERO},
   [0x1a] = {"s_nor_b32", NOR, B32, {B32, B32}, SCC_NONZERO},
   [0x1b] = {"s_nor_b64", NOR, B64, {B64, B64}, SCC_NONZERO},
   [0x1c] = {"s_xnor_b32", XNOR, B32, {B32, B32}, SCC_NONZERO},
   [0x1d] = {"s_xnor_b64", XNOR, B64, {B64, B64}, SCC_NONZERO},
   [0x1e] = {"s_lshl_b32", SHL, B32, {B32, B32}, SCC_NONZERO},
   [0x1f] = {"s_lshl_b64", SHL, B64, {B64, B32}, SCC_NONZERO},
   [0x20] = {"s_lshr_b32", SHR, B32, {B32, B32}, SCC_NONZERO},
   [0x21] = {"s_lshr_b64", SHR, B64, {B64, B32}, SCC_NONZERO},
   [0x22] = {"s_ashr_i32", SHR, B32, {B32, B32}, SIGNED | SCC_NONZERO},
   [0x23] = {"s_ashr_i64", SHR, B64, {I64, B32}, SIGNED | SCC_NONZERO},
   [0x24] = {"s_bfm_b32", BIT_MASK, B32, {B32, B32}},
   [0x25] = {"s_bfm_b64", BIT_MASK, B64, {B32, B32}},
   [0x26] = {"s_mul_i32", MUL, B32, {B32, B32}},
   [0x27] = {"s_bfe_u32", EXTRACT, B32, {B32, B32}, SCC_NONZERO},
   [0x28] = {"s_bfe_i32", EXTRACT, B32, {B32, B32}, SIGNED | SCC_NONZERO},
   [0x29] = {"s_bfe_u64", EXTRACT, B64, {B64, B32}, SCC_NONZERO},
   [0x2a] = {"s_bfe_i64", EXTRACT, B64, {I64, B32}, SIGNED | SCC_NONZERO},
   [0x2c] = {"s_absdiff_i32", ABS_DIFFERENCE, B32, {B32, B32}, SCC_NONZERO},
   [0x2e] = {"s_lshl1_add_u32", SHL1_ADD, B32, {B32, B32}},
   [0x2f] = {"s_lshl2_add_u32", SHL2_ADD, B32, {B32, B32}},
   [0x30] = {"s_lshl3_add_u32", SHL3_ADD, B32, {B32, B32}},
   [0x31] = {"s_lshl4_add_u32", SHL4_ADD, B32, {B32, B32}},
   [0x32] = {"s_pack_ll_b32_b16", PACK_LL, B32, {B32, B32}},
   [0x33] = {"s_pack_lh_b32_b16", PACK_LH, B32, {B32, B32}},
   [0x34] = {"s_pack_hh_b32_b16", PACK_HH, B32, {B32, B32}},
   [0x35] = {"s_mul_hi_u32", MUL_HIGH, B32, {B32, B32}},
   [0x36] = {"s_mul_hi_i32", MUL_HIGH, B32, {B32, B32}, SIGNED},
};

static const salu_op sop1_ops[] = {
   [0x03] = {"s_mov_b32", MOVE, B32, {B32}},
   [0x04] = {"s_mov_b64", MOVE, B64, {B64}},
   [0x05] = {"s_cmov_b32", SELECT, B32, {B32}, READS_DST},
   [0x06] = {"s_cmov_b64", SELECT, B64, {B64}, READS_DST},
   [0x07] = {"s_not_b32", NOT, B32, {B32}, SCC_NONZERO},
   [0x08] = {"s_not_b64", NOT, B64, {B64}, SCC_NONZERO},
   [0x09] = {"s_wqm_b32", WHOLE_QUADS, B32, {B32}, SCC_NONZERO},
   [0x0a] = {"s_wqm_b64", WHOLE_QUADS, B64, {B64}, SCC_NONZERO},
   [0x0b] = {"s_brev_b32", REVERSE, B32, {B32}},
   [0x0c] = {"s_brev_b64", REVERSE, B64, {B64}},
   [0x0d] = {"s_bcnt0_i32_b32", COUNT_ZEROS, B32, {B32}, SCC_NONZERO},
   [0x0e] = {"s_bcnt0_i32_b64", COUNT_ZEROS, B32, {B64}, SCC_NONZERO},
   [0x0f] = {"s_bcnt1_i32_b32", COUNT_ONES, B32, {B32}, SCC_NONZERO},
   [0x10] = {"s_bcnt1_i32_b64", COUNT_ONES, B32, {B64}, SCC_NONZERO},
   [0x11] = {"s_ff0_i32_b32", FIRST_ZERO, B32, {B32}},
   [0x12] = {"s_ff0_i32_b64", FIRST_ZERO, B32, {B64}},
   [0x13] = {"s_ff1_i32_b32", FIRST_ONE, B32, {B32}},
   [0x14] = {"s_ff1_i32_b64", FIRST_ONE, B32, {B64}},
   [0x15] = {"s_flbit_i32_b32", LEADING, B32, {B32}},
   [0x16] = {"s_flbit_i32_b64", LEADING, B32, {B64}},
   [0x17] = {"s_flbit_i32", LEADING, B32, {B32}, SIGNED},
   [0x18] = {"s_flbit_i32_i64", LEADING, B32, {I64}, SIGNED},
   [0x19] = {"s_sext_i32_i8", EXTEND_8, B32, {B32}},
   [0x1a] = {"s_sext_i32_i16", EXTEND_16, B32, {B32}},
   [0x1b] = {"s_bitset0_b32", CLEAR_BIT, B32, {B32}, READS_DST},
   [0x1c] = {"s_bitset0_b64", CLEAR_BIT, B64, {B32}, READS_DST},
   [0x1d] = {"s_bitset1_b32", SET_BIT, B32, {B32}, READS_DST},
   [0x1e] = {"s_bitset1_b64", SET_BIT, B64, {B32}, READS_DST},
   [0x1f] = {"s_getpc_b64", GET_PC, B64, {NONE}},
   [0x20] = {"s_setpc_b64", JUMP, NONE, {B64}},
   [0x21] = {"s_swappc_b64", JUMP, B64, {B64}},
   [0x24] = {"s_and_saveexec_b64", AND, B64, {B64}, SAVES_EXEC},
   [0x25] = {"s_or_saveexec_b64", OR, B64, {B64}, SAVES_EXEC},
   [0x26] = {"s_xor_saveexec_b64", XOR, B64, {B64}, SAVES_EXEC},
   [0x27] = {"s_andn2_saveexec_b64", ANDN2, B64, {B64}, SAVES_EXEC},
   [0x28] = {"s_orn2_saveexec_b64", ORN2, B64, {B64}, SAVES_EXEC},
   [0x29] = {"s_nand_saveexec_b64", NAND, B64, {B64}, SAVES_EXEC},
   [0x2a] = {"s_nor_saveexec_b64", NOR, B64, {B64}, SAVES_EXEC},
   [0x2b] = {"s_xnor_saveexec_b64", XNOR, B64, {B64}, SAVES_EXEC},
   [0x2c] = {"s_quadmask_b32", QUAD_MASK, B32, {B32}, SCC_NONZERO},
   [0x2d] = {"s_quadmask_b64", QUAD_MASK, B64, {B64}, SCC_NONZERO},
   [0x2e] = {"s_movrels_b32", MOVE, B32, {B32}, RELATIVE_SRC},
   [0x2f] = {"s_movrels_b64", MOVE, B64, {B64}, RELATIVE_SRC},
   [0x30] = {"s_movreld_b32", MOVE, B32, {B32}, RELATIVE_DST},
   [0x31] = {"s_movreld_b64", MOVE, B64, {B64}, RELATIVE_DST},
   [0x34] = {"s_abs_i32", ABS_DIFFERENCE, B32, {B32}, SCC_NONZERO},
   [0x37] = {"s_andn1_saveexec_b64", ANDN1, B64, {B64}, SAVES_EXEC},
   [0x38] = {"s_orn1_saveexec_b64", ORN1, B64, {B64}, SAVES_EXEC},
   [0x39] = {"s_andn1_wrexec_b64", ANDN1, B64, {B64}, WRITES_EXEC},
   [0x3a] = {"s_andn2_wrexec_b64", ANDN2, B64, {B64}, WRITES_EXEC},
   [0x3b] = {"s_bitreplicate_b64_b32", REPLICATE, B64, {B32}},
   [0x3c] = {"s_and_saveexec_b32", AND, B32, {B32}, SAVES_EXEC},
   [0x3d] = {"s_or_saveexec_b32", OR, B32, {B32}, SAVES_EXEC},
   [0x3e] = {"s_xor_saveexec_b32", XOR, B32, {B32}, SAVES_EXEC},
   [0x3f] = {"s_andn2_saveexec_b32", ANDN2, B32, {B32}, SAVES_EXEC},
   [0x40] = {"s_orn2_saveexec_b32", ORN2, B32, {B32}, SAVES_EXEC},
   [0x41] = {"s_nand_saveexec_b32", NAND, B32, {B32}, SAVES_EXEC},
   [0x42] = {"s_nor_saveexec_b32", NOR, B32, {B32}, SAVES_EXEC},
   [0x43] = {"s_xnor_saveexec_b32", XNOR, B32, {B32}, SAVES_EXEC},
   [0x44] = {"s_andn1_saveexec_b32", ANDN1, B32, {B32}, SAVES_EXEC},
   [0x45] = {"s_orn1_saveexec_b32", ORN1, B32, {B32}, SAVES_EXEC},
   [0x46] = {"s_andn1_wrexec_b32", ANDN1, B32, {B32}, WRITES_EXEC},
   [0x47] = {"s_andn2_wrexec_b32", ANDN2, B32, {B32}, WRITES_EXEC},
   [0x49] = {"s_movrelsd_2_b32", MOVE, B32, {B32}, RELATIVE_SRC | RELATIVE_DST},
};

static const salu_op sopc_ops[] = {
   [0x00] = {"s_cmp_eq_i32", IS_EQ, NONE, {B32, B32}, SIGNED},
   [0x01] = {"s_cmp_lg_i32", IS_LG, NONE, {B32, B32}, SIGNED},
   [0x02] = {"s_cmp_gt_i32", IS_GT, NONE, {B32, B32}, SIGNED},
   [0x03] = {"s_cmp_ge_i32", IS_GE, NONE, {B32, B32}, SIGNED},
   [0x04] = {"s_cmp_lt_i32", IS_LT, NONE, {B32, B32}, SIGNED},
   [0x05] = {"s_cmp_le_i32", IS_LE, NONE, {B32, B32}, SIGNED},
   [0x06] = {"s_cmp_eq_u32", IS_EQ, NONE, {B32, B32}},
   [0x07] = {"s_cmp_lg_u32", IS_LG, NONE, {B32, B32}},
   [0x08] = {"s_cmp_gt_u32", IS_GT, NONE, {B32, B32}},
   [0x09] = {"s_cmp_ge_u32", IS_GE, NONE, {B32, B32}},
   [0x0a] = {"s_cmp_lt_u32", IS_LT, NONE, {B32, B32}},
   [0x0b] = {"s_cmp_le_u32", IS_LE, NONE, {B32, B32}},
   [0x0c] = {"s_bitcmp0_b32", IS_BIT_CLEAR, NONE, {B32, B32}},
   [0x0d] = {"s_bitcmp1_b32", IS_BIT_SET, NONE, {B32, B32}},
   [0x0e] = {"s_bitcmp0_b64", IS_BIT_CLEAR, NONE, {B64, B32}},
   [0x0f] = {"s_bitcmp1_b64", IS_BIT_SET, NONE, {B64, B32}},
   [0x12] = {"s_cmp_eq_u64", IS_EQ, NONE, {B64, B64}},
   [0x13] = {"s_cmp_lg_u64", IS_LG, NONE, {B64, B64}},
};

static const salu_op sopk_ops[] = {
   [0x00] = {"s_movk_i32", MOVE, B32, {NONE}, SIGNED},
   [0x02] = {"s_cmovk_i32", SELECT, B32, {NONE}, SIGNED | READS_DST},
   [0x03] = {"s_cmpk_eq_i32", IS_EQ, NONE, {B32}, SIGNED},
   [0x04] = {"s_cmpk_lg_i32", IS_LG, NONE, {B32}, SIGNED},
   [0x05] = {"s_cmpk_gt_i32", IS_GT, NONE, {B32}, SIGNED},
   [0x06] = {"s_cmpk_ge_i32", IS_GE, NONE, {B32}, SIGNED},
   [0x07] = {"s_cmpk_lt_i32", IS_LT, NONE, {B32}, SIGNED},
   [0x08] = {"s_cmpk_le_i32", IS_LE, NONE, {B32}, SIGNED},
   [0x09] = {"s_cmpk_eq_u32", IS_EQ, NONE, {B32}},
   [0x0a] = {"s_cmpk_lg_u32", IS_LG, NONE, {B32}},
   [0x0b] = {"s_cmpk_gt_u32", IS_GT, NONE, {B32}},
   [0x0c] = {"s_cmpk_ge_u32", IS_GE, NONE, {B32}},
   [0x0d] = {"s_cmpk_lt_u32", IS_LT, NONE, {B32}},
   [0x0e] = {"s_cmpk_le_u32", IS_LE, NONE, {B32}},
   [0x0f] = {"s_addk_i32", ADD_SIGNED, B32, {NONE}, SIGNED | READS_DST},
   [0x10] = {"s_mulk_i32", MUL, B32, {NONE}, SIGNED | READS_DST},
};

/* The lowest bit of each group of four tells whether any bit of the group is set. */
static uint64_t
any_in_quads(uint64_t value)
{
   return (value | value >> 1 | value >> 2 | value >> 3) & 0x1111111111111111;
}

static uint64_t
quad_mask(uint64_t value)
{
   uint64_t mask = 0;
   for (uint64_t quads = any_in_quads(value); quads;)
      mask |= UINT64_C(1) << util_take_bit(&quads) / 4;
   return mask;
}

static uint64_t
replicate_bits(uint64_t value)
{
   uint64_t doubled = 0;
   while (value)
      doubled |= UINT64_C(3) << 2 * util_take_bit(&value);
   return doubled;
}

static uint64_t
shift_right(uint64_t value, unsigned count, bool is_signed)
{
   return is_signed ? (uint64_t)((int64_t)value >> count) : value >> count;
}

static uint64_t
extract_field(uint64_t shifted, unsigned width, bool is_signed)
{
   if (!width)
      return 0;
   return is_signed ? (uint64_t)util_sign_extend(shifted, MIN2(width, 64))
                    : shifted & util_mask(width);
}

static uint64_t
with_carry(amdsim_wave *wave, uint64_t wide)
{
   wave->scc = wide >> 32;
   return wide;
}

static uint64_t
with_overflow(amdsim_wave *wave, int64_t wide)
{
   wave->scc = wide != (int32_t)wide;
   return (uint64_t)wide;
}

static uint64_t
jump(amdsim_wave *wave, uint64_t target)
{
   if (target % 4)
      amdsim_fault(wave, "jumps to 0x%" PRIx64 ", which is misaligned", target);
   uint64_t next = wave->next_pc;
   wave->next_pc = sim_address(target);
   return next;
}

/* Sources arrive extended to 64 bits, so every 32-bit value compares rightly as an int64_t. */
static ALWAYS_INLINE uint64_t
compute(amdsim_wave *wave, const salu_op *op, uint64_t a, uint64_t b, unsigned bits)
{
   bool is_signed = op->flags & SIGNED;
   unsigned a_count = a & (bits - 1), b_count = b & (bits - 1);
   int64_t x = (int64_t)a, y = (int64_t)b;

   switch ((salu_function)op->function) {
   case ADD: return with_carry(wave, a + b);
   case SUB: return with_carry(wave, a - b);
   case ADD_CARRY: return with_carry(wave, a + b + wave->scc);
   case SUB_BORROW: return with_carry(wave, a - b - wave->scc);
   case ADD_SIGNED: return with_overflow(wave, (int64_t)(int32_t)a + (int32_t)b);
   case SUB_SIGNED: return with_overflow(wave, (int64_t)(int32_t)a - (int32_t)b);
   case ABS_DIFFERENCE: return (int32_t)(a - b) < 0 ? b - a : a - b;
   case MUL: return a * b;
   case MUL_HIGH: return a * b >> 32;
   case MIN: wave->scc = x < y; return x < y ? a : b;
   case MAX: wave->scc = x > y; return x > y ? a : b;
   case SHL1_ADD:
   case SHL2_ADD:
   case SHL3_ADD:
   case SHL4_ADD: return with_carry(wave, (a << (op->function - SHL1_ADD + 1)) + b);

   case MOVE: return a;
   case SELECT: return wave->scc ? a : b;
   case NOT: return ~a;
   case AND: return a & b;
   case OR: return a | b;
   case XOR: return a ^ b;
   case ANDN1: return ~a & b;
   case ANDN2: return a & ~b;
   case ORN1: return ~a | b;
   case ORN2: return a | ~b;
   case NAND: return ~(a & b);
   case NOR: return ~(a | b);
   case XNOR: return ~(a ^ b);

   case SHL: return a << b_count;
   case SHR: return shift_right(a, b_count, is_signed);
   case BIT_MASK: return util_mask(a_count) << b_count;
   case EXTRACT:
      return extract_field(shift_right(a, b_count, is_signed), b >> 16 & 0x7f, is_signed);
   case CLEAR_BIT: return b & ~(UINT64_C(1) << a_count);
   case SET_BIT: return b | UINT64_C(1) << a_count;
   case EXTEND_8: return (uint64_t)util_sign_extend(a, 8);
   case EXTEND_16: return (uint64_t)util_sign_extend(a, 16);
   case PACK_LL: return (a & 0xffff) | b << 16;
   case PACK_LH: return (a & 0xffff) | (b & 0xffff0000);
   case PACK_HH: return a >> 16 | (b & 0xffff0000);

   case REVERSE: return amdsim_reverse_bits(a, bits);
   case COUNT_ZEROS: return bits - (unsigned)__builtin_popcountll(a);
   case COUNT_ONES: return (unsigned)__builtin_popcountll(a);
   case FIRST_ZERO: return amdsim_trailing_zeros(~a & util_mask(bits));
   case FIRST_ONE: return amdsim_trailing_zeros(a);
   case LEADING: return amdsim_leading_zeros(is_signed && x < 0 ? ~a : a, bits);
   case WHOLE_QUADS: return any_in_quads(a) * 15;
   case QUAD_MASK: return quad_mask(a);
   case REPLICATE: return replicate_bits(a);
   case GET_PC: return wave->next_pc;
   case JUMP: return jump(wave, a);

   case IS_EQ: return wave->scc = a == b;
   case IS_LG: return wave->scc = a != b;
   case IS_GT: return wave->scc = x > y;
   case IS_GE: return wave->scc = x >= y;
   case IS_LT: return wave->scc = x < y;
   case IS_LE: return wave->scc = x <= y;
   case IS_BIT_CLEAR: return wave->scc = !(a >> b_count & 1);
   case IS_BIT_SET: return wave->scc = a >> b_count & 1;
   }
   return 0;
}

static void
execute(amdsim_wave *wave, const amdsim_instr *instr)
{
   const salu_op *op = instr->op;
   unsigned bits = op->dst == B64 || op->src[0] == B64 || op->src[0] == I64 ? 64 : 32;
   uint64_t a = amdsim_read_scalar(wave, &instr->src[0]);
   uint64_t b = amdsim_read_scalar(wave, &instr->src[1]);
   if (op->flags & SIGNED) {
      a = (uint64_t)util_sign_extend(a, bits);
      b = (uint64_t)util_sign_extend(b, bits);
   }

   uint64_t result = compute(wave, op, a, b, bits) & util_mask(bits);
   if (op->flags & (SCC_NONZERO | SAVES_EXEC | WRITES_EXEC))
      wave->scc = result;
   amdsim_write_scalar(wave, &instr->scalar_dst, result);
   amdsim_write_scalar(wave, &instr->dst, op->flags & SAVES_EXEC ? b : result);
}

static amdsim_operand
displace(amdsim_wave *wave, amdsim_operand operand, uint32_t distance, const char *verb)
{
   if (operand.kind != OPERAND_SGPR || distance >= REG_VCC)
      amdsim_fault(wave, "indexes outside the SGPRs, with M0 = %u", wave->sgprs[REG_M0]);
   operand = amdsim_decode_sgprs(wave, operand.reg + distance, operand.dwords);
   amdsim_check_sgprs(wave, operand.reg, operand.dwords, verb);
   return operand;
}

static void
execute_relative(amdsim_wave *wave, const amdsim_instr *instr)
{
   const salu_op *op = instr->op;
   uint32_t m0 = wave->sgprs[REG_M0];
   bool both = op->flags == (RELATIVE_SRC | RELATIVE_DST);
   amdsim_operand src = instr->src[0], dst = instr->dst;
   if (op->flags & RELATIVE_SRC)
      src = displace(wave, src, both ? sim_bits(m0, 0, 10) : m0, "reads");
   if (op->flags & RELATIVE_DST)
      dst = displace(wave, dst, both ? sim_bits(m0, 16, 10) : m0, "overwrites");
   amdsim_write_scalar(wave, &dst, amdsim_read_scalar(wave, &src));
}

static const salu_op *
decode_operands(amdsim_wave *wave, amdsim_instr *instr, const salu_op *table, size_t count,
                unsigned opcode, unsigned src0_code)
{
   if (opcode >= count || !table[opcode].name)
      amdsim_unknown_opcode(wave, instr->name, opcode);

   const salu_op *op = instr->op = &table[opcode];
   uint32_t word = instr->words[0];
   instr->name = op->name;
   instr->execute = op->flags & (RELATIVE_SRC | RELATIVE_DST) ? execute_relative : execute;
   instr->src[0] = amdsim_decode_source(wave, instr, src0_code, op->src[0]);
   instr->src[1] = amdsim_decode_source(wave, instr, sim_bits(word, 8, 8), op->src[1]);
   instr->dst = amdsim_decode_sgprs(wave, sim_bits(word, 16, 7), amdsim_type_dwords(wave, op->dst));

   if (op->flags & READS_DST)
      instr->src[1] = instr->dst;
   if (op->flags & (SAVES_EXEC | WRITES_EXEC)) {
      instr->scalar_dst = amdsim_decode_sgprs(wave, REG_EXEC, amdsim_type_dwords(wave, op->dst));
      instr->src[1] = instr->scalar_dst;
   }
   return op;
}

void
amdsim_decode_sop2(amdsim_wave *wave, amdsim_instr *instr)
{
   uint32_t word = instr->words[0];
   decode_operands(wave, instr, sop2_ops, ARRAY_SIZE(sop2_ops), sim_bits(word, 23, 7), word & 0xff);
}

void
amdsim_decode_sop1(amdsim_wave *wave, amdsim_instr *instr)
{
   uint32_t word = instr->words[0];
   decode_operands(wave, instr, sop1_ops, ARRAY_SIZE(sop1_ops), sim_bits(word, 8, 8), word & 0xff);
}

void
amdsim_decode_sopc(amdsim_wave *wave, amdsim_instr *instr)
{
   uint32_t word = instr->words[0];
   decode_operands(wave, instr, sopc_ops, ARRAY_SIZE(sopc_ops), sim_bits(word, 16, 7), word & 0xff);
}

void
amdsim_decode_sopk(amdsim_wave *wave, amdsim_instr *instr)
{
   uint32_t word = instr->words[0];
   unsigned opcode = sim_bits(word, 23, 5);
   if (opcode >= ARRAY_SIZE(sopk_ops) || !sopk_ops[opcode].name) {
      amdsim_decode_sopk_control(wave, instr);
      return;
   }

   /* A comparison has its register in the destination field, and the constant comes second. */
   const salu_op *op =
      decode_operands(wave, instr, sopk_ops, ARRAY_SIZE(sopk_ops), opcode, sim_bits(word, 16, 7));
   uint32_t value = op->flags & SIGNED ? (uint32_t)util_sign_extend(word, 16) : word & 0xffff;
   instr->src[op->dst == NONE] = amdsim_constant(value);
}
