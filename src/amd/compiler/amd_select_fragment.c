/* A fragment shader's interpolation, derivatives, helper lanes and discards.
 *
 * A shader that needs helper lanes runs whole quads from its start. AMD_REG_LIVE_LANES remembers
 * the real pixels, and `demote` only clears bits there, so control flow knows nothing of either.
 * Stores have been guarded by `is_helper`. EXEC is cut down to the live lanes outside all control
 * flow: as soon as no helper is needed any more, and before the exports.
 */
#include "amd/compiler/amd_stage.h"
#include "compiler/nir/nir_stage_io.h"

#define SPI_PS_BC_OPTIMIZE_DISABLE (1u << 14)
#define SPI_PS_W32_EN (1u << 15)
#define SPI_BARYC_POSITION_AT_SAMPLE (2u << 16)
#define SPI_BARYC_FRONT_FACE_ALL_BITS (1u << 24)

typedef struct fragment_usage {
   uint64_t slots, flat_slots;
   bool needs_helpers, asks_for_helpers;
} fragment_usage;

static fragment_usage
find_usage(amd_selector *s)
{
   amd_graphics *graphics = s->graphics;
   const nir_instr_vec *instrs = &s->nir->code.instrs;
   fragment_usage usage = {0};
   uint32_t top_level_from = 0;

   for (uint32_t i = 0; i < instrs->count; i++) {
      const nir_instr *instr = &instrs->data[i];
      if (nir_op_has(instr->op, NIR_PROP_ALU) || !s->uses[i])
         continue;

      if (nir_begins_construct(instr)) {
         uint32_t end = nir_construct_end(instrs->data, i);
         top_level_from = MAX2(top_level_from, end);
      } else if (instr->op == NIR_OP_LOAD_INPUT || instr->op == NIR_OP_LOAD_INTERPOLATED) {
         usage.slots |= UINT64_C(1) << instr->imm / 4;
         usage.flat_slots |= (uint64_t)(instr->op == NIR_OP_LOAD_INPUT) << instr->imm / 4;
      } else if (nir_op_has(instr->op, NIR_PROP_HELPERS)) {
         usage.needs_helpers = true;
         graphics->last_helper_use.id = i >= top_level_from ? i : 0;
      }
      usage.asks_for_helpers |= instr->op == NIR_OP_IS_HELPER;
      graphics->discards |= instr->op == NIR_OP_DEMOTE;
      graphics->writes_memory |= amd_writes_memory(instr->op);
   }
   return usage;
}

static void
assign_attributes(amd_selector *s, const fragment_usage *usage)
{
   amd_shader_info *info = &s->program->info;
   if (__builtin_popcountll(usage->slots) > SHADER_MAX_VARYINGS) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "the fragment shader reads more than %u inputs",
                    SHADER_MAX_VARYINGS);
   }

   for (uint64_t left = usage->slots; left;) {
      unsigned slot = util_take_bit(&left), attribute = info->ps.num_inputs++;
      s->graphics->attributes[slot] = (uint8_t)attribute;
      info->ps.input_slots[attribute] = (uint8_t)slot;
      info->ps.flat_inputs |= (uint32_t)(usage->flat_slots >> slot & 1) << attribute;
   }
}

static void
describe_inputs(amd_selector *s)
{
   amd_shader_info *info = &s->program->info;
   /* Given both, the hardware may skip the centroid and leave the shader to use the centre. */
   uint32_t enabled = info->ps.spi_ps_input_ena;
   bool has_both = enabled & (enabled >> 1) &
                   (1u << AMD_INPUT_PERSPECTIVE_CENTER | 1u << AMD_INPUT_LINEAR_CENTER);

   info->ps.shades_samples = nir_shades_samples(s->nir, s->program->input->graphics);
   info->ps.spi_ps_in_control = info->ps.num_inputs | (has_both ? SPI_PS_BC_OPTIMIZE_DISABLE : 0) |
                                (s->program->wave_size == 32 ? SPI_PS_W32_EN : 0);
   info->ps.spi_baryc_cntl =
      SPI_BARYC_FRONT_FACE_ALL_BITS | (info->ps.shades_samples ? SPI_BARYC_POSITION_AT_SAMPLE : 0);
}

static mir_operand
live_lanes(const amd_selector *s)
{
   return mir_reg(AMD_REG_LIVE_LANES, s->mask_size);
}

static mir_instr *
emit_unary(amd_selector *s, unsigned op, mir_operand def, mir_operand src)
{
   return amd_emit(s, op, 1, 1, (mir_operand[]){def, src});
}

