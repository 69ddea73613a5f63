/* What the files that draw share. A pass runs in the 3D pipeline; everything between passes, in the
 * GPGPU pipeline, which shares the URB with it. So a pass sets all of its state afresh.
 */
#pragma once

#include "intel/hal/intel_batch.h"
#include "intel/hal/intel_device.h"

#define STATE_3D(subopcode) GFX_COMMAND(3, 0, subopcode)
#define STATE_3D_STALLING(subopcode) GFX_COMMAND(3, 1, subopcode)

#define CLEAR_PARAMS STATE_3D(0x04)
#define DEPTH_BUFFER STATE_3D(0x05)
#define STENCIL_BUFFER STATE_3D(0x06)
#define HIER_DEPTH_BUFFER STATE_3D(0x07)
#define VERTEX_BUFFERS STATE_3D(0x08)
#define VERTEX_ELEMENTS STATE_3D(0x09)
#define INDEX_BUFFER STATE_3D(0x0a)
#define VERTEX_FETCH STATE_3D(0x0c)
#define MULTISAMPLE STATE_3D(0x0d)
#define CC_STATE_POINTERS STATE_3D(0x0e)
#define SCISSOR_STATE_POINTERS STATE_3D(0x0f)
#define VERTEX_SHADER STATE_3D(0x10)
#define GEOMETRY_SHADER STATE_3D(0x11)
#define CLIP STATE_3D(0x12)
#define SETUP STATE_3D(0x13)
#define WINDOWER STATE_3D(0x14)
#define CONSTANT_VS STATE_3D(0x15)
#define CONSTANT_PS STATE_3D(0x17)
#define SAMPLE_MASK STATE_3D(0x18)
#define HULL_SHADER STATE_3D(0x1b)
#define TESSELLATOR STATE_3D(0x1c)
#define DOMAIN_SHADER STATE_3D(0x1d)
#define STREAMOUT STATE_3D(0x1e)
#define SETUP_BACK_END STATE_3D(0x1f)
#define PIXEL_SHADER STATE_3D(0x20)
#define VIEWPORT_POINTERS_SF_CLIP STATE_3D(0x21)
#define CPS_POINTERS STATE_3D(0x22)
#define VIEWPORT_POINTERS_CC STATE_3D(0x23)
#define BLEND_STATE_POINTERS STATE_3D(0x24)
#define BINDING_TABLE_POINTERS_VS STATE_3D(0x26) /* then HS, DS and GS */
#define BINDING_TABLE_POINTERS_PS STATE_3D(0x2a)
#define URB_VS STATE_3D(0x30) /* then HS, DS and GS */
#define VF_INSTANCING STATE_3D(0x49)
#define VF_SGVS STATE_3D(0x4a)
#define VF_TOPOLOGY STATE_3D(0x4b)
#define WM_CHROMAKEY STATE_3D(0x4c)
#define PS_BLEND STATE_3D(0x4d)
#define WM_DEPTH_STENCIL STATE_3D(0x4e)
#define PS_EXTRA STATE_3D(0x4f)
#define RASTER STATE_3D(0x50)
#define SBE_SWIZ STATE_3D(0x51)
#define WM_HZ_OP STATE_3D(0x52)
#define VF_SGVS_2 STATE_3D(0x56)
#define VERTEX_DISTRIBUTION STATE_3D(0x57)
#define PRIMITIVE_REPLICATION STATE_3D(0x6c)
#define CONSTANT_ALL STATE_3D(0x6d)
#define DEPTH_BOUNDS STATE_3D(0x71)
#define MESH_CONTROL STATE_3D(0x77)
#define TASK_CONTROL STATE_3D(0x7c)
#define URB_ALLOC_MESH STATE_3D(0x7f)
#define URB_ALLOC_TASK STATE_3D(0x80)
#define DRAWING_RECTANGLE STATE_3D_STALLING(0x00)
#define AA_LINE_PARAMETERS STATE_3D_STALLING(0x0a)
#define PUSH_CONSTANT_ALLOC_VS STATE_3D_STALLING(0x12) /* then HS, DS, GS and PS */
#define BINDING_TABLE_POOL_ALLOC STATE_3D_STALLING(0x19)
#define SAMPLE_PATTERN STATE_3D_STALLING(0x1c)
#define MODE_3D STATE_3D_STALLING(0x1e)
#define SUBSLICE_HASH_TABLE STATE_3D_STALLING(0x1f)
#define SLICE_TABLE_POINTERS STATE_3D_STALLING(0x20)
#define VF_STATISTICS GFX_COMMAND(1, 0, 0x0b)
#define PRIMITIVE GFX_COMMAND(3, 3, 0)

#define NEXT_STAGE (1u << 16) /* between the headers of one command for successive stages */

/* In hal_cmd::vendor. */
typedef struct intel_pass_state {
   uint32_t index_size; /* that the restart index is for */
   uint32_t draws_since_sync;
   bool writes_depth_or_stencil;
   bool has_viewport, clamps_depth;
   uint32_t viewport[sizeof(hal_viewport) / sizeof(uint32_t)];
} intel_pass_state;

static inline intel_pass_state *
intel_pass_state_of(hal_cmd *cmd)
{
   static_assert(sizeof(intel_pass_state) <= sizeof(cmd->vendor), "it is kept there");
   return (void *)cmd->vendor;
}

/* The hardware counts its comparisons from ALWAYS. */
static inline uint32_t
intel_compare_code(uint32_t compare)
{
   return (compare + 1) % 8;
}

/* Copies state to memory, and returns its offset from the dynamic state's base. */
static inline uint32_t
intel_upload_state(hal_cmd *cmd, const void *state, size_t size)
{
   const uint32_t alignment = 64;
   uint64_t address = 0;
   void *copy = hal_cmd_allocate(cmd, size, alignment, &address);
   if (copy)
      memcpy(copy, state, size);
   return (uint32_t)address;
}

/* intel_image.c */

void intel_lay_out_surface(const hal_gpu *gpu, hal_surface *surface);
void intel_expose_blocks(const hal_gpu *gpu, const hal_surface *surface, uint32_t level,
                         uint32_t layer, hal_surface *out, uint32_t origin[2]);
void intel_write_sampled_descriptor(const hal_gpu *gpu, const hal_view *view, void *out);
void intel_write_storage_descriptor(const hal_gpu *gpu, const hal_view *view, void *out);
/* A view without a format gives a null surface that covers the pass. */
void intel_write_target_surface(const hal_gpu *gpu, const hal_pass *pass, const hal_view *view,
                                void *out);
void intel_cmd_depth_buffers(hal_cmd *cmd, const hal_view *depth, const hal_view *stencil);

/* intel_program.c: the state that follows from the shaders. */

void intel_cmd_vertex_stage(hal_cmd *cmd, const hal_program *program);
void intel_cmd_vertex_buffers(hal_cmd *cmd, const hal_draw_state *state);
void intel_cmd_pixel_stage(hal_cmd *cmd, const hal_program *program);
void intel_cmd_windower(hal_cmd *cmd, const hal_draw_state *state);

/* intel_state.c */

void intel_cmd_draw_state(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty);
void intel_cmd_vertex_fetch(hal_cmd *cmd, bool restarts, uint32_t restart_index);

/* intel_draw.c */

void intel_cmd_draw(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, shader_root *root,
                    const hal_draw *draw);
