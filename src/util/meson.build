libutil = static_library(
  'tepui_util',
  files('arena.c', 'error.c', 'file.c', 'half.c', 'job.c', 'text.c'),
  include_directories : inc_tepui,
  dependencies : [dep_m, dep_threads],
)
idep_util = declare_dependency(
  link_with : libutil,
  include_directories : inc_tepui,
  dependencies : [dep_m, dep_threads],
)
