sim_scene = declare_dependency(sources : files('scene.c'), dependencies : [idep_test, idep_sim])

test('sim_raster', executable('test_raster', 'test_raster.c', dependencies : sim_scene))
test('sim_output', executable('test_output', 'test_output.c', dependencies : [idep_test, idep_sim]))
test('sim_texture', executable('test_texture', 'test_texture.c', dependencies : [idep_test, idep_sim]))
