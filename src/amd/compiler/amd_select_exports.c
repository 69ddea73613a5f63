/* The exports that end a vertex or fragment shader, and the registers that describe them.
 *
 * All their sources are made first and the exports follow together, so that no instruction has to
 * wait for an export before it writes a register.
 */
#include "amd/compiler/amd_stage.h"

/* The formats of SPI_SHADER_COL_FORMAT, SPI_SHADER_Z_FORMAT and SPI_SHADER_POS_FORMAT. */
typedef enum export_format {
   FORMAT_NONE,
   FORMAT_32_R,
   FORMAT_32_GR,
   FORMAT_32_AR,
   FORMAT_FLOAT16,
   FORMAT_UINT16 = 7,
   FORMAT_SINT16,
   FORMAT_32_ABGR,
} export_format;
#define POSITION_FORMAT_XYZW 4u

#define SPI_VS_EXPORT_COUNT(count) (((count)-1) << 1)
#define SPI_VS_NO_PC_EXPORT (1u << 7)

#define PA_CL_CULL_DISTANCES(mask) ((mask) << 8)
#define PA_CL_USE_POINT_SIZE (1u << 16)
#define PA_CL_USE_LAYER (1u << 18)
#define PA_CL_USE_VIEWPORT (1u << 19)
#define PA_CL_MISC_VECTOR (1u << 21)
#define PA_CL_DISTANCE_VECTOR(index) (1u << (22 + (index)))
#define PA_CL_MISC_SIDE_BUS (1u << 24)

#define DB_Z_EXPORT (1u << 0)
#define DB_STENCIL_EXPORT (1u << 1)
#define DB_EARLY_Z_THEN_LATE_Z (1u << 4)
#define DB_KILL_ENABLE (1u << 6)
#define DB_ALPHA_EXPORT (1u << 7)
#define DB_MASK_EXPORT (1u << 8)
#define DB_EXEC_ON_HIER_FAIL (1u << 9)
#define DB_EXEC_ON_NOOP (1u << 10)
#define DB_DEPTH_BEFORE_SHADER (1u << 12)

#define NO_PARAMETER 0xff
#define MAX_POSITIONS 4

typedef struct export_request {
   uint32_t flags; /* AMD_EXP_* */
   mir_operand srcs[4];
} export_request;

typedef struct export_list {
   export_request exports[MAX_POSITIONS + SHADER_MAX_VARYINGS];
   unsigned count;
} export_list;

static export_request *
add_export(export_list *list, uint32_t flags)
{
   export_request *request = &list->exports[list->count++];
   *request = (export_request){flags, {amd_none(), amd_none(), amd_none(), amd_none()}};
   return request;
}

static void
emit_exports(amd_selector *s, const export_list *list)
{
   for (unsigned i = 0; i < list->count; i++)
      amd_emit(s, AMD_OP_EXP, 0, 4, list->exports[i].srcs)->imm[0] = list->exports[i].flags;
}

static bool
is_written(const amd_selector *s, nir_value value)
{
   return !nir_is_none(value) && amd_nir(s, value)->op != NIR_OP_UNDEF;
}

static bool
is_slot_written(const amd_selector *s, unsigned slot)
{
   const nir_value *values = s->graphics->outputs[slot];
   return is_written(s, values[0]) || is_written(s, values[1]) || is_written(s, values[2]) ||
          is_written(s, values[3]);
}

static mir_operand
get_output(amd_selector *s, unsigned slot, unsigned component)
{
   nir_value value = s->graphics->outputs[slot][component];
   return is_written(s, value) ? amd_get_vgpr(s, value) : amd_none();
}

static bool
is_present(mir_operand operand)
{
   return operand.kind != MIR_OPERAND_UNDEF;
}

static export_request *
add_slot(amd_selector *s, export_list *list, uint32_t target, unsigned slot)
{
   export_request *request = add_export(list, target);
   for (unsigned i = 0; i < 4; i++)
      request->srcs[i] = get_output(s, slot, i);
   return request;
}

