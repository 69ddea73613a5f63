sim_kernel = [idep_sim, dep_libdrm.partial_dependency(compile_args : true)]

if with_amd
  sim_client = declare_dependency(sources : files('client.c'), dependencies : sim_kernel)
  test('sim_kernel', executable('test_kernel', 'test_kernel.c', dependencies : [idep_test, sim_client]))
  test('sim_tiling',
       executable('test_tiling', 'test_tiling.c', dependencies : [idep_test, idep_amd_hal, idep_amd_sim]))
  executable('submit', 'submit.c', dependencies : sim_client)
endif

if with_asahi
  test('sim_g13_kernel',
       executable('test_g13_kernel', 'test_g13_kernel.c', dependencies : [idep_test, sim_kernel]))
  test('sim_g13_layout',
       executable('test_g13_layout', 'test_g13_layout.c',
                  dependencies : [idep_test, idep_agx_hal, idep_asahi_sim, idep_sim]))
  executable('g13_submit', 'g13_submit.c', dependencies : sim_kernel)
endif

executable('vulkan_client', 'vulkan_client.c', dependencies : [idep_test, idep_glsl, dep_vulkan_loader])
if with_intel
  subdir('intel')
endif
subdir('gfx')
