executable(
  'gles_faults',
  files('../gallium/gl_client.c', 'gles_faults.c'),
  dependencies : deps_gles_client,
)
