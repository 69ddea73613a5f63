executable(
  'pipeline-bench',
  files(
    '../src/tools/csv.c',
    'pipeline/device.c',
    'pipeline/main.c',
    'pipeline/pipeline.c',
    'pipeline/reflect.c',
    'pipeline/report.c',
    'pipeline/setup.c',
    'pipeline/threads.c',
  ),
  include_directories : inc_tepui,
  dependencies : [dep_vulkan_loader, dependency('threads')],
)

subdir('layer')

if with_gallium
  executable('opengl-bench', 'opengl/main.c', dependencies : [dependency('egl'), dependency('glesv2')])
endif
