#include "amd/sim/registers.h"

typedef struct register_range {
   uint32_t first, count;
} register_range;

/* clang-format off */
static const register_range simulated[] = {
   {SPI_SHADER_PGM_LO_PS, 36}, {SPI_SHADER_PGM_LO_VS, 36},

   {COMPUTE_START_X, 3}, {COMPUTE_NUM_THREAD_X, 3}, {COMPUTE_PGM_LO, 2}, {COMPUTE_PGM_RSRC1, 2},
   {COMPUTE_TMPRING_SIZE, 1}, {COMPUTE_PGM_RSRC3, 1}, {COMPUTE_USER_DATA_0, 16},
   {COMPUTE_PIPELINESTAT_ENABLE, 1}, {TA_CS_BC_BASE_ADDR, 2},

   {DB_RENDER_CONTROL, 4}, {DB_DEPTH_SIZE_XY, 3}, {PA_SC_SCREEN_SCISSOR_TL, 2}, {DB_DEPTH_INFO, 7},
   {DB_VRS_OVERRIDE_CNTL, 5}, {TA_BC_BASE_ADDR, 2}, {PA_SC_WINDOW_OFFSET, 4}, {PA_SC_EDGERULE, 1},
   {CB_TARGET_MASK, 4}, {PA_SC_VPORT_SCISSOR_0_TL, 32}, {PA_SC_VPORT_ZMIN_0, 32},
   {VGT_MULTI_PRIM_IB_RESET_INDX, 1}, {CB_BLEND_RED, 4}, {CB_COVERAGE_OUT_CONTROL, 4},
   {PA_CL_VPORT_XSCALE, 96}, {SPI_PS_INPUT_CNTL_0, 33}, {SPI_PS_INPUT_ENA, 4}, {SPI_BARYC_CNTL, 1},
   {SPI_TMPRING_SIZE, 1}, {SPI_SHADER_POS_FORMAT, 3}, {CB_BLEND0_CONTROL, 8}, {DB_DEPTH_CONTROL, 8},
   {PA_SU_POINT_SIZE, 3}, {VGT_GS_MODE, 1}, {PA_SC_MODE_CNTL_0, 2}, {VGT_PRIMITIVEID_EN, 1},
   {VGT_DRAW_PAYLOAD_CNTL, 1}, {VGT_SHADER_STAGES_EN, 1}, {DB_ALPHA_TO_MASK, 1},
   {PA_SU_POLY_OFFSET_DB_FMT_CNTL, 6}, {VGT_STRMOUT_CONFIG, 1}, {PA_SC_LINE_CNTL, 3},
   {PA_SC_AA_SAMPLE_LOCS, 18}, {PA_SC_CONSERVATIVE_RASTERIZATION_CNTL, 1},
   {CB_COLOR0_BASE, 8 * CB_COLOR_STRIDE / 4}, {CB_COLOR0_BASE_EXT, 8}, {CB_COLOR0_ATTRIB2, 16},

   {VGT_PRIMITIVE_TYPE, 2}, {GE_MIN_VTX_INDX, 3}, {VGT_NUM_INSTANCES, 1}, {GE_MAX_VTX_INDX, 2},
   {GE_STEREO_CNTL, 1}, {GE_USER_VGPR_EN, 1},
};
/* clang-format on */

