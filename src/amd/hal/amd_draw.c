/* Binds the vertex and pixel shaders, and draws. Vertices run in the legacy stage, not in NGG. */
#include "amd/hal/amd_graphics.h"
#include "amd/hal/amd_layout.h"

#define STAGES_TWO_GROUPS_IN_WAVE (2u << 15)
#define STAGES_VS_WAVE32 (1u << 23)

#define INPUT_NOT_EXPORTED 0x20u /* reads as zeros */
#define INPUT_FLAT (1u << 10)
#define INPUT_POINT_SPRITE (1u << 17)

#define DRAW_FROM_INDICES 0u
#define DRAW_BY_COUNTING 2u
#define DRAW_COUNT_FROM_MEMORY (1u << 30)
#define DRAW_WRITES_INDEX (1u << 31)

#define S_ENDPGM 0xbf810000u

/* What a stream remembers between draws, in hal_cmd.vendor. */
enum {
   STREAM_EMPTY_SHADER, /* its address, once uploaded */
   STREAM_SCRATCH,      /* that of the bound program */
   STREAM_INDEXING,     /* one more than the index size and restart bit in the registers, or 0 */
};

/* The hardware must have a pixel shader, and some barycentrics enabled for it. */
static const amd_shader_info empty_shader_info = {
   .ps = {.spi_ps_input_ena = 2, .spi_ps_input_addr = 2, .db_shader_control = 1u << 4},
};

static uint64_t
empty_shader(hal_cmd *cmd)
{
   uint64_t *address = &cmd->vendor[STREAM_EMPTY_SHADER];
   if (!*address) {
      size_t size = AMD_CODE_ALIGNMENT + cmd->device->gpu.code_prefetch;
      uint32_t *code = hal_cmd_allocate(cmd, size, AMD_CODE_ALIGNMENT, address);
      for (size_t i = 0; code && i < size / sizeof(*code); i++)
         code[i] = S_ENDPGM;
   }
   return *address;
}

static void
emit_attributes(hal_cmd *cmd, const amd_shader_info *vs, const amd_shader_info *ps)
{
   uint32_t controls[SHADER_MAX_VARYINGS];
   for (uint32_t i = 0; i < ps->ps.num_inputs; i++) {
      unsigned slot = ps->ps.input_slots[i];
      if (slot == AMD_SLOT_POINT_COORD)
         controls[i] = INPUT_NOT_EXPORTED | INPUT_POINT_SPRITE;
      else if (vs->vs.slot_params[slot] >= SHADER_MAX_VARYINGS)
         controls[i] = INPUT_NOT_EXPORTED;
      else
         controls[i] = vs->vs.slot_params[slot] | (ps->ps.flat_inputs >> i & 1 ? INPUT_FLAT : 0);
   }
   amd_set_reg_array(cmd, SPI_PS_INPUT_CNTL_0, controls, ps->ps.num_inputs);
}

static void
emit_program(hal_cmd *cmd, const hal_program *program)
{
   amd_shader_info vs = amd_get_shader_info(&program->vertex->info);
   amd_shader_info ps =
      program->fragment ? amd_get_shader_info(&program->fragment->info) : empty_shader_info;
   uint64_t ps_address = program->fragment ? program->fragment->code.address : empty_shader(cmd);

   amd_set_sh_regs(cmd, SPI_SHADER_PGM_LO_VS,
                   PM4_ADDRESS(program->vertex->code.address / AMD_CODE_ALIGNMENT), vs.rsrc1,
                   vs.rsrc2);
   amd_set_context_regs(cmd, VGT_SHADER_STAGES_EN,
                        STAGES_TWO_GROUPS_IN_WAVE |
                           (program->vertex->info.subgroup_size == 32 ? STAGES_VS_WAVE32 : 0));
   amd_set_context_regs(cmd, SPI_VS_OUT_CONFIG, vs.vs.spi_vs_out_config);
   amd_set_context_regs(cmd, PA_CL_VS_OUT_CNTL, vs.vs.pa_cl_vs_out_cntl);
   amd_set_context_regs(cmd, SPI_SHADER_POS_FORMAT, vs.vs.spi_shader_pos_format,
                        ps.ps.spi_shader_z_format, ps.ps.spi_shader_col_format);

   amd_set_sh_regs(cmd, SPI_SHADER_PGM_LO_PS, PM4_ADDRESS(ps_address / AMD_CODE_ALIGNMENT),
                   ps.rsrc1, ps.rsrc2);
   amd_set_context_regs(cmd, SPI_PS_INPUT_ENA, ps.ps.spi_ps_input_ena, ps.ps.spi_ps_input_addr);
   amd_set_context_regs(cmd, SPI_PS_IN_CONTROL, ps.ps.spi_ps_in_control);
   amd_set_context_regs(cmd, SPI_BARYC_CNTL, ps.ps.spi_baryc_cntl);
   amd_set_context_regs(cmd, DB_SHADER_CONTROL, ps.ps.db_shader_control);
   emit_attributes(cmd, &vs, &ps);
   amd_emit_blending(cmd, program->state, ps.ps.cb_shader_mask);

   uint32_t scratch = MAX2(vs.scratch_bytes_per_wave, ps.scratch_bytes_per_wave);
   if (scratch) {
      uint32_t ring =
         amd_find_scratch(cmd, AMD_SCRATCH_GRAPHICS, scratch, &cmd->vendor[STREAM_SCRATCH]);
      amd_set_context_regs(cmd, SPI_TMPRING_SIZE, ring);
   }
}

