/* Runs the shared allocator within the smallest occupancy step that the demand fits. Registers up
 * to there cost nothing. Only a demand above the last step that a workgroup allows is spilled.
 */
#include "asahi/compiler/agx_passes.h"
#include "compiler/analysis/analysis.h"
#include "compiler/mir/mir_allocate.h"
#include "compiler/mir/mir_check.h"
#include "compiler/mir/mir_schedule.h"

/* Units that the scheduler leaves free, because a full file costs copies. */
#define SPARE_UNITS 8

enum {
   MEMORY_SHARED = 1 << 0,
   MEMORY_PRIVATE = 1 << 1,
   MEMORY_DEVICE = 1 << 2,
};

/* Workgroup memory is read in order with arithmetic, so nothing is gained by reading it early. */
static mir_traits
describe(const mir_instr *instr)
{
   switch (instr->op) {
   case AGX_OP_DEVICE_LOAD:
   case AGX_OP_TEXTURE_LOAD:
   case AGX_OP_TEXTURE_SAMPLE:
      if (!(instr->flags & MIR_INSTR_PURE) || (instr->imm[0] & AGX_COHERENT))
         return (mir_traits){MIR_MOTION_BARRIER};
      return (mir_traits){MIR_MOTION_LOAD, MEMORY_DEVICE};
   case AGX_OP_STACK_LOAD: return (mir_traits){MIR_MOTION_LOAD, MEMORY_PRIVATE};
   case AGX_OP_STACK_STORE: return (mir_traits){MIR_MOTION_STORE, MEMORY_PRIVATE};
   case AGX_OP_DEVICE_STORE: return (mir_traits){MIR_MOTION_STORE, MEMORY_DEVICE};
   case AGX_OP_THREADGROUP_STORE: return (mir_traits){MIR_MOTION_STORE, MEMORY_SHARED};
   case AGX_OP_THREADGROUP_LOAD:
   case AGX_OP_UNIFORM_STORE:
   case AGX_OP_ST_VAR: return (mir_traits){MIR_MOTION_STORE};
   default: return (mir_traits){MIR_MOTION_ALU};
   }
}

bool
agx_allocate(agx_program *program, mir_shader *mir)
{
   util_arena *scratch = &program->job->scratch;
   util_arena_mark mark = util_arena_save(scratch);
   const mir_snapshot *before =
      program->input->flags & COMPILER_VALIDATE ? mir_take_snapshot(mir) : NULL;
   mir_liveness *live = mir_analyze_liveness(mir);

   unsigned demand = mir_demand(live, AGX_FILE_GPR);
   unsigned limit = agx_register_step(program, demand + AGX_FIRST_GPR) - AGX_FIRST_GPR;
   bool is_preamble = mir == program->preamble, fits = !is_preamble || demand <= limit;
   const compiler_debug *debug = program->input->debug;
   if (debug && !is_preamble)
      limit = mir_cap_limit(live, AGX_FILE_GPR, limit, 2 * debug->max_registers);

   if (fits) {
      mir_schedule(live, (unsigned[MIR_MAX_FILES]){limit - MIN2(limit, SPARE_UNITS)}, describe);
      if (!is_preamble)
         analysis_note_pressure(program->input->analysis, live, AGX_FILE_GPR, 2);
      mir_spill(live, AGX_FILE_GPR, limit);
      mir_assign(live, (unsigned[MIR_MAX_FILES]){limit});
      analysis_note_allocation(program->input->analysis, mir);
      if (before)
         mir_check_allocation(before, mir);
   }
   util_arena_restore(scratch, mark);
   return fits;
}
