shared_module(
  'same_pipelines',
  files('same_pipelines.c'),
  include_directories : inc_tepui,
  dependencies : dep_vulkan_loader.partial_dependency(compile_args : true),
)
configure_file(input : 'same_pipelines.json', output : 'same_pipelines.json', copy : true)