void
amd_begin_fragment(amd_selector *s)
{
   fragment_usage usage = find_usage(s);
   assign_attributes(s, &usage);
   describe_inputs(s);

   if (usage.needs_helpers || usage.asks_for_helpers || s->graphics->discards)
      emit_unary(s, AMD_MASK_OP(s, MOV), live_lanes(s), amd_exec(s))->flags |= MIR_INSTR_ENTRY;
   if (usage.needs_helpers)
      emit_unary(s, AMD_MASK_OP(s, WQM), amd_exec(s), amd_exec(s))->flags |= MIR_INSTR_ENTRY;
   s->graphics->has_dead_lanes = usage.needs_helpers;

   /* M0 tells interpolation where the attributes are. Nothing else in a fragment shader writes it.
    */
   if (usage.slots)
      emit_unary(s, AMD_OP_S_MOV_B32, mir_reg(AMD_REG_M0, 1), s->abi->primitive_mask);
}

void
amd_stop_dead_lanes(amd_selector *s)
{
   if (s->graphics->has_dead_lanes)
      emit_unary(s, AMD_MASK_OP(s, MOV), amd_exec(s), live_lanes(s));
   s->graphics->has_dead_lanes = false;
}

void
amd_note_helper_use(amd_selector *s)
{
   if (s->graphics && nir_same(s->graphics->last_helper_use, s->current))
      amd_stop_dead_lanes(s);
}

static void
select_demote(amd_selector *s, nir_value condition)
{
   mir_operand lanes = amd_get_active_mask(s, condition);
   amd_emit(s, AMD_MASK_OP(s, ANDN2), 1, 2, (mir_operand[]){live_lanes(s), live_lanes(s), lanes});
   amd_emit(s, AMD_OP_P_EXIT_UNLESS_SCC, 0, 0, &lanes);
   s->graphics->has_dead_lanes = true;
}

static mir_instr *
emit_interpolation(amd_selector *s, amd_op op, uint32_t location, mir_operand x, mir_operand y)
{
   mir_operand operands[] = {amd_new_vgpr(s, 1), x, y};
   mir_instr *instr = amd_emit(s, op, 1, amd_op_infos[op].num_srcs, operands);
   instr->imm[0] = s->graphics->attributes[location / 4] * 4u + location % 4;
   return instr;
}

static mir_operand
interpolate(amd_selector *s, const nir_instr *instr)
{
   mir_operand i = amd_to_vgpr(s, amd_get_half(s, instr->src[0], 0));
   mir_operand j = amd_to_vgpr(s, amd_get_half(s, instr->src[0], 1));
   mir_instr *first = emit_interpolation(s, AMD_OP_V_INTERP_P1_F32, instr->imm, i, amd_none());
   mir_instr *second =
      emit_interpolation(s, AMD_OP_V_INTERP_P2_F32, instr->imm, j, first->operands[0]);
   mir_operand result = second->operands[0];
   mir_defs(second)[0].flags |= MIR_OPERAND_TIED;
   mir_srcs(second)[1].flags |= MIR_OPERAND_TIED;
   return result;
}

static mir_operand
load_flat(amd_selector *s, uint32_t location)
{
   mir_instr *move =
      emit_interpolation(s, AMD_OP_V_INTERP_MOV_F32, location, amd_none(), amd_none());
   move->imm[1] = AMD_INTERP_P0;
   return move->operands[0];
}

static void
select_quad_difference(amd_selector *s, const nir_instr *instr)
{
   mir_operand srcs[3] = {amd_get_vgpr(s, instr->src[0]), amd_none(), amd_none()};
   srcs[1] = amd_get_vgpr(s, instr->src[1]);
   amd_op op = instr->bit_size == 16 ? AMD_OP_V_SUB_F16 : AMD_OP_V_SUB_F32;
   uint32_t control = instr->imm | AMD_DPP_ALL | AMD_DPP_BOUND_ZERO;
   amd_define(s, s->current, amd_emit_valu(s, op, srcs, AMD_DPP16, control)->operands[0]);
   amd_note_helper_use(s);
}

bool
amd_select_graphics(amd_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_STORE_OUTPUT:
      s->graphics->outputs[instr->imm / 4][instr->imm % 4] = instr->src[0];
      return true;
   case NIR_OP_LOAD_INTERPOLATED: amd_define(s, s->current, interpolate(s, instr)); return true;
   case NIR_OP_LOAD_INPUT: amd_define(s, s->current, load_flat(s, instr->imm)); return true;
   case NIR_OP_IS_HELPER:
      amd_define(s, s->current, amd_salu1(s, AMD_MASK_OP(s, NOT), live_lanes(s)));
      return true;
   case NIR_OP_DEMOTE: select_demote(s, instr->src[0]); return true;
   case NIR_OP_AMD_QUAD_DIFFERENCE: select_quad_difference(s, instr); return true;
   default: return false;
   }
}
