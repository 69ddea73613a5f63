test(
  'mir',
  executable(
    'test_mir',
    files(
      'random_shader.c',
      'targets.c',
      'test_dataflow.c',
      'test_fuzz.c',
    ),
    dependencies : [idep_test, idep_mir],
  ),
)
