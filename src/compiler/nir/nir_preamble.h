/* Which values a preamble computes, once for a whole draw or dispatch, into uniform registers.
 *
 * The code is not changed. A back end selects it twice: the instructions marked for the preamble,
 * in order and without control flow, and then or before that the ones marked for the main program.
 */
#pragma once

#include "compiler/nir/nir.h"

/* What a target says of an instruction whose sources are the same for all invocations. */
typedef enum nir_hoisting {
   NIR_HOIST_NEVER,
   NIR_HOIST_FREE, /* it costs nothing where it is used, so it is not worth a register */
   NIR_HOIST_WORTHWHILE,
} nir_hoisting;

typedef nir_hoisting nir_hoisting_fn(const nir_instr *instr, const void *data);

typedef enum nir_role {
   NIR_ROLE_MAIN = 1 << 0,     /* the main program runs this instruction */
   NIR_ROLE_PREAMBLE = 1 << 1, /* the preamble does */
   NIR_ROLE_STORED = 1 << 2,   /* the preamble leaves this value in a register */
} nir_role;

typedef struct nir_stored_value {
   nir_value value;
   uint32_t unit; /* of 16 bits; values of 64 bits come first, and all are naturally aligned */
} nir_stored_value;

typedef struct nir_preamble {
   const uint8_t *roles; /* nir_role, for each value */
   /* A value that repeats an earlier one shares its unit, and does not have NIR_ROLE_STORED. */
   UTIL_VEC(nir_stored_value) stored;
   uint32_t num_units;
} nir_preamble;

/* `uses` is from nir_count_uses. `classify` is shown only what may move: a load moves if its memory
 * is read-only, and out of control flow only if it cannot fault. The plan is in the scratch arena.
 */
nir_preamble nir_plan_preamble(const nir_shader *shader, const uint32_t *uses, uint32_t max_units,
                               nir_hoisting_fn *classify, const void *data);
