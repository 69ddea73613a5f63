if with_gallium
  executable(
    'gles_faults',
    files('../gallium/gl_client.c', 'gles_faults.c'),
    dependencies : deps_gles_client,
  )
endif
if with_vulkan
  executable('vulkan_faults', 'vulkan_faults.c', dependencies : idep_client)
endif
