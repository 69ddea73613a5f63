/* Blocks on critical edges, for the spiller. The allocator's passes visit blocks in layout order,
 * so while they run these blocks sit after their predecessors.
 */
#include "compiler/mir/mir_liveness.h"

static void
split_critical_edges(mir_shader *shader)
{
   uint32_t count = shader->blocks.count;
   for (mir_block_id succ = {0}; succ.index < count; succ.index++) {
      mir_block_vec preds = mir_get_block(shader, succ)->preds[MIR_LINEAR];
      for (uint32_t slot = 0; preds.count > 1 && slot < preds.count; slot++) {
         if (mir_get_block(shader, preds.data[slot])->succs[MIR_LINEAR].count > 1)
            mir_split_edge(shader, succ, slot);
      }
   }
}

void
mir_open_edge_blocks(mir_liveness *live)
{
   mir_shader *shader = live->shader;
   uint32_t old_count = shader->blocks.count;
   split_critical_edges(shader);
   if (shader->blocks.count == old_count)
      return;

   uint32_t *new_index = util_new(live->arena, uint32_t, shader->blocks.count);
   mir_live_block *blocks = util_znew(live->arena, mir_live_block, shader->blocks.count);
   uint32_t next = 0;
   for (uint32_t index = 0; index < old_count; index++) {
      blocks[next] = live->blocks[index];
      new_index[index] = next++;

      const mir_block_vec *succs = &shader->blocks.data[index].succs[MIR_LINEAR];
      for (uint32_t i = 0; i < succs->count; i++) {
         if (succs->data[i].index >= old_count)
            new_index[succs->data[i].index] = next++;
      }
   }
   mir_reorder_blocks(shader, new_index);
   live->blocks = blocks;
   live->has_edge_blocks = true;
   mir_refresh_liveness(live);
}

void
mir_close_edge_blocks(mir_liveness *live)
{
   mir_shader *shader = live->shader;
   uint32_t *new_index = util_new(live->arena, uint32_t, shader->blocks.count);
   uint32_t next = 0;

   for (uint32_t index = 0; index < shader->blocks.count; index++) {
      if (!(shader->blocks.data[index].flags & MIR_BLOCK_ON_EDGE))
         new_index[index] = next++;
   }
   for (uint32_t index = 0; index < shader->blocks.count; index++) {
      const mir_block *block = &shader->blocks.data[index];
      if (block->flags & MIR_BLOCK_ON_EDGE)
         new_index[index] = block->instrs.count ? next++ : MIR_NO_BLOCK;
   }
   mir_reorder_blocks(shader, new_index);
}
