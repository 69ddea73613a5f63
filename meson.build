project(
  'tepui', 'c',
  version : '0.1.0',
  license : 'MIT',
  meson_version : '>= 1.0',
  default_options : ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
prog_python = import('python').find_installation(get_option('python'), modules : ['mako'])

with_amd = get_option('vendors').contains('amd')
with_intel = get_option('vendors').contains('intel')
with_asahi = get_option('vendors').contains('asahi')
with_vulkan = get_option('drivers').contains('vulkan')
with_gallium = get_option('drivers').contains('gallium')
with_tools = get_option('tools')
with_drivers = with_vulkan or with_gallium
with_simulators = with_drivers or with_tools

assert(get_option('vendors').length() > 0, '-Dvendors must name at least one vendor')
assert(with_tools or not get_option('tests'), '-Dtests=true needs -Dtools=true')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DTEPUI_VERSION="@0@"'.format(meson.project_version()),
  '-DTEPUI_WITH_AMD=@0@'.format(with_amd.to_int()),
  '-DTEPUI_WITH_INTEL=@0@'.format(with_intel.to_int()),
  '-DTEPUI_WITH_ASAHI=@0@'.format(with_asahi.to_int()),
  cc.get_supported_arguments(
    '-fvisibility=hidden',
    # Folded constants and simulated results must not depend on the host's fused multiply-add.
    '-ffp-contract=off',
    '-fno-math-errno',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
  ),
  language : 'c',
)

inc_public = include_directories('include')
inc_tepui = include_directories('include', 'src')
dep_m = cc.find_library('m', required : false)
dep_dl = cc.find_library('dl', required : false)
dep_threads = dependency('threads')
dep_libdrm = dependency('libdrm', required : with_simulators)

subdir('src')
if with_tools
  subdir('bench')
endif
if get_option('tests')
  subdir('tests')
endif
