/* Vector integer and bit operations. */
#include "amd/sim/valu.h"

static ALWAYS_INLINE int64_t
saturate(const valu_lanes *x, int64_t value, int64_t lowest, int64_t highest)
{
   int64_t low = x->clamp ? lowest : INT64_MIN, high = x->clamp ? highest : INT64_MAX;
   return MIN2(MAX2(value, low), high);
}

static ALWAYS_INLINE int32_t
saturate_narrow(const valu_lanes *x, int32_t value, int32_t lowest, int32_t highest)
{
   int32_t low = x->clamp ? lowest : INT32_MIN, high = x->clamp ? highest : INT32_MAX;
   return MIN2(MAX2(value, low), high);
}

#define CLAMP_U16(value) saturate_narrow(x, (int32_t)(value), 0, UINT16_MAX)
#define CLAMP_I16(value) saturate_narrow(x, (value), INT16_MIN, INT16_MAX)
#define CLAMP_U32(value) saturate(x, (value), 0, UINT32_MAX)
#define CLAMP_I32(value) saturate(x, (value), INT32_MIN, INT32_MAX)
#define MEDIAN(a, b, c) MAX2(MIN2(a, b), MIN2(MAX2(a, b), c))

/* Element `index` of a word that is cut into pieces of `width` bits. */
static ALWAYS_INLINE int32_t
element(uint32_t word, unsigned index, unsigned width, bool is_signed)
{
   uint32_t top = word << (32 - width * (index + 1));
   return is_signed ? (int32_t)top >> (32 - width) : (int32_t)(top >> (32 - width));
}

static ALWAYS_INLINE int64_t
product_24(uint32_t a, uint32_t b, bool is_signed)
{
   return (int64_t)element(a, 0, 24, is_signed) * element(b, 0, 24, is_signed);
}

static ALWAYS_INLINE int64_t
dot(uint32_t a, uint32_t b, unsigned width, bool is_signed)
{
   int32_t sum = 0;
   for (unsigned i = 0; i < 32 / width; i++)
      sum += element(a, i, width, is_signed) * element(b, i, width, is_signed);
   return sum;
}

static int64_t
dot_pairs(uint64_t a, uint64_t b)
{
   return (int64_t)(int32_t)a * (int32_t)b + (int64_t)(int32_t)(a >> 32) * (int32_t)(b >> 32);
}

static ALWAYS_INLINE void
set_with_carry(valu_lanes *x, unsigned lane, int64_t value)
{
   x->flag[lane] = (uint32_t)(value >> 32) & 1;
   x->result[lane] = (uint32_t)CLAMP_U32(value);
}

static ALWAYS_INLINE void
multiply_add_unsigned(valu_lanes *x, unsigned lane, uint64_t product, uint64_t addend)
{
   uint64_t sum = product + addend;
   x->flag[lane] = sum < addend;
   valu_set_64(x, lane, x->clamp && sum < addend ? UINT64_MAX : sum);
}

/* The flag is bit 64 of the 65-bit sum, which is its sign. */
static void
multiply_add_signed(valu_lanes *x, unsigned lane, int64_t product, int64_t addend)
{
   int64_t sum;
   bool overflows = __builtin_add_overflow(product, addend, &sum);
   x->flag[lane] = overflows ? addend < 0 : sum < 0;
   if (overflows && x->clamp)
      sum = addend < 0 ? INT64_MIN : INT64_MAX;
   valu_set_64(x, lane, (uint64_t)sum);
}

static ALWAYS_INLINE uint32_t
low_bits(uint32_t count)
{
   return (1u << (count & 31)) - 1;
}

static ALWAYS_INLINE uint32_t
extract_signed(int32_t value, uint32_t offset, uint32_t width)
{
   uint32_t mask = low_bits(width), sign = mask ^ mask >> 1;
   return (((uint32_t)(value >> (offset & 31)) & mask) ^ sign) - sign;
}

