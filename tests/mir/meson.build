test(
  'mir',
  executable(
    'test_mir',
    files(
      'random_shader.c',
      'shader_text.c',
      'targets.c',
      'test_assign.c',
      'test_check.c',
      'test_dataflow.c',
      'test_fuzz.c',
      'test_liveness.c',
      'test_schedule.c',
      'test_spill.c',
    ),
    dependencies : [idep_test, idep_mir],
  ),
)

if with_amd
  test(
    'mir_amd',
    executable(
      'test_mir_amd',
      files('../amd/machine_code.c', 'test_amd_copies.c'),
      dependencies : [idep_test, idep_amd_compiler],
    ),
  )
endif
