test(
  'intel_machine_code',
  executable(
    'test_intel_machine_code',
    files('test_assemble.c', 'test_check.c', 'test_sends.c', 'test_targets.c'),
    dependencies : [idep_test, idep_intel_compiler],
  ),
)

# For test_isa.py.
executable('intel_codec', 'intel_codec.c', dependencies : idep_intel_isa)
