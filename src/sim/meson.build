subdir('gfx')

libsim = static_library(
  'tepui_sim',
  files(
    'device.c', 'format.c', 'handles.c', 'host.c', 'memory.c', 'pool.c', 'queue.c', 'sim.c',
    'srgb.c', 'syncobj.c', 'trace.c',
    'check/debugger.c', 'check/probe.c', 'check/races.c', 'check/report.c',
  ),
  link_whole : libsim_gfx,
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)] +
                 (with_intel ? [idep_intel_sim] : []) +
                 (with_asahi ? [idep_asahi_sim] : []) +
                 (with_amd ? [idep_amd_sim] : []),
)
idep_sim = declare_dependency(link_with : libsim, dependencies : idep_util)

libtepui_drm_shim = shared_library(
  'tepui_drm_shim',
  'shim.c',
  # Programs pass null paths, which the C library's declarations rule out.
  c_args : cc.get_supported_arguments('-fno-delete-null-pointer-checks'),
  dependencies : [idep_sim, dep_dl],
  install : true,
)
