/* The checker's copy of a shader, and the symbolic value of each unit of each temp. */
#pragma once

#include "compiler/mir/mir_check.h"

/* One unit of a constant, or of the temp that first held the value: copies, collects, splits and
 * phis with one source are looked through. Zero is a value that nobody may rely on.
 */
typedef uint64_t mir_value;

#define MIR_VALUE_IS_TEMP (UINT64_C(1) << 62)
#define MIR_VALUE_IS_CONST (UINT64_C(1) << 63)

typedef struct mir_snapshot_temp {
   mir_value *units;
   const mir_instr *phi; /* if that defines it */
   uint32_t block;
} mir_snapshot_temp;

typedef struct mir_snapshot_instr {
   const mir_instr *identity; /* the allocator changes this one in place */
   const mir_instr *copy;
} mir_snapshot_instr;

typedef struct mir_snapshot_block {
   mir_snapshot_instr *instrs;
   uint32_t count;
} mir_snapshot_block;

struct mir_snapshot {
   mir_snapshot_temp *temps;
   mir_snapshot_block *blocks;
   uint32_t num_temps, num_blocks;
};

mir_value mir_value_of(const mir_snapshot *snapshot, mir_operand operand, unsigned unit);

_Noreturn void mir_check_fail(const mir_shader *shader, uint32_t block, const mir_instr *instr,
                              const char *problem);

/* Returns, for each instruction of a block, its copy in the snapshot or NULL. */
const mir_instr **mir_check_block_form(const mir_snapshot *before, const mir_shader *shader,
                                       uint32_t block);
