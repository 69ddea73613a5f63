/* The walk behind nir_rebuild, for passes that also reshape control flow.
 *
 * Such a pass keeps a position in the old code. It handles what it wants to, and gives all other
 * instructions to nir_rebuild_step, which says where to go on. A step also copies the arithmetic
 * that follows, so a pass sees arithmetic only through `lower`.
 */
#pragma once

#include "compiler/nir/nir_builder.h"

typedef struct nir_rebuilder nir_rebuilder;

struct nir_rebuilder {
   nir_builder *b;
   nir_code old;
   const uint32_t *uses;
   nir_value *map; /* old value to new; for a block marker, its nir_block */
   nir_lower_fn *lower;

   /* Both are optional, and name a construct by the position of its first marker. on_edge may
    * change `args` before an edge is emitted, also where that is unreachable. on_merge gets the
    * results that no old phi took.
    */
   void (*on_edge)(nir_rebuilder *r, uint32_t construct);
   void (*on_merge)(nir_rebuilder *r, uint32_t construct, const nir_value *extra);
   nir_value_vec args;

   bool swaps_arms;
   util_arena_mark mark;
};

/* `extra_slots` more entries follow the values in `map`, all NIR_NONE. */
void nir_rebuild_begin(nir_rebuilder *r, nir_shader *shader, uint32_t extra_slots);
uint32_t nir_rebuild_step(nir_rebuilder *r, uint32_t position);
void nir_rebuild_rest(nir_rebuilder *r, uint32_t position); /* steps to the end */
void nir_rebuild_end(nir_rebuilder *r);

nir_value nir_rebuild_constant(nir_rebuilder *r, nir_value old);

/* Constants are emitted when first needed, since the walk may skip the place where they stood. */
static inline nir_value
nir_rebuild_map(nir_rebuilder *r, nir_value old)
{
   nir_value mapped = r->map[old.id];
   return likely(!nir_is_none(mapped)) || nir_is_none(old) ? mapped : nir_rebuild_constant(r, old);
}

static inline const nir_instr *
nir_rebuild_old(const nir_rebuilder *r, uint32_t position)
{
   return &r->old.instrs.data[position];
}

/* Whether the instruction is live, and at a place that the new code reaches. */
static inline bool
nir_rebuild_wants(const nir_rebuilder *r, uint32_t position)
{
   return r->uses[position] && !r->b->unreachable;
}

/* Sets `args` to what the edge at `edge` gives the phis that the new code keeps of `construct`. */
void nir_rebuild_edge(nir_rebuilder *r, uint32_t edge, uint32_t construct);

/* Gives the values in `args` to those phis. */
void nir_rebuild_merge(nir_rebuilder *r, uint32_t construct);

/* Whether the new code needs phi `index` of the construct. */
bool nir_rebuild_keeps_phi(const nir_rebuilder *r, uint32_t construct, unsigned index);