/* The point size is in x. The layer is in z, below the viewport. */
static uint32_t
add_misc_vector(amd_selector *s, export_list *list)
{
   const shader_graphics_state *state = s->program->input->graphics;
   mir_operand size = state->points ? get_output(s, SHADER_SLOT_POINT_SIZE, 0) : amd_none();
   mir_operand viewport = get_output(s, SHADER_SLOT_VIEWPORT, 0);
   mir_operand layer = state->view_mask
                          ? amd_to_vgpr(s, amd_get_root_word(s, SHADER_ROOT_WORD(view_index)))
                          : get_output(s, SHADER_SLOT_LAYER, 0);
   uint32_t control =
      (is_present(size) ? PA_CL_USE_POINT_SIZE : 0) | (is_present(layer) ? PA_CL_USE_LAYER : 0);
   if (is_present(viewport)) {
      control |= PA_CL_USE_VIEWPORT;
      layer = amd_valu3(s, AMD_OP_V_LSHL_OR_B32, viewport, amd_imm(16),
                        is_present(layer) ? layer : amd_imm(0));
   }
   if (!control)
      return 0;

   export_request *request = add_export(list, AMD_EXP_POS0 + list->count);
   request->srcs[0] = size;
   request->srcs[2] = layer;
   return control | PA_CL_MISC_VECTOR;
}

/* Where the shader has not written a component that the clipper reads, any value will do. */
static void
fill_missing(amd_selector *s, export_request *request, unsigned count)
{
   for (unsigned i = 0; i < count; i++) {
      if (!is_present(request->srcs[i]))
         request->srcs[i] = amd_to_vgpr(s, amd_imm(0));
   }
}

static void
add_positions(amd_selector *s, export_list *list)
{
   fill_missing(s, add_slot(s, list, AMD_EXP_POS0, SHADER_SLOT_POSITION), 4);
   uint32_t control = add_misc_vector(s, list);

   /* A vertex shader's clip distances cull as well: a triangle wholly outside needs no clipping. */
   unsigned clip = s->nir->info.num_clip_distances, total = clip + s->nir->info.num_cull_distances;
   uint32_t written = 0;
   for (unsigned i = 0; i < total; i++)
      written |=
         (uint32_t)is_written(s, s->graphics->outputs[SHADER_SLOT_CLIP_CULL0 + i / 4][i % 4]) << i;
   for (unsigned i = 0; i < 2; i++) {
      if (written >> (4 * i) & 15) {
         add_slot(s, list, AMD_EXP_POS0 + list->count, SHADER_SLOT_CLIP_CULL0 + i);
         control |= PA_CL_DISTANCE_VECTOR(i);
      }
   }
   list->exports[list->count - 1].flags |= AMD_EXP_DONE;

   amd_shader_info *info = &s->program->info;
   info->vs.pa_cl_vs_out_cntl = control | (written & (uint32_t)util_mask(clip)) |
                                PA_CL_CULL_DISTANCES(written) |
                                (list->count > 1 ? PA_CL_MISC_SIDE_BUS : 0);
   for (unsigned i = 0; i < list->count; i++)
      info->vs.spi_shader_pos_format |= POSITION_FORMAT_XYZW << (4 * i);
}

/* A fragment shader may also read the distances and the viewport, which it gets as parameters. */
static void
add_parameters(amd_selector *s, export_list *list)
{
   amd_shader_info *info = &s->program->info;
   unsigned count = 0;
   for (unsigned slot = 0; slot < SHADER_SLOT_COUNT; slot++) {
      bool is_varying = slot < SHADER_SLOT_POSITION || slot == SHADER_SLOT_CLIP_CULL0 ||
                        slot == SHADER_SLOT_CLIP_CULL1 || slot == SHADER_SLOT_VIEWPORT;
      info->vs.slot_params[slot] = NO_PARAMETER;
      if (!is_varying || !is_slot_written(s, slot))
         continue;
      if (count == SHADER_MAX_VARYINGS) {
         util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED,
                       "the vertex shader has more than %u outputs besides its position",
                       SHADER_MAX_VARYINGS);
      }
      info->vs.slot_params[slot] = (uint8_t)count;
      add_slot(s, list, AMD_EXP_PARAM0 + count++, slot);
   }
   info->vs.spi_vs_out_config = count ? SPI_VS_EXPORT_COUNT(count) : SPI_VS_NO_PC_EXPORT;
}

/* The narrowest format that loses nothing. The 16-bit normalised ones cannot be blended. */
static export_format
choose_color_format(util_format format, bool needs_alpha)
{
   unsigned bits = util_format_channel_bits(format, 0);
   util_format_number number = util_format_get_number(format);
   if (bits && bits <= 16 && util_format_is_integer(format))
      return number == UTIL_NUMBER_UINT ? FORMAT_UINT16 : FORMAT_SINT16;
   if (bits && (bits < 16 || (bits == 16 && number == UTIL_NUMBER_FLOAT)))
      return FORMAT_FLOAT16;

   unsigned channels = util_format_channels(format);
   if (channels <= 1)
      return needs_alpha ? FORMAT_32_AR : FORMAT_32_R;
   return channels == 2 && !needs_alpha ? FORMAT_32_GR : FORMAT_32_ABGR;
}

