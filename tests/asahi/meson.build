test(
  'asahi',
  executable(
    'test_asahi',
    files(
      'test_allocate.c',
      'test_select.c',
    ),
    dependencies : [idep_test, idep_agx_compiler],
  ),
)
