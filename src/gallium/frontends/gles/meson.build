gl_xml = '/usr/share/khronos-api/gl.xml'
dep_gles_headers = dependency('glesv2').partial_dependency(compile_args : true, includes : true)

gles_api = []
foreach name : ['gles_api.h', 'gles_api.c']
  gles_api += custom_target(
    name,
    input : ['gles_api.py', gl_xml, name + '.mako'],
    output : name,
    command : [prog_python, '@INPUT@', '@OUTPUT@'],
  )
endforeach

libgles = static_library(
  'tepui_gles',
  files(
    'gles_buffer.c',
    'gles_clear.c',
    'gles_context.c',
    'gles_debug.c',
    'gles_draw.c',
    'gles_executable.c',
    'gles_format.c',
    'gles_framebuffer.c',
    'gles_get.c',
    'gles_object.c',
    'gles_program.c',
    'gles_read.c',
    'gles_renderbuffer.c',
    'gles_shader.c',
    'gles_state.c',
    'gles_texture.c',
    'gles_texture_image.c',
    'gles_texture_storage.c',
    'gles_uniform.c',
    'gles_validate.c',
    'gles_vertex_array.c',
    'gles_vertex_fetch.c',
  ),
  gles_api,
  dependencies : [idep_glsl, idep_util_driver, dep_gles_headers],
)
idep_gles = declare_dependency(link_with : libgles, dependencies : [idep_glsl, idep_util_driver])
