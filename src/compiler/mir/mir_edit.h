/* Adding code to blocks and edges, for the passes of the allocator. */
#pragma once

#include "compiler/mir/mir.h"

static inline uint32_t
mir_count_phis(const mir_block *block)
{
   uint32_t count = 0;
   while (count < block->instrs.count && block->instrs.data[count]->op == MIR_OP_PHI)
      count++;
   return count;
}

static inline mir_graph
mir_graph_of(const mir_shader *shader, mir_operand temp)
{
   return shader->target->files[temp.file].graph;
}

/* An operand that names the whole of a temp. */
static inline mir_operand
mir_whole(const mir_shader *shader, uint32_t id)
{
   const mir_temp_info *info = &shader->temps.data[id];
   return (mir_operand){
      .value = id, .size = info->size, .file = info->file, .kind = MIR_OPERAND_TEMP};
}

/* Gives a new instruction the section, mask epoch and source position of its neighbour. */
static inline void
mir_place_beside(mir_instr *instr, const mir_instr *neighbour)
{
   instr->flags |= neighbour->flags & (MIR_INSTR_ENTRY | MIR_INSTR_EXIT);
   instr->mask_epoch = neighbour->mask_epoch;
   instr->position = neighbour->position;
}

mir_instr *mir_new_copy(mir_shader *shader, mir_operand def, mir_operand src);

/* The first place in a block where code for a graph's files may go. */
uint32_t mir_first_place(const mir_block *block, mir_graph graph);

/* Both put the code as near to that end of the block as its graph allows. */
void mir_insert_first(mir_shader *shader, mir_block *block, mir_graph graph, mir_instr *instr);
void mir_insert_last(mir_shader *shader, mir_block *block, mir_graph graph, mir_instr *instr);

/* Adds a block, after all others, on the linear edge from a block's predecessor `slot`. */
mir_block_id mir_split_edge(mir_shader *shader, mir_block_id succ, uint32_t slot);

/* Moves each block to its new index. One whose index is MIR_NO_BLOCK must be on an edge, and is
 * removed.
 */
#define MIR_NO_BLOCK UINT32_MAX
void mir_reorder_blocks(mir_shader *shader, const uint32_t *new_index);

/* Leaves only phis that have several sources, each a constant, undefined, or a whole temp of the
 * phi's own file.
 */
void mir_simplify_phis(mir_shader *shader);
