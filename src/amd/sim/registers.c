#include "amd/sim/registers.h"

typedef struct register_range {
   uint32_t first, count;
} register_range;

static const register_range simulated[] = {
   {COMPUTE_START_X, 3},      {COMPUTE_NUM_THREAD_X, 3},        {COMPUTE_PGM_LO, 2},
   {COMPUTE_PGM_RSRC1, 2},    {COMPUTE_TMPRING_SIZE, 1},        {COMPUTE_PGM_RSRC3, 1},
   {COMPUTE_USER_DATA_0, 16}, {COMPUTE_PIPELINESTAT_ENABLE, 1},
};

static const register_range ignored[] = {
   /* These decide where and when waves run, not what they compute. */
   {0xb854, 1},  /* COMPUTE_RESOURCE_LIMITS */
   {0xb858, 2},  /* COMPUTE_STATIC_THREAD_MGMT_SE0, SE1 */
   {0xb864, 2},  /* COMPUTE_STATIC_THREAD_MGMT_SE2, SE3 */
   {0xb890, 4},  /* COMPUTE_USER_ACCUM_0 to 3 */
   {0xb9f4, 1},  /* COMPUTE_DISPATCH_TUNNEL */
   {0x301ec, 1}, /* CP_COHER_START_DELAY */

   /* Profiling. */
   {0xb82c, 1}, /* COMPUTE_PERFCOUNT_ENABLE */
   {0xb878, 1}, /* COMPUTE_THREAD_TRACE_ENABLE */
   {0xb8a8, 1}, /* COMPUTE_SHADER_CHKSUM */

   /* Only draws and image instructions read these, and both are refused. */
   {AMDSIM_SH_BASE, (COMPUTE_FIRST - AMDSIM_SH_BASE) / 4},
   {AMDSIM_CONTEXT_BASE, (AMDSIM_CONTEXT_END - AMDSIM_CONTEXT_BASE) / 4},
   {0x30900, 0x23}, /* VGT_ESGS_RING_SIZE to GE_USER_VGPR_EN: the geometry engine */
   {0x30a00, 2},    /* PA_SU_LINE_STIPPLE_VALUE, PA_SC_LINE_STIPPLE_STATE */
   {0x30e00, 2},    /* TA_CS_BC_BASE_ADDR, _HI */
};

static bool
in_ranges(const register_range *ranges, size_t count, uint32_t address)
{
   for (size_t i = 0; i < count; i++) {
      if (address - ranges[i].first < ranges[i].count * 4)
         return true;
   }
   return false;
}

bool
amdsim_register_write(amdsim_registers *registers, uint32_t address, uint32_t value)
{
   if (!in_ranges(simulated, ARRAY_SIZE(simulated), address))
      return in_ranges(ignored, ARRAY_SIZE(ignored), address);

   registers->values[(address - COMPUTE_FIRST) / 4] = value;
   registers->written[(address - COMPUTE_FIRST) / 4] = true;
   return true;
}

bool
amdsim_register_read(const amdsim_registers *registers, uint32_t address, uint32_t *value)
{
   assert(address >= COMPUTE_FIRST && address < COMPUTE_END);
   uint32_t index = (address - COMPUTE_FIRST) / 4;
   if (registers->written[index])
      *value = registers->values[index];
   return registers->written[index];
}