/* A product, a sum or both, which only an export reads, as the operands of v_fma_mix. */
typedef struct multiply_add {
   mir_operand srcs[3];
   uint32_t modifiers;
} multiply_add;

static bool
find_multiply_add(amd_selector *s, nir_value value, multiply_add *found)
{
   const uint32_t allowed = 7 * (AMD_NEG(0) | AMD_ABS(0)) | AMD_CLAMP;
   mir_instr *def = mir_look_through(s->mir, s->values[value.id].home, s->mask_epoch);
   if (!def || def->position != value.id || s->uses[value.id] != 1 || (def->imm[0] & ~allowed) ||
       (amd_nir(s, value)->flags & NIR_FLAG_EXACT))
      return false;

   const mir_operand *srcs = mir_srcs(def);
   mir_operand one = amd_imm(util_float_bits(1));
   uint32_t second = def->imm[0] & (AMD_NEG(1) | AMD_ABS(1));
   if (def->op == AMD_OP_V_FMA_F32)
      *found = (multiply_add){{srcs[0], srcs[1], srcs[2]}, def->imm[0]};
   else if (def->op == AMD_OP_V_MUL_F32)
      *found = (multiply_add){{srcs[0], srcs[1], amd_imm(0)}, def->imm[0] | AMD_NEG(2)};
   else if (def->op == AMD_OP_V_ADD_F32)
      *found = (multiply_add){{srcs[0], one, srcs[1]}, def->imm[0] ^ second ^ second << 1};
   else
      return false;
   return amd_sources_fit(AMD_OP_V_FMA_MIXLO_F16, found->srcs);
}

/* Computes two channels straight into their halves, which saves the packing instruction. They are
 * rounded to even, so a large value becomes infinite: only a normalised target does not mind.
 */
static mir_operand
compute_halves(amd_selector *s, const nir_value *values)
{
   multiply_add halves[2];
   if (!find_multiply_add(s, values[0], &halves[0]) || !find_multiply_add(s, values[1], &halves[1]))
      return amd_none();

   mir_operand low =
      amd_emit_valu(s, AMD_OP_V_FMA_MIXLO_F16, halves[0].srcs, halves[0].modifiers, 0)->operands[0];
   mir_operand both = amd_new_vgpr(s, 1);
   const mir_operand *srcs = halves[1].srcs;
   mir_instr *high = amd_emit(s, AMD_OP_V_FMA_MIXHI_F16, 1, 4,
                              (mir_operand[]){both, srcs[0], srcs[1], srcs[2], low});
   high->imm[0] = halves[1].modifiers;
   mir_defs(high)[0].flags |= MIR_OPERAND_TIED;
   mir_srcs(high)[3].flags |= MIR_OPERAND_TIED;
   return both;
}

static mir_operand
pack_colors(amd_selector *s, util_format target, export_format format, const nir_value *values)
{
   if (!is_written(s, values[0]) && !is_written(s, values[1]))
      return amd_none();

   if (format == FORMAT_FLOAT16 && util_format_get_number(target) != UTIL_NUMBER_FLOAT) {
      mir_operand both = compute_halves(s, values);
      if (is_present(both))
         return both;
   }

   amd_source pair[2] = {amd_plain(amd_imm(0)), amd_plain(amd_imm(0))};
   for (unsigned i = 0; i < 2; i++) {
      if (is_written(s, values[i]))
         pair[i] = format == FORMAT_FLOAT16 ? amd_get_float(s, values[i])
                                            : amd_plain(amd_get(s, values[i]));
   }
   amd_op op = format == FORMAT_FLOAT16  ? AMD_OP_V_CVT_PKRTZ_F16_F32
               : format == FORMAT_UINT16 ? AMD_OP_V_CVT_PK_U16_U32
                                         : AMD_OP_V_CVT_PK_I16_I32;
   return amd_valu_sources(s, op, pair, 0);
}

