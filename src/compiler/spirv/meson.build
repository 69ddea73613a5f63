dep_spirv_headers = dependency('SPIRV-Headers')
spirv_include = dep_spirv_headers.get_variable(pkgconfig : 'includedir')

spirv_info = custom_target(
  'spirv_info',
  input : ['spirv_info_gen.py', spirv_include / 'spirv/unified1/spirv.core.grammar.json'],
  output : 'spirv_info.c',
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
)

libspirv = static_library(
  'tepui_spirv',
  files(
    'spirv_alu.c',
    'spirv_atomics.c',
    'spirv_cases.c',
    'spirv_cfg.c',
    'spirv_check_bounds.c',
    'spirv_check_values.c',
    'spirv_checks.c',
    'spirv_composites.c',
    'spirv_debug.c',
    'spirv_glsl450.c',
    'spirv_image.c',
    'spirv_io.c',
    'spirv_memory.c',
    'spirv_module.c',
    'spirv_opengl.c',
    'spirv_pointers.c',
    'spirv_subgroup.c',
    'spirv_to_nir.c',
    'spirv_types.c',
    'spirv_values.c',
    'spirv_variables.c',
  ),
  spirv_info,
  dependencies : [idep_nir, dep_spirv_headers],
)
idep_spirv = declare_dependency(link_with : libspirv, dependencies : idep_nir)
