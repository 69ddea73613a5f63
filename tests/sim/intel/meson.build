i915_client = declare_dependency(
  sources : files('client.c'),
  dependencies : [idep_sim, dep_libdrm.partial_dependency(compile_args : true)],
)
test('sim_i915', executable('test_i915', 'test_i915.c', dependencies : [idep_test, i915_client]))
executable('submit', 'submit.c', dependencies : i915_client)
test(
  'sim_intel_packed',
  executable(
    'test_packed', 'test_packed.c',
    dependencies : [idep_test, idep_sim, dep_libdrm.partial_dependency(compile_args : true)],
  ),
)
