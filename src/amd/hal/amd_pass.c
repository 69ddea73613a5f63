/* The graphics state that never changes, and a pass's targets. Nothing is compressed, so a pass has
 * no metadata to set up or resolve.
 */
#include "amd/hal/amd_graphics.h"
#include "amd/hal/amd_layout.h"

#define ALL_UNITS 0xffffu
#define NO_WAVE_LIMIT (0x3fu << 16)

#define CB_COLOR_STRIDE 0x3c
#define CB_BLEND_CLAMP (1u << 15)
#define CB_BLEND_BYPASS (1u << 16)
#define CB_SIMPLE_FLOAT (1u << 17)
#define CB_TRUNCATE (1u << 18)
#define CB_FORCE_ALPHA_ONE (1u << 17)
#define CB_CMASK_PIPE_ALIGNED (1u << 26)
#define CB_RESOURCE_LEVEL (1u << 27)

#define DB_RESOURCE_LEVEL (1u << 28)
#define DB_ZRANGE_PRECISION (1u << 31)
#define DB_NO_STENCIL_METADATA (1u << 29)
#define DB_BIAS_BITS(bits) (256u - (bits))
#define DB_BIAS_IS_FLOAT (1u << 8)

static void
emit_shader_scheduling(hal_cmd *cmd)
{
   const uint32_t soft_grouping = 1u << 0, four_requests = 3u << 1;
   amd_set_unit_mask(cmd, SPI_SHADER_PGM_RSRC3_PS, ALL_UNITS | NO_WAVE_LIMIT);
   amd_set_unit_mask(cmd, SPI_SHADER_PGM_RSRC4_PS, ALL_UNITS);
   amd_set_sh_regs(cmd, SPI_SHADER_REQ_CTRL_PS, soft_grouping | four_requests);
   amd_set_sh_regs(cmd, SPI_SHADER_USER_ACCUM_PS_0, 0, 0, 0, 0);

   /* Late allocation can deadlock with scratch memory, or unless some units are kept free. */
   amd_set_unit_mask(cmd, SPI_SHADER_PGM_RSRC3_VS, ALL_UNITS | NO_WAVE_LIMIT);
   amd_set_unit_mask(cmd, SPI_SHADER_PGM_RSRC4_VS, ALL_UNITS);
   amd_set_sh_regs(cmd, SPI_SHADER_LATE_ALLOC_VS, 0);
   amd_set_sh_regs(cmd, SPI_SHADER_REQ_CTRL_VS, 0);
   amd_set_sh_regs(cmd, SPI_SHADER_USER_ACCUM_VS_0, 0, 0, 0, 0);
}

static void
emit_geometry_setup(hal_cmd *cmd)
{
   const uint32_t primitive_group = 128, no_vertex_groups = 256u << 9, no_oversubscription = 0x7fe;
   const uint32_t reused_vertices = 14;
   /* A navi21 hangs if it goes from NGG, which another process may have used, without this. */
   amd_emit(cmd, PM4_EVENT_WRITE, EVENT_VGT_FLUSH);
   amd_set_uconfig_regs(cmd, GE_MIN_VTX_INDX, 0, 0);
   amd_set_uconfig_regs(cmd, GE_MAX_VTX_INDX, UINT32_MAX, 0, primitive_group | no_vertex_groups);
   amd_set_uconfig_regs(cmd, GE_STEREO_CNTL, 0, no_oversubscription);
   amd_set_uconfig_regs(cmd, GE_USER_VGPR_EN, 0);
   amd_set_context_regs(cmd, VGT_VERTEX_REUSE_BLOCK_CNTL, reused_vertices);
}

