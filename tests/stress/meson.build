wrapped = [
  'calloc', 'free', 'malloc', 'memfd_create', 'mmap64', 'munmap', 'pthread_create', 'realloc',
  'reallocarray', 'strdup',
  'sim_device_ioctl', 'sim_device_open', 'sim_report',
  'util_arena_add_chunk', 'util_arena_restore', 'util_memdup', 'util_vec_grow',
]

# It holds the library and both drivers, so that the linker can wrap their calls.
test_stress = executable(
  'test_stress',
  files(
    'inject.c',
    'test_faults.c',
    'test_threads.c',
    'workload.c',
    'workload_api.c',
    'workload_gles.c',
    'workload_vulkan.c',
  ),
  objects : [
    libtepui.extract_all_objects(recursive : false),
    libegl_tepui.extract_all_objects(recursive : false),
  ],
  link_args : '-Wl,--wrap=' + ',--wrap='.join(wrapped),
  dependencies : [idep_test, idep_vulkan_inside, idep_gles, idep_tgal, idep_glsl, api_back_ends],
)

# A sample; bin/stress runs them all.
foreach target : vulkan_targets
  test(
    'stress-' + target,
    test_stress,
    env : {'TEPUI_SIM' : target, 'FAULT_STRIDE' : '61'},
    timeout : 300,
  )
endforeach
