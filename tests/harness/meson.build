inc_tests = include_directories('..')
libtest = static_library('tepui_test', files('test.c', 'test_folder.c'), include_directories : inc_tests, dependencies : idep_util)
idep_test = declare_dependency(link_with : libtest, include_directories : inc_tests, dependencies : idep_util)

deps_test_pipeline = [idep_test, idep_compiler, idep_glsl]
idep_test_pipeline = declare_dependency(
  link_with : static_library('tepui_test_pipeline', 'test_pipeline.c', dependencies : deps_test_pipeline),
  dependencies : deps_test_pipeline,
)
