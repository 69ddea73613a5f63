/* A fragment thread. r1 describes its quads. Then come the enabled barycentric coordinates, depth,
 * w and coverage, the pushed words, and a plane equation for each component of each attribute. It
 * ends by writing the render targets.
 */
#include "compiler/nir/nir_stage_io.h"
#include "intel/compiler/intel_abi.h"

/* Bytes of r1. */
enum {
   R1_SAMPLE_IDS = 32 + 0,  /* four bits for each quad */
   R1_BACK_FACING = 32 + 4, /* bit 15 */
   R1_LAYER = 32 + 6,       /* 11 bits */
   R1_QUAD_CORNERS = 32 + 8,
   R1_COVERED_PIXELS = 32 + 28,
};

/* Where each of eight lanes is within its quad, a nibble for each. */
#define QUAD_COLUMNS 0x10101010
#define QUAD_ROWS 0x11001100

/* Words of a plane equation. */
enum {
   PLANE_FIRST_SLOPE,
   PLANE_SECOND_SLOPE,
   PLANE_START = 3
};

static unsigned
barycentric_mode(uint32_t interpolation)
{
   return interpolation % NIR_INTERPOLATE_NO_PERSPECTIVE +
          (interpolation & NIR_INTERPOLATE_NO_PERSPECTIVE ? 3 : 0);
}

/* Returns the slots that it reads, and those of them that are flat. */
static uint64_t
survey(intel_selector *s, uint64_t *flat_slots)
{
   intel_shader_info *info = &s->program->info;
   uint64_t slots = 0;
   for (nir_value value = {1}; value.id < s->nir->code.instrs.count; value.id++) {
      const nir_instr *instr = intel_nir(s, value);
      switch (s->uses[value.id] ? instr->op : NIR_OP_NOP) {
      case NIR_OP_LOAD_INPUT: *flat_slots |= UINT64_C(1) << instr->imm / 4; FALLTHROUGH;
      case NIR_OP_LOAD_INTERPOLATED: slots |= UINT64_C(1) << instr->imm / 4; break;
      case NIR_OP_BARYCENTRIC: info->fs.barycentrics |= 1u << barycentric_mode(instr->imm); break;
      case NIR_OP_BARYCENTRIC_AT_OFFSET:
         info->fs.pulls_barycentrics = true;
         info->fs.barycentrics |= 1u
                                  << barycentric_mode(instr->imm & NIR_INTERPOLATE_NO_PERSPECTIVE);
         break;
      case NIR_OP_FRAG_COORD:
         info->fs.reads_depth |= instr->imm == 2;
         info->fs.reads_w |= instr->imm == 3;
         break;
      case NIR_OP_SAMPLE_MASK_IN: info->fs.reads_coverage = true; break;
      case NIR_OP_DEMOTE: info->fs.kills = true; break;
      default:
         info->fs.has_side_effects |= nir_op_has(instr->op, NIR_PROP_EFFECT) &&
                                      nir_op_infos[instr->op].space == NIR_SPACE_DEVICE;
         break;
      }
   }
   return slots & ~(UINT64_C(1) << SHADER_SLOT_LAYER);
}

/* In the order of the vertex's URB entry, since only sixteen attributes can be rearranged. */
static void
place_attributes(intel_selector *s, uint64_t slots, uint64_t flat_slots)
{
   intel_shader_info *info = &s->program->info;
   uint64_t distances = UINT64_C(3) << SHADER_SLOT_CLIP_CULL0;
   if (slots & distances)
      slots |= distances; /* the entry has both or neither */
   if (__builtin_popcountll(slots) > SHADER_MAX_VARYINGS) {
      util_job_fail(s->job, UTIL_ERROR_UNSUPPORTED, "a fragment shader has at most %u inputs",
                    SHADER_MAX_VARYINGS);
   }
   uint64_t parts[2] = {slots & distances, slots & ~distances};
   for (unsigned i = 0; i < 2; i++) {
      while (parts[i]) {
         unsigned slot = util_take_bit(&parts[i]), attribute = info->fs.num_inputs++;
         s->abi->attribute_of[slot] = (uint8_t)attribute;
         info->fs.input_slots[attribute] = (uint8_t)slot;
         info->fs.flat_inputs |= (uint32_t)(flat_slots >> slot & 1) << attribute;
      }
   }
}

