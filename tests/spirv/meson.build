spirv_test_files = files(
  'spirv_optimize.cpp',
  'spirv_test.c',
  'test_arithmetic.c',
  'test_control_flow.c',
  'test_fuzz.c',
  'test_graphics.c',
  'test_memory.c',
  'test_refusals.c',
)

test(
  'spirv',
  executable(
    'test_spirv',
    spirv_test_files,
    dependencies : [idep_test, idep_spirv, idep_glsl, dep_spirv_tools],
    override_options : ['cpp_rtti=false'],
  ),
  timeout : 120,
)
