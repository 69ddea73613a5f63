/* From bytes back to instructions, and to text in the style of the applegpu project. */
#pragma once

#include "asahi/isa/agx_isa.h"

#define AGX_MAX_OPERANDS 7

/* As in a mir_instr, with registers as MIR_OPERAND_REG. */
typedef struct agx_decoded {
   agx_op op;
   unsigned size; /* in bytes */
   uint32_t imm[2];
   mir_operand operands[AGX_MAX_OPERANDS];
} agx_decoded;

/* False unless the bytes start with one of the table's instructions, with no other bit set. Cache
 * hints are accepted and dropped.
 */
bool agx_decode(const uint8_t *code, size_t size, agx_decoded *instr);

/* Jumps are printed with their targets, for which `address` is the instruction's own. */
void agx_print_instr(const agx_decoded *instr, size_t address, util_text *out);

void agx_disassemble(util_job *job, const uint8_t *code, size_t size, uint32_t subgroup_size,
                     util_text *out);
