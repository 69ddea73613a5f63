nir_test_files = files(
  'test_eval.c',
)

test('nir', executable('test_nir', nir_test_files, dependencies : [idep_test, idep_nir]))