static uint8_t
take_grfs(unsigned *next, unsigned count)
{
   *next += count;
   return (uint8_t)(*next - count);
}

static intel_arg
r1_words(unsigned byte)
{
   return intel_fixed(intel_grf(byte, INTEL_TYPE_UW, 0));
}

static void
move_grf(intel_program *p, intel_arg to, intel_arg from)
{
   intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV, .exec_size = 8, .no_mask = true}, to, &from, 1);
}

/* The two coordinates arrive alternating by groups of eight lanes. Exchanging the middle two
 * registers makes each whole, where it lies.
 */
static void
untangle_barycentrics(intel_program *p, unsigned grf)
{
   intel_arg saved = intel_region(intel_new_grfs(p, 1), 0, INTEL_TYPE_UD, 1);
   move_grf(p, saved, intel_payload_lanes(grf + 1));
   move_grf(p, intel_payload_lanes(grf + 1), intel_payload_lanes(grf + 2));
   move_grf(p, intel_payload_lanes(grf + 2), saved);
}

void
intel_begin_fragment(intel_selector *s)
{
   intel_program *p = s->program;
   intel_abi *abi = s->abi;
   uint64_t flat_slots = 0, slots = survey(s, &flat_slots);
   place_attributes(s, slots, flat_slots);
   p->info.fs.shades_samples = nir_shades_samples(s->nir, p->input->graphics);
   p->info.fs.early_tests = s->nir->info.early_fragment_tests;

   unsigned next = 2, unit = intel_unit_grfs(p);
   for (uint64_t modes = p->info.fs.barycentrics; modes;) {
      unsigned mode = util_take_bit(&modes);
      abi->barycentric_grfs[mode] = take_grfs(&next, 2 * unit);
      if (p->width > 8)
         untangle_barycentrics(p, abi->barycentric_grfs[mode]);
   }
   abi->depth_grf = take_grfs(&next, p->info.fs.reads_depth * unit);
   abi->w_grf = take_grfs(&next, p->info.fs.reads_w * unit);
   abi->coverage_grf = take_grfs(&next, p->info.fs.reads_coverage * unit);
   abi->first_input_grf = intel_place_pushed_words(s, next);
   p->payload_grfs = abi->first_input_grf + 2 * p->info.fs.num_inputs;

   if (p->info.fs.kills || p->info.fs.has_side_effects || s->nir->has_op[NIR_OP_IS_HELPER]) {
      intel_arg covered = r1_words(R1_COVERED_PIXELS);
      intel_emit(p, &(intel_instr){.op = INTEL_OP_MOV},
                 intel_fixed(intel_flag_reg(INTEL_LIVE_FLAG, INTEL_TYPE_UW)), &covered, 1);
   }
}

static intel_arg
plane(const intel_selector *s, uint32_t location, unsigned word, intel_type type)
{
   unsigned grf = s->abi->first_input_grf + 2u * s->abi->attribute_of[location / 4];
   return intel_payload_word(grf, location % 4 * 4 + word, type);
}

static intel_arg
interpolate(intel_selector *s, const nir_instr *instr)
{
   intel_arg value = plane(s, instr->imm, PLANE_START, INTEL_TYPE_F);
   for (unsigned i = 0; i < 2; i++) {
      intel_arg weight = intel_retype(intel_get_word(s, instr->src[0], i), INTEL_TYPE_F);
      value = intel_alu3(s->program, INTEL_OP_MAD, INTEL_TYPE_F, value, weight,
                         plane(s, instr->imm, PLANE_FIRST_SLOPE + i, INTEL_TYPE_F));
   }
   return value;
}

