/* Writing allocated MIR by hand, and reading the code that it becomes. */
#pragma once

#include "amd/compiler/amd_program.h"
#include "harness/test.h"

#define S(n) mir_reg(n, 1)
#define V(n) mir_reg(AMD_REG_V0 + (n), 1)
#define SS(n, size) mir_reg(n, size)
#define VV(n, size) mir_reg(AMD_REG_V0 + (n), size)
#define K(value) mir_const((uint32_t)(value), 1)
#define OFF mir_undef(1)
#define VCC mir_reg(AMD_REG_VCC, 2)

/* A wave64 compute program with 32 registers in each file, and this many empty blocks. */
amd_program *new_program(unsigned num_blocks);
void add_edge(amd_program *program, unsigned from, unsigned to);

/* The operands are the definitions of the opcode's row, then its sources. */
mir_instr *add_instr(amd_program *program, unsigned block, amd_op op, const mir_operand *operands,
                     unsigned count);
#define ADD(program, block, op, ...)                                                               \
   add_instr(program, block, AMD_OP_##op, (mir_operand[]){__VA_ARGS__},                            \
             sizeof((mir_operand[]){__VA_ARGS__}) / sizeof(mir_operand))
#define ADD_BARE(program, block, op) add_instr(program, block, AMD_OP_##op, NULL, 0)

compiler_binary finish(amd_program *program);
/* The disassembly, without indentation. */
const char *listing_of(const void *code, size_t size);
const char *finish_to_listing(amd_program *program);