static void
emit_raster_setup(hal_cmd *cmd)
{
   const uint32_t whole_viewport_transform = 0x3f, w_is_not_inverted = 1u << 10;
   amd_set_context_regs(cmd, PA_CL_VTE_CNTL, whole_viewport_transform | w_is_not_inverted);
   const uint32_t centres_at_half = 1, round_to_even = 2u << 1, eight_subpixel_bits = 5u << 3;
   amd_set_context_regs(cmd, PA_SU_VTX_CNTL, centres_at_half | round_to_even | eight_subpixel_bits);
   const uint32_t no_samples_on_far_edges = 3u << 30, drop_small_primitives = 1;
   amd_set_context_regs(cmd, PA_SU_PRIM_FILTER_CNTL, no_samples_on_far_edges,
                        drop_small_primitives);
   amd_set_context_regs(cmd, PA_SU_POINT_SIZE, AMD_PIXEL_SIZE(1) << 16 | AMD_PIXEL_SIZE(1),
                        AMD_PIXEL_SIZE(HAL_MAX_POINT_SIZE) << 16 | AMD_PIXEL_SIZE(1));
   amd_set_context_regs(cmd, PA_SC_LINE_CNTL, 0);
   const uint32_t sample_shading_overrides_rates = 1u << 9;
   amd_set_context_regs(cmd, PA_CL_VRS_CNTL, sample_shading_overrides_rates);
   /* CLEAR_STATE leaves these as another process set them. The rate would coarsen our shading. */
   amd_set_uconfig_regs(cmd, GE_VRS_RATE, 0);
   amd_set_uconfig_regs(cmd, PA_SU_LINE_STIPPLE_VALUE, 0, 0);

   /* The new scan converter with binning off, in bins of 128 x 64 all the same. It flushes
    * if another process has left binning on.
    */
   const uint32_t no_binning = 2u | 2u << 4 | 1u << 7 | 1u << 18 | 1u << 28,
                  batch_limits = 340 | 1023u << 16;
   const uint32_t not_conservative = 1u << 20, deallocations_in_wave = 512;
   amd_set_context_regs(cmd, PA_SC_BINNER_CNTL_0, no_binning, batch_limits, not_conservative,
                        deallocations_in_wave);

   /* A point's own attribute is (s, t, 0, 1), with t = 0 at the top. */
   const uint32_t flat_and_sprites = 3, sprite_channels = 2u << 2 | 3u << 5 | 0u << 8 | 1u << 11;
   amd_set_context_regs(cmd, SPI_INTERP_CONTROL_0, flat_and_sprites | sprite_channels);
}

static void
emit_backend_setup(hal_cmd *cmd)
{
   const uint32_t no_hierarchical_stencil = 2u << 2 | 2u << 4, sorted_centroids = 1u << 27;
   amd_set_context_regs(cmd, DB_RENDER_OVERRIDE, no_hierarchical_stencil, sorted_centroids);
   const uint32_t no_deferred_shading = 2u | 1u << 2;
   amd_set_context_regs(cmd, DB_DFSM_CONTROL, no_deferred_shading, DB_RESOURCE_LEVEL);
   amd_set_context_regs(cmd, SX_PS_DOWNCONVERT_CONTROL, 0xff);

   /* Targets stream through the L2 cache: writes are combined, and reads are not kept. */
   amd_set_context_regs(cmd, DB_RMI_L2_CACHE_CONTROL, 0x150055);
   amd_set_context_regs(cmd, CB_RMI_GL2_CACHE_CONTROL, 0x550055);
}

void
amd_cmd_graphics_preamble(hal_cmd *cmd)
{
   emit_shader_scheduling(cmd);
   emit_geometry_setup(cmd);
   emit_raster_setup(cmd);
   emit_backend_setup(cmd);
}

uint32_t
amd_color_layout(util_format format)
{
   static const uint8_t layouts[] = {
      [UTIL_LAYOUT_8] = 1,
      [UTIL_LAYOUT_16] = 2,
      [UTIL_LAYOUT_8_8] = 3,
      [UTIL_LAYOUT_32] = 4,
      [UTIL_LAYOUT_16_16] = 5,
      [UTIL_LAYOUT_11_11_10] = 6,
      [UTIL_LAYOUT_10_10_10_2] = 9,
      [UTIL_LAYOUT_8_8_8_8] = 10,
      [UTIL_LAYOUT_32_32] = 11,
      [UTIL_LAYOUT_16_16_16_16] = 12,
      [UTIL_LAYOUT_32_32_32_32] = 14,
      [UTIL_LAYOUT_5_6_5] = 16,
      [UTIL_LAYOUT_5_5_5_1] = 17,
      [UTIL_LAYOUT_4_4_4_4] = 19,
   };
   size_t layout = util_format_get_layout(format);
   return layout < ARRAY_SIZE(layouts) ? layouts[layout] : 0;
}

