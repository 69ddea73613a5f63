/* What is known about an integer's high and low bits. The recursion has a fixed depth. */
#include "compiler/nir/nir.h"

#define MAX_DEPTH 6
#define MAX_SUBGROUP_SIZE 128

static uint64_t upper_bound(const nir_shader *shader, nir_value value, unsigned depth);

static bool
constant_src(const nir_shader *shader, const nir_instr *instr, unsigned index, uint64_t *value)
{
   const nir_instr *src = nir_instr_of(shader, instr->src[index]);
   *value = nir_const_bits(src);
   return src->op == NIR_OP_CONST;
}

static uint64_t
fill_below(uint64_t value)
{
   return value ? util_mask(util_log2(value) + 1) : 0;
}

static uint64_t
system_value_bound(const nir_shader *shader, const nir_instr *instr)
{
   const nir_shader_info *info = &shader->info;
   uint32_t invocations = nir_count_invocations(shader);
   uint32_t lanes = info->subgroup_size ? info->subgroup_size : MAX_SUBGROUP_SIZE;
   switch (instr->op) {
   case NIR_OP_LOCAL_ID: return info->workgroup_size[instr->imm] - 1;
   case NIR_OP_LOCAL_INDEX: return invocations - 1;
   case NIR_OP_SUBGROUP_ID: return (invocations - 1) / MAX2(info->subgroup_size, 1);
   case NIR_OP_LANE_ID:
   case NIR_OP_COUNT_LANES_BELOW: return lanes - 1;
   default: return UINT64_MAX;
   }
}

/* For the operations whose bound follows from both sources' bounds. */
static uint64_t
binary_bound(const nir_shader *shader, const nir_instr *instr, unsigned depth)
{
   uint64_t all = util_mask(instr->bit_size);
   uint64_t y = upper_bound(shader, instr->src[1], depth);
   bool narrows = instr->op == NIR_OP_IAND || instr->op == NIR_OP_UMIN;
   if (y == all && !narrows)
      return all;

   uint64_t x = upper_bound(shader, instr->src[0], depth);
   uint64_t result;
   switch (instr->op) {
   case NIR_OP_IADD: return __builtin_add_overflow(x, y, &result) ? all : result;
   case NIR_OP_IMUL: return __builtin_mul_overflow(x, y, &result) ? all : result;
   case NIR_OP_IAND: return MIN2(MIN2(x, y), fill_below(x) & fill_below(y));
   case NIR_OP_UMIN: return MIN2(x, y);
   case NIR_OP_UMAX: return MAX2(x, y);
   case NIR_OP_UMUL_HIGH: return instr->bit_size <= 32 ? (x * y) >> instr->bit_size : all;
   default: return fill_below(x | y);
   }
}

static uint64_t
alu_bound(const nir_shader *shader, const nir_instr *instr, unsigned depth)
{
   unsigned bits = instr->bit_size;
   uint64_t k;
   switch (instr->op) {
   case NIR_OP_IADD:
   case NIR_OP_IMUL:
   case NIR_OP_IAND:
   case NIR_OP_IOR:
   case NIR_OP_IXOR:
   case NIR_OP_UMIN:
   case NIR_OP_UMAX:
   case NIR_OP_UMUL_HIGH: return binary_bound(shader, instr, depth);
   case NIR_OP_ISHL: {
      if (!constant_src(shader, instr, 1, &k))
         return UINT64_MAX;
      uint64_t x = upper_bound(shader, instr->src[0], depth);
      return x <= util_mask(bits) >> (k % bits) ? x << (k % bits) : UINT64_MAX;
   }
   case NIR_OP_ISHR:
   case NIR_OP_USHR: {
      uint64_t x = upper_bound(shader, instr->src[0], depth);
      if (instr->op == NIR_OP_ISHR && x > util_mask(bits - 1))
         return UINT64_MAX;
      return constant_src(shader, instr, 1, &k) ? x >> (k % bits) : x;
   }
   case NIR_OP_UDIV:
      return constant_src(shader, instr, 1, &k) && k ? upper_bound(shader, instr->src[0], depth) / k
                                                     : UINT64_MAX;
   case NIR_OP_UMOD: return constant_src(shader, instr, 1, &k) && k ? k - 1 : UINT64_MAX;
   case NIR_OP_UBFE: return constant_src(shader, instr, 2, &k) ? util_mask(k % 32) : UINT64_MAX;
   case NIR_OP_SELECT: {
      uint64_t x = upper_bound(shader, instr->src[1], depth);
      uint64_t y = x == util_mask(bits) ? x : upper_bound(shader, instr->src[2], depth);
      return MAX2(x, y);
   }
   case NIR_OP_U2U: return upper_bound(shader, instr->src[0], depth);
   case NIR_OP_B2I: return 1;
   case NIR_OP_BIT_COUNT: return nir_instr_of(shader, instr->src[0])->bit_size;
   default: return system_value_bound(shader, instr);
   }
}

