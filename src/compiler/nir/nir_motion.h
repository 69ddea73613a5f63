/* What the passes that move instructions share: an estimate of register pressure, and the
 * reordering itself. Both need the flags of nir_analyze_divergence, and reordering keeps them.
 */
#pragma once

#include "compiler/nir/nir.h"

typedef enum nir_file {
   NIR_FILE_LANES,
   NIR_FILE_UNIFORM,
   NIR_FILE_COUNT,
} nir_file;

/* In 16-bit units. */
typedef struct nir_units {
   int32_t in[NIR_FILE_COUNT];
} nir_units;

typedef struct nir_pressure {
   uint32_t *last_use; /* of each value or a view of it; the end of any loop that it outlives */
   nir_units *live;    /* after each instruction */
   nir_units peak;
} nir_pressure;

/* A view is an instruction that back ends fold into its users, so it keeps its source live and
 * takes no register of its own.
 */
static inline bool
nir_is_view(const nir_instr *instrs, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_FNEG:
   case NIR_OP_FABS:
   case NIR_OP_UNPACK_HIGH: return true;
   case NIR_OP_U2U: return instr->bit_size < instrs[instr->src[0].id].bit_size;
   case NIR_OP_F2F: return instr->bit_size > instrs[instr->src[0].id].bit_size;
   default: return false;
   }
}

static inline nir_file
nir_file_of(const nir_shader *shader, const nir_instr *instr)
{
   nir_uniform_file has = shader->options->uniform_file;
   if (instr->bit_size == 1 || instr->bit_size == NIR_HANDLE_BITS)
      return NIR_FILE_UNIFORM;
   bool is_held = has == NIR_UNIFORM_ALL ||
                  (has == NIR_UNIFORM_INTEGERS && !nir_op_has(instr->op, NIR_PROP_FLOAT));
   return is_held && !(instr->flags & NIR_FLAG_DIVERGENT) ? NIR_FILE_UNIFORM : NIR_FILE_LANES;
}

/* Of one result. A boolean counts as a lane mask. */
static inline int32_t
nir_units_of(const nir_shader *shader, const nir_instr *instr)
{
   if (instr->op <= NIR_OP_UNDEF || !instr->num_results)
      return 0;
   if (instr->bit_size == 1)
      return 4;
   return MAX2(instr->bit_size / 16, shader->options->prefers_halves ? 1 : 2);
}

/* Each value is live from its definition to its last use in the array, whatever arms lie between.
 * The result is in the job's scratch arena.
 */
nir_pressure nir_estimate_pressure(const nir_shader *shader, const uint32_t *uses);

/* The per-lane units that cost the shader no occupancy. */
int32_t nir_free_units(const nir_shader *shader);

/* Moves each instruction with an anchor to just before the one at that position, which has none.
 * Those with the same anchor come in the order in which it needs them. Dead code is dropped.
 */
void nir_reorder(nir_shader *shader, const uint32_t *uses, const uint32_t *anchors);

/* Each returns whether it moved anything, after which `uses` and `pressure` are stale. */
bool nir_sink(nir_shader *shader, const uint32_t *uses, const nir_pressure *pressure);
bool nir_hoist(nir_shader *shader, const uint32_t *uses, const nir_pressure *pressure);
