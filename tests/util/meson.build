test('util', executable('test_util', files('test_arena.c', 'test_half.c'), dependencies : idep_test))
test(
  'util_driver',
  executable(
    'test_util_driver',
    files('test_disk_cache.c', 'test_drirc.c', 'test_hash.c', 'test_ranges.c'),
    dependencies : [idep_test, idep_util_driver],
    link_args : '-Wl,--build-id',
  ),
)
test(
  'disk_cache_abuse',
  executable(
    'test_disk_cache_abuse',
    'test_disk_cache_abuse.c',
    dependencies : [idep_test, idep_util_driver],
    link_args : '-Wl,--wrap=openat64,--wrap=pwrite64,--wrap=renameat,--wrap=unlinkat,--wrap=write',
  ),
)