static void
emit_root(hal_cmd *cmd, const hal_program *program, shader_root *root)
{
   root->scratch_address = cmd->vendor[STREAM_SCRATCH];
   if (program->vertex->info.reads_root_memory ||
       (program->fragment && program->fragment->info.reads_root_memory))
      hal_cmd_upload(cmd, root, sizeof(*root), &root->self_address);

   amd_emit_user_sgprs(cmd, SPI_SHADER_USER_DATA_VS_0, &program->vertex->info, root);
   if (program->fragment)
      amd_emit_user_sgprs(cmd, SPI_SHADER_USER_DATA_PS_0, &program->fragment->info, root);
}

static void
emit_indexing(hal_cmd *cmd, uint32_t index_size, bool restart)
{
   uint64_t wanted = 1 + (index_size << 1 | restart);
   if (cmd->vendor[STREAM_INDEXING] == wanted)
      return;
   cmd->vendor[STREAM_INDEXING] = wanted;

   amd_set_uconfig_reg_indexed(cmd, VGT_INDEX_TYPE, 2, index_size == 4);
   /* With nothing between them, the draw before could see the new value. */
   amd_emit(cmd, PM4_EVENT_WRITE, EVENT_NOTHING);
   amd_set_uconfig_regs(cmd, GE_MULTI_PRIM_IB_RESET_EN, restart);
   if (restart)
      amd_set_context_regs(cmd, VGT_MULTI_PRIM_IB_RESET_INDX, (uint32_t)util_mask(8 * index_size));
}

static void
emit_direct_draw(hal_cmd *cmd, const hal_draw *draw)
{
   amd_emit(cmd, PM4_NUM_INSTANCES, draw->instances);
   if (!draw->index_size) {
      amd_emit(cmd, PM4_DRAW_INDEX_AUTO, draw->count, DRAW_BY_COUNTING);
      return;
   }
   uint32_t first = MIN2(draw->first_index, hal_count_indices(draw));
   uint64_t address = draw->indices.address + (uint64_t)first * draw->index_size;
   amd_emit(cmd, PM4_DRAW_INDEX_2, hal_count_indices(draw) - first, PM4_ADDRESS(address),
            draw->count, DRAW_FROM_INDICES);
}

/* Where an indirect draw is to put the first vertex, the first instance and the draw's index. It
 * must put them somewhere, so those that the shader does not want go to a stage that is off.
 */
static uint32_t
draw_parameter_register(const hal_shader *vertex)
{
   amd_shader_info vs = amd_get_shader_info(&vertex->info);
   for (uint32_t i = 0; i < vs.num_user_sgprs; i++) {
      if (vs.user_sgpr_root_words[i] == SHADER_ROOT_WORD(first_vertex))
         return AMD_SH_REG_INDEX(SPI_SHADER_USER_DATA_VS_0) + i;
   }
   return AMD_SH_REG_INDEX(SPI_SHADER_USER_DATA_GS_0);
}

static void
emit_indirect_draw(hal_cmd *cmd, const hal_shader *vertex, const hal_draw *draw)
{
   bool indexed = draw->index_size != 0;
   if (indexed) {
      amd_emit(cmd, PM4_INDEX_BASE, PM4_ADDRESS(draw->indices.address));
      amd_emit(cmd, PM4_INDEX_BUFFER_SIZE, hal_count_indices(draw));
   }
   amd_emit(cmd, PM4_SET_BASE, SET_BASE_INDIRECT_ARGUMENTS,
            PM4_ADDRESS(draw->indirect_address & ~UINT64_C(7)));

   uint32_t offset = draw->indirect_address & 7, first = draw_parameter_register(vertex);
   uint32_t source = indexed ? DRAW_FROM_INDICES : DRAW_BY_COUNTING;
   if (draw->count_address) {
      amd_emit(cmd, indexed ? PM4_DRAW_INDEX_INDIRECT_MULTI : PM4_DRAW_INDIRECT_MULTI, offset,
               first, first + 1, (first + 2) | DRAW_WRITES_INDEX | DRAW_COUNT_FROM_MEMORY,
               draw->max_draws, PM4_ADDRESS(draw->count_address), draw->stride, source);
   } else {
      amd_emit(cmd, indexed ? PM4_DRAW_INDEX_INDIRECT : PM4_DRAW_INDIRECT, offset, first, first + 1,
               source);
   }
}

static void
amd_cmd_draw(hal_cmd *cmd, const hal_draw_state *state, uint32_t dirty, shader_root *root,
             const hal_draw *draw)
{
   if (dirty == HAL_DIRTY_ALL)
      cmd->vendor[STREAM_INDEXING] = 0;
   if (dirty & HAL_DIRTY_PROGRAM)
      emit_program(cmd, &state->program);
   amd_emit_fixed_state(cmd, state, dirty);
   emit_root(cmd, &state->program, root);
   emit_indexing(cmd, draw->index_size, draw->index_size && state->raster.primitive_restart);

   if (draw->indirect_address)
      emit_indirect_draw(cmd, state->program.vertex, draw);
   else
      emit_direct_draw(cmd, draw);
}

const hal_graphics_backend amd_graphics_backend = {
   .lay_out_surface = amd_lay_out_surface,
   .expose_blocks = amd_expose_blocks,
   .write_sampled_descriptor = amd_write_sampled_descriptor,
   .write_storage_descriptor = amd_write_storage_descriptor,
   .write_vertex_descriptor = amd_write_vertex_descriptor,
   .begin_pass = amd_cmd_begin_pass,
   .end_pass = amd_cmd_end_pass,
   .draw = amd_cmd_draw,
   .begin_occlusion = amd_cmd_begin_occlusion,
   .end_occlusion = amd_cmd_end_occlusion,
};
