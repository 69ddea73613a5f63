libintel_sim = static_library(
  'tepui_intel_sim',
  files(
    'access.c', 'alu.c', 'control.c', 'decode.c', 'execbuffer.c', 'expand.c', 'float.c',
    'formats.c', 'hdc.c', 'image.c', 'integer.c', 'kernel.c', 'launch.c', 'lsc.c', 'mi.c',
    'operands.c', 'output.c', 'packed.c', 'pipeline.c', 'pixel.c', 'primitive.c', 'query.c',
    'restrictions.c', 'sampler.c', 'scoreboard.c', 'send.c', 'state.c', 'streamer.c', 'surface.c',
    'thread.c', 'typed.c', 'vertex.c', 'walker.c',
  ),
  # Optimised in every build, since most tests run shaders.
  c_args : cc.get_supported_arguments('-fno-trapping-math'),
  override_options : ['optimization=2'],
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)],
)
idep_intel_sim = declare_dependency(link_with : libintel_sim)
