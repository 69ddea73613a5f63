libagx_hal = static_library(
  'tepui_agx_hal',
  files('agx_cmd.c', 'agx_descriptor.c', 'agx_device.c', 'agx_draw.c', 'agx_layout.c',
        'agx_pass.c', 'agx_ppp.c', 'agx_stack.c', 'agx_stack_helper.c', 'agx_submit.c',
        'agx_tile_programs.c', 'agx_usc.c'),
  dependencies : [idep_util, idep_agx_isa, idep_nir, dep_libdrm],
)
idep_agx_hal = declare_dependency(
  link_with : libagx_hal,
  dependencies : [idep_hal, idep_agx_compiler],
)
