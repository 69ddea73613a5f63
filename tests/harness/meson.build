inc_tests = include_directories('..')
libtest = static_library('tepui_test', 'test.c', include_directories : inc_tests, dependencies : idep_util)
idep_test = declare_dependency(link_with : libtest, include_directories : inc_tests, dependencies : idep_util)
