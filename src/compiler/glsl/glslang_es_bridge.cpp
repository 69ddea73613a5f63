/* glslang refuses to make SPIR-V from GLSL ES 1.00, so it is not told: the shader is parsed and
 * checked as plain GLSL, and only the finished tree is given a SPIR-V version. Variables then come
 * out with names and without locations, which our linker supplies.
 */
#include "compiler/glsl/glslang_es_bridge.h"

#include <unordered_map>

#include <glslang/MachineIndependent/localintermediate.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/SPIRV/spirv.hpp>

#include "compiler/glsl/glslang_lines.h"
#include "compiler/glsl/glslang_process.h"

namespace
{

const int es_version = 100;
const size_t max_nodes = 1 << 16;
const size_t spirv_header_words = 5;

/* glslang expands these three itself, but would not call them defined. Only that extension lets a
 * reserved name be defined.
 */
const char preamble[] = "#extension GL_EXT_spirv_intrinsics : enable\n"
                        "#define __FILE__\n#define __LINE__\n#define __VERSION__\n"
                        "#extension GL_EXT_spirv_intrinsics : disable\n";

TBuiltInResource
describe_limits()
{
   TBuiltInResource limits = *GetDefaultResources();
   limits.maxVertexAttribs = GLSL_ES_MAX_ATTRIBUTES;
   limits.maxVaryingVectors = GLSL_ES_MAX_VARYING_VECTORS;
   limits.maxVertexUniformVectors = limits.maxFragmentUniformVectors = GLSL_ES_MAX_UNIFORM_VECTORS;
   limits.maxVertexTextureImageUnits = limits.maxTextureImageUnits = GLSL_ES_MAX_TEXTURES;
   limits.maxCombinedTextureImageUnits = 2 * GLSL_ES_MAX_TEXTURES;
   limits.maxDrawBuffers = GLSL_ES_MAX_DRAW_BUFFERS;
   return limits;
}

glsl_es_type
describe_type(const glslang::TType &type)
{
   glsl_es_base base = GLSL_ES_STRUCT;
   switch (type.getBasicType()) {
   case glslang::EbtFloat: base = GLSL_ES_FLOAT; break;
   case glslang::EbtInt: base = GLSL_ES_INT; break;
   case glslang::EbtBool: base = GLSL_ES_BOOL; break;
   case glslang::EbtSampler:
      base = type.getSampler().dim == glslang::EsdCube ? GLSL_ES_SAMPLER_CUBE : GLSL_ES_SAMPLER_2D;
      break;
   default: break;
   }
   bool is_matrix = type.isMatrix();
   return {uint8_t(base), uint8_t(is_matrix ? type.getMatrixRows() : type.getVectorSize()),
           uint8_t(is_matrix ? type.getMatrixCols() : 1), uint8_t(type.getQualifier().precision)};
}

glsl_es_storage
describe_storage(const glslang::TQualifier &qualifier)
{
   if (qualifier.storage == glslang::EvqUniform)
      return GLSL_ES_UNIFORM;
   if (qualifier.storage == glslang::EvqFragColor)
      return GLSL_ES_OUTPUT;
   if (qualifier.builtIn != glslang::EbvNone)
      return GLSL_ES_BUILT_IN;
   if (qualifier.isPipeInput())
      return GLSL_ES_INPUT;
   return qualifier.isPipeOutput() ? GLSL_ES_OUTPUT : GLSL_ES_MEMBER;
}

struct interface_lister : glslang::TIntermTraverser {
   std::vector<glsl_es_node> nodes;
   std::string strings = std::string(1, '\0');
   std::unordered_map<std::string, size_t> variables;
   bool in_declarations = false;
   bool too_complex = false;

   uint32_t add_string(const char *string)
   {
      size_t offset = strings.size();
      strings.append(string).push_back('\0');
      return uint32_t(offset);
   }

   void add_node(const char *name, const glslang::TType &type, unsigned nesting)
   {
      size_t first = nodes.size();
      glsl_es_node node = {};
      node.name = add_string(name);
      node.struct_name = type.isStruct() ? add_string(type.getTypeName().c_str()) : 0;
      node.type = describe_type(type);
      node.array_size = type.isArray() ? uint32_t(type.getOuterArraySize()) : 0;
      nodes.push_back(node);

      too_complex |= nesting > GLSL_ES_MAX_STRUCT_DEPTH || nodes.size() > max_nodes;
      if (type.isStruct() && !too_complex) {
         for (const glslang::TTypeLoc &member : *type.getStruct())
            add_node(member.type->getFieldName().c_str(), *member.type, nesting + 1);
      }
      nodes[first].num_nodes = uint32_t(nodes.size() - first);
   }

