libtgal = static_library(
  'tepui_gallium',
  files(
    'tgal_batch.c',
    'tgal_context.c',
    'tgal_draw.c',
    'tgal_pass.c',
    'tgal_program.c',
    'tgal_resource.c',
    'tgal_screen.c',
    'tgal_transfer.c',
  ),
  dependencies : [idep_hal, idep_util_driver],
)
idep_tgal = declare_dependency(
  link_with : libtgal,
  dependencies : [idep_compiler, idep_hal, hardware_layers, idep_util_driver],
)
