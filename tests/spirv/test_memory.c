/* Layouts, private arrays, pointers and specialisation. */
#include "spirv/spirv_test.h"

/* clang-format would take the GLSL here for C. */
/* clang-format off */

#define LANES "layout(local_size_x = 64) in; layout(binding = 0) buffer Data { uint d[]; };"

static compiler_stage
compute(const char *source)
{
   return spirv_test_glsl(SHADER_STAGE_COMPUTE, source);
}

/* Gives the numbers of the words that `reads` finds in a block with this layout. */
static void
expect_words(const char *layout, const char *reads, const float want[4])
{
   util_text source = util_text_create(&test_job()->arena);
   util_text_printf(&source,
                    "struct S { vec3 v; float f[2]; mat2x3 m; };"
                    "layout(%s) uniform In { float zero; S s[2]; };"
                    "layout(binding = 0) buffer Out { vec4 result; };"
                    "void main() { int one = int(zero) + 1; S copy = s[one]; result = vec4(%s); }",
                    layout, reads);
   float words[64];
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      words[i] = (float)i;
   spirv_test_run(compute(util_text_string(&source)), words, sizeof(words));
   for (unsigned i = 0; i < 4; i++)
      EXPECT_EQ(words[i], want[i]);
}

TEST(memory, every_layout_by_member_and_as_a_whole)
{
   static const struct {
      const char *layout;
      float words[4];
   } layouts[] = {
      {"binding = 0, std140", {26, 32, 40, 42}},
      {"binding = 0, std140, row_major", {30, 36, 41, 49}},
      {"push_constant, std430", {22, 24, 32, 34}},
      {"push_constant, std430, row_major", {18, 20, 23, 27}},
      {"binding = 0, scalar", {14, 16, 20, 22}},
   };
   for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
      expect_words(layouts[i].layout, "s[1].v.z, s[one].f[one], s[1].m[one].x, s[1].m[1][one + 1]",
                   layouts[i].words);
      expect_words(layouts[i].layout, "copy.v.z, copy.f[one], copy.m[one].x, copy.m[1][one + 1]",
                   layouts[i].words);
   }
}

static uint32_t
mirrored(uint32_t lane)
{
   return 63 - lane;
}

TEST(memory, structures_of_mixed_sizes_in_private_and_shared_arrays)
{
   spirv_test_expect_lanes(
      compute(LANES TEXT(
         struct S { uint8_t low; bool odd; uint64_t high; uint16_t parts[2]; };
         shared uint8_t before; shared S all[64];
         void main() {
            uint i = gl_LocalInvocationIndex;
            S own[2];
            own[i % 2] = S(uint8_t(i & 6), i % 2 == 1, uint64_t(i & 8) << 40, uint16_t[](16us, 0us));
            own[i % 2].parts[i / 32] = uint16_t(i & 48);
            before = uint8_t(255);
            all[i] = own[i % 2];
            barrier();
            S s = all[63 - i];
            d[i] = s.low + uint(s.odd) + uint(s.high >> 40) + s.parts[(63 - i) / 32];
         })),
      mirrored);
}

static uint32_t
from_table(uint32_t lane)
{
   return (lane % 3 + 1) * 10 + lane % 2 + (lane % 3 == 1 ? 5 : 10);
}

TEST(memory, constant_array_is_a_table_unless_it_is_written)
{
   compiler_stage module = compute(LANES TEXT(
      const uvec2 table[3] = {{10, 11}, {20, 21}, {30, 31}};
      void main() {
         uint i = gl_LocalInvocationIndex;
         uvec2 copy[3] = table;
         copy[1].x = 5;
         d[i] = table[i % 3][i % 2] + copy[i % 3 % 2].x;
      }));
   spirv_test_expect_lanes(module, from_table);

   const nir_shader *shader = spirv_test_translate(module);
   EXPECT_EQ(shader->vars.count, 2);
   EXPECT(!shader->vars.data[0].constants && shader->vars.data[1].constants[5] == 31);
}

TEST(memory, shared_blocks_overlap)
{
   compiler_stage module = compute(LANES TEXT(
      shared Words { uint words[64]; }; shared Pairs { uvec2 pairs[32]; };
      void main() {
         uint i = gl_LocalInvocationIndex;
         words[63 - i] = i;
         barrier();
         d[i] = pairs[i / 2][i % 2];
      }));
   spirv_test_expect_lanes(module, mirrored);
   EXPECT_EQ(spirv_test_translate(module)->info.shared_size, 256);
}

