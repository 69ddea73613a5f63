libfuzz = static_library('tepui_fuzz', 'fuzz.c', include_directories : inc_tests, dependencies : idep_util)
idep_fuzz = declare_dependency(link_with : libfuzz, include_directories : inc_tests, dependencies : idep_util)

# bin/fuzz asks for coverage. In any other build, a harness makes seeded changes blindly.
with_libfuzzer = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
if with_libfuzzer
  idep_fuzz_main = declare_dependency(link_args : '-fsanitize=fuzzer')
else
  idep_fuzz_main = declare_dependency(
    link_with : static_library('tepui_replay', 'replay.c', dependencies : idep_fuzz),
  )
endif

harnesses = {
  'code' : idep_api,
  'csv' : idep_tools,
  'drirc' : idep_util_driver,
  'nir' : idep_nir,
  'script' : idep_tools,
  'spirv' : [idep_api, declare_dependency(sources : files('mutate_spirv.c'))],
}
if with_vulkan
  first_target = declare_dependency(compile_args : '-DFIRST_TARGET="@0@"'.format(vulkan_targets[0]))
  harnesses += {'cache' : [idep_vulkan_inside, first_target]}
endif
foreach name, needs : harnesses
  executable('fuzz_' + name, 'fuzz_' + name + '.c', dependencies : [idep_fuzz_main, idep_fuzz, needs])
endforeach

executable('make_seeds', 'make_seeds.c', dependencies : [idep_fuzz, idep_tools])
