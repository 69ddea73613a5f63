/* The 3D pipeline's state, kept as the commands gave it. A draw decodes what it needs. */
#pragma once

#include "util/macros.h"

#define INTELSIM_VERTEX_BUFFERS 33
#define INTELSIM_VERTEX_ELEMENTS 34
#define INTELSIM_CONSTANT_BUFFERS 4
#define INTELSIM_STREAM_DECLARATIONS 128
#define INTELSIM_MAX_PACKET 12 /* dwords */

/* Commands that are only stored, by the low byte of their opcode. Those from 0x79 have bit 8. */
typedef enum intelsim_packet {
   PACKET_DEPTH_BUFFER = 0x05,
   PACKET_STENCIL_BUFFER = 0x06,
   PACKET_INDEX_BUFFER = 0x0a,
   PACKET_VF = 0x0c,
   PACKET_MULTISAMPLE = 0x0d,
   PACKET_CC_POINTER = 0x0e,
   PACKET_SCISSOR_POINTER = 0x0f,
   PACKET_VS = 0x10,
   PACKET_GS = 0x11,
   PACKET_CLIP = 0x12,
   PACKET_SF = 0x13,
   PACKET_WM = 0x14,
   PACKET_SAMPLE_MASK = 0x18,
   PACKET_HS = 0x1b,
   PACKET_TE = 0x1c,
   PACKET_DS = 0x1d,
   PACKET_STREAMOUT = 0x1e,
   PACKET_SBE = 0x1f,
   PACKET_PS = 0x20,
   PACKET_VIEWPORT_POINTER = 0x21,
   PACKET_DEPTH_RANGE_POINTER = 0x23,
   PACKET_BLEND_POINTER = 0x24,
   PACKET_VS_BINDING_TABLE = 0x26,
   PACKET_PS_BINDING_TABLE = 0x2a,
   PACKET_VS_SAMPLERS = 0x2b,
   PACKET_PS_SAMPLERS = 0x2f,
   PACKET_URB_VS = 0x30,
   PACKET_VF_SGVS = 0x4a,
   PACKET_VF_TOPOLOGY = 0x4b,
   PACKET_PS_BLEND = 0x4d,
   PACKET_DEPTH_STENCIL = 0x4e,
   PACKET_PS_EXTRA = 0x4f,
   PACKET_RASTER = 0x50,
   PACKET_SBE_SWIZ = 0x51,
   PACKET_VF_PACKING = 0x55,
   PACKET_VF_SGVS_2 = 0x56,
   PACKET_SO_BUFFER_0 = 0x60,
   PACKET_REPLICATION = 0x6c,
   PACKET_DEPTH_BOUNDS = 0x71,
   PACKET_MESH_CONTROL = 0x77,
   PACKET_DRAWING_RECTANGLE = 0x100,
   PACKET_VS_CONSTANT_SPACE = 0x112,
   PACKET_PS_CONSTANT_SPACE = 0x116,
   PACKET_SAMPLE_PATTERN = 0x11c,
   PACKET_COUNT,
} intelsim_packet;

typedef enum intelsim_stage {
   STAGE_VERTEX,
   STAGE_PIXEL,
   STAGE_COMPUTE,
} intelsim_stage;

typedef struct intelsim_constants {
   uint64_t addresses[INTELSIM_CONSTANT_BUFFERS];
   uint32_t registers[INTELSIM_CONSTANT_BUFFERS];
} intelsim_constants;

typedef struct intelsim_3d_state {
   uint32_t packets[PACKET_COUNT][INTELSIM_MAX_PACKET]; /* the header is 0 until one is sent */

   uint32_t vertex_buffers[INTELSIM_VERTEX_BUFFERS][4];
   uint32_t element_count, elements[INTELSIM_VERTEX_ELEMENTS][2];
   struct {
      bool enabled;
      uint32_t step;
   } instancing[INTELSIM_VERTEX_ELEMENTS];

   intelsim_constants constants[STAGE_COMPUTE];

   uint32_t declaration_count;
   uint16_t declarations[INTELSIM_STREAM_DECLARATIONS]; /* of stream 0 */
} intelsim_3d_state;
