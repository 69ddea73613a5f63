dep_libpng = dependency('libpng')
dep_vulkan_loader = dependency('vulkan')

run_registry = custom_target(
  'run_registry',
  input : 'run/gen_registry.py',
  output : 'run_registry.c',
  command : [
    prog_python, '@INPUT@',
    dep_vulkan_loader.get_variable('prefix') / 'share/vulkan/registry/vk.xml', '@OUTPUT@',
  ],
)

analyze_page = custom_target(
  'analyze_page',
  input : files(
    'analyze/page/bundle.py',
    'analyze/page/index.html',
    'analyze/page/style.css',
    'analyze/page/dom.js',
    'analyze/page/model.js',
    'analyze/page/list.js',
    'analyze/page/cards.js',
    'analyze/page/source.js',
    'analyze/page/assembly.js',
    'analyze/page/plot.js',
    'analyze/page/graph.js',
    'analyze/page/main.js',
  ),
  output : 'analyze_page.c',
  command : [prog_python, '@INPUT@', '@OUTPUT@'],
)

# Paths from the executable, so that an installation can be moved.
from_bindir = {}
foreach folder : ['libdir', 'datadir']
  from_bindir += {
    folder : run_command(
      prog_python, '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
      get_option('prefix') / get_option(folder), get_option('prefix') / get_option('bindir'),
      check : true,
    ).stdout().strip(),
  }
endforeach

deps_tools = [idep_util, idep_api, idep_sim, dep_libpng, dep_spirv_tools, dep_vulkan_loader]
libtools = static_library(
  'tepui_tools',
  files(
    'analyze/findings.c',
    'analyze/html.c',
    'analyze/json.c',
    'analyze/sources.c',
    'analyze/terminal.c',
    'cli.c',
    'cmd_analyze.c',
    'cmd_compile.c',
    'cmd_disasm.c',
    'cmd_report.c',
    'cmd_run.c',
    'cmd_sim.c',
    'cmd_stats.c',
    'cmd_targets.c',
    'csv.c',
    'csv_read.c',
    'frontend.c',
    'isolate.c',
    'locate.c',
    'progress.c',
    'report_print.c',
    'run/assembly_lines.c',
    'run/batch.c',
    'run/channel.c',
    'run/device.c',
    'run/execute.c',
    'run/framebuffer.c',
    'run/graphics.c',
    'run/junit.c',
    'run/pixels.c',
    'run/profile.c',
    'run/results.c',
    'run/runner.c',
    'run/script.c',
    'run/script_commands.c',
    'run/script_draw.c',
    'run/script_state.c',
    'run/script_vertices.c',
    'run/session.c',
    'run/shaders.c',
    'run/values.c',
    'shader_files.c',
    'spec_values.c',
  ),
  analyze_page,
  run_registry,
  c_args : [
    '-DTEPUI_BIN_TO_LIB="@0@"'.format(from_bindir['libdir']),
    '-DTEPUI_BIN_TO_DATA="@0@"'.format(from_bindir['datadir']),
    '-DTEPUI_CPU="@0@"'.format(host_machine.cpu()),
  ],
  dependencies : deps_tools,
)
idep_tools = declare_dependency(link_with : libtools, dependencies : deps_tools)

prog_tepui = executable(
  'tepui',
  'main.c',
  dependencies : idep_tools,
  install : true,
  # The dynamic linker already searches /usr.
  install_rpath : get_option('prefix') == '/usr' ? '' : '$ORIGIN' / from_bindir['libdir'],
)

subdir('shell')
