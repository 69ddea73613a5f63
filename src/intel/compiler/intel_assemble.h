/* From physical instructions to the bytes that the GPU runs. */
#pragma once

#include "compiler/compiler.h"
#include "intel/isa/intel_isa.h"

/* Two instructions mean more than they say. A send with `ex_desc_in_a0` and a scalar as its third
 * source first sets a0.2 to that plus `ex_desc`. A sync.nop waits for all outstanding results.
 */
typedef struct intel_code {
   intel_gen gen;
   intel_instr_vec instrs; /* legal, in their final order, and without scoreboard annotations */
   const uint8_t *constant_data;
   uint32_t constant_size;
   compiler_analysis *analysis; /* or NULL; its marks count instructions, and are left in bytes */
} intel_code;

/* Applies the errata, annotates, encodes and compacts. It fills the image, the statistics
 * `instructions`, `sync_nops`, `code_size` and `branches`, and intel_shader_info's
 * `constant_data_offset`, so the rest of out->info must have been written.
 */
void intel_assemble(util_job *job, const intel_code *code, bool validate, compiler_binary *out);
