intel_opcodes_gen = custom_target(
  'intel_opcodes',
  input : 'intel_opcodes.py',
  output : ['intel_opcodes.h', 'intel_opcodes.c'],
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
)

libintel_isa = static_library(
  'tepui_intel_isa',
  [
    intel_opcodes_gen,
  ],
  dependencies : idep_util,
)
idep_intel_isa = declare_dependency(
  link_with : libintel_isa,
  sources : intel_opcodes_gen[0],
  dependencies : idep_util,
)
