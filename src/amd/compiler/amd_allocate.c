/* Chooses the register limits, and runs the shared allocator within them.
 *
 * Every wave gets all the SGPRs, so only VGPRs bear on occupancy. The limit is the top of the
 * occupancy step that the demand falls in: registers up to there cost nothing and save copies.
 * VGPRs are spilled only when a workgroup would not fit otherwise.
 */
#include "amd/compiler/amd_allocate.h"

#include "compiler/analysis/analysis.h"
#include "compiler/mir/mir_allocate.h"
#include "compiler/mir/mir_check.h"
#include "compiler/mir/mir_schedule.h"

/* Registers that the scheduler leaves free, because a full file costs copies. */
#define SPARE_SGPRS 16
#define SPARE_VGPRS 2

enum {
   MEMORY_SHARED = 1 << 0,
   MEMORY_PRIVATE = 1 << 1,
   MEMORY_DEVICE = 1 << 2,
};

/* Scalar loads and samples read only what the shader cannot write. A load with cache bits may be
 * volatile or atomic, so it keeps its place among the others.
 */
static mir_traits
describe(const mir_instr *instr)
{
   const amd_op_info *info = &amd_op_infos[instr->op];
   if (info->format == AMD_FORMAT_EXP)
      return (mir_traits){MIR_MOTION_STORE};
   if (!(info->properties & (AMD_PROP_LOAD | AMD_PROP_STORE)))
      return (mir_traits){MIR_MOTION_ALU};

   uint8_t memory = info->format == AMD_FORMAT_DS        ? MEMORY_SHARED
                    : info->format == AMD_FORMAT_SCRATCH ? MEMORY_PRIVATE
                                                         : MEMORY_DEVICE;
   if (info->properties & AMD_PROP_STORE)
      return (mir_traits){MIR_MOTION_STORE, memory};
   if (instr->imm[1] & AMD_MEM_GLC)
      return (mir_traits){MIR_MOTION_BARRIER};
   bool is_constant = info->format == AMD_FORMAT_SMEM || (info->properties & AMD_PROP_SAMPLER);
   return (mir_traits){MIR_MOTION_LOAD, is_constant ? 0 : memory};
}

static unsigned
take_scratch(amd_program *program, uint32_t words)
{
   if (!words)
      return 0;
   uint32_t offset = (uint32_t)util_align(program->scratch_size, 4);
   program->scratch_size = offset + words * 4;
   return offset;
}

static void
place_sgpr_slots(amd_program *program, amd_spill_layout *layout)
{
   uint32_t slots = program->mir->files[AMD_FILE_SGPR].spill_slots;
   if (!slots)
      return;

   layout->first_wave_vgpr = program->num_wave_vgprs;
   layout->num_lane_vgprs =
      MIN2(DIV_ROUND_UP(slots, program->wave_size), amd_max_vgprs(program, 1) / 4);
   program->num_wave_vgprs += layout->num_lane_vgprs;

   uint32_t in_lanes = layout->num_lane_vgprs * program->wave_size;
   if (slots > in_lanes) {
      program->num_wave_vgprs += AMD_STAGING_VGPRS;
      layout->sgpr_offset =
         take_scratch(program, DIV_ROUND_UP(slots - in_lanes, AMD_SGPRS_PER_SCRATCH_WORD));
   }
}

static unsigned
vgpr_limit(const amd_program *program, unsigned demand)
{
   unsigned waves = amd_waves_per_simd(program, demand + program->num_wave_vgprs);
   return amd_max_vgprs(program, MAX2(waves, 1)) - program->num_wave_vgprs;
}

static void
schedule(const amd_program *program, mir_liveness *live, unsigned sgprs)
{
   unsigned vgprs = vgpr_limit(program, mir_demand(live, AMD_FILE_VGPR));
   unsigned limits[MIR_MAX_FILES] = {
      [AMD_FILE_SGPR] = sgprs - MIN2(sgprs, SPARE_SGPRS),
      [AMD_FILE_VGPR] = vgprs - SPARE_VGPRS,
   };
   mir_schedule(live, limits, describe);
}

void
amd_allocate(amd_program *program)
{
   mir_shader *mir = program->mir;
   const mir_file *files = mir->target->files;
   const compiler_debug *debug = program->input->debug;
   util_arena_mark mark = util_arena_save(&program->job->scratch);

   const mir_snapshot *before =
      program->input->flags & COMPILER_VALIDATE ? mir_take_snapshot(mir) : NULL;
   mir_liveness *live = mir_analyze_liveness(mir);
   amd_spill_layout layout = {0};

   unsigned sgprs = files[AMD_FILE_SGPR].num_regs;
   sgprs -= sgprs % files[AMD_FILE_SGPR].max_alignment;
   sgprs = mir_cap_limit(live, AMD_FILE_SGPR, sgprs, debug ? debug->max_scalar_registers : 0);
   schedule(program, live, sgprs);
   analysis_note_pressure(program->input->analysis, live, AMD_FILE_VGPR, 4);
   mir_spill(live, AMD_FILE_SGPR, sgprs);
   place_sgpr_slots(program, &layout);

   unsigned vgprs = vgpr_limit(program, mir_demand(live, AMD_FILE_VGPR));
   vgprs = mir_cap_limit(live, AMD_FILE_VGPR, vgprs, debug ? debug->max_registers : 0);
   mir_spill(live, AMD_FILE_VGPR, vgprs);
   layout.vgpr_offset = take_scratch(program, mir->files[AMD_FILE_VGPR].spill_slots);

   mir_assign(live, (unsigned[MIR_MAX_FILES]){[AMD_FILE_SGPR] = sgprs, [AMD_FILE_VGPR] = vgprs});
   analysis_note_allocation(program->input->analysis, mir);
   if (before)
      mir_check_allocation(before, mir);
   util_arena_restore(&program->job->scratch, mark);

   amd_lower_copies(program, &layout);
}
