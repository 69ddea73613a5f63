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

test(
  'asahi_machine_code',
  executable(
    'test_asahi_machine_code',
    files('test_assemble.c', 'test_isa.c', 'test_stages.c'),
    c_args : '-DSAMPLES="@0@"'.format(meson.current_source_dir() / 'instructions.txt'),
    dependencies : [idep_test_pipeline, idep_agx_compiler],
  ),
)
