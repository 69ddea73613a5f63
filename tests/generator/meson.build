libgenerator = static_library(
  'tepui_generator',
  files(
    'gen_case.c',
    'gen_execute.c',
    'gen_expression.c',
    'gen_float.c',
    'gen_format.c',
    'gen_idiom.c',
    'gen_nodes.c',
    'gen_pipeline.c',
    'gen_program.c',
    'gen_quad.c',
    'gen_reference.c',
    'gen_save.c',
    'gen_shrink.c',
    'gen_spirv.c',
    'gen_stage.c',
    'gen_statement.c',
    'gen_subgroup.c',
    'gen_texture.c',
    'gen_trial.c',
  ),
  include_directories : inc_tests,
  dependencies : [idep_compiler, idep_hal],
)
idep_generator = declare_dependency(
  link_with : libgenerator,
  include_directories : inc_tests,
  dependencies : [idep_compiler, idep_hal, hardware_layers],
)

tepui_generate = executable('tepui_generate', 'main.c', dependencies : idep_generator)
foreach target : vulkan_targets
  test('generator_' + target, tepui_generate, args : ['--target', target, '--count', '60'],
       timeout : 300)
  test('generator_graphics_' + target, tepui_generate,
       args : ['--target', target, '--graphics', '--count', '20'], timeout : 300)
endforeach
test(
  'generator_flow',
  executable('test_flow', 'test_flow.c', dependencies : [idep_generator, idep_test]),
  timeout : 300,
)
test(
  'generator_programs',
  executable(
    'test_programs',
    files('test_nir_programs.c', 'test_shrink.c'),
    dependencies : [idep_generator, idep_test],
  ),
)
