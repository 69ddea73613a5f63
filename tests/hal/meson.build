hal_tests = files('stand_in.c', 'test_kernel_calls.c')
if with_intel
  hal_tests += files('test_intel_batches.c')
endif
test('hal', executable('test_hal', hal_tests, dependencies : [idep_test, idep_hal, hardware_layers]))
