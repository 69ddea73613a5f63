libintel_compiler = static_library(
  'tepui_intel_compiler',
  files(
    'intel_allocate.c',
    'intel_assemble.c',
    'intel_emit.c',
    'intel_generate.c',
    'intel_scoreboard.c',
    'intel_select.c',
    'intel_select_bool.c',
    'intel_select_float.c',
    'intel_select_flow.c',
    'intel_select_int.c',
    'intel_select_reduction.c',
    'intel_select_subgroup.c',
    'intel_values.c',
  ),
  dependencies : [idep_intel_isa, idep_compiler, idep_mir, idep_nir],
)
idep_intel_compiler = declare_dependency(
  link_with : libintel_compiler,
  dependencies : [idep_intel_isa, idep_compiler, idep_mir, idep_nir],
)
