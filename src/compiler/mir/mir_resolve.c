/* Puts a parallel copy on each edge whose ends disagree about where a value is. Only edges into a
 * merge can: a block with one predecessor starts with that predecessor's registers.
 */
#include "compiler/mir/mir_assigner.h"

void
mir_add_move(mir_assigner *a, mir_operand def, mir_operand src)
{
   bool is_register = src.kind == MIR_OPERAND_TEMP || src.kind == MIR_OPERAND_REG;
   if (src.kind == MIR_OPERAND_UNDEF || (src.kind == def.kind && is_register && src.reg == def.reg))
      return;

   def.flags = src.flags = 0;
   util_vec_push(a->arena, &a->moves, (mir_operand_pair){def, src});
}

mir_instr *
mir_take_moves(mir_assigner *a)
{
   mir_instr *copy = mir_new_instr(a->shader, MIR_OP_COPY, a->moves.count, a->moves.count);
   for (uint32_t i = 0; i < a->moves.count; i++) {
      mir_defs(copy)[i] = a->moves.data[i].def;
      mir_srcs(copy)[i] = a->moves.data[i].src;
   }
   a->moves.count = 0;
   return copy;
}

typedef struct resolver {
   mir_assigner *a;
   /* For each temp: 1 + its register at that end of the edge, or 0 if it is at home. */
   uint16_t *at_pred, *at_succ;
} resolver;

static void
load_places(uint16_t *places, mir_placements away, bool load)
{
   for (uint32_t i = 0; i < away.count; i++)
      places[away.data[i].temp] = load ? (uint16_t)(away.data[i].reg + 1) : 0;
}

static mir_operand
locate(const resolver *r, const uint16_t *places, uint32_t id)
{
   return mir_placed(r->a, id, places[id] ? places[id] - 1u : r->a->temps[id].home);
}

static void
move_live_in(resolver *r, uint32_t succ, mir_graph graph, uint32_t id)
{
   if (mir_is_live_in(r->a->live, succ, graph, id))
      mir_add_move(r->a, locate(r, r->at_succ, id), locate(r, r->at_pred, id));
}

static void
gather_moves(resolver *r, uint32_t pred, uint32_t succ, uint32_t slot, mir_graph graph)
{
   mir_assigner *a = r->a;
   const mir_assigned_block *block = &a->blocks[succ];
   mir_placements out = a->blocks[pred].away_out[graph], in = block->away_in[graph];
   load_places(r->at_pred, out, true);

   for (uint32_t i = 0; i < block->num_phis; i++) {
      mir_operand def = block->phis[i]->operands[0];
      if (mir_graph_of(a->shader, def) != graph)
         continue;
      mir_operand src = mir_srcs(block->phis[i])[slot];
      if (src.kind == MIR_OPERAND_TEMP)
         src = locate(r, r->at_pred, src.value);
      mir_add_move(a, locate(r, r->at_succ, def.value), src);
   }
   for (uint32_t i = 0; i < in.count; i++)
      move_live_in(r, succ, graph, in.data[i].temp);
   for (uint32_t i = 0; i < out.count; i++) {
      if (!r->at_succ[out.data[i].temp])
         move_live_in(r, succ, graph, out.data[i].temp);
   }
   load_places(r->at_pred, out, false);
}

/* Moves that write only dead registers can run before the branch, whichever way it goes. */
static bool
claim_before_branch(mir_assigner *a, mir_reg_mask *used)
{
   for (unsigned claim = 0; claim < 2; claim++) {
      for (uint32_t i = 0; i < a->moves.count; i++) {
         mir_operand def = a->moves.data[i].def;
         unsigned reg = def.reg - a->files[def.file].desc->first_reg;
         if (claim)
            mir_mask_set(&used[def.file], reg, def.size);
         else if (mir_mask_get(&used[def.file], reg, def.size))
            return false;
      }
   }
   return true;
}

static void
resolve_block(resolver *r, mir_block_id succ, mir_graph graph)
{
   mir_assigner *a = r->a;
   mir_block_vec preds = mir_get_block(a->shader, succ)->preds[graph];
   load_places(r->at_succ, a->blocks[succ.index].away_in[graph], true);

   for (uint32_t slot = 0; slot < preds.count; slot++) {
      mir_block_id host = preds.data[slot];
      gather_moves(r, host.index, succ.index, slot, graph);
      if (!a->moves.count)
         continue;

      if (mir_get_block(a->shader, host)->succs[graph].count > 1 &&
          !claim_before_branch(a, a->blocks[host.index].used_at_branch))
         host = mir_split_edge(a->shader, succ, slot);
      mir_insert_last(a->shader, mir_get_block(a->shader, host), graph, mir_take_moves(a));
   }
   load_places(r->at_succ, a->blocks[succ.index].away_in[graph], false);
}

void
mir_resolve_edges(mir_assigner *a)
{
   uint32_t count = a->shader->blocks.count;
   if (count == 1)
      return;

   resolver r = {
      .a = a,
      .at_pred = util_znew(a->arena, uint16_t, a->shader->temps.count),
      .at_succ = util_znew(a->arena, uint16_t, a->shader->temps.count),
   };
   for (mir_block_id succ = {0}; succ.index < count; succ.index++) {
      for (unsigned graph = 0; graph < MIR_GRAPH_COUNT; graph++) {
         if (mir_get_block(a->shader, succ)->preds[graph].count > 1)
            resolve_block(&r, succ, (mir_graph)graph);
      }
   }
}