static ALWAYS_INLINE uint32_t
permute_bytes(uint64_t bytes, uint32_t selectors)
{
   uint32_t result = 0;
   for (unsigned i = 0; i < 32; i += 8) {
      unsigned selector = selectors >> i & 0xff;
      uint32_t byte = selector == 12 ? 0 : 0xff;
      if (selector < 8)
         byte = bytes >> 8 * selector & 0xff;
      else if (selector < 12)
         byte = (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff;
      result |= byte << i;
   }
   return result;
}

static int64_t
sum_of_differences(uint32_t a, uint32_t b, unsigned width, bool skip_zeros)
{
   int64_t sum = 0;
   for (unsigned shift = 0; shift < 32; shift += width) {
      uint32_t value = sim_bits(a, shift, width), reference = sim_bits(b, shift, width);
      if (reference || !skip_zeros)
         sum += MAX2(value, reference) - MIN2(value, reference);
   }
   return sum;
}

static uint64_t
four_sums(const valu_lanes *x, uint64_t bytes, uint32_t reference, uint64_t sums, bool skip_zeros)
{
   uint64_t result = 0;
   for (unsigned i = 0; i < 4; i++) {
      int64_t sum = sum_of_differences((uint32_t)(bytes >> 8 * i), reference, 8, skip_zeros);
      result |= (uint64_t)(uint16_t)CLAMP_U16(sum + (uint16_t)(sums >> 16 * i)) << 16 * i;
   }
   return result;
}

static uint32_t
average_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
   uint32_t result = 0;
   for (unsigned i = 0; i < 32; i += 8)
      result |= (sim_bits(a, i, 8) + sim_bits(b, i, 8) + sim_bits(round_up, i, 1)) >> 1 << i;
   return result;
}

static uint32_t
pack_saturated(int64_t low, int64_t high, int64_t lowest, int64_t highest, unsigned width)
{
   uint32_t mask = low_bits(width);
   return ((uint32_t)MIN2(MAX2(low, lowest), highest) & mask) |
          ((uint32_t)MIN2(MAX2(high, lowest), highest) & mask) << width;
}

#define LANES_BELOW (util_mask(x->first_lane + i))

/* clang-format off */
KERNEL(move, a)
KERNEL(choose, c ? b : a)
KERNEL(invert, ~a)
KERNEL(bit_and, a & b)
KERNEL(bit_or, a | b)
KERNEL(bit_xor, a ^ b)
KERNEL(bit_xnor, ~(a ^ b))
KERNEL(and_or, (a & b) | c)
KERNEL(or3, a | b | c)
KERNEL(xor3, a ^ b ^ c)
KERNEL(insert_bits, (a & b) | (~a & c))

KERNEL(add, x->clamp && a + b < a ? UINT32_MAX : a + b)
KERNEL(sub, x->clamp && a < b ? 0 : a - b)
KERNEL(subrev, x->clamp && b < a ? 0 : b - a)
KERNEL(add3, a + b + c)
KERNEL(xor_add, (a ^ b) + c)
RARE_KERNEL(add_i32, CLAMP_I32((int64_t)sa + sb))
RARE_KERNEL(sub_i32, CLAMP_I32((int64_t)sa - sb))
KERNEL(add_u16, CLAMP_U16(sa + sb))
KERNEL(sub_u16, CLAMP_U16(sa - sb))
KERNEL(add_i16, CLAMP_I16(sa + sb))
KERNEL(sub_i16, CLAMP_I16(sa - sb))
VALU_LOOP(VECTORISED, add_co, set_with_carry(x, i, (int64_t)a + b))
VALU_LOOP(VECTORISED, sub_co, set_with_carry(x, i, (int64_t)a - b))
VALU_LOOP(VECTORISED, subrev_co, set_with_carry(x, i, (int64_t)b - a))
VALU_LOOP(VECTORISED, add_ci, set_with_carry(x, i, (int64_t)a + b + c))
VALU_LOOP(VECTORISED, sub_ci, set_with_carry(x, i, (int64_t)a - b - c))
VALU_LOOP(VECTORISED, subrev_ci, set_with_carry(x, i, (int64_t)b - a - c))

