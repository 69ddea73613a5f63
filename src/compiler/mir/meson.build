libmir = static_library(
  'tepui_mir',
  files(
    'mir.c',
    'mir_dataflow.c',
    'mir_print.c',
  ),
  dependencies : idep_util,
)
idep_mir = declare_dependency(link_with : libmir, dependencies : idep_util)
