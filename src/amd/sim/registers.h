/* The registers that a command stream may write, by byte address. */
#pragma once

#include "util/macros.h"

enum {
   AMDSIM_SH_BASE = 0xb000,
   AMDSIM_SH_END = 0xc000,
   AMDSIM_CONTEXT_BASE = 0x28000,
   AMDSIM_CONTEXT_END = 0x29000,
   AMDSIM_UCONFIG_BASE = 0x30000,
   AMDSIM_UCONFIG_END = 0x40000,

   /* Each is followed by PGM_HI, RSRC1, RSRC2 and 32 words of user data. */
   SPI_SHADER_PGM_LO_PS = 0xb020,
   SPI_SHADER_PGM_LO_VS = 0xb120,

   COMPUTE_START_X = 0xb810,
   COMPUTE_NUM_THREAD_X = 0xb81c,
   COMPUTE_PIPELINESTAT_ENABLE = 0xb828,
   COMPUTE_PGM_LO = 0xb830,
   COMPUTE_PGM_HI = 0xb834,
   COMPUTE_PGM_RSRC1 = 0xb848,
   COMPUTE_PGM_RSRC2 = 0xb84c,
   COMPUTE_TMPRING_SIZE = 0xb860,
   COMPUTE_PGM_RSRC3 = 0xb8a0,
   COMPUTE_USER_DATA_0 = 0xb900,

   DB_RENDER_CONTROL = 0x28000,
   DB_COUNT_CONTROL = 0x28004,
   DB_DEPTH_VIEW = 0x28008,
   DB_RENDER_OVERRIDE = 0x2800c,
   DB_DEPTH_SIZE_XY = 0x2801c,
   DB_DEPTH_BOUNDS_MIN = 0x28020,
   PA_SC_SCREEN_SCISSOR_TL = 0x28030,
   DB_DEPTH_INFO = 0x2803c,
   DB_Z_INFO = 0x28040, /* the stencil's register follows each of the depth's */
   DB_Z_READ_BASE = 0x28048,
   DB_Z_WRITE_BASE = 0x28050,
   DB_VRS_OVERRIDE_CNTL = 0x28064,
   DB_Z_READ_BASE_HI = 0x28068,
   DB_Z_WRITE_BASE_HI = 0x28070,
   TA_BC_BASE_ADDR = 0x28080,
   PA_SC_WINDOW_OFFSET = 0x28200,
   PA_SC_WINDOW_SCISSOR_TL = 0x28204,
   PA_SC_CLIPRECT_RULE = 0x2820c,
   PA_SC_EDGERULE = 0x28230,
   CB_TARGET_MASK = 0x28238,
   CB_SHADER_MASK = 0x2823c,
   PA_SC_GENERIC_SCISSOR_TL = 0x28240,
   PA_SC_VPORT_SCISSOR_0_TL = 0x28250,
   PA_SC_VPORT_ZMIN_0 = 0x282d0,
   VGT_MULTI_PRIM_IB_RESET_INDX = 0x2840c,
   CB_BLEND_RED = 0x28414,
   CB_COVERAGE_OUT_CONTROL = 0x28428,
   DB_STENCIL_CONTROL = 0x2842c,
   DB_STENCILREFMASK = 0x28430,
   PA_CL_VPORT_XSCALE = 0x2843c,
   SPI_PS_INPUT_CNTL_0 = 0x28644,
   SPI_VS_OUT_CONFIG = 0x286c4,
   SPI_PS_INPUT_ENA = 0x286cc,
   SPI_PS_INPUT_ADDR = 0x286d0,
   SPI_INTERP_CONTROL_0 = 0x286d4,
   SPI_PS_IN_CONTROL = 0x286d8,
   SPI_BARYC_CNTL = 0x286e0,
   SPI_TMPRING_SIZE = 0x286e8,
   SPI_SHADER_POS_FORMAT = 0x2870c,
   SPI_SHADER_Z_FORMAT = 0x28710,
   SPI_SHADER_COL_FORMAT = 0x28714,
   CB_BLEND0_CONTROL = 0x28780,
   DB_DEPTH_CONTROL = 0x28800,
   DB_EQAA = 0x28804,
   CB_COLOR_CONTROL = 0x28808,
   DB_SHADER_CONTROL = 0x2880c,
   PA_CL_CLIP_CNTL = 0x28810,
   PA_SU_SC_MODE_CNTL = 0x28814,
   PA_CL_VTE_CNTL = 0x28818,
   PA_CL_VS_OUT_CNTL = 0x2881c,
   PA_SU_POINT_SIZE = 0x28a00,
   PA_SU_POINT_MINMAX = 0x28a04,
   PA_SU_LINE_CNTL = 0x28a08,
   VGT_GS_MODE = 0x28a40,
   PA_SC_MODE_CNTL_0 = 0x28a48,
   PA_SC_MODE_CNTL_1 = 0x28a4c,
   VGT_PRIMITIVEID_EN = 0x28a84,
   VGT_DRAW_PAYLOAD_CNTL = 0x28a98,
   VGT_SHADER_STAGES_EN = 0x28b54,
   DB_ALPHA_TO_MASK = 0x28b70,
   PA_SU_POLY_OFFSET_DB_FMT_CNTL = 0x28b78,
   PA_SU_POLY_OFFSET_CLAMP = 0x28b7c,
   PA_SU_POLY_OFFSET_FRONT_SCALE = 0x28b80,
   PA_SU_POLY_OFFSET_BACK_SCALE = 0x28b88,
   VGT_STRMOUT_CONFIG = 0x28b94,
   PA_SC_LINE_CNTL = 0x28bdc,
   PA_SC_AA_CONFIG = 0x28be0,
   PA_SU_VTX_CNTL = 0x28be4,
   PA_SC_AA_SAMPLE_LOCS = 0x28bf8, /* four for each pixel of a quad */
   PA_SC_AA_MASK = 0x28c38,
   PA_SC_CONSERVATIVE_RASTERIZATION_CNTL = 0x28c4c,
   CB_COLOR0_BASE = 0x28c60, /* these four recur every CB_COLOR_STRIDE bytes */
   CB_COLOR0_VIEW = 0x28c6c,
   CB_COLOR0_INFO = 0x28c70,
   CB_COLOR0_ATTRIB = 0x28c74,
   CB_COLOR_STRIDE = 0x3c,
   CB_COLOR0_BASE_EXT = 0x28e40,
   CB_COLOR0_ATTRIB2 = 0x28ec0,
   CB_COLOR0_ATTRIB3 = 0x28ee0,

