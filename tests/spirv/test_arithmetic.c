/* Expanded arithmetic and subgroup operations, against the C library and against identities. */
#include <math.h>

#include "spirv/spirv_test.h"

#define SAMPLES 1024

typedef struct float_case {
   const char *glsl; /* of x and y */
   double (*unary)(double);
   double (*binary)(double, double);
   double low, high;
   double relative, absolute; /* the error allowed */
} float_case;

#define ULP(count) ((count)*0x1p-24)

static double
smooth(double x)
{
   double t = fmin(fmax((x + 1) / 3, 0), 1);
   return t * t * (3 - 2 * t);
}

static double
floored_mod(double x, double y)
{
   return x - y * floor(x / y);
}

/* Vulkan allows 4096 units to the inverse functions, and to the others what their formulas lose. */
static const float_case float_cases[] = {
   {"asin(x)", asin, NULL, -1, 1, ULP(4096)},
   {"asin(x)", asin, NULL, -1e-4, 1e-4, ULP(4096)},
   {"acos(x)", acos, NULL, -1, 1, ULP(4096)},
   {"atan(x)", atan, NULL, -3, 3, ULP(4096)},
   {"atan(x)", atan, NULL, -1e30, 1e30, ULP(4096)},
   {"atan(x, y)", NULL, atan2, -5, 5, ULP(4096)},
   {"float(atan(float16_t(x)))", atan, NULL, -3, 3, 0x1p-9},
   {"tan(x)", tan, NULL, -1.4, 1.4, 1e-5, 1e-6},
   {"sinh(x)", sinh, NULL, -89, 89, ULP(200), 1e-6},
   {"cosh(x)", cosh, NULL, -89, 89, ULP(200)},
   {"tanh(x)", tanh, NULL, -4, 4, 0, 1e-6},
   {"tanh(x)", tanh, NULL, -500, 500, 0, 1e-6},
   {"asinh(x)", asinh, NULL, -50, 50, 1e-6, 1e-6},
   {"acosh(x)", acosh, NULL, 1.01, 50, 1e-5},
   {"atanh(x)", atanh, NULL, -0.99, 0.99, 1e-6, 1e-6},
   {"exp(x)", exp, NULL, -20, 20, ULP(43)},
   {"log(x)", log, NULL, 0.01, 100, ULP(6), 0x1p-21},
   {"pow(x, y)", NULL, pow, 0.1, 6, 1e-5},
   {"pow(pow(x, 3), 1.0 / 3) * pow(x, 4) / pow(x, 2) / x / x", fabs, NULL, 0.1, 6, 1e-5},
   {"smoothstep(-1, 2, x)", smooth, NULL, -2, 3, 0, 1e-6},
   {"mod(x, y)", NULL, floored_mod, -7.1, 9.3, 0, 1e-5},
   {"distance(vec2(x, 1), vec2(0, 1 - y))", NULL, hypot, -9, 9, 1e-6, 1e-6},
   {"mix(x, y, step(x, y))", NULL, fmax, -9, 9, 0, 1e-6},
};

TEST(arithmetic, functions_agree_with_the_c_library)
{
   for (const float_case *c = float_cases; c < float_cases + ARRAY_SIZE(float_cases); c++) {
      float given[SAMPLES][2], got[SAMPLES][2];
      for (unsigned i = 0; i < SAMPLES; i++) {
         given[i][0] = (float)(c->low + (c->high - c->low) * i / (SAMPLES - 1));
         given[i][1] = (float)(c->low + (c->high - c->low) * (i * 37 % SAMPLES + 0.3) / SAMPLES);
      }
      memcpy(got, given, sizeof(got));

      util_text source = util_text_create(&test_job()->arena);
      util_text_printf(&source,
                       "layout(local_size_x = %u) in; layout(binding = 0) buffer D { vec2 d[]; };"
                       "void main() { uint i = gl_LocalInvocationIndex;"
                       "float x = d[i].x, y = d[i].y; d[i].x = %s; }",
                       SAMPLES, c->glsl);
      spirv_test_run(spirv_test_glsl(SHADER_STAGE_COMPUTE, util_text_string(&source)), got,
                     sizeof(got));

      for (unsigned i = 0; i < SAMPLES; i++) {
         double want = c->unary ? c->unary(given[i][0]) : c->binary(given[i][0], given[i][1]);
         if (!(fabs(got[i][0] - want) <= c->relative * fabs(want) + c->absolute))
            FAIL("%s at %g, %g is %.9g, not %.9g", c->glsl, given[i][0], given[i][1], got[i][0],
                 want);
      }
   }
}

/* Each claim is a GLSL condition that holds in every lane i. `one` is 1 and `zero` is 0, but
 * neither is a constant.
 */