KERNEL(mul_lo, a * b)
KERNEL(mul_hi_u32, (uint64_t)a * b >> 32)
KERNEL(mul_hi_i32, (int64_t)sa * sb >> 32)
KERNEL(mul_u24, CLAMP_U32(product_24(a, b, false)))
KERNEL(mul_i24, CLAMP_I32(product_24(a, b, true)))
RARE_KERNEL(mul_hi_u24, product_24(a, b, false) >> 32)
RARE_KERNEL(mul_hi_i24, product_24(a, b, true) >> 32)
KERNEL(mad_u24, CLAMP_U32(product_24(a, b, false) + c))
KERNEL(mad_i24, CLAMP_I32(product_24(a, b, true) + sc))
KERNEL(mad_u16, x->clamp ? MIN2(a * b + c, UINT16_MAX) : a * b + c)
KERNEL(mad_i16, CLAMP_I16(sa * sb + sc))
RARE_KERNEL(mad_u32_u16, CLAMP_U32((int64_t)a * b + c))
RARE_KERNEL(mad_i32_i16, CLAMP_I32((int64_t)sa * sb + sc))
VALU_LOOP(VECTORISED, mad_u64, multiply_add_unsigned(x, i, (uint64_t)a * b, wc))
VALU_LOOP(RARE, mad_i64, multiply_add_signed(x, i, (int64_t)sa * sb, (int64_t)wc))
RARE_KERNEL(dot2_u16, CLAMP_U32(dot_pairs(wa, wb) + c))
RARE_KERNEL(dot2_i16, CLAMP_I32(dot_pairs(wa, wb) + sc))
KERNEL(dot4_u8, CLAMP_U32(dot(a, b, 8, false) + c))
KERNEL(dot4_i8, CLAMP_I32(dot(a, b, 8, true) + sc))
RARE_KERNEL(dot8_u4, CLAMP_U32(dot(a, b, 4, false) + c))
RARE_KERNEL(dot8_i4, CLAMP_I32(dot(a, b, 4, true) + sc))

KERNEL(min_u, MIN2(a, b))
KERNEL(max_u, MAX2(a, b))
KERNEL(min_i, MIN2(sa, sb))
KERNEL(max_i, MAX2(sa, sb))
RARE_KERNEL(min3_u, MIN2(MIN2(a, b), c))
RARE_KERNEL(max3_u, MAX2(MAX2(a, b), c))
RARE_KERNEL(med3_u, MEDIAN(a, b, c))
RARE_KERNEL(min3_i, MIN2(MIN2(sa, sb), sc))
RARE_KERNEL(max3_i, MAX2(MAX2(sa, sb), sc))
RARE_KERNEL(med3_i, MEDIAN(sa, sb, sc))

KERNEL(shl, b << (a & 31))
KERNEL(shr, b >> (a & 31))
KERNEL(ashr, sb >> (a & 31))
KERNEL(shl_16, b << (a & 15))
KERNEL(shr_16, sb >> (a & 15))
WIDE_KERNEL(shl_64, wb << (a & 63))
WIDE_KERNEL(shr_64, wb >> (a & 63))
WIDE_KERNEL(ashr_64, (int64_t)wb >> (a & 63))
KERNEL(shl_add, (a << (b & 31)) + c)
KERNEL(add_shl, (a + b) << (c & 31))
KERNEL(shl_or, a << (b & 31) | c)
KERNEL(align_bits, valu_join(b, a) >> (c & 31))
KERNEL(align_bytes, valu_join(b, a) >> 8 * (c & 3))
KERNEL(extract_u, a >> (b & 31) & low_bits(c))
KERNEL(extract_i, extract_signed(sa, b, c))
KERNEL(permute, permute_bytes(valu_join(b, a), c))
RARE_KERNEL(bit_mask, low_bits(a) << (b & 31))
RARE_KERNEL(reverse, amdsim_reverse_bits(a, 32))
RARE_KERNEL(leading_u, amdsim_leading_zeros(a, 32))
RARE_KERNEL(leading_i, amdsim_leading_zeros(sa < 0 ? ~a : a, 32))
RARE_KERNEL(trailing, amdsim_trailing_zeros(a))
KERNEL(count_bits, (uint32_t)__builtin_popcount(a) + b)
KERNEL(count_low, (uint32_t)__builtin_popcountll(a & LANES_BELOW) + b)
KERNEL(count_high, (uint32_t)__builtin_popcountll(a & LANES_BELOW >> 32) + b)

RARE_KERNEL(lerp_u8, average_bytes(a, b, c))
RARE_KERNEL(sad_u8, CLAMP_U32(sum_of_differences(a, b, 8, false) + c))
RARE_KERNEL(sad_hi_u8, CLAMP_U32((sum_of_differences(a, b, 8, false) << 16) + c))
RARE_KERNEL(sad_u16, CLAMP_U32(sum_of_differences(a, b, 16, false) + c))
RARE_KERNEL(sad_u32, CLAMP_U32(sum_of_differences(a, b, 32, false) + c))
RARE_KERNEL(msad_u8, CLAMP_U32(sum_of_differences(a, b, 8, true) + c))
VALU_LOOP(RARE, qsad, valu_set_64(x, i, four_sums(x, wa, b, wc, false)))
VALU_LOOP(RARE, mqsad, valu_set_64(x, i, four_sums(x, wa, b, wc, true)))
RARE_KERNEL(pack_u16, pack_saturated(a, b, 0, UINT16_MAX, 16))
RARE_KERNEL(pack_i16, pack_saturated(sa, sb, INT16_MIN, INT16_MAX, 16))
RARE_KERNEL(pack_u8, pack_saturated((int16_t)a, sa >> 16, 0, UINT8_MAX, 8))
/* clang-format on */

