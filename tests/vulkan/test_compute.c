/* Dispatches, and all that the driver feeds a shader besides descriptors. */
#include "util/text.h"
#include "vulkan/client.h"

#define COMPUTE VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT
#define PUSH_WORD "layout(push_constant) uniform Push { uint word; };\n"

TEST(compute, each_dispatch_keeps_the_push_constants_of_its_time)
{
   client *c = client_open(0);
   client_kernel kernel =
      client_kernel_create(c, 4,
                           "layout(push_constant) uniform Push { uint slot; uint table[31]; };\n"
                           "void main() {\n"
                           "   data[slot] = 0;\n"
                           "   for (uint i = 0; i <= slot * 10; i++) data[slot] += table[i];\n"
                           "}");
   uint32_t table[31];
   for (uint32_t i = 0; i < ARRAY_SIZE(table); i++)
      table[i] = i + 1;

   VkCommandBuffer cmd = client_begin(c);
   client_kernel_bind(cmd, &kernel);
   vkCmdPushConstants(cmd, kernel.info.layout, VK_SHADER_STAGE_COMPUTE_BIT, 4, sizeof(table),
                      table);
   for (uint32_t slot = 0; slot < 4; slot++) {
      client_kernel_push(cmd, &kernel, slot);
      vkCmdDispatch(cmd, 1, slot != 1, 1);
   }
   client_run(c, cmd);
   EXPECT_WORDS(kernel.data.words, 1, CLIENT_POISON, 21 * 22 / 2, 31 * 32 / 2);
   client_close(c);
}

TEST(compute, specialisation_constants_of_each_size_arrive)
{
   client *c = client_open(0);
   client_kernel kernel =
      client_kernel_describe(c, 8,
                             "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
                             "layout(local_size_x_id = 9) in;\n"
                             "layout(constant_id = 1) const uint8_t tiny = uint8_t(0);\n"
                             "layout(constant_id = 2) const int16_t small = 0s;\n"
                             "layout(constant_id = 3) const uint64_t wide = 0ul;\n"
                             "layout(constant_id = 4) const bool yes = false;\n"
                             "layout(constant_id = 5) const uint unset = 55;\n"
                             "void main() {\n"
                             "   uint values[6] = {tiny, uint(int(small)), uint(wide), uint(wide "
                             ">> 32), uint(yes), unset};\n"
                             "   data[gl_LocalInvocationIndex] = values[gl_LocalInvocationIndex];\n"
                             "}");
   const uint8_t bytes[] = {0xf1, 0xfe, 0xff, 1, 2, 3, 4, 5, 6, 7, 8, 1, 0, 0, 0, 6, 0, 0, 0};
   const VkSpecializationMapEntry entries[] = {
      {1, 0, 1}, {2, 1, 2}, {3, 3, 8}, {4, 11, 4}, {9, 15, 4}};
   kernel.info.stage.pSpecializationInfo =
      &(VkSpecializationInfo){ARRAY_SIZE(entries), entries, sizeof(bytes), bytes};
   client_kernel_build(c, &kernel, VK_NULL_HANDLE);
   client_kernel_run(c, &kernel, 1);
   EXPECT_WORDS(kernel.data.words, 0xf1, 0xfffffffe, 0x04030201, 0x08070605, 1, 55, CLIENT_POISON);
   client_close(c);
}

#define COUNT_GROUPS                                                                               \
   "void main() {\n"                                                                               \
   "   atomicAdd(data[0], 1);\n"                                                                   \
   "   for (int i = 0; i < 3; i++) {\n"                                                            \
   "      atomicMax(data[1 + i], gl_WorkGroupID[i]);\n"                                            \
   "      atomicMax(data[4 + i], gl_NumWorkGroups[i]);\n"                                          \
   "   }\n"                                                                                        \
   "}"

TEST(compute, a_base_moves_workgroup_ids_for_its_own_dispatch_only)
{
   client *c = client_open(0);
   client_kernel kernel = client_kernel_describe(c, 7, COUNT_GROUPS);
   kernel.info.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
   client_kernel_build(c, &kernel, VK_NULL_HANDLE);
   memset(kernel.data.words, 0, 7 * sizeof(uint32_t));

   VkCommandBuffer cmd = client_begin(c);
   client_kernel_bind(cmd, &kernel);
   vkCmdDispatchBase(cmd, 10, 20, 30, 2, 3, 4);
   vkCmdDispatch(cmd, 5, 1, 1);
   client_run(c, cmd);
   EXPECT_WORDS(kernel.data.words, 29, 11, 22, 33, 5, 3, 4);
   client_close(c);
}

