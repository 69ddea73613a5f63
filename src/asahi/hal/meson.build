libagx_hal = static_library(
  'tepui_agx_hal',
  files('agx_cmd.c', 'agx_descriptor.c', 'agx_device.c', 'agx_stack.c',
        'agx_stack_helper.c', 'agx_submit.c', 'agx_usc.c'),
  dependencies : [idep_util, idep_agx_isa, dep_libdrm],
)
idep_agx_hal = declare_dependency(
  link_with : libagx_hal,
  dependencies : [idep_hal, idep_agx_compiler],
)
