/* What is refused, and that the message names the cause. */
#include "spirv/spirv_test.h"

static void
expect_refused(const char *declarations, const char *code, const char *message)
{
   EXPECT_CONTAINS(spirv_test_refusal(spirv_test_kernel(declarations, code)), message);
}

static compiler_stage
with_word(compiler_stage module, size_t index, uint32_t value)
{
   uint32_t *words = util_memdup(&test_job()->arena, module.spirv, module.spirv_size);
   words[index] = value;
   module.spirv = words;
   return module;
}

TEST(refusals, header_and_framing)
{
   compiler_stage good = spirv_test_kernel("", "OpReturn");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 0, 1)), "word 0: not a SPIR-V module");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 1, 0x10700)), "word 1: SPIR-V version 1.7");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 3, 1 << 22)), "the limit is 4194303");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 3, 4)), "bound of 4");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 5, 0x2ea60)), "word 5: unknown opcode 60000");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 5, 0x10011)), "has 1 words, but needs 2");
   EXPECT_CONTAINS(spirv_test_refusal(with_word(good, 6, 60000)), "unknown capability 60000");

   for (compiler_stage cut = good; cut.spirv_size--;)
      EXPECT_CONTAINS(spirv_test_refusal(cut), "word ");
}

static uint32_t
three(uint32_t lane)
{
   return 3;
}

TEST(refusals, spare_swapped_bytes_sparse_ids_and_unused_capabilities)
{
   compiler_stage module =
      spirv_test_kernel("OpCapability Float64 OpCapability RayQueryKHR %double = OpTypeFloat 64",
                        "OpNop !0x00040053 %uint !4194302 %3u OpStore %cell !4194302 OpReturn");
   module = with_word(module, 3, 4194303);
   spirv_test_expect_lanes(module, three);

   uint32_t *words = util_memdup(&test_job()->arena, module.spirv, module.spirv_size);
   for (size_t i = 0; i < module.spirv_size / 4; i++)
      words[i] = __builtin_bswap32(words[i]);
   module.spirv = words;
   spirv_test_expect_lanes(module, three);
}

TEST(refusals, wrong_entry_point_lists_the_others)
{
   compiler_stage module = spirv_test_kernel("OpEntryPoint Geometry %main \"other\"", "OpReturn");
   module.entry_point = "other";
   EXPECT_CONTAINS(
      spirv_test_refusal(module),
      "no comp entry point 'other'; there are 'main' (GLCompute) and 'other' (Geometry)");

   const spirv_entry_point *list;
   EXPECT_EQ(spirv_list_entry_points(test_job(), module.spirv, module.spirv_size, &list), 2);
   EXPECT(list[0].stage == SHADER_STAGE_COMPUTE && list[1].stage == SHADER_STAGE_COUNT);
   EXPECT_STRING(list[1].name, "other");
}

TEST(refusals, malformed_code)
{
   expect_refused("", "OpStore %cell %missing OpReturn", "never defined");
   expect_refused("", "OpStore %cell %true OpReturn", "the types in OpStore do not agree");
   expect_refused("", "%x = OpFAdd %float %lane %lane OpReturn", "1 float component of 32 bits");
   expect_refused("", "OpStore %index %lane OpReturn", "read-only");
   expect_refused("", "%lane = OpCopyObject %uint %1u OpReturn", "defined twice");
   expect_refused("", "OpBranch %a %a = OpLabel OpBranch %a", "not a structured loop");
   expect_refused("", "%a = OpLabel OpReturn", "no terminator");
   expect_refused("", "%x = OpFunctionCall %void %main OpReturn", "recursive");
   expect_refused("", "OpKill", "OpKill is allowed only in a fragment shader");
   expect_refused("%x = OpSpecConstantOp %uint IAdd %x %1u", "OpStore %cell %x OpReturn",
                  "used before it is defined");
   expect_refused("",
                  "%c = OpIEqual %bool %lane %1u OpSelectionMerge %end None "
                  "OpBranchConditional %c %arm %end %arm = OpLabel %x = OpLoad %uint %cell "
                  "OpBranch %end %end = OpLabel OpStore %cell %x OpReturn",
                  "does not dominate");
}

TEST(refusals, message_has_the_source_line)
{
   expect_refused("%file = OpString \"blur.comp\"", "OpLine %file 12 0 OpEmitVertex OpReturn",
                  "OpEmitVertex is not supported (blur.comp:12)");
}

TEST(limits, huge_private_array)
{
   expect_refused("%many = OpConstant %uint 0xffffffff %row = OpTypeArray %uint %many "
                  "%grid = OpTypeArray %row %many %pointer = OpTypePointer Function %grid",
                  "%x = OpVariable %pointer Function OpReturn", "the limit is 262144 scalars");
}

TEST(limits, deep_type)
{
   util_text types = util_text_create(&test_job()->arena);
   util_text_append(&types, "%t0 = OpTypeStruct %uint ");
   for (unsigned i = 1; i <= 255; i++)
      util_text_printf(&types, "%%t%u = OpTypeStruct %%t%u ", i, i - 1);
   spirv_test_translate(spirv_test_kernel(util_text_string(&types), "%x = OpUndef %t254 OpReturn"));
   expect_refused(util_text_string(&types), "%x = OpUndef %t255 OpReturn", "more than 255 deep");
}

/* Each function calls the one before it this many times. */
static void
expect_calls_refused(unsigned depth, unsigned calls, const char *message)
{
   util_text text = util_text_create(&test_job()->arena);
   for (unsigned i = 0; i <= depth; i++) {
      util_text_printf(&text, "%%f%u = OpFunction %%void None %%action %%l%u = OpLabel ", depth - i,
                       i);
      for (unsigned k = 0; i && k < calls; k++)
         util_text_printf(&text, "%%c%u_%u = OpFunctionCall %%void %%f%u ", i, k, depth - i + 1);
      util_text_append(&text, "OpReturn OpFunctionEnd ");
   }
   expect_refused(util_text_string(&text), "%x = OpFunctionCall %void %f0 OpReturn", message);
}

TEST(limits, exponential_inlining)
{
   expect_calls_refused(60, 2, "the shader is too large");
}

TEST(limits, nesting)
{
   expect_calls_refused(32768, 1, "nested more than 32768 deep");
}
