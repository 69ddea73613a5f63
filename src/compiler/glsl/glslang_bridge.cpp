#include "compiler/glsl/glslang_bridge.h"

#include <cstring>
#include <list>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include "compiler/glsl/glslang_lines.h"
#include "compiler/glsl/glslang_process.h"

namespace
{

const int default_glsl_version = 450;
const auto rules =
   EShMessages(EShMsgSpvRules | EShMsgVulkanRules | EShMsgSuppressWarnings | EShMsgEnhanced);

struct callback_includer : glslang::TShader::Includer {
   const glslang_bridge_input *input = nullptr;

   IncludeResult *includeLocal(const char *name, const char *includer, size_t depth) override
   {
      glslang_bridge_file file = {};
      if (input->include(input->data, name, includer, depth, &file))
         return new IncludeResult(file.name, file.text, file.size, nullptr);
      failure = file.text;
      return nullptr;
   }

   /* glslang also comes here after includeLocal fails, and shows only this result's message. */
   IncludeResult *includeSystem(const char *name, const char *, size_t depth) override
   {
      IncludeResult *found = failure ? nullptr : includeLocal(name, nullptr, depth);
      if (!found)
         found = new IncludeResult("", failure, strlen(failure), nullptr);
      failure = nullptr;
      return found;
   }

   void releaseInclude(IncludeResult *result) override
   {
      delete result;
   }

   const char *failure = nullptr;
};

void
set_environment(glslang::TShader &shader, uint32_t vulkan_minor)
{
   static const struct {
      glslang::EShTargetClientVersion vulkan;
      glslang::EShTargetLanguageVersion spirv;
   } versions[] = {
      {glslang::EShTargetVulkan_1_0, glslang::EShTargetSpv_1_0},
      {glslang::EShTargetVulkan_1_1, glslang::EShTargetSpv_1_3},
      {glslang::EShTargetVulkan_1_2, glslang::EShTargetSpv_1_5},
      {glslang::EShTargetVulkan_1_3, glslang::EShTargetSpv_1_6},
   };
   shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
   shader.setEnvClient(glslang::EShClientVulkan, versions[vulkan_minor].vulkan);
   shader.setEnvTarget(glslang::EShTargetSpv, versions[vulkan_minor].spirv);
}

void
compile(const void *argument)
{
   const auto *input = static_cast<const glslang_bridge_input *>(argument);
   EShLanguage stage = input->stage == SHADER_STAGE_VERTEX     ? EShLangVertex
                       : input->stage == SHADER_STAGE_FRAGMENT ? EShLangFragment
                                                               : EShLangCompute;
   callback_includer includer;
   includer.input = input;
   std::list<glslang::TShader> shaders;
   glslang::TProgram program;
   auto messages = input->keeps_positions ? EShMessages(rules | EShMsgDebugInfo) : rules;

   for (uint32_t i = 0; i < input->num_files; i++) {
      const glslang_bridge_file &file = input->files[i];
      int length = int(file.size);
      glslang::TShader &shader = shaders.emplace_back(stage);
      shader.setStringsWithLengthsAndNames(&file.text, &length, &file.name, 1);
      shader.setPreamble(input->preamble);
      set_environment(shader, input->vulkan_minor);
      if (!shader.parse(GetDefaultResources(), default_glsl_version, false, messages, includer))
         return input->fail(input->data, shader.getInfoLog());
      program.addShader(&shader);
   }
   if (!program.link(messages) || !program.mapIO())
      return input->fail(input->data, program.getInfoLog());

   std::vector<uint32_t> words;
   spv::SpvBuildLogger logger;
   glslang::SpvOptions options;
   options.generateDebugInfo = input->keeps_positions;
   if (input->keeps_positions)
      glslang_complete_lines(*program.getIntermediate(stage));
   glslang::GlslangToSpv(*program.getIntermediate(stage), words, &logger, &options);
   std::string log = logger.getAllMessages();
   if (log.find("error: ") != log.npos || log.find("Missing functionality") != log.npos)
      return input->fail(input->data, log.c_str());
   input->succeed(input->data, words.data(), words.size());
}

} // namespace

void
glslang_bridge_compile(const glslang_bridge_input *input)
{
   glslang_process_run(compile, input);
}
