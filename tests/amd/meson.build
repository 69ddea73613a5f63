test(
  'amd_machine_code',
  executable(
    'test_amd_machine_code',
    files('machine_code.c', 'test_assemble.c', 'test_encode.c', 'test_waits.c'),
    dependencies : [idep_test, idep_amd_compiler],
  ),
)

# For test_isa.py.
executable('random_instructions', 'random_instructions.c', dependencies : idep_amd_isa)

test(
  'amd_select',
  executable(
    'test_amd_select',
    files('machine_code.c', 'test_select.c'),
    dependencies : [idep_test, idep_amd_compiler],
  ),
)

test(
  'amd_stages',
  executable(
    'test_amd_stages',
    files(
      'machine_code.c',
      'pipeline.c',
      'test_abi.c',
      'test_fragment.c',
      'test_images.c',
      'test_vertex.c',
    ),
    dependencies : [idep_test_pipeline, idep_amd_compiler],
  ),
)
