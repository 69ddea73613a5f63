libamd_sim = static_library(
  'tepui_amd_sim',
  files(
    'access.c', 'control.c', 'cp.c', 'decode.c', 'dispatch.c', 'format.c', 'info.c', 'kernel.c',
    'lds.c', 'registers.c', 'salu.c', 'smem.c', 'submit.c', 'valu.c', 'valu_compare.c',
    'valu_decode.c', 'valu_float.c', 'valu_integer.c', 'valu_lanes.c', 'vmem.c', 'vmem_decode.c',
    'waits.c', 'wave.c',
  ),
  # The loops over lanes have to vectorise, or everything that runs a shader takes ten times as long.
  c_args : cc.get_supported_arguments('-fno-trapping-math'),
  override_options : ['optimization=2'],
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)],
)
idep_amd_sim = declare_dependency(link_with : libamd_sim)
