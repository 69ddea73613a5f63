#include "spirv/spirv_test.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>

#include "compiler/glsl/glsl.h"
#include "compiler/nir/nir_interpret.h"
#include "compiler/nir/nir_passes.h"
#include "compiler/nir/nir_text.h"
#include "compiler/nir/nir_validate.h"
#include "spirv/spirv_optimize.h"
#include "util/file.h"

compiler_stage
spirv_test_glsl(shader_stage stage, const char *source)
{
   static const char *const extensions[] = {
      "EXT_shader_explicit_arithmetic_types",
      "EXT_scalar_block_layout",
      "EXT_buffer_reference2",
      "EXT_nonuniform_qualifier",
      "EXT_null_initializer",
      "EXT_shared_memory_block",
      "EXT_demote_to_helper_invocation",
      "KHR_memory_scope_semantics",
      "KHR_shader_subgroup_arithmetic",
      "KHR_shader_subgroup_ballot",
      "KHR_shader_subgroup_quad",
      "KHR_shader_subgroup_shuffle",
      "KHR_shader_subgroup_shuffle_relative",
      "KHR_shader_subgroup_clustered",
      "KHR_shader_subgroup_vote",
      "ARB_sparse_texture2",
   };
   util_text text = util_text_create(&test_job()->arena);
   util_text_append(&text, "#version 460\n");
   for (size_t i = 0; i < ARRAY_SIZE(extensions); i++)
      util_text_printf(&text, "#extension GL_%s : require\n", extensions[i]);
   util_text_append(&text, source);

   glsl_source file = {"test", util_text_string(&text), text.chars.count};
   glsl_request request = {.stage = stage, .sources = &file, .num_sources = 1, .vulkan_minor = 2};
   size_t num_words;
   const uint32_t *words = glsl_compile(test_job(), &request, &num_words);
   return (compiler_stage){stage, words, num_words * 4, "main"};
}

static compiler_stage
keep_module(shader_stage stage, const uint32_t *words, size_t num_words)
{
   size_t size = num_words * 4;
   return (compiler_stage){stage, util_memdup(&test_job()->arena, words, size), size, "main"};
}

compiler_stage
spirv_test_assemble(const char *text)
{
   spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_5);
   spv_binary binary = NULL;
   spv_diagnostic diagnostic = NULL;
   spv_result_t result = spvTextToBinary(context, text, strlen(text), &binary, &diagnostic);
   spvContextDestroy(context);
   if (result != SPV_SUCCESS)
      FAIL("the test's assembly is wrong: %s", diagnostic->error);
   spvDiagnosticDestroy(diagnostic);
   compiler_stage module = keep_module(SHADER_STAGE_COMPUTE, binary->code, binary->wordCount);
   spvBinaryDestroy(binary);
   return module;
}

compiler_stage
spirv_test_optimize(compiler_stage module)
{
   size_t num_words = module.spirv_size / 4;
   uint32_t *words = spirv_optimize(module.spirv, &num_words);
   EXPECT(words);
   module = keep_module(module.stage, words, num_words);
   free(words);
   return module;
}

compiler_stage
spirv_test_kernel(const char *declarations, const char *code)
{
   util_text text = util_text_create(&test_job()->arena);
   util_text_append(&text, "OpCapability Shader OpMemoryModel Logical GLSL450 "
                           "OpEntryPoint GLCompute %main \"main\" %index %buffer "
                           "OpExecutionMode %main LocalSize 64 1 1 "
                           "OpDecorate %index BuiltIn LocalInvocationIndex "
                           "OpDecorate %words ArrayStride 4 OpDecorate %uint_ptr ArrayStride 4 "
                           "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 "
                           "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0 "
                           "%void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool "
                           "%uint = OpTypeInt 32 0 %float = OpTypeFloat 32 "
                           "%words = OpTypeRuntimeArray %uint %block = OpTypeStruct %words "
                           "%block_ptr = OpTypePointer StorageBuffer %block "
                           "%uint_ptr = OpTypePointer StorageBuffer %uint "
                           "%input_ptr = OpTypePointer Input %uint "
                           "%buffer = OpVariable %block_ptr StorageBuffer "
                           "%index = OpVariable %input_ptr Input %true = OpConstantTrue %bool ");
   for (unsigned i = 0; i <= 4; i++)
      util_text_printf(&text, "%%%uu = OpConstant %%uint %u ", i, i);
   util_text_printf(&text,
                    "%s %%main = OpFunction %%void None %%action %%entry = OpLabel "
                    "%%lane = OpLoad %%uint %%index "
                    "%%cell = OpAccessChain %%uint_ptr %%buffer %%0u %%lane %s OpFunctionEnd",
                    declarations, code);
   return spirv_test_assemble(util_text_string(&text));
}

