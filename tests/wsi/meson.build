test_swapchain = executable(
  'test_swapchain',
  'test_swapchain.c',
  dependencies : [idep_test, dep_vulkan],
)

foreach target : vulkan_targets
  test(
    'swapchain-' + target,
    test_swapchain,
    depends : libvulkan_tepui,
    env : {
      'VK_ICD_FILENAMES' : meson.project_build_root() / 'src/vulkan/tepui_icd.json',
      'NODEVICE_SELECT' : '1',
      'TEPUI_SIM' : target,
      'TEPUI_CACHE' : '0',
    },
  )
endforeach