static uint32_t
color_info(util_format format)
{
   static const uint32_t numbers[] = {
      [UTIL_NUMBER_UNORM] = 0u << 8 | CB_BLEND_CLAMP,
      [UTIL_NUMBER_SNORM] = 1u << 8 | CB_BLEND_CLAMP,
      [UTIL_NUMBER_UINT] = 4u << 8 | CB_BLEND_BYPASS | CB_TRUNCATE,
      [UTIL_NUMBER_SINT] = 5u << 8 | CB_BLEND_BYPASS | CB_TRUNCATE,
      [UTIL_NUMBER_SRGB] = 6u << 8 | CB_BLEND_CLAMP,
      [UTIL_NUMBER_FLOAT] = 7u << 8 | CB_TRUNCATE,
   };
   /* Four channels exchange red and blue by the alternative order, and three by the reverse one. */
   const uint32_t alternative = 1, reverse = 2;
   uint32_t swap = !(format & UTIL_FORMAT_BGR)         ? 0
                   : util_format_channels(format) == 4 ? alternative
                                                       : reverse;
   return amd_color_layout(format) << 2 | numbers[util_format_get_number(format)] | swap << 11 |
          CB_SIMPLE_FLOAT;
}

static void
emit_color_target(hal_cmd *cmd, uint32_t index, const hal_view *view)
{
   if (view->format == UTIL_FORMAT_NONE) {
      amd_set_context_regs(cmd, CB_COLOR0_INFO + index * CB_COLOR_STRIDE, 0);
      return;
   }

   const hal_image_shape *shape = &view->surface.shape;
   uint64_t base = amd_surface_base(&view->surface);
   uint32_t last_layer = view->first_layer + view->layers - 1;
   uint32_t log_samples = util_log2(shape->samples);
   uint32_t attributes = log_samples << 12 | log_samples << 15 |
                         (util_format_channels(view->format) < 4 ? CB_FORCE_ALPHA_ONE : 0);
   /* With no FMASK, its address must be the colour's. */
   amd_set_context_regs(cmd, CB_COLOR0_BASE + index * CB_COLOR_STRIDE, (uint32_t)base, 0, 0,
                        view->first_layer | last_layer << 13 | view->first_level << 26,
                        color_info(view->format), attributes, 0, 0, 0, (uint32_t)base, 0);
   amd_set_context_regs(cmd, CB_COLOR0_BASE_EXT + 4 * index, (uint32_t)(base >> 32));
   amd_set_context_regs(cmd, CB_COLOR0_FMASK_BASE_EXT + 4 * index, (uint32_t)(base >> 32));
   amd_set_context_regs(cmd, CB_COLOR0_ATTRIB2 + 4 * index,
                        (shape->size[1] - 1) | (shape->size[0] - 1) << 14 |
                           (shape->levels - 1) << 28);
   uint32_t mode = amd_surface_mode(&view->surface);
   amd_set_context_regs(cmd, CB_COLOR0_ATTRIB3 + 4 * index,
                        (hal_level_layers(shape, 0) - 1) | mode << 14 | AMD_SW_64KB_Z_X << 19 |
                           (uint32_t)shape->dimension << 24 | CB_CMASK_PIPE_ALIGNED |
                           CB_RESOURCE_LEVEL);
}

