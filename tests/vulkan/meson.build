test_vulkan = executable(
  'test_vulkan',
  files(
    'client.c',
    'test_barrier.c',
    'test_cache.c',
    'test_compute.c',
    'test_descriptor.c',
    'test_device.c',
    'test_pipeline.c',
    'test_sync.c',
    'test_transfer.c',
  ),
  tvk_api[0],
  dependencies : [
    idep_test, idep_glsl, dep_vulkan, dep_dl, dep_libdrm.partial_dependency(compile_args : true),
  ],
  export_dynamic : true, # it counts the driver's calls to libdrm
)

test_drawing = executable(
  'test_drawing',
  files(
    'client.c',
    'scene.c',
    'test_draw.c',
    'test_image.c',
    'test_output.c',
    'test_pass.c',
    'test_sampling.c',
  ),
  dependencies : [idep_test, idep_glsl, dep_vulkan],
)

foreach target : vulkan_targets
  test(
    'vulkan-' + target,
    test_vulkan,
    depends : libvulkan_tepui,
    env : {
      'VK_ICD_FILENAMES' : meson.project_build_root() / 'src/vulkan/tepui_icd.json',
      'NODEVICE_SELECT' : '1',
      'TEPUI_SIM' : target,
      'TEPUI_CACHE' : '0',
      'TEPUI_DEBUG' : 'validate',
    },
    timeout : 300,
  )
endforeach
