/* The passes over NIR. Each returns at once if the shader holds nothing for it. */
#pragma once

#include "compiler/nir/nir.h"
#include "compiler/pipeline_state.h"

/* Replaces registers with phis, and gives phis to values that are used outside their scope. */
void nir_lower_regs_to_ssa(nir_shader *shader);

/* Replaces the phis after one marker with registers; with NIR_NONE, all phis. */
void nir_lower_phis_to_regs(nir_shader *shader, nir_value marker);

/* Returns whether it unrolled any. */
bool nir_unroll_loops(nir_shader *shader);

/* Turns private arrays into registers where every index is constant. With `all`, the other arrays
 * go too: to selects, constant data or scratch memory.
 */
void nir_promote_vars(nir_shader *shader, bool all);

/* Turns short `if`s into selects, and blocks that only skip their own end into `if`s. */
void nir_simplify_control_flow(nir_shader *shader);

/* Leaves `demote` and `break` in place of `terminate`. */
void nir_lower_terminate(nir_shader *shader);

/* Joins neighbouring loads and stores, and folds constant offsets into them. */
void nir_vectorize_memory(nir_shader *shader);

/* Drops the varyings that the fragment shader (which may be NULL) does not read, and moves constant
 * ones into it.
 */
void nir_link_varyings(nir_shader *vertex, nir_shader *fragment);

/* Replaces `resource` with descriptor loads. An access through a non-uniform one becomes a loop
 * over the distinct indices. `descriptor_sizes` is compiler_target's.
 */
void nir_lower_resources(nir_shader *shader, const shader_layout *layout,
                         const uint16_t *descriptor_sizes);
