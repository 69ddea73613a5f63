# Optimised in every build, since tests draw millions of pixels.
libsim_gfx = static_library(
  'tepui_sim_gfx',
  files(
    'assemble.c', 'clip.c', 'color.c', 'depth.c', 'fragment.c', 'rasterize.c', 'renderer.c',
    'setup.c', 'surface.c', 'target.c', 'texels.c',
  ),
  c_args : cc.get_supported_arguments('-fno-trapping-math'),
  override_options : ['optimization=2'],
  dependencies : idep_util,
)
