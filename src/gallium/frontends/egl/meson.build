egl_map = files('libEGL_tepui.map')
libegl_tepui = shared_library(
  'EGL_tepui',
  files(
    'egl_config.c',
    'egl_context.c',
    'egl_display.c',
    'egl_main.c',
    'egl_native.c',
    'egl_surface.c',
  ),
  link_args : [
    '-Wl,--build-id=sha1',
    '-Wl,--version-script=' + meson.current_source_dir() / 'libEGL_tepui.map',
    '-Wl,-z,nodelete', # displays and glslang's tables last as long as the process
  ],
  link_depends : egl_map,
  dependencies : [
    idep_gles,
    idep_tgal,
    idep_wsi,
    dependency('egl').partial_dependency(compile_args : true, includes : true),
    dependency('libglvnd'),
    dependency('wayland-egl-backend'),
  ],
  soversion : 0,
)

tepui_egl_json = configure_file(
  input : '90_tepui.json.in',
  output : 'tepui_egl.json',
  configuration : {'library' : libegl_tepui.full_path()},
)
