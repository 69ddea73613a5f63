#include "compiler/mir/mir_edit.h"

mir_instr *
mir_new_copy(mir_shader *shader, mir_operand def, mir_operand src)
{
   mir_instr *copy = mir_new_instr(shader, MIR_OP_COPY, 1, 1);
   def.flags = src.flags = 0;
   copy->operands[0] = def;
   copy->operands[1] = src;
   return copy;
}

uint32_t
mir_first_place(const mir_block *block, mir_graph graph)
{
   uint32_t place = 0;
   for (; place < block->instrs.count; place++) {
      const mir_instr *instr = block->instrs.data[place];
      bool sets_mask = graph == MIR_LOGICAL && (instr->flags & MIR_INSTR_ENTRY);
      if (instr->op != MIR_OP_PHI && instr->op != MIR_OP_INPUT && !sets_mask)
         break;
   }
   return place;
}

static uint32_t
last_place(const mir_block *block, mir_graph graph)
{
   uint32_t place = block->instrs.count;
   if (graph == MIR_LINEAR)
      return place - (block->succs[MIR_LINEAR].count > 1);

   while (place && (block->instrs.data[place - 1]->flags & MIR_INSTR_EXIT))
      place--;
   return place;
}

static void
insert(mir_shader *shader, mir_block *block, uint32_t place, mir_instr *instr)
{
   util_vec_reserve(&shader->job->arena, &block->instrs, 1);
   mir_instr **at = block->instrs.data + place;
   memmove(at + 1, at, (block->instrs.count++ - place) * sizeof(mir_instr *));
   *at = instr;
}

void
mir_insert_first(mir_shader *shader, mir_block *block, mir_graph graph, mir_instr *instr)
{
   if (graph == MIR_LINEAR)
      instr->flags |= MIR_INSTR_ENTRY;
   insert(shader, block, mir_first_place(block, graph), instr);
}

void
mir_insert_last(mir_shader *shader, mir_block *block, mir_graph graph, mir_instr *instr)
{
   if (graph == MIR_LINEAR)
      instr->flags |= MIR_INSTR_EXIT;
   insert(shader, block, last_place(block, graph), instr);
}

static void
redirect(mir_block_vec *edges, mir_block_id from, mir_block_id to)
{
   uint32_t i = 0;
   while (edges->data[i].index != from.index)
      i++;
   edges->data[i] = to;
}

mir_block_id
mir_split_edge(mir_shader *shader, mir_block_id succ, uint32_t slot)
{
   util_arena *arena = &shader->job->arena;
   mir_block_id pred = mir_get_block(shader, succ)->preds[MIR_LINEAR].data[slot];
   unsigned depth =
      MIN2(mir_get_block(shader, pred)->loop_depth, mir_get_block(shader, succ)->loop_depth);
   mir_block_id id = mir_add_block(shader, depth);

   mir_block *block = mir_get_block(shader, id);
   block->flags = MIR_BLOCK_ON_EDGE;
   util_vec_push(arena, &block->preds[MIR_LINEAR], pred);
   util_vec_push(arena, &block->succs[MIR_LINEAR], succ);
   redirect(&mir_get_block(shader, pred)->succs[MIR_LINEAR], succ, id);
   mir_get_block(shader, succ)->preds[MIR_LINEAR].data[slot] = id;
   return id;
}

static void
renumber_edges(const mir_block *old, const uint32_t *new_index, mir_block_vec *edges, bool forward)
{
   for (uint32_t i = 0; i < edges->count; i++) {
      uint32_t index = edges->data[i].index;
      if (new_index[index] == MIR_NO_BLOCK)
         index = (forward ? old[index].succs : old[index].preds)[MIR_LINEAR].data[0].index;
      edges->data[i].index = new_index[index];
   }
}

void
mir_reorder_blocks(mir_shader *shader, const uint32_t *new_index)
{
   util_arena *scratch = &shader->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   uint32_t count = shader->blocks.count;
   const mir_block *old = util_memdup(scratch, shader->blocks.data, count * sizeof(mir_block));

   for (uint32_t i = 0; i < count; i++) {
      if (new_index[i] == MIR_NO_BLOCK) {
         shader->blocks.count--;
         continue;
      }
      mir_block *block = &shader->blocks.data[new_index[i]];
      *block = old[i];
      for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
         renumber_edges(old, new_index, &block->preds[graph], false);
         renumber_edges(old, new_index, &block->succs[graph], true);
      }
   }
   util_arena_restore(scratch, mark);
}

/* The copy runs at the end of the predecessor. For a linear source of a logical phi that is the
 * meaning of the phi: the source may have changed by the time that the wave reaches the block.
 */
static void
simplify_sources(mir_shader *shader, const mir_block *block, mir_instr *phi)
{
   mir_operand def = phi->operands[0];
   mir_graph graph = mir_graph_of(shader, def);
   assert(phi->num_srcs == block->preds[graph].count);

   for (unsigned i = 0; i < phi->num_srcs; i++) {
      mir_operand *src = &mir_srcs(phi)[i];
      bool is_simple = src->kind == MIR_OPERAND_TEMP
                          ? src->file == def.file && shader->temps.data[src->value].size == def.size
                          : src->kind != MIR_OPERAND_REG;
      if (is_simple)
         continue;

      mir_operand temp = mir_new_temp(shader, def.file, def.size);
      mir_instr *copy = mir_new_copy(shader, temp, *src);
      mir_place_beside(copy, phi);
      mir_insert_last(shader, mir_get_block(shader, block->preds[graph].data[i]), graph, copy);
      *src = temp;
   }
}

/* Turns a graph's phis into copies, and moves them to the first place that allows one. */
static void
phis_to_copies(mir_shader *shader, mir_block *block, mir_graph graph)
{
   util_arena *scratch = &shader->job->scratch;
   uint32_t end = mir_first_place(block, graph), kept = 0;
   mir_instr_vec copies = {0};

   for (uint32_t i = 0; i < end; i++) {
      mir_instr *instr = block->instrs.data[i];
      if (instr->op != MIR_OP_PHI || mir_graph_of(shader, instr->operands[0]) != graph) {
         block->instrs.data[kept++] = instr;
         continue;
      }
      mir_operand def = instr->operands[0];
      mir_instr *copy =
         mir_new_copy(shader, def, instr->num_srcs ? instr->operands[1] : mir_undef(def.size));
      mir_place_beside(copy, instr);
      copy->flags = graph == MIR_LINEAR ? MIR_INSTR_ENTRY : 0;
      shader->temps.data[def.value].def = copy;
      util_vec_push(scratch, &copies, copy);
   }
   for (uint32_t i = 0; i < copies.count; i++)
      block->instrs.data[kept + i] = copies.data[i];
}

void
mir_simplify_phis(mir_shader *shader)
{
   for (uint32_t b = 0; b < shader->blocks.count; b++) {
      mir_block *block = &shader->blocks.data[b];
      uint32_t num_phis = mir_count_phis(block);
      for (uint32_t i = 0; i < num_phis; i++)
         simplify_sources(shader, block, block->instrs.data[i]);

      for (unsigned graph = 0; num_phis && graph < MIR_GRAPH_COUNT; graph++) {
         if (block->preds[graph].count < 2)
            phis_to_copies(shader, block, (mir_graph)graph);
      }
   }
}
