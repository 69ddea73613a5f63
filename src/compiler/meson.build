libcompiler = static_library(
  'tepui_compiler',
  files('compiler.c', 'compiler_defaults.c'),
  dependencies : [idep_nir, idep_spirv],
)
idep_compiler = declare_dependency(link_with : libcompiler, dependencies : [idep_nir, idep_spirv])
