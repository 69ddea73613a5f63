deps_wsi = [
  dependency('xcb'),
  dependency('xcb-shm'),
  dependency('x11-xcb'),
  dependency('wayland-client'),
]

libwsi = static_library(
  'tepui_wsi',
  files('wsi.c', 'wsi_wayland.c', 'wsi_x11.c'),
  dependencies : [idep_util, deps_wsi],
)

idep_wsi = declare_dependency(link_with : libwsi, dependencies : [idep_util, deps_wsi])
