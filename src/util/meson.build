libutil = static_library(
  'tepui_util',
  files(
    'arena.c', 'elf_file.c', 'error.c', 'file.c', 'half.c', 'job.c', 'ranges.c', 'shader_checks.c',
    'text.c',
  ),
  include_directories : inc_tepui,
  dependencies : [dep_m, dep_threads],
)
idep_util = declare_dependency(
  link_with : libutil,
  include_directories : inc_tepui,
  dependencies : [dep_m, dep_threads],
)

# What only drivers need, kept apart because of the libraries that it brings in.
deps_util_driver = [idep_util, dependency('zlib'), dependency('expat')]
libutil_driver = static_library(
  'tepui_util_driver',
  files('disk_cache.c', 'drirc.c', 'driver_options.c', 'hash.c', 'pattern.c'),
  dependencies : deps_util_driver,
)
idep_util_driver = declare_dependency(link_with : libutil_driver, dependencies : deps_util_driver)