static void
select_barycentric(intel_selector *s, const nir_instr *instr)
{
   intel_program *p = s->program;
   intel_arg weights[2];
   if (instr->op == NIR_OP_BARYCENTRIC_AT_OFFSET) {
      intel_arg offsets[2];
      for (unsigned i = 0; i < 2; i++)
         offsets[i] = intel_get(s, instr->src[i], INTEL_TYPE_UD);
      intel_lower_interpolator(p, offsets, !(instr->imm & NIR_INTERPOLATE_NO_PERSPECTIVE), weights);
   }
   for (unsigned i = 0; i < 2; i++) {
      if (instr->op == NIR_OP_BARYCENTRIC) {
         weights[i] = intel_payload_lanes(s->abi->barycentric_grfs[barycentric_mode(instr->imm)] +
                                          i * intel_unit_grfs(p));
      }
      intel_define_word(s, s->current, i, weights[i]);
   }
}

static intel_arg
with_word(intel_selector *s, intel_op op, intel_arg x, uint16_t y)
{
   return intel_alu2(s->program, op, INTEL_TYPE_UD, x, intel_constant(y, INTEL_TYPE_UW));
}

static intel_arg
frag_coord(intel_selector *s, unsigned axis)
{
   if (axis >= 2)
      return intel_payload_lanes(axis == 2 ? s->abi->depth_grf : s->abi->w_grf);

   intel_program *p = s->program;
   intel_arg corner = r1_words(R1_QUAD_CORNERS + 2 * axis);
   corner.reg.vstride = 2;
   corner.reg.width = 4;
   intel_arg in_quad = intel_constant(axis ? QUAD_ROWS : QUAD_COLUMNS, INTEL_TYPE_V);
   intel_arg pixels = intel_region(intel_new_grfs(p, 1), 0, INTEL_TYPE_UW, 1);
   intel_instr how = {.op = INTEL_OP_ADD, .exec_size = (uint8_t)p->width, .no_mask = true};
   intel_emit(p, &how, pixels, (intel_arg[]){corner, in_quad}, 2);
   return pixels;
}

static intel_arg
sample_id(intel_selector *s)
{
   intel_arg shift = with_word(s, INTEL_OP_AND, intel_lane_ids(s), 12);
   intel_arg ids =
      intel_alu2(s->program, INTEL_OP_SHR, INTEL_TYPE_UD, r1_words(R1_SAMPLE_IDS), shift);
   return with_word(s, INTEL_OP_AND, ids, 15);
}

static intel_arg
front_facing(intel_selector *s)
{
   intel_arg word = intel_retype(r1_words(R1_BACK_FACING), INTEL_TYPE_W);
   intel_instr how = {
      .op = INTEL_OP_CMP, .condition = INTEL_COND_GE, .flag = (uint8_t)intel_take_flag(s)};
   return intel_alu(s->program, how, INTEL_TYPE_D,
                    (intel_arg[]){word, intel_constant(0, INTEL_TYPE_D)}, 2);
}

static intel_arg
is_helper(intel_selector *s)
{
   intel_instr how = {.op = INTEL_OP_SEL, .predicate = INTEL_PRED_NORMAL, .flag = INTEL_LIVE_FLAG};
   return intel_alu(s->program, how, INTEL_TYPE_UD, (intel_arg[]){intel_ud(0), intel_ud(~0u)}, 2);
}

/* A predicated comparison leaves the bits of pixels that are dead already. */
static void
demote(intel_selector *s, nir_value condition)
{
   intel_program *p = s->program;
   intel_instr how = {.op = INTEL_OP_CMP,
                      .predicate = INTEL_PRED_NORMAL,
                      .condition = INTEL_COND_EQ,
                      .flag = INTEL_LIVE_FLAG};
   intel_arg operands[2] = {intel_in_register(p, intel_get(s, condition, INTEL_TYPE_UD)),
                            intel_ud(0)};
   intel_emit(p, &how, intel_fixed(intel_null(INTEL_TYPE_UD)), operands, 2)->flags &=
      ~MIR_INSTR_PURE;
}

