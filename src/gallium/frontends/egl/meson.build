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
  install : true,
)

tepui_egl_json = configure_file(
  input : '90_tepui.json.in',
  output : 'tepui_egl.json',
  configuration : {'library' : libegl_tepui.full_path()},
)

# A path from the manifest, so that an installation can be moved.
egl_vendor_dir = get_option('datadir') / 'glvnd/egl_vendor.d'
egl_vendor_to_libdir = run_command(
  prog_python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libdir'), get_option('prefix') / egl_vendor_dir,
  check : true,
).stdout().strip()
configure_file(
  input : '90_tepui.json.in',
  output : '90_tepui.json',
  configuration : {'library' : egl_vendor_to_libdir / 'libEGL_tepui.so.0'},
  install_dir : egl_vendor_dir,
)
