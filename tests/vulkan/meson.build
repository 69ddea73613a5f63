libclient = static_library(
  'test_client',
  files('client.c', 'scene.c'),
  dependencies : [idep_test, idep_glsl, dep_vulkan],
)
idep_client = declare_dependency(
  link_with : libclient,
  dependencies : [idep_test, idep_glsl, dep_vulkan],
)

test_vulkan = executable(
  'test_vulkan',
  files(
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
    idep_client, dep_dl, dep_libdrm.partial_dependency(compile_args : true),
  ],
  export_dynamic : true, # it counts the driver's calls to libdrm
)

test_drawing = executable(
  'test_drawing',
  files(
    'model.c',
    'sequence.c',
    'test_draw.c',
    'test_image.c',
    'test_limits.c',
    'test_lost.c',
    'test_output.c',
    'test_pass.c',
    'test_sampling.c',
    'test_sequences.c',
    'test_techniques.c',
  ),
  dependencies : [idep_client],
)

executable('barriers', 'barriers.c', dependencies : idep_client)
executable('host_copy', 'host_copy.c', dependencies : idep_client)

format_table = custom_target(
  'format_table.h',
  input : ['format_table.py', vk_xml],
  output : 'format_table.h',
  command : [prog_python, '@INPUT@', '@OUTPUT@'],
)
executable(
  'test_formats',
  files('format_use.c', 'test_formats.c'),
  format_table,
  dependencies : idep_client,
)

# One target runs all the drawing tests. The others run those that differ most between vendors.
drawing_sample = [
  'draw.gives', 'image.keeps_those', 'limits.attachments', 'lost.', 'multisample.has',
  'occlusion.', 'pass.reads_its', 'pass.runs_whole', 'sampling.reads', 'sequence.', 'stencil.has',
  'storage.', 'technique.an_input',
]

foreach target : vulkan_targets
  foreach name, program : {'vulkan-' : test_vulkan, 'drawing-' : test_drawing}
    test(
      name + target,
      program,
      args : name == 'drawing-' and target != vulkan_targets[0] ? drawing_sample : [],
      depends : libvulkan_tepui,
      env : {
        'VK_ICD_FILENAMES' : meson.project_build_root() / 'src/vulkan/tepui_icd.json',
        'NODEVICE_SELECT' : '1',
        'TEPUI_SIM' : target,
        'TEPUI_SIM_ERRATA' : '1',
        'TEPUI_SIM_PARTIAL_RENDER' : '3',
        'TEPUI_CACHE' : '0',
        'TEPUI_DEBUG' : 'validate',
      },
      timeout : 300,
    )
  endforeach
endforeach

# For a program that holds the driver, and calls it without the loader.
idep_vulkan_inside = declare_dependency(
  sources : tvk_api[0],
  link_with : static_library(
    'vulkan_inside', objects : libvulkan_tepui.extract_all_objects(recursive : false),
  ),
  link_args : '-Wl,--build-id=sha1',
  dependencies : [
    idep_compiler, idep_hal, hardware_layers, idep_util_driver, idep_wsi, dep_vulkan_headers,
  ],
)
