/* Divides the GRF between the two files, and runs the shared allocator within them.
 *
 * A thread has all 128 registers whatever it uses, so each file gets its demand and a share of what
 * is left over, which saves copies.
 */
#include "compiler/analysis/analysis.h"
#include "compiler/mir/mir_allocate.h"
#include "compiler/mir/mir_check.h"
#include "compiler/mir/mir_schedule.h"
#include "intel/compiler/intel_program.h"

#define DWORDS_PER_GRF 8
#define MAX_UNIFORM_GRFS (MIR_MAX_FILE_REGS / DWORDS_PER_GRF)

/* What the scheduler leaves free, because a full file costs copies. */
#define SPARE_LANE_UNITS 4
#define SPARE_UNIFORM_DWORDS 32
/* Likewise for the spiller, once it has to run. */
#define SPILL_SLACK_UNITS 2

static unsigned
spill_grfs(const intel_program *p)
{
   return 1 + intel_unit_grfs(p);
}

/* The linear graph goes through every block, but the thread may jump over some. So a uniform value
 * must not move inside a construct that it outlives.
 */
static bool
keeps_uniforms_in_place(const intel_program *p, uint32_t num_selected)
{
   const mir_shader *mir = p->mir;
   if (!mir->splits)
      return true;

   uint32_t *depth_of = util_znew(&p->job->scratch, uint32_t, num_selected);
   for (uint32_t id = 1, index = 0; id < num_selected; id++) {
      while (index + 1 < p->flow.count && p->flow.data[index + 1].first_temp <= id)
         index++;
      depth_of[id] = p->flow.data[index].depth;
   }
   for (unsigned i = 0; i < p->num_hoisted; i++)
      depth_of[p->hoisted[i].id] = 0;

   for (uint32_t index = 0; index < mir->blocks.count; index++) {
      const mir_instr_vec *instrs = &mir->blocks.data[index].instrs;
      for (uint32_t i = 0; i < instrs->count; i++) {
         mir_instr *copy = instrs->data[i];
         for (unsigned d = 0; copy->op == MIR_OP_COPY && d < copy->num_defs; d++) {
            mir_operand def = mir_defs(copy)[d];
            if (def.file == INTEL_FILE_UNIFORM && def.value < num_selected &&
                depth_of[def.value] < p->flow.data[index].depth)
               return false;
         }
      }
   }
   return true;
}

static void
lay_out(intel_program *p)
{
   const mir_shader *mir = p->mir;
   uint32_t slots = mir->files[INTEL_FILE_LANE].spill_slots;
   unsigned uniform_grfs = DIV_ROUND_UP(mir->files[INTEL_FILE_UNIFORM].high_water, DWORDS_PER_GRF);
   p->temp_grf = p->payload_grfs;
   p->uniform_grf = p->temp_grf + (slots ? spill_grfs(p) : 0);
   p->bank_grfs = mir->files[INTEL_FILE_LANE].high_water * intel_unit_grfs(p);
   p->lane_grf = INTEL_NUM_GRFS - p->bank_grfs * (p->width / p->bank_width);
   if (slots) {
      p->spill_offset = (uint32_t)util_align(p->scratch_size, 4);
      p->scratch_size = p->spill_offset + 4 * slots;
   }

   p->stats.registers = p->uniform_grf + uniform_grfs + INTEL_NUM_GRFS - p->lane_grf;
   p->stats.scalar_registers = mir->files[INTEL_FILE_UNIFORM].high_water;
   p->stats.spills = mir->files[INTEL_FILE_LANE].spills;
   p->stats.fills = mir->files[INTEL_FILE_LANE].fills;
   p->stats.splits = mir->splits;
}

/* A send that is not pure may be a store, a fence or a barrier, so nothing passes it. */
static mir_traits
describe(const mir_instr *instr)
{
   bool is_load = instr->op == INTEL_OP_SEND && (instr->flags & MIR_INSTR_PURE);
   return (mir_traits){is_load ? MIR_MOTION_LOAD : MIR_MOTION_ALU};
}

static void
schedule(mir_liveness *live, unsigned dwords, unsigned units)
{
   unsigned limits[MIR_MAX_FILES] = {
      [INTEL_FILE_UNIFORM] = dwords - MIN2(dwords, SPARE_UNIFORM_DWORDS),
      [INTEL_FILE_LANE] = units - MIN2(units, SPARE_LANE_UNITS),
   };
   mir_schedule(live, limits, describe);
}

