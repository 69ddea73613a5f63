libintel_hal = static_library(
  'tepui_intel_hal',
  files(
    'intel_cmd.c', 'intel_compute.c', 'intel_descriptor.c', 'intel_device.c', 'intel_draw.c',
    'intel_formats.c', 'intel_image.c', 'intel_pass.c', 'intel_pixel_pipes.c', 'intel_program.c',
    'intel_scratch.c', 'intel_state.c', 'intel_submit.c',
  ),
  dependencies : [idep_util, dep_libdrm],
)
idep_intel_hal = declare_dependency(
  link_with : libintel_hal,
  dependencies : [idep_hal, idep_intel_compiler],
)
