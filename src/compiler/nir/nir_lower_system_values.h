/* System values that follow from shader_root or from other system values, on any target. */
#pragma once

#include "compiler/nir/nir_builder.h"

/* For a back end's nir_lower_fn. Returns what replaces `old`, or NIR_NONE if it stays. With
 * `dispatch_base`, shader_root.base_workgroup is added to the hardware's workgroup id.
 */
nir_value nir_lower_system_value(nir_builder *b, const nir_instr *old, bool dispatch_base);