TEST(memory, shared_initializer_clears)
{
   spirv_test_expect_lanes(compute(LANES TEXT(
      shared uint cleared[193] = {};
      void main() {
         uint i = gl_LocalInvocationIndex;
         d[i] = 63 - i + cleared[i] + cleared[i + 64] + cleared[i + 129];
      })), mirrored);
}

TEST(memory, addresses_are_data_and_pointers)
{
   struct { uint64_t next; uint32_t value, sum; } nodes[3] = {
      {TEST_ADDRESS + 32, 1}, {0, 20}, {TEST_ADDRESS + 16, 300}};
   spirv_test_run(compute(TEXT(
      layout(buffer_reference) buffer Node;
      layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; uint value, sum; };
      layout(push_constant) uniform Push { Node second; };
      void main() {
         Node first = second - 2;
         for (Node node = first; uint64_t(node) != 0; node = node.next)
            atomicAdd(first.sum, node.value);
      })), nodes, sizeof(nodes));
   EXPECT_EQ(nodes[0].sum, 321);
}

static uint32_t
next_lane(uint32_t lane)
{
   return lane + 1;
}

TEST(memory, variable_pointer_steps_through_a_loop)
{
   const char *code = "%start = OpAccessChain %uint_ptr %buffer %0u %0u OpBranch %head "
                      "%head = OpLabel %p = OpPhi %uint_ptr %start %entry %q %head "
                      "%q = OpPtrAccessChain %uint_ptr %p %1u %more = OpPtrNotEqual %bool %p %cell "
                      "OpLoopMerge %end %head None OpBranchConditional %more %head %end "
                      "%end = OpLabel %steps = OpPtrDiff %uint %q %start "
                      "%to = OpSelect %uint_ptr %more %null %p OpStore %to %steps OpReturn";
   spirv_test_expect_lanes(spirv_test_kernel("%null = OpConstantNull %uint_ptr", code), next_lane);
}

TEST(memory, accesses_say_what_is_known_about_them)
{
   const char *text = spirv_test_print(compute(TEXT(
      layout(binding = 0) readonly buffer A { uint pad; uvec2 a[]; };
      layout(binding = 1) coherent buffer B { uint flag; uvec2 b; };
      void main() {
         b = a[gl_WorkGroupID.x];
         atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
      })));
   EXPECT_CONTAINS(text, "load_buffer.32 read_only offset=8 align=8");
   EXPECT_CONTAINS(text, "store_buffer coherent offset=8 align=8");
   const char *barrier = strstr(text, "barrier");
   EXPECT(barrier && strstr(barrier, "release") && strstr(barrier, "store_buffer coherent volatile"));
}

static const char specialized[] = TEXT(
   layout(local_size_x_id = 4) in;
   layout(constant_id = 1) const int count = -3;
   layout(constant_id = 2) const uint64_t wide = 5;
   layout(constant_id = 3) const bool unused = true;
   layout(binding = 0) buffer Data { uint d[]; };
   shared uint scratch[count + 3];
   void main() {
      if (count > 0) scratch[0] = 0;
      d[gl_LocalInvocationIndex] = scratch.length() + uint(wide >> 32) - gl_GlobalInvocationID.x;
   });

TEST(specialization, reaches_sizes_and_expressions)
{
   const shader_spec_constant values[] = {{4, 64}, {1, 50}, {2, UINT64_C(10) << 32}, {99, 0}};
   compiler_stage module = compute(specialized);
   module.spec_constants = values;
   module.num_spec_constants = ARRAY_SIZE(values);
   spirv_test_expect_lanes(module, mirrored);
}

TEST(specialization, may_leave_an_array_empty)
{
   uint32_t word = 7;
   spirv_test_run(compute(specialized), &word, sizeof(word));
   EXPECT_EQ(word, 0);
}

TEST(specialization, constants_are_listed)
{
   compiler_stage module = compute(specialized);
   const spirv_spec_constant *list, *by_id[5] = {0};
   uint32_t count = spirv_list_spec_constants(test_job(), module.spirv, module.spirv_size, &list);
   for (uint32_t i = 0; i < count; i++)
      by_id[list[i].id] = &list[i];
   EXPECT(by_id[1] && by_id[1]->kind == SPIRV_SCALAR_INT && by_id[1]->default_value == 0xfffffffd);
   EXPECT(by_id[2] && by_id[2]->kind == SPIRV_SCALAR_UINT && by_id[2]->size == 8);
   EXPECT(by_id[3] && by_id[3]->kind == SPIRV_SCALAR_BOOL && by_id[3]->default_value == 1);
}
