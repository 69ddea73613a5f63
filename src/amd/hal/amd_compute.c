/* PM4 for compute shaders, and the scratch memory and user SGPRs of any shader. */
#include "amd/hal/amd_device.h"
#include "amd/hal/amd_pm4.h"

#define SCRATCH_WAVES_PER_UNIT 32
#define SCRATCH_BUDGET_KIB (128u << 10) /* beyond this, fewer waves run at once */
#define MAX_WORKGROUP_WAVES 32

/* The hardware gives each running wave a slot. Shaders that overlap and share a buffer must
 * agree on the slots' size, so each size has a buffer of its own.
 */
uint32_t
amd_find_scratch(hal_cmd *cmd, amd_scratch_class first, uint32_t bytes_per_wave, uint64_t *address)
{
   uint32_t needed = DIV_ROUND_UP(bytes_per_wave, 1024);
   if (needed > TMPRING_MAX_WAVE_KIB) {
      util_error_set(&cmd->error, UTIL_ERROR_UNSUPPORTED,
                     "a shader needs %u KiB of scratch memory for each wave; the limit is %u",
                     needed, TMPRING_MAX_WAVE_KIB);
      return 0;
   }
   unsigned size_index = util_log2(needed * 2 - 1);
   uint32_t kib = MIN2(1u << size_index, TMPRING_MAX_WAVE_KIB);
   uint32_t waves =
      MIN2(SCRATCH_WAVES_PER_UNIT * cmd->device->gpu.compute_units, TMPRING_MAX_WAVES);
   waves = MAX2(MIN2(waves, SCRATCH_BUDGET_KIB / kib), MAX_WORKGROUP_WAVES);

   *address = hal_cmd_scratch(cmd, first + size_index, (uint64_t)waves * kib * 1024, 0);
   return TMPRING_SIZE(waves, kib);
}

/* Spreads a workgroup's waves over the four SIMDs, or pairs up workgroups of one wave. */
static uint32_t
resource_limits(const compiler_shader_info *info)
{
   const uint32_t *size = info->workgroup_size;
   uint32_t waves = DIV_ROUND_UP(size[0] * size[1] * size[2], info->subgroup_size);
   return (waves % 4 == 0 ? RESOURCE_LIMITS_SIMD_DEST_CNTL : 0) |
          RESOURCE_LIMITS_GROUPS_PER_CU(waves == 1 ? 2 : 1);
}

void
amd_cmd_bind_compute(hal_cmd *cmd, const hal_shader *shader, shader_root *root)
{
   amd_shader_info amd = amd_get_shader_info(&shader->info);
   const uint32_t *size = shader->info.workgroup_size;
   amd_set_sh_regs(cmd, COMPUTE_PGM_LO, PM4_ADDRESS(shader->code.address / AMD_CODE_ALIGNMENT));
   amd_set_sh_regs(cmd, COMPUTE_PGM_RSRC1, amd.rsrc1, amd.rsrc2);
   amd_set_sh_regs(cmd, COMPUTE_RESOURCE_LIMITS, resource_limits(&shader->info));
   amd_set_sh_regs(cmd, COMPUTE_NUM_THREAD_X, size[0], size[1], size[2]);
   if (amd.scratch_bytes_per_wave) {
      uint32_t ring = amd_find_scratch(cmd, AMD_SCRATCH_COMPUTE, amd.scratch_bytes_per_wave,
                                       &root->scratch_address);
      amd_set_sh_regs(cmd, COMPUTE_TMPRING_SIZE, ring);
   }
}

void
amd_emit_user_sgprs(hal_cmd *cmd, uint32_t reg, const compiler_shader_info *info,
                    const shader_root *root)
{
   amd_shader_info amd = amd_get_shader_info(info);
   uint32_t words[AMD_MAX_USER_SGPRS];
   hal_gather_root_words(root, amd.user_sgpr_root_words, amd.num_user_sgprs, 0, words);
   amd_set_reg_array(cmd, reg, words, amd.num_user_sgprs);
}

void
amd_cmd_dispatch(hal_cmd *cmd, const shader_root *root, const hal_grid *grid)
{
   const compiler_shader_info *info = &cmd->compute_shader->info;
   amd_emit_user_sgprs(cmd, COMPUTE_USER_DATA_0, info, root);

   uint32_t initiator = DISPATCH_SHADER_EN | DISPATCH_START_AT_000 | DISPATCH_ANY_ORDER |
                        (info->subgroup_size == 32 ? DISPATCH_WAVE32 : 0);
   if (grid->indirect_address) {
      amd_emit_flagged(cmd, PM4_SET_BASE, PM4_FOR_COMPUTE, SET_BASE_INDIRECT_ARGUMENTS,
                       PM4_ADDRESS(grid->indirect_address & ~UINT64_C(7)));
      amd_emit_flagged(cmd, PM4_DISPATCH_INDIRECT, PM4_FOR_COMPUTE,
                       (uint32_t)(grid->indirect_address & 7), initiator);
   } else {
      amd_emit_flagged(cmd, PM4_DISPATCH_DIRECT, PM4_FOR_COMPUTE, grid->size[0], grid->size[1],
                       grid->size[2], initiator);
   }
}
