/* The cases of an OpSwitch, in the order in which they are translated. */
#pragma once

#include "compiler/spirv/spirv_private.h"

typedef struct spv_case {
   uint32_t word, label; /* of its block */
   uint64_t literal;
   bool is_default;
} spv_case;

static inline spv_id *
spv_find_label(spv_translator *t, const spv_id *function, uint32_t id)
{
   spv_id *label = spv_peek(t, id);
   if (unlikely(label->kind != SPV_ID_LABEL || label->word < function->word ||
                label->word > function->function->end))
      spv_fail(t, "id %u is not a block of this function", id);
   return label;
}

/* Lists the default and the cases that need a test. Those of one block are together, and a block
 * comes just after the one that falls into it.
 */
spv_case *spv_list_cases(spv_translator *t, const spv_id *function, const uint32_t *w,
                         nir_value selector, uint32_t merge, uint32_t *count);
