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
    'glslang_process.cpp',
  ),
  dependencies : [idep_util, dep_glslang],
  gnu_symbol_visibility : 'inlineshidden',
  override_options : ['cpp_std=c++17', 'cpp_rtti=false'], # glslang is built without it
)
idep_glsl = declare_dependency(link_with : libglsl, dependencies : [idep_util, dep_glslang])
