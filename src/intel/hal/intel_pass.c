/* Render passes and occlusion queries, and the 3D state that never changes. */
#include "intel/hal/intel_graphics.h"

#define LONGEST_EMPTY_COMMAND 11
#define CONSTANTS_OF_ALL_STAGES (0x1fu << 8)

/* The URB starts with the two stages' constants. Even the smallest chip has room for these vertices
 * after them. An entry holds a vertex's elements and then its outputs, 36 at most.
 */
#define STAGE_CONSTANTS_KIB 16u
#define URB_CHUNK_KIB 8
#define URB_ENTRY_BYTES (36u * 16)
#define URB_ENTRIES 792u

#define POOL_PAGE 4096u
#define POOL_ENABLE (1u << 11) /* Gen12.5 goes by the size */

#define REG_CS_DEBUG_MODE2 0x20d8
#define ABSOLUTE_CONSTANT_ADDRESSES (1u << 4)
#define REG_CS_CHICKEN1 0x2580
#define REPLAY_MODE_MASK (1u << 16)
#define PREEMPT_BETWEEN_WORKGROUPS (CLEAR_BITS(3u << 1) | 1u << 1)
#define NO_PREEMPTION_IN_DRAWS (1u << 10)
#define REG_COMMON_SLICE_CHICKEN1 0x7010
#define NO_READ_HIT_WRITE_ONLY (1u << 14)
#define NO_DEPTH_PLANES (1u << 9)
#define REG_HIZ_CHICKEN 0x7018
#define NO_DEPTH_TEST_SHORTCUT (1u << 13)

/* Vulkan's standard positions, with x above y in each byte. */
#define PATTERN_4_SAMPLES 0xae2ae662u
#define PATTERN_1_AND_2_SAMPLES 0x008844ccu

typedef struct empty_command {
   uint32_t header;
   uint8_t words[2]; /* on Gen12 and on Gen12.5 */
} empty_command;

/* All zeros turn these units off. WM_HZ_OP reads the state of the first two. */
static const empty_command unused_units[] = {
   {RASTER, {5, 5}},
   {MULTISAMPLE, {2, 2}},
   {HULL_SHADER, {9, 9}},
   {TESSELLATOR, {4, 4}},
   {DOMAIN_SHADER, {11, 11}},
   {GEOMETRY_SHADER, {10, 10}},
   {WM_CHROMAKEY, {2, 2}},
   {WM_HZ_OP, {5, 6}},
   {AA_LINE_PARAMETERS, {3, 3}},
   {VF_SGVS_2, {3, 3}},
   {PRIMITIVE_REPLICATION, {6, 6}},
   {MESH_CONTROL, {0, 3}},
   {TASK_CONTROL, {0, 3}},
   {URB_ALLOC_MESH, {0, 3}},
   {URB_ALLOC_TASK, {0, 3}},
};

void
intel_cmd_graphics_preamble(hal_cmd *cmd)
{
   bool dg2 = intel_is_dg2(&cmd->device->gpu);
   for (size_t i = 0; i < ARRAY_SIZE(unused_units); i++) {
      uint32_t words[LONGEST_EMPTY_COMMAND] = {unused_units[i].header};
      if (unused_units[i].words[dg2])
         intel_emit_command(cmd, words, unused_units[i].words[dg2]);
   }
   intel_emit(cmd, DRAWING_RECTANGLE, 0, UINT32_MAX, 0);
   intel_emit(cmd, SAMPLE_PATTERN, 0, 0, 0, 0, 0, 0, PATTERN_4_SAMPLES, PATTERN_1_AND_2_SAMPLES);
   intel_emit(cmd, CPS_POINTERS,
              INTEL_FIXED_STATE_ADDRESS + offsetof(intel_fixed_state, coarse_shading));

   intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_CS_DEBUG_MODE2, SET_BITS(ABSOLUTE_CONSTANT_ADDRESSES),
              REG_CS_CHICKEN1,
              REPLAY_MODE_MASK | PREEMPT_BETWEEN_WORKGROUPS |
                 (dg2 ? 0 : SET_BITS(NO_PREEMPTION_IN_DRAWS)));
   if (!dg2) /* Wa_1508744258, Wa_1806527549 */
      intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_COMMON_SLICE_CHICKEN1,
                 SET_BITS(NO_READ_HIT_WRITE_ONLY), REG_HIZ_CHICKEN,
                 SET_BITS(NO_DEPTH_TEST_SHORTCUT));
   intel_cmd_share_pixels(cmd);
}

/* Every pass has the same division, since Gen12 cannot simply change it (Wa_16014912113). Empty
 * constants must follow their allocation at once (Wa_22011440098).
 */
static void
divide_urb(hal_cmd *cmd)
{
   const uint32_t size = STAGE_CONSTANTS_KIB, spaces[] = {size, 0, 0, 0, size << 16 | size};
   for (uint32_t stage = 0; stage < ARRAY_SIZE(spaces); stage++)
      intel_emit(cmd, PUSH_CONSTANT_ALLOC_VS + stage * NEXT_STAGE, spaces[stage]);
   intel_emit(cmd, CONSTANT_ALL | CONSTANTS_OF_ALL_STAGES, intel_mocs(&cmd->device->gpu));

   const uint32_t start = (2 * STAGE_CONSTANTS_KIB / URB_CHUNK_KIB) << 25;
   intel_emit(cmd, URB_VS, start | (URB_ENTRY_BYTES / 64 - 1) << 16 | URB_ENTRIES);
   for (uint32_t stage = 1; stage < 4; stage++)
      intel_emit(cmd, URB_VS + stage * NEXT_STAGE, start);
}

