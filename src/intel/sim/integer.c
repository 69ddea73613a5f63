/* Integer operations. */
#include "intel/sim/alu.h"

/* An accumulator can hold any 64 bits, so sums and products must be free to wrap. */
static int64_t
multiply_add(int64_t a, int64_t b, int64_t addend)
{
   return (int64_t)((uint64_t)a * (uint64_t)b + (uint64_t)addend);
}

static int64_t
leading_zeros(uint32_t value)
{
   return value ? __builtin_clz(value) : 32;
}

static int64_t
first_bit_from_top(int64_t value)
{
   uint32_t differing = (uint32_t)(value < 0 ? ~value : value);
   return differing ? leading_zeros(differing) : UINT32_MAX;
}

static int64_t
reverse(uint32_t value)
{
   uint32_t result = 0;
   for (unsigned i = 0; i < 32; i++)
      result |= (value >> i & 1) << (31 - i);
   return result;
}

static int64_t
rotate_left(int64_t value, uint64_t amount, unsigned bits)
{
   uint64_t kept = (uint64_t)value & util_mask(bits);
   amount %= bits;
   return (int64_t)((kept << amount | kept >> (bits - amount)) & util_mask(bits));
}

static int64_t
extract(int64_t width, int64_t offset, int64_t value, bool is_signed)
{
   unsigned bits = width & 31;
   value = type_wrap(is_signed ? TYPE_D : TYPE_UD, value) >> (offset & 31);
   if (is_signed && bits)
      return util_sign_extend((uint64_t)value, bits);
   return value & (int64_t)util_mask(bits);
}

static int64_t
insert(uint32_t mask, uint32_t value, uint32_t base)
{
   return mask ? (value << __builtin_ctz(mask) & mask) | (base & ~mask) : base;
}

static int64_t
dot_bytes(const eu_instr *instr, int64_t a, int64_t b)
{
   eu_type a_type = instr->src[1].type & TYPE_B, b_type = instr->src[2].type & TYPE_B;
   int64_t sum = 0;
   for (unsigned at = 0; at < 32; at += 8)
      sum += type_wrap(a_type, a >> at) * type_wrap(b_type, b >> at);
   return sum;
}

static int64_t
look_up_bits(unsigned table, int64_t a, int64_t b, int64_t c)
{
   int64_t result = 0;
   for (unsigned row = 0; row < 8; row++) {
      if (table >> row & 1)
         result |= (row & 1 ? a : ~a) & (row & 2 ? b : ~b) & (row & 4 ? c : ~c);
   }
   return result;
}

static int64_t
divide(const eu_instr *instr, int64_t a, int64_t b)
{
   if (!b)
      return UINT32_MAX;
   a = type_wrap(instr->src[0].type, a);
   return instr->function == MATH_QUOTIENT ? a / b : a % b;
}

/* A mul has left the product with the second factor's lower half in the accumulator. With AccWrEn
 * the result is the upper half of the whole product; without, the lower.
 */
static int64_t
finish_product(const eu_instr *instr, int64_t a, int64_t b, int64_t *accumulator)
{
   int64_t product = multiply_add(a, b & ~INT64_C(0xffff), *accumulator);
   *accumulator = (uint32_t)product;
   return instr->writes_accumulator ? product >> 32 : product;
}

static int64_t
split_carry(int64_t sum, int64_t *accumulator)
{
   *accumulator = sum >> 32 & 1;
   return (uint32_t)sum;
}

void
intelsim_compute_integers(const eu_instr *instr, const eu_values *restrict src,
                          int64_t *restrict accumulator, int64_t *restrict r)
{
   const int64_t *a = src[0].i, *b = src[1].i, *c = src[2].i;
   unsigned count = instr->size, bits = 8 * type_size(instr->src[0].type);
   uint64_t mask = util_mask(bits);
   bool is_signed = type_is_signed(instr->dst.type);

   switch (instr->opcode) {
   case OP_NOT: EACH(r[i] = ~a[i]); break;
   case OP_AND: EACH(r[i] = a[i] & b[i]); break;
   case OP_OR: EACH(r[i] = a[i] | b[i]); break;
   case OP_XOR: EACH(r[i] = a[i] ^ b[i]); break;
   case OP_BFN: EACH(r[i] = look_up_bits(instr->function, a[i], b[i], c[i])); break;
   case OP_SHL: EACH(r[i] = (int64_t)((uint64_t)a[i] << (b[i] & 31))); break;
   case OP_SHR: EACH(r[i] = (int64_t)(((uint64_t)a[i] & mask) >> (b[i] & 31))); break;
   case OP_ASR: EACH(r[i] = util_sign_extend((uint64_t)a[i], bits) >> (b[i] & 31)); break;
   case OP_ROL: EACH(r[i] = rotate_left(a[i], (uint64_t)b[i], bits)); break;
   case OP_ROR: EACH(r[i] = rotate_left(a[i], -(uint64_t)b[i], bits)); break;
   case OP_ADD: EACH(r[i] = multiply_add(a[i], 1, b[i])); break;
   case OP_ADD3: EACH(r[i] = multiply_add(a[i], 1, multiply_add(b[i], 1, c[i]))); break;
   case OP_ADDC: EACH(r[i] = split_carry(multiply_add(a[i], 1, b[i]), &accumulator[i])); break;
   case OP_SUBB: EACH(r[i] = split_carry(multiply_add(b[i], -1, a[i]), &accumulator[i])); break;
   case OP_AVG: EACH(r[i] = (a[i] >> 1) + (b[i] >> 1) + ((a[i] | b[i]) & 1)); break;
   case OP_MUL: EACH(r[i] = multiply_add(a[i], b[i], 0)); break;
   case OP_MAC: EACH(r[i] = multiply_add(a[i], b[i], accumulator[i])); break;
   case OP_MAD: EACH(r[i] = multiply_add(b[i], c[i], a[i])); break;
   case OP_MACH: EACH(r[i] = finish_product(instr, a[i], b[i], &accumulator[i])); break;
   case OP_DP4A: EACH(r[i] = multiply_add(a[i], 1, dot_bytes(instr, b[i], c[i]))); break;
   case OP_MATH: EACH(r[i] = divide(instr, a[i], b[i])); break;
   case OP_LZD: EACH(r[i] = leading_zeros((uint32_t)a[i])); break;
   case OP_FBH: EACH(r[i] = first_bit_from_top(a[i])); break;
   case OP_FBL: EACH(r[i] = (uint32_t)(__builtin_ffs((int)a[i]) - 1)); break;
   case OP_CBIT: EACH(r[i] = __builtin_popcountll((uint64_t)a[i] & mask)); break;
   case OP_BFREV: EACH(r[i] = reverse((uint32_t)a[i])); break;
   case OP_BFE: EACH(r[i] = extract(a[i], b[i], c[i], is_signed)); break;
   case OP_BFI1: EACH(r[i] = (uint32_t)(util_mask(a[i] & 31) << (b[i] & 31))); break;
   case OP_BFI2: EACH(r[i] = insert((uint32_t)a[i], (uint32_t)b[i], (uint32_t)c[i])); break;
   default: EACH(r[i] = a[i]);
   }
}
