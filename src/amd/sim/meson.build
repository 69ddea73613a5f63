libamd_sim = static_library(
  'tepui_amd_sim',
  files('cp.c', 'dispatch.c', 'info.c', 'kernel.c', 'registers.c', 'submit.c'),
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)],
)
idep_amd_sim = declare_dependency(link_with : libamd_sim)
