nir_test_files = files(
  'nir_test.c',
  'test_builder.c',
  'test_eval.c',
  'test_expand.c',
  'test_interpret.c',
  'test_interpret_graphics.c',
  'test_motion.c',
  'test_passes.c',
  'test_memory.c',
  'test_preamble.c',
  'test_ssa.c',
  'test_text.c',
)

test('nir', executable('test_nir', nir_test_files, dependencies : [idep_test, idep_nir]))