const valu_op amdsim_integer_ops[] = {
   {VOP1 + 0x01, "v_mov_b32", move, B32, {B32}, SIGN_MODIFIERS},
   {VOP1 + 0x37, "v_not_b32", invert, B32, {B32}},
   {VOP1 + 0x38, "v_bfrev_b32", reverse, B32, {B32}},
   {VOP1 + 0x39, "v_ffbh_u32", leading_u, B32, {B32}},
   {VOP1 + 0x3a, "v_ffbl_b32", trailing, B32, {B32}},
   {VOP1 + 0x3b, "v_ffbh_i32", leading_i, B32, {B32}},
   {VOP1 + 0x62, "v_sat_pk_u8_i16", pack_u8, U16, {B32}},
   {VOP2 + 0x01, "v_cndmask_b32", choose, B32, {B32, B32, MASK}, SIGN_MODIFIERS},
   {VOP2 + 0x09, "v_mul_i32_i24", mul_i24, B32, {B32, B32}, SATURATES},
   {VOP2 + 0x0a, "v_mul_hi_i32_i24", mul_hi_i24, B32, {B32, B32}},
   {VOP2 + 0x0b, "v_mul_u32_u24", mul_u24, B32, {B32, B32}, SATURATES},
   {VOP2 + 0x0c, "v_mul_hi_u32_u24", mul_hi_u24, B32, {B32, B32}},
   {VOP2 + 0x0d, "v_dot4c_i32_i8", dot4_i8, B32, {B32, B32, B32}, ACCUMULATES},
   {VOP2 + 0x11, "v_min_i32", min_i, B32, {B32, B32}},
   {VOP2 + 0x12, "v_max_i32", max_i, B32, {B32, B32}},
   {VOP2 + 0x13, "v_min_u32", min_u, B32, {B32, B32}},
   {VOP2 + 0x14, "v_max_u32", max_u, B32, {B32, B32}},
   {VOP2 + 0x16, "v_lshrrev_b32", shr, B32, {B32, B32}},
   {VOP2 + 0x18, "v_ashrrev_i32", ashr, B32, {B32, B32}},
   {VOP2 + 0x1a, "v_lshlrev_b32", shl, B32, {B32, B32}},
   {VOP2 + 0x1b, "v_and_b32", bit_and, B32, {B32, B32}},
   {VOP2 + 0x1c, "v_or_b32", bit_or, B32, {B32, B32}},
   {VOP2 + 0x1d, "v_xor_b32", bit_xor, B32, {B32, B32}},
   {VOP2 + 0x1e, "v_xnor_b32", bit_xnor, B32, {B32, B32}},
   {VOP2 + 0x25, "v_add_nc_u32", add, B32, {B32, B32}, SATURATES},
   {VOP2 + 0x26, "v_sub_nc_u32", sub, B32, {B32, B32}, SATURATES},
   {VOP2 + 0x27, "v_subrev_nc_u32", subrev, B32, {B32, B32}, SATURATES},
   {VOP2 + 0x28, "v_add_co_ci_u32", add_ci, B32, {B32, B32, MASK}, WRITES_FLAG | SATURATES},
   {VOP2 + 0x29, "v_sub_co_ci_u32", sub_ci, B32, {B32, B32, MASK}, WRITES_FLAG | SATURATES},
   {VOP2 + 0x2a, "v_subrev_co_ci_u32", subrev_ci, B32, {B32, B32, MASK}, WRITES_FLAG | SATURATES},
   {0x142, "v_mad_i32_i24", mad_i24, B32, {B32, B32, B32}, SATURATES},
   {0x143, "v_mad_u32_u24", mad_u24, B32, {B32, B32, B32}, SATURATES},
   {0x148, "v_bfe_u32", extract_u, B32, {B32, B32, B32}},
   {0x149, "v_bfe_i32", extract_i, B32, {B32, B32, B32}},
   {0x14a, "v_bfi_b32", insert_bits, B32, {B32, B32, B32}},
   {0x14d, "v_lerp_u8", lerp_u8, B32, {B32, B32, B32}},
   {0x14e, "v_alignbit_b32", align_bits, B32, {B32, B32, B32}},
   {0x14f, "v_alignbyte_b32", align_bytes, B32, {B32, B32, B32}},
   {0x152, "v_min3_i32", min3_i, B32, {B32, B32, B32}},
   {0x153, "v_min3_u32", min3_u, B32, {B32, B32, B32}},
   {0x155, "v_max3_i32", max3_i, B32, {B32, B32, B32}},
   {0x156, "v_max3_u32", max3_u, B32, {B32, B32, B32}},
   {0x158, "v_med3_i32", med3_i, B32, {B32, B32, B32}},
   {0x159, "v_med3_u32", med3_u, B32, {B32, B32, B32}},
   {0x15a, "v_sad_u8", sad_u8, B32, {B32, B32, B32}, SATURATES},
   {0x15b, "v_sad_hi_u8", sad_hi_u8, B32, {B32, B32, B32}, SATURATES},
   {0x15c, "v_sad_u16", sad_u16, B32, {B32, B32, B32}, SATURATES},
   {0x15d, "v_sad_u32", sad_u32, B32, {B32, B32, B32}, SATURATES},
   {0x169, "v_mul_lo_u32", mul_lo, B32, {B32, B32}},
   {0x16a, "v_mul_hi_u32", mul_hi_u32, B32, {B32, B32}},
   {0x16c, "v_mul_hi_i32", mul_hi_i32, B32, {B32, B32}},
   {0x171, "v_msad_u8", msad_u8, B32, {B32, B32, B32}, SATURATES},
   {0x172, "v_qsad_pk_u16_u8", qsad, B64, {B64, B32, B64}, SATURATES},
   {0x173, "v_mqsad_pk_u16_u8", mqsad, B64, {B64, B32, B64}, SATURATES},
   {0x176, "v_mad_u64_u32", mad_u64, B64, {B32, B32, B64}, WRITES_FLAG | SATURATES},
   {0x177, "v_mad_i64_i32", mad_i64, B64, {B32, B32, I64}, WRITES_FLAG | SATURATES},
   {0x178, "v_xor3_b32", xor3, B32, {B32, B32, B32}},
   {0x2ff, "v_lshlrev_b64", shl_64, B64, {B32, B64}, ONE_SCALAR},
   {0x300, "v_lshrrev_b64", shr_64, B64, {B32, B64}, ONE_SCALAR},
   {0x301, "v_ashrrev_i64", ashr_64, B64, {B32, I64}, ONE_SCALAR},
   {0x303, "v_add_nc_u16", add_u16, U16, {U16, U16}, SATURATES},
   {0x304, "v_sub_nc_u16", sub_u16, U16, {U16, U16}, SATURATES},
   {0x305, "v_mul_lo_u16", mul_lo, U16, {U16, U16}},
   {0x307, "v_lshrrev_b16", shr_16, U16, {U16, U16}},
   {0x308, "v_ashrrev_i16", shr_16, U16, {U16, I16}},
   {0x309, "v_max_u16", max_u, U16, {U16, U16}},
   {0x30a, "v_max_i16", max_i, U16, {I16, I16}},
   {0x30b, "v_min_u16", min_u, U16, {U16, U16}},
   {0x30c, "v_min_i16", min_i, U16, {I16, I16}},
   {0x30d, "v_add_nc_i16", add_i16, U16, {I16, I16}, SATURATES},
   {0x30e, "v_sub_nc_i16", sub_i16, U16, {I16, I16}, SATURATES},
   {0x30f, "v_add_co_u32", add_co, B32, {B32, B32}, WRITES_FLAG | SATURATES},
   {0x310, "v_sub_co_u32", sub_co, B32, {B32, B32}, WRITES_FLAG | SATURATES},
   {0x314, "v_lshlrev_b16", shl_16, U16, {U16, U16}},
   {0x319, "v_subrev_co_u32", subrev_co, B32, {B32, B32}, WRITES_FLAG | SATURATES},
   {0x340, "v_mad_u16", mad_u16, U16, {U16, U16, U16}, SATURATES},
   {0x344, "v_perm_b32", permute, B32, {B32, B32, B32}},
   {0x345, "v_xad_u32", xor_add, B32, {B32, B32, B32}},
   {0x346, "v_lshl_add_u32", shl_add, B32, {B32, B32, B32}},
   {0x347, "v_add_lshl_u32", add_shl, B32, {B32, B32, B32}},
   {0x352, "v_min3_i16", min3_i, U16, {I16, I16, I16}},
   {0x353, "v_min3_u16", min3_u, U16, {U16, U16, U16}},
   {0x355, "v_max3_i16", max3_i, U16, {I16, I16, I16}},
   {0x356, "v_max3_u16", max3_u, U16, {U16, U16, U16}},
   {0x358, "v_med3_i16", med3_i, U16, {I16, I16, I16}},
   {0x359, "v_med3_u16", med3_u, U16, {U16, U16, U16}},
   {0x35e, "v_mad_i16", mad_i16, U16, {I16, I16, I16}, SATURATES},
   {0x363, "v_bfm_b32", bit_mask, B32, {B32, B32}},
   {0x364, "v_bcnt_u32_b32", count_bits, B32, {B32, B32}},
   {0x365, "v_mbcnt_lo_u32_b32", count_low, B32, {B32, B32}},
   {0x366, "v_mbcnt_hi_u32_b32", count_high, B32, {B32, B32}},
   {0x36a, "v_cvt_pk_u16_u32", pack_u16, B32, {B32, B32}},
   {0x36b, "v_cvt_pk_i16_i32", pack_i16, B32, {B32, B32}},
   {0x36d, "v_add3_u32", add3, B32, {B32, B32, B32}},
   {0x36f, "v_lshl_or_b32", shl_or, B32, {B32, B32, B32}},
   {0x371, "v_and_or_b32", and_or, B32, {B32, B32, B32}},
   {0x372, "v_or3_b32", or3, B32, {B32, B32, B32}},
   {0x373, "v_mad_u32_u16", mad_u32_u16, B32, {U16, U16, B32}, SATURATES},
   {0x375, "v_mad_i32_i16", mad_i32_i16, B32, {I16, I16, B32}, SATURATES},
   {0x376, "v_sub_nc_i32", sub_i32, B32, {B32, B32}, SATURATES},
   {0x37f, "v_add_nc_i32", add_i32, B32, {B32, B32}, SATURATES},
   {VOP3P + 0x00, "v_pk_mad_i16", mad_i16, V2U16, {V2I16, V2I16, V2I16}, SATURATES},
   {VOP3P + 0x01, "v_pk_mul_lo_u16", mul_lo, V2U16, {V2U16, V2U16}},
   {VOP3P + 0x02, "v_pk_add_i16", add_i16, V2U16, {V2I16, V2I16}, SATURATES},
   {VOP3P + 0x03, "v_pk_sub_i16", sub_i16, V2U16, {V2I16, V2I16}, SATURATES},
   {VOP3P + 0x04, "v_pk_lshlrev_b16", shl_16, V2U16, {V2U16, V2U16}},
   {VOP3P + 0x05, "v_pk_lshrrev_b16", shr_16, V2U16, {V2U16, V2U16}},
   {VOP3P + 0x06, "v_pk_ashrrev_i16", shr_16, V2U16, {V2U16, V2I16}},
   {VOP3P + 0x07, "v_pk_max_i16", max_i, V2U16, {V2I16, V2I16}},
   {VOP3P + 0x08, "v_pk_min_i16", min_i, V2U16, {V2I16, V2I16}},
   {VOP3P + 0x09, "v_pk_mad_u16", mad_u16, V2U16, {V2U16, V2U16, V2U16}, SATURATES},
   {VOP3P + 0x0a, "v_pk_add_u16", add_u16, V2U16, {V2U16, V2U16}, SATURATES},
   {VOP3P + 0x0b, "v_pk_sub_u16", sub_u16, V2U16, {V2U16, V2U16}, SATURATES},
   {VOP3P + 0x0c, "v_pk_max_u16", max_u, V2U16, {V2U16, V2U16}},
   {VOP3P + 0x0d, "v_pk_min_u16", min_u, V2U16, {V2U16, V2U16}},
   {VOP3P + 0x14, "v_dot2_i32_i16", dot2_i16, B32, {V2I16, V2I16, B32}, SATURATES},
   {VOP3P + 0x15, "v_dot2_u32_u16", dot2_u16, B32, {V2U16, V2U16, B32}, SATURATES},
   {VOP3P + 0x16, "v_dot4_i32_i8", dot4_i8, B32, {B32, B32, B32}, SATURATES},
   {VOP3P + 0x17, "v_dot4_u32_u8", dot4_u8, B32, {B32, B32, B32}, SATURATES},
   {VOP3P + 0x18, "v_dot8_i32_i4", dot8_i4, B32, {B32, B32, B32}, SATURATES},
   {VOP3P + 0x19, "v_dot8_u32_u4", dot8_u4, B32, {B32, B32, B32}, SATURATES},
   {0},
};