bool
intel_select_fragment(intel_selector *s, const nir_instr *instr)
{
   intel_arg value;
   switch (instr->op) {
   case NIR_OP_DEMOTE: demote(s, instr->src[0]); return true;
   case NIR_OP_BARYCENTRIC:
   case NIR_OP_BARYCENTRIC_AT_OFFSET: select_barycentric(s, instr); return true;
   case NIR_OP_LOAD_INTERPOLATED: value = interpolate(s, instr); break;
   case NIR_OP_LOAD_INPUT:
      value = instr->imm / 4 == SHADER_SLOT_LAYER
                 ? with_word(s, INTEL_OP_AND, r1_words(R1_LAYER), 0x7ff)
                 : plane(s, instr->imm, PLANE_START, INTEL_TYPE_UD);
      break;
   case NIR_OP_FRAG_COORD: value = frag_coord(s, instr->imm); break;
   case NIR_OP_SAMPLE_ID: value = sample_id(s); break;
   case NIR_OP_SAMPLE_MASK_IN: value = intel_payload_lanes(s->abi->coverage_grf); break;
   case NIR_OP_FRONT_FACING: value = front_facing(s); break;
   case NIR_OP_IS_HELPER: value = is_helper(s); break;
   default: return false;
   }
   intel_define(s, s->current, value);
   return true;
}

/* The hardware skips alpha to coverage when it is sent a sample mask. */
static intel_arg
cover_by_alpha(intel_selector *s, intel_arg mask, intel_arg alpha)
{
   intel_program *p = s->program;
   float samples = (float)MAX2(p->input->graphics->samples, 1);
   intel_arg share = intel_retype(alpha, INTEL_TYPE_F);
   share =
      intel_alu(p, (intel_instr){.op = INTEL_OP_MOV, .saturate = true}, INTEL_TYPE_F, &share, 1);
   share = intel_alu2(p, INTEL_OP_MUL, INTEL_TYPE_F, share,
                      intel_constant(util_float_bits(samples), INTEL_TYPE_F));
   share = intel_alu2(p, INTEL_OP_ADD, INTEL_TYPE_F, share,
                      intel_constant(util_float_bits(0.5f), INTEL_TYPE_F));
   intel_arg count = intel_alu1(p, INTEL_OP_MOV, INTEL_TYPE_UD, share);
   intel_arg dropped = intel_alu2(p, INTEL_OP_SHL, INTEL_TYPE_UD, intel_ud(UINT32_MAX), count);
   intel_arg kept = intel_alu1(p, INTEL_OP_NOT, INTEL_TYPE_UD, dropped);
   return intel_alu2(p, INTEL_OP_AND, INTEL_TYPE_UD, kept, mask);
}

void
intel_end_fragment(intel_selector *s)
{
   intel_program *p = s->program;
   const shader_graphics_state *state = p->input->graphics;
   intel_arg(*outputs)[4] = s->abi->outputs;
   intel_target_send send = {
      .depth = outputs[SHADER_SLOT_FRAG_DEPTH][0],
      .stencil = outputs[SHADER_SLOT_FRAG_STENCIL][0],
      .sample_mask = outputs[SHADER_SLOT_SAMPLE_MASK][0],
      .dual_source = state->dual_source_blend && intel_is_written(outputs[SHADER_SLOT_DUAL_SOURCE]),
      .live_only = p->info.fs.kills,
   };
   memcpy(send.second_color, outputs[SHADER_SLOT_DUAL_SOURCE], sizeof(send.second_color));
   p->info.fs.writes_depth = intel_is_given(send.depth);
   p->info.fs.writes_stencil = intel_is_given(send.stencil);
   p->info.fs.writes_sample_mask = intel_is_given(send.sample_mask);
   if (p->info.fs.writes_sample_mask && state->alpha_to_coverage && intel_is_given(outputs[0][3]))
      send.sample_mask = cover_by_alpha(s, send.sample_mask, outputs[0][3]);

   uint64_t targets = 0;
   for (unsigned i = 0; i < (send.dual_source ? 1 : SHADER_MAX_COLOR_TARGETS); i++)
      targets |= (uint64_t)(state->color_formats[i] && intel_is_written(outputs[i])) << i;
   send.null_target = !targets;
   do {
      send.target = targets ? util_take_bit(&targets) : 0;
      send.last = !targets;
      memcpy(send.color, outputs[send.target], sizeof(send.color));
      if (send.target && state->alpha_to_coverage)
         send.first_alpha = outputs[0][3];
      intel_lower_target_write(p, &send);
   } while (targets);
}
