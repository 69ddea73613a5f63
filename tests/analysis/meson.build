test(
  'analysis',
  executable(
    'test_analysis',
    files('test_blocks.c', 'test_positions.c'),
    c_args : '-DCASES_FOLDER="@0@"'.format(meson.project_source_root() / 'tests/cases'),
    dependencies : [idep_test, idep_api, idep_compiler],
  ),
  timeout : 300,
)
