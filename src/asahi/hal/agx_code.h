/* Writes the few programs that the hardware layer puts together itself, an instruction at a time.
 */
#pragma once

#include "asahi/isa/agx_isa.h"

#define AGX_ENCODER_ROOM 16 /* what agx_encode may write */

typedef struct agx_code {
   uint8_t *bytes;
   uint32_t size, capacity;
} agx_code;

static inline void
agx_code_emit(agx_code *code, agx_op op, uint32_t modifiers, uint32_t parameter,
              const mir_operand *operands)
{
   const agx_op_info *info = &agx_op_infos[op];
   union {
      mir_instr instr;
      uint8_t room[sizeof(mir_instr) + 7 * sizeof(mir_operand)];
   } storage = {.instr = {.op = op, .imm = {modifiers, parameter}}};
   if (operands)
      memcpy(storage.instr.operands, operands,
             (info->num_defs + info->num_srcs) * sizeof(*operands));
   assert(code->size + AGX_ENCODER_ROOM <= code->capacity);
   code->size += agx_encode(&storage.instr, code->bytes + code->size);
}

#define AGX_EMIT(code, op, modifiers, parameter, ...)                                              \
   agx_code_emit(code, op, modifiers, parameter, (mir_operand[]){__VA_ARGS__})
