libintel_sim = static_library(
  'tepui_intel_sim',
  files(
    'access.c', 'alu.c', 'control.c', 'decode.c', 'execbuffer.c', 'expand.c', 'float.c', 'hdc.c',
    'integer.c', 'kernel.c', 'lsc.c', 'mi.c', 'operands.c', 'pipeline.c', 'query.c',
    'restrictions.c', 'scoreboard.c', 'send.c', 'streamer.c', 'surface.c', 'thread.c',
    'typed.c', 'walker.c',
  ),
  # Optimised in every build, since most tests run shaders.
  c_args : cc.get_supported_arguments('-fno-trapping-math'),
  override_options : ['optimization=2'],
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)],
)
idep_intel_sim = declare_dependency(link_with : libintel_sim)
