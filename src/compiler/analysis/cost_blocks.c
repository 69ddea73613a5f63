/* The control flow graph of decoded code. A backward branch need not close a loop, since blocks may
 * be laid out of line, so loops come from a depth-first search.
 */
#include "compiler/analysis/cost.h"

typedef struct node {
   uint32_t entered, left; /* times of the search; 0 if it did not come here */
   uint32_t header;        /* of the innermost loop around it, not counting its own */
   uint32_t merged;        /* a block of the loops that have been collapsed over it, or itself */
   bool is_header;
   UTIL_VEC(uint32_t) preds;
} node;

typedef struct graph {
   util_arena *arena;
   cost_block *blocks;
   node *nodes;
   UTIL_VEC(uint32_t) preorder, stack;
} graph;

/* The first step at or after an offset. */
static uint32_t
find_step(const cost_estimate *estimate, uint32_t offset)
{
   uint32_t low = 0, high = estimate->steps.count;
   while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (estimate->steps.data[middle].offset < offset)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static bool
has_target(const cost_step *step)
{
   return step->flow == COST_FLOW_BRANCH || step->flow == COST_FLOW_JUMP;
}

static void
cut_blocks(util_job *job, cost_estimate *estimate)
{
   const cost_step *steps = estimate->steps.data;
   uint32_t count = estimate->steps.count;
   bool *starts = util_znew(&job->scratch, bool, count + 1);
   for (uint32_t i = 0; i < count; i++) {
      starts[i + 1] |= steps[i].flow != COST_FLOW_NEXT;
      if (has_target(&steps[i]))
         starts[find_step(estimate, steps[i].target)] = true;
   }

   uint32_t *block_of = util_new(&job->scratch, uint32_t, count + 1);
   block_of[count] = COST_NO_BLOCK;
   for (uint32_t i = 0; i < count; i++) {
      if (!i || starts[i])
         util_vec_push(&job->arena, &estimate->blocks, (cost_block){.first = i});
      util_vec_last(&estimate->blocks).end = i + 1;
      block_of[i] = estimate->blocks.count - 1;
   }
   for (uint32_t i = 0; i < estimate->blocks.count; i++) {
      cost_block *block = &estimate->blocks.data[i];
      const cost_step *last = &steps[block->end - 1];
      bool goes_on = last->flow == COST_FLOW_NEXT || last->flow == COST_FLOW_BRANCH;
      block->next = goes_on ? block_of[block->end] : COST_NO_BLOCK;
      block->taken = has_target(last) ? block_of[find_step(estimate, last->target)] : COST_NO_BLOCK;
   }
}

static void
enter(graph *g, uint32_t index)
{
   const cost_block *block = &g->blocks[index];
   util_vec_push(g->arena, &g->preorder, index);
   util_vec_push(g->arena, &g->stack, index);
   g->nodes[index].entered = g->preorder.count;
   g->nodes[index].header = COST_NO_BLOCK;
   g->nodes[index].merged = index;
   if (block->next != COST_NO_BLOCK)
      util_vec_push(g->arena, &g->nodes[block->next].preds, index);
   if (block->taken != COST_NO_BLOCK)
      util_vec_push(g->arena, &g->nodes[block->taken].preds, index);
}

static void
search(graph *g)
{
   enter(g, 0);
   while (g->stack.count) {
      const cost_block *block = &g->blocks[util_vec_last(&g->stack)];
      if (block->next != COST_NO_BLOCK && !g->nodes[block->next].entered)
         enter(g, block->next);
      else if (block->taken != COST_NO_BLOCK && !g->nodes[block->taken].entered)
         enter(g, block->taken);
      else
         g->nodes[util_vec_pop(&g->stack)].left = g->preorder.count;
   }
}

static uint32_t
outermost(graph *g, uint32_t index)
{
   while (g->nodes[index].merged != index)
      index = g->nodes[index].merged = g->nodes[g->nodes[index].merged].merged;
   return index;
}

static void
push_preds_under(graph *g, uint32_t index, const node *header)
{
   const node *from = &g->nodes[index];
   for (uint32_t i = 0; i < from->preds.count; i++) {
      uint32_t entered = g->nodes[from->preds.data[i]].entered;
      if (entered >= header->entered && entered <= header->left)
         util_vec_push(g->arena, &g->stack, from->preds.data[i]);
   }
}

/* Tarjan's method: walk back from the back edges, over inner loops that are already one node. */
static void
collapse_loop(graph *g, uint32_t index)
{
   node *header = &g->nodes[index];
   push_preds_under(g, index, header);
   header->is_header = g->stack.count;
   while (g->stack.count) {
      uint32_t member = outermost(g, util_vec_pop(&g->stack));
      if (member != index) {
         g->nodes[member].header = g->nodes[member].merged = index;
         push_preds_under(g, member, header);
      }
   }
}

void
cost_find_blocks(util_job *job, cost_estimate *estimate)
{
   util_arena_mark mark = util_arena_save(&job->scratch);
   cut_blocks(job, estimate);
   graph g = {.arena = &job->scratch,
              .blocks = estimate->blocks.data,
              .nodes = util_znew(&job->scratch, node, estimate->blocks.count)};
   if (estimate->blocks.count)
      search(&g);

   for (uint32_t i = g.preorder.count; i--;)
      collapse_loop(&g, g.preorder.data[i]);
   for (uint32_t i = 0; i < g.preorder.count; i++) {
      const node *n = &g.nodes[g.preorder.data[i]];
      cost_block *block = &g.blocks[g.preorder.data[i]];
      block->is_reached = true;
      block->loop_depth =
         n->is_header + (n->header == COST_NO_BLOCK ? 0 : g.blocks[n->header].loop_depth);
   }
   util_arena_restore(&job->scratch, mark);
}