/* bin/fuzz starts from these modules. */
static void
keep_as_seed(const compiler_stage *module)
{
   static unsigned count;
   const char *folder = getenv("SPIRV_SEED_FOLDER");
   if (!folder)
      return;
   util_text path = util_text_create(&test_job()->arena);
   util_text_printf(&path, "%s/tested-%u", folder, count++);
   util_error error;
   EXPECT(util_file_write(util_text_string(&path), module->spirv, module->spirv_size, &error));
}

nir_shader *
spirv_test_translate(compiler_stage module)
{
   keep_as_seed(&module);
   nir_shader *shader = spirv_to_nir(test_job(), &module, NULL, false);
   nir_validate(shader, "the front end");
   nir_lower_regs_to_ssa(shader);
   nir_validate(shader, "the way into SSA");
   return shader;
}

const char *
spirv_test_print(compiler_stage module)
{
   nir_shader *shader = spirv_test_translate(module);
   util_text text = util_text_create(&test_job()->arena);
   nir_print_live(shader, nir_count_uses(shader), &text);
   return util_text_string(&text);
}

static void
translate_only(util_job *job, void *module)
{
   spirv_to_nir(job, module, NULL, false);
}

const char *
spirv_test_refusal(compiler_stage module)
{
   if (util_job_run(test_job(), translate_only, &module))
      FAIL("the module was accepted");
   const util_error *error = &test_job()->error;
   EXPECT(error->kind == UTIL_ERROR_INVALID || error->kind == UTIL_ERROR_UNSUPPORTED);
   return error->message;
}

void
spirv_test_run(compiler_stage module, void *data, size_t size)
{
   nir_dispatch_buffer buffer = {.address = TEST_ADDRESS, .data = data, .size = (uint32_t)size};
   uint32_t push_size = (uint32_t)MIN2(size, SHADER_MAX_PUSH_CONSTANT_BYTES);
   nir_dispatch dispatch = {.num_workgroups = {1, 1, 1},
                            .subgroup_size = 32,
                            .buffers = &buffer,
                            .num_buffers = 1,
                            .push_constants = util_memdup(&test_job()->arena, data, push_size),
                            .push_constant_size = push_size,
                            .budget = 10000000};
   nir_interpret(spirv_test_translate(module), &dispatch);
}

void
spirv_test_expect_lanes(compiler_stage module, uint32_t (*expected)(uint32_t lane))
{
   uint32_t words[TEST_LANES];
   for (uint32_t lane = 0; lane < TEST_LANES; lane++)
      words[lane] = lane;
   spirv_test_run(module, words, sizeof(words));
   for (uint32_t lane = 0; lane < TEST_LANES; lane++) {
      if (words[lane] != expected(lane))
         FAIL("lane %u has %u, not %u", lane, words[lane], expected(lane));
   }
}

