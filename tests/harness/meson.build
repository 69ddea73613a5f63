inc_tests = include_directories('..')
libtest = static_library('tepui_test', files('test.c', 'test_folder.c'), include_directories : inc_tests, dependencies : idep_util)
idep_test = declare_dependency(link_with : libtest, include_directories : inc_tests, dependencies : idep_util)