TEST(compute, an_indirect_dispatch_reads_what_a_shader_wrote)
{
   client *c = client_open(0);
   client_kernel counter = client_kernel_create(c, 7, COUNT_GROUPS);
   client_kernel writer =
      client_kernel_create(c, 4, "void main() { data[1] = 3; data[2] = 2; data[3] = 5; }");
   memset(counter.data.words, 0, 7 * sizeof(uint32_t));
   memset(writer.data.words, 0, 4 * sizeof(uint32_t));

   VkCommandBuffer cmd = client_begin(c);
   client_kernel_bind(cmd, &writer);
   vkCmdDispatch(cmd, 1, 1, 1);
   client_barrier(cmd, COMPUTE, VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT);
   client_kernel_bind(cmd, &counter);
   vkCmdDispatchIndirect(cmd, writer.data.buffer, 0); /* of width 0 */
   vkCmdDispatchIndirect(cmd, writer.data.buffer, 4);
   client_run(c, cmd);
   EXPECT_WORDS(counter.data.words, 30, 2, 1, 4, 3, 2, 5);
   client_close(c);
}

TEST(compute, secondaries_and_their_primary_each_bind_their_own_state)
{
   client *c = client_open(0);
   client_kernel add = client_kernel_create(c, 1, PUSH_WORD "void main() { data[0] += word; }");
   client_kernel scale = client_kernel_create(c, 1, PUSH_WORD "void main() { data[0] *= word; }");
   scale.set = add.set;
   add.data.words[0] = 1;

   VkCommandBuffer secondary = client_begin_secondary(c);
   client_barrier(secondary, COMPUTE, COMPUTE);
   client_kernel_bind(secondary, &scale);
   client_kernel_push(secondary, &scale, 10);
   vkCmdDispatch(secondary, 1, 1, 1);
   client_barrier(secondary, COMPUTE, COMPUTE);
   EXPECT_OK(vkEndCommandBuffer(secondary));

   VkCommandBuffer cmd = client_begin(c);
   for (uint32_t i = 2; i <= 3; i++) {
      client_kernel_bind(cmd, &add);
      client_kernel_push(cmd, &add, i);
      vkCmdDispatch(cmd, 1, 1, 1);
      vkCmdExecuteCommands(cmd, 1, &secondary);
   }
   client_run(c, cmd);
   EXPECT_EQ(add.data.words[0], ((1 + 2) * 10 + 3) * 10);
   client_close(c);
}

TEST(compute, a_shader_follows_buffer_addresses)
{
   client *c = client_open(0);
   client_kernel kernel = client_kernel_create(
      c, 2,
      "#extension GL_EXT_buffer_reference_uvec2 : require\n"
      "layout(buffer_reference, buffer_reference_align = 4) buffer Pair { uint a, b; };\n"
      "void main() { Pair pair = Pair(uvec2(data[0], data[1])); pair.b = pair.a + 1; }");
   client_buffer target = client_buffer_create(c, 16);
   target.words[1] = 6;
   memcpy(kernel.data.words, &(VkDeviceAddress){target.address + 4}, sizeof(VkDeviceAddress));
   client_kernel_run(c, &kernel, 1);
   EXPECT_WORDS(target.words, CLIENT_POISON, 6, 7, CLIENT_POISON);
   client_close(c);
}

TEST(compute, each_subgroup_size_can_be_required)
{
   client *c = client_open(0);
   VkPhysicalDeviceSubgroupSizeControlProperties sizes = {
      STRUCTURE(PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES)};
   VkPhysicalDeviceSubgroupProperties usual = {STRUCTURE(PHYSICAL_DEVICE_SUBGROUP_PROPERTIES),
                                               &sizes};
   vkGetPhysicalDeviceProperties2(
      c->physical, &(VkPhysicalDeviceProperties2){STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), &usual});

   client_kernel kernel = client_kernel_create(
      c, 3,
      "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
      "layout(local_size_x = 128) in;\n"
      "void main() {\n"
      "   uint lanes = subgroupAdd(1u);\n"
      "   if (gl_LocalInvocationIndex == 127) {\n"
      "      data[0] = gl_SubgroupSize; data[1] = lanes; data[2] = gl_SubgroupID;\n"
      "   }\n"
      "}");
   client_kernel_run(c, &kernel, 1);
   EXPECT_EQ(kernel.data.words[0], usual.subgroupSize);

   for (uint32_t size = sizes.minSubgroupSize; size <= sizes.maxSubgroupSize; size *= 2) {
      kernel.info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
      kernel.info.stage.pNext = &(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo){
         STRUCTURE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), NULL, size};
      client_kernel_build(c, &kernel, VK_NULL_HANDLE);
      client_kernel_run(c, &kernel, 1);
      EXPECT_WORDS(kernel.data.words, size, size, 128 / size - 1);
   }
   client_close(c);
}