/* A table's pointer is a short offset, so the pool is moved to the page that the table is in. */
static void
bind_color_targets(hal_cmd *cmd)
{
   const hal_gpu *gpu = &cmd->device->gpu;
   uint32_t surfaces[SHADER_MAX_COLOR_TARGETS][INTEL_SURFACE_WORDS],
      table[SHADER_MAX_COLOR_TARGETS];
   for (unsigned i = 0; i < SHADER_MAX_COLOR_TARGETS; i++)
      intel_write_target_surface(gpu, &cmd->pass, &cmd->pass.attachments[i].view, surfaces[i]);
   uint32_t first = intel_upload_state(cmd, surfaces, sizeof(surfaces));
   for (uint32_t i = 0; i < SHADER_MAX_COLOR_TARGETS; i++)
      table[i] = first + i * INTEL_DESCRIPTOR_BYTES;

   uint32_t address = intel_upload_state(cmd, table, sizeof(table));
   intel_emit(cmd, BINDING_TABLE_POOL_ALLOC,
              (address - address % POOL_PAGE) | (intel_is_dg2(gpu) ? 0 : POOL_ENABLE) |
                 intel_mocs(gpu),
              0, POOL_PAGE);
   intel_emit(cmd, PIPE_CONTROL, PIPE_INVALIDATE_STATE | PIPE_INVALIDATE_TEXTURES, 0, 0, 0, 0);
   for (uint32_t stage = 0; stage < 4; stage++)
      intel_emit(cmd, BINDING_TABLE_POINTERS_VS + stage * NEXT_STAGE, 0);
   intel_emit(cmd, BINDING_TABLE_POINTERS_PS, address % POOL_PAGE);
}

/* Wa_1808121037. The depth unit must be idle and flushed, as the last pass left it. */
static void
choose_depth_planes(hal_cmd *cmd, const hal_view *depth)
{
   if (!depth->format || intel_is_dg2(&cmd->device->gpu))
      return;
   bool is_affected = util_format_bytes(depth->format) == 2 && depth->surface.shape.samples == 1;
   intel_emit(cmd, MI_LOAD_REGISTER_IMM, REG_COMMON_SLICE_CHICKEN1,
              is_affected ? SET_BITS(NO_DEPTH_PLANES) : CLEAR_BITS(NO_DEPTH_PLANES));
}

/* A stage needs a binding table pointer before it is given constants. */
static void
begin_pass(hal_cmd *cmd)
{
   const hal_attachment *attachments = cmd->pass.attachments;
   intel_cmd_select_pipeline(cmd, SELECT_3D);
   intel_pass_state_of(cmd)->has_viewport = false;
   choose_depth_planes(cmd, &attachments[HAL_ATTACHMENT_DEPTH].view);
   bind_color_targets(cmd);
   divide_urb(cmd);
   intel_emit(cmd, PIPE_CONTROL | PIPE_INVALIDATE_L3_READ_ONLY, PIPE_INVALIDATE_VERTICES, 0, 0, 0,
              0);
   intel_cmd_depth_buffers(cmd, &attachments[HAL_ATTACHMENT_DEPTH].view,
                           &attachments[HAL_ATTACHMENT_STENCIL].view);
}

/* Restoring a context would fetch the last draw's constants again, from memory that may be gone. */
static void
end_pass(hal_cmd *cmd)
{
   intel_emit(cmd, PIPE_CONTROL, PIPE_STALL_STREAMER | PIPE_STALL_SCOREBOARD, 0, 0, 0, 0);
   intel_emit(cmd, PIPE_CONTROL, PIPE_STALL_STREAMER | PIPE_FORGET_POINTERS, 0, 0, 0, 0);
   intel_cmd_select_pipeline(cmd, SELECT_GPGPU);
}

static void
store_sample_count(hal_cmd *cmd, uint64_t address)
{
   intel_emit(cmd, PIPE_CONTROL, PIPE_STALL_DEPTH | PIPE_WRITE_SAMPLE_COUNT, BATCH_ADDRESS(address),
              0, 0);
}

static void
end_occlusion(hal_cmd *cmd, uint64_t counters)
{
   store_sample_count(cmd, counters + sizeof(uint64_t));
}

const hal_graphics_backend intel_graphics_backend = {
   .lay_out_surface = intel_lay_out_surface,
   .expose_blocks = intel_expose_blocks,
   .write_sampled_descriptor = intel_write_sampled_descriptor,
   .write_storage_descriptor = intel_write_storage_descriptor,
   .begin_pass = begin_pass,
   .end_pass = end_pass,
   .draw = intel_cmd_draw,
   .begin_occlusion = store_sample_count,
   .end_occlusion = end_occlusion,
};
