/* The passes over NIR. Each returns at once if the shader holds nothing for it. */
#pragma once

#include "compiler/nir/nir_builder.h"
#include "compiler/pipeline_state.h"

/* Replaces registers with phis, and gives phis to values that are used outside their scope. */
void nir_lower_regs_to_ssa(nir_shader *shader);

/* Replaces the phis after one marker with registers; with NIR_NONE, all phis. */
void nir_lower_phis_to_regs(nir_shader *shader, nir_value marker);

void nir_unroll_loops(nir_shader *shader);

/* Turns private arrays into registers where every index is constant. With `all`, the other arrays
 * go too: to selects, constant data or scratch memory. Leaves the shader in SSA.
 */
void nir_promote_vars(nir_shader *shader, bool all);

/* Turns blocks whose breaks only skip the rest of them into `if`s. */
void nir_simplify_control_flow(nir_shader *shader);

/* Leaves `demote` and `break` in place of `terminate`. */
void nir_lower_terminate(nir_shader *shader);

/* Replaces loads of what was just stored, and drops stores that are overwritten unread. */
void nir_forward_stores(nir_shader *shader);

/* Has one lane do the atomics of a subgroup whose lanes agree on the address. */
void nir_combine_atomics(nir_shader *shader);

/* Joins neighbouring loads and stores, and folds constant offsets into them. To save a rebuild,
 * it shows the other instructions to `lower`, which may be NULL.
 */
void nir_vectorize_memory(nir_shader *shader, nir_lower_fn *lower, void *data);

/* Moves instructions down to their users and out of loops, minding register pressure. */
void nir_move_code(nir_shader *shader);

/* Drops the varyings that the fragment shader (which may be NULL) does not read, moves constant
 * ones into it, and packs the rest.
 */
void nir_link_varyings(nir_shader *vertex, nir_shader *fragment);

/* Drops the colour outputs that no target takes. */
void nir_link_color_targets(nir_shader *fragment, const shader_graphics_state *state);

/* Turns an access through a non-uniform resource into a loop over the distinct indices. */
void nir_lower_non_uniform(nir_shader *shader);

typedef struct nir_resource_layout {
   const shader_layout *layout;
   const uint16_t *descriptor_sizes; /* compiler_target's */
} nir_resource_layout;

/* Emits the descriptor load that replaces a `resource` instruction. */
nir_value nir_lower_resource(nir_builder *b, const nir_resource_layout *where, uint32_t id,
                             nir_value index);