static void
expect_claims(const char *setup, const char *const *claims, size_t count)
{
   util_text source = util_text_create(&test_job()->arena);
   util_text_printf(&source,
                    "layout(local_size_x = 64) in; layout(binding = 0) buffer D { uint d[]; };"
                    "bool near(vec4 a, vec4 b) { return distance(a, b) < 1e-4; }"
                    "bool near(mat4 a, mat4 b) { return near(a[0], b[0]) && near(a[1], b[1]) &&"
                    "                                   near(a[2], b[2]) && near(a[3], b[3]); }"
                    "void main() { uint i = gl_LocalInvocationIndex, zero = d[i];"
                    "float one = float(zero + 1); %s",
                    setup);
   for (size_t k = 0; k < count; k++)
      util_text_printf(&source, "if (!(%s)) d[i] = %zu;\n", claims[k], k + 1);
   util_text_append(&source, "}");

   uint32_t failed[TEST_LANES] = {0};
   spirv_test_run(spirv_test_glsl(SHADER_STAGE_COMPUTE, util_text_string(&source)), failed,
                  sizeof(failed));
   for (unsigned lane = 0; lane < TEST_LANES; lane++) {
      if (failed[lane])
         FAIL("in lane %u it is false that %s", lane, claims[failed[lane] - 1]);
   }
}

TEST(arithmetic, vectors_and_matrices)
{
   static const char *const claims[] = {
      "m * vec4(1, 2, 3, 4) == vec4(12, 17, 16, 29)",
      "vec4(1, 2, 3, 4) * m == vec4(16, 14, 20, 26.5)",
      "transpose(mat3x2(m))[1] == vec3(1, 3, 2)",
      "(mat3x2(m) * mat2x3(m))[1] == vec2(5, 12)",
      "outerProduct(vec3(1, 2, 3) * one, vec2(4, 5))[1] == vec3(5, 10, 15)",
      "determinant(mat2(m)) == 5 && determinant(mat3(m)) == 16 && determinant(m) == 32.5",
      "near(inverse(m) * m, mat4(1))",
      "near(mat4(inverse(mat3(m)) * mat3(m)), mat4(1))",
      "near(mat4(inverse(mat2(m)) * mat2(m)), mat4(1))",
      "cross(vec3(1, 2, 3) * one, vec3(4, 5, 7)) == vec3(-1, 5, -3)",
      "near(normalize(vec4(3, 0, 4, 0) * one), vec4(0.6, 0, 0.8, 0)) && normalize(-3 * one) == -1",
      "reflect(vec2(1, -2) * one, vec2(0, 1)) == vec2(1, 2)",
      "near(refract(vec4(0.8, -0.6, 0, 0), up, 0.75), vec4(0.6, -0.8, 0, 0))",
      "refract(vec4(0.8, -0.6, 0, 0), up, 1.5) == vec4(0)",
      "faceforward(up, up, up) == -up && faceforward(up, -up, up) == up",
      "m[i % 4][i / 4 % 4] == transpose(m)[i / 4 % 4][i % 4]",
   };
   expect_claims("mat4 m = mat4(2, 1, 0, 3, 1, 3, 1, 1, 0, 2, 4, 1, 2, 1, 0.5, 5.25) * one;"
                 "vec4 up = vec4(0, one, 0, 0);",
                 claims, ARRAY_SIZE(claims));
}

TEST(arithmetic, bits_and_packing)
{
   static const char *const claims[] = {
      "bitfieldExtract(word, 0, 32 + int(zero)) == word",
      "bitfieldExtract(word, 32, int(zero)) == 0",
      "bitfieldExtract(int(word), 24, 8 + int(zero)) == -119",
      "bitfieldInsert(word, 5, 0, 32 + int(zero)) == 5",
      "bitfieldInsert(word, 0x35, 8, 4 + int(zero)) == 0x89abc5efu",
      "uaddCarry(word, word, carry) == 0x13579bdeu && carry == 1",
      "usubBorrow(zero, 1, carry) == 0xffffffffu && carry == 1",
      "unpack8(word) == u8vec4(0xef, 0xcd, 0xab, 0x89) && pack32(unpack16(word).yx) == 0xcdef89abu",
      "unpack32(pack64(u32vec2(word, 7))) == uvec2(word, 7)",
      "packUnorm4x8(vec4(-1, 0.5, 1, 2) * one) == 0xffff8000u",
      "packSnorm2x16(vec2(-2, 0.5) * one) == 0x40008001u",
      "packHalf2x16(vec2(1, -2) * one) == 0xc0003c00u",
      "near(unpackSnorm4x8(0x7f008180u + zero), vec4(-1, -1, 0, 1))",
      "unpackUnorm2x16(0xffff0000u + zero) == vec2(0, 1)",
      "unpackHalf2x16(0xc0003c00u + zero) == vec2(1, -2)",
      "frexp(12 * one, exponent) == 0.75 && exponent == 4 && ldexp(0.75 * one, exponent) == 12",
      "modf(-2.25 * one, whole) == -0.25 && whole == -2",
      "findMSB(int(word)) == 30 && findMSB(word) == 31 && findLSB(zero) == -1",
      "isnan(nan) && !isinf(nan) && isinf(-one / zero) && nan != nan && !(nan >= one)",
      "atan(one - 1, one - 1) == 0",
      "mix(1e20 * one, 3, one) == 3",
   };
   expect_claims("uint word = 0x89abcdefu + zero, carry; int exponent;"
                 "float whole, nan = uintBitsToFloat(0x7fc00000u + zero);",
                 claims, ARRAY_SIZE(claims));
}

