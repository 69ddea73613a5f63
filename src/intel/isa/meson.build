intel_opcodes_gen = custom_target(
  'intel_opcodes',
  input : 'intel_opcodes.py',
  output : ['intel_opcodes.h', 'intel_opcodes.c'],
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
)

intel_compaction_gen = custom_target(
  'intel_compaction',
  input : 'intel_compaction.py',
  output : 'intel_compaction.c',
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
)

libintel_isa = static_library(
  'tepui_intel_isa',
  [
    intel_compaction_gen,
    intel_opcodes_gen,
    files(
      'intel_check.c',
      'intel_compact.c',
      'intel_decode.c',
      'intel_disasm.c',
      'intel_encode.c',
    ),
  ],
  dependencies : idep_util,
)
idep_intel_isa = declare_dependency(
  link_with : libintel_isa,
  sources : intel_opcodes_gen[0],
  dependencies : idep_util,
)
