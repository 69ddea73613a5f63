if with_amd
  test('api', executable('test_api', 'test_api.c', dependencies : [idep_test, idep_api]))
endif
