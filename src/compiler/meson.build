libcompiler = static_library(
  'tepui_compiler',
  files('analysis/cost.c', 'analysis/cost_blocks.c', 'compiler.c', 'compiler_defaults.c'),
  dependencies : [idep_nir, idep_spirv],
)
idep_compiler = declare_dependency(link_with : libcompiler, dependencies : [idep_nir, idep_spirv])