static const register_range ignored[] = {
   /* These decide where and when work runs, and what is cached, not what is computed. */
   {0xb004, 1},   /* SPI_SHADER_PGM_RSRC4_PS */
   {0xb01c, 1},   /* SPI_SHADER_PGM_RSRC3_PS */
   {0xb0c0, 6},   /* SPI_SHADER_REQ_CTRL_PS to USER_ACCUM_PS_3 */
   {0xb104, 1},   /* SPI_SHADER_PGM_RSRC4_VS */
   {0xb118, 2},   /* SPI_SHADER_PGM_RSRC3_VS, LATE_ALLOC_VS */
   {0xb1c0, 6},   /* SPI_SHADER_REQ_CTRL_VS to USER_ACCUM_VS_3 */
   {0xb854, 1},   /* COMPUTE_RESOURCE_LIMITS */
   {0xb858, 2},   /* COMPUTE_STATIC_THREAD_MGMT_SE0, SE1 */
   {0xb864, 2},   /* COMPUTE_STATIC_THREAD_MGMT_SE2, SE3 */
   {0xb890, 4},   /* COMPUTE_USER_ACCUM_0 to 3 */
   {0xb9f4, 1},   /* COMPUTE_DISPATCH_TUNNEL */
   {0x28010, 1},  /* DB_RENDER_OVERRIDE2 */
   {0x28038, 1},  /* DB_DFSM_CONTROL */
   {0x2807c, 1},  /* DB_RMI_L2_CACHE_CONTROL */
   {0x28234, 1},  /* PA_SU_HARDWARE_SCREEN_OFFSET */
   {0x28410, 1},  /* CB_RMI_GL2_CACHE_CONTROL */
   {0x28750, 12}, /* SX_PS_DOWNCONVERT_CONTROL to SX_MRT7_BLEND_OPT */
   {0x2882c, 2},  /* PA_SU_PRIM_FILTER_CNTL, PA_SU_SMALL_PRIM_FILTER_CNTL */
   {0x28ab4, 1},  /* VGT_REUSE_OFF */
   {0x28c40, 3},  /* PA_SC_SHADER_CONTROL, PA_SC_BINNER_CNTL_0, _1 */
   {0x28c58, 2},  /* VGT_VERTEX_REUSE_BLOCK_CNTL, VGT_OUT_DEALLOC_CNTL */
   {0x301ec, 1},  /* CP_COHER_START_DELAY */
   {0x3096c, 1},  /* GE_CNTL */
   {0x30980, 1},  /* GE_PC_ALLOC */

   /* The rasteriser makes these choices itself. */
   {0x28bd4, 2}, /* PA_SC_CENTROID_PRIORITY_0, _1 */
   {0x28be8, 4}, /* PA_CL_GB_VERT_CLIP_ADJ to HORZ_DISC_ADJ: the guard band */

   /* Profiling. */
   {0xb82c, 1}, /* COMPUTE_PERFCOUNT_ENABLE */
   {0xb878, 1}, /* COMPUTE_THREAD_TRACE_ENABLE */
   {0xb8a8, 1}, /* COMPUTE_SHADER_CHKSUM */

   /* The rest matter only in modes that a draw refuses. Geometry, tessellation and NGG: */
   {0xb200, 0x100}, /* the GS, ES, HS and LS stages */
   {0x28708, 1},    /* SPI_SHADER_IDX_FORMAT */
   {0x287fc, 1},    /* GE_MAX_OUTPUT_PER_SUBGROUP */
   {0x28838, 1},    /* PA_CL_NGG_CNTL */
   {0x28a18, 2},    /* VGT_HOS_MAX_TESS_LEVEL, MIN_TESS_LEVEL */
   {0x28a44, 1},    /* VGT_GS_ONCHIP_CNTL */
   {0x28a54, 7},    /* VGT_GS_PER_ES to VGT_GS_OUT_PRIM_TYPE */
   {0x28a94, 1},    /* VGT_GS_MAX_PRIMS_PER_SUBGROUP */
   {0x28aac, 2},    /* VGT_ESGS_RING_ITEMSIZE, VGT_GSVS_RING_ITEMSIZE */
   {0x28b38, 1},    /* VGT_GS_MAX_VERT_OUT */
   {0x28b4c, 2},    /* GE_NGG_SUBGRP_CNTL, VGT_TESS_DISTRIBUTION */
   {0x28b58, 6},    /* VGT_LS_HS_CONFIG to VGT_TF_PARAM */
   {0x28b90, 1},    /* VGT_GS_INSTANCE_CNT */
   {0x28c50, 1},    /* PA_SC_NGG_MODE_CNTL */
   {0x30900, 2},    /* VGT_ESGS_RING_SIZE, VGT_GSVS_RING_SIZE */
   {0x30938, 3},    /* VGT_TF_RING_SIZE to VGT_TF_MEMORY_BASE */
   {0x30984, 1},    /* VGT_TF_MEMORY_BASE_HI */
   /* Compression: */
   {0x28014, 1},  /* DB_HTILE_DATA_BASE */
   {0x28028, 2},  /* DB_STENCIL_CLEAR, DB_DEPTH_CLEAR */
   {0x28078, 1},  /* DB_HTILE_DATA_BASE_HI */
   {0x28424, 1},  /* CB_DCC_CONTROL */
   {0x28abc, 1},  /* DB_HTILE_SURFACE */
   {0x28e60, 24}, /* CB_COLORn_CMASK_BASE_EXT, FMASK_BASE_EXT, DCC_BASE_EXT */
   /* Clip rectangles, shading rates, stipple and stream output: */
   {0x28210, 8},  /* PA_SC_CLIPRECT_0_TL to 3_BR */
   {0x28848, 1},  /* PA_CL_VRS_CNTL */
   {0x3098c, 1},  /* GE_VRS_RATE */
   {0x28a0c, 1},  /* PA_SC_LINE_STIPPLE */
   {0x28828, 1},  /* PA_SU_LINE_STIPPLE_SCALE */
   {0x30a00, 2},  /* PA_SU_LINE_STIPPLE_VALUE, PA_SC_LINE_STIPPLE_STATE */
   {0x28ad0, 16}, /* VGT_STRMOUT_BUFFER_SIZE_0 to BUFFER_OFFSET_3 */
   {0x28b98, 1},  /* VGT_STRMOUT_BUFFER_CONFIG */
};

