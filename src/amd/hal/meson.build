libamd_hal = static_library(
  'tepui_amd_hal',
  files(
    'amd_cmd.c', 'amd_compute.c', 'amd_descriptor.c', 'amd_device.c', 'amd_draw.c', 'amd_layout.c',
    'amd_pass.c', 'amd_state.c', 'amd_submit.c',
  ),
  dependencies : [idep_util, dep_libdrm],
)
idep_amd_hal = declare_dependency(
  link_with : libamd_hal,
  dependencies : [idep_hal, idep_amd_compiler],
)
