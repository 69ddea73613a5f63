/* The dataflow engine. It always takes the earliest block that is out of date, so a loop settles
 * before anything after it is visited, and code outside loops is visited once.
 */
#include "compiler/mir/mir_dataflow.h"

typedef struct solver {
   const mir_shader *shader;
   const mir_dataflow *problem;
   util_arena *arena;
   void **entry;
   bool *stale;
   uint32_t next; /* no block before this one is stale */
} solver;

static bool
flow_into(solver *s, mir_block_id block, const void *state)
{
   if (s->entry[block.index])
      return s->problem->merge(s->problem->data, s->entry[block.index], state);

   s->entry[block.index] = util_memdup(s->arena, state, s->problem->state_size);
   return true;
}

static void
mark_stale(solver *s, mir_block_id block)
{
   s->stale[block.index] = true;
   s->next = MIN2(s->next, block.index);
}

static mir_block *
transfer(solver *s, mir_block_id id, void *state)
{
   mir_block *block = mir_get_block(s->shader, id);
   memcpy(state, s->entry[id.index], s->problem->state_size);
   s->problem->transfer(s->problem->data, block, state);
   return block;
}

static void
visit(solver *s, mir_block_id id, void *state, void *edge_state)
{
   mir_graph graph = s->problem->graph;
   const mir_block_vec *succs = &transfer(s, id, state)->succs[graph];

   for (uint32_t i = 0; i < succs->count; i++) {
      mir_block_id succ = succs->data[i];
      if (!flow_into(s, succ, state))
         continue;

      /* A block on an edge is laid out last, but belongs here in the order of visits. */
      if (mir_get_block(s->shader, succ)->flags & MIR_BLOCK_ON_EDGE) {
         succ = transfer(s, succ, edge_state)->succs[graph].data[0];
         if (!flow_into(s, succ, edge_state))
            continue;
      }
      mark_stale(s, succ);
   }
}

void **
mir_dataflow_solve(const mir_shader *shader, const mir_dataflow *problem, util_arena *arena)
{
   solver s = {
      .shader = shader,
      .problem = problem,
      .arena = arena,
      .entry = util_znew(arena, void *, shader->blocks.count),
      .stale = util_znew(arena, bool, shader->blocks.count),
   };
   void *state = util_alloc(arena, problem->state_size);
   void *edge_state = util_alloc(arena, problem->state_size);

   flow_into(&s, (mir_block_id){0}, problem->initial);
   mark_stale(&s, (mir_block_id){0});
   while (s.next < shader->blocks.count) {
      mir_block_id id = {s.next++};
      if (s.stale[id.index]) {
         s.stale[id.index] = false;
         visit(&s, id, state, edge_state);
      }
   }
   return s.entry;
}