#define WHOLE_SCREEN 0x40004000u
#define NO_WINDOW_OFFSET 0x80000000u

/* What CLEAR_STATE does not set to zero. Pairs of registers may repeat. */
static const struct cleared_pairs {
   uint32_t first, count, values[2];
} cleared[] = {
   {PA_SC_SCREEN_SCISSOR_TL, 2, {0, WHOLE_SCREEN}},
   {PA_SC_WINDOW_SCISSOR_TL, 2, {NO_WINDOW_OFFSET, WHOLE_SCREEN}},
   {PA_SC_CLIPRECT_RULE, 1, {0xffff}},
   {PA_SC_EDGERULE, 1, {0xaa99aaaa}},
   {CB_TARGET_MASK, 2, {UINT32_MAX, UINT32_MAX}},
   {PA_SC_GENERIC_SCISSOR_TL, 2, {NO_WINDOW_OFFSET, WHOLE_SCREEN}},
   {PA_SC_VPORT_SCISSOR_0_TL, 32, {NO_WINDOW_OFFSET, WHOLE_SCREEN}},
   {PA_SC_VPORT_ZMIN_0, 32, {0, 0x3f800000}},
   {DB_STENCILREFMASK, 2, {0x01000000, 0x01000000}},
   {SPI_PS_IN_CONTROL, 1, {2}},
   {PA_CL_CLIP_CNTL, 2, {0x90000, 4}},
   {PA_SC_LINE_CNTL, 1, {0x1000}},
   {PA_SU_VTX_CNTL, 1, {5}},
   {PA_SC_AA_MASK, 2, {UINT32_MAX, UINT32_MAX}},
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

static unsigned
index_of(uint32_t address)
{
   unsigned space = (address >= AMDSIM_CONTEXT_BASE) + (address >= AMDSIM_UCONFIG_BASE);
   return space * AMDSIM_SPACE_REGISTERS + address / 4 % AMDSIM_SPACE_REGISTERS;
}

static void
store(amdsim_registers *registers, uint32_t address, uint32_t value)
{
   registers->values[index_of(address)] = value;
   registers->written[index_of(address)] = true;
}

bool
amdsim_register_write(amdsim_registers *registers, uint32_t address, uint32_t value)
{
   if (!in_ranges(simulated, ARRAY_SIZE(simulated), address))
      return in_ranges(ignored, ARRAY_SIZE(ignored), address);
   store(registers, address, value);
   return true;
}

bool
amdsim_register_read(const amdsim_registers *registers, uint32_t address, uint32_t *value)
{
   unsigned index = index_of(address);
   if (registers->written[index])
      *value = registers->values[index];
   return registers->written[index];
}

void
amdsim_registers_clear_context(amdsim_registers *registers)
{
   for (uint32_t address = AMDSIM_CONTEXT_BASE; address < AMDSIM_CONTEXT_END; address += 4)
      store(registers, address, 0);
   for (const struct cleared_pairs *row = cleared; row < cleared + ARRAY_SIZE(cleared); row++) {
      for (uint32_t i = 0; i < row->count; i++)
         store(registers, row->first + 4 * i, row->values[i % 2]);
   }
}
