/* Vector comparisons.
 *
 * The low bits of an opcode list the relations that make it true, so one kernel serves all
 * comparisons of a type.
 */
#include "amd/sim/valu.h"

enum {
   LESS = 1,
   EQUAL = 2,
   GREATER = 4,
   UNORDERED = 8
};

#define COMPARISON(name, left, right)                                                              \
   VALU_LOOP(VECTORISED, name, {                                                                   \
      unsigned relation = (left) < (right) ? LESS : UNORDERED;                                     \
      relation = (left) == (right) ? EQUAL : relation;                                             \
      relation = (left) > (right) ? GREATER : relation;                                            \
      x->flag[i] = (relation & x->condition) != 0;                                                 \
   })

COMPARISON(compare_unsigned, a, b)
COMPARISON(compare_signed, sa, sb)
COMPARISON(compare_float, fa, fb)
COMPARISON(compare_unsigned_64, wa, wb)
COMPARISON(compare_signed_64, (int64_t)wa, (int64_t)wb)
COMPARISON(compare_double, da, db)

/* Signalling NaN, quiet NaN, then from minus infinity up through the zeros to plus infinity. */
static unsigned
float_class(uint64_t bits, unsigned exponent_bits, unsigned fraction_bits)
{
   uint64_t fraction = bits & util_mask(fraction_bits);
   uint64_t exponent = bits >> fraction_bits & util_mask(exponent_bits);
   bool negative = bits >> (exponent_bits + fraction_bits) & 1;
   bool special = exponent == util_mask(exponent_bits);
   if (special && fraction)
      return (unsigned)(fraction >> (fraction_bits - 1));

   unsigned size = special ? 3 : exponent ? 2 : fraction != 0;
   return negative ? 5 - size : 6 + size;
}

VALU_LOOP(RARE, class_16, x->flag[i] = b >> float_class(a, 5, 10) & 1)
VALU_LOOP(RARE, class_32, x->flag[i] = b >> float_class(a, 8, 23) & 1)
VALU_LOOP(RARE, class_64, x->flag[i] = b >> float_class(wa, 11, 52) & 1)

/* Each covers `count` opcodes from its number, and the same again with the v_cmpx bit. */
static const struct comparison {
   uint8_t count, first_condition;
   valu_op op;
} comparisons[] = {
   {16, 0, {0x00, "v_cmp_*_f32", compare_float, MASK, {F32, F32}}},
   {16, 0, {0x20, "v_cmp_*_f64", compare_double, MASK, {F64, F64}}},
   {8, 0, {0x80, "v_cmp_*_i32", compare_signed, MASK, {B32, B32}}},
   {1, 0, {0x88, "v_cmp_class_f32", class_32, MASK, {F32, B32}, KEEPS_DENORMALS}},
   {6, LESS, {0x89, "v_cmp_*_i16", compare_signed, MASK, {I16, I16}}},
   {1, 0, {0x8f, "v_cmp_class_f16", class_16, MASK, {H16, B32}}},
   {8, 0, {0xa0, "v_cmp_*_i64", compare_signed_64, MASK, {I64, I64}}},
   {1, 0, {0xa8, "v_cmp_class_f64", class_64, MASK, {F64, B32}, KEEPS_DENORMALS}},
   {6, LESS, {0xa9, "v_cmp_*_u16", compare_unsigned, MASK, {U16, U16}}},
   {8, 0, {0xc0, "v_cmp_*_u32", compare_unsigned, MASK, {B32, B32}}},
   {8, 0, {0xc8, "v_cmp_*_f16", compare_float, MASK, {F16, F16}}},
   {8, 0, {0xe0, "v_cmp_*_u64", compare_unsigned_64, MASK, {B64, B64}}},
   {8, UNORDERED, {0xe8, "v_cmp_*_f16", compare_float, MASK, {F16, F16}}},
};

const valu_op *
amdsim_find_comparison(unsigned opcode, uint8_t *condition)
{
   for (unsigned i = 0; i < ARRAY_SIZE(comparisons); i++) {
      unsigned index = (opcode & ~VOPC_WRITES_EXEC) - comparisons[i].op.number;
      if (index < comparisons[i].count) {
         *condition = (uint8_t)(comparisons[i].first_condition + index);
         return &comparisons[i].op;
      }
   }
   return NULL;
}