/* The file is laid out to end at r127, so what lies above all else needs no move to end a thread.
 */
static void
aim_last_payload(const intel_program *p, const mir_liveness *live, unsigned units)
{
   mir_operand payload = p->last_payload;
   if (payload.kind != MIR_OPERAND_TEMP || payload.file != INTEL_FILE_LANE)
      return;
   unsigned size = p->mir->temps.data[payload.value].size;
   p->mir->hint.temp.id = payload.value;
   p->mir->hint.unit = MIN2(mir_demand(live, INTEL_FILE_LANE), units - size);
}

static intel_fit
allocate(intel_program *p, bool may_spill)
{
   mir_shader *mir = p->mir;
   const compiler_debug *debug = p->input->debug;
   const mir_snapshot *before = p->input->flags & COMPILER_VALIDATE ? mir_take_snapshot(mir) : NULL;
   uint32_t num_selected = mir->temps.count;
   mir_liveness *live = mir_analyze_liveness(mir);

   unsigned uniform_demand = mir_demand(live, INTEL_FILE_UNIFORM);
   unsigned uniform_grfs = DIV_ROUND_UP(uniform_demand, DWORDS_PER_GRF);
   bool is_capped = debug && debug->max_scalar_registers && !p->avoids_uniforms &&
                    uniform_demand > debug->max_scalar_registers;
   if (is_capped || uniform_grfs > MAX_UNIFORM_GRFS ||
       p->payload_grfs + spill_grfs(p) + uniform_grfs > INTEL_NUM_GRFS)
      return INTEL_TOO_MANY_UNIFORM_VALUES;

   unsigned unit = p->width / 8, demand = mir_demand(live, INTEL_FILE_LANE);
   unsigned least = mir_least_demand(live, INTEL_FILE_LANE);
   unsigned room = INTEL_NUM_GRFS - p->payload_grfs - uniform_grfs;
   if (demand * unit > room && !may_spill)
      return INTEL_TOO_MANY_LANE_VALUES;

   /* In a full uniform file a value has to move for a block, and often it may not. */
   unsigned slack = MIN2(p->uniform_slack, MAX_UNIFORM_GRFS - uniform_grfs);
   if (room >= slack + spill_grfs(p) + least * unit) {
      uniform_grfs += slack;
      room -= slack;
   }

   unsigned wanted = demand;
   if (debug && debug->max_registers)
      wanted = MIN2(demand, MAX2(least, debug->max_registers));
   if (wanted < demand || demand * unit > room)
      room -= spill_grfs(p);
   if (least * unit > room)
      return INTEL_TOO_MANY_UNIFORM_VALUES;

   unsigned used = MIN2(wanted, room / unit), spare = room - used * unit;
   unsigned units = wanted < demand ? used : used + spare / 2 / unit;
   uniform_grfs = MIN2(uniform_grfs + room - units * unit, MAX_UNIFORM_GRFS);

   schedule(live, uniform_grfs * DWORDS_PER_GRF, units);
   analysis_note_pressure(p->input->analysis, live, INTEL_FILE_LANE, 4);
   bool has_slack = demand > units && units >= least + 4 * SPILL_SLACK_UNITS;
   mir_spill(live, INTEL_FILE_LANE, units - (has_slack ? SPILL_SLACK_UNITS : 0));
   aim_last_payload(p, live, units);
   mir_assign(live,
              (unsigned[MIR_MAX_FILES]){
                 [INTEL_FILE_UNIFORM] = uniform_grfs * DWORDS_PER_GRF, [INTEL_FILE_LANE] = units});
   analysis_note_allocation(p->input->analysis, mir);
   if (before)
      mir_check_allocation(before, mir);
   assert(mir->blocks.count == p->flow.count);
   if (!keeps_uniforms_in_place(p, num_selected))
      return INTEL_UNIFORM_VALUE_MOVED;
   lay_out(p);
   return INTEL_FITS;
}

intel_fit
intel_allocate(intel_program *p, bool may_spill)
{
   util_arena_mark mark = util_arena_save(&p->job->scratch);
   intel_fit fit = allocate(p, may_spill);
   util_arena_restore(&p->job->scratch, mark);
   return fit;
}