TEST(compute, denormals_are_preserved_on_request_if_that_is_offered)
{
   client *c = client_open(0);
   VkPhysicalDeviceFloatControlsProperties controls = {
      STRUCTURE(PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES)};
   vkGetPhysicalDeviceProperties2(
      c->physical,
      &(VkPhysicalDeviceProperties2){STRUCTURE(PHYSICAL_DEVICE_PROPERTIES_2), &controls});
   EXPECT_EQ(controls.shaderDenormPreserveFloat32, client_find_chip()->vendor != VENDOR_APPLE);
   if (!controls.shaderDenormPreserveFloat32) {
      client_close(c);
      return;
   }

   client_kernel kernel = client_kernel_create(
      c, 2,
      "#extension GL_EXT_spirv_intrinsics : require\n"
      "spirv_execution_mode(capabilities = [4464], 4459, 32); // DenormPreserve\n"
      "void main() {\n"
      "   data[0] = floatBitsToUint(uintBitsToFloat(data[0]) * uintBitsToFloat(data[1]));\n"
      "   data[1] = floatBitsToUint(uintBitsToFloat(data[0]) * 2.0);\n"
      "}");
   kernel.data.words[0] = 3;
   kernel.data.words[1] = util_float_bits(5);
   client_kernel_run(c, &kernel, 1);
   EXPECT_WORDS(kernel.data.words, 15, 30);
   client_close(c);
}

/* Each invocation fills a private array and reads back the element that the buffer names. */
static client_kernel
create_scratch_kernel(client *c, uint32_t length, uint32_t invocations)
{
   util_text source = util_text_create(&test_job()->arena);
   util_text_printf(&source,
                    "layout(local_size_x = 96) in;\n"
                    "void main() {\n"
                    "   uint id = gl_GlobalInvocationID.x, own[%u];\n"
                    "   for (uint i = 0; i < own.length(); i++) own[i] = id * 10000 + i;\n"
                    "   data[id] = own[data[id]];\n"
                    "}",
                    length);
   client_kernel kernel = client_kernel_create(c, invocations, util_text_string(&source));
   for (uint32_t id = 0; id < invocations; id++)
      kernel.data.words[id] = (length - 1 + id * 7) % length;
   return kernel;
}

TEST(compute, shaders_with_different_scratch_sizes_share_a_submission)
{
   enum {
      GROUPS = 5,
      INVOCATIONS = GROUPS * 96
   };
   static const uint32_t lengths[] = {300, 1500, 400};
   client *c = client_open(0);
   client_kernel kernels[ARRAY_SIZE(lengths)];
   VkCommandBuffer cmd = client_begin(c);
   for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
      kernels[i] = create_scratch_kernel(c, lengths[i], INVOCATIONS);
      client_kernel_bind(cmd, &kernels[i]);
      vkCmdDispatch(cmd, GROUPS, 1, 1);
   }
   client_run(c, cmd);
   for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
      for (uint32_t id = 0; id < INVOCATIONS; id++)
         EXPECT_EQ(kernels[i].data.words[id], id * 10000 + (lengths[i] - 1 + id * 7) % lengths[i]);
   }
   client_close(c);
}

TEST(compute, robust_access_stays_inside_the_range)
{
   client *c = client_open(CLIENT_ROBUST);
   client_kernel kernel = client_kernel_create(c, 8,
                                               "void main() {\n"
                                               "   uint near = data[0], far = data[1];\n"
                                               "   data[0] = data.length();\n"
                                               "   data[1] = data[near];\n"
                                               "   data[2] = data[far];\n"
                                               "   data[near + 1] = 1;\n"
                                               "   data[far + 1] = 1;\n"
                                               "}");
   client_write_buffers(c, kernel.set, 0, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                        &(VkDescriptorBufferInfo){kernel.data.buffer, 0, 16}, 1);
   kernel.data.words[0] = 4;
   kernel.data.words[1] = 0x10000000;
   client_kernel_run(c, &kernel, 1);
   EXPECT_WORDS(kernel.data.words, 4, 0, 0, CLIENT_POISON, CLIENT_POISON, CLIENT_POISON);
   client_close(c);
}

TEST(compute, a_new_pipeline_in_a_destroyed_ones_memory_runs_its_own_code)
{
   client *c = client_open(0);
   for (uint32_t i = 1; i <= 3; i++) {
      client_kernel kernel = client_kernel_describe(
         c, 1, "layout(constant_id = 0) const uint value = 0; void main() { data[0] = value; }");
      kernel.info.stage.pSpecializationInfo =
         &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &i};
      EXPECT_OK(vkCreateComputePipelines(c->device, NULL, 1, &kernel.info, NULL, &kernel.pipeline));
      client_kernel_run(c, &kernel, 1);
      vkDestroyPipeline(c->device, kernel.pipeline, NULL);
      EXPECT_EQ(kernel.data.words[0], i);
   }
   client_close(c);
}
