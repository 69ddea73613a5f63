# Optimised in every build, since tests draw millions of pixels.
libsim_gfx = static_library(
  'tepui_sim_gfx',
  files(
    'assemble.c', 'blocks.c', 'bptc.c', 'clip.c', 'color.c', 'cube.c', 'depth.c', 'fetch.c',
    'filter.c', 'fragment.c', 'rasterize.c', 'renderer.c', 'sample.c', 'setup.c', 'surface.c',
    'target.c', 'texels.c',
  ),
  c_args : cc.get_supported_arguments('-fno-trapping-math'),
  override_options : ['optimization=2'],
  dependencies : idep_util,
)
