/* Machine code back into instructions, and into the text that llvm-mc reads. */
#pragma once

#include "amd/isa/amd_isa.h"

/* Operands and immediates are as amd_isa.h lays them out. Registers are MIR_OPERAND_REG, and so are
 * inline constants, whose `reg` is their source field. Only a literal is MIR_OPERAND_CONST.
 */
typedef struct amd_decoded {
   amd_op op;
   amd_format format; /* the encoding that it has, which may be VOP3 for a shorter opcode */
   unsigned num_words;
   unsigned num_defs, num_srcs;
   uint32_t imm[2];
   mir_operand defs[2], srcs[3 + AMD_MAX_IMAGE_ADDRESSES];
} amd_decoded;

/* Returns false if the words do not start with a whole instruction that the table has. */
bool amd_decode(const uint32_t *words, size_t num_words, unsigned wave_size, amd_decoded *instr);

/* A branch's distance is printed as a number, unless `label` is given. */
void amd_print_instr(const amd_decoded *instr, const char *label, util_text *out);

/* One instruction a line, with a label at each branch target and `.long` for an unknown word. */
void amd_disassemble(util_job *job, const uint8_t *code, size_t size, uint32_t wave_size,
                     util_text *out);
