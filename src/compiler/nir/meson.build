nir_opcode_tables = files('nir_opcode.py', 'nir_opcodes.py', 'nir_opcodes_agx.py', 'nir_opcodes_amd.py')

nir_opcodes_gen = custom_target(
  'nir_opcodes',
  input : 'nir_opcodes_gen.py',
  output : ['nir_opcodes.h', 'nir_opcodes.c', 'nir_builder_opcodes.h'],
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files : nir_opcode_tables,
)
nir_headers = [nir_opcodes_gen[0], nir_opcodes_gen[2]]

nir_algebraic_gen = custom_target(
  'nir_algebraic',
  input : 'nir_algebraic_gen.py',
  output : 'nir_algebraic.c',
  command : [prog_python, '-B', '@INPUT@', '@OUTPUT@'],
  depend_files : [nir_opcode_tables, files('nir_algebraic.py', 'nir_rule.py')],
)

nir_core_files = files(
  'nir.c',
  'nir_builder.c',
  'nir_builder_flow.c',
  'nir_combine_atomics.c',
  'nir_divergence.c',
  'nir_fold_intrinsic.c',
  'nir_forward_stores.c',
  'nir_hoist.c',
  'nir_link.c',
  'nir_lower_non_uniform.c',
  'nir_lower_phis_to_regs.c',
  'nir_lower_probes.c',
  'nir_lower_regs_to_ssa.c',
  'nir_lower_resources.c',
  'nir_lower_shadows.c',
  'nir_lower_subgroups.c',
  'nir_lower_terminate.c',
  'nir_move_code.c',
  'nir_preamble.c',
  'nir_pressure.c',
  'nir_promote_vars.c',
  'nir_lower_system_values.c',
  'nir_range.c',
  'nir_rebuild.c',
  'nir_reorder.c',
  'nir_simplify_control_flow.c',
  'nir_sink.c',
  'nir_trip_count.c',
  'nir_unroll.c',
  'nir_uses.c',
  'nir_vectorize_memory.c',
)

# The text form, the validator, the evaluator and the interpreter.
nir_tool_files = files(
  'nir_escapes.c',
  'nir_eval.c',
  'nir_expand_alu.c',
  'nir_expand_division.c',
  'nir_expand_int64.c',
  'nir_expand_narrow.c',
  'nir_interpret.c',
  'nir_interpret_graphics.c',
  'nir_interpret_image.c',
  'nir_interpret_lanes.c',
  'nir_interpret_memory.c',
  'nir_parse.c',
  'nir_print.c',
  'nir_syntax.c',
  'nir_validate.c',
)

libnir = static_library(
  'tepui_nir',
  [nir_core_files, nir_tool_files, nir_opcodes_gen, nir_algebraic_gen],
  dependencies : idep_util,
)
idep_nir = declare_dependency(link_with : libnir, sources : nir_headers, dependencies : idep_util)
