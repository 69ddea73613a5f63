if with_amd
  test('api', executable('test_api', 'test_api.c', dependencies : [idep_test, idep_api]))
endif
test(
  'api_threads',
  executable('test_api_threads', 'test_api_threads.c', dependencies : [idep_test, idep_api]),
)
