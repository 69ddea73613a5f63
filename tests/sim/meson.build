sim_client = declare_dependency(
  sources : files('client.c'),
  dependencies : [idep_sim, dep_libdrm.partial_dependency(compile_args : true)],
)
test('sim_kernel', executable('test_kernel', 'test_kernel.c', dependencies : [idep_test, sim_client]))
executable('submit', 'submit.c', dependencies : sim_client)
executable('vulkan_client', 'vulkan_client.c', dependencies : [idep_test, idep_glsl, dep_vulkan_loader])
