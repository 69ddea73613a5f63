libamd_compiler = static_library(
  'tepui_amd_compiler',
  files(
    'amd_emit.c',
    'amd_lower_reductions.c',
    'amd_mask_vars.c',
    'amd_optimize_masks.c',
    'amd_select.c',
    'amd_select_bool.c',
    'amd_select_float.c',
    'amd_select_flow.c',
    'amd_select_int.c',
    'amd_select_int64.c',
    'amd_select_memory.c',
    'amd_select_subgroup.c',
    'amd_values.c',
  ),
  dependencies : [idep_amd_isa, idep_compiler, idep_mir, idep_nir],
)
idep_amd_compiler = declare_dependency(
  link_with : libamd_compiler,
  dependencies : [idep_amd_isa, idep_compiler, idep_mir, idep_nir],
)
