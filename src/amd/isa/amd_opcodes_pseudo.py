"""Opcodes that instruction selection emits and a later pass replaces."""

from amd_opcode import pseudo

# Waits for the earlier memory accesses that imm[0], a set of amd_wait_flags, names.
pseudo("p_memory_wait", "EFFECT")
# Defines a pair of SGPRs: the address of the shader's constant data, plus imm[0].
pseudo("p_constant_address", "WRITES_SCC")
# Combine a VGPR across the active lanes, as amd_passes.h describes. They change VCC too.
for name in ("p_reduce", "p_inclusive_scan", "p_exclusive_scan"):
    pseudo(name, "WRITES_SCC READS_EXEC")
# Ends a fragment shader's wave, with all of its pixels discarded, if SCC is clear.
pseudo("p_exit_unless_scc", "READS_SCC EFFECT")
