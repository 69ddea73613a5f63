dep_vulkan = dependency('vulkan')
dep_vulkan_headers = dep_vulkan.partial_dependency(compile_args : true, includes : true)
vk_xml = dep_vulkan.get_variable('prefix') / 'share/vulkan/registry/vk.xml'

tvk_api = []
foreach name : ['tvk_api.h', 'tvk_api.c']
  tvk_api += custom_target(
    name,
    input : ['tvk_api.py', vk_xml, name + '.mako'],
    output : name,
    command : [prog_python, '@INPUT@', '@OUTPUT@'],
  )
endforeach

version_parts = meson.project_version().split('.')
libvulkan_tepui = shared_library(
  'vulkan_tepui',
  files(
    'tvk_cache.c',
    'tvk_cmd.c',
    'tvk_cmd_draw.c',
    'tvk_cmd_image.c',
    'tvk_cmd_pass.c',
    'tvk_cmd_pool.c',
    'tvk_descriptor_pool.c',
    'tvk_descriptor_update.c',
    'tvk_device.c',
    'tvk_executable.c',
    'tvk_features.c',
    'tvk_format.c',
    'tvk_graphics.c',
    'tvk_image.c',
    'tvk_instance.c',
    'tvk_layout.c',
    'tvk_memory.c',
    'tvk_message.c',
    'tvk_pass.c',
    'tvk_physical_device.c',
    'tvk_pipeline.c',
    'tvk_query.c',
    'tvk_queue.c',
    'tvk_sampler.c',
    'tvk_swapchain.c',
    'tvk_sync.c',
    'tvk_wsi.c',
  ),
  tvk_api,
  c_args : [
    '-fno-strict-aliasing', # structure chains are walked through a common header type
    '-DTEPUI_VERSION_MAJOR=' + version_parts[0],
    '-DTEPUI_VERSION_MINOR=' + version_parts[1],
    '-DTEPUI_VERSION_PATCH=' + version_parts[2],
  ],
  link_args : [
    '-Wl,--build-id=sha1', # caches are keyed by it
    '-Wl,--version-script=' + meson.current_source_dir() / 'libvulkan_tepui.map',
  ],
  link_depends : 'libvulkan_tepui.map',
  dependencies : [
    idep_compiler, idep_hal, hardware_layers, idep_util_driver, idep_wsi, dep_vulkan_headers,
  ],
  install : true,
)

api_version = '1.2.' + cc.get_define(
  'VK_HEADER_VERSION', prefix : '#include <vulkan/vulkan_core.h>', dependencies : dep_vulkan_headers,
)
tepui_icd_json = configure_file(
  input : 'tepui_icd.json.in',
  output : 'tepui_icd.json',
  configuration : {'library' : './libvulkan_tepui.so', 'api_version' : api_version},
)

# A path from the manifest, so that an installation can be moved.
icd_dir = get_option('datadir') / 'vulkan/icd.d'
icd_to_libdir = run_command(
  prog_python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libdir'), get_option('prefix') / icd_dir,
  check : true,
).stdout().strip()
configure_file(
  input : 'tepui_icd.json.in',
  output : 'tepui_icd.@0@.json'.format(host_machine.cpu()),
  configuration : {
    'library' : icd_to_libdir / 'libvulkan_tepui.so',
    'api_version' : api_version,
  },
  install_dir : icd_dir,
)
