shared_module(
  'same_pipelines',
  files('same_pipelines.c'),
  include_directories : inc_tepui,
  dependencies : dep_vulkan_loader.partial_dependency(compile_args : true),
)
import('fs').copyfile('same_pipelines.json')
