api_back_ends = []
if with_amd
  api_back_ends += idep_amd_compiler
endif
if with_intel
  api_back_ends += idep_intel_compiler
endif
if with_asahi
  api_back_ends += idep_agx_compiler
endif

libtepui = shared_library(
  'tepui',
  files('analysis.c', 'compile.c', 'context.c', 'glsl.c', 'module.c', 'shader.c', 'target.c'),
  dependencies : [idep_util, idep_nir, idep_spirv, idep_glsl, idep_compiler, api_back_ends],
  link_args : [
    '-Wl,--version-script=' + meson.current_source_dir() / 'libtepui.map',
    '-Wl,--gc-sections',
  ],
  link_depends : 'libtepui.map',
  version : meson.project_version(),
  install : true,
)
idep_api = declare_dependency(link_with : libtepui, include_directories : inc_tepui)
meson.override_dependency(
  'tepui',
  declare_dependency(link_with : libtepui, include_directories : inc_public),
)

install_headers(
  meson.project_source_root() / 'include/tepui/analysis.h',
  meson.project_source_root() / 'include/tepui/tepui.h',
  subdir : 'tepui',
)

# By flags, so that the file lists none of the libraries that are linked in.
import('pkgconfig').generate(
  name : 'tepui',
  description : 'Compiles SPIR-V and GLSL shaders to GPU machine code',
  libraries : ['-L${libdir}', '-ltepui'],
)
