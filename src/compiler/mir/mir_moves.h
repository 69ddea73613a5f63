/* Turning an assigned parallel copy into moves and swaps of single units. */
#pragma once

#include "compiler/mir/mir.h"

typedef enum mir_move_kind {
   MIR_MOVE_REG,
   MIR_MOVE_SWAP, /* always within a file */
   MIR_MOVE_CONST,
} mir_move_kind;

typedef struct mir_move {
   mir_move_kind kind;
   uint16_t dst;
   uint16_t src;   /* for a constant: which of its units this is */
   uint32_t value; /* the constant */
} mir_move;

/* Writes at most one move for each unit that the copy defines, and returns their number. The units
 * of an operand stay together and in order where they can, so that a target can merge them.
 */
unsigned mir_order_moves(const mir_instr *copy, mir_move moves[MIR_MAX_REGS]);
