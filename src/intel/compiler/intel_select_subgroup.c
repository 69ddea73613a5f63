/* Ballots, votes and the movement of values between lanes. */
#include "intel/compiler/intel_select_ops.h"

#define LANES_0_TO_7 0x76543210

static intel_arg
make_lane_ids(intel_program *p)
{
   mir_operand ids = intel_new_grfs(p, DIV_ROUND_UP(p->width, 16));
   intel_arg first = intel_constant(LANES_0_TO_7, INTEL_TYPE_V);
   intel_instr how = {.op = INTEL_OP_MOV, .exec_size = 8, .no_mask = true};
   intel_emit(p, &how, intel_region(ids, 0, INTEL_TYPE_UW, 1), &first, 1);

   how.op = INTEL_OP_ADD;
   for (; how.exec_size < p->width; how.exec_size *= 2) {
      intel_arg srcs[] = {intel_region(ids, 0, INTEL_TYPE_UW, 1),
                          intel_constant(how.exec_size, INTEL_TYPE_UW)};
      ids = intel_emit_update(p, &how, intel_region(ids, 2 * how.exec_size, INTEL_TYPE_UW, 1), srcs,
                              2);
   }
   return intel_region(ids, 0, INTEL_TYPE_UW, 1);
}

/* Those that are made outside all control flow serve the rest of the shader. */
intel_arg
intel_lane_ids(intel_selector *s)
{
   intel_program *p = s->program;
   if (!intel_is_null(s->lane_ids.reg))
      return s->lane_ids;
   intel_arg ids = make_lane_ids(p);
   if (!p->scope && !p->avoids_uniforms)
      s->lane_ids = ids;
   return ids;
}

/* NIR_NONE stands for a condition that always holds. */
static intel_arg
ballot(intel_selector *s, nir_value condition, bool invert)
{
   intel_program *p = s->program;
   unsigned flag = intel_take_flag(s);
   intel_type type = p->width == 32 ? INTEL_TYPE_UD : INTEL_TYPE_UW;
   intel_arg bits = intel_fixed(intel_flag_reg(flag, type)), zero = intel_constant(0, type);
   intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV, .exec_size = 1, .no_mask = true}, bits, &zero,
              1);
   if (nir_is_none(condition))
      intel_write_constant_flag(s, flag, true);
   else
      intel_write_flag(s, flag, condition, invert);
   return intel_alu1(p, INTEL_OP_MOV, INTEL_TYPE_UD, bits);
}

static intel_arg
first_lane_id(intel_selector *s)
{
   if (s->program->stage == SHADER_STAGE_COMPUTE && !intel_is_in_control_flow(s))
      return intel_ud(0);
   return intel_alu1(s->program, INTEL_OP_FBL, INTEL_TYPE_UD, ballot(s, NIR_NONE, false));
}

intel_arg
intel_index_dwords(intel_selector *s, intel_arg vector, intel_arg lane)
{
   intel_program *p = s->program;
   intel_arg offset = intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, lane, intel_ud(2));
   intel_arg dst = intel_new_value(p, !intel_is_scalar(offset), INTEL_TYPE_UD);
   intel_emit(p, &(intel_instr){.op = INTEL_PSEUDO_INDEX}, dst, (intel_arg[]){vector, offset}, 2);
   return dst;
}

static intel_arg
read_known_lane(intel_selector *s, intel_arg x, unsigned lane)
{
   intel_program *p = s->program;
   intel_instr how = {.op = INTEL_OP_MOV, .exec_size = 1, .group = lane & 16, .no_mask = true};
   intel_arg src = intel_region(intel_collect(p, &x, 1), lane % 16 * 4, INTEL_TYPE_UD, 0);
   intel_arg dst = intel_new_value(p, false, INTEL_TYPE_UD);
   intel_emit(p, &how, dst, &src, 1);
   return dst;
}

/* The two banks are not neighbours, so a SIMD32 value is first put in one piece. */
static intel_arg
gather_lanes(intel_selector *s, intel_arg x)
{
   intel_program *p = s->program;
   intel_arg vector = intel_unit(intel_collect(p, &x, 1), 0, INTEL_TYPE_UD);
   if (p->width == p->bank_width)
      return vector;

   intel_arg whole = intel_region(intel_new_grfs(p, p->width / 8), 0, INTEL_TYPE_UD, 1);
   intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV}, whole, &vector, 1);
   return whole;
}

/* A lane that does not exist gives some other lane's value. */
static intel_arg
shuffle(intel_selector *s, intel_arg x, intel_arg lane)
{
   intel_program *p = s->program;
   if (intel_is_scalar(x))
      return x;
   if (intel_is_constant(lane))
      return read_known_lane(s, x, lane.reg.value % p->width);

   lane = intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, lane, intel_ud(p->width - 1));
   return intel_index_dwords(s, gather_lanes(s, x), lane);
}

intel_arg
intel_first_lane(intel_selector *s, intel_arg x)
{
   if (intel_is_scalar(x))
      return x;
   return intel_retype(shuffle(s, x, first_lane_id(s)), x.reg.type);
}

