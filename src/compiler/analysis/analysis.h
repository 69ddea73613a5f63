/* What the compiler notes about a shader when positions are kept. Nothing reads these notes while
 * compiling, so they cannot change the code. A *place* is the index of a NIR instruction as the
 * back end selects it, which is what mir_instr.position holds; 0 is none.
 */
#pragma once

#include "compiler/analysis/lines.h"
#include "compiler/nir/nir.h"

typedef struct mir_liveness mir_liveness;
typedef struct mir_shader mir_shader;

/* The code from `offset` on comes from `place`. */
typedef struct analysis_mark {
   uint32_t offset, place;
} analysis_mark;

typedef struct analysis_value {
   nir_position position;
   uint32_t bytes; /* in each lane */
} analysis_value;

typedef enum analysis_branching {
   ANALYSIS_NO_BRANCH,
   ANALYSIS_UNIFORM,
   ANALYSIS_DIVERGENT,
} analysis_branching;

struct compiler_analysis {
   nir_shader *shader;
   UTIL_VEC(analysis_mark) marks; /* by rising offset */

   /* The rest needs COMPILER_ANALYZE. Pressure is in bytes for each lane, before spilling. */
   bool is_full;
   uint8_t *branching; /* an analysis_branching for each place */
   uint32_t *pressure; /* for each place */
   uint32_t peak_pressure, peak_place;
   UTIL_VEC(analysis_value) live_at_peak;
   bool was_narrowed; /* the subgroup was made smaller, for lack of registers */
};

/* For back ends. The `note` functions do nothing if `analysis` is NULL. */

void analysis_add_mark(compiler_analysis *analysis, uint32_t offset, uint32_t place);

/* Call it before each instruction. One without a place goes with the instruction before it. To lay
 * code down again, just go back to its offset.
 */
static inline void
analysis_note_code(compiler_analysis *analysis, uint32_t offset, uint32_t place)
{
   if (unlikely(analysis))
      analysis_add_mark(analysis, offset, place);
}

/* Call it between scheduling and spilling, with the per-lane file. The last call counts. */
void analysis_note_pressure(compiler_analysis *analysis, const mir_liveness *live, unsigned file,
                            unsigned unit_bytes);

/* Call it after allocation. It gives places to the copies and spills that have none. */
void analysis_note_allocation(const compiler_analysis *analysis, mir_shader *mir);

/* For the compiler, before and after the back end. */
compiler_analysis *analysis_begin(nir_shader *shader, bool is_full);
void analysis_finish(compiler_analysis *analysis, compiler_binary *binary);
