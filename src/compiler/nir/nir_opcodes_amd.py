"""NIR opcodes that only the AMD back end emits and selects."""
