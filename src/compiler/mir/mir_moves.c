/* A register may be written once nothing still has to read it. When no more can be, all that is
 * left is cycles, and a cycle of n registers takes n - 1 swaps. Constants go last.
 */
#include "compiler/mir/mir_moves.h"

#define DONE UINT16_MAX

/* Only the entries of registers that the copy names are ever set. */
typedef struct graph {
   uint16_t source[MIR_MAX_REGS]; /* of the pending move into a register, or DONE */
   uint16_t readers[MIR_MAX_REGS];
   uint16_t dsts[MIR_MAX_REGS];
   unsigned count;
} graph;

static bool
is_register(mir_operand operand)
{
   return operand.kind == MIR_OPERAND_TEMP || operand.kind == MIR_OPERAND_REG;
}

static void
build_graph(graph *g, const mir_instr *copy)
{
   const mir_operand *defs = copy->operands, *srcs = defs + copy->num_defs;
   for (unsigned i = 0; i < copy->num_defs; i++) {
      for (unsigned unit = 0; is_register(srcs[i]) && unit < defs[i].size; unit++) {
         g->readers[defs[i].reg + unit] = g->readers[srcs[i].reg + unit] = 0;
         g->source[srcs[i].reg + unit] = DONE;
      }
   }

   g->count = 0;
   for (unsigned i = 0; i < copy->num_defs; i++) {
      if (!is_register(srcs[i]) || srcs[i].reg == defs[i].reg)
         continue;
      for (unsigned unit = 0; unit < defs[i].size; unit++) {
         g->dsts[g->count++] = (uint16_t)(defs[i].reg + unit);
         g->source[defs[i].reg + unit] = (uint16_t)(srcs[i].reg + unit);
         g->readers[srcs[i].reg + unit]++;
      }
   }
}

static void
take_move(graph *g, uint16_t dst, mir_move *move)
{
   *move = (mir_move){MIR_MOVE_REG, dst, g->source[dst]};
   g->source[dst] = DONE;
}

static unsigned
order_registers(graph *g, mir_move *moves)
{
   unsigned count = 0;
   for (unsigned i = 0; i < g->count; i++) {
      if (!g->readers[g->dsts[i]])
         take_move(g, g->dsts[i], &moves[count++]);
   }
   for (unsigned i = 0; i < count; i++) {
      uint16_t src = moves[i].src;
      if (!--g->readers[src] && g->source[src] != DONE)
         take_move(g, src, &moves[count++]);
   }

   for (unsigned i = 0; i < g->count; i++) {
      uint16_t start = g->dsts[i];
      for (uint16_t dst = start; g->source[dst] != DONE;) {
         uint16_t src = g->source[dst];
         g->source[dst] = DONE;
         if (src != start)
            moves[count++] = (mir_move){MIR_MOVE_SWAP, dst, src};
         dst = src;
      }
   }
   return count;
}

unsigned
mir_order_moves(const mir_instr *copy, mir_move moves[MIR_MAX_REGS])
{
   graph g;
   build_graph(&g, copy);
   unsigned count = order_registers(&g, moves);

   for (unsigned i = 0; i < copy->num_defs; i++) {
      mir_operand def = copy->operands[i], src = copy->operands[copy->num_defs + i];
      for (uint16_t unit = 0; src.kind == MIR_OPERAND_CONST && unit < def.size; unit++)
         moves[count++] = (mir_move){MIR_MOVE_CONST, (uint16_t)(def.reg + unit), unit, src.value};
   }
   return count;
}
