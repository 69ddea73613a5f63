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
  'amd_flow',
  executable('test_amd_flow', 'test_flow.c', dependencies : [idep_test, idep_hal, idep_amd_hal]),
)