/* clang-format off */
static const char *const samples[] = {
   [SHADER_STAGE_VERTEX] = TEXT(
      layout(location = 0) in vec3 position;
      layout(location = 1) in mat3x2 weights;
      layout(location = 4) in i64vec3 wide;
      layout(location = 0) out Varyings { vec2 uv[3]; flat int64_t id; } varyings;
      layout(binding = 0, row_major) uniform Scene { mat4 views[2]; mat3 normals; } scene;
      layout(push_constant) uniform Push { int choice; f16vec2 scale; } push;
      layout(binding = 1) uniform samplerBuffer heights;
      void main() {
         gl_Position = inverse(scene.views[gl_InstanceIndex]) * vec4(position * scene.normals, 1);
         gl_ClipDistance[1] = determinant(scene.normals) + texelFetch(heights, gl_VertexIndex).x;
         gl_CullDistance[0] = length(outerProduct(position, position)[push.choice]);
         varyings.uv[push.choice][gl_DrawID] = weights[push.choice].y * push.scale.x;
         varyings.id = wide.z + packHalf2x16(unpackSnorm2x16(gl_BaseVertex));
      }),
   [SHADER_STAGE_FRAGMENT] = TEXT(
      layout(location = 0) centroid in vec4 uv;
      layout(location = 1) flat in int which;
      layout(location = 0) out vec4 color;
      layout(binding = 0) uniform texture2D textures[];
      layout(binding = 1) uniform sampler filtering;
      layout(binding = 2) uniform sampler2DShadow shadow;
      layout(binding = 3) uniform samplerCubeArray sky;
      layout(binding = 4, r32ui) uniform uimage2DArray counts;
      layout(binding = 5, input_attachment_index = 0) uniform subpassInputMS before;
      const ivec2 corners[4] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}};
      vec4 lit(sampler2DShadow map) {
         if (uv.w < 0) { color.x = 1; discard; } else if (uv.z < 0) demote;
         return textureGatherOffsets(map, uv.xy, uv.z, corners) * textureProj(map, uv);
      }
      void main() {
         color = texture(nonuniformEXT(sampler2D(textures[which], filtering)), uv.xy, 1);
         color += lit(shadow) + textureGrad(sky, uv, dFdx(uv.xyz), fwidthFine(uv.xyz));
         color += subpassLoad(before, gl_SampleID) * interpolateAtOffset(uv, vec2(0.25));
         color.xy += textureQueryLod(sky, uv.xyz) * textureSize(sky, 1).z;
         imageStore(counts, ivec3(uv), imageLoad(counts, imageSize(counts)));
         gl_FragDepth = imageAtomicCompSwap(counts, ivec3(gl_FragCoord), 1, 2);
      }),
   [SHADER_STAGE_COMPUTE] = TEXT(
      layout(local_size_x_id = 0, local_size_y = 2) in;
      layout(constant_id = 1) const uint count = 3;
      struct Item { u8vec4 tag; bool valid; mat2 turn; uint16_t parts[2]; };
      layout(buffer_reference) buffer Node;
      layout(buffer_reference) buffer Node { Node next; uint value; };
      layout(binding = 0, scalar) buffer Data { Node head; uint total; Item items[]; };
      shared Item staged[count * 2];
      const uvec2 table[3] = {{1, 2}, {3, 4}, {5, 6}};
      uint pick(uint x, out float rest) {
         switch (x) {
         case 0: x = table[total].y;
         default: if (x > 9) return bitfieldExtract(x, 1, 3); break;
         case 2: return uint(modf(refract(vec2(x), vec2(1), 0.5).x, rest));
         }
         return subgroupBallotBitCount(subgroupBallot(x > 4)) + subgroupShuffleXor(x, 1);
      }
      void main() {
         uint id = gl_GlobalInvocationID.x, carry;
         Item item = items[id % items.length()];
         for (Node node = head; node.value != 0; node = node.next) {
            if (node.value == id) continue;
            item.parts[id] = uint16_t(pick(uaddCarry(node.value, id, carry), item.turn[id][carry]));
            if (item.valid && atomicAdd(total, subgroupAdd(id)) > 7) break;
         }
         staged[id] = item;
         barrier();
         items[id] = staged[findMSB(id)];
      }),
};
/* clang-format on */

const char *
spirv_test_sample(shader_stage stage)
{
   return samples[stage];
}
