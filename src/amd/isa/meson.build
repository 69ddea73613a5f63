amd_opcodes_gen = custom_target(
  'amd_opcodes',
  input : 'amd_opcodes_gen.py',
  output : ['amd_opcodes.h', 'amd_opcodes.c'],
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files : files(
    'amd_opcode.py',
    'amd_opcodes_memory.py',
    'amd_opcodes_pseudo.py',
    'amd_opcodes_scalar.py',
    'amd_opcodes_vector.py',
  ),
)

libamd_isa = static_library(
  'tepui_amd_isa',
  [
    amd_opcodes_gen,
    files(
      'amd_check.c',
      'amd_decode.c',
      'amd_disasm.c',
      'amd_encode.c',
      'amd_operands.c',
    ),
  ],
  dependencies : idep_util,
)
idep_amd_isa = declare_dependency(
  link_with : libamd_isa,
  sources : amd_opcodes_gen[0],
  dependencies : idep_util,
)
