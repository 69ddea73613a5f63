/* Forward dataflow over a shader's edges, to a fixed point.
 *
 * A pass supplies two functions and never sees an edge or a list of predecessors, so it cannot
 * merge the wrong block's state.
 */
#pragma once

#include "compiler/mir/mir.h"

typedef struct mir_dataflow {
   mir_graph graph;
   size_t state_size;   /* states are copied as bytes */
   const void *initial; /* the state at the start of the first block */

   /* Widens `into` to cover `from`, and says whether it changed. The first state to reach a block
    * is copied instead.
    */
   bool (*merge)(void *data, void *into, const void *from);
   /* Turns the state at a block's start into the state at its end. It may be called many times. */
   void (*transfer)(void *data, mir_block *block, void *state);
   void *data;
} mir_dataflow;

/* Returns the state at the start of each block, or NULL for one that the graph does not reach. The
 * last call of `transfer` on a block started from that state.
 */
void **mir_dataflow_solve(const mir_shader *shader, const mir_dataflow *problem, util_arena *arena);