/* The exports are numbered without gaps; CB_SHADER_MASK tells which target each belongs to. */
static void
add_colors(amd_selector *s, export_list *list)
{
   const shader_graphics_state *state = s->program->input->graphics;
   amd_shader_info *info = &s->program->info;
   bool dual = state->dual_source_blend && (is_slot_written(s, 0) || is_slot_written(s, 1));
   unsigned count = 0;

   for (unsigned slot = 0; slot < SHADER_MAX_COLOR_TARGETS; slot++) {
      if (dual ? slot > 1 : !is_slot_written(s, slot))
         continue;

      const nir_value *values = s->graphics->outputs[slot];
      util_format target = state->color_formats[dual ? 0 : slot];
      export_format format = choose_color_format(target, dual || is_written(s, values[3]));
      export_request *request = add_export(list, AMD_EXP_MRT0 + count);
      if (format >= FORMAT_FLOAT16 && format != FORMAT_32_ABGR) {
         request->flags |= AMD_EXP_COMPRESSED;
         request->srcs[0] = pack_colors(s, target, format, values);
         request->srcs[1] = pack_colors(s, target, format, values + 2);
      } else if (format == FORMAT_32_AR) {
         request->srcs[0] = get_output(s, slot, 0);
         request->srcs[1] = get_output(s, slot, 3);
      } else {
         for (unsigned i = 0; i < 4; i++)
            request->srcs[i] = get_output(s, slot, i);
      }

      uint32_t channels = format == FORMAT_32_R    ? 0x1
                          : format == FORMAT_32_GR ? 0x3
                          : format == FORMAT_32_AR ? 0x9
                                                   : 0xf;
      info->ps.cb_shader_mask |= channels << (4 * slot);
      info->ps.spi_shader_col_format |= (uint32_t)format << (4 * count++);
   }
}

/* Depth, stencil, sample mask and the alpha for coverage are one export. Returns their DB_* bits.
 */
static uint32_t
add_depth(amd_selector *s, export_list *list)
{
   static const struct {
      uint8_t location, format;
      uint16_t control;
   } parts[] = {
      {SHADER_SLOT_FRAG_DEPTH * 4, FORMAT_32_R, DB_Z_EXPORT},
      {SHADER_SLOT_FRAG_STENCIL * 4, FORMAT_32_GR, DB_STENCIL_EXPORT},
      {SHADER_SLOT_SAMPLE_MASK * 4, FORMAT_32_ABGR, DB_MASK_EXPORT},
      {AMD_COVERAGE_ALPHA, FORMAT_32_ABGR, DB_ALPHA_EXPORT},
   };
   export_request *request = NULL;
   uint32_t control = 0;
   /* Early tests are over before the shader could change what they test. */
   for (unsigned i = s->nir->info.early_fragment_tests ? 2 : 0; i < ARRAY_SIZE(parts); i++) {
      mir_operand value = get_output(s, parts[i].location / 4, parts[i].location % 4);
      if (!is_present(value))
         continue;
      request = request ? request : add_export(list, AMD_EXP_MRTZ);
      request->srcs[i] = value;
      s->program->info.ps.spi_shader_z_format = parts[i].format;
      control |= parts[i].control;
   }
   return control;
}

static void
add_fragment_exports(amd_selector *s, export_list *list)
{
   const amd_graphics *graphics = s->graphics;
   amd_shader_info *info = &s->program->info;
   uint32_t control = add_depth(s, list);
   add_colors(s, list);
   if (!list->count) {
      add_export(list, AMD_EXP_NULL);
      /* With no format at all the hardware skips exports, and so would miss the discards. */
      info->ps.spi_shader_col_format = graphics->discards ? FORMAT_32_R : FORMAT_NONE;
   }
   list->exports[list->count - 1].flags |= AMD_EXP_DONE | AMD_EXP_VALID_MASK;

   /* A shader that writes memory must run even for pixels that will fail the depth test. */
   if (s->nir->info.early_fragment_tests)
      control |= DB_EARLY_Z_THEN_LATE_Z | DB_DEPTH_BEFORE_SHADER;
   else
      control |= graphics->writes_memory ? DB_EXEC_ON_HIER_FAIL : DB_EARLY_Z_THEN_LATE_Z;
   info->ps.db_shader_control = control | (graphics->writes_memory ? DB_EXEC_ON_NOOP : 0) |
                                (graphics->discards ? DB_KILL_ENABLE : 0);
}

void
amd_select_end(amd_selector *s)
{
   export_list list;
   list.count = 0;
   if (s->program->stage == SHADER_STAGE_VERTEX) {
      add_positions(s, &list);
      add_parameters(s, &list);
   } else if (s->program->stage == SHADER_STAGE_FRAGMENT) {
      amd_stop_dead_lanes(s);
      add_fragment_exports(s, &list);
   }
   emit_exports(s, &list);
}