static uint64_t
upper_bound(const nir_shader *shader, nir_value value, unsigned depth)
{
   const nir_instr *instr = nir_instr_of(shader, value);
   if (instr->op == NIR_OP_CONST)
      return nir_const_bits(instr);
   uint64_t bound = depth ? alu_bound(shader, instr, depth - 1) : UINT64_MAX;
   uint64_t all = util_mask(instr->bit_size);
   return MIN2(bound, all);
}

uint64_t
nir_upper_bound(const nir_shader *shader, nir_value value)
{
   return upper_bound(shader, value, MAX_DEPTH);
}

static unsigned
trailing_zeros(const nir_shader *shader, nir_value value, unsigned depth)
{
   const nir_instr *instr = nir_instr_of(shader, value);
   unsigned bits = instr->bit_size;
   if (instr->op == NIR_OP_CONST)
      return nir_const_bits(instr) ? (unsigned)__builtin_ctzll(nir_const_bits(instr)) : bits;
   if (depth-- == 0)
      return 0;

   uint64_t k;
   switch (instr->op) {
   case NIR_OP_IADD:
   case NIR_OP_ISUB:
   case NIR_OP_IOR:
   case NIR_OP_IXOR:
   case NIR_OP_SELECT: {
      const nir_value *srcs = instr->src + (instr->op == NIR_OP_SELECT);
      unsigned y = trailing_zeros(shader, srcs[1], depth);
      unsigned x = y ? trailing_zeros(shader, srcs[0], depth) : 0;
      return MIN2(x, y);
   }
   case NIR_OP_IMUL:
   case NIR_OP_IAND: {
      unsigned x = trailing_zeros(shader, instr->src[0], depth);
      unsigned y = trailing_zeros(shader, instr->src[1], depth);
      return instr->op == NIR_OP_IAND ? MAX2(x, y) : MIN2(x + y, bits);
   }
   case NIR_OP_ISHL: {
      unsigned x = trailing_zeros(shader, instr->src[0], depth);
      unsigned shift = constant_src(shader, instr, 1, &k) ? (unsigned)(k % bits) : 0;
      return MIN2(x + shift, bits);
   }
   case NIR_OP_USHR:
   case NIR_OP_ISHR: {
      unsigned x =
         constant_src(shader, instr, 1, &k) ? trailing_zeros(shader, instr->src[0], depth) : 0;
      return x > k % bits ? x - (unsigned)(k % bits) : 0;
   }
   case NIR_OP_U2U:
   case NIR_OP_I2I: {
      unsigned x = trailing_zeros(shader, instr->src[0], depth);
      return MIN2(x, bits);
   }
   default: return 0;
   }
}

unsigned
nir_trailing_zeros(const nir_shader *shader, nir_value value)
{
   return trailing_zeros(shader, value, MAX_DEPTH);
}