/* DB_Z_INFO has the shape of both planes, even if there is only the stencil. */
static void
emit_depth_stencil_target(hal_cmd *cmd, const hal_view *depth, const hal_view *stencil)
{
   const hal_view *view = depth->format ? depth : stencil;
   if (!view->format) {
      amd_set_context_regs(cmd, DB_Z_INFO, 0, 0);
      return;
   }

   const hal_image_shape *shape = &view->surface.shape;
   const uint32_t z_16 = 1, z_32_float = 3, mode = AMD_SW_64KB_Z_X << 4;
   bool is_float = util_format_bytes(view->format) == 4;
   uint32_t z_format = !depth->format ? 0 : is_float ? z_32_float : z_16;
   uint64_t z = amd_surface_base(&view->surface);
   uint64_t s = stencil->format ? amd_surface_base(&stencil->surface) : z;
   uint32_t last_layer = view->first_layer + view->layers - 1;

   amd_set_context_regs(cmd, DB_DEPTH_VIEW,
                        view->first_layer | last_layer << 13 | view->first_level << 26);
   amd_set_context_regs(cmd, DB_DEPTH_SIZE_XY, (shape->size[0] - 1) | (shape->size[1] - 1) << 16);
   amd_set_context_regs(cmd, DB_Z_INFO,
                        z_format | util_log2(shape->samples) << 2 | mode |
                           (shape->levels - 1) << 16 | DB_ZRANGE_PRECISION,
                        (stencil->format != 0) | mode | DB_NO_STENCIL_METADATA, (uint32_t)z,
                        (uint32_t)s, (uint32_t)z, (uint32_t)s);
   amd_set_context_regs(cmd, DB_Z_READ_BASE_HI, (uint32_t)(z >> 32), (uint32_t)(s >> 32),
                        (uint32_t)(z >> 32), (uint32_t)(s >> 32));
   amd_set_context_regs(cmd, PA_SU_POLY_OFFSET_DB_FMT_CNTL,
                        is_float ? DB_BIAS_BITS(23) | DB_BIAS_IS_FLOAT : DB_BIAS_BITS(16));
}

/* The colour and depth caches are empty, since every pass ends by flushing them, and read through
 * the L2 cache as all other writers write.
 */
void
amd_cmd_begin_pass(hal_cmd *cmd)
{
   const hal_attachment *attachments = cmd->pass.attachments;
   const hal_rect *area = &cmd->pass.area;
   amd_set_context_regs(cmd, PA_SC_WINDOW_SCISSOR_BR,
                        ((uint32_t)area->x + area->width) | ((uint32_t)area->y + area->height)
                                                               << 16);
   for (uint32_t i = 0; i < SHADER_MAX_COLOR_TARGETS; i++)
      emit_color_target(cmd, i, &attachments[i].view);
   emit_depth_stencil_target(cmd, &attachments[HAL_ATTACHMENT_DEPTH].view,
                             &attachments[HAL_ATTACHMENT_STENCIL].view);
}

/* Only an event at the end of the pipe flushes the targets, and only by the word that it writes
 * can the command processor wait for it. Submissions run in order, so they can share that word.
 */
void
amd_cmd_end_pass(hal_cmd *cmd)
{
   uint64_t fence = hal_cmd_scratch(cmd, AMD_SCRATCH_FENCE, sizeof(uint32_t), 0);
   amd_cmd_write_word(cmd, fence, 0);
   amd_emit(cmd, PM4_RELEASE_MEM, EVENT_FLUSH_TARGETS, RELEASE_WORD_WHEN_WRITTEN,
            PM4_ADDRESS(fence), 1, 0, 0);
   amd_cmd_wait_word(cmd, fence, 1);
   amd_cmd_barrier(cmd, HAL_BARRIER_TO_SHADERS);
}

void
amd_cmd_begin_occlusion(hal_cmd *cmd, uint64_t counters)
{
   amd_emit(cmd, PM4_EVENT_WRITE, EVENT_ZPASS_DONE, PM4_ADDRESS(counters));
}

void
amd_cmd_end_occlusion(hal_cmd *cmd, uint64_t counters)
{
   amd_cmd_begin_occlusion(cmd, counters + sizeof(uint64_t));
}
