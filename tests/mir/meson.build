test(
  'mir',
  executable(
    'test_mir',
    files(
      'test_dataflow.c',
    ),
    dependencies : [idep_test, idep_mir],
  ),
)
