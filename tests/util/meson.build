test('util', executable('test_util', files('test_arena.c', 'test_half.c'), dependencies : idep_test))
