# The loops over lanes are optimised in every build, since most tests run shaders.
libasahi_sim = static_library(
  'tepui_asahi_sim',
  files(
    'compare.c', 'control.c', 'convert.c', 'decode.c', 'float.c', 'fragment.c', 'image.c',
    'integer.c', 'kernel.c', 'lanes.c', 'launch.c', 'layout.c', 'memory.c', 'ppp.c', 'reader.c',
    'render.c', 'stack.c', 'stream.c', 'submit.c', 'texture.c', 'tile.c', 'usc.c', 'vdm.c',
    'vertex.c', 'wave.c',
  ),
  c_args : cc.get_supported_arguments('-fno-trapping-math'),
  override_options : ['optimization=2'],
  dependencies : [idep_util, dep_libdrm.partial_dependency(compile_args : true)],
)
idep_asahi_sim = declare_dependency(link_with : libasahi_sim)
