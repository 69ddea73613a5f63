libcompiler = static_library(
  'tepui_compiler',
  files(
    'analysis/analysis.c',
    'analysis/cost.c',
    'analysis/cost_blocks.c',
    'analysis/pressure.c',
    'compiler.c',
    'compiler_checks.c',
    'compiler_defaults.c',
    'compiler_pack.c',
  ),
  dependencies : [idep_nir, idep_spirv],
)
idep_compiler = declare_dependency(link_with : libcompiler, dependencies : [idep_nir, idep_spirv])
