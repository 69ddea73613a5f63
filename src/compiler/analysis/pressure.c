/* Register pressure at each instruction, and what is live where it peaks. Liveness keeps only the
 * sets at the ends of blocks, so this walks each block backwards from there.
 */
#include "compiler/analysis/analysis.h"
#include "compiler/mir/mir_liveness.h"

/* How many definitions to look through for a value's name. */
#define MAX_NAME_SEARCH 16

typedef struct meter {
   compiler_analysis *analysis;
   const mir_liveness *live;
   unsigned file, unit_bytes;
   uint32_t *live_in_walk; /* for each temp, the walk in which it is live */
   uint32_t walk, bytes;
   uint32_t peak_block, peak_index;
} meter;

static uint32_t
bytes_of(const meter *m, uint32_t temp)
{
   return m->live->shader->temps.data[temp].size * m->unit_bytes;
}

static void
set_live(meter *m, uint32_t temp, bool is_live)
{
   if (m->live->shader->temps.data[temp].file != m->file ||
       (m->live_in_walk[temp] == m->walk) == is_live)
      return;
   m->live_in_walk[temp] = is_live ? m->walk : 0;
   m->bytes += is_live ? bytes_of(m, temp) : -bytes_of(m, temp);
}

static void
start_at_end(meter *m, uint32_t block)
{
   mir_graph graph = m->live->shader->target->files[m->file].graph;
   m->walk++;
   m->bytes = 0;
   mir_set_difference all = mir_set_compare(m->live->blocks[block].out[graph], (mir_set){0});
   for (uint32_t member; mir_set_next(&all, &member);)
      set_live(m, m->live->members[graph].data[member], true);
}

static void
step_back(meter *m, const mir_instr *instr)
{
   unsigned count = instr->num_defs + (instr->op == MIR_OP_PHI ? 0 : instr->num_srcs);
   for (unsigned i = 0; i < count; i++) {
      if (instr->operands[i].kind == MIR_OPERAND_TEMP)
         set_live(m, instr->operands[i].value, i >= instr->num_defs);
   }
}

/* The peak is put at an instruction that has a line, if there is a choice. */
static void
measure_block(meter *m, uint32_t block)
{
   compiler_analysis *a = m->analysis;
   const nir_position *positions = a->shader->code.positions.data;
   const mir_instr_vec *instrs = &m->live->shader->blocks.data[block].instrs;
   start_at_end(m, block);
   for (uint32_t i = instrs->count; i--; step_back(m, instrs->data[i])) {
      uint32_t place = instrs->data[i]->position;
      a->pressure[place] = MAX2(a->pressure[place], m->bytes);
      bool is_better_place = positions[place].line && instrs->data[i]->op != MIR_OP_PHI;
      if (m->bytes + is_better_place > a->peak_pressure) {
         a->peak_pressure = m->bytes;
         a->peak_place = place;
         m->peak_block = block;
         m->peak_index = i;
      }
   }
}

/* Phis, copies and vectors have no name of their own, so they take a source's. A phi's last source
 * is the one that a loop computes.
 */
static nir_position
describe_temp(const meter *m, uint32_t temp)
{
   const nir_position *positions = m->analysis->shader->code.positions.data;
   const mir_temp_info *temps = m->live->shader->temps.data;
   uint32_t pending[MAX_NAME_SEARCH] = {temp}, count = 1;
   nir_position found = {0};
   for (uint32_t next = 0; next < count; next++) {
      mir_instr *def = temps[pending[next]].def;
      if (!def)
         continue;
      nir_position at = positions[def->position];
      if (at.variable)
         return at;
      found = found.line ? found : at;
      for (unsigned i = def->num_srcs; def->op < MIR_OP_FIRST_TARGET && i--;) {
         if (mir_srcs(def)[i].kind == MIR_OPERAND_TEMP && count < MAX_NAME_SEARCH)
            pending[count++] = mir_srcs(def)[i].value;
      }
   }
   return found;
}

static void
list_peak(meter *m)
{
   compiler_analysis *a = m->analysis;
   const mir_shader *mir = m->live->shader;
   const mir_instr_vec *instrs = &mir->blocks.data[m->peak_block].instrs;
   start_at_end(m, m->peak_block);
   for (uint32_t i = instrs->count; i-- > m->peak_index + 1;)
      step_back(m, instrs->data[i]);

   for (uint32_t temp = 1; temp < mir->temps.count; temp++) {
      if (m->live_in_walk[temp] == m->walk) {
         util_vec_push(&mir->job->arena, &a->live_at_peak,
                       (analysis_value){describe_temp(m, temp), bytes_of(m, temp)});
      }
   }
}

void
analysis_note_pressure(compiler_analysis *analysis, const mir_liveness *live, unsigned file,
                       unsigned unit_bytes)
{
   if (!analysis || !analysis->is_full)
      return;

   /* An earlier try may have been freed with its arena. */
   const mir_shader *mir = live->shader;
   analysis->pressure = util_znew(&mir->job->arena, uint32_t, analysis->shader->code.instrs.count);
   analysis->peak_pressure = analysis->peak_place = 0;
   memset(&analysis->live_at_peak, 0, sizeof(analysis->live_at_peak));

   meter m = {analysis, live, file, unit_bytes, util_znew(live->arena, uint32_t, mir->temps.count)};
   for (uint32_t block = 0; block < mir->blocks.count; block++)
      measure_block(&m, block);
   if (analysis->peak_pressure)
      list_peak(&m);
}
