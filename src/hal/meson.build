libhal = static_library(
  'tepui_hal',
  files(
    'hal_cmd.c',
    'hal_device.c',
    'hal_discover.c',
    'hal_draw.c',
    'hal_image.c',
    'hal_memory.c',
    'hal_meta_blit.c',
    'hal_meta_clear.c',
    'hal_meta_copy.c',
    'hal_meta_program.c',
    'hal_pack.c',
    'hal_pass.c',
    'hal_request.c',
    'hal_timeline.c',
    'hal_transfer.c',
  ),
  dependencies : [idep_compiler, idep_util_driver, dep_libdrm],
)
idep_hal = declare_dependency(
  link_with : libhal,
  dependencies : [idep_compiler, idep_util_driver, idep_sim, dep_libdrm, dep_dl],
)
