/* Register pressure before selection, from live intervals over the flat array. */
#include "compiler/nir/nir_motion.h"

/* A value from outside more loops than this is taken to live through the outermost. */
#define MAX_LOOP_SEARCH 8

typedef struct estimator {
   const nir_instr *instrs;
   uint32_t *last_use;
   UTIL_VEC(uint32_t) loops;
} estimator;

static ALWAYS_INLINE void
note_use(estimator *e, nir_value value, uint32_t position)
{
   uint32_t depth = e->loops.count;
   if (depth && value.id < e->loops.data[depth - 1]) {
      uint32_t nearest = depth;
      while (--depth && value.id < e->loops.data[depth - 1] && nearest - depth < MAX_LOOP_SEARCH) {
      }
      depth = nearest - depth < MAX_LOOP_SEARCH ? depth : 0;
      position = e->instrs[e->loops.data[depth]].imm;
   }
   e->last_use[value.id] = MAX2(e->last_use[value.id], position);
}

static void
find_last_uses(estimator *e, const nir_shader *shader, const uint32_t *uses)
{
   for (uint32_t i = shader->code.instrs.count - 1; i > 0; i--) {
      const nir_instr *instr = &e->instrs[i];
      if (instr->op == NIR_OP_END_LOOP)
         util_vec_push(&shader->job->scratch, &e->loops, instr->imm);
      else if (instr->op == NIR_OP_LOOP)
         e->loops.count--;
      if (!uses[i] || instr->op <= NIR_OP_RESULT)
         continue;

      const nir_value *srcs = nir_srcs(shader, instr);
      uint32_t position = nir_is_view(e->instrs, instr) ? MAX2(e->last_use[i], i) : i;
      for (unsigned s = 0; s < instr->num_srcs; s++) {
         note_use(e, srcs[s], position);
         e->last_use[srcs[s].id] = MAX2(e->last_use[srcs[s].id], position);
      }
   }
}

nir_pressure
nir_estimate_pressure(const nir_shader *shader, const uint32_t *uses)
{
   util_arena *scratch = &shader->job->scratch;
   uint32_t count = shader->code.instrs.count;
   estimator e = {.instrs = shader->code.instrs.data,
                  .last_use = util_znew(scratch, uint32_t, count)};
   find_last_uses(&e, shader, uses);

   /* An entry holds what dies there until the walk reaches it. */
   nir_pressure pressure = {.last_use = e.last_use, .live = util_znew(scratch, nir_units, count)};
   nir_units now = {0};
   for (uint32_t i = 1; i < count; i++) {
      const nir_instr *instr = &e.instrs[i];
      if (e.last_use[i] > i && !nir_is_view(e.instrs, instr)) {
         nir_file file = nir_file_of(shader, instr);
         int32_t units = nir_units_of(shader, instr);
         now.in[file] += units;
         pressure.live[e.last_use[i]].in[file] += units;
      }
      for (unsigned file = 0; file < NIR_FILE_COUNT; file++) {
         now.in[file] -= pressure.live[i].in[file];
         pressure.peak.in[file] = MAX2(pressure.peak.in[file], now.in[file]);
      }
      pressure.live[i] = now;
   }
   return pressure;
}

int32_t
nir_free_units(const nir_shader *shader)
{
   return (int32_t)(shader->options->free_registers * 2 / MAX2(shader->info.subgroup_size, 1));
}