static intel_arg
quad_source(intel_selector *s, uint32_t lanes)
{
   intel_program *p = s->program;
   intel_arg self = intel_lane_ids(s);
   /* The shift counts modulo 32, so the table repeats. */
   intel_arg count = intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, self, intel_ud(1));
   intel_arg flips = intel_ud((lanes ^ 0xe4) % 256 * 0x01010101u);
   intel_arg flip = intel_alu2(p, INTEL_OP_SHR, INTEL_TYPE_UD, flips, count);
   flip = intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, flip, intel_ud(3));
   return intel_alu2(p, INTEL_OP_XOR, INTEL_TYPE_UD, flip, self);
}

static intel_arg
source_lane(intel_selector *s, const nir_instr *instr)
{
   switch (instr->op) {
   case NIR_OP_READ_FIRST_LANE: return first_lane_id(s);
   case NIR_OP_READ_LANE: return intel_first_lane(s, intel_get(s, instr->src[1], INTEL_TYPE_UD));
   case NIR_OP_SHUFFLE: return intel_get(s, instr->src[1], INTEL_TYPE_UD);
   case NIR_OP_QUAD_SWIZZLE: return quad_source(s, instr->imm);
   default:
      return intel_alu2(s->program, INTEL_OP_XOR, INTEL_TYPE_UD, intel_lane_ids(s),
                        intel_ud(instr->imm));
   }
}

bool
intel_get_quad_region(intel_selector *s, const nir_instr *instr, intel_arg *region)
{
   unsigned first = instr->imm & 3;
   unsigned run = instr->imm == first * 0x55                       ? 4
                  : first < 2 && instr->imm == 0xa0 + first * 0x55 ? 2
                                                                   : 0;
   if (instr->op != NIR_OP_QUAD_SWIZZLE || !run || intel_num_words(instr) > 1)
      return false;

   *region = intel_get_word(s, instr->src[0], 0);
   if (!intel_is_scalar(*region)) {
      mir_operand lanes = intel_copy_source(s->program, *region, INTEL_FILE_LANE);
      *region = intel_region(lanes, first * 4, INTEL_TYPE_UD, run);
      region->reg.width = run;
   }
   return true;
}

static void
select_shuffle(intel_selector *s, const nir_instr *instr)
{
   intel_arg region;
   if (intel_get_quad_region(s, instr, &region)) {
      intel_define(s, s->current, region);
      return;
   }
   intel_arg lane = source_lane(s, instr);
   for (unsigned word = 0; word < intel_num_words(instr); word++) {
      intel_arg x = intel_get_word(s, instr->src[0], word);
      intel_define_word(s, s->current, word, shuffle(s, x, lane));
   }
}

static intel_arg
count_lanes_below(intel_selector *s, nir_value mask)
{
   intel_program *p = s->program;
   intel_arg below =
      intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, intel_ud(UINT32_MAX), intel_lane_ids(s));
   below.reg.negate = true;
   below = intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, below, intel_get_word(s, mask, 0));
   return intel_alu1(p, INTEL_OP_CBIT, INTEL_TYPE_UD, below);
}

bool
intel_select_subgroup(intel_selector *s, const nir_instr *instr)
{
   intel_arg x;
   switch (instr->op) {
   case NIR_OP_SUBGROUP_SIZE: x = intel_ud(s->program->width); break;
   case NIR_OP_LANE_ID:
      x = intel_alu1(s->program, INTEL_OP_MOV, INTEL_TYPE_UD, intel_lane_ids(s));
      break;
   case NIR_OP_BALLOT:
      x = ballot(s, instr->src[0], false);
      intel_define_word(s, s->current, 1, intel_ud(0));
      break;
   case NIR_OP_VOTE_ANY:
      x = intel_compare(s, INTEL_COND_NE, ballot(s, instr->src[0], false), intel_ud(0));
      break;
   case NIR_OP_VOTE_ALL:
      x = intel_compare(s, INTEL_COND_EQ, ballot(s, instr->src[0], true), intel_ud(0));
      break;
   case NIR_OP_ELECT:
      x = first_lane_id(s);
      x = intel_compare(s, INTEL_COND_EQ, intel_lane_ids(s), x);
      break;
   case NIR_OP_COUNT_LANES_BELOW: x = count_lanes_below(s, instr->src[0]); break;
   case NIR_OP_READ_FIRST_LANE:
   case NIR_OP_READ_LANE:
   case NIR_OP_SHUFFLE:
   case NIR_OP_SHUFFLE_XOR:
   case NIR_OP_QUAD_SWIZZLE: select_shuffle(s, instr); return true;
   case NIR_OP_REDUCE:
   case NIR_OP_INCLUSIVE_SCAN:
   case NIR_OP_EXCLUSIVE_SCAN: intel_select_reduction(s, instr); return true;
   default: return false;
   }
   intel_define(s, s->current, x);
   return true;
}