TEST(arithmetic, subgroups)
{
   static const char *const claims[] = {
      "gl_SubgroupEqMask == uvec4(1u << lane, 0, 0, 0)",
      "gl_SubgroupGeMask == uvec4(~0u << lane, 0, 0, 0)",
      "gl_SubgroupGtMask == uvec4(~1u << lane, 0, 0, 0)",
      "gl_SubgroupLeMask == uvec4(~(~1u << lane), 0, 0, 0)",
      "gl_SubgroupLtMask == uvec4(~(~0u << lane), 0, 0, 0)",
      "odd == uvec4(0xaaaaaaaau, 0, 0, 0) && subgroupInverseBallot(odd) == (lane % 2 == 1)",
      "subgroupBallotBitCount(uvec4(~zero)) == 32 && subgroupBallotFindMSB(uvec4(~zero)) == 31",
      "subgroupBallotExclusiveBitCount(odd) == lane / 2",
      "subgroupBallotInclusiveBitCount(odd) == (lane + 1) / 2",
      "subgroupBallotFindLSB(odd) == 1 && subgroupBallotBitExtract(odd, 3)",
      "subgroupAllEqual(vec2(one, i / 32)) && !subgroupAllEqual(uvec2(0, i))",
      "subgroupShuffleXor(i, 5) == (i ^ 5) && subgroupShuffleXor(i, 5 + zero) == (i ^ 5)",
      "subgroupShuffleUp(i, 2) == i - 2 || lane < 2",
      "subgroupShuffleDown(i, 2) == i + 2 || lane > 29",
      "subgroupQuadBroadcast(i, 2) == i / 4 * 4 + 2 && subgroupBroadcast(lane, 9) == 9",
      "subgroupQuadSwapHorizontal(i) == (i ^ 1) && subgroupQuadSwapVertical(i) == (i ^ 2)",
      "subgroupQuadSwapDiagonal(i) == (i ^ 3)",
      "subgroupExclusiveAdd(one) == lane && subgroupMin(int(lane) - 3) == -3",
      "subgroupClusteredMax(i, 4) == (i | 3) && subgroupClusteredAdd(i, 1) == i",
   };
   expect_claims("uint lane = gl_SubgroupInvocationID; uvec4 odd = subgroupBallot(i % 2 == 1);",
                 claims, ARRAY_SIZE(claims));
}

static uint32_t
dot_products(uint32_t lane)
{
   int32_t mixed = (int32_t)lane * 255 - 1 * 3 + 2 * 128 - 128 * 1;
   return (uint32_t)mixed + (lane ? UINT32_MAX : UINT32_MAX - 4);
}

TEST(arithmetic, integer_dot_products)
{
   const char *code = "%x = OpBitwiseOr %uint %lane %high "
                      "%mixed = OpSUDot %uint %x %y PackedVectorFormat4x8Bit "
                      "%pair = OpCompositeConstruct %uvec2 %lane %0u "
                      "%scale = OpCompositeConstruct %uvec2 %4u %3u "
                      "%full = OpUDotAccSat %uint %pair %scale %almost "
                      "%sum = OpIAdd %uint %mixed %full OpStore %cell %sum OpReturn";
   const char *declarations =
      "%uvec2 = OpTypeVector %uint 2 %almost = OpConstant %uint 0xfffffffb "
      "%high = OpConstant %uint 0x8002ff00 %y = OpConstant %uint 0x018003ff";
   uint32_t words[TEST_LANES] = {0};
   spirv_test_run(spirv_test_kernel(declarations, code), words, sizeof(words));
   EXPECT_EQ(words[0], dot_products(0));
   EXPECT_EQ(words[9], dot_products(9));
}

TEST(arithmetic, angle_of_two_infinities_when_they_are_preserved)
{
   const char *code = "%bits = OpLoad %uint %cell %x = OpBitcast %float %bits "
                      "%angle = OpExtInst %float %glsl Atan2 %x %x "
                      "%result = OpBitcast %uint %angle OpStore %cell %result OpReturn";
   const char *declarations = "%glsl = OpExtInstImport \"GLSL.std.450\" "
                              "OpExecutionMode %main SignedZeroInfNanPreserve 32";
   float values[TEST_LANES] = {INFINITY, -INFINITY};
   spirv_test_run(spirv_test_kernel(declarations, code), values, sizeof(values));
   EXPECT(fabs(values[0] - M_PI_4) < 1e-4 && fabs(values[1] + 3 * M_PI_4) < 1e-4);
}

TEST(arithmetic, only_precise_arithmetic_is_exact)
{
   const char *text = spirv_test_print(spirv_test_glsl(
      SHADER_STAGE_COMPUTE, "layout(binding = 0) buffer D { float a, b, c, d; };"
                            "void main() { precise float x = a * b; c = x; d = b + d; }"));
   EXPECT_CONTAINS(text, "fmul.32 exact");
   EXPECT(!strstr(text, "fadd.32 exact"));
}
