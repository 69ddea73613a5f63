add_languages('cpp', native : false)

dep_spirv_tools = dependency('SPIRV-Tools')
dep_glslang = [
  dependency('spirv'),
  meson.get_compiler('cpp').find_library('glslang-default-resource-limits'),
]

libglsl = static_library(
  'tepui_glsl',
  files(
    'glsl.c',
    'glsl_es.c',
    'glsl_es_link.c',
    'glsl_stack.c',
    'glslang_bridge.cpp',
    'glslang_es_bridge.cpp',
    'glslang_es_rules.cpp',
    'glslang_lines.cpp',
    'glslang_process.cpp',
  ),
  dependencies : [idep_util, dep_glslang],
  gnu_symbol_visibility : 'inlineshidden',
  override_options : ['cpp_std=c++17', 'cpp_rtti=false'], # glslang is built without it
)

# The methods that glslang_es_rules.cpp stands in front of.
glslang_wraps = []
foreach symbol : [
  '_ZN7glslang13TIntermediate8addCommaEPNS_12TIntermTypedES2_RKNS_10TSourceLocE',
  '_ZN7glslang13TIntermediate4foldEPNS_16TIntermAggregateE',
  '_ZN7glslang13TParseContext24handleFunctionDeclaratorERKNS_10TSourceLocERNS_9TFunctionEb',
  '_ZN7glslang14TParseVersions15profileRequiresERKNS_10TSourceLocEiiPKcS5_',
  '_ZN7glslang17TParseContextBase7ppErrorERKNS_10TSourceLocEPKcS5_S5_z',
]
  glslang_wraps += '-Wl,--wrap=' + symbol
endforeach

idep_glsl = declare_dependency(
  link_with : libglsl,
  link_args : glslang_wraps,
  dependencies : [idep_util, dep_glslang],
)
