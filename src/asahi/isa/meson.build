agx_opcodes_gen = custom_target(
  'agx_opcodes',
  input : 'agx_opcodes_gen.py',
  output : ['agx_opcodes.h', 'agx_opcodes.c'],
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files : files('agx_opcode.py', 'agx_opcodes.py'),
)

libagx_isa = static_library(
  'tepui_agx_isa',
  [agx_opcodes_gen, files('agx_decode.c', 'agx_disasm.c', 'agx_encode.c')],
  dependencies : idep_util,
)
idep_agx_isa = declare_dependency(
  link_with : libagx_isa,
  sources : agx_opcodes_gen[0],
  dependencies : idep_util,
)
