deps_gles_client = [idep_test, dependency('egl'), dependency('glesv2')]

test_gles = executable(
  'test_gles',
  files('gl_client.c', 'test_api.c', 'test_draw.c', 'test_texture.c'),
  dependencies : deps_gles_client,
)

executable(
  'test_egl',
  files('gl_client.c', 'test_egl.c'),
  dependencies : [deps_gles_client, deps_wsi, dependency('wayland-egl')],
)

foreach target : vulkan_targets
  test(
    'gles-' + target,
    test_gles,
    depends : libegl_tepui,
    env : {
      '__EGL_VENDOR_LIBRARY_FILENAMES' :
        meson.project_build_root() / 'src/gallium/frontends/egl/tepui_egl.json',
      'TEPUI_SIM' : target,
      'TEPUI_CACHE' : '0',
      'TEPUI_DEBUG' : 'validate',
    },
    timeout : 120,
  )
endforeach
