/* The state of control flow during selection: the open constructs, and the lane masks that change
 * inside them.
 */
#pragma once

#include "amd/compiler/amd_select_ops.h"

#define AMD_NO_FRAME UINT32_MAX

typedef struct amd_mask_version {
   mir_block_id block; /* it holds at the end of this block, and of later ones until the next */
   mir_operand mask;
} amd_mask_version;

/* A lane mask that collects bits as lanes arrive at a merge. It gets phis on the linear graph. */
typedef struct amd_mask_var {
   UTIL_VEC(amd_mask_version) versions;
   uint32_t owner;      /* the frame that it lives in */
   uint32_t last_write; /* a position in the NIR */
   bool starts_empty;
} amd_mask_var;

typedef struct amd_mask_change {
   amd_mask_var *var;
   uint32_t earlier_write; /* the last one before the frame that lists this change */
   mir_instr *loop_phi;
} amd_mask_change;

/* A logical edge that waits for its merge. */
typedef struct amd_arrival {
   mir_block_id from;
   uint32_t marker;
   mir_operand *args;
} amd_arrival;

/* An open `if`, `block` or `loop`. */
typedef struct amd_frame {
   uint32_t start, end; /* the positions of its first and last markers */
   uint32_t num_phis;
   uint32_t stop; /* the innermost divergent frame, itself included: lanes may wait at its merge */
   uint32_t loop; /* the innermost loop, itself included */
   bool divergent;
   bool escapes;      /* some lanes may leave it by a break that passes its end */
   bool ignores_exec; /* its next merge sets EXEC without reading it */

   mir_block_id first; /* the block that an `if` branches from, or a loop's header */
   mir_operand mask;   /* the lanes that its next merge brings back */
   mir_block_vec linear_edges;
   UTIL_VEC(amd_arrival) arrivals;

   amd_mask_var *arrived;  /* takes the place of `mask` in a block that lanes escape from */
   amd_mask_var *booleans; /* one for each phi, if it is divergent */
   UTIL_VEC(amd_mask_change) changes;
} amd_frame;

struct amd_flow {
   UTIL_VEC(amd_frame) frames;
   uint32_t *frame_of; /* by the position of an open block */
   const bool *escapes;
   mir_operand restored; /* a copy of EXEC during that epoch */
   uint32_t restored_epoch;
   unsigned loop_depth;
   bool reachable;
   bool has_full_waves;
};

static inline const nir_instr *
amd_marker_at(const amd_selector *s, uint32_t position)
{
   return amd_nir(s, (nir_value){position});
}

static inline bool
amd_is_unreachable(const nir_instr *marker)
{
   return marker->flags & NIR_FLAG_UNREACHABLE;
}

static inline amd_frame *
amd_innermost(amd_selector *s)
{
   return &util_vec_last(&s->flow->frames);
}

static inline bool
amd_is_live(const amd_selector *s, nir_value value)
{
   return s->uses[value.id];
}

/* The lanes that take an edge: the active ones for which `condition`, if any, holds. */
typedef struct amd_edge_lanes {
   nir_value condition;
   mir_operand mask; /* made when first needed */
} amd_edge_lanes;

/* amd_select_phis.c */

mir_operand amd_get_edge_lanes(amd_selector *s, amd_edge_lanes *lanes);
/* `condition` is an if's, or NIR_NONE for a block. */
void amd_create_booleans(amd_selector *s, amd_frame *frame, nir_value condition);
/* Returns an operand for each phi. Booleans of a divergent frame are merged at once instead. */
mir_operand *amd_pass_arguments(amd_selector *s, amd_frame *frame, const nir_value *args,
                                amd_edge_lanes *lanes);
void amd_join_logical_edges(amd_selector *s, const amd_frame *frame);

/* Gives the loop's phis their first values, and returns the file of each for amd_add_loop_phis. */
const bool *amd_enter_loop(amd_selector *s, const nir_instr *loop);
void amd_add_loop_phis(amd_selector *s, const nir_instr *loop, const bool *in_vgprs);
void amd_close_loop_phis(amd_selector *s, const nir_instr *end);

/* amd_mask_vars.c */

/* These act on the innermost frame. A constant `initial` is zero. */
void amd_mask_var_init(amd_selector *s, amd_mask_var *var, mir_operand initial);
void amd_mask_var_add(amd_selector *s, amd_mask_var *var, mir_operand lanes);
/* Gives phis, in the current block, to the masks that changed on the way to it. */
void amd_merge_masks(amd_selector *s);
/* Goes back to the masks as they were at the end of a block. */
void amd_rewind_masks(amd_selector *s, mir_block_id block);
/* The current block is the last of the loop. */
void amd_close_loop_masks(amd_selector *s);
void amd_pass_masks_outwards(amd_selector *s);

static inline mir_operand
amd_mask_var_read(const amd_mask_var *var)
{
   return util_vec_last(&var->versions).mask;
}
