/* The corners of nir_eval, against values worked out from the opcodes' definitions. */
#include "compiler/nir/nir.h"
#include "harness/test.h"

#define EVAL(op, bits, src_bits, ...)                                                              \
   nir_eval(NIR_OP_##op, bits, src_bits, (uint64_t[3]){__VA_ARGS__})
#define F(value) util_float_bits(value)

#define INT64_MIN_BITS (UINT64_C(1) << 63)

TEST(eval, signed_division_rounds_to_zero_and_wraps)
{
   EXPECT_EQ(EVAL(IDIV, 8, 8, 0xf9, 2), 0xfd);
   EXPECT_EQ(EVAL(IREM, 8, 8, 0xf9, 2), 0xff);
   EXPECT_EQ(EVAL(IMOD, 8, 8, 0xf9, 2), 1);
   EXPECT_EQ(EVAL(IMOD, 8, 8, 7, 0xfe), 0xff);
   EXPECT_EQ(EVAL(IDIV, 64, 64, INT64_MIN_BITS, UINT64_MAX), INT64_MIN_BITS);
   EXPECT_EQ(EVAL(IREM, 64, 64, INT64_MIN_BITS, UINT64_MAX), 0);
}

TEST(eval, shift_counts_wrap)
{
   EXPECT_EQ(EVAL(ISHL, 16, 16, 0x8001, 17), 2);
   EXPECT_EQ(EVAL(ISHR, 8, 8, 0x80, 15), 0xff);
   EXPECT_EQ(EVAL(USHR, 64, 64, UINT64_MAX, 127), 1);
}

TEST(eval, bit_fields_and_searches)
{
   EXPECT_EQ(EVAL(UBFE, 32, 32, 0xf0000000, 28, 8), 0xf);
   EXPECT_EQ(EVAL(IBFE, 32, 32, 0xf0000000, 28, 8), UINT32_MAX);
   EXPECT_EQ(EVAL(IBFE, 32, 32, 0xffffffff, 0, 32), 0);
   EXPECT_EQ(EVAL(IFIND_MSB, 32, 16, 0xffff), UINT32_MAX);
   EXPECT_EQ(EVAL(IFIND_MSB, 32, 16, 0xff00), 7);
   EXPECT_EQ(EVAL(FIND_LSB, 32, 64, INT64_MIN_BITS), 63);
   EXPECT_EQ(EVAL(BIT_REVERSE, 8, 8, 0x0b), 0xd0);
}

TEST(eval, wide_products_and_saturation)
{
   EXPECT_EQ(EVAL(UMUL_HIGH, 64, 64, UINT64_MAX, UINT64_MAX), UINT64_MAX - 1);
   EXPECT_EQ(EVAL(IMUL_HIGH, 64, 64, UINT64_MAX, 2), UINT64_MAX);
   EXPECT_EQ(EVAL(IADD_SAT, 64, 64, INT64_MIN_BITS, UINT64_MAX), INT64_MIN_BITS);
   EXPECT_EQ(EVAL(UADD_SAT, 8, 8, 200, 100), 255);
   EXPECT_EQ(EVAL(SUDOT_4X8, 32, 32, 0x000002ff, 0x000003ff, 250), 1);
}

TEST(eval, results_are_rounded_once)
{
   /* 1.5 * (1 + 2^-10) is a tie, and the smallest denormal breaks it downwards. */
   EXPECT_EQ(EVAL(FFMA, 16, 16, 0x3e00, 0x3c01, 0x8001), 0x3e01);
   EXPECT_EQ(EVAL(FMUL, 16, 16, 0x3e00, 0x3c01), 0x3e02);
   EXPECT_EQ(EVAL(U2F, 32, 64, 0x8000008000000001), F(0x1.000002p63f));
   EXPECT_EQ(EVAL(F2F_RTZ, 16, 32, F(1e9f)), 0x7bff);
}

TEST(eval, special_floats)
{
   EXPECT_EQ(EVAL(FMIN, 32, 32, 0x7fc00000, F(2.0f)), F(2.0f));
   EXPECT_EQ(EVAL(FMAX, 32, 32, F(2.0f), 0x7fc00000), F(2.0f));
   EXPECT_EQ(EVAL(FMIN, 32, 32, F(0.0f), F(-0.0f)), F(-0.0f));
   EXPECT_EQ(EVAL(FSAT, 32, 32, 0x7fc00000), 0);
   EXPECT_EQ(EVAL(FMUL, 32, 32, 0x7f800000, 0), 0x7fc00000);
   EXPECT_EQ(EVAL(FFRACT, 32, 32, F(-1e-20f)), 0x3f7fffff);
   EXPECT_EQ(EVAL(FCOS_TURNS, 32, 32, F(7.25f)), 0);
   EXPECT_EQ(EVAL(FFREXP_EXPONENT, 32, 32, 1), (uint32_t)-148);
   EXPECT_EQ(EVAL(F2I, 32, 32, F(-2.9f)), (uint32_t)-2);
}
