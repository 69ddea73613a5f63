/* The GFX10.3 registers that draws use, and what the files that write them share. */
#pragma once

#include "amd/hal/amd_device.h"
#include "amd/hal/amd_pm4.h"

enum amd_graphics_register {
   SPI_SHADER_PGM_RSRC4_PS = 0xb004,
   SPI_SHADER_PGM_RSRC3_PS = 0xb01c,
   SPI_SHADER_PGM_LO_PS = 0xb020,
   SPI_SHADER_USER_DATA_PS_0 = 0xb030,
   SPI_SHADER_REQ_CTRL_PS = 0xb0c0,
   SPI_SHADER_USER_ACCUM_PS_0 = 0xb0c8,
   SPI_SHADER_PGM_RSRC4_VS = 0xb104,
   SPI_SHADER_PGM_RSRC3_VS = 0xb118,
   SPI_SHADER_LATE_ALLOC_VS = 0xb11c,
   SPI_SHADER_PGM_LO_VS = 0xb120,
   SPI_SHADER_USER_DATA_VS_0 = 0xb130,
   SPI_SHADER_REQ_CTRL_VS = 0xb1c0,
   SPI_SHADER_USER_ACCUM_VS_0 = 0xb1c8,
   SPI_SHADER_USER_DATA_GS_0 = 0xb230,

   DB_COUNT_CONTROL = 0x28004,
   DB_DEPTH_VIEW = 0x28008,
   DB_RENDER_OVERRIDE = 0x2800c,
   DB_DEPTH_SIZE_XY = 0x2801c,
   DB_DEPTH_BOUNDS_MIN = 0x28020,
   DB_DFSM_CONTROL = 0x28038,
   DB_Z_INFO = 0x28040,
   DB_Z_READ_BASE_HI = 0x28068,
   DB_RMI_L2_CACHE_CONTROL = 0x2807c,
   PA_SC_WINDOW_SCISSOR_BR = 0x28208,
   CB_TARGET_MASK = 0x28238,
   PA_SC_VPORT_SCISSOR_0_TL = 0x28250,
   PA_SC_VPORT_ZMIN_0 = 0x282d0,
   VGT_MULTI_PRIM_IB_RESET_INDX = 0x2840c,
   CB_RMI_GL2_CACHE_CONTROL = 0x28410,
   CB_BLEND_RED = 0x28414,
   DB_STENCIL_CONTROL = 0x2842c,
   PA_CL_VPORT_XSCALE = 0x2843c,
   SPI_PS_INPUT_CNTL_0 = 0x28644,
   SPI_VS_OUT_CONFIG = 0x286c4,
   SPI_PS_INPUT_ENA = 0x286cc,
   SPI_INTERP_CONTROL_0 = 0x286d4,
   SPI_PS_IN_CONTROL = 0x286d8,
   SPI_BARYC_CNTL = 0x286e0,
   SPI_TMPRING_SIZE = 0x286e8,
   SPI_SHADER_POS_FORMAT = 0x2870c,
   SX_PS_DOWNCONVERT_CONTROL = 0x28750,
   SX_MRT0_BLEND_OPT = 0x28760,
   CB_BLEND0_CONTROL = 0x28780,
   DB_DEPTH_CONTROL = 0x28800,
   DB_EQAA = 0x28804,
   CB_COLOR_CONTROL = 0x28808,
   DB_SHADER_CONTROL = 0x2880c,
   PA_CL_CLIP_CNTL = 0x28810,
   PA_CL_VTE_CNTL = 0x28818,
   PA_CL_VS_OUT_CNTL = 0x2881c,
   PA_SU_PRIM_FILTER_CNTL = 0x2882c,
   PA_CL_VRS_CNTL = 0x28848,
   PA_SU_POINT_SIZE = 0x28a00,
   PA_SU_LINE_CNTL = 0x28a08,
   PA_SC_MODE_CNTL_0 = 0x28a48,
   VGT_SHADER_STAGES_EN = 0x28b54,
   DB_ALPHA_TO_MASK = 0x28b70,
   PA_SU_POLY_OFFSET_DB_FMT_CNTL = 0x28b78,
   PA_SU_POLY_OFFSET_CLAMP = 0x28b7c,
   PA_SC_CENTROID_PRIORITY_0 = 0x28bd4,
   PA_SC_LINE_CNTL = 0x28bdc,
   PA_SC_AA_CONFIG = 0x28be0,
   PA_SU_VTX_CNTL = 0x28be4,
   PA_CL_GB_VERT_CLIP_ADJ = 0x28be8,
   PA_SC_AA_SAMPLE_LOCS_PIXEL_X0Y0_0 = 0x28bf8,
   PA_SC_AA_MASK_X0Y0_X1Y0 = 0x28c38,
   PA_SC_BINNER_CNTL_0 = 0x28c44,
   VGT_VERTEX_REUSE_BLOCK_CNTL = 0x28c58,
   CB_COLOR0_BASE = 0x28c60,
   CB_COLOR0_INFO = 0x28c70,
   CB_COLOR0_BASE_EXT = 0x28e40,
   CB_COLOR0_FMASK_BASE_EXT = 0x28e80,
   CB_COLOR0_ATTRIB2 = 0x28ec0,
   CB_COLOR0_ATTRIB3 = 0x28ee0,

   VGT_PRIMITIVE_TYPE = 0x30908,
   VGT_INDEX_TYPE = 0x3090c,
   GE_MIN_VTX_INDX = 0x30924,
   GE_MULTI_PRIM_IB_RESET_EN = 0x3092c,
   GE_MAX_VTX_INDX = 0x30964,
   GE_CNTL = 0x3096c,
   GE_STEREO_CNTL = 0x3097c,
   GE_USER_VGPR_EN = 0x30988,
   GE_VRS_RATE = 0x3098c,
   PA_SU_LINE_STIPPLE_VALUE = 0x30a00,
};

/* Point sizes and line widths are stored halved, with four fraction bits. */
#define AMD_PIXEL_SIZE(pixels) ((uint32_t)((pixels)*8))

void amd_cmd_begin_pass(hal_cmd *cmd);
void amd_cmd_end_pass(hal_cmd *cmd);
void amd_cmd_begin_occlusion(hal_cmd *cmd, uint64_t counters);
void amd_cmd_end_occlusion(hal_cmd *cmd, uint64_t counters);

/* Writes the registers of the fixed-function units that `dirty` calls for. */
void amd_emit_fixed_state(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty);
/* `shader_mask` is the fragment shader's CB_SHADER_MASK. */
void amd_emit_blending(hal_cmd *cmd, const shader_graphics_state *state, uint32_t shader_mask);