   bool visitAggregate(glslang::TVisit, glslang::TIntermAggregate *node) override
   {
      /* They are the last part of the tree. */
      in_declarations |= node->getOp() == glslang::EOpLinkerObjects;
      return true;
   }

   void visitSymbol(glslang::TIntermSymbol *symbol) override
   {
      glsl_es_storage storage = describe_storage(symbol->getQualifier());
      if (storage == GLSL_ES_MEMBER)
         return;
      auto [found, is_new] = variables.emplace(symbol->getName().c_str(), nodes.size());
      if (is_new)
         add_node(symbol->getName().c_str(), symbol->getType(), 0);
      glsl_es_node &node = nodes[found->second];
      node.storage = uint8_t(storage);
      node.used |= !in_declarations;
      node.invariant |= symbol->getQualifier().invariant;
   }

   /* Gives each variable its id, and returns the word at which the declarations start. */
   uint32_t match_ids(const std::vector<uint32_t> &words)
   {
      std::unordered_map<uint32_t, const char *> names;
      size_t declarations = 0;
      for (size_t i = spirv_header_words; i < words.size(); i += words[i] >> spv::WordCountShift) {
         uint32_t op = words[i] & spv::OpCodeMask;
         if (op == spv::OpName)
            names[words[i + 1]] = reinterpret_cast<const char *>(&words[i + 2]);
         if (!declarations && op >= spv::OpTypeVoid && op <= spv::OpTypeFunction)
            declarations = i;
         if (op == spv::OpFunction)
            break;
         if (op != spv::OpVariable || words[i + 3] == spv::StorageClassPrivate ||
             !names.count(words[i + 2]))
            continue;
         auto found = variables.find(names[words[i + 2]]);
         if (found != variables.end())
            nodes[found->second].id = words[i + 2];
      }
      return uint32_t(declarations);
   }
};

/* Returns why it could not, or an empty string. */
std::string
generate(glslang::TIntermediate &tree, const char *name, interface_lister &lister,
         std::vector<uint32_t> &words)
{
   tree.getTreeRoot()->traverse(&lister);
   if (lister.too_complex)
      return "ERROR: the uniforms' structures have too many members, or nest too deeply\n";

   glslang::SpvVersion version;
   version.spv = glslang::EShTargetSpv_1_0;
   tree.setSpv(version);
   spv::SpvBuildLogger logger;
   glslang::SpvOptions options;
   options.generateDebugInfo = name != nullptr;
   if (name) {
      tree.setSourceFile(name);
      glslang_complete_lines(tree);
   }
   glslang::GlslangToSpv(tree, words, &logger, &options);
   std::string log = logger.getAllMessages();
   bool failed = log.find("error: ") != log.npos || log.find("Missing functionality") != log.npos;
   return failed ? log : "";
}

void
compile(const void *argument)
{
   const auto *input = static_cast<const glslang_es_input *>(argument);
   glslang_es_result result = {};
   EShLanguage stage = input->stage == SHADER_STAGE_VERTEX ? EShLangVertex : EShLangFragment;
   TBuiltInResource limits = describe_limits();
   glslang::TShader shader(stage);
   shader.setStrings(&input->source, 1);
   shader.setPreamble(preamble);
   result.compiled = shader.parse(&limits, es_version, EEsProfile, false, false, EShMsgDefault);
   result.log = shader.getInfoLog();
   if (result.compiled && shader.getIntermediate()->getVersion() != es_version) {
      result.compiled = false;
      result.log = "ERROR: 0:1: '#version' : only version 100 is supported\n";
   }
   if (!result.compiled)
      return input->finish(input->data, &result);

   /* A missing function or a recursive one is an error only once a program is linked. */
   glslang::TProgram program;
   program.addShader(&shader);
   interface_lister lister;
   std::vector<uint32_t> words;
   std::string error = program.link(EShMsgSuppressWarnings)
                          ? generate(*program.getIntermediate(stage), input->name, lister, words)
                          : program.getInfoLog();

   result.annotations = lister.match_ids(words);
   result.link_error = lister.add_string(error.c_str());
   result.nodes = lister.nodes.data();
   result.num_nodes = uint32_t(lister.nodes.size());
   result.words = words.data();
   result.num_words = uint32_t(words.size());
   result.strings = lister.strings.data();
   result.strings_size = uint32_t(lister.strings.size());
   input->finish(input->data, &result);
}

} // namespace

void
glslang_es_compile(const glslang_es_input *input)
{
   glslang_process_run(compile, input);
}
