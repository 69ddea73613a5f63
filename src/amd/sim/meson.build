# The loops over lanes are optimised in every build, since most tests run shaders.
amd_sim_loop_args = ['-fno-trapping-math']
if get_option('b_sanitize') == 'none'
  amd_sim_loop_args += '-fpeel-loops'
endif

libamd_sim = static_library(
  'tepui_amd_sim',
  files(
    'access.c', 'control.c', 'cp.c', 'decode.c', 'descriptor.c', 'dispatch.c', 'draw.c',
    'draw_packets.c', 'draw_raster.c', 'draw_targets.c', 'export.c', 'format.c', 'image.c',
    'image_decode.c', 'info.c', 'kernel.c', 'launch.c', 'lds.c', 'pixel.c', 'registers.c', 'salu.c',
    'smem.c', 'submit.c', 'surface.c', 'tiling.c', 'trace.c', 'valu.c', 'valu_compare.c',
    'valu_decode.c', 'valu_float.c', 'valu_integer.c', 'valu_lanes.c', 'vertex.c', 'vmem.c',
    'vmem_decode.c', 'waits.c', 'wave.c',
  ),
  c_args : cc.get_supported_arguments(amd_sim_loop_args),
  override_options : ['optimization=2'],
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)],
)
idep_amd_sim = declare_dependency(link_with : libamd_sim)
