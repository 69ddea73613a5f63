/* Control flow, calls and phis, against the same code run as C. */
#include "spirv/spirv_test.h"

typedef uint32_t uint;

static void
expect_like_c(const char *body, uint (*expected)(uint))
{
   util_text source = util_text_create(&test_job()->arena);
   util_text_printf(&source,
                    "layout(local_size_x = 64) in; layout(binding = 0) buffer Data { uint d[]; };"
                    "uint f(uint x) { %s }"
                    "void main() { d[gl_LocalInvocationIndex] = f(d[gl_LocalInvocationIndex]); }",
                    body);
   compiler_stage module = spirv_test_glsl(SHADER_STAGE_COMPUTE, util_text_string(&source));
   spirv_test_expect_lanes(module, expected);
   spirv_test_expect_lanes(spirv_test_optimize(module), expected);
}

/* The body of a function of x that is both C and GLSL. */
#define LIKE_C(name, ...)                                                                          \
   static uint name(uint x){__VA_ARGS__} TEST(control_flow, name)                                  \
   {                                                                                               \
      expect_like_c(#__VA_ARGS__, name);                                                           \
   }

#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"

/* clang-format off */
LIKE_C(returns_from_nested_loops,
   for (uint i = 0u; i < 5u; i++) {
      for (uint j = 0u; j < x % 7u; j++) {
         if (j == i) continue;
         if (i * j + 30u == x) return i;
         if (j > 3u) break;
         x += j;
      }
      if (x % 11u == 0u) { x *= 3u; continue; }
      x ^= i;
   }
   return x;)

LIKE_C(both_arms_return,
   if (x > 20u) { if (x % 2u == 0u) return 1u; else return x * 2u; } else { return x + 5u; })

LIKE_C(short_circuits_in_loop_conditions,
   uint n = 0u;
   do { n++; if (n % 3u == 1u) continue; x += n; } while (x < 50u && (n++ < 9u || x % 2u == 1u));
   while (n < 12u || x-- % 5u != 0u) n += 2u;
   return x * 100u + n;)

LIKE_C(swaps_in_a_loop,
   uint a = 1u, b = 2u, c = 3u;
   for (uint i = 0u; i < x; i++) { uint first = a; a = b; b = c; c = first; }
   return a * 100u + b * 10u + c;)

LIKE_C(falls_into_and_out_of_the_default,
   uint y = 1u;
   switch (x % 9u) {
   case 7u: y += 2u;
   case 1u: case 5u: y *= 3u; if (x > 30u) break;
   default: y += 5u;
   case 0u: y *= 7u; break;
   case 3u: break;
   case 2u: y += 11u;
   }
   return y;)

LIKE_C(leaves_a_switch_every_way,
   for (uint i = 0u; i < 6u; i++) {
      switch ((x + i) % 6u) {
      case 0u: continue;
      case 1u: if (x > 40u) return i;
      case 2u: switch (x % 3u) { case 0u: x += 7u; continue; case 1u: x *= 2u; } break;
      case 4u: while (x % 4u != 0u) { x++; if (x % 5u == 0u) break; } break;
      }
      x += 3u;
   }
   return x;)

LIKE_C(constant_selector_still_falls_through,
   uint selector = 2u;
   switch (selector) {
   case 1u: x += 100u;
   case 2u: x += 10u; if (x % 2u == 0u) break;
   case 3u: x *= 3u; break;
   default: x = 0u;
   }
   return x;)
/* clang-format on */

static uint
odd_or_double(uint x)
{
   return x % 2 ? x : 2 * x;
}

#define IS_ODD "%bit = OpBitwiseAnd %uint %lane %1u %odd = OpIEqual %bool %bit %1u "

TEST(control_flow, conditional_branch_without_a_merge_ends_an_arm)
{
   const char *code = IS_ODD "OpSelectionMerge %end None OpBranchConditional %true %arm %end "
                             "%arm = OpLabel OpBranchConditional %odd %end %rest "
                             "%rest = OpLabel %twice = OpIMul %uint %lane %2u OpBranch %end "
                             "%end = OpLabel %x = OpPhi %uint %0u %entry %lane %arm %twice %rest "
                             "OpStore %cell %x OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel("", code), odd_or_double);
}

TEST(control_flow, two_exits_to_one_merge_keep_their_own_phi_values)
{
   const char *code = IS_ODD "%twice = OpIMul %uint %lane %2u OpBranch %head "
                             "%head = OpLabel OpLoopMerge %end %next None "
                             "OpBranchConditional %odd %a %b "
                             "%a = OpLabel OpBranch %end %b = OpLabel OpBranch %end "
                             "%next = OpLabel OpBranch %head "
                             "%end = OpLabel %x = OpPhi %uint %twice %b %lane %a "
                             "OpStore %cell %x OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel("", code), odd_or_double);
}

TEST(control_flow, phis_of_a_one_block_loop_swap_in_parallel)
{
   const char *code = "%twice = OpIMul %uint %lane %2u OpBranch %head %head = OpLabel "
                      "%a = OpPhi %uint %twice %entry %b %head "
                      "%b = OpPhi %uint %lane %entry %a %head "
                      "%i = OpPhi %uint %0u %entry %j %head %j = OpIAdd %uint %i %1u "
                      "%more = OpULessThan %bool %i %lane OpLoopMerge %end %head None "
                      "OpBranchConditional %more %head %end "
                      "%end = OpLabel OpStore %cell %a OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel("", code), odd_or_double);
}

TEST(control_flow, case_may_fall_into_an_earlier_block)
{
   const char *code = IS_ODD "OpSelectionMerge %end None OpSwitch %bit %end 0 %even 1 %both "
                             "%both = OpLabel %x = OpPhi %uint %lane %entry %twice %even "
                             "OpStore %cell %x OpBranch %end "
                             "%even = OpLabel %twice = OpIMul %uint %lane %2u OpBranch %both "
                             "%end = OpLabel OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel("", code), odd_or_double);
}

TEST(control_flow, value_of_the_only_case_that_ends_is_usable_afterwards)
{
   const char *code = IS_ODD "OpSelectionMerge %end None OpSwitch %bit %even 1 %leave "
                             "%even = OpLabel %twice = OpIMul %uint %lane %2u OpBranch %end "
                             "%leave = OpLabel OpReturn "
                             "%end = OpLabel OpStore %cell %twice OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel("", code), odd_or_double);
}

TEST(control_flow, dead_arm_is_not_read)
{
   compiler_stage module = spirv_test_glsl(
      SHADER_STAGE_COMPUTE, "layout(constant_id = 7) const bool wide = true;"
                            "layout(binding = 0) buffer Data { float d; };"
                            "void main() { if (wide) d = float(double(d) / 3.0lf); else d = 2; }");
   EXPECT_CONTAINS(spirv_test_refusal(module), "64-bit floats");

   module.spec_constants = &(shader_spec_constant){7, 0};
   module.num_spec_constants = 1;
   float value = 0;
   spirv_test_run(module, &value, sizeof(value));
   EXPECT(value == 2);
}

static uint
plus_depth(uint x)
{
   return x + 3000;
}

TEST(control_flow, calls_nest_thousands_deep)
{
   util_text functions = util_text_create(&test_job()->arena);
   util_text_append(&functions, "%unary = OpTypeFunction %uint %uint ");
   for (unsigned i = 0; i <= 3000; i++) {
      util_text_printf(&functions,
                       "%%f%u = OpFunction %%uint None %%unary %%x%u = OpFunctionParameter %%uint "
                       "%%l%u = OpLabel ",
                       i, i, i);
      if (i) {
         util_text_printf(&functions, "%%c%u = OpFunctionCall %%uint %%f%u %%x%u ", i, i - 1, i);
         util_text_printf(&functions, "%%y%u = OpIAdd %%uint %%c%u %%1u ", i, i);
      }
      util_text_printf(&functions, "OpReturnValue %%%c%u OpFunctionEnd ", i ? 'y' : 'x', i);
   }
   const char *code = "%r = OpFunctionCall %uint %f3000 %lane OpStore %cell %r OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel(util_text_string(&functions), code), plus_depth);
}

TEST(control_flow, undefined_values_may_be_of_any_type)
{
   const char *types = "%real = OpTypeFloat 32 %image = OpTypeImage %real 2D 0 0 0 1 Unknown "
                       "%sampler = OpTypeSampler %endless = OpTypeRuntimeArray %real "
                       "%3000u = OpConstant %uint 3000";
   const char *code = "%a = OpUndef %image %b = OpUndef %sampler %c = OpUndef %endless "
                      "%d = OpCopyObject %image %a %depth = OpIAdd %uint %lane %3000u "
                      "OpStore %cell %depth OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel(types, code), plus_depth);
}