   VGT_PRIMITIVE_TYPE = 0x30908,
   VGT_INDEX_TYPE = 0x3090c,
   GE_MIN_VTX_INDX = 0x30924,
   GE_INDX_OFFSET = 0x30928,
   GE_MULTI_PRIM_IB_RESET_EN = 0x3092c,
   VGT_NUM_INSTANCES = 0x30934,
   GE_MAX_VTX_INDX = 0x30964,
   VGT_INSTANCE_BASE_ID = 0x30968,
   GE_STEREO_CNTL = 0x3097c,
   GE_USER_VGPR_EN = 0x30988,
   TA_CS_BC_BASE_ADDR = 0x30e00,
};

/* The simulated ones are in the first 4 KiB of the three spaces. */
#define AMDSIM_SPACE_REGISTERS 1024

/* Other processes run between two submissions, so each starts with nothing written. */
typedef struct amdsim_registers {
   uint32_t values[3 * AMDSIM_SPACE_REGISTERS];
   bool written[3 * AMDSIM_SPACE_REGISTERS];
} amdsim_registers;

/* Returns false for a register that is neither simulated nor known to be safe to ignore. */
bool amdsim_register_write(amdsim_registers *registers, uint32_t address, uint32_t value);

/* Returns false, and leaves `value` alone, if the register has not been written. */
bool amdsim_register_read(const amdsim_registers *registers, uint32_t address, uint32_t *value);

/* CLEAR_STATE: gives every context register the value that the kernel has stored for it. */
void amdsim_registers_clear_context(amdsim_registers *registers);
